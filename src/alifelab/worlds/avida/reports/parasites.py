"""Hosts and parasites apart. Labels and their spelling are Avida's."""

from collections.abc import Callable, Iterator

import numpy as np

from alifelab.core.kernels import Array
from alifelab.worlds.avida.events import ReportName
from alifelab.worlds.avida.formats.tables import Value
from alifelab.worlds.avida.population.census import Roll
from alifelab.worlds.avida.population.population import Population
from alifelab.worlds.avida.population.state import LAST_GESTATION, NONE
from alifelab.worlds.avida.reports.tasks import by_task, phenotypes
from alifelab.worlds.avida.reports.view import Columns, Table, View
from alifelab.worlds.avida.transsmt.layout import HOST_TASKS, PARASITE_TASKS
from alifelab.worlds.avida.transsmt.views import first_parasites, task_counts

_FIRST_COLUMN = "First column gives the current update, next columns give the number"
Grid = Callable[[Population], list[Value]]


def _performers(block: int) -> Callable[[View], Columns]:
    return lambda view: by_task(
        view,
        np.count_nonzero(task_counts(view.population.setup, view.roll.counts(), block), axis=0),
    )


def _phenotypes(block: int) -> Callable[[View], Columns]:
    return lambda view: phenotypes(
        view, task_counts(view.population.setup, Roll(view.population.state).counts(), block)
    )


def _parasites(view: View) -> Columns:
    count = int(view.roll.trait("parasite_count").sum())
    return [("Update", view.update), ("Number of Extant Parasites", count)]


def _threads(view: View) -> Columns:
    clock = view.population.clock
    return [
        ("Update", view.update),
        ("Total Organisms", clock["total_births"]),
        ("Total Living Organisms", clock["living"]),
        ("Total Living Org Threads", int(view.roll.trait("thread_count").sum())),
    ]


def _depths(view: View) -> Columns:
    """After the three named columns come the parasites at each depth."""
    genotypes = view.population.genotypes
    living = genotypes[(genotypes["living"] > 0) & (genotypes["label"] > 0)]
    low, high = (living["depth"].min(), living["depth"].max()) if len(living) else (0, 0)
    counts = np.bincount(living["depth"] - low, living["living"], 1).astype(int).tolist()
    return [
        ("Update", view.update),
        ("Minimum", low),
        ("Maximum", high),
        *(("", n) for n in counts),
    ]


def _spread(population: Population, cells: Array, values: list[Value]) -> list[Value]:
    by_cell = dict(zip(cells.tolist(), values, strict=True))
    return [by_cell.get(cell, -1) for cell in range(population.setup.config.cells)]


def _task_grid(block: int, *, commas: bool) -> Grid:
    """Without commas, task n adds 2 to the power of n."""

    def grid(population: Population) -> list[Value]:
        cells = (
            population.occupied_cells() if block == HOST_TASKS else first_parasites(population)[0]
        )
        rows = task_counts(population.setup, population.state.counts[cells, LAST_GESTATION], block)
        if commas:
            return _spread(population, cells, [",".join(map(str, row)) for row in rows.tolist()])
        sums: list[Value] = [
            sum(1 << n for n, done in enumerate(row) if done) for row in rows.tolist()
        ]
        return _spread(population, cells, sums)

    return grid


def _virulences(population: Population) -> list[Value]:
    cells, _, values = first_parasites(population)
    return _spread(population, cells, values.tolist())


def _genomes(population: Population) -> list[Value]:
    """A host without a parasite is 0."""
    cells, slots, _ = first_parasites(population)
    grid = _spread(population, cells, list(population.sequences(slots)))
    hosts = population.state.organisms["genotype"] != NONE
    return [0 if host and value == -1 else value for value, host in zip(grid, hosts, strict=True)]


def _host_list(population: Population) -> Iterator[str]:
    slots = population.state.organisms["genotype"][population.occupied_cells()]
    return (f"{sequence}\n" for sequence in population.sequences(slots))


def _parasite_list(population: Population) -> Iterator[str]:
    return (f"{sequence}\n" for sequence in population.sequences(first_parasites(population)[1]))


TABLES: dict[ReportName, Table] = {
    "parasites": Table("Avida Dominant Parasite Data", _parasites),
    "threads": Table(None, _threads, stamped=False),
    "parasite_depths": Table(None, _depths, stamped=False),
    "host_tasks": Table(
        "Avida Host Tasks data",
        _performers(HOST_TASKS),
        (_FIRST_COLUMN, "of Hosts that have the particular task"),
    ),
    "parasite_tasks": Table(
        "Avida tasks data",
        _performers(PARASITE_TASKS),
        (_FIRST_COLUMN, "of Parasites that have the particular task"),
    ),
    "host_phenotype": Table(None, _phenotypes(HOST_TASKS)),
    "parasite_phenotype": Table(None, _phenotypes(PARASITE_TASKS)),
}
GRIDS: dict[ReportName, Grid] = {
    "host_task_grid": _task_grid(HOST_TASKS, commas=False),
    "parasite_task_grid": _task_grid(PARASITE_TASKS, commas=False),
    "host_count_grid": _task_grid(HOST_TASKS, commas=True),
    "parasite_count_grid": _task_grid(PARASITE_TASKS, commas=True),
    "virulence_grid": _virulences,
    "parasite_genome_grid": _genomes,
}
LISTS = {"host_list": _host_list, "parasite_list": _parasite_list}
