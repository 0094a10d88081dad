"""When each organism's stretch ends, and which ends first.

Under Avida's default scheduler an organism executes as a Poisson process whose rate is its merit,
so n instructions take Gamma(n) / merit. Under the exact ones they take n / rate.
"""

import math

import numpy as np

from alifelab.core.kernels import Array, Record, inline, routine, widen
from alifelab.core.machine import seldom
from alifelab.core.streams import count_below, erlang, gamma, random_bits
from alifelab.worlds.avida.population.hooks import CLOCK_MOVED, call_hooks
from alifelab.worlds.avida.population.state import NONE, State

CONSTANT, PROBABILISTIC, INTEGRATED, BY_WHOLE_MERIT = 0, 1, 2, 5

_SLOWEST, _FASTEST = 1e-290, 1e290  # Sums and reciprocals of these stay finite.
_ROUNDING = 1e-6  # of a cycle
BUDGET_ROUNDING = 1e-4  # Likewise, over a whole update.
_FEW_CYCLES = 6


@inline
def takes_turns(rules: Record) -> bool:
    return rules.SLICING_METHOD % 2 == 0


@inline
def rate(rules: Record, merit: float) -> float:
    if merit <= 0:
        return 0.0
    speed = min(max(merit, _SLOWEST), _FASTEST)
    if rules.SLICING_METHOD == PROBABILISTIC:
        return speed
    seldom()
    if rules.SLICING_METHOD == BY_WHOLE_MERIT:
        return np.floor(speed)
    return 1.0 if rules.SLICING_METHOD == CONSTANT else speed


@inline
def boost_of(rules: Record, organism: Record) -> float:
    """A factor on an organism's share of the cycles, beside its merit: that of its deme.

    Its record fills its cache lines exactly, so this lies in a field that only empty cells use.
    """
    if not rules.has_boosts:
        return 1.0
    seldom()
    return float(np.int32(organism.vacancy).view(np.float32))


@inline
def speed_of(rules: Record, organism: Record) -> float:
    return rate(rules, organism.merit * boost_of(rules, organism))


@inline
def set_merit(clock: Record, rules: Record, organism: Record, merit: float) -> None:
    boost = boost_of(rules, organism)
    clock.total_rate += rate(rules, merit * boost) - rate(rules, organism.merit * boost)
    clock.total_merit += min(merit, _FASTEST) - min(organism.merit, _FASTEST)
    clock.peak_merit = max(clock.peak_merit, clock.total_merit)
    organism.merit = merit


@inline
def _entry(agenda: Array, cell: int, due: float) -> int:
    """Pack a time and a cell into an integer that sorts by time."""
    return (np.float64(due).view(np.int64) & -(len(agenda) >> 1)) | cell  # type: ignore[return-value]


@inline
def set_due(agenda: Array, organism: Record, cell: int, due: float) -> None:
    organism.due = due
    node, entry = np.uint64((len(agenda) >> 1) + cell), _entry(agenda, cell, due)
    while node > np.uint64(1):
        agenda[node] = entry
        entry = min(entry, agenda[node ^ np.uint64(1)])
        node >>= np.uint64(1)
    agenda[1] = entry


@inline
def first_due(agenda: Array) -> int:
    return agenda[1] & ((len(agenda) >> 1) - 1)


@inline
def next_due(agenda: Array, cell: int) -> int:
    """Return the first of all the other cells."""
    node, entry = np.uint64((len(agenda) >> 1) + cell), _entry(agenda, cell, math.inf)
    while node > np.uint64(1):
        entry, node = min(entry, agenda[node ^ np.uint64(1)]), node >> np.uint64(1)
    return entry & ((len(agenda) >> 1) - 1)


@inline
def _turn(rules: Record, cell: int) -> float:
    """Under the exact schedulers cells take turns in order; the constant one leaves 0 till last."""
    cells = rules.WORLD_X * rules.WORLD_Y
    place = cell - (rules.SLICING_METHOD == CONSTANT)
    return ((cells - 1 if place < 0 else place) + 0.5) / cells


