"""Running reactions with all that Avida allows: qualities, side effects, and costs of switching.

rewards.py is the same for the everyday kind, and calls this by its address where it is needed.
"""

import math

from alifelab.core.kernels import Array, Record, call_at, inline, subroutine, widen
from alifelab.core.streams import uniform
from alifelab.worlds.avida.environment.definitions import (
    BY_FREQUENCY,
    BY_QUALITY,
    IF_ALWAYS,
)
from alifelab.worlds.avida.environment.notes import (
    CENTRIFUGE,
    LEARNING,
    PERFORMANCE_REALS,
    RETOOLING,
    add_real,
    last_reaction,
    set_real,
)
from alifelab.worlds.avida.environment.rewards import (
    ADD,
    ENERGY,
    ENZYME,
    EXPONENTIAL,
    FIND,
    GIVE,
    LINEAR,
    MULTIPLY,
    NO_RESOURCE,
    ON_DIVIDE,
    POWER,
    consume,
)
from alifelab.worlds.avida.environment.stores import count_internal_task, draw_on_bin, settle_bins
from alifelab.worlds.avida.environment.tasks import (
    ABOVE_LEVEL,
    BELOW_LEVEL,
    OF_RICHEST,
    PHEROMONE_LEVEL,
)
from alifelab.worlds.avida.environment.triggering import (
    context_column,
    find_triggered,
    has_contexts,
    is_sure_to_wait,
    may_react,
    must_wait,
    note_output,
    only_counts,
    series_column,
    task_probability,
)
from alifelab.worlds.avida.model.cpu import age_of
from alifelab.worlds.avida.population.feeding import scavenge


@inline
def _richest(rules: Record) -> int:
    richest = 0
    for number in range(rules.resource_count):
        if rules.stocks[number].available > max(rules.stocks[richest].available, 0.0):
            richest = number
    return richest


@inline
def _suits_resources(rules: Record, task: Record) -> bool:
    level = rules.stocks[max(rules.pheromone, 0)].available
    if task.dependence == BELOW_LEVEL:
        return level < PHEROMONE_LEVEL
    return task.dependence != ABOVE_LEVEL or level > PHEROMONE_LEVEL


@inline
def _share(process: Record, quality: float, probability: float) -> float:
    """Of what it could consume."""
    if process.plasticity == BY_QUALITY:
        return quality
    if process.plasticity == IF_ALWAYS:
        return quality * (probability == 1)
    return probability if process.plasticity == BY_FREQUENCY else 1.0


@inline
def _addend(process: Record, amount: float, level: float, count: int) -> float:
    if process.type == ENZYME:
        return process.value * level / (level + process.ksubm)
    if process.type == EXPONENTIAL:
        change = math.exp((count - 1) * process.frac) - math.exp(count * process.frac)
        return process.value * (1 / process.frac) * change
    return amount * process.value * (1 - process.deme) * (count if process.type == LINEAR else 1)


@inline
def _reward_deme(yields: Record, process: Record, effect: float) -> None:
    """The other types give neither the deme nor the germline anything."""
    effect *= 1.0 if process.germline else process.deme
    factor = 2.0**effect if process.type == POWER else effect if process.type == MULTIPLY else 1.0
    addend = effect if process.type == ADD else 0.0
    if process.germline:
        yields.germ_factor *= factor
        yields.germ_addend += addend
    else:
        yields.deme_factor *= factor
        yields.deme_addend += addend


@inline
def _consume(counts: Array, rules: Record, process: Record, resource: int, share: float) -> float:
    if rules.stores.has_bins:
        is_stored, amount = draw_on_bin(counts, rules, process, resource, share)
        if is_stored:
            return amount
    return consume(rules.stocks[resource], process, share)


