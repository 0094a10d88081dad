"""Alarms and interrupts, which must find an organism as it is at that very moment.

It is replayed to the present on the scratch CPU, and loses its stretch only if something changes.
"""

from alifelab.core.errors import AlifelabError
from alifelab.core.kernels import inline, routine
from alifelab.worlds.avida.access import finder
from alifelab.worlds.avida.environment.stores import is_asleep
from alifelab.worlds.avida.features.messages.inbox import mark_read, oldest, routes_of, words_in
from alifelab.worlds.avida.hardware.heads.diverting import cannot_copy_in, interrupt, send_to
from alifelab.worlds.avida.model.cpu import IP
from alifelab.worlds.avida.population.heap import heap_is_full
from alifelab.worlds.avida.population.state import NONE, State
from alifelab.worlds.avida.population.tapes import tape_of
from alifelab.worlds.avida.schedulers.output_queue import has_queue
from alifelab.worlds.avida.schedulers.replay import (
    await_stretch,
    progress,
    run_on_scratch,
    take_from_scratch,
)

_find = finder("messages")


@routine
def _look_at(state: State, cell: int, cycles: int) -> None:
    """Put it on the scratch CPU, without upsetting the instruction that is under way."""
    call = state.rules.call
    ip, skip = call.ip, call.skip
    run_on_scratch(state, cell, cycles)
    call.ip, call.skip = ip, skip


@inline
def _is_sure_to_lack(state: State, cell: int, cycles: int, wanted: int) -> bool:
    """A shortcut: whether that letter cannot be in its memory, so many cycles into its stretch."""
    if not routes_of(state).only_copies[0] or has_queue(state, cell):
        return False
    return cannot_copy_in(state.cpus[cell], tape_of(state, cell), state.rules, cycles, wanted)


@inline
def _keep_change(state: State, cell: int) -> None:
    if heap_is_full(state.heap):
        raise AlifelabError("one alarm or message has diverted too many organisms at once")
    take_from_scratch(state, cell)
    await_stretch(state, cell)


@routine
def alarm(state: State, cell: int, label: int) -> None:
    """For any organism but the one that raises it. A sleeper does not hear it."""
    cycles = progress(state, cell)
    if _is_sure_to_lack(state, cell, cycles, label):
        return
    _look_at(state, cell, cycles)
    if is_asleep(state.scratch.counts, state.rules):
        return
    if send_to(state.scratch.cpu, state.scratch.tape, state.rules, label):
        _keep_change(state, cell)


@routine
def handle_message(state: State, cell: int, sender: int) -> None:
    """A new message has the oldest one handled, if a thread can be started for that."""
    it, call, is_own = _find(state, cell), state.rules.call, cell == sender
    kind, content = oldest(it)
    handler = routes_of(state).handlers[kind]
    if handler == NONE or state.rules.most_threads < 2:
        return
    if is_own:
        state.cpus[cell].heads[IP] = call.ip
    else:
        cycles = progress(state, cell)
        if _is_sure_to_lack(state, cell, cycles, handler):
            return
        _look_at(state, cell, cycles)
    cpu = state.cpus[cell] if is_own else state.scratch.cpu
    tape = tape_of(state, cell) if is_own else state.scratch.tape
    if interrupt(cpu, tape, state.rules, handler, kind, words_in(content)):
        mark_read(it)
        if is_own:
            call.ip -= 1  # As at any fork, Avida then fails to move on.
        else:
            _keep_change(state, cell)
