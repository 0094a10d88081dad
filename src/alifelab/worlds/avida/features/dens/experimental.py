"""Standing guard, and counting the guards and the young of a den."""

from functools import partial

from alifelab.core.kernels import inline, widen
from alifelab.worlds.avida.access import Organism
from alifelab.worlds.avida.experimental_access import ExperimentalCpu
from alifelab.worlds.avida.features.dens import feature
from alifelab.worlds.avida.model.cpu import BX, EXPERIMENTAL, FROM_ENVIRONMENT, age_of
from alifelab.worlds.avida.population.avatars import (
    AS_PREDATOR,
    AS_PREY,
    first_in,
    next_in,
    place_of,
)
from alifelab.worlds.avida.population.foragers import forager, forager_in
from alifelab.worlds.avida.population.state import NONE
from alifelab.worlds.avida.population.terrain import is_den, is_juvenile

_TOGGLE, _ONCE, _GUARDS, _JUVENILES = range(4)


@inline
def _count_here(me: Organism, whom: int) -> int:
    state, count = me.world, 0
    for kind in (AS_PREY, AS_PREDATOR):
        cell = first_in(state, place_of(me), kind)
        while cell != NONE:
            is_guard = forager_in(state, cell).traits.is_guard != 0
            count += is_guard if whom == _GUARDS else is_juvenile(state, cell)
            cell = next_in(state, cell)
    return count


def keep_den(cpu: ExperimentalCpu, me: Organism) -> None:
    does, own = cpu.variant, forager(me).traits
    works = me.cell >= 0 and is_den(me.world, place_of(me))
    if does >= _GUARDS:
        cpu.put(cpu.take_nop(BX), _count_here(me, does) if works else 0, FROM_ENVIRONMENT)
    else:
        tries = does == _TOGGLE or not own.is_guard
        works &= tries and age_of(cpu.record) >= me.rules.JUV_PERIOD
        own.is_guard ^= works
        me.traits.guard_changes += works
        me.tallies.failed_guardings += not works
        if tries:
            cpu.put(cpu.take_nop(BX), own.is_guard, FROM_ENVIRONMENT)
        if does == _ONCE:
            cpu.put(cpu.take_nop(BX), widen(works), FROM_ENVIRONMENT)
    if not works:
        cpu.fail()


_declare = partial(feature.instruction, hw_type=EXPERIMENTAL, shared=True, group="talk")
for _name, _variant, _meaning in (
    ("set-guard", _TOGGLE, "As an adult in a den, takes up guarding or leaves off"),
    ("set-guard-once", _ONCE, "As an adult in a den, takes up guarding"),
    ("get-num-guards", _GUARDS, "In a den, puts in BX how many guards share its cell"),
    ("get-num-juvs", _JUVENILES, "In a den, puts in BX how many juveniles share its cell"),
):
    _declare(_name, variant=_variant, meaning=_meaning)(keep_den)
