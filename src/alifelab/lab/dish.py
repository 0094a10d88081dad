"""A world in the lab: running it at a speed, editing it, and going back in it.

Only the bench's thread calls these methods.
"""

import math
import time
from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from alifelab.core.kernels import Array
from alifelab.core.pacing import next_burst
from alifelab.core.run import Recipe
from alifelab.core.settings import WorldSettings, changed, differences
from alifelab.core.world import World
from alifelab.lab.families import check_size, family_of
from alifelab.lab.timeline import Edit, Replay, Timeline

UNLIMITED = math.inf
SLICE_SECONDS = 0.01  # Of work between chances to answer a control.
MAX_ROWS = 10_000  # Of history, so that a world can run for ever.
CHART_POINTS = 300
_GLIMPSE_SECONDS = 0.2
_LEAST_STEPS_BACK = 16  # That need no long replay, after one that did.
_MOST_LAG = 0.25  # Seconds. A world that falls further behind its speed does not catch up.


@dataclass
class Choices:
    """How the user is looking at the world. A page that is reloaded starts from these."""

    colouring: str
    tool: str = "Inspect"
    tab: str = "Guide"
    chart: str = ""
    logarithmic: bool = False
    overlays: dict[str, Array] = field(default_factory=dict)  # Saved runs' rows, by name.
    drafts: dict[Any, Any] = field(default_factory=dict)  # What is in text boxes and the like.


