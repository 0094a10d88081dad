"""Avida's test CPU: what a genome does alone, with no mutations and undepleted resources."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from alifelab.core.errors import AlifelabError
from alifelab.core.kernels import Array, Record, inline, kernel, routine, subroutine, widen
from alifelab.core.machine import WORD, copy_bytes, copy_record
from alifelab.core.streams import NEVER, first_state
from alifelab.core.structs import Struct, array, record
from alifelab.worlds.avida.environment.inputs import TEST_INPUTS as TEST_INPUTS
from alifelab.worlds.avida.environment.inputs import draw_inputs
from alifelab.worlds.avida.environment.notes import buffer_sizes
from alifelab.worlds.avida.environment.rewards import (
    ON_DIVIDE,
    ON_OUTPUT,
    react_later,
    recall_output,
)
from alifelab.worlds.avida.environment.stores import energy_in
from alifelab.worlds.avida.environment.tasks import TASKS
from alifelab.worlds.avida.hardware.contract import (
    call_off_divide,
    finish_instruction,
    is_hopeless,
    run_cpu,
    start_hardware,
)
from alifelab.worlds.avida.hardware.lifecycle import (
    ALLOCATE_NOISE,
    score_gestation,
    start_cpu,
    take_offspring,
)
from alifelab.worlds.avida.hardware.rules import blaming_plug_ins, compile_rules, count_columns
from alifelab.worlds.avida.hardware.tape import SLACK, copy_letters, same_letters
from alifelab.worlds.avida.model.cpu import (
    CPU,
    DIVIDED,
    INPUTS,
    MAX_GENOME,
    REACTED,
    REACTED_FOR_GUEST,
    REPRODUCED,
    RESAMPLING,
    RUNNING,
)
from alifelab.worlds.avida.model.instruction_set import encode
from alifelab.worlds.avida.model.setup import Setup

GENERATIONS = 3  # A genome is viable if its line repeats a genome within this many births.
NO_REPEAT = -1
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


class TestCpu(Struct):
    """Room to try one genome."""

    __test__ = False

    cpu: Record = record(CPU, extensible=True)
    tape: Array = array("u1")
    counts: Array = array("i4", 2)  # As it runs, and as its first gestation ended.
    line: Array = array("u1", 2)  # The genome, and its successive offspring.
    sizes: Array = array("i8")
    result: Record = record(TRIAL)
    inputs: Array = array("i4")  # Used unless random ones are asked for.


def check_inputs(setup: Setup, inputs: Sequence[int]) -> Sequence[int]:
    if len(inputs) != INPUTS or not all(
        isinstance(number, int | np.integer) and -(2**31) <= number < 2**31 for number in inputs
    ):
        raise AlifelabError(f"the inputs are {INPUTS} whole numbers that fit in 32 bits")
    if buffer_sizes(setup)[0] > INPUTS and tuple(inputs) != TEST_INPUTS:
        raise AlifelabError("manual inputs are not supported where a task needs more than three")
    combinations = {tuple(number >> bit & 1 for number in inputs) for bit in range(32)}
    if len(combinations) < 2**INPUTS and any(TASKS[task].truth_tables for task in setup.tasks):
        raise AlifelabError(
            "these inputs are not supported: logic tasks can be told apart only if the inputs "
            "hold all eight combinations of three bits, as 15, 51 and 85 do"
        )
    return inputs


def may_draw(setup: Setup) -> bool:
    """Whether two trials of one genome could differ."""
    instructions, config = setup.instruction_set, setup.config
    return bool(
        any(each.prob_fail for each in instructions.instructions)
        or any(kind.link for kind in instructions.kinds)
        or config.ALLOC_METHOD == ALLOCATE_NOISE
        or config.AGE_DEVIATION
        or setup.inputs.mask
        or any(0 < each.lethal < 1 for reaction in setup.reactions for each in reaction.processes)
    )


def longest_tape(setup: Setup) -> Array:
    return np.zeros(setup.hardware.longest_tape + SLACK, np.uint8)


def make_test_cpu(setup: Setup, seed: int = 0, inputs: Sequence[int] = TEST_INPUTS) -> TestCpu:
    room = MAX_GENOME + SLACK
    test_cpu = TestCpu(
        cpu=np.zeros(1, setup.hardware.cpu_type)[0],
        tape=longest_tape(setup),
        counts=np.zeros((2, count_columns(setup)), np.int32),
        line=np.zeros((GENERATIONS + 1, room), np.uint8),
        sizes=np.zeros(GENERATIONS + 1, np.int64),
        result=np.zeros(1, TRIAL)[0],
        inputs=np.array(check_inputs(setup, inputs), np.int32),
    )
    test_cpu.cpu["rng"] = first_state(seed, purpose=1)
    return test_cpu


def pack(sequences: Sequence[str]) -> tuple[Array, Array]:
    """Return checked sequences' letters end to end, and the bounds of each."""
    letters = np.frombuffer(bytearray(encode("".join(sequences)) + bytes(WORD)), np.uint8)
    return letters, np.cumsum([0, *map(len, sequences)])


