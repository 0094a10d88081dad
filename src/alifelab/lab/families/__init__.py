"""What the lab adds for each kind of world: tools, panels, charts and limits."""

import pkgutil
from typing import TYPE_CHECKING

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


def family_of(kind: str) -> type["Family"]:
    return pkgutil.resolve_name(f"{__package__}.{_FAMILIES.get(kind, 'base:Family')}")


def check_size(recipe: Recipe) -> Recipe:
    """Refuse a world that is too large to watch."""
    sizes = family_of(recipe.world_type.kind).sizes(recipe.settings)
    for what, (amount, most) in sizes.items():
        if amount > most:
            raise AlifelabError(
                f"the lab takes up to {most:,} {what}, not {amount:,}; `alifelab run` takes more"
            )
    return recipe
