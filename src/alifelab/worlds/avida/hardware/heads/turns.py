"""The steps of the extended heads CPU: all that happens around each instruction.

A **turn** is one thread's part of a cycle. The interpreter executes its instruction, and may stop
in the middle of it, to divide or to meet the world. So the turn's stage is part of the CPU. A stage
that is left over, and needs to stop again, borrows a cycle that takes no time, and adds no age.
"""

from alifelab.core.kernels import Array, Record, call_at, inline, routine, widen
from alifelab.core.machine import copy_record, record_in, view_as
from alifelab.core.streams import NEVER, chance
from alifelab.worlds.avida.environment.stores import energy_in, pay_energy, use_up_payment
from alifelab.worlds.avida.hardware.heads.dividing import (
    ALLOWED,
    RESET,
    call_off,
    carry_on,
    has_executed_enough,
    ready_to_repro,
    try_to_divide,
)
from alifelab.worlds.avida.hardware.heads.earned import execute_earned
from alifelab.worlds.avida.hardware.heads.extension import (
    LEGACY,
    TO_BEGIN,
    TO_CHECK,
    TO_CLOSE,
    TO_END,
    TO_MOVE_ON,
    TO_REPRO,
    TO_TERMINATE,
)
from alifelab.worlds.avida.hardware.heads.interpreter import finish_shared
from alifelab.worlds.avida.hardware.heads.operations import push
from alifelab.worlds.avida.hardware.heads.promoters import (
    NONE_ACTIVE,
    STOPS,
    find_promoters,
    terminate,
)
from alifelab.worlds.avida.hardware.heads.spending import interpret, run_quietly
from alifelab.worlds.avida.hardware.heads.threads import park, take_up
from alifelab.worlds.avida.hardware.heads.widening import widen_tape
from alifelab.worlds.avida.hardware.lifecycle import (
    PARENT_CARRIES_ON,
    PARENT_RESTARTS,
    base_merit,
    cost_of,
    wrap,
)
from alifelab.worlds.avida.hardware.tape import letter
from alifelab.worlds.avida.model.cpu import (
    AT_SHARED,
    CPU,
    DIVIDED,
    IP,
    REPRODUCED,
    RESAMPLING,
    RUNNING,
    STACK_DEPTH,
    age_of,
)
from alifelab.worlds.avida.population.feeding import merit_held

OFFSPRING_INHERITS, PARENT_KEEPS = 1, 2  # The bits of EPIGENETIC_METHOD.
GAINED, SENSING = 6, 7  # Further reasons to stop: its merit rises, or its promoters need the world.
_UNEXECUTED = -1  # In place of the turn's letter.


@inline
def _legacy(cpu: Record) -> Record:
    return record_in(cpu.legacy, 0, LEGACY)


@inline
def _take_legacy(cpu: Record) -> None:
    legacy = _legacy(cpu)
    for register in range(3):
        cpu.registers[register] = legacy.registers[register]
    for depth in range(STACK_DEPTH):
        cpu.stacks[0, depth] = legacy.stack[depth]
    cpu.stack_tops[0] = legacy.stack_top


@inline
def renew_initial_costs(cpu: Record, rules: Record) -> None:
    for which in range(rules.instruction_count * rules.has_owed):
        cpu.room[rules.owed_at + which] = rules.further_costs[which].initial


@inline
def _reset(cpu: Record, tape: Array, rules: Record) -> None:
    """Follow `reset_hardware`."""
    for word in range(rules.owed_at):
        cpu.room[word] = 0
    cpu.thread = cpu.thread_id = cpu.active_head = cpu.post_cost = cpu.executed_since_promoter = 0
    cpu.interrupt = 0
    cpu.thread_count = cpu.thread_ids = 1
    cpu.has_matched = rules.call.has_reset = False
    if cpu.has_legacy:
        _take_legacy(cpu)
    find_promoters(cpu, tape, rules)


def start(cpu: Record, tape: Array, counts: Array, rules: Record, _: int) -> None:
    widen_tape(cpu, tape, counts, rules, 0)
    cpu.age_limit, cpu.lifespan = cpu.lifespan, NEVER
    cpu.cycles_at_divide = cpu.stall = cpu.stage = cpu.turns_left = cpu.first_ip = 0
    cpu.bonus_before, cpu.round_size, cpu.turn_letter = 0.0, 1, _UNEXECUTED
    cpu.has_legacy = cpu.wants_feedback = cpu.has_failed = cpu.is_doomed = False
    cpu.divides_unbidden, cpu.is_ageless = False, rules.heads.NO_CPU_CYCLE_TIME
    for word in range(len(cpu.legacy)):
        cpu.legacy[word] = 0
    _reset(cpu, tape, rules)
    renew_initial_costs(cpu, rules)
    if rules.heads.PROMOTERS_ENABLED:
        terminate(cpu, rules)


