"""An unbounded plane, kept as square tiles in a hash table, and the kernels of its turmites."""

import numpy as np

from alifelab.core.kernels import Array, Record, inline, kernel, widen
from alifelab.core.machine import prefetch
from alifelab.core.streams import scramble
from alifelab.worlds.turing.step import HALT, obey, stride

SIDE_BITS = 5
SIDE = 1 << SIDE_BITS
TILE = SIDE * SIDE  # Bytes.
NO_TILE = -1
_AHEAD = 12  # In a crowd, a turmite's cell is fetched from memory this many turns early.

# `table` is the row at which the turmite's program starts. The tile under a turmite always exists.
TURMITE = np.dtype(
    [(name, "i8") for name in ("x", "y", "state", "direction", "halted")]
    + [(name, "i8") for name in ("breed", "table", "windrose", "absolute", "tile")]
)
# A turmite's place, with its state, direction and the colour there as one number.
MOVE = np.dtype([(name, "i8") for name in ("x", "y", "situation", "read", "written")])
_TILES_TO_PREVIEW = 4096
BOX = ("left", "bottom", "right", "top")  # Around every cell that has been visited.
LEDGER = np.dtype([(name, "i8") for name in (*BOX, "tiles", "marks", "running")])


@inline
def _first_slot(slots: Array, x: int, y: int) -> int:
    return widen(scramble(np.uint64(x * 0x9E3779B1 + y))) & len(slots) - 1


@inline
def _slot_of(slots: Array, corners: Array, x: int, y: int) -> int:
    """Return the slot that holds the tile with this corner, or else the free one that would."""
    slot = _first_slot(slots, x, y)
    while True:
        slot &= len(slots) - 1
        tile = slots[slot]
        if tile == NO_TILE or (corners[tile, 0] == x and corners[tile, 1] == y):
            return slot
        slot += 1


@inline
def _find_tile(ledger: Record, slots: Array, corners: Array, turmite: Record) -> None:
    x, y = turmite.x & -SIDE, turmite.y & -SIDE
    slot = _slot_of(slots, corners, x, y)
    if slots[slot] == NO_TILE:
        slots[slot], corners[ledger.tiles, 0], corners[ledger.tiles, 1] = ledger.tiles, x, y
        ledger.tiles += 1
    turmite.tile = slots[slot]


@kernel
def index_tiles(ledger: Record, slots: Array, corners: Array, turmites: Array) -> None:
    """Fill an empty hash table, and put each turmite on its tile."""
    for tile in range(ledger.tiles):
        slots[_slot_of(slots, corners, corners[tile, 0], corners[tile, 1])] = tile
    for index in range(len(turmites)):
        _find_tile(ledger, slots, corners, turmites[index])


@inline
def _place_in_tile(turmite: Record) -> int:
    return (turmite.y & SIDE - 1) * SIDE + (turmite.x & SIDE - 1)


@inline
def _walk(ledger: Record, turmite: Record, table: Array, cells: Array, steps: int) -> int:
    """Take up to `steps`, until the turmite halts or leaves its tile, and return how many."""
    corner_x, corner_y = turmite.x & -SIDE, turmite.y & -SIDE
    x, y, state = turmite.x - corner_x, turmite.y - corner_y, turmite.state
    rules, tile = table[turmite.table :], cells[np.uint64(turmite.tile)]
    windrose, direction, relative = turmite.windrose, turmite.direction, turmite.absolute - 1
    left, bottom, right, top = x, y, x, y
    marks = taken = 0
    while taken < steps and (x | y) & -SIDE == 0:
        at = np.uint64(y * SIDE + x)
        colour = tile[at]
        rule = rules[np.uint64(state), colour]
        if rule.turn == HALT:
            turmite.halted = 1
            ledger.running -= 1
            break
        write, state, direction = obey(rule, windrose, direction & relative)
        across, up, _ = stride(windrose, direction, 1)
        tile[at] = write
        marks += widen(write != 0) - widen(colour != 0)
        x, y, taken = x + across, y + up, taken + 1
        left, bottom, right, top = min(left, x), min(bottom, y), max(right, x), max(top, y)
    turmite.x, turmite.y = corner_x + x, corner_y + y
    turmite.state, turmite.direction = state, direction
    ledger.marks += marks
    ledger.left, ledger.right = (
        min(ledger.left, corner_x + left),
        max(ledger.right, corner_x + right),
    )
    ledger.bottom, ledger.top = (
        min(ledger.bottom, corner_y + bottom),
        max(ledger.top, corner_y + top),
    )
    return taken


@kernel
def advance(
    ledger: Record, slots: Array, corners: Array, turmites: Array,
    table: Array, cells: Array, leavers: Array, room: int, steps: int,
) -> int:  # fmt: skip
    """Stop early when all have halted, or when a step might need more than `room` tiles.

    Those who leave their tiles look for the next after all have moved, so that no one waits
    for memory alone.
    """
    done = 0
    while done < steps and ledger.running and ledger.tiles + ledger.running <= room:
        allowed, taken, left = steps - done if ledger.running == 1 else 1, 0, 0
        for index in range(len(turmites)):
            turmite, soon = turmites[index], turmites[min(index + _AHEAD, len(turmites) - 1)]
            prefetch(cells, soon.tile, _place_in_tile(soon))
            if not turmite.halted:
                x, y = turmite.x, turmite.y
                taken = max(taken, _walk(ledger, turmite, table, cells, allowed))
                if ((x ^ turmite.x) | (y ^ turmite.y)) & -SIDE:
                    prefetch(slots, _first_slot(slots, turmite.x & -SIDE, turmite.y & -SIDE), 0)
                    leavers[left], left = index, left + 1
        for place in range(left):
            soon = turmites[leavers[min(place + _AHEAD, left - 1)]]
            prefetch(corners, slots[_first_slot(slots, soon.x & -SIDE, soon.y & -SIDE)], 0)
            prefetch(turmites, leavers[min(place + 2 * _AHEAD, left - 1)], 0)
            _find_tile(ledger, slots, corners, turmites[leavers[place]])
        done += taken
    return done