@inline
def _run_processes(cpu: Record, counts: Array, rules: Record, number: int) -> bool:
    """Add their effects to `rules.yields`. Return whether any ran."""
    reaction, yields, reacted = rules.reactions[number], rules.yields, False
    probability = task_probability(cpu, counts, rules, number)
    for index in range(reaction.first_process, reaction.end_process):
        process = rules.processes[index]
        share, resource = (
            _share(process, rules.extras[number].quality, probability),
            process.resource,
        )
        if index == reaction.first_process and rules.tasks[reaction.task].dependence == OF_RICHEST:
            resource = _richest(rules)
        amount, level = process.max * share, 0.0
        if process.scavenges:
            sites = scavenge(rules, widen(cpu.cell))
            rules.stocks[resource].consumed += sites
            amount, level = sites * rules.extras[number].quality, rules.stocks[resource].available
            if amount == 0:
                continue
        elif resource != NO_RESOURCE:
            amount = _consume(counts, rules, process, widen(resource), share)
            level = rules.stocks[resource].available
            if amount == 0:
                continue
        reacted = True
        if process.germline or process.deme:
            _reward_deme(yields, process, amount * process.value)
        if process.germline:
            pass
        elif process.type == ENERGY:
            yields.energy += amount * process.value * (1 - process.deme)
        elif process.type in (MULTIPLY, POWER):
            effect = amount * process.value * (1 - process.deme)
            yields.factor *= 2.0**effect if process.type == POWER else effect
        else:
            added = _addend(process, amount, level, widen(counts[reaction.task]))
            yields.addend += added
            if rules.notes.rewards != rules.notes.series:
                add_real(counts, rules.notes.rewards, number, added)
        if process.product != NO_RESOURCE and process.internal:
            rules.stocks[process.product].withdrawn -= amount * process.conversion
            yields.is_internal = True
        elif process.product != NO_RESOURCE:
            rules.stocks[process.product].produced += amount * process.conversion
        if process.inst >= 0:
            yields.letters[yields.letter_count] = process.inst
            yields.letter_count += 1
        # As in Avida, the last process overrules the others.
        is_certain = process.lethal in (0.0, 1.0)
        yields.kills = process.lethal == 1 if is_certain else uniform(cpu) < process.lethal
        yields.sterilizes, yields.scatters = process.sterilize, process.random
    return reacted


@inline
def _note_switch(cpu: Record, counts: Array, rules: Record, number: int) -> int:
    """Return how many penalties this reaction costs."""
    kind, last = rules.TASK_SWITCH_PENALTY_TYPE, last_reaction(counts, rules)
    if kind == LEARNING:
        return max(rules.LEARNING_COUNT - (counts[rules.task_count + number] - 1), 0)
    if kind in (RETOOLING, CENTRIFUGE):
        counts[rules.notes.last_reaction] = number + 1
    if kind != RETOOLING:
        return abs(number - last) * (kind == CENTRIFUGE)
    if 0 <= last < rules.reaction_count:
        switch = rules.yields.switches[rules.yields.switch_count]
        switch[0], switch[1] = last, number
        switch[2] = age_of(cpu) - counts[rules.notes.last_cycle]
        rules.yields.switch_count += 1
    counts[rules.notes.last_cycle] = age_of(cpu)
    return widen(last != -1 and last != number)


@inline
def _list_task(rules: Record, task: int) -> None:
    """Put it among `rules.tasks_done`, which are in order."""
    done, place = rules.tasks_done, rules.yields.task_count
    while place > 0 and done[place - 1] > task:
        done[place], place = done[place - 1], place - 1
    done[place], rules.yields.task_count = task, rules.yields.task_count + 1


@inline
def _count_tasks(counts: Array, rules: Record) -> None:
    """Each counts once, at the quality that its last reaction found."""
    notes, yields, period = rules.notes, rules.yields, rules.TASK_REFRACTORY_PERIOD
    rested = 1.0
    if period:
        rested -= 1 / (1 + math.exp(yields.update - counts[notes.last_update] - period / 2))
        counts[notes.last_update] = yields.update
    has_values = notes.values != notes.rewards
    for task in range(rules.task_count * has_values):
        set_real(counts, notes.values, task, 0.0)
    for index in range(yields.task_count):
        task = widen(rules.tasks_done[index])
        extra, rules.tasks[task].done_by = rules.extras[rules.tasks[task].done_by - 1], 0
        if has_values:
            set_real(counts, notes.values, task, extra.value)
        counts[task] += 1
        quality = max(extra.quality, 0.0) * rested
        add_real(counts, notes.qualities, task, quality)
        if yields.is_internal:
            count_internal_task(counts, rules, task, quality)


