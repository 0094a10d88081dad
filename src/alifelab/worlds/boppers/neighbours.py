"""Who is near whom. Boppers are sorted into a grid of bins, and a search reads a box of them.

Sums are of whole numbers and ties go by number, so any grid gives the same answers.
"""

import math

import numpy as np

from alifelab.core.kernels import Array, Record, inline, subroutine, widen
from alifelab.core.machine import CACHE_LINE, prefetch
from alifelab.worlds.boppers.ground import shortest, unpack
from alifelab.worlds.boppers.state import CROWD, EAT_HEAD, LEAD, SPOT, Index

BOPPERS_PER_SQUARE = 2.5
SLICES = 4  # Of a square, across. A row of bins is read in one go, so narrow bins cost little.
CENTROID, NEAREST, HITS = range(3)

Span = tuple[int, int]
Box = tuple[Span, ...]


def bins_for(boppers: int, sides: tuple[int, int, int]) -> tuple[int, ...]:
    side = (math.prod(sides) * BOPPERS_PER_SQUARE / boppers) ** (1 / 3 if sides[2] > 1 else 1 / 2)
    return tuple(
        min(max(int(length * slices / side), 1), length)
        for length, slices in zip(sides, (SLICES, 1, 1), strict=True)
    )


def empty_index(land: Record, boppers: int) -> Index:
    sides = int(land["width"]), int(land["height"]), int(land["depth"])
    land["bins"] = bins = bins_for(boppers, sides)
    land["bin_scales"] = (land["bins"] << 24) // sides
    starts = np.zeros(math.prod(bins) + 1, np.uint32)
    return Index(np.zeros(boppers, np.uint32), np.zeros(boppers, SPOT), starts)


@inline
def _bin(land: Record, axis: int, at: int) -> int:
    return at * land.bin_scales[axis] >> 24


@subroutine
def sort_into_bins(land: Record, pens: Array, chosen: Array, index: Index) -> None:
    starts = index.starts
    for number in range(len(starts)):
        starts[number] = 0
    for me in chosen:
        pen = pens[me]
        x, y, z = unpack(pen.place)
        row = _bin(land, 2, z) * land.bins[1] + _bin(land, 1, y)
        pen.bin = row * land.bins[0] + _bin(land, 0, x)
        starts[pen.bin] += 1
    total = 0
    for number in range(len(starts)):
        total += starts[number]
        starts[number] = total
    for me in chosen:
        pen = pens[me]
        starts[pen.bin] -= 1
        spot = index.spots[starts[pen.bin]]
        spot.x, spot.y, spot.z = unpack(pen.place)
        spot.colony, spot.bopper = pen.colony, me


@inline
def _bins_over(land: Record, axis: int, side: int, at: int, span: Span) -> Span:
    """The first bin and the one after the last, which may be up to a lap further on."""
    low, high, bins = at - span[0], at + span[1], land.bins[axis]
    if land.walled:
        return _bin(land, axis, max(low, 0)), _bin(land, axis, min(high, side - 1)) + 1
    if high - low >= side:
        return 0, bins
    first = _bin(land, axis, low + side * (low < 0))
    last = _bin(land, axis, high - side * (high >= side)) + bins * ((low < 0) | (high >= side))
    return first, min(last + 1, first + bins)


@inline
def _scan_bins(
    task: int,
    plain: bool,
    land: Record,
    bopper: Record,
    me: int,
    index: Index,
    reach: int,
    box: Box,
) -> tuple[int, int, int]:
    """Go through the boppers in a box. `task` and `plain` are constants: each case gets a loop.

    CENTROID returns the weighted sum of the ways to its flockmates. NEAREST returns two keys, each
    a squared distance and then a number. HITS returns how many it hit in each colony.
    """
    (x, y, z), limit, colony = unpack(bopper.place), reach * reach, widen(bopper.colony)
    left, right = _bins_over(land, 0, land.width, x, box[0])
    top, bottom = _bins_over(land, 1, land.height, y, box[1])
    solid = not plain and land.depth > 1
    front, back = _bins_over(land, 2, land.depth, z, box[2]) if solid else (0, 1)
    columns, rows, layers = land.bins[0], land.bins[1], land.bins[2]
    tangent, cosine = bopper.tangent, bopper.vision_cosine * abs(bopper.vision_cosine)
    unseen = limit + 1 << 24
    one = two = three = unseen if task == NEAREST else 0
    for layer in range(front, back):
        for row in range(top, bottom):
            line = (layer - layers * (layer >= layers)) * rows + row - rows * (row >= rows)
            start, stop = left, right
            while start < stop:
                end = index.starts[np.uint64(line * columns + min(stop, columns))]
                for at in range(index.starts[np.uint64(line * columns + start)], end):
                    spot = index.spots[np.uint64(at)]
                    dx, dy = spot.x - x, spot.y - y
                    if not plain:
                        dx, dy = shortest(land, dx, land.width), shortest(land, dy, land.height)
                    dz = shortest(land, spot.z - z, land.depth) if solid else 0
                    square = dx * dx + dy * dy + dz * dz
                    if task == CENTROID:
                        weight = max(limit - square, 0) * (spot.colony == colony)
                        one, two, three = one + weight * dx, two + weight * dy, three + weight * dz
                    elif task == NEAREST:
                        ahead = dx * tangent[0] + dy * tangent[1]
                        ahead = ahead + dz * tangent[2] if solid else ahead
                        visible = (ahead * abs(ahead) >= cosine * square) & (spot.bopper != me)
                        key = square << 24 | spot.bopper | widen(not visible) << 62
                        one, two = min(one, key), min(two, max(one, key))
                    elif (square < limit) & (spot.bopper != me):
                        other = spot.colony
                        one, two, three = (
                            one + (other == 0),
                            two + (other == 1),
                            three + (other == 2),
                        )
                        bopper.struck[other] = max(bopper.struck[other], spot.bopper)
                start, stop = 0, 0 if plain else stop - columns
    return one, two, three


