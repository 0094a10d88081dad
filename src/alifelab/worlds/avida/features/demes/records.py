"""What is kept up for each deme as its organisms come and go, and when it is to replicate."""

import math

import numpy as np

from alifelab.core.kernels import Array, Record, inline, kernel, routine, widen
from alifelab.core.streams import normal
from alifelab.worlds.avida.environment.resources import total_around
from alifelab.worlds.avida.features.demes.state import DemeState
from alifelab.worlds.avida.population.birth import is_true_copy
from alifelab.worlds.avida.population.feeding import moment_of
from alifelab.worlds.avida.population.state import NONE, State
from alifelab.worlds.avida.schedulers.agenda import (
    boost_of,
    first_due,
    rate,
    set_due,
    speed_of,
    takes_turns,
)

MOST_BOOST = 1e38  # It is kept in 32 bits.


@inline
def catch_up(deme: Record, tick: int, now: float) -> None:
    """Add the time since the deme last changed. Its cycles are their expected number."""
    if deme.living:
        updates, elapsed = tick - deme.tick, now - deme.moment
        deme.age += updates
        deme.updates_lived += updates
        deme.last_births_sum += updates * deme.last_births
        deme.last_living_sum += updates * deme.last_living
        deme.cycles += elapsed * deme.rate
        deme.time += elapsed * deme.pace / deme.living
        if deme.luck and deme.rate > 0:
            deme.time_variance += elapsed * (deme.pace / deme.living) ** 2 / deme.rate
    deme.tick, deme.moment = tick, now


@kernel
def catch_up_all(records: Array, clock: Record) -> None:
    for deme in records:
        catch_up(deme, clock.tick, clock.now)


@inline
def set_alarm(state: State, own: DemeState) -> None:
    soonest = own.timers[first_due(own.agenda)].due
    state.alarm[0] = state.clock.now if own.control.deferred else soonest


@inline
def _wait_for_time(state: State, deme: Record, limit: float) -> float:
    """Every deme's expected time grows alike, so it is chance that decides which comes first."""
    if not (deme.luck or takes_turns(state.rules)):
        deme.luck = normal(state.clock)
    speed = deme.pace / deme.living
    wait = (limit - deme.time) / speed
    variance = deme.time_variance + max(wait, 0.0) * speed**2 / deme.rate
    return wait - deme.luck * math.sqrt(variance) / speed


@routine
def set_timer(state: State, own: DemeState, number: int, cycles_first: int) -> None:
    """A deme that is past a limit still runs so many cycles before it replicates."""
    deme, due = own.records[number], math.inf
    cycles, time = own.settings.DEMES_REPLICATE_CPU_CYCLES, own.settings.DEMES_REPLICATE_TIME
    if deme.rate > 0 and len(own.records) > 1:
        if cycles:
            due = deme.moment + (cycles - deme.cycles) / deme.rate
        if time and deme.pace > 0:
            due = min(due, deme.moment + _wait_for_time(state, deme, time))
        speed = max(min(deme.rate, state.clock.total_rate), 1e-300)
        soonest = state.clock.now + cycles_first / speed
        due = due if due > soonest and not deme.due else soonest
    set_due(own.agenda, own.timers[number], number, due)
    set_alarm(state, own)


@inline
def check_due(state: State, own: DemeState, number: int) -> None:
    deme, settings = own.records[number], own.settings
    was_due = deme.due
    deme.due = len(own.records) > 1 and (
        0 < settings.DEMES_REPLICATE_BIRTHS <= deme.births
        or 0 < settings.DEMES_REPLICATE_ORGS <= deme.living
    )
    if was_due or deme.due or settings.DEMES_REPLICATE_CPU_CYCLES or settings.DEMES_REPLICATE_TIME:
        set_timer(state, own, number, 0)


@kernel
def check_all_due(state: State, own: DemeState) -> None:
    for number in range(len(own.records)):
        own.records[number].due = own.timers[number].due < math.inf
        check_due(state, own, number)


@inline
def _weigh(deme: Record, rules: Record, organism: Record, merit: float, sign: float) -> None:
    if merit > 0:
        speed = rate(rules, merit * boost_of(rules, organism))
        deme.rate += sign * speed
        deme.pace += sign * speed / merit


