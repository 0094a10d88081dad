"""A shortcut around the interpreter, for organisms that are run in place.

Entering the interpreter costs as much as several cycles. It is not needed to arrive at a shared
instruction that has no cost, nor to find that one is next.
"""

from alifelab.core.kernels import Array, Record, call_at, inline, widen
from alifelab.worlds.avida.hardware.heads.declaring import nop_at
from alifelab.worlds.avida.hardware.heads.interpreter import finish_shared
from alifelab.worlds.avida.hardware.lifecycle import count_instruction
from alifelab.worlds.avida.hardware.tape import letter, mark_executed
from alifelab.worlds.avida.model.cpu import AT_SHARED, BX, IP, NOPS, RUNNING, SHARED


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


def run_among_others(cpu: Record, tape: Array, counts: Array, rules: Record, cycles: int) -> int:
    end = min(cpu.time_used + cycles, cpu.lifespan)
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
