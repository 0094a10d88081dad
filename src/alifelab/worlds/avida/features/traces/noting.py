"""Noting a traced organism's turns, its surroundings, and its trace's beginning and end."""

import numpy as np

from alifelab.core.kernels import Array, call_at, inline, kernel, routine, view, widen
from alifelab.core.machine import record_in
from alifelab.worlds.avida.access import finder, lens, own_struct
from alifelab.worlds.avida.environment.gradient import HILL, WALL
from alifelab.worlds.avida.features.traces import NO_OPINION, ON_ITS_WAY, feature
from alifelab.worlds.avida.features.traces.state import (
    A_SIGHT,
    A_TURN,
    BEGINS,
    BODY,
    GESTATION_PLACES,
    IS_ASKED,
    KIND,
    NOTICE,
    NOTICE_WIDTH,
    NUMBER,
    SIGHT,
    Tracing,
)
from alifelab.worlds.avida.hardware.turn_notes import (
    CYCLE_PLACES,
    EXECUTIONS,
    FIRSTS,
    TURN,
    UNFINISHED,
)
from alifelab.worlds.avida.model.cpu import RUNNING, age_of
from alifelab.worlds.avida.population.avatars import (
    NO_TARGET,
    faced_place,
    headcount,
    heading_of,
    place_of,
)
from alifelab.worlds.avida.population.foragers import forager, target_of
from alifelab.worlds.avida.population.journal import LINES_AT_ONCE, Page
from alifelab.worlds.avida.population.state import UNDER_WAY, State
from alifelab.worlds.avida.population.stores import counts_now
from alifelab.worlds.avida.population.tapes import tape_of
from alifelab.worlds.avida.population.terrain import has_habitat
from alifelab.worlds.avida.schedulers.in_place import begin_privacy, end_privacy
from alifelab.worlds.avida.schedulers.replay import copy_to_scratch, progress

traced_in, _own = finder(feature.name), own_struct(feature.name, Tracing)
_holder, _numbered = lens("opinions"), lens("locations")


@view
def _new_row(state: State, page: Page) -> Array:
    """A page has room for all that can be noted before Python is next asked."""
    used = min(page.used[0], len(page.rows) - 1)
    page.used[0], row = used + 1, page.rows[used]
    state.wants_python[0] |= used >= LINES_AT_ONCE
    for column in range(len(row)):
        row[column] = 0
    return row


@inline
def is_page_full(own: Tracing) -> bool:
    return max(own.lines.used[0], own.notices.used[0]) >= LINES_AT_ONCE


@inline
def opinion_in(state: State, row: int) -> int:
    held = _holder(traced_in(state, row)).traits
    return held.opinion if held.has_opinion else NO_OPINION


@inline
def parents_target(state: State, cell: int) -> int:
    it = forager(traced_in(state, cell))
    return it.traits.parent_target if it.has_feature else NO_TARGET


@inline
def watch(own: Tracing, cell: int, slot: int) -> None:
    if not own.is_watched[slot, cell]:
        own.is_watched[slot, cell], own.watched[slot, own.watched_counts[slot]] = True, cell
        own.watched_counts[slot] += 1


@routine
def _present_place(state: State, cell: int) -> int:
    """For one that is waiting, the probe is left with its next turn."""
    own, cpu = _own(state), state.cpus[cell]
    earlier = traced_in(state, cell).traits.traced_divides * GESTATION_PLACES
    if not state.organisms[cell].waiting:
        return earlier + (cpu.time_used + progress(state, cell) + 1) * CYCLE_PLACES
    counts = state.counts[cell, UNDER_WAY]
    call_at(own.plan.reader, cpu, tape_of(state, cell), counts, state.rules, own.probe)
    return earlier + own.probe.place


@inline
def _surroundings(state: State, cell: int) -> tuple[int, int, int, int, int, int, int]:
    me = traced_in(state, cell)
    is_faced = headcount(state, faced_place(me)) > 0
    merit = widen(np.float64(me.merit).view(np.int64))
    where = widen(place_of(me)), widen(heading_of(me)), widen(cell)
    return (*where, target_of(me), opinion_in(state, cell), widen(is_faced), merit)


@inline
def has_new_sight(state: State, cell: int) -> bool:
    now, last, is_new = (
        _surroundings(state, cell),
        traced_in(state, cell).traits.traced_sight,
        False,
    )
    for index in range(len(now)):
        is_new |= now[index] != last[index]
    return is_new


