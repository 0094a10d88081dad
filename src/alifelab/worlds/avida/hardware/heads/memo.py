"""A shortcut: a genotype's remembered gestation, with the interpreter's exact result.

A memo is made when a gestation leaves the parent as it began, and a repro or its last copies make
the offspring. It serves any organism whose inputs steer it the same way and earn the same rewards.
As bytes, it is a MEMO, the operations and outputs that check this, the counts, and any list
for a queue of outputs. The queue then gives the bonus, and the counts of tasks and reactions.
"""

import numpy as np

from alifelab.core.kernels import Array, Record, inline, routine, view, widen
from alifelab.core.machine import WORD, copy_bytes, copy_record, record_in, word_at
from alifelab.worlds.avida.environment.listing import LISTED
from alifelab.worlds.avida.hardware.heads.dataflow import TRACE, needed_operations
from alifelab.worlds.avida.hardware.heads.dividing import least_executed, mutates_parent
from alifelab.worlds.avida.hardware.heads.extension import TO_BEGIN, extended
from alifelab.worlds.avida.hardware.heads.formulas import (
    MAX_OPERATIONS,
    PLACES,
    check_output,
    operands,
    set_inputs,
    work_out,
)
from alifelab.worlds.avida.hardware.heads.operations import take_input
from alifelab.worlds.avida.hardware.lifecycle import base_merit
from alifelab.worlds.avida.hardware.mutation import SUBSTITUTION, miscopy
from alifelab.worlds.avida.hardware.tape import SLACK, copy_letters, holds_genome
from alifelab.worlds.avida.model.cpu import AX, CPU, DIVIDED, MAX_GENOME, REPRODUCED

MEMO = np.dtype(
    [
        ("bonus", "f8"),
        ("last_output", "i8"),
        *((name, "i2") for name in ("cycles", "copies", "size", "executed_size")),
        ("offspring_size", "i2"),  # 0 for a repro.
        ("queued", "i2"),  # The length of its list of outputs, if any has to wait for resources.
        *((name, "u1") for name in ("operations", "outputs", "inputs_taken", "variant")),
        # Before and after. A CPU that begins with either ends with the second.
        ("matings", "u1", 2),
    ],
    align=True,
)
_HEAD, _LISTED_SIZE = MEMO.itemsize, LISTED.itemsize

# Working space, in the rules.
MEMO_FIELDS = [
    ("draft", MEMO), ("values", "i4", PLACES), ("trace", TRACE), ("spare_cpu", CPU),
    ("spare_genome", "u1", MAX_GENOME + SLACK),
]  # fmt: skip

UNFIT, NOT_THIS_TIME = -1, 0


@inline
def _counts_place(memo: Record) -> int:
    return _HEAD + WORD * (widen(memo.operations) + widen(memo.outputs))


@inline
def _copy_offspring(memo: Record, cpu: Record, genome: Array, rules: Record, into: Array) -> bool:
    """Make a gestation's copies. Say if they suffer only substitutions, which alone are made."""
    left, drawn = widen(memo.offspring_size), 0
    copy_letters(into, 0, genome, cpu.size - left, left)
    cpu.true_copies_left -= memo.copies - left
    while cpu.true_copies_left < left:
        left -= cpu.true_copies_left + 1
        drawn |= miscopy(cpu, into, rules, memo.offspring_size - left - 1, SUBSTITUTION, 1.0)
    cpu.true_copies_left -= left
    return drawn <= SUBSTITUTION


@routine
def _rehearse_copies(memo: Record, cpu: Record, genome: Array, rules: Record) -> bool:
    copy_record(rules.spare_cpu, cpu)
    return _copy_offspring(memo, rules.spare_cpu, genome, rules, rules.spare_genome)


@inline
def _spares_parent(memo: Record, cpu: Record) -> bool:
    """Whether no copy before those that make the offspring is mutated."""
    return bool(cpu.true_copies_left >= memo.copies - memo.offspring_size)


@inline
def _spared(memo: Record, cpu: Record, genome: Array, rules: Record) -> bool:
    """Whether the only copy mutations to come are substitutions in the offspring."""
    return _spares_parent(memo, cpu) and (
        rules.rate_sets[cpu.rates].only_substitutes
        or cpu.true_copies_left >= memo.copies
        or _rehearse_copies(memo, cpu, genome, rules)
    )


@routine
def _begins_oddly(cpu: Record, rules: Record, cycles: int) -> bool:
    """Even a repro that fails mutates the parent, and the extended CPU has more to differ in."""
    whole = extended(cpu)
    return mutates_parent(cpu, rules) or (
        rules.is_extended
        and (whole.stage != TO_BEGIN or whole.stall > 0 or whole.age_limit <= cycles)
    )


@inline
def _ends_oddly(ended: Record, rules: Record) -> bool:
    """Whether an implicit repro could follow the divide, in the same cycle."""
    is_bidden = rules.is_extended and not extended(ended).divides_unbidden
    return is_bidden and least_executed(ended, rules) == 0


