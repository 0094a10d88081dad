"""How each type of bopper moves."""

import math

from alifelab.core.kernels import Array, Record, inline, subroutine, widen
from alifelab.core.machine import CACHE_LINE, prefetch, prefetch_far
from alifelab.worlds.boppers.genes import express_flight, near_predator, near_prey
from alifelab.worlds.boppers.ground import between, look, pack, shifted, unpack
from alifelab.worlds.boppers.neighbours import set_unit
from alifelab.worlds.boppers.state import (
    BEAVER,
    BLANK,
    BOID,
    COLOUR,
    CROWD,
    DOG,
    EAT_WALL,
    FOOD,
    LEAD,
    NEUTRAL,
    OWL,
    POISON,
    PREDATOR,
    PREY,
    SAME,
    TURMITE,
    WALL_CELL,
    WOLF,
    Brains,
    Ground,
)
from alifelab.worlds.turing.step import obey, stride

SLOWEST_FLIGHT = 3


@inline
def relation(colony: Record, bopper: Record, other: Record) -> int:
    if other.colony == bopper.colony:
        return SAME
    value = colony.values[other.colony]
    return PREY if value > 0 else PREDATOR if value < 0 else NEUTRAL


@inline
def _go(land: Record, bopper: Record, dx: int, dy: int, dz: int) -> bool:
    """Return whether the world's edge cut the step short."""
    place = shifted(land, bopper.old, dx, dy, dz)
    clipped = place < 0
    if clipped:
        x, y, z = unpack(bopper.old)
        place = pack(
            min(max(x + dx, 0), land.width - 1),
            min(max(y + dy, 0), land.height - 1),
            min(max(z + dz, 0), land.depth - 1),
        )
        dx, dy, dz = between(land, bopper.old, place)
    bopper.place, bopper.step[0], bopper.step[1], bopper.step[2] = place, dx, dy, dz
    return clipped


@inline
def _crawl(ground: Ground, bopper: Record, brains: Brains, me: int) -> None:
    rule, windrose = brains.rules[bopper.reading, me, bopper.state], widen(bopper.windrose)
    bopper.strong, bopper.state, bopper.direction = obey(rule, windrose, bopper.direction)
    brains.turns[rule.turn, me] += 1
    dx, up, dz = stride(windrose, bopper.direction, widen(bopper.speed))
    dz = dz if ground.land.depth > 1 else 0
    bopper.bumped = _go(ground.land, bopper, dx, -up, dz)
    if ground.land.has_maze and look(ground, bopper.place) & COLOUR == WALL_CELL:
        bopper.place, bopper.step[0], bopper.step[1], bopper.bumped = bopper.old, 0, 0, True
    if bopper.bopper_type != TURMITE:
        set_unit(bopper.tangent, float(dx), float(-up), float(dz))


@inline
def _inwards(at: int, side: int, margin: int) -> int:
    return (at < margin) - (side - 1 - at < margin)


@subroutine
def _fly(land: Record, colony: Record, boppers: Array, bopper: Record) -> None:
    old = bopper.old_tangent
    x, y, z, pace = float(old[0]), float(old[1]), float(old[2]), float(bopper.pace)
    if land.walled:
        (at_x, at_y, at_z), margin = unpack(bopper.old), widen(bopper.wall_distance)
        in_x, in_y = _inwards(at_x, land.width, margin), _inwards(at_y, land.height, margin)
        in_z, veer = _inwards(at_z, land.depth, margin), bopper.veer_weight
        x, y, z = x + veer * in_x, y + veer * in_y, z + veer * in_z
        if in_x or in_y or in_z:
            bopper.gain += colony.values[EAT_WALL]
    for rank in range(1 + bopper.watch_two):
        if bopper.near[rank] < 0:
            break
        other = boppers[bopper.near[rank]]
        dx, dy, dz = between(land, bopper.old, other.old)
        distance, code = math.sqrt(dx * dx + dy * dy + dz * dz), relation(colony, bopper, other)
        hurry = code == PREY
        if code == SAME:
            weight, theirs = bopper.copy_weight, other.old_tangent
            x, y, z = x + weight * theirs[0], y + weight * theirs[1], z + weight * theirs[2]
            ahead = dx * old[0] + dy * old[1] + dz * old[2] >= 0
            hurry = ahead == (distance > bopper.cruise_distance)
        elif code != NEUTRAL:
            pull = (bopper.attack_weight if hurry else -bopper.flee_weight) / max(distance, 1.0)
            x, y, z = x + pull * dx, y + pull * dy, z + pull * dz
        pace = pace * bopper.acceleration if hurry else pace / bopper.acceleration
    weight, centre, tangent = bopper.centre_weight, bopper.to_centroid, bopper.tangent
    x, y, z = x + weight * centre[0], y + weight * centre[1], z + weight * centre[2]
    if x or y or z:
        set_unit(tangent, x, y, z)
    speed, rest = float(bopper.speed), bopper.remainder
    pace = min(max(pace, SLOWEST_FLIGHT * speed), bopper.max_speed * speed)
    x, y, z = rest[0] + pace * tangent[0], rest[1] + pace * tangent[1], rest[2] + pace * tangent[2]
    dx, dy, dz = math.floor(x + 0.5), math.floor(y + 0.5), math.floor(z + 0.5)
    rest[0], rest[1], rest[2], bopper.pace, bopper.strong = x - dx, y - dy, z - dz, pace, 1
    _go(land, bopper, dx, dy, dz)


