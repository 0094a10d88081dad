"""A shortcut around the interpreter, for organisms that are run in place.

Entering the interpreter costs as much as several cycles. It is not needed to arrive at a shared
instruction that has no cost, nor to find that one is next. A copy that is listing its outputs also
goes on past instructions that only add to a tally.
"""

from alifelab.core.kernels import Array, Record, call_at, inline, routine, widen
from alifelab.core.machine import WORD, set_word, word_at
from alifelab.core.structs import struct_at, struct_type
from alifelab.worlds.avida.environment.listing import (
    FIRST_TALLY,
    NO_TALLY,
    has_room_in_queue,
    queue_output,
)
from alifelab.worlds.avida.hardware.heads.declaring import nop_at
from alifelab.worlds.avida.hardware.heads.interpreter import finish_shared
from alifelab.worlds.avida.hardware.lifecycle import count_instruction
from alifelab.worlds.avida.hardware.tape import letter, mark_executed
from alifelab.worlds.avida.model.cpu import AT_SHARED, BX, IP, NOPS, RUNNING, SHARED
from alifelab.worlds.avida.population.state import State

_STATE = struct_type(State)


@inline
def _is_at_shared(cpu: Record, tape: Array, rules: Record) -> bool:
    ip = widen(cpu.heads[IP])
    return bool(ip < cpu.size and rules.opcodes[letter(tape, ip)] == SHARED)


@inline
def _begin_shared(cpu: Record, tape: Array, counts: Array, rules: Record) -> None:
    ip, cpu.time_used = widen(cpu.heads[IP]), cpu.time_used + 1
    mark_executed(tape, ip)
    count_instruction(counts, rules, letter(tape, ip), widen(1))


@inline
def _need_not_wait(cpu: Record, tape: Array, rules: Record) -> bool:
    ip = widen(cpu.heads[IP])
    which = letter(tape, ip)
    if not rules.privacy_tests[which]:
        return False
    nop = nop_at(cpu, tape, rules, ip + 1)
    operand = widen(cpu.registers[BX if nop == NOPS else nop])
    return call_at(rules.privacy_tests[which], cpu, rules, which, operand) != 0


@inline
def _rehearse(cpu: Record, tape: Array, counts: Array, rules: Record) -> bool:
    """Finish a shared instruction as the test CPU would, but with the organism's traits.

    Return whether it only added 1 to a tally, or not even that. Say which in `triggering_table`.
    """
    cell = cpu.cell
    traits = struct_at(rules.world, _STATE).traits[cell]
    for offset in range(0, rules.trait_size, WORD):
        set_word(rules.lone_traits, offset, word_at(traits, offset))
    for offset in range(0, rules.tally_size, WORD):
        set_word(rules.lone_tallies, offset, 0)
    cpu.cell = -1
    finish_shared(cpu, tape, counts, rules)
    cpu.cell, changes, added, rules.triggering_table = cell, 0, 0, NO_TALLY
    for offset in range(0, rules.trait_size, WORD):
        changes |= word_at(rules.lone_traits, offset) ^ word_at(traits, offset)
    for offset in range(0, rules.tally_size, WORD):
        if word_at(rules.lone_tallies, offset):
            added += 1 + (word_at(rules.lone_tallies, offset) != 1)
            rules.triggering_table = FIRST_TALLY - offset // WORD
    return changes == 0 and added <= 1


@inline
def _queue_tally(cpu: Record, tape: Array, counts: Array, rules: Record) -> bool:
    """Go past the shared instruction at which a copy has stopped, if that can be queued."""
    ip, rng = cpu.heads[IP], cpu.rng
    if not (rules.only_tallies[letter(tape, ip)] and has_room_in_queue(cpu, rules)):
        return False
    if not _rehearse(cpu, tape, counts, rules):
        cpu.heads[IP], cpu.rng = ip, rng
        return False
    queue_output(cpu, rules)
    return True


@routine
def _run_past_tallies(cpu: Record, tape: Array, counts: Array, rules: Record, end: int) -> int:
    outcome = call_at(rules.interpreter, cpu, tape, counts, rules, end - cpu.time_used)
    while outcome == AT_SHARED and _queue_tally(cpu, tape, counts, rules):
        if cpu.time_used < end and _is_at_shared(cpu, tape, rules):
            _begin_shared(cpu, tape, counts, rules)
        else:
            outcome = call_at(rules.interpreter, cpu, tape, counts, rules, end - cpu.time_used)
    return outcome


def run_among_others(cpu: Record, tape: Array, counts: Array, rules: Record, cycles: int) -> int:
    end = min(cpu.time_used + cycles, cpu.lifespan)
    if rules.queues_until:
        return _run_past_tallies(cpu, tape, counts, rules, end)
    if not rules.only_private:
        is_last = cpu.time_used + 1 == end and not rules.trace.is_wanted
        if is_last and _is_at_shared(cpu, tape, rules):
            _begin_shared(cpu, tape, counts, rules)
            return AT_SHARED
        return call_at(rules.interpreter, cpu, tape, counts, rules, cycles)
    while True:
        if not _is_at_shared(cpu, tape, rules):
            call_at(rules.interpreter, cpu, tape, counts, rules, end - cpu.time_used)
        if not (cpu.time_used < end and _is_at_shared(cpu, tape, rules)):
            return RUNNING
        if not _need_not_wait(cpu, tape, rules):
            return RUNNING
        _begin_shared(cpu, tape, counts, rules)
        finish_shared(cpu, tape, counts, rules)
