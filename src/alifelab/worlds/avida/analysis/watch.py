"""The test CPU one cycle at a time, for traces and to count errors."""

from collections.abc import Callable, Generator, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from alifelab.core.kernels import Array, Record, call_at, inline, kernel, link, widen
from alifelab.core.machine import copy_bytes, copy_record, word_at
from alifelab.core.streams import failures_before_success
from alifelab.core.structs import record
from alifelab.worlds.avida.analysis.stocks import NO_SUPPLY, Supply, restock
from alifelab.worlds.avida.hardware.contract import NOTE, copy_cpu, resume_after_divide
from alifelab.worlds.avida.hardware.lifecycle import base_merit, score_gestation
from alifelab.worlds.avida.hardware.mutation import mutate_offspring
from alifelab.worlds.avida.hardware.rules import blaming_plug_ins, compile_rules, step_types
from alifelab.worlds.avida.hardware.tape import COPIED, flags_of, letters_of, sites_in_use
from alifelab.worlds.avida.model.assembly import Assembly
from alifelab.worlds.avida.model.cpu import RUNNING
from alifelab.worlds.avida.model.instruction_set import decode, encode
from alifelab.worlds.avida.model.setup import Setup
from alifelab.worlds.avida.test_cpu.trial import (
    GENERATIONS,
    TEST_INPUTS,
    TestCpu,
    begin_gestation,
    cycles_allowed,
    gestate,
    make_test_cpu,
)

_FRAMES = 1024
_UNRECORDED_CYCLES = 500_000  # At most, in one call.


class Moment(NamedTuple):
    """The CPU between two cycles."""

    cpu: Record
    memory: str
    copied: bytes  # Not 0 for each site that has been copied into.
    tasks: list[int]
    errors: int  # Failed allocations, and divides that lacked a task or reaction.
    has_output: bool
    base_merit: float
    donations: int
    spaces: Sequence[str] = ()  # A TransSMT CPU's, of which `memory` is the first.


class Gestation(NamedTuple):
    genome: str
    offspring: str  # Empty if there was none.
    cycles: int
    merit: float
    gestation_time: int
    fitness: float
    executed_size: int
    errors: int
    tasks: list[int]
    after: Moment
    copy: str = ""  # The offspring as it was copied, before any mutations at its birth.
    origins: Sequence[int] = ()  # For each site of the offspring, its site in the copy, or -1.


class Frames(NamedTuple):
    """Successive moments, as arrays."""

    cpus: Array
    tapes: Array
    counts: Array
    notes: Array

    def span(self, first: int, end: int) -> "Frames":
        return Frames(*(array[first:end] for array in self))


class Probe(NamedTuple):
    """The addresses of the hardware's watchers."""

    before: int
    after: int
    donations: int  # Where the trait of that name lies, or -1.


def make_probe(setup: Setup) -> Probe:
    types = (*step_types(setup.hardware), record(NOTE).type)
    before, after = (link(watcher, *types) for watcher in setup.hardware.watchers)
    return Probe(before, after, Assembly(setup).place_of_trait("donations"))


