"""An organism's arrival in a cell, and its death."""

import math

from alifelab.core.kernels import Record, inline, subroutine, widen
from alifelab.core.machine import seldom
from alifelab.core.streams import random_bits
from alifelab.worlds.avida.cpu.hardware import by_hardware, nothing
from alifelab.worlds.avida.cpu.lifecycle import draw_inputs, start_cpu
from alifelab.worlds.avida.population.demes import reweigh
from alifelab.worlds.avida.population.genebank import remove_organism
from alifelab.worlds.avida.population.heap import free_block
from alifelab.worlds.avida.population.placement import OLDEST_OF_ALL, push_youngest
from alifelab.worlds.avida.population.prefetching import prefetch_genotype
from alifelab.worlds.avida.population.replay import await_stretch
from alifelab.worlds.avida.population.schedule import set_due, set_merit
from alifelab.worlds.avida.population.state import LAST_GESTATION, NONE, UNDER_WAY, Demes, State
from alifelab.worlds.avida.transsmt.parasites import evict, start_host


@inline
def count_gestation(state: State, demes: Demes | None, cell: int) -> None:
    """Add up a gestation that is over. The organism must have been settled."""
    if state.rules.counts_new_tasks:
        for task in range(len(state.new_tasks)):
            if not state.counts[cell, LAST_GESTATION, task]:
                state.new_tasks[task] += state.counts[cell, UNDER_WAY, task]
        if demes is not None:
            for column in range(demes.work.shape[1]):
                demes.work[cell // state.rules.deme_size, column] += state.counts[
                    cell, UNDER_WAY, column
                ]


@inline
def see_off(state: State) -> None:
    """Take the last organism that was replaced out of its genotype.

    That waits until the genotype has been fetched, but must come before the genebank's next use.
    """
    slot, state.clock.leaving = state.clock.leaving, NONE
    if slot != NONE:
        genotype = state.genebank.genotypes[slot]
        if genotype.living == 1:
            genotype.memo = free_block(state.heap, widen(genotype.memo))
        remove_organism(state.clock, state.rules, state.genebank, slot)


@subroutine
def see_off_now(state: State) -> None:
    see_off(state)


@inline
def leave_genotype(state: State, slot: int) -> None:
    if state.clock.leaving != NONE:
        seldom()
        see_off_now(state)
    state.clock.leaving = slot
    prefetch_genotype(state, slot)


@inline
def _remove(state: State, organism: Record, cell: int) -> None:
    clock, cpu = state.clock, state.cpus[cell]
    count_gestation(state, state.demes, cell)
    organism.tape = free_block(state.heap, widen(organism.tape))
    organism.ahead = free_block(state.heap, widen(organism.ahead))
    leave_genotype(state, widen(organism.genotype))
    by_hardware(cpu, nothing, see_off_now)(state)
    by_hardware(cpu, nothing, evict)(state, cpu)
    reweigh(state.demes, state, cell, 0.0, widen(-1))
    set_merit(clock, state.rules, organism, 0.0)
    clock.total_generation -= organism.generation
    clock.deaths += 1


@subroutine
def die(state: State, cell: int) -> None:
    organism = state.organisms[cell]
    _remove(state, organism, cell)
    see_off(state)
    organism.genotype, state.occupied[cell] = NONE, False
    organism.vacancy = len(state.organisms) - state.clock.living
    state.vacancies[organism.vacancy] = cell
    state.clock.living -= 1
    set_due(state.agenda, organism, cell, math.inf)


@inline
def move_in(
    state: State,
    cell: int,
    genotype: int,
    merit: float,
    generation: int,
    bred_true: bool,
    rates: int,
) -> None:
    """Put an organism of that genotype in a cell, in place of any organism there."""
    clock, rules, organism = state.clock, state.rules, state.organisms[cell]
    if organism.genotype != NONE:
        _remove(state, organism, cell)
    else:
        clock.living += 1
        state.occupied[cell] = True
        moved = state.vacancies[len(state.organisms) - clock.living]
        state.vacancies[organism.vacancy] = moved
        state.organisms[moved].vacancy = organism.vacancy
    if rules.BIRTH_METHOD == OLDEST_OF_ALL:
        push_youngest(clock, state.eldest, organism, cell)
    organism.genotype, organism.generation, organism.born = genotype, generation, clock.tick
    organism.bred_true, organism.has_divided = bred_true, 0
    reweigh(state.demes, state, cell, merit, widen(1))
    set_merit(clock, rules, organism, merit)
    clock.total_generation += generation
    clock.births += 1
    clock.total_births += 1
    clock.bred_true += bred_true

    cpu, size = state.cpus[cell], widen(state.genebank.genotypes[genotype].length)
    cpu.rng, cpu.cell, cpu.rates = random_bits(clock), cell, rates
    start_cpu(cpu, state.counts[cell, UNDER_WAY], rules, size)
    by_hardware(cpu, nothing, start_host)(state, cell)
    draw_inputs(cpu)
    await_stretch(state, cell)
