"""Further ways to allocate, copy, divide, mutate and die."""

import string

from alifelab.core.kernels import Array, Record, inline, widen
from alifelab.core.streams import NEVER, below, binomial, chance
from alifelab.worlds.avida.environment.notes import last_reaction, note_wear
from alifelab.worlds.avida.environment.state_grids import forget_trail
from alifelab.worlds.avida.hardware.heads.declaring import alias, called, fail, modified, variant_of
from alifelab.worlds.avida.hardware.heads.dividing import ALLOWED, RESET, try_to_divide
from alifelab.worlds.avida.hardware.heads.extension import TO_REPRO, extended
from alifelab.worlds.avida.hardware.heads.labels import after_copying
from alifelab.worlds.avida.hardware.heads.operations import (
    allocate,
    can_allocate,
    following,
    largest_allocation,
    write_copy,
)
from alifelab.worlds.avida.hardware.lifecycle import (
    draw_next_copy_mutation,
    rates_of,
    reset_hardware,
    resize_memory,
    wrap,
)
from alifelab.worlds.avida.hardware.mutation import (
    ANY_CHANGE,
    DELETION,
    EVERY_KIND,
    INSERTION,
    SLIP,
    miscopy,
    random_letter,
    scatter,
)
from alifelab.worlds.avida.hardware.tape import letter
from alifelab.worlds.avida.model.cpu import (
    AX,
    BX,
    DIVIDED,
    HAS_RESET,
    IP,
    MAX_MEMORY,
    MULTIPLIERS,
    READ,
    RESAMPLING,
    RUNNING,
    WRITE,
)

for _letter in string.ascii_uppercase:
    alias(f"repro-{_letter}", "repro")
for _number, _factor in enumerate(MULTIPLIERS):
    alias(
        f"h-divide{_factor:g}",
        "h-divide",
        f"Divides, with the DIV_ rates divided by {_factor:g}",
        _number,
    )
for _name, _plain, _most in (
    ("divideRS", "divide", 0), ("h-divideRS", "h-divide", 0), ("h-divide1RS", "h-divide", 1),
    ("h-divide2RS", "h-divide", 2),
):  # fmt: skip
    _meaning = "Divides, and mutates again an offspring that would be reverted"
    alias(_name, _plain, _meaning + f", by at most {_most}" * bool(_most), RESAMPLING + _most)


@called("breed", {
    "c-alloc": "Doubles its memory",
    "h-alloc-mw": ("Makes room for an offspring, and puts the write head there", 1),
})  # fmt: skip
def _allocate(cpu: Record, tape: Array, counts: Array, rules: Record, ip: int) -> int:
    has_heads, size, first = variant_of(tape, rules, ip), widen(cpu.size), cpu.registers[AX]
    extra = largest_allocation(cpu, rules) if has_heads else size
    if not can_allocate(cpu, rules, extra):
        cpu.new_errors += 1
        fail(tape, counts, rules, ip)
        return ip
    allocate(cpu, tape, rules, extra)
    if has_heads:
        cpu.heads[WRITE] = size
    else:
        cpu.registers[AX] = first
    return ip


