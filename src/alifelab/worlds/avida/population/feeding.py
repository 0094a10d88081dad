"""Running an output's reactions on the resources as they are at that moment."""

from alifelab.core.kernels import Record, inline, routine, widen
from alifelab.core.machine import lowest_bit
from alifelab.core.streams import below
from alifelab.core.structs import struct_at, struct_type
from alifelab.worlds.avida.environment.resources import (
    MOMENTS,
    add_amount,
    available,
    is_within_reach,
)
from alifelab.worlds.avida.environment.rewards import (
    ON_OUTPUT,
    react,
    react_later,
    recall_output,
    trigger_listed,
)
from alifelab.worlds.avida.population.hooks import FED, LOCATING, SCAVENGING, SWITCHED, call_hooks
from alifelab.worlds.avida.population.state import (
    ENDING_UPDATE,
    NONE,
    RUNNING_UPDATE,
    UNDER_WAY,
    State,
)
from alifelab.worlds.avida.schedulers.agenda import BUDGET_ROUNDING

_STATE = struct_type(State)


@inline
def moment_of(clock: Record) -> int:
    """Resources flow after each cycle, so the one under way does not count."""
    if clock.phase != RUNNING_UPDATE:
        return (clock.tick + (clock.phase == ENDING_UPDATE)) * MOMENTS
    finished = max(clock.cycles - 1 - int(clock.budget + BUDGET_ROUNDING), 0)
    return clock.tick * MOMENTS + int(MOMENTS * (finished / clock.cycles))


@routine
def resource_level(rules: Record, cell: int, number: int) -> float:
    """For a shared instruction. A cell of -1 is the test CPU."""
    if cell < 0:
        return rules.stocks[number].initial
    state = struct_at(rules.world, _STATE)
    return available(state.resources, number, cell, moment_of(state.clock))


@inline
def merit_held(rules: Record, cpu: Record) -> float:
    """It stays the same throughout a stretch. On the test CPU, it begins as the genome's length."""
    if cpu.cell < 0:
        return float(cpu.genome_size)
    return struct_at(rules.world, _STATE).organisms[cpu.cell].merit


@routine
def scavenge(rules: Record, cell: int) -> int:
    """Use up a fragment of a genome, and return its length. The test CPU has none."""
    return call_hooks(struct_at(rules.world, _STATE), SCAVENGING, cell, 0, 0.0) if cell >= 0 else 0


@inline
def _fetch_stocks(state: State, cell: int) -> int:
    """Of the resources that the triggered reactions touch or sense. Return how many."""
    rules, resources, moment, count = state.rules, state.resources, moment_of(state.clock), 0
    for word in range((rules.stock_count + 63) >> 6):
        bits = rules.sensed_resources[word]
        for turn in range(rules.triggered_count):
            bits |= rules.resources_of_reaction[rules.triggered_numbers[turn], word]
        while bits:
            number, bits = 64 * word + lowest_bit(bits), bits & (bits - 1)
            # One that is out of reach is brought to the present too, as it may be a product.
            stock, amount = rules.stocks[number], available(resources, number, cell, moment)
            stock.available = amount if is_within_reach(resources, number, cell) else 0.0
            stock.produced = stock.consumed = 0.0
            rules.fetched[count], count = number, count + 1
    return count


@inline
def _return_stocks(state: State, count: int, cell: int, elsewhere: int) -> float:
    """The world's own resources may change in another cell. Return how much was used up."""
    rules, consumed = state.rules, 0.0
    for index in range(count):
        number = widen(rules.fetched[index])
        stock, is_moved = rules.stocks[number], elsewhere != NONE and number < rules.resource_count
        add_amount(
            state.resources,
            number,
            elsewhere if is_moved else cell,
            stock.produced - stock.consumed,
        )
        consumed += stock.consumed
    return consumed


@routine
def _tell_features(state: State) -> None:
    rules = state.rules
    for switch in rules.yields.switches[: rules.yields.switch_count]:
        call_hooks(state, SWITCHED, switch[0], switch[1], float(switch[2]))


@routine
def feed(state: State, cell: int, occasion: int) -> None:
    rules, cpu, counts = state.rules, state.cpus[cell], state.counts[cell, UNDER_WAY]
    if not recall_output(cpu, counts, rules, occasion):
        return
    rules.yields.update = state.clock.update
    place = (call_hooks(state, LOCATING, cell, 0, 0.0) or 1 + cell) - 1
    count = _fetch_stocks(state, place)
    react_later(cpu, counts, rules, occasion)
    scatters = rules.elaborate and counts[rules.notes.scatters]
    consumed = _return_stocks(
        state, count, place, below(cpu, len(state.organisms)) if scatters else NONE
    )
    if rules.elaborate:
        _tell_features(state)
    call_hooks(state, FED, cell, occasion, consumed)


@inline
def feed_listed(state: State, cell: int, table: int) -> None:
    """For an output listed with that table, where reactions are plain and unwatched."""
    trigger_listed(state.rules, table)
    count = _fetch_stocks(state, cell)
    react(state.cpus[cell], state.counts[cell, UNDER_WAY], state.rules, widen(ON_OUTPUT))
    _return_stocks(state, count, cell, widen(NONE))
