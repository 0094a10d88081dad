"""Calculations and conditions, as rows over two functions.

A row's variant packs what it does, the register that a following nop overrides, where its result
goes, its two operands, and a constant.
"""

import math

from alifelab.core.kernels import Array, Record, inline, widen
from alifelab.core.machine import count_ones
from alifelab.core.streams import chance
from alifelab.worlds.avida.environment.arithmetic import over, remainder
from alifelab.worlds.avida.hardware.heads.declaring import (
    called,
    fail,
    modified,
    read_label,
    variant_of,
)
from alifelab.worlds.avida.hardware.heads.labels import from_end
from alifelab.worlds.avida.hardware.heads.operations import following, pop, push, to_else
from alifelab.worlds.avida.model.cpu import AX, BX, CX, NOPS, STACK_DEPTH, age_of

# Operands, beside the registers. PARTNER follows the named one, and SECOND too unless a second
# nop names another. CHOSEN is a number that the nop picks.
NO_NOP, NAMED, PARTNER, SECOND, CONSTANT, CHOSEN, STACK, SIZE, AGE = range(NOPS, NOPS + 9)
_CHOICES = (-1, 2, 4, 1)
SET, OR, NOR, AND, XOR, TIMES, OVER, MODULO, ROOT, SET_BIT, CLEAR_BIT, MAJORITY, SWAP, SORT = range(
    14
)
# A condition has a bit for each way in which its operands may compare.
LESS, EQUAL, GREATER = 1, 2, 4
UNEQUAL, AT_MOST, AT_LEAST = LESS | GREATER, LESS | EQUAL, EQUAL | GREATER
BY_ONES, BY_CHANCE, TO_ELSE = 8, 16, 32
ALL_32, LOW_24 = -1, 0xFFFFFF


def _row(
    meaning: str, does: int, default: int, left: int, right: int = CONSTANT, constant: int = 0,
    into: int = NAMED,
) -> tuple[str, int]:  # fmt: skip
    return meaning, does | default << 8 | left << 12 | right << 16 | into << 20 | constant << 32


def _between(meaning: str, does: int, into: int, source: int) -> tuple[str, int]:
    return _row(meaning, does, NO_NOP, source, into if into < NOPS else CONSTANT, into=into)


