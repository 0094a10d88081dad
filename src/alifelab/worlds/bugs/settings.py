"""The settings of a world of bugs."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from alifelab.core.settings import FIXED, Probability, WorldSettings

MAX_SIDE = 4096
MAX_GENE = 10
MAX_ENERGY = 1_000_000
CELLS_PER_BUG = 4  # Bugs stop splitting at this density.

Side = Annotated[int, Field(ge=8, le=MAX_SIDE)]
Energy = Annotated[int, Field(ge=1, le=MAX_ENERGY)]
Growth = Annotated[float, Field(ge=0, le=1)]
Genes = Annotated[
    tuple[Annotated[int, Field(ge=0, le=MAX_GENE)], ...], Field(min_length=6, max_length=6)
]


class BugsSettings(WorldSettings):
    stats_every: int = Field(1000, ge=1, description="Steps between rows of statistics")
    width: Annotated[Side, FIXED] = Field(
        360, description=f"Cells across, 8 to {MAX_SIDE}. The edges wrap around"
    )
    height: Annotated[Side, FIXED] = Field(240, description=f"Cells down, 8 to {MAX_SIDE}")
    first_bugs: Annotated[int, FIXED] = Field(
        200, ge=1, description=f"Bugs at the start, from 1 to one for every {CELLS_PER_BUG} cells"
    )
    first_genes: Annotated[Genes, FIXED] = Field(
        (5, 5, 5, 5, 5, 5),
        description=f"The first bugs' genes, each 0 to {MAX_GENE}, for turns of 0, 60, 120, 180, "
        "240 and 300 degrees clockwise. A turn's weight is 2 to the power of its gene",
    )
    first_food: Annotated[Probability, FIXED] = Field(
        0.05, description="Share of the cells that hold food at the start, 0 to 1"
    )
    food_growth: Growth = Field(
        0.00005, description="Crumbs of food that fall on each cell in a step, on average, 0 to 1"
    )
    garden_radius: int = Field(
        0, ge=0, description="Radius of the round garden in the middle, which must fit; 0 for none"
    )
    garden_growth: Growth = Field(
        0.002, description="Further crumbs that fall on each cell of the garden in a step, 0 to 1"
    )
    food_energy: Energy = Field(
        40, description=f"Energy in a crumb. A move costs 1. All energies are 1 to {MAX_ENERGY:,}"
    )
    max_energy: Energy = Field(600, description="The most energy that a bug can store")
    split_energy: Energy = Field(
        400,
        ge=2,
        description="Energy needed to split, 2 to max_energy. The first bugs start with half of it",
    )
    split_age: int = Field(
        200, ge=1, le=10**9, description="Steps that a bug must live before it splits, 1 to 10^9"
    )
    mutation: Probability = Field(
        1.0, description="Chance that a newborn has one gene raised or lowered by 1, 0 to 1"
    )

    @property
    def max_bugs(self) -> int:
        return self.width * self.height // CELLS_PER_BUG

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        field = f"a field of {self.width} x {self.height}"
        if self.first_bugs > self.max_bugs:
            raise ValueError(f"first_bugs can be at most {self.max_bugs} in {field}")
        if self.garden_radius > (widest := (min(self.width, self.height) - 1) // 2):
            raise ValueError(f"garden_radius can be at most {widest} in {field}")
        if self.split_energy > self.max_energy:
            raise ValueError("split_energy is above max_energy, so no bug could split")
        return self
