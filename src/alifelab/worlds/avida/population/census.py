"""Looking at a population. Nothing here changes it."""

import numpy as np

from alifelab.core.kernels import Array, Record, kernel
from alifelab.worlds.avida.population.replay import progress
from alifelab.worlds.avida.population.state import ANCHOR, LAST_GESTATION, NONE, State

# Sums over the living organisms.
TOTALS = np.dtype(
    [
        (name, "f8")
        for name in (
            "merit", "gestation_time", "fitness", "copied_size", "executed_size", "genome_size",
            "generation", "neutral_metric", "lineage_label", "bred_true", "has_divided",
        )
    ]
)  # fmt: skip


@kernel
def add_up(state: State, totals: Record, performers: Array) -> None:
    """`performers` counts the organisms whose last gestation included each task."""
    for cell in range(len(state.organisms)):
        organism, cpu = state.organisms[cell], state.cpus[cell, ANCHOR]
        if organism.genotype == NONE:
            continue
        totals.merit += organism.merit
        totals.gestation_time += organism.gestation_time
        totals.fitness += organism.fitness
        totals.generation += organism.generation
        totals.neutral_metric += organism.neutral_metric
        totals.lineage_label += organism.lineage_label
        totals.bred_true += organism.bred_true
        totals.has_divided += organism.has_divided
        totals.copied_size += cpu.copied_size
        totals.executed_size += cpu.executed_size
        totals.genome_size += cpu.genome_size
        for task in range(len(performers)):
            performers[task] += state.counts[cell, LAST_GESTATION, task] > 0


@kernel
def find_progress(state: State, cells: Array, done: Array) -> None:
    """Fill in how many cycles of its stretch each of these organisms has run."""
    for index, cell in enumerate(cells):
        done[index] = progress(state, cell)