@routine
def note_sight(state: State, cell: int, slot: int, kind: int) -> None:
    me, own, now = traced_in(state, cell), _own(state), _surroundings(state, cell)
    line = _new_row(state, own.lines)
    line[NUMBER], line[KIND] = me.traits.trace_numbers[slot], kind
    sight, ahead = record_in(line, BODY, SIGHT), faced_place(me)
    sight.place, sight.update = _present_place(state, cell), state.clock.update
    sight.ending = own.probe.ending * (state.organisms[cell].waiting != 0)
    sight.site, sight.heading, sight.cell, sight.target, sight.opinion, sight.is_faced, _ = now
    sight.hill, sight.wall = has_habitat(state, ahead, HILL), has_habitat(state, ahead, WALL)
    sight.merit = me.merit
    for index in range(len(now) * (slot != ON_ITS_WAY)):
        me.traits.traced_sight[index] = now[index]


@routine
def note_turns(state: State, cell: int, slot: int, cycles: int, is_in_place: bool) -> None:
    """Note those of its next stretch. In place, that ends a cycle after what is private."""
    own, traits, rules = _own(state), traced_in(state, cell).traits, state.rules
    cpu, tape, counts = state.scratch.cpu, state.scratch.tape, state.scratch.counts
    cycles = begin_privacy(state, cell, cycles) if is_in_place else cycles
    copy_to_scratch(state, cell)
    last, outcome, is_held = cpu.time_used + cycles, widen(RUNNING), False
    while outcome == RUNNING:
        line = _new_row(state, own.lines)
        line[NUMBER], line[KIND] = traits.trace_numbers[slot], A_TURN
        turn = record_in(line, BODY, TURN)
        call_at(own.plan.reader, cpu, tape, counts, rules, turn)
        cycle = turn.place // CYCLE_PLACES
        if rules.only_private and (is_held or cycle > last):
            end_privacy(rules)
            last = cycle
        if cycle > min(last, cpu.lifespan):
            own.lines.used[0] -= 1
            break
        outcome = call_at(own.plan.taker, cpu, tape, counts, rules, turn)
        turn.place += traits.traced_divides * GESTATION_PLACES
        is_held = rules.only_private and cpu.time_used < cycle
        own.lines.used[0] -= not turn.is_due or (is_held and turn.ending == UNFINISHED)
    end_privacy(rules)


@routine
def give_notice(state: State, cell: int, slot: int, event: int) -> None:
    me, organism, rules = traced_in(state, cell), state.organisms[cell], state.rules
    row = _new_row(state, _own(state).notices)
    it, cpu = record_in(row, 0, NOTICE), state.cpus[cell]
    it.number, it.event, it.update = me.traits.trace_numbers[slot], event, state.clock.update
    it.place, it.born = _present_place(state, cell), me.traits.update_of_birth
    it.organism, it.genotype = _numbered(me).traits.organism_id, me.genotype
    it.slot, it.age = organism.genotype, age_of(cpu)
    it.target, it.parents_target = target_of(me), parents_target(state, cell)
    it.opinion, it.parents_opinion = opinion_in(state, cell), me.traits.parents_opinion
    counts = counts_now(state, cell, True)
    note, count = counts[len(counts) + rules.notes.turns :], rules.reaction_count
    for reaction in range(count):
        done, first = counts[rules.task_count + reaction], FIRSTS + 2 * reaction
        is_unnoted = done and not note[first]  # It came in this very turn.
        row[NOTICE_WIDTH + reaction] = done
        row[NOTICE_WIDTH + count + reaction] = it.age if is_unnoted else note[first] - 1
        executions = note[EXECUTIONS] if is_unnoted else note[first + 1] - 1
        row[NOTICE_WIDTH + 2 * count + reaction] = executions


@inline
def begin_trace(state: State, cell: int, slot: int, event: int) -> None:
    own = _own(state)
    own.plan.last_number += 1
    own.plan.is_urgent = True  # Python must read its genome while it lives.
    traced_in(state, cell).traits.trace_numbers[slot] = own.plan.last_number
    watch(own, cell, slot)
    give_notice(state, widen(cell), widen(slot), widen(event))


@kernel
def follow_ways(state: State, cells: Array, done: int, is_new: bool) -> int:
    """Begin these organisms' navigation traces in the midst of their stretches, or sum them up."""
    slot = widen(ON_ITS_WAY)
    while done < len(cells) and not is_page_full(_own(state)):
        cell, done = widen(cells[done]), done + 1
        organism = state.organisms[cell]
        if is_new:
            begin_trace(state, cell, slot, BEGINS)
        else:
            give_notice(state, cell, slot, widen(IS_ASKED))
        note_sight(state, cell, slot, widen(A_SIGHT))
        if is_new and not organism.waiting:
            note_turns(state, cell, slot, 1 if organism.is_ahead else widen(organism.cycles), False)
    return done
