"""Birth and death in a cell."""

import math

from alifelab.core.kernels import Record, inline, widen
from alifelab.core.streams import below, normal, random_bits
from alifelab.worlds.avida.cpu.layout import INPUTS
from alifelab.worlds.avida.cpu.lifecycle import (
    PARENT_CARRIES_ON,
    base_merit,
    carry_on_after_divide,
    score_gestation,
    start_cpu,
    take_offspring,
)
from alifelab.worlds.avida.cpu.tape import copy_sites
from alifelab.worlds.avida.population.genebank import (
    classify_offspring,
    record_gestation,
    remove_organism,
)
from alifelab.worlds.avida.population.mutation import mutate_offspring
from alifelab.worlds.avida.population.placement import OLDEST_OF_ALL, choose_cell, push_youngest
from alifelab.worlds.avida.population.schedule import set_due, set_merit
from alifelab.worlds.avida.population.state import AHEAD, LAST_GESTATION, NONE, State

# Between them, the inputs' top bytes hold every combination of three bits.
_INPUT_TOPS = (0x0F << 24, 0x33 << 24, 0x55 << 24)


@inline
def draw_inputs(cpu: Record) -> None:
    for index in range(INPUTS):
        cpu.inputs[index] = _INPUT_TOPS[index] + below(cpu, 1 << 24)


@inline
def await_stretch(state: State, cell: int) -> None:
    if not state.organisms[cell].waiting:
        state.organisms[cell].waiting = 1
        state.waiting[state.clock.waiting] = cell
        state.clock.waiting += 1


@inline
def _remove(state: State, organism: Record) -> None:
    clock = state.clock
    remove_organism(clock, state.rules, state.genebank, widen(organism.genotype))
    set_merit(clock, state.rules, organism, 0.0)
    clock.total_generation -= organism.generation
    clock.deaths += 1


@inline
def die(state: State, cell: int) -> None:
    organism = state.organisms[cell]
    _remove(state, organism)
    organism.genotype = NONE
    organism.vacancy = len(state.organisms) - state.clock.living
    state.vacancies[organism.vacancy] = cell
    state.clock.living -= 1
    set_due(state.agenda, organism, cell, math.inf)


@inline
def move_in(
    state: State, cell: int, genotype: int, merit: float, generation: int, bred_true: bool
) -> None:
    """Put the nursery's genome in a cell, in place of any organism there."""
    clock, rules, organism = state.clock, state.rules, state.organisms[cell]
    if organism.genotype != NONE:
        _remove(state, organism)
    else:
        clock.living += 1
        moved = state.vacancies[len(state.organisms) - clock.living]
        state.vacancies[organism.vacancy] = moved
        state.organisms[moved].vacancy = organism.vacancy
    if rules.BIRTH_METHOD == OLDEST_OF_ALL:
        push_youngest(clock, state.eldest, organism, cell)
    organism.genotype, organism.generation, organism.born = genotype, generation, clock.tick
    organism.bred_true, organism.has_divided = bred_true, 0
    set_merit(clock, rules, organism, merit)
    clock.total_generation += generation
    clock.births += 1
    clock.total_births += 1
    clock.bred_true += bred_true

    cpu, size = state.cpus[cell, AHEAD], widen(state.genebank.genotypes[genotype].length)
    copy_sites(state.tapes[cell, AHEAD], state.nursery, size)
    cpu.rng = random_bits(clock)
    start_cpu(cpu, state.task_counts[cell, AHEAD], rules, size)
    draw_inputs(cpu)
    await_stretch(state, cell)


@inline
def _complete_gestation(state: State, cell: int) -> None:
    """Score a parent that has just divided, and set it going again."""
    clock, rules, parent = state.clock, state.rules, state.organisms[cell]
    cpu, counts = state.cpus[cell, AHEAD], state.task_counts[cell]
    merit, parent.gestation_time, parent.fitness = score_gestation(cpu, rules)
    set_merit(clock, rules, parent, merit)
    genotype = state.genebank.genotypes[parent.genotype]
    record_gestation(genotype, parent, cpu.copied_size, base_merit(cpu, rules) * cpu.bonus)
    for task in range(counts.shape[1]):
        counts[LAST_GESTATION, task] = counts[AHEAD, task]
    parent.born, parent.has_divided = clock.tick, 1
    parent.generation += rules.GENERATION_INC_METHOD
    clock.total_generation += rules.GENERATION_INC_METHOD
    if rules.DIVIDE_METHOD != PARENT_CARRIES_ON:
        parent.neutral_metric += normal(clock)
    carry_on_after_divide(cpu, state.tapes[cell, AHEAD], counts[AHEAD], rules)
    if rules.RESET_INPUTS_ON_DIVIDE:
        draw_inputs(cpu)


@inline
def give_birth(state: State, cell: int) -> bool:
    """Apply a stretch that ended in a divide. Return whether that was the parent's last act."""
    clock, rules, bank, genome = state.clock, state.rules, state.genebank, state.nursery
    parent, cpu = state.organisms[cell], state.cpus[cell, AHEAD]
    size = take_offspring(cpu, state.tapes[cell, AHEAD], genome)
    size = mutate_offspring(clock, rules, genome, size)
    _complete_gestation(state, cell)
    exhausted = parent.merit == 0 or cpu.time_used >= cpu.lifespan
    await_stretch(state, cell)

    generation = parent.generation + 1 - rules.GENERATION_INC_METHOD
    genotype = classify_offspring(
        clock, rules, bank, widen(parent.genotype), genome, size, generation
    )
    target = choose_cell(state, cell)
    if target == NONE:
        remove_organism(clock, rules, bank, genotype)
        return exhausted
    copied_size, executed_size = cpu.offspring_copied_size, cpu.executed_size
    move_in(state, target, genotype, parent.merit, generation, genotype == parent.genotype)
    child, child_cpu = state.organisms[target], state.cpus[target, AHEAD]
    child_cpu.copied_size, child_cpu.executed_size = copied_size, executed_size
    child.gestation_time, child.fitness = parent.gestation_time, parent.fitness
    child.lineage_label = parent.lineage_label
    child.neutral_metric = parent.neutral_metric + normal(clock)
    for task in range(state.task_counts.shape[2]):
        state.task_counts[target, LAST_GESTATION, task] = state.task_counts[
            cell, LAST_GESTATION, task
        ]
    return exhausted and target != cell
