"""Looking at a population. Nothing here changes it."""

from typing import TYPE_CHECKING, Any

import numpy as np

from alifelab.core.kernels import Array, Record, kernel
from alifelab.worlds.avida.model.config import RATES
from alifelab.worlds.avida.population.state import LAST_GESTATION, NONE, State
from alifelab.worlds.avida.schedulers.replay import present_age, progress

if TYPE_CHECKING:
    from alifelab.worlds.avida.population.population import Census, Population

GESTATIONS_UNDER_WAY = "gestations under way"  # What a report may need a snapshot to keep.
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
_WITHOUT_THREADS = {"thread_count": 1, "parasite_count": 0, "is_multithreaded": 0}


class Snapshot:
    """The living organisms, one by one. It follows the population until it is frozen."""

    def __init__(self, population: "Population") -> None:
        state, self._parts = population.state, population.parts
        self._population, self._rates = population, population.rates
        self._under_way: tuple[Array, Array] | None = None
        self._organisms, self._counts = state.organisms, state.counts[:, LAST_GESTATION]
        self._sizes = {
            name: state.cpus[name]
            for name in ("copied_size", "executed_size", *_WITHOUT_THREADS)
            if name in state.cpus.dtype.fields
        }
        self._census: Census | None = None
        self._of_parts: dict[str, Any] | None = None
        self._drifting = population.setup.hardware.drifting

    def freeze(self) -> None:
        if self._of_parts is None:
            self.census()
            if self._drifting or GESTATIONS_UNDER_WAY in self._population.setup.needs:
                self.under_way()
            # As bytes, since NumPy would copy the records a field at a time.
            self._organisms = self._organisms.view(np.uint8).copy().view(self._organisms.dtype)
            self._sizes = {name: sizes.copy() for name, sizes in self._sizes.items()}
            self._counts = self._counts.copy()
            self._of_parts = {name: part.snapshot() for name, part in self._parts.items()}

    def census(self) -> "Census":
        self._census = self._census or self._population.census()
        return self._census

    def of_feature(self, name: str) -> Any:
        return self._parts[name].snapshot() if self._of_parts is None else self._of_parts[name]

    def _of_living(self, values: Array) -> Array:
        return values[self._organisms["genotype"] != NONE]

    def trait(self, name: str) -> Array:
        if name in self._drifting:
            return self.under_way()[0][name]
        if name in _WITHOUT_THREADS and name not in self._sizes:
            return np.full(len(self.trait("genotype")), _WITHOUT_THREADS[name])
        return self._of_living(self._sizes[name] if name in self._sizes else self._organisms[name])

    def rate(self, name: str) -> Array:
        """Return each one's mutation rate of that name."""
        cpus = self.under_way()[0]
        own = cpus["copy_rate"] * (name == "COPY_MUT_PROB")
        return np.where(own != 0, own, self._rates[cpus["rates"], RATES.index(name)])

    def under_way(self) -> tuple[Array, Array]:
        """Return each one's CPU, and the counts of its unfinished gestation."""
        population = self._population
        self._under_way = self._under_way or population.present_cpus(population.occupied_cells())
        return self._under_way

    def counts(self) -> Array:
        """Return each one's counts in its last gestation, or its parent's."""
        return self._of_living(self._counts)


@kernel
def add_up(state: State, totals: Record, performers: Array) -> None:
    """`performers` counts the organisms whose last gestation included each task."""
    for cell in range(len(state.organisms)):
        organism, cpu = state.organisms[cell], state.cpus[cell]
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


@kernel
def find_ages(state: State, cells: Array, ages: Array) -> None:
    for index, cell in enumerate(cells):
        ages[index] = present_age(state, cell)
