"""The picture of a plane: all that has been visited, shrunk by a power of two if it is large."""

from typing import NamedTuple, Self

import numpy as np

from alifelab.core.kernels import Array
from alifelab.core.pictures import BACKGROUND, Legend, distinct_colours, palette
from alifelab.worlds.turing.notation import COLOURS
from alifelab.worlds.turing.plane import Plane, sum_marks

COLOURINGS = ("turmites", "cells")
MAX_PIXELS = 1024  # Along a side.
MARGIN = 2  # Pixels.

_FAINTEST = 0.45  # A pixel with any mark is this bright, so that a distant highway still shows.
_FIRST_INKS = palette(BACKGROUND, "#e8eef8", "#2a6fbb", "#22b8a5", "#f2c14e", "#9b6bd6")
_TURMITE = palette("#ff3b30")[0]
_INKS = np.vstack([_FIRST_INKS, distinct_colours(np.arange(len(_FIRST_INKS), COLOURS))])


def legend(colouring: str, colours: int) -> Legend:
    named = [(str(colour), ink) for colour, ink in enumerate(_INKS[: min(colours, 12)])]
    return Legend("Colour", named + [("turmite", _TURMITE)] * (colouring == "turmites"))


class View(NamedTuple):
    left: int
    top: int
    shift: int  # A pixel is 2 ** shift cells across.
    width: int
    height: int

    @classmethod
    def of(cls, plane: Plane) -> Self:
        left, bottom, right, top = plane.box
        shift = (max(right - left, top - bottom) // (MAX_PIXELS - 2 * MARGIN)).bit_length()
        width, height = ((span >> shift) + 1 + 2 * MARGIN for span in (right - left, top - bottom))
        return cls(left - (MARGIN << shift), top + (MARGIN << shift), shift, width, height)

    def pixels(self, turmites: Array) -> tuple[Array, Array]:
        """Return their rows and columns."""
        return (self.top - turmites["y"]) >> self.shift, (turmites["x"] - self.left) >> self.shift


def draw(plane: Plane, colouring: str) -> Array:
    view, inks = View.of(plane), np.ones((COLOURS, 4))  # The fourth channel counts the marks.
    inks[:, :3] = _INKS
    sums = np.zeros((view.height, view.width, 4))
    sum_marks(plane.corners, plane.cells, inks, view.left, view.top, view.shift, sums)
    marked, ground = sums[..., 3] > 0, _FIRST_INKS[0]
    ink, count = np.hsplit(sums[marked], [3])
    strength = _FAINTEST + (1 - _FAINTEST) * count / 4.0**view.shift
    picture = np.full((view.height, view.width, 3), ground)
    picture[marked] = np.rint(ground + strength * (ink / count - ground))
    if colouring == "turmites":
        picture[view.pixels(plane.turmites)] = _TURMITE
    return picture
