"""The columns that analyze mode loads and details, with Avida's legends and initial values."""

from collections.abc import Callable
from typing import Any, NamedTuple

from alifelab.core.errors import AlifelabError, hint
from alifelab.worlds.avida.environment.tasks import TASKS
from alifelab.worlds.avida.formats.lines import whole
from alifelab.worlds.avida.formats.tables import Value
from alifelab.worlds.avida.setup import Setup

Genotype = dict[str, Any]


class Stored(NamedTuple):
    legend: str
    initial: Value  # Its type is the column's.


STORED = {
    "name": Stored("Genotype Name", ""),
    "viable": Stored("Is Viable (0/1)", 0),
    "id": Stored("Genotype ID", -1),
    "parent_id": Stored("Parent ID", -1),
    "num_cpus": Stored("Number of CPUs", 0),
    "total_cpus": Stored("Total CPUs Ever", 0),
    "length": Stored("Genome Length", 0),
    "copy_length": Stored("Copied Length", 0),
    "exe_length": Stored("Executed Length", 0),
    "merit": Stored("Merit", 0.0),
    "gest_time": Stored("Gestation Time", 2**31 - 1),
    "fitness": Stored("Fitness", 0.0),
    "update_born": Stored("Update Born", 0),
    "update_dead": Stored("Update Dead", 0),
    "depth": Stored("Tree Depth", 0),
    "cells": Stored("Cells", ""),
    "gest_offset": Stored("Gest Offsets", ""),
    "sequence": Stored("Genome Sequence", ""),
}
# Other names for the same values. Avida really does treat gen_born as update_born.
SYNONYMS = {
    "num_units": "num_cpus",
    "total_units": "total_cpus",
    "gen_born": "update_born",
    "update_deactivated": "update_dead",
}


class Column(NamedTuple):
    name: str
    legend: str
    value: Callable[[Genotype], Value]


def find_column(request: str, setup: Setup) -> Column:
    """`request` is a column's name, `task.N` or `task.N:binary`."""
    name = SYNONYMS.get(request, request)
    if name in STORED:
        return Column(request, STORED[name].legend, lambda genotype: genotype[name])
    if name == "hw_type":
        return Column(name, "HW Type", lambda _: 0)
    if name == "inst_set":
        return Column(name, "Instset", lambda _: setup.instruction_set.name)
    if not name.startswith("task."):
        raise AlifelabError(f"the column {name} is not supported{hint(name, STORED)}")
    task = whole(name.removeprefix("task.").removesuffix(":binary"), "task")
    tasks = setup.tasks
    if not 0 <= task < len(tasks):
        raise AlifelabError(f"there is no {name}: the environment has {len(tasks)} tasks")
    most = 1 if name.endswith(":binary") else 2**31
    return Column(
        "task", TASKS[tasks[task]].title, lambda genotype: min(genotype["tasks"][task], most)
    )
