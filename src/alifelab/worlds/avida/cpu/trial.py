"""Avida's test CPU: what a genome does alone, with no mutations and undepleted resources."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from alifelab.core.errors import AlifelabError
from alifelab.core.kernels import Array, Record, inline, kernel, subroutine, widen
from alifelab.core.machine import WORD, copy_record
from alifelab.core.streams import NEVER, first_state
from alifelab.worlds.avida.cpu.hardware import by_hardware, nothing
from alifelab.worlds.avida.cpu.hopeless import is_hopeless
from alifelab.worlds.avida.cpu.interpreter import execute
from alifelab.worlds.avida.cpu.layout import (
    DIVIDED,
    INPUTS,
    MAX_GENOME,
    MAX_MEMORY,
    REACTED,
    REPRODUCED,
    RUNNING,
)
from alifelab.worlds.avida.cpu.lifecycle import (
    call_off_divide,
    draw_inputs,
    score_gestation,
    start_cpu,
    take_offspring,
)
from alifelab.worlds.avida.cpu.rules import compile_rules, count_columns
from alifelab.worlds.avida.cpu.tape import SLACK, copy_letters, same_letters
from alifelab.worlds.avida.environment.rewards import (
    ON_DIVIDE,
    ON_OUTPUT,
    react_later,
    recall_output,
)
from alifelab.worlds.avida.environment.tasks import TASKS
from alifelab.worlds.avida.setup import Setup, encode
from alifelab.worlds.avida.transsmt.interpreter import execute_threads
from alifelab.worlds.avida.transsmt.layout import INJECTING, MAX_TAPE, MUST_RESET, OUTPUT_WAITS
from alifelab.worlds.avida.transsmt.lifecycle import (
    fail_divide,
    finish_inject,
    known_merit,
    merit_may_rise,
    start_hardware,
)

TEST_INPUTS = (0x0F13149F, 0x3308E53E, 0x556241EB)
GENERATIONS = 3  # A genome is viable if its line repeats a genome within this many births.
CYCLES_PER_CALL = 20_000_000  # At most; Python gets control back in between.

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


class Bench(NamedTuple):
    """Room to try one genome."""

    cpu: Record
    tape: Array
    counts: Array  # int32[2, columns]: as it runs, and as its first gestation ended
    line: Array  # uint8[GENERATIONS + 1, bytes]: the genome, and its successive offspring
    sizes: Array
    result: Record  # TRIAL
    inputs: Array  # Used unless random ones are asked for.


def check_inputs(setup: Setup, inputs: Sequence[int]) -> Sequence[int]:
    if len(inputs) != INPUTS or not all(
        isinstance(number, int | np.integer) and -(2**31) <= number < 2**31 for number in inputs
    ):
        raise AlifelabError(f"the inputs are {INPUTS} whole numbers that fit in 32 bits")
    combinations = {tuple(number >> bit & 1 for number in inputs) for bit in range(32)}
    if len(combinations) < 2**INPUTS and any(TASKS[task].truth_tables for task in setup.tasks):
        raise AlifelabError(
            "these inputs are not supported: logic tasks can be told apart only if the inputs "
            "hold all eight combinations of three bits, as 15, 51 and 85 do"
        )
    return inputs


def longest_tape(setup: Setup) -> Array:
    return np.zeros((MAX_TAPE if setup.is_transsmt else MAX_MEMORY) + SLACK, np.uint8)


def make_bench(setup: Setup, seed: int = 0, inputs: Sequence[int] = TEST_INPUTS) -> Bench:
    room = MAX_GENOME + SLACK
    bench = Bench(
        cpu=np.zeros(1, setup.cpu_type)[0],
        tape=longest_tape(setup),
        counts=np.zeros((2, count_columns(setup)), np.int32),
        line=np.zeros((GENERATIONS + 1, room), np.uint8),
        sizes=np.zeros(GENERATIONS + 1, np.int64),
        result=np.zeros(1, TRIAL)[0],
        inputs=np.array(check_inputs(setup, inputs), np.int32),
    )
    bench.cpu["rng"] = first_state(seed, purpose=1)
    return bench


def pack(sequences: Sequence[str]) -> tuple[Array, Array]:
    """Return checked sequences' letters end to end, and the bounds of each."""
    letters = np.frombuffer(bytearray(encode("".join(sequences)) + bytes(WORD)), np.uint8)
    return letters, np.cumsum([0, *map(len, sequences)])


