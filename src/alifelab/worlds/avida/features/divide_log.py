"""PrintReproData: a line for each later divide of the organisms that are alive at the event."""

from typing import TYPE_CHECKING

import numpy as np

from alifelab.core.kernels import Array, Record
from alifelab.core.machine import record_in
from alifelab.core.output import OutputFolder
from alifelab.core.structs import Struct, array, record
from alifelab.worlds.avida.actions.reading import positional
from alifelab.worlds.avida.feature import Feature
from alifelab.worlds.avida.formats.tables import header
from alifelab.worlds.avida.hardware.lifecycle import PARENT_RESTARTS
from alifelab.worlds.avida.hardware.turn_notes import EXECUTIONS, turn_notes
from alifelab.worlds.avida.model.assembly import PLACE, number_of
from alifelab.worlds.avida.model.cpu import age_of
from alifelab.worlds.avida.model.registry import Unit
from alifelab.worlds.avida.population.hooks import DIVIDING
from alifelab.worlds.avida.population.parts import Part
from alifelab.worlds.avida.population.state import NONE, UNDER_WAY, State
from alifelab.worlds.avida.reports.printing import column_rows, declare_report

if TYPE_CHECKING:
    from alifelab.worlds.avida.population.population import Population

_FILE, _ROOM = "repro_data.dat", 1024
_NOTES = (
    "ReproUpdate", "GenotypeID", "OrgID", "Age (updates)", "TimeUsed (cycles)",
    "NumExecutions (attempted executions)", "ReactionCounts",
)  # fmt: skip
_REACTIONS = len(_NOTES) - 1  # The column at which their counts begin.


class Lines(Struct):
    at: Record = record(PLACE)
    rows: Array = array("i8", 2)
    used: Array = array("i8")


class DivideLog(Part):
    """It is written out whenever the run pauses, so a checkpoint has no lines to keep."""

    own: Lines

    def __init__(self, population: "Population", feature: Unit) -> None:
        super().__init__(population, feature)
        rows = np.zeros((_ROOM, _REACTIONS + len(population.setup.reactions)), np.int64)
        self.own, self._texts = (
            Lines(at=self.own.at, rows=rows, used=np.zeros(1, np.int64)),
            list[str](),
        )

    def serve(self) -> None:
        if len(rows := self.own.rows[: self.own.used[0]]):
            counts = [",".join(map(str, each)) for each in rows[:, _REACTIONS:].tolist()]
            self._texts.append(column_rows(*rows.T[:_REACTIONS], counts, end="\n"))
            self.own.used[0] = 0

    def write_log(self, data: OutputFolder | None, stamp: str) -> None:
        self.serve()
        if data and self._texts:
            heading = header("Org Data up to First Reproduction", stamp, [], _NOTES) + "\n"
            data.append(_FILE, heading, "".join(self._texts))
        self._texts.clear()


feature = Feature("divide_log", part=DivideLog)
feature.trait("logged_id", NONE)
# Avida counts executions only on a CPU that it can follow.
counting = Feature(
    "executions",
    is_used=lambda setup: feature.name in setup.needs and setup.hardware.followers,
    notes=turn_notes,
)
_COUNTING = number_of(counting.name)
_TRAITS = feature.traits_type


@feature.hook(DIVIDING)
def note_divide(state: State, own: Lines, cell: int) -> None:
    traits, rules = record_in(state.traits[cell], own.at.traits, _TRAITS), state.rules
    if traits.logged_id == NONE or own.used[0] == len(own.rows):
        return
    parent, row = state.organisms[cell], own.rows[own.used[0]]
    row[0], row[1] = state.clock.update, state.genebank.genotypes[parent.genotype].id
    row[2], row[3] = traits.logged_id, state.clock.tick - parent.born
    row[4] = age_of(state.cpus[cell])
    counts, is_counted = state.counts[cell, UNDER_WAY], rules.feature_places[_COUNTING].is_used
    row[5] = counts[len(counts) + rules.notes.turns + EXECUTIONS] if is_counted else 0
    for reaction in range(rules.reaction_count):
        row[_REACTIONS + reaction] = counts[rules.task_count + reaction]
    own.used[0] += 1
    state.wants_python[0] |= 2 * own.used[0] >= len(own.rows)
    if rules.DIVIDE_METHOD == PARENT_RESTARTS and rules.RESET_INPUTS_ON_DIVIDE:
        traits.logged_id = NONE  # Avida takes such a parent for a new organism.


def _follow_all(population: "Population") -> None:
    population.traits["logged_id"][:] = population.traits["organism_id"]


declare_report(
    "divide_log", "PrintReproData", _FILE, lambda *_: None,
    "a line for each later divide of the organisms that are alive at the event, with its age and "
    "reactions. Takes no arguments",
    needs=[feature.name, "locations"], afterwards=_follow_all,
    options=lambda words, _: positional(words),
)  # fmt: skip
