"""Stepping Life-like and Generations rules, 64 cells to a word.

Each step overwrites the generation before last. If a tile and the rims around it are as they were
two generations ago, its next generation is already in place, and the tile sleeps. So still lifes,
blinkers and empty space cost nothing.
"""

import numpy as np

from alifelab.core.kernels import Array, Record, inline, kernel, subroutine, widen
from alifelab.core.machine import lowest_bit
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
ONES, TWOS, RESTING, EXPIRING = range(4)  # The rows of the scratch array.


def new_scratch() -> Array:
    return np.empty((4, SIDE + 2), np.uint64)


@inline
def _choose(condition: Word, yes: Word, no: Word) -> Word:
    return condition & yes | ~condition & no


@inline
def _add(a: Word, b: Word, c: Word) -> tuple[Word, Word]:
    """Return the sums and the carries."""
    return a ^ b ^ c, _choose(a ^ b, c, a)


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
def _fires(birth: int, survival: int, firing: Word, low: Array, high: Array, row: int) -> Word:
    """Apply the rule to a row, from the sums of three across in the rows above, at and below it."""
    ones, carry = _add(low[row], low[row + 1], low[row + 2])
    pairs, quads = _add(high[row], high[row + 1], high[row + 2])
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
def _sum_rows(tiles: Array, tile: Record, now: Array, low: Array, high: Array) -> None:
    near, rows = tile.near, widen(tile.rows)
    last = np.uint64(tile.columns - 1)
    west_last = np.uint64(tiles[near[WEST]].columns - 1)
    west, own, east = now[near[WEST], 0], now[near[SELF], 0], now[near[EAST], 0]
    for row in range(SIDE):
        low[row + 1], high[row + 1] = _sum_across(west[row], own[row], east[row], west_last, last)
    left, above, right = tiles[near[NORTH_WEST]], tiles[near[NORTH]], tiles[near[NORTH_EAST]]
    low[0], high[0] = _sum_across(
        now[near[NORTH_WEST], 0, left.rows - 1],
        now[near[NORTH], 0, above.rows - 1],
        now[near[NORTH_EAST], 0, right.rows - 1],
        np.uint64(left.columns - 1),
        last,
    )
    low[rows + 1], high[rows + 1] = _sum_across(
        now[near[SOUTH_WEST], 0, 0],
        now[near[SOUTH], 0, 0],
        now[near[SOUTH_EAST], 0, 0],
        np.uint64(tiles[near[SOUTH_WEST]].columns - 1),
        last,
    )


@inline
def _reach(tile: Record, anywhere: Word, top: Word, bottom: Word) -> int:
    """Turn the columns that changed, in any row and in the outer two, into tiles to wake."""
    reach, last = 0, np.uint64(tile.columns - 1)
    for columns in (bottom, anywhere, top):
        reach = reach << 3 | widen(columns & ONE) | widen(columns != NONE) << 1
        reach |= widen(columns >> last) << 2
    return reach


@inline
def _fire(
    birth: int, survival: int, rests: bool, tile: Record, old: Array, new: Array, scratch: Array
) -> int:
    """Step the firing plane, and return the tile's `reach`."""
    low, high, resting = scratch[ONES], scratch[TWOS], scratch[RESTING]
    rows, columns = widen(tile.rows), ~NONE >> np.uint64(SIDE - tile.columns)
    top, bottom, changed, live = new[0], new[rows - 1], NONE, NONE
    for row in range(rows):
        firing = _fires(birth, survival, old[row], low, high, row) & columns
        if rests:
            firing &= ~resting[row]
        changed |= firing ^ new[row]
        live |= firing
        new[row] = firing
    return _reach(tile, changed, top ^ new[0], bottom ^ new[rows - 1]) | widen(live != NONE) << LIVE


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
    carry, expiring, changed, live = scratch[RESTING], scratch[EXPIRING], NONE, NONE
    fired, fires = old[0], new[0]
    for row in range(SIDE):
        carry[row] |= fired[row] & ~fires[row]
    for plane in range(1, len(old)):
        digits, result = old[plane], new[plane]
        for row in range(SIDE):
            digit = (digits[row] ^ carry[row]) & ~expiring[row]
            carry[row] &= digits[row]
            changed |= digit ^ result[row]
            live |= digit
            result[row] = digit
    return widen(changed != NONE) << SELF | widen(live != NONE) << LIVE


@subroutine
def _step_tiles(ledger: Record, table: Table, scratch: Array, first: int, end: int) -> None:
    parity, states = ledger.parity, ledger.states
    birth, survival = ledger.birth[parity], ledger.survival[parity]
    now, then = table.words[parity], table.words[1 - parity]
    for place in range(first, end):
        index = table.queue[place]
        tile, old, new = table.tiles[index], now[index], then[index]
        _sum_rows(table.tiles, tile, now, scratch[ONES], scratch[TWOS])
        if states > 2:
            _find_resting(states, old, scratch)
            reach = _fire(birth, survival, True, tile, old[0], new[0], scratch)
            tile.reach = reach | _age(old, new, scratch)
        elif birth == LIFE_BIRTH and survival == LIFE_SURVIVAL:
            # Given constants, the compiler reduces the rule to a few operations.
            tile.reach = _fire(LIFE_BIRTH, LIFE_SURVIVAL, False, tile, old[0], new[0], scratch)
        else:
            tile.reach = _fire(birth, survival, False, tile, old[0], new[0], scratch)


@subroutine
def _requeue(ledger: Record, table: Table) -> None:
    """Count the live tiles, and replace the queue by all tiles that the queued ones reach."""
    parity, marks, queue = ledger.parity, table.marks, table.queue
    for place in range(ledger.queued):
        tile = table.tiles[queue[place]]
        live = widen(tile.reach) >> LIVE
        ledger.live[parity] += live - tile.live[parity]
        tile.live[parity] = live
        reach = widen(tile.reach) | ledger.fresh << SELF
        for way in range(9):
            near, woken = widen(tile.near[way]), reach >> way & 1
            if near == 0 and woken:
                near = tile_at(ledger, table, tile.x + way % 3 - 1, tile.y + way // 3 - 1)
            marks[np.uint64(near >> 6)] |= woken << (near & LAST)
    marks[0] &= ~1
    queued = 0
    for group in range((ledger.used + LAST) >> 6):
        bits, marks[group] = marks[group], 0
        while bits:
            queue[queued] = group * 64 + lowest_bit(bits)
            queued, bits = queued + 1, bits & bits - 1
    ledger.queued = queued


@kernel
def wake_all(ledger: Record, table: Table) -> None:
    """Prepare a table that holds only the present generation."""
    for index in range(1, ledger.used):
        tile, planes = table.tiles[index], table.words[ledger.parity, index]
        live = NONE
        for word in planes.flat:
            live |= word
        tile.reach = _reach(tile, live, planes[0, 0], planes[0, tile.rows - 1])
        tile.reach |= widen(live != NONE) << LIVE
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
