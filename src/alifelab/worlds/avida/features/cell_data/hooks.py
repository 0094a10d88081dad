"""The cell data of one population."""

import numpy as np

from alifelab.core.checkpoint import Saved
from alifelab.core.kernels import Array
from alifelab.core.world import Row
from alifelab.worlds.avida.access import finder
from alifelab.worlds.avida.features.cell_data import FOR_LIFE, feature, marking
from alifelab.worlds.avida.hardware.lifecycle import PARENT_RESTARTS
from alifelab.worlds.avida.model.registry import Unit
from alifelab.worlds.avida.population.cell_marks import MARK, CellData
from alifelab.worlds.avida.population.hooks import CONCEIVED, RESET
from alifelab.worlds.avida.population.parts import Part, Place
from alifelab.worlds.avida.population.population import Population
from alifelab.worlds.avida.population.state import NONE, State


class Marks(Part):
    own: CellData

    def __init__(self, population: Population, feature: Unit) -> None:
        super().__init__(population, feature)
        config = population.setup.config
        marks = np.full(config.cells, np.array((0, NONE, NONE, NONE), MARK))
        self.own = CellData(settings=self.settings, marks=marks)
        # What AssignRandomCellData has handed out in each deme.
        self.assigned: list[set[int]] = [set() for _ in range(config.demes)]

    def replace(self, cells: Array, values: Array | int) -> None:
        marks = self.own.marks
        marks["data"][cells], marks["author"][cells] = values, NONE
        marks["update"][cells] = self.population.clock["update"]
        if "opinions" in self.population.parts:
            traits, occupied = self.population.traits, self.population.state.occupied
            claimed = cells[occupied[cells] & (traits["has_opinion"][cells] != 0)]
            marks["territory"][claimed] = traits["opinion"][claimed]

    def records(self) -> Row:
        return {"marked_cells": int(np.count_nonzero(self.own.marks["data"]))}

    def store(self, new_slots: Array) -> dict[str, Array]:
        pairs = [(deme, each) for deme, own in enumerate(self.assigned) for each in sorted(own)]
        assigned = np.array(pairs, np.int64).reshape(-1, 2)
        marks = {f"cell_marks.{name}": self.own.marks[name] for name in MARK.names or ()}
        return marks | {"cell_data_assigned": assigned}

    def restore(self, saved: Saved) -> None:
        if "cell_data_assigned" not in saved:
            return
        limits = {"data": (-(2**31), 2**31 - 1)}
        saved.fill_records("cell_marks", self.own.marks, slice(None), limits)
        pairs = saved.take("cell_data_assigned", "i8", (None, 2), limits["data"])
        saved.require_within(pairs[:, 0], 0, len(self.assigned) - 1, "cell_data_assigned")
        for deme, value in pairs.tolist():
            self.assigned[deme].add(value)


feature.part = Marks


_collector = finder(marking.name)


@marking.hook(CONCEIVED)
def forget_at_divide(state: State, _: Place, cell: int) -> None:
    if state.rules.DIVIDE_METHOD == PARENT_RESTARTS:
        _collector(state, cell).traits.has_collected_data &= FOR_LIFE


@marking.hook(RESET)
def forget_at_reset(state: State, _: Place, cell: int) -> None:
    _collector(state, cell).traits.has_collected_data &= FOR_LIFE
