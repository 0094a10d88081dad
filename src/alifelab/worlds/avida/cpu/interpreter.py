"""The one interpreter, which serves the population and the test CPU."""

# Only a chain of == compiles to one jump table; `in` does not.
# ruff: noqa: SIM109

import numpy as np

from alifelab.core.kernels import Array, Record, inline, subroutine, widen
from alifelab.core.machine import WORD
from alifelab.core.streams import chance
from alifelab.worlds.avida.cpu.classic import run_classic
from alifelab.worlds.avida.cpu.copy_loop import NOT_A_COPY_LOOP, skip_copy_loop
from alifelab.worlds.avida.cpu.instructions import (
    allocate,
    argument,
    can_allocate,
    copy,
    following,
    get_head,
    if_label,
    if_less,
    if_not_equal,
    jump_head,
    largest_allocation,
    move_head,
    pop,
    push,
    search,
    set_flow,
    swap,
    take_input,
)
from alifelab.worlds.avida.cpu.layout import (
    ADD,
    ALLOCATE,
    AX,
    BX,
    CHARGED,
    CX,
    DEC,
    DIVIDE,
    DIVIDED,
    GET,
    GET_HEAD,
    H_ALLOC,
    H_COPY,
    H_DIVIDE,
    H_SEARCH,
    IF_LABEL,
    IF_LESS,
    IF_N_EQU,
    INC,
    IO,
    IP,
    JMP_HEAD,
    MOV_HEAD,
    NAND,
    NOP_X,
    NOPS,
    OUT_OF_ROOM,
    PLUG_IN,
    POP,
    PUSH,
    PUT,
    REACTED,
    READ,
    REPRO,
    REPRODUCED,
    RUNNING,
    SET_FLOW,
    SHIFT_L,
    SHIFT_R,
    SUB,
    SWAP,
    SWAP_STK,
    WRITE,
)
from alifelab.worlds.avida.cpu.lifecycle import ALLOWED, RESET, count_instruction, try_to_divide
from alifelab.worlds.avida.cpu.plug_in_calls import run_plug_in
from alifelab.worlds.avida.cpu.tape import EXECUTED, LETTER, site
from alifelab.worlds.avida.environment.rewards import ON_OUTPUT, give_output


@inline
def _charge(cpu: Record, counts: Array, rules: Record, which: int) -> int:
    """Return the opcode to run in this cycle, or CHARGED while its cost is being paid."""
    cpu.cycles_paid += 1
    if cpu.cycles_paid < rules.costs[which]:
        return CHARGED
    cpu.cycles_paid = 0
    if chance(cpu, rules.failure_chances[which]):
        return NOP_X
    count_instruction(counts, rules, which, widen(1))
    return widen(rules.plain_opcodes[which])


@inline
def offspring_bounds(cpu: Record, opcode: int) -> tuple[int, int]:
    if opcode == H_DIVIDE:
        return widen(cpu.heads[READ]), widen(cpu.heads[WRITE] if cpu.heads[WRITE] else cpu.size)
    if opcode == DIVIDE:
        return widen(cpu.registers[AX]), widen(cpu.size)
    return widen(cpu.genome_size), 2 * widen(cpu.genome_size)


