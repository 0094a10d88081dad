"""The moments at which the core calls on features.

A hook is a kernel function of the state, its feature's own struct, and as many as it wants of a
cell, a second number and a real value. Where the core takes an answer, 0 is none.
"""

from collections.abc import Callable
from typing import Any

from alifelab.core.kernels import call_at, inline, link, subroutine, widen
from alifelab.core.structs import Struct, struct_type
from alifelab.worlds.avida.population.state import State

(
    MERIT_CHANGES,  # (cell, 1 on arrival and -1 on death, the new merit), just before
    MERIT_UPDATING,  # (cell, 0, the new merit), before a change in the course of a gestation
    GESTATION_ENDS,  # (cell), by divide or death, if unfinished gestations are being counted
    VETTING,  # (parent), before mutations. Answer 1 to call it off, or 1 + the finished length
    TRANSFERRING,  # (parent, the nursery's length), before point mutations. Answer its new length
    CONCEIVING,  # (parent, 1 for a parasite's). Answer the length of another genome in the nursery
    DIVIDING,  # (parent), before it is scored and reset
    TRIAL_ENDED,  # (cell), by NewTrial, which scores and resets it without a divide
    CONCEIVED,  # (parent, the nursery's length). Answer 1 + the litter's size, having filled it
    PLACING,  # (parent, an index in the litter). Answer 1, having chosen that one's cell
    PLACED,  # (parent, the offspring's cell), before anyone there dies
    BORN,  # (parent, the offspring's cell)
    DIVIDED_AND_DONE,  # (parent, whether it is still there)
    ARRIVING,  # (cell, a genotype). Answer 1, having put it into the cell's organism
    MOVED_IN,  # (cell), whether it was born or injected
    ARRIVED,  # (cell, whether it was given a merit), once an event has put it there
    CLONED,  # (the original's cell, the clone's), with the original's traits in the last row
    MATURED,  # (cell, the mating type that it had), once it has another
    DYING,  # (cell)
    SWAPPED,  # (the cell that an organism has left, the one that it has moved to)
    FASTING,  # (cell), before a stretch. Answer for how many cycles its outputs are fruitless
    LOCATING,  # (cell), for an output's reactions. Answer 1 + the cell whose resources they use
    AVATAR_PLACED,  # (its place, 1 if among the predators), once it has joined a list there
    STRETCHING,  # (cell, its most cycles, 1 if in place), next. Answer 1, to have Python serve
    STOPPED,  # (cell, the outcome), unless to divide. Answer 1, having finished the instruction
    RESET,  # (cell), once its CPU has started afresh without a divide, if its set `heeds_resets`
    SENDING,  # (cell), to whom to send something. Answer 2 + a cell, or 2 + NONE
    BROADCASTING,  # (cell, hops), an empty message
    SCAVENGING,  # (cell), in a reaction on an hgt resource. Answer how much it finds
    RETRIEVING,  # (cell), a message. Answer 2 + the cell that its sender is still in, or 2 + NONE
    COUNTING_GROUPS,  # (0). Answer how many have members
    SWITCHED,  # (a reaction, an organism's next, the cycles between), if switches are noted
    FED,  # (cell, the occasion, the resources used up), after reactions that waited for the moment
    DEME_REPLACING,  # (source, target), before either is reset. They may be one deme
    DEME_RESET,  # (deme, a role of demes.py, 1 if its resources were restocked), once that is done
    DEME_REPLACED,  # (source, target), once the founders are there
    ALARM,  # (0), when the clock reaches `state.alarm`, which must then be set later
    UPDATE_BEGINS,  # (0)
    UPDATE_ENDS_FOR,  # (cell), for each organism in turn
    UPDATE_ENDS,  # (0), after that and before the update's events
    CLOCK_MOVED,  # (0, 0, the time before), and after organisms have changed cells
    *_,
) = range(64)
HOOK_MOMENTS = CLOCK_MOVED + 1


@subroutine
def _call_all(state: State, moment: int, cell: int, number: int, value: float) -> int:
    answer = 0
    for hook in state.hooks[moment]:
        if not hook.address:
            break
        answer = max(answer, call_at(hook.address, state, hook.own, cell, number, value))
    return answer


@inline
def call_hooks(state: State, moment: int, cell: int, number: int, value: float) -> int:
    """Return the greatest answer."""
    if state.hooks[moment, 0].address:
        return _call_all(state, widen(moment), widen(cell), widen(number), value)
    return 0


def link_hook(function: Callable[..., Any], own: Struct) -> int:
    numbers = (int, int, float)[: function.__code__.co_argcount - 2]
    return link(function, struct_type(State), struct_type(type(own)), *numbers)
