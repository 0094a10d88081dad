"""Running an output's reactions on the resources as they are at that moment."""

from alifelab.core.kernels import Record, inline, routine, widen
from alifelab.core.streams import below
from alifelab.core.structs import struct_at, struct_type
from alifelab.worlds.avida.environment.resources import (
    MOMENTS,
    add_amount,
    available,
    is_within_reach,
)
from alifelab.worlds.avida.environment.rewards import (
    NO_RESOURCE,
    ON_OUTPUT,
    react,
    react_later,
    recall_output,
    trigger,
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
def _exchange_one(state: State, number: int, cell: int, moment: int, afterwards: bool) -> None:
    stock, resources = state.rules.stocks[number], state.resources
    if afterwards:
        state.rules.yields.consumed += stock.consumed
        if state.rules.yields.elsewhere != NONE and number < state.rules.resource_count:
            cell = state.rules.yields.elsewhere
        add_amount(resources, number, cell, stock.produced - stock.consumed)
    elif is_within_reach(resources, number, cell):
        stock.available = available(resources, number, cell, moment)
    else:
        available(resources, number, cell, moment)  # It may yet be a product.
        stock.available = 0.0
    stock.produced = stock.consumed = 0.0


@inline
def _exchange(state: State, cell: int, moment: int, afterwards: bool) -> None:
    """Fetch the resources of the triggered reactions, or afterwards hand back the changes."""
    rules = state.rules
    for number in range(rules.resource_count * rules.senses_resources):
        _exchange_one(state, number, cell, moment, afterwards)
    for turn in range(rules.triggered_count):
        reaction = rules.reactions[rules.triggered_numbers[turn]]
        for index in range(reaction.first_process, reaction.end_process):
            for number in (rules.processes[index].resource, rules.processes[index].product):
                if number != NO_RESOURCE:
                    _exchange_one(state, widen(number), cell, moment, afterwards)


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
    rules.yields.update, rules.yields.elsewhere, rules.yields.consumed = (
        state.clock.update,
        NONE,
        0.0,
    )
    place = (call_hooks(state, LOCATING, cell, 0, 0.0) or 1 + cell) - 1
    for afterwards in (False, True):
        _exchange(state, place, moment_of(state.clock), afterwards)
        if not afterwards:
            react_later(cpu, counts, rules, occasion)
            if rules.elaborate and counts[rules.notes.scatters]:
                rules.yields.elsewhere = below(cpu, len(state.organisms))
    if rules.elaborate:
        _tell_features(state)
    call_hooks(state, FED, cell, occasion, rules.yields.consumed)


@inline
def feed_listed(state: State, cell: int, table: int) -> None:
    """For an output of that truth table, where reactions are plain and no feature watches."""
    rules, moment = state.rules, moment_of(state.clock)
    trigger(rules, rules.reactions_of_table[table])
    rules.yields.elsewhere = NONE
    _exchange(state, cell, moment, False)
    react(state.cpus[cell], state.counts[cell, UNDER_WAY], rules, widen(ON_OUTPUT))
    _exchange(state, cell, moment, True)
