"""What a feature's instructions see of the experimental CPU."""

from collections.abc import Callable

from alifelab.core.errors import AlifelabError
from alifelab.core.kernels import Array, Record, inline, view, widen
from alifelab.core.machine import view_as
from alifelab.core.structs import facade
from alifelab.worlds.avida.access import Cpu, Seeing, as_instruction
from alifelab.worlds.avida.hardware.experimental import registers
from alifelab.worlds.avida.hardware.experimental.declaring import (
    head_place,
    is_nop,
    mark_at,
    modified,
    move_head,
)
from alifelab.worlds.avida.hardware.experimental.labels import read_label
from alifelab.worlds.avida.hardware.experimental.layout import LARGEST, REGISTERS, this_thread
from alifelab.worlds.avida.hardware.heads.extension import promoter_at
from alifelab.worlds.avida.hardware.lifecycle import wrap
from alifelab.worlds.avida.model.cpu import FLOW, IP, READ, WRITE
from alifelab.worlds.avida.model.registry import Unit


@facade
class ExperimentalCpu(Cpu):
    """It has eight registers. A built-in instruction changes them only by `put`."""

    @property
    def heads(self) -> tuple[int, int, int, int]:
        return self._head(IP), self._head(READ), self._head(WRITE), self._head(FLOW)

    def _head(self, head: int) -> int:
        return head_place(self.record, self.rules.call.ip, widen(head))

    def move_head(self, head: int, site: int) -> None:
        if not 0 <= head < REGISTERS:
            raise AlifelabError("a plug-in moved a head that is not from 0 to 7")
        call = self.rules.call
        call.ip = move_head(self.record, call.ip, widen(head), wrap(widen(site), self.size))

    def put(self, register: int, value: int, origin: int = 0) -> None:
        registers.put(self.record, widen(register), widen(value), widen(origin))

    def consult(self, register: int) -> int:
        """Read a register, where Avida notes whether a sensor or a message had filled it."""
        return registers.consult(self.record, widen(register))

    def push(self, value: int) -> None:
        registers.push(self.record, self.rules, widen(value), widen(0))

    def pop(self) -> int:
        return registers.pop(self.record, self.rules)[0]

    def take_nop(self, default: int) -> int:
        call = self.rules.call
        call.ip, named = modified(self.record, self.tape, self.rules, call.ip, widen(default))
        return named

    def take_next(self, register: int) -> int:
        """Likewise, where the default is the register after that one."""
        return self.take_nop((register + 1) % REGISTERS)

    def nop_ahead(self, sites: int) -> int:
        """Return the register that the nop so many sites on names, or -1 if that is no nop."""
        mark = mark_at(self.tape, self.rules, wrap(self.rules.call.ip + sites, self.size))
        return mark - 1 if is_nop(mark) else -1

    def take_label(self) -> tuple[int, int]:
        """As experimental/labels.py packs them."""
        label, length = read_label(self.record, self.tape, self.rules, self.rules.call.ip, 0)
        self.rules.call.ip += length
        return label, length

    def regulate(self, bits: int) -> None:
        for number in range(self.record.promoter_count):
            promoter_at(self.record, self.rules, number).regulation = bits


@inline
def is_fasting(cpu: Record, rules: Record) -> bool:
    """For a CPU of any kind, as is `set_fasting`."""
    return rules.experimental.is_used and view_as(cpu, LARGEST).is_fasting != 0


@inline
def set_fasting(cpu: Record, rules: Record, fasts: bool) -> None:
    """Say whether its outputs are sure to earn nothing in the stretch that it is about to run."""
    if rules.experimental.is_used:
        view_as(cpu, LARGEST).is_fasting = fasts


@view
def _own_registers(cpu: Record, rules: Record) -> Array:
    return this_thread(cpu).values[:]


@view
def _lent_registers(cpu: Record, rules: Record) -> Array:
    lent = rules.experimental.lent_registers
    for register in range(REGISTERS):
        lent[register] = this_thread(cpu).values[register]
    return lent[:]


@inline
def _take_back(cpu: Record, rules: Record) -> None:
    """A plug-in has changed a copy of the registers, and any thread that watches them must hear."""
    for register in range(REGISTERS):
        value = widen(rules.experimental.lent_registers[register])
        if value != this_thread(cpu).values[register]:
            registers.put(cpu, register, value, 0)


_BUILT_IN = Seeing(ExperimentalCpu, modified, _own_registers)
_PLUG_IN = Seeing(ExperimentalCpu, modified, _lent_registers, _take_back)


def as_experimental_instruction(
    feature: Unit, body: Callable[..., None], default: int, *, is_shared: bool
) -> Callable[..., int]:
    seeing = _BUILT_IN if feature.is_built_in else _PLUG_IN
    return as_instruction(feature, body, default, seeing, is_shared=is_shared)
