"""Who neighbours whom, and which cell an offspring takes."""

import math

import numpy as np

from alifelab.core.kernels import Array, Record, inline, routine, widen
from alifelab.core.machine import seldom
from alifelab.core.streams import below, poisson
from alifelab.worlds.avida.model.config import Config
from alifelab.worlds.avida.model.cpu import age_of
from alifelab.worlds.avida.population.state import NONE, State
from alifelab.worlds.avida.schedulers.replay import present_age

ANY_NEIGHBOUR, OLDEST_NEIGHBOUR, AGE_OVER_MERIT, EMPTY_NEIGHBOUR, ANYWHERE, OLDEST_OF_ALL = range(6)
ANYWHERE_IN_DEME, FACED_CELL, NEXT_CELL, BUSIEST_OF_ALL, BUSIEST_NEIGHBOUR = range(6, 11)
DISPERSAL, STILLBORN, STILLBORN_AND_FATAL = range(11, 14)
BOUNDED, TORUS, CLIQUE, HEXAGONAL, RANDOM_NETWORK, SCALE_FREE = 1, 2, 3, 4, 7, 8
LINK = 1 << 32  # A further link is its cell times this, plus the cell that it leads to.
# A cell first faces west, and turns anticlockwise.
COMPASS = ((-1, 0), (-1, 1), (0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1))


def neighbour_table(config: Config) -> Array:
    if not BOUNDED <= config.WORLD_GEOMETRY <= HEXAGONAL:
        return np.full((config.cells, len(COMPASS)), NONE, np.int32)
    width, size = config.WORLD_X, config.deme_size
    height, cells = size // width, np.arange(size, dtype=np.int32)
    y, x = np.divmod(cells, width)
    torus = np.stack([(y + dy) % height * width + (x + dx) % width for dx, dy in COMPASS], axis=1)
    table = torus.copy()

    def cut(where: Array, direction: int) -> None:
        """Avida cuts the first link to that neighbour. In a narrow grid it may be another link."""
        links = table[where] == torus[where, direction, None]
        found = links.any(axis=1)
        table[where[found], links.argmax(axis=1)[found]] = NONE

    for direction, (dx, dy) in enumerate(COMPASS * (config.WORLD_GEOMETRY != TORUS)):
        for place, step, extent in ((x, dx, width), (y, dy, height)):
            cut(cells[(place + step < 0) | (place + step >= extent)], direction)
        if config.WORLD_GEOMETRY == HEXAGONAL and dx == -dy:
            cut(cells, direction)
    firsts = np.arange(0, config.cells, size, dtype=np.int32)[:, None, None]
    return np.where(table == NONE, NONE, table + firsts).reshape(config.cells, len(COMPASS))


@inline
def _links_before(links: Array, cell: int) -> int:
    low, high = 0, len(links)
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if links[middle] < cell * LINK else (low, middle)
    return low


@inline
def ways_out(state: State, cell: int) -> tuple[int, int]:
    """Return how many, counting the whole compass, and where the further links begin."""
    first = _links_before(state.links, cell)
    return len(COMPASS) + _links_before(state.links, cell + 1) - first, first


@inline
def way_out(state: State, cell: int, way: int, first: int) -> int:
    """Return where one of those leads, or NONE."""
    if way < len(COMPASS):
        return widen(state.neighbours[cell, way])
    return state.links[first + way - len(COMPASS)] % LINK


@routine
def any_neighbour(state: State, cell: int) -> int:
    """Not for a clique. A cell without neighbours stands in for them."""
    ways, first = ways_out(state, cell)
    is_alone = ways == len(COMPASS)
    for direction in range(len(COMPASS)):
        is_alone &= state.neighbours[cell, direction] == NONE
    neighbour = cell if is_alone else NONE
    while neighbour == NONE:
        neighbour = way_out(state, cell, below(state.clock, ways), first)
    return neighbour


