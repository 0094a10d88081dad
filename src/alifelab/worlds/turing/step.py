"""One step of a turmite, for any kernel: look up `table[state, colour]`, turn, and move."""

import numpy as np

from alifelab.core.kernels import Record, inline, widen
from alifelab.worlds.turing.windroses import DIRECTIONS, MOVES

# What to do in one state on one colour. A turn is 0 to the rose's number of directions.
RULE = np.dtype([("write", "u1"), ("turn", "u1"), ("state", "u2")])
HALT = 255  # The turn where a program has no rule.


@inline
def obey(rule: Record, windrose: int, direction: int) -> tuple[int, int, int]:
    """Return the colour to write, the new state and the new direction."""
    turned, directions = widen(direction) + widen(rule.turn), DIRECTIONS[np.uint64(windrose)]
    return widen(rule.write), widen(rule.state), turned - directions * (turned >= directions)


@inline
def stride(windrose: int, direction: int, speed: int) -> tuple[int, int, int]:
    """Return the changes in x, y and z."""
    move = MOVES[np.uint64(windrose), np.uint64(direction)]
    return speed * widen(move[0]), speed * widen(move[1]), speed * widen(move[2])
