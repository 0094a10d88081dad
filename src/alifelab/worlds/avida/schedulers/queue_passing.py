"""The event loop for queued outputs, which need far less done than other events."""

from alifelab.core.kernels import inline, routine, widen
from alifelab.worlds.avida.model.cpu import QUEUED
from alifelab.worlds.avida.population.state import State
from alifelab.worlds.avida.schedulers.agenda import (
    draw_due,
    first_due,
    keep_precision,
    next_due,
    set_due,
    wait_until,
)
from alifelab.worlds.avida.schedulers.in_place import note_calm
from alifelab.worlds.avida.schedulers.output_queue import (
    has_enough_bonus,
    pass_queued_output,
    reward_queued,
)
from alifelab.worlds.avida.schedulers.prefetching import prefetch_output
from alifelab.worlds.avida.schedulers.replay import await_stretch, run_on_scratch, take_from_scratch

_OUTPUTS_AT_ONCE = 10_000


@inline
def _abandon_queue(state: State, cell: int) -> None:
    """Leave an organism waiting, as it would be if it had stopped at its latest output."""
    run_on_scratch(state, cell, widen(0))
    take_from_scratch(state, cell)
    await_stretch(state, cell)
    note_calm(state.organisms[cell], state.rules, True)


@routine
def pass_queued_outputs(state: State, cell: int) -> int:
    """Deal with one that is due, and with any that come next. Return how many."""
    clock, rules, passed = state.clock, state.rules, 0
    while True:
        organism, passed = state.organisms[cell], passed + 1
        upcoming = next_due(state.agenda, cell)
        first, end = pass_queued_output(state, cell)
        prefetch_output(state, upcoming)
        # The next stretch is drawn before the reward, since the two can then overlap.
        keep_precision(state)
        rng, due = clock.rng, draw_due(clock, rules, organism, cell, widen(organism.cycles))
        reward_queued(state, cell, first, end)
        set_due(state.agenda, organism, cell, due)
        if not has_enough_bonus(state.cpus[cell], rules):  # Its divides may now go otherwise.
            clock.rng = rng  # The stretch will be drawn again.
            _abandon_queue(state, cell)
            return passed
        cell, due = upcoming, state.organisms[upcoming].due
        is_next = (
            cell == first_due(state.agenda)
            and state.organisms[cell].outcome == QUEUED
            and max(due, clock.now) < state.alarm[0]
        )
        if not (is_next and passed < _OUTPUTS_AT_ONCE and wait_until(clock, due)):
            return passed
