"""Windroses: the moves that a turmite has, in the order in which it turns through them.

Y counts upwards, so the flat roses start eastwards and go counterclockwise.
"""

import numpy as np

Move = tuple[int, int, int]


def _flat(quarter: list[tuple[int, int]]) -> list[Move]:
    """Repeat the first quarter of a rose at each right angle."""
    half = [*quarter, *((-y, x) for x, y in quarter)]
    return [(sign * x, sign * y, 0) for sign in (1, -1) for x, y in half]


def _ring(radius: int) -> list[Move]:
    """Every cell on the square at this distance."""
    side = [(radius, y) for y in range(radius)]
    return _flat(side + [(x, radius) for x in range(radius, 0, -1)])


WINDROSES: dict[str, list[Move]] = {
    "4": _flat([(1, 0)]),
    "6": [(2, 0, 0), (1, 2, 0), (-1, 2, 0), (-2, 0, 0), (-1, -2, 0), (1, -2, 0)],
    "8": _ring(1),
    "12": _flat([(2, 0), (2, 1), (1, 2)]),
    **{str(8 * radius): _ring(radius) for radius in (2, 3, 4, 8, 16)},
    "corner_cube": [(2, 0, 0), (1, -2, -1), (-1, -2, 1), (-2, 0, 0), (-1, 2, 1), (1, 2, -1)],
    "edge_cube": [(2, 0, 0), (0, -2, 0), (-1, -1, 2), (-2, 0, 0), (0, 2, 0), (1, 1, -2)],
    "lattice": [
        *((2, 0, 0), (2, -2, -1), (0, -2, 0), (-2, -2, 1)),
        *((-2, 0, 0), (-2, 2, 1), (0, 2, 0), (2, 2, -1)),
    ],
}

# A kernel knows a rose by its place in NAMES.
NAMES = tuple(WINDROSES)
DIRECTIONS = np.array([len(moves) for moves in WINDROSES.values()])
MAX_DIRECTIONS = int(DIRECTIONS.max())
MOVES = np.array(  # [rose, direction, axis]
    [moves + [(0, 0, 0)] * (MAX_DIRECTIONS - len(moves)) for moves in WINDROSES.values()], np.int8
)
