"""The four ways to found one deme from another: by germs, transfer, genomes and genotypes."""

import numpy as np

from alifelab.core.kernels import Array, Record, inline, kernel, routine, widen
from alifelab.core.machine import copy_record
from alifelab.core.streams import chance
from alifelab.worlds.avida.access import finder
from alifelab.worlds.avida.features.demes.choosing import (
    LEAVING,
    STAYING,
    choose_founders,
    describe,
)
from alifelab.worlds.avida.features.demes.founding import (
    empty,
    fetch_germ,
    pin,
    release_lingering,
    remove,
    seed,
    set_generation,
    unpin,
)
from alifelab.worlds.avida.features.demes.labour import take_census
from alifelab.worlds.avida.features.demes.settings import GERM_GENOME
from alifelab.worlds.avida.features.demes.state import NO_LINEAGE, DemeState, cells_of, germ_of
from alifelab.worlds.avida.hardware.tape import copy_letters
from alifelab.worlds.avida.population.genebank import (
    classify_offspring,
    free_slot,
    hash_genome,
    take_slot,
)
from alifelab.worlds.avida.population.life import leave_genotype, see_off_now
from alifelab.worlds.avida.population.state import FROM_GERM, NONE, SEEDED, State

RESEED_SOURCE, RESTORE_SOURCE, KILL_CHOSEN = 0, 1, 4  # DEMES_DIVIDE_METHOD; the others leave it be.
_germ_soma = finder("germ_soma")


@inline
def _store_germ(state: State, own: DemeState, number: int, size: int) -> None:
    """The nursery's genome becomes the latest of a germline of genomes."""
    past = own.past[number]
    if past.germ != NONE:
        free_slot(state.clock, state.genebank, past.germ)
    past.germ = take_slot(state.clock, state.genebank, state.nursery, size)


@kernel
def store_germs(state: State, own: DemeState, demes: Array, letters: Array, bounds: Array) -> None:
    """The caller makes room in the genebank."""
    for index, number in enumerate(demes):
        size = bounds[index + 1] - bounds[index]
        copy_letters(state.nursery, 0, letters, bounds[index], size)
        _store_germ(state, own, number, size)


@routine
def _adopt_germ(state: State, own: DemeState, number: int, slot: int) -> None:
    """Likewise a genotype, in a germline of genotypes."""
    former, own.past[number].germ_genotype = own.past[number].germ_genotype, slot
    pin(state, slot)
    if former != NONE:
        unpin(state, former)


@kernel
def adopt_germs(state: State, own: DemeState, demes: Array, slots: Array) -> None:
    for index, number in enumerate(demes):
        _adopt_germ(state, own, number, widen(slots[index]))


@routine
def _grow_from_germ(state: State, own: DemeState, number: int) -> None:
    empty(state, own, number, 0)
    for rank in range(own.settings.DEMES_REPLICATE_SIZE):
        seed(
            state, own, number, rank, fetch_germ(state, own, germ_of(own, number), 0), 0, FROM_GERM
        )


@routine
def _by_germ_genome(state: State, own: DemeState, source: int, target: int) -> None:
    _store_germ(state, own, target, fetch_germ(state, own, own.past[source].germ, 1))
    own.past[target].germ_count = own.past[source].germ_count + 1
    own.germ_replications[0] += 1
    own.germ_replications[1] += own.past[source].germ_count
    _grow_from_germ(state, own, source)
    if target != source:
        _grow_from_germ(state, own, target)


@routine
def _by_germ_genotype(state: State, own: DemeState, source: int, target: int) -> None:
    """As in Avida, the new germ counts as an organism meanwhile, and so towards a name."""
    clock, bank, parent = state.clock, state.genebank, own.past[source].germ_genotype
    elder, first_id, zero = bank.genotypes[parent], clock.next_id, widen(0)
    if not (elder.living or elder.held):  # It may come back to life, and must earn a name again.
        size = fetch_germ(state, own, parent, 0)
        elder.name, elder.hash = NONE, hash_genome(state.nursery, size) ^ np.uint64(elder.label)
    size, parents = fetch_germ(state, own, parent, 1), (parent, widen(NONE))
    slot = classify_offspring(clock, state.rules, bank, parents, state.nursery, size, zero, zero)
    if bank.genotypes[slot].id >= first_id:
        bank.genotypes[slot].source = FROM_GERM
    for number, is_seeded in (
        (source, own.settings.DEMES_DIVIDE_METHOD == RESEED_SOURCE),
        (target, True),
    ):
        if is_seeded:
            _adopt_germ(state, own, number, slot)
            _grow_from_germ(state, own, number)
            own.past[number].germ_founders = own.settings.DEMES_REPLICATE_SIZE
    leave_genotype(state, slot)
    see_off_now(state)