def reset(cpu: Record, tape: Array, counts: Array, rules: Record, _: int) -> None:
    cpu.cycles_at_divide, cpu.stall, cpu.stage, cpu.turns_left = cpu.time_used, 0, TO_BEGIN, 0
    _reset(cpu, tape, rules)
    renew_initial_costs(cpu, rules)


def inherit(cpu: Record, tape: Array, counts: Array, rules: Record, _: int) -> None:
    if rules.heads.EPIGENETIC_METHOD & OFFSPRING_INHERITS:
        copy_record(_legacy(cpu), rules.bequest)
        cpu.has_legacy = True
        _take_legacy(cpu)


@inline
def _has_resource(cpu: Record, counts: Array, rules: Record, which: int, pays: bool) -> bool:
    costs = rules.stores.resource_costs
    if not (rules.stores.costs_resource and (costs[which, 0] or costs[which, 1])):
        return True
    plain = view_as(cpu, CPU)
    return call_at(rules.stores.pay_resource, plain, counts, rules, which, widen(pays)) != 0


@inline
def pay_first(cpu: Record, counts: Array, rules: Record, which: int) -> bool:
    """Pay whatever comes before the instruction's own cost."""
    if rules.stores.costs_energy and not pay_energy(counts, rules, which):
        cpu.is_doomed = True
        return False
    if cpu.stall:
        cpu.stall -= 1
        return False
    if rules.has_owed and cpu.room[rules.owed_at + which]:
        cpu.room[rules.owed_at + which] -= 1
        return False
    if not _has_resource(cpu, counts, rules, which, False):
        return False
    return not (rules.has_bonus_costs and cpu.bonus < rules.further_costs[which].bonus)


@inline
def pay_afterwards(cpu: Record, counts: Array, rules: Record, which: int) -> None:
    """For an instruction that has worked."""
    _has_resource(cpu, counts, rules, which, True)
    cpu.bonus -= rules.further_costs[which].bonus


@inline
def _lacks_promoter(cpu: Record, rules: Record) -> bool:
    """And so cannot run."""
    return rules.heads.NO_ACTIVE_PROMOTER_EFFECT == STOPS and cpu.promoter == NONE_ACTIVE


@inline
def _may_execute(cpu: Record, counts: Array, rules: Record, which: int) -> bool:
    if not pay_first(cpu, counts, rules, which):
        return False
    cpu.post_cost = max(cpu.post_cost - 1, 0)
    return not (cpu.post_cost or (rules.heads.PROMOTERS_ENABLED and _lacks_promoter(cpu, rules)))


@inline
def _would_gain(cpu: Record, rules: Record) -> bool:
    """Whether an output that it has just given may raise its merit."""
    if cpu.cell >= 0 and rules.yields.letter_count:  # What it has earned is yet to be executed.
        return True
    return base_merit(cpu, rules) * cpu.bonus > merit_held(rules, cpu)


@inline
def _keep_tracing(rules: Record) -> None:
    """A gestation takes the interpreter several runs."""
    rules.trace.is_wanted = rules.trace.is_whole


@inline
def _execute(cpu: Record, tape: Array, counts: Array, rules: Record) -> int:
    """Begin a turn, in a cycle that has already been counted."""
    which = letter(tape, widen(cpu.heads[IP]))
    cpu.stage, cpu.turn_letter = TO_END, _UNEXECUTED
    if not _may_execute(cpu, counts, rules, which):
        return RUNNING
    is_paid = cpu.cycles_paid + 1 >= cost_of(cpu, rules, which)
    if is_paid:
        cpu.turn_letter = which
        if rules.stores.costs_energy:
            use_up_payment(counts, rules, which)
        cpu.executed_since_promoter += rules.heads.PROMOTERS_ENABLED
    rules.call.has_failed = rules.call.has_reset = False
    cpu.time_used -= 1
    outcome = interpret(cpu, tape, counts, rules, widen(1))
    _keep_tracing(rules)
    cpu.has_failed, cpu.is_doomed, cpu.lifespan = (
        rules.call.has_failed,
        cpu.is_doomed or cpu.lifespan < NEVER,
        NEVER,
    )
    if rules.call.has_reset:
        _reset(cpu, tape, rules)
    gains = rules.raises_merit and rules.gives_output[which] and is_paid
    return GAINED if outcome == RUNNING and gains and _would_gain(cpu, rules) else outcome


