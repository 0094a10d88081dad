"""Operands, whose turn it is, and the instructions that do more than work on stacks.

Those are called with the instruction pointer on their last operand, and return what they came to.
"""

from alifelab.core.kernels import Array, Record, inline, subroutine, widen
from alifelab.core.machine import WORD
from alifelab.core.streams import uniform
from alifelab.worlds.avida.environment.rewards import (
    ON_OUTPUT,
    ON_PARASITE_OUTPUT,
    find_reactions,
    give_output,
)
from alifelab.worlds.avida.hardware.heads.operations import take_input, write_copy
from alifelab.worlds.avida.hardware.mutation import UNCHANGED, misread
from alifelab.worlds.avida.hardware.tape import letter
from alifelab.worlds.avida.hardware.transsmt.instructions import (
    CALL_FLOW,
    DIVIDE_ERASE,
    IF_EQUAL,
    IF_GREATER_EQUAL,
    IF_LESS,
    IF_NOT_EQUAL,
    RETURN,
    THREAD_CANCEL,
    THREAD_CREATE,
)
from alifelab.worlds.avida.hardware.transsmt.labels import (
    FULL_LABEL,
    find_complement,
    key_of,
    read_label,
    read_name,
    read_private_name,
)
from alifelab.worlds.avida.hardware.transsmt.layout import (
    ABANDONED,
    AX,
    BX,
    DONE,
    EMPTY_LABEL,
    FAILED,
    HOST_DONATES,
    INJECTING,
    JUMPED,
    MERIT_ROSE,
    MIN_INJECTED,
    NOPS,
)
from alifelab.worlds.avida.hardware.transsmt.lifecycle import (
    add_thread,
    credit_tasks,
    cut_out,
    discard_offspring,
    merit_may_rise,
    thread_for,
    try_to_divide,
    written,
)
from alifelab.worlds.avida.hardware.transsmt.memory import (
    find_key,
    lengthen,
    open_space,
    place_head,
    pop,
    push,
    shift_head,
)
from alifelab.worlds.avida.hardware.transsmt.settings import settings_of
from alifelab.worlds.avida.model.cpu import FLOW, IP, MAX_LABEL, REACTED, REACTED_FOR_GUEST, RUNNING

IN_TURN = -1.0  # As a virulence.

Operands = tuple[int, int]  # The sites that follow an instruction, and how many it takes as nops.


@inline
def operand(operands: Operands, index: int, default: int) -> int:
    """Return the stack or head that a nop names."""
    sites, given = operands
    return (sites >> (8 * index) if index < given else default) & 3


@inline
def compares(opcode: int, left: int, right: int) -> bool:
    if opcode in (IF_EQUAL, IF_NOT_EQUAL):
        return (left == right) == (opcode == IF_EQUAL)
    if opcode == IF_GREATER_EQUAL:  # Whatever its name says.
        return left <= right
    return left < right if opcode == IF_LESS else left > right


@inline
def virulence_of(cpu: Record, rules: Record) -> float:
    """Return the second thread's share of the cycles; the rest are the first's."""
    settings = settings_of(rules)
    if settings.THREAD_SLICING_METHOD:
        return IN_TURN
    if not cpu.owners[1]:
        return settings.PARASITE_VIRULENCE
    donated = settings.VIRULENCE_SOURCE == HOST_DONATES
    return cpu.donation if donated else cpu.virulences[cpu.owners[1]]


@inline
def next_thread(cpu: Record, thread: int, virulence: float) -> int:
    if virulence == IN_TURN:
        thread = thread + 1 if thread + 1 < cpu.thread_count else 0
    else:
        thread = widen(uniform(cpu) < virulence)
    return max(thread, widen(cpu.host_is_stopped))


@inline
def move_head(cpu: Record, head: int) -> int:
    thread = cpu.thread
    if head == FLOW:
        shift_head(cpu, head, widen(1))
        return DONE
    cpu.head_spaces[thread, head] = cpu.head_spaces[thread, FLOW]
    cpu.head_sites[thread, head] = cpu.head_sites[thread, FLOW]
    return JUMPED if head == IP else DONE