class Watcher:
    def __init__(
        self, setup: Setup, seed: int = 0, *, random_inputs: bool = False,
        inputs: Sequence[int] = TEST_INPUTS, mutating: bool = False, supply: Supply | None = None,
    ) -> None:  # fmt: skip
        """If `mutating`, copies and offspring mutate at the setup's rates, as in a population."""
        self.setup, self.random_inputs, self.mutating = setup, random_inputs, mutating
        self.supply = NO_SUPPLY if supply is None else supply
        self.test_cpu = test_cpu = make_test_cpu(setup, seed, inputs)
        self.rules, self.probe = compile_rules(setup, shortcuts=False), make_probe(setup)
        self.frames = Frames(
            np.zeros(_FRAMES, setup.hardware.cpu_type),
            np.zeros((_FRAMES, len(test_cpu.tape)), np.uint8),
            np.zeros((_FRAMES, test_cpu.counts.shape[1]), np.int32),
            np.zeros(_FRAMES, NOTE),
        )

    def follow(self, sequence: str, moments: bool = True) -> Iterator[Moment | Gestation]:
        """Go through each generation that the test CPU tries: its moments, and then its end."""
        for event in self.record(sequence, moments):
            yield from [event] if isinstance(event, Gestation) else self.moments(event)

    def record(self, sequence: str, moments: bool = True) -> Iterator[Frames | Gestation]:
        """Like `follow`, with many moments at a time. Each lot overwrites the one before."""
        line = [self.setup.instruction_set.check(sequence)]
        for generation in range(GENERATIONS):
            gestation = yield from self._gestation(line[-1], generation, moments)
            yield gestation
            if not gestation.gestation_time or gestation.offspring in line:
                return
            line.append(gestation.offspring)

    def _gestation(
        self, genome: str, generation: int, moments: bool
    ) -> Generator[Frames, None, Gestation]:
        test_cpu, result = self.test_cpu, self.test_cpu.result
        self._load(generation, genome)
        note, fresh, ended = np.zeros(1, NOTE)[0], True, False
        while not ended:
            with blaming_plug_ins(self.rules):
                count, ended, cycles = _watch(
                    test_cpu, self.rules, self.probe, self.frames, note, generation, fresh,
                    self.random_inputs, self.mutating, moments, self.supply,
                )  # fmt: skip
            fresh = False
            if count:
                yield self.frames.span(0, count)
        (after,) = self.moments(self.frames.span(count, count + 1))
        if not result["gest_time"]:
            size, tasks = len(genome), [0] * len(after.tasks)
            return Gestation(genome, "", cycles, float(size), 0, 0.0, size, 0, tasks, after)
        copy, offspring, origins = self._give_birth(generation + 1, _mutate)
        scores = (result[name].item() for name in ("merit", "gest_time", "fitness", "exe_length"))
        tasks, errors = test_cpu.counts[1, : len(after.tasks)].tolist(), int(note["errors"])
        return Gestation._make(
            (genome, offspring, cycles, *scores, errors, tasks, after, copy, origins)
        )

    def _load(self, place: int, genome: str) -> None:
        self.test_cpu.line[place, : len(genome)] = list(encode(genome))
        self.test_cpu.sizes[place] = len(genome)

    def _give_birth(self, place: int, mutate: Callable[..., int]) -> tuple[str, str, Sequence[int]]:
        """Mutate this genome of the line. Return it before and after, and its sites' origins.

        Mutations move a site's two flags along with it, and give a new site none. So the same
        mutations are made several times, with the flags spelling out each site's number.
        """
        test_cpu, sites = self.test_cpu, self.test_cpu.line[place]
        copy, seed = sites[: test_cpu.sizes[place]].copy(), test_cpu.cpu["rng"]
        if not self.mutating:
            return decode(copy.tobytes()), decode(copy.tobytes()), range(len(copy))
        is_wide = self.setup.hardware.is_wide
        flag, marked = COPIED << 8 * is_wide, np.zeros(len(sites), "u2" if is_wide else "u1")
        numbers, origins = np.arange(1, len(copy) + 1), np.array(-1)
        for shift in range(0, len(copy).bit_length(), 2):
            marked[: len(copy)], test_cpu.cpu["rng"] = copy | (numbers >> shift & 3) * flag, seed
            size = test_cpu.sizes[place] = mutate(test_cpu.cpu, self.rules, marked, len(copy))
            origins = origins + (marked[:size].astype(int) // flag << shift)
        sites[:] = letters_of(marked.view(np.uint8), wide=is_wide)
        return decode(copy.tobytes()), decode(sites[:size].tobytes()), origins.tolist()

    def moments(self, frames: Frames) -> Iterator[Moment]:
        tasks = frames.counts[:, : self.rules["task_count"]]
        for cpu, tape, counts, note in zip(*frames._replace(counts=tasks), strict=True):
            size, wide = cpu["size"], bool(cpu["is_wide"])
            memory = decode(letters_of(tape, wide=wide)[:size].tobytes())
            copied = (flags_of(tape, wide=wide)[:size] & COPIED).tobytes()
            spaces = self.setup.hardware.memory_spaces(cpu, tape)
            yield Moment._make((cpu.copy(), memory, copied, counts.tolist(), *note.item(), spaces))


@kernel
def _mutate(cpu: Record, rules: Record, genome: Array, size: int) -> int:
    return mutate_offspring(cpu, rules, rules.rate_sets[0], genome, size)


@inline
def record_frame(
    frames: Frames, index: int, test_cpu: TestCpu, rules: Record, note: Record
) -> None:
    copy_cpu(frames.cpus[index], test_cpu.cpu, rules)
    copy_bytes(frames.tapes[index], test_cpu.tape, sites_in_use(test_cpu.cpu))
    copy_bytes(frames.counts[index], test_cpu.counts[0], frames.counts[index].nbytes)
    note.base_merit = base_merit(test_cpu.cpu, rules)
    copy_record(frames.notes[index], note)


@inline
def watch_until(
    test_cpu: TestCpu, rules: Record, probe: Probe, note: Record, generation: int, age: int
) -> int:
    """Run to that age, keep the note up to date, and return the outcome."""
    cpu, tape, counts = test_cpu.cpu, test_cpu.tape, test_cpu.counts[0]
    call_at(probe.before, cpu, tape, counts, rules, note)
    outcome = gestate(test_cpu, rules, generation, age)
    call_at(probe.after, cpu, tape, counts, rules, note)
    if probe.donations >= 0:
        note.donations = word_at(rules.lone_traits[:], probe.donations) * (outcome == RUNNING)
    return outcome


@kernel
def _watch(
    test_cpu: TestCpu, rules: Record, probe: Probe, frames: Frames, note: Record, generation: int,
    fresh: bool, random_inputs: bool, mutating: bool, records: bool, supply: Supply,
) -> tuple[int, bool, int]:  # fmt: skip
    """Record a frame before each cycle, if it `records`, and one after the last.

    Return which frame that is, whether the gestation has ended, and its cycles so far.
    """
    cpu, result, rates = test_cpu.cpu, test_cpu.result, rules.rate_sets[0]
    if fresh:
        begin_gestation(test_cpu, rules, generation, random_inputs)
        result.gest_time = 0
        if mutating:
            cpu.true_copies_left = failures_before_success(cpu, rates.any_copy)
    count, outcome, allowed = widen(0), widen(RUNNING), cycles_allowed(cpu, rules)
    for _ in range(_FRAMES - 1 if records else _UNRECORDED_CYCLES):
        if cpu.time_used >= allowed or outcome != RUNNING:
            break
        if records:
            record_frame(frames, count, test_cpu, rules, note)
            count += 1
        restock(supply, rules, cpu.time_used)
        outcome = watch_until(test_cpu, rules, probe, note, generation, cpu.time_used + 1)
        allowed = cycles_allowed(cpu, rules)
    cycles = cpu.time_used
    if outcome != RUNNING:
        result.merit, result.gest_time, result.fitness = score_gestation(cpu, rules)
        result.exe_length = cpu.executed_size
        for column in range(test_cpu.counts.shape[1]):
            test_cpu.counts[1, column] = test_cpu.counts[0, column]
        resume_after_divide(cpu, test_cpu.tape, test_cpu.counts[0], rules, outcome)
    record_frame(frames, count, test_cpu, rules, note)
    frames.notes[count].errors *= outcome == RUNNING
    return count, outcome != RUNNING or cycles >= allowed, cycles
