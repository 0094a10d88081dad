"""Running an organism from the start of its stretch, on the desk, and bringing it to a moment."""

from alifelab.core.kernels import Array, inline, kernel, subroutine, widen
from alifelab.core.machine import copy_bytes, copy_record
from alifelab.core.streams import random_bits
from alifelab.worlds.avida.cpu.hardware import by_hardware
from alifelab.worlds.avida.cpu.interpreter import execute
from alifelab.worlds.avida.cpu.lifecycle import draw_next_copy_mutation
from alifelab.worlds.avida.cpu.tape import sites_in_use
from alifelab.worlds.avida.population.heap import free_block, heap_is_short
from alifelab.worlds.avida.population.schedule import cycles_done
from alifelab.worlds.avida.population.state import NONE, UNDER_WAY, State
from alifelab.worlds.avida.population.tapes import give_tape, tape_of
from alifelab.worlds.avida.transsmt.interpreter import execute_threads


@inline
def await_stretch(state: State, cell: int) -> None:
    """A waiting organism's CPU is as it is at present."""
    if not state.organisms[cell].waiting:
        state.organisms[cell].waiting = 1
        state.waiting[state.clock.waiting] = cell
        state.clock.waiting += 1


@inline
def run_on_desk(state: State, cell: int, cycles: int) -> int:
    """Run a copy of an organism, and return why it stopped."""
    cpu, tape, counts = state.desk
    copy_record(cpu, state.cpus[cell])
    copy_bytes(tape, tape_of(state, cell), sites_in_use(cpu))
    copy_bytes(counts, state.counts[cell, UNDER_WAY], counts.nbytes)
    return by_hardware(cpu, execute, execute_threads)(cpu, tape, counts, state.rules, cycles)


@inline
def take_from_desk(state: State, cell: int) -> None:
    organism, (cpu, tape, counts) = state.organisms[cell], state.desk
    copy_record(state.cpus[cell], cpu)
    copy_bytes(state.counts[cell, UNDER_WAY], counts, counts.nbytes)
    give_tape(state, cell, tape, sites_in_use(cpu))
    organism.ahead, organism.follows_memo = free_block(state.heap, widen(organism.ahead)), False


@inline
def progress(state: State, cell: int) -> int:
    """Return how many cycles of its stretch an organism has run."""
    return cycles_done(state.clock, state.rules, state.organisms[cell], state.dice)


@subroutine
def settle(state: State, cell: int) -> None:
    """Cut an organism's stretch short at this moment, so that it can be changed."""
    if state.organisms[cell].genotype != NONE and not state.organisms[cell].waiting:
        run_on_desk(state, cell, progress(state, cell))
        take_from_desk(state, cell)
        await_stretch(state, cell)


@kernel
def replay(
    state: State, cells: Array, done: int, cycles: Array, in_place: bool, cpus: Array, counts: Array
) -> int:
    """Run each for its cycles, in place or into `cpus` and `counts`.

    Return how many are done. The last stays on the desk. One kernel does both, since each that
    holds the interpreter takes seconds to compile.
    """
    while done < len(cells) and not heap_is_short(state.heap):
        run_on_desk(state, widen(cells[done]), widen(cycles[done]))
        if in_place:
            take_from_desk(state, widen(cells[done]))
        else:
            copy_record(cpus[done], state.desk.cpu)
            copy_bytes(counts[done], state.desk.counts, state.desk.counts.nbytes)
        done += 1
    return done


@kernel
def restart_stretches(state: State, cells: Array) -> None:
    """Forget all that was drawn ahead. That is fair, as the distributions have no memory."""
    for cell in cells:
        cpu = state.cpus[cell]
        cpu.rng = random_bits(state.clock)
        draw_next_copy_mutation(cpu, state.rules)
        await_stretch(state, cell)
