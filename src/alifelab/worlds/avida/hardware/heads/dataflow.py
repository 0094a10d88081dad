"""Tracing a gestation as it is interpreted, to find all that inputs and mutations could change.

A shadow CPU follows it. Its registers and stacks hold the places (see formulas.py) of values that
depend on the inputs, and CONSTANT for the rest.
"""

import numpy as np

from alifelab.core.kernels import Array, Record, inline, routine, subroutine, widen
from alifelab.core.machine import seldom
from alifelab.core.streams import scramble
from alifelab.worlds.avida.hardware.heads.decoding import (
    CALCULATE,
    MANY_NOPS,
    TEST,
    branch_of,
    calculate,
    calculation_in,
    either,
    is_test,
    letter_of,
    named_in,
    operands_of,
)
from alifelab.worlds.avida.hardware.heads.formulas import (
    CONSTANT,
    FIRST_RESULT,
    MAX_OPERATIONS,
    PLACES,
    one_more_input,
    operation,
    places_in,
    reactions_to,
    set_inputs,
)
from alifelab.worlds.avida.hardware.heads.instructions import (
    GET_HEAD,
    H_ALLOC,
    H_COPY,
    H_DIVIDE,
    H_SEARCH,
    IF_LABEL,
    IO,
    JMP_HEAD,
    MOV_HEAD,
    NOP_X,
    NOT_BOTH,
    POP,
    PUSH,
    REPRO,
    SET_FLOW,
    SWAP,
    SWAP_STK,
)
from alifelab.worlds.avida.hardware.heads.labels import find_label, read_complement
from alifelab.worlds.avida.hardware.heads.operations import pop, push, swap
from alifelab.worlds.avida.hardware.lifecycle import reset_hardware
from alifelab.worlds.avida.hardware.tape import letter
from alifelab.worlds.avida.model.cpu import AX, BX, CPU, CX, FLOW, IP, NOPS

TRACE = np.dtype(
    [
        ("is_wanted", "?"),  # Of the interpreter's next run.
        ("is_whole", "?"),  # It was followed to its divide.
        ("size", "i8"),  # Of the genome.
        ("last", "i8"),  # Its last site that is no nop.
        ("flow", "i8"),  # The flow head's place.
        ("stray_heads", "i8"),  # A bit for each other head whose site depends on the inputs.
        ("copies", "i8"),
        ("copies_seen", "i8"),  # Later ones went to consecutive sites that nothing has looked at.
        ("copies_at_jump", "i8"),
        ("mutations", "i8"),  # A bit for each kind that its copies have suffered.
        ("inputs_taken", "i8"),
        ("last_output", "i8"),
        ("operation_count", "i8"),
        ("output_count", "i8"),
        ("shadow", CPU),
        ("needed", "u1", PLACES),
        ("repeats", "u1", 2048),  # By a hash, the index of an operation or output.
        ("operations", "i8", MAX_OPERATIONS),
        ("outputs", "i8", MAX_OPERATIONS),
    ],
    align=True,
)

# Marks a value that is the same function of the inputs in every bit. Its tasks cannot vary, since
# any inputs hold every combination of three bits.
_BITWISE = PLACES
_SMALL = 1 << 24  # A smaller constant is uniform under the inputs' top bytes, and so is no task.


@inline
def begin_trace(cpu: Record, genome: Array, rules: Record) -> None:
    trace = rules.trace
    trace.is_wanted, trace.size, trace.last = True, cpu.size, cpu.size - 1
    while trace.last > 0 and letter(genome, trace.last) < NOPS:
        trace.last -= 1
    trace.flow, trace.copies_at_jump = CONSTANT, -1
    trace.copies = trace.copies_seen = trace.inputs_taken = trace.last_output = 0
    trace.operation_count = trace.output_count = trace.mutations = trace.stray_heads = 0
    reset_hardware(trace.shadow)
    set_inputs(rules, cpu)