def first_facings(config: Config, neighbours: Array) -> Array:
    cells = np.arange(config.cells)
    if config.WORLD_GEOMETRY == CLIQUE:
        size, places = config.deme_size, cells % config.deme_size
        return cells - places + np.maximum(size - 1 - (places == size - 1), 0)
    first = neighbours[cells, (neighbours != NONE).argmax(axis=1)]
    return np.where(first == NONE, cells, first)


@inline
def _at_random(rules: Record) -> bool:
    return rules.BIRTH_METHOD in (ANY_NEIGHBOUR, DISPERSAL)


@inline
def _needs_room(rules: Record) -> bool:
    return rules.BIRTH_METHOD == EMPTY_NEIGHBOUR or rules.BIRTH_METHOD >= STILLBORN


@inline
def _claim(state: State, cell: int) -> float:
    """Say how strongly an offspring is drawn to a cell; it takes one of the strongest."""
    clock, rules, organism = state.clock, state.rules, state.organisms[cell]
    if not state.occupied[cell]:
        return math.inf if rules.PREFER_EMPTY or not _at_random(rules) else 0.0
    if _at_random(rules):
        return 0.0
    if _needs_room(rules):
        return -math.inf
    age = float(clock.tick - organism.born)
    by_merit = rules.BIRTH_METHOD == AGE_OVER_MERIT and organism.merit > 0
    return age / organism.merit if by_merit else age


@inline
def _choose_around(state: State, centre: int, centre_too: bool) -> int:
    """Return NONE if no cell will do."""
    all_alike = _at_random(state.rules) and state.clock.living == len(state.organisms)
    # The candidates' directions, four bits each; the one past the compass is the centre.
    strongest, candidates, count = 0.0, 0, 0
    for direction in range(len(COMPASS) + centre_too):
        cell = widen(state.neighbours[centre, direction]) if direction < len(COMPASS) else centre
        if cell != NONE:
            claim = 0.0 if all_alike else _claim(state, cell)
            if claim > strongest:
                strongest, candidates, count = claim, 0, 0
            if claim == strongest:
                candidates, count = candidates << 4 | direction, count + 1
    if count == 0:
        return NONE
    direction = candidates >> (4 * below(state.clock, count)) & 15
    return widen(state.neighbours[centre, direction]) if direction < len(COMPASS) else centre


@inline
def any_other(clock: Record, cells: int, cell: int) -> int:
    return (cell + 1 + below(clock, cells - 1)) % cells


@routine
def _time_used(state: State, cell: int, least: float) -> float:
    """Return an organism's age, or -inf if that is plainly below `least`."""
    organism, used = state.organisms[cell], age_of(state.cpus[cell])
    if not (organism.waiting or organism.is_ahead) and organism.due > organism.began:
        share = (state.clock.now - organism.began) / (organism.due - organism.began)
        # Its progress is eight standard deviations short of this, at least.
        cycles = share * organism.cycles + 4 * math.sqrt(organism.cycles)
        if used + cycles * (1 + state.rules.most_time_cost) < least:
            return -math.inf
    return float(present_age(state, cell))


@inline
def _weigh(state: State, cell: int, best: tuple[float, int, int]) -> tuple[float, int, int]:
    """Take the strongest claim so far, a cell that has it, and how many do; and add this cell."""
    strongest, chosen, count = best
    if state.occupied[cell] and state.rules.BIRTH_METHOD in (BUSIEST_OF_ALL, BUSIEST_NEIGHBOUR):
        claim = _time_used(state, cell, strongest)
    else:
        claim = _claim(state, cell)
    if claim < strongest:
        return best
    count = 1 if claim > strongest else count + 1
    return claim, cell if below(state.clock, count) == 0 else chosen, count


