"""The instructions. Each takes the instruction pointer and returns the last site that it used."""

import numpy as np

from alifelab.core.kernels import Array, Record, inline, subroutine, widen
from alifelab.core.machine import WORD, set_word
from alifelab.core.streams import chance, uniform
from alifelab.worlds.avida.cpu.labels import (
    after_copying,
    find_label,
    mark_label_executed,
    read_complement,
)
from alifelab.worlds.avida.cpu.layout import (
    AX,
    BX,
    CX,
    FLOW,
    INPUTS,
    IP,
    MAX_GENOME,
    MAX_MEMORY,
    MIN_GENOME,
    NOPS,
    READ,
    STACK_DEPTH,
    WRITE,
)
from alifelab.worlds.avida.cpu.lifecycle import (
    ALLOCATE_NOISE,
    draw_next_copy_mutation,
    resize_memory,
    wrap,
)
from alifelab.worlds.avida.cpu.tape import (
    COPIED,
    EXECUTED,
    LETTER,
    delete_site,
    insert_site,
    letter,
    site,
)
from alifelab.worlds.avida.environment.rewards import reward_output


@inline
def following(position: int, size: int) -> int:
    return position + 1 if position + 1 < size else 0


@inline
def argument(tape: Array, size: int, rules: Record, ip: int, default: int) -> tuple[int, int]:
    """Return the register or head that a following nop names, and the last site used."""
    nop = site(tape, ip + 1)
    # Without branches: whether a nop follows is more than a processor can predict.
    present = ((nop & LETTER) < NOPS) & (ip + 1 < size)
    tape[np.uint64(ip + 1)] = nop | (EXECUTED * present)
    named = widen(rules.opcodes[nop & LETTER])
    return named if present else default, ip + present


@inline
def partner(register: int) -> int:
    return AX if register == CX else register + 1


@inline
def random_letter(owner: Record, rules: Record) -> int:
    """Draw an instruction in proportion to its redundancy."""
    draw = uniform(owner)
    chosen = int(draw * rules.instruction_count)  # Right at once if redundancies are equal.
    while draw >= rules.letter_bounds[chosen + 1]:
        chosen += 1
    while draw < rules.letter_bounds[chosen]:
        chosen -= 1
    return chosen


@inline
def if_not_equal(cpu: Record, tape: Array, size: int, rules: Record, ip: int) -> int:
    register, ip = argument(tape, size, rules, ip, BX)
    holds = cpu.registers[register] != cpu.registers[partner(register)]
    return ip if holds else following(ip, size)


@inline
def if_less(cpu: Record, tape: Array, size: int, rules: Record, ip: int) -> int:
    register, ip = argument(tape, size, rules, ip, BX)
    holds = cpu.registers[register] < cpu.registers[partner(register)]
    return ip if holds else following(ip, size)


@inline
def if_label(cpu: Record, tape: Array, size: int, rules: Record, ip: int) -> int:
    label, length = read_complement(tape, size, ip, rules.copied_complements)
    mark_label_executed(tape, rules, ip, length)
    return ip + length if label == cpu.copied_label else following(ip + length, size)


@inline
def move_head(cpu: Record, tape: Array, size: int, rules: Record, ip: int) -> tuple[int, bool]:
    """Also say whether the instruction pointer itself moved."""
    head, ip = argument(tape, size, rules, ip, IP)
    cpu.heads[head] = cpu.heads[FLOW]
    return (cpu.heads[FLOW] - 1, True) if head == IP else (ip, False)


@inline
def jump_head(cpu: Record, tape: Array, size: int, rules: Record, ip: int) -> int:
    head, ip = argument(tape, size, rules, ip, IP)
    cpu.heads[IP] = ip
    cpu.heads[head] = wrap(widen(np.int32(cpu.heads[head] + cpu.registers[CX])), size)
    return cpu.heads[IP]


@inline
def get_head(cpu: Record, tape: Array, size: int, rules: Record, ip: int) -> int:
    head, ip = argument(tape, size, rules, ip, IP)
    cpu.heads[IP] = ip
    cpu.registers[CX] = cpu.heads[head]
    return ip


@inline
def set_flow(cpu: Record, tape: Array, size: int, rules: Record, ip: int) -> int:
    register, ip = argument(tape, size, rules, ip, CX)
    cpu.heads[FLOW] = wrap(cpu.registers[register], size)
    return ip


@inline
def push(cpu: Record, register: int) -> None:
    stack = cpu.active_stack
    top = following(widen(cpu.stack_tops[stack]), STACK_DEPTH)
    cpu.stack_tops[stack] = top
    cpu.stacks[stack, top] = cpu.registers[register]


