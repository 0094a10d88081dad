"""Running organisms that touch each other every few cycles, where a copy would cost too much.

An organism is run in its own memory through its private instructions, and stopped before the next
one that is not. That one is executed when it is due. Nothing that others do to it is read by a
private instruction, so nothing has to be undone.

It must also stop before each output and divide, though most of those concern nobody else. So an
organism that is **calm**, having met no other for a while, is looked ahead on a copy instead.
So is one that has just drawn on a resource or added to a tally, if more of that could be queued.
"""

from alifelab.core.kernels import Record, inline, routine, widen
from alifelab.worlds.avida.hardware.contract import run_cpu
from alifelab.worlds.avida.hardware.tape import sites_in_use
from alifelab.worlds.avida.model.cpu import RUNNING
from alifelab.worlds.avida.population.hooks import MERIT_UPDATING, call_hooks
from alifelab.worlds.avida.population.life import give_merit
from alifelab.worlds.avida.population.state import UNDER_WAY, State
from alifelab.worlds.avida.population.tapes import own_tape, tape_of
from alifelab.worlds.avida.schedulers.agenda import draw_due, set_due
from alifelab.worlds.avida.schedulers.replay import progress, settle

_CELLS_IN_PLACE = 1 << 16  # Each takes room for the longest tape.
CALM_CYCLES = 48  # A look ahead that is so long has paid for its copy.
_CALM = 2  # In place of 1 in `waiting`, so it lasts only until the next stretch.
_GOLDEN = 0x9E3779B1  # Multiples of this have well mixed bits.


@inline
def note_calm(organism: Record, rules: Record, is_calm: bool) -> None:
    """Of one whose stretch has just ended."""
    organism.waiting = _CALM if is_calm and rules.seeks_calm else 1


@inline
def goes_in_place(state: State, cell: int) -> bool:
    """A gestation begins by looking ahead, since most never meet a shared instruction."""
    cpu = state.cpus[cell]
    is_begun, is_calm = cpu.time_used > cpu.gestation_start, state.organisms[cell].waiting == _CALM
    return state.rules.runs_in_place and is_begun and not is_calm and cell < _CELLS_IN_PLACE


@inline
def run_here(state: State, cell: int, cycles: int) -> int:
    rules, cpu = state.rules, state.cpus[cell]
    own_tape(state, cell, rules.longest_tape - sites_in_use(cpu) >> cpu.is_wide)
    return run_cpu(cpu, tape_of(state, cell), state.counts[cell, UNDER_WAY], rules, cycles)


@inline
def begin_privacy(state: State, cell: int, limit: int) -> int:
    """Let CPUs run only what is private to this one. Return for how many cycles it may."""
    cpu, state.rules.only_private = state.cpus[cell], True
    return min(limit, cpu.lifespan - cpu.time_used) - 1


@inline
def end_privacy(rules: Record) -> None:
    rules.only_private = False


@routine
def run_privately(state: State, cell: int, limit: int) -> int:
    """Run a waiting organism up to its next event, and return the cycles, counting the event's."""
    organism, cpu, began = state.organisms[cell], state.cpus[cell], state.cpus[cell].time_used
    run_here(state, cell, begin_privacy(state, cell, limit))
    end_privacy(state.rules)
    organism.is_ahead, organism.follows_memo = True, False
    organism.cycles, organism.reach = cpu.time_used - began + 1, cpu.size
    return widen(organism.cycles)


@routine
def run_last_cycle(state: State, cell: int) -> None:
    organism = state.organisms[cell]
    organism.outcome, organism.is_ahead = run_here(state, cell, 1), False
    # A copy costs a few stops, so one in eight of those that were needless is taken for calm.
    is_chosen = state.cpus[cell].time_used * _GOLDEN >> 29 & 7 == 0
    note_calm(organism, state.rules, organism.outcome == RUNNING and is_chosen)


@routine
def change_merit(state: State, cell: int, merit: float) -> None:
    """For any living organism, at any moment. The cycles that it has yet to run take their time."""
    organism = state.organisms[cell]
    settle(state, cell)
    left = 1 - progress(state, cell)
    call_hooks(state, MERIT_UPDATING, cell, 0, merit)
    give_merit(state, cell, merit, 0)
    if organism.is_ahead:
        organism.cycles = left
        due = draw_due(state.clock, state.rules, organism, cell, left)
        set_due(state.agenda, organism, cell, due)
