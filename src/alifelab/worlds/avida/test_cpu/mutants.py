"""Trying many mutants on the test CPU. They are made inside the kernel.

A substitution changes nothing until its site is first used, so each mutant takes up its parent's
gestation from a snapshot of that moment. One that strays from its parent's course is probably
lethal, and is scouted before it is run any further.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from alifelab.core.kernels import Array, Record, inline, kernel, routine, subroutine, widen
from alifelab.core.machine import WORD, copy_bytes
from alifelab.core.structs import Struct, array, record
from alifelab.worlds.avida.hardware.contract import copy_cpu, is_hopeless
from alifelab.worlds.avida.hardware.foresight import LANDMARK, kind_of_change, note_uses, scout
from alifelab.worlds.avida.hardware.lifecycle import score_gestation
from alifelab.worlds.avida.hardware.rules import blaming_plug_ins, compile_rules
from alifelab.worlds.avida.hardware.tape import (
    SLACK,
    copy_letters,
    delete_site,
    insert_site,
)
from alifelab.worlds.avida.model.cpu import CPU, MAX_GENOME, MAX_INSTRUCTIONS, MAX_MEMORY, RUNNING
from alifelab.worlds.avida.model.setup import Setup
from alifelab.worlds.avida.test_cpu.trial import (
    CYCLES_PER_CALL,
    NO_REPEAT,
    TestCpu,
    begin_gestation,
    cycles_allowed,
    gestate,
    line_follower,
    make_test_cpu,
)

UNCHANGED, SUBSTITUTE, INSERT, DELETE = range(4)
_WRITING = (SUBSTITUTE, INSERT)
_SNAPSHOTS = 32
_WORTH_SNAPSHOTS = 24  # Mutants of one parent.
_PLAN = np.dtype(
    [
        ("colonies", "?"),
        ("random_inputs", "?"),
        ("foresees", "?"),  # Whether snapshots and scouts are used.
        # Of the present parent.
        ("snapshots", "i8"),
        ("stride", "i8"),  # Cycles between them.
        ("usual_cycles", "i8"),  # A few more than it takes to divide.
        ("is_suspect", "?"),  # Whether the present mutant is like one that never divided.
        ("has_failed", "u1", MAX_INSTRUCTIONS),  # Each letter, at the site before.
    ],
    align=True,
)


class _Scratch(Struct):
    """The last CPU and tape are the scout's."""

    plan: Record = record(_PLAN)
    cpus: Array = array(CPU, extensible=True)
    tapes: Array = array("u1", 2)
    counts: Array = array("i4", 2)
    first_uses: Array = array("i4", 2)
    landmark: Record = record(LANDMARK)


class Outcomes(NamedTuple):
    """A row for each site of each parent in turn, and a column for each letter."""

    fitness: Array  # NaN where a substitution changes nothing.
    tasks: Array  # With a third axis, which is empty unless tasks were asked for.


class Phenotype(NamedTuple):
    fitness: float
    merit: float
    gestation: int
    own_fitness: float  # Even if it is not viable.
    tasks: Array


