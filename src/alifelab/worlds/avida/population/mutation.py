"""The mutations that strike an offspring as it is born."""

from alifelab.core.kernels import Array, Record, inline
from alifelab.core.machine import set_word
from alifelab.core.streams import below, binomial, chance, uniform
from alifelab.worlds.avida.cpu.instructions import random_letter
from alifelab.worlds.avida.cpu.layout import MAX_GENOME
from alifelab.worlds.avida.cpu.tape import delete_site, insert_site


@inline
def _mutate(dice: Record, rules: Record, genome: Array, size: int, per_site: bool) -> int:
    """Apply the substitutions, insertions and deletions of one family of rates, in that order."""
    if per_site:
        substitutions = binomial(dice, size, rules.DIV_MUT_PROB)
    else:
        substitutions = 1 * chance(dice, rules.DIVIDE_MUT_PROB)
    for _ in range(substitutions):
        genome[below(dice, size)] = random_letter(dice, rules)

    if per_site:
        insertions = binomial(dice, size, rules.DIV_INS_PROB)
    else:
        insertions = 1 * chance(dice, rules.DIVIDE_INS_PROB)
    # Independent places in the original genome, drawn from the last to the first.
    reach = size + 1.0
    for left in range(min(insertions, rules.longest_genome - size), 0, -1):
        reach *= uniform(dice) ** (1 / left)
        insert_site(genome, size, min(int(reach), size), random_letter(dice, rules))
        size += 1

    if per_site:
        deletions = binomial(dice, size, rules.DIV_DEL_PROB)
    else:
        deletions = 1 * chance(dice, rules.DIVIDE_DEL_PROB)
    for _ in range(min(deletions, size - rules.shortest_genome)):
        delete_site(genome, size, below(dice, size))
        size -= 1
    return size


@inline
def mutate_offspring(dice: Record, rules: Record, genome: Array, size: int) -> int:
    """Return the genome's new length."""
    for per_site in (False, True):
        size = _mutate(dice, rules, genome, size, per_site)
    set_word(genome, size, 0)
    return size


@inline
def largest_offspring(rules: Record, size: int) -> int:
    return min((size + 1) * (2 if rules.DIV_INS_PROB else 1), MAX_GENOME)
