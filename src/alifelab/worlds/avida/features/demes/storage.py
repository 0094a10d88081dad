"""Making the demes' arrays, putting them in a checkpoint, and taking them back."""

import math
from collections.abc import Mapping

import numpy as np

from alifelab.core.checkpoint import Saved
from alifelab.core.kernels import Array, Record, kernel
from alifelab.core.streams import NEVER
from alifelab.worlds.avida.features.demes import LABOUR
from alifelab.worlds.avida.features.demes import state as forms
from alifelab.worlds.avida.features.demes.records import MOST_BOOST, set_alarm
from alifelab.worlds.avida.features.demes.seeding import store_germs
from alifelab.worlds.avida.features.demes.settings import GERM_GENOTYPE
from alifelab.worlds.avida.features.demes.state import ALL_DEMES, DemeState
from alifelab.worlds.avida.model.cpu import MAX_GENOME, MAX_INSTRUCTIONS
from alifelab.worlds.avida.model.instruction_set import decode, encode
from alifelab.worlds.avida.model.setup import Setup
from alifelab.worlds.avida.population.arrivals import ARRIVAL
from alifelab.worlds.avida.population.demes import KEPT_BY_CLONES
from alifelab.worlds.avida.population.journal import Page
from alifelab.worlds.avida.population.population import Population
from alifelab.worlds.avida.population.state import NONE, SIZE_CLASS, State
from alifelab.worlds.avida.population.storage import without_fields
from alifelab.worlds.avida.schedulers.agenda import build_agenda
from alifelab.worlds.avida.test_cpu.trial import pack

MOST_THRESHOLDS = 1000
_SLOTS = ("founder_count", "germ", "germ_genotype")  # Of PAST. They are stored as tables.
_FIRST_FIELDS = {
    "demes": "rate pace due tick moment births age cycles time last_births last_living "
    "updates_lived last_births_sum last_living_sum",
    "ledger_past": "generation cycles time founder_generation generations_gained germ_count "
    "newly_founded",
}  # The first checkpoints have only these, and of the tables only the following.
_FIRST_TABLES = ("demes_work", "demes_migrations", "ledger_")


def routes(setup: Setup) -> Array:
    size = len(setup.migration)
    return np.array(setup.migration, float).reshape(size, size).cumsum(axis=1)


def _cloned_traits(population: Population) -> Array:
    mask = np.zeros((1, population.assembly.trait_size), np.uint8)
    for name, values in population.assembly.traits(mask).items():
        values.view(np.int64)[:] = -(name in KEPT_BY_CLONES)
    return mask[0]


def empty_demes(
    population: Population, settings: Record, replication_log: Page, injection_log: Page
) -> DemeState:
    setup = population.setup
    count, size, tasks = setup.config.demes, setup.config.deme_size, len(setup.tasks)
    columns, matrix = tasks + len(setup.reactions), routes(setup)
    records: Array = np.zeros(count, forms.DEME)
    records["merit"] = records["next_merit"] = 1
    past: Array = np.zeros(count, forms.PAST)
    past["parent"] = past["germ"] = past["germ_genotype"] = NONE
    past["ancestor"] = np.arange(count)
    flagging = np.zeros(MAX_INSTRUCTIONS + 1, bool)
    flagging[: len(setup.instruction_set.names)] = [
        name == "repro-germ-flag" for name in setup.instruction_set.names
    ]
    return DemeState(
        records=records,
        settings=settings,
        totals=np.zeros(1, forms.TOTALS)[0],
        past=past,
        members=np.zeros(count * size, forms.MEMBER),
        founders=np.zeros((count, size), forms.FOUNDER),
        founder_ids=np.zeros(count * size, np.int64),
        work=np.zeros((count, columns), np.int64),
        parents_work=np.zeros((count, columns), np.int64),
        censuses=np.zeros((count, 2, tasks + columns), np.int64),
        shares=np.zeros((count, len(setup.reactions) * (LABOUR in setup.needs))),
        routes=matrix,
        migrations=np.zeros(matrix.shape, np.int64),
        parasite_migrations=np.zeros(matrix.shape, np.int64),
        replications=np.zeros((3, len(forms.REPLICATIONS))),
        germ_replications=np.zeros(2),
        histories=np.zeros((2, forms.WINDOW, forms.FIGURES)),
        thresholds=np.zeros(0, forms.THRESHOLD),
        timers=np.full(count, math.inf).view(forms.TIMER),
        agenda=np.full(2 << (count - 1).bit_length(), math.inf).view(np.int64),
        cloned_traits=_cloned_traits(population),
        flagging=flagging,
        replication_log=replication_log,
        injection_log=injection_log,
        control=np.zeros(1, forms.CONTROL)[0],
        arrival=np.zeros(1, ARRIVAL)[0],
        chosen=np.zeros((2, size), forms.FOUNDER),
        candidates=np.zeros(size, np.int64),
        lingering=np.zeros(2 * size, np.int64),
        sums=np.zeros(columns + 1, np.int64),
    )


