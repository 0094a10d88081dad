"""Going back to the start of a stretch, and running some of it again."""

from alifelab.core.kernels import Array, Record, inline, kernel, subroutine, widen
from alifelab.core.machine import copy_record
from alifelab.core.streams import random_bits
from alifelab.worlds.avida.cpu.hardware import by_hardware
from alifelab.worlds.avida.cpu.interpreter import execute
from alifelab.worlds.avida.cpu.lifecycle import draw_next_copy_mutation
from alifelab.worlds.avida.cpu.tape import copy_sites
from alifelab.worlds.avida.population.schedule import cycles_done
from alifelab.worlds.avida.population.state import AHEAD, ANCHOR, NONE, State
from alifelab.worlds.avida.transsmt.interpreter import execute_threads


@inline
def await_stretch(state: State, cell: int) -> None:
    """A waiting organism's AHEAD is its present state."""
    if not state.organisms[cell].waiting:
        state.organisms[cell].waiting = 1
        state.waiting[state.clock.waiting] = cell
        state.clock.waiting += 1


@inline
def copy_cpu(cpus: Array, tapes: Array, counts: Array, cell: int, to: int, source: int) -> None:
    cpu = cpus[cell, source]
    copy_record(cpus[cell, to], cpu)
    copy_sites(tapes[cell, to], tapes[cell, source], widen(max(cpu.size, cpu.remains_end)))
    for column in range(counts.shape[2]):
        counts[cell, to, column] = counts[cell, source, column]


@inline
def _rerun(rules: Record, cpus: Array, tapes: Array, counts: Array, cell: int, cycles: int) -> int:
    copy_cpu(cpus, tapes, counts, cell, widen(AHEAD), widen(ANCHOR))
    cpu = cpus[cell, AHEAD]
    return by_hardware(cpu, execute, execute_threads)(
        cpu, tapes[cell, AHEAD], counts[cell, AHEAD], rules, cycles
    )


@inline
def progress(state: State, cell: int) -> int:
    """Return how many cycles of its stretch an organism has run."""
    cycles = state.cpus[cell, AHEAD].time_used - state.cpus[cell, ANCHOR].time_used
    return cycles_done(state.clock, state.rules, state.organisms[cell], cycles, state.dice)


@subroutine
def settle(state: State, cell: int) -> None:
    """Cut an organism's stretch short at this moment, so that it can be changed."""
    if state.organisms[cell].genotype != NONE and not state.organisms[cell].waiting:
        _rerun(state.rules, state.cpus, state.tapes, state.counts, cell, progress(state, cell))
        await_stretch(state, cell)


@kernel
def replay(
    rules: Record, cpus: Array, tapes: Array, counts: Array, cells: Array, cycles: Array,
    outcomes: Array,
) -> None:  # fmt: skip
    """Leave each cell's AHEAD as its ANCHOR is after that many cycles."""
    for index, cell in enumerate(cells):
        outcomes[index] = _rerun(rules, cpus, tapes, counts, cell, cycles[index])


@kernel
def restart_stretches(state: State, cells: Array) -> None:
    """Forget all that was drawn ahead. That is fair, as the distributions have no memory."""
    for cell in cells:
        cpu = state.cpus[cell, AHEAD]
        cpu.rng = random_bits(state.clock)
        draw_next_copy_mutation(cpu, state.rules)
        await_stretch(state, cell)