@inline
def _is_bitwise(place: int, value: int) -> bool:
    return (place >= _BITWISE) | ((place == CONSTANT) & (value >= -1) & (value <= 0))


@inline
def _is_looping(trace: Record) -> bool:
    """The inputs come round again, so a loop mostly repeats what it has listed already."""
    return bool(trace.copies_at_jump >= 0)


@inline
def _find_repeat(trace: Record, words: Array, last: int, compared: int) -> int:
    """Return the index of an earlier word with the same of those bits, or else `last`."""
    slot = scramble(np.uint64(words[last] & compared)) % np.uint64(len(trace.repeats))
    earlier = widen(trace.repeats[slot])
    if earlier < last and not (words[earlier] ^ words[last]) & compared:
        return earlier
    trace.repeats[slot] = last
    return last


@routine
def _merge_operation(trace: Record) -> int:
    """Drop the latest if it is a repeat. Return the index of the one that stands for it."""
    last = trace.operation_count - 1
    word = trace.operations[last]
    _, left, right = places_in(word)
    constant, result = -widen(CONSTANT in (left, right)), -is_test(word)
    index = _find_repeat(trace, trace.operations[:], last, operation(255, result, -1, -1, constant))
    trace.operation_count -= index < last
    return index


@routine
def _merge_output(trace: Record) -> None:
    last = trace.output_count - 1
    constant = -widen(places_in(trace.outputs[last])[1] == CONSTANT)
    index = _find_repeat(trace, trace.outputs[:], last, operation(255, -1, -1, -1, constant))
    trace.output_count -= index < last


@inline
def _follow_calculation(trace: Record, cpu: Record, decoded: int, result: int) -> int:
    """List it if it depends on the inputs, and return its value's place."""
    kind, first, second, step = calculation_in(decoded)
    places = trace.shadow.registers
    left, right = widen(places[first]), either(step, widen(places[second]), widen(CONSTANT))
    left_value, right_value = operands_of(cpu.registers, decoded)
    constant = either(widen(left == CONSTANT), right_value, left_value)
    trace.operations[np.uint64(trace.operation_count)] = operation(
        kind, result, left, right, constant
    )
    varies = left | right != CONSTANT
    trace.operation_count += varies
    if _is_looping(trace) and varies:
        seldom()
        result = FIRST_RESULT + _merge_operation(trace)
    bitwise = (kind == NOT_BOTH) & _is_bitwise(left, left_value) & _is_bitwise(right, right_value)
    return (result + _BITWISE * bitwise) * varies


@inline
def _follow_io(rules: Record, cpu: Record, named: int) -> None:
    trace = rules.trace
    place, value = widen(trace.shadow.registers[named]), widen(cpu.registers[named])
    trace.last_output = operation(0, trace.inputs_taken, place, CONSTANT, value)
    if place < _BITWISE and (place != CONSTANT or abs(value) >= _SMALL):
        reactions = reactions_to(rules, cpu, value, trace.inputs_taken, widen(0))
        trace.outputs[np.uint64(trace.output_count)] = trace.last_output | reactions
        trace.output_count += 1
        if _is_looping(trace):
            seldom()
            _merge_output(trace)
    trace.inputs_taken, place = one_more_input(trace.inputs_taken)
    trace.shadow.registers[named] = place + _BITWISE


@inline
def _follow_move(trace: Record, head: int, place: int) -> bool:
    """An organism that never copies can send its read and write heads where it likes."""
    trace.stray_heads |= widen(place != CONSTANT) << head
    return bool(place == CONSTANT or (head != IP and trace.copies == 0))


@subroutine
def _searches_offspring(tape: Array, rules: Record, ip: int) -> bool:
    size = rules.trace.size
    label, length = read_complement(tape, size, ip, rules.sought_complements)
    return length > 0 and not 0 <= find_label(tape, size, widen(0), label, length) < size - 1


