"""Where an organism's memory is.

One that is at the start of a gestation, with only its genome in memory, has no tape of its own:
it is **pristine**, and reads its genotype's.
"""

from alifelab.core.kernels import Array, Record, inline, kernel, view, widen
from alifelab.core.machine import WORD, copy_bytes
from alifelab.worlds.avida.population.heap import (
    NO_BLOCK,
    contents,
    free_block,
    heap_is_short,
    take_block,
)
from alifelab.worlds.avida.population.state import State

SLACK = 2 * WORD  # A tape is at least this much longer than what is in use.


@inline
def sites_in_use(cpu: Record) -> int:
    return widen(max(cpu.size, cpu.remains_end))


@view
def genome_of(state: State, cell: int) -> Array:
    bank = state.genebank
    return bank.genomes[bank.genotypes[state.organisms[cell].genotype].address :]


@view
def tape_of(state: State, cell: int) -> Array:
    block = widen(state.organisms[cell].tape)
    return genome_of(state, cell) if block == NO_BLOCK else contents(state.heap, block)


@inline
def give_tape(state: State, cell: int, source: Array, room: int) -> None:
    """Give an organism a new tape, with room for that many sites, and its memory from `source`."""
    organism, block = state.organisms[cell], take_block(state.heap, room + SLACK)
    copy_bytes(contents(state.heap, block), source, sites_in_use(state.cpus[cell]))
    free_block(state.heap, widen(organism.tape))
    organism.tape = block


@inline
def own_tape(state: State, cell: int, growth: int) -> None:
    """See that an organism has a tape to change, with room for its memory to grow by that much."""
    tape, room = tape_of(state, cell), sites_in_use(state.cpus[cell]) + growth
    if state.organisms[cell].tape == NO_BLOCK or room + SLACK > len(tape):
        give_tape(state, cell, tape, room)


@kernel
def transfer_tapes(
    state: State, cells: Array, done: int, sites: Array, starts: Array, inwards: bool
) -> int:
    """Copy these cells' memories to or from `sites`. Return how many are done."""
    while done < len(cells) and not heap_is_short(state.heap):
        cell, memory = widen(cells[done]), sites[starts[done] :]
        size = sites_in_use(state.cpus[cell])
        if inwards:
            give_tape(state, cell, memory, size)
        else:
            copy_bytes(memory, tape_of(state, cell), size)
        done += 1
    return done
