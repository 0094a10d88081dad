"""The steps of the experimental CPU: all that happens around each instruction.

Where all threads run in each cycle, it can stop in the middle of one. The turns that are left then
take no time. Told to execute only what is private, it **holds** before anything else, and that
cycle is not counted until it goes on.
"""

from alifelab.core.kernels import Array, Record, call_at, inline, routine, subroutine, widen
from alifelab.core.machine import seldom, view_as
from alifelab.core.streams import NEVER, chance
from alifelab.worlds.avida.hardware.experimental.breeding import try_to_repro, wrap_heads
from alifelab.worlds.avida.hardware.experimental.declaring import is_nop, mark_at
from alifelab.worlds.avida.hardware.experimental.exchanges import end_output, execute_earned
from alifelab.worlds.avida.hardware.experimental.following import note_ending
from alifelab.worlds.avida.hardware.experimental.layout import (
    BETWEEN_CYCLES,
    MEASURED,
    STAYS,
    STOPPED,
    TO_CLOSE,
    TO_EXECUTE,
    TO_PAY,
    TO_SENSE,
    this_thread,
    thread_at,
)
from alifelab.worlds.avida.hardware.experimental.promoters import terminate
from alifelab.worlds.avida.hardware.experimental.registers import SENSED, TOLD
from alifelab.worlds.avida.hardware.experimental.skimming import skim
from alifelab.worlds.avida.hardware.experimental.threads import take_up
from alifelab.worlds.avida.hardware.heads.dividing import call_off, carry_on
from alifelab.worlds.avida.hardware.heads.operations import following
from alifelab.worlds.avida.hardware.heads.promoters import NONE_ACTIVE, find_promoters
from alifelab.worlds.avida.hardware.heads.turns import (
    GAINED,
    SENSING,
    is_due_to_repro,
    pay_afterwards,
    pay_first,
    renew_initial_costs,
)
from alifelab.worlds.avida.hardware.heads.widening import widen_tape
from alifelab.worlds.avida.hardware.lifecycle import (
    PARENT_RESTARTS,
    base_merit,
    cost_of,
    count_instruction,
)
from alifelab.worlds.avida.hardware.tape import letter, mark_executed
from alifelab.worlds.avida.hardware.turn_notes import FAILED, PAUSING, PAYING, WORKED
from alifelab.worlds.avida.model.cpu import (
    AT_SHARED,
    BX,
    BY_REPRO,
    CALLED,
    CPU,
    DIVIDED,
    GOES_ON,
    IP,
    RUNNING,
    SHARED,
    age_of,
)


@routine
def _reset(cpu: Record, tape: Array, rules: Record) -> None:
    """Avida forgets to clear the last run of nops that the first thread copied."""
    copied_nops = thread_at(cpu, 0).copied_nops
    for word in range(rules.owed_at):
        cpu.room[word] = 0
    thread_at(cpu, 0).copied_nops, rules.call.has_reset = copied_nops, False
    cpu.cycle = cpu.last_output = cpu.thread = cpu.waiting_count = cpu.shared_top = 0
    cpu.thread_count, cpu.thread_ids, cpu.heads[IP], cpu.allocated = 1, 1, 0, 0
    find_promoters(cpu, tape, rules)


@inline
def _find_turn(cpu: Record, rules: Record) -> bool:
    """Take up the next thread that does not wait, if the cycle has a turn left for it."""
    while cpu.turns_left > 0:
        if cpu.thread_count > 1:
            this_thread(cpu).heads[IP] = cpu.heads[IP]
            take_up(cpu, following(widen(cpu.thread), widen(cpu.thread_count)))
        is_awake = this_thread(cpu).relation == 0
        cpu.turns_left -= is_awake or rules.threads_at_once
        if is_awake:
            return True
    return False


@inline
def _ready_cycle(cpu: Record, rules: Record) -> None:
    if rules.heads.PROMOTERS_ENABLED and cpu.time_used == cpu.cycles_at_divide:
        terminate(cpu, rules)
    cpu.stage, cpu.turns_left = BETWEEN_CYCLES, cpu.thread_count if rules.threads_at_once else 1
    _find_turn(cpu, rules)


@inline
def reset(cpu: Record, tape: Array, counts: Array, rules: Record, _: int) -> None:
    cpu.time_used += cpu.is_held
    cpu.cycles_at_divide, cpu.stall, cpu.is_held = cpu.time_used, 0, False
    _reset(cpu, tape, rules)
    renew_initial_costs(cpu, rules)
    _ready_cycle(cpu, rules)


