"""How the heads CPU divides."""

from alifelab.core.kernels import Array, Record, call_at, inline, widen
from alifelab.worlds.avida.hardware.heads.instructions import DIVIDE, H_DIVIDE
from alifelab.worlds.avida.hardware.lifecycle import (
    PARENT_CARRIES_ON,
    PARENT_RESTARTS,
    clear_counts,
    count_instruction,
    is_qualified,
    meets_requirements,
    reset_hardware,
    resize_memory,
    size_allowed,
    wrap,
)
from alifelab.worlds.avida.hardware.mutation import mutate_parent
from alifelab.worlds.avida.hardware.tape import (
    COPIED_FLAGS,
    EXECUTED_FLAGS,
    clear_flags,
    count_flags,
    letter,
)
from alifelab.worlds.avida.model.cpu import AX, DIVIDED, IP, READ, WRITE, age_of

REFUSED, RESET, ALLOWED = range(3)


@inline
def try_to_divide(
    cpu: Record, tape: Array, counts: Array, rules: Record, age: int, start: int, end: int,
    whole: bool,
) -> int:  # fmt: skip
    """Judge an offspring from `start` to `end`. If `whole`, it is the genome, uncopied."""
    size = end - start
    if not (size_allowed(cpu, rules, start) and size_allowed(cpu, rules, size)):
        return REFUSED
    executed = count_flags(tape, 0, min(start, cpu.size), EXECUTED_FLAGS)
    age += cpu.extra_time
    if age < max(rules.MIN_CYCLES, rules.JUV_PERIOD) or executed < int(start * rules.MIN_EXE_LINES):
        return REFUSED
    copied = size if whole else count_flags(tape, start, size, COPIED_FLAGS)
    if copied < int(size * rules.MIN_COPIED_LINES):
        return REFUSED
    if rules.divide_veto and call_at(rules.divide_veto, cpu, rules, 0):
        return REFUSED
    if not meets_requirements(cpu, counts, rules):
        cpu.new_errors += cpu.bonus >= rules.REQUIRED_BONUS and not is_qualified(cpu, counts, rules)
        if not rules.DIVIDE_FAILURE_RESETS or (whole and cpu.bonus < rules.REQUIRED_BONUS):
            return REFUSED
        reset_hardware(cpu)
        cpu.allocated = rules.call.has_reset = 1
        return RESET
    cpu.executed_size, cpu.offspring_copied_size = executed, copied
    cpu.offspring_start, cpu.offspring_size = start, size
    return ALLOWED


@inline
def mutates_parent(cpu: Record, rules: Record) -> bool:
    rates = rules.rate_sets[cpu.rates]
    return bool(rates.PARENT_MUT_PROB or rates.PARENT_INS_PROB or rates.PARENT_DEL_PROB)


@inline
def least_executed(cpu: Record, rules: Record) -> int:
    """Of its sites, for a repro."""
    return int(cpu.genome_size * rules.MIN_EXE_LINES)


@inline
def has_executed_enough(cpu: Record, tape: Array, rules: Record) -> bool:
    executed = count_flags(tape, 0, min(cpu.genome_size, cpu.size), EXECUTED_FLAGS)
    return executed >= least_executed(cpu, rules)


@inline
def ready_to_repro(cpu: Record, tape: Array, rules: Record) -> int:
    """Avida mutates the parent before it judges. Return the size of its memory."""
    if cpu.bonus >= rules.REQUIRED_BONUS and cpu.cell >= 0 and mutates_parent(cpu, rules):
        return mutate_parent(cpu, tape, rules)
    return widen(cpu.size)


@inline
def offspring_bounds(cpu: Record, opcode: int) -> tuple[int, int]:
    if opcode == H_DIVIDE:
        return widen(cpu.heads[READ]), widen(cpu.heads[WRITE] if cpu.heads[WRITE] else cpu.size)
    if opcode == DIVIDE:
        return widen(cpu.registers[AX]), widen(cpu.size)
    return widen(cpu.genome_size), 2 * widen(cpu.genome_size)


@inline
def call_off(cpu: Record, tape: Array, counts: Array, rules: Record, _: int) -> None:
    count_instruction(counts, rules, letter(tape, widen(cpu.heads[IP])), widen(-1))
    cpu.heads[IP] = wrap(cpu.heads[IP] + 1, cpu.size)


@inline
def carry_on(cpu: Record, tape: Array, counts: Array, rules: Record, outcome: int) -> None:
    if outcome == DIVIDED:
        resize_memory(cpu, rules, widen(cpu.offspring_start))
        cpu.allocated = 0
    clear_flags(tape, cpu.size)
    clear_counts(cpu, counts, rules)
    if rules.DIVIDE_METHOD == PARENT_RESTARTS:
        reset_hardware(cpu)
    else:
        cpu.heads[IP] = wrap(cpu.heads[IP] + 1, cpu.size)
    if rules.DIVIDE_METHOD != PARENT_CARRIES_ON:
        cpu.time_used = cpu.extra_time = 0
    cpu.gestation_start = age_of(cpu)
