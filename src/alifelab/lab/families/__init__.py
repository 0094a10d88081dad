"""What the lab adds for each kind of world: tools, panels, charts and limits."""

import pkgutil
from typing import TYPE_CHECKING, NamedTuple

from alifelab.core.errors import AlifelabError
from alifelab.core.run import Recipe

if TYPE_CHECKING:
    from alifelab.lab.families.base import Family

_FAMILIES = {
    "avida": "avida:Avida",
    "boppers": "boppers:Boppers",
    "bots": "foragers:Bots",
    "bugs": "foragers:Bugs",
    "ca": "automata:Automata",
    "turing": "turing:Machines",
    "turmite": "turing:Turmites",
}


class Limit(NamedTuple):
    """How large a world the lab takes, by one measure."""

    unit: str
    amount: int  # In the world at hand.
    most: int
    settings: tuple[str, ...]  # Those whose fields should tell of it.

    def __str__(self) -> str:
        return f"the lab takes up to {self.most:,} {self.unit}"


def family_of(kind: str) -> type["Family"]:
    return pkgutil.resolve_name(f"{__package__}.{_FAMILIES.get(kind, 'base:Family')}")


def check_size(recipe: Recipe) -> Recipe:
    """Refuse a world that is too large to watch."""
    for limit in family_of(recipe.world_type.kind).limits(recipe.settings):
        if limit.amount > limit.most:
            raise AlifelabError(f"{limit}, not {limit.amount:,}; `alifelab run` takes more")
    return recipe
