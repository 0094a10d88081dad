"""A shortcut through the turns in which a thread only pays, waits or passes over a nop.

Those are most turns, and they come in no order that a processor could foresee. So one sequence of
arithmetic without branches serves for all three.
"""

import numpy as np

from alifelab.core.kernels import Array, Record, inline, widen
from alifelab.core.machine import seldom
from alifelab.worlds.avida.hardware.experimental.layout import TO_CLOSE, TO_EXECUTE, thread_at
from alifelab.worlds.avida.hardware.heads.operations import following
from alifelab.worlds.avida.hardware.lifecycle import wrap
from alifelab.worlds.avida.hardware.tape import EXECUTED, flags_in, letter
from alifelab.worlds.avida.model.cpu import IP

_LONG_PAUSE = 6  # Cycles. A lone thread does better to skip so many at once.


@inline
def _all_if_below(number: int, limit: int) -> int:
    """Return all bits or none. The compiler would make a branch of a comparison."""
    return number - limit >> 63


@inline
def skim(cpu: Record, tape: Array, counts: Array, rules: Record, end: int) -> None:
    """Go from a turn that is to be paid for, to one that is to be executed or to a cycle's end."""
    threads, size, at_once = widen(cpu.thread_count), widen(cpu.size), widen(rules.threads_at_once)
    time, last = cpu.time_used, min(end, cpu.lifespan, cpu.age_limit - cpu.extra_time)
    number, turns_left, ip = widen(cpu.thread), widen(cpu.turns_left), widen(cpu.heads[IP])
    thread, is_awake, latest = thread_at(cpu, number), widen(1), widen(cpu.turn_letter)
    first_column, is_counted = rules.task_count + rules.reaction_count, rules.counts_instructions
    while True:
        which, pause, owed = letter(tape, ip), widen(thread.post_cost), widen(thread.cycles_owed)
        pays, cost = is_awake & _all_if_below(pause, 2), rules.experimental.skimmed_costs[which]
        pause = (pause - is_awake) & pays - 1
        owed += ((cost >> 1 & _all_if_below(owed, 1)) - 1) * pays
        thread.post_cost, thread.cycles_owed, goes = pause, owed, pays & _all_if_below(owed, 1)
        if goes > cost & 1:
            cpu.stage = TO_EXECUTE
            break
        tape[np.uint64(ip)] |= flags_in(tape, goes * EXECUTED)
        if is_counted:
            counts[np.uint64(first_column + which)] += goes
        latest, ip = latest + (which - latest) * goes, (ip + goes) & _all_if_below(ip + goes, size)
        if turns_left == 0:
            if time >= last or (threads == 1 and pause > _LONG_PAUSE):
                cpu.stage = TO_CLOSE
                break
            time, turns_left = time + 1, threads if at_once else 1
        if threads > 1:
            thread.heads[IP], number = ip, following(number, threads)
            thread = thread_at(cpu, number)
            ip, is_awake = widen(thread.heads[IP]), widen(thread.relation == 0)
            if not 0 <= ip < size:
                seldom()
                ip = wrap(ip, size)
        turns_left -= is_awake | at_once
    cpu.cycle, cpu.time_used, cpu.turn_letter = cpu.cycle + time - cpu.time_used, time, latest
    cpu.thread, cpu.turns_left, cpu.heads[IP] = number, turns_left, ip
