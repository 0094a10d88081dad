"""What the demes' reports share. Their labels, and columns that never change here, are Avida's."""

from collections.abc import Callable, Iterable
from typing import Any

from alifelab.core.kernels import Array
from alifelab.worlds.avida.actions.reading import positional
from alifelab.worlds.avida.features.demes.part import Demes
from alifelab.worlds.avida.model.setup import Setup
from alifelab.worlds.avida.population.population import Population
from alifelab.worlds.avida.population.state import LAST_GESTATION, NONE
from alifelab.worlds.avida.reports.printing import Write, as_table, declare_report
from alifelab.worlds.avida.reports.view import Table, View


def declare(
    key: str, action: str, file: str, content: Table | Write, holds: str, *,
    needs: Iterable[str] = ("demes",), **more: Any,
) -> None:  # fmt: skip
    """As `declare_report`."""
    write = as_table(content) if isinstance(content, Table) else content
    declare_report(key, action, file, write, holds, needs=needs, **more)


def no_arguments(words: list[str], _: Setup) -> dict[str, Any]:
    """The `options` of a report that takes not even a file's name."""
    return positional(words)


def zeroing(counts: Callable[[Demes], Array]) -> Callable[[Population], object]:
    """The `afterwards` of a report that covers the time since it was last due."""
    return lambda population: counts(Demes.of(population)).fill(0)


def demes_of(view: View) -> Demes:
    return Demes.of(view.population)


def last_counts(population: Population) -> Array:
    """Return int[demes, cells, columns], with zeros for empty cells."""
    state, config = population.state, population.setup.config
    counts = state.counts[:, LAST_GESTATION] * (state.organisms["genotype"] != NONE)[:, None]
    return counts.reshape(config.demes, config.deme_size, state.counts.shape[2])