class MutantTester:
    """Genomes are given as letters, which must be of the setup's instruction set.

    If `colonies`, results are of the generation that proves a genome viable, and fitness is 0 if
    none does. Otherwise they are of its first gestation.
    """

    def __init__(
        self, setup: Setup, seed: int = 0, *, colonies: bool = False, random_inputs: bool = False,
        inputs: Sequence[int] | None = None, shortcuts: bool = True,
    ) -> None:  # fmt: skip
        self.letters = range(len(setup.instruction_set.instructions))
        self._rules = rules = compile_rules(setup, shortcuts=shortcuts)
        self._test_cpu = (
            make_test_cpu(setup, seed, inputs) if inputs else make_test_cpu(setup, seed)
        )
        # Mutants that shared a snapshot would also share what was drawn for their parent.
        foresees = rules["makes_memos"] and not (random_inputs or setup.config.AGE_DEVIATION)
        foresees &= not setup.config.REQUIRE_EXACT_COPY  # A divide then reads the whole genome.
        plan = np.zeros(1, _PLAN)
        plan["colonies"], plan["random_inputs"] = colonies, random_inputs
        plan["foresees"] = foresees
        self._scratch = _Scratch(
            plan=plan[0],
            cpus=np.zeros(_SNAPSHOTS + 1, setup.hardware.cpu_type),
            tapes=np.zeros((_SNAPSHOTS + 1, MAX_MEMORY + SLACK), np.uint8),
            counts=np.zeros((_SNAPSHOTS, self._test_cpu.counts.shape[1]), np.int32),
            first_uses=np.zeros((2, MAX_GENOME), np.int32),
            landmark=np.zeros(1, LANDMARK)[0],
        )

    def phenotype(self, genome: bytes) -> Phenotype:
        fitness, tasks = self.genomes([genome], tasks=True)
        result = self._test_cpu.result
        merit, gestation, own = (result[name].item() for name in ("merit", "gest_time", "fitness"))
        return Phenotype(float(fitness[0]), merit, gestation, own, tasks[0])

    def genomes(self, genomes: Sequence[bytes], *, tasks: bool = False) -> Outcomes:
        """Without the axis of letters."""
        fitness, counts = self.mutants(genomes, UNCHANGED, tasks=tasks)
        return Outcomes(fitness[:, 0], counts[:, 0])

    def mutants(
        self, parents: Sequence[bytes], change: int, letters: Sequence[int] | None = None, *,
        firsts: Array | int = 0, tasks: bool = False,
    ) -> Outcomes:  # fmt: skip
        """Change each parent's sites from its first on, by each of the letters or of the set."""
        given = (self.letters if letters is None else letters) if change in _WRITING else [0]
        choices = np.frombuffer(bytearray(given), np.uint8)
        bounds = np.zeros((2, len(parents) + 1), np.int64)  # Of their letters, and of their rows.
        bounds[:, 1:] = list(map(len, parents))
        bounds[1, 1:] = 1 if change == UNCHANGED else bounds[0, 1:] + (change == INSERT) - firsts
        bounds = bounds.cumsum(axis=1)
        packed = np.frombuffer(bytearray(b"".join(parents) + bytes(WORD)), np.uint8)
        shape, rules, row = (int(bounds[1, -1]), len(choices)), self._rules, 0
        found = Outcomes(np.empty(shape), np.zeros((*shape, tasks * rules["task_count"]), np.int32))
        with blaming_plug_ins(rules):
            while row < shape[0]:
                row = _try_mutants(
                    self._test_cpu,
                    self._scratch,
                    rules,
                    packed,
                    bounds,
                    change,
                    choices,
                    *found,
                    row,
                )
        return found


