"""A shortcut: many turns of a plain copy loop at once, with the interpreter's exact result."""

from alifelab.core.kernels import Array, Record, inline, routine, widen
from alifelab.core.machine import WORD, set_word, word_at
from alifelab.worlds.avida.hardware.heads.instructions import H_ALLOC, H_COPY, IF_LABEL, MOV_HEAD
from alifelab.worlds.avida.hardware.heads.labels import (
    FULL_LABEL,
    after_copying,
    from_end,
    read_complement,
)
from alifelab.worlds.avida.hardware.heads.operations import write_copy
from alifelab.worlds.avida.hardware.lifecycle import count_instruction
from alifelab.worlds.avida.hardware.tape import (
    COPIED_FLAGS,
    EXECUTED,
    EXECUTED_FLAGS,
    LETTERS,
    find_pair,
    first_sites,
    flags_in,
    is_wide,
    letter,
    site,
)
from alifelab.worlds.avida.model.cpu import FLOW, IP, NOPS, READ, WRITE

NOT_A_COPY_LOOP = -1


@inline
def _survey_loop(cpu: Record, tape: Array, rules: Record) -> tuple[int, int, int, int]:
    """Follow one turn from the flow head, supposing that its if-label, if it has one, fails.

    Return its cycles, its copies, the label that ends the loop, and its last site. Cycles is
    NOT_A_COPY_LOOP if the turn does anything else, and 0 if it would set an executed flag.
    """
    size, position = widen(cpu.size), widen(cpu.heads[FLOW])
    cycles = copies = exit_label = 0
    flags = flags_in(tape, widen(EXECUTED))
    while position < size:
        opcode = rules.opcodes[letter(tape, position)]
        flags &= site(tape, position)
        cycles += 1
        if opcode == H_COPY:
            copies += 1
        elif opcode == IF_LABEL and exit_label == 0:
            exit_label, length = read_complement(tape, size, position, rules.copied_complements)
            if not 0 < exit_label < FULL_LABEL:
                break
            for offset in range(min(length, rules.MAX_LABEL_EXE_SIZE)):
                flags &= site(tape, position + offset + 1)
            position += length + 1
        elif opcode == MOV_HEAD:
            position += 1
            if position < size and letter(tape, position) < NOPS:
                if rules.plain_opcodes[letter(tape, position)] != IP:
                    break
                flags &= site(tape, position)
            return cycles if flags else 0, copies, exit_label, position
        elif opcode >= NOPS and not (
            opcode == H_ALLOC and rules.REQUIRE_ALLOCATE and cpu.allocated
        ):
            break
        position += 1
    return NOT_A_COPY_LOOP, 0, 0, 0


@inline
def skip_copy_loop(cpu: Record, tape: Array, rules: Record, cycles_left: int) -> int:
    """With the instruction pointer at the flow head, run whole turns in which nothing happens
    but true copying. Return the cycles used, or NOT_A_COPY_LOOP.
    """
    cycles, copies, exit_label, loop_end = _survey_loop(cpu, tape, rules)
    if cycles <= 0 or 0 < exit_label == cpu.copied_label:
        return min(cycles, 0)
    if copies == 0:
        return cycles_left // cycles * cycles
    read, write = widen(cpu.heads[READ]), widen(cpu.heads[WRITE])
    count = min(
        cycles_left // cycles * copies, cpu.true_copies_left, cpu.size - 1 - max(read, write)
    )
    if write > read:  # Not as far as reading its own copies.
        count = min(count, write - read)
    if write <= loop_end and write != read:  # Nor as far as writing over the loop.
        count = min(count, cpu.heads[FLOW] - write)
    if exit_label and count >= copies:
        # The label's last two nops are enough to stop at; the interpreter decides the rest.
        before = from_end(cpu.copied_label, 0)
        first, second = from_end(exit_label, 1), from_end(exit_label, 0)
        count = find_pair(tape, read, read + count, before, first, second) - read
    if count < copies:
        return 0
    turns = count // copies
    count = turns * copies

    last_other = read + count - 1
    while last_other > read and letter(tape, last_other) < NOPS:
        last_other -= 1
    for position in range(last_other, read + count):
        cpu.copied_label = after_copying(cpu.copied_label, letter(tape, position))
    for offset in range(count * is_wide(tape)):
        write_copy(tape, write + offset, letter(tape, read + offset))
    for offset in range(0, 0 if is_wide(tape) else count, WORD):
        old, changed = word_at(tape, write + offset), first_sites(count - offset)
        new = (word_at(tape, read + offset) & LETTERS) | COPIED_FLAGS | (old & EXECUTED_FLAGS)
        set_word(tape, write + offset, (new & changed) | (old & ~changed))
    cpu.heads[READ] += count
    cpu.heads[WRITE] += count
    cpu.true_copies_left -= count
    rules.trace.copies += count
    return turns * cycles


@routine
def count_turns(cpu: Record, tape: Array, counts: Array, rules: Record, skipped: int) -> None:
    """Count the instructions in so many skipped cycles. An h-alloc among them has failed."""
    cycles, position = _survey_loop(cpu, tape, rules)[0], widen(cpu.heads[FLOW])
    for _ in range(cycles):
        which = letter(tape, position)
        opcode = rules.plain_opcodes[which]
        count_instruction(counts, rules, which, skipped // cycles * (opcode != H_ALLOC))
        if opcode == IF_LABEL:
            complements = rules.copied_complements
            position += read_complement(tape, widen(cpu.size), position, complements)[1] + 1
        position += 1
