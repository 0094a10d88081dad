"""The settings of a cellular automaton."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from alifelab.core.settings import FIXED, Probability, WorldSettings
from alifelab.worlds.automata.rules import parse_rule, split_suffix

MAX_SIDE = 2_000_000_000
MAX_FILLED_CELLS = 16384**2  # Of a soup, and of a grid that keeps a byte for every cell.

Side = Annotated[int, Field(ge=0, le=MAX_SIDE)]


class AutomatonSettings(WorldSettings):
    rule: str = Field(
        "B3/S23",
        description="A Life-like rule (B3/S23), a Generations rule (345/2/4), or life, highlife, "
        "brain, faders, vote, rug, melt, ranch, zhabotinsky or lambda. A suffix such as :T30,20 "
        "(torus) or :P30,20 (plane) sets edges, width and height",
    )
    edges: Literal["wrapped", "frozen", "dead", "open"] = Field(
        "wrapped",
        description="wrapped: a torus. frozen: the outermost cells never change. dead: all beyond "
        "the grid is empty. open: the plane grows as needed, and width and height size the soup",
    )
    width: Annotated[Side, FIXED] = Field(240, description="Cells across; 0 is without end")
    height: Annotated[Side, FIXED] = Field(240, description="Cells down; 0 is without end")
    start: Annotated[Literal["random", "blank", "pattern"], FIXED] = Field(
        "random", description="random, blank, or pattern (which giving a pattern selects)"
    )
    density: Annotated[Probability, FIXED] = Field(
        0.5, description="Share of a random start's cells that get a random state other than 0"
    )
    lambda_share: Probability = Field(
        0.4, description="Share of the lambda rule's table that is not 0"
    )
    lambda_draw: int = Field(
        0, ge=0, lt=2**63, description="Which of the seed's lambda tables; change it for a new one"
    )
    palette: Literal["auto", "fire", "ice", "heat", "rainbow", "ranch", "random"] = Field(
        "auto", description="auto (to suit the rule), fire, ice, heat, rainbow, ranch or random"
    )
    max_area: Annotated[int, FIXED] = Field(
        2**30,
        ge=2**12,
        le=2**36,
        description="A run stops when the 64 x 64 tiles that hold live cells cover more than this",
    )
    first_generation: Annotated[int, FIXED] = Field(
        0, ge=0, lt=2**62, description="The generation of step 0. B0 rules depend on its parity"
    )
    pattern: Annotated[str, FIXED] = Field(
        "", description="The first cells, as RLE or .cells text. Any rule in it is not used"
    )

    @property
    def has_byte_cells(self) -> bool:
        return self.edges == "frozen" or not parse_rule(self.rule).is_golly_rule

    @property
    def bounds(self) -> tuple[int, int]:
        """Width and height; 0 is without end."""
        return (0, 0) if self.edges == "open" else (self.width, self.height)

    @model_validator(mode="before")
    @classmethod
    def _fill_in(cls, values: Any) -> Any:
        if isinstance(values.get("rule"), str):
            values = values | split_suffix(values["rule"])
        return values | {"start": "pattern"} if values.get("pattern") else values

    @field_validator("rule")
    @classmethod
    def _check_rule(cls, rule: str) -> str:
        return parse_rule(rule).name

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        if self.start == "pattern" and not self.pattern:
            raise ValueError("start is pattern, but there is no pattern")
        user = "frozen edges need" if self.edges == "frozen" else f"the rule {self.rule} needs"
        if self.has_byte_cells and not all(self.bounds):
            raise ValueError(f"{user} a bounded grid: set width, height and edges (wrapped, say)")
        if self.has_byte_cells or self.start == "random":
            user = user if self.has_byte_cells else "a random start needs"
            if not 0 < self.width * self.height <= MAX_FILLED_CELLS:
                raise ValueError(f"{user} a width x height of 1 to {MAX_FILLED_CELLS:,} cells")
        return self
