"""The actions that change a setup. They are pure, so they are tried before the run as a check."""

import math
from collections.abc import Sequence
from typing import Any, TypeVar

from alifelab.core.errors import AlifelabError
from alifelab.core.settings import check_only_live_changes
from alifelab.worlds.avida.config import RATES, Config
from alifelab.worlds.avida.environment.definitions import Process, Reaction, Resource
from alifelab.worlds.avida.events import (
    AlterMigration,
    ChangeEnvironment,
    SetConfig,
    SetMigration,
    SetReactionValue,
    SetResource,
)
from alifelab.worlds.avida.formats.config_file import parse_config
from alifelab.worlds.avida.formats.environment_file import parse_environment
from alifelab.worlds.avida.formats.lines import Line, whole
from alifelab.worlds.avida.formats.other_settings import ALIASES
from alifelab.worlds.avida.setup import Setup

AnySetup = TypeVar("AnySetup", bound=Setup)
Change = (
    SetReactionValue | SetResource | ChangeEnvironment | SetConfig | SetMigration | AlterMigration
)


def after(setup: AnySetup, action: Change, shuffled: Sequence[int]) -> AnySetup:
    """`shuffled` is the reactions' numbers in random order."""
    parts: dict[str, Any] = {name: getattr(setup, name) for name in Setup.model_fields}
    match action:
        case SetReactionValue():
            chosen = _chosen_reactions(setup, action, shuffled)
            parts["reactions"] = tuple(
                _revalued(reaction, action) if number in chosen else reaction
                for number, reaction in enumerate(setup.reactions)
            )
        case SetResource():
            number, resources = setup.resource_number(action.resource), list(setup.resources)
            if action.quantity != "level":
                resources[number] = Resource(
                    **dict(resources[number]) | {action.quantity: action.value}
                )
            parts["resources"] = tuple(resources)
        case ChangeEnvironment():
            lines = [Line(action.line, "ChangeEnvironment")]
            parts["resources"], parts["reactions"] = parse_environment(
                lines, setup.resources, setup.reactions
            )
        case SetMigration():
            parts["migration"] = action.matrix
        case AlterMigration():
            parts["migration"] = [list(row) for row in setup.migration]
            weights, target = parts["migration"][action.pair[0]], action.pair[1]
            cancels = math.isclose(weights[target], -action.amount)  # As 0.3 less 0.1 thrice.
            weights[target] = 0.0 if cancels else weights[target] + action.amount
        case SetConfig():
            name = ALIASES.get(action.name, action.name)
            parsed = parse_config([], _context(setup) | {action.name: action.value})
            # As in Avida, the cells keep their own mutation rates.
            if name in Config.model_fields and name not in RATES:
                parts["config"] = Config(**dict(setup.config) | {name: getattr(parsed, name)})
    new = setup.model_copy(update=dict(Setup(**parts)))
    check_same_shape(setup, new)
    return new


def _context(setup: Setup) -> dict[str, str]:
    """Return the settings that are not at their defaults, as a new value is judged beside them."""
    changed = setup.config.model_dump(exclude_defaults=True)
    return {name: str(value) for name, value in changed.items()}


def check_same_shape(old: Setup, new: Setup) -> None:
    check_only_live_changes(old, new)
    if (len(old.reactions), len(old.resources)) != (len(new.reactions), len(new.resources)):
        raise AlifelabError("adding a reaction or resource to a running world is not supported")


def _chosen_reactions(
    setup: Setup, action: SetReactionValue, shuffled: Sequence[int]
) -> Sequence[int]:
    if action.reaction == "ALL" and not action.multiply:
        return shuffled
    if action.reaction.startswith("RANDOM:") and not action.multiply:
        count = whole(action.reaction.removeprefix("RANDOM:"), "RANDOM:")
        if not 0 <= count <= len(shuffled):
            raise AlifelabError(f"{action.reaction} needs more reactions than there are")
        return shuffled[:count]
    return [setup.reaction_number(action.reaction)]


def _revalued(reaction: Reaction, action: SetReactionValue) -> Reaction:
    """Only the first process changes."""
    changed = [
        Process(**dict(first) | {"value": action.value * (first.value if action.multiply else 1)})
        for first in reaction.processes[:1]
    ]
    return reaction.model_copy(update={"processes": (*changed, *reaction.processes[1:])})