@kernel
def _preview(
    real: tuple[Array, Array, Array], ledger: Record, slots: Array, corners: Array, cells: Array,
    turmite: Record, table: Array, moves: Array,
) -> int:  # fmt: skip
    """Copy tiles from the real slots, corners and cells as they are reached. Return the moves."""
    copied = 0
    for count in range(len(moves)):
        if ledger.tiles == len(cells):
            return count
        _find_tile(ledger, slots, corners, turmite)
        if ledger.tiles > copied:
            source = real[0][_slot_of(real[0], real[1], corners[copied, 0], corners[copied, 1])]
            for at in range(TILE * (source != NO_TILE)):
                cells[copied, at] = real[2][source, at]
            copied += 1
        move, tile, at = moves[count], cells[turmite.tile], _place_in_tile(turmite)
        move.x, move.y, move.read = turmite.x, turmite.y, tile[at]
        move.situation = (turmite.state << 8 | turmite.direction) << 8 | move.read
        if not _walk(ledger, turmite, table, cells, 1):
            return 0
        move.written = tile[at]
    return len(moves)


@kernel
def _sum_marks(
    corners: Array, cells: Array, inks: Array, left: int, top: int, shift: int, sums: Array
) -> None:
    """Add each marked cell's ink to its pixel, which is 2 ** shift cells across."""
    height, width, channels = sums.shape
    for tile in range(len(corners)):
        for at in range(TILE):
            colour = cells[tile, at]
            if colour != 0:
                column = (corners[tile, 0] + at % SIDE - left) >> shift
                row = (top - corners[tile, 1] - at // SIDE) >> shift
                if 0 <= row < height and 0 <= column < width:
                    for channel in range(channels):
                        sums[row, column, channel] += inks[colour, channel]


class Plane:
    def __init__(self, turmites: Array, box: Array, corners: Array, cells: Array) -> None:
        running = np.count_nonzero(turmites["halted"] == 0)
        self.ledger = np.array([(*box, len(cells), np.count_nonzero(cells), running)], LEDGER)[0]
        self.turmites, self._corners, self._cells = turmites, corners, cells
        self._leavers = np.zeros(len(turmites), np.int32)
        self._make_room(len(cells) + len(turmites))

    def _make_room(self, tiles: int) -> None:
        corners, cells = self.corners, self.cells
        self._corners = np.zeros((tiles, 2), np.int64)
        self._cells = np.zeros((tiles, TILE), np.uint8)  # Unused pages take no memory.
        self._corners[: len(cells)], self._cells[: len(cells)] = corners, cells
        self._slots = np.full(2 << tiles.bit_length(), NO_TILE, np.int32)
        index_tiles(self.ledger, self._slots, self._corners, self.turmites)

    @property
    def corners(self) -> Array:
        """Each tile's lowest x and y."""
        return self._corners[: self.ledger["tiles"]]

    @property
    def cells(self) -> Array:
        return self._cells[: self.ledger["tiles"]]

    @property
    def box(self) -> tuple[int, ...]:
        return self.ledger.item()[: len(BOX)]

    @property
    def tiles_needed(self) -> int:
        """The most that there can be after another step."""
        return int(self.ledger["tiles"] + self.ledger["running"])

    def run(self, table: Array, max_tiles: int, steps: int) -> int:
        """Return the steps taken, which may be fewer when the plane has to grow."""
        if self.tiles_needed > len(self._cells):
            self._make_room(2 * self.tiles_needed)
        room = min(len(self._cells), max_tiles)
        arrays = self._slots, self._corners, self.turmites, table, self._cells, self._leavers
        return advance(self.ledger, *arrays, room, steps)

    def preview(self, turmite: int, table: Array, steps: int) -> Array:
        """Return the next MOVEs of a turmite if it were alone: none if it halts, fewer if it
        goes very far. Nothing is changed.
        """
        walker, moves = self.turmites[[turmite]], np.empty(steps, MOVE)
        scratch = Plane(walker[:0], self.box, self.corners[:0], self.cells[:0])
        scratch._make_room(min(steps, _TILES_TO_PREVIEW))
        real, own = ((each._slots, each._corners, each._cells) for each in (self, scratch))
        return moves[: _preview(real, scratch.ledger, *own, walker[0], table, moves)]

    def add_inks(self, inks: Array, left: int, top: int, shift: int, sums: Array) -> None:
        _sum_marks(self.corners, self.cells, inks, left, top, shift, sums)

    def totals(self) -> tuple[int, int, int, int, int]:
        """The box, and the number of marks."""
        left, bottom, right, top, _, marks, _ = self.ledger.item()
        return left, bottom, right, top, marks

    def colour_at(self, x: int, y: int) -> int:
        tiles = np.flatnonzero((self.corners == (x & -SIDE, y & -SIDE)).all(axis=1))
        return int(self._cells[tiles[0], y % SIDE * SIDE + x % SIDE]) if len(tiles) else 0

    def marks(self, tiles: Array | slice = slice(None)) -> tuple[Array, Array]:
        """Return the places, as int64[marks, (x, y)], and the colours."""
        cells = self.cells[tiles]
        tile, at = np.nonzero(cells)
        return self.corners[tiles][tile] + np.stack([at % SIDE, at // SIDE], 1), cells[tile, at]
