"""A feature's part of one population: its state, and what Python does with it."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from alifelab.core.checkpoint import Saved
from alifelab.core.kernels import Array, Record
from alifelab.core.output import OutputFolder
from alifelab.core.structs import Struct, record
from alifelab.core.world import Row
from alifelab.worlds.avida.model.assembly import PLACE
from alifelab.worlds.avida.model.registry import Unit
from alifelab.worlds.avida.model.setup import Setup

if TYPE_CHECKING:
    from alifelab.worlds.avida.population.population import Population


class Place(Struct):
    """What a feature's hooks are given, unless its part has a struct of its own."""

    at: Record = record(PLACE)


class Part:
    own: Struct
    stores_slots = False  # Whether `store` names any genotype's slot.

    def __init__(self, population: "Population", feature: Unit) -> None:
        self.population, self.feature = population, feature
        self.settings = feature.settings_record(population.setup.config)
        self.own = Place(at=np.array([population.assembly.places[feature.name]], PLACE)[0])

    @classmethod
    def within(cls, population: "Population") -> Self | None:
        return next((part for part in population.parts.values() if isinstance(part, cls)), None)

    @classmethod
    def of(cls, population: "Population") -> Self:
        """For code that only runs where the feature is used."""
        part = cls.within(population)
        assert part is not None
        return part

    def adopt(self, setup: Setup) -> None:
        """Take up changed settings."""
        for name in self.settings.dtype.names:
            self.settings[name] = getattr(setup.config, name)

    def restock(self) -> None:
        """ChangeEnvironment has set every resource up again."""

    def note_change(self) -> None:
        """An action or a new setting may have changed anything, such as a resource."""

    def serve(self) -> None:
        """Do what a hook has asked for through `state.wants_python`, within an update."""

    def write_log(self, data: OutputFolder | None, stamp: str) -> None:
        """Write, or else forget, the lines that its hooks have noted since this was last called."""

    def note_injection(self, arrivals: Array, sequences: list[str], slots: Array) -> None:
        """An action has injected these in turn. Each `founder` indexes the other two."""

    def take_in(self, cells: Array, columns: Mapping[str, Array]) -> None:
        """Those who have just arrived here have these further columns of a .spop file."""

    def injected_at(self, cells: Array) -> Array:
        """Give the cells that organisms injected at these are to have instead."""
        return cells

    def note_swaps(self, pairs: list[list[int]]) -> None:
        """An action is about to exchange these cells' organisms, in this order."""

    def rearrange(self, cells: Array, sources: Array) -> None:
        """These cells now have the organisms, or the emptiness, that their sources had."""

    def mean_generation(self) -> float:
        """Give that of its own units, where they have germlines."""
        return 0.0

    def store(self, new_slots: Array) -> dict[str, Array]:
        """Give its arrays for a checkpoint, in which genotypes have these new slots."""
        return {}

    def restore(self, saved: Saved) -> None:
        """Take them back, once the rest is in place, and check all that a kernel relies on."""

    def snapshot(self) -> Any:
        """Give a copy of what its reports need from the update's end."""

    def guests(self) -> tuple[Array, Array]:
        """Give the cells and genotypes of any that live within other organisms."""
        return np.zeros(0, int), np.zeros(0, int)

    def row(self) -> Row:
        """Give its columns among the world's statistics."""
        return {}

    def records(self) -> Row:
        """Give its further columns, which a world from checkpoint format 1 goes without."""
        return {}

    def columns(self, cells: Array) -> dict[str, Any]:
        """Give what it knows of each of these organisms."""
        return {}

    def ground(self) -> Array | None:
        """Give the colours of the cells, under any organisms."""
        return None

    def table(self) -> list[Any]:
        """Give a row for each of its own units, such as demes."""
        return []

    def mutation_rates(self) -> dict[str, float]:
        return {}
