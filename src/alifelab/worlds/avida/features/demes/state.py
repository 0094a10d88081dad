"""The arrays that hold the demes."""

import numpy as np

from alifelab.core.kernels import Array, Record, inline
from alifelab.core.structs import Struct, array, record
from alifelab.worlds.avida.features.demes.settings import GERM_GENOTYPE, DemeSettings
from alifelab.worlds.avida.model.registry import settings_type_of
from alifelab.worlds.avida.population.arrivals import ARRIVAL
from alifelab.worlds.avida.population.demes import DEME_COUNTS
from alifelab.worlds.avida.population.journal import Page
from alifelab.worlds.avida.population.state import State

LATEST, INHERITED = range(2)  # A deme's two censuses.
ALL_DEMES, TREATABLE, UNTREATABLE = range(3)  # The rows of `replications`.
REPLICATIONS = ("count", "age", "births", "generation", "density", "merit")  # Its columns.
WINDOW, FIGURES = 100, 10  # The latest replications that two reports cover, and what each notes.
OF_CASTES, OF_LABOUR = range(2)  # Those two.
SPAWN, MUTATE = 1, 2  # What can be deferred.
NO_LINEAGE = -1


def _of(kind: str, names: str) -> list[tuple[str, str]]:
    return [(name, kind) for name in names.split()]


DEME = np.dtype(
    [
        *DEME_COUNTS.descr,
        *_of("f8", "rate pace"),  # Its organisms' rates, summed, and their rates over their merits.
        ("due", "?"),  # It has the births or organisms to replicate at once.
        ("is_satisfied", "?"),  # A threshold on its resources has been reached.
        # In its present life, up to `tick` and `moment`.
        *_of("f8", "moment cycles"),
        ("time", "f8"),  # Each cycle, over the organism's merit and the deme's organisms.
        # A count would stray from that: by `luck` times the root of this variance.
        *_of("f8", "time_variance luck"),
        ("consumed", "f8"),  # The resources that its organisms have credited it with.
        ("parasite_memory", "f8"),  # A decaying sum of its loads of parasites.
        ("stalls", "i8"),  # Cycles lost to task switches, in finished gestations.
        # Of the organisms that have counted towards its division of labour.
        *_of("i8", "workers breeders"),
        ("specialization", "f8"),  # The sum of p log p, over each one's shares of its reactions.
        # As its last life ended, and summed over every update that it ended occupied.
        *_of("i8", "last_births last_living updates_lived"),
        *_of("f8", "last_births_sum last_living_sum"),
        *_of("f8", "merit next_merit"),  # It has the one, and is earning the other.
        *_of("i8", "points suicides emigrants"),  # Since the run began.
    ],
    align=True,
)
# What changes only when a deme is founded.
PAST = np.dtype(
    [
        ("generation", "i8"),
        *_of("f8", "cycles time"),  # Of its parent's life.
        # Organisms' generations: its founders' mean, and the gain on the founders before.
        *_of("f8", "founder_generation generations_gained"),
        ("founder_count", "i8"),
        ("germ", "i8"),  # A slot of the genebank that holds a genome but no genotype, or NONE.
        ("germ_count", "i8"),  # The length of that germline.
        ("germ_genotype", "i8"),  # A slot too, under DEMES_USE_GERMLINE 2,
        ("germ_founders", "i8"),  # and how many have been grown from it.
        ("newly_founded", "?"),  # Since its founders were last printed.
        ("replacements", "i8"),  # Times that another deme has taken its place.
        ("parent", "i8"),  # The last to do so, or NONE.
        ("ancestor", "i8"),  # The deme in which its line began.
    ]
)
FOUNDER = np.dtype([*_of("i8", "slot generation lineage_label cell"), ("propensity", "f8")])
# What a clone needs to know of its original.
MEMBER = np.dtype(
    [
        ("copied_true", "u1"),  # At its last divide.
        ("cloned", "u1"),  # It has a parent's record, but was not born by a divide.
        ("sterile_clones", "?"),  # As its latest offspring was born, or else itself.
    ]
)
THRESHOLD = np.dtype([("resource", "i8"), ("sign", "i8"), ("level", "f8")])
TIMER = np.dtype([("due", "f8")])
TOTALS = np.dtype(
    [
        ("replications", "i8"),
        ("has_points", "i8"),  # Whether any deme has ever earned one.
        ("noted", "i8", 2),  # In each of the two histories.
        ("peak_rate", "f8"),  # The world's highest total, since that was last summed afresh.
    ]
)
CONTROL = np.dtype(
    [
        ("notes", "u1", 2),  # Whether each history is kept.
        *_of("i8", "deferred deferred_cell"),  # What an instruction has left for just after itself.
        *_of("i8", "obstacle blocked_deme"),  # What Python must clear, before that can replicate.
        *_of("i8", "most_founders heap_needed"),  # For one replacement.
        ("lingering", "i8"),
        ("is_flagging", "?"),  # The parent that is dividing has done so by repro-germ-flag.
    ],
    align=True,
)


class DemeState(Struct):
    records: Array = array(DEME)  # It comes first, for population/demes.py.
    settings: Record = record(settings_type_of(DemeSettings))
    totals: Record = record(TOTALS)
    past: Array = array(PAST)
    members: Array = array(MEMBER)
    founders: Array = array(FOUNDER, 2)  # That each remembers. Their genotypes stay on record.
    founder_ids: Array = array("i8")  # Of the genotype in each cell, as its deme was founded.
    work: Array = array("i8", 2)  # Tasks and reactions in this life's finished gestations,
    parents_work: Array = array("i8", 2)  # and in all its parent's life.
    censuses: Array = array("i8", 3)  # Performers of each task; then all tasks and reactions.
    shares: Array = array("f8", 2)  # Each reaction's share of its workers' efforts, summed.
    routes: Array = array("f8", 2)  # Running sums along the migration matrix's rows.
    migrations: Array = array("i8", 2)  # Along each, since they were last printed.
    parasite_migrations: Array = array("i8", 2)
    replications: Array = array("f8", 2)  # Likewise, sums over the demes that have replicated.
    germ_replications: Array = array("f8")  # Their number, and the sum of the germlines' lengths.
    histories: Array = array("f8", 3)
    thresholds: Array = array(THRESHOLD)
    timers: Array = array(TIMER)  # When each is to replicate,
    agenda: Array = array("i8")  # as a tournament tree.
    cloned_traits: Array = array("u1")  # A mask.
    flagging: Array = array("?")  # For each letter, whether it is repro-germ-flag.
    replication_log: Page
    injection_log: Page
    # Working space.
    control: Record = record(CONTROL)
    arrival: Record = record(ARRIVAL)
    chosen: Array = array(FOUNDER, 2)  # For the source, and for the target.
    candidates: Array = array("i8")
    lingering: Array = array("i8")  # Genotypes that still count organisms that are gone.
    sums: Array = array("i8")  # One deme's work, and then its stalls.


@inline
def cells_of(state: State, deme: int) -> range:
    size = state.rules.deme_size
    return range(deme * size, (deme + 1) * size)


@inline
def germ_of(own: DemeState, deme: int) -> int:
    past = own.past[deme]
    return past.germ_genotype if own.settings.DEMES_USE_GERMLINE == GERM_GENOTYPE else past.germ
