"""A world running into a folder, from which it can be resumed."""

import csv
import hashlib
import io
import math
import time
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from types import MappingProxyType
from typing import Any, Literal, NamedTuple, Self

import numpy as np
from pydantic import Field

from alifelab.core.checkpoint import read_checkpoint
from alifelab.core.effects import Idle
from alifelab.core.errors import AlifelabError
from alifelab.core.files import replacing
from alifelab.core.film import frame_interval, frame_png, write_film
from alifelab.core.kernels import Array
from alifelab.core.output import CHECKPOINT as CHECKPOINT
from alifelab.core.output import Mark, OutputFolder
from alifelab.core.pacing import StopRequest, bursts
from alifelab.core.pictures import to_png
from alifelab.core.settings import Settings, WorldSettings, validated
from alifelab.core.settings_file import settings_text
from alifelab.core.world import World
from alifelab.core.writers import STUDY

STATS, SETTINGS, FRAMES = "stats.csv", "settings.toml", "frames"
OWN_FILES = (
    CHECKPOINT,
    STATS,
    SETTINGS,
    "final.png",
    "final.rle",
    "tape.txt",
    "final.svg",
    "family.svg",
    "film.gif",
    "film.mp4",
    "plot.png",
)
USUAL_FRAMES = 200


class Origin(Settings):
    """What a run was read from. Paths start at the run's folder, and files have their SHA-256."""

    source: str
    changes: dict[str, str]
    seed: int | None = Field(None, description="If `run` was given one")
    config: str | None = Field(None, description="If `alifelab avida` was given one")
    definitions: dict[str, str] | None = Field(None, description="None, but for `alifelab avida`")
    files: dict[str, str]
    plug_ins: dict[str, str]
    settings: str = Field("", description="Of the run's own settings.toml")


class Plan(Settings):
    """How far a run goes and what it writes. Each checkpoint carries it."""

    steps: int | None = Field(None, ge=0, lt=2**62)
    colouring: str | None = None
    film: Literal["gif", "mp4"] | None = None
    frame_every: int | None = Field(None, ge=1)
    checkpoint_every: float = Field(60, ge=0, description="Seconds")
    origin: Origin | None = None
    written: tuple[str, ...] = ()
    marks: dict[str, Mark] = Field(default_factory=dict)


class Recipe(NamedTuple):
    """What it takes to start a world."""

    world_type: type[World[Any]]
    settings: WorldSettings
    seed: int | None = None
    given: Mapping[str, Any] = MappingProxyType({})  # The changes that made it, by dotted path,
    idle: Mapping[str, Idle] = MappingProxyType({})  # and those of them that have no effect.