@inline
def _add_performances(cpu: Record, counts: Array, rules: Record) -> None:
    age, different = float(age_of(cpu)), 0.0
    for task in range(rules.task_count):
        different += counts[task] > 0
    for task in rules.tasks_done[: rules.yields.task_count]:
        for index, value in enumerate((age, age * age, different)):
            add_real(counts, rules.notes.performances, PERFORMANCE_REALS * task + index, value)


@inline
def _count_in_context(counts: Array, rules: Record) -> None:
    own = counts[context_column(counts, rules) :]
    for task in rules.tasks_done[: rules.yields.task_count]:
        own[task] += 1
    for number in rules.triggered_numbers[: rules.triggered_count]:
        own[rules.task_count + number] += rules.extras[number].has_reacted


@subroutine
def _react(cpu: Record, counts: Array, rules: Record, occasion: int) -> None:
    yields, penalties = rules.yields, 0
    yields.factor = yields.deme_factor = yields.germ_factor = 1.0
    yields.addend = yields.deme_addend = yields.germ_addend = yields.energy = 0.0
    yields.kills = yields.sterilizes = yields.scatters = yields.is_internal = False
    yields.letter_count = yields.switch_count = yields.task_count = 0
    for number in rules.triggered_numbers[: rules.triggered_count]:
        extra, task = rules.extras[number], widen(rules.reactions[number].task)
        extra.has_reacted = False
        if not may_react(cpu, counts, rules, number, occasion):
            continue
        if extra.continues:
            column = series_column(counts, rules, task)
            counts[column], counts[column + 1] = counts[column + 1] + 1, cpu.output - 1
            counts[column + 2] += 1
        extra.quality *= _suits_resources(rules, rules.tasks[task])
        if extra.quality == 0 and not extra.is_forced:
            continue
        if not rules.tasks[task].done_by:
            _list_task(rules, task)
        rules.tasks[task].done_by = number + 1
        may_earn = not (rules.is_fasting or only_counts(rules, occasion))
        if may_earn and _run_processes(cpu, counts, rules, number):
            counts[rules.task_count + number] += 1
            extra.has_reacted = True
            penalties += _note_switch(cpu, counts, rules, number)
    if not yields.task_count:
        return
    _count_tasks(counts, rules)
    if rules.notes.performances != rules.notes.last_reaction:
        _add_performances(cpu, counts, rules)
    if has_contexts(rules):
        _count_in_context(counts, rules)
    cpu.bonus = cpu.bonus * yields.factor + yields.addend
    counts[rules.notes.scatters] |= yields.scatters
    cpu.fertile &= not yields.sterilizes
    cpu.lifespan *= not yields.kills
    if yields.is_internal:
        settle_bins(counts, rules)
    if rules.stores.has_energy:
        call_at(rules.stores.take_energy, cpu, counts, rules)
    yields.letter_count *= occasion != ON_DIVIDE  # The parent is about to be reset.
    if penalties and rules.has_stalls and occasion != ON_DIVIDE:
        cpu.cycles_paid = -min(min(penalties, 2**30) * rules.TASK_SWITCH_PENALTY, 2**30)
        counts[rules.notes.stalls] -= cpu.cycles_paid


def take_step(cpu: Record, counts: Array, rules: Record, step: int, occasion: int) -> int:
    """GIVE answers whether the output is dealt with, and FIND whether there is anything to do."""
    if step == GIVE:
        note_output(cpu, counts, rules, widen(cpu.output))
        if not rules.is_fasting and is_sure_to_wait(cpu, counts, rules, occasion):
            return False
    if step in (GIVE, FIND):
        is_found = find_triggered(cpu, counts, rules, occasion, step == GIVE)
        if step == FIND or not is_found:
            return is_found or step == GIVE
        if not rules.is_fasting and must_wait(cpu, counts, rules, occasion):
            return False
    _react(cpu, counts, rules, occasion)
    return True
