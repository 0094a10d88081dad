"""Allocating, copying and dividing."""

from alifelab.core.kernels import Array, Record, inline, routine, widen
from alifelab.core.streams import NEVER, below, chance
from alifelab.worlds.avida.hardware.experimental.declaring import called, head_place, modified
from alifelab.worlds.avida.hardware.experimental.labels import note_copied
from alifelab.worlds.avida.hardware.experimental.layout import (
    MEASURED,
    REGISTERS,
    this_thread,
    thread_at,
)
from alifelab.worlds.avida.hardware.experimental.registers import put
from alifelab.worlds.avida.hardware.heads.declaring import fail, variant_of
from alifelab.worlds.avida.hardware.heads.dividing import ALLOWED, ready_to_repro, try_to_divide
from alifelab.worlds.avida.hardware.heads.operations import (
    allocate,
    can_allocate,
    largest_allocation,
    write_copy,
)
from alifelab.worlds.avida.hardware.lifecycle import count_instruction, rates_of, wrap
from alifelab.worlds.avida.hardware.mutation import (
    ANY_CHANGE,
    DELETION,
    EVERY_KIND,
    INSERTION,
    SLIP,
    UNCHANGED,
    miscopy,
    misread,
    random_letter,
)
from alifelab.worlds.avida.hardware.tape import EXECUTED_FLAGS, count_flags, letter
from alifelab.worlds.avida.model.cpu import ALONE, AX, BY_REPRO, DIVIDED, IP, READ, WRITE


@called("breed", {"h-alloc": "Makes room for an offspring, and puts its old size in AX"})
def _allocate(cpu: Record, tape: Array, counts: Array, rules: Record, begun: int) -> int:
    ip, register = modified(cpu, tape, rules, begun, AX)
    size, extra = widen(cpu.size), largest_allocation(cpu, rules)
    if can_allocate(cpu, rules, extra):
        allocate(cpu, tape, rules, extra)
        put(cpu, register, size, 0)
    else:
        fail(tape, counts, rules, begun)
        cpu.new_errors += 1
    return ip


@inline
def _place_of(cpu: Record, ip: int, head: int) -> int:
    return wrap(head_place(cpu, ip, head), widen(cpu.size))


@inline
def _step_on(cpu: Record, ip: int, head: int, place: int) -> int:
    """Put a head after that place, and return the instruction pointer."""
    place = wrap(place + 1, widen(cpu.size))
    if head != IP:
        this_thread(cpu).heads[head] = place
    return place if head == IP else wrap(ip, widen(cpu.size))


@inline
def _write(cpu: Record, tape: Array, rules: Record, place: int, copied: int, kinds: int) -> None:
    write_copy(tape, place, copied)
    cpu.true_copies_left -= 1
    if cpu.true_copies_left < 0:
        miscopy(cpu, tape, rules, place, kinds, 1.0)


@called("breed", {"h-copy": "Copies from the read head to the write head, and moves both on"})
def _copy(cpu: Record, tape: Array, counts: Array, rules: Record, ip: int) -> int:
    source, target = _place_of(cpu, ip, READ), _place_of(cpu, ip, WRITE)
    note_copied(this_thread(cpu), rules, letter(tape, source))
    cpu.heads[READ] = source  # Which a slip moves.
    _write(cpu, tape, rules, target, letter(tape, source), widen(EVERY_KIND))
    _step_on(cpu, ip, READ, widen(cpu.heads[READ]))
    return _step_on(cpu, ip, WRITE, target)