@inline
def _repro(cpu: Record, tape: Array, counts: Array, rules: Record) -> bool:
    """With the instruction pointer already moved on. Return whether it is allowed."""
    size = ready_to_repro(cpu, tape, rules)
    cpu.heads[IP], length = wrap(widen(cpu.heads[IP]), size), widen(cpu.genome_size)
    verdict = try_to_divide(cpu, tape, counts, rules, cpu.time_used, length, 2 * length, True)
    if verdict == RESET:
        _reset(cpu, tape, rules)
    cpu.divide_variant, cpu.divides_unbidden = 0, verdict == ALLOWED
    return verdict == ALLOWED


@inline
def _end_turn(cpu: Record, counts: Array, rules: Record) -> bool:
    """Pay what comes after the instruction. Return whether to go on at another promoter."""
    if cpu.cycles_paid < 0:  # A penalty for switching tasks, which all threads share.
        cpu.stall, cpu.cycles_paid = -cpu.cycles_paid, 0
    if cpu.wants_feedback:
        push(cpu, widen(cpu.bonus > cpu.bonus_before) - widen(cpu.bonus < cpu.bonus_before))
        cpu.wants_feedback = False
    if cpu.turn_letter == _UNEXECUTED:
        return False
    costs, settings = rules.further_costs[cpu.turn_letter], rules.heads
    cpu.extra_time += costs.time
    if not cpu.has_failed:
        pay_afterwards(cpu, counts, rules, widen(cpu.turn_letter))
        cpu.post_cost = costs.post if costs.post > 1 else 0
    if not settings.PROMOTERS_ENABLED:
        return False
    is_spent = 0 < settings.PROMOTER_INST_MAX <= cpu.executed_since_promoter
    return is_spent or chance(cpu, 1 - settings.PROMOTER_PROCESSIVITY)


@inline
def _is_rich(cpu: Record, counts: Array, rules: Record) -> bool:
    """Enough for repro. No private instruction makes it so."""
    energy = rules.heads.IMPLICIT_REPRO_ENERGY
    has_energy = energy != 0 and energy_in(counts, rules).left >= energy
    return bool(has_energy or 0 < rules.heads.IMPLICIT_REPRO_BONUS <= cpu.bonus)


@inline
def is_due_to_repro(cpu: Record, counts: Array, rules: Record) -> bool:
    settings = rules.heads
    return bool(
        0 < settings.IMPLICIT_REPRO_TIME <= age_of(cpu)
        or 0 < settings.IMPLICIT_REPRO_CPU_CYCLES <= cpu.time_used - cpu.cycles_at_divide
        or _is_rich(cpu, counts, rules)
    )


@inline
def _must_repro(cpu: Record, counts: Array, rules: Record) -> bool:
    has_gone_back = rules.heads.IMPLICIT_REPRO_END != 0 and cpu.first_ip > cpu.heads[IP]
    return has_gone_back or is_due_to_repro(cpu, counts, rules)


@inline
def _next_thread(cpu: Record, count: int) -> None:
    following = cpu.thread + 1 if cpu.thread + 1 < count else 0
    if following != cpu.thread:
        park(cpu)
        take_up(cpu, following)


@inline
def _end_cycle(cpu: Record, rules: Record) -> None:
    cpu.stage, cpu.first_ip = TO_BEGIN, cpu.heads[IP]
    if rules.heads.PROMOTERS_ENABLED and cpu.time_used == cpu.cycles_at_divide:
        terminate(cpu, rules)
    _next_thread(cpu, widen(cpu.thread_count))


@inline
def _has_turns(cpu: Record) -> bool:
    """Where all threads run in each cycle, one that has ended takes a turn with it."""
    lost = cpu.round_size - cpu.thread_count
    if lost > 0:
        cpu.round_size, cpu.turns_left = cpu.thread_count, cpu.turns_left - 1 if lost == 1 else 0
    return cpu.turns_left > 0 and not cpu.is_doomed


