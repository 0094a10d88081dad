"""The tasks. A logic task is a set of truth tables over the three latest inputs."""

import string
from collections.abc import Callable
from itertools import permutations
from typing import NamedTuple

from alifelab.worlds.avida.environment import optimizing  # noqa: F401 - It declares a task.
from alifelab.worlds.avida.environment.arithmetic import FORMULAS
from alifelab.worlds.avida.environment.graded import GRADINGS, Grading
from alifelab.worlds.avida.model.registry import Registry

_COLUMNS = (0b10101010, 0b11001100, 0b11110000)  # The three inputs' own truth tables.
NOT_LOGIC = 256  # In place of a truth table.
# How a task can depend on resources: on the level of pheromone, or by consuming the richest.
BELOW_LEVEL, ABOVE_LEVEL, OF_RICHEST = 1, 2, 3
PHEROMONE, PHEROMONE_LEVEL = "pheromone", 100


class Task(NamedTuple):
    title: str  # As in the headers of data files.
    truth_tables: frozenset[int] = frozenset()
    formula: int = -1  # Its place in FORMULAS.
    address: int = 0  # Of a plug-in's compiled function.
    grading: Grading | None = None  # If it takes arguments.
    dependence: int = 0
    feature: str = ""
    judge: Callable[[], int] | None = None  # Gives the address of that feature's code for it.
    variant: int = 0
    is_private: bool = False  # That code reads nothing but the CPU, and so need not wait.
    # It is all or nothing, by traits that only the organism's own shared instructions set.
    only_reads_own: bool = False


def task_name(key: str) -> str:
    """A task with arguments is a new one in each reaction, and is known as TASK:REACTION."""
    return key.partition(":")[0]


class _Tasks(Registry[str, Task]):
    def __getitem__(self, key: str) -> Task:
        return super().__getitem__(task_name(key))

    def __contains__(self, key: object) -> bool:
        return key in self.known or key in self._whole()


def _logic(title: str, function: Callable[[int, int], int]) -> Task:
    """Any two of the inputs may be the operands."""
    return Task(title, frozenset(function(a, b) & 255 for a, b in permutations(_COLUMNS, 2)))


_SIMPLE = {
    "not": _logic("Not", lambda a, b: ~a),
    "nand": _logic("Nand", lambda a, b: ~(a & b)),
    "and": _logic("And", lambda a, b: a & b),
    "orn": _logic("OrNot", lambda a, b: a | ~b),
    "or": _logic("Or", lambda a, b: a | b),
    "andn": _logic("AndNot", lambda a, b: a & ~b),
    "nor": _logic("Nor", lambda a, b: ~(a | b)),
    "xor": _logic("Xor", lambda a, b: a ^ b),
    "equ": _logic("Equals", lambda a, b: ~(a ^ b)),
}
# What Avida's headers add to the titles of the first three-input tasks.
_REMARKS = (
    *(f"(A+B+C {total})" for total in ("== 0", "== 1", "<= 1", "== 2", "== 0,2", "== 1,2", "<= 2")),
    "(A+B+C == 3)", "(A+B+C == 0,3)", "(A+B+C == 1,3) XOR", "(A+B+C != 2)", "(A+B+C >= 2)",
    "(A+B+C != 1)", "(A+B+C != 0)", "(A & ~B & ~C) [3]", "(A^B & ~C)  [3]", "(A==B & ~C) [3]",
    "(A & B & ~C) [3]",
)  # fmt: skip


def _three_input_tasks() -> dict[str, Task]:
    """The 68 functions that need all three inputs, whatever their order; most symmetric first."""
    orders = [
        [sum((column >> row & 1) << bit for bit, column in enumerate(order)) for row in range(8)]
        for order in permutations(_COLUMNS)
    ]
    simpler = {0, 255, *_COLUMNS}.union(*(task.truth_tables for task in _SIMPLE.values()))
    families = {
        frozenset(
            sum((table >> source & 1) << row for row, source in enumerate(order))
            for order in orders
        )
        for table in set(range(256)) - simpler
    }
    tasks = {}
    for number, family in enumerate(
        sorted(families, key=lambda family: (len(family), min(family)))
    ):
        code = "3" + string.ascii_uppercase[number // 26] + string.ascii_uppercase[number % 26]
        tasks[f"logic_{code}"] = Task(
            " ".join(["Logic", code, *_REMARKS[number : number + 1]]), family
        )
    return tasks


TASKS = _Tasks("features/*/tasks*")
TASKS.known |= {
    **_SIMPLE,
    **_three_input_tasks(),
    **{
        name: Task(entry.title, formula=number)
        for number, (name, entry) in enumerate(FORMULAS.items())
    },
    **{name: Task(grading.title, grading=grading) for name, grading in GRADINGS.items()},
    "dontcare": Task("DontCare", frozenset(range(NOT_LOGIC + 1))),
    **{
        name: _SIMPLE[name.partition("-")[0]]._replace(title=title, dependence=dependence)
        for name, title, dependence in (
            ("nand-resourceDependent", "Nand-resourceDependent", BELOW_LEVEL),
            ("nor-resourceDependent", "Nor-resourceDependent", ABOVE_LEVEL),
            ("xor-max", "Xor-max", OF_RICHEST),
        )
    },
}
# A duplicate is counted apart from its original.
TASKS.known |= {
    f"{name}_dup": TASKS[name]._replace(title=f"{TASKS[name].title}_dup")
    for name in [*_SIMPLE, "echo"]
}