_PAIRS = {f"{'ABC'[a]}{'ABC'[b]}": (a, b) for a in range(NOPS) for b in range(NOPS) if a != b}
_MATHS = {
    "zero": _row("Sets BX to 0", SET, BX, CONSTANT),
    "one": _row("Sets BX to 1", SET, BX, CONSTANT, constant=1),
    "all1s": _row("Sets every bit of BX", SET, BX, CONSTANT, constant=-1),
    "bit-1": _row("Sets the lowest bit of BX", OR, BX, NAMED, constant=1),
    "neg": _row("Changes the sign of BX", TIMES, BX, NAMED, constant=-1),
    "not": _row("Flips every bit of BX", NOR, BX, NAMED),
    "square": _row("Squares BX", TIMES, BX, NAMED, NAMED),
    "sqrt": _row("Takes the square root of BX", ROOT, BX, NAMED),
    "mult": _row("Puts BX x CX in BX", TIMES, BX, BX, CX),
    "div": _row("Puts BX / CX in BX", OVER, BX, BX, CX),
    "mod": _row("Puts the remainder of BX / CX in BX", MODULO, BX, BX, CX),
    **{
        name: _row(f"Puts BX {name.upper()} CX in BX", does, BX, BX, CX)
        for name, does in (("or", OR), ("nor", NOR), ("and", AND), ("xor", XOR))
    },
    "setbit": _row("Sets bit number CX of BX", SET_BIT, BX, NAMED, PARTNER),
    "clearbit": _row("Clears bit number CX of BX", CLEAR_BIT, BX, NAMED, PARTNER),
    "bit-cons": _row(
        "Sets BX to whether half of CX's bits are 1", MAJORITY, BX, SECOND, constant=ALL_32
    ),
    "bit-cons-24": _row("Likewise of its lowest 24", MAJORITY, BX, SECOND, constant=LOW_24),
    "mask-signbit": _row("Clears the highest bit of BX", AND, BX, NAMED, constant=2**31 - 1),
    **{
        f"maskoff-lower{bits}bits{suffix}": _row(
            f"Clears the lowest {bits} bits of {'AB'[register]}X",
            AND,
            register,
            NAMED,
            constant=-1 << bits,
        )
        for bits in (4, 8, 12, 13, 14, 15, 16)
        for suffix, register in (("", BX), ("-defaultAX", AX))
    },
}
_MOVES = {
    "copy-reg": _row("Copies BX to CX", SET, BX, NAMED, into=PARTNER),
    "order": _between("Exchanges BX and CX if BX is the greater", SORT, CX, BX),
    "mem-size": _row("Puts the size of its memory in BX", SET, BX, SIZE),
    "get-age": _row("Puts its age, in cycles, in BX", SET, BX, AGE),
    "get-cycles": _row("Sets BX to 0, since Avida never advances this count", SET, BX, CONSTANT),
    **{
        f"set_{a}={b}": _between(f"Copies {b}X to {a}X", SET, *registers)
        for (a, b), registers in ((tuple(name), each) for name, each in _PAIRS.items())
    },
    **{
        f"swap-{name}": _between(f"Exchanges {name[0]}X and {name[1]}X", SWAP, *_PAIRS[name])
        for name in ("AB", "AC", "BC")
    },
    **{
        f"pop-{x}": _between(f"Takes the top of the stack into {x}X", SET, n, STACK)
        for n, x in enumerate("ABC")
    },
    **{
        f"push-{x}": _between(f"Puts {x}X on the stack", SET, STACK, n) for n, x in enumerate("ABC")
    },
}
_IF = "Runs the next instruction only if"
RELATIONS = {
    EQUAL: "is", UNEQUAL: "is not", LESS: "is less than", GREATER: "is more than",
    AT_MOST: "is at most", AT_LEAST: "is at least",
}  # fmt: skip


def _if(text: str, does: int, *operands: int, constant: int = 0) -> tuple[str, int]:
    return _row(f"{_IF} {text}", does, *operands, constant=constant)  # type: ignore[misc]


_CONDITIONS = {
    **{
        f"if-{name}": _if(f"{'AB'[register]}X {RELATIONS[relation]} 0", relation, register, NAMED)
        for name, relation, register in (
            ("equ-0", EQUAL, BX), ("not-0", UNEQUAL, BX), ("grt-0", GREATER, BX),
            (">=-0", AT_LEAST, BX), ("les-0", LESS, BX), ("<=-0", AT_MOST, BX),
            ("equ-0-defaultAX", EQUAL, AX), ("not-0-defaultAX", UNEQUAL, AX),
        )
    },
    **{
        f"if-{name}": _if(f"BX {RELATIONS[relation]} CX", relation, BX, NAMED, PARTNER)
        for name, relation in (("equ", EQUAL), ("grt", GREATER), (">=", AT_LEAST), ("<=", AT_MOST))
    },
    **{
        f"if-{name}.end": _row(
            f"Goes on after the next else, unless BX {RELATIONS[relation]} CX",
            relation | TO_ELSE, BX, NAMED, PARTNER,
        )
        for name, relation in (("less", LESS), ("n-equ", UNEQUAL), (">=", AT_LEAST))
    },
    **{
        f"if-{a}!={b}": _if(f"{a}X is not {b}X", UNEQUAL, NO_NOP, *_PAIRS[a + b])
        for a, b in (("A", "B"), ("A", "C"), ("B", "C"))
    },
    **{
        f"if-{name}-X": _if(
            f"BX {RELATIONS[relation]} 1; or -1, 2 or 4 after a nop",
            relation, NOPS + 1, BX, CHOSEN,
        )
        for name, relation in (("grt", GREATER), ("equ", EQUAL))
    },
    **{
        f"if-p-{share}": _if(
            f"a chance of {share} comes up",
            BY_CHANCE, NO_NOP, CONSTANT, constant=int(float(share) * 1000),
        )
        for share in ("0.125", "0.25", "0.50", "0.75")
    },
    "if-bit-1": _if("BX is odd", AT_LEAST | BY_ONES, BX, NAMED, constant=1),
    **{
        f"if-{name}{suffix}": _if(text + which, relation | BY_ONES, BX, *operands, constant=mask)
        for name, text, relation, operands in (
            ("cons", "BX has at least as many 1s as 0s", AT_LEAST, [NAMED]),
            ("less-cons", "BX has fewer 1s than CX", LESS, [NAMED, SECOND]),
        )
        for suffix, which, mask in (("", "", ALL_32), ("-24", " in the lowest 24 bits", LOW_24))
    },
    "skip": _row("Skips the next instruction", 0, NO_NOP, CONSTANT),
    "else": _row("Does as skip, since Avida never finds an end-if", 0, NO_NOP, CONSTANT),
}  # fmt: skip


