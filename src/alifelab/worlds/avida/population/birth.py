"""What follows when a stretch ends in a divide."""

import numpy as np

from alifelab.core.kernels import Record, inline, routine, subroutine, widen
from alifelab.core.machine import copy_bytes, seldom
from alifelab.core.streams import NEVER, below, chance, failures_before_success, normal
from alifelab.worlds.avida.environment.inputs import draw_inputs
from alifelab.worlds.avida.environment.rewards import ON_DIVIDE
from alifelab.worlds.avida.hardware.contract import inherit_state, resume_after_divide
from alifelab.worlds.avida.hardware.lifecycle import (
    PARENT_CARRIES_ON,
    PARENT_REJUVENATES,
    PARENT_RESTARTS,
    base_merit,
    counted_bonus,
    draw_next_copy_mutation,
    rates_of,
    resize_memory,
    score_gestation,
    size_allowed,
    wrap,
)
from alifelab.worlds.avida.hardware.mutation import (
    mutate_per_site,
    random_letter,
    scale_rates,
)
from alifelab.worlds.avida.hardware.tape import EXECUTED, copy_letters, insert_site, sites_in_use
from alifelab.worlds.avida.model.cpu import (
    BY_REPRO,
    DIVIDED,
    IP,
    MAX_GENOME,
    MULTIPLIERS,
    REPRODUCED,
    RESAMPLING,
    SCALED_RATES,
)
from alifelab.worlds.avida.population.feeding import feed
from alifelab.worlds.avida.population.genebank import (
    classify_offspring,
    has_genome,
    record_gestation,
)
from alifelab.worlds.avida.population.heap import NO_BLOCK, free_block
from alifelab.worlds.avida.population.hooks import (
    BORN,
    CONCEIVED,
    CONCEIVING,
    DIVIDED_AND_DONE,
    DIVIDING,
    PLACED,
    PLACING,
    VETTING,
    call_hooks,
)
from alifelab.worlds.avida.population.life import (
    count_gestation,
    die,
    give_merit,
    leave_genotype,
    move_in,
    prepare_to_score,
    see_off_now,
)
from alifelab.worlds.avida.population.placement import (
    STILLBORN,
    STILLBORN_AND_FATAL,
    choose_cell,
    face_parent,
)
from alifelab.worlds.avida.population.resampling import resample
from alifelab.worlds.avida.population.screening import parent_turns_sterile, screen_mutant
from alifelab.worlds.avida.population.state import LAST_GESTATION, NONE, UNDER_WAY, UNKNOWN, State
from alifelab.worlds.avida.population.tapes import own_tape, tape_of
from alifelab.worlds.avida.population.transfer import mutate_nursery
from alifelab.worlds.avida.schedulers.agenda import CONSTANT
from alifelab.worlds.avida.schedulers.prefetching import prefetch_cell
from alifelab.worlds.avida.schedulers.replay import settle

CALLED_OFF, STERILIZED = 0, -1
RATES_FROM_PARENT = 2
_TRANSPOSING = (
    0.01  # The chance that an executed transposon copies itself into a repro's offspring.
)


@inline
def fetch_genome(state: State, slot: int) -> int:
    genotype = state.genebank.genotypes[slot]
    copy_letters(state.nursery, 0, state.genebank.genomes, genotype.address, widen(genotype.length))
    return widen(genotype.length)


@routine
def _copy_whole(state: State, cell: int, rates: int) -> int:
    """Put a repro's offspring in the nursery, and return its length."""
    clock, rules, genome, cpu = state.clock, state.rules, state.nursery, state.cpus[cell]
    size, rate = (
        fetch_genome(state, widen(state.organisms[cell].genotype)),
        rules.rate_sets[rates].COPY_MUT_PROB,
    )
    tape, step = tape_of(state, cell), widen(cpu.is_wide)
    for place in range(cpu.size * (rules.transposon > 0)):
        is_active = tape[place << step] & ~rules.flag_mask == rules.transposon
        is_active &= tape[(place << step) + step] & EXECUTED != 0
        if is_active and chance(clock, _TRANSPOSING) and size < MAX_GENOME:
            insert_site(genome, size, below(clock, size + 1), rules.transposon)
            size += 1
    site = failures_before_success(clock, rate)
    while site < size:
        if not rules.is_spared[genome[site]]:
            genome[site] = random_letter(clock, rules, genome, size)
        site += 1 + failures_before_success(clock, rate)
    return size