def check_plug_ins(rules: Record) -> None:
    if rules["plug_in_failed"]:
        raise AlifelabError(
            "a plug-in's instruction or task raised an exception, such as an index out of range"
        )


def run_trials(
    setup: Setup, sequences: Sequence[str], *, seed: int = 0, random_inputs: bool = False,
    inputs: Sequence[int] = TEST_INPUTS, shortcuts: bool = True,
) -> Trials:  # fmt: skip
    """The seed matters only where the CPU itself draws, as for random inputs or prob_fail."""
    checked = [setup.instruction_set.check(sequence) for sequence in sequences]
    rules = compile_rules(setup, shortcuts=shortcuts)
    return try_on(make_bench(setup, seed, inputs), rules, checked, random_inputs)


def try_on(bench: Bench, rules: Record, sequences: Sequence[str], random_inputs: bool) -> Trials:
    """The sequences must have been checked."""
    (letters, bounds), count = pack(sequences), len(sequences)
    trials = Trials(np.zeros(count, TRIAL), np.zeros((count, rules["task_count"]), np.int32))
    done = 0
    while done < count:
        done = _try_genomes(trials, letters, bounds, done, bench, rules, random_inputs)
        check_plug_ins(rules)
    return trials


@inline
def _react_alone(cpu: Record, counts: Array, rules: Record, occasion: int) -> None:
    if recall_output(cpu, rules, occasion):
        for number in range(rules.resource_count):
            stock = rules.stocks[number]
            stock.available, stock.consumed, stock.produced = stock.initial, 0.0, 0.0
        react_later(cpu, counts, rules, occasion)


@inline
def begin_gestation(bench: Bench, rules: Record, generation: int, random_inputs: bool) -> None:
    cpu, size = bench.cpu, bench.sizes[generation]
    copy_letters(bench.tape, 0, bench.line[generation], 0, size)
    start_cpu(cpu, bench.counts[0], rules, size)
    by_hardware(cpu, nothing, start_hardware)(cpu, bench.tape, rules)
    cpu.true_copies_left, cpu.cell = NEVER, -1
    for index in range(INPUTS):
        cpu.inputs[index] = bench.inputs[index]
    if random_inputs:
        draw_inputs(cpu)


@inline
def cycles_allowed(cpu: Record, rules: Record) -> int:
    return min(rules.TEST_CPU_TIME_MOD * cpu.genome_size, cpu.lifespan)


@inline
def _finish_alone(bench: Bench, rules: Record, generation: int, outcome: int) -> None:
    """Do what only a TransSMT CPU stops for. There is nobody to infect."""
    cpu, counts = bench.cpu, bench.counts[0]
    if outcome == OUTPUT_WAITS:
        _react_alone(cpu, counts, rules, widen(ON_OUTPUT))
        merit_may_rise(cpu, rules)
    elif outcome == MUST_RESET:
        fail_divide(cpu, bench.tape, counts, rules, True)
    elif outcome == INJECTING:
        for task in range(rules.task_count * rules.INJECT_RESETS_TASKS * (generation == 0)):
            bench.counts[1, task] = counts[task]
        finish_inject(cpu, bench.tape, counts, rules, False)


