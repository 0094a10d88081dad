"""Actions that change a setup. They are pure, so they are tried before the run as a check."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from alifelab.core.settings import check_only_live_changes, validated
from alifelab.worlds.avida.model.events import Action
from alifelab.worlds.avida.model.faults import refuse
from alifelab.worlds.avida.model.setup import Setup
from alifelab.worlds.avida.reports.view import View

if TYPE_CHECKING:
    from alifelab.worlds.avida.simulation import Simulation

AnySetup = TypeVar("AnySetup", bound=Setup)


class Change(Action):
    def changed_parts(self, setup: Setup, shuffled: Sequence[int]) -> dict[str, Any]:
        """Return the new fields. `shuffled` is the reactions' numbers in random order."""
        raise NotImplementedError

    def after(self, setup: AnySetup, shuffled: Sequence[int]) -> AnySetup:
        return checked(setup, setup.model_copy(update=self.changed_parts(setup, shuffled)))

    def check(self, setup: Setup) -> None:
        self.after(setup, range(len(setup.reactions)))

    def perform(self, run: "Simulation", view: View) -> None:
        """A subclass that acts on the population must first call `run.adopt_draft`."""
        setup = run.draft or run.experiment
        shuffled = run.population.generator().permutation(len(setup.reactions))
        run.draft = setup.model_copy(update=self.changed_parts(setup, shuffled.tolist()))


def checked(old: AnySetup, draft: AnySetup) -> AnySetup:
    """Refuse changes that are invalid, or that a running world cannot take."""
    parts = {name: getattr(draft, name) for name in Setup.model_fields}
    new = old.model_copy(update=dict(validated(Setup, parts)))
    check_same_shape(old, new)
    return new


def check_same_shape(old: Setup, new: Setup) -> None:
    check_only_live_changes(old, new)
    lists = ("reactions", "resources", "deme_resources")
    if any(len(getattr(old, name)) != len(getattr(new, name)) for name in lists):
        refuse(
            "adding a reaction or resource to a running world is not supported, and usually "
            "crashes Avida; declare it from the start, and switch a reaction on with SET_ACTIVE"
        )
    before_each, after_each = ([bool(r.gradient) for r in each.resources] for each in (old, new))
    if before_each != after_each:
        refuse("making a gradient of another resource in a running world is not supported")
    kept = [{feature.name for feature in each.features if feature.notes} for each in (old, new)]
    for name in kept[0] ^ kept[1]:
        refuse(f"starting or ending all use of {name} in a running world is not supported")
    before, after = (any(r.rewards_plasticity for r in each.reactions) for each in (old, new))
    if after and not before:
        refuse("adding the first phenplastbonus to a running world is not supported")
    before, after = (
        any(p.rewards_deme for r in each.reactions for p in r.processes) for each in (old, new)
    )
    if after != before:
        refuse("a running world cannot gain or lose its only process with deme or germline")
