"""Instructions that choose a forage target, and hand it down."""

from alifelab.core.kernels import Record, inline, routine, widen
from alifelab.core.streams import below
from alifelab.worlds.avida.access import Organism
from alifelab.worlds.avida.asking import privacy_test
from alifelab.worlds.avida.experimental_access import ExperimentalCpu
from alifelab.worlds.avida.features.foraging import feature
from alifelab.worlds.avida.model.cpu import BX, EXPERIMENTAL
from alifelab.worlds.avida.population.avatars import NO_TARGET, PREDATOR, TOP_PREDATOR, switch_kind
from alifelab.worlds.avida.population.foragers import (
    BOTH_WAYS,
    BY_KILLING,
    ONE_WAY,
    draw_target,
    is_listed,
    is_prey,
    make_predator,
    set_target,
    targets_in,
)
from alifelab.worlds.avida.population.state import NONE

_TELL, _TEACH, _LEARN, _CHOOSE, _CHOOSE_ONCE, _DRAW_LISTED, _DRAW_WEIGHTED = range(7)
_LOWEST = -(2**31)  # Avida cannot negate it.


@inline
def _count_foods(rules: Record) -> int:
    count = 0
    for target in targets_in(rules):
        count += not TOP_PREDATOR <= target <= NO_TARGET
    return count


@routine
def _folded(rules: Record, number: int) -> int:
    """Any number names one of the tasks' targets. Avida counts the foods, but picks among all."""
    foods = _count_foods(rules)
    if not foods:
        return NO_TARGET if is_listed(rules, NO_TARGET) else number
    return widen(targets_in(rules)[abs(number) % foods * (number != _LOWEST)])


@inline
def _may_choose(me: Organism, target: int) -> bool:
    switch = me.settings.PRED_PREY_SWITCH
    if target == me.traits.forage_target:
        return False
    if target <= PREDATOR:
        return switch >= ONE_WAY and switch != BY_KILLING
    return is_prey(me) or switch not in (ONE_WAY, BY_KILLING)


@inline
def _is_hunting(target: int) -> bool:
    return target in (PREDATOR, TOP_PREDATOR)


@inline
def _learn(me: Organism) -> bool:
    """Avida switches the avatar's kind even if the target then stays a predator's."""
    target, switch = me.traits.parent_target, me.settings.PRED_PREY_SWITCH
    if _is_hunting(target) and switch < ONE_WAY:
        return False
    if _is_hunting(target) != _is_hunting(me.traits.forage_target):
        switch_kind(me)
    if is_prey(me) or target <= PREDATOR or (switch >= BOTH_WAYS and switch != BY_KILLING):
        set_target(me, target)
    return True


def forage(cpu: ExperimentalCpu, me: Organism) -> None:
    own, does, target = me.traits, cpu.variant, widen(NONE)
    if does == _TELL:
        cpu.put(cpu.take_nop(BX), own.forage_target, 0)
        return
    if does in (_TEACH, _LEARN):
        own.is_teacher |= does == _TEACH
        if does == _LEARN and own.parent_taught and not _learn(me):
            cpu.fail()
        return
    may, is_chosen = does == _CHOOSE or not own.has_set_target, does <= _CHOOSE_ONCE
    if may and is_chosen:
        target = cpu.consult(cpu.take_nop(BX))
        may = _may_choose(me, target)
    if not may:
        cpu.fail()
        return
    if does == _DRAW_WEIGHTED:
        target = draw_target(me, me.cell)
    elif does == _DRAW_LISTED:
        target = _folded(me.rules, below(me.dice, max(_count_foods(me.rules), 1)))
    elif not (_is_hunting(target) or is_listed(me.rules, target)):
        target = _folded(me.rules, target)
    if is_chosen and is_prey(me) and _is_hunting(target):
        make_predator(me, target)
    else:
        if is_chosen and target > PREDATOR and not is_prey(me):
            switch_kind(me)
        set_target(me, target)
    own.has_set_target = 1
    cpu.put(cpu.take_nop(BX), target, 0)


@inline
def _comes_to_same(me: Organism, number: int) -> bool:
    """Whether that number is another name for the target that it has already set."""
    own, settings = me.traits, me.settings
    is_settled = own.has_set_target and own.shown_target != NO_TARGET and is_prey(me)
    if not is_settled or settings.MAX_PREY or settings.MAX_PRED or _is_hunting(number):
        return False
    return not is_listed(me.rules, number) and _folded(me.rules, number) == own.forage_target


@inline
def _changes_nothing(does: int, operand: int, me: Organism) -> bool:
    own = me.traits
    if does == _TEACH:
        return own.is_teacher != 0
    if does == _LEARN:
        return not own.parent_taught
    if does == _CHOOSE:
        return not _may_choose(me, operand) or _comes_to_same(me, operand)
    return does == _TELL or own.has_set_target != 0


_PRIVACY_TEST = privacy_test("foraging", _changes_nothing)

for _name, _does, _meaning in (
    ("get-forage-target", _TELL, "Puts its forage target in BX"),
    ("teach-offspring", _TEACH, "Lets its offspring learn its forage target"),
    ("learn-parent", _LEARN, "Takes its parent's forage target, if that was taught"),
    ("set-forage-target", _CHOOSE, "Takes the forage target that BX names, and puts that in BX"),
    ("set-ft-once", _CHOOSE_ONCE, "Does as set-forage-target, unless it has set one before"),
    ("set-rand-ft-once", _DRAW_LISTED, "Takes any of the tasks' targets, unless it has set one"),
    ("set-rand-p-ft-once", _DRAW_WEIGHTED, "Likewise the target 0, 1 or, half of the time, 2"),
):
    feature.instruction(
        _name,
        hw_type=EXPERIMENTAL,
        shared=True,
        variant=_does,
        meaning=_meaning,
        link_privacy_test=_PRIVACY_TEST,
    )(forage)
