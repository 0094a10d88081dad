"""What strikes organisms at the end of an update, whatever they are doing."""

import numpy as np

from alifelab.core.kernels import Record, inline, routine, widen
from alifelab.core.streams import below, binomial, chance
from alifelab.worlds.avida.environment.notes import note_wear
from alifelab.worlds.avida.hardware.lifecycle import resize_memory
from alifelab.worlds.avida.hardware.mutation import scatter
from alifelab.worlds.avida.model.cpu import MAX_MEMORY
from alifelab.worlds.avida.population.heap import heap_is_short
from alifelab.worlds.avida.population.hooks import UPDATE_ENDS_FOR, call_hooks
from alifelab.worlds.avida.population.life import die
from alifelab.worlds.avida.population.state import NONE, UNDER_WAY, State
from alifelab.worlds.avida.population.tapes import own_tape, tape_of
from alifelab.worlds.avida.schedulers.output_queue import has_queue
from alifelab.worlds.avida.schedulers.replay import settle

_COPY_SLACK = 16  # Sites that copy insertions and deletions might add and take within a stretch.


@inline
def _within(clock: Record, hits: int, size: int, bound: int) -> int:
    """Of hits on `bound` sites, count those on the first `size`."""
    kept = 0
    for _ in range(hits):
        kept += below(clock, bound) < size
    return kept


@inline
def point_mutate(state: State, cell: int, rate: float) -> None:
    """Aim at the most memory that the stretch has, and replay it only if something is hit.

    The rate is of substitutions, in place of POINT_MUT_PROB unless it is 0.
    """
    clock, rules, cpu = state.clock, state.rules, state.cpus[cell]
    size = 0 if has_queue(state, cell) else widen(cpu.size)  # A queue's reach allows for it.
    rates, bound = rules.rate_sets[cpu.rates], widen(max(size, state.organisms[cell].reach))
    if rates.COPY_DEL_PROB or rates.COPY_UNIFORM_PROB:
        bound += _COPY_SLACK
    if rates.COPY_SLIP_PROB and rules.SLIP_COPY_MODE:
        bound = MAX_MEMORY
    substitutions = binomial(clock, bound, rate if rate > 0 else rates.POINT_MUT_PROB)
    insertions = binomial(clock, bound, rates.POINT_INS_PROB)
    deletions = binomial(clock, bound, rates.POINT_DEL_PROB)
    if not (substitutions or insertions or deletions):
        return
    settle(state, cell)
    size = widen(cpu.size)
    substitutions = _within(clock, substitutions, size, bound)
    # As in Avida, a MAX_GENOME_SIZE of 0 allows no insertions here.
    room = min(rules.MAX_GENOME_SIZE, MAX_MEMORY) - size
    insertions = max(min(_within(clock, insertions, size, bound), room), 0)
    deletions = min(
        _within(clock, deletions, size, bound), size + insertions - max(rules.MIN_GENOME_SIZE, 1)
    )
    own_tape(state, cell, insertions)
    tape = tape_of(state, cell)
    hits = substitutions, insertions, deletions
    if cpu.is_wide:
        size = scatter(clock, rules, tape.view(np.uint16), size, *hits)
    else:
        size = scatter(clock, rules, tape, size, *hits)
    resize_memory(cpu, rules, size)
    suffered = substitutions + insertions + max(deletions, 0)
    note_wear(state.counts[cell, UNDER_WAY], rules, widen(0), suffered)


@routine
def strike(state: State) -> None:
    """Go on through the unstruck cells, for as long as the heap has room."""
    clock, rules = state.clock, state.rules
    while clock.unstruck and not heap_is_short(state.heap):
        cell = len(state.organisms) - clock.unstruck
        clock.unstruck -= 1
        organism = state.organisms[cell]
        if organism.genotype == NONE:
            continue
        if chance(clock, rules.rate_sets[organism.cell_rates].DEATH_PROB):
            settle(state, cell)
            die(state, cell)
        elif rules.has_point_mutations:
            point_mutate(state, cell, 0.0)
        if organism.genotype != NONE:
            call_hooks(state, UPDATE_ENDS_FOR, cell, 0, 0.0)