@inline
def draft_memo(
    cpu: Record, genome: Array, ended: Record, tape: Array, counts: Array, rules: Record,
    outcome: int,
) -> int:  # fmt: skip
    """Draft the gestation that the interpreter has just traced, from `cpu` to `ended` and `tape`.

    Return the memo's length in bytes, UNFIT or NOT_THIS_TIME.
    """
    draft, trace, size = rules.draft, rules.trace, widen(cpu.size)
    if rules.may_begin_oddly and _begins_oddly(cpu, rules, ended.time_used):
        return NOT_THIS_TIME
    if not trace.is_whole or _ends_oddly(ended, rules):
        return UNFIT
    draft.copies, draft.offspring_size = trace.copies, ended.offspring_size * (outcome == DIVIDED)
    if trace.mutations > SUBSTITUTION or not _spares_parent(draft, cpu):
        return NOT_THIS_TIME
    if not (
        draft.offspring_size <= min(trace.copies - trace.copies_seen, size)
        and (ended.offspring_start if outcome == DIVIDED else ended.size) == size
        and holds_genome(tape, genome, size)
    ):
        return UNFIT
    draft.operations, draft.outputs = needed_operations(trace), trace.output_count
    draft.inputs_taken, draft.last_output = trace.inputs_taken, trace.last_output
    draft.bonus, draft.cycles, draft.size = ended.bonus, ended.time_used, ended.size
    draft.executed_size, draft.variant = ended.executed_size, ended.divide_variant
    draft.matings[0], draft.matings[1] = cpu.mating, ended.mating
    draft.queued = rules.queued_count
    return _counts_place(draft) + counts.nbytes + widen(draft.queued) * _LISTED_SIZE


@inline
def write_memo(block: Array, counts: Array, rules: Record) -> None:
    draft = rules.draft
    copy_record(record_in(block, 0, draft), draft)
    outputs = _HEAD + WORD * widen(draft.operations)
    end = outputs + WORD * widen(draft.outputs)
    operations = rules.trace.operations[MAX_OPERATIONS - draft.operations :]
    copy_bytes(block[_HEAD:], operations, outputs - _HEAD)
    copy_bytes(block[outputs:], rules.trace.outputs, end - outputs)
    copy_bytes(block[end:], counts, counts.nbytes)
    if draft.queued:
        copy_bytes(block[end + counts.nbytes :], rules.listed, draft.queued * _LISTED_SIZE)


@view
def memo_in(block: Array, rules: Record) -> Record:
    return record_in(block, 0, rules.draft)


@view
def outputs_in(block: Array, counts: Array, rules: Record) -> Array:
    return block[_counts_place(memo_in(block, rules)) + counts.nbytes :]


@inline
def outcome_of(memo: Record) -> int:
    return DIVIDED if memo.offspring_size else REPRODUCED


@inline
def check_memo(
    block: Array, cpu: Record, genome: Array, rules: Record, cycles: int
) -> tuple[bool, int]:
    """Say whether a CPU that is starting on the genome would do the same within `cycles`.

    If so, also return its last output.
    """
    memo = memo_in(block, rules)
    if not (
        memo.cycles <= min(cycles, cpu.lifespan)
        and cpu.fertile
        and cpu.mating in (memo.matings[0], memo.matings[1])
        and base_merit(cpu, rules) > 0
        and _spared(memo, cpu, genome, rules)
        and not (rules.may_begin_oddly and _begins_oddly(cpu, rules, widen(memo.cycles)))
    ):
        return False, 0
    set_inputs(rules, cpu)
    outputs, strays = _HEAD + WORD * widen(memo.operations), 0
    for offset in range(_HEAD, outputs, WORD):
        strays |= work_out(rules, word_at(block, offset))
    for offset in range(outputs, outputs + WORD * widen(memo.outputs), WORD):
        strays |= check_output(rules, cpu, word_at(block, offset))
    output = operands(rules, memo.last_output)[0] if memo.inputs_taken else widen(cpu.output)
    return strays == 0, output


@inline
def follow_memo(
    block: Array, cpu: Record, genome: Array, counts: Array, rules: Record, offspring: Array
) -> None:
    """Bring a CPU to its divide, but for its output and for what dividing resets.

    So a hook on a divide cannot read its heads, registers or flags, unless it turns memos off.
    """
    memo, size = memo_in(block, rules), widen(cpu.size)
    copy_record(rules.spare_cpu, cpu)
    cpu.time_used, cpu.mating = memo.cycles, memo.matings[1]
    cpu.executed_size, cpu.offspring_start = memo.executed_size, size
    cpu.offspring_size = cpu.offspring_copied_size = memo.offspring_size or cpu.genome_size
    cpu.divide_variant = memo.variant
    for _ in range(memo.inputs_taken):
        take_input(cpu, rules, widen(AX))
    earned = rules.task_count + rules.reaction_count if memo.queued else 0
    place, rest = _counts_place(memo) + earned * counts.itemsize, counts[earned:]
    copy_bytes(rest, block[place:], rest.nbytes)
    cpu.bonus = cpu.bonus if memo.queued else memo.bonus
    _copy_offspring(memo, cpu, genome, rules, offspring)


@inline
def retract_memo(block: Array, cpu: Record, counts: Array, rules: Record) -> None:
    """Undo the latest `follow_memo`, as far as a replay needs."""
    copy_record(cpu, rules.spare_cpu)
    for column in range(0 if memo_in(block, rules).queued else len(counts)):
        counts[column] = 0