@routine
def _go_on(cpu: Record, tape: Array, counts: Array, rules: Record, may_stop: bool) -> int:
    """Take the cycle that is under way to its end, or to where it stops or would have to."""
    while cpu.stage != TO_BEGIN:
        if cpu.stage == TO_REPRO:
            if not may_stop:
                return RUNNING
            cpu.stage = TO_END
            if _repro(cpu, tape, counts, rules):
                return REPRODUCED
        elif cpu.stage in (TO_TERMINATE, TO_MOVE_ON):
            if rules.sense_address and cpu.promoter_count:
                return SENSING if may_stop else RUNNING
            _change_promoter(cpu, rules)
        elif cpu.stage == TO_END:
            cpu.stage = TO_MOVE_ON if _end_turn(cpu, counts, rules) else TO_CHECK
        elif _has_turns(cpu):
            if not may_stop:
                return RUNNING
            cpu.turns_left -= 1
            _next_thread(cpu, widen(cpu.round_size))
            outcome = _execute(cpu, tape, counts, rules)
            if outcome != RUNNING:
                return outcome
        elif cpu.is_doomed or age_of(cpu) >= cpu.age_limit:
            cpu.stage, cpu.lifespan = TO_BEGIN, cpu.time_used
        elif cpu.stage == TO_CHECK and _must_repro(cpu, counts, rules):
            # Just after a divide it has not, and a repro that must fail need not borrow a cycle.
            if not may_stop and has_executed_enough(cpu, tape, rules):
                return RUNNING
            cpu.stage = TO_CLOSE
            if may_stop and _repro(cpu, tape, counts, rules):
                return REPRODUCED
        else:
            _end_cycle(cpu, rules)
    return RUNNING


@inline
def _change_promoter(cpu: Record, rules: Record) -> None:
    terminate(cpu, rules)
    cpu.stage = TO_END if cpu.stage == TO_TERMINATE else TO_CHECK


@inline
def _quiet_cycles(cpu: Record, tape: Array, counts: Array, rules: Record, end: int) -> int:
    """How many private instructions could run before anything here has to be done."""
    has_rounds = cpu.thread_count > 1 and rules.threads_at_once
    if rules.watches_each_cycle or has_rounds or cpu.stall or cpu.is_doomed:
        return 0
    settings, end = rules.heads, min(end, cpu.age_limit - cpu.extra_time)
    if settings.PROMOTERS_ENABLED:
        if cpu.thread_count > 1 or _lacks_promoter(cpu, rules):
            return 0
        if settings.PROMOTER_INST_MAX > 0:
            end = min(end, cpu.time_used + settings.PROMOTER_INST_MAX - cpu.executed_since_promoter)
    if settings.IMPLICIT_REPRO_END and (cpu.thread_count > 1 or cpu.first_ip != cpu.heads[IP]):
        return 0
    if settings.IMPLICIT_REPRO_TIME:
        end = min(end, settings.IMPLICIT_REPRO_TIME - cpu.extra_time)
    if settings.IMPLICIT_REPRO_CPU_CYCLES:
        end = min(end, settings.IMPLICIT_REPRO_CPU_CYCLES + cpu.cycles_at_divide)
    return 0 if _is_rich(cpu, counts, rules) else end - cpu.time_used - 1


@inline
def _take_quiet_turns(cpu: Record, tape: Array, counts: Array, rules: Record, cycles: int) -> None:
    """Run private instructions in several threads, of which each has a cycle in turn."""
    for due in range(cpu.time_used + 1, cpu.time_used + 1 + cycles):
        run_quietly(cpu, tape, counts, rules, widen(1))
        if cpu.time_used < due:
            return
        _next_thread(cpu, widen(cpu.thread_count))


@inline
def _run_quiet_cycles(cpu: Record, tape: Array, counts: Array, rules: Record, cycles: int) -> None:
    """In its only thread. If the last of them went back, that has still to be checked."""
    began = cpu.time_used
    run_quietly(cpu, tape, counts, rules, cycles)
    _keep_tracing(rules)
    if cpu.time_used > began:
        cpu.executed_since_promoter += (cpu.time_used - began) * rules.heads.PROMOTERS_ENABLED
        cpu.first_ip = cpu.heads[IP]
        if rules.heads.IMPLICIT_REPRO_END and cpu.heads[IP] < rules.last_site:
            cpu.stage, cpu.first_ip = TO_CHECK, rules.last_site


