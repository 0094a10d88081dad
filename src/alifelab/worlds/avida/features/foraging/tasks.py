"""Tasks that count only for organisms with one forage target."""

import numpy as np

from alifelab.core.kernels import Array, Record, widen
from alifelab.worlds.avida.access import Organism
from alifelab.worlds.avida.environment.tasks import NOT_LOGIC, TASKS
from alifelab.worlds.avida.environment.triggering import avidas_table
from alifelab.worlds.avida.features.foraging import feature
from alifelab.worlds.avida.model.cpu import INPUTS
from alifelab.worlds.avida.population.foragers import FIRST_TARGET_TASK

_LOGIC = "nand", "and", "orn", "or", "andn", "nor", "xor", "equ"
_ANYTHING, _ECHO = len(_LOGIC), len(_LOGIC) + 1
_DOES = np.array([[n in TASKS[name].truth_tables for n in range(NOT_LOGIC + 1)] for name in _LOGIC])


def eat(task: Record, outputs: Array, me: Organism) -> float:
    kind, attempt = task.variant - FIRST_TARGET_TASK, me.rules.attempt
    if me.traits.forage_target != task.wholes[0]:
        return 0.0
    is_done = kind == _ANYTHING
    for index in range(attempt.held * (kind == _ECHO)):
        is_done |= attempt.latest[index] == outputs[0]
    if kind < len(_LOGIC):
        latest = attempt.latest[0], attempt.latest[1], attempt.latest[2]
        table = avidas_table(me.rules, widen(outputs[0]), latest, min(attempt.held, INPUTS))
        is_done = _DOES[kind, table]
    return 1.0 * is_done


for _kind, _name in enumerate([*_LOGIC, "", "echo"]):
    feature.task(
        f"eat-target-{_name}".removesuffix("-"), f"ConsumeTarget{_name.title()}", {"target_id": 1},
        FIRST_TARGET_TASK + _kind, is_private=True,
    )(eat)  # fmt: skip
