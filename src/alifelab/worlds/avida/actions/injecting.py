"""Injecting organisms."""

import itertools
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from pydantic import Field

from alifelab.core.kernels import Array
from alifelab.worlds.avida.actions.reading import (
    Kind,
    Reading,
    action_named,
    cell_range,
    check_span,
    declare_action,
    first_word,
    positional,
)
from alifelab.worlds.avida.formats.lines import options, real, whole
from alifelab.worlds.avida.model.ancestors import Ancestor, ancestor_cells
from alifelab.worlds.avida.model.config import Config
from alifelab.worlds.avida.model.events import Action, Label, Letters
from alifelab.worlds.avida.model.setup import Setup
from alifelab.worlds.avida.population.arrivals import ARRIVAL, tested_founders
from alifelab.worlds.avida.population.population import Population
from alifelab.worlds.avida.population.state import INJECTED
from alifelab.worlds.avida.reports.view import View

if TYPE_CHECKING:
    from alifelab.worlds.avida.simulation import Simulation

EXTRAS: dict[str, Kind] = {"merit": real, "lineage_label": whole, "neutral_metric": real}


class Injection(Action):
    sequence: Letters
    cell_start: int = Field(0, ge=0)
    cell_end: int | None = Field(None, description="Exclusive; None is the end of the world")
    fits_world: bool = Field(False, description="Whether a world too small for them gets others")

    def span(self, config: Config) -> tuple[int, int]:
        start, end = self.cell_start, config.cells if self.cell_end is None else self.cell_end
        if not self.fits_world:
            return start, end
        if start >= config.cells:
            middle = config.WORLD_Y // 2 * config.WORLD_X + config.WORLD_X // 2
            start, end = middle, middle + end - start
        return start, min(end, config.cells)

    def check(self, setup: Setup) -> None:
        setup.instruction_set.check(self.sequence)
        check_span(*self.span(setup.config), setup)


class Newcomers(Action):
    """What every injection gives its organisms."""

    kind: str = Field(default_factory=str)
    merit: float = Field(-1, description="If not above 0, the test CPU's")
    lineage_label: Label = 0
    neutral_metric: float = 0


def inject(
    population: Population, sequences: Sequence[str], cells: Array, traits: Newcomers,
    source: int = INJECTED, **columns: int,
) -> None:  # fmt: skip
    """There is a sequence for each cell, or one for all. `columns` are as in a .spop file."""
    if not len(cells):
        return
    for part in population.parts.values():
        cells = part.injected_at(cells)
    members: dict[str, list[int]] = {}
    for index, sequence in enumerate(sequences):
        members.setdefault(sequence, []).append(index)
    groups: list[Any] = list(members.values()) if len(sequences) > 1 else [slice(None)]
    checked = [population.setup.instruction_set.check(sequence) for sequence in members]
    trials = population.try_out(checked, population.generator())
    founders, arrivals = tested_founders(trials), np.zeros(len(cells), ARRIVAL)
    founders["source"], arrivals["cell"] = source, cells
    for name in EXTRAS:
        arrivals[name] = getattr(traits, name)
    for number, group in enumerate(groups):
        arrivals["founder"][group] = number
    given = {name: np.full(len(cells), value) for name, value in columns.items()}
    population.admit(list(members), founders, arrivals, given)
    for part in population.parts.values():
        part.note_injection(arrivals, list(members), founders["slot"])


def place_ancestors(population: Population, ancestors: Sequence[Ancestor]) -> None:
    config, label_of = population.setup.config, population.setup.ancestor_labels
    cells = ancestor_cells(ancestors, config.WORLD_X, config.WORLD_Y)
    placed = zip(ancestors, cells, strict=True)
    for name, alike in itertools.groupby(placed, lambda pair: pair[0].name):
        sequences, own = zip(*((each.sequence, cell) for each, cell in alike), strict=True)
        inject(population, sequences, np.array(own), Newcomers(lineage_label=label_of[name]))


class Inject(Injection, Newcomers):
    kind: Literal["inject"] = "inject"
    cell_step: int = Field(1, ge=1, lt=2**62)
    realigns_events: bool = False

    def perform(self, run: "Simulation", view: View) -> None:
        self.put_in(run.population)
        run.realign |= self.realigns_events

    def put_in(self, population: Population) -> None:
        cells = np.arange(*self.span(population.setup.config), self.cell_step)
        inject(population, [self.sequence], cells, self)


@action_named(
    "Inject",
    "Puts an organism from a file in one cell. Takes `file [cell merit lineage_label "
    "neutral_metric]`. A merit that is not above 0 is taken from the test CPU",
)
def _inject(words: list[str], reading: Reading) -> Inject:
    given = positional(words[1:], cell=whole, **EXTRAS)
    cell = max(given.pop("cell", 0), 0)
    return Inject(sequence=reading.organism(words), cell_start=cell, cell_end=cell + 1, **given)


@action_named(
    "InjectAll",
    "Puts an organism from a file in every cell. Takes `filename=FILE:merit=M`. It also "
    "takes `file [merit]`, with which Avida 2.14 injects nothing",
)
def _inject_all(words: list[str], reading: Reading) -> Inject:
    if not words or "=" not in words[0]:  # The form that Avida documents, and once took.
        return Inject(sequence=reading.organism(words), **positional(words[1:], **EXTRAS))
    given = options(" ".join(words), "InjectAll", ("filename", "instset", *EXTRAS))
    reading.setup.instruction_set.member(given.pop("instset", ""))
    sequence = reading.organism(given.pop("filename", "").split())
    extras: dict[str, Any] = {key: EXTRAS[key](given[key], key) for key in given}
    return Inject(sequence=sequence, **extras)


def inject_range(sequence: str, words: list[str]) -> Inject:
    return Inject(sequence=sequence, realigns_events=True, **cell_range(words, **EXTRAS))


declare_action(
    "InjectRange",
    "Puts an organism from a file in a range of cells. Takes `file [start end merit "
    "lineage_label neutral_metric]`",
    lambda words, reading: inject_range(reading.organism(words), words[1:]),
)
declare_action(
    "InjectSequence",
    "Puts a genome, given as letters, in a range of cells. Takes `letters [start end merit "
    "lineage_label neutral_metric]`",
    lambda words, _: inject_range(first_word(words, "a genome"), words[1:]),
)