@routine
def _choose_by_links(state: State, centre: int, centre_too: bool) -> int:
    """Like `_choose_around`, for any links and any method."""
    (ways, first), best = ways_out(state, centre), (0.0, widen(NONE), widen(0))
    for way in range(ways + centre_too):
        cell = way_out(state, centre, way, first) if way < ways else centre
        if cell != NONE:
            best = _weigh(state, cell, best)
    return best[1]


@routine
def _choose_busiest(state: State) -> int:
    cells, best = len(state.organisms), (0.0, widen(NONE), widen(0))
    if state.clock.living < cells:
        return widen(state.vacancies[below(state.clock, cells - state.clock.living)])
    for cell in range(cells):
        best = _weigh(state, cell, best)
    return best[1]


@routine
def _choose_in_clique(state: State, centre: int, centre_too: bool) -> int:
    """Where there are several demes, their empty cells have been tried already."""
    clock, rules, cells = state.clock, state.rules, state.rules.deme_size
    if rules.PREFER_EMPTY and clock.living < cells == len(state.organisms):
        return widen(state.vacancies[below(clock, cells - clock.living)])
    first = centre - centre % cells
    if _at_random(rules):
        return first + (below(clock, cells) if centre_too else any_other(clock, cells, centre))
    best = 0.0, widen(NONE), widen(0)
    for cell in range(first, first + cells * (rules.BIRTH_METHOD != EMPTY_NEIGHBOUR)):
        if centre_too or cell != centre:
            best = _weigh(state, cell, best)
    return best[1]


@inline
def _choose_nearby(state: State, parent: int) -> int:
    clock, rules, cells = state.clock, state.rules, state.rules.deme_size
    if (cells == 1 and not len(state.links)) or (_needs_room(rules) and not rules.PREFER_EMPTY):
        return parent
    centre, hops = parent, poisson(clock, rules.DISPERSAL_RATE * (rules.BIRTH_METHOD == DISPERSAL))
    for _ in range(hops):
        if rules.WORLD_GEOMETRY == CLIQUE:
            centre = centre - centre % cells + any_other(clock, cells, centre)
        else:
            centre = any_neighbour(state, centre)
    centre_too = rules.ALLOW_PARENT != 0 and hops == 0
    if rules.WORLD_GEOMETRY == CLIQUE:
        cell = _choose_in_clique(state, centre, centre_too)
    elif len(state.links) or rules.BIRTH_METHOD == BUSIEST_NEIGHBOUR:
        seldom()
        cell = _choose_by_links(state, centre, centre_too)
    else:
        cell = _choose_around(state, centre, centre_too)
    return parent if cell == NONE else cell


@routine
def _choose_anywhere(state: State, parent: int) -> int:
    clock, cells = state.clock, len(state.organisms)
    # Avida's search gives up with one cell left to try, which may be the only empty one.
    has_room = clock.living < cells - 1 or (clock.living < cells and below(clock, cells) > 0)
    if state.rules.PREFER_EMPTY and has_room:
        return widen(state.vacancies[below(clock, cells - clock.living)])
    if state.rules.PREFER_EMPTY or state.rules.ALLOW_PARENT:
        return below(clock, cells)
    return any_other(clock, cells, parent)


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


@routine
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
    elif state.rules.BIRTH_METHOD == FACED_CELL:
        cell = widen(state.organisms[parent].facing)
    elif state.rules.BIRTH_METHOD == NEXT_CELL:
        cell = (parent + 1) % len(state.organisms)
    elif state.rules.BIRTH_METHOD == BUSIEST_OF_ALL:
        seldom()
        cell = _choose_busiest(state)
    else:
        cell = _choose_nearby(state, parent)
    return NONE if cell == parent and not state.rules.ALLOW_PARENT else cell


@inline
def face_parent(rules: Record, organisms: Array, cell: int, parent: int) -> None:
    if (
        cell != parent
        and cell != NONE
        and (rules.BIRTH_METHOD <= EMPTY_NEIGHBOUR or rules.BIRTH_METHOD == FACED_CELL)
    ):
        organisms[cell].facing = parent