@inline
def _scan(
    task: int, land: Record, bopper: Record, me: int, index: Index, reach: int, box: Box
) -> tuple[int, int, int]:
    """Most searches in a large world are plain: flat, and with no way round an edge."""
    x, y, _ = unpack(bopper.place)
    inside = min(x, y, land.width - 1 - x, land.height - 1 - y) >= reach
    if (land.depth == 1) & (inside | (land.walled != 0)):
        return _scan_bins(task, True, land, bopper, me, index, reach, box)
    return _scan_bins(task, False, land, bopper, me, index, reach, box)


@inline
def _in_view(heading: float, cosine: float, reach: int) -> Span:
    """How far back and forth along an axis the cone of vision goes, with room for rounding."""
    sines = math.sqrt(max((1 - heading * heading) * (1 - cosine * cosine), 0.0))
    back = 1.0 if -heading >= cosine else max(sines - heading * cosine, 0.0)
    forth = 1.0 if heading >= cosine else max(sines + heading * cosine, 0.0)
    return int((back + 0.01) * reach + 1), int((forth + 0.01) * reach + 1)


@inline
def foresee_search(land: Record, boppers: Array, pens: Array, me: int, index: Index) -> None:
    """Ask for a coming bopper and the bins above, at and below it, and later for their spots."""
    if len(boppers) > CROWD and me + LEAD < len(boppers):
        for line in range(3):
            prefetch(boppers, me + LEAD, line * CACHE_LINE + 16)
        for row in range(-1, 2):
            prefetch(index.starts, pens[me + LEAD].bin + row * land.bins[0], 0)
            number = pens[me + LEAD // 2].bin + row * land.bins[0]
            if 0 <= number < len(index.starts):
                prefetch(index.spots, widen(index.starts[number]), 0)


@subroutine
def survey(land: Record, bopper: Record, me: int, index: Index) -> None:
    """Find the way to the flock's weighted centroid, and the one or two nearest in view."""
    span = land.flock_radius, land.flock_radius
    x, y, z = _scan(CENTROID, land, bopper, me, index, land.flock_radius, (span, span, span))
    set_unit(bopper.to_centroid, float(x), float(y), float(z))
    tangent, cosine = bopper.tangent, float(bopper.vision_cosine)
    reach = widen(bopper.last_reach) + 24
    while True:
        reach = min(reach, land.sight)
        box = (
            _in_view(float(tangent[0]), cosine, reach),
            _in_view(float(tangent[1]), cosine, reach),
            _in_view(float(tangent[2]), cosine, reach) if land.depth > 1 else (0, 0),
        )
        first, second, unseen = _scan(NEAREST, land, bopper, me, index, reach, box)
        last = second if bopper.watch_two else first
        if last < unseen or reach == land.sight:
            break
        reach = 2 * reach + 100
    bopper.near[0] = first & 0xFFFFFF if first < unseen else -1
    bopper.near[1] = second & 0xFFFFFF if (second < unseen) & (bopper.watch_two != 0) else -1
    bopper.last_reach = int(math.sqrt(last >> 24))


@inline
def set_unit(vector: Array, x: float, y: float, z: float) -> None:
    """Nothing stays nothing."""
    scale = 1 / max(math.sqrt(x * x + y * y + z * z), 1e-30)
    vector[0], vector[1], vector[2] = x * scale, y * scale, z * scale


@inline
def find_hits(land: Record, colony: Record, bopper: Record, me: int, index: Index) -> None:
    """Score the prey heads that a bopper hits, and note whom it hit in each colony."""
    radius = colony.hit_radius if bopper.flew else 1
    span = radius - 1, radius - 1
    for other in range(3):
        bopper.struck[other] = -1
    for other, heads in enumerate(_scan(HITS, land, bopper, me, index, radius, (span, span, span))):
        if (other != bopper.colony) & (colony.values[other] > 0):
            bopper.gain += heads * colony.values[EAT_HEAD]
