"""What another organism can do to a heads CPU: send it elsewhere, or start a thread in it.

Tapes come here as bytes, whether or not they are wide.
"""

import numpy as np

from alifelab.core.kernels import Array, Record, inline, widen
from alifelab.worlds.avida.hardware.heads.declaring import modified
from alifelab.worlds.avida.hardware.heads.dividing import mutates_parent
from alifelab.worlds.avida.hardware.heads.extension import THREAD, TO_BEGIN, extended, thread_at
from alifelab.worlds.avida.hardware.heads.operations import following
from alifelab.worlds.avida.hardware.heads.threads import fork, park, take_up
from alifelab.worlds.avida.hardware.tape import NO_LETTER, find_pair
from alifelab.worlds.avida.model.cpu import BX, IP

NOWHERE = -1


@inline
def site_after(cpu: Record, tape: Array, start: int, wanted: int) -> int:
    """Find that letter anywhere but at the start, going round from there."""
    for first, stop in ((widen(start) + 1, widen(cpu.size)), (widen(0), widen(start))):
        if cpu.is_wide:
            site = find_pair(tape.view(np.uint16), first, stop, NO_LETTER, NO_LETTER, wanted)
        else:
            site = find_pair(tape, first, stop, NO_LETTER, NO_LETTER, wanted)
        if site < stop and wanted != NOWHERE:
            return site
    return NOWHERE


@inline
def cannot_copy_in(cpu: Record, tape: Array, rules: Record, cycles: int, wanted: int) -> bool:
    """Whether its memory lacks that letter, and suffers no mutation for so many cycles."""
    copies = cycles * (rules.most_threads if rules.threads_at_once else 1)
    if cpu.true_copies_left < copies or mutates_parent(cpu, rules):
        return False
    return site_after(cpu, tape, widen(NOWHERE), wanted) == NOWHERE


@inline
def _shift_thread(cpu: Record, rules: Record, steps: int) -> None:
    """Between cycles we hold the thread that runs next, and Avida the one that ran last."""
    if rules.is_extended and extended(cpu).stage == TO_BEGIN:
        whole = extended(cpu)
        if steps > 0:
            whole.first_ip = cpu.heads[IP]
        if whole.thread_count > 1:
            park(whole)
            take_up(whole, (whole.thread + steps) % whole.thread_count)


@inline
def send_to(cpu: Record, tape: Array, rules: Record, wanted: int) -> bool:
    """Make it go on at the next site with that letter, if there is one."""
    _shift_thread(cpu, rules, -1)
    ip = widen(cpu.heads[IP])
    site = site_after(cpu, tape, ip, wanted)
    if site != NOWHERE:
        if cpu.cycles_paid > 0:  # What it has yet to pay is still owed.
            cpu.cycles_paid -= rules.costs[tape[ip << cpu.is_wide] & ~rules.flag_mask]
            cpu.cycles_paid += rules.costs[wanted]
        cpu.heads[IP] = site
    _shift_thread(cpu, rules, 1)
    return site != NOWHERE


@inline
def _read_into(
    cpu: Record, tape: Array, rules: Record, thread: Record, words: tuple[int, int]
) -> None:
    """As if the site before the thread's first held a retrieve-msg."""
    before = max(thread.heads[IP] - 1, 0)
    if cpu.is_wide:
        last, register = modified(cpu, tape.view(np.uint16), rules, before, widen(BX))
    else:
        last, register = modified(cpu, tape, rules, before, widen(BX))
    thread.registers[register], thread.registers[(register + 1) % 3] = words
    thread.heads[IP] = following(last, widen(cpu.size))


@inline
def interrupt(
    cpu: Record, tape: Array, rules: Record, wanted: int, kind: int, words: tuple[int, int]
) -> bool:
    """Start a thread for a message, after the next site with that letter. Return whether it did."""
    whole, size = extended(cpu), widen(cpu.size)
    if whole.thread_count >= rules.most_threads:
        return False
    _shift_thread(cpu, rules, -1)
    site = site_after(cpu, tape, widen(cpu.heads[IP]), wanted)
    starts = site != NOWHERE and following(site, size) != cpu.heads[IP]
    if starts:
        fork(whole, rules, site)
        thread = thread_at(whole, whole.thread_count - 1)
        thread.interrupt = 1 + kind
        for head in range(4):
            thread.heads[head] = following(site, size)
        _read_into(cpu, tape, rules, thread, words)
    _shift_thread(cpu, rules, 1)
    return starts


def causes_of_threads(cpus: Array, rules: Record) -> Array:
    """For each CPU's threads: 1 + the type of the message that began it, or 0; -1 past its last."""
    if not rules["is_extended"]:
        return np.zeros((len(cpus), 1), int)
    most, words = int(rules["most_threads"]), THREAD.itemsize // cpus["room"].itemsize
    causes = cpus["room"][:, : most * words].copy().view(THREAD)["interrupt"]
    causes[np.arange(len(cpus)), cpus["thread"]] = cpus["interrupt"]
    return np.where(np.arange(most) < cpus["thread_count"][:, None], causes, -1)
