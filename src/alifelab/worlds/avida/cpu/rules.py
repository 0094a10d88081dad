"""A setup as one record, which is how kernels read it."""

import numpy as np

from alifelab.core.kernels import Record
from alifelab.worlds.avida.config import Config
from alifelab.worlds.avida.cpu.layout import (
    INSTRUCTIONS,
    MAX_GENOME,
    MAX_REACTIONS,
    MIN_GENOME,
    NOPS,
)
from alifelab.worlds.avida.cpu.tape import LETTER
from alifelab.worlds.avida.environment.tasks import TASKS
from alifelab.worlds.avida.setup import Setup

_NUMBERS = {
    name: "f8" if isinstance(field.default, float) else "i8"
    for name, field in Config.model_fields.items()
    if not isinstance(field.default, str) and name != "RANDOM_SEED"
}
_MOST_TABLES = max(len(task.truth_tables) for task in TASKS.values())

RULES = np.dtype(
    [
        *_NUMBERS.items(),
        ("shortcuts", "i8"),
        ("shortest_genome", "i8"),
        ("longest_genome", "i8"),
        ("any_copy_mutation", "f8"),
        ("instruction_count", "i8"),
        ("opcodes", "u1", LETTER + 1),
        ("letter_bounds", "f8", LETTER + 1),  # Each letter's share of [0, 1) in a mutation.
        ("sought_complements", "i8", NOPS),
        ("copied_complements", "i8", NOPS),
        # The reactions of truth table t are entry_reactions[first_entry[t] : first_entry[t + 1]].
        ("first_entry", "i2", 257),
        ("entry_reactions", "u1", MAX_REACTIONS * _MOST_TABLES),
        ("reaction_tasks", "u1", MAX_REACTIONS),
        ("max_counts", "i4", MAX_REACTIONS),
        ("bonus_factors", "f8", MAX_REACTIONS),
        ("bonus_addends", "f8", MAX_REACTIONS),
    ],
    align=True,
)


def compile_rules(setup: Setup, *, shortcuts: bool = True) -> Record:
    """`shortcuts=False` interprets every cycle, with the same results."""
    config = setup.config
    rules: Record = np.zeros(1, RULES)[0]
    for name in _NUMBERS:
        rules[name] = getattr(config, name)
    rules["shortcuts"] = shortcuts
    rules["shortest_genome"] = max(MIN_GENOME, config.MIN_GENOME_SIZE)
    rules["longest_genome"] = min(MAX_GENOME, config.MAX_GENOME_SIZE or MAX_GENOME)
    for probability in (config.COPY_MUT_PROB, config.COPY_INS_PROB, config.COPY_DEL_PROB):
        rules["any_copy_mutation"] += (1 - rules["any_copy_mutation"]) * probability

    instructions = setup.instruction_set.instructions
    count = rules["instruction_count"] = len(instructions)
    opcodes = [INSTRUCTIONS.index(instruction.name) for instruction in instructions]
    rules["opcodes"][:count] = opcodes
    bounds = np.cumsum([instruction.redundancy for instruction in instructions])
    rules["letter_bounds"][1 : count + 1] = bounds / bounds[-1]
    complements = [(opcode + 1) % NOPS for opcode in opcodes[:NOPS]]
    rules["sought_complements"] = [opcodes.index(opcode) for opcode in complements]
    # Avida's if-label compares with the letters copied, as if the nops were always in order.
    rules["copied_complements"] = complements

    tasks = setup.tasks
    entries = sorted(
        (table, reaction.task, number)
        for number, reaction in enumerate(setup.reactions)
        for table in TASKS[reaction.task].truth_tables
    )
    rules["first_entry"] = np.searchsorted([table for table, *_ in entries], np.arange(257))
    rules["entry_reactions"][: len(entries)] = [number for *_, number in entries]
    for number, reaction in enumerate(setup.reactions):
        rules["reaction_tasks"][number] = tasks.index(reaction.task)
        rules["max_counts"][number] = reaction.max_count
        rules["bonus_factors"][number] = reaction.factor
        rules["bonus_addends"][number] = reaction.addend
    return rules
