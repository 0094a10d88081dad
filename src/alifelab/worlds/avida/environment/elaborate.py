"""Reactions with all that Avida allows: qualities, side effects, and costs of switching tasks.

rewards.py is the same for the everyday kind, and calls this by its address where it is needed.
"""

import math

import numpy as np

from alifelab.core.kernels import Array, Record, call_at, call_for_float, inline, subroutine, widen
from alifelab.core.machine import lowest_bit
from alifelab.core.streams import uniform
from alifelab.worlds.avida.environment.arithmetic import OPERANDS, computes, fits
from alifelab.worlds.avida.environment.definitions import (
    BY_FREQUENCY,
    BY_QUALITY,
    IF_ALWAYS,
)
from alifelab.worlds.avida.environment.inputs import input_at
from alifelab.worlds.avida.environment.notes import (
    CENTRIFUGE,
    LEARNING,
    PERFORMANCE_REALS,
    RETOOLING,
    SERIES_COLUMNS,
    add_output,
    add_real,
    last_reaction,
    real_at,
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
    ON_PARASITE_OUTPUT,
    POWER,
    consume,
    is_allowed,
    meets_any,
    note_inputs,
    truth_table,
)
from alifelab.worlds.avida.environment.stores import count_internal_task, draw_on_bin, settle_bins
from alifelab.worlds.avida.environment.tasks import (
    ABOVE_LEVEL,
    BELOW_LEVEL,
    NOT_LOGIC,
    OF_RICHEST,
    PHEROMONE_LEVEL,
)
from alifelab.worlds.avida.model.cpu import INPUTS, age_of
from alifelab.worlds.avida.population.feeding import scavenge


@inline
def _avidas_table(rules: Record, output: int, inputs: tuple[int, int, int], read: int) -> int:
    """Where the inputs lack a combination of bits, Avida counts -1 for it."""
    table = truth_table(output, inputs, read)
    if table == NOT_LOGIC or not rules.has_odd_inputs:
        return table
    lacking = 255 - truth_table(widen(-1), inputs, read)
    return NOT_LOGIC if table < lacking else table - lacking


@inline
def _begin_attempt(cpu: Record, counts: Array, rules: Record, occasion: int) -> None:
    attempt, room = rules.attempt, rules.notes.end - rules.notes.outputs
    inputs = cpu.recent_inputs[:] if occasion == ON_DIVIDE else cpu.inputs_at_output[:]
    attempt.held = cpu.inputs_read if occasion == ON_DIVIDE else cpu.inputs_at_output[INPUTS]
    attempt.cell, attempt.value = cpu.cell, 0.0
    attempt.stored = min(max(counts[rules.notes.stored], 0), room)
    for index in range(INPUTS):
        attempt.latest[index], attempt.given[index] = inputs[index], cpu.inputs[index]
    # An output that has waited may have been followed by an input.
    count, newest = rules.input_count, cpu.next_input - 1 - (inputs[0] != cpu.recent_inputs[0])
    for index in range(INPUTS, count):
        attempt.given[index] = input_at(cpu, index)
        attempt.latest[index] = input_at(cpu, (newest - index) % count)


@subroutine
def _computes_from_many(task: Record, output: int, attempt: Record) -> bool:
    held, inputs, operands = attempt.held, attempt.latest, OPERANDS[task.formula]
    for x in range(held):
        for y in range(held if operands > 1 else 1):
            for z in range(held if operands > 2 else 1):
                are_apart = (operands < 2 or x != y) and (operands < 3 or (z != x and z != y))
                if task.takes_in_order:
                    are_apart = y == x + 1 and z == x + 2
                if are_apart and fits(task.formula, output, inputs[x], inputs[y], inputs[z]):
                    return True
    return False


@inline
def _series_column(counts: Array, rules: Record, task: int) -> int:
    return len(counts) + rules.notes.series + SERIES_COLUMNS * task


