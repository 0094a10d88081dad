"""An organism's arrival in a cell, and its death."""

import math

from alifelab.core.kernels import Record, inline, subroutine, widen
from alifelab.core.machine import CACHE_LINE, prefetch
from alifelab.core.streams import random_bits
from alifelab.worlds.avida.cpu.hardware import by_hardware, nothing
from alifelab.worlds.avida.cpu.lifecycle import draw_inputs, start_cpu
from alifelab.worlds.avida.cpu.tape import copy_sites
from alifelab.worlds.avida.population.demes import reweigh
from alifelab.worlds.avida.population.genebank import remove_organism
from alifelab.worlds.avida.population.placement import OLDEST_OF_ALL, push_youngest
from alifelab.worlds.avida.population.replay import await_stretch
from alifelab.worlds.avida.population.schedule import set_due, set_merit
from alifelab.worlds.avida.population.state import AHEAD, LAST_GESTATION, NONE, Demes, State
from alifelab.worlds.avida.transsmt.lifecycle import start_hardware
from alifelab.worlds.avida.transsmt.parasites import evict


@inline
def prefetch_cell(state: State, cell: int) -> None:
    """Events strike cells in no order, so much of a birth's time would go on waiting for memory."""
    for offset in range(0, state.organisms.strides[0] + CACHE_LINE, CACHE_LINE):
        prefetch(state.organisms, cell, offset)
    for offset in range(0, state.cpus.strides[0] + CACHE_LINE, CACHE_LINE):
        prefetch(state.cpus, cell, offset)
    for offset in range(0, 4 * CACHE_LINE, CACHE_LINE):
        prefetch(state.tapes, cell, offset)
        prefetch(state.counts, cell, offset)
    for offset in (0, CACHE_LINE):
        prefetch(state.tapes, cell, state.tapes.strides[1] + offset)
    prefetch(state.neighbours, cell, 0)


@inline
def prefetch_genotype(state: State, cell: int) -> None:
    genotypes = state.genebank.genotypes
    for offset in range(0, genotypes.strides[0] + CACHE_LINE, CACHE_LINE):
        prefetch(genotypes, widen(state.organisms[cell].genotype), offset)


@inline
def count_gestation(state: State, demes: Demes | None, cell: int) -> None:
    """Add up a gestation that is over. The organism must have been settled."""
    if state.rules.counts_new_tasks:
        for task in range(len(state.new_tasks)):
            if not state.counts[cell, LAST_GESTATION, task]:
                state.new_tasks[task] += state.counts[cell, AHEAD, task]
        if demes is not None:
            for column in range(demes.work.shape[1]):
                demes.work[cell // state.rules.deme_size, column] += state.counts[
                    cell, AHEAD, column
                ]


@inline
def _remove(state: State, organism: Record, cell: int) -> None:
    clock, cpu = state.clock, state.cpus[cell, AHEAD]
    count_gestation(state, state.demes, cell)
    remove_organism(clock, state.rules, state.genebank, widen(organism.genotype))
    by_hardware(cpu, nothing, evict)(state, cpu)
    reweigh(state.demes, state, cell, 0.0, widen(-1))
    set_merit(clock, state.rules, organism, 0.0)
    clock.total_generation -= organism.generation
    clock.deaths += 1


@subroutine
def die(state: State, cell: int) -> None:
    organism = state.organisms[cell]
    _remove(state, organism, cell)
    organism.genotype = NONE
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
    """Put the nursery's genome in a cell, in place of any organism there."""
    clock, rules, organism = state.clock, state.rules, state.organisms[cell]
    if organism.genotype != NONE:
        _remove(state, organism, cell)
    else:
        clock.living += 1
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

    cpu, size = state.cpus[cell, AHEAD], widen(state.genebank.genotypes[genotype].length)
    copy_sites(state.tapes[cell, AHEAD], state.nursery, size)
    cpu.rng, cpu.cell, cpu.rates = random_bits(clock), cell, rates
    start_cpu(cpu, state.counts[cell, AHEAD], rules, size)
    by_hardware(cpu, nothing, start_hardware)(cpu, state.tapes[cell, AHEAD], rules)
    draw_inputs(cpu)
    await_stretch(state, cell)
