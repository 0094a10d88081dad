"""Scaled roulette selection, for use in kernels. `members` is an array of MEMBER, not empty."""

import math

import numpy as np

from alifelab.core.kernels import Array, Record, subroutine
from alifelab.core.streams import uniform

MEMBER = np.dtype(
    [
        # Given by the caller:
        ("score", "f8"),  # Finite. Higher is better.
        ("row", "i8"),  # Of the array of genomes; each member has its own.
        ("bits", "i8"),  # The genome's length.
        ("lead_bits", "i8"),  # A second crossover falls within this many first bits; 0 for none.
        # Results:
        ("share", "f8"),  # The copies that it could expect.
        ("copies", "i8"),  # The copies that it got.
        ("parent", "i8"),  # The member that it is now a copy of: itself, if it got any copies.
        ("zapped", "?"),
        # Working space:
        ("edge", "f8"),
        ("queue", "i8"),
    ],
    align=True,
)


@subroutine
def share_out(members: Array, death: float) -> None:
    """Set shares that rise in a line with the score, average 1 and reach `death` at the best.

    Where the line would go below zero the share is zero, and the line is steepened to make up.
    Flattening it instead would let one dreadful score switch selection off for all the others.
    If more than 1 / death of the members tie for best, they divide everything between them.
    """
    best, size = -math.inf, 0.0
    for member in members:
        best, size = max(best, member.score), max(size, abs(member.score))
    size = size or 1.0
    for member in members:
        member.edge = best / size - member.score / size  # Divided first, against overflow.

    # Newton's method for the distance behind the best at which the share reaches zero.
    reach, sharing = math.inf, len(members) + 1
    while True:
        count, behind = 0, 0.0
        for member in members:
            if member.edge <= reach:
                count, behind = count + 1, behind + member.edge
        if count >= sharing or behind == 0:
            break
        reach, sharing = death * behind / (count * death - len(members)), count
    for member in members:
        if behind == 0:
            member.share = len(members) / count if member.edge == 0 else 0.0
        else:
            member.share = death * max(1 - member.edge / reach, 0.0)


@subroutine
def spin_wheel(dice: Record, members: Array) -> None:
    """Set `copies` as one independent spin for each member would, in linear time."""
    # Running sums of exponential draws are distributed as uniform draws in sorted order.
    position, last = 0.0, 0
    for index, member in enumerate(members):
        position -= math.log(1 - uniform(dice))
        member.edge, member.copies = position, 0
        if member.share > 0:
            last = index
    scale = len(members) / (position - math.log(1 - uniform(dice)))
    winner, passed = 0, members[0].share
    for member in members:
        while winner < last and passed <= member.edge * scale:
            winner += 1
            passed += members[winner].share
        members[winner].copies += 1


@subroutine
def select(dice: Record, members: Array, death: float) -> None:
    """Set `parent`. Survivors keep their places, so copying needs no second set of genomes."""
    share_out(members, death)
    spin_wheel(dice, members)
    vacant = 0
    for index, member in enumerate(members):
        if member.copies:
            member.parent = index
        for _ in range(member.copies - 1):
            while members[vacant].copies:
                vacant += 1
            members[vacant].parent = index
            vacant += 1
