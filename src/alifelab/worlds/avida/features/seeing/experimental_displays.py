"""Showing numbers, or a false forage target, to whoever looks.

The nops after these instructions choose parts of a display, and are then executed as usual. As in
Avida, a nop takes in the parts after its own too.
"""

from alifelab.core.kernels import Record, inline, widen
from alifelab.worlds.avida.access import Organism, lens
from alifelab.worlds.avida.asking import privacy_test
from alifelab.worlds.avida.experimental_access import ExperimentalCpu
from alifelab.worlds.avida.features.seeing import (
    HOME_BEARING,
    HOME_DISTANCE,
    MESSAGE,
    MIMIC,
    PARTS,
    THING,
    VALUE,
    displays,
    mimics,
)
from alifelab.worlds.avida.features.seeing.watching import last_reset
from alifelab.worlds.avida.model.cpu import AX, BX, CX, EXPERIMENTAL, FROM_ENVIRONMENT
from alifelab.worlds.avida.population.foragers import is_listed, targets_in

_ACTIVATE, _KILL, _UPDATE, _MODIFY, _MODIFY_SIMPLE, _READ, _READ_SIMPLE = range(7)
_BLANK = -99
_forager = lens("foraging")


@inline
def _nops_ahead(cpu: ExperimentalCpu, most: int) -> int:
    count = 0
    while count < most and cpu.nop_ahead(count + 1) >= 0:
        count += 1
    return count


@inline
def _modify(cpu: ExperimentalCpu, own: Record) -> None:
    for index in range(_nops_ahead(cpu, PARTS)):
        first = cpu.nop_ahead(index + 1)
        for part in range(first, MESSAGE):
            own.display[part] = cpu.registers[part]
        if index == 0:
            own.display[MESSAGE] = cpu.registers[first]


@inline
def _modify_simple(cpu: ExperimentalCpu, own: Record) -> None:
    display, registers = own.display, cpu.registers
    for index in range(_nops_ahead(cpu, PARTS - 1)):
        first = cpu.nop_ahead(index + 1)
        if not own.has_display:
            own.has_display = own.is_displaying = 1
            display[HOME_DISTANCE] = display[HOME_BEARING] = _BLANK
            display[THING] = 0
        if first == AX:
            display[HOME_DISTANCE] = registers[AX]
        if first <= BX:
            display[HOME_BEARING] = display[VALUE] = registers[BX]
        if first <= CX:
            display[MESSAGE] = registers[CX]
        if index == 0:
            display[VALUE] = display[MESSAGE] = registers[first]


@inline
def _read(cpu: ExperimentalCpu, own: Record, is_simple: bool) -> None:
    """A simple display has no thing, so its value comes a register sooner."""
    parts, seen = MESSAGE - is_simple, own.seen_display
    count = _nops_ahead(cpu, parts + 1)
    for index in range(max(count, widen(is_simple))):
        first = max(cpu.nop_ahead(index + 1), 0)
        for register in range(first, parts):
            cpu.put(register, seen[register + (is_simple and register >= THING)], FROM_ENVIRONMENT)
        if index == 0:
            cpu.put(first if count else parts, seen[MESSAGE], FROM_ENVIRONMENT)


def display(cpu: ExperimentalCpu, me: Organism) -> None:
    own, what = me.traits, cpu.variant
    if what == _ACTIVATE and own.has_display:
        own.is_displaying = 1
    elif what == _KILL and own.is_displaying:
        own.is_displaying = 0
    elif what == _UPDATE and own.has_next_display:
        own.has_display, own.has_next_display = 1, 0
        for part in range(PARTS):
            own.display[part] = own.next_display[part]
    elif what == _MODIFY and own.has_display:
        _modify(cpu, own)
    elif what == _MODIFY_SIMPLE:
        _modify_simple(cpu, own)
    elif what >= _READ and own.watching_since == last_reset(cpu.record):
        _read(cpu, own, what == _READ_SIMPLE)
    else:
        cpu.fail()


@inline
def _leaves_display(what: int, _: int, me: Organism) -> bool:
    own = me.traits
    if what == _UPDATE:
        return not own.has_next_display
    if what == _KILL:
        return not own.is_displaying
    if what == _ACTIVATE:
        return not own.has_display or own.is_displaying != 0
    return what >= _READ or (what == _MODIFY and not own.has_display)


_DISPLAY_TEST = privacy_test("displays", _leaves_display)

for _name, _variant, _meaning in (
    ("activate", _ACTIVATE, "Lets others see its display"),
    ("kill", _KILL, "Hides its display"),
    ("update", _UPDATE, "Puts in its display what its last look found, and how far from home"),
    ("modify", _MODIFY, "Puts in its display the registers that the next nops name"),
    ("modify-simp", _MODIFY_SIMPLE, "Likewise, and first makes a display if it has none"),
    ("read-last-seen", _READ, "Fills the registers that the next nops name from a seen display"),
    ("read-simp", _READ_SIMPLE, "Fills AX to DX from the last display that it has seen"),
):
    displays.instruction(
        f"{_name}-display", hw_type=EXPERIMENTAL, shared=True, variant=_variant, meaning=_meaning,
        link_privacy_test=_DISPLAY_TEST,
    )(display)  # fmt: skip


@inline
def _folded(rules: Record, number: int) -> int:
    """Any number stands for one of the targets that tasks name."""
    targets = targets_in(rules)
    if not len(targets) or is_listed(rules, number):
        return number
    return widen(targets[abs(number) % len(targets)])


def show_target(cpu: ExperimentalCpu, me: Organism) -> None:
    own, is_genetic = _forager(me).traits, cpu.variant
    wanted = 0 if is_genetic else cpu.consult(cpu.take_nop(BX))
    if own.forage_target != MIMIC:
        cpu.fail()
    elif not is_genetic:
        own.shown_target = _folded(me.rules, wanted)
        cpu.put(cpu.take_nop(BX), own.shown_target, 0)
    elif cpu.nop_ahead(1) >= 0 and cpu.heads[0] + 1 < cpu.size:
        own.shown_target = cpu.nop_ahead(1) % 2 * 2


@inline
def _shows_same(is_genetic: int, wanted: int, me: Organism) -> bool:
    own = me.traits
    if own.forage_target != MIMIC:
        return True
    return not is_genetic and _folded(me.rules, wanted) == own.shown_target


_SHOWING_TEST = privacy_test("foraging", _shows_same)

for _name, _variant, _meaning in (
    ("show-ft", 0, "If its forage target is 1, shows others the target in BX instead"),
    ("show-ft-genetic", 1, "Likewise, 0 or 2 as the next nop says"),
):
    mimics.instruction(
        _name, hw_type=EXPERIMENTAL, shared=True, variant=_variant, meaning=_meaning,
        link_privacy_test=_SHOWING_TEST,
    )(show_target)  # fmt: skip