@routine
def _conceive_by_variant(state: State, cell: int, size: int, rates: int) -> int:
    rules, genome, mother = state.rules, state.nursery, widen(state.organisms[cell].genotype)
    variant = widen(state.cpus[cell].divide_variant)
    if variant == BY_REPRO:
        size = mutate_nursery(state, cell, rules.rate_sets[rates], size)
        return size if size_allowed(state.cpus[cell], rules, size) else CALLED_OFF
    if variant >= RESAMPLING:
        return resample(state, cell, size, rates, variant - RESAMPLING)
    if rules.REQUIRE_EXACT_COPY and not has_genome(state.genebank, mother, genome, size):
        return CALLED_OFF
    scale_rates(rules, rates, MULTIPLIERS[variant])
    return mutate_nursery(state, cell, rules.rate_sets[SCALED_RATES], size)


@inline
def conceive(state: State, cell: int) -> int:
    """Finish the offspring in the nursery, and return its length, CALLED_OFF or STERILIZED."""
    rules, genome = state.rules, state.nursery
    parent, cpu = state.organisms[cell], state.cpus[cell]
    prepare_to_score(state, cell)
    verdict = call_hooks(state, VETTING, cell, 0, 0.0)
    if verdict:
        return verdict - 1
    number = rates_of(cpu, rules)
    rates = rules.rate_sets[number]
    if parent.outcome == DIVIDED:
        size = widen(cpu.offspring_size)
    elif not rules.REPRO_METHOD and state.organisms[parent.facing].genotype != NONE:
        return CALLED_OFF
    else:
        size = _copy_whole(state, cell, number)
    if rules.sterilizes_parents and parent_turns_sterile(state, cell):
        return STERILIZED
    if cpu.divide_variant and parent.outcome == DIVIDED:
        return _conceive_by_variant(state, cell, size, number)
    must_be_exact = rules.REQUIRE_EXACT_COPY and parent.outcome == DIVIDED
    if must_be_exact and not has_genome(state.genebank, widen(parent.genotype), genome, size):
        return CALLED_OFF
    size = mutate_nursery(state, cell, rates, size)
    if parent.outcome == REPRODUCED:  # Only repro checks the length after mutating.
        cpu.offspring_copied_size = cpu.genome_size
        return size if size_allowed(cpu, rules, size) else CALLED_OFF
    return size


@inline
def _share_tape_again(state: State, cell: int) -> None:
    """Most parents are pristine after a divide."""
    parent, size = state.organisms[cell], widen(state.cpus[cell].size)
    if (
        parent.tape != NO_BLOCK
        and not state.rules.spare_sites
        and state.rules.DIVIDE_METHOD == PARENT_RESTARTS
        and sites_in_use(state.cpus[cell]) == size
        and has_genome(state.genebank, widen(parent.genotype), tape_of(state, cell), size)
    ):
        parent.tape = free_block(state.heap, widen(parent.tape))


@routine
def _mutate_parent(state: State, cell: int) -> None:
    rules, cpu = state.rules, state.cpus[cell]
    rates = rules.rate_sets[cpu.rates]
    per_site = rates.PARENT_MUT_PROB, rates.PARENT_INS_PROB, rates.PARENT_DEL_PROB
    own_tape(state, cell, cpu.size * (rates.PARENT_INS_PROB > 0))
    tape, size = tape_of(state, cell), widen(cpu.size)
    if cpu.is_wide:
        size = mutate_per_site(state.clock, rules, tape.view(np.uint16), size, *per_site)
    else:
        size = mutate_per_site(state.clock, rules, tape, size, *per_site)
    resize_memory(cpu, rules, size)


