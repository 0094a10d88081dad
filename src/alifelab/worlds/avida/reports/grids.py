"""A value for each cell, laid out as the world is."""

from collections.abc import Iterator, Sequence

import numpy as np

from alifelab.core.kernels import Array
from alifelab.worlds.avida.cpu.trial import run_trials
from alifelab.worlds.avida.formats.tables import Value, row
from alifelab.worlds.avida.population.population import Population
from alifelab.worlds.avida.population.state import NONE


def grid_rows(population: Population, values: Sequence[Value]) -> Iterator[str]:
    width = population.setup.config.WORLD_X
    return (row(values[start : start + width]) for start in range(0, len(values), width))


def _living_slots(population: Population) -> Array:
    return np.flatnonzero(population.genotypes["living"])


def _by_genotype(population: Population, values: Sequence[Value]) -> list[Value]:
    """Spread the living genotypes' values over their cells."""
    by_slot = dict(zip(_living_slots(population).tolist(), values, strict=True)) | {NONE: -1}
    return [by_slot[slot] for slot in population.state.organisms["genotype"].tolist()]


def genotype_ids(population: Population) -> list[Value]:
    return _by_genotype(population, population.genotypes["id"][_living_slots(population)].tolist())


def genomes(population: Population) -> list[Value]:
    return _by_genotype(population, population.sequences(_living_slots(population)))


def tasks(population: Population) -> list[Value]:
    """Task n, if the genome performs it in the test CPU, adds 2 to the power of n."""
    trials = run_trials(population.setup, population.sequences(_living_slots(population)))
    bits = np.packbits(trials.task_counts > 0, axis=1, bitorder="little")
    return _by_genotype(population, [int.from_bytes(done.tobytes(), "little") for done in bits])


def fitnesses(population: Population) -> list[Value]:
    organisms = population.state.organisms
    return list(np.where(organisms["genotype"] == NONE, 0.0, organisms["fitness"]).tolist())


def richest_resources(population: Population) -> list[Value]:
    """Every cell has the whole of a global resource within reach."""
    resources = population.state.resources
    shared = np.array(population.resource_totals())[resources.pools["grid"] < 0]
    return list(resources.amounts.max(axis=0, initial=shared.max(initial=0.0)).tolist())


def spatial_resources(population: Population) -> Iterator[tuple[str, list[float]]]:
    names = (resource.name for resource in population.setup.resources if resource.is_spatial)
    for name, amounts in zip(names, population.state.resources.amounts, strict=True):
        yield name, amounts.tolist()
