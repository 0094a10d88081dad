"""The boppers as Python sees them: their enzymes by name, their brains, and their saved form."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from alifelab.core.checkpoint import Saved
from alifelab.core.kernels import Array, Record
from alifelab.worlds.boppers import canvas
from alifelab.worlds.boppers.settings import MAX_BOPPERS, BoppersSettings
from alifelab.worlds.boppers.state import (
    BODIES,
    BOID,
    BOPPER,
    COLONIES,
    ENZYMES,
    FLIGHT_BYTES,
    KEPT_FIELDS,
    LINES,
    MAX_IQ,
    MAX_SPEED,
    NODES,
    PLACES,
    READINGS,
    STATE_BYTES,
    TYPES,
    Brains,
)
from alifelab.worlds.turing.step import RULE
from alifelab.worlds.turing.windroses import DIRECTIONS, MAX_DIRECTIONS, NAMES

CHOICES = {
    "colony": COLONIES,
    "bopper_type": TYPES,
    "body": BODIES,
    "nodes": NODES,
    "lines": LINES,
    "windrose": NAMES,
    "reading": READINGS,
}


def set_enzymes(boppers: Array, chosen: Any, enzymes: Mapping[str, Any]) -> None:
    for name, value in enzymes.items():
        boppers[name][chosen] = CHOICES[name].index(value) if name in CHOICES else value


def enzymes_of(bopper: Record) -> dict[str, Any]:
    return {
        name: CHOICES[name][bopper[name]] if name in CHOICES else int(bopper[name])
        for name in ENZYMES
    }


def dna_bytes(bopper: Record) -> int:
    return FLIGHT_BYTES if bopper["bopper_type"] == BOID else STATE_BYTES * int(bopper["iq"])


def columns(boppers: Array, numbers: Array) -> dict[str, Array]:
    chosen = boppers[numbers]
    names = ("colony", *ENZYMES, "score", "state", "direction", "reading")
    return {
        "bopper": numbers,
        **dict(zip("xyz", canvas.coordinates(chosen["place"]), strict=True)),
        **{
            name: np.array(CHOICES[name])[chosen[name]]
            if name in CHOICES
            else np.int64(chosen[name])
            for name in names
        },
        "tangent": chosen["tangent"].astype(float),
    }


def states_needed(boppers: Array, settings: BoppersSettings) -> int:
    """The highest IQ that breeding could bring about; 0 if there can only be boids."""
    zapped = {thing for colony in settings.colonies for thing in colony.zap}
    if "bopper_type" not in zapped and np.all(boppers["bopper_type"] == BOID):
        return 0
    return MAX_IQ if "iq" in zapped else int(boppers["iq"].max())


def brains_for(genomes: Array, turns: Array) -> Brains:
    """The rules are still to be expressed."""
    states = genomes.shape[1] // STATE_BYTES
    if states and not len(turns):
        turns = np.zeros((MAX_DIRECTIONS, len(genomes)), np.uint32)
    rules = np.zeros((len(READINGS), len(genomes), states), RULE)
    return Brains(genomes, rules, np.ascontiguousarray(turns))


def brains_of(brains: Brains, chosen: slice) -> Brains:
    """Kernels need whole arrays, so these are copies unless all are chosen."""
    parts = brains.genomes[chosen], brains.rules[:, chosen], brains.turns[:, chosen]
    return Brains(*map(np.ascontiguousarray, parts))


def restored(saved: Saved, settings: BoppersSettings, land: Record) -> tuple[Array, Brains]:
    limits: dict[str, tuple[float, float]] = {
        **{name: (0, len(choices) - 1) for name, choices in CHOICES.items()},
        **dict.fromkeys(("score", "gain"), (-(2**62), 2**62)),
        "speed": (1, MAX_SPEED),
        "iq": (1, MAX_IQ),
        "strong": (0, 1),
        "tangent": (-1.001, 1.001),
        "remainder": (-0.5, 0.5),
        "pace": (0, 8 * MAX_SPEED),
    }
    derived = set(BOPPER.names or ()) - set(KEPT_FIELDS)
    boppers = saved.take_records("boppers", BOPPER, None, limits, derived)
    saved.require(1 <= len(boppers) <= MAX_BOPPERS, "there are no boppers, or too many")
    for name in PLACES:
        canvas.require_inside(saved, land, boppers[name], f"boppers.{name}")
    saved.require(
        np.all(boppers["direction"] < DIRECTIONS[boppers["windrose"]]),
        "a direction is out of range",
    )
    genomes = saved.take("genomes", "u1", (len(boppers), None))
    least = max(STATE_BYTES * states_needed(boppers, settings), FLIGHT_BYTES)
    saved.require(least <= genomes.shape[1] <= STATE_BYTES * MAX_IQ, "genomes has the wrong shape")
    directions = MAX_DIRECTIONS if genomes.shape[1] >= STATE_BYTES else 0
    return boppers, brains_for(genomes, saved.take("turns", "u4", (len(boppers), directions)).T)
