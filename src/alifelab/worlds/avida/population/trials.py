"""Ending every organism's trial at once, and breeding those that a competition has chosen."""

import numpy as np

from alifelab.core.kernels import Array, inline, kernel, widen
from alifelab.core.machine import copy_bytes
from alifelab.core.streams import normal
from alifelab.worlds.avida.hardware.contract import finish_reset
from alifelab.worlds.avida.hardware.lifecycle import (
    PARENT_CARRIES_ON,
    base_merit,
    clear_counts,
    counted_bonus,
    fitness_of,
    rates_of,
    reset_hardware,
)
from alifelab.worlds.avida.model.cpu import INPUTS, age_of
from alifelab.worlds.avida.population.arrivals import leave_queue
from alifelab.worlds.avida.population.birth import (
    RATES_FROM_PARENT,
    fetch_genome,
    inherit_traits,
    mutate_living_parent,
)
from alifelab.worlds.avida.population.genebank import classify_offspring, has_room
from alifelab.worlds.avida.population.heap import heap_is_short
from alifelab.worlds.avida.population.hooks import ARRIVED, TRIAL_ENDED, call_hooks
from alifelab.worlds.avida.population.life import (
    count_gestation,
    move_in,
    prepare_to_score,
    see_off_now,
    show_merit,
)
from alifelab.worlds.avida.population.state import LAST_GESTATION, NONE, SEEDED, UNDER_WAY, State
from alifelab.worlds.avida.population.tapes import tape_of
from alifelab.worlds.avida.population.transfer import mutate_nursery
from alifelab.worlds.avida.schedulers.replay import await_stretch, settle

SCORE = np.dtype([("cell", "i8"), ("cycles", "i8"), ("fitness", "f8")])


@inline
def _stop(state: State, cell: int) -> None:
    settle(state, cell)
    state.organisms[cell].is_ahead = False
    await_stretch(state, cell)


@inline
def _merit(state: State, cell: int) -> float:
    cpu = state.cpus[cell]
    prepare_to_score(state, cell)
    return max(base_merit(cpu, state.rules) * counted_bonus(cpu, state.rules), 0.0)


@kernel
def end_trials(state: State, scores: Array, done: int) -> int:
    """Each score comes with the cycles before the latest divide, and leaves with them all."""
    while done < len(scores) and not heap_is_short(state.heap):
        score, rules, done = scores[done], state.rules, done + 1
        organism, cpu = state.organisms[score.cell], state.cpus[score.cell]
        _stop(state, score.cell)
        age = age_of(cpu)
        score.cycles += age - cpu.gestation_start
        if score.cycles <= 0:
            continue
        show_merit(state, score.cell, _merit(state, score.cell))
        score.fitness = fitness_of(rules, base_merit(cpu, rules), cpu.bonus, score.cycles)
        organism.fitness, organism.gestation_time = score.fitness, age - cpu.gestation_start
        organism.born, organism.has_divided, cpu.gestation_start = state.clock.tick, 1, age
        count_gestation(state, score.cell)
        counts = state.counts[score.cell]
        for column in range(counts.shape[1]):
            counts[LAST_GESTATION, column] = counts[UNDER_WAY, column]
        clear_counts(cpu, counts[UNDER_WAY], rules)
        reset_hardware(cpu)
        finish_reset(cpu, tape_of(state, score.cell), counts[UNDER_WAY], rules)
        cpu.next_input = cpu.inputs_read = cpu.output = 0
        for index in range(INPUTS):
            cpu.recent_inputs[index] = 0
        call_hooks(state, TRIAL_ENDED, score.cell, 0, 0.0)
    return done


@kernel
def begin_generation(state: State, cells: Array, done: int) -> int:
    """For the winners, whose trials have ended."""
    clock, rules = state.clock, state.rules
    while done < len(cells) and not heap_is_short(state.heap):
        cell, done = cells[done], done + 1
        organism, cpu = state.organisms[cell], state.cpus[cell]
        _stop(state, cell)
        show_merit(state, cell, _merit(state, cell))
        if rules.DIVIDE_METHOD != PARENT_CARRIES_ON:
            cpu.time_used = cpu.gestation_start = cpu.extra_time = 0
            finish_reset(cpu, tape_of(state, cell), state.counts[cell, UNDER_WAY], rules)
            organism.neutral_metric += normal(clock)
        organism.generation += rules.GENERATION_INC_METHOD
        clock.total_generation += rules.GENERATION_INC_METHOD
    return done


@inline
def _breed(state: State, cell: int, target: int) -> None:
    """As in Avida, only the mutations of a birth are made, and the lineage label is lost."""
    clock, rules, bank = state.clock, state.rules, state.genebank
    parent, cpu, child = state.organisms[cell], state.cpus[cell], state.organisms[target]
    mother, first_id = widen(parent.genotype), clock.next_id
    size = fetch_genome(state, mother)
    size = mutate_nursery(state, cell, rules.rate_sets[rates_of(cpu, rules)], size)
    mutate_living_parent(state, cell)
    generation = parent.generation + 1 - rules.GENERATION_INC_METHOD
    slot = classify_offspring(
        clock, rules, bank, (mother, widen(NONE)), state.nursery, size, generation, widen(0)
    )
    if bank.genotypes[slot].id >= first_id:
        bank.genotypes[slot].source = SEEDED
    sizes, neutral_metric = (cpu.genome_size, cpu.executed_size), parent.neutral_metric
    rates = widen(cpu.rates if rules.MUT_RATE_SOURCE == RATES_FROM_PARENT else child.cell_rates)
    copy_bytes(state.traits[-1], state.traits[cell], rules.trait_size)
    leave_queue(state, child)
    move_in(state, target, slot, _merit(state, cell), generation, slot == mother, rates)
    see_off_now(state)
    state.cpus[target].copied_size, state.cpus[target].executed_size = sizes
    child.gestation_time, child.lineage_label = parent.gestation_time, NONE
    child.fitness = child.inherited_fitness = parent.fitness
    child.neutral_metric = neutral_metric + normal(clock)
    for column in range(state.counts.shape[2]):
        state.counts[target, LAST_GESTATION, column] = state.counts[cell, LAST_GESTATION, column]
    inherit_traits(state, target)
    call_hooks(state, ARRIVED, target, 0, 0.0)


@kernel
def breed(state: State, pairs: Array, done: int) -> int:
    """Each pair is a winner's cell, and the cell for its offspring."""
    while (
        done < len(pairs)
        and has_room(state.clock, state.genebank)
        and not heap_is_short(state.heap)
    ):
        _breed(state, pairs[done, 0], pairs[done, 1])
        done += 1
    return done
