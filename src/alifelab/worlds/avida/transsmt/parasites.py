"""Parasites in the genebank: settling in a host, passing to its offspring, and dying with it."""

import numpy as np

from alifelab.core.kernels import Array, Record, inline, subroutine, widen
from alifelab.core.machine import WORD, copy_record
from alifelab.core.streams import chance, normal
from alifelab.worlds.avida.cpu.lifecycle import PARENT_RESTARTS
from alifelab.worlds.avida.cpu.tape import copy_letters
from alifelab.worlds.avida.population.genebank import (
    NOW,
    add_organism,
    age_counts,
    find_living,
    found,
    hash_genome,
    remove_organism,
)
from alifelab.worlds.avida.population.state import NONE, UNDER_WAY, State
from alifelab.worlds.avida.population.tapes import own_tape, tape_of
from alifelab.worlds.avida.transsmt.layout import (
    HOST_DONATES,
    INHERITED,
    MAX_THREADS,
    VERTICAL_LABEL,
)
from alifelab.worlds.avida.transsmt.lifecycle import credit_tasks, start_hardware, take_in

_MARGIN = 2 * WORD  # What a genome can need on a tape beyond its length.
_HEIRLOOM = 0  # The host's thread has no parasite, so its place on the bench is free.


@inline
def drift(clock: Record, rules: Record, virulence: float) -> float:
    if chance(clock, rules.VIRULENCE_MUT_RATE):
        virulence += normal(clock) * rules.VIRULENCE_SD
    return min(max(virulence, 0.0), 1.0)


@inline
def enlist(cpu: Record, thread: int, slot: int, virulence: float) -> None:
    cpu.parasites[thread], cpu.virulences[thread], cpu.is_listed[thread] = slot, virulence, 1
    cpu.parasite_count += 1


@inline
def _classify(state: State, parent: int, genome: Array, size: int, label: int) -> int:
    """A label is part of the hash, so equal genomes with different labels are never matched."""
    clock, bank = state.clock, state.genebank
    digest = hash_genome(genome, size) ^ np.uint64(label)
    slot = find_living(bank, genome, size, digest)
    if slot == NONE:
        slot = found(clock, bank, genome, size, digest, parent, widen(NONE))
        bank.genotypes[slot].label = label
    if parent != NONE:
        age_counts(clock, bank.genotypes[parent])
        bank.genotypes[parent].births[NOW] += 1
    genotype = bank.genotypes[slot]
    age_counts(clock, genotype)
    genotype.bred_true[NOW] += slot == parent
    genotype.bred_in[NOW] += slot != parent
    add_organism(clock, state.rules, bank, slot)
    return slot


@subroutine
def start_host(state: State, cell: int) -> None:
    own_tape(state, cell, widen(_MARGIN))
    start_hardware(state.cpus[cell], tape_of(state, cell), state.rules)


@subroutine
def _take_in(state: State, cell: int, genome: Array, size: int, label: int) -> int:
    own_tape(state, cell, size + _MARGIN)
    return take_in(state.cpus[cell], tape_of(state, cell), state.rules, genome, size, label)


@subroutine
def infect(
    state: State, cell: int, parent: int, genome: Array, size: int, label: int, virulence: float
) -> bool:
    """Put a parasite in an organism that is waiting for its next stretch, if it will go in."""
    cpu = state.cpus[cell]
    thread = _take_in(state, cell, genome, size, label)
    if thread:
        enlist(cpu, thread, _classify(state, parent, genome, size, label), virulence)
    return thread != 0


@subroutine
def lodge(state: State, cell: int, slot: int) -> bool:
    """If the genotype is a parasite's, say so, and put one in the cell's host."""
    cpu, genotype, rules = state.cpus[cell], state.genebank.genotypes[slot], state.rules
    if genotype.label:
        size, label = widen(genotype.length), widen(genotype.label)
        thread = _take_in(state, cell, state.genebank.genomes[genotype.address :], size, label)
        if thread:
            add_organism(state.clock, rules, state.genebank, slot)
            enlist(cpu, thread, slot, rules.PARASITE_VIRULENCE)
    return genotype.label != 0


@subroutine
def evict(state: State, cpu: Record) -> None:
    """Take a CPU's parasites out of the genebank."""
    for thread in range(MAX_THREADS):
        if cpu.parasites[thread] != NONE:
            remove_organism(state.clock, state.rules, state.genebank, widen(cpu.parasites[thread]))
            cpu.parasites[thread] = NONE


@subroutine
def set_aside(state: State, cell: int) -> None:
    """Keep a dividing parent as it is on the bench, which takes its parasites until `hand_down`."""
    cpu = state.cpus[cell]
    credit_tasks(cpu, state.counts[cell, UNDER_WAY], state.rules)
    copy_record(state.bench.cpu, cpu)
    for thread in range(MAX_THREADS):
        cpu.parasites[thread] = NONE


@subroutine
def choose_heirloom(state: State, target: int) -> None:
    """Before a birth kills anyone, count in the parasite that the offspring will be born with.

    All would get the same label, so only the first finds room.
    """
    clock, rules, bank, parent = state.clock, state.rules, state.genebank, state.bench.cpu
    if target == NONE or not (parent.parasite_count and chance(clock, rules.FULL_VERTICAL_TRANS)):
        return
    for thread in range(MAX_THREADS):
        if parent.is_listed[thread]:
            genotype, genome = bank.genotypes[parent.parasites[thread]], state.bench.line[0]
            size, label = widen(genotype.length), widen(VERTICAL_LABEL)
            copy_letters(genome, 0, bank.genomes, genotype.address, size)
            parent.parasites[_HEIRLOOM] = _classify(state, widen(NONE), genome, size, label)
            parent.virulences[_HEIRLOOM] = parent.virulences[thread]
            return


@inline
def _take_heirloom(state: State, parent: Record, cell: int) -> None:
    rules, child, slot = state.rules, state.cpus[cell], widen(parent.parasites[_HEIRLOOM])
    virulence, parent.parasites[_HEIRLOOM] = rules.PARASITE_VIRULENCE, NONE
    if rules.VIRULENCE_SOURCE == INHERITED:
        virulence = drift(state.clock, rules, parent.virulences[_HEIRLOOM])
    elif rules.VIRULENCE_SOURCE == HOST_DONATES:
        virulence = child.donation
    size, label = widen(state.genebank.genotypes[slot].length), widen(VERTICAL_LABEL)
    thread = _take_in(state, cell, state.bench.line[0], size, label)
    enlist(child, thread, slot, virulence)


@subroutine
def hand_down(state: State, cell: int, target: int) -> None:
    """After a birth, give the offspring what it inherits, and the parent what it keeps."""
    clock, rules, parent = state.clock, state.rules, state.bench.cpu
    if target != NONE:
        child = state.cpus[target]
        child.is_multithreaded = parent.is_multithreaded and rules.INHERIT_MULTITHREAD != 0
        if rules.VIRULENCE_SOURCE == HOST_DONATES:
            child.donation = drift(clock, rules, parent.donation)
        if parent.parasites[_HEIRLOOM] != NONE:
            _take_heirloom(state, parent, target)
    if target == cell or rules.DIVIDE_METHOD == PARENT_RESTARTS:
        evict(state, parent)
        return
    for thread in range(MAX_THREADS):
        state.cpus[cell].parasites[thread] = parent.parasites[thread]
