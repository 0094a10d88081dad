"""The event loop.

Nothing that an organism does matters to another until it divides, dies or draws on a resource. So
each runs ahead to its next such event, and events are applied in the order of their due times.
"""

import math

from alifelab.core.kernels import Record, inline, kernel, widen
from alifelab.core.machine import WORD
from alifelab.worlds.avida.cpu.hardware import by_hardware, nothing
from alifelab.worlds.avida.cpu.interpreter import execute
from alifelab.worlds.avida.cpu.layout import DIVIDED, OUT_OF_ROOM, REACTED, REPRODUCED
from alifelab.worlds.avida.cpu.lifecycle import call_off_divide
from alifelab.worlds.avida.environment.resources import flow
from alifelab.worlds.avida.environment.rewards import ON_OUTPUT
from alifelab.worlds.avida.population.birth import STERILIZED, conceive, give_birth
from alifelab.worlds.avida.population.demes import any_due, rebase_demes
from alifelab.worlds.avida.population.feeding import feed
from alifelab.worlds.avida.population.genebank import has_room
from alifelab.worlds.avida.population.hazards import strike
from alifelab.worlds.avida.population.life import die, prefetch_cell, prefetch_genotype
from alifelab.worlds.avida.population.replay import await_stretch, copy_cpu
from alifelab.worlds.avida.population.schedule import (
    draw_due,
    first_due,
    losing_precision,
    rebase,
    set_due,
)
from alifelab.worlds.avida.population.state import AHEAD, ANCHOR, NONE, REPLICATION_WINDOW, State
from alifelab.worlds.avida.transsmt.infection import finish_stretch, room_for_injection
from alifelab.worlds.avida.transsmt.interpreter import execute_threads
from alifelab.worlds.avida.transsmt.lifecycle import refuse_divide
from alifelab.worlds.avida.transsmt.parasites import room_for_heir

# Why `advance` returned.
ARRIVED, PAUSED, NEEDS_TAPE, NEEDS_GENEBANK, DEMES_DUE = range(5)

CYCLES_PER_CALL = 10_000_000  # Some tens of milliseconds.
_CYCLES_PER_EVENT = 50
LONGEST_STRETCH = 20_000
_ROUNDING = 1e-4  # of a cycle


@inline
def _run_stretch(state: State, cell: int) -> bool:
    """Run an organism ahead to its next event. Return False, undone, if it needs room."""
    organism, cpu = state.organisms[cell], state.cpus[cell, AHEAD]
    tape, start = state.tapes[cell, AHEAD], cpu.time_used
    copy_cpu(state.cpus, state.tapes, state.counts, cell, widen(ANCHOR), widen(AHEAD))
    # Long enough for most gestations; short, since many organisms are replaced before its end.
    limit = min(max(organism.gestation_time * 5 // 4, 256), LONGEST_STRETCH)
    run = by_hardware(cpu, execute, execute_threads)
    organism.outcome = run(cpu, tape, state.counts[cell, AHEAD], state.rules, limit)
    if organism.outcome == OUT_OF_ROOM:
        copy_cpu(state.cpus, state.tapes, state.counts, cell, widen(AHEAD), widen(ANCHOR))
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
def _end_update(state: State) -> None:
    clock = state.clock
    if clock.living and clock.total_rate > 0:
        clock.now += max(clock.budget, 0.0) / clock.total_rate
    else:
        clock.cycles -= round(clock.budget)
    clock.total_cycles += clock.cycles
    if state.rules.has_point_mutations or state.rules.has_random_deaths:
        strike(state)
    clock.last_living = clock.living
    clock.last_merit = clock.total_merit / clock.living if clock.living else 0.0
    clock.last_generation = clock.total_generation / max(clock.living, 1)
    clock.genotype_update = clock.update + 1
    clock.tick += 1
    clock.in_update = 0


@inline
def _room_for_birth(state: State, cell: int, size: int) -> int:
    """The offspring may yet be reverted or recombined, and insertions may double its parent."""
    cpu = state.cpus[cell, AHEAD]
    parent = 2 * cpu.size if state.rules.rate_sets[cpu.rates].PARENT_INS_PROB else 0
    return max(size, cpu.genome_size, parent) + state.rules.crossover_growth + 2 * WORD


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
    while work < CYCLES_PER_CALL and not state.rules.plug_in_failed:
        if losing_precision(clock, len(state.organisms)):
            old_now = clock.now
            rebase(state)
            rebase_demes(state.demes, state, old_now)
        if clock.waiting:
            cell = widen(state.waiting[clock.waiting - 1])
            if state.organisms[cell].genotype != NONE:
                if not _run_stretch(state, cell):
                    return NEEDS_TAPE
                work += (
                    _CYCLES_PER_EVENT
                    + state.cpus[cell, AHEAD].time_used
                    - state.cpus[cell, ANCHOR].time_used
                )
            prefetch_genotype(state, first_due(agenda))
            state.organisms[cell].waiting = 0
            clock.waiting -= 1
            continue
        if not clock.in_update:
            if clock.tick >= last_tick or (
                clock.tick > first_tick and _reached(clock, generation, births)
            ):
                return ARRIVED
            _begin_update(clock, state.rules)
            if len(state.resources.amounts) and clock.update > 0:
                flow(state.resources, state.rules.WORLD_X, state.rules.WORLD_Y)
                work += state.resources.amounts.size
        if any_due(state.demes):
            return DEMES_DUE

        cell = first_due(agenda)
        organism = state.organisms[cell]
        wait = max(organism.due - clock.now, 0.0)
        # Time passes at total_rate cycles a unit. With nothing due, the product is not finite.
        if not (clock.total_rate > 0 and wait * clock.total_rate <= clock.budget + _ROUNDING):
            _end_update(state)
            work += _CYCLES_PER_EVENT
            continue
        size, divides = 0, organism.outcome in (DIVIDED, REPRODUCED)
        cpu, stream = state.cpus[cell, AHEAD], clock.rng
        room = widen(by_hardware(cpu, nothing, room_for_injection)(state, cell))
        if divides or room:
            if not has_room(clock, state.genebank):
                return NEEDS_GENEBANK
            if divides:
                size = conceive(state, cell)
                room = by_hardware(cpu, _room_for_birth, room_for_heir)(state, cell, size)
            if room > state.tapes.shape[2]:
                clock.rng = stream
                return NEEDS_TAPE
        clock.budget -= wait * clock.total_rate
        clock.now += wait
        set_due(agenda, organism, cell, math.inf)
        prefetch_cell(state, first_due(agenda))
        await_stretch(state, cell)

        spent = False
        if size > 0:
            if not give_birth(state, state.chamber, cell, size):
                continue
            spent = organism.merit == 0
        elif divides:
            cpu.fertile &= size != STERILIZED
            call_off = by_hardware(cpu, call_off_divide, refuse_divide)
            call_off(cpu, state.tapes[cell, AHEAD], state.counts[cell, AHEAD], state.rules)
        elif organism.outcome == REACTED:
            feed(state, cell, widen(ON_OUTPUT))
        else:
            by_hardware(cpu, nothing, finish_stretch)(state, cell)
        if spent or cpu.time_used >= cpu.lifespan:
            die(state, cell)
    return PAUSED
