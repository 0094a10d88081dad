"""Statistics of an Avida world that cost too much to be in every run, and that a study can name."""

import re
from collections.abc import Sequence
from typing import Any

from alifelab.core.errors import AlifelabError, hint
from alifelab.core.settings import WorldSettings

MEASURES = "measures.csv"
_LINEAGE = re.compile(r"lineage_(-?[0-9]{1,10})")
_OF_DOMINANT = ("fitness", "merit", "gest_time", "length")


def check_measures(names: Sequence[str], settings: WorldSettings) -> None:
    tasks = getattr(settings, "tasks", None)
    if names and tasks is None:
        raise AlifelabError("only Avida worlds have measures")
    known = [f"dominant_{name}" for name in (*_OF_DOMINANT, *(f"task_{t}" for t in tasks or ()))]
    for name in names:
        if name not in known and not _LINEAGE.fullmatch(name):
            raise AlifelabError(f"there is no measure {name}{hint(name, [*known, 'lineage_0'])}")


def has_curves(names: Sequence[str]) -> bool:
    """Whether any is taken at every row, and not only at the end."""
    return any(map(_LINEAGE.fullmatch, names))


def measured_row(names: Sequence[str], world: Any, *, last: bool) -> str:
    """Return a line of CSV. Once nothing lives, every measure is 0."""
    alive = world.row()["organisms"] > 0
    values: dict[str, float] = dict.fromkeys(names, 0.0) if not alive else {}
    if alive and has_curves(names):
        labels = world.population()["lineage_label"]
        for match in filter(None, map(_LINEAGE.fullmatch, names)):
            values[match[0]] = (labels.to_numpy() == int(match[1])).mean()
    if alive and last and len(values) < len(names):
        from alifelab.worlds.avida.genome import evaluate

        trial = evaluate(world.dominant(), world.settings).row(0, named=True)
        values |= {f"dominant_{name}": value for name, value in trial.items()}
    fields = [repr(float(values[name])) if name in values else "" for name in names]
    return ",".join([str(world.steps), *fields]) + "\n"
