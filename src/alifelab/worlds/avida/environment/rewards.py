"""Finding the task that an output performs, and rewarding it."""

from alifelab.core.kernels import Array, Record, inline, widen

NOT_LOGIC = -1


@inline
def truth_table(cpu: Record, output: int) -> int:
    """Return the output as a bitwise function of the latest inputs, or NOT_LOGIC."""
    # An input that has not been read counts as both 0 and 1 in every position.
    a, b, c = cpu.recent_inputs[0], cpu.recent_inputs[1], cpu.recent_inputs[2]
    unread = -1 << widen(cpu.inputs_read)
    unread_a, unread_b, unread_c = -(unread & 1), -(unread >> 1 & 1), -(unread >> 2 & 1)
    table, mixed = 0, False
    for row in range(8):
        positions = (
            ((a if row & 1 else ~a) | unread_a)
            & ((b if row & 2 else ~b) | unread_b)
            & ((c if row & 4 else ~c) | unread_c)
        )
        ones = output & positions
        mixed |= (ones != 0) & (ones != positions)
        table |= widen(ones != 0) << row
    return NOT_LOGIC if mixed else table


@inline
def reward_output(cpu: Record, task_counts: Array, rules: Record, output: int) -> None:
    table = truth_table(cpu, output)
    if table == NOT_LOGIC:
        return
    factor, addend, counted = 1.0, 0.0, -1
    for entry in range(rules.first_entry[table], rules.first_entry[table + 1]):
        reaction = rules.entry_reactions[entry]
        task = widen(rules.reaction_tasks[reaction])
        # A task counts once, however many of its reactions are rewarded.
        if task_counts[task] - (task == counted) < rules.max_counts[reaction]:
            task_counts[task] += task != counted
            counted = task
            factor *= rules.bonus_factors[reaction]
            addend += rules.bonus_addends[reaction]
    cpu.bonus = cpu.bonus * factor + addend
