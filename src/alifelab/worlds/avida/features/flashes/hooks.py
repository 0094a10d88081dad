"""The record of flashes, and forgetting them when a CPU is reset."""

from typing import TYPE_CHECKING

from alifelab.core.checkpoint import Saved
from alifelab.core.kernels import Array
from alifelab.core.structs import Struct
from alifelab.core.world import Row
from alifelab.worlds.avida.access import finder
from alifelab.worlds.avida.features.flashes import feature
from alifelab.worlds.avida.hardware.lifecycle import PARENT_RESTARTS
from alifelab.worlds.avida.model.registry import Unit
from alifelab.worlds.avida.population.hooks import DIVIDING, RESET, UPDATE_BEGINS
from alifelab.worlds.avida.population.journal import Journal, Page
from alifelab.worlds.avida.population.parts import Part
from alifelab.worlds.avida.population.state import State

if TYPE_CHECKING:
    from alifelab.worlds.avida.population.population import Population

# A line of each is an update, a deme and a cell within it. The early ones are for competitions.
FLASH_LOG, EARLY_LOG = "log_of_flashes", "log_of_early_flashes"
_find = finder("flashes")


class Pages(Struct):
    every: Page
    early: Page


class Flashes(Part):
    own: Pages

    def __init__(self, population: "Population", feature: Unit) -> None:
        super().__init__(population, feature)
        needs = population.setup.needs
        self.every, self.early = (Journal(n, 3, is_kept=n in needs) for n in (FLASH_LOG, EARLY_LOG))
        self.own = Pages(every=self.every.page, early=self.early.page)

    def serve(self) -> None:
        self.every.collect()
        self.early.collect()

    def row(self) -> Row:
        return {"flashes": int(self.population.tallies["flashes"][0])}

    def store(self, new_slots: Array) -> dict[str, Array]:
        return self.every.store() | self.early.store()

    def restore(self, saved: Saved) -> None:
        self.every.restore(saved)
        self.early.restore(saved)


feature.part = Flashes


@feature.hook(UPDATE_BEGINS)
def count_afresh(state: State, own: Pages, cell: int) -> None:
    _find(state, cell).tallies.flashes = 0


@feature.hook(DIVIDING)
def forget_at_divide(state: State, own: Pages, cell: int) -> None:
    _find(state, cell).traits.has_seen_flash &= state.rules.DIVIDE_METHOD != PARENT_RESTARTS


@feature.hook(RESET)
def forget_at_reset(state: State, own: Pages, cell: int) -> None:
    _find(state, cell).traits.has_seen_flash = 0
