"""The event loop.

Nothing that an organism does matters to another until it divides or dies. So each runs ahead to
its next such event, and the events are then applied in the order of their due times.
"""

from alifelab.core.kernels import Record, inline, kernel, widen
from alifelab.core.machine import WORD
from alifelab.worlds.avida.cpu.interpreter import execute
from alifelab.worlds.avida.cpu.layout import DIED, DIVIDED, OUT_OF_ROOM
from alifelab.worlds.avida.population.genebank import has_room
from alifelab.worlds.avida.population.life import await_stretch, die, give_birth
from alifelab.worlds.avida.population.mutation import largest_offspring
from alifelab.worlds.avida.population.replay import copy_cpu
from alifelab.worlds.avida.population.schedule import (
    draw_due,
    first_due,
    losing_precision,
    rebase,
    set_due,
)
from alifelab.worlds.avida.population.state import AHEAD, ANCHOR, NONE, REPLICATION_WINDOW, State

# Why `advance` returned.
ARRIVED, PAUSED, NEEDS_TAPE, NEEDS_GENEBANK = range(4)

CYCLES_PER_CALL = 10_000_000  # Some tens of milliseconds.
LONGEST_STRETCH = 20_000
_ROUNDING = 1e-4  # of a cycle


@inline
def _run_stretch(state: State, cell: int) -> bool:
    """Run an organism ahead to its next event. Return False, undone, if it needs room."""
    organism, cpu = state.organisms[cell], state.cpus[cell, AHEAD]
    tape, start = state.tapes[cell, AHEAD], cpu.time_used
    copy_cpu(state.cpus, state.tapes, state.task_counts, cell, widen(ANCHOR), widen(AHEAD))
    # Long enough for most gestations; short, since many organisms are replaced before its end.
    limit = min(max(organism.gestation_time * 5 // 4, 256), LONGEST_STRETCH)
    organism.outcome = execute(cpu, tape, state.task_counts[cell, AHEAD], state.rules, limit)
    if organism.outcome == OUT_OF_ROOM:
        copy_cpu(state.cpus, state.tapes, state.task_counts, cell, widen(AHEAD), widen(ANCHOR))
        return False
    due = draw_due(state.clock, state.rules, organism, cell, cpu.time_used - start)
    set_due(state.agenda, organism, cell, due)
    return True


@inline
def _begin_update(clock: Record, rules: Record) -> None:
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
    clock.in_update = 1


@inline
def _end_update(clock: Record) -> None:
    if clock.living and clock.total_rate > 0:
        clock.now += max(clock.budget, 0.0) / clock.total_rate
    else:
        clock.cycles -= round(clock.budget)
    clock.last_living = clock.living
    clock.last_merit = clock.total_merit / clock.living if clock.living else 0.0
    clock.last_generation = clock.total_generation / max(clock.living, 1)
    clock.genotype_update = clock.update + 1
    clock.tick += 1
    clock.in_update = 0


@inline
def _reached(clock: Record, generation: float, births: float) -> bool:
    return clock.living == 0 or clock.last_generation >= generation or clock.total_births >= births


@kernel
def advance(state: State, first_tick: int, last_tick: int, generation: float, births: float) -> int:
    """Run whole updates until `last_tick`.

    After `first_tick`, stop too on extinction, or at that mean generation or total of births.
    """
    clock, agenda = state.clock, state.agenda
    work = 0
    while work < CYCLES_PER_CALL:
        if losing_precision(clock, len(state.organisms)):
            rebase(state)
        if clock.waiting:
            cell = widen(state.waiting[clock.waiting - 1])
            if state.organisms[cell].genotype != NONE:
                if not _run_stretch(state, cell):
                    return NEEDS_TAPE
                work += state.cpus[cell, AHEAD].time_used - state.cpus[cell, ANCHOR].time_used
            state.organisms[cell].waiting = 0
            clock.waiting -= 1
            continue
        if not clock.in_update:
            if clock.tick >= last_tick or (
                clock.tick > first_tick and _reached(clock, generation, births)
            ):
                return ARRIVED
            _begin_update(clock, state.rules)

        cell = first_due(agenda)
        organism = state.organisms[cell]
        wait = max(organism.due - clock.now, 0.0)
        # Time passes at total_rate cycles a unit. With nothing due, the product is not finite.
        if not (clock.total_rate > 0 and wait * clock.total_rate <= clock.budget + _ROUNDING):
            _end_update(clock)
            work += 100
            continue
        if organism.outcome == DIVIDED:
            if not has_room(clock, state.genebank):
                return NEEDS_GENEBANK
            largest = largest_offspring(state.rules, state.cpus[cell, AHEAD].offspring_size)
            if largest + 2 * WORD > state.tapes.shape[2]:
                return NEEDS_TAPE
        clock.budget -= wait * clock.total_rate
        clock.now += wait
        if organism.outcome == DIED or (organism.outcome == DIVIDED and give_birth(state, cell)):
            die(state, cell)
        elif organism.outcome != DIVIDED:
            await_stretch(state, cell)
    return PAUSED