def start(cpu: Record, tape: Array, counts: Array, rules: Record, _: int) -> None:
    widen_tape(cpu, tape, counts, rules, 0)
    cpu.age_limit, cpu.lifespan, cpu.is_ageless = cpu.lifespan, NEVER, rules.heads.NO_CPU_CYCLE_TIME
    cpu.is_held = cpu.is_doomed = cpu.is_multithreaded = cpu.divides_unbidden = False
    cpu.is_fasting = False
    cpu.turn_letter = cpu.consulted = cpu.output_register = cpu.output_ending = 0
    thread_at(cpu, 0).copied_nops = 0
    reset(cpu, tape, counts, rules, 0)


def inherit(cpu: Record, tape: Array, counts: Array, rules: Record, _: int) -> None:
    cpu.is_multithreaded = rules.experimental.bequeaths_threading


@inline
def _pay(cpu: Record, counts: Array, rules: Record, which: int) -> bool:
    """Return whether the instruction may now be executed."""
    thread = this_thread(cpu)
    if rules.experimental.is_watched and not pay_first(cpu, counts, rules, which):
        return False
    if thread.post_cost > 1:
        thread.post_cost -= 1
        return False
    owed = thread.cycles_owed or cost_of(cpu, rules, which)
    thread.post_cost, thread.cycles_owed = 0, owed - 1
    return owed <= 1


@inline
def _is_dying(cpu: Record) -> bool:
    return cpu.is_doomed != 0 or age_of(cpu) >= cpu.age_limit


@inline
def _pass_on(cpu: Record, rules: Record) -> None:
    cpu.stage = TO_PAY if not cpu.is_doomed and _find_turn(cpu, rules) else TO_CLOSE


@routine
def _settle_up(cpu: Record, counts: Array, rules: Record, has_worked: bool) -> None:
    """Do what follows an instruction only in an unusual world."""
    which, thread, settings = widen(cpu.turn_letter), this_thread(cpu), rules.heads
    if rules.experimental.notes_turns:
        note_ending(cpu, counts, rules, widen(WORKED if has_worked else FAILED))
    if has_worked:
        thread.history = thread.history << settings.INST_CODE_LENGTH | rules.inst_codes[which]
        pay_afterwards(cpu, counts, rules, which)
        if rules.experimental.origin_counts_at:
            first = rules.experimental.origin_counts_at + which
            counts[first] += cpu.consulted & SENSED != 0
            counts[first + rules.instruction_count] += cpu.consulted & TOLD != 0
    if cpu.cycles_paid < 0:  # A penalty for switching tasks, which all threads share.
        cpu.stall, cpu.cycles_paid = -cpu.cycles_paid, 0
    cpu.extra_time += rules.further_costs[which].time
    if settings.PROMOTERS_ENABLED:
        if chance(cpu, 1 - settings.PROMOTER_PROCESSIVITY):
            terminate(cpu, rules)
        if 0 < settings.PROMOTER_INST_MAX <= thread.executed_since_promoter:
            terminate(cpu, rules)


@inline
def _end_turn(cpu: Record, counts: Array, rules: Record, has_worked: bool) -> None:
    post_cost = rules.further_costs[cpu.turn_letter].post
    if has_worked and post_cost > 1 and not this_thread(cpu).post_cost:
        this_thread(cpu).post_cost = post_cost
    if rules.experimental.is_watched:
        _settle_up(cpu, counts, rules, has_worked)
    cpu.consulted = 0
    _pass_on(cpu, rules)


@inline
def _need_not_wait(cpu: Record, tape: Array, rules: Record, which: int) -> bool:
    """A shortcut, for a shared instruction that this time changes nothing outside the CPU."""
    test, after = rules.privacy_tests[which], cpu.heads[IP] + 1
    if not test or cpu.cell < 0:
        return False
    mark = mark_at(tape, rules, after) if after < cpu.size else 0
    operand = widen(this_thread(cpu).values[mark - 1 if is_nop(mark) else BX])
    return call_at(test, view_as(cpu, CPU), rules, which, operand) != 0


