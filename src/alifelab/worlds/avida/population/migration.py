"""Where an offspring goes, as far as demes decide it."""

from alifelab.core.kernels import Record, inline, widen
from alifelab.core.streams import below, chance, uniform
from alifelab.worlds.avida.population.demes import check_due
from alifelab.worlds.avida.population.placement import (
    ANYWHERE_IN_DEME,
    CLIQUE,
    COMPASS,
    DISPERSAL,
    EMPTY_NEIGHBOUR,
    any_other,
)
from alifelab.worlds.avida.population.state import NONE, Demes, State

UNDECIDED = -2
NEIGHBOURING, PREVIOUS, BY_MATRIX = 1, 2, 4


@inline
def _by_matrix(clock: Record, demes: Demes, home: int) -> int:
    sums = demes.routes[home]
    draw, low, high = uniform(clock) * sums[len(sums) - 1], 0, len(sums) - 1
    while low < high:
        middle = (low + high) >> 1
        low, high = (low, middle) if draw < sums[middle] else (middle + 1, high)
    demes.migrations[home, low] += 1
    return low


@inline
def _destination(state: State, home: int) -> int:
    clock, rules, count = state.clock, state.rules, len(state.demes.records)
    if rules.DEMES_MIGRATION_METHOD == NEIGHBOURING:
        across, (right, down) = rules.DEMES_NUM_X, COMPASS[below(clock, len(COMPASS))]
        return (home + right) % across + (home // across + down) % (count // across) * across
    if rules.DEMES_MIGRATION_METHOD == PREVIOUS:
        return (home - 1) % count
    if rules.DEMES_MIGRATION_METHOD == BY_MATRIX:
        return _by_matrix(clock, state.demes, home)
    return any_other(clock, count, home)


@inline
def _seeks_vacancy(state: State, deme: int) -> bool:
    return (
        state.rules.PREFER_EMPTY != 0 and state.demes.records[deme].living < state.rules.deme_size
    )


@inline
def _anywhere_in(state: State, deme: int, parent: int) -> int:
    """Return NONE if only the parent's cell would do, and may not."""
    size, only_empty = state.rules.deme_size, _seeks_vacancy(state, deme)
    while True:
        cell = deme * size + below(state.clock, size)
        if only_empty:
            if state.organisms[cell].genotype == NONE:
                return cell
        elif cell != parent or state.rules.ALLOW_PARENT:
            return cell
        elif size == 1:
            return NONE


@inline
def choose_by_deme(state: State, parent: int) -> tuple[int, bool]:
    """Count a birth. Return its cell, NONE or UNDECIDED, and whether it migrates."""
    clock, rules, demes = state.clock, state.rules, state.demes
    size, method = rules.deme_size, rules.BIRTH_METHOD
    home = parent // size
    demes.records[home].births += 1
    check_due(demes, demes.records[home], rules)
    if chance(clock, rules.MIGRATION_RATE):
        return any_other(clock, len(demes.records), home) * size + below(clock, size), True
    migrates = chance(clock, rules.DEMES_MIGRATION_RATE)
    in_clique = rules.WORLD_GEOMETRY == CLIQUE and (
        method <= EMPTY_NEIGHBOUR or method == DISPERSAL
    )
    fills_clique = in_clique and len(demes.records) > 1 and _seeks_vacancy(state, home)
    if migrates or method == ANYWHERE_IN_DEME or fills_clique:
        return _anywhere_in(
            state, _destination(state, home) if migrates else home, parent
        ), migrates
    return widen(UNDECIDED), False
