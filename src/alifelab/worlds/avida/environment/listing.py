"""Listing a CPU's outputs as it runs, for the queues of schedulers/output_queue.py.

A CPU that is younger than `rules.queues_until` goes on past an output that would have stopped it.
`rules.last_queued` is its age at the latest of those, or 0.
"""

import numpy as np

from alifelab.core.kernels import Record, inline, widen
from alifelab.worlds.avida.model.cpu import QUEUED

LISTED = np.dtype(
    [
        ("age", "u2"),  # Its lowest bits.
        ("size", "i2"),  # Of the memory.
        # Its truth table, and above that a bit for each other task that it does. An instruction
        # that only tallies has NO_TALLY here, or FIRST_TALLY less the tally's number.
        ("table", "i2"),
        ("outcome", "i2"),
    ]
)
TABLE_BITS, MOST_OTHERS_LISTED = 9, 6  # These fill `table`, but for its sign.
NO_TALLY, FIRST_TALLY = -1, -2
NOT_A_STOP = -1  # In place of an outcome, where no resource is touched.
MOST_LISTED = 1024


@inline
def list_output(cpu: Record, rules: Record, outcome: int) -> None:
    """Its `table` is `rules.triggering_table`. Any beyond MOST_LISTED are only counted."""
    entry = rules.listed[min(rules.listed_count, MOST_LISTED)]
    entry.age, entry.size, entry.table = cpu.time_used, cpu.size, rules.triggering_table
    entry.outcome = outcome
    rules.listed_count += 1


@inline
def has_room_in_queue(cpu: Record, rules: Record) -> bool:
    """Half of the list is kept for the last stretch, whose outputs may touch no resource."""
    return bool(cpu.time_used < rules.queues_until and 2 * rules.listed_count <= MOST_LISTED)


@inline
def queue_output(cpu: Record, rules: Record) -> None:
    """List one that ends a stretch, though the CPU goes on."""
    list_output(cpu, rules, widen(QUEUED))
    rules.last_queued = cpu.time_used
