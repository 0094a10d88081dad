"""Starting a CPU, and the rules of dividing. The population and the test CPU share them."""

import math

from alifelab.core.kernels import Array, Record, inline, widen
from alifelab.core.streams import NEVER, failures_before_success, normal
from alifelab.worlds.avida.cpu.layout import IP, READ, STACK_DEPTH, WRITE
from alifelab.worlds.avida.cpu.tape import (
    COPIED_FLAGS,
    EXECUTED_FLAGS,
    clear_flags,
    copy_letters,
    count_flags,
)

IMMORTAL, AGE_IN_CYCLES, AGE_BY_LENGTH = range(3)
PARENT_CARRIES_ON, PARENT_RESTARTS, PARENT_REJUVENATES = range(3)
ALLOCATE_BLANK, ALLOCATE_REMAINS, ALLOCATE_NOISE = range(3)
CONSTANT, COPIED_SIZE, EXECUTED_SIZE, FULL_SIZE, LEAST_SIZE, ROOT_OF_LEAST_SIZE = range(6)


@inline
def wrap(position: int, size: int) -> int:
    """Bring a head back into memory."""
    if position < 0:
        return 0
    return position if position < size else position % size


@inline
def resize_memory(cpu: Record, rules: Record, size: int) -> None:
    if rules.ALLOC_METHOD == ALLOCATE_REMAINS:
        # Old instructions last as long as the buffer that Avida would hold them in.
        cpu.remains_end = max(cpu.remains_end, cpu.size)
        if size > cpu.reserved or 4 * size < cpu.reserved:
            cpu.reserved = size + max(size // 2, 5)
        cpu.remains_end = min(cpu.remains_end, cpu.reserved)
    if size < cpu.size:
        for head in range(4):
            cpu.heads[head] = wrap(cpu.heads[head], size)
    cpu.size = size


@inline
def reset_hardware(cpu: Record) -> None:
    for head in range(4):
        cpu.heads[head] = 0
    for register in range(3):
        cpu.registers[register] = 0
    for stack in range(2):
        cpu.stack_tops[stack] = 0
        for depth in range(STACK_DEPTH):
            cpu.stacks[stack, depth] = 0
    cpu.active_stack = cpu.copied_label = cpu.allocated = 0


@inline
def clear_tasks(cpu: Record, task_counts: Array, rules: Record) -> None:
    cpu.bonus = rules.DEFAULT_BONUS
    for task in range(len(task_counts)):
        task_counts[task] = 0


@inline
def draw_next_copy_mutation(cpu: Record, rules: Record) -> None:
    cpu.true_copies_left = failures_before_success(cpu, rules.any_copy_mutation)


@inline
def start_cpu(cpu: Record, task_counts: Array, rules: Record, genome_size: int) -> None:
    """Ready a CPU for a genome. The caller sets its stream first, and its tape and inputs."""
    reset_hardware(cpu)
    clear_tasks(cpu, task_counts, rules)
    cpu.time_used = cpu.gestation_start = cpu.next_input = cpu.inputs_read = 0
    cpu.size = cpu.remains_end = cpu.reserved = 0
    resize_memory(cpu, rules, genome_size)
    cpu.genome_size = cpu.copied_size = cpu.executed_size = genome_size
    draw_next_copy_mutation(cpu, rules)
    lifespan = rules.AGE_LIMIT
    if rules.AGE_DEVIATION:
        lifespan += int(normal(cpu) * rules.AGE_DEVIATION)
    if rules.DEATH_METHOD == AGE_BY_LENGTH:
        lifespan *= genome_size
    cpu.lifespan = NEVER if rules.DEATH_METHOD == IMMORTAL else max(lifespan, 1)


@inline
def base_merit(cpu: Record, rules: Record) -> float:
    method = rules.BASE_MERIT_METHOD
    least = min(cpu.genome_size, cpu.copied_size, cpu.executed_size)
    if method == LEAST_SIZE:
        return float(least)
    if method == ROOT_OF_LEAST_SIZE:
        return float(int(math.sqrt(least)))
    if method == COPIED_SIZE:
        return float(cpu.copied_size)
    if method == EXECUTED_SIZE:
        return float(cpu.executed_size)
    return float(cpu.genome_size if method == FULL_SIZE else rules.BASE_CONST_MERIT)


@inline
def earned_merit(cpu: Record, rules: Record) -> float:
    return base_merit(cpu, rules) * (cpu.bonus if rules.INHERIT_MERIT else 1.0)


@inline
def score_gestation(cpu: Record, rules: Record) -> tuple[float, int, float]:
    """Return the merit, gestation time and fitness of a CPU that has just divided."""
    merit = earned_merit(cpu, rules)
    gestation = cpu.time_used - cpu.gestation_start
    return merit if merit > 0 else 0.0, gestation, base_merit(cpu, rules) * cpu.bonus / gestation


@inline
def meets_requirements(cpu: Record, task_counts: Array, rules: Record) -> bool:
    if cpu.bonus < rules.REQUIRED_BONUS or earned_merit(cpu, rules) == 0:
        return False
    immune = rules.IMMUNITY_TASK >= 0 and task_counts[rules.IMMUNITY_TASK] > 0
    if rules.REQUIRED_TASK >= 0 and task_counts[rules.REQUIRED_TASK] == 0 and not immune:
        return False
    if rules.MAX_UNIQUE_TASK_COUNT <= 0:
        return True
    performed = 0
    for task in range(len(task_counts)):
        performed += task_counts[task] > 0
    return performed <= rules.MAX_UNIQUE_TASK_COUNT


REFUSED, RESET, ALLOWED = range(3)


@inline
def try_to_divide(cpu: Record, tape: Array, task_counts: Array, rules: Record, age: int) -> int:
    """Judge a cut at the read head, with the offspring ending at the write head."""
    parent_size = widen(cpu.heads[READ])
    offspring_size = (cpu.heads[WRITE] if cpu.heads[WRITE] else cpu.size) - parent_size
    shorter, longer = min(parent_size, offspring_size), max(parent_size, offspring_size)
    if (
        shorter < rules.shortest_genome
        or longer > rules.longest_genome
        or shorter < int(cpu.genome_size / rules.OFFSPRING_SIZE_RANGE)
        or longer > int(cpu.genome_size * rules.OFFSPRING_SIZE_RANGE)
        or age < max(rules.MIN_CYCLES, rules.JUV_PERIOD)
    ):
        return REFUSED
    executed = count_flags(tape, 0, parent_size, EXECUTED_FLAGS)
    if executed < int(parent_size * rules.MIN_EXE_LINES):
        return REFUSED
    copied = count_flags(tape, parent_size, offspring_size, COPIED_FLAGS)
    if copied < int(offspring_size * rules.MIN_COPIED_LINES):
        return REFUSED
    if not meets_requirements(cpu, task_counts, rules):
        if not rules.DIVIDE_FAILURE_RESETS:
            return REFUSED
        reset_hardware(cpu)
        cpu.allocated = 1
        return RESET
    cpu.executed_size = executed
    cpu.offspring_size, cpu.offspring_copied_size = offspring_size, copied
    return ALLOWED


@inline
def take_offspring(cpu: Record, tape: Array, genome: Array) -> int:
    """Copy out the offspring of a CPU that stopped as DIVIDED, and return its length."""
    copy_letters(genome, 0, tape, widen(cpu.heads[READ]), widen(cpu.offspring_size))
    return widen(cpu.offspring_size)


@inline
def carry_on_after_divide(cpu: Record, tape: Array, task_counts: Array, rules: Record) -> None:
    resize_memory(cpu, rules, widen(cpu.heads[READ]))
    clear_flags(tape, cpu.size)
    clear_tasks(cpu, task_counts, rules)
    if rules.DIVIDE_METHOD == PARENT_RESTARTS:
        reset_hardware(cpu)
    else:
        cpu.allocated = 0
        cpu.heads[IP] = wrap(cpu.heads[IP] + 1, cpu.size)
    if rules.DIVIDE_METHOD != PARENT_CARRIES_ON:
        cpu.time_used = 0
    cpu.gestation_start = cpu.time_used
