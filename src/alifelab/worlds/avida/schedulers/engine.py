"""The event loop.

Nothing that an organism does matters to another until it divides, dies, draws on a resource or
comes to a shared instruction. So each runs ahead to its next such event, and events are applied in
the order of their due times.
"""

import math

from alifelab.core.kernels import Record, inline, kernel, routine, widen
from alifelab.core.machine import seldom
from alifelab.worlds.avida.environment.resources import flow
from alifelab.worlds.avida.environment.rewards import ON_OUTPUT, ON_PARASITE_OUTPUT
from alifelab.worlds.avida.hardware.contract import finish_instruction, is_at_tally
from alifelab.worlds.avida.model.cpu import (
    AT_SHARED,
    DIVIDED,
    HAS_RESET,
    QUEUED,
    REACTED,
    REACTED_FOR_GUEST,
    REPRODUCED,
    RUNNING,
    TURNS_LEFT,
    TURNS_RIGHT,
)
from alifelab.worlds.avida.population.birth import STERILIZED, conceive, give_birth
from alifelab.worlds.avida.population.facing import turn
from alifelab.worlds.avida.population.feeding import feed
from alifelab.worlds.avida.population.genebank import has_room
from alifelab.worlds.avida.population.hazards import strike
from alifelab.worlds.avida.population.heap import heap_is_short
from alifelab.worlds.avida.population.hooks import (
    ALARM,
    FASTING,
    MERIT_UPDATING,
    RESET,
    STOPPED,
    STRETCHING,
    UPDATE_BEGINS,
    UPDATE_ENDS,
    UPDATE_ENDS_FOR,
    call_hooks,
)
from alifelab.worlds.avida.population.life import die, give_merit, see_off
from alifelab.worlds.avida.population.state import (
    BETWEEN,
    ENDING_UPDATE,
    NONE,
    REPLICATION_WINDOW,
    RUNNING_UPDATE,
    UNDER_WAY,
    State,
)
from alifelab.worlds.avida.population.tapes import tape_of
from alifelab.worlds.avida.schedulers.agenda import (
    draw_due,
    first_due,
    keep_precision,
    set_due,
    wait_until,
)
from alifelab.worlds.avida.schedulers.in_place import goes_in_place, note_calm, run_privately
from alifelab.worlds.avida.schedulers.look_ahead import call_off, look_ahead, reach_end
from alifelab.worlds.avida.schedulers.output_queue import (
    could_queue,
    drop_queue,
)
from alifelab.worlds.avida.schedulers.prefetching import (
    prefetch_cell,
    prefetch_extinction,
    prefetch_genome,
    prefetch_stretch,
)
from alifelab.worlds.avida.schedulers.queue_passing import pass_queued_outputs
from alifelab.worlds.avida.schedulers.replay import await_stretch
from alifelab.worlds.avida.schedulers.swapping import make_move

# Why `advance` returned.
ARRIVED, PAUSED, NEEDS_HEAP, NEEDS_GENEBANK, NEEDS_PYTHON = range(5)

CYCLES_PER_CALL = 10_000_000  # Some tens of milliseconds.
_CYCLES_PER_EVENT = 50
LONGEST_STRETCH = 20_000
_DIVERTIBLE_STRETCH = 100  # An alarm or an interrupt wastes the rest of one.


