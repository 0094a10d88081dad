"""Where an organism's memory is.

One that is at the start of a gestation, with only its genome in memory, has no tape of its own:
it is **pristine**, and reads its genotype's. Nothing may change that. A divide clears its flags,
but it has none.
"""

from alifelab.core.kernels import Array, inline, kernel, view, widen
from alifelab.core.machine import copy_bytes
from alifelab.worlds.avida.hardware.tape import SLACK, sites_in_use
from alifelab.worlds.avida.population.heap import (
    NO_BLOCK,
    contents,
    free_block,
    heap_is_short,
    move_block,
    take_block,
)
from alifelab.worlds.avida.population.state import State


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
    cpu = state.cpus[cell]
    tape, room = tape_of(state, cell), sites_in_use(cpu) + (growth << cpu.is_wide)
    if state.organisms[cell].tape == NO_BLOCK or room + SLACK > len(tape):
        give_tape(state, cell, tape, room)


@kernel
def move_tapes(organisms: Array, queues: Array, old: Array, new: Array) -> None:
    """Nothing else but queues is moved, so their stretches will be run again."""
    for cell, organism in enumerate(organisms):
        organism.ahead, organism.follows_memo = NO_BLOCK, False
        organism.tape = move_block(old, widen(organism.tape), new)
        queues[cell].block = move_block(old, widen(queues[cell].block), new)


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