@inline
def turn_wait(clock: Record, rules: Record, speed: float, cell: int) -> float:
    """Return the time to a cell's next turn, in its own cycles."""
    since = clock.now * speed - _turn(rules, cell)
    return np.floor(since + _ROUNDING) + 1 - since


@inline
def draw_due(clock: Record, rules: Record, organism: Record, cell: int, cycles: int) -> float:
    """Begin a stretch of `cycles` now, and return when it ends."""
    organism.began = clock.now
    speed = speed_of(rules, organism)
    if speed == 0:
        return math.inf
    if takes_turns(rules):
        turn = _turn(rules, cell)
        return (np.floor(clock.now * speed - turn + _ROUNDING) + cycles + turn) / speed
    organism.pace_seed = random_bits(clock)
    # An update is an exact number of cycles, so only the rivals' share of them varies.
    spread = math.sqrt(max(1 - speed / clock.total_rate, 0.0)) * (cycles > 0)
    is_brief = organism.is_ahead and cycles <= _FEW_CYCLES
    wait = erlang(clock, cycles) if is_brief else gamma(clock, float(max(cycles, 1)))
    return clock.now + (cycles + (wait - cycles) * spread) / speed


@inline
def cycles_done(clock: Record, rules: Record, organism: Record) -> int:
    """Return how much of a stretch has run by now."""
    cycles = widen(organism.cycles)
    share = (clock.now - organism.began) / (organism.due - organism.began)
    if organism.waiting or not share > 0:
        return 0
    if takes_turns(rules):
        left = (organism.due - clock.now) * speed_of(rules, organism)
        return min(max(cycles - math.ceil(left - _ROUNDING), 0), cycles - 1)
    # Given the last arrival of a Poisson process, the others are uniform before it.
    return count_below(organism.pace_seed, cycles - 1, share)


@inline
def wait_until(clock: Record, due: float) -> bool:
    """Return False, and do nothing, if the update ends first."""
    wait = max(due - clock.now, 0.0)
    # Time passes at total_rate cycles a unit. With nothing due, the product is not finite.
    if not (clock.total_rate > 0 and wait * clock.total_rate <= clock.budget + BUDGET_ROUNDING):
        return False
    clock.budget -= wait * clock.total_rate
    clock.now += wait
    return True


@inline
def _is_losing_precision(clock: Record, cells: int) -> bool:
    """Merits span many orders of magnitude, which running sums and a running clock cannot."""
    return (
        clock.now * clock.total_rate > max(2.0**26, 256.0 * cells)
        or clock.total_merit < clock.peak_merit * 1e-6
    )


@routine
def _rebase(state: State) -> None:
    """Move the clock back to zero, and sum the merits afresh."""
    clock, rules = state.clock, state.rules
    shift = np.floor(clock.now) if rules.SLICING_METHOD == CONSTANT else clock.now
    clock.now -= shift
    clock.total_rate = clock.total_merit = 0.0
    for cell in range(len(state.organisms)):
        organism = state.organisms[cell]
        organism.began -= shift
        organism.due = max(organism.due - shift, 0.0)
        if organism.genotype != NONE:
            clock.total_rate += speed_of(rules, organism)
            clock.total_merit += min(organism.merit, _FASTEST)
    clock.peak_merit = clock.total_merit
    build_agenda(state.agenda, state.organisms)


@inline
def keep_precision(state: State) -> None:
    if _is_losing_precision(state.clock, len(state.organisms)):
        old_now = state.clock.now
        _rebase(state)
        call_hooks(state, CLOCK_MOVED, 0, 0, old_now)


@inline
def build_agenda(agenda: Array, organisms: Array) -> None:
    leaves = len(agenda) >> 1
    for cell in range(len(organisms)):
        agenda[leaves + cell] = _entry(agenda, cell, organisms[cell].due)
    for node in range(leaves - 1, 0, -1):
        agenda[node] = min(agenda[2 * node], agenda[2 * node + 1])
