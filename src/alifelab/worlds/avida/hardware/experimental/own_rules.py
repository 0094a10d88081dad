"""Its part of the rules, which every world has, so that the rest need not be imported."""

import numpy as np

from alifelab.worlds.avida.model.cpu import MAX_INSTRUCTIONS, MAX_REACTIONS

REGISTERS = 8  # There are as many heads, and as many nops to name them.

EXPERIMENTAL_RULES = np.dtype(
    [
        *((name, "i8") for name in ("stack_depth", "stacks_at", "origin_counts_at")),
        ("task_counter", "i8"),  # An address, or 0. See features/avatars/fasting.py.
        # Unless it `is_watched`, an instruction has only its cost and its post_cost.
        *((name, "?") for name in ("is_watched", "skips_idling", "halts_without_promoter")),
        *((name, "?") for name in ("threading_is_inherited", "bequeaths_threading")),
        ("is_used", "?"),
        ("skims", "?"),  # See skimming.py.
        ("goes_by_turns", "?"),  # For a trace.
        ("notes_turns", "?"),  # For traces in a population.
        ("lent_registers", "i4", REGISTERS),  # To a plug-in.
        ("target_count", "i8"),
        ("targets", "i8", MAX_REACTIONS),  # The forage targets that tasks name, in order.
        ("marks", "u1", MAX_INSTRUCTIONS + 1),
        ("skimmed_costs", "i8", MAX_INSTRUCTIONS + 1),  # Twice its cost, plus 1 if it does nothing.
        ("is_private", "u1", MAX_INSTRUCTIONS + 1),
    ],
    align=True,
)
