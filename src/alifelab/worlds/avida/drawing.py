"""Pictures of a population, a pixel to a cell, and their legends."""

import itertools

import numpy as np

from alifelab.core.kernels import Array
from alifelab.core.pictures import (
    BACKGROUND,
    Legend,
    distinct_colours,
    palette,
    scale_legend,
    shades,
)
from alifelab.worlds.avida.population.population import Population
from alifelab.worlds.avida.population.state import LAST_GESTATION
from alifelab.worlds.avida.setup import Setup
from alifelab.worlds.avida.transsmt.layout import HOST_TASKS
from alifelab.worlds.avida.transsmt.views import first_parasites, task_counts

COLOURINGS = ("fitness", "merit", "genotype", "lineage", "age", "tasks")
_NO_AND_YES = palette("#2b3350", "#9be04a")
_MOST_NAMED = 6
_PARASITE_COLOURINGS = ("parasites", "virulence")
_UNINFECTED_LIGHT = 0.38


def colourings_for(setup: Setup) -> tuple[str, ...]:
    tasks = (f"task:{task}" for task in setup.tasks)
    resources = (f"resource:{each.name}" for each in setup.resources)
    return (*_PARASITE_COLOURINGS * setup.is_transsmt, *COLOURINGS, *tasks, *resources)


def draw(population: Population, colouring: str) -> Array:
    config, cells = population.setup.config, population.occupied_cells()
    picture = np.repeat(palette(BACKGROUND), config.cells, axis=0)
    if (amounts := _spatial_amounts(population, colouring)) is not None:
        picture = shades(amounts / (amounts.max() or 1))
    elif len(cells):
        picture[cells] = _colours(population, cells, colouring)
    return picture.reshape(config.WORLD_Y, config.WORLD_X, 3)


def _colours(population: Population, cells: Array, colouring: str) -> Array:
    if colouring in ("genotype", "lineage"):
        return distinct_colours(_labels(population, cells, colouring))
    if colouring in _PARASITE_COLOURINGS:
        return _infection_colours(population, cells, colouring)
    if ":" in colouring:
        return _NO_AND_YES[_takes_part(population, cells, colouring).astype(int)]
    values, low, high = _measured(population, cells, colouring)
    return shades((values - low) / (high - low))


def legend(population: Population, colouring: str) -> Legend:
    cells, (kind, _, name) = population.occupied_cells(), colouring.partition(":")
    if (amounts := _spatial_amounts(population, colouring)) is not None:
        return scale_legend(f"{name} in a cell", 0, amounts.max())
    if not len(cells):
        return Legend("No organisms")
    if name:
        caption = f"{'Performs' if kind == 'task' else 'Consumes'} {name}"
        return Legend(caption, list(zip(("no", "yes"), _NO_AND_YES, strict=True)))
    if kind in _PARASITE_COLOURINGS:
        return _infection_legend(population, cells, kind)
    if kind in ("genotype", "lineage"):
        labels = _labels(population, cells, kind)
        commonest = labels[_commonest(labels)]
        named = zip(map(str, commonest), distinct_colours(commonest), strict=True)
        return Legend("Commonest genotypes" if kind == "genotype" else "Ancestor", list(named))
    _, low, high = _measured(population, cells, kind)
    if kind in ("fitness", "merit"):
        return scale_legend(f"{kind.capitalize()}, log scale", 2**low, 2**high)
    return scale_legend("Age in updates" if kind == "age" else "Tasks performed", low, high)


def _commonest(labels: Array) -> Array:
    """Return where each of the commonest labels first stands."""
    _, firsts, counts = np.unique(labels, return_index=True, return_counts=True)
    return firsts[np.argsort(-counts, kind="stable")[:_MOST_NAMED]]


def _host_tasks(population: Population, cells: Array) -> tuple[Array, Array]:
    """Return whether each host performs each task, and a number for its set of tasks."""
    counts = population.state.counts[cells, LAST_GESTATION]
    performed = task_counts(population.setup, counts, HOST_TASKS) > 0
    return performed, performed @ (1 << np.arange(performed.shape[1]) % 31)


def _infection_colours(population: Population, cells: Array, colouring: str) -> Array:
    infected, _, virulences = first_parasites(population)
    hosts = np.searchsorted(cells, infected)
    if colouring == "virulence":
        colours = np.repeat(_NO_AND_YES[:1], len(cells), axis=0)
        colours[hosts] = shades(virulences)
        return colours
    light = np.full((len(cells), 1), _UNINFECTED_LIGHT)
    light[hosts] = 1
    return (distinct_colours(_host_tasks(population, cells)[1]) * light).astype(np.uint8)


def _infection_legend(population: Population, cells: Array, colouring: str) -> Legend:
    if colouring == "virulence":
        return scale_legend("Virulence", 0, 1)._replace(named=[("uninfected", _NO_AND_YES[0])])
    (performed, labels), tasks = _host_tasks(population, cells), population.setup.tasks
    named = [
        (
            "+".join(itertools.compress(tasks, performed[one])) or "none",
            distinct_colours(labels[one]),
        )
        for one in _commonest(labels)
    ]
    return Legend("Bright hosts are infected. Their tasks:", named)


def _spatial_amounts(population: Population, colouring: str) -> Array | None:
    kind, _, name = colouring.partition(":")
    if kind != "resource":
        return None
    resources = population.state.resources
    grid = resources.pools["grid"][population.setup.resource_number(name)]
    return resources.amounts[grid] if grid >= 0 else None


def _labels(population: Population, cells: Array, colouring: str) -> Array:
    organisms = population.state.organisms
    if colouring == "genotype":
        return population.genotypes["id"][organisms["genotype"][cells]]
    return organisms["lineage_label"][cells]


def _takes_part(population: Population, cells: Array, colouring: str) -> Array:
    """Whether the last gestation included the task, or a reaction that consumes the resource."""
    setup, (kind, _, name) = population.setup, colouring.partition(":")
    if kind == "task":
        columns = [setup.tasks.index(name)]
    else:
        columns = [
            column
            for column, reaction in enumerate(setup.reactions, len(setup.tasks))
            if any(process.resource == name for process in reaction.processes)
        ]
    return population.state.counts[cells[:, None], LAST_GESTATION, columns].any(axis=1)


def _measured(population: Population, cells: Array, name: str) -> tuple[Array, float, float]:
    """Return a value for each organism, and the two ends of the scale."""
    organisms, tasks = population.state.organisms, len(population.setup.tasks)
    if name == "tasks":
        performed = population.state.counts[cells, LAST_GESTATION, :tasks]
        return np.count_nonzero(performed, axis=1), 0, max(tasks, 1)
    if name == "age":
        ages = population.clock["tick"] - organisms["born"][cells]
        return ages, 0, max(ages.max(), 1)
    # Fitness and merit multiply, so the scale is logarithmic. It spans at least a doubling.
    levels = np.log2(np.clip(organisms[name][cells], 1e-12, 1e300))
    ranks = [len(levels) // 20, len(levels) * 199 // 200]
    low, high = np.partition(levels, ranks)[ranks]
    return levels, min(low, high - 1), high
