"""Following the experimental CPU turn by turn, as hardware/turn_notes.py describes."""

from alifelab.core.kernels import Array, Record, routine, widen
from alifelab.worlds.avida.hardware.contract import run_cpu
from alifelab.worlds.avida.hardware.experimental.declaring import is_nop, mark_at
from alifelab.worlds.avida.hardware.experimental.layout import (
    BETWEEN_CYCLES,
    CYCLE_MASK,
    REGISTERS,
    STOPPED,
    this_thread,
)
from alifelab.worlds.avida.hardware.tape import letter
from alifelab.worlds.avida.hardware.turn_notes import (
    CYCLE_PLACES,
    EXECUTIONS,
    FIRSTS,
    LAST_ENDING,
    PAUSING,
    UNFINISHED,
)
from alifelab.worlds.avida.model.cpu import IP, age_of


@routine
def note_ending(cpu: Record, counts: Array, rules: Record, ending: int) -> None:
    note = counts[len(counts) + rules.notes.turns :]
    for reaction in range(rules.reaction_count):
        first = FIRSTS + 2 * reaction
        if counts[rules.task_count + reaction] and not note[first]:
            note[first], note[first + 1] = 1 + age_of(cpu), 1 + note[EXECUTIONS]
    note[EXECUTIONS], note[LAST_ENDING] = note[EXECUTIONS] + (ending != PAUSING), ending


def read_turn(cpu: Record, tape: Array, counts: Array, rules: Record, turn: Record) -> None:
    """Its ending is that of the turn before."""
    note, thread = counts[len(counts) + rules.notes.turns :], this_thread(cpu)
    is_new, is_begun, ip = cpu.stage == BETWEEN_CYCLES, cpu.stage >= STOPPED, widen(cpu.heads[IP])
    cycle = cpu.time_used + is_new + cpu.is_held
    turn.place = cycle * CYCLE_PLACES + CYCLE_PLACES // 2 - cpu.turns_left + is_begun
    turn.ending = UNFINISHED if cpu.stage == STOPPED or cpu.is_doomed else note[LAST_ENDING]
    turn.executions, turn.is_due = note[EXECUTIONS], not is_begun
    if is_begun:
        return
    turn.letter, turn.clock, turn.thread = letter(tape, ip), cpu.cycle + is_new, cpu.thread
    turn.last_output, turn.bonus, turn.nops = cpu.last_output, cpu.bonus, 0
    for head in range(len(turn.heads)):
        turn.heads[head] = ip if head == IP else thread.heads[head]
    for register in range(REGISTERS):
        turn.registers[register] = thread.values[register]
        turn.origins[register] = thread.tags[register] & CYCLE_MASK
    for ahead in range(REGISTERS):
        mark = mark_at(tape, rules, (ip + 1 + ahead) % cpu.size)
        if not is_nop(mark):
            break
        turn.nops = 10 * turn.nops + mark


def take_turn(cpu: Record, tape: Array, counts: Array, rules: Record, turn: Record) -> int:
    """For a copy of the CPU."""
    own, last = rules.experimental, len(counts) + rules.notes.turns + LAST_ENDING
    skips, own.skips_idling, own.goes_by_turns = own.skips_idling, False, True
    counts[last] = UNFINISHED
    outcome = run_cpu(cpu, tape, counts, rules, 1)
    own.skips_idling, own.goes_by_turns = skips, False
    turn.ending = UNFINISHED if cpu.is_doomed else counts[last]
    return outcome
