"""Eating, reading, and drawing trails."""

import math

from alifelab.core.kernels import Array, Record, inline, subroutine, widen
from alifelab.core.machine import prefetch
from alifelab.worlds.boppers.ground import (
    cleared,
    foresee,
    look,
    peek,
    poke,
    remember,
    shifted,
    stir,
)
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
    MEAL_OF,
    READING_OF,
    STRONG,
    STYLE_SHIFT,
    TRAILS,
    WALL,
    Ground,
)


@inline
def _ink(bopper: Record, strong: int) -> int:
    return (STRONG if strong else FAINT) << 2 * widen(bopper.colony)


@inline
def _style(bopper: Record) -> int:
    return max(widen(bopper.lines) - 1, 0) << STYLE_SHIFT


@inline
def foresee_head(ground: Ground, boppers: Array, me: int) -> None:
    if len(boppers) > CROWD and me + 4 * LEAD < len(boppers):
        coming = boppers[me + 4 * LEAD]
        foresee(ground, coming.old)
        foresee(ground, coming.place)


@inline
def eat_and_read(ground: Ground, bopper: Record) -> None:
    values, seen = ground.colonies[bopper.colony].values, look(ground, bopper.place)
    bopper.reading = READING_OF[bopper.colony, seen]
    if bopper.place != bopper.old:
        bopper.gain += values[MEAL_OF[seen]]
    if bopper.bumped:
        bopper.gain += values[EAT_WALL]
        bopper.reading = WALL


@inline
def _without_own_shade(ground: Ground, bopper: Record, place: int) -> int:
    """Note a place that is about to be marked, and return what of it will stay."""
    colony = widen(bopper.colony)
    remember(ground, colony, place)
    stir(ground, place)
    cell = cleared(ground.land, peek(ground, place)) & ~(STRONG << 2 * colony | 3 << STYLE_SHIFT)
    return cell & 255 if cell & TRAILS else cell  # An icon needs a cell of one colony's colour.


@inline
def _on_square(radius: int, count: int) -> tuple[int, int]:
    along = (count >> 2) - radius
    dx, dy = (along, -radius) if count & 1 else (radius, along)
    return (dx, dy) if count & 2 else (-dx, -dy)


@inline
def _draw_shapes(ground: Ground, bopper: Record) -> None:
    """A square round the stop before last, which it eats; then the line, which it also reads."""
    dx, dy, dz = widen(bopper.step[0]), widen(bopper.step[1]), widen(bopper.step[2])
    length = max(abs(dx), abs(dy), abs(dz), 1) if bopper.lines else 1
    radius, share = widen(bopper.nodes), 1 / length
    for count in range(-8 * radius, length - 1):
        if count < 0:
            origin, ink, z = bopper.older, _ink(bopper, bopper.was_strong), 0
            x, y = _on_square(radius, -1 - count)
        else:
            origin, ink = bopper.old, _ink(bopper, bopper.strong) | _style(bopper)
            part = (count + 1) * share
            x, y, z = _nearest(dx * part), _nearest(dy * part), _nearest(dz * part)
        place = shifted(ground.land, origin, x, y, z)
        if place >= 0:
            seen = look(ground, place)
            bopper.gain += ground.colonies[bopper.colony].values[MEAL_OF[seen]]
            reading = READING_OF[bopper.colony, seen]
            bopper.reading = reading if (count >= 0) & (reading != BLANK) else bopper.reading
            poke(ground, place, _without_own_shade(ground, bopper, place) | ink)


@inline
def draw_all_shapes(ground: Ground, boppers: Array, order: Array) -> None:
    for turn, me in enumerate(order):
        if turn + 2 * LEAD < len(order) and len(order) > CROWD:
            prefetch(boppers, order[turn + 2 * LEAD], 0)
            coming = boppers[order[turn + LEAD]]
            foresee(ground, coming.old)
            foresee(ground, coming.old + (widen(coming.step[1]) << 16) + coming.step[0])
        if boppers[me].nodes or boppers[me].lines:
            _draw_shapes(ground, boppers[me])


@inline
def _nearest(value: float) -> int:
    return int(value + math.copysign(0.5, value))


@subroutine
def _icon(bopper: Record) -> int:
    eighths = math.atan2(float(bopper.step[1]), float(bopper.step[0])) * 4 / math.pi
    return widen(bopper.bopper_type) + 1 << ICON_SHIFT | (int(eighths + 8.5) & 7) << HEADING_SHIFT


@inline
def draw_dots_and_heads(ground: Ground, boppers: Array) -> bool:
    """Return whether two heads share a cell.

    All erasing comes before all marking, so that the order of the boppers cannot matter.
    """
    for me, bopper in enumerate(boppers):
        foresee_head(ground, boppers, me)
        poke(ground, bopper.old, _without_own_shade(ground, bopper, bopper.old) & ~HEAD)
    shared = 0
    for me, bopper in enumerate(boppers):
        foresee_head(ground, boppers, me)
        cell = peek(ground, bopper.old) | _ink(bopper, bopper.strong) | _style(bopper)
        if bopper.body == BODY_TRAIL and not cell & TRAILS & ~_ink(bopper, 1):
            cell = cell & (1 << ICON_SHIFT) - 1 | _icon(bopper)
        poke(ground, bopper.old, cell)
        cell = peek(ground, bopper.place)
        shared |= cell & HEAD
        poke(ground, bopper.place, cell | HEAD)
    return shared != 0