@inline
def gestate(bench: Bench, rules: Record, generation: int, until: int) -> int:
    """Run one genome of the line, and put its offspring after it. RUNNING means none yet."""
    cpu, tape, counts = bench.cpu, bench.tape, bench.counts[0]
    genome, size, offspring = (
        bench.line[generation],
        bench.sizes[generation],
        bench.line[generation + 1],
    )
    while cpu.time_used < min(until, cpu.lifespan):
        outcome = by_hardware(cpu, execute, execute_threads)(
            cpu, tape, counts, rules, until - cpu.time_used
        )
        if outcome == REACTED:
            _react_alone(cpu, counts, rules, widen(ON_OUTPUT))
        elif outcome in (DIVIDED, REPRODUCED):
            copy_letters(offspring, 0, genome, 0, size)
            born = take_offspring(cpu, tape, offspring) if outcome == DIVIDED else size
            if rules.REQUIRE_EXACT_COPY and not (
                born == size and same_letters(offspring, 0, genome, 0, size)
            ):
                call_off_divide(cpu, tape, counts, rules)
                continue
            if rules.reacts_on_divide:
                _react_alone(cpu, counts, rules, widen(ON_DIVIDE))
            bench.sizes[generation + 1] = born
            return outcome
        else:
            by_hardware(cpu, nothing, _finish_alone)(bench, rules, generation, outcome)
    return RUNNING


@inline
def _divides(bench: Bench, rules: Record, generation: int) -> bool:
    """Run a whole gestation, but pause now and then to see whether it can still succeed."""
    until, allowed = widen(bench.cpu.genome_size), cycles_allowed(bench.cpu, rules)
    while gestate(bench, rules, generation, min(until, allowed)) == RUNNING:
        if until >= allowed or (
            rules.shortcuts
            and by_hardware(bench.cpu, is_hopeless, nothing)(bench.cpu, bench.tape, rules)
        ):
            return False
        until *= 2
    return True


@subroutine
def try_genome(
    bench: Bench, rules: Record, letters: Array, start: int, size: int, random_inputs: bool
) -> tuple[int, bool]:
    """Fill in the bench's result. Return the cycles used, and whether its offspring differs."""
    result, cpu, line, sizes = bench.result, bench.cpu, bench.line, bench.sizes
    copy_letters(line[0], 0, letters, start, size)
    result.merit = result.length = result.copy_length = result.exe_length = sizes[0] = size
    result.viable, result.gest_time, result.fitness = False, 0, 0.0
    cycles, unstable = 0, False
    for column in range(bench.counts.shape[1]):
        bench.counts[1, column] = 0
    for generation in range(GENERATIONS):
        begin_gestation(bench, rules, generation, random_inputs)
        divided = _divides(bench, rules, generation)
        cycles += cpu.time_used
        if generation == 0:
            for column in range(bench.counts.shape[1] * divided):
                bench.counts[1, column] = bench.counts[0, column]
            result.merit = max(result.merit, by_hardware(cpu, nothing, known_merit)(cpu))
            if divided:
                result.merit, result.gest_time, result.fitness = score_gestation(cpu, rules)
            result.exe_length = cpu.executed_size  # Even a divide that is called off sets it.
        born = sizes[generation + 1]
        for earlier in range((generation + 1) * divided):
            result.viable |= born == sizes[earlier] and same_letters(
                line[generation + 1], 0, line[earlier], 0, born
            )
        if result.viable or not divided:
            break
        unstable = True
    return cycles, unstable


@kernel
def _try_genomes(
    trials: Trials, letters: Array, bounds: Array, index: int, bench: Bench, rules: Record,
    random_inputs: bool,
) -> int:  # fmt: skip
    """Work from `index` on, and return the index reached."""
    cycles = 0
    while index < len(trials.results) and cycles < CYCLES_PER_CALL and not rules.plug_in_failed:
        size = bounds[index + 1] - bounds[index]
        cycles += try_genome(bench, rules, letters, bounds[index], size, random_inputs)[0]
        copy_record(trials.results[index], bench.result)
        for task in range(rules.task_count):
            trials.task_counts[index, task] = bench.counts[1, task]
        index += 1
    return index
