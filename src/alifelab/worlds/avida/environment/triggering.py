"""Which elaborate reactions an output triggers: grading its tasks, and checking requisites.

elaborate.py then runs them.
"""

import numpy as np

from alifelab.core.kernels import Array, Record, call_at, call_for_float, inline, subroutine, widen
from alifelab.core.machine import lowest_bit
from alifelab.worlds.avida.environment.arithmetic import OPERANDS, computes, fits
from alifelab.worlds.avida.environment.inputs import input_at
from alifelab.worlds.avida.environment.notes import (
    SERIES_COLUMNS,
    add_output,
    real_at,
)
from alifelab.worlds.avida.environment.rewards import (
    ON_DIVIDE,
    ON_PARASITE_OUTPUT,
    is_allowed,
    meets_any,
    note_inputs,
    truth_table,
)
from alifelab.worlds.avida.environment.tasks import (
    NOT_LOGIC,
)
from alifelab.worlds.avida.model.cpu import INPUTS


@inline
def note_output(cpu: Record, counts: Array, rules: Record, output: int) -> None:
    add_output(cpu, counts, rules, output)
    note_inputs(cpu)
    counts[rules.notes.register] = 0


@inline
def avidas_table(rules: Record, output: int, inputs: tuple[int, int, int], read: int) -> int:
    """Where the inputs lack a combination of bits, Avida counts -1 for it."""
    table = truth_table(output, inputs, read)
    if table == NOT_LOGIC or not rules.has_odd_inputs:
        return table
    lacking = 255 - truth_table(widen(-1), inputs, read)
    return NOT_LOGIC if table < lacking else table - lacking


@inline
def begin_attempt(cpu: Record, counts: Array, rules: Record, occasion: int) -> None:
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
def series_column(counts: Array, rules: Record, task: int) -> int:
    return len(counts) + rules.notes.series + SERIES_COLUMNS * task


@inline
def _grade(cpu: Record, counts: Array, rules: Record, number: int) -> float:
    """For a task that is not logic."""
    task, attempt, output = rules.tasks[number], rules.attempt, widen(cpu.output)
    if task.is_series:
        column = series_column(counts, rules, number)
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
def only_counts(rules: Record, occasion: int) -> bool:
    return occasion == ON_PARASITE_OUTPUT and rules.parasites_skip_reactions


@inline
def task_probability(cpu: Record, counts: Array, rules: Record, reaction: Record) -> float:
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
    if not may_react(cpu, counts, rules, number, occasion):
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
        if is_barred and task.grader and not only_counts(rules, occasion):
            return False
        if task.judge:
            extra.quality = (
                0.0 if is_barred else _judge(cpu, counts, rules, number, occasion, is_ahead)
            )
        else:
            extra.quality = _grade(cpu, counts, rules, widen(rules.reactions[number].task))
    extra.value = attempt.value
    extra.continues = task.is_series and cpu.output == attempt.next_in_series
    extra.is_forced = extra.credits_genotype and task_probability(cpu, counts, rules, number) > 0
    return bool(extra.quality != 0 or extra.continues or extra.is_forced)


@inline
def find_triggered(
    cpu: Record, counts: Array, rules: Record, occasion: int, is_ahead: bool
) -> bool:
    """List the reactions whose tasks are done, each with its quality and value."""
    begin_attempt(cpu, counts, rules, occasion)
    attempt, count = rules.attempt, 0
    latest = attempt.latest[0], attempt.latest[1], attempt.latest[2]
    table = widen(NOT_LOGIC)
    if rules.has_logic_tasks:
        table = avidas_table(rules, widen(cpu.output), latest, min(attempt.held, INPUTS))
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
def is_sure_to_wait(cpu: Record, counts: Array, rules: Record, occasion: int) -> bool:
    """Whether some task is open that can be judged only at the output's true moment."""
    for word in range(rules.reaction_words):
        bits = rules.always_waiting[word]
        while bits:
            number, bits = 64 * word + lowest_bit(bits), bits & (bits - 1)
            if not _is_barred(counts, rules, number, occasion) and may_react(
                cpu, counts, rules, number, occasion
            ):
                return True
    return False


@inline
def has_contexts(rules: Record) -> bool:
    return bool(rules.notes.contexts != rules.notes.probabilities)


@inline
def context_column(counts: Array, rules: Record) -> int:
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
    if not has_contexts(rules):
        return True
    own, extra = counts[context_column(counts, rules) :], rules.extras[number]
    return meets_any(cpu, own, rules, number, occasion, extra.first_context, extra.end_context)


@inline
def may_react(cpu: Record, counts: Array, rules: Record, number: int, occasion: int) -> bool:
    if only_counts(rules, occasion):
        return True
    if rules.reactions[number].is_unconditional and not has_contexts(rules):
        return occasion != ON_DIVIDE
    return _meets_requisites(cpu, counts, rules, number, occasion)


@inline
def must_wait(cpu: Record, counts: Array, rules: Record, occasion: int) -> bool:
    shared, allowed = rules.always_waits, False
    for number in rules.triggered_numbers[: rules.triggered_count]:
        shared |= rules.reactions[number].is_shared
    for number in rules.triggered_numbers[: rules.triggered_count * shared]:
        allowed |= may_react(cpu, counts, rules, number, occasion)
    return allowed
