"""Further ways to take inputs and give outputs."""

from alifelab.core.kernels import Array, Record, inline, routine, widen
from alifelab.worlds.avida.environment.inputs import draw_inputs, next_input
from alifelab.worlds.avida.environment.notes import add_output
from alifelab.worlds.avida.environment.rewards import ON_OUTPUT, give_output
from alifelab.worlds.avida.hardware.heads.declaring import called, fail, modified, variant_of
from alifelab.worlds.avida.hardware.heads.extension import TO_REPRO, extended
from alifelab.worlds.avida.hardware.heads.operations import following, push, take_input
from alifelab.worlds.avida.model.cpu import BX, NOPS, REACTED

# What an instruction does beside giving an output.
CLEARS, READS, RENEWS, PAYS, IS_TOLD, REPRODUCES = (1 << bit for bit in range(6))
_BONUS_COST = 0.001
_ALTERNATING = 0x15555555  # What match-strings gives out.


@inline
def renew_inputs(cpu: Record, rules: Record) -> None:
    if cpu.cell >= 0 or rules.has_random_inputs:
        draw_inputs(cpu, rules)
    cpu.inputs_read = 0


@routine
def _output(cpu: Record, counts: Array, rules: Record, value: int) -> None:
    if not give_output(cpu, counts, rules, value, widen(ON_OUTPUT)):
        rules.call.outcome = REACTED


@called(
    "talk", {"get-2": "Takes fresh inputs, and reads two of them into BX and CX"}, only_numbers=True
)
def _get_two(cpu: Record, tape: Array, counts: Array, rules: Record, ip: int) -> int:
    renew_inputs(cpu, rules)
    ip, named = modified(cpu, tape, rules, ip, widen(BX))
    take_input(cpu, rules, named)
    take_input(cpu, rules, following(named, widen(NOPS)))
    return ip


@called("talk", {"stk-get": "Reads an input onto the stack"}, only_numbers=True)
def _get_onto_stack(cpu: Record, tape: Array, counts: Array, rules: Record, ip: int) -> int:
    kept = cpu.registers[BX]
    take_input(cpu, rules, widen(BX))
    push(cpu, widen(cpu.registers[BX]))
    cpu.registers[BX] = kept
    return ip


@called("talk", {"stk-load": "Pushes three inputs, which do not count as read"}, only_numbers=True)
def _load_stack(cpu: Record, tape: Array, counts: Array, rules: Record, ip: int) -> int:
    for _ in range(3):
        push(cpu, next_input(cpu, rules))
    return ip


@called("talk", {
    "put-reset": ("Outputs BX, and takes fresh inputs", CLEARS | RENEWS),
    "IO-bc-0.001": ("Does as IO, for a thousandth of its bonus", PAYS | READS),
}, is_private=False, gives_output=True, uses_bonus=True)  # fmt: skip
@called("talk", {
    "IO-Feedback": ("Does as IO, and pushes the sign of the change in bonus", IS_TOLD | READS),
    "put-repro": ("Outputs BX, and does as repro", REPRODUCES),
    "metabolize": ("Does as put-reset, and then as repro", CLEARS | RENEWS | REPRODUCES),
}, is_private=False, gives_output=True, extends_cpu=True)  # fmt: skip
def _put(cpu: Record, tape: Array, counts: Array, rules: Record, ip: int) -> int:
    does = variant_of(tape, rules, ip)
    ip, named = modified(cpu, tape, rules, ip, widen(BX))
    if does & PAYS:
        cpu.bonus = max(cpu.bonus * (1 - _BONUS_COST), 0.0)
    if does & IS_TOLD:
        extended(cpu).bonus_before, extended(cpu).wants_feedback = cpu.bonus, True
    if does & REPRODUCES:
        extended(cpu).stage = TO_REPRO
    _output(cpu, counts, rules, widen(cpu.registers[named]))
    if does & CLEARS:
        cpu.registers[named] = 0
    if does & RENEWS:
        renew_inputs(cpu, rules)
    if does & READS:
        take_input(cpu, rules, named)
    return ip


@called(
    "talk",
    {"match-strings": "Gives one fixed output, once"},
    is_private=False,
    gives_output=True,
    extends_cpu=True,
)
def _match_strings(cpu: Record, tape: Array, counts: Array, rules: Record, ip: int) -> int:
    if extended(cpu).has_matched:
        fail(tape, counts, rules, ip)
    else:
        extended(cpu).has_matched = True
        _output(cpu, counts, rules, _ALTERNATING)
    return ip


@called("talk", {
    f"IObuf-add{bit}": (f"Adds {bit} to its outputs, and tries no task", bit) for bit in range(2)
})  # fmt: skip
def _add_output(cpu: Record, tape: Array, counts: Array, rules: Record, ip: int) -> int:
    add_output(cpu, counts, rules, variant_of(tape, rules, ip))
    return ip
