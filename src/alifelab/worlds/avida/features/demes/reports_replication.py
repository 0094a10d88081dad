"""The files on the demes' replications, germlines and founders."""

from functools import partial

import numpy as np

from alifelab.core.output import OutputFolder
from alifelab.worlds.avida.features.demes.reporting import declare, demes_of, zeroing
from alifelab.worlds.avida.features.demes.state import ALL_DEMES, TREATABLE, UNTREATABLE
from alifelab.worlds.avida.formats.tables import header, row
from alifelab.worlds.avida.reports.view import Columns, Table, View


def _replications(view: View, which: int = ALL_DEMES) -> Columns:
    sums = demes_of(view).own.replications[which]
    _, age, births, generation, density, merit = sums / max(sums[0], 1)
    return [
        ("Update [update]", view.update),
        ("Number of deme replications [numrepl]", f"{sums[0]:.0f}"),
        ("Mean deme gestation time [gesttime]", age),
        ("Mean number of births within replicated demes [numbirths]", births),
        ("Mean heritable merit of replicated demes [merit]", merit),
        ("Mean generation of replicated demes [generation]", generation),
        ("Mean density of replicated demes [density]", density),
    ]


def _germlines(view: View) -> Columns:
    count, lengths = demes_of(view).own.germ_replications
    return [
        ("Update [update]", view.update),
        ("Mean germline generation of replicated germlines [replgen]", lengths / max(count, 1)),
    ]


def _generations_gained(view: View) -> Columns:
    occupied = demes_of(view).own.records["living"] > 0
    gains = np.where(occupied, demes_of(view).own.past["generations_gained"], -1)
    return [("Update", view.update), *((f"deme.{deme}", gain) for deme, gain in enumerate(gains))]


def _write_founders(view: View, data: OutputFolder, name: str, stamp: str) -> None:
    own = demes_of(view).own
    labels = (
        "Update [update]", "Deme ID [demeid]", "Number of founders [size]",
        "{Genotype ID of founder 0, ...}",
    )  # fmt: skip
    ids, rows = own.founder_ids.reshape(len(own.past), -1), []
    for deme in np.flatnonzero(own.past["newly_founded"]).tolist():
        founders = ids[deme][ids[deme] != 0]
        rows.append(row([view.update, deme, len(founders), *founders]).replace(" \n", "\n"))
    data.append(name, header("Avida deme founder data.", stamp, labels)[:-1], "".join(rows))


declare(
    "deme_replication",
    "PrintDemeReplicationData",
    "deme_repl.dat",
    Table("Avida deme replication data", _replications),
    "how many demes have replicated since the last row, and their mean age, births, merit, "
    "generation and density",
    afterwards=zeroing(lambda demes: demes.own.replications[ALL_DEMES]),
)
declare(
    "deme_replication_treatable",
    "PrintDemeTreatableReplicationData",
    "deme_repl_treatable.dat",
    Table(
        "Avida deme replication data for treatable deme", partial(_replications, which=TREATABLE)
    ),
    "the figures of PrintDemeReplicationData, for the treatable demes",
    afterwards=zeroing(lambda demes: demes.own.replications[TREATABLE]),
)
declare(
    "deme_replication_untreatable",
    "PrintDemeUntreatableReplicationData",
    "deme_repl_untreatable.dat",
    Table(
        "Avida deme replication data for untreatable deme",
        partial(_replications, which=UNTREATABLE),
    ),
    "the figures of PrintDemeReplicationData, for the demes that are not treatable",
    afterwards=zeroing(lambda demes: demes.own.replications[UNTREATABLE]),
)
declare(
    "germline",
    "PrintGermlineData",
    "germline.dat",
    Table("Avida germline data", _germlines),
    "the mean length, in generations, of the germlines that have replicated since the last row",
    afterwards=zeroing(lambda demes: demes.own.germ_replications),
)
declare(
    "deme_founders",
    "PrintDemeFoundersData",
    "deme_founders.dat",
    _write_founders,
    "the founders' genotypes, for each deme that has been founded since the last time",
    afterwards=zeroing(lambda demes: demes.own.past["newly_founded"]),
)
declare(
    "deme_generations",
    "PrintPerDemeGenPerFounderData",
    "deme_gen_between_founders.dat",
    Table(
        "Avida org generations between deme founders",
        _generations_gained,
        (
            "First column gives the current update, all further columns give the number",
            "number of generations that passed between the parent and current deme's founders",
        ),
    ),
    "the generations between each deme's founders and its parent deme's, or -1 if it is empty",
)
