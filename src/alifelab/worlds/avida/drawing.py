"""Pictures of a population, a pixel to a cell."""

import numpy as np

from alifelab.core.kernels import Array
from alifelab.core.pictures import BACKGROUND, distinct_colours, palette, shades
from alifelab.worlds.avida.population.population import Population
from alifelab.worlds.avida.population.state import LAST_GESTATION

COLOURINGS = ("fitness", "merit", "genotype", "lineage", "age", "tasks")


def draw(population: Population, colouring: str) -> Array:
    config, cells = population.setup.config, population.occupied_cells()
    picture = np.repeat(palette(BACKGROUND), config.cells, axis=0)
    if len(cells):
        picture[cells] = _colours(population, cells, colouring)
    return picture.reshape(config.WORLD_Y, config.WORLD_X, 3)


def _colours(population: Population, cells: Array, colouring: str) -> Array:
    organisms = population.state.organisms
    if colouring == "genotype":
        return distinct_colours(population.genotypes["id"][organisms["genotype"][cells]])
    if colouring == "lineage":
        return distinct_colours(organisms["lineage_label"][cells])
    if colouring == "tasks":
        performed = (
            population.state.counts[cells, LAST_GESTATION, : len(population.setup.tasks)] > 0
        )
        return shades(performed.sum(axis=1) / max(performed.shape[1], 1))
    if colouring == "age":
        ages = population.clock["tick"] - organisms["born"][cells]
        return shades(ages / max(ages.max(), 1))
    # Fitness and merit multiply, so the scale is logarithmic. It spans at least a doubling.
    levels = np.log2(np.clip(organisms[colouring][cells], 1e-12, 1e300))
    low, high = np.quantile(levels, [0.05, 0.995])
    return shades(1 - (high - levels) / max(high - low, 1))