def germs(population: Population, own: DemeState) -> dict[int, str]:
    demes = np.flatnonzero(own.past["germ"] != NONE)
    return dict(zip(demes.tolist(), population.sequences(own.past["germ"][demes]), strict=True))


def put_germs(population: Population, own: DemeState, given: Mapping[int, str]) -> None:
    if given:
        letters, bounds = pack(list(given.values()))
        population.reserve_genotypes(len(given), len(letters) + SIZE_CLASS * len(given))
        store_germs(population.state, own, np.array(list(given), np.int64), letters, bounds)


def _tables(own: DemeState) -> dict[str, Array]:
    """Those that any values suit, by the names under which they are stored."""
    return {
        "demes_work": own.work,
        "demes_migrations": own.migrations,
        "ledger_work": own.parents_work,
        "ledger_censuses": own.censuses,
        "ledger_founder_ids": own.founder_ids,
        "ledger_replications": own.replications[ALL_DEMES, :-1],
        "ledger_germ_replications": own.germ_replications,
        "organisms.copied_true": own.members["copied_true"],
        "organisms.cloned": own.members["cloned"],
        "demes_sterile_clones": own.members["sterile_clones"],
        "demes_replications": own.replications,
        "demes_parasite_migrations": own.parasite_migrations,
        "demes_shares": own.shares,
        "demes_histories": own.histories[:, : forms.WINDOW * own.control["notes"].any()],
    }


def _remembered(own: DemeState) -> tuple[Array, Array]:
    """Return the demes' numbers, and their founders. A germ genotype is stored as the only one."""
    if own.settings["DEMES_USE_GERMLINE"] == GERM_GENOTYPE:
        demes = np.flatnonzero(own.past["germ_genotype"] != NONE)
        founders: Array = np.zeros(len(demes), forms.FOUNDER)
        founders["slot"] = own.past["germ_genotype"][demes]
        return demes, founders
    is_listed = np.arange(own.founders.shape[1]) < own.past["founder_count"][:, None]
    return is_listed.nonzero()[0], own.founders[is_listed]


def store(population: Population, own: DemeState, new_slots: Array) -> dict[str, Array]:
    arrays = _tables(own) | {
        "demes": without_fields(own.records, ["living"]),
        "demes_any_due": own.records["due"].any(keepdims=True),
        "ledger_past": without_fields(own.past, _SLOTS),
        "demes_totals": np.array([own.totals]),
        "demes_thresholds": own.thresholds,
        "demes_timers": own.timers["due"],
    }
    (demes, founders), with_germs = _remembered(own), np.flatnonzero(own.past["germ"] != NONE)
    for name, owners, slots, generations in (
        ("germs", with_germs, own.past["germ"][with_germs], np.zeros_like(with_germs)),
        ("founders", demes, founders["slot"], founders["generation"]),
    ):
        columns = owners, population.genotypes["length"][slots], generations, new_slots[slots]
        letters = encode("".join(population.sequences(slots)))
        arrays[name] = np.stack(columns, axis=1).astype(np.int64)
        arrays[f"{name}_letters"] = np.frombuffer(letters, np.uint8)
    arrays["founders_propensities"] = founders["propensity"]
    if population.state.rules["has_boosts"]:
        boosts = population.state.organisms["vacancy"][population.occupied_cells()]
        arrays["demes_boosts"] = boosts.view(np.float32)
    return arrays


