"""Charging for instructions in energy, around an interpreter that knows nothing of it.

Private instructions with the usual energy_cost are run together, with every shortcut, and paid for
afterwards. The others are paid for and executed a cycle at a time.
"""

from alifelab.core.kernels import Array, Record, call_at, inline, widen
from alifelab.worlds.avida.environment.stores import energy_in, has_paid, pay_energy, use_up_payment
from alifelab.worlds.avida.hardware.lifecycle import cost_of
from alifelab.worlds.avida.hardware.tape import letter
from alifelab.worlds.avida.model.cpu import IP, RUNNING


@inline
def interpret(cpu: Record, tape: Array, counts: Array, rules: Record, cycles: int) -> int:
    is_single = cycles == 1 and rules.cycle_interpreter != 0
    address = rules.cycle_interpreter if is_single else rules.interpreter
    return call_at(address, cpu, tape, counts, rules, cycles)


@inline
def run_quietly(cpu: Record, tape: Array, counts: Array, rules: Record, cycles: int) -> None:
    """Run at most so many cycles of private instructions, and none that it could starve in."""
    which, began, cost = letter(tape, widen(cpu.heads[IP])), cpu.time_used, 0.0
    if rules.stores.costs_energy and not rules.must_pause[which]:
        if has_paid(counts, rules, which) or cpu.cycles_paid < 0:
            return
        cost = rules.stores.usual_cost * energy_in(counts, rules).price
    if cost > 0:
        affordable = energy_in(counts, rules).left / cost - 1
        cycles = int(min(affordable, cycles)) if affordable > 0 else 0
    if cycles <= 0:
        return
    was_private, rules.only_private = rules.only_private, True
    interpret(cpu, tape, counts, rules, cycles)
    rules.only_private = was_private
    if cost > 0:
        left = energy_in(counts, rules).left
        for _ in range(cpu.time_used - began):  # One by one, so that it rounds as Avida's does.
            left -= cost
        energy_in(counts, rules).left = left


def run_on_energy(cpu: Record, tape: Array, counts: Array, rules: Record, cycles: int) -> int:
    end, outcome = cpu.time_used + cycles, RUNNING
    while outcome == RUNNING and cpu.time_used < min(end, cpu.lifespan):
        quiet = end - cpu.time_used - (not rules.only_private)
        if quiet > 0:
            run_quietly(cpu, tape, counts, rules, quiet)
        if rules.only_private or cpu.time_used >= cpu.lifespan:
            break
        which = letter(tape, widen(cpu.heads[IP]))
        if not pay_energy(counts, rules, which):
            cpu.time_used = cpu.lifespan = cpu.time_used + 1
            break
        if cpu.cycles_paid + 1 >= cost_of(cpu, rules, which):
            use_up_payment(counts, rules, which)
        outcome = call_at(rules.interpreter, cpu, tape, counts, rules, 1)
    return outcome
