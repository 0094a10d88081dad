"""Counts of organisms, time and resources. Labels, and columns that are always 0, are Avida's."""

from alifelab.worlds.avida.reports.view import Columns, Table, View


def _count(view: View) -> Columns:
    clock, census = view.population.clock, view.census
    threaded = (
        int(view.roll.trait("is_multithreaded").sum()) if view.population.setup.is_transsmt else 0
    )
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
        ("number of single-threaded organisms", census.organisms - threaded),
        ("number of multi-threaded organisms", threaded),
        ("number of modified organisms", 0),
    ]


def _resources(view: View) -> Columns:
    population = view.population
    names = [resource.name for resource in population.setup.resources]
    levels = zip(names, population.resource_totals(), strict=True)
    return [("Update", population.clock["update"]), *levels]


def _time(view: View) -> Columns:
    clock, census = view.population.clock, view.census
    return [
        ("update", clock["update"]),
        ("avida time", clock["avida_time"]),
        ("average generation", census.mean("generation")),
        ("num_executed?", clock["cycles"]),
    ]


def _totals(view: View) -> Columns:
    clock = view.population.clock
    retired = ("Genotypes", "Threshold", "Species", "Lineages")
    return [
        ("Update", clock["update"]),
        ("Total Instructions Executed", clock["total_cycles"]),
        ("Instructions Executed This Update", clock["cycles"]),
        ("Total Organisms", clock["total_births"]),
        *((f"(deprecated) Total {name}", 0) for name in retired),
    ]


TOTALS = Table(None, _totals, stamped=False)
COUNT = Table("Avida count data", _count)
TIME = Table("Avida time data", _time)
RESOURCE = Table(
    "Avida resource data",
    _resources,
    (
        "First column gives the current update, all further columns give the quantity",
        "of the particular resource at that update.",
    ),
)
