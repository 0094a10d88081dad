"""Finding organisms by their places and by their ids, without going through all there are.

The **marks** have a bit for each place where somebody may be: for prey and for predators, in order
of rows and in order of columns. Without avatars all count as prey. The **roster** is a hash table
of cells by id. Nothing is done when an organism leaves: whoever reads an entry checks it.
"""

import numpy as np

from alifelab.core.chains import chain, unchain
from alifelab.core.kernels import inline, routine, widen
from alifelab.core.machine import lowest_bit
from alifelab.worlds.avida.access import finder
from alifelab.worlds.avida.features.seeing.state import sight_of
from alifelab.worlds.avida.population.avatars import (
    AS_PREDATOR,
    AS_PREY,
    PREDATOR,
    count_in,
    has_avatars,
    place_in,
)
from alifelab.worlds.avida.population.state import NONE, State

ALONG_ROW, ALONG_COLUMN = range(2)
_numbered, forager = finder("locations"), finder("foraging")


@inline
def organism_id(state: State, cell: int) -> int:
    return widen(_numbered(state, cell).traits.organism_id)


@inline
def target_of(state: State, cell: int) -> int:
    return widen(forager(state, cell).traits.forage_target)


@inline
def is_prey(state: State, cell: int) -> bool:
    return target_of(state, cell) > PREDATOR


@inline
def mark(state: State, place: int, kind: int) -> None:
    marks, width = sight_of(state).marks, state.rules.WORLD_X
    turned = place % width * state.rules.WORLD_Y + place // width
    marks[kind, ALONG_ROW, place >> 6] |= 1 << (place & 63)
    marks[kind, ALONG_COLUMN, turned >> 6] |= 1 << (turned & 63)


@routine
def enrol(state: State, cell: int, number: int) -> None:
    own = sight_of(state)
    if own.is_stale[0]:
        return
    entry = own.roster[cell]
    if entry.bucket != NONE:
        unchain(own.buckets, entry.bucket, own.roster, cell)
    entry.bucket = number & (len(own.buckets) - 1)
    chain(own.buckets, entry.bucket, own.roster, cell)
    if not has_avatars(state.rules):
        mark(state, cell, widen(AS_PREY))


@routine
def _rebuild(state: State) -> None:
    own = sight_of(state)
    own.is_stale[0] = False
    for bucket in range(len(own.buckets)):
        own.buckets[bucket] = NONE
    for cell in range(len(own.roster)):
        own.roster[cell].bucket = NONE
        if state.occupied[cell]:
            enrol(state, cell, organism_id(state, cell))
            if has_avatars(state.rules):
                mark(state, place_in(state, cell), widen(AS_PREY))
                mark(state, place_in(state, cell), widen(AS_PREDATOR))


@inline
def refresh(state: State) -> None:
    """Call it before reading the index."""
    if sight_of(state).is_stale[0]:
        _rebuild(state)


@inline
def cell_with_id(state: State, number: int) -> int:
    """Return NONE if no living organism has it."""
    own = sight_of(state)
    cell = widen(own.buckets[number & (len(own.buckets) - 1)])
    while cell != NONE and not (state.occupied[cell] and organism_id(state, cell) == number):
        cell = widen(own.roster[cell].next)
    return cell


@inline
def _is_wanted(state: State, cell: int, search: int) -> bool:
    """Without avatars, Avida takes a top predator for prey."""
    return search == 0 or (search > 0) == (target_of(state, cell) == PREDATOR)


@inline
def _kinds_sought(state: State, search: int) -> tuple[int, int]:
    """Return masks for the marks of prey, and of predators.

    A search above 0 is for predators, below 0 for prey, and 0 for either.
    """
    return -widen(search <= 0 or not has_avatars(state.rules)), -widen(search >= 0)


@inline
def _first_bit(state: State, axis: int, line: int) -> int:
    return line * (state.rules.WORLD_Y if axis else state.rules.WORLD_X)


@inline
def may_be_marked(state: State, search: int, axis: int, line: int, low: int, high: int) -> bool:
    """A quick test, since most of what is in sight is empty."""
    marks, base = sight_of(state).marks, _first_bit(state, axis, line)
    of_prey, of_predators = _kinds_sought(state, search)
    first, last = np.uint64(base + low >> 6), np.uint64(base + high >> 6)
    prey, predators = marks[AS_PREY, axis], marks[AS_PREDATOR, axis]
    opening = (prey[first] & of_prey | predators[first] & of_predators) & -1 << (base + low & 63)
    closing = (prey[last] & of_prey | predators[last] & of_predators) & ~(-2 << (base + high & 63))
    return bool(opening & closing if first == last else opening | closing or last - first > 1)


@inline
def scan_marks(
    state: State, search: int, axis: int, line: int, low: int, high: int
) -> tuple[int, int, int]:
    """Return how many places of a stretch of a row or column have what is sought, and the ends."""
    marks, width, by_kind = sight_of(state).marks, state.rules.WORLD_X, has_avatars(state.rules)
    base, (of_prey, of_predators) = _first_bit(state, axis, line), _kinds_sought(state, search)
    count = first = last = 0
    for word in range(base + low >> 6, (base + high >> 6) + 1):
        bits = marks[AS_PREY, axis, word] & of_prey | marks[AS_PREDATOR, axis, word] & of_predators
        bits &= -1 << max(base + low - 64 * word, 0)
        while bits and 64 * word + lowest_bit(bits) <= base + high:
            bit, at = bits & -bits, 64 * word + lowest_bit(bits) - base
            place, bits = at * width + line if axis else base + at, bits ^ bit
            prey = count_in(state, place, AS_PREY) if by_kind else widen(state.occupied[place])
            predators = count_in(state, place, AS_PREDATOR) if by_kind else 0
            marks[AS_PREY, axis, word] &= ~(bit * (prey == 0))
            marks[AS_PREDATOR, axis, word] &= ~(bit * (predators == 0))
            if (prey & of_prey or predators & of_predators) and (
                by_kind or _is_wanted(state, place, search)
            ):
                count, first, last = count + 1, first if count else at, at
    return count, first, last
