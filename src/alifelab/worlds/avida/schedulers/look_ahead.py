"""Finding where a stretch will end, and bringing the organism there when it is due.

What was found is kept in one of three ways: by the genotype's memo, as a copy of the CPU at the
stretch's end, or not at all, and then the stretch is run again. An organism with a queue of
outputs (output_queue.py) is looked ahead through several stretches, to the end of the last.
"""

from alifelab.core.kernels import Array, Record, inline, routine, view, widen
from alifelab.core.machine import copy_bytes, record_in
from alifelab.worlds.avida.hardware.contract import call_off_divide, copy_cpu
from alifelab.worlds.avida.hardware.lifecycle import take_offspring
from alifelab.worlds.avida.hardware.memos import (
    UNFIT,
    begin_trace,
    check_memo,
    draft_memo,
    follow_memo,
    memo_in,
    outcome_of,
    outputs_in,
    retract_memo,
    write_memo,
)
from alifelab.worlds.avida.hardware.tape import SLACK, sites_in_use
from alifelab.worlds.avida.model.cpu import DIVIDED, REPRODUCED
from alifelab.worlds.avida.population.heap import NO_BLOCK, contents, free_block, take_block
from alifelab.worlds.avida.population.state import UNDER_WAY, State
from alifelab.worlds.avida.population.tapes import genome_of, tape_of
from alifelab.worlds.avida.schedulers.in_place import CALM_CYCLES, note_calm, run_last_cycle
from alifelab.worlds.avida.schedulers.output_queue import (
    CELLS_THAT_KEEP,
    OVERFLOWED,
    begin_queue,
    finish_queue,
    has_queue,
    list_outputs,
    may_queue,
    pass_last_stretch,
)
from alifelab.worlds.avida.schedulers.replay import (
    copy_to_scratch,
    run_on_scratch,
    take_from_scratch,
)


@view
def _memo_of(state: State, cell: int) -> Array:
    genotype = state.genebank.genotypes[state.organisms[cell].genotype]
    return contents(state.heap, widen(genotype.memo))


@routine
def _queue_from_memo(state: State, cell: int) -> bool:
    if not may_queue(state, cell):
        return False
    block, rules = _memo_of(state, cell), state.rules
    listed = outputs_in(block, state.scratch.counts, rules)
    begin_queue(state, cell, listed, widen(memo_in(block, rules).queued))
    return True


@routine
def _queue_from_run(state: State, cell: int) -> None:
    begin_queue(state, cell, state.rules.listed, state.rules.queued_count)


@routine
def _run_past_outputs(state: State, cell: int, limit: int) -> int:
    copy_to_scratch(state, cell)
    outcome = list_outputs(state, cell, limit)
    return run_on_scratch(state, cell, limit) if outcome == OVERFLOWED else outcome


@inline
def _foresee_by_memo(state: State, cell: int, limit: int) -> bool:
    organism = state.organisms[cell]
    if organism.tape != NO_BLOCK:
        return False
    number = widen(state.genebank.genotypes[organism.genotype].memo)
    if number <= NO_BLOCK:
        return False
    block, genome = contents(state.heap, number), genome_of(state, cell)
    holds, organism.output = check_memo(block, state.cpus[cell], genome, state.rules, limit)
    memo = memo_in(block, state.rules)
    organism.outcome, organism.cycles, organism.reach = outcome_of(memo), memo.cycles, memo.size
    return holds and (not memo.queued or _queue_from_memo(state, cell))


@inline
def _trace_if_new(state: State, cell: int) -> bool:
    organism = state.organisms[cell]
    genotype = state.genebank.genotypes[organism.genotype]
    is_new = state.rules.makes_memos and organism.tape == NO_BLOCK and genotype.memo == NO_BLOCK
    if is_new:
        begin_trace(state.cpus[cell], genome_of(state, cell), state.rules)
    return is_new


@inline
def _memorize(state: State, cell: int) -> bool:
    """Make a memo of the gestation that was traced on the scratch CPU, if that can be done."""
    organism, ended = state.organisms[cell], state.scratch.cpu
    tape, counts = state.scratch.tape, state.scratch.counts
    genotype = state.genebank.genotypes[organism.genotype]
    cpu, genome = state.cpus[cell], genome_of(state, cell)
    size = draft_memo(cpu, genome, ended, tape, counts, state.rules, widen(organism.outcome))
    if size <= 0:
        genotype.memo = UNFIT if size == UNFIT else NO_BLOCK
        return False
    genotype.memo, organism.output = take_block(state.heap, size), ended.output
    write_memo(contents(state.heap, widen(genotype.memo)), counts, state.rules)
    return True


