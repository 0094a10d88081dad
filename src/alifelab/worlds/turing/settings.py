"""The settings of a Turing machine, and of a plane of turmites."""

import re
from typing import Annotated, Literal, Self

from pydantic import Field, field_validator, model_validator

from alifelab.core.settings import FIXED, Settings, WorldSettings
from alifelab.worlds.turing.notation import machine_program, turmite_program

MAX_CELLS = 10**9
MAX_TURMITES = 100_000
MAX_START = 10**9

StepLimit = Annotated[int, Field(ge=0, le=10**18)]
Coordinate = Annotated[int, Field(ge=-MAX_START, le=MAX_START)]
_STEP_LIMIT = "Where a run stops if it has not halted, unless it is given a number of steps"


def tape_runs(text: str) -> list[tuple[int, int]]:
    """Return each run's colour and length."""
    text = text.strip().upper()
    text += "X" if text.isdigit() else ""
    if not re.fullmatch(r"(?:\d{0,12}\s*+[BX]\s*+)*+", text):
        raise ValueError("it should be a number of marks, or B and X with counts, such as 3X B XX")
    runs = re.findall(r"(\d*)([BX])", "".join(text.split()))
    return [("BX".index(symbol), int(count or 1)) for count, symbol in runs]


class MachineSettings(WorldSettings):
    stats_every: int = Field(100_000, ge=1, description="Steps between rows of statistics")
    program: Annotated[str, FIXED] = Field(
        "<1BX1R>",
        description="Quintuples <state, read, write, new state, move>, such as <1BX2R>. B is "
        "blank and X marked. The machine starts in state 1, and halts where no quintuple applies",
    )
    tape: Annotated[str, FIXED, Field(coerce_numbers_to_str=True)] = Field(
        "",
        description="The tape from the head rightwards: a number of marks, or B and X with "
        "counts, such as 3X B XX. The rest is blank",
    )
    step_limit: StepLimit = Field(100_000_000, description=_STEP_LIMIT)
    max_cells: int = Field(
        10_000_000,
        ge=1,
        le=MAX_CELLS,
        description="The run stops if the machine needs more tape than this, 1 to 10^9",
    )

    @field_validator("program")
    @classmethod
    def _check_program(cls, text: str) -> str:
        machine_program(text)
        return text

    @field_validator("tape")
    @classmethod
    def _check_tape(cls, text: str) -> str:
        tape_runs(text)
        return text

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        if sum(length for _, length in tape_runs(self.tape)) > self.max_cells:
            raise ValueError(f"the tape is longer than max_cells, which is {self.max_cells:,}")
        return self


class Breed(Settings):
    program: str = Field(
        "RL",
        description="An ant string such as LLRR, a table in Golly's notation such as "
        "{{{1,2,0},{0,8,0}}}, or quintuples <state, read, write, new state, turn>",
    )
    windrose: Literal[4, 6, 8, 12, 16, 24, 32, 64, 128] = Field(
        4, description="Directions of movement: 4, 6, 8, 12, 16, 24, 32, 64 or 128"
    )
    count: int = Field(1, ge=1, description=f"Turmites of this breed; {MAX_TURMITES:,} in all")
    x: Coordinate = Field(0, description="Where they start, rightwards, within 10^9 of 0")
    y: Coordinate = Field(0, description="Where they start, upwards")
    scatter: int = Field(
        0,
        ge=0,
        le=MAX_START,
        description="If above 0, each starts at random within this many cells of x and y, "
        "facing a random direction",
    )
    direction: int | None = Field(
        None, ge=0, description="The first heading, counterclockwise from east. Up if not given"
    )

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        turmite_program(self.program, self.windrose)
        if self.direction is not None and self.direction >= self.windrose:
            raise ValueError(f"direction must be below {self.windrose}, the windrose's size")
        return self


class TurmiteSettings(WorldSettings):
    stats_every: int = Field(10_000, ge=1, description="Steps between rows of statistics")
    step_limit: StepLimit = Field(100_000, description=_STEP_LIMIT)
    max_megabytes: int = Field(
        256,
        ge=1,
        le=65_536,
        description="The run stops when the visited parts of the plane fill this, 1 to 65,536",
    )
    turmites: Annotated[tuple[Breed, ...], FIXED] = Field(
        default_factory=lambda: (Breed(),),
        min_length=1,
        max_length=64,
        description="A table for each breed, up to 64. In a step all move once, in this order",
    )

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        if sum(breed.count for breed in self.turmites) > MAX_TURMITES:
            raise ValueError(f"there can be at most {MAX_TURMITES:,} turmites")
        return self