@inline
def _value(cpu: Record, operand: int, named: int, second: int, constant: int) -> int:
    if operand == CONSTANT:
        return constant
    if operand == CHOSEN:
        return _CHOICES[min(named, NOPS)]
    if operand == STACK:
        return pop(cpu)
    if operand == SIZE:
        return widen(cpu.size)
    if operand == AGE:
        return age_of(cpu)
    return widen(cpu.registers[_register(operand, named, second)])


@inline
def _register(operand: int, named: int, second: int) -> int:
    return operand if operand < NOPS else named if operand == NAMED else second


@inline
def _operands(cpu: Record, tape: Array, rules: Record, ip: int) -> tuple[int, int, int, int]:
    """Return the last site used, the two values, and the register for a result."""
    row = variant_of(tape, rules, ip)
    named, left, right = row >> 8 & 15, row >> 12 & 15, row >> 16 & 15
    if named != NO_NOP:
        ip, named = modified(cpu, tape, rules, ip, named)
    second = (named + 1) % NOPS
    if SECOND in (left, right):
        ip, second = modified(cpu, tape, rules, ip, second)
    values = (
        _value(cpu, left, named, second, row >> 32),
        _value(cpu, right, named, second, row >> 32),
    )
    return ip, values[0], values[1], _register(row >> 20 & 15, named, second)


@inline
def ones_in(value: int, mask: int) -> int:
    return count_ones(value & mask & 0xFFFFFFFF)


@inline
def half_of(mask: int) -> int:
    return (ones_in(mask, mask) + 1) // 2


@inline
def relation_of(left: int, right: int) -> int:
    return LESS if left < right else EQUAL if left == right else GREATER


@inline
def result_of(does: int, left: int, right: int) -> int:
    bit = 1 << max(right, 0) % 32
    if does == OVER:
        return over(left, right)
    if does == MODULO:
        return remainder(left, right)
    if does == ROOT:
        return int(math.sqrt(left))
    if does == MAJORITY:
        return widen(ones_in(left, right) >= half_of(right))
    if does in (SET_BIT, CLEAR_BIT):
        return left | bit if does == SET_BIT else left & ~bit
    if does == TIMES:
        return left * right
    return (left, left | right, ~(left | right), left & right, left ^ right)[does]


