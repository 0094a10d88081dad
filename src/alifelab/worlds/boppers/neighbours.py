"""Who is near whom: a grid of bins, searched outwards until no further bin could matter.

Sums are of whole numbers and ties go to the lower number, so any grid gives the same answers.
"""

import math

import numpy as np

from alifelab.core.kernels import Array, Record, inline, subroutine, widen
from alifelab.worlds.boppers.ground import shortest, unpack
from alifelab.worlds.boppers.state import EAT_HEAD, SPOT, Index

BOPPERS_PER_BIN = 2.5
FEW = 32  # So few are quickest in one bin.


def bins_for(boppers: int, width: int, height: int, depth: int) -> tuple[int, ...]:
    side = (width * height * depth * BOPPERS_PER_BIN / boppers) ** (1 / 3 if depth > 1 else 1 / 2)
    return tuple(
        1 if boppers <= FEW else max(int(length / max(side, 2)), 1)
        for length in (width, height, depth)
    )


def empty_index(boppers: int, bins: tuple[int, ...]) -> Index:
    return Index(np.zeros(boppers, SPOT), np.zeros(math.prod(bins) + 1, np.int32))


@inline
def _bin_of(land: Record, place: int) -> tuple[int, int, int]:
    x, y, z = unpack(place)
    bins = land.bins
    return x * bins[0] // land.width, y * bins[1] // land.height, z * bins[2] // land.depth


@inline
def _number(land: Record, column: int, row: int, layer: int) -> int:
    """Each of the three may be up to one lap beyond the grid."""
    columns, rows, layers = land.bins[0], land.bins[1], land.bins[2]
    column += columns * ((column < 0) - (column >= columns))
    row += rows * ((row < 0) - (row >= rows))
    layer += layers * ((layer < 0) - (layer >= layers))
    return (layer * rows + row) * columns + column


@subroutine
def sort_into_bins(land: Record, boppers: Array, index: Index) -> None:
    starts = index.starts
    for number in range(len(starts)):
        starts[number] = 0
    for bopper in boppers:
        column, row, layer = _bin_of(land, bopper.place)
        bopper.bin = _number(land, column, row, layer)
        starts[bopper.bin] += 1
    for number in range(1, len(starts)):
        starts[number] += starts[number - 1]
    for number, bopper in enumerate(boppers):
        starts[bopper.bin] -= 1
        spot = index.spots[starts[bopper.bin]]
        spot.x, spot.y, spot.z = unpack(bopper.place)
        spot.colony, spot.bopper = bopper.colony, number


@inline
def _offsets(land: Record, home: int, bins: int, reach: int) -> tuple[int, int]:
    """The range of offsets from a bin, up to `reach`, that meets no bin twice."""
    back, forth = (home, bins - 1 - home) if land.walled else ((bins - 1) >> 1, bins >> 1)
    return -min(back, reach), min(forth, reach) + 1


@inline
def _towards(land: Record, x: int, y: int, z: int, spot: Record) -> tuple[int, int, int, int]:
    dx = shortest(land, spot.x - x, land.width)
    dy = shortest(land, spot.y - y, land.height)
    dz = shortest(land, spot.z - z, land.depth)
    return dx, dy, dz, dx * dx + dy * dy + dz * dz


@subroutine
def survey(land: Record, bopper: Record, me: int, index: Index) -> None:
    """Find the two nearest visible boppers, and the way to the flock's weighted centroid."""
    (x, y, z), (column, row, layer) = unpack(bopper.place), _bin_of(land, bopper.place)
    side = min(land.width // land.bins[0], land.height // land.bins[1])
    side = min(side, land.depth // land.bins[2]) if land.depth > 1 else side
    flock, sum_x, sum_y, sum_z = land.flock_radius * land.flock_radius, 0, 0, 0
    # A key is a squared distance and then a bopper's number.
    first = second = unseen = land.sight * land.sight + 1 << 24
    tangent, colony, cosine = bopper.tangent, widen(bopper.colony), bopper.vision_cosine
    ring, furthest = 1, max(land.bins[0], land.bins[1], land.bins[2])
    while True:
        left, right = _offsets(land, column, land.bins[0], ring)
        top, bottom = _offsets(land, row, land.bins[1], ring)
        front, back = _offsets(land, layer, land.bins[2], ring)
        for deep in range(front, back):
            for down in range(top, bottom):
                whole_row = ring == 1 or max(abs(deep), abs(down)) == ring
                across = left if whole_row or left == -ring else ring
                while across < right:
                    number = _number(land, column + across, row + down, layer + deep)
                    across += 1 if whole_row else 2 * ring
                    for at in range(index.starts[number], index.starts[number + 1]):
                        spot = index.spots[np.uint64(at)]
                        dx, dy, dz, square = _towards(land, x, y, z, spot)
                        weight = max(flock - square, 0) * (spot.colony == colony)
                        sum_x += weight * dx
                        sum_y += weight * dy
                        sum_z += weight * dz
                        ahead = dx * tangent[0] + dy * tangent[1] + dz * tangent[2]
                        visible = ahead * abs(ahead) >= cosine * abs(cosine) * square
                        key = square << 24 | spot.bopper
                        key = key if visible & (spot.bopper != me) else unseen
                        first, second = min(first, key), min(second, max(first, key))
        covered = ring * side * ring * side
        if ring >= furthest or (covered >= flock and covered > second >> 24):
            break
        ring += 1
    bopper.near[0] = first & 0xFFFFFF if first < unseen else -1
    bopper.near[1] = second & 0xFFFFFF if second < unseen else -1
    set_unit(bopper.to_centroid, float(sum_x), float(sum_y), float(sum_z))


@inline
def set_unit(vector: Array, x: float, y: float, z: float) -> None:
    """Nothing stays nothing."""
    scale = 1 / max(math.sqrt(x * x + y * y + z * z), 1e-30)
    vector[0], vector[1], vector[2] = x * scale, y * scale, z * scale


@inline
def _bins_within(land: Record, at: int, reach: int, side: int, bins: int) -> tuple[int, int]:
    low, high = at - reach, at + reach
    if land.walled:
        low, high = max(low, 0), min(high, side - 1)
    first = (low + side) * bins // side - bins
    return first, min(high * bins // side + 1, first + bins)


@subroutine
def find_hits(land: Record, colony: Record, bopper: Record, me: int, index: Index) -> None:
    """Score the prey heads that a bopper hits, and note whom it hit in each colony."""
    (x, y, z), radius = unpack(bopper.place), colony.hit_radius if bopper.flew else 1
    left, right = _bins_within(land, x, radius - 1, land.width, land.bins[0])
    top, bottom = _bins_within(land, y, radius - 1, land.height, land.bins[1])
    front, back = 0, 1
    if land.depth > 1:
        front, back = _bins_within(land, z, radius - 1, land.depth, land.bins[2])
    for other in range(3):
        bopper.struck[other] = -1
    for layer in range(front, back):
        for row in range(top, bottom):
            for column in range(left, right):
                number = _number(land, column, row, layer)
                for at in range(index.starts[number], index.starts[number + 1]):
                    spot = index.spots[np.uint64(at)]
                    square = _towards(land, x, y, z, spot)[3]
                    if (square < radius * radius) & (spot.bopper != me):
                        other = spot.colony
                        if other != bopper.colony and colony.values[other] > 0:
                            bopper.gain += colony.values[EAT_HEAD]
                        bopper.struck[other] = max(bopper.struck[other], spot.bopper)