@inline
def read_instruction(cpu: Record, tape: Array, rules: Record, head: int, stack: int) -> None:
    read = letter(tape, shift_head(cpu, head, widen(0)))
    cpu.true_copies_left -= 1
    if cpu.true_copies_left < 0:
        spared = settings_of(rules).PARASITE_NO_COPY_MUT * cpu.owners[cpu.thread] != 0
        wrong = misread(cpu, tape, rules, spared)
        read = read if wrong == UNCHANGED else wrong
    push(cpu, stack, read)
    label = cpu.read_labels[cpu.thread]
    longer = label if label >= FULL_LABEL else label * NOPS + read
    cpu.read_labels[cpu.thread] = longer if read < NOPS else EMPTY_LABEL
    shift_head(cpu, head, widen(1))


@inline
def write_instruction(cpu: Record, tape: Array, rules: Record, head: int, stack: int) -> int:
    """Writing at the end of a space lengthens it, by repeating its last site."""
    space = widen(cpu.head_spaces[cpu.thread, head])
    size = widen(cpu.space_sizes[space])
    if cpu.head_sites[cpu.thread, head] >= size - 1:
        result = lengthen(cpu, tape, space, size + 1)
        if result != DONE:
            return result
        last = cpu.space_starts[space] + size
        tape[last] = tape[last - 1]
    value = pop(cpu, stack)
    known = 0 <= value < rules.instruction_count
    write_copy(tape, shift_head(cpu, head, widen(0)), value if known else 0)
    shift_head(cpu, head, widen(1))
    return DONE


@subroutine
def search(cpu: Record, tape: Array, rules: Record) -> None:
    label, length = read_label(cpu, tape, rules, widen(MAX_LABEL))
    space, ip = widen(cpu.head_spaces[cpu.thread, IP]), widen(cpu.head_sites[cpu.thread, IP])
    start, size = widen(cpu.space_starts[space]), widen(cpu.space_sizes[space])
    found = find_complement(tape, start, size, label, length) if length else ip
    if found in (ip, -1):
        found, distance = ip + 1, 0
    else:
        distance = found - ip + length + 1
        push(cpu, widen(AX), length)
    push(cpu, widen(BX), distance)
    place_head(cpu, widen(FLOW), space, found)


@inline
def _enter_space(cpu: Record, tape: Array, head: int, label: int) -> int:
    space = 0 if label == EMPTY_LABEL else open_space(cpu, tape, key_of(label), widen(WORD))
    if space < 0:
        return space
    place_head(cpu, head, space, widen(0))
    return DONE


@subroutine
def set_memory(cpu: Record, tape: Array, rules: Record) -> int:
    return _enter_space(cpu, tape, widen(FLOW), read_private_name(cpu, tape, rules))


@subroutine
def call_or_return(cpu: Record, tape: Array, rules: Record, opcode: int, stack: int) -> int:
    """In a return address, the space's number overlaps the position's upper byte."""
    spaces, sites = cpu.head_spaces[cpu.thread], cpu.head_sites[cpu.thread]
    if opcode == RETURN:
        address = pop(cpu, stack) & 0xFFFFFFFF
        place_head(cpu, widen(IP), (address >> 8) % cpu.space_count, address & 0xFFFF)
        return DONE
    push(cpu, stack, widen(sites[IP]) | widen(spaces[IP]) << 8)
    if opcode == CALL_FLOW:
        place_head(cpu, widen(IP), widen(spaces[FLOW]), widen(sites[FLOW]))
        return DONE
    label = read_name(cpu, tape, rules)
    return FAILED if label == EMPTY_LABEL else _enter_space(cpu, tape, widen(IP), label)