@inline
def _longest_stretch(state: State, cell: int) -> int:
    """Long enough for most gestations; short, since many organisms are replaced before its end."""
    cpu = state.cpus[cell]
    if state.rules.has_entries and cpu.time_used > cpu.gestation_start:
        return _DIVERTIBLE_STRETCH
    return min(max(state.organisms[cell].gestation_time * 5 // 4, 256), LONGEST_STRETCH)


@inline
def _plan_stretch(state: State, cell: int) -> tuple[int, bool]:
    """Return its most cycles, and whether it is run in place. A fast may have to be undone."""
    limit, fast = _longest_stretch(state, cell), call_hooks(state, FASTING, cell, 0, 0.0)
    return min(limit, fast or limit), not fast and goes_in_place(state, cell)


@inline
def _begin_stretch(state: State, cell: int, limit: int, in_place: bool) -> int:
    """Put an organism's next event on the agenda, and return the cycles to it."""
    organism, state.rules.has_borrowed = state.organisms[cell], False
    cycles = run_privately(state, cell, limit) if in_place else look_ahead(state, cell, limit)
    due = draw_due(state.clock, state.rules, organism, cell, cycles - state.rules.has_borrowed)
    set_due(state.agenda, organism, cell, due)
    return cycles


@inline
def begin_update(clock: Record, rules: Record) -> None:
    clock.update += 1
    if clock.update > 0:  # What was injected before the run counts towards update 0.
        if clock.last_merit > 0:
            elapsed = (clock.update - clock.last_update) / clock.last_merit
            clock.avida_time += elapsed
            replication_rate = clock.births / (elapsed * rules.AVE_TIME_SLICE * clock.last_living)
            clock.replication_rates[clock.replication_count % REPLICATION_WINDOW] = replication_rate
            clock.replication_count += 1
        clock.last_update = clock.update
        clock.births = clock.deaths = clock.bred_true = 0
    clock.budget = clock.cycles = rules.AVE_TIME_SLICE * clock.living
    clock.phase = RUNNING_UPDATE


@inline
def _spend_budget(state: State) -> None:
    clock, rules = state.clock, state.rules
    if clock.living and clock.total_rate > 0:
        clock.now += max(clock.budget, 0.0) / clock.total_rate
    else:
        clock.cycles -= round(clock.budget)
    clock.total_cycles += clock.cycles
    is_struck = rules.has_point_mutations or rules.has_random_deaths
    clock.unstruck = len(state.organisms) * (
        is_struck or state.hooks[UPDATE_ENDS_FOR, 0].address > 0
    )
    clock.phase = ENDING_UPDATE


@inline
def end_update(clock: Record) -> None:
    clock.last_living = clock.living
    clock.last_merit = clock.total_merit / clock.living if clock.living else 0.0
    clock.last_generation = clock.total_generation / max(clock.living, 1)
    clock.genotype_update = clock.update + 1
    clock.tick += 1
    clock.phase = BETWEEN


@routine
def _finish_instruction(state: State, cell: int) -> None:
    organism, outcome = state.organisms[cell], widen(state.organisms[cell].outcome)
    if outcome in (REACTED, REACTED_FOR_GUEST):
        feed(state, cell, ON_OUTPUT if outcome == REACTED else ON_PARASITE_OUTPUT)
    elif outcome in (TURNS_LEFT, TURNS_RIGHT):
        turn(state, cell, 1 if outcome == TURNS_LEFT else -1)
        return
    elif outcome == HAS_RESET:
        call_hooks(state, RESET, cell, 0, 0.0)
    if call_hooks(state, STOPPED, cell, outcome, 0.0):
        return
    cpu, tape, counts = state.cpus[cell], tape_of(state, cell), state.counts[cell, UNDER_WAY]
    is_queueable = outcome == REACTED or (
        outcome == AT_SHARED and is_at_tally(cpu, tape, state.rules)
    )
    if is_queueable and could_queue(state, cell):  # In place there is no queue.
        note_calm(organism, state.rules, True)
    merit = finish_instruction(cpu, tape, counts, state.rules, outcome)
    if merit > organism.merit:
        call_hooks(state, MERIT_UPDATING, cell, 0, merit)
        give_merit(state, cell, merit, 0)
    if state.rules.call.destination:
        make_move(state, cell)


@inline
def apply_outcome(state: State, cell: int) -> None:
    """Do what a waiting organism's CPU has stopped for."""
    organism, cpu = state.organisms[cell], state.cpus[cell]
    spent = False
    if organism.outcome in (DIVIDED, REPRODUCED):
        size = conceive(state, cell)
        if size > 0:
            drop_queue(state, cell)
            if not give_birth(state, cell, size):
                return
            spent = organism.merit == 0
        else:
            call_off(state, cell)
            cpu.fertile &= size != STERILIZED
    elif organism.outcome != RUNNING:
        _finish_instruction(state, cell)
    if (spent or cpu.time_used >= cpu.lifespan) and organism.genotype != NONE:
        die(state, cell)


@inline
def _reached(clock: Record, generation: float, births: float) -> bool:
    return clock.living == 0 or clock.last_generation >= generation or clock.total_births >= births


@kernel
def advance(state: State, first_tick: int, last_tick: int, generation: float, births: float) -> int:
    """Begin the waiting organisms' stretches, and run whole updates until `last_tick`.

    After `first_tick`, stop too on extinction, or at that mean generation or total of births.
    """
    clock, agenda = state.clock, state.agenda
    work, upcoming = 0, first_due(agenda)
    while work < CYCLES_PER_CALL:
        if heap_is_short(state.heap):
            return NEEDS_HEAP
        if not has_room(clock, state.genebank):
            return NEEDS_GENEBANK
        if clock.phase == ENDING_UPDATE:
            if clock.unstruck:
                strike(state)
                continue
            call_hooks(state, UPDATE_ENDS, 0, 0, 0.0)
            end_update(clock)
        keep_precision(state)
        if clock.waiting:
            cell = widen(state.waiting[clock.waiting - 1])
            if state.organisms[cell].genotype != NONE:
                limit, in_place = _plan_stretch(state, cell)
                if call_hooks(state, STRETCHING, cell, limit, 1.0 * in_place):
                    return NEEDS_PYTHON
                work += _CYCLES_PER_EVENT + _begin_stretch(state, cell, limit, in_place)
            prefetch_genome(state, upcoming)
            prefetch_extinction(state, clock.leaving)
            state.organisms[cell].waiting = 0
            clock.waiting -= 1
            continue
        see_off(state)
        if clock.phase == BETWEEN:
            if clock.tick >= last_tick or (
                clock.tick > first_tick and _reached(clock, generation, births)
            ):
                return ARRIVED
            # Resources also flow through any updates that LoadPopulation has skipped.
            elapsed = clock.update + 1 - clock.last_update
            begin_update(clock, state.rules)
            for _ in range(elapsed if len(state.resources.amounts) else 0):
                flow(state.resources, state.rules.WORLD_X)
                work += state.resources.amounts.size
            call_hooks(state, UPDATE_BEGINS, 0, 0, 0.0)
            if clock.waiting:
                continue
        if state.wants_python[0]:
            return NEEDS_PYTHON
        alarm = state.alarm[0]
        if alarm <= clock.now:
            call_hooks(state, ALARM, 0, 0, 0.0)
            work += _CYCLES_PER_EVENT
            continue

        # A branch, so that this event need not wait for the last one's times to be worked out.
        if first_due(agenda) != upcoming:
            seldom()
            upcoming = first_due(agenda)
        cell = upcoming
        organism = state.organisms[cell]
        if not wait_until(clock, min(organism.due, alarm)):
            _spend_budget(state)
            work += _CYCLES_PER_EVENT
            continue
        if alarm < organism.due:
            continue
        if organism.outcome == QUEUED:
            work += _CYCLES_PER_EVENT * pass_queued_outputs(state, cell)
            continue
        set_due(agenda, organism, cell, math.inf)
        upcoming = first_due(agenda)
        prefetch_cell(state, upcoming)
        await_stretch(state, cell)
        reach_end(state, cell)
        apply_outcome(state, cell)
        prefetch_stretch(state, upcoming)
    return PAUSED
