"""Asking for memory before it is needed. Events strike cells in no order, so much of a birth's
time would go on waiting for it. Each function reads only what the one before it asked for.
"""

from alifelab.core.kernels import Array, Record, inline, routine, widen
from alifelab.core.machine import CACHE_LINE, WORD, prefetch, prefetch_far
from alifelab.worlds.avida.hardware.tape import SLACK
from alifelab.worlds.avida.model.cpu import IP
from alifelab.worlds.avida.population.state import NONE, State

# The bytes that are worth fetching, for a genome of about 100 instructions and nine tasks.
_USUAL_COUNTS, _USUAL_GENOME, _USUAL_MEMO, _USUAL_TRAITS = 192, 192, 256, 256
_USUAL_COPY = 448  # Beside the CPU.
_LARGE_CPU = 8 * CACHE_LINE  # The first cache would drop most requests for so much.
_COLD_LEVELS = 6  # Of the agenda, which such CPUs push out of the cache.


@inline
def _prefetch_bytes(array: Array, row: int, size: int) -> None:
    for offset in range(0, size, CACHE_LINE):
        prefetch(array, row, offset)


@inline
def _prefetch_many_bytes(array: Array, row: int, size: int) -> None:
    for offset in range(0, size + CACHE_LINE - WORD, CACHE_LINE):
        prefetch_far(array, row, offset)


@routine
def _prefetch_large_cell(state: State, cell: int) -> None:
    _prefetch_bytes(state.organisms, cell, state.organisms.itemsize)
    _prefetch_many_bytes(state.traits, cell, min(state.rules.trait_size, _USUAL_TRAITS))
    for level in range(_COLD_LEVELS):
        prefetch_far(state.agenda, (len(state.agenda) >> 1) + cell >> level, 0)
    _prefetch_many_bytes(state.cpus, cell, state.rules.cpu_size)
    _prefetch_many_bytes(state.counts, cell, min(state.scratch.counts.nbytes, _LARGE_CPU))


@inline
def _tape_bytes(state: State, organism: Record) -> int:
    return WORD + min(widen(organism.reach) << state.scratch.cpu.is_wide, _LARGE_CPU) + SLACK


@routine
def _prefetch_large_stretch(state: State, cell: int) -> None:
    organism, rules = state.organisms[cell], state.rules
    sites = _tape_bytes(state, organism)
    _prefetch_many_bytes(state.heap, organism.tape * CACHE_LINE, sites)
    if organism.ahead:
        size = sites + state.scratch.counts.nbytes + rules.cpu_size
        _prefetch_many_bytes(state.heap, organism.ahead * CACHE_LINE, size)


@routine
def prefetch_replay(state: State, cell: int) -> None:
    """All that `run_on_scratch` copies, for an organism that has a tape."""
    organism = state.organisms[cell]
    _prefetch_many_bytes(state.cpus, cell, state.rules.cpu_size)
    _prefetch_many_bytes(state.heap, organism.tape * CACHE_LINE, _tape_bytes(state, organism))
    _prefetch_many_bytes(state.counts, cell, min(state.scratch.counts.nbytes, _LARGE_CPU))


@inline
def prefetch_cell(state: State, cell: int) -> None:
    if state.rules.cpu_size > _LARGE_CPU:
        _prefetch_large_cell(state, cell)
        return
    _prefetch_bytes(state.organisms, cell, state.organisms.itemsize)
    if state.rules.runs_in_place:
        _prefetch_bytes(state.traits, cell, min(state.rules.trait_size, _USUAL_TRAITS))
    _prefetch_bytes(state.cpus, cell, state.rules.cpu_size + CACHE_LINE)
    _prefetch_bytes(state.counts, cell, widen(_USUAL_COUNTS))
    prefetch(state.neighbours, cell, 0)


@inline
def prefetch_output(state: State, cell: int) -> None:
    """All that a queued one needs."""
    queue = state.queues[cell]
    prefetch(state.heap, queue.block * CACHE_LINE, WORD + queue.place)
    prefetch(state.heap, queue.block * CACHE_LINE, 2 * WORD + queue.place)
    _prefetch_bytes(state.organisms, cell, widen(2 * CACHE_LINE))
    _prefetch_bytes(state.counts, cell, widen(2 * CACHE_LINE))
    prefetch(state.cpus, cell, 0)


@inline
def prefetch_genotype(state: State, slot: int) -> None:
    genotypes = state.genebank.genotypes
    _prefetch_bytes(genotypes, slot, genotypes.itemsize + CACHE_LINE // 2)


@inline
def prefetch_stretch(state: State, cell: int) -> None:
    organism = state.organisms[cell]
    if state.rules.cpu_size > _LARGE_CPU and organism.tape:
        _prefetch_large_stretch(state, cell)
        return
    prefetch(state.heap, organism.tape * CACHE_LINE, 0)
    if organism.is_ahead:
        prefetch(state.heap, organism.tape * CACHE_LINE, WORD + state.cpus[cell].heads[IP])
        return
    prefetch_genotype(state, widen(organism.genotype))
    if organism.ahead:
        size = state.rules.cpu_size + _USUAL_COPY
        _prefetch_bytes(state.heap, organism.ahead * CACHE_LINE, size)


@inline
def prefetch_genome(state: State, cell: int) -> None:
    organism = state.organisms[cell]
    is_under_way = organism.is_ahead or (state.rules.cpu_size > _LARGE_CPU and organism.tape != 0)
    if organism.genotype != NONE and not is_under_way:
        genotype = state.genebank.genotypes[organism.genotype]
        _prefetch_bytes(state.genebank.genomes, genotype.address, widen(_USUAL_GENOME))
        _prefetch_bytes(state.heap, genotype.memo * CACHE_LINE, widen(_USUAL_MEMO))


@inline
def prefetch_extinction(state: State, slot: int) -> None:
    if slot != NONE:
        genotype, bank = state.genebank.genotypes[slot], state.genebank
        prefetch(state.heap, genotype.memo * CACHE_LINE, 0)
        prefetch(bank.buckets, genotype.hash & (len(bank.buckets) - 1), 0)
        _prefetch_bytes(bank.genotypes, widen(genotype.parent), widen(2 * CACHE_LINE))
