"""Emptying demes, and putting founders and clones into them. The engine then starts those."""

import numpy as np

from alifelab.core.kernels import Array, Record, inline, kernel, routine, widen
from alifelab.core.machine import copy_bytes, set_word
from alifelab.core.streams import below, chance, failures_before_success, normal, random_bits
from alifelab.worlds.avida.features.demes.labour import replay_to_now
from alifelab.worlds.avida.features.demes.state import NO_LINEAGE, DemeState, cells_of
from alifelab.worlds.avida.hardware.lifecycle import draw_next_copy_mutation
from alifelab.worlds.avida.hardware.mutation import random_letter, scatter
from alifelab.worlds.avida.model.cpu import MAX_GENOME
from alifelab.worlds.avida.population.arrivals import arrive
from alifelab.worlds.avida.population.birth import RATES_FROM_PARENT, fetch_genome
from alifelab.worlds.avida.population.facing import ring_size, turn, turn_to_cell
from alifelab.worlds.avida.population.genebank import (
    NOW,
    age_counts,
    find_living,
    found,
    hash_genome,
    keep_first_test,
    prune,
)
from alifelab.worlds.avida.population.heap import heap_is_short
from alifelab.worlds.avida.population.hooks import CLONED, call_hooks
from alifelab.worlds.avida.population.journal import note_line
from alifelab.worlds.avida.population.life import leave_genotype, see_off_now, vacate
from alifelab.worlds.avida.population.state import LAST_GESTATION, NONE, UNDER_WAY, UNTESTED, State
from alifelab.worlds.avida.schedulers.replay import settle
from alifelab.worlds.avida.test_cpu.trial import try_genome

FROM_MIDDLE, AT_CENTRE, SCATTERED, FROM_FIRST = range(4)  # DEMES_ORGANISM_PLACEMENT
UNTURNED, NORTHWEST, ANY_WAY = range(3)  # DEMES_ORGANISM_FACING


@routine
def _bring_counts_up(state: State, cell: int) -> None:
    """Of an organism that is about to go. Settling it would take room in the heap."""
    replay_to_now(state, cell)
    copy_bytes(state.counts[cell, UNDER_WAY], state.scratch.counts, state.scratch.counts.nbytes)
    state.cpus[cell].cycles_paid = state.scratch.cpu.cycles_paid


@inline
def _before_removing(state: State, cell: int) -> None:
    if state.rules.stores.has_energy or state.rules.stores.has_bins:  # Those need its whole CPU.
        settle(state, cell)
    elif state.rules.counts_new_tasks and state.occupied[cell]:
        _bring_counts_up(state, cell)


@routine
def remove(state: State, own: DemeState, cell: int, lingers: int) -> None:
    """One that lingers counts in its genotype, and towards its name, until `release_lingering`."""
    if not state.occupied[cell]:
        return
    _before_removing(state, cell)
    vacate(state, cell)
    if lingers and state.clock.leaving != NONE:
        own.lingering[own.control.lingering], state.clock.leaving = state.clock.leaving, NONE
        own.control.lingering += 1
    see_off_now(state)


@routine
def empty(state: State, own: DemeState, number: int, lingers: int) -> None:
    own.records[number].last_living = own.records[number].living
    for cell in cells_of(state, number):
        remove(state, own, cell, lingers)


@inline
def release_lingering(state: State, own: DemeState) -> None:
    for slot in own.lingering[: own.control.lingering]:
        leave_genotype(state, slot)
        see_off_now(state)
    own.control.lingering = 0


@inline
def pin(state: State, slot: int) -> None:
    """Keep a genotype on record, as an ancestor is, even if it dies out."""
    state.genebank.genotypes[slot].children += 1


@routine
def unpin(state: State, slot: int) -> None:
    state.genebank.genotypes[slot].children -= 1
    prune(state.clock, state.genebank, slot)


@routine
def fetch_germ(state: State, own: DemeState, slot: int, mutates: int) -> int:
    """Put a genome in the nursery, perhaps with a germline's mutations, and return its length."""
    clock, rules, genome, settings = state.clock, state.rules, state.nursery, own.settings
    size = fetch_genome(state, slot)
    if not mutates:
        return size
    site = failures_before_success(clock, settings.GERMLINE_COPY_MUT)
    while site < size:
        genome[site] = random_letter(clock, rules, genome, size)
        site += 1 + failures_before_success(clock, settings.GERMLINE_COPY_MUT)
    insertions = widen(chance(clock, settings.GERMLINE_INS_MUT) and size < MAX_GENOME)
    deletions = widen(chance(clock, settings.GERMLINE_DEL_MUT) and size + insertions > 1)
    size = scatter(clock, rules, genome, size, 0, insertions, deletions)
    set_word(genome, size, 0)
    return size


@routine
def _classify(state: State, size: int, source: int) -> int:
    """Return the living genotype of the nursery's genome, or a new one from that source."""
    bank, genome = state.genebank, state.nursery
    digest = hash_genome(genome, size)
    slot = find_living(bank, genome, size, digest)
    if slot == NONE:
        slot = found(state.clock, bank, genome, size, digest, widen(NONE), widen(NONE))
        bank.genotypes[slot].source, bank.genotypes[slot].bred_in[NOW] = source, 1
    return slot


@routine
def _arrive(state: State, own: DemeState, slot: int) -> None:
    arrive(state, own.arrival, slot)


@inline
def set_generation(state: State, cell: int, generation: int) -> None:
    state.clock.total_generation += generation - state.organisms[cell].generation
    state.organisms[cell].generation = generation


