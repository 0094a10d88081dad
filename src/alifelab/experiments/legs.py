"""What a worker does: one leg of a replicate, from bytes to bytes, so that no disk is shared.

A leg ends with a checkpoint. By the third law of worlds, where legs end changes no result.
"""

import functools
import gc
import json
import math
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numba

from alifelab import __version__
from alifelab.core.errors import AlifelabError, plain_cause
from alifelab.core.output import OutputFolder, check_inside
from alifelab.core.pacing import bursts
from alifelab.core.run import CHECKPOINT, OWN_FILES, STATS, Plan, save_checkpoint, stats_text
from alifelab.core.settings import WorldSettings, validated
from alifelab.core.world import World
from alifelab.experiments.measures import MEASURES, has_curves, measured_row
from alifelab.experiments.study import outcome_fault
from alifelab.worlds.sources import open_checkpoint, world_type

_SECONDS_A_BYTE = 1e-7  # A large world gets long legs, so that moving it stays a small cost.


class Leg(NamedTuple):
    world: str
    settings: str  # JSON.
    seed: int
    steps: int | None
    seconds: float  # 0 is one step.
    files: dict[str, bytes]  # The checkpoint if there is one, plug-ins, and what may be read.
    plug_ins: tuple[str, ...]
    measures: tuple[str, ...]
    counted: tuple[str, ...]  # The statistics that the report will ask for.
    version: str


class Lap(NamedTuple):
    """What comes back from a leg."""

    files: dict[str, tuple[int, bytes]]  # Each with the place in the file where the bytes go.
    steps: int
    began: float  # The share of the replicate that was done before the leg,
    reached: float  # and after it.
    cpu_seconds: float

    @property
    def finished(self) -> bool:
        return STATS in self.files


def run_leg(leg: Leg) -> Lap:
    """Any failure is an AlifelabError that words its cause."""
    if leg.version != __version__:
        raise AlifelabError(f"a worker has alifelab {__version__}, not {leg.version}")
    numba.config.NUMBA_NUM_THREADS = 1  # The automata read this on import.
    with tempfile.TemporaryDirectory(prefix="alifelab-") as scratch:
        try:
            return _run_in(Path(scratch), leg)
        except (Exception, SystemExit) as error:
            cause = plain_cause(error) or f"{type(error).__name__}: {error}"
        finally:
            gc.collect()  # A world's arrays are large, and may be held in a cycle.
            _set_libraries_aside(len(sys.modules))
    raise AlifelabError(cause.replace(str(Path(scratch, "_"))[:-1], ""))


@functools.cache
def _set_libraries_aside(modules_loaded: int) -> None:
    """Whenever more have been loaded, so that collecting after each leg takes no time."""
    gc.freeze()


def _run_in(folder: Path, leg: Leg) -> Lap:
    cpu_started = time.thread_time()
    for name, content in leg.files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    output = OutputFolder(folder)
    with _plugged_in(leg, folder) as divisible:
        world = _open(leg, output)
        lengths = {name: length for name, (length, _) in output.marks.items()}
        began = _share_done(world, leg)
        least = len(leg.files.get(CHECKPOINT, b"")) * _SECONDS_A_BYTE
        seconds = leg.seconds and max(leg.seconds, least)
        finished = _advance(world, leg, output, seconds if divisible else math.inf)
        if finished and leg.measures:
            _measure(world, leg, output, last=True)
        save_checkpoint(world, output, Plan(steps=leg.steps))
    if (folder / STATS).exists():
        raise AlifelabError(f"the name {STATS} is taken by a file that every run writes")
    files = {}
    for path in filter(Path.is_file, folder.rglob("*")):
        name, content = str(path.relative_to(folder)), path.read_bytes()
        if content != leg.files.get(name):
            files[name] = (lengths.get(name, 0), content)
    if finished:
        files[STATS] = (0, stats_text(world).encode())
    reached = 1 if finished else _share_done(world, leg)
    return Lap(files, world.steps, began, reached, time.thread_time() - cpu_started)


@contextmanager
def _plugged_in(leg: Leg, folder: Path) -> Iterator[bool]:
    """Give whether the replicate can be cut into legs. An action's own state would be lost."""
    with ExitStack() as stack:
        has_actions = False
        if leg.plug_ins:
            from alifelab.worlds.avida.plug_ins import freshly_loaded

            has_actions = stack.enter_context(freshly_loaded(leg.plug_ins, folder))
        yield not has_actions


@functools.lru_cache(maxsize=32)
def _settings(kind: str, text: str) -> WorldSettings:
    return validated(world_type(kind).settings_type, json.loads(text))


def _open(leg: Leg, output: OutputFolder) -> World[Any]:
    output.written.update(OWN_FILES)
    if CHECKPOINT in leg.files:
        world, saved_plan = open_checkpoint(output.path / CHECKPOINT)
        plan, world.output = validated(Plan, saved_plan), output
        output.written.update(map(check_inside, plan.written))
        output.marks = dict(plan.marks)  # So a growing file gets only its new rows here.
        for name in output.written:
            (output.path / name).parent.mkdir(parents=True, exist_ok=True)
    else:
        world = world_type(leg.world)(_settings(leg.world, leg.settings), leg.seed, output=output)
    world.follows_plan = leg.steps is None
    known = [*world.row(), *leg.measures]
    if unknown := [name for name in leg.counted if name not in known]:
        raise outcome_fault(unknown[0], known)
    return world


def _target(world: World[Any], leg: Leg) -> float:
    target = world.planned_steps() if leg.steps is None else leg.steps
    return math.inf if target is None else target


def _share_done(world: World[Any], leg: Leg) -> float:
    return min(world.steps / max(_target(world, leg), 1), 1)


def _advance(world: World[Any], leg: Leg, output: OutputFolder, seconds: float) -> bool:
    """Take at least one step, and return whether the replicate is over."""
    first, curves = world.steps, has_curves(leg.measures)
    deadline = time.monotonic() + seconds
    for burst in bursts():
        left, every = _target(world, leg) - world.steps, world.settings.stats_every
        if left <= 0 or world.ended:
            return True
        if world.steps > first and time.monotonic() >= deadline:
            break
        if curves and world.steps % every == 0:
            _measure(world, leg, output, last=False)
        world.step(int(min(burst, left, every - world.steps % every if curves else burst)))
    return False


def _measure(world: World[Any], leg: Leg, output: OutputFolder, *, last: bool) -> None:
    header = ",".join(["step", *leg.measures]) + "\n"
    output.append(MEASURES, header, measured_row(leg.measures, world, last=last))
