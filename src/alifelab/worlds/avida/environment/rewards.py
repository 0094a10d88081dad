"""Finding the tasks that an output performs, and running their reactions.

A CPU's `counts` hold its tasks, then its reactions, then (if they are counted) its instructions.
If `rules.elaborate` has an address, the work is handed to elaborate.py.
"""

from alifelab.core.kernels import Array, Record, call_at, call_for_float, inline, routine, widen
from alifelab.core.machine import lowest_bit, seldom
from alifelab.worlds.avida.environment.arithmetic import computes
from alifelab.worlds.avida.environment.listing import (
    MOST_OTHERS_LISTED,
    NOT_A_STOP,
    TABLE_BITS,
    has_room_in_queue,
    list_output,
    queue_output,
)
from alifelab.worlds.avida.environment.notes import is_stolen
from alifelab.worlds.avida.environment.tasks import NOT_LOGIC
from alifelab.worlds.avida.model.cpu import INPUTS

NO_RESOURCE = -1
ADD, MULTIPLY, POWER, LINEAR, ENZYME, EXPONENTIAL, ENERGY = range(7)
GIVE, FIND, REACT = range(3)  # The steps of elaborate.py.
ON_OUTPUT, ON_DIVIDE, ON_PARASITE_OUTPUT = range(3)  # A requisite's `occasions` has a bit for each.

Inputs = tuple[int, int, int]


@inline
def truth_table(output: int, inputs: Inputs, inputs_read: int) -> int:
    """Return the output as a bitwise function of the latest inputs, or NOT_LOGIC."""
    # An input that has not been read counts as both 0 and 1 in every position.
    a, b, c = inputs
    unread = -1 << inputs_read
    unread_a, unread_b, unread_c = -(unread & 1), -(unread >> 1 & 1), -(unread >> 2 & 1)
    table = rebuilt = 0
    for row in range(8):
        positions = (
            ((a if row & 1 else ~a) | unread_a)
            & ((b if row & 2 else ~b) | unread_b)
            & ((c if row & 4 else ~c) | unread_c)
        )
        is_one = widen(output & positions != 0)
        table, rebuilt = table | is_one << row, rebuilt | positions & -is_one
    return table if rebuilt == output else NOT_LOGIC


@inline
def trigger(rules: Record, reactions: Array) -> bool:
    """List a set of reactions in `rules.triggered_numbers`, and say if there are any."""
    count = 0
    for word in range(rules.reaction_words):
        bits = reactions[word]
        while bits:
            rules.triggered_numbers[count] = 64 * word + lowest_bit(bits)
            bits, count = bits & (bits - 1), count + 1
    rules.triggered_count = count
    return count > 0


@inline
def _begin_set(rules: Record, table: int) -> None:
    for word in range(rules.reaction_words):
        rules.triggered[word] = rules.reactions_of_table[table, word]


@inline
def _add_to_set(rules: Record, other_task: Record) -> None:
    for word in range(rules.reaction_words):
        rules.triggered[word] |= other_task.reactions[word]


@routine
def _add_other_tasks(
    cpu: Record, counts: Array, rules: Record, output: int, inputs: Inputs, inputs_read: int
) -> None:
    for index in range(rules.other_task_count):
        task = rules.other_tasks[index]
        if task.judge:
            performed = call_for_float(task.judge, cpu, counts, rules, task.number) != 0
        elif task.address:
            for position in range(INPUTS):
                rules.task_inputs[position] = inputs[position]
            performed = call_at(task.address, output, rules.task_inputs[:inputs_read]) != 0
        else:
            performed = computes(task.formula, output, inputs, inputs_read)
        if performed:
            _add_to_set(rules, task)
            rules.triggering_table |= 1 << TABLE_BITS + min(index, MOST_OTHERS_LISTED)


