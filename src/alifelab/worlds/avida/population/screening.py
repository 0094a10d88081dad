"""Reverting and sterilizing: judging a mutant on the test CPU, and a parent by its record."""

from alifelab.core.kernels import Array, Record, inline, subroutine, widen
from alifelab.core.streams import chance, random_bits
from alifelab.worlds.avida.cpu.lifecycle import base_merit
from alifelab.worlds.avida.cpu.trial import try_genome
from alifelab.worlds.avida.population.state import AHEAD, LAST_GESTATION, UNTESTED, State


@inline
def _only_loses_tasks(rules: Record, old: Array, new: Array) -> bool:
    lost = gained = False
    for task in range(rules.task_count):
        lost, gained = lost or new[task] < old[task], gained or new[task] > old[task]
    return lost and not gained


@subroutine
def screen_mutant(state: State, cell: int, size: int) -> tuple[bool, bool]:
    """Say whether to revert the nursery's genome, and whether to sterilize it."""
    clock, rules, bench, bank = state.clock, state.rules, state.bench, state.genebank
    parent = bank.genotypes[state.organisms[cell].genotype]
    bench.cpu.rng, unstable = random_bits(clock), False
    for is_mutant in (False, True):
        if is_mutant:
            unstable = try_genome(bench, rules, state.nursery, widen(0), size, is_mutant)[1]
        elif parent.test_fitness == UNTESTED:
            try_genome(bench, rules, bank.genomes, parent.address, widen(parent.length), is_mutant)
            parent.test_fitness = max(bench.result.fitness, 0.0)

    fitness = bench.result.fitness
    if fitness == 0:
        chances = rules.REVERT_FATAL, rules.STERILIZE_FATAL
    elif fitness < parent.test_fitness * (1 - rules.NEUTRAL_MIN):
        chances = rules.REVERT_DETRIMENTAL, rules.STERILIZE_DETRIMENTAL
    elif fitness <= parent.test_fitness * (1 + rules.NEUTRAL_MAX):
        chances = rules.REVERT_NEUTRAL, rules.STERILIZE_NEUTRAL
    else:
        chances = rules.REVERT_BENEFICIAL, rules.STERILIZE_BENEFICIAL
    revert, sterilize = chance(clock, chances[0]), chance(clock, chances[1])
    sterilize |= rules.STERILIZE_UNSTABLE > 0 and unstable
    sterilize |= rules.STERILIZE_UNSTABLE > 1 and not bench.result.viable
    # The test for lost tasks overrules the others.
    loses_tasks = _only_loses_tasks(rules, state.counts[cell, AHEAD], bench.counts[1])
    if chance(clock, rules.REVERT_TASKLOSS):
        revert = loses_tasks
    elif chance(clock, rules.STERILIZE_TASKLOSS):
        sterilize = loses_tasks
    if chance(clock, rules.REVERT_EQUALS) and rules.task_count:
        revert |= bench.counts[1, rules.task_count - 1] > 0
    return revert, sterilize


@subroutine
def parent_turns_sterile(state: State, cell: int) -> bool:
    """Compare the gestation that is ending with the one that the organism came from."""
    clock, rules, cpu = state.clock, state.rules, state.cpus[cell, AHEAD]
    inherited = state.organisms[cell].inherited_fitness
    if inherited == UNTESTED:
        return False
    ratio = base_merit(cpu, rules) * cpu.bonus / cpu.time_used / inherited
    if ratio < 1:
        sterile = chance(clock, rules.STERILIZE_DETRIMENTAL)
    else:
        sterile = chance(
            clock, rules.STERILIZE_NEUTRAL if ratio == 1 else rules.STERILIZE_BENEFICIAL
        )
    if chance(clock, rules.STERILIZE_TASKLOSS):
        return _only_loses_tasks(
            rules, state.counts[cell, LAST_GESTATION], state.counts[cell, AHEAD]
        )
    return sterile
