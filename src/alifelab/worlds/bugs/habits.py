"""What a bug's genes say about its way of moving. `genes` is [..., 6] throughout."""

import numpy as np

from alifelab.core.kernels import Array
from alifelab.worlds.bugs.engine import TURNS

HABITS = ("twirler", "jitterer", "cruiser")
TWIRLER, JITTERER, CRUISER = range(3)
DISTINCT = 2  # A cruiser spreads this many times faster than a random walk; a twirler, slower.

_ROTATIONS = np.exp(2j * np.pi * np.arange(TURNS) / TURNS)


def turn_chances(genes: Array) -> Array:
    weights = 1 << genes.astype(int)
    return weights / weights.sum(axis=-1, keepdims=True)


def roaming(genes: Array) -> Array:
    """How fast the mean square of the distance travelled grows, against a random walk's.

    This sums the correlations between steps, which are powers of the mean rotation. Unlike the
    chance of going straight, it tells a zigzag that gets somewhere from a circle that does not.
    """
    rotation = (turn_chances(genes) * _ROTATIONS).sum(axis=-1)
    return ((1 + rotation) / (1 - rotation)).real


def habits(genes: Array) -> Array:
    """Indexes into HABITS."""
    spread = np.round(roaming(genes), 9)  # Some genomes lie exactly on a boundary.
    return JITTERER + (spread >= DISTINCT).astype(int) - (spread <= 1 / DISTINCT)
