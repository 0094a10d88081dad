"""What boppers do to cells. Each touch waits in a queue for its band of rows.

In a large world every bopper is on a page of memory of its own, and finding a page costs more than
a touch. Applying a cycle's touches band by band finds each page once. The touches of any one cell
stay in order, so the result is that of applying each at once.
"""

import numpy as np

from alifelab.core.kernels import Array, Record, inline, subroutine, widen
from alifelab.core.machine import CACHE_LINE, prefetch, prefetch_far
from alifelab.worlds.boppers.ground import cleared, covered, home_of, site_of, slot_of, stir, store
from alifelab.worlds.boppers.state import (
    BAND,
    BLANK,
    EAT_NOTHING,
    FURNITURE,
    HEAD,
    ICON_SHIFT,
    LEAD,
    MEAL_OF,
    PEN,
    READING_OF,
    STRONG,
    STYLE_SHIFT,
    TOUCH,
    TRAILS,
    Ground,
    Queues,
)

# To STAY is to read a cell, and to ARRIVE is also to eat it. LIFT takes a head off a cell, and
# readies it for a dot. PAINT adds ink or a head, whatever the colony. STAMP adds an icon too.
KINDS = STAY, ARRIVE, SQUARE, LINE, LIFT, PAINT, STAMP, ERASE = range(8)
BOPPERS_PER_BAND, MOST_BANDS, TOUCHES_PER_BOPPER = 128, 256, 16
FEW = 100  # So few have one band, and their cells stay in the cache: in 2D, touches need not wait.
AHEAD = 8 * LEAD  # Cells are asked for this many touches early. Each queue has as many spare.
RANK_SHIFT = 3  # A pen's `reading` is under its rank.

_ALL, _NO_ICON, _TOUCH_BYTES = 0xFFFF, (1 << ICON_SHIFT) - 1, TOUCH.itemsize
# A touch's `deed` is its kind and colony in one byte, and then these.
_INK_SHIFT, _BOPPER_SHIFT, _RANK_SHIFT = 8, 24, 48
# An effect is the 16 bits that are kept of a cell, and then these. Most have nothing past the ink.
_INKED_SHIFT, _MEAL_SHIFT, _READING_SHIFT = 16, 32, 40


def _effects(kind: int, colony: int) -> Array:
    """By a cell's low byte: the bits kept of it and taken of the ink; what is eaten and read."""
    cell, own = np.arange(256), STRONG << 2 * colony
    furniture, mixed = cell & FURNITURE > 0, cell & TRAILS & ~own > 0
    kept = inked = np.full(256, _ALL)
    if kind in (SQUARE, LINE, LIFT):  # An icon needs a cell of one colony's colour.
        kept = np.select([furniture, mixed], [HEAD, 255], _ALL & ~(3 << STYLE_SHIFT))
        kept &= ~(own | HEAD * (kind == LIFT))
    elif kind == ERASE:
        kept = np.select([furniture, mixed], [_ALL, _ALL & ~own], HEAD)
    elif kind == STAMP:
        kept, inked = np.where(mixed, _ALL, _NO_ICON), np.where(mixed, _NO_ICON, _ALL)
    meal = (EAT_NOTHING - MEAL_OF.astype(int)) * (kind in (ARRIVE, SQUARE, LINE))  # Nothing is 0.
    reading = READING_OF[colony].astype(int) * (kind in (STAY, ARRIVE, LINE))
    return kept | inked << _INKED_SHIFT | meal << _MEAL_SHIFT | reading << _READING_SHIFT


_EFFECTS = np.array([_effects(kind, colony) for kind in KINDS for colony in range(3)])


