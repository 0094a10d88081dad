"""Two shortcuts for trying mutants: which sites a cycle uses, and whether a divide is to come.

Both give up on an instruction that they do not know.
"""

import numpy as np

from alifelab.core.kernels import Array, Record, inline, routine, widen
from alifelab.core.machine import WORD, seldom, set_word, word_at
from alifelab.worlds.avida.environment.inputs import next_input
from alifelab.worlds.avida.hardware.heads.copy_loop import NOT_A_COPY_LOOP, skip_copy_loop
from alifelab.worlds.avida.hardware.heads.decoding import (
    CALCULATE,
    CHARGING,
    MANY_NOPS,
    TEST,
    branch_of,
    calculate,
    letter_of,
    named_in,
    nops_taken,
    table_place,
)
from alifelab.worlds.avida.hardware.heads.instructions import (
    GET_HEAD,
    H_ALLOC,
    H_COPY,
    H_DIVIDE,
    H_SEARCH,
    IF_LABEL,
    IO,
    JMP_HEAD,
    MOV_HEAD,
    NOP_X,
    POP,
    PUSH,
    SET_FLOW,
    SWAP,
    SWAP_STK,
)
from alifelab.worlds.avida.hardware.heads.labels import after_copying, from_end, read_complement
from alifelab.worlds.avida.hardware.heads.operations import (
    following,
    jump_head,
    pop,
    push,
    read_and_compare,
    search,
    skip_nops,
    swap,
    write_copy,
)
from alifelab.worlds.avida.hardware.lifecycle import size_allowed, wrap
from alifelab.worlds.avida.hardware.tape import COPIED_FLAGS, EXECUTED_FLAGS, count_flags, letter
from alifelab.worlds.avida.model.cpu import CX, FLOW, IP, NOPS, READ, STACK_DEPTH, WRITE

# Most instructions tell a site that they do not execute only from a nop, and nops from each other.
ANY_CHANGE, CHANGE_OF_NOP = range(2)


@inline
def kind_of_change(old: int, new: int) -> int:
    return CHANGE_OF_NOP if min(old, new) < NOPS else ANY_CHANGE


@inline
def _use(first_uses: Array, kind: int, start: int, stop: int, time: int) -> None:
    for position in range(start, min(stop, first_uses.shape[1])):
        first_uses[kind, position] = min(first_uses[kind, position], time)
        first_uses[CHANGE_OF_NOP, position] = min(first_uses[CHANGE_OF_NOP, position], time)


@inline
def _note_search(cpu: Record, tape: Array, rules: Record, first_uses: Array) -> None:
    """It uses the sites of each match, and any site whose change would make another."""
    size, time = widen(cpu.size), widen(cpu.time_used)
    label, length = read_complement(tape, size, widen(cpu.heads[IP]), rules.sought_complements)
    _use(first_uses, widen(CHANGE_OF_NOP), length, length + 1, time)  # See `find_label`.
    for start in range(min(cpu.genome_size, size - length + 1)):
        misses, first, stop = 0, start, start + length
        for position in range(start, start + length):
            if letter(tape, position) != from_end(label, start + length - 1 - position):
                misses, first, stop = misses + 1, position, position + 1
        if misses <= 1:
            _use(first_uses, widen(CHANGE_OF_NOP), first, stop, time)


@inline
def note_uses(cpu: Record, tape: Array, rules: Record, first_uses: Array) -> bool:
    """Lower to the present time each site at which a change could alter the next cycle.

    `first_uses` has a row for each kind of change. Return False if there is no telling.
    """
    ip, time = widen(cpu.heads[IP]), widen(cpu.time_used)
    opcode, label_end = widen(rules.opcodes[letter(tape, ip)]), ip + 1
    if opcode > H_SEARCH and not (
        opcode in (H_ALLOC, H_COPY, H_DIVIDE) or _only_numbers(rules, opcode, letter(tape, ip))
    ):
        return False
    _use(first_uses, widen(ANY_CHANGE), ip, ip + 1, time)
    if opcode < NOPS:
        return True
    while label_end < cpu.size and letter(tape, label_end) < NOPS:
        label_end += 1
    _use(first_uses, widen(CHANGE_OF_NOP), ip, label_end + 1, time)
    if opcode == H_SEARCH and label_end > ip + 1:
        _note_search(cpu, tape, rules, first_uses)
    if opcode == H_COPY:
        for position in (widen(cpu.heads[READ]), widen(cpu.heads[WRITE])):
            _use(first_uses, widen(ANY_CHANGE), position, position + 1, time)
    return True


@inline
def _only_numbers(rules: Record, opcode: int, which: int) -> bool:
    return bool(opcode <= IO and rules.only_numbers[which])


@inline
def _could_divide(cpu: Record, tape: Array, rules: Record) -> bool:
    """Whatever has been executed, and whatever tasks are required."""
    start = widen(cpu.heads[READ])
    size = widen(cpu.heads[WRITE] if cpu.heads[WRITE] else cpu.size) - start
    return (
        size_allowed(cpu, rules, start)
        and size_allowed(cpu, rules, size)
        and count_flags(tape, start, size, COPIED_FLAGS) >= int(size * rules.MIN_COPIED_LINES)
    )


# What the scout remembers of one moment, to see whether the CPU comes back to it.
LANDMARK = np.dtype(
    [("heads", "i4", 4), ("registers", "i4", 3), ("stacks", "i4", (2, STACK_DEPTH)), ("rest", "i8")]
)