def _csv_header(names: Iterable[str]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerow(names)
    return text.getvalue()


def _csv_rows(rows: Array, types: Iterable[type]) -> str:
    columns = [
        map(repr, column.astype(kind).tolist()) for kind, column in zip(types, rows.T, strict=True)
    ]
    return "".join([",".join(row) + "\n" for row in zip(*columns, strict=True)])


def _with_present(world: World[Any], rows: Array) -> Array:
    """`rows` are the latest of the history, which may stop short of the present step."""
    present = np.array([list(world.row().values())], float)
    return rows if rows[-1, 0] == world.steps else np.concatenate([rows, present])


def stats_text(world: World[Any]) -> str:
    """Return stats.csv as it is when a run ends here."""
    present, rows = world.row(), _with_present(world, world.recorded_rows())
    return _csv_header(present) + _csv_rows(rows, map(type, present.values()))


def save_checkpoint(world: World[Any], output: OutputFolder, plan: Plan) -> None:
    outputs = {"written": sorted(output.written), "marks": output.marks}
    world.save(output.path / CHECKPOINT, run=plan.model_dump() | outputs)


def holds_a_run(folder: Path) -> bool:
    return any((folder / name).exists() for name in (CHECKPOINT, STATS))


def _plan_of(folder: Path) -> Plan:
    """What the run in a folder wrote, as far as its checkpoint can say."""
    try:
        return validated(Plan, read_checkpoint(folder / CHECKPOINT)[0].run or {})
    except (AlifelabError, FileNotFoundError):
        return Plan()


class Run:
    def __init__(self, world: World[Any], output: OutputFolder, plan: Plan) -> None:
        self.world, self.output, self.plan = world, output, plan
        world.follows_plan = plan.steps is None
        world.check_colouring(plan.colouring, world.settings)
        present = world.row()
        self._types = [type(value) for value in present.values()]
        rows = world.recorded_rows()
        self._rows_written = len(rows)
        output.write(STATS, [_csv_header(present), _csv_rows(rows, self._types)])

    @classmethod
    def start(cls, recipe: Recipe, folder: Path, plan: Plan) -> Self:
        if (folder / STUDY).exists():
            raise AlifelabError(f"{folder} holds a study; choose another folder")
        output = OutputFolder(folder, keeps_journal=True)
        if holds_a_run(folder):
            earlier, read = _plan_of(folder), plan.origin.files if plan.origin else ()
            inputs = {(folder / name).resolve() for name in read if name not in OWN_FILES}
            output.move_run_aside([*earlier.written, *OWN_FILES, FRAMES], earlier.marks, inputs)
        for name in (*OWN_FILES, FRAMES):
            if (folder / name).exists():
                output.move_aside(name)
        output.written.update(OWN_FILES)
        world = recipe.world_type(recipe.settings, recipe.seed, output=output)
        if plan.film and not plan.frame_every:
            steps = plan.steps or world.planned_steps() or world.settings.stats_every * USUAL_FRAMES
            plan = plan.model_copy(update={"frame_every": max(steps // USUAL_FRAMES, 1)})
        run = cls(world, output, plan)
        run.record_beginning(recipe.settings)
        return run

    def record_beginning(self, settings: WorldSettings) -> None:
        """Write the settings from which the run can be repeated, and a checkpoint."""
        title = "This run's settings. `alifelab run` repeats it from this file."
        text = settings_text(self.world.kind, settings, self.world.seed, title).encode()
        self.output.write(SETTINGS, [text])
        if self.plan.origin:
            digest = {"settings": hashlib.sha256(text).hexdigest()}
            origin = self.plan.origin.model_copy(update=digest)
            self.plan = self.plan.model_copy(update={"origin": origin})
        self._save_checkpoint()

    @classmethod
    def resume(cls, world: World[Any], folder: Path, plan: Plan) -> Self:
        output = world.output = OutputFolder(folder, keeps_journal=True)
        output.rewind([*plan.written, *OWN_FILES], plan.marks)
        return cls(world, output, plan)

    @property
    def target(self) -> int | None:
        return self.world.planned_steps() if self.plan.steps is None else self.plan.steps

    def complete(self, report: Callable[[bool], None], *, step_by_step: bool = False) -> int:
        """Run to the end, and return the number of the signal that stopped it early, or 0.

        `report` is called often, and told whether this is the last time.
        """
        world = self.world
        checkpoint_due = time.monotonic() + self.plan.checkpoint_every
        with StopRequest() as stop:
            for burst in bursts():
                frame_every = self._frame_interval()
                if frame_every and world.steps % frame_every == 0:
                    self._save_frame(f"{world.steps}.png")
                left = math.inf if self.target is None else self.target - world.steps
                finished = left <= 0 or bool(world.ended)
                report(finished or bool(stop.signal))
                if finished or stop.signal:
                    break
                if (began := time.monotonic()) >= checkpoint_due:
                    self._save_checkpoint()
                    # A large world spends no more than a tenth of its time on checkpoints.
                    checkpoint_due = began + max(
                        self.plan.checkpoint_every, 10 * (time.monotonic() - began)
                    )
                to_frame = frame_every - world.steps % frame_every if frame_every else burst
                world.step(1 if step_by_step else int(min(burst, left, to_frame)))
                self._append_stats(world.recorded_rows(self._rows_written))
            self._finish()
        if finished and self.plan.film:
            self._make_film(self.plan.film)
        return 0 if finished else stop.signal

    def _frame_interval(self) -> int:
        """0 if there is no film."""
        return frame_interval(self.plan.frame_every or 1, self.world.steps) if self.plan.film else 0

    def _append_stats(self, rows: Array) -> None:
        if len(rows):
            with (self.output.path / STATS).open("a", newline="") as file:
                file.write(_csv_rows(rows, self._types))
            self._rows_written += len(rows)

    def _save_checkpoint(self) -> None:
        self.output.sync()
        save_checkpoint(self.world, self.output, self.plan)
        self.output.clear_journal()

    def _save_frame(self, name: str) -> None:
        path = self.output.path / FRAMES / name
        path.parent.mkdir(exist_ok=True)
        with replacing(path) as file:
            file.write(self._frame())

    def _frame(self) -> bytes:
        return frame_png(self.world.drawing(self.plan.colouring), self.plan.film or "")

    def _finish(self) -> None:
        world = self.world
        self._save_checkpoint()
        self._append_stats(_with_present(world, world.recorded_rows(self._rows_written - 1))[1:])
        pictures = {"final.png": to_png(world.picture(self.plan.colouring))}
        known = len(self.output.written)
        for name, content in (pictures | world.final_files()).items():
            self.output.write(name, [content])
        if len(self.output.written) > known:  # Or `resume` would take them for another run's.
            save_checkpoint(world, self.output, self.plan)
            self.output.clear_journal()

    def _make_film(self, kind: str) -> None:
        steps = range(0, self.world.steps, self._frame_interval())
        frames = [self.output.path / FRAMES / f"{step}.png" for step in steps]
        last = io.BytesIO(self._frame())
        write_film([*filter(Path.exists, frames), last], self.output.claim(f"film.{kind}"), kind)
