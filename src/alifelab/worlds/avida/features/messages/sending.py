"""Whom a message reaches, and its delivery."""

from alifelab.core.kernels import inline, routine, widen
from alifelab.core.machine import CACHE_LINE, prefetch, record_in
from alifelab.core.streams import chance
from alifelab.worlds.avida.access import finder, own_struct
from alifelab.worlds.avida.features.messages.disturbing import handle_message
from alifelab.worlds.avida.features.messages.inbox import (
    NO_AVATAR,
    accept,
    inbox_terms,
    message_from,
    routes_of,
    words_in,
)
from alifelab.worlds.avida.features.messages.post import (
    DELIVERED,
    DROPPED,
    EVER_DELIVERED,
    FAILED,
    Routes,
)
from alifelab.worlds.avida.model.assembly import number_of
from alifelab.worlds.avida.population.demes import DemeRecords
from alifelab.worlds.avida.population.facing import faced_after, ring_size
from alifelab.worlds.avida.population.journal import note_line
from alifelab.worlds.avida.population.placement import CLIQUE, way_out, ways_out
from alifelab.worlds.avida.population.state import NONE, State
from alifelab.worlds.avida.schedulers.prefetching import prefetch_replay

TO_FACED = 0  # In place of a number of hops.
_find, _demes_of, _DEMES = finder("messages"), own_struct("demes", DemeRecords), number_of("demes")


@inline
def _reach(routes: Routes, cell: int, count: int) -> int:
    """List a cell once only, and return how many there now are."""
    if cell == NONE or routes.is_reached[cell]:
        return count
    routes.is_reached[cell], routes.reached[count] = True, cell
    return count + 1


@inline
def _reach_around(state: State, routes: Routes, cell: int, count: int) -> int:
    ways, first = ways_out(state, cell)
    for way in range(ways):
        count = _reach(routes, way_out(state, cell, way, first), count)
    return count


@routine
def _reach_far(state: State, sender: int, hops: int) -> int:
    """Go depth first, and from the way that each cell faces.

    No cell is passed through twice, even by a shorter path, so some within range are missed.
    """
    routes, depth, count = routes_of(state), 0, 0
    trail = routes.trail
    trail[0, 0], trail[0, 1], trail[0, 2] = sender, 0, ring_size(state, sender)
    while depth >= 0:
        cell, turns, ring = widen(trail[depth, 0]), widen(trail[depth, 1]), trail[depth, 2]
        if turns == ring:
            depth -= 1
            continue
        trail[depth, 1], other = turns + 1, faced_after(state, cell, turns)
        if not routes.is_reached[other]:
            count = _reach(routes, other, count)
            if depth + 2 == hops:
                count = _reach_around(state, routes, other, count)
            else:
                depth += 1
                trail[depth, 0], trail[depth, 1], trail[depth, 2] = (
                    other,
                    0,
                    ring_size(state, other),
                )
    return count


@routine
def _sort_reached(state: State, count: int) -> None:
    cells = routes_of(state).reached
    for end in range(1, count):
        place = end
        while place and cells[place - 1] > cells[place]:
            cells[place - 1], cells[place] = cells[place], cells[place - 1]
            place -= 1


@inline
def _list_receivers(state: State, routes: Routes, sender: int, hops: int) -> int:
    """Only a log can tell in what order they come."""
    if hops == TO_FACED:
        return _reach(routes, widen(state.organisms[sender].facing), 0)
    if state.rules.WORLD_GEOMETRY == CLIQUE:
        size = state.rules.deme_size
        for place in range(size):
            routes.reached[place] = sender - sender % size + place
        return size
    count = (
        _reach_around(state, routes, sender, 0) if hops == 1 else _reach_far(state, sender, hops)
    )
    if len(routes.sent.rows) or len(routes.read.rows) or len(routes.tracked.rows):
        _sort_reached(state, count)
    return count


@routine
def send(state: State, sender: int, hops: int, kind: int, content: int) -> bool:
    """Return whether it found anyone. It counts as delivered even if a full inbox loses it."""
    routes, me, deme = routes_of(state), _find(state, sender), sender // state.rules.deme_size
    settings, (label, data) = me.settings, words_in(content)
    delivered = dropped = failed = 0
    receiver = 0  # Avida's logs name whoever last took the message in.
    count = _list_receivers(state, routes, sender, hops)
    # In locals, since any store might otherwise have changed them.
    terms, message, traits_at = inbox_terms(me), message_from(me, kind, content), me.place.traits
    drop_chance, is_logged = settings.NET_DROP_PROB, settings.NET_LOG_MESSAGES
    is_active, is_tracked = settings.ACTIVE_MESSAGES_ENABLED > 0, routes.is_tracking[0]
    traits, occupied, reached, is_reached = (
        state.traits,
        state.occupied,
        routes.reached,
        routes.is_reached,
    )
    for index in range(count):
        prefetch(traits, widen(reached[index]), traits_at)
        if is_active:
            prefetch(state.organisms, widen(reached[index]), CACHE_LINE)
    for index in range(count):
        for ahead in range(index + (index > 0), min(index + 2, count) * is_active):
            prefetch_replay(state, widen(reached[ahead]))
        cell = widen(reached[index])
        is_reached[cell] = False
        if cell == sender and hops != TO_FACED:
            continue
        is_dropped = widen(drop_chance > 0 and chance(state.clock, drop_chance))
        is_lost = widen(not occupied[cell])
        dropped, failed = dropped + is_dropped, failed + is_dropped + is_lost
        if is_logged:
            update = state.clock.update
            line = update, deme, sender, receiver, NO_AVATAR, data, label, is_dropped, is_lost
            note_line(state, routes.sent, line)
        if is_dropped or is_lost:
            continue
        delivered += 1
        if accept(record_in(traits[cell], traits_at, me.traits), cell, terms, message):
            receiver = cell
            if is_active:
                handle_message(state, cell, sender)
        if is_tracked:
            note_line(state, routes.tracked, (data, label, sender, receiver))
    routes.counts[deme, DELIVERED] += delivered
    routes.counts[deme, EVER_DELIVERED] += delivered
    routes.counts[deme, DROPPED] += dropped
    routes.counts[deme, FAILED] += failed
    if state.owns[_DEMES]:
        _demes_of(state).records[deme].messages_sent += delivered
    me.tallies.messages_delivered += delivered
    return delivered > 0
