"""The cells in sight, in the order in which a look tries them.

At each distance there is a centre, and two **arms** of half that many cells. They lie across a
straight look, and run back from a diagonal one. The left arm is tried first, from its tip, then the
right, then the centre.
"""

from alifelab.core.kernels import Record, inline, routine, subroutine, widen
from alifelab.worlds.avida.features.seeing.index import ALONG_ROW, may_be_marked, scan_marks
from alifelab.worlds.avida.features.seeing.landscape import (
    EAST,
    WEST,
    choose_candidates,
    cover_world,
    examine,
    is_in,
)
from alifelab.worlds.avida.features.seeing.state import ORGANISMS, sight_of
from alifelab.worlds.avida.population.facing import step_of
from alifelab.worlds.avida.population.placement import TORUS
from alifelab.worlds.avida.population.state import NONE, State

# The bearings of the arms, for each heading.
_LEFT, _RIGHT = (6, 6, 0, 0, 6, 2, 0, 4), (2, 4, 4, 6, 2, 0, 4, 2)


@inline
def gaps_on_torus(rules: Record, across: int, down: int, heading: int) -> tuple[int, int]:
    """Avida's reckoning of how far away something is that lies behind. It is seldom true."""
    (east, south), steps = step_of(heading), max(abs(across), abs(down))
    if south * down < 0:
        return across, rules.WORLD_Y + south * steps
    return rules.WORLD_X + east * steps if east * across < 0 else across, down


@routine
def distance_in_sight(rules: Record, place: int, x: int, y: int, heading: int, reach: int) -> int:
    """Return NONE if a cell is out of sight. By this test a diagonal look takes in a quadrant."""
    east, south = step_of(heading)
    across, down = x - place % rules.WORLD_X, y - place // rules.WORLD_X
    ahead_x, ahead_y = east * across, south * down
    if rules.WORLD_GEOMETRY == TORUS:
        across, down = gaps_on_torus(rules, across, down, heading)
    elif ahead_x < 0 or ahead_y < 0:
        return NONE
    steps = max(abs(across), abs(down))
    if east and south:
        aside = max(abs(across) - ahead_x, abs(down) - ahead_y)
    else:
        aside = abs(down if east else across)
    return steps if steps <= reach and aside <= steps // 2 else NONE


@inline
def _is_done(look: Record) -> bool:
    return look.wants_nearest and look.nearest != NONE


@subroutine
def _try_cells(state: State, axis: int, line: int, low: int, high: int, step: int) -> None:
    look, width = sight_of(state).look, state.rules.WORLD_X
    if look.habitat == ORGANISMS:
        count, first, last = scan_marks(state, look.search, axis, line, low, high)
        if count and look.nearest == NONE:
            at = first if step > 0 else last
            look.nearest = at * width + line if axis else line * width + at
        look.count += min(count, 1) if look.wants_nearest else count
        return
    if not look.is_everywhere:
        if not look.box[WEST + 1 - axis] <= line <= look.box[EAST + 1 - axis]:
            return
        low, high = max(low, look.box[WEST + axis]), min(high, look.box[EAST + axis])
    for done in range(high - low + 1):
        at = low + done if step > 0 else high - done
        examine(state, look, line if axis else at, at if axis else line)
        if _is_done(look):
            return


@inline
def _scan(state: State, axis: int, line: int, low: int, high: int, step: int) -> None:
    """Try the cells of a row or a column, from the low end if `step` is 1."""
    look = sight_of(state).look
    if look.habitat != ORGANISMS or may_be_marked(state, look.search, axis, line, low, high):
        _try_cells(state, axis, line, low, high, step)


@inline
def _try_arm(state: State, x: int, y: int, bearing: int, length: int, is_diagonal: bool) -> bool:
    """Return whether any of it is in the world. A diagonal look skips one whose tip is not."""
    rules, (east, south) = state.rules, step_of(bearing)
    axis, step = widen(south != 0), -(east + south)
    line, tip = (x, y - step * length) if axis else (y, x - step * length)
    size, lines = (rules.WORLD_Y, rules.WORLD_X) if axis else (rules.WORLD_X, rules.WORLD_Y)
    if rules.WORLD_GEOMETRY == TORUS:
        tip = tip if 0 <= tip < size else tip % size
    elif not 0 <= line < lines or (is_diagonal and not 0 <= tip < size):
        return False
    elif not 0 <= tip < size:
        beyond = -tip if tip < 0 else tip - size + 1
        tip, length = tip + step * beyond, length - beyond
    while length > 0 and not _is_done(sight_of(state).look):
        cells = min(length, size - tip if step > 0 else tip + 1)
        end = tip + step * (cells - 1)
        _scan(state, axis, line, min(tip, end), max(tip, end), step)
        tip, length = 0 if step > 0 else size - 1, length - cells
        length *= rules.WORLD_GEOMETRY == TORUS
    return True


@inline
def _onward(rules: Record, x: int, y: int) -> tuple[int, int]:
    """As in Avida, a torus is gone round only once."""
    if rules.WORLD_GEOMETRY == TORUS:
        x += rules.WORLD_X * (widen(x < 0) - widen(x >= rules.WORLD_X))
        y += rules.WORLD_Y * (widen(y < 0) - widen(y >= rules.WORLD_Y))
    return x, y


@routine
def search_cone(state: State, cell: int, place: int, faced: int, heading: int) -> int:
    """Note in the look what is in sight, and return the distance at which the search ended.

    The centres go the way of the faced cell, even if the look's heading is to one side of that.
    """
    rules, look = state.rules, sight_of(state).look
    x, y, is_diagonal = place % rules.WORLD_X, place // rules.WORLD_X, heading & 1 != 0
    east, south = faced % rules.WORLD_X - x, faced // rules.WORLD_X - y
    look.nearest, look.trace, look.amount, look.is_begun = NONE, NONE, 0, False
    nearest, farthest = 0, look.reach
    if look.habitat == ORGANISMS:
        cover_world(look.box, rules)
    else:
        nearest, farthest = choose_candidates(state, cell, x, y, heading)
        x, y = _onward(rules, x + east * nearest, y + south * nearest)
        if look.is_everywhere and look.box[EAST] < 0:  # Only global ones are left.
            cover_world(look.box, rules)
            nearest = farthest = 0
    has_centre, has_had_arms = True, False
    for distance in range(nearest, farthest + 1):
        is_inside = is_in(look.box, x, y)
        has_centre &= is_inside
        if not (has_centre or is_diagonal or rules.WORLD_GEOMETRY == TORUS):
            break
        for side in range(2 * (distance > 1 and (is_inside or look.habitat == ORGANISMS))):
            bearing = _RIGHT[heading] if side else _LEFT[heading]
            has_had_arms |= _try_arm(state, x, y, bearing, distance // 2, is_diagonal)
        if has_centre and not _is_done(look):
            _scan(state, widen(ALONG_ROW), y, x, x, widen(1))
        if _is_done(look):
            return distance
        if not (has_centre or has_had_arms):
            return distance - 1
        x, y = _onward(rules, x + east, y + south)
    return look.reach
