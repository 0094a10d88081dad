"""Changing rewards and resources."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal

from pydantic import Field

from alifelab.core.errors import AlifelabError
from alifelab.worlds.avida.actions.changes import Change
from alifelab.worlds.avida.actions.reading import (
    Parse,
    Reading,
    declare_action,
    first_word,
    positional,
)
from alifelab.worlds.avida.environment.definitions import Process, Reaction
from alifelab.worlds.avida.formats.environment_file import environment_parts, revised
from alifelab.worlds.avida.formats.lines import real, whole
from alifelab.worlds.avida.model.events import Action
from alifelab.worlds.avida.model.faults import Line
from alifelab.worlds.avida.model.setup import Setup
from alifelab.worlds.avida.reports.view import View

if TYPE_CHECKING:
    from alifelab.worlds.avida.simulation import Simulation


class SetReactionValue(Change):
    kind: Literal["set_reaction_value"] = "set_reaction_value"
    reaction: str = Field(description="Unless multiplying, it may be ALL or RANDOM:count")
    value: float = 0
    multiply: bool = False

    def changed_parts(self, setup: Setup, shuffled: Sequence[int]) -> dict[str, Any]:
        chosen = self._chosen(setup, shuffled)
        numbered = enumerate(setup.reactions)
        return {"reactions": tuple(self._revalued(r) if n in chosen else r for n, r in numbered)}

    def _chosen(self, setup: Setup, shuffled: Sequence[int]) -> Sequence[int]:
        if self.reaction == "ALL" and not self.multiply:
            return shuffled
        if self.reaction.startswith("RANDOM:") and not self.multiply:
            count = whole(self.reaction.removeprefix("RANDOM:"), "RANDOM:")
            if not 0 <= count <= len(shuffled):
                raise AlifelabError(f"{self.reaction} needs more reactions than there are")
            return shuffled[:count]
        return [setup.reaction_number(self.reaction)]

    def _revalued(self, reaction: Reaction) -> Reaction:
        """Only the first process changes."""
        changed = [
            Process(**dict(first) | {"value": self.value * (first.value if self.multiply else 1)})
            for first in reaction.processes[:1]
        ]
        return reaction.model_copy(update={"processes": (*changed, *reaction.processes[1:])})


class SetResource(Change):
    kind: Literal["set_resource"] = "set_resource"
    resource: str
    quantity: Literal["level", "inflow", "outflow"]
    value: float = 0

    def changed_parts(self, setup: Setup, shuffled: Sequence[int]) -> dict[str, Any]:
        number, resources = setup.resource_number(self.resource), list(setup.resources)
        if self.quantity != "level":
            also = {"extra_inflow": 0} if self.quantity == "inflow" else {}
            resources[number] = revised(resources[number], **{self.quantity: self.value}, **also)
        return {"resources": tuple(resources)}

    def _reached(self, setup: Setup) -> str:
        """The resource whose level is set, if any."""
        other = setup.resources[setup.resource_number(self.resource)].set_instead
        return self.resource if other is None or self.quantity != "level" else other

    def warning(self, setup: Setup) -> str | None:
        if (other := self._reached(setup)) == self.resource:
            return None
        effect = f"sets {other} instead" if other else "does nothing"
        advice = "name it in a RESOURCE line before its first CELL line"
        return f"SetResource {self.resource} {effect}, as in Avida: {advice}"

    def perform(self, run: "Simulation", view: View) -> None:
        if self.quantity != "level":
            return super().perform(run, view)
        run.adopt_draft()
        run.population.generator()  # Every change moves the stream on alike.
        if name := self._reached(run.experiment):
            run.population.set_resource_level(run.experiment.resource_number(name), self.value)


class ChangeEnvironment(Change):
    kind: Literal["change_environment"] = "change_environment"
    line: str = Field(pattern=r"\S")

    def changed_parts(self, setup: Setup, shuffled: Sequence[int]) -> dict[str, Any]:
        parts = environment_parts([Line(self.line, "ChangeEnvironment")], setup)
        # Avida sets every resource up again, and forgets IncInflow.
        plain = tuple(each.model_copy(update={"extra_inflow": 0.0}) for each in parts["resources"])
        return parts | {"resources": plain}

    def leaves(self, setup: Setup) -> Setup:
        return self.after(setup, ())

    def perform(self, run: "Simulation", view: View) -> None:
        super().perform(run, view)
        run.adopt_draft()
        run.population.restock()


def _name_and_value(action: type[Change], what: str, **fixed: Any) -> Parse:
    def parse(words: list[str], _: Reading) -> Action:
        given = positional(words[1:], value=real) | {what: first_word(words, f"a {what}")}
        return action(**fixed | given)

    return parse


for _name, _meaning, _multiply in (
    (
        "SetReactionValue",
        "Sets a reaction's reward. Takes `reaction value`, and changes the first process",
        False,
    ),
    ("SetReactionValueMult", "Multiplies a reaction's reward. Takes `reaction factor`", True),
):
    declare_action(
        _name, _meaning, _name_and_value(SetReactionValue, "reaction", multiply=_multiply)
    )
for _suffix, _quantity in (("", "level"), ("Inflow", "inflow"), ("Outflow", "outflow")):
    declare_action(
        f"SetResource{_suffix}",
        f"Sets a resource's {_quantity}. Takes `resource value`",
        _name_and_value(SetResource, "resource", quantity=_quantity),
    )
declare_action(
    "ChangeEnvironment",
    "Reads one more line of environment.cfg. It cannot add a reaction, task or resource. As "
    "in Avida, it restocks the resources, and starts each gradient again with a `decay` of "
    "1",
    lambda words, _: ChangeEnvironment(line=" ".join(words)),
)
