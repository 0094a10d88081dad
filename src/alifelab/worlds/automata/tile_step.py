"""Stepping Life-like and Generations rules, 64 cells to a word.

Each step overwrites the generation before last. If a tile and the rims around it are as they were
two generations ago, its next generation is already in place, and the tile sleeps. So still lifes,
blinkers and empty space cost nothing.
"""

import numpy as np

from alifelab.core.kernels import Array, Record, inline, kernel, subroutine, widen
from alifelab.core.machine import WORD, lowest_bit, set_word, word_at
from alifelab.worlds.automata.tile_table import (
    EAST,
    LAST,
    NORTH,
    NORTH_EAST,
    NORTH_WEST,
    SELF,
    SIDE,
    SOUTH,
    SOUTH_EAST,
    SOUTH_WEST,
    WEST,
    Table,
    tile_at,
)

Word = Array  # 64 cells, as a uint64.
NONE, ONE = np.uint64(0), np.uint64(1)
LIVE = 9  # The bit of `reach` that says whether any cell is.
LIFE_BIRTH, LIFE_SURVIVAL = 1 << 3, 1 << 2 | 1 << 3
WHOLE_LIFE, TWO_STATES, RESTS = range(3)  # The first is Life where all tiles are 64 x 64.
ONES, TWOS, RESTING, EXPIRING = range(4)  # The rows of the scratch array.


def new_scratch() -> Array:
    return np.empty((4, SIDE + 2), np.uint64)


@inline
def _choose(condition: Word, yes: Word, no: Word) -> Word:
    return condition & yes | ~condition & no


@inline
def _add(a: Word, b: Word, c: Word) -> tuple[Word, Word]:
    """Return the sums and the carries."""
    return a ^ b ^ c, a ^ (a ^ b) & ~(b ^ c)


@inline
def _spread(bits: int, place: int) -> Word:
    return np.uint64(-(bits >> place & 1))


@inline
def _verdict(birth: int, survival: int, firing: Word, total: int) -> Word:
    """Who fires next, of the cells whose block of nine holds that total."""
    return _choose(firing, _spread(survival << 1, total), _spread(birth, total))


@inline
def _verdict_of_four(
    birth: int, survival: int, firing: Word, base: int, ones: Word, twos: Word
) -> Word:
    none, one = _verdict(birth, survival, firing, base), _verdict(birth, survival, firing, base + 1)
    two = _verdict(birth, survival, firing, base + 2)
    three = _verdict(birth, survival, firing, base + 3)
    return _choose(twos, _choose(ones, three, two), _choose(ones, one, none))


@inline
def _fires(
    is_life: bool, birth: int, survival: int, firing: Word, low: Array, high: Array, row: int
) -> Word:
    """Apply the rule to a row, from the sums of three across in the rows above, at and below it."""
    ones, carry = _add(low[row], low[row + 1], low[row + 2])
    pairs, quads = _add(high[row], high[row + 1], high[row + 2])
    if is_life:
        # The total must be 3, or 4 around a firing cell: half of it, rounded up, is 2.
        return ((ones | carry) ^ quads) & ~(ones ^ carry ^ pairs) & (ones | firing)
    twos, carry = pairs ^ carry, pairs & carry
    under_four = _verdict_of_four(birth, survival, firing, 0, ones, twos)
    under_eight = _verdict_of_four(birth, survival, firing, 4, ones, twos)
    over_seven = _verdict_of_four(birth, survival, firing, 8, ones, NONE)
    return _choose(
        quads, _choose(carry, over_seven, under_eight), _choose(carry, under_eight, under_four)
    )


@inline
def _sum_across(
    west: Word, own: Word, east: Word, west_last: Word, last: Word
) -> tuple[Word, Word]:
    """Bits beyond the tile's last column are rubbish."""
    return _add(own << ONE | west >> west_last, own, own >> ONE | east << last)