@inline
def _count_without_reacting(counts: Array, rules: Record) -> None:
    """Each triggered task counts once, whatever its reactions' requisites."""
    for turn in range(rules.triggered_count):
        task = rules.reactions[rules.triggered_numbers[turn]].task
        rules.tasks_done[turn], rules.counts_before[turn] = task, counts[task]
    for index in range(rules.triggered_count):
        counts[rules.tasks_done[index]] = rules.counts_before[index] + 1


@inline
def _output_occasion(cpu: Record) -> int:
    return ON_PARASITE_OUTPUT if cpu.output_is_parasites else ON_OUTPUT


@subroutine
def exchange(cpu: Record, counts: Array, rules: Record, output: int, stack: int) -> int:
    """Give an output and take an input. Host and parasites share one series of inputs."""
    by_parasite, rewarded = cpu.owners[cpu.thread] != 0, True
    if by_parasite != cpu.output_is_parasites:
        credit_tasks(cpu, counts, rules)
    cpu.output_is_parasites, cpu.has_output = by_parasite, 1
    if rules.elaborate:
        counts[rules.notes.thread] = cpu.thread
    if by_parasite and settings_of(rules).PARASITE_SKIP_REACTIONS and not rules.elaborate:
        cpu.output = output
        if find_reactions(cpu, counts, rules, output, cpu.recent_inputs, widen(cpu.inputs_read)):
            _count_without_reacting(counts, rules)
    else:
        rewarded = give_output(cpu, counts, rules, output, _output_occasion(cpu))
    take_input(cpu, rules, widen(0))
    push(cpu, stack, widen(cpu.registers[0]))
    if rewarded and not merit_may_rise(cpu, rules):
        return DONE
    shift_head(cpu, widen(IP), widen(1))
    return MERIT_ROSE if rewarded else REACTED_FOR_GUEST if by_parasite else REACTED


@inline
def divide(cpu: Record, tape: Array, counts: Array, rules: Record, opcode: int) -> int:
    result = try_to_divide(cpu, tape, counts, rules)
    if result == FAILED and opcode == DIVIDE_ERASE:
        discard_offspring(cpu, tape)
    return result


@subroutine
def inject(cpu: Record, tape: Array, rules: Record) -> int:
    cpu.inject_label = read_private_name(cpu, tape, rules)
    if written(cpu)[1] < MIN_INJECTED:
        cpu.errors += 1
        return FAILED
    result = cut_out(cpu, tape)
    return INJECTING if result == DONE else result


@subroutine
def manage_threads(cpu: Record, tape: Array, rules: Record, opcode: int) -> int:
    """A change in the threads ends the stretch, so that the cell's CPU shows them."""
    own, count, was_multithreaded = widen(cpu.thread), widen(cpu.thread_count), cpu.is_multithreaded
    label = EMPTY_LABEL if opcode == THREAD_CANCEL else read_name(cpu, tape, rules)
    key, named = key_of(label), label != EMPTY_LABEL
    if opcode == THREAD_CREATE:
        # Avida takes it to have succeeded in any case.
        cpu.is_multithreaded, result = 1, DONE
        thread = (
            thread_for(cpu, rules, key)
            if named and count < settings_of(rules).MAX_CPU_THREADS
            else 0
        )
        if thread:
            owner = widen(cpu.owners[own]) if thread == count else 0
            add_thread(cpu, thread, key, widen(cpu.head_spaces[own, FLOW]), owner)
    else:
        thread = own if opcode == THREAD_CANCEL else find_key(cpu.thread_keys, count, key) * named
        cpu.is_multithreaded &= count > 1
        cpu.running[thread] &= thread == 0
        cpu.errors += thread == 0
        result = DONE if thread else FAILED
        if thread and thread == own:  # The next thread takes the step that this one would have.
            cpu.thread = (own + 1) % count
            return JUMPED if cpu.jumped[cpu.thread] else DONE
    if cpu.thread_count == count and cpu.is_multithreaded == was_multithreaded:
        return result
    if result == FAILED:
        return ABANDONED
    shift_head(cpu, widen(IP), widen(1))
    return RUNNING
