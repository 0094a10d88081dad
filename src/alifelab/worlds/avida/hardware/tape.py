"""An organism's memory: one byte a site, holding an instruction's letter and two flags.

Tapes are worked eight sites at a time, so each has SLACK bytes after those in use. With more
than MAX_NARROW instructions a tape is **wide**: a site is a byte of letter, and a byte of flags.
The CPU's code then sees it as 16-bit numbers. A genome is always a byte a site, without flags.
"""

import numpy as np

from alifelab.core.kernels import Array, Record, inline, widen
from alifelab.core.machine import WORD, count_ones, item_size, lowest_bit, set_word, word_at

LETTER = 0x3F
COPIED = 0x40
EXECUTED = 0x80
NO_LETTER = LETTER
SLACK = 2 * WORD

EVERY_SITE = 0x0101010101010101
LETTERS = LETTER * EVERY_SITE
COPIED_FLAGS = COPIED * EVERY_SITE
EXECUTED_FLAGS = ~(LETTERS | COPIED_FLAGS)


def letters_of(tapes: Array, *, wide: bool) -> Array:
    return tapes[..., ::2] if wide else tapes & LETTER


def flags_of(tapes: Array, *, wide: bool) -> Array:
    return tapes[..., 1::2] if wide else tapes


@inline
def is_wide(tape: Array) -> bool:
    return item_size(tape) > 1


@inline
def flags_in(tape: Array, flags: int) -> int:
    return flags << 8 if is_wide(tape) else flags


@inline
def sites_in_use(cpu: Record) -> int:
    """In bytes."""
    return widen(max(cpu.size, cpu.remains_end)) << cpu.is_wide


@inline
def site(tape: Array, position: int) -> int:
    return widen(tape[np.uint64(position)])


@inline
def letter(tape: Array, position: int) -> int:
    return site(tape, position) & (0xFF if is_wide(tape) else LETTER)


@inline
def mark_executed(tape: Array, position: int) -> None:
    tape[np.uint64(position)] |= flags_in(tape, widen(EXECUTED))


@inline
def first_sites(count: int) -> int:
    """Return a word's mask for its first `count` sites."""
    return -1 if count >= WORD else ~(-1 << (8 * count))


@inline
def count_flags(tape: Array, start: int, count: int, flags: int) -> int:
    total = 0
    if is_wide(tape):
        for position in range(start, start + count):
            total += site(tape, position) >> 8 & flags != 0
        return total
    for offset in range(0, count, WORD):
        total += count_ones(word_at(tape, start + offset) & flags & first_sites(count - offset))
    return total


@inline
def copy_letters(target: Array, at: int, source: Array, start: int, count: int) -> None:
    """Copy from a genome, and fill the rest of the last word with zeros."""
    for offset in range(0, count, WORD):
        set_word(target, at + offset, word_at(source, start + offset) & first_sites(count - offset))


@inline
def copy_off_tape(genome: Array, tape: Array, start: int, count: int, wide: bool) -> None:
    """Likewise from a tape's bytes."""
    if wide:
        for position in range(count):
            genome[position] = site(tape, 2 * (start + position))
        set_word(genome, count, 0)
        return
    for offset in range(0, count, WORD):
        letters = word_at(tape, start + offset) & LETTERS
        set_word(genome, offset, letters & first_sites(count - offset))


@inline
def same_letters(one: Array, start: int, other: Array, other_start: int, count: int) -> bool:
    """Of genomes, or of narrow tapes without flags."""
    for offset in range(0, count, WORD):
        difference = word_at(one, start + offset) ^ word_at(other, other_start + offset)
        if difference & first_sites(count - offset):
            return False
    return True


@inline
def holds_genome(tape: Array, genome: Array, count: int) -> bool:
    """Whether a narrow tape begins with it."""
    for offset in range(0, count, WORD):
        difference = word_at(tape, offset) ^ word_at(genome, offset)
        if difference & LETTERS & first_sites(count - offset):
            return False
    return True


@inline
def insert_site(tape: Array, size: int, position: int, new: int) -> None:
    for index in range(size, position, -1):
        tape[np.uint64(index)] = site(tape, index - 1)
    tape[position] = new


@inline
def delete_site(tape: Array, size: int, position: int) -> None:
    for index in range(position, size - 1):
        tape[np.uint64(index)] = site(tape, index + 1)


@inline
def zero_sites(letters: int) -> int:
    """Return a bit in each. Adding 63 carries into bit 6 of every other site."""
    return ~(letters + LETTERS) & COPIED_FLAGS


@inline
def find_pair(tape: Array, start: int, stop: int, before: int, first: int, second: int) -> int:
    """Return the first position from `start` that holds `second` right after `first`, or `stop`.

    `before` is the letter taken to precede `start`. NO_LETTER as `first` matches anything.
    """
    if is_wide(tape):
        for position in range(start, stop):
            if letter(tape, position) == second and first in (NO_LETTER, before):
                return position
            before = letter(tape, position)
        return stop
    first_matters = 0 if first == NO_LETTER else -1
    for position in range(start, stop, WORD):
        letters = word_at(tape, position) & LETTERS
        previous = (letters << 8) | before
        unlike = (letters ^ second * EVERY_SITE) | ((previous ^ first * EVERY_SITE) & first_matters)
        matches = zero_sites(unlike)
        if matches:
            return min(position + (lowest_bit(matches) >> 3), stop)
        before = letters >> 56
    return stop


@inline
def clear_flags(tape: Array, count: int) -> None:
    if is_wide(tape):
        for position in range(count):
            tape[position] = letter(tape, position)
        return
    for offset in range(0, count, WORD):
        set_word(tape, offset, word_at(tape, offset) & LETTERS)
