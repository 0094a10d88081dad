"""A whole Avida experiment, with every file that it names already read."""

from collections.abc import Sequence
from pathlib import PurePath
from typing import Annotated, Self

from pydantic import Field, model_validator

from alifelab.core.errors import AlifelabError
from alifelab.core.output import check_inside
from alifelab.core.run import OWN_FILES
from alifelab.core.settings import FIXED, WorldSettings
from alifelab.worlds.avida.events import (
    Action,
    Event,
    Inject,
    LoadPopulation,
    Print,
    SavedGenotype,
    SavePopulation,
)
from alifelab.worlds.avida.formats.lines import blame
from alifelab.worlds.avida.setup import Setup


class Experiment(Setup, WorldSettings):
    events: Annotated[tuple[Event, ...], FIXED] = Field((), description="As in events.cfg")

    @model_validator(mode="after")
    def _actions_fit(self) -> Self:
        for event in self.events:
            check_action(event.action, self)
        return self


def check_action(action: Action, setup: Setup) -> None:
    """Refuse an action whose genomes, cells or files do not belong in this world."""
    if isinstance(action, Inject):
        setup.instruction_set.check(action.sequence)
        end = setup.config.cells if action.cell_end is None else action.cell_end
        if end <= action.cell_start:
            raise AlifelabError(f"there are no cells from {action.cell_start} to before {end}")
        _check_cells([action.cell_start, end - 1], setup)
    elif isinstance(action, SavePopulation):
        check_inside(f"{action.name}-N.spop")
    elif isinstance(action, Print) and check_inside(action.file) in OWN_FILES:
        raise AlifelabError(f"the name {action.file} is taken by a file that every run writes")
    elif isinstance(action, LoadPopulation) and action.genotypes is not None:
        with blame(PurePath(action.file).name):
            check_population(action.genotypes, action.cell_offset, setup)


def check_population(genotypes: Sequence[SavedGenotype], cell_offset: int, setup: Setup) -> None:
    for genotype in genotypes:
        setup.instruction_set.check(genotype.sequence)
    cells = [cell + cell_offset for genotype in genotypes for cell in genotype.cells]
    _check_cells(cells, setup)
    if len(set(cells)) < len(cells):
        raise AlifelabError("the population has two organisms in one cell")


def _check_cells(cells: list[int], setup: Setup) -> None:
    config = setup.config
    for cell in (min(cells, default=0), max(cells, default=0)):
        if not 0 <= cell < config.cells:
            raise AlifelabError(
                f"there is no cell {cell} in a world of {config.WORLD_X} x {config.WORLD_Y}"
            )
