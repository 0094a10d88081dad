"""Starting a CPU, and the rules of dividing. The population and the test CPU share them."""

import math

from alifelab.core.kernels import Array, Record, call_at, inline, routine, subroutine, widen
from alifelab.core.machine import copy_record, seldom
from alifelab.core.streams import NEVER, failures_before_success, normal
from alifelab.worlds.avida.environment.notes import is_stolen, outlasts_divide
from alifelab.worlds.avida.environment.stores import fill_stores, reset_tried_bins, spend_from_bin
from alifelab.worlds.avida.hardware.tape import (
    copy_off_tape,
)
from alifelab.worlds.avida.model.cpu import INPUTS, OWN_RATES, STACK_DEPTH, UNSAID, age_of

IMMORTAL, AGE_IN_CYCLES, AGE_BY_LENGTH = range(3)
PARENT_CARRIES_ON, PARENT_RESTARTS, PARENT_REJUVENATES = range(3)
ALLOCATE_BLANK, ALLOCATE_REMAINS, ALLOCATE_NOISE = range(3)
CONSTANT, COPIED_SIZE, EXECUTED_SIZE, FULL_SIZE, LEAST_SIZE, ROOT_OF_LEAST_SIZE = range(6)
BY_INSTRUCTION, GESTATION_TIME = 6, 7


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
    cpu.active_stack = cpu.copied_label = cpu.allocated = cpu.cycles_paid = 0


@inline
def clear_counts(cpu: Record, counts: Array, rules: Record) -> None:
    cpu.bonus = rules.DEFAULT_BONUS
    for column in range(len(counts)):
        counts[column] *= outlasts_divide(counts, rules, column)
    if rules.stores.has_bins and cpu.cell < 0:
        reset_tried_bins(counts, rules)


@routine
def _fill_own_rates(cpu: Record, rules: Record) -> None:
    rates = rules.rate_sets[OWN_RATES]
    copy_record(rates, rules.rate_sets[cpu.rates])
    rates.COPY_MUT_PROB = min(cpu.copy_rate, 1.0)
    rates.any_copy = 1 - (1 - rates.COPY_MUT_PROB) * (1 - rates.any_other_copy)


@inline
def rates_of(cpu: Record, rules: Record) -> int:
    """Return its place in `rules.rate_sets`, which holds until this is asked of another CPU."""
    if cpu.copy_rate == 0:
        return widen(cpu.rates)
    _fill_own_rates(cpu, rules)
    return OWN_RATES


@inline
def draw_next_copy_mutation(cpu: Record, rules: Record) -> None:
    chance = rules.rate_sets[rates_of(cpu, rules)].any_copy
    cpu.true_copies_left = failures_before_success(cpu, chance)


@inline
def start_cpu(cpu: Record, counts: Array, rules: Record, genome_size: int) -> None:
    """Ready a CPU for a genome. The caller sets its stream and rates first, and its tape."""
    reset_hardware(cpu)
    cpu.bonus = rules.DEFAULT_BONUS
    for column in range(len(counts)):
        counts[column] = 0
    if rules.stores.has_energy or rules.stores.has_bins:
        fill_stores(counts, rules, genome_size)
    cpu.time_used = cpu.gestation_start = cpu.next_input = cpu.inputs_read = cpu.output = 0
    cpu.fertile, cpu.mating = 1, UNSAID
    cpu.extra_time = cpu.copy_rate = cpu.is_wide = cpu.new_errors = 0
    # Nothing reads what the cell's last organism left in these, but a checkpoint would hold it.
    cpu.offspring_start = cpu.offspring_size = cpu.offspring_copied_size = 0
    for index in range(INPUTS):
        cpu.recent_inputs[index] = cpu.inputs_at_output[index] = 0
    cpu.inputs_at_output[INPUTS] = 0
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


@subroutine
def _unusual_base_merit(cpu: Record, rules: Record, least: int) -> float:
    method = rules.BASE_MERIT_METHOD
    if method == BY_INSTRUCTION:  # Avida counts none on the test CPU.
        count, effect = rules.bonus_sites * (cpu.cell >= 0), rules.MERIT_BONUS_EFFECT
        is_in_valley = rules.FITNESS_VALLEY_START <= count <= rules.FITNESS_VALLEY_STOP
        if not effect or (rules.FITNESS_VALLEY and is_in_valley):
            return 1.0
        return 1.0 + (count if effect > 0 else max(cpu.genome_size - count, 0))
    if method == GESTATION_TIME:
        return float(max(cpu.time_used - cpu.gestation_start, 1))
    if method == ROOT_OF_LEAST_SIZE:
        return float(int(math.sqrt(least)))
    if method == COPIED_SIZE:
        return float(cpu.copied_size)
    if method == EXECUTED_SIZE:
        return float(cpu.executed_size)
    return float(cpu.genome_size if method == FULL_SIZE else rules.BASE_CONST_MERIT)