@inline
def mutate_living_parent(state: State, cell: int) -> None:
    rates = state.rules.rate_sets[state.cpus[cell].rates]
    if rates.PARENT_MUT_PROB or rates.PARENT_INS_PROB or rates.PARENT_DEL_PROB:
        _mutate_parent(state, cell)


@routine
def _carry_on_unreset(state: State, cell: int) -> None:
    """Avida takes a parent for dead by DEATH_PROB_PARENT, but then only neglects to reset it."""
    rules, cpu, tape = state.rules, state.cpus[cell], tape_of(state, cell)
    method, place, outcome = rules.DIVIDE_METHOD, cpu.heads[IP], state.organisms[cell].outcome
    copy_bytes(state.scratch.tape, tape, sites_in_use(cpu))
    rules.DIVIDE_METHOD = PARENT_REJUVENATES if method == PARENT_RESTARTS else method
    resume_after_divide(cpu, tape, state.counts[cell, UNDER_WAY], rules, widen(outcome))
    rules.DIVIDE_METHOD = method
    copy_bytes(tape, state.scratch.tape, sites_in_use(cpu))  # For its flags.
    if method == PARENT_RESTARTS:
        cpu.heads[IP] = wrap(place, cpu.size)


@inline
def _complete_gestation(state: State, cell: int, is_neglected: bool) -> None:
    """Score a parent that has just divided, and set it going again."""
    clock, rules, parent = state.clock, state.rules, state.organisms[cell]
    cpu, tape, counts = state.cpus[cell], tape_of(state, cell), state.counts[cell]
    if rules.reacts_on_divide:
        feed(state, cell, widen(ON_DIVIDE))
    call_hooks(state, DIVIDING, cell, 0, 0.0)
    merit, parent.gestation_time, parent.fitness = score_gestation(cpu, rules)
    give_merit(state, cell, merit, 0)
    genotype = state.genebank.genotypes[parent.genotype]
    full_merit = base_merit(cpu, rules) * counted_bonus(cpu, rules)
    record_gestation(genotype, parent, cpu.copied_size, full_merit)
    count_gestation(state, cell)
    for column in range(counts.shape[1]):
        counts[LAST_GESTATION, column] = counts[UNDER_WAY, column]
    for task in range(rules.task_count):
        if state.first_performed[task] == NEVER and counts[UNDER_WAY, task]:
            state.first_performed[task] = clock.update
    parent.born, parent.has_divided = clock.tick, 1
    parent.generation += rules.GENERATION_INC_METHOD
    clock.total_generation += rules.GENERATION_INC_METHOD
    if rules.DIVIDE_METHOD != PARENT_CARRIES_ON:
        parent.neutral_metric += normal(clock)
    if is_neglected:
        seldom()
        _carry_on_unreset(state, cell)
    else:
        resume_after_divide(cpu, tape, counts[UNDER_WAY], rules, widen(parent.outcome))
    if parent.outcome == DIVIDED:  # repro has done it already.
        mutate_living_parent(state, cell)
    if is_neglected:
        return
    _share_tape_again(state, cell)
    if rules.RESET_INPUTS_ON_DIVIDE:
        draw_inputs(cpu, rules)


@routine
def enforce_caps(state: State, parent: int) -> None:
    """Make room by killing another organism, at random or the eldest."""
    clock, rules, organisms = state.clock, state.rules, state.organisms
    for by_age in (False, True):
        cap = rules.POP_CAP_ELDEST if by_age else rules.POPULATION_CAP
        if cap == 0 or clock.living < max(cap, 2):
            continue
        victim, ties = parent, 0
        for cell in range(len(organisms) * by_age):
            if cell != parent and organisms[cell].genotype != NONE:
                earlier = ties == 0 or organisms[cell].born < organisms[victim].born
                ties = 1 if earlier else ties + (organisms[cell].born == organisms[victim].born)
                if earlier or (
                    organisms[cell].born == organisms[victim].born and below(clock, ties) == 0
                ):
                    victim = cell
        while victim == parent or not state.occupied[victim]:
            victim = below(clock, len(organisms))
        settle(state, victim)
        die(state, victim)


