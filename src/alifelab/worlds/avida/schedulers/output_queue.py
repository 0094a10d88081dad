"""A shortcut for organisms that draw on limited resources many times in a gestation.

Each such output ends a stretch, but what it earns seldom steers the CPU. So the CPU is run ahead
once through all those stretches, and their outputs are queued. When one is due, only its reactions
are run. The organism's age, bonus, tasks and reactions are kept up; the rest of its CPU stays as
it was when the queue began, until something needs it.

As bytes, a queue is a QUEUE, the counts as it began, and a list. For each stretch that has its
cycles, its reach, the place where it ends in the list, and the truth table of each output.
"""

import numpy as np

from alifelab.core.kernels import Array, Record, inline, routine, view, widen
from alifelab.core.machine import copy_bytes, record_in
from alifelab.worlds.avida.environment.rewards import MOST_LISTED, count_waiting_tasks
from alifelab.worlds.avida.hardware.contract import run_cpu
from alifelab.worlds.avida.hardware.lifecycle import is_qualified
from alifelab.worlds.avida.model.cpu import REACTED
from alifelab.worlds.avida.population.feeding import feed_listed
from alifelab.worlds.avida.population.heap import NO_BLOCK, contents, free_block, take_block
from alifelab.worlds.avida.population.hooks import FASTING, FED, LOCATING, STOPPED, STRETCHING
from alifelab.worlds.avida.population.state import UNDER_WAY, State

QUEUE = np.dtype(
    [
        ("time_used", "i8"),  # The CPU's, as the queue began,
        ("bonus", "f8"),  # and likewise.
        ("place", "i4"),  # Of the present stretch, in the list,
        ("last", "i4"),  # and of the last one.
    ]
)
_HEAD = QUEUE.itemsize
_CYCLES, _REACH, _END, _OUTPUTS = range(4)
_WATCHING = (FASTING, FED, LOCATING, STOPPED, STRETCHING)


@view
def _queue_of(state: State, cell: int) -> tuple[Record, Array, Array]:
    block, end = (
        contents(state.heap, widen(state.queues[cell])),
        _HEAD + state.scratch.counts.nbytes,
    )
    return record_in(block, 0, QUEUE), block[_HEAD:end], block[end:].view(np.int16)


@inline
def has_queue(state: State, cell: int) -> bool:
    return bool(state.queues[cell] != NO_BLOCK)


@inline
def drop_queue(state: State, cell: int) -> None:
    if has_queue(state, cell):
        state.queues[cell] = free_block(state.heap, widen(state.queues[cell]))


@inline
def has_enough_bonus(cpu: Record, rules: Record) -> bool:
    """While it has, no divide depends on how much."""
    return bool(cpu.bonus > 0 and cpu.bonus >= rules.REQUIRED_BONUS)


@inline
def _may_queue(state: State, cell: int) -> bool:
    rules, cpu = state.rules, state.cpus[cell]
    for moment in _WATCHING:
        if state.hooks[moment, 0].address:
            return False
    return has_enough_bonus(cpu, rules) and is_qualified(cpu, state.counts[cell, UNDER_WAY], rules)


@inline
def begin_listing(rules: Record) -> None:
    rules.listed_count = _OUTPUTS


@inline
def _list_stretches(state: State, origin: Record, limit: int) -> tuple[int, int]:
    """Return the last one's place and outcome."""
    rules, cpu, counts = state.rules, state.scratch.cpu, state.scratch.counts
    place, outcome, began, size = 0, widen(REACTED), origin.time_used, origin.size
    horizon = min(began + limit, cpu.lifespan)
    while True:
        stretch, end = rules.listed[place:], rules.listed_count
        stretch[_CYCLES], stretch[_REACH] = cpu.time_used - began, max(size, cpu.size)
        # Point mutations are aimed at the most memory that there has been since the origin.
        is_enough = cpu.time_used >= horizon or cpu.size < size or 2 * end > MOST_LISTED
        if outcome != REACTED or is_enough:
            stretch[_END] = end - (outcome == REACTED)  # That output is fed in the usual way.
            return place, outcome
        stretch[_END], rules.listed_count = end, end + _OUTPUTS
        place, began, size = end, cpu.time_used, cpu.size
        count_waiting_tasks(counts, rules)
        outcome = run_cpu(cpu, state.scratch.tape, counts, rules, limit)