@routine
def _by_transfer(state: State, own: DemeState, source: int, target: int) -> None:
    founder, moved = own.chosen[LEAVING, 0], 0
    empty(state, own, target, 0)
    for cell in cells_of(state, source):
        if state.occupied[cell] and chance(state.clock, own.settings.DEMES_PROB_ORG_TRANSFER):
            describe(state, founder, cell)
            remove(state, own, cell, 0)
            size = fetch_germ(state, own, founder.slot, 0)
            seed(state, own, target, moved, size, founder.lineage_label, SEEDED)
            unpin(state, founder.slot)
            moved += 1


@inline
def _release(state: State, own: DemeState, staying: int, leaving: int) -> None:
    for row, count in ((STAYING, staying), (LEAVING, leaving)):
        for founder in own.chosen[row, :count]:
            unpin(state, founder.slot)


@routine
def _by_genomes(state: State, own: DemeState, source: int, target: int) -> None:
    """A genotype that dies out in between loses its ancestry."""
    staying, leaving = choose_founders(state, own, source)
    for number in (source, target):
        take_census(state, own, number)
        empty(state, own, number, 0)
    for rank, founder in enumerate(own.chosen[STAYING, :staying]):
        for turn in range(1 + (source != target)):
            size, number = fetch_germ(state, own, founder.slot, 0), target if turn else source
            seed(state, own, number, rank, size, founder.lineage_label, SEEDED)
    _release(state, own, staying, leaving)


@routine
def _forget_founders(state: State, own: DemeState, number: int) -> None:
    for founder in own.founders[number, : own.past[number].founder_count]:
        unpin(state, founder.slot)
    own.past[number].founder_count = 0


@inline
def _give_propensity(state: State, cell: int, founder: Record) -> None:
    it = _germ_soma(state, cell)
    if it.has_feature:
        given = it.settings.DEMES_FOUNDER_GERMLINE_PROPENSITY
        it.traits.germ_propensity = given if given >= 0 else founder.propensity


@routine
def _refound(state: State, own: DemeState, number: int, founders: Array, are_former: int) -> None:
    take_census(state, own, number)
    empty(state, own, number, 1)
    mutates = widen(own.settings.DEMES_MUT_ORGS_ON_REPLICATION and not are_former)
    for rank, founder in enumerate(founders):
        size = fetch_germ(state, own, founder.slot, mutates)
        label = NO_LINEAGE if are_former else founder.lineage_label
        cell = seed(state, own, number, rank, size, label, SEEDED)
        if state.occupied[cell]:
            set_generation(state, cell, founder.generation)
            _give_propensity(state, cell, founder)


@routine
def _by_genotypes(state: State, own: DemeState, source: int, target: int) -> bool:
    """Founders keep their genotypes and generations, and are remembered."""
    staying, leaving = choose_founders(state, own, source)
    if not staying:
        return False
    method, past = own.settings.DEMES_DIVIDE_METHOD, own.past[target]
    if leaving:
        _forget_founders(state, own, target)
        _refound(state, own, target, own.chosen[LEAVING, :leaving], 0)
    for cell in cells_of(state, target):
        if state.occupied[cell] and past.founder_count < own.founders.shape[1]:
            describe(state, own.founders[target, past.founder_count], cell)
            past.founder_count += 1
    if method == RESEED_SOURCE:
        _forget_founders(state, own, source)
        _refound(state, own, source, own.chosen[STAYING, :staying], 0)
        for rank in range(staying):
            copy_record(own.founders[source, rank], own.chosen[STAYING, rank])
            pin(state, own.founders[source, rank].slot)
        own.past[source].founder_count = staying
    elif method == RESTORE_SOURCE:
        _refound(state, own, source, own.founders[source, : own.past[source].founder_count], 1)
    for founder in own.chosen[STAYING, : staying * (method == KILL_CHOSEN)]:
        remove(state, own, founder.cell, 0)
    release_lingering(state, own)
    _release(state, own, staying, leaving)
    return leaving > 0


@inline
def found_from(state: State, own: DemeState, source: int, target: int) -> bool:
    """Return whether the target has been replaced."""
    settings = own.settings
    if settings.DEMES_USE_GERMLINE == GERM_GENOME:
        _by_germ_genome(state, own, source, target)
    elif settings.DEMES_USE_GERMLINE:
        _by_germ_genotype(state, own, source, target)
    elif settings.DEMES_PROB_ORG_TRANSFER:
        _by_transfer(state, own, source, target)
    elif settings.DEMES_SEED_METHOD:
        return _by_genotypes(state, own, source, target)
    else:
        _by_genomes(state, own, source, target)
    return True