@called("breed", {"c-divide": "Splits off the second half of its memory"}, is_private=False)
def _halve(cpu: Record, tape: Array, counts: Array, rules: Record, ip: int) -> int:
    size = widen(cpu.size)
    verdict = try_to_divide(cpu, tape, counts, rules, cpu.time_used, size // 2, size, False)
    if verdict == ALLOWED:
        rules.call.outcome, cpu.divide_variant = DIVIDED, 0
    else:
        fail(tape, counts, rules, ip)
    return -1 if verdict == RESET else ip


@inline
def _write(
    cpu: Record, tape: Array, rules: Record, head: int, copied: int, kinds: int, share: float
) -> None:
    write_copy(tape, widen(cpu.heads[head]), copied)
    cpu.true_copies_left -= 1
    if cpu.true_copies_left < 0:
        miscopy(cpu, tape, rules, widen(cpu.heads[head]), kinds, share)
    cpu.heads[head] = following(widen(cpu.heads[head]), widen(cpu.size))


@called("breed", {
    f"h-copy{factor}": (f"Copies as h-copy does, with 1/{factor} of its errors", factor)
    for factor in range(2, 11)
})  # fmt: skip
def _copy_with_care(cpu: Record, tape: Array, counts: Array, rules: Record, ip: int) -> int:
    copied = letter(tape, widen(cpu.heads[READ]))
    cpu.copied_label = after_copying(cpu.copied_label, copied)
    _write(
        cpu, tape, rules, widen(WRITE), copied, widen(EVERY_KIND), 1 / variant_of(tape, rules, ip)
    )
    cpu.heads[READ] = following(widen(cpu.heads[READ]), widen(cpu.size))
    return ip


@called(
    "breed",
    {"h-read": "Puts in BX the number of the instruction at the read head, and moves that on"},
)
def _read(cpu: Record, tape: Array, counts: Array, rules: Record, ip: int) -> int:
    cpu.heads[IP], head = modified(cpu, tape, rules, ip, widen(READ))
    rates, place = rules.rate_sets[rates_of(cpu, rules)], widen(cpu.heads[head])
    is_live = cpu.cell >= 0 or cpu.true_copies_left < NEVER // 2  # Nothing mutates in a trial.
    number = letter(tape, place)
    if is_live and chance(cpu, rates.COPY_MUT_PROB):
        number = random_letter(cpu, rules, tape, cpu.size)
    if is_live and not rules.SLIP_COPY_MODE and chance(cpu, rates.COPY_SLIP_PROB):
        place = below(cpu, widen(cpu.size))
    cpu.registers[BX], cpu.copied_label = number, after_copying(cpu.copied_label, number)
    cpu.heads[head] = following(place, widen(cpu.size))
    return widen(cpu.heads[IP])


@called("breed", {"h-write": "Writes instruction number BX at the write head, and moves that on"})
def _write_number(cpu: Record, tape: Array, counts: Array, rules: Record, ip: int) -> int:
    cpu.heads[IP], head = modified(cpu, tape, rules, ip, widen(WRITE))
    number = widen(cpu.registers[BX])
    kinds = INSERTION | DELETION | ANY_CHANGE | SLIP * rules.SLIP_COPY_MODE
    _write(
        cpu, tape, rules, head, number if 0 <= number < rules.instruction_count else 0, kinds, 1.0
    )
    return widen(cpu.heads[IP])


@called("breed", {
    "set-cmut": "Sets its own rate of copy mutations to BX in 10,000",
    "mod-cmut": ("Adds BX in 10,000 to that rate", 1),
})  # fmt: skip
def _set_copy_rate(cpu: Record, tape: Array, counts: Array, rules: Record, ip: int) -> int:
    adds = variant_of(tape, rules, ip)
    ip, named = modified(cpu, tape, rules, ip, widen(BX))
    rate = max(cpu.registers[named], 1) / 10_000
    if adds:
        rate = cpu.copy_rate or rules.rate_sets[cpu.rates].COPY_MUT_PROB * (cpu.cell >= 0)
        rate += cpu.registers[named] / 10_000
    if rate > _LEAST_RATE:
        cpu.copy_rate = rate
        draw_next_copy_mutation(cpu, rules)
    return ip


_LEAST_RATE = 1e-9  # Below this is what rounding leaves of 0.


@inline
def _point_mutate(
    cpu: Record, tape: Array, counts: Array, rules: Record, ip: int, rate: float
) -> int:
    """The rate is of substitutions, in place of POINT_MUT_PROB unless it is 0."""
    rates, size, in_world = rules.rate_sets[cpu.rates], widen(cpu.size), cpu.cell >= 0
    substitutions = binomial(
        cpu, size, min(rate, 1.0) if rate > 0 else rates.POINT_MUT_PROB * in_world
    )
    room = max(min(rules.MAX_GENOME_SIZE, MAX_MEMORY) - size, 0)
    insertions = min(binomial(cpu, size, rates.POINT_INS_PROB * in_world), room)
    deletions = binomial(cpu, size + insertions, rates.POINT_DEL_PROB * in_world)
    deletions = min(deletions, size + insertions - max(rules.MIN_GENOME_SIZE, 1))
    resize_memory(cpu, rules, scatter(cpu, rules, tape, size, substitutions, insertions, deletions))
    note_wear(counts, rules, widen(0), substitutions + insertions + max(deletions, 0))
    return wrap(ip, widen(cpu.size))


@called(
    "breed",
    {"point-mut": "Mutates its own memory, or else pays to avoid that"},
    extends_cpu=True,
    is_private=False,
)
def _mutate_or_repair(cpu: Record, tape: Array, counts: Array, rules: Record, ip: int) -> int:
    if rules.heads.POINT_MUT_REPAIR_START:
        extended(cpu).stall = min(extended(cpu).stall + rules.heads.INST_POINT_REPAIR_COST, 2**30)
        note_wear(counts, rules, rules.heads.INST_POINT_REPAIR_COST, widen(0))
        return ip
    return _point_mutate(cpu, tape, counts, rules, ip, rules.heads.INST_POINT_MUT_PROB)


@called("breed", {
    "varying-point-mut": "Mutates its own memory, the more the later its last reaction is listed",
}, is_private=False)  # fmt: skip
def _mutate_by_task(cpu: Record, tape: Array, counts: Array, rules: Record, ip: int) -> int:
    last, rate = last_reaction(counts, rules), rules.heads.INST_POINT_MUT_PROB
    if last < 0:
        return ip
    return _point_mutate(
        cpu, tape, counts, rules, ip, rate * rules.heads.INST_POINT_MUT_SLOPE * last
    )


@called("breed", {
    "cond-repro": "Does as repro, if its last reaction was the first that is listed",
}, extends_cpu=True, is_private=False)  # fmt: skip
def _repro_after_task(cpu: Record, tape: Array, counts: Array, rules: Record, ip: int) -> int:
    if last_reaction(counts, rules) == 0:
        extended(cpu).stage = TO_REPRO
    else:
        fail(tape, counts, rules, ip)
    return ip


@called(
    "other", {"hard-reset": "Starts the CPU afresh, with the memory that it has"}, is_private=False
)
def _start_afresh(cpu: Record, tape: Array, counts: Array, rules: Record, ip: int) -> int:
    reset_hardware(cpu)
    forget_trail(counts, rules)
    rules.call.has_reset = True
    if rules.stops_at_reset:
        rules.call.outcome = HAS_RESET
    return -1


@called("other", {"sterilize": "Makes it unable to divide"})
def _sterilize(cpu: Record, tape: Array, counts: Array, rules: Record, ip: int) -> int:
    cpu.fertile = 0
    return ip


@called("other", {"poison": "Takes a share of its bonus"}, only_numbers=True, uses_bonus=True)
def _poison(cpu: Record, tape: Array, counts: Array, rules: Record, ip: int) -> int:
    cpu.bonus *= 1 - rules.heads.POISON_PENALTY
    return ip


@called("other", {"die": "Dies"}, is_private=False)
def _die(cpu: Record, tape: Array, counts: Array, rules: Record, ip: int) -> int:
    cpu.lifespan, rules.call.outcome = cpu.time_used, RUNNING
    return ip
