"""The logic tasks, as truth tables over the three latest inputs."""

from collections.abc import Callable
from itertools import permutations
from typing import NamedTuple


class Task(NamedTuple):
    title: str  # As in the headers of data files.
    truth_tables: frozenset[int]


def _logic(title: str, function: Callable[[int, int], int]) -> Task:
    """Any two of the inputs may be the operands."""
    columns = (0b10101010, 0b11001100, 0b11110000)
    return Task(title, frozenset(function(a, b) & 255 for a, b in permutations(columns, 2)))


TASKS = {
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
