"""An experiment under way: updates, with the due events after each."""

import math
import time
from collections.abc import Callable
from contextlib import nullcontext
from typing import Any

from alifelab import __version__
from alifelab.core.errors import AlifelabError
from alifelab.core.output import OutputFolder
from alifelab.worlds.avida.actions.changes import Change, checked
from alifelab.worlds.avida.actions.injecting import place_ancestors
from alifelab.worlds.avida.actions.stopping import Exit
from alifelab.worlds.avida.actions.timetable import Timetable
from alifelab.worlds.avida.experiment import Experiment
from alifelab.worlds.avida.formats.tables import header, row
from alifelab.worlds.avida.model.events import Action, Trigger
from alifelab.worlds.avida.model.registry import FEATURES
from alifelab.worlds.avida.population.census import Snapshot
from alifelab.worlds.avida.population.injection_log import LABELS
from alifelab.worlds.avida.population.population import Population
from alifelab.worlds.avida.reports.view import GENOTYPES_BEFORE, View

EXTINCT = "no organism is alive"
_READINGS = {"update": "update", "generation": "last_generation", "births": "total_births"}


class Simulation:
    def __init__(
        self,
        experiment: Experiment,
        seed: int,
        data: OutputFolder | None,
        *,
        shortcuts: bool = True,
    ) -> None:
        """It is blank until it is begun or restored. Without `data`, events write no files."""
        self.experiment = experiment
        self.write_in(data)
        self.population = Population(experiment, seed, shortcuts=shortcuts)
        self.clock = self.population.clock
        self.timetable = Timetable(experiment.events, self._reading)
        self.draft: Experiment | None = None  # With the latest events' changes, until adopted.
        self.realign = False
        self.ended: str | None = None
        self.stamp = f"alifelab {__version__}, seed {seed}"
        self.call: Callable[[Callable[..., object], list[Any]], None]  # With the world first.
        self.genotypes_before: int | None = None
        # These two concern the command, and so are not saved.
        self.began, self.verbosity = time.monotonic(), experiment.config.VERBOSITY
        self._events_view: View | None = None
        self._stats_triggers = {
            event.trigger for event in experiment.events if GENOTYPES_BEFORE in event.action.needs
        }

    def write_in(self, data: OutputFolder | None) -> None:
        self.data = data
        if data:
            data.spell = self.experiment.instruction_set.spelt_out

    def begin(self) -> None:
        self.genotypes_before = 0
        self.population.lay_network()
        self._run_events()
        place_ancestors(self.population, self.experiment.ancestors)

    def end_first_update(self) -> None:
        """A populated dish of Avida-ED's has had it already, and so is seen as it was frozen."""
        if self.update >= 0 and getattr(self.experiment.config, "AVIDA_ED", False):
            self._run_events()
        else:
            self.step(1)

    def adopt(self, experiment: Experiment, seed: int | None = None) -> None:
        """Go on under other settings, or another seed."""
        old = self.experiment  # Resources wake no feature, and may change at every update.
        if experiment.config is not old.config or experiment.reactions is not old.reactions:
            self._check_same_features(experiment)
        self.experiment = experiment
        self.population.restart(experiment, seed)
        self._note_change()

    def adopt_draft(self) -> None:
        """Changes that come together are adopted together, since that restarts every stretch."""
        draft, self.draft = self.draft, None
        if draft:
            self.adopt(checked(self.experiment, draft))

    def _check_same_features(self, experiment: Experiment) -> None:
        """A restored world has the features that its settings then call for."""
        for name, feature in FEATURES.items():
            is_present = name in self.population.parts
            if feature.woken_by and experiment.uses(name) != is_present:
                began = "without" if is_present else "with"
                raise AlifelabError(f"these settings need a world that began {began} {name}")

    def _note_change(self) -> None:
        for part in self.population.parts.values():
            part.note_change()

    @property
    def update(self) -> int:
        return int(self.clock["update"])

    def last_update(self) -> int | None:
        """Return the update of the next Exit event, if that is known in advance."""
        exits = [
            math.ceil(due)
            for event, due in zip(self.experiment.events, self.timetable.next_times, strict=True)
            if isinstance(event.action, Exit) and due < math.inf and event.trigger == "update"
        ]
        return min(exits, default=None)

    def step(self, updates: int) -> None:
        with self.data.holding_rows() if self.data else nullcontext():
            self._step(updates)

    def _step(self, updates: int) -> None:
        last_tick = self.clock["tick"] + updates
        while self.clock["tick"] < last_tick and not self.ended:
            tick, genotypes = int(self.clock["tick"]), int(self.clock["living_genotypes"])
            self.population.advance(
                math.ceil(min(self._quiet_updates(), last_tick - tick)),
                generation=self.timetable.next_time("generation"),
                births=self.timetable.next_time("births"),
            )
            self._write_logs()
            self.genotypes_before = genotypes if self.clock["tick"] == tick + 1 else None
            if self.clock["living"]:
                self._run_events()
            if not self.clock["living"]:
                self.ended = self.ended or EXTINCT

    def _write_logs(self) -> None:
        for part in self.population.parts.values():
            part.write_log(self.data, self.stamp)
        rows, self.population.injections = self.population.injections, []
        if rows and self.data:
            self.data.append("injectlog.dat", header(None, None, LABELS), "".join(map(row, rows)))

    def _quiet_updates(self) -> float:
        """Return how far to run without a pause. stats.dat needs one an update before each row."""
        if self.realign or self._stats_triggers - {"update", "immediate"}:
            return 1
        return max(self.timetable.next_time("update") - self.update - bool(self._stats_triggers), 1)

    def _reading(self, trigger: Trigger) -> float:
        return 0.0 if trigger == "immediate" else float(self.clock[_READINGS[trigger]])

    def _view(self) -> View:
        return View(self.population, Snapshot(self.population), self.genotypes_before)

    def _run_events(self) -> None:
        if self.realign:
            self.timetable.realign()
            self.realign = False
        self.forget_view()
        for action, is_followed in self.timetable.due():
            # Reports describe the update's end, even after an event has added organisms.
            view = self._events_view = self._events_view or self._view()
            if not action.only_looks and (is_followed or action.may_change_update):
                view.snapshot.freeze()
            self._carry_out(action, view)
        self.adopt_draft()
        self.forget_view()
        self._write_logs()

    def _carry_out(self, action: Action, view: View) -> None:
        if not isinstance(action, Change):
            self.adopt_draft()
        action.perform(self, view)
        if not action.only_looks:
            self._note_change()

    def forget_view(self) -> None:
        """Let the next reports describe the population as it then is."""
        self._events_view = None

    def name_of(self, action: Action) -> str:
        """Return a name for an event's own notes. Events that are alike are numbered."""
        actions = (event.action for event in self.timetable.events)
        alike = [each for each in actions if type(each) is type(action) and each == action]
        number = next((n for n, each in enumerate(alike) if each is action), len(alike))
        return f"{action!r} {number}"

    def perform(self, action: Action) -> None:
        """For one that is no event, and so may need what the run began without."""
        needed = action.needs & FEATURES.keys()
        needed = needed.union(*(FEATURES[name].requires for name in needed))
        for name in sorted(needed - self.population.parts.keys()):
            if (feature := FEATURES[name]).part or feature.traits or feature.tallies:
                raise AlifelabError(f"this action needs a world that began with {name}")
        self._carry_out(action, self._view())
        self.adopt_draft()
        self._write_logs()
