"""Going back to the start of a stretch, and running some of it again."""

from alifelab.core.kernels import Array, Record, inline, kernel, widen
from alifelab.core.machine import copy_record
from alifelab.core.streams import random_bits
from alifelab.worlds.avida.cpu.interpreter import execute
from alifelab.worlds.avida.cpu.lifecycle import draw_next_copy_mutation
from alifelab.worlds.avida.cpu.tape import copy_sites
from alifelab.worlds.avida.population.life import await_stretch
from alifelab.worlds.avida.population.state import AHEAD, ANCHOR, State


@inline
def copy_cpu(
    cpus: Array, tapes: Array, task_counts: Array, cell: int, to: int, source: int
) -> None:
    cpu = cpus[cell, source]
    copy_record(cpus[cell, to], cpu)
    copy_sites(tapes[cell, to], tapes[cell, source], widen(max(cpu.size, cpu.remains_end)))
    for task in range(task_counts.shape[2]):
        task_counts[cell, to, task] = task_counts[cell, source, task]


@kernel
def replay(
    rules: Record, cpus: Array, tapes: Array, task_counts: Array, cells: Array, cycles: Array,
    outcomes: Array,
) -> None:  # fmt: skip
    """Leave each cell's AHEAD as its ANCHOR is after that many cycles."""
    for index, cell in enumerate(cells):
        copy_cpu(cpus, tapes, task_counts, cell, widen(AHEAD), widen(ANCHOR))
        cpu, tape, counts = cpus[cell, AHEAD], tapes[cell, AHEAD], task_counts[cell, AHEAD]
        outcomes[index] = execute(cpu, tape, counts, rules, cycles[index])


@kernel
def restart_stretches(state: State, cells: Array) -> None:
    """Forget all that was drawn ahead. That is fair, as the distributions have no memory."""
    for cell in cells:
        cpu = state.cpus[cell, AHEAD]
        cpu.rng = random_bits(state.clock)
        draw_next_copy_mutation(cpu, state.rules)
        await_stretch(state, cell)
