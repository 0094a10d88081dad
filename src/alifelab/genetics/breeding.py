"""One generation of the standard genetic algorithm: its levels, and the subroutine."""

import numpy as np
from pydantic import Field

from alifelab.core.kernels import Array, Record, inline, subroutine
from alifelab.core.settings import Probability, Settings
from alifelab.core.streams import below, chance
from alifelab.genetics.operators import copy_bits, cross, mutate, transpose, zap
from alifelab.genetics.selection import select


class Levels(Settings):
    death: float = Field(
        ge=1, le=1000, description="Copies that the best member can expect; 1 is no selection"
    )
    sex: Probability = Field(description="Chance that a pair crosses over")
    mutation: Probability = Field(description="Chance that a bit flips")
    zapping: float = Field(
        ge=0, le=2, description="How many of the two worst members are made random, on average"
    )
    transposition: Probability = Field(
        description="Chance that two stretches of the best member's genome are swapped"
    )

    def record(self) -> Record:
        return np.array([tuple(getattr(self, name) for name in Levels.model_fields)], LEVELS)[0]


LEVELS = np.dtype([(name, "f8") for name in Levels.model_fields])


@subroutine
def breed(dice: Record, levels: Record, genomes: Array, members: Array, zap_genes: bool) -> None:
    """Death, sex, mutation, zapping and transposition, in place.

    `genomes` is uint8[rows, bytes], `members` an array of MEMBER, and `levels` any record with the
    fields of LEVELS. A copy takes its parent's lengths. A caller whose creatures have more than
    genes copies that from each `parent`, and then randomizes it where `zapped` is set.
    """
    if len(members) == 0:
        return
    select(dice, members, levels.death)
    for index, member in enumerate(members):
        if member.parent != index:
            parent = members[member.parent]
            member.bits, member.lead_bits = parent.bits, parent.lead_bits
            copy_bits(genomes[member.row], genomes[parent.row], 0, member.bits)
    _pair_off(dice, genomes, members, levels.sex)
    best, worst, second_worst = _extremes(members)
    for index, member in enumerate(members):
        mutate(dice, genomes[member.row], member.bits, levels.mutation)
        member.zapped = (index == worst and chance(dice, levels.zapping)) or (
            index == second_worst and chance(dice, levels.zapping - 1)
        )
        if member.zapped and zap_genes:
            zap(dice, genomes[member.row], member.bits)
    if chance(dice, levels.transposition):
        transpose(dice, genomes[members[best].row], members[best].bits)


@subroutine
def mate(dice: Record, genomes: Array, first: Record, second: Record) -> None:
    """Cross two records' genomes. They need the fields `row`, `bits` and `lead_bits`."""
    one, other, shared = genomes[first.row], genomes[second.row], min(first.bits, second.bits)
    cross(dice, one, other, shared)
    cross(dice, one, other, min(max(first.lead_bits, second.lead_bits), shared))


@inline
def _pair_off(dice: Record, genomes: Array, members: Array, sex: float) -> None:
    for index, member in enumerate(members):
        place = members[below(dice, index + 1)]
        member.queue = place.queue
        place.queue = index
    for index in range(1, len(members), 2):
        if chance(dice, sex):
            mate(dice, genomes, members[members[index - 1].queue], members[members[index].queue])


@inline
def _extremes(members: Array) -> tuple[int, int, int]:
    """The best, the worst, and the second worst or -1. Of equal scores, the earlier is better."""
    best, worst, second_worst = 0, 0, -1
    for index in range(1, len(members)):
        score = members[index].score
        if score > members[best].score:
            best = index
        if score <= members[worst].score:
            worst, second_worst = index, worst
        elif second_worst < 0 or score <= members[second_worst].score:
            second_worst = index
    return best, worst, second_worst
