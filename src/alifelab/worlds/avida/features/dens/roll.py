"""Who is in which den, for actions and reports."""

from typing import NamedTuple

import numpy as np

from alifelab.core.kernels import Array
from alifelab.worlds.avida.environment.gradient import DEN, HIDDEN_DEN
from alifelab.worlds.avida.population.census import find_ages
from alifelab.worlds.avida.population.population import Population


def first_dens(population: Population, places: Array) -> Array:
    """Return the number of the first den in each, or else the number of resources."""
    declared, resources = population.setup.resources, population.state.resources
    found = np.full(len(places), len(declared))
    for number, each in reversed(list(enumerate(declared))):
        if each.gradient and each.gradient.habitat in (DEN, HIDDEN_DEN):
            found[resources.amounts[resources.pools["grid"][number], places] > 0] = number
    return found


def are_dens(population: Population, places: Array) -> Array:
    return first_dens(population, places) < len(population.setup.resources)


class Roll(NamedTuple):
    """Each field has a value for each organism."""

    cells: Array
    places: Array
    ages: Array
    is_young: Array
    is_guard: Array
    is_in_den: Array

    @classmethod
    def of(cls, population: Population) -> "Roll":
        cells, traits = population.occupied_cells(), population.traits
        places = traits["avatar_cell"][cells] if "avatar_cell" in traits else cells
        ages = np.zeros(len(cells), np.int64)
        find_ages(population.state, cells, ages)
        is_young, is_guard = ages < population.state.rules["JUV_PERIOD"], traits["is_guard"][cells]
        return cls(cells, places, ages, is_young, is_guard != 0, are_dens(population, places))