@inline
def _begin_listed_stretch(organism: Record, listed: Array, place: int) -> None:
    organism.cycles, organism.reach = listed[place + _CYCLES], listed[place + _REACH]


@routine
def queue_outputs(state: State, cell: int, limit: int) -> bool:
    """Run the scratch CPU on, from the output that has ended an organism's stretch.

    Return whether it is then at the last stretch's end, which it is unless the list overflows.
    """
    rules, organism, cpu = state.rules, state.organisms[cell], state.cpus[cell]
    counts = state.counts[cell, UNDER_WAY]
    if not _may_queue(state, cell):
        return True
    last, outcome = _list_stretches(state, cpu, limit)
    if last == 0 or rules.listed_count > MOST_LISTED:
        return last == 0
    size = rules.listed_count * rules.listed.itemsize
    state.queues[cell] = take_block(state.heap, _HEAD + counts.nbytes + size)
    queue, first_counts, listed = _queue_of(state, cell)
    queue.time_used, queue.bonus, queue.place, queue.last = cpu.time_used, cpu.bonus, 0, last
    copy_bytes(first_counts, counts, counts.nbytes)
    copy_bytes(listed, rules.listed, size)
    _begin_listed_stretch(organism, listed, widen(0))
    organism.outcome = outcome
    return True


@inline
def ends_at_queued_output(state: State, cell: int) -> bool:
    if not has_queue(state, cell):
        return False
    queue = _queue_of(state, cell)[0]
    return bool(queue.place < queue.last)


@inline
def _reward_stretch(state: State, cell: int) -> None:
    queue, _, listed = _queue_of(state, cell)
    for place in range(queue.place + _OUTPUTS, listed[queue.place + _END]):
        feed_listed(state, cell, widen(listed[place]))


@inline
def pass_queued_output(state: State, cell: int) -> None:
    """Reward the stretch that is due, and take the next from the queue."""
    organism, (queue, _, listed) = state.organisms[cell], _queue_of(state, cell)
    _reward_stretch(state, cell)
    state.cpus[cell].time_used += organism.cycles
    queue.place = listed[queue.place + _END]
    _begin_listed_stretch(organism, listed, widen(queue.place))


@inline
def _hand_earnings(state: State, cell: int, cpu: Record, counts: Array) -> None:
    cpu.bonus, columns = state.cpus[cell].bonus, state.rules.task_count + state.rules.reaction_count
    copy_bytes(counts, state.counts[cell, UNDER_WAY], columns * state.counts.itemsize)


@routine
def finish_queue(state: State, cell: int, cpu: Record, counts: Array) -> None:
    """Give what the organism has really earned to the copy that was kept of its end."""
    _reward_stretch(state, cell)
    _hand_earnings(state, cell, cpu, counts)
    drop_queue(state, cell)


@routine
def catch_up_scratch(state: State, cell: int) -> None:
    """Run a copy of an organism through the outputs that it has passed."""
    cpu, counts, rules = state.scratch.cpu, state.scratch.counts, state.rules
    age, (queue, first_counts, _) = cpu.time_used, _queue_of(state, cell)
    cpu.time_used, cpu.bonus = queue.time_used, queue.bonus
    copy_bytes(counts, first_counts, counts.nbytes)
    while cpu.time_used < age:
        run_cpu(cpu, state.scratch.tape, counts, rules, age - cpu.time_used)
        count_waiting_tasks(counts, rules)
    _hand_earnings(state, cell, cpu, counts)