def run(cpu: Record, tape: Array, counts: Array, rules: Record, cycles: int) -> int:
    end, outcome = cpu.time_used + cycles, RUNNING
    rules.trace.is_whole = rules.trace.is_wanted
    while outcome == RUNNING and cpu.time_used < min(end, cpu.lifespan):
        if cpu.stage != TO_BEGIN:
            cpu.time_used, cpu.extra_time = cpu.time_used + 1, cpu.extra_time - 1
            cpu.cycles_at_divide, rules.has_borrowed = cpu.cycles_at_divide + 1, True
        else:
            quiet = _quiet_cycles(cpu, tape, counts, rules, end)
            if cpu.thread_count > 1:
                _take_quiet_turns(cpu, tape, counts, rules, quiet)
            elif quiet > 0:
                _run_quiet_cycles(cpu, tape, counts, rules, quiet)
            cpu.round_size = cpu.thread_count
            cpu.turns_left = (cpu.thread_count - 1) * rules.threads_at_once
            if cpu.stage == TO_BEGIN:
                cpu.time_used, cpu.extra_time = cpu.time_used + 1, cpu.extra_time - cpu.is_ageless
                outcome = _execute(cpu, tape, counts, rules)
        if outcome == RUNNING:
            outcome = _go_on(cpu, tape, counts, rules, True)
    rules.trace.is_wanted = False
    return outcome


def finish(cpu: Record, tape: Array, counts: Array, rules: Record, outcome: int) -> float:
    if outcome == AT_SHARED:
        finish_shared(cpu, tape, counts, rules)
    elif outcome == SENSING:
        call_at(rules.sense_address, cpu, tape, counts, rules, 0)
        _change_promoter(cpu, rules)
    if rules.yields.letter_count:
        execute_earned(cpu, tape, counts, rules)
    cpu.is_doomed, cpu.lifespan = cpu.is_doomed or cpu.lifespan < NEVER, NEVER
    has_output = cpu.turn_letter != _UNEXECUTED and rules.gives_output[cpu.turn_letter]
    merit = base_merit(cpu, rules) * cpu.bonus * (rules.raises_merit and has_output)
    _go_on(cpu, tape, counts, rules, False)
    return merit


@inline
def _close_divide(cpu: Record, tape: Array, counts: Array, rules: Record) -> None:
    """End its cycle, unless a memo has. Forget that cycle, which a shortcut may not have noted."""
    if cpu.stage != TO_BEGIN:
        _go_on(cpu, tape, counts, rules, False)
    if cpu.stage == TO_BEGIN:
        cpu.turn_letter, cpu.has_failed = _UNEXECUTED, False


def call_off_turn(cpu: Record, tape: Array, counts: Array, rules: Record, _: int) -> None:
    if not cpu.divides_unbidden:
        call_off(cpu, tape, counts, rules, 0)
    cpu.has_failed, cpu.divides_unbidden = True, False
    _close_divide(cpu, tape, counts, rules)


@inline
def _bequeath(cpu: Record, rules: Record, outcome: int) -> None:
    for register in range(3):
        rules.bequest.registers[register] = cpu.registers[register]
    for depth in range(STACK_DEPTH):
        rules.bequest.stack[depth] = cpu.stacks[0, depth]
    rules.bequest.stack_top = cpu.stack_tops[0]
    keeps = outcome == DIVIDED and cpu.divide_variant < RESAMPLING
    if keeps and rules.heads.EPIGENETIC_METHOD & PARENT_KEEPS:
        copy_record(_legacy(cpu), rules.bequest)
        cpu.has_legacy = True


def resume(cpu: Record, tape: Array, counts: Array, rules: Record, outcome: int) -> None:
    if rules.heads.EPIGENETIC_METHOD:
        _bequeath(cpu, rules, outcome)
    cpu.heads[IP] -= cpu.divides_unbidden  # It has been moved on already.
    carry_on(cpu, tape, counts, rules, outcome)
    cpu.cycles_at_divide, cpu.divides_unbidden = cpu.time_used, False
    if rules.DIVIDE_METHOD == PARENT_RESTARTS:
        _reset(cpu, tape, rules)
    if rules.DIVIDE_METHOD != PARENT_CARRIES_ON:
        renew_initial_costs(cpu, rules)
    _close_divide(cpu, tape, counts, rules)
