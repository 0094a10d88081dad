"""An organism's arrival in a cell, and its death."""

import math

from alifelab.core.kernels import Record, inline, routine, widen
from alifelab.core.machine import copy_bytes, seldom
from alifelab.core.streams import random_bits
from alifelab.worlds.avida.environment.inputs import draw_inputs
from alifelab.worlds.avida.hardware.contract import start_hardware
from alifelab.worlds.avida.hardware.lifecycle import BY_INSTRUCTION, start_cpu
from alifelab.worlds.avida.population.genebank import remove_organism
from alifelab.worlds.avida.population.heap import free_block
from alifelab.worlds.avida.population.hooks import (
    DYING,
    GESTATION_ENDS,
    MERIT_CHANGES,
    MOVED_IN,
    call_hooks,
)
from alifelab.worlds.avida.population.placement import OLDEST_OF_ALL, push_youngest
from alifelab.worlds.avida.population.state import LAST_GESTATION, NONE, UNDER_WAY, State
from alifelab.worlds.avida.population.tapes import genome_of, own_tape, tape_of
from alifelab.worlds.avida.schedulers.agenda import CONSTANT, set_due, set_merit
from alifelab.worlds.avida.schedulers.output_queue import drop_queue
from alifelab.worlds.avida.schedulers.prefetching import prefetch_genotype
from alifelab.worlds.avida.schedulers.replay import await_stretch


@routine
def _count_gestation(state: State, cell: int) -> None:
    for task in range(len(state.new_tasks)):
        if not state.counts[cell, LAST_GESTATION, task]:
            state.new_tasks[task] += state.counts[cell, UNDER_WAY, task]
    call_hooks(state, GESTATION_ENDS, cell, 0, 0.0)


@inline
def count_gestation(state: State, cell: int) -> None:
    """Add up a gestation that is over. The organism must have been settled."""
    if state.rules.counts_new_tasks:
        _count_gestation(state, cell)


@inline
def give_merit(state: State, cell: int, merit: float, arrivals: int) -> None:
    """For an organism that is waiting. `arrivals` is 1 as it comes, and -1 as it goes."""
    call_hooks(state, MERIT_CHANGES, cell, arrivals, merit)
    set_merit(state.clock, state.rules, state.organisms[cell], merit)


@routine
def _count_bonus_sites(state: State, cell: int) -> None:
    rules, genome = state.rules, genome_of(state, cell)
    rules.bonus_sites = 0
    for site in range(state.genebank.genotypes[state.organisms[cell].genotype].length):
        rules.bonus_sites += genome[site] == rules.MERIT_BONUS_INST


@inline
def prepare_to_score(state: State, cell: int) -> None:
    """The count is kept in the rules, since a CPU fills its cache lines exactly."""
    if state.rules.BASE_MERIT_METHOD == BY_INSTRUCTION:
        seldom()
        _count_bonus_sites(state, cell)


@inline
def show_merit(state: State, cell: int, merit: float) -> None:
    """For where Avida changes a merit without telling its scheduler.

    An organism has only the one merit, so it keeps the old wherever that decides its speed.
    """
    if state.rules.SLICING_METHOD == CONSTANT and merit > 0 and state.organisms[cell].merit > 0:
        give_merit(state, cell, merit, 0)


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


@routine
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
    clock = state.clock
    count_gestation(state, cell)
    leave_genotype(state, widen(organism.genotype))
    call_hooks(state, DYING, cell, 0, 0.0)
    organism.tape = free_block(state.heap, widen(organism.tape))
    organism.ahead, organism.is_ahead = free_block(state.heap, widen(organism.ahead)), False
    drop_queue(state, cell)
    give_merit(state, cell, 0.0, -1)
    clock.total_generation -= organism.generation
    clock.deaths += 1


@routine
def vacate(state: State, cell: int) -> None:
    """The organism has still to be seen off."""
    organism = state.organisms[cell]
    _remove(state, organism, cell)
    organism.genotype, state.occupied[cell] = NONE, False
    organism.vacancy = len(state.organisms) - state.clock.living
    state.vacancies[organism.vacancy] = cell
    state.clock.living -= 1
    set_due(state.agenda, organism, cell, math.inf)


@inline
def die(state: State, cell: int) -> None:
    vacate(state, cell)
    see_off_now(state)


@routine
def _start_hardware(state: State, cell: int) -> None:
    if state.rules.spare_sites:
        own_tape(state, cell, state.rules.spare_sites)
    counts = state.counts[cell, UNDER_WAY]
    start_hardware(state.cpus[cell], tape_of(state, cell), counts, state.rules)


@routine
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
    give_merit(state, cell, merit, 1)
    clock.total_generation += generation
    clock.births += 1
    clock.total_births += 1
    clock.bred_true += bred_true

    cpu, size = state.cpus[cell], widen(state.genebank.genotypes[genotype].length)
    cpu.rng, cpu.cell, cpu.rates = random_bits(clock), cell, rates
    start_cpu(cpu, state.counts[cell, UNDER_WAY], rules, size)
    if rules.steps.start:
        _start_hardware(state, cell)
    if rules.trait_size:
        copy_bytes(state.traits[cell], rules.first_traits, rules.trait_size)
    draw_inputs(cpu, rules)
    await_stretch(state, cell)
    call_hooks(state, MOVED_IN, cell, 0, 0.0)
