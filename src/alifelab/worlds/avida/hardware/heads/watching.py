"""What some runs need the interpreter to do before each cycle. The others pay for one test."""

import numpy as np

from alifelab.core.kernels import Array, Record, inline, routine
from alifelab.worlds.avida.hardware.heads.dataflow import follow
from alifelab.worlds.avida.hardware.heads.decoding import branch_of, letter_of
from alifelab.worlds.avida.hardware.heads.dividing import has_executed_enough, mutates_parent
from alifelab.worlds.avida.hardware.tape import letter
from alifelab.worlds.avida.model.cpu import CHARGED

# The bits of `rules.watching`.
TRACING = 1  # For a memo.
COUNTING = 2  # Of the instructions executed.
GOING_BACK = 4  # It then stops, for IMPLICIT_REPRO_END.


@inline
def begin_watch(rules: Record, ip: int) -> int:
    """Return what this run is watched for."""
    tracing, rules.trace.is_wanted, rules.trace.is_whole = rules.trace.is_wanted, False, False
    rules.last_site = ip
    return rules.watching | TRACING * tracing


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
def _count(counts: Array, rules: Record, which: int) -> None:
    counts[np.uint64(rules.task_count + rules.reaction_count + which)] += 1


@inline
def watch(
    cpu: Record, tape: Array, counts: Array, rules: Record, ip: int, decoded: int, watching: int
) -> int:
    """Return what is still watched for. A stand-in is counted once it has been paid for."""
    if branch_of(decoded) == CHARGED:
        return watching
    if watching & COUNTING:
        _count(counts, rules, letter_of(decoded))
    if watching & TRACING and not follow(cpu, tape, rules, ip, decoded):
        return watching & ~TRACING
    return watching


@inline
def watch_nops(tape: Array, counts: Array, rules: Record, ip: int, skipped: int) -> None:
    """Of so many nops after `ip`, which a shortcut has run."""
    rules.last_site = ip + skipped
    for position in range(ip + 1, ip + 1 + skipped * rules.counts_instructions):
        _count(counts, rules, letter(tape, position))