@inline
def _execute(cpu: Record, tape: Array, counts: Array, rules: Record, opcode: int) -> int:
    ip, call = widen(cpu.heads[IP]), rules.call
    which = letter(tape, ip)
    cpu.turn_letter, call.outcome, call.has_failed = which, GOES_ON, True
    this_thread(cpu).executed_since_promoter += rules.heads.PROMOTERS_ENABLED
    if not (rules.failure_chances[which] and chance(cpu, rules.failure_chances[which])):
        mark_executed(tape, ip)
        count_instruction(counts, rules, which, widen(1))
        if opcode == CALLED:
            call.has_reset = False
            ip = call_at(rules.addresses[which], cpu, tape, counts, rules, ip)
            if call.has_reset:
                _reset(cpu, tape, rules)
                ip = widen(0)
        elif opcode == SHARED:
            call.outcome = AT_SHARED
    if rules.raises_merit and call.outcome == GOES_ON and not call.has_failed:
        seldom()
        call.outcome = GAINED if rules.gives_output[which] else GOES_ON
    if call.outcome != GOES_ON:
        cpu.heads[IP], cpu.stage = ip, STOPPED
        return widen(call.outcome)
    if ip != STAYS:
        cpu.heads[IP] = following(ip, widen(cpu.size))
    _end_turn(cpu, counts, rules, not call.has_failed)
    return RUNNING


@inline
def _must_repro(cpu: Record, counts: Array, rules: Record) -> bool:
    return (
        rules.experimental.is_watched and not _is_dying(cpu) and is_due_to_repro(cpu, counts, rules)
    )


@inline
def _close(cpu: Record, rules: Record) -> None:
    if _is_dying(cpu):
        cpu.lifespan = cpu.time_used
    _ready_cycle(cpu, rules)


@routine
def _skip_idle_cycles(cpu: Record, rules: Record, end: int) -> None:
    """A shortcut, for while every thread that is awake is paying for its last instruction."""
    idle = min(end, cpu.age_limit - cpu.extra_time) - cpu.time_used - 1
    for number in range(cpu.thread_count):
        if not thread_at(cpu, number).relation:
            idle = min(idle, thread_at(cpu, number).post_cost - 1)
    for number in range(cpu.thread_count * (idle > 0)):
        thread_at(cpu, number).post_cost -= idle * (thread_at(cpu, number).relation == 0)
    cpu.time_used, cpu.cycle = cpu.time_used + max(idle, 0), cpu.cycle + max(idle, 0)


@inline
def hold(cpu: Record) -> int:
    cpu.time_used, cpu.is_held = cpu.time_used - 1, True
    return RUNNING


@inline
def _is_held_at_shared(cpu: Record, tape: Array, rules: Record) -> bool:
    """A shortcut. Such a CPU is sure to stop there, so the loop of turns need not be begun."""
    which = letter(tape, widen(cpu.heads[IP]))
    is_sure = rules.plain_opcodes[which] == SHARED and not rules.failure_chances[which]
    return bool(is_sure and cpu.stage == TO_EXECUTE and rules.shortcuts and not rules.only_private)


def run(cpu: Record, tape: Array, counts: Array, rules: Record, cycles: int) -> int:
    if cpu.is_held and cycles > 0 and _is_held_at_shared(cpu, tape, rules):
        cpu.time_used, cpu.is_held = cpu.time_used + 1, False
        return _execute(cpu, tape, counts, rules, widen(SHARED))
    rules.is_fasting = cpu.is_fasting != 0
    outcome = _run(cpu, tape, counts, rules, cycles)
    rules.is_fasting = False
    return outcome


