"""The one interpreter of the heads CPU, which serves the population and the test CPU.

The shortcuts in copy_loop.py, dataflow.py, foresight.py and hopeless.py give up on an instruction
that they do not know. A change to one that they do know must be made there too.
"""

from alifelab.core.kernels import Array, Record, call_at, inline, widen
from alifelab.core.machine import seldom
from alifelab.core.streams import chance
from alifelab.worlds.avida.environment.notes import note_register
from alifelab.worlds.avida.environment.rewards import ON_OUTPUT, give_output
from alifelab.worlds.avida.hardware.heads.copy_loop import (
    NOT_A_COPY_LOOP,
    count_turns,
    skip_copy_loop,
)
from alifelab.worlds.avida.hardware.heads.dataflow import follow
from alifelab.worlds.avida.hardware.heads.decoding import (
    CALCULATE,
    CHARGING,
    MANY_NOPS,
    PAUSE,
    PAUSING,
    PLAIN,
    TEST,
    branch_of,
    calculate,
    letter_of,
    named_in,
    nops_taken,
    table_place,
)
from alifelab.worlds.avida.hardware.heads.dividing import (
    ALLOWED,
    RESET,
    offspring_bounds,
    ready_to_repro,
    try_to_divide,
)
from alifelab.worlds.avida.hardware.heads.earned import execute_earned
from alifelab.worlds.avida.hardware.heads.instructions import (
    GET,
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
    POP,
    PUSH,
    REPRO,
    SET_FLOW,
    SWAP,
    SWAP_STK,
)
from alifelab.worlds.avida.hardware.heads.operations import (
    allocate,
    can_allocate,
    copy,
    following,
    jump_head,
    largest_allocation,
    pop,
    push,
    read_and_compare,
    search,
    skip_nops,
    swap,
    take_input,
)
from alifelab.worlds.avida.hardware.heads.watching import (
    GOING_BACK,
    count_watched,
    stops_for_repro,
    watch_nops,
)
from alifelab.worlds.avida.hardware.lifecycle import cost_of, count_instruction, wrap
from alifelab.worlds.avida.hardware.tape import letter, mark_executed
from alifelab.worlds.avida.model.cpu import (
    AT_SHARED,
    BX,
    CHARGED,
    CX,
    DIVIDED,
    FLOW,
    GOES_ON,
    HAS_RESET,
    IP,
    NOPS,
    REACTED,
    REPRODUCED,
    RUNNING,
    SHARED,
)


@inline
def _after(tape: Array, size: int, table: Array, ip: int) -> tuple[int, int]:
    """Return the next site, and its instruction decoded."""
    ip += 1
    nop = letter(tape, ip + 1)
    if ip + 1 >= size:
        seldom()
        ip *= ip < size
        nop = letter(tape, ip + 1) if ip + 1 < size else NOPS
    return ip, widen(table[table_place(letter(tape, ip), nop)])


@inline
def _charge(cpu: Record, tape: Array, counts: Array, rules: Record, ip: int, decoded: int) -> int:
    """Return what to run in this cycle; it stays the same while its cost is being paid."""
    which = letter_of(decoded)
    cpu.cycles_paid += 1
    if cpu.cycles_paid < cost_of(cpu, rules, which):
        return decoded
    cpu.cycles_paid = 0
    if chance(cpu, rules.failure_chances[which]):
        rules.call.has_failed = True
        return NOP_X
    count_instruction(counts, rules, which, widen(1))
    nop = letter(tape, ip + 1) if ip + 1 < cpu.size else NOPS
    return widen(rules.tables[PLAIN, table_place(which, nop)])


@inline
def _wait_out(cpu: Record, rules: Record, which: int, cycles: int) -> None:
    """Once a cost has begun, all but its last cycle are private."""
    if cpu.cycles_paid > 0:
        idle = max(min(cycles, cost_of(cpu, rules, which) - 1 - cpu.cycles_paid), 0)
        cpu.time_used, cpu.cycles_paid = cpu.time_used + idle, cpu.cycles_paid + idle


