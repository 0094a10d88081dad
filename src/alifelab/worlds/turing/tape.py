"""A tape that grows at both ends, and the kernel that runs a machine along it."""

import numpy as np

from alifelab.core.kernels import Array, Record, kernel, widen
from alifelab.worlds.turing.step import HALT

# Places count from where the head started. `left` and `right` are the ends of the used tape.
HEAD = np.dtype([(name, "i8") for name in ("place", "state", "left", "right", "marks")])


@kernel
def _run(head: Record, table: Array, cells: Array, origin: int, most: int, steps: int) -> int:
    """Stop early on halting, at an end of `cells`, or on using more than `most` of them."""
    at, left, right = head.place + origin, head.left + origin, head.right + origin
    state, marks, taken = head.state, head.marks, 0
    while taken < steps:
        colour = cells[np.uint64(at)]
        rule = table[np.uint64(state), colour]
        if rule.turn == HALT:
            break
        write, move, state = rule.write, widen(rule.turn) - 1, widen(rule.state)
        cells[np.uint64(at)] = write
        marks += widen(write != 0) - widen(colour != 0)
        at += move
        taken += 1
        if at < left or at > right:
            left, right = min(left, at), max(right, at)
            if at == 0 or at == len(cells) - 1 or right - left >= most:
                break
    head.place, head.left, head.right = at - origin, left - origin, right - origin
    head.state, head.marks = state, marks
    return taken


class Tape:
    def __init__(self, used: Array, left: int, place: int, state: int) -> None:
        values = place, state, left, left + len(used) - 1, np.count_nonzero(used)
        self.head = np.array([values], HEAD)[0]
        self._lay_out(used)

    def _lay_out(self, used: Array) -> None:
        margin = len(used) // 2 + 64
        self._cells = np.zeros(len(used) + 2 * margin, np.uint8)
        self._cells[margin:-margin] = used
        self._origin = margin - int(self.head["left"])

    @property
    def ends(self) -> tuple[int, int]:
        return int(self.head["left"]), int(self.head["right"])

    @property
    def used(self) -> Array:
        return self.between(*self.ends)

    def between(self, first: int, last: int) -> Array:
        return self._cells[first + self._origin : last + self._origin + 1]

    def is_halted(self, table: Array) -> bool:
        colour = self._cells[self.head["place"] + self._origin]
        return bool(table["turn"][self.head["state"], colour] == HALT)

    def run(self, table: Array, max_cells: int, steps: int) -> int:
        """Return the steps taken, which may be fewer when the tape has to grow."""
        taken = _run(self.head, table, self._cells, self._origin, max_cells, steps)
        if self.head["place"] + self._origin in (0, len(self._cells) - 1):
            self._lay_out(self.used)
        return taken