@inline
def _sum_rows(whole: bool, tiles: Array, tile: Record, now: Array, scratch: Array) -> None:
    """`whole` says that the tile and those around it are 64 x 64."""
    near, low, high = tile.near, scratch[ONES], scratch[TWOS]
    rows, last = SIDE if whole else widen(tile.rows), _last(whole, tile.columns)
    west_last = _last(whole, tiles[near[WEST]].columns)
    west, own, east = now[near[WEST], 0], now[near[SELF], 0], now[near[EAST], 0]
    for row in range(SIDE):
        low[row + 1], high[row + 1] = _sum_across(west[row], own[row], east[row], west_last, last)
    left, above, right = tiles[near[NORTH_WEST]], tiles[near[NORTH]], tiles[near[NORTH_EAST]]
    low[0], high[0] = _sum_across(
        now[near[NORTH_WEST], 0, _last(whole, left.rows)],
        now[near[NORTH], 0, _last(whole, above.rows)],
        now[near[NORTH_EAST], 0, _last(whole, right.rows)],
        _last(whole, left.columns),
        last,
    )
    low[rows + 1], high[rows + 1] = _sum_across(
        now[near[SOUTH_WEST], 0, 0],
        now[near[SOUTH], 0, 0],
        now[near[SOUTH_EAST], 0, 0],
        _last(whole, tiles[near[SOUTH_WEST]].columns),
        last,
    )


@inline
def _last(whole: bool, count: int) -> Word:
    return np.uint64(LAST if whole else widen(count) - 1)


@inline
def _is_live(planes: Array) -> int:
    for plane in range(len(planes)):
        for row in range(0, SIDE, 4):
            words = planes[plane]
            if words[row] | words[row + 1] | words[row + 2] | words[row + 3]:
                return 1
    return 0


@inline
def _reach(last: Word, anywhere: Word, top: Word, bottom: Word) -> int:
    """Turn the columns that changed, in any row and in the outer two, into tiles to wake."""
    reach = 0
    for columns in (bottom, anywhere, top):
        reach = reach << 3 | widen(columns & ONE) | widen(columns != NONE) << 1
        reach |= widen(columns >> last) << 2
    return reach


@inline
def _fire(
    whole: bool,
    birth: int,
    survival: int,
    rests: bool,
    tile: Record,
    old: Array,
    new: Array,
    scratch: Array,
) -> int:
    """Step the firing plane, and return the tile's `reach`. `whole` is for WHOLE_LIFE."""
    low, high, resting = scratch[ONES], scratch[TWOS], scratch[RESTING]
    last_row, last = _last(whole, tile.rows), _last(whole, tile.columns)
    columns = ~NONE >> np.uint64(LAST) - last
    top, bottom, changed = new[0], new[last_row], NONE
    for row in range(widen(last_row) + 1):
        firing = _fires(whole, birth, survival, old[row], low, high, row) & columns
        if rests:
            firing &= ~resting[row]
        changed |= firing ^ new[row]
        new[row] = firing
    return _reach(last, changed, top ^ new[0], bottom ^ new[last_row])


@inline
def _find_resting(states: int, old: Array, scratch: Array) -> None:
    resting, expiring = scratch[RESTING], scratch[EXPIRING]
    for row in range(SIDE):
        resting[row], expiring[row] = NONE, ~NONE
    for plane in range(1, len(old)):
        digits, flip = old[plane], ~_spread(states - 2, plane - 1)
        for row in range(SIDE):
            resting[row] |= digits[row]
            expiring[row] &= digits[row] ^ flip


@inline
def _age(old: Array, new: Array, scratch: Array) -> int:
    """Add 1 to the count of each cell that rests or has just stopped firing."""
    carry, expiring, changed = scratch[RESTING], scratch[EXPIRING], NONE
    fired, fires = old[0], new[0]
    for row in range(SIDE):
        carry[row] |= fired[row] & ~fires[row]
    for plane in range(1, len(old)):
        digits, result = old[plane], new[plane]
        for row in range(SIDE):
            digit = (digits[row] ^ carry[row]) & ~expiring[row]
            carry[row] &= digits[row]
            changed |= digit ^ result[row]
            result[row] = digit
    return widen(changed != NONE) << SELF


