"""Expressing DNA as tables, and changing one bopper's genome. Every string of bytes is valid.

A state has 24 bytes: a shade, a turn and a new state for each of the eight readings. The first 18
bytes are also the flight genes, and the 2 x IQ after them a beaver's or dog's thresholds.
"""

import math

import numpy as np

from alifelab.core.kernels import Array, Record, inline, kernel, subroutine, widen
from alifelab.core.streams import below
from alifelab.genetics.operators import cross_from, mutate, transpose, zap
from alifelab.worlds.boppers.state import (
    BEAVER,
    BOID,
    DOG,
    FLIGHT_BYTES,
    LINES,
    NODES,
    OWL,
    STATE_BYTES,
    TYPES,
    WOLF,
    ZAP_GENES,
    ZAP_IQ,
    ZAP_LINES,
    ZAP_NODES,
    ZAP_SPEED,
    ZAP_TYPE,
    ZAP_WINDROSE,
    Brains,
)
from alifelab.worlds.turing.windroses import DIRECTIONS, NAMES

FLAT_ROSES = NAMES.index("corner_cube")
SOLID_ROSES = len(NAMES) - FLAT_ROSES
ZAP, CROSS, TRANSPOSE, MUTATE = range(4)
_TYPES, _NODES, _LINES = len(TYPES), len(NODES), len(LINES)
# By [divisor, byte]. Looking up is quicker than dividing.
_REMAINDERS = np.array([np.arange(256) % max(n, 1) for n in range(257)], np.uint8)


@inline
def dna_bits(bopper: Record) -> int:
    return 8 * (FLIGHT_BYTES if bopper.bopper_type == BOID else STATE_BYTES * widen(bopper.iq))


@inline
def lead_bits(bopper: Record) -> int:
    """The flight and threshold genes, in which a wolf, beaver or dog gets a second crossover."""
    if bopper.bopper_type == BEAVER or bopper.bopper_type == DOG:
        return 8 * (FLIGHT_BYTES + 2 * widen(bopper.iq))
    return 8 * FLIGHT_BYTES if bopper.bopper_type == WOLF else 0


@inline
def near_prey(bopper: Record, genome: Array) -> int:
    """For a dog, this byte's parity chooses flight."""
    return widen(genome[FLIGHT_BYTES + widen(bopper.turboid_state)])


@inline
def near_predator(bopper: Record, genome: Array) -> int:
    return 256 + widen(genome[FLIGHT_BYTES + widen(bopper.iq) + widen(bopper.turboid_state)])


@inline
def _real(genome: Array, at: int, low: float, high: float) -> float:
    return low + (high - low) * (widen(genome[at]) << 8 | widen(genome[at + 1])) / 65535


@subroutine
def express_flight(bopper: Record, genome: Array) -> None:
    at = FLIGHT_BYTES * widen(bopper.state) if bopper.bopper_type == OWL else 0
    bopper.watch_two = genome[at] & 1
    bopper.max_speed = 3 + (widen(genome[at + 1]) * 6 >> 8)
    bopper.cruise_distance = 8 + (widen(genome[at + 2]) >> 2)
    bopper.wall_distance = 30 + (widen(genome[at + 3]) * 31 >> 8)
    bopper.vision_cosine = math.cos(_real(genome, at + 4, 1.0, 360.0) * math.pi / 360)
    bopper.copy_weight = _real(genome, at + 6, 0.0, 1.0)
    bopper.centre_weight = _real(genome, at + 8, 0.0, 1.0)
    bopper.attack_weight = _real(genome, at + 10, 0.0, 1.0)
    bopper.flee_weight = _real(genome, at + 12, 0.0, 1.0)
    bopper.veer_weight = _real(genome, at + 14, 0.4, 0.8)
    bopper.acceleration = _real(genome, at + 16, 1.01, 1.3)


@subroutine
def express(boppers: Array, brains: Brains, index: int) -> None:
    """To be called whenever a bopper's enzymes or genes have changed."""
    bopper, genome = boppers[index], brains.genomes[index]
    iq, directions = widen(bopper.iq), DIRECTIONS[bopper.windrose]
    bopper.state, bopper.turboid_state = widen(bopper.state) % iq, widen(bopper.turboid_state) % iq
    bopper.direction = widen(bopper.direction) % directions
    express_flight(bopper, genome)
    for reading in range(0 if bopper.bopper_type == BOID else 8):
        for state in range(iq):
            rule, at = brains.rules[reading, index, state], STATE_BYTES * state + 3 * reading
            rule.write = genome[at] & 1
            rule.turn = _REMAINDERS[directions, genome[at + 1]]
            rule.state = _REMAINDERS[iq, genome[at + 2]]


@subroutine
def copy_enzymes(bopper: Record, donor: Record) -> None:
    bopper.bopper_type, bopper.body, bopper.nodes = donor.bopper_type, donor.body, donor.nodes
    bopper.lines, bopper.speed = donor.lines, donor.speed
    bopper.windrose, bopper.iq = donor.windrose, donor.iq


@subroutine
def zap_bopper(land: Record, bopper: Record, genome: Array, things: int) -> None:
    """The lesser of two draws makes low speeds and small nodes the commoner."""
    if things & ZAP_TYPE:
        bopper.bopper_type = below(land, _TYPES)
    if things & ZAP_LINES:
        bopper.lines = below(land, _LINES if land.depth > 1 else 2)
    if things & ZAP_SPEED:
        bopper.speed = 1 + min(below(land, 5), below(land, 5))
    if things & ZAP_NODES:
        bopper.nodes = min(below(land, _NODES), below(land, _NODES))
    if things & ZAP_WINDROSE:
        solid = land.depth > 1
        bopper.windrose = FLAT_ROSES * solid + below(land, SOLID_ROSES if solid else FLAT_ROSES)
    if things & ZAP_IQ:
        bopper.iq = 1 + below(land, 1 << below(land, 8))
    if things & ZAP_GENES:
        zap(land, genome, dna_bits(bopper))


@kernel
def express_each(boppers: Array, brains: Brains, chosen: Array) -> None:
    for index in chosen:
        express(boppers, brains, index)


@kernel
def operate(
    land: Record, boppers: Array, genomes: Array, chosen: Array, operator: int, given: float
) -> None:
    """`given` is the things to zap, the other parent, or the rate of mutation."""
    for index in chosen:
        bopper, genome, whole = boppers[index], genomes[index], int(given)
        if operator == ZAP:
            zap_bopper(land, bopper, genome, whole)
        elif operator == CROSS:
            cross_from(
                land, genome, genomes[whole], min(dna_bits(bopper), dna_bits(boppers[whole]))
            )
        elif operator == TRANSPOSE:
            transpose(land, genome, dna_bits(bopper))
        else:
            mutate(land, genome, dna_bits(bopper), given)