def run_trials(
    setup: Setup, sequences: Sequence[str], *, seed: int = 0, random_inputs: bool = False,
    inputs: Sequence[int] = TEST_INPUTS, shortcuts: bool = True,
) -> Trials:  # fmt: skip
    """The seed matters only where the CPU itself draws, as for random inputs or prob_fail."""
    checked = [setup.instruction_set.check(sequence) for sequence in sequences]
    rules = compile_rules(setup, shortcuts=shortcuts)
    return try_on(make_test_cpu(setup, seed, inputs), rules, checked, random_inputs)


def try_on(
    test_cpu: TestCpu, rules: Record, sequences: Sequence[str], random_inputs: bool
) -> Trials:
    """The sequences must have been checked."""
    (letters, bounds), count = pack(sequences), len(sequences)
    trials = Trials(np.zeros(count, TRIAL), np.zeros((count, rules["task_count"]), np.int32))
    done = 0
    with blaming_plug_ins(rules):
        while done < count:
            done = _try_genomes(trials, letters, bounds, done, test_cpu, rules, random_inputs)
    return trials


@routine
def react_alone(cpu: Record, counts: Array, rules: Record, occasion: int) -> None:
    if recall_output(cpu, counts, rules, occasion):
        for number in range(rules.stock_count):
            stock = rules.stocks[number]
            stock.available, stock.consumed, stock.produced = stock.initial, 0.0, 0.0
        react_later(cpu, counts, rules, occasion)


@inline
def begin_gestation(test_cpu: TestCpu, rules: Record, generation: int, random_inputs: bool) -> None:
    cpu, size = test_cpu.cpu, test_cpu.sizes[generation]
    copy_letters(test_cpu.tape, 0, test_cpu.line[generation], 0, size)
    start_cpu(cpu, test_cpu.counts[0], rules, size)
    start_hardware(cpu, test_cpu.tape, test_cpu.counts[0], rules)
    copy_bytes(rules.lone_traits, rules.first_traits, rules.trait_size)
    cpu.true_copies_left, cpu.cell = NEVER, -1
    if generation == 0:
        test_cpu.result.merit = size
        for column in range(test_cpu.counts.shape[1]):
            test_cpu.counts[1, column] = 0
    for index in range(INPUTS):
        cpu.inputs[index] = test_cpu.inputs[index]
    rules.has_random_inputs = random_inputs or rules.has_set_inputs
    if rules.has_random_inputs:
        draw_inputs(cpu, rules)


@inline
def cycles_allowed(cpu: Record, rules: Record) -> int:
    return min(rules.TEST_CPU_TIME_MOD * cpu.genome_size, cpu.lifespan)


@routine
def _finish_alone(test_cpu: TestCpu, rules: Record, generation: int, outcome: int) -> None:
    cpu, counts = test_cpu.cpu, test_cpu.counts[0]
    if outcome in (REACTED, REACTED_FOR_GUEST):
        react_alone(cpu, counts, rules, widen(ON_OUTPUT))
    for task in range(rules.task_count * (outcome == rules.noted_outcome and generation == 0)):
        test_cpu.counts[1, task] = counts[task]
    merit = finish_instruction(cpu, test_cpu.tape, counts, rules, outcome)
    if generation == 0:
        if rules.stores.has_energy:
            test_cpu.result.merit = 100 * energy_in(counts, rules).price
        test_cpu.result.merit = max(test_cpu.result.merit, merit)


@inline
def gestate(test_cpu: TestCpu, rules: Record, generation: int, until: int) -> int:
    """Run one genome of the line, and put its offspring after it. RUNNING means none yet."""
    cpu, tape, counts = test_cpu.cpu, test_cpu.tape, test_cpu.counts[0]
    genome, size, offspring = (
        test_cpu.line[generation],
        test_cpu.sizes[generation],
        test_cpu.line[generation + 1],
    )
    while cpu.time_used < min(until, cpu.lifespan):
        outcome = run_cpu(cpu, tape, counts, rules, until - cpu.time_used)
        if outcome in (DIVIDED, REPRODUCED):
            copy_letters(offspring, 0, genome, 0, size)
            born = take_offspring(cpu, tape, offspring) if outcome == DIVIDED else size
            must_be_exact = rules.REQUIRE_EXACT_COPY and cpu.divide_variant < RESAMPLING
            if must_be_exact and not (born == size and same_letters(offspring, 0, genome, 0, size)):
                call_off_divide(cpu, tape, counts, rules)
                continue
            if rules.reacts_on_divide:
                react_alone(cpu, counts, rules, widen(ON_DIVIDE))
            test_cpu.sizes[generation + 1] = born
            return outcome
        if outcome != RUNNING:
            _finish_alone(test_cpu, rules, generation, outcome)
    return RUNNING


