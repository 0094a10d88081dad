"""Running an organism on the scratch CPU from the start of its stretch, to any moment in it."""

from alifelab.core.kernels import Array, inline, kernel, routine, widen
from alifelab.core.machine import copy_bytes, copy_record
from alifelab.core.streams import random_bits
from alifelab.worlds.avida.hardware.contract import copy_cpu, run_cpu
from alifelab.worlds.avida.hardware.lifecycle import draw_next_copy_mutation
from alifelab.worlds.avida.hardware.tape import sites_in_use
from alifelab.worlds.avida.model.cpu import age_of
from alifelab.worlds.avida.population.heap import free_block, heap_is_short
from alifelab.worlds.avida.population.state import NONE, UNDER_WAY, State
from alifelab.worlds.avida.population.tapes import give_tape, tape_of
from alifelab.worlds.avida.schedulers.agenda import cycles_done
from alifelab.worlds.avida.schedulers.output_queue import catch_up_scratch, drop_queue, has_queue


@inline
def await_stretch(state: State, cell: int) -> None:
    """A waiting organism's CPU is as it is at present."""
    if not state.organisms[cell].waiting:
        state.organisms[cell].waiting = 1
        state.waiting[state.clock.waiting] = cell
        state.clock.waiting += 1


@inline
def copy_to_scratch(state: State, cell: int) -> None:
    scratch = state.scratch
    copy_cpu(scratch.cpu, state.cpus[cell], state.rules)
    copy_bytes(scratch.tape, tape_of(state, cell), sites_in_use(scratch.cpu))
    copy_bytes(scratch.counts, state.counts[cell, UNDER_WAY], scratch.counts.nbytes)
    if has_queue(state, cell):
        catch_up_scratch(state, cell)


@inline
def run_on_scratch(state: State, cell: int, cycles: int) -> int:
    """Run a copy of an organism, and return why it stopped."""
    copy_to_scratch(state, cell)
    scratch = state.scratch
    return run_cpu(scratch.cpu, scratch.tape, scratch.counts, state.rules, cycles)


@routine
def take_from_scratch(state: State, cell: int) -> None:
    organism, scratch = state.organisms[cell], state.scratch
    copy_cpu(state.cpus[cell], scratch.cpu, state.rules)
    copy_bytes(state.counts[cell, UNDER_WAY], scratch.counts, scratch.counts.nbytes)
    give_tape(state, cell, scratch.tape, sites_in_use(scratch.cpu))
    organism.ahead, organism.follows_memo = free_block(state.heap, widen(organism.ahead)), False
    drop_queue(state, cell)


@inline
def progress(state: State, cell: int) -> int:
    """Return how many cycles an organism is past its CPU; below 0, if that is ahead."""
    organism = state.organisms[cell]
    done = cycles_done(state.clock, state.rules, organism)
    return done - (organism.cycles - 1) * organism.is_ahead


@routine
def replay_to_present(state: State, cell: int) -> None:
    """On the scratch CPU. Another organism may be in the middle of an instruction."""
    rules = state.rules
    copy_record(rules.kept_call, rules.call)
    run_on_scratch(state, cell, progress(state, cell))
    copy_record(rules.call, rules.kept_call)


@inline
def present_age(state: State, cell: int) -> int:
    organism = state.organisms[cell]
    if organism.waiting:
        return age_of(state.cpus[cell])
    if state.rules.most_time_cost and not organism.is_ahead:
        replay_to_present(state, cell)
        return age_of(state.scratch.cpu)
    return age_of(state.cpus[cell]) + progress(state, cell)


@routine
def settle(state: State, cell: int) -> None:
    """Cut an organism's stretch short at this moment, so that it can be changed.

    One that has been run in place stays as it is, and keeps its stretch.
    """
    organism = state.organisms[cell]
    if organism.genotype != NONE and not (organism.waiting or organism.is_ahead):
        replay_to_present(state, cell)
        take_from_scratch(state, cell)
        await_stretch(state, cell)


@kernel
def replay(
    state: State, cells: Array, done: int, cycles: Array, in_place: bool, cpus: Array, counts: Array
) -> int:
    """Run each for its cycles, in place or into `cpus` and `counts`.

    Return how many are done. The last stays on the scratch CPU.
    """
    while done < len(cells) and not heap_is_short(state.heap):
        run_on_scratch(state, widen(cells[done]), max(widen(cycles[done]), 0))
        if in_place:
            take_from_scratch(state, widen(cells[done]))
        else:
            copy_cpu(cpus[done], state.scratch.cpu, state.rules)
            copy_bytes(counts[done], state.scratch.counts, state.scratch.counts.nbytes)
        done += 1
    return done


@kernel
def restart_stretches(state: State, cells: Array) -> None:
    """Forget all that was drawn ahead. That is fair, as the distributions have no memory."""
    for cell in cells:
        cpu = state.cpus[cell]
        cpu.rng = random_bits(state.clock)
        draw_next_copy_mutation(cpu, state.rules)
        if not state.organisms[cell].is_ahead:
            await_stretch(state, cell)
