"""Reverting and sterilizing: judging a mutant on the test CPU, and a parent by its record.

Avida calls these settings probabilities, but takes any value above 0 as 1.
"""

from alifelab.core.kernels import Array, Record, inline, routine, widen
from alifelab.core.streams import random_bits
from alifelab.worlds.avida.hardware.lifecycle import base_merit, fitness_of
from alifelab.worlds.avida.model.cpu import DIVIDED, age_of
from alifelab.worlds.avida.population.genebank import keep_first_test
from alifelab.worlds.avida.population.state import LAST_GESTATION, UNDER_WAY, UNTESTED, State
from alifelab.worlds.avida.test_cpu.trial import try_genome


@inline
def _only_loses_tasks(rules: Record, old: Array, new: Array) -> bool:
    lost = gained = False
    for task in range(rules.task_count):
        lost, gained = lost or new[task] < old[task], gained or new[task] > old[task]
    return lost and not gained


@routine
def screen_mutant(state: State, cell: int, size: int) -> tuple[bool, bool]:
    """Say whether to revert the nursery's genome, and whether to sterilize it."""
    clock, rules, test_cpu, bank = state.clock, state.rules, state.test_cpu, state.genebank
    parent = bank.genotypes[state.organisms[cell].genotype]
    test_cpu.cpu.rng, unstable = random_bits(clock), False
    for is_mutant in (False, True):
        if is_mutant:
            unstable = try_genome(test_cpu, rules, state.nursery, widen(0), size, is_mutant)[1]
        elif not parent.test_exe_length:
            try_genome(
                test_cpu, rules, bank.genomes, parent.address, widen(parent.length), is_mutant
            )
            keep_first_test(parent, test_cpu.result)

    fitness = test_cpu.result.fitness
    if fitness == 0:
        verdicts = rules.REVERT_FATAL, rules.STERILIZE_FATAL
    elif fitness < parent.test_fitness * (1 - rules.NEUTRAL_MIN):
        verdicts = rules.REVERT_DETRIMENTAL, rules.STERILIZE_DETRIMENTAL
    elif fitness <= parent.test_fitness * (1 + rules.NEUTRAL_MAX):
        verdicts = rules.REVERT_NEUTRAL, rules.STERILIZE_NEUTRAL
    else:
        verdicts = rules.REVERT_BENEFICIAL, rules.STERILIZE_BENEFICIAL
    revert, sterilize = verdicts[0] > 0, verdicts[1] > 0
    sterilize |= rules.STERILIZE_UNSTABLE == 1 and unstable
    if rules.STERILIZE_UNSTABLE == 2 and state.organisms[cell].outcome == DIVIDED:  # Not repro.
        sterilize |= unstable or not test_cpu.result.viable
    # The test for lost tasks overrules the others.
    loses_tasks = _only_loses_tasks(rules, state.counts[cell, UNDER_WAY], test_cpu.counts[1])
    if rules.REVERT_TASKLOSS:
        revert = loses_tasks
    elif rules.STERILIZE_TASKLOSS:
        sterilize = loses_tasks
    if rules.REVERT_EQUALS and rules.task_count and test_cpu.counts[1, rules.task_count - 1]:
        revert = True
        state.new_tasks[rules.task_count - 1] += rules.counts_new_tasks
    return revert, sterilize


@routine
def parent_turns_sterile(state: State, cell: int) -> bool:
    """Compare the gestation that is ending with the one that the organism came from."""
    rules, cpu, counts = state.rules, state.cpus[cell], state.counts[cell]
    inherited = state.organisms[cell].inherited_fitness
    if inherited == UNTESTED:
        return False
    if rules.STERILIZE_TASKLOSS:
        return _only_loses_tasks(rules, counts[LAST_GESTATION], counts[UNDER_WAY])
    ratio = fitness_of(rules, base_merit(cpu, rules), cpu.bonus, age_of(cpu)) / inherited
    if ratio < 1:
        return rules.STERILIZE_DETRIMENTAL > 0
    return (rules.STERILIZE_NEUTRAL if ratio == 1 else rules.STERILIZE_BENEFICIAL) > 0