@subroutine
def execute(cpu: Record, tape: Array, counts: Array, rules: Record, cycles: int) -> int:
    """Run for at most `cycles`, or to the end of its life, and return why it stopped.

    DIVIDED leaves the offspring on the tape. REACTED leaves an output whose reward depends on
    shared resources. OUT_OF_ROOM leaves the CPU unusable: start again with a longer tape.
    """
    registers = cpu.registers
    ip, size = widen(cpu.heads[IP]), widen(cpu.size)
    left = min(cycles, cpu.lifespan - cpu.time_used)
    end_time = cpu.time_used + left
    other_loop = -1  # Where a loop begins that the shortcut cannot take.
    while left > 0:
        left -= 1
        current = site(tape, ip)
        tape[np.uint64(ip)] = current | EXECUTED
        opcode = widen(rules.opcodes[current & LETTER])
        if opcode == CHARGED:
            opcode = _charge(cpu, counts, rules, current & LETTER)
            if opcode == CHARGED:
                continue
        if opcode == IF_N_EQU:
            ip = if_not_equal(cpu, tape, size, rules, ip)
        elif opcode == IF_LESS:
            ip = if_less(cpu, tape, size, rules, ip)
        elif opcode == IF_LABEL:
            ip = if_label(cpu, tape, size, rules, ip)
        elif opcode == MOV_HEAD:
            ip, jumped = move_head(cpu, tape, size, rules, ip)
            if jumped and rules.shortcuts and ip + 1 != other_loop:
                skipped = skip_copy_loop(cpu, tape, rules, left)
                if skipped == NOT_A_COPY_LOOP:
                    other_loop = ip + 1
                else:
                    left -= skipped
        elif opcode == JMP_HEAD:
            ip = jump_head(cpu, tape, size, rules, ip)
        elif opcode == GET_HEAD:
            ip = get_head(cpu, tape, size, rules, ip)
        elif opcode == SET_FLOW:
            ip = set_flow(cpu, tape, size, rules, ip)
        elif opcode == SHIFT_R:
            register, ip = argument(tape, size, rules, ip, BX)
            registers[register] >>= 1
        elif opcode == SHIFT_L:
            register, ip = argument(tape, size, rules, ip, BX)
            registers[register] <<= 1
        elif opcode == INC:
            register, ip = argument(tape, size, rules, ip, BX)
            registers[register] += 1
        elif opcode == DEC:
            register, ip = argument(tape, size, rules, ip, BX)
            registers[register] -= 1
        elif opcode == PUSH:
            register, ip = argument(tape, size, rules, ip, BX)
            push(cpu, widen(registers[register]))
        elif opcode == POP:
            register, ip = argument(tape, size, rules, ip, BX)
            registers[register] = pop(cpu)
        elif opcode == SWAP_STK:
            cpu.active_stack ^= 1
        elif opcode == SWAP:
            register, ip = argument(tape, size, rules, ip, BX)
            swap(cpu, register)
        elif opcode == ADD:
            register, ip = argument(tape, size, rules, ip, BX)
            registers[register] = registers[BX] + registers[CX]
        elif opcode == SUB:
            register, ip = argument(tape, size, rules, ip, BX)
            registers[register] = registers[BX] - registers[CX]
        elif opcode == NAND:
            register, ip = argument(tape, size, rules, ip, BX)
            registers[register] = ~(registers[BX] & registers[CX])
        elif opcode == IO or opcode == PUT:
            register, ip = argument(tape, size, rules, ip, BX)
            rewarded = give_output(cpu, counts, rules, widen(registers[register]), widen(ON_OUTPUT))
            registers[register] = 0
            if opcode == IO:
                take_input(cpu, register)
            if not rewarded:
                cpu.heads[IP], cpu.time_used = following(ip, size), end_time - left
                return REACTED
        elif opcode == GET:
            register, ip = argument(tape, size, rules, ip, CX)
            take_input(cpu, register)
        elif opcode == H_SEARCH:
            ip = search(cpu, tape, size, rules, ip)
        elif opcode == H_COPY:
            if not copy(cpu, tape, rules):
                return OUT_OF_ROOM
            size = widen(cpu.size)
        elif opcode == H_ALLOC or opcode == ALLOCATE:
            extra = largest_allocation(cpu, rules) if opcode == H_ALLOC else registers[BX]
            if not can_allocate(cpu, rules, extra):
                count_instruction(counts, rules, current & LETTER, widen(-1))
            elif size + extra + WORD > len(tape):
                return OUT_OF_ROOM
            else:
                allocate(cpu, tape, rules, extra)
                size += extra
        elif opcode == H_DIVIDE or opcode == DIVIDE or opcode == REPRO:
            if rules.matings[current & LETTER]:
                cpu.mating = rules.matings[current & LETTER]
            start, end = offspring_bounds(cpu, opcode)
            age = end_time - left
            verdict = try_to_divide(cpu, tape, counts, rules, age, start, end, opcode == REPRO)
            if verdict == ALLOWED:
                cpu.heads[IP], cpu.time_used = ip, age
                return REPRODUCED if opcode == REPRO else DIVIDED
            count_instruction(counts, rules, current & LETTER, widen(-1))
            if verdict == RESET:
                ip = -1
        elif opcode == PLUG_IN:
            ip = run_plug_in(cpu, tape, rules, ip)
        elif opcode != NOP_X and opcode >= NOPS:
            ip = run_classic(cpu, tape, rules, ip, opcode)
        ip = following(ip, size)
    cpu.heads[IP], cpu.time_used = ip, end_time
    return RUNNING