@inline
def _grade(cpu: Record, counts: Array, rules: Record, number: int) -> float:
    """For a task that is not logic."""
    task, attempt, output = rules.tasks[number], rules.attempt, widen(cpu.output)
    if task.is_series:
        column = _series_column(counts, rules, number)
        attempt.next_in_series = np.int32(counts[column] + counts[column + 1] + 1)
        attempt.series_length = counts[column + 2]
    if task.grader:
        outputs = counts[len(counts) + rules.notes.outputs : len(counts) + rules.notes.end]
        return call_for_float(task.grader, task, outputs, attempt)
    if task.address:
        inputs = attempt.latest[: min(attempt.held, INPUTS)]
        return 1.0 if call_at(task.address, output, inputs) else 0.0
    if attempt.held > INPUTS:
        return 1.0 * _computes_from_many(task, output, attempt)
    latest = attempt.latest[0], attempt.latest[1], attempt.latest[2]
    return 1.0 * computes(task.formula, output, latest, attempt.held)


@inline
def _only_counts(rules: Record, occasion: int) -> bool:
    return occasion == ON_PARASITE_OUTPUT and rules.parasites_skip_reactions


@inline
def _probability(cpu: Record, counts: Array, rules: Record, reaction: Record) -> float:
    """How often its genotype performs the task. The test CPU is not told."""
    if cpu.cell < 0 or not rules.extras[reaction].rewards_plasticity:
        return -1.0
    return real_at(counts, rules.notes.probabilities, widen(rules.reactions[reaction].task))


@inline
def _judge(
    cpu: Record, counts: Array, rules: Record, number: int, occasion: int, is_ahead: bool
) -> float:
    """For a feature's task. One that must wait for its true moment counts as done until then."""
    task = widen(rules.reactions[number].task)
    if not _may_react(cpu, counts, rules, number, occasion):
        return 0.0
    if is_ahead and rules.tasks[task].waits:
        return 1.0
    return call_for_float(rules.tasks[task].judge, cpu, counts, rules, task)


@inline
def _is_barred(counts: Array, rules: Record, number: int, occasion: int) -> bool:
    extra, task = rules.extras[number], rules.reactions[number].task
    return bool(counts[np.uint32(task)] >= extra.most_count or not extra.occasions >> occasion & 1)


@inline
def _try_reaction(
    cpu: Record, counts: Array, rules: Record, number: int, occasion: int, is_ahead: bool
) -> bool:
    """Give it its quality and value, and say if it is triggered. A logic task's quality is set."""
    extra, attempt = rules.extras[number], rules.attempt
    task = rules.tasks[np.uint32(rules.reactions[number].task)]
    if not task.is_logic:
        # Grading is dear, and most reactions are soon used up for the gestation.
        is_barred = _is_barred(counts, rules, number, occasion)
        if is_barred and task.grader and not _only_counts(rules, occasion):
            return False
        if task.judge:
            extra.quality = (
                0.0 if is_barred else _judge(cpu, counts, rules, number, occasion, is_ahead)
            )
        else:
            extra.quality = _grade(cpu, counts, rules, widen(rules.reactions[number].task))
    extra.value = attempt.value
    extra.continues = task.is_series and cpu.output == attempt.next_in_series
    extra.is_forced = extra.credits_genotype and _probability(cpu, counts, rules, number) > 0
    return bool(extra.quality != 0 or extra.continues or extra.is_forced)


@inline
def _find(cpu: Record, counts: Array, rules: Record, occasion: int, is_ahead: bool) -> bool:
    """List the reactions whose tasks are done, each with its quality and value."""
    _begin_attempt(cpu, counts, rules, occasion)
    attempt, count = rules.attempt, 0
    latest = attempt.latest[0], attempt.latest[1], attempt.latest[2]
    table = widen(NOT_LOGIC)
    if rules.has_logic_tasks:
        table = _avidas_table(rules, widen(cpu.output), latest, min(attempt.held, INPUTS))
    selected = call_at(rules.selector, cpu, rules, 0) if rules.selector else 0
    for word in range(rules.reaction_words):
        done = rules.reactions_of_table[table, word]
        bits = done | rules.always_tried[word]
        while bits:
            bit, bits = lowest_bit(bits), bits & (bits - 1)
            number = 64 * word + bit
            task = rules.tasks[np.uint32(rules.reactions[number].task)]
            if task.is_selective and task.wholes[0] != selected:
                continue
            rules.extras[number].quality = done >> bit & 1
            if _try_reaction(cpu, counts, rules, number, occasion, is_ahead):
                rules.triggered_numbers[count], count = number, count + 1
    rules.triggered_count = count
    return count > 0