@called("maths", _MATHS, only_numbers=True)
@called("store", _MOVES, only_numbers=True)
def _calculate(cpu: Record, tape: Array, counts: Array, rules: Record, begun: int) -> int:
    row = variant_of(tape, rules, begun)
    does, (ip, left, right, into) = row & 255, _operands(cpu, tape, rules, begun)
    if does in (SWAP, SORT):
        if does == SWAP or left > right:
            cpu.registers[into], cpu.registers[row >> 12 & 15] = left, right
    elif (does in (OVER, MODULO) and right == 0) or (does == ROOT and left < 0):
        cpu.new_errors += 1
        fail(tape, counts, rules, begun)
    elif does == OVER and left == -(2**31) and right == -1:
        cpu.new_errors += 1
    elif row >> 20 & 15 == STACK:
        push(cpu, left)
    else:
        cpu.registers[into] = result_of(does, left, right)
    return ip


@called("flow", _CONDITIONS)
def _test(cpu: Record, tape: Array, counts: Array, rules: Record, ip: int) -> int:
    row = variant_of(tape, rules, ip)
    ip, left, right, _ = _operands(cpu, tape, rules, ip)
    if row & BY_ONES:
        is_alone = row >> 16 & 15 == CONSTANT
        left, right = (
            ones_in(left, row >> 32),
            half_of(right) if is_alone else ones_in(right, row >> 32),
        )
    holds = row & relation_of(left, right) != 0
    if holds or (row & BY_CHANCE and chance(cpu, left / 1000)):
        return ip
    return to_else(cpu, tape, rules, ip) if row & TO_ELSE else following(ip, widen(cpu.size))


@called("store", {"flip-stk": "Turns the stack upside down"}, only_numbers=True)
def _flip_stack(cpu: Record, tape: Array, counts: Array, rules: Record, ip: int) -> int:
    stack, top = cpu.stacks[cpu.active_stack], widen(cpu.stack_tops[cpu.active_stack])
    for depth in range(STACK_DEPTH // 2):
        high, low = (top - depth) % STACK_DEPTH, (top + 1 + depth) % STACK_DEPTH
        stack[high], stack[low] = stack[low], stack[high]
    return ip


@called("store", {"reset": "Sets the registers and the stack to 0"}, only_numbers=True)
def _reset(cpu: Record, tape: Array, counts: Array, rules: Record, ip: int) -> int:
    for register in range(NOPS):
        cpu.registers[register] = 0
    for _ in range(STACK_DEPTH):
        pop(cpu)
    return ip


_DIGITS, _GREY, _ADDITIVE, _FIBONACCI, _POLYNOMIAL = range(5)


@called("maths", {
    "set-num": ("Reads its label into BX, as a number in base 3", _DIGITS),
    "val-dir": ("Reads its label into BX, as a number in base 3", _DIGITS),
    "val-grey": ("Reads its label into BX, as a Gray code", _GREY),
    "val-add-p": ("Reads its label into BX, as a sum over its nops and their places", _ADDITIVE),
    "val-fib": ("Reads its label into BX, as a sum of Fibonacci numbers", _FIBONACCI),
    "val-poly-c": ("Reads its label into BX, as a sum of powers of pairs of nops", _POLYNOMIAL),
})  # fmt: skip
def _read_number(cpu: Record, tape: Array, counts: Array, rules: Record, ip: int) -> int:
    way, (label, length) = variant_of(tape, rules, ip), read_label(cpu, tape, rules, ip)
    total, is_mirrored, small, large, earlier = 0.0, False, 1, 2, 0
    for place in range(length):
        digit = from_end(label, length - 1 - place)
        if way == _ADDITIVE:
            total += (
                (digit + 1.0) ** (0.4 * (length - 1)) + 0.3 * place * (length - 1) + 0.45 * place
            )
        elif way == _FIBONACCI:
            total += (0, small, large)[digit]
            small = large = small + large
        elif way == _POLYNOMIAL and (place % 2 or place == length - 1):
            total += float(NOPS * digit + earlier if place % 2 else digit) ** (place // 2 + 1)
        elif way != _POLYNOMIAL:
            total = NOPS * total + (NOPS - 1 - digit if is_mirrored else digit)
            is_mirrored ^= way == _GREY and digit == 1
        earlier = digit
    cpu.registers[BX] = int(total + 0.5)
    return ip + length