@inline
def follow(cpu: Record, tape: Array, rules: Record, ip: int, decoded: int) -> bool:
    """Trace the instruction that is about to run. Return False if that cannot be done."""
    trace, branch, named = rules.trace, branch_of(decoded), named_in(decoded)
    shadow, places = trace.shadow, trace.shadow.registers
    # From the last instruction on, an argument or a label could be read from the offspring.
    if ip >= trace.last and cpu.allocated:
        peeks = branch in (IF_LABEL, H_SEARCH) or (ip + 1 == trace.size and branch != H_DIVIDE)
        if peeks or ip > trace.last:
            return False
    if branch == CALCULATE:
        places[named] = _follow_calculation(
            trace, cpu, decoded, FIRST_RESULT + trace.operation_count
        )
        return bool(trace.operation_count < MAX_OPERATIONS - 1)
    if branch == TEST:
        _follow_calculation(trace, cpu, decoded, calculate(cpu, decoded))
        return bool(trace.operation_count < MAX_OPERATIONS - 1)
    if branch == IO:
        _follow_io(rules, cpu, named)
        is_put = rules.plain_opcodes[letter_of(decoded)] != IO
        return not is_put and trace.output_count < MAX_OPERATIONS
    if branch == PUSH:
        push(shadow, widen(places[named]))
    elif branch == POP:
        places[named] = pop(shadow)
    elif branch == SWAP:
        swap(shadow, named)
    elif branch == SWAP_STK:
        shadow.active_stack ^= 1
    elif branch == H_COPY:
        trace.copies += 1
        return not trace.stray_heads
    elif branch == MOV_HEAD:
        if named == IP:  # A loop that copies nothing, or far too much, is not worth following.
            is_astray = trace.copies == trace.copies_at_jump or trace.copies > 2 * trace.size
            trace.copies_at_jump = trace.copies
            return trace.flow == CONSTANT and not is_astray
        if cpu.heads[named] != cpu.heads[FLOW]:
            trace.copies_seen = trace.copies
        return _follow_move(trace, named, trace.flow)
    elif branch == JMP_HEAD:
        if named != IP and cpu.registers[CX]:
            trace.copies_seen = trace.copies
        return _follow_move(trace, named, widen(places[CX]))
    elif branch == GET_HEAD:
        places[CX] = CONSTANT
        return not trace.stray_heads >> named & 1
    elif branch == SET_FLOW:
        trace.flow = places[named]
    elif branch == H_SEARCH:
        places[BX] = places[CX] = trace.flow = CONSTANT
        if trace.copies > trace.copies_seen and _searches_offspring(tape, rules, ip):
            trace.copies_seen = trace.copies
    elif branch == H_ALLOC:  # Only the first succeeds.
        places[AX] *= cpu.allocated
        return bool(rules.plain_opcodes[letter_of(decoded)] == H_ALLOC)
    elif branch == H_DIVIDE:
        opcode = rules.plain_opcodes[letter_of(decoded)]
        return bool(opcode == REPRO or (opcode == H_DIVIDE and not trace.stray_heads))
    else:
        return branch in (IF_LABEL, NOP_X, MANY_NOPS)
    return True


@inline
def needed_operations(trace: Record) -> int:
    """Gather, at the list's end, those that a test or an output rests on. Return how many."""
    needed, kept = trace.needed, MAX_OPERATIONS
    needed[places_in(trace.last_output)[1]] = 1
    for index in range(trace.output_count):
        needed[places_in(trace.outputs[index])[1]] = 1
    for index in range(trace.operation_count - 1, -1, -1):
        word, place = trace.operations[np.uint64(index)], np.uint64(FIRST_RESULT + index)
        _, left, right = places_in(word)
        keep, needed[place] = widen(needed[place]) | is_test(word), 0
        needed[left] |= keep
        needed[right] |= keep
        trace.operations[np.uint64(kept - 1)] = word
        kept -= keep
    return MAX_OPERATIONS - kept