@routine
def inherit_traits(state: State, target: int) -> None:
    mask, child, parent = state.rules.inherited_traits, state.traits[target], state.traits[-1]
    for index in range(len(child)):
        child[index] ^= (child[index] ^ parent[index]) & mask[index]


@routine
def _inherit_copy_rate(state: State, target: int, rate: float) -> None:
    state.cpus[target].copy_rate = rate
    draw_next_copy_mutation(state.cpus[target], state.rules)


@inline
def _install(state: State, cell: int, offspring: Record, legacy: tuple[bool, int, float]) -> None:
    """Put a newborn in its cell. Its twin may already have replaced the parent."""
    clock, rules, parent, target = state.clock, state.rules, state.organisms[cell], offspring.cell
    bred_true, copied_size, neutral_metric = legacy
    if target == NONE:
        leave_genotype(state, offspring.genotype)
        see_off_now(state)
        return
    call_hooks(state, PLACED, cell, target, 0.0)
    if rules.counts_new_tasks:
        settle(state, target)

    cpu, child, child_cpu = state.cpus[cell], state.organisms[target], state.cpus[target]
    executed_size, generation = cpu.executed_size, state.divide.generation
    copy_rate = cpu.copy_rate * (rules.MUT_RATE_SOURCE == RATES_FROM_PARENT)
    rates = widen(cpu.rates if rules.MUT_RATE_SOURCE == RATES_FROM_PARENT else child.cell_rates)
    move_in(state, target, offspring.genotype, offspring.merit, generation, bred_true, rates)
    child_cpu.copied_size, child_cpu.executed_size = copied_size, executed_size
    child_cpu.fertile = not state.divide.sterile
    if copy_rate:
        _inherit_copy_rate(state, target, copy_rate)
    inherit_state(child_cpu, tape_of(state, target), state.counts[target, UNDER_WAY], rules)
    child.gestation_time, child.fitness = parent.gestation_time, parent.fitness
    child.inherited_fitness, child.lineage_label = parent.fitness, parent.lineage_label
    child.neutral_metric = neutral_metric + normal(clock)
    for column in range(state.counts.shape[2]):
        state.counts[target, LAST_GESTATION, column] = state.counts[cell, LAST_GESTATION, column]
    if rules.trait_size:
        inherit_traits(state, target)
    call_hooks(state, BORN, cell, target, 0.0)


@inline
def is_true_copy(state: State, cell: int, size: int) -> bool:
    """Of the nursery's genome. One that has been reverted is none."""
    mother = widen(state.organisms[cell].genotype)
    return not state.divide.reverted and has_genome(state.genebank, mother, state.nursery, size)


@subroutine
def _classify_alone(state: State, cell: int, size: int) -> None:
    offspring, parent = state.litter[0], state.organisms[cell]
    parents, generation = (widen(parent.genotype), widen(NONE)), state.divide.generation
    offspring.merit, offspring.genotype = (
        parent.merit,
        classify_offspring(
            state.clock,
            state.rules,
            state.genebank,
            parents,
            state.nursery,
            size,
            generation,
            widen(0),
        ),
    )


@routine
def _draw_fate(state: State, cell: int, size: int) -> tuple[int, bool, bool]:
    """Another genome may take the copy's place, though the copy still decides who bred true.

    Return its length, whether the copy was true, and whether the parent is to be neglected.
    """
    copied_true, state.divide.neglects_parent = is_true_copy(state, cell, size), False
    size = call_hooks(state, CONCEIVING, cell, 0, 0.0) or size
    is_neglected = chance(state.clock, state.rules.DEATH_PROB_PARENT)
    return size, copied_true, is_neglected or state.divide.neglects_parent