@inline
def find_reactions(
    cpu: Record, counts: Array, rules: Record, output: int, inputs: Array, inputs_read: int
) -> bool:
    """Trigger the reactions whose tasks an output does, and say if there are any."""
    latest = widen(inputs[0]), widen(inputs[1]), widen(inputs[2])
    table = truth_table(output, latest, inputs_read)
    if not (rules.reaction_sets[table] or rules.other_task_count):
        return False
    rules.triggering_table, reactions = table, rules.reactions_of_table[table]
    if rules.other_task_count:
        _begin_set(rules, table)
        _add_other_tasks(cpu, counts, rules, output, latest, inputs_read)
        reactions = rules.triggered[:]
    return trigger(rules, reactions)


@inline
def trigger_listed(rules: Record, listed: int) -> None:
    """Trigger those of an output that was listed with this as its `table`."""
    others, table = listed >> TABLE_BITS, listed & (1 << TABLE_BITS) - 1
    reactions = rules.reactions_of_table[table]
    if others:
        _begin_set(rules, table)
        for index in range(rules.other_task_count):
            if others >> index & 1:
                _add_to_set(rules, rules.other_tasks[index])
        reactions = rules.triggered[:]
    trigger(rules, reactions)


@routine
def _meets_rare_conditions(
    cpu: Record, counts: Array, rules: Record, requisite: Record, own: int
) -> bool:
    total = 0
    for number in range(rules.reaction_count):
        count, word, bit = counts[rules.task_count + number], number >> 6, number & 63
        total += count
        is_amiss = (requisite.forbids[word] if count else requisite.needs[word]) >> bit & 1
        if is_amiss and (count or not is_stolen(counts, rules, number)):
            return False
    left, top, width, height = (
        requisite.box[0],
        requisite.box[1],
        requisite.box[2],
        requisite.box[3],
    )
    column, row = cpu.cell % rules.WORLD_X - left, cpu.cell // rules.WORLD_X - top
    return (
        requisite.reaction_min_count <= own < requisite.reaction_max_count
        and requisite.min_tot_count <= total < requisite.max_tot_count
        and (width == 0 or (0 <= column < width and 0 <= row < height))
    )


@inline
def is_allowed(cpu: Record, counts: Array, rules: Record, number: int, occasion: int) -> bool:
    it = rules.reactions[number]
    if it.is_unconditional:
        return occasion != ON_DIVIDE
    return meets_any(cpu, counts, rules, number, occasion, it.first_requisite, it.end_requisite)


@inline
def meets_any(
    cpu: Record, counts: Array, rules: Record, number: int, occasion: int, first: int, end: int
) -> bool:
    reaction = rules.reactions[number]
    for index in range(first, end):
        requisite = rules.requisites[index]
        if (
            requisite.min_count <= counts[reaction.task] < requisite.max_count
            and requisite.occasions >> occasion & 1
            and (
                requisite.is_plain
                or _meets_rare_conditions(
                    cpu, counts, rules, requisite, widen(counts[rules.task_count + number])
                )
            )
        ):
            return True
    return False


@inline
def consume(stock: Record, process: Record, share: float) -> float:
    """Return how much a process takes, of what earlier ones on this output have left."""
    amount = min((stock.available - stock.consumed) * process.frac, process.max) * share
    if stock.available == 0 or amount < process.min:
        return 0.0
    amount = min(amount, stock.available)
    stock.consumed += amount * process.depletable
    return amount


@inline
def _note_task(counts: Array, rules: Record, done: int, task: int) -> int:
    rules.tasks_done[done], rules.counts_before[done] = task, counts[task]
    return done + 1


@inline
def _count_tasks(counts: Array, rules: Record, done: int) -> None:
    """A task counts once however many reactions it has, and they all see its earlier count."""
    for index in range(done):
        counts[rules.tasks_done[index]] = rules.counts_before[index] + 1


