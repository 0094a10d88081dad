"""Promoters: execution begins at each active one in turn, and the sites before it are its code."""

from alifelab.core.errors import AlifelabError
from alifelab.core.kernels import Array, Record, inline, routine, widen
from alifelab.core.machine import count_ones
from alifelab.worlds.avida.hardware.heads.declaring import alias, called, modified, variant_of
from alifelab.worlds.avida.hardware.heads.exchanges import renew_inputs
from alifelab.worlds.avida.hardware.heads.extension import (
    MAX_PROMOTERS,
    TO_TERMINATE,
    extended,
    promoter_at,
)
from alifelab.worlds.avida.hardware.heads.operations import following
from alifelab.worlds.avida.hardware.tape import letter
from alifelab.worlds.avida.model.cpu import BX, IP, NOPS, STACK_DEPTH

FROM_START, DIES, STOPS = range(3)  # NO_ACTIVE_PROMOTER_EFFECT
NONE_ACTIVE = -1
_TOO_MANY = f"an organism has over {MAX_PROMOTERS} promoters, which is the limit"

alias("promoter", "nop-X", "Marks where execution may begin")


@routine
def code_from(cpu: Record, tape: Array, rules: Record, position: int, step: int, bits: int) -> int:
    """Join the codes of the sites from there on. Going back, the first site's bits come last."""
    width, code = rules.heads.INST_CODE_LENGTH, 0
    for bit in range(bits):
        own = rules.inst_codes[letter(tape, (position + step * (bit // width)) % cpu.size)]
        if step < 0:
            code |= (own >> bit % width & 1) << bit
        else:
            code = code << 1 | own >> width - 1 - bit % width & 1
    return code


@routine
def _list_promoters(cpu: Record, tape: Array, rules: Record) -> None:
    for position in range(cpu.size):
        if letter(tape, position) == rules.promoter_letter:
            if cpu.promoter_count == MAX_PROMOTERS:
                raise AlifelabError(_TOO_MANY)
            found = promoter_at(cpu, rules, widen(cpu.promoter_count))
            found.site, found.regulation = position, 0
            found.code = code_from(
                cpu, tape, rules, position - 1, -1, rules.heads.PROMOTER_CODE_SIZE
            )
            cpu.promoter_count += 1


@inline
def find_promoters(cpu: Record, tape: Array, rules: Record) -> None:
    cpu.promoter, cpu.promoter_offset, cpu.promoter_count = NONE_ACTIVE, 0, 0
    if rules.heads.PROMOTERS_ENABLED:
        _list_promoters(cpu, tape, rules)


@inline
def _is_active(cpu: Record, rules: Record) -> bool:
    promoter, settings, ones = promoter_at(cpu, rules, widen(cpu.promoter)), rules.heads, 0
    for bit in range(cpu.promoter_offset, cpu.promoter_offset + settings.PROMOTER_EXE_LENGTH):
        ones += (promoter.code ^ promoter.regulation) >> bit % settings.PROMOTER_CODE_SIZE & 1
    return ones >= settings.PROMOTER_EXE_THRESHOLD


@inline
def find_next(cpu: Record, rules: Record) -> bool:
    """Each round of the promoters looks at the next few bits of their codes."""
    window, size = rules.heads.PROMOTER_EXE_LENGTH, rules.heads.PROMOTER_CODE_SIZE
    first, first_offset = cpu.promoter, cpu.promoter_offset
    for _ in range(cpu.promoter_count * (size // window + 2)):
        cpu.promoter += 1
        if cpu.promoter == cpu.promoter_count:
            offset = cpu.promoter_offset + window
            cpu.promoter, cpu.promoter_offset = 0, offset * (offset + window <= size)
        if _is_active(cpu, rules):
            return True
        if cpu.promoter == first and cpu.promoter_offset == first_offset:
            break
        first = max(first, 0)
    return False


@routine
def terminate(cpu: Record, rules: Record) -> None:
    """Put the instruction pointer after the next active promoter."""
    if rules.heads.TERMINATION_RESETS:
        for head in range(4):
            cpu.heads[head] = cpu.registers[head % NOPS] = 0
        for depth in range(STACK_DEPTH):
            cpu.stacks[0, depth] = 0
        cpu.stack_tops[0] = cpu.active_stack = cpu.active_head = cpu.copied_label = 0
        renew_inputs(cpu, rules)
    cpu.executed_since_promoter = 0
    if find_next(cpu, rules):
        promoter = promoter_at(cpu, rules, widen(cpu.promoter))
        cpu.heads[IP] = (promoter.site + 1) % cpu.size
        if rules.heads.PROMOTER_TO_REGISTER:
            cpu.registers[BX] = promoter.code
    elif rules.heads.NO_ACTIVE_PROMOTER_EFFECT == DIES:
        cpu.is_doomed = True
    else:
        cpu.promoter, cpu.heads[IP], cpu.registers[BX] = NONE_ACTIVE, 0, 0


@called(
    "flow", {"terminate": "Goes on at the next active promoter"}, extends_cpu=True, is_private=False
)
def _terminate(cpu: Record, tape: Array, counts: Array, rules: Record, ip: int) -> int:
    extended(cpu).stage = TO_TERMINATE
    return ip - 1


@inline
def regulate(cpu: Record, rules: Record, bits: int, like: int, is_choosy: bool) -> None:
    window = rules.heads.PROMOTER_EXE_LENGTH
    for number in range(cpu.promoter_count):
        promoter = promoter_at(cpu, rules, number)
        if not is_choosy or count_ones(~(promoter.code ^ like) & (1 << window) - 1) >= window // 2:
            promoter.regulation = bits


@called("flow", {
    "regulate": "Flips the bits of every promoter's code that are 1 in BX",
    "regulate-sp": ("Does that to the promoters whose codes are like CX", 1),
}, extends_cpu=True)  # fmt: skip
def _regulate(cpu: Record, tape: Array, counts: Array, rules: Record, ip: int) -> int:
    is_choosy = variant_of(tape, rules, ip) != 0
    ip, named = modified(cpu, tape, rules, ip, widen(BX))
    second = following(named, widen(NOPS))
    if is_choosy:
        ip, second = modified(cpu, tape, rules, ip, second)
    regulate(
        extended(cpu), rules, widen(cpu.registers[named]), widen(cpu.registers[second]), is_choosy
    )
    return ip


@called("maths", {
    "numberate": ("Puts in BX the codes of the instructions that follow", 32),
    "numberate-24": ("Puts in BX 24 bits of those codes", 24),
})  # fmt: skip
def _numberate(cpu: Record, tape: Array, counts: Array, rules: Record, ip: int) -> int:
    bits = variant_of(tape, rules, ip)
    ip, named = modified(cpu, tape, rules, ip, widen(BX))
    cpu.registers[named] = code_from(cpu, tape, rules, ip + 1, 1, bits)
    return ip