@inline
def pop(cpu: Record, register: int) -> None:
    stack = cpu.active_stack
    top = widen(cpu.stack_tops[stack])
    cpu.registers[register] = cpu.stacks[stack, top]
    cpu.stacks[stack, top] = 0
    cpu.stack_tops[stack] = top - 1 if top else STACK_DEPTH - 1


@inline
def swap(cpu: Record, register: int) -> None:
    other = partner(register)
    cpu.registers[register], cpu.registers[other] = cpu.registers[other], cpu.registers[register]


@inline
def output_and_input(cpu: Record, task_counts: Array, rules: Record, register: int) -> None:
    reward_output(cpu, task_counts, rules, cpu.registers[register])
    value = cpu.inputs[cpu.next_input]
    cpu.registers[register] = value
    cpu.next_input = following(widen(cpu.next_input), INPUTS)
    cpu.inputs_read = min(cpu.inputs_read + 1, INPUTS)
    recent = cpu.recent_inputs
    recent[0], recent[1], recent[2] = value, recent[0], recent[1]


@inline
def search(cpu: Record, tape: Array, size: int, rules: Record, ip: int) -> int:
    label, length = read_complement(tape, size, ip, rules.sought_complements)
    mark_label_executed(tape, rules, ip, length)
    ip += length
    found = find_label(tape, size, label, length) if length else -1
    if found < 0:
        found = ip
    cpu.registers[BX], cpu.registers[CX] = found - ip, length
    cpu.heads[FLOW] = following(found, size)
    return ip


@inline
def allocate(cpu: Record, tape: Array, rules: Record) -> bool:
    """Extend memory as far as the rules allow. Return False if the tape is too short for that."""
    old_size = cpu.size
    extra = min(int(rules.OFFSPRING_SIZE_RANGE * old_size), MAX_GENOME - old_size)
    size = old_size + extra
    if (
        (rules.REQUIRE_ALLOCATE and cpu.allocated)
        or extra < 1
        or size < MIN_GENOME
        or old_size > int(extra * rules.OFFSPRING_SIZE_RANGE)
    ):
        return True
    if size + WORD > len(tape):
        return False
    resize_memory(cpu, rules, size)
    for position in range(old_size, cpu.remains_end):
        tape[position] &= LETTER
    for position in range(max(old_size, cpu.remains_end), size, WORD):
        set_word(tape, position, 0)
    if rules.ALLOC_METHOD == ALLOCATE_NOISE:
        for position in range(old_size, size):
            tape[position] = random_letter(cpu, rules)
    cpu.allocated = 1
    cpu.registers[AX] = old_size
    return True


@inline
def copy(cpu: Record, tape: Array, rules: Record) -> bool:
    """Copy from the read head to the write head. Return False if the tape is too short."""
    copied, target = letter(tape, cpu.heads[READ]), cpu.heads[WRITE]
    cpu.copied_label = after_copying(cpu.copied_label, copied)
    tape[np.uint64(target)] = (site(tape, target) & EXECUTED) | COPIED | copied
    cpu.true_copies_left -= 1
    if cpu.true_copies_left < 0:
        if cpu.size + 1 + WORD > len(tape):
            return False
        miscopy(cpu, tape, rules)
    cpu.heads[READ] = following(cpu.heads[READ], cpu.size)
    cpu.heads[WRITE] = following(cpu.heads[WRITE], cpu.size)
    return True


@subroutine
def miscopy(cpu: Record, tape: Array, rules: Record) -> None:
    """Mutate at the write head, given that at least one kind of copy mutation happens."""
    draw = uniform(cpu) * rules.any_copy_mutation
    substitutes = draw < rules.COPY_MUT_PROB
    if substitutes:
        inserts = chance(cpu, rules.COPY_INS_PROB)
    else:
        inserts = draw < rules.COPY_MUT_PROB + (1 - rules.COPY_MUT_PROB) * rules.COPY_INS_PROB
    deletes = (
        chance(cpu, rules.COPY_DEL_PROB) if substitutes or inserts else rules.COPY_DEL_PROB > 0
    )
    target = cpu.heads[WRITE]
    if substitutes:
        tape[target] = (site(tape, target) & ~LETTER) | random_letter(cpu, rules)
    if inserts and cpu.size < MAX_MEMORY:
        insert_site(tape, cpu.size, target, random_letter(cpu, rules))
        resize_memory(cpu, rules, cpu.size + 1)
    if deletes and cpu.size > 1:
        delete_site(tape, cpu.size, target)
        resize_memory(cpu, rules, cpu.size - 1)
    draw_next_copy_mutation(cpu, rules)
