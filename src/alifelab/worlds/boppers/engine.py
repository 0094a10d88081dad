"""The update cycle. Every bopper finishes a phase before any starts the next."""

from alifelab.core.kernels import Array, Record, inline, kernel, subroutine, widen
from alifelab.worlds.automata.byte_step import step_rows
from alifelab.worlds.boppers.breeding import breed_by_hits, breed_colony, shuffle
from alifelab.worlds.boppers.ground import between, renew_patches
from alifelab.worlds.boppers.motion import foresee_bopper, foresee_move, move
from alifelab.worlds.boppers.neighbours import find_hits, foresee_search, sort_into_bins, survey
from alifelab.worlds.boppers.settings import MAX_TRAIL_CELLS
from alifelab.worlds.boppers.state import CROWD, LEAD, TURMITE, Brains, Ground, Index, Queues
from alifelab.worlds.boppers.touches import apply_touches, band_of
from alifelab.worlds.boppers.trails import (
    digest,
    draw_all_shapes,
    draw_dots_and_heads,
    eat_and_read,
    shorten_trails,
)

LONGEST_STRIDE = 16  # Of any windrose or flight, at speed 1.


@subroutine
def _take_stock(land: Record, boppers: Array, pens: Array) -> bool:
    """Note the most cells that a cycle can mark, and return whether any bopper can see."""
    wanted, watching = 0, False
    for me, bopper in enumerate(boppers):
        pens[me].place, pens[me].colony = bopper.place, bopper.colony  # For the index.
        wanted += 2 + 8 * widen(bopper.nodes)
        if bopper.lines:
            wanted += land.width + land.height if bopper.held else LONGEST_STRIDE * bopper.speed
        watching |= bopper.bopper_type != TURMITE
    land.wanted = wanted
    return watching


@inline
def _has_room(ground: Ground) -> bool:
    """Whether the table and the buffers can take whatever the next cycle marks."""
    land, wanted = ground.land, ground.land.wanted
    for colony in ground.colonies:
        if min(colony.marks + wanted, colony.trail * colony.population) > ground.buffers.shape[1]:
            return False
    return land.depth == 1 or (
        2 * land.used + wanted < len(ground.table) and land.used <= MAX_TRAIL_CELLS
    )


@inline
def _store_position(bopper: Record) -> None:
    bopper.older, bopper.old, bopper.was_strong = bopper.old, bopper.place, bopper.strong
    bopper.fed, bopper.gain, bopper.recruited = bopper.gain > 0, 0, False


@inline
def _look_around(land: Record, boppers: Array, pens: Array, index: Index) -> None:
    for me, bopper in enumerate(boppers):
        _store_position(bopper)
        for axis in range(3):
            bopper.old_tangent[axis] = bopper.tangent[axis]
        if bopper.bopper_type != TURMITE:
            foresee_search(land, boppers, pens, me, index)
            survey(land, bopper, me, index)


@subroutine
def _make_index(land: Record, queues: Queues, index: Index, everyone: bool) -> int:
    """Sort everyone, or those in the bands where heads met. Return how many that is."""
    count = 0
    for me, pen in enumerate(queues.pens):
        if everyone or queues.bands[band_of(land, pen.place)].met:
            index.numbers[count], count = me, count + 1
    sort_into_bins(land, queues.pens, index.numbers[:count], index)
    return count


@inline
def _score_hits(
    ground: Ground, boppers: Array, queues: Queues, index: Index, everyone: bool
) -> None:
    land = ground.land
    for me in index.numbers[: _make_index(land, queues, index, everyone)]:
        foresee_search(land, boppers, queues.pens, widen(me), index)
        find_hits(land, ground.colonies[boppers[me].colony], boppers[me], widen(me), index)
    for band in queues.bands:
        band.met = False


@inline
def _add_up(ground: Ground, boppers: Array, pens: Array) -> None:
    for me, bopper in enumerate(boppers):
        if len(boppers) > CROWD:
            foresee_bopper(boppers, me + 4 * LEAD)
        digest(bopper, pens[me])
        bopper.score += bopper.gain
        if bopper.idle:
            dx, dy, dz = between(ground.land, bopper.start, bopper.place)
            bopper.idle = abs(dx) + abs(dy) + abs(dz) <= ground.colonies[bopper.colony].min_motion


@kernel
def advance(
    ground: Ground,
    queues: Queues,
    boppers: Array,
    brains: Brains,
    order: Array,
    index: Index,
    room: Array,
    cycles: int,
) -> int:
    """Return the cycles run, which are fewer if the trails need more room."""
    land, colonies, indexed, bred, watching = ground.land, ground.colonies, False, True, False
    hits_breed = False
    for colony in colonies:
        hits_breed |= colony.endogamy | colony.exogamy | colony.recruit != 0
    for cycle in range(cycles):
        if bred:
            watching, bred = _take_stock(land, boppers, queues.pens), False
        if not _has_room(ground):
            return cycle
        if watching:
            if not indexed:
                _make_index(land, queues, index, watching)
            _look_around(land, boppers, queues.pens, index)
        for me, bopper in enumerate(boppers):
            foresee_move(boppers, brains, me)
            if not watching:  # No one looks at another, which saves a pass.
                _store_position(bopper)
            move(ground, boppers, brains, me)
            eat_and_read(ground, queues, bopper, me)
        shorten_trails(ground, queues)
        draw_all_shapes(ground, queues, boppers, order)
        draw_dots_and_heads(ground, queues, boppers)
        # To and fro, so that the bands still in the cache come first.
        hitting = apply_touches(ground, queues, cycle & 1 == 1) or watching
        if hitting:
            _score_hits(ground, boppers, queues, index, watching or hits_breed)
        if hitting and hits_breed:
            bred = breed_by_hits(land, colonies, boppers, brains, room, order)
        indexed = watching and not bred  # Recruitment outdates the index.
        _add_up(ground, boppers, queues.pens)
        renew_patches(land, ground.flat)
        for which, colony in enumerate(colonies):
            if land.breeding and colony.breed_every:
                colony.age += 1
                if colony.age >= colony.breed_every:
                    breed_colony(land, colony, which, boppers, brains, room)
                    shuffle(land, order)
                    bred = True
    return cycles


@kernel
def advance_automaton(land: Record, rule: Record, cells: Array, generations: int) -> None:
    """A kernel apart, so that a world without a patch never compiles it."""
    for _ in range(generations):
        old, new = cells[land.generation & 1], cells[1 - (land.generation & 1)]
        step_rows(rule, land.edges, land.generation, old, new, widen(0), len(old))
        land.generation += 1