@inline
def _step_span(kind: int, ledger: Record, table: Table, scratch: Array, span: range) -> None:
    """`kind` is a constant at each call, so that each gets lean loops of its own."""
    parity, states, whole, rests = ledger.parity, ledger.states, kind == WHOLE_LIFE, kind == RESTS
    birth, survival = ledger.birth[parity], ledger.survival[parity]
    now, then = table.words[parity], table.words[1 - parity]
    for place in span:
        index = table.queue[np.uint64(place)]
        tile, old, new = table.tiles[index], now[index], then[index]
        _sum_rows(whole, table.tiles, tile, now, scratch)
        if rests:
            _find_resting(states, old, scratch)
        if rests and birth < 1 << 4 and survival < 1 << 3:
            # As in Brain and Faders, no total above 3 fires. The masks tell the compiler so.
            reach = _fire(whole, birth & 15, survival & 7, rests, tile, old[0], new[0], scratch)
        else:
            reach = _fire(whole, birth, survival, rests, tile, old[0], new[0], scratch)
        if rests:
            reach |= _age(old, new, scratch)
        tile.reach = reach | _is_live(new) << LIVE


@subroutine
def _step_tiles(ledger: Record, table: Table, scratch: Array, first: int, end: int) -> None:
    is_life = ledger.birth[0] == ledger.birth[1] == LIFE_BIRTH
    is_life &= ledger.survival[0] == ledger.survival[1] == LIFE_SURVIVAL
    span = range(first, end)
    if ledger.states > 2:
        _step_span(RESTS, ledger, table, scratch, span)
    elif is_life and ledger.width % SIDE == ledger.height % SIDE == 0:
        _step_span(WHOLE_LIFE, ledger, table, scratch, span)
    else:
        _step_span(TWO_STATES, ledger, table, scratch, span)


@subroutine
def _requeue(ledger: Record, table: Table) -> None:
    """Count the live tiles, and replace the queue by all tiles that the queued ones reach."""
    parity, marks, queue = ledger.parity & 1, table.marks, table.queue
    gained, always = 0, ledger.fresh << SELF
    for place in range(ledger.queued):
        tile = table.tiles[queue[place]]
        live, reach = widen(tile.reach) >> LIVE, widen(tile.reach) | always
        gained += live - tile.live[parity]
        tile.live[parity] = live
        missing = False
        for way in range(9):
            near, woken = tile.near[way], reach >> way & 1
            marks[np.uint64(near & -woken)] = 1
            missing |= near < woken
        for way in range(9 if missing else 0):
            if tile.near[way] == 0 and reach >> way & 1:
                marks[tile_at(ledger, table, tile.x + way % 3 - 1, tile.y + way // 3 - 1)] = 1
    ledger.live[parity] += gained
    marks[0] = queued = 0
    for first in range(0, ledger.used, WORD):
        flags = word_at(marks, first)
        set_word(marks, first, 0)
        while flags:
            queue[np.uint64(queued)] = first + (lowest_bit(flags) >> 3)
            queued, flags = queued + 1, flags & flags - 1
    ledger.queued = queued


@kernel
def wake_all(ledger: Record, table: Table) -> None:
    """Prepare a table that holds only the present generation."""
    for index in range(1, ledger.used):
        tile, planes = table.tiles[index], table.words[ledger.parity, index]
        firing = NONE
        for word in planes[0]:
            firing |= word
        reach = _reach(_last(False, tile.columns), firing, planes[0, 0], planes[0, tile.rows - 1])
        tile.reach = reach | _is_live(planes) << LIVE
        table.queue[index - 1] = index
    ledger.queued, ledger.fresh = ledger.used - 1, 1
    _requeue(ledger, table)


@kernel
def step_part(ledger: Record, table: Table, first: int, end: int, scratch: Array) -> None:
    """Step part of the queue. Parts can run at the same time; `advance` completes the step."""
    _step_tiles(ledger, table, scratch, first, end)


@kernel
def advance(
    ledger: Record, table: Table, scratch: Array, steps: int, stepped: bool, crowd: int
) -> int:
    """Return the steps taken. Stop early at a limit, or when `crowd` tiles are queued.

    `stepped` says that `step_part` has been over the queue.
    """
    for step in range(steps):
        if step or not stepped:
            _step_tiles(ledger, table, scratch, 0, ledger.queued)
        ledger.parity ^= 1
        _requeue(ledger, table)
        ledger.fresh = 0
        if ledger.full or ledger.queued >= crowd or ledger.live[ledger.parity] > ledger.most_live:
            return step + 1
    return steps
