"""Timed breeding within a colony, and breeding by hits."""

import math

from alifelab.core.kernels import Array, Record, inline, subroutine, widen
from alifelab.core.streams import below
from alifelab.genetics.breeding import breed, mate
from alifelab.genetics.operators import cross_from
from alifelab.worlds.boppers.genes import copy_enzymes, dna_bits, express, lead_bits, zap_bopper
from alifelab.worlds.boppers.state import Brains
from alifelab.worlds.turing.windroses import DIRECTIONS


@inline
def _entropy(turns: Array, directions: int) -> float:
    """From 0 to 100, or -1 for a bopper that has made no turmite's turn."""
    total, weighted = 0.0, 0.0
    for count in turns:
        if count:
            total, weighted = total + count, weighted + count * math.log(count)
    if total == 0:
        return -1.0
    return min(max(100 * (math.log(total) - weighted / total) / math.log(directions), 0.0), 100.0)


@inline
def _closeness(entropy: float, target: int) -> float:
    """A tent that is 1 at the target, and 0 at entropies of 0 and 100."""
    if entropy == target:
        return 1.0
    return entropy / target if entropy < target else (100 - entropy) / (100 - target)


@inline
def _enrol(member: Record, boppers: Array, index: int) -> None:
    member.row, member.bits = index, dna_bits(boppers[index])
    member.lead_bits = lead_bits(boppers[index])


@subroutine
def breed_colony(
    land: Record, colony: Record, which: int, boppers: Array, brains: Brains, room: Array
) -> None:
    count, turners, scores, entropies = 0, 0, 0.0, 0.0
    for index, bopper in enumerate(boppers):
        if bopper.colony == which:
            member, turns = room[count], brains.turns[:, index]
            _enrol(member, boppers, index)
            member.score = bopper.score + colony.low_motion_value * bopper.idle
            entropy = _entropy(turns, DIRECTIONS[bopper.windrose])
            if entropy >= 0:
                member.score += colony.entropy_bonus * _closeness(entropy, colony.target_entropy)
                turners, entropies = turners + 1, entropies + entropy
            count, scores = count + 1, scores + member.score
            bopper.score, bopper.start, bopper.idle = 0, bopper.place, True
            for turn in range(len(turns)):
                turns[turn] = 0
    colony.score, colony.entropy = scores / max(count, 1), entropies / max(turners, 1)
    colony.age, colony.breedings = 0, colony.breedings + (count > 0)
    members = room[:count]
    breed(land, colony, brains.genomes, members, count < 0)  # Zapping may change a genome's length.
    for member in members:
        copy_enzymes(boppers[member.row], boppers[members[member.parent].row])
    for member in members:
        if member.zapped:
            zap_bopper(land, boppers[member.row], brains.genomes[member.row], colony.zap)
        express(boppers, brains, member.row)


@inline
def shuffle(land: Record, order: Array) -> None:
    for last in range(1, len(order)):
        other = below(land, last + 1)
        order[last], order[other] = order[other], order[last]


@inline
def _recruits(colonies: Array, hunter: Record, quarry: Record) -> bool:
    colony = colonies[hunter.colony]
    return colony.recruit != 0 and colony.values[quarry.colony] > 0


@subroutine
def _breed_by_hit(
    land: Record, colonies: Array, boppers: Array, brains: Brains, room: Array, me: int, you: int
) -> None:
    """A bopper that has been recruited takes no further part in the cycle's hits."""
    bopper, other = boppers[me], boppers[you]
    if bopper.recruited or other.recruited:
        return
    colony, mutual = colonies[bopper.colony], other.struck[bopper.colony] == me
    if other.colony == bopper.colony:
        if not colony.endogamy or (mutual and you < me):
            return
        _enrol(room[0], boppers, me)
        _enrol(room[1], boppers, you)
        mate(land, brains.genomes, room[0], room[1])
    else:
        recruiting = _recruits(colonies, bopper, other)
        if colony.exogamy:
            shared = min(dna_bits(bopper), dna_bits(other))
            cross_from(land, brains.genomes[me], brains.genomes[you], shared)
        elif not recruiting:
            return
        if recruiting:
            if mutual and _recruits(colonies, other, bopper) and below(land, 2):
                bopper, other = other, bopper
            colonies[other.colony].population -= 1
            colonies[bopper.colony].population += 1
            other.colony, other.recruited = bopper.colony, True
            copy_enzymes(other, bopper)
    express(boppers, brains, widen(me))
    express(boppers, brains, widen(you))


@subroutine
def breed_by_hits(
    land: Record, colonies: Array, boppers: Array, brains: Brains, room: Array, order: Array
) -> bool:
    """Return whether there were any hits."""
    found = False
    for me in order:
        for you in boppers[me].struck:
            if you >= 0:
                _breed_by_hit(land, colonies, boppers, brains, room, me, widen(you))
                found = True
    return found
