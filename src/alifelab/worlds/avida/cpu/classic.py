"""The instructions of the first Avida, which had no heads."""

import numpy as np

from alifelab.core.kernels import Array, Record, inline, subroutine, widen
from alifelab.worlds.avida.cpu.instructions import BACKWARD, FORWARD, pop, push, seek, write_copy
from alifelab.worlds.avida.cpu.layout import (
    AX,
    BX,
    CALL,
    COPY,
    CX,
    JUMP_B,
    RETURN,
    SEARCH_B,
    SEARCH_F,
)
from alifelab.worlds.avida.cpu.lifecycle import wrap
from alifelab.worlds.avida.cpu.mutation import misread
from alifelab.worlds.avida.cpu.tape import letter


@inline
def _site_at(position: int, size: int) -> int:
    return wrap(widen(np.int32(position)), size)


@inline
def _copy(cpu: Record, tape: Array, rules: Record, size: int) -> None:
    copied = letter(tape, _site_at(cpu.registers[BX], size))
    cpu.true_copies_left -= 1
    if cpu.true_copies_left < 0:
        copied = misread(cpu, rules, copied, False)
    write_copy(tape, _site_at(cpu.registers[AX] + cpu.registers[BX], size), copied)


@subroutine
def run_classic(cpu: Record, tape: Array, rules: Record, ip: int, opcode: int) -> int:
    size = widen(cpu.size)
    if opcode == COPY:
        _copy(cpu, tape, rules, size)
        return ip
    if opcode == RETURN:
        return _site_at(pop(cpu), size)
    if opcode == CALL:
        push(cpu, ip)
    backward = opcode in (JUMP_B, SEARCH_B)
    ip, length, found = seek(tape, size, rules, ip, BACKWARD if backward else FORWARD)
    if opcode in (SEARCH_F, SEARCH_B):
        cpu.registers[BX], cpu.registers[CX] = ip - found if backward else found - ip, length
        return ip
    return found if length else _site_at(ip + cpu.registers[BX], size)
