"""What some runs need the interpreter to do before each cycle. The others pay nothing."""

import numpy as np

from alifelab.core.kernels import Array, Record, inline, routine
from alifelab.worlds.avida.hardware.heads.dividing import has_executed_enough, mutates_parent
from alifelab.worlds.avida.hardware.tape import letter

# The bits of `rules.watching`.
COUNTING = 1  # Of the instructions executed.
GOING_BACK = 2  # It then stops, for IMPLICIT_REPRO_END.


@routine
def _could_repro(cpu: Record, tape: Array, rules: Record) -> bool:
    return mutates_parent(cpu, rules) or has_executed_enough(cpu, tape, rules)


@inline
def stops_for_repro(cpu: Record, tape: Array, rules: Record, ip: int) -> bool:
    """Whether the last cycle went back, and a repro could then have any effect."""
    if ip < rules.last_site and _could_repro(cpu, tape, rules):
        return True
    rules.last_site = ip
    return False


@inline
def count_watched(counts: Array, rules: Record, which: int) -> None:
    if rules.watching & COUNTING:
        counts[np.uint64(rules.task_count + rules.reaction_count + which)] += 1


@inline
def watch_nops(tape: Array, counts: Array, rules: Record, ip: int, skipped: int) -> None:
    """Of so many nops after `ip`, which a shortcut has run."""
    rules.last_site = ip + skipped
    for position in range(ip + 1, ip + 1 + skipped * rules.counts_instructions):
        count_watched(counts, rules, letter(tape, position))
