"""Calling a plug-in's instruction. It is compiled apart, so the engine need not be again."""

from alifelab.core.kernels import Array, Record, subroutine, widen
from alifelab.core.machine import call_at
from alifelab.core.streams import uniform
from alifelab.worlds.avida.cpu.instructions import argument, following
from alifelab.worlds.avida.cpu.layout import INPUTS
from alifelab.worlds.avida.cpu.tape import letter


@subroutine
def run_plug_in(cpu: Record, tape: Array, rules: Record, ip: int) -> int:
    which, view, size = letter(tape, ip), rules.cpu_view, widen(cpu.size)
    view.register = rules.default_registers[which]
    if view.register >= 0:
        view.register, ip = argument(tape, size, rules, ip, view.register)
    for index in range(3):
        view.registers[index] = cpu.registers[index]
    for index in range(INPUTS):
        view.inputs[index] = cpu.inputs[index]
    view.bonus, view.cell, view.random, view.skip = cpu.bonus, cpu.cell, uniform(cpu), False
    rules.plug_in_failed |= call_at(rules.addresses[which], view) == 0
    for index in range(3):
        cpu.registers[index] = view.registers[index]
    cpu.bonus = view.bonus
    return following(ip, size) if view.skip else ip
