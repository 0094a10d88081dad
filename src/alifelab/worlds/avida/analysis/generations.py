"""Each generation that the test CPU tries, with its errors, for many genomes at once."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from alifelab.core.kernels import Array, Record, inline, kernel, widen
from alifelab.worlds.avida.analysis.watch import NOTE, lenient_rules, watch_cycle
from alifelab.worlds.avida.cpu.layout import ALLOCATE, CHARGED, H_ALLOC, RUNNING
from alifelab.worlds.avida.cpu.lifecycle import score_gestation
from alifelab.worlds.avida.cpu.rules import compile_rules, count_columns
from alifelab.worlds.avida.cpu.tape import copy_letters, same_letters
from alifelab.worlds.avida.cpu.trial import (
    CYCLES_PER_CALL,
    GENERATIONS,
    Bench,
    begin_gestation,
    check_plug_ins,
    cycles_allowed,
    gestate,
    make_bench,
    pack,
)
from alifelab.worlds.avida.setup import Setup

_GENOMES_AT_ONCE = 1000


class Generation(NamedTuple):
    merit: float
    gestation_time: int  # 0 if it has no offspring.
    fitness: float
    errors: int
    size: int
    executed_size: int
    offspring: int  # The first generation that has its offspring's genome.


_GENERATION = np.dtype(list(Generation.__annotations__.items()))


class _Lines(NamedTuple):
    generations: Array  # _GENERATION[genomes, GENERATIONS]
    depths: Array
    tasks: Array  # int32[genomes, tasks], of the first generation


def generations(
    setup: Setup, sequences: Sequence[str], seed: int = 0
) -> Iterator[tuple[list[Generation], list[int]]]:
    """Yield each genome's generations, and the task counts of the first."""
    bench, rules = make_bench(setup, seed), compile_rules(setup, shortcuts=False)
    lenient, spare = lenient_rules(setup), np.zeros(1, setup.cpu_type)[0]
    # Where the only errors are failed allocations, there is no need to watch each cycle. The
    # interpreter takes each off its instruction's count, and adds only to those of CHARGED ones.
    by_counts = not setup.is_transsmt and CHARGED not in rules["opcodes"]
    by_counts = by_counts and rules.tobytes() == lenient.tobytes()
    if by_counts:
        rules["counts_instructions"] = True
        columns = count_columns(setup) + rules["instruction_count"]
        bench = bench._replace(counts=np.zeros((2, columns), np.int32))
    for first in range(0, len(sequences), _GENOMES_AT_ONCE):
        lot = list(map(setup.instruction_set.check, sequences[first : first + _GENOMES_AT_ONCE]))
        lines = _Lines(
            np.zeros((len(lot), GENERATIONS), _GENERATION),
            np.zeros(len(lot), np.int64),
            np.zeros((len(lot), rules["task_count"]), np.int32),
        )
        (letters, bounds), note, done = pack(lot), np.zeros(1, NOTE)[0], 0
        while done < len(lot):
            done = _try_lines(
                lines, letters, bounds, done, bench, rules, lenient, spare, note, by_counts
            )
            check_plug_ins(rules)
        for line, depth, tasks in zip(*(array.tolist() for array in lines), strict=True):
            yield list(map(Generation._make, line[:depth])), tasks


@inline
def _failed_allocations(counts: Array, rules: Record) -> int:
    failures, first = 0, rules.task_count + rules.reaction_count
    for which in range(rules.instruction_count):
        if rules.plain_opcodes[which] in (H_ALLOC, ALLOCATE):
            failures -= counts[first + which]
    return failures


@inline
def _first_like_offspring(bench: Bench, generation: int) -> int:
    offspring, size = bench.line[generation + 1], bench.sizes[generation + 1]
    for earlier in range(generation + 1):
        if size == bench.sizes[earlier] and same_letters(
            offspring, 0, bench.line[earlier], 0, size
        ):
            return earlier
    return generation + 1


@kernel
def _try_lines(
    lines: _Lines, letters: Array, bounds: Array, index: int, bench: Bench, rules: Record,
    lenient: Record, spare: Record, note: Record, by_counts: bool,
) -> int:  # fmt: skip
    """Work from `index` on, and return the index reached."""
    cpu, counts, cycles = bench.cpu, bench.counts[0], 0
    while index < len(lines.depths) and cycles < CYCLES_PER_CALL and not rules.plug_in_failed:
        bench.sizes[0] = bounds[index + 1] - bounds[index]
        copy_letters(bench.line[0], 0, letters, bounds[index], bench.sizes[0])
        for generation in range(GENERATIONS):
            begin_gestation(bench, rules, generation, False)
            found, outcome = lines.generations[index, generation], widen(RUNNING)
            found.merit = found.size = found.executed_size = bench.sizes[generation]
            lines.depths[index], found.offspring, note.errors = generation + 1, generation + 1, 0
            if by_counts:
                outcome = gestate(bench, rules, generation, cycles_allowed(cpu, rules))
                note.errors = _failed_allocations(counts, rules)
            while outcome == RUNNING and cpu.time_used < cycles_allowed(cpu, rules):
                outcome = watch_cycle(bench, rules, lenient, spare, note, generation)
            cycles += cpu.time_used
            if outcome == RUNNING:
                break
            found.merit, found.gestation_time, found.fitness = score_gestation(cpu, rules)
            found.errors, found.executed_size = note.errors, cpu.executed_size
            for task in range(rules.task_count * (generation == 0)):
                lines.tasks[index, task] = counts[task]
            found.offspring = _first_like_offspring(bench, generation)
            if found.offspring <= generation:
                break
        index += 1
    return index
