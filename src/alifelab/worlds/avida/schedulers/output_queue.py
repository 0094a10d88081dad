"""A shortcut for organisms that draw on limited resources many times in a gestation.

Each such output ends a stretch, but what it earns seldom steers the CPU. So the CPU is run ahead
once through all those stretches, and their outputs are queued. When one is due, only its reactions
are run. The organism's age, bonus, tasks and reactions are kept up; the rest of its CPU stays as
it was when the queue began, until something needs it. An instruction that only adds to a tally is
queued too.

A queue's block holds an ORIGIN, the counts as it began, each output that earns anything, and a
last entry for the end of the last stretch.
"""

import numpy as np

from alifelab.core.kernels import Array, Record, inline, routine, view, widen
from alifelab.core.machine import CACHE_LINE, WORD, copy_bytes, record_in, set_word, word_at
from alifelab.worlds.avida.environment.listing import (
    FIRST_TALLY,
    LISTED,
    MOST_LISTED,
    NO_TALLY,
    NOT_A_STOP,
    list_output,
)
from alifelab.worlds.avida.hardware.contract import run_cpu
from alifelab.worlds.avida.hardware.lifecycle import is_qualified
from alifelab.worlds.avida.model.cpu import QUEUED, REACTED, RUNNING
from alifelab.worlds.avida.population.feeding import feed_listed
from alifelab.worlds.avida.population.heap import NO_BLOCK, contents, free_block, take_block
from alifelab.worlds.avida.population.hooks import (
    FASTING,
    FED,
    LOCATING,
    RESET,
    STOPPED,
    STRETCHING,
)
from alifelab.worlds.avida.population.state import UNDER_WAY, State

ORIGIN = np.dtype([("time_used", "i8"), ("bonus", "f8")])
_COUNTS, _ENTRY = ORIGIN.itemsize, LISTED.itemsize
# These keep copies, which queues need. In the rest of a larger world, memory matters more.
CELLS_THAT_KEEP = 1 << 18
OVERFLOWED = -1
_WATCHING = (FASTING, FED, LOCATING, RESET, STOPPED, STRETCHING)


@inline
def has_queue(state: State, cell: int) -> bool:
    return bool(state.queues[cell].block != NO_BLOCK)


@inline
def drop_queue(state: State, cell: int) -> None:
    if has_queue(state, cell):
        organism, queue = state.organisms[cell], state.queues[cell]
        queue.block = free_block(state.heap, widen(queue.block))
        organism.outcome = REACTED if organism.outcome == QUEUED else organism.outcome


@view
def _entry(state: State, queue: Record, place: int) -> Record:
    return record_in(state.heap, queue.block * CACHE_LINE + WORD + place, LISTED)


@inline
def has_enough_bonus(cpu: Record, rules: Record) -> bool:
    """While it has, no divide depends on how much."""
    return bool(cpu.bonus > 0 and cpu.bonus >= rules.REQUIRED_BONUS)


@inline
def could_queue(state: State, cell: int) -> bool:
    """Whatever the organism has earned, and whether or not the shortcuts are on."""
    for moment in _WATCHING:
        if state.hooks[moment, 0].address:
            return False
    return state.rules.suits_queues and cell < CELLS_THAT_KEEP


@inline
def may_queue(state: State, cell: int) -> bool:
    rules, cpu = state.rules, state.cpus[cell]
    return (
        could_queue(state, cell)
        and has_enough_bonus(cpu, rules)
        and is_qualified(cpu, state.counts[cell, UNDER_WAY], rules)
    )


@inline
def _run_through_outputs(state: State, cycles: int, horizon: int) -> int:
    """Run the scratch CPU, which queues its outputs until it is of that age."""
    scratch, state.rules.queues_until, state.rules.listed_count = state.scratch, horizon, 0
    outcome = run_cpu(scratch.cpu, scratch.tape, scratch.counts, state.rules, cycles)
    state.rules.queues_until = 0
    return outcome


@inline
def _next_stop(state: State, queue: Record, place: int) -> int:
    while _entry(state, queue, place).outcome == NOT_A_STOP:
        place += _ENTRY
    return place


@inline
def _take_stretch(state: State, cell: int, place: int, size: int) -> None:
    """Begin the one that is listed from that place on, with a memory of that size."""
    organism, queue = state.organisms[cell], state.queues[cell]
    queue.place, end = place, _entry(state, queue, _next_stop(state, queue, place))
    organism.cycles = (end.age - state.cpus[cell].time_used) & 0xFFFF
    organism.outcome, organism.reach = end.outcome, max(size, end.size)