def restore(population: Population, own: DemeState, saved: Saved) -> None:
    state, count, counted = population.state, len(own.records), (0, 4 * NEVER)
    limits = dict.fromkeys(("births", "age", "tick", "points", "germ_founders"), counted)
    limits |= {"generation": (0, NEVER), "parent": (NONE, count - 1), "ancestor": (0, count - 1)}
    limits["germ_founders"] = 0, own.founders.shape[1]
    for name, records in (("demes", own.records), ("ledger_past", own.past)):
        later = set(records.dtype.names) - set(_FIRST_FIELDS[name].split())
        absent = (*saved.lacking(name, later), "living", *_SLOTS)
        saved.fill_records(name, records, slice(None), limits, absent)
    own.records["living"] = state.occupied.reshape(count, -1).sum(axis=1)
    for name, table in _tables(own).items():
        if name in saved or name.startswith(_FIRST_TABLES):
            table[:] = saved.take(name, table.dtype, table.shape)
    _restore_founders(population, own, saved)
    if "demes_timers" in saved:
        _restore_later(population, own, saved)
    else:
        own.replications[ALL_DEMES, -1] = own.replications[ALL_DEMES, 0]  # Each had a merit of 1.
        own.replications[forms.UNTREATABLE] = own.replications[ALL_DEMES]
        own.timers["due"][own.records["due"]] = population.clock["now"]
    if state.rules["has_boosts"]:
        cells = population.occupied_cells()
        boosts = saved.take("demes_boosts", "f4", cells.shape, (0, 2 * MOST_BOOST))
        state.organisms["vacancy"][cells] = boosts.view(np.int32)
    if np.isfinite(own.timers["due"]).any():
        _index(state, own)


def _restore_later(population: Population, own: DemeState, saved: Saved) -> None:
    own.timers["due"] = np.abs(saved.take("demes_timers", "f8", own.timers.shape, (0, math.inf)))
    if len(own.timers) == 1:
        own.timers["due"] = math.inf
    own.totals = saved.take_records("demes_totals", forms.TOTALS, 1, {"noted": (0, NEVER)})[0]
    shared, setup = len(population.setup.resources), population.setup
    limits = {"resource": (shared, shared + len(setup.deme_resources) - 1)}
    own.thresholds = saved.take_records("demes_thresholds", forms.THRESHOLD, None, limits)
    saved.require(len(own.thresholds) <= MOST_THRESHOLDS, "there are too many thresholds")


def _take_table(saved: Saved, name: str, setup: Setup, slots: tuple[int, int]) -> Array:
    """Its columns are a deme, a genome's length, a generation and a slot."""
    table = saved.take(name, "i8", (None, 4))
    most = [setup.config.demes - 1, MAX_GENOME, NEVER, slots[1]]
    saved.require_within(table, [0, 1, 0, slots[0]], most, name)
    return table.T


def _restore_founders(population: Population, own: DemeState, saved: Saved) -> None:
    setup, genotypes = population.setup, population.genotypes
    demes, _, generations, slots = _take_table(saved, "founders", setup, (0, len(genotypes) - 1))
    saved.require(
        genotypes["id"][slots].all() and not genotypes["label"][slots].any(), "a founder is no host"
    )
    counts = np.bincount(demes, minlength=len(own.past))
    is_germ = own.settings["DEMES_USE_GERMLINE"] == GERM_GENOTYPE
    most = 1 if is_germ else own.founders.shape[1]
    saved.require(counts.max() <= most, "a deme has too many founders")
    np.add.at(genotypes["children"], slots, 1)
    if is_germ:
        own.past["germ_genotype"][demes] = slots
    else:
        is_listed, own.past["founder_count"] = np.arange(most) < counts[:, None], counts
        own.founders["slot"][is_listed], own.founders["generation"][is_listed] = slots, generations
        if "founders_propensities" in saved:
            propensities = saved.take("founders_propensities", "f8", slots.shape)
            own.founders["propensity"][is_listed] = propensities

    demes, lengths, *_ = _take_table(saved, "germs", setup, (NONE, NONE))
    letters = (0, len(setup.instruction_set.instructions) - 1)
    text = decode(saved.take("germs_letters", "u1", (lengths.sum(),), letters).tobytes())
    rows = zip(demes.tolist(), lengths.tolist(), lengths.cumsum().tolist(), strict=True)
    put_germs(population, own, {deme: text[end - length : end] for deme, length, end in rows})


@kernel
def _index(state: State, own: DemeState) -> None:
    build_agenda(own.agenda, own.timers)
    set_alarm(state, own)