@inline
def base_merit(cpu: Record, rules: Record) -> float:
    least = min(cpu.genome_size, cpu.copied_size, cpu.executed_size)
    if rules.BASE_MERIT_METHOD == LEAST_SIZE:
        return float(least)
    seldom()
    return _unusual_base_merit(cpu, rules, widen(least))


@inline
def counted_bonus(cpu: Record, rules: Record) -> float:
    return float(rules.MERIT_DEFAULT_BONUS) if rules.MERIT_DEFAULT_BONUS else cpu.bonus


@routine
def _saturating_fitness(rules: Record, base: float, bonus: float, cycles: int) -> float:
    earned, first, second = (
        bonus - rules.DEFAULT_BONUS,
        rules.FITNESS_COEFF_1,
        rules.FITNESS_COEFF_2,
    )
    if rules.FITNESS_METHOD == 1:
        return base * first ** (earned * second / (1 + bonus * second)) / cycles
    return earned / (earned + 1) * (1 - first) ** cycles


@inline
def fitness_of(rules: Record, base: float, bonus: float, cycles: int) -> float:
    if rules.FITNESS_METHOD:
        seldom()
        return _saturating_fitness(rules, base, bonus, cycles)
    return base * bonus / cycles


@inline
def earned_merit(cpu: Record, rules: Record) -> float:
    return base_merit(cpu, rules) * (counted_bonus(cpu, rules) if rules.INHERIT_MERIT else 1.0)


@inline
def score_gestation(cpu: Record, rules: Record) -> tuple[float, int, float]:
    """Return the merit, gestation time and fitness of a CPU that has just divided."""
    merit = earned_merit(cpu, rules)
    gestation = age_of(cpu) - cpu.gestation_start
    fitness = fitness_of(rules, base_merit(cpu, rules), counted_bonus(cpu, rules), gestation)
    return merit if merit > 0 else 0.0, gestation, fitness


@inline
def _different(counts: Array, start: int, number: int) -> int:
    different = 0
    for column in range(start, start + number):
        different += counts[column] > 0
    return different


@inline
def _lacks(counts: Array, start: int, required: int, instead: int) -> bool:
    immune = instead >= 0 and counts[start + instead] > 0
    return required >= 0 and counts[start + required] == 0 and not immune


@inline
def meets_requirements(cpu: Record, counts: Array, rules: Record) -> bool:
    """A required resource is spent even if the divide then fails."""
    if cpu.bonus < rules.REQUIRED_BONUS or not _has_required_tasks(counts, rules):
        return False
    if rules.REQUIRED_RESOURCE_LEVEL > 0 and rules.REQUIRED_RESOURCE >= 0:
        seldom()
        if not spend_from_bin(
            counts, rules, rules.REQUIRED_RESOURCE, rules.REQUIRED_RESOURCE_LEVEL
        ):
            return False
    return cpu.fertile != 0 and earned_merit(cpu, rules) != 0


@inline
def is_qualified(cpu: Record, counts: Array, rules: Record) -> bool:
    """A divide that fails for want of this counts as an error."""
    return cpu.fertile != 0 and _has_required_tasks(counts, rules)


@inline
def _has_required_tasks(counts: Array, rules: Record) -> bool:
    tasks, needed = rules.task_count, rules.REQUIRE_SINGLE_REACTION
    if _lacks(counts, widen(0), rules.REQUIRED_TASK, rules.IMMUNITY_TASK):
        return False
    if 0 < rules.MAX_UNIQUE_TASK_COUNT < _different(counts, widen(0), tasks):
        return False
    if needed:
        for reaction in range(rules.reaction_count):
            needed -= is_stolen(counts, rules, reaction)
        return _different(counts, tasks, rules.reaction_count) >= needed
    lacks = _lacks(counts, tasks, rules.REQUIRED_REACTION, rules.IMMUNITY_REACTION)
    return not lacks or is_stolen(counts, rules, rules.REQUIRED_REACTION)


@inline
def size_allowed(cpu: Record, rules: Record, size: int) -> bool:
    spread = rules.OFFSPRING_SIZE_RANGE
    return bool(
        rules.shortest_genome <= size <= rules.longest_genome
        and int(cpu.genome_size / spread) <= size <= int(cpu.genome_size * spread)
    )


@inline
def cost_of(cpu: Record, rules: Record, which: int) -> int:
    """Return the cycles that an instruction takes this organism."""
    return call_at(rules.own_cost, cpu, rules, which) if rules.own_cost else rules.costs[which]


@inline
def count_instruction(counts: Array, rules: Record, which: int, change: int) -> None:
    """An instruction that fails is counted, and then uncounted."""
    rules.call.has_failed = change < 0
    if rules.counts_instructions:
        counts[rules.task_count + rules.reaction_count + which] += change


@inline
def take_offspring(cpu: Record, tape: Array, genome: Array) -> int:
    """Copy out the offspring of a CPU that stopped as DIVIDED, and return its length."""
    size = widen(cpu.offspring_size)
    copy_off_tape(genome, tape, widen(cpu.offspring_start), size, cpu.is_wide != 0)
    return size