@routine
def inject_nursery(
    state: State, own: DemeState, cell: int, size: int, label: int, source: int
) -> None:
    """Inject the nursery's genome."""
    clock, rules, arrival, slot = (
        state.clock,
        state.rules,
        own.arrival,
        _classify(state, size, source),
    )
    if not state.genebank.genotypes[slot].test_exe_length:
        state.test_cpu.cpu.rng = random_bits(clock)
        try_genome(state.test_cpu, rules, state.nursery, widen(0), size, False)
        keep_first_test(state.genebank.genotypes[slot], state.test_cpu.result)
    arrival.cell, arrival.lineage_label, arrival.executed_size = cell, label, 0
    arrival.merit = arrival.neutral_metric = 0.0
    _before_removing(state, cell)
    _arrive(state, own, slot)
    if rules.LOG_INJECT and clock.update >= rules.INJECT_LOG_START:
        facing = widen(state.organisms[cell].facing)
        note_line(state, own.injection_log, (clock.update, clock.total_births - 1, cell, facing))


@inline
def _place(state: State, own: DemeState, number: int, rank: int) -> int:
    size, width, way = (
        state.rules.deme_size,
        state.rules.WORLD_X,
        own.settings.DEMES_ORGANISM_PLACEMENT,
    )
    first = number * size
    if way == FROM_MIDDLE:
        return first + (size // 2 + rank) % size
    if way == AT_CENTRE:
        return first + size // width // 2 * width + width // 2
    while way == SCATTERED:
        rank = below(state.clock, size)
        if not state.occupied[first + rank]:
            break
    return first + rank


@routine
def count_founder(state: State, own: DemeState, cell: int) -> None:
    """Count a founder, and turn it."""
    size, width = state.rules.deme_size, state.rules.WORLD_X
    own.records[cell // size].injected += 1
    if own.settings.DEMES_ORGANISM_FACING == NORTHWEST:
        place = cell % size
        above = (place - place % width - width) % size
        turn_to_cell(state, cell, cell - place + above + (place - 1) % width)
    elif own.settings.DEMES_ORGANISM_FACING == ANY_WAY:
        turn(state, cell, below(state.clock, ring_size(state, cell)))


@routine
def seed(
    state: State, own: DemeState, number: int, rank: int, size: int, label: int, source: int
) -> int:
    """Make the nursery's genome the next founder of an emptied deme. Return its cell."""
    cell = _place(state, own, number, rank)
    inject_nursery(state, own, cell, size, label, source)
    count_founder(state, own, cell)
    return cell


@inline
def _copy_record(state: State, cell: int, was: tuple[float, int, int, bool]) -> None:
    organism, (fitness, length, generation, bred_true) = state.organisms[cell], was
    organism.fitness, organism.bred_true = fitness, bred_true
    # An injected original has no fitness yet.
    organism.inherited_fitness = fitness or length / organism.gestation_time
    state.clock.bred_true -= not bred_true
    set_generation(state, cell, generation + 1 - state.rules.GENERATION_INC_METHOD)
    copy_bytes(
        state.counts[cell, LAST_GESTATION], state.scratch.counts, state.scratch.counts.nbytes
    )


@inline
def _count_bred_in(clock: Record, genotype: Record) -> None:
    age_counts(clock, genotype)
    genotype.bred_in[NOW] += 1


@routine
def clone(state: State, own: DemeState, source: int, cell: int) -> None:
    """Put a newborn copy of an organism in another cell or its own, with its merit and record."""
    rules, arrival, traits = state.rules, own.arrival, state.traits
    original, cpu, member = state.organisms[source], state.cpus[source], own.members[source]
    _before_removing(state, cell)
    arrival.cell, arrival.lineage_label, arrival.merit = cell, NO_LINEAGE, original.merit
    arrival.gestation_time, arrival.executed_size = original.gestation_time, cpu.executed_size
    arrival.neutral_metric = original.neutral_metric + normal(state.clock)
    bred_true = (member.copied_true & original.has_divided) != 0
    was = original.fitness, widen(cpu.genome_size), original.generation, bred_true
    # In its own cell, the clone of an offspring counts as one that was bred into its genotype.
    is_reborn = source == cell and original.inherited_fitness != UNTESTED and not member.cloned
    sterile, copied_size, rates = member.sterile_clones, cpu.copied_size, cpu.rates
    copy_bytes(
        state.scratch.counts, state.counts[source, LAST_GESTATION], state.scratch.counts.nbytes
    )
    copy_bytes(traits[-1], traits[source], rules.trait_size)
    slot = _classify(state, fetch_genome(state, widen(original.genotype)), 0)
    _arrive(state, own, slot)
    if not state.occupied[cell]:
        return
    cpu, member = state.cpus[cell], own.members[cell]
    _copy_record(state, cell, was)
    member.cloned, member.sterile_clones = not is_reborn, sterile
    cpu.fertile, cpu.copied_size = not sterile, copied_size
    if is_reborn:
        _count_bred_in(state.clock, state.genebank.genotypes[slot])
    if rules.MUT_RATE_SOURCE == RATES_FROM_PARENT:
        cpu.rates = rates
        draw_next_copy_mutation(cpu, rules)
    for index, mask in enumerate(own.cloned_traits):
        traits[cell, index] ^= (traits[cell, index] ^ traits[-1, index]) & np.uint8(mask)
    call_hooks(state, CLONED, source, cell, 0.0)


@kernel
def clone_all(state: State, pairs: Array, done: int, own: DemeState) -> int:
    """Return how many are done. The caller makes room in `eldest`."""
    while done < len(pairs) and not heap_is_short(state.heap):
        if state.occupied[pairs[done, 0]]:
            clone(state, own, pairs[done, 0], pairs[done, 1])
        done += 1
    return done