@inline
def _is_sure_to_wait(cpu: Record, counts: Array, rules: Record, occasion: int) -> bool:
    """Whether some task is open that can be judged only at the output's true moment."""
    for word in range(rules.reaction_words):
        bits = rules.always_waiting[word]
        while bits:
            number, bits = 64 * word + lowest_bit(bits), bits & (bits - 1)
            if not _is_barred(counts, rules, number, occasion) and _may_react(
                cpu, counts, rules, number, occasion
            ):
                return True
    return False


@inline
def _has_contexts(rules: Record) -> bool:
    return bool(rules.notes.contexts != rules.notes.probabilities)


@inline
def _context(counts: Array, rules: Record) -> int:
    """Return the first column of the thread's own counts."""
    size = rules.task_count + rules.reaction_count
    threads = (rules.notes.probabilities - rules.notes.contexts) // size
    return len(counts) + rules.notes.contexts + size * (counts[rules.notes.thread] % threads)


@subroutine
def _meets_requisites(
    cpu: Record, counts: Array, rules: Record, number: int, occasion: int
) -> bool:
    if not is_allowed(cpu, counts, rules, number, occasion):
        return False
    if not _has_contexts(rules):
        return True
    own, extra = counts[_context(counts, rules) :], rules.extras[number]
    return meets_any(cpu, own, rules, number, occasion, extra.first_context, extra.end_context)


@inline
def _may_react(cpu: Record, counts: Array, rules: Record, number: int, occasion: int) -> bool:
    if _only_counts(rules, occasion):
        return True
    if rules.reactions[number].is_unconditional and not _has_contexts(rules):
        return occasion != ON_DIVIDE
    return _meets_requisites(cpu, counts, rules, number, occasion)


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
    probability = _probability(cpu, counts, rules, number)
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
    own = counts[_context(counts, rules) :]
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
        if not _may_react(cpu, counts, rules, number, occasion):
            continue
        if extra.continues:
            column = _series_column(counts, rules, task)
            counts[column], counts[column + 1] = counts[column + 1] + 1, cpu.output - 1
            counts[column + 2] += 1
        extra.quality *= _suits_resources(rules, rules.tasks[task])
        if extra.quality == 0 and not extra.is_forced:
            continue
        if not rules.tasks[task].done_by:
            _list_task(rules, task)
        rules.tasks[task].done_by = number + 1
        may_earn = not (rules.is_fasting or _only_counts(rules, occasion))
        if may_earn and _run_processes(cpu, counts, rules, number):
            counts[rules.task_count + number] += 1
            extra.has_reacted = True
            penalties += _note_switch(cpu, counts, rules, number)
    if not yields.task_count:
        return
    _count_tasks(counts, rules)
    if rules.notes.performances != rules.notes.last_reaction:
        _add_performances(cpu, counts, rules)
    if _has_contexts(rules):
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


@inline
def _must_wait(cpu: Record, counts: Array, rules: Record, occasion: int) -> bool:
    shared, allowed = rules.always_waits, False
    for number in rules.triggered_numbers[: rules.triggered_count]:
        shared |= rules.reactions[number].is_shared
    for number in rules.triggered_numbers[: rules.triggered_count * shared]:
        allowed |= _may_react(cpu, counts, rules, number, occasion)
    return allowed


def take_step(cpu: Record, counts: Array, rules: Record, step: int, occasion: int) -> int:
    """GIVE answers whether the output is dealt with, and FIND whether there is anything to do."""
    if step == GIVE:
        add_output(cpu, counts, rules, widen(cpu.output))
        note_inputs(cpu)
        counts[rules.notes.register] = 0
        if not rules.is_fasting and _is_sure_to_wait(cpu, counts, rules, occasion):
            return False
    if step in (GIVE, FIND):
        is_found = _find(cpu, counts, rules, occasion, step == GIVE)
        if step == FIND or not is_found:
            return is_found or step == GIVE
        if not rules.is_fasting and _must_wait(cpu, counts, rules, occasion):
            return False
    _react(cpu, counts, rules, occasion)
    return True
