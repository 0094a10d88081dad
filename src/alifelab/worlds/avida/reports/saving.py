"""Listing a population for a .spop file."""

import numpy as np

from alifelab.core.kernels import Array
from alifelab.worlds.avida.formats.spelling import Texts, lists
from alifelab.worlds.avida.population.population import Population
from alifelab.worlds.avida.population.state import FROM_GERM, NONE
from alifelab.worlds.avida.setup import decode
from alifelab.worlds.avida.transsmt.labels import label_text
from alifelab.worlds.avida.transsmt.views import all_parasites

_OF_HOSTS = ("div:int", "div:ext", "dup:ext", "dup:int", "dup:int")
_SOURCES = Texts.of([*_OF_HOSTS, "horz:int", *["horz:ext"] * 4])
_ARGUMENTS = Texts.of(["(none)", "germline"])


def saved_columns(population: Population, *, with_ancestors: bool) -> dict[str, Array | Texts]:
    """Return the columns of a .spop file: living genotypes first, each group by id."""
    bank, organisms, setup = population.genotypes, population.state.organisms, population.setup
    hosts, (infected, parasites, _) = population.occupied_cells(), all_parasites(population)
    members = np.concatenate([organisms["genotype"][hosts], parasites])
    living, ids = np.bincount(members, minlength=len(bank)), bank["id"].copy()
    slots = np.flatnonzero(living | bank["children"] * with_ancestors)
    slots = slots[np.argsort(ids[slots] + (living[slots] == 0) * (ids.max(initial=0) + 1))]
    order, living, rows = np.argsort(ids[members], kind="stable"), living[slots], bank.take(slots)

    def mean(name: str) -> Array:
        return rows[name] / np.maximum(rows["gestations"], 1)

    def by_genotype(of_hosts: Array, of_parasites: Array | int) -> Texts:
        values = np.concatenate([of_hosts, np.broadcast_to(of_parasites, len(infected))])
        return lists(values[order], living[living > 0])

    # Avida's TransSMT does not count the cycles of a gestation under way.
    cycles = np.zeros_like(hosts) if setup.is_transsmt else population.gestation_cycles(hosts)
    is_parasite, first_row = rows["label"] != 0, np.zeros(len(slots), int)
    labels = Texts.of([label_text(label) for label in rows["label"][is_parasite].tolist()])
    letters = Texts.of([decode(population.state.genebank.genomes.tobytes())]).pool
    addresses = rows["address"].astype(np.int64)
    return {
        "id": rows["id"],
        "src": _SOURCES[is_parasite * len(_OF_HOSTS) + rows["source"]],
        "src_args": _ARGUMENTS[(rows["source"] == FROM_GERM) * 1].replaced(is_parasite, labels),
        "parents": _parents(rows, ids),
        "num_units": living,
        "total_units": rows["total"],
        "length": rows["length"],
        "merit": mean("merit"),
        "gest_time": mean("gestation_time"),
        "fitness": mean("fitness"),
        "gen_born": rows["generation_born"],
        "update_born": rows["update_born"],
        "update_deactivated": rows["update_extinct"],
        "depth": rows["depth"],
        "hw_type": first_row + setup.instruction_set.hw_type,
        "inst_set": Texts.of([setup.instruction_set.name])[first_row],
        "sequence": Texts(letters, addresses, addresses + rows["length"]),
        "cells": by_genotype(hosts, infected),
        "gest_offset": by_genotype(cycles, 0).replaced(is_parasite[living > 0], Texts.of([""])),
        "lineage": by_genotype(organisms["lineage_label"][hosts], -1),
    }


def _parents(rows: Array, ids: Array) -> Texts:
    pairs = np.column_stack([rows["parent"], rows["mate"]])
    listed = np.column_stack([np.ones(len(rows), bool), rows["mate"] != NONE])
    texts = lists(np.where(pairs == NONE, 0, ids[pairs])[listed], 1 + listed[:, 1])
    return texts.replaced((rows["parent"] == NONE) & ~listed[:, 1], _ARGUMENTS[:1])
