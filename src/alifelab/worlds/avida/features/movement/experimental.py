"""The experimental CPU's instructions that walk, and that tell how far an animal has come."""

from alifelab.core.kernels import inline, widen
from alifelab.worlds.avida.access import Organism, lens, own_struct
from alifelab.worlds.avida.environment.arithmetic import remainder, wrapped
from alifelab.worlds.avida.experimental_access import ExperimentalCpu
from alifelab.worlds.avida.features.movement import feature
from alifelab.worlds.avida.model.cpu import BX, EXPERIMENTAL, FROM_ENVIRONMENT, age_of
from alifelab.worlds.avida.population.avatars import APART, avatar_mode, faced_place
from alifelab.worlds.avida.population.cell_marks import CellData
from alifelab.worlds.avida.population.foragers import forager, is_prey
from alifelab.worlds.avida.population.state import NONE
from alifelab.worlds.avida.walking import walk

_ALWAYS, _IF_GROWN, _IN_RANGE, _PREDATORS_IN_RANGE = range(4)
_EASTERLY, _NORTHERLY, _ZERO = 1, 2, 4  # Bits of a variant.
_BOTH = _EASTERLY | _NORTHERLY

_cells, _opinionated = own_struct("cell_data", CellData), lens("opinions")


@inline
def _is_housebound(cpu: ExperimentalCpu, me: Organism) -> bool:
    is_young = age_of(cpu.record) < cpu.rules.JUV_PERIOD
    return is_young or forager(me).traits.is_guard != 0


@inline
def _would_trespass(me: Organism) -> bool:
    cells = _cells(me.world)
    mark = cells.marks[faced_place(me)]
    is_fresh = me.world.clock.update - mark.update <= cells.settings.MARKING_EXPIRE_DATE
    return is_fresh and mark.territory not in (NONE, _opinionated(me).traits.opinion)


def move(cpu: ExperimentalCpu, me: Organism) -> None:
    heeds_range = cpu.variant >= _IN_RANGE
    is_barred = cpu.variant == _IF_GROWN and _is_housebound(cpu, me)
    if me.cell < 0 or is_barred or (heeds_range and avatar_mode(me) == APART):
        cpu.fail()
        return
    is_free = not heeds_range or (cpu.variant == _PREDATORS_IN_RANGE and is_prey(me))
    is_free = is_free or not _would_trespass(me)
    cpu.put(cpu.take_nop(BX), widen(is_free and walk(me)), FROM_ENVIRONMENT)
    if heeds_range:
        cpu.put(cpu.take_next(BX), widen(is_free), FROM_ENVIRONMENT)


def reckon(cpu: ExperimentalCpu, me: Organism) -> None:
    own, which = me.traits, cpu.variant & _BOTH
    if cpu.variant & _ZERO:
        if which == _BOTH:
            number = remainder(widen(cpu.registers[cpu.take_nop(BX)]), 3)
            which = max(number, 0) if number else _BOTH
        own.easterly *= not which & _EASTERLY
        own.northerly *= not which & _NORTHERLY
        return
    register = cpu.take_nop(BX)
    cpu.put(
        register, wrapped(own.northerly if which & _NORTHERLY else own.easterly), FROM_ENVIRONMENT
    )
    if which == _BOTH:
        cpu.put(cpu.take_next(register), wrapped(own.easterly), FROM_ENVIRONMENT)


for _name, _body, _does, _meaning in (
    ("move", move, _ALWAYS, "Steps into the faced cell, and puts in BX whether it could"),
    ("juv-move", move, _IF_GROWN, "Does as move, unless it is a juvenile or a guard"),
    (
        "range-move",
        move,
        _IN_RANGE,
        "Does as move if no other group marked the cell, and says so in CX",
    ),
    ("range-pred-move", move, _PREDATORS_IN_RANGE, "Likewise, but prey go anywhere"),
    ("get-easterly", reckon, _EASTERLY, "Puts in BX how many steps east it has come"),
    ("get-northerly", reckon, _NORTHERLY, "Puts in BX how many steps south it has come"),
    ("get-position-offset", reckon, _BOTH, "Puts its steps south in BX, and those east in CX"),
    ("zero-easterly", reckon, _ZERO | _EASTERLY, "Forgets its steps east and west"),
    ("zero-northerly", reckon, _ZERO | _NORTHERLY, "Forgets its steps north and south"),
    ("zero-position-offset", reckon, _ZERO | _BOTH, "Forgets both, or with BX 1 or 2 one of them"),
):
    feature.instruction(_name, hw_type=EXPERIMENTAL, shared=True, variant=_does, meaning=_meaning)(
        _body
    )
