"""An order: an instruction and the nop after it, decoded into one word by a table.

Its bytes are the interpreter's branch, the letter, the register or head that it names, whether it
takes the nop, and for a calculation its kind, its two registers and a step in place of the second.
"""

from collections.abc import Sequence

import numpy as np

from alifelab.core.kernels import Array, Record, inline, widen
from alifelab.worlds.avida.cpu import layout
from alifelab.worlds.avida.cpu.layout import BX, CX, IP, NOP_A, NOP_X, NOPS
from alifelab.worlds.avida.cpu.tape import LETTER

PLUS, MINUS, NOT_BOTH, HALF, LESS, UNEQUAL = range(6)  # The kinds of calculation.
CALCULATE, TEST, MANY_NOPS = layout.ADD, layout.IF_LESS, NOP_A  # Branches that several share.
ORDERS = (LETTER + 1) * (NOPS + 1)

_SHARED_BRANCHES = {
    layout.PUT: layout.IO,
    layout.ALLOCATE: layout.H_ALLOC,
    layout.DIVIDE: layout.H_DIVIDE,
    layout.REPRO: layout.H_DIVIDE,
}
_DEFAULT_ARGUMENTS = {
    **dict.fromkeys(range(layout.IF_N_EQU, layout.NAND + 1), BX),
    **dict.fromkeys((layout.IO, layout.PUT), BX),
    **dict.fromkeys((layout.MOV_HEAD, layout.JMP_HEAD, layout.GET_HEAD), IP),
    **dict.fromkeys((layout.SET_FLOW, layout.GET), CX),
    **dict.fromkeys((layout.IF_LABEL, layout.SWAP_STK), None),
}


def _calculations(named: int) -> dict[int, tuple[int, int, int, int]]:
    partner = (named + 1) % NOPS
    return {
        layout.IF_N_EQU: (UNEQUAL, named, partner, 0),
        layout.IF_LESS: (LESS, named, partner, 0),
        layout.SHIFT_R: (HALF, named, named, 0),
        layout.SHIFT_L: (PLUS, named, named, 0),
        layout.INC: (PLUS, named, named, 1),
        layout.DEC: (MINUS, named, named, 1),
        layout.ADD: (PLUS, BX, CX, 0),
        layout.SUB: (MINUS, BX, CX, 0),
        layout.NAND: (NOT_BOTH, BX, CX, 0),
    }


def order_table(opcodes: Sequence[int], *, skips_nops: bool) -> Array:
    """Return the order for each letter before each nop, and then before anything else."""
    table = np.zeros((LETTER + 1, NOPS + 1, 8), np.uint8)
    for which, opcode in enumerate(opcodes):
        for nop in range(NOPS + 1):
            default = _DEFAULT_ARGUMENTS.get(opcode)
            takes_nop = default is not None and nop < NOPS
            named = opcodes[nop] if takes_nop else default or 0
            branch, calculation = _SHARED_BRANCHES.get(opcode, opcode), (0, 0, 0, 0)
            if opcode < NOPS:
                branch = MANY_NOPS if skips_nops and nop < NOPS else NOP_X
            elif opcode in (known := _calculations(named)):
                calculation = known[opcode]
                branch = TEST if calculation[0] >= LESS else CALCULATE
            table[which, nop] = branch, which, named, takes_nop, *calculation
    return table.view("<i8").ravel()


def charged(orders: Array) -> Array:
    """Return stand-ins that take no nop, since the instruction may not run in this cycle."""
    return orders & 0xFF00 | layout.CHARGED


@inline
def order_number(which: int, next_letter: int) -> np.uint64:
    return np.uint64(which * (NOPS + 1) + min(next_letter, NOPS))


@inline
def branch_of(order: int) -> int:
    return order & 255


@inline
def letter_of(order: int) -> int:
    return order >> 8 & 255


@inline
def named_in(order: int) -> int:
    return order >> 16 & 255


@inline
def nops_taken(order: int) -> int:
    return order >> 24 & 255


@inline
def calculation_in(order: int) -> tuple[int, int, int, int]:
    return order >> 32 & 255, order >> 40 & 255, order >> 48 & 255, order >> 56 & 255


@inline
def is_test(kind: int) -> int:
    return kind >> 2 & 1


@inline
def either(choice: int, for_even: int, for_odd: int) -> int:
    """Choose without a branch, which would be mispredicted."""
    return for_even ^ ((for_even ^ for_odd) & -(choice & 1))


@inline
def operate(kind: int, left: int, right: int) -> int:
    arithmetic = either(kind, left + right, left - right)
    bitwise = either(kind, ~(left & right), left >> 1)
    test = either(kind, widen(left < right), widen(left != right))
    return either(is_test(kind), either(kind >> 1, arithmetic, bitwise), test)


@inline
def operands_of(registers: Record, order: int) -> tuple[int, int]:
    _, left, right, step = calculation_in(order)
    return widen(registers[left]), either(step, widen(registers[right]), step)


@inline
def calculate(cpu: Record, order: int) -> int:
    left, right = operands_of(cpu.registers, order)
    return operate(calculation_in(order)[0], left, right)
