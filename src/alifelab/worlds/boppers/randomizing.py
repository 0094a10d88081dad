"""Random settings, within ranges that make for lively worlds."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from alifelab.worlds.automata.rules import BOOK_STATES
from alifelab.worlds.boppers.settings import (
    MAX_FLAT_CELLS,
    NAMED_LEVELS,
    SMALLEST_MAZE_WORLD,
    BoppersSettings,
)
from alifelab.worlds.boppers.state import COLONIES, MEALS, ZAPPABLE

RULES = (*BOOK_STATES, "life", "brain", "faders", "vote")


def _one_of(random: np.random.Generator, choices: Sequence[Any]) -> Any:
    return choices[int(random.integers(len(choices)))]


def world(settings: BoppersSettings, random: np.random.Generator) -> dict[str, Any]:
    spared, side = settings.dont_randomize, min(settings.width, settings.height)
    pinned = "automaton" in spared and settings.automaton.on
    dimensions = settings.dimensions
    if (
        "dimensions" not in spared
        and not pinned
        and settings.width * settings.height <= MAX_FLAT_CELLS
    ):
        dimensions = _one_of(random, (2, 2, 3))
    flat = dimensions == 2
    changes: dict[str, Any] = {
        "dimensions": dimensions,
        "food": flat and random.random() < 0.5,
        "poison": flat and random.random() < 0.4,
        "maze": flat and side >= SMALLEST_MAZE_WORLD and random.random() < 0.15,
    }
    if "walls" not in spared:
        changes["walled"] = random.random() < 0.3
    if "automaton" not in spared:
        changes |= {
            "automaton.on": flat and random.random() < 0.25,
            "automaton.rule": _one_of(random, RULES),
            "automaton.wrap": random.random() < 0.7,
            "automaton.width": int(random.integers(32, min(side, 256))),
            "automaton.height": int(random.integers(32, min(side, 256))),
        }
    for name in COLONIES:
        changes[f"{name}.population"] = int(random.integers(2, 10))
        changes[f"{name}.trail"] = _one_of(random, (200, 400, 700, 1000, 1500, 2500))
    return changes


def ecology(_: BoppersSettings, random: np.random.Generator) -> dict[str, Any]:
    choices = {"food": (1, 2, 3, 4), "poison": (-3, -2, -1), "prey_head": (0, 50, 100, 200)}
    return {
        f"{name}.eats.{meal}": _one_of(random, choices.get(meal, (-2, -1, 0, 0, 1, 2, 3)))
        for name in COLONIES
        for meal in MEALS
    }


def colonies(settings: BoppersSettings, random: np.random.Generator) -> dict[str, Any]:
    choices: dict[str, Sequence[Any]] = {
        **{name: list(levels.values()) for name, levels in NAMED_LEVELS.items()},
        "breed_every": (400, 800, 1000, 2000, 4000),
        "hit_radius": range(1, 11),
        **dict.fromkeys(("endogamy", "exogamy"), (False, False, True)),
        "recruit": (*(False,) * 7, True),
        "min_motion": (0, 20, 40, 100),
        "low_motion_value": (0, -50, -100, -400),
        "target_entropy": range(101),
        "entropy_bonus": (0, 0, 50, 100),
    }
    enzymes = [thing for thing in ZAPPABLE[1:] if thing not in settings.dont_randomize]
    changes: dict[str, Any] = {}
    for name in COLONIES:
        changes |= {f"{name}.{key}": _one_of(random, values) for key, values in choices.items()}
        changes[f"{name}.zap"] = ["genes", *(thing for thing in enzymes if random.random() < 0.2)]
    return changes
