"""Pictures of the field, a pixel to a cell."""

import numpy as np

from alifelab.core.kernels import Array
from alifelab.core.pictures import (
    BACKGROUND,
    Legend,
    distinct_colours,
    palette,
    scale_legend,
    shades,
)
from alifelab.worlds.bots.state import CONTENTS, FOOD, POISON, WALL

COLOURINGS = ("kind", "health", "strain")

# By content, from POISON to EMPTY. Food and poison recede when the bots' colours carry a measure.
_GROUND = palette(BACKGROUND, "#c2404f", "#454c63", BACKGROUND, "#3d9a50", BACKGROUND)
_DIM_GROUND = palette(BACKGROUND, "#451e28", "#454c63", BACKGROUND, "#1b3a26", BACKGROUND)
_PLAIN_AND_MUTANT = palette("#5b8cff", "#6ffff0")
_WEAK_TO_STRONG = ("#7a4de0", "#f08ac0", "#fff3a0")


def draw(field: Array, living: Array, colouring: str) -> Array:
    picture = (_GROUND if colouring == "kind" else _DIM_GROUND).take(field, axis=0)
    picture.reshape(-1, 3)[living["cell"]] = _colours(living, colouring)
    return picture


def legend(living: Array, colouring: str) -> Legend:
    ground = _GROUND if colouring == "kind" else _DIM_GROUND
    named = [(CONTENTS[content], ground[content]) for content in (FOOD, POISON, WALL)]
    if colouring == "health":
        scale = scale_legend("Health", 0, living["health"].max(), palette(*_WEAK_TO_STRONG))
        return scale._replace(named=named)
    if colouring == "strain":
        return Legend("Each strain has its own colour", named)
    return Legend("", [*zip(("bot", "mutant"), _PLAIN_AND_MUTANT, strict=True), *named])


def _colours(living: Array, colouring: str) -> Array:
    if colouring == "health":
        return shades(living["health"] / living["health"].max(), _WEAK_TO_STRONG)
    if colouring == "strain":
        return distinct_colours(living["strain"])
    return _PLAIN_AND_MUTANT[living["mutant"].astype(np.intp)]