class Dish:
    def __init__(self, world: World[Any], title: str) -> None:
        self.title, self.family = title, family_of(world.kind)()
        self.choices = Choices(world.colourings_for(world.settings)[0])
        self.speed: float = self.family.first_speed(world)
        self.revision = self.layout = 0  # They count changes, and changes of the world's shape.
        self.before_restart: Callable[[], object] = lambda: None
        self._begin(world)

    def _begin(self, world: World[Any]) -> None:
        self._first_settings: WorldSettings = world.settings
        self._changes: list[tuple[int, dict[str, Any]]] = []  # The user's, with their steps.
        self.pending: dict[str, Any] = {}  # Changes that wait for a restart.
        world.limit_history(MAX_ROWS)
        self.world: Any = world
        self.timeline, self.columns = Timeline(world), list(world.row())
        self._replay: Replay | None = None
        self._glimpses: list[list[float]] = []  # Rows for a chart, while the history is short.
        self._burst, self._glimpsed = 1, 0.0
        self.pause()

    @property
    def goal(self) -> int:
        """The step that the world is at, or is on its way back to."""
        return self._goal if self._replay else self.world.steps

    @property
    def rate(self) -> float:
        """Steps a second, lately."""
        (then, before), (now, steps) = self._pace[0], self._pace[-1]
        return (steps - before) / (now - then) if now > then else 0.0

    def pause(self, fault: str = "") -> None:
        self.running, self.fault = False, fault
        self._set_off()

    def play(self) -> None:
        self.running, self.fault = True, ""
        self._set_off()

    def set_speed(self, speed: float) -> None:
        self.speed = speed
        self._set_off()

    def _set_off(self) -> None:
        self._start = time.monotonic(), self.world.steps
        self._pace = deque([self._start], maxlen=8)

    def step_once(self) -> None:
        if self.goal < self.timeline.tip.steps:
            self.seek(self.goal + 1)
        else:
            self.pause()
            self._advance(1)

    def seek(self, step: int) -> None:
        """Start going to an earlier step. The later ones are kept until the world is changed."""
        tip = self.timeline.tip
        self._goal = min(max(step, self.timeline.first), tip.steps)
        past = self._goal < tip.steps
        self._replay = self.timeline.replay(self._goal, self._replay) if past else None
        self.world = self._replay.world if self._replay else tip
        # Whoever goes back a step is likely to go back some more.
        self._foothold = self._goal - max(self._burst, _LEAST_STEPS_BACK)
        self.pause()

    def work(self) -> float:
        """Run for a moment if anything is due, and return the seconds until more will be."""
        if self._replay and self.world.steps < self._goal and not self.world.ended:
            stop = self._foothold if self.world.steps < self._foothold else self._goal
            self._timed(self._replay.step, stop - self.world.steps)
            if self.world.steps == self._foothold:
                self.timeline.keep_foothold(self._replay)
            self._set_off()
            return 0
        if not self.running:
            return math.inf
        if self.world.ended:
            self.pause()
            self.revision += 1
            return math.inf
        (began, first), due = self._start, self._burst
        if self.speed != UNLIMITED:
            lag = time.monotonic() - began - (self.world.steps - first) / self.speed
            if lag > _MOST_LAG + 1 / self.speed:
                self._start = began + lag - _MOST_LAG - 1 / self.speed, first
            if (due := int(lag * self.speed)) < 1:
                return 1 / self.speed - lag
        full = due >= self._burst
        self._advance(due)
        return 0 if full else SLICE_SECONDS

    def _timed(self, step: Any, most: int) -> float:
        steps, began = min(most, self._burst), time.perf_counter()
        step(steps)
        seconds = time.perf_counter() - began
        self._burst = next_burst(steps, seconds, SLICE_SECONDS)
        self.revision += 1
        return seconds

    def _advance(self, most: int) -> None:
        self._leave_past()
        self.family.before_stepping(self)
        seconds = self._timed(self.world.step, most)
        self.world.limit_history(MAX_ROWS)
        self.timeline.note_work(seconds)
        if (now := time.monotonic()) >= self._glimpsed + _GLIMPSE_SECONDS:
            self._glimpsed = now
            self._pace.append((now, self.world.steps))
            self._glimpses.append(list(self.world.row().values()))
            if len(self._glimpses) > CHART_POINTS:
                del self._glimpses[::2]

    def _leave_past(self) -> None:
        if self._replay:
            self._replay = None
            self.timeline.branch(self.world)
            self._glimpses = [row for row in self._glimpses if row[0] <= self.world.steps]
            self._changes = [each for each in self._changes if each[0] <= self.world.steps]

    def edit(self, edit: Edit, *, standing: bool = False) -> None:
        """Change the world. A setting that this changes stays so after a restart."""
        before, began = self.family.present_settings(self.world), time.perf_counter()
        edit(self.world)
        self._leave_past()
        self.timeline.note_edit(edit, time.perf_counter() - began, standing=standing)
        self._burst = 1
        if (after := self.family.present_settings(self.world)) != before:
            made = {path: value for path, _, value in differences(before, after)}
            self._changes.append((self.world.steps, made))

    def set(self, changes: Mapping[str, Any]) -> None:
        self.vetted(self.world.settings, changes)
        self.edit(lambda world: world.set(changes))

    def plan(self, changes: Mapping[str, Any]) -> None:
        """Keep changes that a running world cannot take for the next restart."""
        pending = self.pending | dict(changes)
        self.pending = {} if self.planned(pending) == self.planned({}) else pending

    def planned(self, pending: Mapping[str, Any] | None = None) -> WorldSettings:
        """The settings that a restart takes."""
        made = {path: value for _, changes in self._changes for path, value in changes.items()}
        return self.vetted(
            self._first_settings, {**made, **(self.pending if pending is None else pending)}
        )

    def vetted(self, settings: WorldSettings, changes: Mapping[str, Any]) -> WorldSettings:
        return check_size(Recipe(type(self.world), changed(settings, changes))).settings

    def restart(self, seed: int | None) -> None:
        """None chooses a new seed."""
        world, running = type(self.world)(self.planned(), seed), self.running
        self.before_restart()
        if self.pending:
            self.layout += 1
            self.choices.colouring = world.colourings_for(world.settings)[0]
            self.choices.overlays.clear()
        self._begin(world)
        if running:
            self.play()

    def chart_rows(self) -> Array:
        """Rows from step 0 to the present one, at most a few hundred."""
        world = self.world
        rows = world.sampled_rows(CHART_POINTS)
        glimpses = self._glimpses if len(rows) < CHART_POINTS // 2 else []
        rows = np.vstack([list(world.row().values()), rows, *glimpses])
        steps, firsts = np.unique(rows[:, 0], return_index=True)
        return rows[firsts[steps <= world.steps]]
