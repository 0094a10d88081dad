"""Eating, reading, and drawing trails. These queue touches, and never look at the ground."""

import math

import numpy as np

from alifelab.core.kernels import Array, Record, inline, subroutine, widen
from alifelab.core.machine import prefetch
from alifelab.worlds.boppers.ground import shifted
from alifelab.worlds.boppers.state import (
    BLANK,
    BODY_TRAIL,
    CROWD,
    EAT_WALL,
    FAINT,
    HEAD,
    HEADING_SHIFT,
    ICON_SHIFT,
    LEAD,
    STRONG,
    STYLE_SHIFT,
    WALL,
    Ground,
    Queues,
)
from alifelab.worlds.boppers.touches import (
    ARRIVE,
    ERASE,
    LIFT,
    LINE,
    PAINT,
    RANK_SHIFT,
    SQUARE,
    STAMP,
    STAY,
    tasted_by,
    touch,
)

# A wall is read rather than the cell that is reached, and a line's later cells rather than either.
WALL_RANK, LINE_RANK = 1, 2


@inline
def _shade(bopper: Record, strong: int) -> int:
    return (STRONG if strong else FAINT) << 2 * widen(bopper.colony)


@inline
def eat_and_read(ground: Ground, queues: Queues, bopper: Record, me: int) -> None:
    """Also ready the bopper's pen."""
    pen, colony, place, old = queues.pens[me], widen(bopper.colony), bopper.place, bopper.old
    pen.old, pen.place, pen.colony = old, place, colony
    pen.lines, pen.nodes, pen.body = bopper.lines, bopper.nodes, bopper.body
    for axis in range(3 if bopper.lines else 0):
        pen.step[axis] = bopper.step[axis]
    pen.ink = _shade(bopper, bopper.strong) | max(widen(bopper.lines) - 1, 0) << STYLE_SHIFT
    pen.gain, pen.reading = 0, BLANK
    if bopper.bumped:
        pen.gain = ground.colonies[colony].values[EAT_WALL]
        pen.reading = WALL_RANK << RANK_SHIFT | WALL
    touch(ground, queues, STAY if place == old else ARRIVE, colony, place, 0, tasted_by(me, 0))


@inline
def digest(bopper: Record, pen: Record) -> None:
    """Take in what the pen ate and read, once all touches have been applied."""
    bopper.gain += pen.gain
    bopper.reading = pen.reading & (1 << RANK_SHIFT) - 1


@inline
def _take_oldest(ground: Ground, colony: int) -> int:
    record = ground.colonies[np.uint64(colony)]
    place = ground.buffers[np.uint64(colony), np.uint64(record.oldest)]
    record.oldest = record.oldest + 1 & ground.buffers.shape[1] - 1
    record.marks -= 1
    return place


@inline
def shorten_trails(ground: Ground, queues: Queues) -> None:
    """For a colony that has lost members, or has a new limit."""
    for which, colony in enumerate(ground.colonies):
        while colony.marks > colony.trail * colony.population:
            touch(ground, queues, ERASE, which, _take_oldest(ground, which), 0, 0)


@inline
def _remember(ground: Ground, queues: Queues, colony: int, place: int) -> int:
    """Add a place to the colony's trail buffer. Return the place erased to make room, or -1."""
    record, erased = ground.colonies[np.uint64(colony)], -1
    if record.trail:
        if record.marks >= record.trail * record.population:
            erased = _take_oldest(ground, colony)
        newest = record.oldest + record.marks & ground.buffers.shape[1] - 1
        record.marks += 1
        if len(queues.pens) > CROWD:
            prefetch(ground.buffers, colony, 8 * (record.oldest + 8 * LEAD))
            prefetch(ground.buffers, colony, 8 * (newest + 8 * LEAD))
        ground.buffers[np.uint64(colony), np.uint64(newest)] = place
        if erased >= 0:
            touch(ground, queues, ERASE, colony, erased, 0, 0)
    return erased


@inline
def _on_square(radius: int, count: int) -> tuple[int, int]:
    along = (count >> 2) - radius
    dx, dy = (along, -radius) if count & 1 else (radius, along)
    return (dx, dy) if count & 2 else (-dx, -dy)


@inline
def _draw_shapes(ground: Ground, queues: Queues, boppers: Array, me: int) -> None:
    """A square round the stop before last, which it eats; then the line, which it also reads."""
    pen = queues.pens[me]
    dx, dy, dz = widen(pen.step[0]), widen(pen.step[1]), widen(pen.step[2])
    length = max(abs(dx), abs(dy), abs(dz), 1) if pen.lines else 1
    radius, share, colony = widen(pen.nodes), 1 / length, widen(pen.colony)
    for count in range(-8 * radius, length - 1):
        if count < 0:
            bopper = boppers[me]
            kind, origin, ink, z = SQUARE, bopper.older, _shade(bopper, bopper.was_strong), 0
            x, y = _on_square(radius, -1 - count)
        else:
            kind, origin, ink, part = LINE, pen.old, widen(pen.ink), (count + 1) * share
            x, y, z = _nearest(dx * part), _nearest(dy * part), _nearest(dz * part)
        place = shifted(ground.land, origin, x, y, z)
        if place >= 0:
            touch(ground, queues, kind, colony, place, ink, tasted_by(me, LINE_RANK + count))
            if _remember(ground, queues, colony, place) == place:  # The new mark must survive.
                touch(ground, queues, PAINT, 0, place, ink, 0)


@inline
def draw_all_shapes(ground: Ground, queues: Queues, boppers: Array, order: Array) -> None:
    for turn, me in enumerate(order):
        if len(order) > CROWD and turn + LEAD < len(order):
            prefetch(queues.pens, order[turn + LEAD], 0)
            prefetch(queues.pens, order[turn + LEAD] + 1, -1)
        if queues.pens[me].nodes | queues.pens[me].lines:
            _draw_shapes(ground, queues, boppers, me)


@inline
def _nearest(value: float) -> int:
    return int(value + math.copysign(0.5, value))


@subroutine
def _icon(bopper: Record) -> int:
    eighths = math.atan2(float(bopper.step[1]), float(bopper.step[0])) * 4 / math.pi
    return widen(bopper.bopper_type) + 1 << ICON_SHIFT | (int(eighths + 8.5) & 7) << HEADING_SHIFT


@inline
def draw_dots_and_heads(ground: Ground, queues: Queues, boppers: Array) -> None:
    """All erasing comes before all marking, so that the order of the boppers cannot matter."""
    for pen in queues.pens:
        _remember(ground, queues, widen(pen.colony), pen.old)
        touch(ground, queues, LIFT, widen(pen.colony), pen.old, 0, 0)
    for me, pen in enumerate(queues.pens):
        ink = widen(pen.ink)
        if pen.body == BODY_TRAIL:
            touch(ground, queues, STAMP, widen(pen.colony), pen.old, ink | _icon(boppers[me]), 0)
        else:
            touch(ground, queues, PAINT, 0, pen.old, ink, 0)
        touch(ground, queues, PAINT, 0, pen.place, HEAD, 0)
