"""Carrying out a Print or Dump action."""

from collections.abc import Callable, Iterable

import numpy as np

from alifelab.core.output import OutputFolder, check_inside
from alifelab.worlds.avida.events import Print, ReportName
from alifelab.worlds.avida.formats.organism_report import organism_reports
from alifelab.worlds.avida.formats.tables import Value, header, row
from alifelab.worlds.avida.population.population import Population
from alifelab.worlds.avida.reports import (
    averages,
    counts,
    demes,
    genotypes,
    grids,
    parasites,
    tasks,
)
from alifelab.worlds.avida.reports.names import file_name, map_name, overwriting
from alifelab.worlds.avida.reports.view import Table, View

_TABLES: dict[ReportName, Table] = {
    "average": averages.AVERAGE,
    "variance": averages.VARIANCE,
    "error": averages.ERROR,
    "count": counts.COUNT,
    "totals": counts.TOTALS,
    "time": counts.TIME,
    "resource": counts.RESOURCE,
    "dominant": genotypes.DOMINANT,
    "stats": genotypes.STATS,
    "tasks": tasks.PERFORMERS,
    "tasks_exe": tasks.PERFORMANCES,
    "tasks_quality": tasks.QUALITIES,
    "new_tasks": tasks.NEW_TASKS,
    "reaction": tasks.REACTIONS,
    "instruction": tasks.INSTRUCTIONS,
    "phenotype": tasks.PHENOTYPES,
    **demes.TABLES,
    **parasites.TABLES,
}
_GRIDS: dict[ReportName, Callable[[Population], list[Value]]] = {
    "task_grid": grids.tasks,
    "fitness_grid": grids.fitnesses,
    "genome_grid": grids.genomes,
    "genotype_id_grid": grids.genotype_ids,
    "class_id_grid": grids.genotype_ids,
    "max_resource_grid": grids.richest_resources,
    **parasites.GRIDS,
}
_SPATIAL_HEADER = """\
# Avida Spatial Resource Information
# Column 1 is the update
# Column 2 is the name of the resource
# The remaining columns are abundance of the named resource per cell
"""


def _write_whole(data: OutputFolder, name: str, parts: Iterable[str]) -> None:
    if check_inside(name) in data.marks:
        raise overwriting(name)
    data.write(name, parts)


def _write_dominant(action: Print, view: View, data: OutputFolder, stamp: str) -> None:
    population = view.population
    if population.clock["living"]:
        slot = population.dominant()
        name = file_name(action, genotypes.genotype_name(population.genotypes[slot]))
        sequences = population.sequences(np.array([slot]))
        (report,) = organism_reports(population.setup, sequences, [name], stamp, update=view.update)
        _write_whole(data, name, [report])


def _add_row(table: Table, view: View, data: OutputFolder, name: str, stamp: str) -> None:
    if columns := table.columns(view):
        labels, values = zip(*columns, strict=True)
        legend = table.title, stamp if table.stamped else None, filter(None, labels), table.notes
        heading = "" if name in data.marks else header(*legend)
        data.append(name, heading, row(values))


def write_report(action: Print, view: View, data: OutputFolder, stamp: str) -> None:
    population, name = view.population, file_name(action, view.update)
    if action.report in _GRIDS:
        _write_whole(data, name, grids.grid_rows(population, _GRIDS[action.report](population)))
    elif action.report in parasites.LISTS:
        _write_whole(data, name, parasites.LISTS[action.report](population))
    elif action.report == "dominant_genotype":
        _write_dominant(action, view, data, stamp)
    elif action.report == "spatial_resources":
        rows = (
            row([view.update, resource, *amounts]).removesuffix(" \n") + "\n"
            for resource, amounts in grids.spatial_resources(population)
        )
        data.append(name, _SPATIAL_HEADER, "".join(rows))
    elif action.report == "migration_counts":
        _write_whole(data, name, demes.migration_rows(view))
    elif action.report == "deme_founders":
        demes.write_founders(view, data, name, stamp)
    elif action.report == "deme_sizes":
        demes.write_sizes(view, data, name, stamp)
    elif action.report == "deme_average_tasks_exe":
        _add_row(demes.average_work(view), view, data, name, stamp)
    elif action.report == "deme_all":
        for file, table in demes.all_stats(view).items():
            _add_row(table, view, data, file, stamp)
    else:
        _add_row(_TABLES[action.report], view, data, name, stamp)
    if action.report == "resource" and action.maps:
        for resource, amounts in grids.spatial_resources(population):
            matrix = "".join(grids.grid_rows(population, amounts))
            data.append(map_name(resource), "", f"{resource}{view.update:07} = [ ...\n{matrix}];\n")