@inline
def _rest_of(cpu: Record) -> int:
    return widen(cpu.copied_label) << 16 | widen(cpu.next_input) << 8 | cpu.active_stack


@inline
def _in_stack(cpu: Record, stack: int, depth: int) -> int:
    place = widen(cpu.stack_tops[stack]) - depth
    return widen(cpu.stacks[stack, place + STACK_DEPTH * (place < 0)])


@inline
def _note_landmark(cpu: Record, landmark: Record) -> None:
    for head in range(4):
        landmark.heads[head] = cpu.heads[head]
    for register in range(3):
        landmark.registers[register] = cpu.registers[register]
    for stack in range(2):
        for depth in range(STACK_DEPTH):
            landmark.stacks[stack, depth] = _in_stack(cpu, stack, depth)
    landmark.rest = _rest_of(cpu)


@inline
def _is_at_landmark(cpu: Record, landmark: Record, has_popped: bool) -> bool:
    unlike = landmark.rest ^ _rest_of(cpu)
    for head in range(4):
        unlike |= landmark.heads[head] ^ cpu.heads[head]
    for register in range(3):
        unlike |= landmark.registers[register] ^ cpu.registers[register]
    for stack in range(2 * (has_popped and unlike == 0)):
        for depth in range(STACK_DEPTH):
            unlike |= landmark.stacks[stack, depth] ^ _in_stack(cpu, stack, depth)
    return bool(unlike == 0)


@routine
def scout(cpu: Record, tape: Array, rules: Record, landmark: Record, left: int) -> bool:
    """Say whether a CPU without mutations may divide in the cycles that are left. It is spoilt.

    This is quicker than running it, since it checks no tasks and marks no sites, and it stops
    if the CPU goes round in a circle, which it finds by Brent's method.
    """
    if rules.is_extended:  # It may need no instruction to divide.
        return True
    table, registers = rules.tables[CHARGING], cpu.registers
    ip, size = widen(cpu.heads[IP]), widen(cpu.size)
    for offset in range(0, size, WORD):  # The copy loop's shortcut asks for this.
        set_word(tape, offset, word_at(tape, offset) | EXECUTED_FLAGS)
    other_loop, leaps, next_landmark, has_copied, has_popped = -1, 0, 1, True, False
    while left > 0:
        left, begun = left - 1, ip
        nop = letter(tape, ip + 1) if ip + 1 < size else NOPS
        decoded = widen(table[table_place(letter(tape, ip), nop)])
        branch, named = branch_of(decoded), named_in(decoded)
        if nops_taken(decoded):
            seldom()  # Or the next turn would have to wait for this word.
            ip += 1
        if branch == CALCULATE:
            registers[named] = calculate(cpu, decoded)
        elif branch == PUSH:
            push(cpu, widen(registers[named]))
        elif branch == POP:
            registers[named], has_popped = pop(cpu), True
        elif branch == SWAP_STK:
            cpu.active_stack ^= 1
        elif branch == SWAP:
            swap(cpu, named)
        elif branch == GET_HEAD:
            registers[CX] = ip if named == IP else cpu.heads[named]
        elif branch == SET_FLOW:
            cpu.heads[FLOW] = wrap(widen(registers[named]), size)
        elif branch == TEST:
            if not calculate(cpu, decoded):
                seldom()
                ip = following(ip, size)
        elif branch == IF_LABEL:
            ip, matches = read_and_compare(cpu, tape, size, rules, ip)
            if not matches:
                seldom()
                ip = following(ip, size)
        elif branch == MANY_NOPS:
            skipped = skip_nops(tape, ip, min(left, size - 1 - ip))
            ip, left = ip + skipped, left - skipped
        elif branch == MOV_HEAD:
            cpu.heads[named] = cpu.heads[FLOW]
            if named == IP:
                ip = cpu.heads[FLOW] - 1
                if ip + 1 != other_loop:
                    skipped = skip_copy_loop(cpu, tape, rules, left)
                    other_loop = ip + 1 if skipped == NOT_A_COPY_LOOP else other_loop
                    left, has_copied = left - max(skipped, 0), has_copied or skipped > 0
        elif branch == JMP_HEAD:
            ip = jump_head(cpu, size, ip, named)
        elif branch == H_SEARCH:
            ip = search(cpu, tape, size, rules, ip)
        elif branch == H_COPY:
            copied, has_copied = letter(tape, cpu.heads[READ]), True
            cpu.copied_label = after_copying(cpu.copied_label, copied)
            write_copy(tape, widen(cpu.heads[WRITE]), copied)
            cpu.heads[READ] = following(cpu.heads[READ], size)
            cpu.heads[WRITE] = following(cpu.heads[WRITE], size)
        elif branch == IO:
            if rules.plain_opcodes[letter_of(decoded)] != IO:
                return True
            registers[named] = next_input(cpu, rules)
        elif branch == H_DIVIDE:
            is_plain = rules.plain_opcodes[letter_of(decoded)] == H_DIVIDE
            if not is_plain or _could_divide(cpu, tape, rules):
                return True
        elif branch == H_ALLOC:
            if not cpu.allocated:
                return True
        elif branch != NOP_X:
            return True
        ip += 1
        if begun < ip < size:
            continue
        ip *= ip < size
        cpu.heads[IP], leaps = ip, leaps + 1
        if not has_copied and _is_at_landmark(cpu, landmark, has_popped):
            return False
        if leaps == next_landmark:
            _note_landmark(cpu, landmark)
            next_landmark, has_copied, has_popped = 2 * leaps + 2, False, False
    return False
