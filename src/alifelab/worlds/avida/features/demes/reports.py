"""The files of the demes' averages and sizes, and all that PrintDemeAllStats writes."""

import math
from collections.abc import Callable

import numpy as np

from alifelab.core.errors import AlifelabError
from alifelab.core.kernels import Array
from alifelab.core.output import OutputFolder
from alifelab.worlds.avida.actions.reading import declare_action
from alifelab.worlds.avida.actions.selection import MORE_DEME_STATS
from alifelab.worlds.avida.features.demes import LIFE_FITNESS
from alifelab.worlds.avida.features.demes.reporting import (
    declare,
    demes_of,
    last_counts,
    no_arguments,
)
from alifelab.worlds.avida.features.demes.reports_resources import write_block, write_resources
from alifelab.worlds.avida.formats.tables import row
from alifelab.worlds.avida.model.config import RATES
from alifelab.worlds.avida.model.registry import ACTIONS
from alifelab.worlds.avida.model.setup import INSTRUCTION_COUNTS
from alifelab.worlds.avida.population.state import NONE
from alifelab.worlds.avida.reports.printing import add_row
from alifelab.worlds.avida.reports.view import Columns, Table, View


def _averages(view: View) -> Columns:
    records, past = view.snapshot.of_feature("demes")
    # Avida takes these figures at an update's end, and only of two demes or more.
    measured = len(records) > 1 and view.population.clock["tick"] > 0
    occupied = (records["living"] > 0) & measured
    count, lived = int(occupied.sum()), records["updates_lived"].sum() * measured

    def mean(values: Array, of_none: float = math.nan) -> float:
        return float(values[occupied].mean()) if count else of_none

    def since_the_start(name: str) -> float:
        return float(records[name].sum() / lived) if lived else math.nan

    return [
        ("Update", view.update),
        ("Count", count),
        ("Age", mean(np.maximum(records["age"] - 1, 0))),
        ("Births", mean(records["births"])),
        ("Organisms", mean(records["living"])),
        ("Generation", mean(past["generation"])),
        ("Births (at last replication)", since_the_start("last_births_sum")),
        ("Organisms (at last replication)", since_the_start("last_living_sum")),
        ("Merit", mean(records["merit"], 0)),
        ("Gestation Time", mean(past["cycles"].round())),
        ("Time Used (normalized by org fitness)", mean(past["time"], 0)),
        ("Generations between current and last founders", mean(past["generations_gained"], 0)),
        ("Events killed", mean(records["events_killed"])),
        ("Attempts to kill event", mean(records["kill_attempts"])),
    ]


def _by_deme(view: View, values: Array) -> Columns:
    return [("update", view.update), *((f"Deme {deme}", x) for deme, x in enumerate(values))]


def _mean_of(trait: str) -> Callable[[View], Columns]:
    return lambda view: _by_deme(view, demes_of(view).means(view.population.state.organisms[trait]))


def _flagged(trait: str) -> Callable[[View], Columns]:
    return lambda view: _by_deme(
        view, demes_of(view).sums(view.population.traits.get(trait, 0) != 0)
    )


def _mutation_rates(view: View) -> Columns:
    population = view.population
    occupied = population.state.organisms["genotype"] != NONE
    sets = population.state.cpus["rates"] * occupied
    means = demes_of(view).means(population.rates[sets, RATES.index("COPY_MUT_PROB")])
    overall = ("Average deme mutation rate averaged across Demes.", means.mean())
    return [*_by_deme(view, means), overall]


def _performers(view: View) -> Columns:
    counts = last_counts(view.population)[:, :, : len(view.population.setup.tasks)]
    cells = np.ndenumerate(np.count_nonzero(counts, axis=1))
    return [("update", view.update), *((f"Deme {d}, Task {t}", n) for (d, t), n in cells)]


