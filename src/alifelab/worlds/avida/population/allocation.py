"""Making a population's arrays, and longer ones."""

import math
from typing import Any

import numpy as np

from alifelab.core.kernels import Array, Record
from alifelab.core.machine import CACHE_LINE
from alifelab.core.streams import NEVER, first_state
from alifelab.worlds.avida.environment.resources import lay_out
from alifelab.worlds.avida.hardware.rules import compile_rules, count_columns
from alifelab.worlds.avida.hardware.tape import SLACK
from alifelab.worlds.avida.model.assembly import Assembly
from alifelab.worlds.avida.model.cpu import MAX_FEATURES, MAX_GENOME
from alifelab.worlds.avida.model.setup import Setup
from alifelab.worlds.avida.population.genebank import LITTER
from alifelab.worlds.avida.population.heap import RESERVE
from alifelab.worlds.avida.population.hooks import HOOK_MOMENTS
from alifelab.worlds.avida.population.placement import OLDEST_OF_ALL, first_facings, neighbour_table
from alifelab.worlds.avida.population.state import (
    ANCESTOR,
    CLOCK,
    DIVIDE,
    GENOTYPE,
    HOOK,
    NONE,
    OFFSPRING,
    ORGANISM,
    QUEUE,
    SIZE_CLASS,
    Genebank,
    Scratch,
    State,
)
from alifelab.worlds.avida.test_cpu.trial import longest_tape, make_test_cpu

# Room to begin with. It costs nothing until it is used, whereas growing needs a copy.
_GENOTYPES_PER_CELL = 4
_HEAP_PER_CELL = 256  # bytes
_AMPLE = 1 << 26  # Spare bytes of heap, past which memory matters more than the time to renew it.


def _on_cache_lines(length: int, dtype: Any) -> Array:
    """Return zeros that begin where a cache line does."""
    size = length * np.dtype(dtype).itemsize
    memory = np.zeros(size + CACHE_LINE, np.uint8)
    return memory[-memory.ctypes.data % CACHE_LINE :][:size].view(dtype)


def lengthened(array: Array, length: int) -> Array:
    """Return an array that holds `length`, with some to spare if it had to grow."""
    if length <= len(array):
        return array
    length = -(-max(length, len(array) * 2) // CACHE_LINE) * CACHE_LINE
    grown = _on_cache_lines(length, array.dtype)
    grown.view(np.uint8)[: array.nbytes] = array.view(np.uint8)
    return grown


def with_spare(size: int) -> int:
    """Return the size of a heap for blocks of so many bytes. Free ones fill the rest in time."""
    return size + max(min(size, _AMPLE), size // 4)


def empty_heap(size: int) -> Array:
    return _on_cache_lines(2 * RESERVE + size + -size % CACHE_LINE, np.uint8)


def empty_state(setup: Setup, assembly: Assembly, seed: int, shortcuts: bool) -> State:
    cells, threads = setup.config.cells, setup.hardware.most_genomes(setup.config)
    leaves, columns = 1 << (cells - 1).bit_length(), count_columns(setup)
    clock: Record = np.zeros(1, CLOCK)[0]
    clock["rng"] = first_state(seed)
    clock["update"] = clock["genotype_update"] = clock["free_slots"] = clock["leaving"] = NONE
    clock["next_id"] = 1
    organisms = _on_cache_lines(cells, ORGANISM)
    organisms["genotype"], organisms["due"] = NONE, math.inf
    organisms["vacancy"] = np.arange(cells)
    neighbours = neighbour_table(setup.config)
    organisms["facing"] = first_facings(setup.config, neighbours)
    # Avida's queue begins with every cell in it, even those that are then injected.
    queued = clock["eldest_end"] = cells if setup.config.BIRTH_METHOD == OLDEST_OF_ALL else 0
    return State(
        rules=compile_rules(setup, shortcuts=shortcuts, assembly=assembly),
        clock=clock,
        organisms=organisms,
        cpus=_on_cache_lines(cells, setup.hardware.cpu_type),
        counts=np.zeros((cells, 2, columns), np.int32),
        heap=empty_heap(with_spare(_HEAP_PER_CELL * cells)),
        queues=np.zeros(cells, QUEUE),
        scratch=Scratch(
            cpu=np.zeros(1, setup.hardware.cpu_type)[0],
            tape=longest_tape(setup),
            counts=np.zeros(columns, np.int32),
        ),
        agenda=np.full(2 * leaves, math.inf).view(np.int64),
        waiting=np.zeros(cells, np.int32),
        vacancies=np.arange(cells, dtype=np.int32),
        occupied=np.zeros(cells, bool),
        neighbours=neighbours,
        links=np.zeros(0, np.int64),
        eldest=np.arange(queued, dtype=np.int32),
        nursery=np.zeros(MAX_GENOME + SLACK, np.uint8),
        new_tasks=np.zeros(len(setup.tasks), np.int64),
        first_performed=np.full(len(setup.tasks), NEVER),
        resources=lay_out(setup, tick=0),
        test_cpu=make_test_cpu(setup),
        divide=np.zeros(1, DIVIDE)[0],
        litter=np.zeros(LITTER, OFFSPRING),
        hooks=np.zeros((HOOK_MOMENTS, sum(len(f.hooks) for f in assembly.features) + 1), HOOK),
        wants_python=np.zeros(1, bool),
        alarm=np.full(1, math.inf),
        traits=np.zeros((cells + 1, assembly.trait_size), np.uint8),
        tallies=np.zeros(assembly.tally_size, np.uint8),
        owns=np.zeros(MAX_FEATURES, np.int64),
        genebank=Genebank(
            genotypes=_on_cache_lines(_GENOTYPES_PER_CELL * cells, GENOTYPE),
            genomes=_on_cache_lines(_GENOTYPES_PER_CELL * cells * 4 * SIZE_CLASS, np.uint8),
            buckets=np.full(4 * leaves, NONE, np.int32),
            # While demes are founded anew, the old organisms count beside the new.
            abundances=np.zeros(cells * max(threads, 2) + 2, np.int32),
            archive=np.zeros(0, ANCESTOR),
            edits=np.zeros(0, np.uint8),
        ),
    )
