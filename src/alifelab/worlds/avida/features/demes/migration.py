"""Where an offspring goes, as far as demes decide it."""

from alifelab.core.kernels import Record, inline, routine
from alifelab.core.streams import below, chance, uniform
from alifelab.worlds.avida.features.demes.records import check_due
from alifelab.worlds.avida.features.demes.settings import (
    BY_MATRIX,
    BY_POINTS,
    NEIGHBOURING,
    PREVIOUS,
)
from alifelab.worlds.avida.features.demes.state import DemeState
from alifelab.worlds.avida.population.placement import (
    ANYWHERE_IN_DEME,
    CLIQUE,
    COMPASS,
    DISPERSAL,
    EMPTY_NEIGHBOUR,
    any_other,
)
from alifelab.worlds.avida.population.state import NONE, State


@inline
def _by_matrix(clock: Record, own: DemeState, home: int) -> int:
    sums = own.routes[home]
    draw, low, high = uniform(clock) * sums[len(sums) - 1], 0, len(sums) - 1
    while low < high:
        middle = (low + high) >> 1
        low, high = (low, middle) if draw < sums[middle] else (middle + 1, high)
    return low


@routine
def _by_points(clock: Record, own: DemeState, home: int) -> int:
    """As in Avida, points narrow the draw but widen each deme's part, and so favour the first."""
    total = 0.0
    for number in range(len(own.records)):
        total += (number != home) / (1.0 + own.records[number].points)
    draw = uniform(clock) * total
    for number in range(len(own.records)):
        draw -= (number != home) * (1.0 + own.records[number].points)
        if draw < 0:
            return number
    return home


@inline
def _destination(clock: Record, own: DemeState, home: int) -> int:
    method, count = own.settings.DEMES_MIGRATION_METHOD, len(own.records)
    own.records[home].emigrants += 1
    if method == BY_POINTS and own.totals.has_points:
        return _by_points(clock, own, home)
    if method == NEIGHBOURING:
        across, (right, down) = own.settings.DEMES_NUM_X, COMPASS[below(clock, len(COMPASS))]
        return (home + right) % across + (home // across + down) % (count // across) * across
    if method == PREVIOUS:
        return (home - 1) % count
    if method == BY_MATRIX:
        deme = _by_matrix(clock, own, home)
        own.migrations[home, deme] += 1
        return deme
    return any_other(clock, count, home)


@inline
def _seeks_vacancy(rules: Record, deme: Record) -> bool:
    return rules.PREFER_EMPTY != 0 and deme.living < rules.deme_size


@inline
def _anywhere_in(state: State, own: DemeState, deme: int, parent: int) -> int:
    """Return NONE if only the parent's cell would do, and may not."""
    size, only_empty = state.rules.deme_size, _seeks_vacancy(state.rules, own.records[deme])
    while True:
        cell = deme * size + below(state.clock, size)
        if only_empty:
            if state.organisms[cell].genotype == NONE:
                return cell
        elif cell != parent or state.rules.ALLOW_PARENT:
            return cell
        elif size == 1:
            return NONE


def place_offspring(state: State, own: DemeState, parent: int, index: int) -> bool:
    """Count a birth, and choose its cell if demes decide that."""
    clock, rules, offspring = state.clock, state.rules, state.litter[index]
    size, method, count = rules.deme_size, rules.BIRTH_METHOD, len(own.records)
    home = parent // size
    own.records[home].births += 1
    check_due(state, own, home)
    if chance(clock, own.settings.MIGRATION_RATE):
        offspring.cell = any_other(clock, count, home) * size + below(clock, size)
        offspring.migrates = True
        return True
    migrates = offspring.migrates = chance(clock, own.settings.DEMES_MIGRATION_RATE)
    in_clique = rules.WORLD_GEOMETRY == CLIQUE and (
        method <= EMPTY_NEIGHBOUR or method == DISPERSAL
    )
    fills_clique = in_clique and count > 1 and _seeks_vacancy(rules, own.records[home])
    if not (migrates or method == ANYWHERE_IN_DEME or fills_clique):
        return False
    deme = _destination(clock, own, home) if migrates else home
    offspring.cell = _anywhere_in(state, own, deme, parent)
    return True


def destination_cell(state: State, own: DemeState, sender: int) -> int:
    """Whatever an organism sends out, as it does a parasite, may migrate or go anywhere at home."""
    clock, size = state.clock, state.rules.deme_size
    deme = sender // size
    if len(own.routes) and chance(clock, own.settings.DEMES_PARASITE_MIGRATION_RATE):
        home, deme = deme, _by_matrix(clock, own, deme)
        own.parasite_migrations[home, deme] += 1
        threshold = own.settings.DEMES_PARASITE_MIGRATION_MEMORY_SCORE_PROTECTIVE_THRESHOLD
        if threshold != 0 and own.records[deme].parasite_memory >= threshold:
            return 2 + NONE
        seeks = own.settings.DEMES_PARASITE_MIGRATION_TARGET_SELECTION_METHOD != 0
    elif state.rules.BIRTH_METHOD == ANYWHERE_IN_DEME:
        seeks = False
    else:
        return 0
    while True:
        cell = deme * size + below(clock, size)
        if state.occupied[cell] or not (seeks and own.records[deme].living):
            return 2 + cell
