"""Inputs and outputs."""

from alifelab.core.kernels import Array, Record, call_at, inline, routine, widen
from alifelab.worlds.avida.environment.rewards import ON_OUTPUT, give_output
from alifelab.worlds.avida.hardware.experimental.declaring import called, modified
from alifelab.worlds.avida.hardware.experimental.layout import (
    CYCLE_BITS,
    HOLDS_INPUT,
    OLDEST,
    this_thread,
)
from alifelab.worlds.avida.hardware.experimental.registers import consult, put
from alifelab.worlds.avida.hardware.heads.declaring import fail, variant_of
from alifelab.worlds.avida.hardware.heads.operations import take_input
from alifelab.worlds.avida.hardware.lifecycle import count_instruction
from alifelab.worlds.avida.model.cpu import AX, BX, FROM_ENVIRONMENT, REACTED

# What an instruction does beside giving an output. The first three come after its reactions.
GIVES, READS, CLEARS, EXPIRES, CONSULTS = (1 << bit for bit in range(5))


@inline
def _read(cpu: Record, rules: Record, register: int) -> None:
    take_input(cpu, rules, AX)
    put(cpu, register, widen(cpu.registers[AX]), FROM_ENVIRONMENT)


@inline
def end_output(cpu: Record, rules: Record) -> None:
    ending, register, cpu.output_ending = cpu.output_ending, widen(cpu.output_register), 0
    if ending & GIVES:
        cpu.last_output = cpu.cycle
    if ending & READS:
        _read(cpu, rules, register)
    if ending & CLEARS:
        put(cpu, register, widen(0), 0)


@routine
def execute_earned(cpu: Record, tape: Array, counts: Array, rules: Record, ip: int) -> int:
    """Those of `inst=`, each as if it stood at the last site that was used. Return that site."""
    for earned in rules.yields.letters[: rules.yields.letter_count]:
        last, kept, tape[ip] = ip, tape[ip], earned
        count_instruction(counts, rules, widen(earned), widen(1))
        ip = call_at(rules.addresses[earned], cpu, tape, counts, rules, last)
        tape[last] = kept
    rules.yields.letter_count, rules.call.has_failed = 0, False
    return ip


@called("talk", {"input": "Reads an input into BX"}, only_numbers=True)
def _input(cpu: Record, tape: Array, counts: Array, rules: Record, ip: int) -> int:
    ip, register = modified(cpu, tape, rules, ip, BX)
    _read(cpu, rules, register)
    return ip


@called("talk", {
    "IO": ("Outputs BX, which may complete a task, and reads a new input", READS),
    "output": ("Outputs BX, which may complete a task", CONSULTS),
    "output-zero": ("Outputs BX, and then sets it to 0", CLEARS | CONSULTS),
    "IO-expire": ("Does as IO, unless BX holds input from before an output", READS | EXPIRES),
    "output-expire": ("Does as output, unless BX holds such an input", EXPIRES),
}, is_private=False, gives_output=True)  # fmt: skip
def _output(cpu: Record, tape: Array, counts: Array, rules: Record, begun: int) -> int:
    does, thread = variant_of(tape, rules, begun), this_thread(cpu)
    ip, register = modified(cpu, tape, rules, begun, BX)
    tag = thread.tags[register]
    is_stale = tag & HOLDS_INPUT != 0 and (tag & OLDEST) >> CYCLE_BITS < cpu.last_output
    if does & EXPIRES and rules.heads.IO_EXPIRE and is_stale:
        fail(tape, counts, rules, begun)
        return ip
    value = consult(cpu, register) if does & CONSULTS else widen(thread.values[register])
    cpu.output_register, cpu.output_ending = register, does | GIVES
    if rules.is_fasting and rules.experimental.task_counter:
        call_at(rules.experimental.task_counter, cpu, counts, rules, value)
        end_output(cpu, rules)
    elif give_output(cpu, counts, rules, value, widen(ON_OUTPUT)):
        end_output(cpu, rules)
    else:
        rules.call.outcome = REACTED
    return ip