@routine
def _end_badly(state: State, cell: int, born: int, survives: bool, old_merit: float) -> bool:
    """Kill the stillborn. A parent that was neglected has an `old_merit`, and keeps its speed."""
    method = state.rules.BIRTH_METHOD
    for offspring in state.litter[: born * (method >= STILLBORN)]:
        if offspring.cell != NONE and state.occupied[offspring.cell]:
            die(state, offspring.cell)
    if survives and old_merit and state.rules.SLICING_METHOD != CONSTANT:
        give_merit(state, cell, old_merit, 0)
    if survives and not old_merit and method == STILLBORN_AND_FATAL:
        die(state, cell)
    return state.occupied[cell] and survives


@inline
def give_birth(state: State, cell: int, size: int) -> bool:
    """Place the nursery's genome. Return whether the parent is still there."""
    rules, parent, divide = state.rules, state.organisms[cell], state.divide
    mother, divide.reverted, divide.sterile = widen(parent.genotype), False, False
    if rules.tests_mutants and state.cpus[cell].divide_variant >= RESAMPLING:
        divide.sterile = divide.resampling_failed
    elif rules.tests_mutants and not has_genome(state.genebank, mother, state.nursery, size):
        divide.reverted, divide.sterile = screen_mutant(state, cell, size)
        size = fetch_genome(state, mother) if divide.reverted else size
    is_replaced, old_merit = state.hooks[CONCEIVING, 0].address != 0, parent.merit
    copied_true = is_neglected = False
    if is_replaced or rules.DEATH_PROB_PARENT:
        seldom()
        size, copied_true, is_neglected = _draw_fate(state, cell, size)
    _complete_gestation(state, cell, is_neglected)
    divide.generation = parent.generation + 1 - rules.GENERATION_INC_METHOD

    answer = call_hooks(state, CONCEIVED, cell, size, 0.0)
    is_alone, litter = answer == 0, state.litter[: answer - 1 if answer else 1]
    bred_true = not is_alone and is_true_copy(state, cell, size)
    if rules.trait_size:
        copy_bytes(state.traits[-1], state.traits[cell], rules.trait_size)
    # The place is chosen early, to be fetched meanwhile; but a cap kills only after the count.
    is_capped, survives = rules.POPULATION_CAP or rules.POP_CAP_ELDEST, True
    if is_alone and is_capped:
        _classify_alone(state, cell, size)
    # As in Avida, twins both choose their cells before either moves in.
    for index, offspring in enumerate(litter):
        if is_capped:
            enforce_caps(state, cell)
        if not call_hooks(state, PLACING, cell, index, 0.0):
            offspring.cell, offspring.migrates = choose_cell(state, cell), False
        prefetch_cell(state, offspring.cell)
        survives &= offspring.cell != cell
    if is_alone:
        if not is_capped:
            _classify_alone(state, cell, size)
        bred_true = litter[0].genotype == mother and not divide.reverted
        if state.genebank.genotypes[mother].source == UNKNOWN:
            seldom()
            bred_true = is_true_copy(state, cell, size)
    bred_true = copied_true if is_replaced else bred_true
    legacy = bred_true, widen(state.cpus[cell].offspring_copied_size), parent.neutral_metric
    for offspring in litter:
        _install(state, cell, offspring, legacy)
        if survives and not (offspring.migrates or is_neglected):
            face_parent(rules, state.organisms, offspring.cell, cell)
    call_hooks(state, DIVIDED_AND_DONE, cell, survives, 0.0)
    if is_neglected or rules.BIRTH_METHOD >= STILLBORN:
        seldom()
        return _end_badly(state, cell, len(litter), survives, old_merit if is_neglected else 0.0)
    return survives