@inline
def _reach_end_by_memo(state: State, cell: int) -> None:
    organism, cpu, counts = state.organisms[cell], state.cpus[cell], state.counts[cell, UNDER_WAY]
    if has_queue(state, cell):  # It is kept for now, in case the divide is called off.
        pass_last_stretch(state, cell)
    follow_memo(
        _memo_of(state, cell), cpu, genome_of(state, cell), counts, state.rules, state.nursery
    )
    cpu.output = organism.output


@view
def _kept_in(state: State, block: Array) -> tuple[Record, Array]:
    """The CPU and counts come last, so that the block can become the organism's tape."""
    cpu = len(block) - state.rules.cpu_size
    return record_in(block, cpu, state.scratch.cpu), block[cpu - state.scratch.counts.nbytes : cpu]


@inline
def _keep(state: State, cell: int) -> None:
    organism, cpu = state.organisms[cell], state.scratch.cpu
    tape, counts = state.scratch.tape, state.scratch.counts
    size = sites_in_use(cpu)
    organism.ahead = take_block(state.heap, size + SLACK + counts.nbytes + state.rules.cpu_size)
    block = contents(state.heap, widen(organism.ahead))
    kept_cpu, kept_counts = _kept_in(state, block)
    copy_bytes(block, tape, size)
    copy_bytes(kept_counts, counts, counts.nbytes)
    copy_cpu(kept_cpu, cpu, state.rules)


@inline
def look_ahead(state: State, cell: int, limit: int) -> int:
    """Find a waiting organism's next event, at most `limit` cycles on. Return the cycles to it."""
    organism, cpu = state.organisms[cell], state.cpus[cell]
    organism.follows_memo = _foresee_by_memo(state, cell, limit)
    if not organism.follows_memo:
        traced = _trace_if_new(state, cell)
        if state.rules.queues_outputs:
            outcome = _run_past_outputs(state, cell, limit)
        else:
            outcome = run_on_scratch(state, cell, limit)
        cycles = state.scratch.cpu.time_used - cpu.time_used
        organism.outcome, organism.cycles, organism.reach = outcome, cycles, state.scratch.cpu.size
        if traced and outcome in (DIVIDED, REPRODUCED) and cycles <= limit:
            organism.follows_memo = _memorize(state, cell)
        if not organism.follows_memo and cell < CELLS_THAT_KEEP:
            _keep(state, cell)
        if state.rules.queued_count:
            _queue_from_run(state, cell)
    return widen(organism.cycles)


@inline
def _take_kept_tape(state: State, cell: int) -> None:
    """If its own tape will do, the next copy goes in the block that is now in the cache.

    One of the longest is given up, since only a run in place needs that.
    """
    organism, size = state.organisms[cell], sites_in_use(state.cpus[cell])
    spare, longest = widen(organism.ahead), state.rules.longest_tape
    if organism.tape != NO_BLOCK and size + SLACK <= len(tape_of(state, cell)) < longest:
        copy_bytes(tape_of(state, cell), contents(state.heap, spare), size)
    else:
        organism.tape, spare = spare, widen(organism.tape)
    organism.ahead = free_block(state.heap, spare)


@inline
def reach_end(state: State, cell: int) -> None:
    """Bring an organism to the end of its stretch. If it DIVIDED, fill the nursery."""
    organism, cpu = state.organisms[cell], state.cpus[cell]
    state.divide.former_executed_size = cpu.executed_size
    if state.rules.runs_in_place:
        note_calm(organism, state.rules, organism.cycles >= CALM_CYCLES)
    if organism.follows_memo:
        _reach_end_by_memo(state, cell)
        return
    if organism.is_ahead:
        run_last_cycle(state, cell)
    elif organism.ahead == NO_BLOCK:
        organism.outcome = run_on_scratch(state, cell, widen(organism.cycles))
        take_from_scratch(state, cell)
    else:
        kept_cpu, kept_counts = _kept_in(state, contents(state.heap, widen(organism.ahead)))
        if has_queue(state, cell):
            finish_queue(state, cell, kept_cpu, kept_counts)
        copy_cpu(cpu, kept_cpu, state.rules)
        copy_bytes(state.counts[cell, UNDER_WAY], kept_counts, state.scratch.counts.nbytes)
        _take_kept_tape(state, cell)
    if organism.outcome == DIVIDED:
        take_offspring(cpu, tape_of(state, cell), state.nursery)


@routine
def call_off(state: State, cell: int) -> None:
    """Make a divide fail after all. The CPU goes on, so it needs all that a memo leaves out."""
    organism, cpu, counts = state.organisms[cell], state.cpus[cell], state.counts[cell, UNDER_WAY]
    if organism.follows_memo:
        retract_memo(_memo_of(state, cell), cpu, counts, state.rules)
        run_on_scratch(state, cell, widen(organism.cycles))
        take_from_scratch(state, cell)
    call_off_divide(cpu, tape_of(state, cell), counts, state.rules)