@inline
def _try_to_allocate(cpu: Record, tape: Array, counts: Array, rules: Record, which: int) -> None:
    most = rules.plain_opcodes[which] == H_ALLOC
    extra = largest_allocation(cpu, rules) if most else cpu.registers[BX]
    if can_allocate(cpu, rules, extra):
        allocate(cpu, tape, rules, extra)
    else:
        count_instruction(counts, rules, which, widen(-1))
        cpu.new_errors += 1


def execute(cpu: Record, tape: Array, counts: Array, rules: Record, cycles: int) -> int:
    """If `rules.trace` is wanted, the run is traced there."""
    table = rules.tables[PAUSING if rules.only_private else CHARGING]
    registers = cpu.registers
    ip, size = widen(cpu.heads[IP]), widen(cpu.size)
    left = min(cycles, cpu.lifespan - cpu.time_used)
    end_time = cpu.time_used + left
    other_loop = -1  # Where a loop begins that the shortcut cannot take.
    tracing, rules.trace.is_wanted, rules.trace.is_whole = rules.trace.is_wanted, False, False
    least_watched, rules.last_site = 0 if rules.watching else CHARGED, ip  # No branch is higher.
    ip, decoded = _after(tape, size, table, ip - 1)
    while left > 0:
        left -= 1
        if branch_of(decoded) >= least_watched:
            seldom()
            if rules.watching & GOING_BACK and stops_for_repro(cpu, tape, rules, ip):
                left += 1
                break
            if branch_of(decoded) != CHARGED:
                count_watched(counts, rules, letter_of(decoded))
            elif named_in(decoded) == PAUSE:
                cpu.heads[IP], cpu.time_used = ip, end_time - left - 1
                _wait_out(cpu, rules, letter_of(decoded), left + 1)
                rules.trace.is_whole = tracing
                return RUNNING
            else:
                decoded, tracing = _charge(cpu, tape, counts, rules, ip, decoded), False
                if branch_of(decoded) == CHARGED:
                    continue
        mark_executed(tape, ip)
        branch, named, begun = branch_of(decoded), named_in(decoded), ip
        if nops_taken(decoded):  # A branch, so that the next turn need not wait for this word.
            ip += 1
            mark_executed(tape, ip)
        # Decoded before the branch, which is often mispredicted, so that the two overlap.
        onward, upcoming = _after(tape, size, table, ip)
        if tracing:
            tracing = follow(cpu, tape, rules, begun, decoded)

        if branch == CALCULATE:
            registers[named] = calculate(cpu, decoded)
        elif branch == PUSH:
            push(cpu, widen(registers[named]))
        elif branch == POP:
            registers[named] = pop(cpu)
        elif branch == SWAP_STK:
            cpu.active_stack ^= 1
        elif branch == SWAP:
            swap(cpu, named)
        elif branch == GET_HEAD:
            cpu.heads[IP] = ip
            registers[CX] = cpu.heads[named]
        elif branch == SET_FLOW:
            cpu.heads[FLOW] = wrap(widen(registers[named]), size)
        elif branch == IO:
            cpu.time_used = end_time - left  # A reaction may note it.
            rewarded = give_output(cpu, counts, rules, widen(registers[named]), widen(ON_OUTPUT))
            registers[named] = 0
            if rules.plain_opcodes[letter_of(decoded)] == IO:
                take_input(cpu, rules, named)
            if not rewarded:
                note_register(counts, rules, named, rules.plain_opcodes[letter_of(decoded)] == IO)
                cpu.heads[IP] = onward
                return REACTED
        elif branch == TEST:
            if not calculate(cpu, decoded):
                onward, upcoming = _after(tape, size, table, onward)
        elif branch == IF_LABEL:
            ip, matches = read_and_compare(cpu, tape, size, rules, ip)
            onward, upcoming = _after(tape, size, table, ip)
            if not matches:
                onward, upcoming = _after(tape, size, table, onward)
        elif branch == GET:
            take_input(cpu, rules, named)
        elif branch != NOP_X:  # The rest may move the instruction pointer, or change the memory.
            if branch == MANY_NOPS:
                skipped = skip_nops(tape, ip, min(left, size - 1 - ip))
                if not least_watched:
                    watch_nops(tape, counts, rules, ip, skipped)
                ip, left = ip + skipped, left - max(skipped, 0)
            elif branch == MOV_HEAD:
                cpu.heads[named] = cpu.heads[FLOW]
                if named == IP:
                    ip = cpu.heads[FLOW] - 1
                    if rules.shortcuts and ip + 1 != other_loop and not rules.watching & GOING_BACK:
                        skipped = skip_copy_loop(cpu, tape, rules, left)
                        other_loop = ip + 1 if skipped == NOT_A_COPY_LOOP else other_loop
                        left -= max(skipped, 0)
                        if rules.counts_instructions and skipped > 0:
                            count_turns(cpu, tape, counts, rules, skipped)
            elif branch == JMP_HEAD:
                ip = jump_head(cpu, size, ip, named)
            elif branch == H_SEARCH:
                ip = search(cpu, tape, size, rules, ip)
            elif branch == H_COPY:
                copy(cpu, tape, rules)
                size = widen(cpu.size)
            elif branch == H_ALLOC:
                _try_to_allocate(cpu, tape, counts, rules, letter_of(decoded))
                size = widen(cpu.size)
            elif branch == H_DIVIDE:
                which, age = letter_of(decoded), end_time - left
                opcode = widen(rules.plain_opcodes[which])
                if rules.matings[which]:
                    cpu.mating = rules.matings[which]
                if opcode == REPRO:
                    size = ready_to_repro(cpu, tape, rules)
                    ip = wrap(ip, size)
                start, end = offspring_bounds(cpu, opcode)
                verdict = try_to_divide(cpu, tape, counts, rules, age, start, end, opcode == REPRO)
                if verdict == ALLOWED:
                    cpu.heads[IP], cpu.time_used, rules.trace.is_whole = ip, age, tracing
                    cpu.divide_variant = rules.variants[which]
                    return REPRODUCED if opcode == REPRO else DIVIDED
                count_instruction(counts, rules, which, widen(-1))
                if verdict == RESET:
                    ip = -1
                    if rules.stops_at_reset:
                        cpu.time_used = age
                        return HAS_RESET
            elif branch == SHARED:
                cpu.heads[IP], cpu.time_used = ip, end_time - left
                return AT_SHARED
            else:
                seldom()
                cpu.time_used, rules.call.outcome = end_time - left, GOES_ON
                ip = call_at(rules.addresses[letter_of(decoded)], cpu, tape, counts, rules, ip)
                size = widen(cpu.size)
                if rules.call.outcome != GOES_ON:
                    divides = rules.call.outcome == DIVIDED
                    cpu.heads[IP] = ip if divides else following(ip, size)
                    return widen(rules.call.outcome)
            onward, upcoming = _after(tape, size, table, ip)
        ip, decoded = onward, upcoming
    cpu.heads[IP], cpu.time_used = ip, end_time - max(left, 0)
    rules.trace.is_whole = tracing
    return RUNNING


_execute = inline(execute)


def execute_cycle(cpu: Record, tape: Array, counts: Array, rules: Record, _: int) -> int:
    """Compiled without the loop, whose preparations take longer than a cycle does."""
    return _execute(cpu, tape, counts, rules, widen(1))


@inline
def finish_shared(cpu: Record, tape: Array, counts: Array, rules: Record) -> None:
    ip = widen(cpu.heads[IP])
    ip = call_at(rules.addresses[letter(tape, ip)], cpu, tape, counts, rules, ip)
    cpu.heads[IP] = following(ip, widen(cpu.size))


def finish(cpu: Record, tape: Array, counts: Array, rules: Record, outcome: int) -> float:
    if outcome == AT_SHARED:
        finish_shared(cpu, tape, counts, rules)
    if rules.yields.letter_count:
        execute_earned(cpu, tape, counts, rules)
    return 0.0
