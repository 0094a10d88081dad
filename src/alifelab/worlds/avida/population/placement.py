"""Who neighbours whom, and which cell an offspring takes."""

import math

import numpy as np

from alifelab.core.kernels import Array, Record, inline, widen
from alifelab.core.streams import below
from alifelab.worlds.avida.config import Config
from alifelab.worlds.avida.population.state import NONE, State

ANY_NEIGHBOUR, OLDEST_NEIGHBOUR, AGE_OVER_MERIT, EMPTY_NEIGHBOUR, ANYWHERE, OLDEST_OF_ALL = range(6)
BOUNDED = 1
# A cell first faces west, and turns anticlockwise.
COMPASS = ((-1, 0), (-1, 1), (0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1))


def neighbour_table(config: Config) -> Array:
    cells = np.arange(config.cells, dtype=np.int32).reshape(config.WORLD_Y, config.WORLD_X)
    if config.WORLD_GEOMETRY == BOUNDED:
        padded = np.pad(cells, 1, constant_values=NONE)
    else:
        padded = np.pad(cells, 1, mode="wrap")
    around = [padded[1 + dy :, 1 + dx :][: config.WORLD_Y, : config.WORLD_X] for dx, dy in COMPASS]
    return np.stack(around, axis=-1).reshape(config.cells, len(COMPASS))


@inline
def _claim(clock: Record, rules: Record, organism: Record) -> float:
    """Say how strongly an offspring is drawn to a cell; it takes one of the strongest."""
    if organism.genotype == NONE:
        return math.inf if rules.PREFER_EMPTY or rules.BIRTH_METHOD != ANY_NEIGHBOUR else 0.0
    if rules.BIRTH_METHOD == ANY_NEIGHBOUR:
        return 0.0
    if rules.BIRTH_METHOD == EMPTY_NEIGHBOUR:
        return -math.inf
    age = float(clock.tick - organism.born)
    by_merit = rules.BIRTH_METHOD == AGE_OVER_MERIT and organism.merit > 0
    return age / organism.merit if by_merit else age


@inline
def _choose_nearby(state: State, parent: int) -> int:
    clock, rules = state.clock, state.rules
    if rules.BIRTH_METHOD == EMPTY_NEIGHBOUR and not rules.PREFER_EMPTY:
        return parent
    # The candidates' directions, four bits each; the one past the compass is the parent.
    strongest, candidates, count = 0.0, 0, 0
    for direction in range(len(COMPASS) + rules.ALLOW_PARENT):
        cell = widen(state.neighbours[parent, direction]) if direction < len(COMPASS) else parent
        if cell != NONE:
            claim = _claim(clock, rules, state.organisms[cell])
            if claim > strongest:
                strongest, candidates, count = claim, 0, 0
            if claim == strongest:
                candidates, count = candidates << 4 | direction, count + 1
    if count == 0:
        return parent
    direction = candidates >> (4 * below(clock, count)) & 15
    return widen(state.neighbours[parent, direction]) if direction < len(COMPASS) else parent


@inline
def _choose_anywhere(state: State, parent: int) -> int:
    clock, cells = state.clock, len(state.organisms)
    if state.rules.PREFER_EMPTY and clock.living < cells:
        return widen(state.vacancies[below(clock, cells - clock.living)])
    if state.rules.PREFER_EMPTY or state.rules.ALLOW_PARENT:
        return below(clock, cells)
    return (parent + 1 + below(clock, cells - 1)) % cells


@inline
def _pop_eldest(clock: Record, eldest: Array, otherwise: int) -> int:
    while clock.eldest_first < clock.eldest_end:
        cell = widen(eldest[clock.eldest_first % len(eldest)])
        clock.eldest_first += 1
        if cell != NONE:
            return cell
    return otherwise


@inline
def push_youngest(clock: Record, eldest: Array, organism: Record, cell: int) -> None:
    organism.eldest_entry = clock.eldest_end
    eldest[clock.eldest_end % len(eldest)] = cell
    clock.eldest_end += 1


@inline
def _choose_eldest(state: State, parent: int) -> int:
    clock, eldest = state.clock, state.eldest
    cell = _pop_eldest(clock, eldest, parent)
    if cell == parent and not state.rules.ALLOW_PARENT:
        entry = clock.eldest_first - 1
        cell = _pop_eldest(clock, eldest, parent)
        clock.eldest_first -= 1
        eldest[clock.eldest_first % len(eldest)] = parent
        if state.organisms[parent].eldest_entry == entry:
            state.organisms[parent].eldest_entry = clock.eldest_first
    return cell


@inline
def choose_cell(state: State, parent: int) -> int:
    """Return the cell for an offspring, or NONE if only its parent's would do and may not."""
    if state.rules.BIRTH_METHOD == ANYWHERE:
        cell = _choose_anywhere(state, parent)
    elif state.rules.BIRTH_METHOD == OLDEST_OF_ALL:
        cell = _choose_eldest(state, parent)
    else:
        cell = _choose_nearby(state, parent)
        for direction in range(len(COMPASS)):
            if state.neighbours[cell, direction] == parent:
                state.organisms[cell].facing = direction
    return NONE if cell == parent and not state.rules.ALLOW_PARENT else cell
