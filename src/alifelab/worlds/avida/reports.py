"""The columns of the six .dat files. Labels, and columns that are always 0, are Avida's."""

import sys
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from alifelab.core.kernels import Record
from alifelab.worlds.avida.environment.tasks import TASKS
from alifelab.worlds.avida.events import ReportName
from alifelab.worlds.avida.formats.tables import Value
from alifelab.worlds.avida.population.genebank import BEFORE, NOW
from alifelab.worlds.avida.population.population import Census, Population
from alifelab.worlds.avida.population.state import NONE, REPLICATION_WINDOW

Columns = list[tuple[str, Value]]


class Report(NamedTuple):
    title: str
    columns: Callable[[Population, Census], Columns]  # Empty when there is nothing to report.
    notes: tuple[str, ...] = ()


def _average(population: Population, census: Census) -> Columns:
    clock = population.clock
    share = 1 / census.organisms if census.organisms else 0.0
    window_full = clock["replication_count"] >= REPLICATION_WINDOW
    return [
        ("Update", clock["update"]),
        ("Merit", census.mean("merit")),
        ("Gestation Time", census.mean("gestation_time")),
        ("Fitness", census.mean("fitness")),
        ("Repro Rate?", 0),
        ("(deprecated) Size", 0),
        ("Copied Size", census.mean("copied_size")),
        ("Executed Size", census.mean("executed_size")),
        ("(deprecated) Abundance", 0),
        ("Proportion of organisms that gave birth in this update", clock["births"] * share),
        ("Proportion of Breed True Organisms", clock["bred_true"] * share),
        ("(deprecated) Genotype Depth", 0),
        ("Generation", census.mean("generation")),
        ("Neutral Metric", census.mean("neutral_metric")),
        ("Lineage Label", census.mean("lineage_label")),
        (
            "True Replication Rate (based on births/update, time-averaged)",
            clock["replication_rates"].mean() if window_full else 0,
        ),
    ]


def _count(population: Population, census: Census) -> Columns:
    clock = population.clock
    return [
        ("update", clock["update"]),
        ("number of insts executed this update", clock["cycles"]),
        ("number of organisms", census.organisms),
        ("number of different genotypes", census.genotypes),
        ("number of different threshold genotypes", census.named_genotypes),
        ("(deprecated) number of different species", 0),
        ("(deprecated) number of different threshold species", 0),
        ("(deprecated) number of different lineages", 0),
        ("number of births in this update", clock["births"]),
        ("number of deaths in this update", clock["deaths"]),
        ("number of breed true", clock["bred_true"]),
        ("number of breed true organisms?", int(census.totals["bred_true"])),
        ("number of no-birth organisms", census.organisms - int(census.totals["has_divided"])),
        ("number of single-threaded organisms", census.organisms),
        ("number of multi-threaded organisms", 0),
        ("number of modified organisms", 0),
    ]


def genotype_name(genotype: Record) -> str:
    letters = (chr(ord("a") + genotype["name"] // 26**place % 26) for place in range(4, -1, -1))
    return f"{genotype['length']:03}-{'no_name' if genotype['name'] == NONE else ''.join(letters)}"


def _dominant(population: Population, _: Census) -> Columns:
    clock = population.clock
    if not clock["living"]:
        return []
    genotype = population.genotypes[population.dominant()]

    def mean(name: str) -> float:
        return genotype[name] / max(genotype["gestations"], 1)

    def in_last_update(name: str) -> int:
        row = {clock["tick"] - 1: NOW, clock["tick"]: BEFORE}.get(genotype["counted"])
        return 0 if row is None or genotype["name"] == NONE else genotype[name][row]

    return [
        ("Update", clock["update"]),
        ("Average Merit of the Dominant Genotype", mean("merit")),
        ("Average Gestation Time of the Dominant Genotype", mean("gestation_time")),
        ("Average Fitness of the Dominant Genotype", mean("fitness")),
        ("Repro Rate?", mean("birth_rate")),
        ("Size of Dominant Genotype", genotype["length"]),
        ("Copied Size of Dominant Genotype", mean("copied_size")),
        ("Executed Size of Dominant Genotype", 0),
        ("Abundance of Dominant Genotype", genotype["living"]),
        ("Number of Births", in_last_update("births")),
        ("Number of Dominant Breed True?", in_last_update("bred_true")),
        ("Dominant Gene Depth", genotype["depth"]),
        ("Dominant Breed In", in_last_update("bred_in")),
        ("Max Fitness?", np.maximum(genotype["max_fitness"], sys.float_info.min)),
        ("Genotype ID of Dominant Genotype", genotype["id"]),
        ("Name of the Dominant Genotype", genotype_name(genotype)),
    ]


def _tasks(population: Population, census: Census) -> Columns:
    titles = [TASKS[task].title for task in population.setup.tasks]
    performers = zip(titles, census.performers, strict=True)
    return [("Update", population.clock["update"]), *performers]


def _resources(population: Population, _: Census) -> Columns:
    names = [resource.name for resource in population.setup.resources]
    levels = zip(names, population.resource_totals(), strict=True)
    return [("Update", population.clock["update"]), *levels]


def _time(population: Population, census: Census) -> Columns:
    clock = population.clock
    return [
        ("update", clock["update"]),
        ("avida time", clock["avida_time"]),
        ("average generation", census.mean("generation")),
        ("num_executed?", clock["cycles"]),
    ]


REPORTS: dict[ReportName, Report] = {
    "average": Report("Avida Average Data", _average),
    "count": Report("Avida count data", _count),
    "dominant": Report("Avida Dominant Data", _dominant),
    "resource": Report(
        "Avida resource data",
        _resources,
        (
            "First column gives the current update, all further columns give the quantity",
            "of the particular resource at that update.",
        ),
    ),
    "tasks": Report(
        "Avida tasks data",
        _tasks,
        (
            "First column gives the current update, next columns give the number",
            "of organisms that have the particular task as a component of their merit",
        ),
    ),
    "time": Report("Avida time data", _time),
}
