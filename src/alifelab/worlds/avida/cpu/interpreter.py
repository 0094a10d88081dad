"""The one interpreter, which serves the population and the test CPU."""

import numpy as np

from alifelab.core.kernels import Array, Record, subroutine, widen
from alifelab.worlds.avida.cpu.copy_loop import NOT_A_COPY_LOOP, skip_copy_loop
from alifelab.worlds.avida.cpu.instructions import (
    allocate,
    argument,
    copy,
    following,
    get_head,
    if_label,
    if_less,
    if_not_equal,
    jump_head,
    move_head,
    output_and_input,
    pop,
    push,
    search,
    set_flow,
    swap,
)
from alifelab.worlds.avida.cpu.layout import (
    ADD,
    BX,
    CX,
    DEC,
    DIED,
    DIVIDED,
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
    OUT_OF_ROOM,
    POP,
    PUSH,
    RUNNING,
    SET_FLOW,
    SHIFT_L,
    SHIFT_R,
    SUB,
    SWAP,
    SWAP_STK,
)
from alifelab.worlds.avida.cpu.lifecycle import ALLOWED, RESET, try_to_divide
from alifelab.worlds.avida.cpu.tape import EXECUTED, LETTER, site


@subroutine
def execute(cpu: Record, tape: Array, task_counts: Array, rules: Record, cycles: int) -> int:
    """Run for at most `cycles`, and return why it stopped.

    DIVIDED leaves the offspring on the tape. OUT_OF_ROOM leaves the CPU unusable: start again
    with a longer tape.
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
        opcode = rules.opcodes[current & LETTER]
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
            push(cpu, register)
        elif opcode == POP:
            register, ip = argument(tape, size, rules, ip, BX)
            pop(cpu, register)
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
        elif opcode == IO:
            register, ip = argument(tape, size, rules, ip, BX)
            output_and_input(cpu, task_counts, rules, register)
        elif opcode == H_SEARCH:
            ip = search(cpu, tape, size, rules, ip)
        elif opcode == H_COPY:
            if not copy(cpu, tape, rules):
                return OUT_OF_ROOM
            size = widen(cpu.size)
        elif opcode == H_ALLOC:
            if not allocate(cpu, tape, rules):
                return OUT_OF_ROOM
            size = widen(cpu.size)
        elif opcode == H_DIVIDE:
            verdict = try_to_divide(cpu, tape, task_counts, rules, end_time - left)
            if verdict == ALLOWED:
                cpu.heads[IP], cpu.time_used = ip, end_time - left
                return DIVIDED
            if verdict == RESET:
                ip = -1
        ip = following(ip, size)
    cpu.heads[IP], cpu.time_used = ip, end_time
    return DIED if end_time >= cpu.lifespan else RUNNING
