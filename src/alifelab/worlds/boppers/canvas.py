"""The ground as Python sees it: making it, listing its marks, and giving it more room."""

import numpy as np

from alifelab.core.checkpoint import Saved
from alifelab.core.kernels import Array, Record
from alifelab.worlds.boppers.ground import fill_table, offset
from alifelab.worlds.boppers.state import COLONIES, COLOUR, FOOD_CELL, HEAD, POISON_CELL, Ground

NO_AUTOMATON = np.zeros((2, 0, 0), np.uint8)


def places_of(x: Array, y: Array, z: Array = 0) -> Array:
    return np.int64(x) | np.int64(y) << 16 | np.int64(z) << 32


def coordinates(places: Array) -> tuple[Array, Array, Array]:
    return places & 0xFFFF, places >> 16 & 0xFFFF, places >> 32


def require_inside(saved: Saved, land: Record, places: Array, name: str) -> None:
    for values, side in zip(coordinates(places), ("width", "height", "depth"), strict=True):
        saved.require_within(values, 0, land[side] - 1, name)


def blank_ground(land: Record, colonies: Array, automaton: Array) -> Ground:
    land["used"] = land["stock"] = colonies["marks"] = colonies["oldest"] = 0
    shape = offset(land["width"], 0, land["height"] + 31 & -32) if land["depth"] == 1 else 0
    buffers = np.zeros((3, 1), np.int64)
    return Ground(land, colonies, np.zeros(shape, "u2"), np.zeros(2, "i8"), buffers, automaton)


def entries(ground: Ground) -> Array:
    """Return place << 16 | cell for every cell that is not blank, in a fixed order."""
    if ground.land["depth"] > 1:
        return np.sort(ground.table[ground.table != 0])
    flat, part = ground.flat, 2**22  # In parts, so that a huge world needs no huge mask.
    starts = range(0, len(flat), part)
    found = np.concatenate([at + np.flatnonzero(flat[at : at + part] != 0) for at in starts])
    band, block = np.divmod(found >> 8, ground.land["width"] + 7 >> 3)
    return places_of(block << 3 | found & 7, band << 5 | found >> 3 & 31) << 16 | flat[found]


def window(ground: Ground, left: int, top: int, right: int, bottom: int) -> Array:
    """Where a rectangle's cells are in `flat`, by [y, x]."""
    return offset(ground.land["width"], np.arange(left, right), np.arange(top, bottom)[:, None])


def trail_of(ground: Ground, colony: int) -> Array:
    """The places in a colony's buffer, oldest first."""
    record = ground.colonies[colony]
    return np.roll(ground.buffers[colony], -record["oldest"])[: record["marks"]]


def _with_trails(ground: Ground, trails: list[Array], room: int) -> Ground:
    buffers = np.zeros((3, 1 << int(max(room, *map(len, trails))).bit_length()), np.int64)
    for buffer, trail in zip(buffers, trails, strict=True):
        buffer[: len(trail)] = trail
    ground.colonies["oldest"], ground.colonies["marks"] = 0, list(map(len, trails))
    return ground._replace(buffers=buffers)


def _with_table(ground: Ground, marks: Array, more: int) -> Ground:
    table = np.zeros(1 << int(2 * len(marks) + more + 1).bit_length(), np.int64)
    ground.land["used"] = 0
    fill_table(ground.land, table, marks)
    return ground._replace(table=table)


def with_room(ground: Ground, more: int) -> Ground:
    """Return a ground that can take that many more marks."""
    colonies, land = ground.colonies, ground.land
    room = np.minimum(colonies["marks"] + more, colonies["trail"] * colonies["population"]).max()
    if room > ground.buffers.shape[1]:
        ground = _with_trails(ground, [trail_of(ground, colony) for colony in range(3)], room)
    if land["depth"] > 1 and 2 * land["used"] + more >= len(ground.table):
        ground = _with_table(ground, ground.table[ground.table != 0], more)
    return ground


def saved_form(ground: Ground) -> dict[str, Array]:
    """Heads are left out, since they follow from the boppers."""
    marks = np.sort(entries(ground)) & ~HEAD
    trails = {f"{name}_trail": trail_of(ground, which) for which, name in enumerate(COLONIES)}
    return {"marks": marks[marks & 0xFFFF != 0], **trails}


def restored(blank: Ground, saved: Saved) -> Ground:
    land, marks = blank.land, saved.take("marks", "i8", (None,))
    require_inside(saved, land, marks >> 16, "marks")
    trails = [saved.take(f"{name}_trail", "i8", (None,)) for name in COLONIES]
    require_inside(saved, land, np.concatenate(trails), "a trail")
    ground = _with_trails(blank, trails, 1)
    if land["depth"] > 1:
        return _with_table(ground, marks, 0)
    x, y, _ = coordinates(marks >> 16)
    ground.flat[offset(land["width"], x, y)] = marks & 0xFFFF
    land["stock"] = [np.sum(marks & COLOUR == cell) for cell in (FOOD_CELL, POISON_CELL)]
    return ground