@subroutine
def _run(cpu: Record, tape: Array, counts: Array, rules: Record, cycles: int) -> int:
    end, own = cpu.time_used + cycles, rules.experimental
    if cpu.is_held:
        if cycles <= 0:
            return RUNNING
        cpu.time_used, cpu.is_held = cpu.time_used + 1, False
    while cpu.stage != BETWEEN_CYCLES or cpu.time_used < min(end, cpu.lifespan):
        if cpu.stage == BETWEEN_CYCLES:
            is_together = cpu.thread_count == 1 or rules.threads_at_once
            if this_thread(cpu).post_cost > 2 and own.skips_idling and is_together:
                _skip_idle_cycles(cpu, rules, end)
            cpu.time_used, cpu.cycle, cpu.stage = cpu.time_used + 1, cpu.cycle + 1, TO_PAY
            cpu.extra_time -= cpu.is_ageless
        if cpu.stage == TO_PAY and own.skims and not (rules.own_cost or cpu.is_doomed):
            skim(cpu, tape, counts, rules, end)
        which = letter(tape, widen(cpu.heads[IP]))
        if cpu.stage == TO_PAY:
            is_halted = cpu.promoter == NONE_ACTIVE and own.halts_without_promoter
            wait = PAUSING if this_thread(cpu).post_cost > 1 else PAYING
            has_paid = _pay(cpu, counts, rules, which)
            if has_paid and not is_halted:
                cpu.stage = TO_SENSE if rules.sense_address else TO_EXECUTE
            else:
                if own.notes_turns:
                    note_ending(cpu, counts, rules, widen(FAILED if has_paid else wait))
                _pass_on(cpu, rules)
        if cpu.stage == TO_SENSE:
            if cpu.cell >= 0:
                return hold(cpu) if rules.only_private else SENSING
            _sense(cpu, tape, counts, rules)
        if cpu.stage == TO_EXECUTE:
            opcode = widen(rules.plain_opcodes[which])
            if opcode == SHARED and _need_not_wait(cpu, tape, rules, which):
                opcode = CALLED
            elif rules.only_private and not own.is_private[which]:
                return hold(cpu)
            outcome = _execute(cpu, tape, counts, rules, opcode)
            if outcome != RUNNING:
                return outcome
        if cpu.stage == TO_CLOSE:
            if rules.only_private and (_is_dying(cpu) or _must_repro(cpu, counts, rules)):
                return hold(cpu)
            if _must_repro(cpu, counts, rules) and _repro(cpu, tape, counts, rules):
                return DIVIDED
            _close(cpu, rules)
        if own.goes_by_turns:
            break
    return RUNNING


@routine
def _sense(cpu: Record, tape: Array, counts: Array, rules: Record) -> None:
    call_at(rules.sense_address, cpu, tape, counts, rules, widen(cpu.heads[IP]))
    cpu.stage = TO_EXECUTE


@routine
def _repro(cpu: Record, tape: Array, counts: Array, rules: Record) -> bool:
    rules.call.has_reset = False
    cpu.divides_unbidden = try_to_repro(cpu, tape, counts, rules)
    if rules.call.has_reset:
        _reset(cpu, tape, rules)
    if cpu.divides_unbidden:
        cpu.stage = STOPPED
    return cpu.divides_unbidden != 0


@routine
def _go_on(cpu: Record, counts: Array, rules: Record, has_worked: bool) -> None:
    """After a stop. Any further turn, or implicit repro, is left to `run`."""
    if not cpu.divides_unbidden:
        _end_turn(cpu, counts, rules, has_worked)
    if cpu.divides_unbidden or (cpu.stage == TO_CLOSE and not _must_repro(cpu, counts, rules)):
        _close(cpu, rules)
    cpu.divides_unbidden = False


def finish(cpu: Record, tape: Array, counts: Array, rules: Record, outcome: int) -> float:
    if outcome == SENSING:
        _sense(cpu, tape, counts, rules)
        return 0.0
    ip, which, rules.call.has_failed = widen(cpu.heads[IP]), widen(cpu.turn_letter), False
    if outcome == AT_SHARED:
        ip = call_at(rules.addresses[which], cpu, tape, counts, rules, ip)
        cpu.is_doomed, cpu.lifespan = cpu.is_doomed or cpu.lifespan < NEVER, NEVER
    has_worked = not rules.call.has_failed and outcome != MEASURED
    if rules.yields.letter_count:
        ip = execute_earned(cpu, tape, counts, rules, max(ip, 0))
    end_output(cpu, rules)
    cpu.heads[IP] = following(ip, widen(cpu.size))
    merit = base_merit(cpu, rules) * cpu.bonus * (rules.raises_merit and rules.gives_output[which])
    _go_on(cpu, counts, rules, has_worked)
    return merit


def call_off_turn(cpu: Record, tape: Array, counts: Array, rules: Record, _: int) -> None:
    if cpu.divide_variant == BY_REPRO:
        cpu.size = cpu.offspring_start
    if not cpu.divides_unbidden:
        call_off(cpu, tape, counts, rules, 0)
    _go_on(cpu, counts, rules, False)


def resume(cpu: Record, tape: Array, counts: Array, rules: Record, outcome: int) -> None:
    own = rules.experimental
    own.bequeaths_threading = own.threading_is_inherited and cpu.is_multithreaded != 0
    cpu.heads[IP] -= cpu.divides_unbidden  # It has been moved on already.
    carry_on(cpu, tape, counts, rules, outcome)
    cpu.cycles_at_divide = cpu.time_used
    if rules.DIVIDE_METHOD == PARENT_RESTARTS:
        _reset(cpu, tape, rules)
    wrap_heads(cpu)
    renew_initial_costs(cpu, rules)
    _go_on(cpu, counts, rules, True)