@inline
def list_outputs(state: State, cell: int, limit: int) -> int:
    """Run a copy of an organism, on the scratch CPU, for one stretch or for many.

    Return how the last ends, or OVERFLOWED. If there are several, `rules.queued_count` is the
    length of their list.
    """
    rules, cpu = state.rules, state.scratch.cpu
    horizon = min(cpu.time_used + limit, cpu.lifespan) * may_queue(state, cell)
    rules.last_queued = rules.queued_count = 0
    outcome = _run_through_outputs(state, limit, horizon)
    if not rules.last_queued:
        return outcome
    if outcome == RUNNING:  # The last stretch has its own limit.
        left = rules.last_queued + limit - cpu.time_used
        outcome = run_cpu(cpu, state.scratch.tape, state.scratch.counts, rules, left)
    list_output(cpu, rules, outcome)
    if rules.listed_count > MOST_LISTED:
        return OVERFLOWED
    rules.queued_count = rules.listed_count
    return outcome


@inline
def begin_queue(state: State, cell: int, listed: Array, count: int) -> None:
    cpu, counts = state.cpus[cell], state.counts[cell, UNDER_WAY]
    first = _COUNTS + -(-counts.nbytes // WORD) * WORD
    state.queues[cell].block = take_block(state.heap, first + count * _ENTRY)
    block = contents(state.heap, widen(state.queues[cell].block))
    origin = record_in(block, 0, ORIGIN)
    origin.time_used, origin.bonus = cpu.time_used, cpu.bonus
    copy_bytes(block[_COUNTS:], counts, counts.nbytes)
    copy_bytes(block[first:], listed, count * _ENTRY)
    _take_stretch(state, cell, first, widen(cpu.size))


@inline
def pass_queued_output(state: State, cell: int) -> tuple[int, int]:
    """Go on to the next stretch. Return the places of the outputs that are then to be rewarded."""
    queue = state.queues[cell]
    first, end = widen(queue.place), _next_stop(state, queue, widen(queue.place))
    state.cpus[cell].time_used += state.organisms[cell].cycles
    _take_stretch(state, cell, end + _ENTRY, widen(_entry(state, queue, end).size))
    return first, end + _ENTRY


@inline
def reward_queued(state: State, cell: int, first: int, end: int) -> None:
    for place in range(first, end, _ENTRY):
        table = widen(_entry(state, state.queues[cell], place).table)
        if table > NO_TALLY:
            feed_listed(state, cell, table)
        elif table != NO_TALLY:
            tally = WORD * (FIRST_TALLY - table)
            set_word(state.tallies, tally, word_at(state.tallies, tally) + 1)


@inline
def _hand_earnings(state: State, cell: int, cpu: Record, counts: Array) -> None:
    cpu.bonus, columns = state.cpus[cell].bonus, state.rules.task_count + state.rules.reaction_count
    copy_bytes(counts, state.counts[cell, UNDER_WAY], columns * state.counts.itemsize)


@routine
def pass_last_stretch(state: State, cell: int) -> None:
    organism, first = state.organisms[cell], widen(state.queues[cell].place)
    reward_queued(state, cell, first, _next_stop(state, state.queues[cell], first))
    state.cpus[cell].time_used += organism.cycles
    organism.cycles = 0


@routine
def finish_queue(state: State, cell: int, cpu: Record, counts: Array) -> None:
    """Give what the organism has really earned to the copy that was kept of its end."""
    pass_last_stretch(state, cell)
    _hand_earnings(state, cell, cpu, counts)
    drop_queue(state, cell)


@routine
def catch_up_scratch(state: State, cell: int) -> None:
    """Run a copy of an organism through the outputs that it has passed."""
    cpu, counts = state.scratch.cpu, state.scratch.counts
    block, age = contents(state.heap, widen(state.queues[cell].block)), cpu.time_used
    origin = record_in(block, 0, ORIGIN)
    cpu.time_used, cpu.bonus = origin.time_used, origin.bonus
    copy_bytes(counts, block[_COUNTS:], counts.nbytes)
    _run_through_outputs(state, age - cpu.time_used, age + 1)
    _hand_earnings(state, cell, cpu, counts)
