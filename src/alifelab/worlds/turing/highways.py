"""A plane on which every turmite is on a highway of its own, so that its future is known.

The plane stays as it was when that was proved. A highway adds the differences that its rounds
make, which are the same in each, so neither time nor memory grows with the number of steps.
"""

from itertools import combinations
from typing import Self

import numpy as np

from alifelab.core.kernels import Array, inline, kernel
from alifelab.worlds.turing.highway import Highway, in_lanes, is_first
from alifelab.worlds.turing.plane import SIDE, Plane

FIRST_SEARCH = 1 << 14
MOST_TURMITES = 64  # More are not searched.
LAST_STEP = 10**14  # So far, every place and count is exact in a row of statistics.
_EAST = np.array([1, 0])


def next_search(steps: int) -> int:
    """The step depends on nothing else, so a run is stored alike however it is cut up."""
    return max(1 << steps.bit_length(), FIRST_SEARCH)


def _moves_to_preview(steps: int) -> int:
    """Checkpoints are proved again as they open, so this may never become less."""
    return min(512 + steps // 128, 1 << 20)


class Highways:
    """It can be read as a `Plane` is."""

    def __init__(self, plane: Plane, since: int, highways: dict[int, Highway]) -> None:
        self._plane, self.since, self._highways, self.steps = plane, since, highways, 0

    @classmethod
    def found_on(cls, plane: Plane, table: Array, steps: int) -> Self | None:
        if not 0 < plane.ledger["running"] <= MOST_TURMITES:
            return None
        highways = {}
        for turmite in np.flatnonzero(plane.turmites["halted"] == 0).tolist():
            moves = plane.preview(turmite, table, _moves_to_preview(steps))
            if not (highway := Highway.proved(moves, plane)):
                return None
            highways[turmite] = highway
        are_apart = all(one.avoids(other) for one, other in combinations(highways.values(), 2))
        return cls(plane, steps, highways) if are_apart else None

    @property
    def turmites(self) -> Array:
        turmites = self._plane.turmites.copy()
        for turmite, highway in self._highways.items():
            turmites[["x", "y", "state", "direction"]][turmite] = highway.turmite(self.steps)
        return turmites

    def totals(self) -> tuple[int, int, int, int, int]:
        left, bottom, right, top, marks = self._plane.totals()
        for highway in self._highways.values():
            own = highway.totals(self.steps)
            left, bottom = min(left, own[0]), min(bottom, own[1])
            right, top, marks = max(right, own[2]), max(top, own[3]), marks + own[4]
        return left, bottom, right, top, marks

    def add_inks(self, inks: Array, left: int, top: int, shift: int, sums: Array) -> None:
        self._plane.add_inks(inks, left, top, shift, sums)
        for highway in self._highways.values():
            (places, old, new), counts = highway.changes(self.steps)
            offsets, drift = (places - (left, top)) * (1, -1), highway.drift * (1, -1)
            _add_series(offsets, drift, counts, inks[new] - inks[old], shift, sums)

    def colour_at(self, x: int, y: int) -> int:
        colour = self._plane.colour_at(x, y)
        for highway in self._highways.values():
            (places, old, new), counts = highway.changes(self.steps)
            drift = _stride(highway)
            axis, offsets = np.abs(drift).argmax(), (x, y) - places
            rounds = offsets[:, axis] // drift[axis]
            is_here = (
                (offsets == rounds[:, None] * drift).all(1) & (rounds >= 0) & (rounds < counts)
            )
            colour += int((new - old)[is_here].sum())
        return colour

    def marks(self) -> tuple[Array, Array]:
        parts = [self._plane.marks(), *map(self._differences, self._highways.values())]
        places, colours = map(np.concatenate, zip(*parts, strict=True))
        # Only on the plane's own tiles can one place have two entries.
        corners = self._plane.corners
        is_near = ((corners.min(0) <= places) & (places < corners.max(0) + SIDE)).all(1)
        near = np.flatnonzero(is_near)
        near = near[np.lexsort(places[near].T)]
        firsts = np.flatnonzero(is_first(places[near]))
        sums, colours[near] = np.add.reduceat(colours[near], firsts), 0
        colours[near[firsts]] = sums
        return places[colours != 0], colours[colours != 0]

    def _differences(self, highway: Highway) -> tuple[Array, Array]:
        """Each place that it has changed, and by how much, modulo 256."""
        (places, old, new), counts = highway.changes(self.steps)
        drift = _stride(highway)
        ends = np.concatenate([places, places + counts[:, None] * drift])
        order, bases, along = in_lanes(ends, drift)
        amounts = np.cumsum(np.concatenate([new - old, old - new])[order]).astype(np.uint8)
        lengths = np.where(amounts, np.roll(along, -1) - along, 0)
        along = np.arange(lengths.sum()) + (along - lengths.cumsum() + lengths).repeat(lengths)
        return bases.repeat(lengths, 0) + along[:, None] * drift, amounts.repeat(lengths)


def _stride(highway: Highway) -> Array:
    """Without a drift no change is made twice, and any will do."""
    return highway.drift if highway.drift.any() else _EAST


@inline
def _times_in_pixel(offset: int, drift: int, shift: int, most: int) -> int:
    if not drift:
        return most
    room = (~offset if drift > 0 else offset) & (1 << shift) - 1
    return min(room // abs(drift) + 1, most)


@kernel
def _add_series(
    offsets: Array, drift: Array, counts: Array, inks: Array, shift: int, sums: Array
) -> None:
    """Offsets are rightwards and down from the top left. All that falls in a pixel goes at once."""
    height, width, channels = sums.shape
    for series in range(len(counts)):
        x, y, left = offsets[series, 0], offsets[series, 1], counts[series]
        while left and 0 <= y >> shift < height and 0 <= x >> shift < width:
            times = _times_in_pixel(x, drift[0], shift, _times_in_pixel(y, drift[1], shift, left))
            for channel in range(channels):
                sums[y >> shift, x >> shift, channel] += times * inks[series, channel]
            x, y, left = x + times * drift[0], y + times * drift[1], left - times