@called("breed", {
    "h-reqd": ("Puts the number of the instruction at the read head in AX, and moves on", READ),
    "h-write": ("Writes instruction number AX at the write head, and moves that on", WRITE),
})  # fmt: skip
def _read_or_write(cpu: Record, tape: Array, counts: Array, rules: Record, ip: int) -> int:
    usual_head, thread = variant_of(tape, rules, ip), this_thread(cpu)
    ip, head = modified(cpu, tape, rules, ip, usual_head)
    ip, register = modified(cpu, tape, rules, ip, AX)
    place, number = _place_of(cpu, ip, head), widen(thread.values[register])
    if usual_head == WRITE:
        kinds = INSERTION | DELETION | ANY_CHANGE | SLIP * rules.SLIP_COPY_MODE
        _write(cpu, tape, rules, place, number * (0 <= number < rules.instruction_count), kinds)
        return _step_on(cpu, ip, head, place)
    rates, number = rules.rate_sets[rates_of(cpu, rules)], letter(tape, place)
    is_live = cpu.cell >= 0 or cpu.true_copies_left < NEVER // 2  # Nothing mutates in a trial.
    if is_live and chance(cpu, rates.COPY_MUT_PROB):
        number = random_letter(cpu, rules, tape, cpu.size)
    if is_live and not rules.SLIP_COPY_MODE and chance(cpu, rates.COPY_SLIP_PROB):
        place = below(cpu, widen(cpu.size))
    put(cpu, register, number, 0)
    note_copied(thread, rules, number)
    return _step_on(cpu, ip, head, place)


@inline
def wrap_heads(cpu: Record) -> None:
    for number in range(cpu.thread_count):
        heads = thread_at(cpu, number).heads
        for head in range(REGISTERS):
            heads[head] = wrap(widen(heads[head]), widen(cpu.size))


@routine
def try_to_repro(cpu: Record, tape: Array, counts: Array, rules: Record) -> bool:
    """The offspring is a copy of its whole memory, which is put after that to be split off."""
    size, length = widen(cpu.size), widen(cpu.genome_size)
    if cpu.bonus >= rules.REQUIRED_BONUS:  # Avida notes this before it judges.
        cpu.executed_size = count_flags(tape, 0, size, EXECUTED_FLAGS)
    if (
        try_to_divide(cpu, tape, counts, rules, cpu.time_used, length, length + size, True)
        != ALLOWED
    ):
        ready_to_repro(cpu, tape, rules)
        return False
    offspring = tape[size:]
    for position in range(size):
        offspring[position] = letter(tape, position)
    position = max(cpu.true_copies_left, 0)
    while position < size:
        cpu.true_copies_left = -1
        wrong = misread(cpu, tape, rules, False)
        if wrong != UNCHANGED:
            offspring[position] = wrong
        position += 1 + max(cpu.true_copies_left, 0)
    cpu.true_copies_left = position - size
    cpu.size, cpu.offspring_start, cpu.offspring_copied_size = 2 * size, size, length
    cpu.divide_variant = BY_REPRO
    return True


@called("breed", {"repro": ("Makes a whole offspring at once", 1)}, is_private=False)
@called("breed", {
    "h-divide": "Splits off what lies between the read and write heads, as an offspring",
}, is_private=False, mating=ALONE)  # fmt: skip
def _divide(cpu: Record, tape: Array, counts: Array, rules: Record, ip: int) -> int:
    which, heads = letter(tape, ip), this_thread(cpu).heads
    cpu.mating, cpu.divide_variant = rules.matings[which] or cpu.mating, 0
    if rules.variants[which]:
        before, is_allowed = cpu.executed_size, try_to_repro(cpu, tape, counts, rules)
        if cpu.executed_size != before and cpu.cell >= 0:
            rules.call.outcome = MEASURED
    else:
        wrap_heads(cpu)
        start, end = widen(heads[READ]), widen(heads[WRITE] if heads[WRITE] else cpu.size)
        verdict = try_to_divide(cpu, tape, counts, rules, cpu.time_used, start, end, False)
        is_allowed = verdict == ALLOWED
    if is_allowed:
        rules.call.outcome = DIVIDED
    else:
        count_instruction(counts, rules, which, widen(-1))
    return wrap(ip, widen(cpu.size))


@called("breed", {"die": "Ends its life"}, is_private=False)
def _die(cpu: Record, tape: Array, counts: Array, rules: Record, ip: int) -> int:
    cpu.is_doomed = True
    return ip