@routine
def _take_snapshots(test_cpu: TestCpu, scratch: _Scratch, rules: Record) -> None:
    """Follow the genome that has been loaded for about as many cycles as it has sites."""
    cpu, plan, size = test_cpu.cpu, scratch.plan, test_cpu.sizes[0]
    plan.stride = max(4, size // _SNAPSHOTS + 1)
    for site in range(size):
        scratch.first_uses[0, site] = scratch.first_uses[1, site] = size
    begin_gestation(test_cpu, rules, widen(0), False)
    outcome = RUNNING
    while outcome == RUNNING and cpu.time_used < min(size, cycles_allowed(cpu, rules)):
        if cpu.time_used == plan.snapshots * plan.stride:
            copy_cpu(scratch.cpus[plan.snapshots], cpu, rules)
            copy_bytes(scratch.tapes[plan.snapshots], test_cpu.tape, widen(cpu.size))
            copy_bytes(scratch.counts[plan.snapshots], test_cpu.counts, 4 * scratch.counts.shape[1])
            plan.snapshots += 1
        if not note_uses(cpu, test_cpu.tape, rules, scratch.first_uses):
            return
        outcome = _gestate(test_cpu, rules, widen(0), cpu.time_used + 1)
    if outcome != RUNNING or _gestate(test_cpu, rules, widen(0), cycles_allowed(cpu, rules)):
        plan.usual_cycles = cpu.time_used + size // 4


@subroutine
def _gestate(test_cpu: TestCpu, rules: Record, generation: int, until: int) -> int:
    return gestate(test_cpu, rules, generation, until)


@inline
def _resume_from_snapshot(
    test_cpu: TestCpu, scratch: _Scratch, rules: Record, site: int, old: int, new: int
) -> None:
    """Begin with the parent's last snapshot before the changed site is used."""
    cpu, plan = test_cpu.cpu, scratch.plan
    first_use = scratch.first_uses[kind_of_change(old, new), site]
    snapshot, rng = min(first_use // plan.stride, plan.snapshots - 1), cpu.rng
    copy_cpu(cpu, scratch.cpus[snapshot], rules)
    copy_bytes(test_cpu.tape, scratch.tapes[snapshot], widen(cpu.size))
    copy_bytes(test_cpu.counts, scratch.counts[snapshot], 4 * scratch.counts.shape[1])
    copy_bytes(rules.lone_traits, rules.first_traits, rules.trait_size)
    cpu.rng = rng
    test_cpu.tape[site] ^= old ^ new


@inline
def _scout(test_cpu: TestCpu, scratch: _Scratch, rules: Record) -> bool:
    cpu = test_cpu.cpu
    copy_cpu(scratch.cpus[_SNAPSHOTS], cpu, rules)
    copy_bytes(scratch.tapes[_SNAPSHOTS], test_cpu.tape, widen(cpu.size))
    left = cycles_allowed(cpu, rules) - cpu.time_used
    return scout(scratch.cpus[_SNAPSHOTS], scratch.tapes[_SNAPSHOTS], rules, scratch.landmark, left)


@inline
def _divides(test_cpu: TestCpu, scratch: _Scratch, rules: Record, generation: int) -> bool:
    """Pause now and then to see whether it still can."""
    cpu, plan, scouts = test_cpu.cpu, scratch.plan, scratch.plan.foresees
    size, allowed = widen(cpu.genome_size), cycles_allowed(cpu, rules)
    is_suspect = plan.is_suspect and generation == 0
    until = size if is_suspect or generation else plan.usual_cycles
    while _gestate(test_cpu, rules, generation, min(until, allowed)) == RUNNING:
        if until >= allowed or (
            rules.shortcuts and is_hopeless(cpu, test_cpu.tape, test_cpu.counts[0], rules)
        ):
            return False
        if scouts and (is_suspect or until >= plan.usual_cycles):
            if not _scout(test_cpu, scratch, rules):
                return False
            scouts = False
        until = max(2 * until, plan.usual_cycles)
    return True


@inline
def _note_result(test_cpu: TestCpu, rules: Record) -> None:
    result = test_cpu.result
    result.merit, result.gest_time, result.fitness = score_gestation(test_cpu.cpu, rules)
    for task in range(rules.task_count):
        test_cpu.counts[1, task] = test_cpu.counts[0, task]


@inline
def _run_generation(test_cpu: TestCpu, rules: Record, generation: int, scratch: _Scratch) -> bool:
    divided = _divides(test_cpu, scratch, rules, generation)
    if divided and generation == 0:
        _note_result(test_cpu, rules)
    return divided and scratch.plan.colonies


_follow_line = line_follower(_run_generation)


@inline
def _try_mutant(
    test_cpu: TestCpu, scratch: _Scratch, rules: Record, change: int, site: int, new: int
) -> tuple[float, int]:
    """Its parent has been loaded. Return its fitness, and the cycles used."""
    genome, size, result = test_cpu.line[0], test_cpu.sizes[0], test_cpu.result
    plan, old = scratch.plan, widen(genome[site])
    result.merit, result.gest_time, result.fitness = size, 0, 0.0
    for task in range(rules.task_count):
        test_cpu.counts[1, task] = 0
    test_cpu.sizes[0] += (change == INSERT) - (change == DELETE)
    if not 0 < test_cpu.sizes[0] <= MAX_GENOME:
        return 0.0, 0
    if change == SUBSTITUTE:
        genome[site] = new
    elif change == INSERT:
        insert_site(genome, size, site, new)
    elif change == DELETE:
        delete_site(genome, size, site)
    resumes = change == SUBSTITUTE and plan.snapshots > 0
    if resumes:
        _resume_from_snapshot(test_cpu, scratch, rules, site, old, new)
    last, repeated, cycles = _follow_line(test_cpu, rules, scratch, plan.random_inputs, resumes)
    if plan.colonies and repeated == NO_REPEAT:
        return 0.0, cycles
    if last > 0:
        _note_result(test_cpu, rules)
    return result.fitness, cycles


@kernel
def _try_mutants(
    test_cpu: TestCpu, scratch: _Scratch, rules: Record, parents: Array, bounds: Array, change: int,
    letters: Array, fitness: Array, tasks: Array, row: int,
) -> int:  # fmt: skip
    """Fill in the tables from this row on, and return the row reached."""
    plan, genome, cycles = scratch.plan, test_cpu.line[0], 0
    for parent in range(bounds.shape[1] - 1):
        start, end_row = bounds[0, parent], bounds[1, parent + 1]
        size = bounds[0, parent + 1] - start
        plan.snapshots, plan.usual_cycles = 0, 5 * size + 1
        if (
            plan.foresees
            and (end_row - row) * len(letters) >= _WORTH_SNAPSHOTS
            and size <= MAX_GENOME
        ):
            copy_letters(genome, 0, parents, start, size)
            test_cpu.sizes[0] = size
            _take_snapshots(test_cpu, scratch, rules)
        while row < end_row:
            if cycles > CYCLES_PER_CALL:
                return row
            site = size + (change == INSERT) - (end_row - row)
            has_failed = False
            for column, new in enumerate(letters):
                if change == SUBSTITUTE and new == parents[start + site]:
                    fitness[row, column] = np.nan
                    continue
                copy_letters(genome, 0, parents, start, size)
                test_cpu.sizes[0] = size
                plan.is_suspect = has_failed or plan.has_failed[new] != 0
                fitness[row, column], used = _try_mutant(
                    test_cpu, scratch, rules, change, site, widen(new)
                )
                has_failed = test_cpu.result.gest_time == 0 and (
                    has_failed or not plan.has_failed[new]
                )
                plan.has_failed[new] = test_cpu.result.gest_time == 0
                cycles += used + size
                for task in range(tasks.shape[2]):
                    tasks[row, column, task] = test_cpu.counts[1, task]
            row += 1
    return row
