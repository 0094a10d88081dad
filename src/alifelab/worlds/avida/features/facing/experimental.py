"""The experimental CPU's instructions that turn an animal, or tell it where it is."""

from alifelab.core.kernels import inline, widen
from alifelab.worlds.avida.access import Organism, lens
from alifelab.worlds.avida.asking import privacy_test
from alifelab.worlds.avida.environment.arithmetic import remainder, truncated
from alifelab.worlds.avida.experimental_access import ExperimentalCpu
from alifelab.worlds.avida.features.facing import feature
from alifelab.worlds.avida.model.cpu import BX, EXPERIMENTAL, FROM_ENVIRONMENT
from alifelab.worlds.avida.population.avatars import (
    APART,
    avatar_mode,
    faced_place,
    has_avatars,
    headcount,
    heading_of,
    place_of,
    rotate,
    ways_of,
)
from alifelab.worlds.avida.population.facing import BEARINGS, bearing_of
from alifelab.worlds.avida.population.feeding import resource_level
from alifelab.worlds.avida.population.foragers import target_of

_RIGHT, _LEFT, _BY_NUMBER, _HEADING, _X, _Y, _BOTH = -1, *range(1, 7)
_HOME, _VACANCY, _UPHILL, _UP_TARGET = range(4)
_REGISTERS = 8

_opinionated, _walker = lens("opinions"), lens("movement")


def orient(cpu: ExperimentalCpu, me: Organism) -> None:
    """A position is the organism's own, even if it has an avatar."""
    does = cpu.variant
    if does <= _LEFT:
        rotate(me, does)
    elif does == _HEADING:
        cpu.put(cpu.take_nop(BX), heading_of(me), FROM_ENVIRONMENT)
    elif me.cell < 0 or (does == _BY_NUMBER and not ways_of(me)):
        cpu.fail()
    elif does == _BY_NUMBER:
        register = cpu.take_nop(BX)
        steps = remainder(cpu.consult(register), BEARINGS)
        rotate(me, steps)
        cpu.put(register, steps, FROM_ENVIRONMENT)
    else:
        register = cpu.take_nop(BX)
        y, x = divmod(me.cell % cpu.rules.deme_size, cpu.rules.WORLD_X)
        cpu.put(register, y if does == _Y else x, FROM_ENVIRONMENT)
        if does == _BOTH:
            cpu.put((register + 1) % _REGISTERS, y, FROM_ENVIRONMENT)


@inline
def _leaves_heading(does: int, operand: int, me: Organism) -> bool:
    """Nobody else can turn an avatar."""
    is_still = does == _HEADING or (does == _BY_NUMBER and operand % BEARINGS == 0)
    return is_still and has_avatars(me.rules)


_PRIVACY_TESTS = {orient: privacy_test("facing", _leaves_heading)}


@inline
def _level(me: Organism, place: int, resource: int) -> float:
    is_known = 0 <= resource < me.rules.resource_count
    return resource_level(me.rules, place, resource) if is_known else 0.0


@inline
def _turn_uphill(me: Organism, resource: int) -> int:
    """Return the percentage gained. At an edge, an avatar turns through only a part of a circle."""
    here, most = _level(me, place_of(me), resource), 0.0
    for _ in range(ways_of(me)):
        rotate(me, 1)
        most = max(most, _level(me, faced_place(me), resource))
    for _ in range(ways_of(me) * (most > here)):
        rotate(me, widen(_level(me, faced_place(me), resource) != most))
    return truncated((most - here) / here * 100 + 0.5 if here else most)


@inline
def _turns_to_vacancy(me: Organism) -> bool:
    for _ in range(ways_of(me)):
        place = faced_place(me)
        if not (headcount(me.world, place) if avatar_mode(me) else me.world.occupied[place]):
            return True
        rotate(me, 1)
    return False


def seek(cpu: ExperimentalCpu, me: Organism) -> None:
    if cpu.variant == _HOME:
        own = _walker(me).traits
        for _ in range(ways_of(me)):
            rotate(me, 1)
            if heading_of(me) == bearing_of(-own.easterly, -own.northerly):
                break
    elif cpu.variant != _VACANCY:
        resource = _opinionated(me).traits.opinion if cpu.variant == _UPHILL else target_of(me)
        cpu.put(cpu.take_nop(BX), _turn_uphill(me, resource), FROM_ENVIRONMENT)
    elif avatar_mode(me) == APART:
        cpu.fail()
    else:
        cpu.put(cpu.take_nop(BX), widen(_turns_to_vacancy(me)), FROM_ENVIRONMENT)


for _name, _body, _does, _meaning in (
    ("rotate-left-one", orient, _LEFT, "Turns one step anticlockwise, or an avatar clockwise"),
    ("rotate-right-one", orient, _RIGHT, "Turns one step clockwise, or an avatar anticlockwise"),
    ("rotate-x", orient, _BY_NUMBER, "Does as rotate-left-one BX times, and puts in BX how often"),
    ("get-north-offset", orient, _HEADING, "Puts in BX its heading, clockwise from north"),
    ("get-cell-x", orient, _X, "Puts its column in BX"),
    ("get-cell-y", orient, _Y, "Puts its row within its deme in BX"),
    ("get-cell-xy", orient, _BOTH, "Puts its column in BX, and its row within its deme in CX"),
    ("rotate-home", seek, _HOME, "Turns to where it began to count its steps"),
    (
        "rotate-to-unoccupied-cell", seek, _VACANCY,
        "Turns to the first empty cell, and puts in BX whether there is one",
    ),
    (
        "rotate-uphill", seek, _UPHILL,
        "Turns to the most of the resource that its opinion names, and puts the % gain in BX",
    ),
    ("rotate-up-ft-hill", seek, _UP_TARGET, "Likewise the resource that its forage target names"),
):  # fmt: skip
    feature.instruction(
        _name, hw_type=EXPERIMENTAL, shared=True, variant=_does, meaning=_meaning,
        link_privacy_test=_PRIVACY_TESTS.get(_body),
    )(_body)  # fmt: skip
