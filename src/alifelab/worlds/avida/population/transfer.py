"""Putting organisms into a population, and listing them for a .spop file."""

import itertools
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from alifelab.core.kernels import Array
from alifelab.worlds.avida.cpu.trial import run_trials
from alifelab.worlds.avida.events import Inject, LoadPopulation
from alifelab.worlds.avida.formats.spop import SavedGenotype
from alifelab.worlds.avida.population.arrivals import ARRIVAL, FOUNDER, tested_arrivals
from alifelab.worlds.avida.population.holding import begin_germlines
from alifelab.worlds.avida.population.ledger import Founder
from alifelab.worlds.avida.population.population import Population
from alifelab.worlds.avida.population.state import DUPLICATED, FROM_GERM, INJECTED, NONE
from alifelab.worlds.avida.transsmt.labels import label_text
from alifelab.worlds.avida.transsmt.views import all_parasites

_SOURCES = np.array(  # Of hosts, and of parasites.
    [["div:int", "div:ext", "dup:ext", "dup:int", "dup:int"], ["horz:int", *["horz:ext"] * 4]]
)


def inject(population: Population, action: Inject) -> None:
    trial = run_trials(population.setup, [action.sequence], seed=population.fresh_seed()).results[0]
    config = population.setup.config
    cells = np.arange(action.cell_start, action.cell_end or config.cells, action.cell_step)
    arrivals = tested_arrivals(cells, trial)
    if action.merit > 0:
        arrivals["merit"] = action.merit
    arrivals["lineage_label"] = action.lineage_label
    arrivals["neutral_metric"] = action.neutral_metric
    founders: Array = np.zeros(1, FOUNDER)
    population.admit([action.sequence], founders, arrivals)
    if config.DEMES_USE_GERMLINE and population.setup.has_sex_or_demes:
        begin_germlines(population, cells, Founder(action.sequence, slot=int(founders["slot"][0])))


def load(population: Population, action: LoadPopulation, saved: Sequence[SavedGenotype]) -> None:
    """As in Avida, genotypes get new ids, and organisms start from their first instruction."""
    saved = sorted(saved)
    founders, arrivals = [], []
    index_of: dict[int, int] = {}
    for index, genotype in enumerate(saved):
        source = DUPLICATED if genotype.duplicated else INJECTED
        history = (genotype.generation_born, genotype.update_born, genotype.update_extinct)
        known = [index_of[parent] for parent in genotype.parents if parent in index_of]
        parent, mate, *_ = *known[: 1 + population.setup.has_sex], NONE, NONE
        founders.append(
            (True, parent, mate, source, genotype.depth, *history, genotype.label, NONE)
        )
        index_of[genotype.id] = index

    hosts = [(index, genotype) for index, genotype in enumerate(saved) if not genotype.label]
    untried = [genotype.sequence for _, genotype in hosts if genotype.cells and genotype.merit <= 0]
    trials = run_trials(population.setup, untried, seed=population.fresh_seed())
    tried_merits = dict(zip(untried, trials.results["merit"], strict=True))
    for index, genotype in reversed(hosts):
        offsets = genotype.gestation_offsets or itertools.repeat(0)
        labels = genotype.lineage_labels or itertools.repeat(-action.lineage_offset)
        for cell, offset, label in zip(genotype.cells, offsets, labels, strict=False):
            merit = genotype.merit if genotype.merit > 0 else tried_merits[genotype.sequence]
            # Extra merit lets it finish its first gestation about when it would have.
            if genotype.gestation_time > max(offset, 0):
                merit *= genotype.gestation_time / (genotype.gestation_time - offset)
            place = (index, cell + action.cell_offset)
            arrivals.append(
                (*place, merit, len(genotype.sequence), 0, label + action.lineage_offset, 0)
            )
    arrivals += [
        (index, cell + action.cell_offset, 0, 0, 0, 0, 0)
        for index, genotype in enumerate(saved)
        if genotype.label
        for cell in genotype.cells
    ]
    if action.cell_offset == 0:
        population.kill(population.occupied_cells())
    population.admit(
        [genotype.sequence for genotype in saved],
        np.array(founders, FOUNDER),
        np.array(arrivals, ARRIVAL),
    )


def saved_columns(population: Population, *, with_ancestors: bool) -> dict[str, Iterable[Any]]:
    """Return the columns of a .spop file: living genotypes first, each group by id."""
    bank, organisms = population.genotypes, population.state.organisms
    hosts, (infected, parasites, _) = population.occupied_cells(), all_parasites(population)
    members = np.concatenate([organisms["genotype"][hosts], parasites])
    living = np.bincount(members, minlength=len(bank))
    slots = np.flatnonzero(living | bank["children"] * with_ancestors)
    slots = slots[np.lexsort((bank["id"][slots], living[slots] == 0))]

    def column(name: str) -> Array:
        return bank[name][slots]

    def mean(name: str) -> list[float]:
        return (column(name) / np.maximum(column("gestations"), 1)).tolist()

    order, living = np.argsort(bank["id"][members], kind="stable"), living[slots]
    bounds = [0, *np.cumsum(living[living > 0]).tolist()]

    def by_genotype(of_hosts: Array, of_parasites: Array | int) -> list[str]:
        values = np.concatenate([of_hosts, np.broadcast_to(of_parasites, len(infected))])
        texts = list(map(str, values[order].tolist()))
        return [",".join(texts[start:end]) for start, end in itertools.pairwise(bounds)]

    parents, mates = (
        np.where(column(name) == NONE, 0, bank["id"][column(name)]).tolist()
        for name in ("parent", "mate")
    )
    # Avida's TransSMT does not count the cycles of a gestation under way.
    cycles = (
        np.zeros_like(hosts) if population.setup.is_transsmt else population.gestation_cycles(hosts)
    )
    labels, offsets = column("label").tolist(), by_genotype(cycles, 0)
    arguments = np.where(column("source") == FROM_GERM, "germline", "(none)").tolist()
    return {
        "id": column("id").tolist(),
        "src": _SOURCES[np.sign(column("label")), column("source")].tolist(),
        "src_args": [
            label_text(label) if label else other
            for label, other in zip(labels, arguments, strict=True)
        ],
        "parents": [
            f"{parent},{mate}" if mate else parent or "(none)"
            for parent, mate in zip(parents, mates, strict=True)
        ],
        "num_units": living.tolist(),
        "total_units": column("total").tolist(),
        "length": column("length").tolist(),
        "merit": mean("merit"),
        "gest_time": mean("gestation_time"),
        "fitness": mean("fitness"),
        "gen_born": column("generation_born").tolist(),
        "update_born": column("update_born").tolist(),
        "update_deactivated": column("update_extinct").tolist(),
        "depth": column("depth").tolist(),
        "hw_type": [population.setup.instruction_set.hw_type] * len(slots),
        "inst_set": [population.setup.instruction_set.name] * len(slots),
        "sequence": population.sequences(slots),
        "cells": by_genotype(hosts, infected),
        "gest_offset": [
            "" if label else text for label, text in zip(labels, offsets, strict=False)
        ],
        "lineage": by_genotype(organisms["lineage_label"][hosts], -1),
    }
