"""Avida's test CPU: what a genome does alone, with fixed inputs and no mutations."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from alifelab.core.kernels import Array, Record, inline, kernel
from alifelab.core.machine import WORD
from alifelab.core.streams import NEVER, first_state
from alifelab.worlds.avida.cpu.interpreter import execute
from alifelab.worlds.avida.cpu.layout import CPU, DIVIDED, INPUTS, MAX_GENOME
from alifelab.worlds.avida.cpu.lifecycle import score_gestation, start_cpu, take_offspring
from alifelab.worlds.avida.cpu.rules import compile_rules
from alifelab.worlds.avida.cpu.tape import copy_letters, same_letters
from alifelab.worlds.avida.setup import Setup, encode

TEST_INPUTS = (0x0F13149F, 0x3308E53E, 0x556241EB)
GENERATIONS = 3  # A genome is viable if its line repeats a genome within this many births.
_CYCLES_PER_CALL = 50_000_000  # At most; Python gets control back in between.

TRIAL = np.dtype(
    [
        ("viable", "?"),
        ("length", "i8"),
        ("copy_length", "i8"),
        ("exe_length", "i8"),
        ("merit", "f8"),
        ("gest_time", "i8"),
        ("fitness", "f8"),
    ],
    align=True,
)


class Trials(NamedTuple):
    """What the first gestation of each genome came to."""

    results: Array  # TRIAL[genomes]
    task_counts: Array  # int32[genomes, tasks]


def pack(sequences: Sequence[str]) -> tuple[Array, Array]:
    """Return checked sequences' letters end to end, and the bounds of each."""
    letters = np.frombuffer(bytearray(encode("".join(sequences)) + bytes(WORD)), np.uint8)
    return letters, np.cumsum([0, *map(len, sequences)])


def run_trials(
    setup: Setup, sequences: Sequence[str], *, seed: int = 0, shortcuts: bool = True
) -> Trials:
    """The seed matters only under AGE_DEVIATION or ALLOC_METHOD 2."""
    letters, bounds = pack([setup.instruction_set.check(sequence) for sequence in sequences])
    rules = compile_rules(setup, shortcuts=shortcuts)
    count = len(sequences)
    trials = Trials(np.zeros(count, TRIAL), np.zeros((count, len(setup.tasks)), np.int32))
    cpu: Record = np.zeros(1, CPU)[0]
    cpu["rng"] = first_state(seed, purpose=1)
    tape = np.zeros(MAX_GENOME + 2 * WORD, np.uint8)
    line, sizes = np.zeros((GENERATIONS + 1, len(tape)), np.uint8), np.zeros(GENERATIONS + 1, int)
    task_counts = np.zeros(len(setup.tasks), np.int32)
    done = 0
    while done < count:
        done = _try_genomes(
            trials, letters, bounds, done, cpu, tape, task_counts, line, sizes, rules
        )
    return trials


@inline
def _gestate(
    cpu: Record, tape: Array, task_counts: Array, rules: Record, genome: Array, size: int
) -> bool:
    copy_letters(tape, 0, genome, 0, size)
    start_cpu(cpu, task_counts, rules, size)
    cpu.true_copies_left = NEVER
    for index in range(INPUTS):
        cpu.inputs[index] = TEST_INPUTS[index]
    return execute(cpu, tape, task_counts, rules, rules.TEST_CPU_TIME_MOD * size) == DIVIDED


@kernel
def _try_genomes(
    trials: Trials, letters: Array, bounds: Array, index: int, cpu: Record, tape: Array,
    task_counts: Array, line: Array, sizes: Array, rules: Record,
) -> int:  # fmt: skip
    """Work from `index` on, and return the index reached. `line` holds successive offspring."""
    cycles = 0
    while index < len(trials.results) and cycles < _CYCLES_PER_CALL:
        result = trials.results[index]
        sizes[0] = bounds[index + 1] - bounds[index]
        copy_letters(line[0], 0, letters, bounds[index], sizes[0])
        result.merit = result.length = result.copy_length = result.exe_length = sizes[0]
        for generation in range(GENERATIONS):
            divided = _gestate(cpu, tape, task_counts, rules, line[generation], sizes[generation])
            cycles += cpu.time_used
            if not divided:
                break
            if generation == 0:
                result.merit, result.gest_time, result.fitness = score_gestation(cpu, rules)
                result.exe_length = cpu.executed_size
                for task in range(len(task_counts)):
                    trials.task_counts[index, task] = task_counts[task]
            offspring = line[generation + 1]
            size = sizes[generation + 1] = take_offspring(cpu, tape, offspring)
            for earlier in range(generation + 1):
                if size == sizes[earlier] and same_letters(offspring, 0, line[earlier], 0, size):
                    result.viable = True
            if result.viable:
                break
        index += 1
    return index