@routine
def _renew_boost(state: State, own: DemeState, cell: int, arrivals: int) -> None:
    """As in Avida, an organism feels its deme's merit only when its own is next set."""
    clock, rules, organism = state.clock, state.rules, state.organisms[cell]
    before = speed_of(rules, organism) if arrivals < 1 else 0.0
    own.totals.peak_rate = max(own.totals.peak_rate, clock.total_rate)
    if clock.total_rate - before < own.totals.peak_rate * 1e-6 and clock.living > 1:
        clock.peak_merit = math.inf  # So that the rates are summed afresh.
    merit = own.records[cell // rules.deme_size].merit
    boost = min(merit, MOST_BOOST) if merit > 0 else 0.0
    organism.vacancy = np.float32(boost).view(np.int32)
    clock.total_rate += speed_of(rules, organism) - before


def reweigh(state: State, own: DemeState, cell: int, arrivals: int, merit: float) -> None:
    rules, member, organism = state.rules, own.members[cell], state.organisms[cell]
    number = cell // rules.deme_size
    deme = own.records[number]
    catch_up(deme, state.clock.tick, state.clock.now)
    _weigh(deme, rules, organism, organism.merit, -1.0)
    if rules.has_boosts:
        _renew_boost(state, own, cell, arrivals)
    _weigh(deme, rules, organism, merit, 1.0)
    deme.living += arrivals
    member.cloned &= arrivals == 0
    member.sterile_clones &= arrivals < 1
    if not deme.living:
        deme.rate = deme.pace = 0.0
    check_due(state, own, number)


@routine
def _move_between(state: State, own: DemeState, left: int, cell: int) -> None:
    rules, organism = state.rules, state.organisms[cell]
    for place, change in ((left, -1), (cell, 1)):
        deme = own.records[place // rules.deme_size]
        catch_up(deme, state.clock.tick, state.clock.now)
        _weigh(deme, rules, organism, organism.merit, float(change))
        deme.living += change
        if not deme.living:
            deme.rate = deme.pace = 0.0
        check_due(state, own, place // rules.deme_size)


def follow_swap(state: State, own: DemeState, one: int, other: int) -> None:
    first, second, size = own.members[one], own.members[other], state.rules.deme_size
    first.copied_true, second.copied_true = second.copied_true, first.copied_true
    first.cloned, second.cloned = second.cloned, first.cloned
    first.sterile_clones, second.sterile_clones = second.sterile_clones, first.sterile_clones
    for left, cell in ((one, other), (other, one)):
        if left // size != cell // size and state.occupied[cell]:
            _move_between(state, own, left, cell)


def note_divide(state: State, own: DemeState, cell: int, size: int) -> None:
    member = own.members[cell]
    member.copied_true = is_true_copy(state, cell, size)
    member.sterile_clones = state.divide.sterile


def note_birth(state: State, own: DemeState, _: int, cell: int) -> None:
    own.members[cell].sterile_clones = state.divide.sterile


def reward_deme(state: State, own: DemeState, cell: int) -> None:
    if state.rules.has_boosts:
        deme, yields = own.records[cell // state.rules.deme_size], state.rules.yields
        deme.next_merit = deme.next_merit * yields.deme_factor + yields.deme_addend


@routine
def _test_thresholds(state: State, own: DemeState) -> None:
    moment, size = moment_of(state.clock), state.rules.deme_size
    for number in range(len(own.records)):
        for threshold in own.thresholds:
            level = total_around(state.resources, threshold.resource, number * size, moment)
            own.records[number].is_satisfied |= threshold.sign * (level - threshold.level) >= 0


def end_update(state: State, own: DemeState, _: int) -> None:
    if len(own.thresholds):
        _test_thresholds(state, own)


def follow_clock(state: State, own: DemeState, _: int, __: int, old_now: float) -> None:
    own.totals.peak_rate = 0.0
    for deme in own.records:
        catch_up(deme, state.clock.tick, old_now)
        deme.moment, deme.rate, deme.pace = state.clock.now, 0.0, 0.0
    for cell in range(len(state.organisms)):
        organism = state.organisms[cell]
        if organism.genotype != NONE:
            deme = own.records[cell // state.rules.deme_size]
            _weigh(deme, state.rules, organism, organism.merit, 1.0)
    for number in range(len(own.records)):
        check_due(state, own, widen(number))