def empty_queues(land: Record, boppers: int) -> Queues:
    rows = int(land["height"]) // min(max(boppers // BOPPERS_PER_BAND, 1), MOST_BANDS)
    land["band_shift"] = shift = rows.bit_length()
    bands = (int(land["height"]) - 1 >> shift) + 1
    length = TOUCHES_PER_BOPPER * max(boppers // bands, 64) + AHEAD + 4  # Off the cache's stride.
    return Queues(np.zeros((bands, length), TOUCH), np.zeros(bands, BAND), np.zeros(boppers, PEN))


@inline
def band_of(land: Record, place: int) -> int:
    return (place >> 16 & 0xFFFF) >> (land.band_shift & 15)


@inline
def _taste(colonies: Array, pens: Array, deed: int, effect: int) -> None:
    """Of the readings that are not blank, the highest in rank counts."""
    pen = pens[deed >> _BOPPER_SHIFT & 0xFFFFFF]
    reading, rank = effect >> _READING_SHIFT, deed >> _RANK_SHIFT
    pen.gain += colonies[pen.colony].values[np.uint64(EAT_NOTHING - (effect >> _MEAL_SHIFT & 255))]
    pen.reading = max(widen(pen.reading), (rank << RANK_SHIFT | reading) * (reading != BLANK))


@inline
def _changed(cell: int, ink: int, effect: int) -> int:
    return cell & effect | ink & effect >> _INKED_SHIFT


@inline
def _apply(ground: Ground, queues: Queues, site: int, deed: int, solid: bool) -> int:
    """Return the bits of its ink that the cell already had."""
    ink, effects = deed >> _INK_SHIFT & _ALL, _EFFECTS[deed & 255]
    if solid:
        slot = slot_of(ground.table, site)
        cell = ground.table[slot] & _ALL
        effect = effects[cell & 255]
        store(ground.land, ground.table, slot, site, _changed(cell, ink, effect))
    else:
        cell = widen(ground.flat[np.uint64(site >> 32)])
        if deed & 255 == 3 * PAINT:  # The commonest needs no table.
            ground.flat[np.uint64(site >> 32)] = cell | ink
            return cell & ink
        effect = effects[cell & 255]
        ground.flat[np.uint64(site >> 32)] = _changed(cell, ink, effect)
        if cell & ~effect & FURNITURE:
            cleared(ground.land, cell)
        if ground.automaton.size:
            effect = effects[covered(ground, site & 0xFFFFFFFF, cell)]
            if (deed & 255) // 3 in (SQUARE, LINE, LIFT):
                stir(ground, site & 0xFFFFFFFF)
    if effect >> _MEAL_SHIFT:
        _taste(ground.colonies, queues.pens, deed, effect)
    return cell & ink


@inline
def _foresee(ground: Ground, touches: Array, number: int, solid: bool) -> None:
    """Any entry will do, even a stale one past the end of the queue."""
    near, far = touches[np.uint64(number + LEAD)].site, touches[np.uint64(number + AHEAD)].site
    if solid:
        prefetch(ground.table, home_of(ground.table, far), 0)
    else:
        prefetch_far(ground.flat, far >> 32, 0)
        prefetch(ground.flat, near >> 32, 0)


@inline
def _apply_all(ground: Ground, queues: Queues, band: int, solid: bool) -> None:
    """`solid` is a constant, so 2D and 3D each get a loop of their own."""
    touches, record, twice = queues.touches[band], queues.bands[band], 0
    for number in range(widen(record.waiting)):
        _foresee(ground, touches, number, solid)
        one = touches[np.uint64(number)]
        twice |= _apply(ground, queues, one.site, one.deed, solid)
    record.waiting = 0
    record.met |= twice & HEAD != 0


@subroutine
def _apply_band(ground: Ground, queues: Queues, band: int) -> None:
    if ground.land.depth > 1:
        _apply_all(ground, queues, band, True)
    else:
        _apply_all(ground, queues, band, False)


@inline
def apply_touches(ground: Ground, queues: Queues, upwards: bool) -> bool:
    """Empty the queues. Return whether two heads share a cell."""
    last, met = len(queues.bands) - 1, False
    for count in range(last + 1):
        band = last - count if upwards else count
        if count < last:  # So that looking ahead runs on into the next band.
            spare = queues.touches[band, queues.bands[band].waiting :]
            for number, one in enumerate(queues.touches[band + (-1 if upwards else 1), :AHEAD]):
                spare[number].site = one.site
        _apply_band(ground, queues, band)
        met |= queues.bands[band].met
    return met


@inline
def tasted_by(bopper: int, rank: int) -> int:
    """For a touch that eats or reads."""
    return bopper << _BOPPER_SHIFT | rank << _RANK_SHIFT


@inline
def touch(
    ground: Ground, queues: Queues, kind: int, colony: int, place: int, ink: int, taster: int
) -> None:
    """`taster` is from `tasted_by`, or 0."""
    site, deed = site_of(ground.land, place), 3 * kind + colony | ink << _INK_SHIFT | taster
    if len(queues.pens) <= FEW and ground.land.depth == 1:
        if _apply(ground, queues, site, deed, False) & HEAD:
            queues.bands[0].met = True
        return
    band = np.uint64(band_of(ground.land, place))
    waiting = widen(queues.bands[band].waiting)
    queues.bands[band].waiting = waiting + 1
    one = queues.touches[band, np.uint64(waiting)]
    one.site, one.deed = site, deed
    prefetch(queues.touches, widen(band), waiting * _TOUCH_BYTES + 2 * CACHE_LINE)
    if waiting + 1 + AHEAD == queues.touches.shape[1]:
        _apply_band(ground, queues, widen(band))