@inline
def _divides(test_cpu: TestCpu, rules: Record, generation: int) -> bool:
    """Run a whole gestation, but pause now and then to see whether it can still succeed."""
    until, allowed = widen(test_cpu.cpu.genome_size), cycles_allowed(test_cpu.cpu, rules)
    while gestate(test_cpu, rules, generation, min(until, allowed)) == RUNNING:
        if until >= allowed or (
            rules.shortcuts and is_hopeless(test_cpu.cpu, test_cpu.tape, test_cpu.counts[0], rules)
        ):
            return False
        until *= 2
    return True


def line_follower(
    run_generation: Callable[[TestCpu, Record, int, Any], bool],
) -> Callable[[TestCpu, Record, Any, bool, bool], tuple[int, int, int]]:
    """Make the loop over the generations of the genome that has been loaded.

    `run_generation` ends a gestation that has begun, and notes what its caller wants of it. It says
    whether there is an offspring to go on with. Its last argument is the caller's `own`.
    """

    @inline
    def follow_line(
        test_cpu: TestCpu, rules: Record, own: Any, random_inputs: bool, has_begun: bool
    ) -> tuple[int, int, int]:
        """Return the last generation, the one that its offspring repeats, and the cycles used."""
        line, sizes, cycles = test_cpu.line, test_cpu.sizes, 0
        for generation in range(GENERATIONS):
            if generation or not has_begun:
                begin_gestation(test_cpu, rules, generation, random_inputs)
            goes_on = run_generation(test_cpu, rules, generation, own)
            cycles += test_cpu.cpu.time_used
            if not goes_on:
                return generation, NO_REPEAT, cycles
            born, size = line[generation + 1], sizes[generation + 1]
            for earlier in range(generation + 1):
                if size == sizes[earlier] and same_letters(born, 0, line[earlier], 0, size):
                    return generation, earlier, cycles
        return GENERATIONS - 1, NO_REPEAT, cycles

    return follow_line


@inline
def _run_generation(test_cpu: TestCpu, rules: Record, generation: int, _: None) -> bool:
    result, cpu, divided = test_cpu.result, test_cpu.cpu, _divides(test_cpu, rules, generation)
    if generation == 0:
        for column in range(test_cpu.counts.shape[1] * divided):
            test_cpu.counts[1, column] = test_cpu.counts[0, column]
        if divided:
            result.merit, result.gest_time, result.fitness = score_gestation(cpu, rules)
        result.exe_length = cpu.executed_size  # Even a divide that is called off sets it.
    return divided


_follow_line = line_follower(_run_generation)


@subroutine
def try_genome(
    test_cpu: TestCpu, rules: Record, letters: Array, start: int, size: int, random_inputs: bool
) -> tuple[int, bool]:
    """Fill in the test CPU's result. Return the cycles used, and whether its offspring differs."""
    result = test_cpu.result
    copy_letters(test_cpu.line[0], 0, letters, start, size)
    result.length = result.copy_length = result.exe_length = test_cpu.sizes[0] = size
    result.gest_time, result.fitness = 0, 0.0
    last, repeated, cycles = _follow_line(test_cpu, rules, None, random_inputs, False)
    result.viable = repeated != NO_REPEAT
    return cycles, last > 0


@kernel
def _try_genomes(
    trials: Trials, letters: Array, bounds: Array, index: int, test_cpu: TestCpu, rules: Record,
    random_inputs: bool,
) -> int:  # fmt: skip
    """Work from `index` on, and return the index reached."""
    cycles = 0
    while index < len(trials.results) and cycles < CYCLES_PER_CALL:
        size = bounds[index + 1] - bounds[index]
        cycles += try_genome(test_cpu, rules, letters, bounds[index], size, random_inputs)[0]
        copy_record(trials.results[index], test_cpu.result)
        for task in range(rules.task_count):
            trials.task_counts[index, task] = test_cpu.counts[1, task]
        index += 1
    return index