@subroutine
def _decide(
    land: Record, colony: Record, boppers: Array, bopper: Record, genome: Array
) -> tuple[bool, int]:
    """Return whether a beaver, dog or owl flies, and the reading that picks its next state."""
    code, distance = SAME, math.inf
    if bopper.near[0] >= 0:
        other = boppers[bopper.near[0]]
        dx, dy, dz = between(land, bopper.old, other.old)
        code, distance = relation(colony, bopper, other), math.sqrt(dx * dx + dy * dy + dz * dz)
    prey, predator = near_prey(bopper, genome), near_predator(bopper, genome)
    if bopper.bopper_type == BEAVER:
        return (code == PREY and distance > prey) or (
            code == PREDATOR and distance < predator
        ), code
    if bopper.bopper_type == OWL:
        return True, code
    if bopper.reading == FOOD or bopper.reading == POISON:
        code = widen(bopper.reading)
    elif distance > predator:
        code = BLANK
    return prey & 1 == 1, code


@inline
def foresee_bopper(boppers: Array, me: int) -> None:
    """Ask for the start of its record, which is all that a turmite or a neighbour needs."""
    prefetch_far(boppers, me, 16)
    prefetch_far(boppers, me, 16 + CACHE_LINE)


@inline
def foresee_move(boppers: Array, brains: Brains, me: int) -> None:
    if len(boppers) > CROWD and me + LEAD < len(boppers):
        foresee_bopper(boppers, me + 4 * LEAD)
        coming, rules = boppers[me + LEAD], brains.rules
        if coming.bopper_type != TURMITE:
            for rank in range(1 + coming.watch_two):
                foresee_bopper(boppers, widen(coming.near[rank]))
        if coming.bopper_type != BOID:
            rule = (me + LEAD) * rules.strides[1] + coming.state * rules.itemsize
            prefetch(rules, widen(coming.reading), rule)


@inline
def move(ground: Ground, boppers: Array, brains: Brains, me: int) -> None:
    land, bopper = ground.land, boppers[me]
    colony, kind = ground.colonies[bopper.colony], bopper.bopper_type
    bopper.flew, bopper.bumped, code = kind != TURMITE, False, SAME
    if bopper.held:
        dx, dy, dz = between(land, bopper.old, bopper.goal)
        bopper.strong = 1
        _go(land, bopper, dx, dy, dz)
        if bopper.place != bopper.old:
            set_unit(bopper.tangent, float(dx), float(dy), float(dz))
        return
    if kind == WOLF:
        bopper.flew = not bopper.fed
    elif kind in (BEAVER, DOG, OWL):
        bopper.flew, code = _decide(land, colony, boppers, bopper, brains.genomes[me])
    if bopper.flew:
        _fly(land, colony, boppers, bopper)
    else:
        _crawl(ground, bopper, brains, me)
    if kind == OWL:
        bopper.state = brains.rules[code, me, bopper.state].state
        express_flight(bopper, brains.genomes[me])
    elif kind in (BEAVER, DOG):
        bopper.turboid_state = brains.rules[code, me, bopper.turboid_state].state
