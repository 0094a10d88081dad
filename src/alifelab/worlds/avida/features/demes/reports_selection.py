"""The files on competitions, founders, treatments and suicides. Labels are Avida's."""

from typing import Any

import numpy as np

from alifelab.core.output import OutputFolder
from alifelab.worlds.avida.features.demes.actions_competing import own_merit
from alifelab.worlds.avida.features.demes.part import Demes
from alifelab.worlds.avida.features.demes.reporting import declare, no_arguments
from alifelab.worlds.avida.formats.tables import header, row
from alifelab.worlds.avida.population.population import Population
from alifelab.worlds.avida.reports.printing import as_file
from alifelab.worlds.avida.reports.view import Columns, Table, View

_UPDATE = "Update [update]"


def _competition(view: View) -> Columns:
    fitnesses = Demes.of(view.population).fitnesses.tolist()
    total = float(sum(fitnesses))
    return [
        (_UPDATE, view.update),
        ("Avg. deme fitness [avgfit]", total / len(fitnesses) if total > 0 else total),
        ("Max. deme fitness [maxfit]", max(fitnesses, default=0.0)),
    ]


def _forget_competition(population: Population) -> None:
    Demes.of(population).fitnesses = np.zeros(0)


def _write_winner(view: View, data: OutputFolder, name: str, stamp: str) -> None:
    labels = (
        _UPDATE, "Deme id [demeid]", "Deme fitness [fitness]",
        "Number of unique genomes in deme [uniq]", "Genome ID [genomeids]",
    )  # fmt: skip
    population, line = view.population, ""
    demes = Demes.of(population)
    if (demes.fitnesses > 0).any():
        cells = demes.cells(winner := int(np.nanargmax(demes.fitnesses)))
        slots = population.state.organisms["genotype"][cells[population.state.occupied[cells]]]
        ids = population.genotypes["id"][slots].tolist()
        line = row([view.update, winner, demes.fitnesses[winner], len(set(ids)), *ids])
    title = "Genotype IDs of the constituent organisms within each deme."
    data.append(name, header(title, stamp, labels)[:-1], line)


def _write_flagged_founders(view: View, data: OutputFolder, name: str, stamp: str) -> None:
    """Only DEMES_USE_GERMLINE 3 would give it rows."""
    labels = (
        _UPDATE, "Soure Deme ID [sdemeid]", "Target Deme ID [tdemeid]", "Number of founders [size]",
        "{target genotype ID, target genome... founder 0, ...}",
    )  # fmt: skip
    data.append(name, header("Avida gls deme founder data.", stamp, labels)[:-1], "")


def _founders(population: Population) -> list[str]:
    own, ids = Demes.of(population).own, population.genotypes["id"]
    lines = [
        "#filetype deme_founders\n#format deme_id num_founders genotype_ids\n\n#  1: Deme ID\n"
        "#  2: Number of founders\n#  3+: founder genotype ids\n\n"
    ]
    for deme in np.flatnonzero(own.records["living"]).tolist():
        past = own.past[deme]
        slots = own.founders["slot"][deme, : past["founder_count"]].tolist()
        slots += [past["germ_genotype"]] * past["germ_founders"]
        lines.append(" ".join(map(str, [deme, len(slots), *ids[slots]])) + "\n")
    return lines


@np.errstate(divide="ignore", invalid="ignore")
def _treatable(view: View) -> Columns:
    are_treatable = Demes.of(view.population).own.records["is_treatable"] != 0
    yes, no = are_treatable.sum(), (~are_treatable).sum()
    return [
        (_UPDATE, view.update),
        ("Number demes treatable", yes),
        ("Number demes untreatable", no),
        ("Treatable:untreatable ratio", yes / no),
    ]


@np.errstate(divide="ignore", invalid="ignore")
def _suicides(view: View) -> Columns:
    records = Demes.of(view.population).own.records

    def spread(title: str, counts: Any) -> Columns:
        figures = (
            ("Average", "av", counts.mean()),
            ("Min", "min", counts.min()),
            ("Max", "max", counts.max()),
        )
        return [(f"{long}{title}[{short}{title.lower()}]", value) for long, short, value in figures]

    return [
        ("Update", view.update),
        *spread("Points", records["points"].astype(float)),
        ("DemesWithPoints[demeswithpoints]", (records["points"] > 0).sum()),
        *spread("Suicides", records["suicides"]),
        *spread("Migrations", records["emigrants"]),
        (
            "SuicideMigrationRate[suicidemigrationrate]",
            records["suicides"].sum() / records["emigrants"].sum(),
        ),
    ]


def _density(view: View) -> Columns:
    density = view.population.state.occupied.mean()
    return [("Update", view.update), ("Current mean deme density", density)]


def _merits(view: View) -> Columns:
    setup = view.population.setup
    merit = float(own_merit(setup))
    return [("Update", view.update), *((f"Deme {n}", merit) for n in range(setup.config.demes))]


_MORE: dict[str, dict[str, Any]] = {
    "deme_compete": {"afterwards": _forget_competition},
    "deme_merits": {"options": no_arguments},
}
for _key, _action, _title, _columns, _holds in (
    (
        "deme_compete",
        "PrintDemeCompetitionData",
        "Avida compete demes data",
        _competition,
        "the demes' mean and greatest fitness in the last competition since the last row",
    ),
    (
        "deme_treatable",
        "PrintDemeTreatableCount",
        "Avida deme replication data for untreatable deme",
        _treatable,
        "how many demes SetFracDemeTreatable has marked as treatable, and how many it has not",
    ),
    (
        "deme_mig_suicide_points",
        "PrintDemeMigrationSuicidePoints",
        "Avida average stats",
        _suicides,
        "the demes' mean, least and greatest numbers of points, suicides and emigrants since the "
        "start",
    ),
    (
        "deme_currentMeanDensity",
        "PrintCurrentMeanDemeDensity",
        None,
        _density,
        "the share of cells that are occupied",
    ),
    (
        "deme_merits",
        "PrintDemesMeritsData",
        "Each deme's current calculated merit",
        _merits,
        "each deme's own merit, which never changes. Takes no arguments",
    ),
    (
        "demes_fitness",
        "PrintDemesFitnessData",
        "Avida competition fitness for each deme",
        lambda view: [("Update", view.update)],
        "only the update, as in Avida",
    ),
):
    declare(_key, _action, f"{_key}.dat", Table(_title, _columns), _holds, **_MORE.get(_key, {}))
for _key, _action, _file, _write, _holds in (
    (
        "deme_winners",
        "PrintWinningDeme",
        "deme_winners.dat",
        _write_winner,
        "the best deme of the last competition, with its fitness and its organisms' genotypes. "
        "Put it before PrintDemeCompetitionData, which clears the results",
    ),
    (
        "deme_gls_founders",
        "PrintDemeGLSFounders",
        "deme_gls_founders.dat",
        _write_flagged_founders,
        "only a header, since rows would need DEMES_USE_GERMLINE 3",
    ),
    (
        "saved_deme_founders",
        "SaveDemeFounders",
        "deme_founders-{}.dat",
        as_file(_founders),
        "the genotypes that founded each occupied deme",
    ),
):
    declare(_key, _action, _file, _write, _holds)
