"""Blocks of many sizes in one array of bytes, for tapes, memos and stretches that were run ahead.

A block is whole cache lines, and is known by the number of its first; 0 is no block. Its first
word is its length in lines. The heap's own first words are how many lines are in use, and then
the first free block of each length.
"""

from alifelab.core.kernels import Array, inline, view
from alifelab.core.machine import CACHE_LINE, WORD, copy_bytes, prefetch, set_word, word_at

NO_BLOCK = 0
_LONGEST = 512  # lines, which hold the longest TransSMT tape with its CPU and counts
_FIRST = (_LONGEST + 1) * WORD // CACHE_LINE + 1
RESERVE = (_FIRST + 16 * _LONGEST) * CACHE_LINE  # More than any one event can take.


def bytes_used(heap: Array) -> int:
    return int(heap[:WORD].view("i8")[0]) * CACHE_LINE


def bytes_in(heap: Array, blocks: Array) -> int:
    return int(heap.view("i8")[:: CACHE_LINE // WORD][blocks[blocks > NO_BLOCK]].sum()) * CACHE_LINE


@inline
def heap_is_short(heap: Array) -> bool:
    return word_at(heap, 0) * CACHE_LINE + RESERVE > len(heap)


@inline
def heap_is_full(heap: Array) -> bool:
    """For an event that may take any number of blocks."""
    return (word_at(heap, 0) + _FIRST + 2 * _LONGEST) * CACHE_LINE > len(heap)


@inline
def take_block(heap: Array, size: int) -> int:
    lines = (size + WORD + CACHE_LINE - 1) // CACHE_LINE
    block = word_at(heap, lines * WORD)
    if block != NO_BLOCK:
        following = word_at(heap, block * CACHE_LINE + WORD)
        set_word(heap, lines * WORD, following)
        prefetch(heap, following * CACHE_LINE, 0)
        return block
    block = _FIRST + word_at(heap, 0)
    set_word(heap, 0, word_at(heap, 0) + lines)
    set_word(heap, block * CACHE_LINE, lines)
    return block


@inline
def free_block(heap: Array, block: int) -> int:
    """Return NO_BLOCK, which may also be given."""
    if block > NO_BLOCK:
        lines = word_at(heap, block * CACHE_LINE)
        set_word(heap, block * CACHE_LINE + WORD, word_at(heap, lines * WORD))
        set_word(heap, lines * WORD, block)
    return NO_BLOCK


@view
def contents(heap: Array, block: int) -> Array:
    start = block * CACHE_LINE
    return heap[start + WORD : start + word_at(heap, start) * CACHE_LINE]


@inline
def move_block(heap: Array, block: int, new_heap: Array) -> int:
    """Return its number in the new heap. NO_BLOCK stays so."""
    if block == NO_BLOCK:
        return NO_BLOCK
    held = contents(heap, block)
    moved = take_block(new_heap, len(held))
    copy_bytes(contents(new_heap, moved), held, len(held))
    return moved