@inline
def react(cpu: Record, counts: Array, rules: Record, occasion: int) -> None:
    """Run the triggered reactions, on the resources in `rules.stocks`."""
    factor, addend = 1.0, 0.0
    done = 0
    for turn in range(rules.triggered_count):
        number = rules.triggered_numbers[turn]
        if not is_allowed(cpu, counts, rules, number, occasion):
            continue
        reaction, reacted = rules.reactions[number], False
        for index in range(reaction.first_process, reaction.end_process):
            process = rules.processes[index]
            amount, effect = process.max, process.full_effect
            if process.resource > NO_RESOURCE:
                amount = consume(rules.stocks[process.resource], process, 1.0)
                if amount == 0:
                    continue
                effect = amount * process.value
                effect = 2.0**effect if process.type == POWER else effect
            reacted = True
            if process.type in (MULTIPLY, POWER):
                factor *= effect
            else:
                addend += effect * (counts[reaction.task] if process.type == LINEAR else 1)
            if process.product > NO_RESOURCE:
                rules.stocks[process.product].produced += amount * process.conversion
        counts[rules.task_count + number] += reacted
        done = _note_task(counts, rules, done, widen(reaction.task))
    _count_tasks(counts, rules, done)
    cpu.bonus = cpu.bonus * factor + addend


@routine
def react_later(cpu: Record, counts: Array, rules: Record, occasion: int) -> None:
    """`react`, compiled once for all that call it from outside the interpreter."""
    if not rules.elaborate:
        react(cpu, counts, rules, occasion)
    else:
        call_at(rules.elaborate, cpu, counts, rules, REACT, occasion)


@inline
def note_inputs(cpu: Record) -> None:
    for index in range(INPUTS):
        cpu.inputs_at_output[index] = cpu.recent_inputs[index]
    cpu.inputs_at_output[INPUTS] = cpu.inputs_read


@routine
def _react_or_wait(cpu: Record, counts: Array, rules: Record, occasion: int) -> bool:
    """In a world with resources. Return False if the CPU must stop until they are known."""
    shared, done = False, 0
    for turn in range(rules.triggered_count):
        number = rules.triggered_numbers[turn]
        shared |= rules.reactions[number].is_shared
        if is_allowed(cpu, counts, rules, number, occasion):
            done = _note_task(counts, rules, done, widen(rules.reactions[number].task))
    if not done:
        return True
    if not shared:
        list_output(cpu, rules, widen(NOT_A_STOP))
        react_later(cpu, counts, rules, occasion)
        return True
    if not has_room_in_queue(cpu, rules):
        note_inputs(cpu)
        return False
    queue_output(cpu, rules)
    _count_tasks(counts, rules, done)  # They count whatever the resources then give.
    return True


@inline
def give_output(cpu: Record, counts: Array, rules: Record, output: int, occasion: int) -> bool:
    """Reward an output. Return False if that has to wait until the resources are known."""
    cpu.output = output
    if rules.elaborate:
        seldom()
        return call_at(rules.elaborate, cpu, counts, rules, GIVE, occasion) != 0
    if not find_reactions(cpu, counts, rules, output, cpu.recent_inputs, widen(cpu.inputs_read)):
        return True
    if rules.stock_count:
        return _react_or_wait(cpu, counts, rules, occasion)
    react(cpu, counts, rules, occasion)
    return True


@inline
def recall_output(cpu: Record, counts: Array, rules: Record, occasion: int) -> bool:
    """Trigger the reactions of the output that is waiting, or of the last one before a divide."""
    if rules.elaborate:
        return call_at(rules.elaborate, cpu, counts, rules, FIND, occasion) != 0
    if occasion == ON_DIVIDE:
        return find_reactions(
            cpu, counts, rules, widen(cpu.output), cpu.recent_inputs, widen(cpu.inputs_read)
        )
    inputs = cpu.inputs_at_output
    is_any = find_reactions(cpu, counts, rules, widen(cpu.output), inputs, widen(inputs[INPUTS]))
    for index in range(INPUTS + 1):  # As after an output that was queued.
        inputs[index] = 0
    return is_any