def _all_stats(view: View) -> dict[str, Table]:
    """Return the tables of PrintDemeAllStats, by file."""
    setup = view.population.setup
    if INSTRUCTION_COUNTS not in setup.needs:
        raise AlifelabError("PrintDemeAllStats needs an event of its own, to count instructions")
    tables = {
        "deme_fitness.dat": _FITNESS,
        "deme_lifetime_fitness.dat": _LIFE_FITNESS,
        "deme_merit.dat": Table("Average merits for each deme in population", _mean_of("merit")),
        "deme_gest_time.dat": Table(
            "Average gestation time for each deme in population", _mean_of("gestation_time")
        ),
        "deme_task.dat": _PERFORMERS,
        "deme_donor.dat": _DONORS,
        "deme_receiver.dat": Table(
            "Num orgs doing receiving a donate for each deme in population", _flagged("is_receiver")
        ),
        "deme_mut_rates.dat": Table(
            "Average mutation rates for organisms in each deme", _mutation_rates
        ),
    }
    first = len(setup.tasks) + len(setup.reactions)
    executed = last_counts(view.population)[:, :, first:][
        :, :, : len(setup.instruction_set.names)
    ].sum(axis=1)
    for deme, counts in enumerate(executed):
        name = f"deme_instruction-{deme}-{setup.instruction_set.name}.dat"
        tables[name] = _instructions(deme, counts)
    return tables


def _instructions(deme: int, counts: Array) -> Table:
    return Table(
        f"Number of times each instruction is exectued in deme {deme}",
        lambda view: [("update", view.update), *((f"Inst {i}", n) for i, n in enumerate(counts))],
    )


def _write_sizes(view: View, data: OutputFolder, name: str, stamp: str) -> None:
    write_block(
        view, data, name, stamp, "".join(map(row, enumerate(demes_of(view).own.records["living"])))
    )


def _write_all(view: View, data: OutputFolder, name: str, stamp: str) -> None:
    for file, table in _all_stats(view).items():
        add_row(table, view, data, file, stamp)
    write_resources(view, data, "deme_resources.dat", stamp)
    for write in MORE_DEME_STATS:
        write(view, data, name, stamp)


_FITNESS = Table("Average fitnesses for each deme in the population", _mean_of("fitness"))
_LIFE_FITNESS = Table(
    "Average life fitnesses for each deme in the population",
    lambda view: _by_deme(view, demes_of(view).means(demes_of(view).life_fitnesses())),
)
_PERFORMERS = Table("Num orgs doing each task for each deme in population", _performers)
_DONORS = Table("Num orgs doing doing a donate for each deme in population", _flagged("was_donor"))

declare(
    "deme_average",
    "PrintDemeAverageData",
    "deme_average.dat",
    Table("Avida Average Deme Data", _averages),
    "the occupied demes' mean age, births, organisms, generation, merit and gestation time. "
    'As in Avida, the two columns "at last replication" are means over the whole run',
)
declare(
    "deme_fitness",
    "PrintDemeFitnessData",
    "deme_fitness.dat",
    _FITNESS,
    "the mean fitness of each deme's organisms. Takes no arguments",
    options=no_arguments,
)
declare(
    "deme_life_fitness",
    "PrintDemeLifeFitnessData",
    "deme_lifetime_fitness.dat",
    _LIFE_FITNESS,
    "the mean lifetime fitness of each deme's organisms. Takes no arguments",
    needs=["demes", LIFE_FITNESS],
    options=no_arguments,
)
declare(
    "deme_tasks",
    "PrintDemeTasksData",
    "deme_task.dat",
    _PERFORMERS,
    "how many organisms in each deme performed each task. Takes no arguments",
    options=no_arguments,
)
declare(
    "deme_donors",
    "PrintDemeDonorStats",
    "deme_donor.dat",
    _DONORS,
    "how many organisms in each deme have donated. Takes no arguments",
    needs=["demes", LIFE_FITNESS],
    options=no_arguments,
)
declare(
    "deme_sizes",
    "PrintNumOrgsInDeme",
    "deme_org_count.dat",
    _write_sizes,
    "a MATLAB matrix of the number of organisms in each deme. Takes no arguments",
    options=no_arguments,
)
declare(
    "deme_all",
    "PrintDemeAllStats",
    "deme_merit.dat",
    _write_all,
    "each deme's mean merit. Further files have its fitness, lifetime fitness, gestation "
    "time, tasks, donors, receivers, mutation rate, resources and executed instructions. "
    "Counting instructions slows the run. Takes no arguments",
    needs=["demes", INSTRUCTION_COUNTS, LIFE_FITNESS],
    options=no_arguments,
)
declare_action(
    "PrintDemeStats", "The same as PrintDemeAllStats", ACTIONS["printdemeallstats"].parse
)
