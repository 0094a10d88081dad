"""Each generation that the test CPU tries, with its errors, for many genomes at once."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from alifelab.core.kernels import Array, Record, inline, kernel, widen
from alifelab.worlds.avida.analysis.watch import Probe, make_probe, watch_until
from alifelab.worlds.avida.environment.notes import qualities
from alifelab.worlds.avida.environment.stores import Hoards
from alifelab.worlds.avida.hardware.contract import NOTE
from alifelab.worlds.avida.hardware.lifecycle import score_gestation
from alifelab.worlds.avida.hardware.rules import blaming_plug_ins, compile_rules, count_columns
from alifelab.worlds.avida.hardware.tape import copy_letters
from alifelab.worlds.avida.model.cpu import RUNNING
from alifelab.worlds.avida.model.setup import Setup
from alifelab.worlds.avida.test_cpu.trial import (
    CYCLES_PER_CALL,
    GENERATIONS,
    NO_REPEAT,
    TestCpu,
    cycles_allowed,
    line_follower,
    make_test_cpu,
    pack,
)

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
    found: Array  # _GENERATION[genomes, GENERATIONS]
    depths: Array
    counts: Array  # int32[genomes, columns], of the first generation


def generations(
    setup: Setup, sequences: Sequence[str], seed: int = 0, update: int = -1
) -> Iterator[tuple[list[Generation], list[int], list[float], Hoards | None]]:
    """Yield each genome's generations, and the first one's tasks, qualities and any bins."""
    test_cpu, rules = make_test_cpu(setup, seed), compile_rules(setup, shortcuts=False)
    probe = make_probe(setup)
    rules["yields"]["update"] = update
    for first in range(0, len(sequences), _GENOMES_AT_ONCE):
        lot = list(map(setup.instruction_set.check, sequences[first : first + _GENOMES_AT_ONCE]))
        lines = _Lines(
            np.zeros((len(lot), GENERATIONS), _GENERATION),
            np.zeros(len(lot), np.int64),
            np.zeros((len(lot), count_columns(setup)), np.int32),
        )
        (letters, bounds), note, done = pack(lot), np.zeros(1, NOTE)[0], 0
        with blaming_plug_ins(rules):
            while done < len(lot):
                done = _try_lines(lines, letters, bounds, done, test_cpu, rules, probe, note)
        tasks = lines.counts[:, : rules["task_count"]]
        earned = qualities(setup, lines.counts) if rules["elaborate"] else tasks
        found = (array.tolist() for array in (lines.found, lines.depths, tasks, earned))
        bins = Hoards.of(setup, lines.counts) if setup.config.USE_RESOURCE_BINS else None
        for index, (line, depth, counts, sums) in enumerate(zip(*found, strict=True)):
            own = bins and Hoards(*(each[index] for each in bins))
            yield list(map(Generation._make, line[:depth])), counts, sums, own


@inline
def _run_generation(
    test_cpu: TestCpu, rules: Record, generation: int, own: tuple[Array, Array, Probe, Record]
) -> bool:
    line, first_counts, probe, note = own
    cpu, found, outcome = test_cpu.cpu, line[generation], widen(RUNNING)
    at_once = 255 // max(rules.most_threads, 1)  # A CPU counts its new errors in one byte.
    found.merit = found.size = found.executed_size = test_cpu.sizes[generation]
    found.offspring, note.errors = generation + 1, 0
    while outcome == RUNNING and cpu.time_used < cycles_allowed(cpu, rules):
        until = min(cpu.time_used + at_once, cycles_allowed(cpu, rules))
        outcome = watch_until(test_cpu, rules, probe, note, generation, until)
    if outcome == RUNNING:
        if generation == 0:  # As it stands, which a CPU may have recorded without dividing.
            found.merit, found.executed_size = test_cpu.result.merit, cpu.executed_size
            for task in range(rules.task_count):
                first_counts[task] = test_cpu.counts[1, task]
        return False
    found.merit, found.gestation_time, found.fitness = score_gestation(cpu, rules)
    found.errors, found.executed_size = note.errors, cpu.executed_size
    for column in range(len(first_counts) * (generation == 0)):
        first_counts[column] = test_cpu.counts[0, column]
    return True


_follow_line = line_follower(_run_generation)


@kernel
def _try_lines(
    lines: _Lines, letters: Array, bounds: Array, index: int, test_cpu: TestCpu, rules: Record,
    probe: Probe, note: Record,
) -> int:  # fmt: skip
    """Work from `index` on, and return the index reached."""
    cycles = 0
    while index < len(lines.depths) and cycles < CYCLES_PER_CALL:
        test_cpu.sizes[0] = bounds[index + 1] - bounds[index]
        copy_letters(test_cpu.line[0], 0, letters, bounds[index], test_cpu.sizes[0])
        own = lines.found[index], lines.counts[index], probe, note
        last, repeated, used = _follow_line(test_cpu, rules, own, False, False)
        if repeated != NO_REPEAT:
            lines.found[index, last].offspring = repeated
        lines.depths[index] = last + 1
        cycles, index = cycles + used, index + 1
    return index
