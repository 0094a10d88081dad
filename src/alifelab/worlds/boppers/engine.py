"""The update cycle. Every bopper finishes a phase before any starts the next."""

from alifelab.core.kernels import Array, Record, inline, kernel, subroutine, widen
from alifelab.worlds.automata.byte_step import step_rows
from alifelab.worlds.boppers.breeding import breed_by_hit, breed_colony, shuffle
from alifelab.worlds.boppers.ground import between, erase_oldest, renew_patches
from alifelab.worlds.boppers.motion import foresee_move, move
from alifelab.worlds.boppers.neighbours import find_hits, foresee_search, sort_into_bins, survey
from alifelab.worlds.boppers.settings import MAX_TRAIL_CELLS
from alifelab.worlds.boppers.state import TURMITE, Brains, Ground, Index
from alifelab.worlds.boppers.trails import (
    draw_all_shapes,
    draw_dots_and_heads,
    eat_and_read,
    foresee_head,
)

LONGEST_STRIDE = 16  # Of any windrose or flight, at speed 1.


@inline
def _has_room(ground: Ground, boppers: Array) -> bool:
    """Whether the table and the buffers can take whatever the next cycle marks."""
    land, wanted = ground.land, 0
    for bopper in boppers:
        wanted += 2 + 8 * widen(bopper.nodes)
        if bopper.lines:
            wanted += land.width + land.height if bopper.held else LONGEST_STRIDE * bopper.speed
    land.wanted = wanted
    for colony in ground.colonies:
        if min(colony.marks + wanted, colony.trail * colony.population) > ground.buffers.shape[1]:
            return False
    return land.depth == 1 or (
        2 * land.used + wanted < len(ground.table) and land.used <= MAX_TRAIL_CELLS
    )


@inline
def _store_positions(boppers: Array) -> bool:
    """Return whether any bopper can see."""
    watching = False
    for bopper in boppers:
        bopper.older, bopper.old, bopper.was_strong = bopper.old, bopper.place, bopper.strong
        bopper.fed, bopper.gain, bopper.recruited = bopper.gain > 0, 0, False
        for axis in range(3):
            bopper.old_tangent[axis] = bopper.tangent[axis]
        watching |= bopper.bopper_type != TURMITE
    return watching


@subroutine
def _settle_hits(
    land: Record,
    colonies: Array,
    boppers: Array,
    brains: Brains,
    order: Array,
    index: Index,
    room: Array,
) -> bool:
    """Return whether the index still holds, which it may not after recruitment."""
    sort_into_bins(land, boppers, index)
    for me, bopper in enumerate(boppers):
        foresee_search(land, boppers, me, index)
        find_hits(land, colonies[bopper.colony], bopper, me, index)
    breeding = 0
    for colony in colonies:
        breeding |= colony.endogamy | colony.exogamy | colony.recruit
    for me in order[: len(order) if breeding else 0]:
        for you in boppers[me].struck:
            if you >= 0:
                breed_by_hit(land, colonies, boppers, brains, room, me, widen(you))
    return breeding == 0


@inline
def _add_up(ground: Ground, bopper: Record) -> None:
    bopper.score += bopper.gain
    if bopper.idle:
        dx, dy, dz = between(ground.land, bopper.start, bopper.place)
        bopper.idle = abs(dx) + abs(dy) + abs(dz) <= ground.colonies[bopper.colony].min_motion


@kernel
def advance(
    ground: Ground,
    boppers: Array,
    brains: Brains,
    order: Array,
    index: Index,
    room: Array,
    cycles: int,
) -> int:
    """Return the cycles run, which are fewer if the trails need more room."""
    land, colonies, indexed = ground.land, ground.colonies, False
    for cycle in range(cycles):
        if not _has_room(ground, boppers):
            return cycle
        watching = _store_positions(boppers)
        if watching:
            if not indexed:
                sort_into_bins(land, boppers, index)
            for me, bopper in enumerate(boppers):
                if bopper.bopper_type != TURMITE:
                    foresee_search(land, boppers, me, index)
                    survey(land, bopper, me, index)
        for me in range(len(boppers)):
            foresee_move(boppers, brains, me)
            move(ground, boppers, brains, me)
        for me, bopper in enumerate(boppers):
            foresee_head(ground, boppers, me)
            eat_and_read(ground, bopper)
        for which, colony in enumerate(colonies):
            while colony.marks > colony.trail * colony.population:
                erase_oldest(ground, which)
        draw_all_shapes(ground, boppers, order)
        indexed = draw_dots_and_heads(ground, boppers) or watching
        if indexed:
            indexed = _settle_hits(land, colonies, boppers, brains, order, index, room)
        for bopper in boppers:
            _add_up(ground, bopper)
        renew_patches(land, ground.flat)
        for which, colony in enumerate(colonies):
            if land.breeding and colony.breed_every:
                colony.age += 1
                if colony.age >= colony.breed_every:
                    breed_colony(land, colony, which, boppers, brains, room)
                    shuffle(land, order)
    return cycles


@kernel
def advance_automaton(land: Record, rule: Record, cells: Array, generations: int) -> None:
    """A kernel apart, so that a world without a patch never compiles it."""
    for _ in range(generations):
        old, new = cells[land.generation & 1], cells[1 - (land.generation & 1)]
        step_rows(rule, land.edges, land.generation, old, new, widen(0), len(old))
        land.generation += 1
