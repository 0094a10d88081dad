"""Changing a gradient in the course of a run."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from pydantic import Field

from alifelab.core.errors import AlifelabError
from alifelab.worlds.avida.actions.changes import Change
from alifelab.worlds.avida.actions.reading import (
    Parse,
    Reading,
    action_named,
    declare_action,
    first_word,
    positional,
)
from alifelab.worlds.avida.environment.gradient import (
    AT_RANDOM,
    HILL,
    PREDATOR,
    WALL,
    Gradient,
    Offset,
    Whole,
)
from alifelab.worlds.avida.formats.environment_file import environment_parts, revised
from alifelab.worlds.avida.formats.lines import options, real, whole
from alifelab.worlds.avida.model.events import Action
from alifelab.worlds.avida.model.faults import Line
from alifelab.worlds.avida.model.setup import Setup
from alifelab.worlds.avida.reports.view import View

if TYPE_CHECKING:
    from alifelab.worlds.avida.features.gradients.hooks import Gradients
    from alifelab.worlds.avida.simulation import Simulation


class _OnGradient(Action):
    resource: str

    def gradient(self, setup: Setup) -> Gradient:
        if not (found := setup.resources[setup.resource_number(self.resource)].gradient):
            raise AlifelabError(f"{self.resource} needs to be declared by GRADIENT_RESOURCE")
        return found

    def check(self, setup: Setup) -> None:
        self.gradient(setup)

    def perform(self, run: "Simulation", view: View) -> None:
        part: Any = run.population.parts["gradients"]
        self.act(part, run.experiment.resource_number(self.resource))

    def act(self, part: "Gradients", number: int) -> None:
        raise NotImplementedError


class _Redeclaring(_OnGradient, Change):
    """One that changes the settings too."""

    def changes(self) -> dict[str, Any]:
        raise NotImplementedError

    def changed_parts(self, setup: Setup, shuffled: Sequence[int]) -> dict[str, Any]:
        number, resources = setup.resource_number(self.resource), list(setup.resources)
        gradient = revised(self.gradient(setup), **self.changes())
        resources[number] = revised(resources[number], gradient=gradient)
        return {"resources": tuple(resources)}

    def check(self, setup: Setup) -> None:
        self.gradient(setup)
        Change.check(self, setup)

    def leaves(self, setup: Setup) -> Setup:
        return self.after(setup, ())

    def perform(self, run: "Simulation", view: View) -> None:
        run.adopt_draft()
        part: Any = run.population.parts["gradients"]
        part.declare(changed := self.after(run.experiment, ()))
        run.adopt(changed)
        super().perform(run, view)


def _named(action: type[Action], fixed: dict[str, Any], **kinds: Any) -> Parse:
    return lambda words, _: action(
        **{"resource": first_word(words, "a resource")}, **fixed, **positional(words[1:], **kinds)
    )


class SetGradientResource(_Redeclaring):
    kind: Literal["set_gradient"] = "set_gradient"
    line: str = Field(pattern=r"\S")

    def changed_parts(self, setup: Setup, shuffled: Sequence[int]) -> dict[str, Any]:
        return environment_parts([Line(self.line, "SetGradientResource")], setup)

    def act(self, part: "Gradients", number: int) -> None:
        part.rebuild(number)
        part.do_harm(number)
        part.population.start_waiting()


@action_named(
    "SetGradientResource",
    "Changes a gradient's options, and lays it out afresh. Takes `GRADIENT_RESOURCE "
    "name:options`. As in Avida, a new `deadly`, `damage` or `threshold` acts only on steps",
)
def _set_gradient(words: list[str], _: Reading) -> Action:
    named = first_word(words[1:], "a line such as GRADIENT_RESOURCE food:height=5")
    return SetGradientResource(resource=named.partition(":")[0], line=" ".join(words))


class SetGradientFlow(_Redeclaring):
    kind: Literal["set_gradient_flow"] = "set_gradient_flow"
    flow: Literal[
        "plateau_inflow", "plateau_outflow", "cone_inflow", "cone_outflow", "gradient_inflow"
    ]
    value: float = 0

    def changes(self) -> dict[str, Any]:
        return {self.flow: self.value}

    def act(self, part: "Gradients", number: int) -> None:
        part.take_up(number, self.flow)


for _name, _flow in (
    ("PlatInflow", "plateau_inflow"),
    ("PlatOutflow", "plateau_outflow"),
    ("ConeInflow", "cone_inflow"),
    ("ConeOutflow", "cone_outflow"),
    ("Inflow", "gradient_inflow"),
):
    _parse = _named(SetGradientFlow, {"flow": _flow}, value=real)
    declare_action(f"SetGradient{_name}", f"Sets a gradient's {_flow}", _parse)


class DrawPlateauInflow(_OnGradient):
    kind: Literal["draw_plateau_inflow"] = "draw_plateau_inflow"
    mean: float = 0
    variance: float = 0
    side: Whole = Field(0, description="Below 0 under the mean, 1 over it, and 0 or 2 either")

    def act(self, part: "Gradients", number: int) -> None:
        deviation = part.population.generator().normal(0, math.sqrt(max(self.variance, 0)))
        if self.variance <= 0:
            inflow = self.mean
        elif self.side < 0:
            inflow = max(self.mean - abs(deviation), 0)
        elif self.side == 0:
            inflow = abs(self.mean + deviation)
        elif self.side == 1:
            inflow = self.mean + abs(deviation)
        elif self.side == 2:  # Where it would be negative, Avida doubles the mean.
            inflow = self.mean + (deviation if self.mean + deviation >= 0 else self.mean)
        else:
            return
        it = part.own.present[number]
        it["plateau_inflow"], it["is_steady"] = inflow, False


declare_action(
    "SetGradPlatVarInflow",
    "Draws a gradient's plateau_inflow from a normal distribution. Takes `resource mean "
    "variance side`. Side -1 draws below the mean, 1 above it, and 0 or 2 on either side",
    _named(DrawPlateauInflow, {}, mean=real, variance=real, side=whole),
)


class SetPredatoryResource(_Redeclaring):
    kind: Literal["set_predatory"] = "set_predatory"
    kill_chance: float = 0
    juveniles_per_guard: Whole = 0
    detection_chance: float = 0

    def changes(self) -> dict[str, Any]:
        given = self.model_dump(exclude={"kind", "resource"})
        return given | {"is_predatory": True, "habitat": PREDATOR}

    def act(self, part: "Gradients", number: int) -> None:
        part.take_up(number, *self.changes().keys() - {"habitat"})


declare_action(
    "SetPredatoryResource",
    "Makes a gradient kill those who stand on it, outside dens. Takes `resource chance`. A "
    "den shelters only those that are past JUV_PERIOD",
    _named(
        SetPredatoryResource, {}, kill_chance=real, juveniles_per_guard=whole, detection_chance=real
    ),
)


class SetProbabilisticResource(_OnGradient):
    kind: Literal["set_probabilistic"] = "set_probabilistic"
    initial: float = 0
    inflow: float = 0
    outflow: float = 0
    deviation: float = Field(1, gt=0, description="Avida's lambda")
    radius: float = Field(0, description="Avida's theta: the likeliest distance from the centre")
    x: Offset = AT_RANDOM
    y: Offset = AT_RANDOM
    count: int = Field(AT_RANDOM, ge=-1, lt=2**31, description="-1 leaves it to chance")

    def check(self, setup: Setup) -> None:
        super().check(setup)
        width, height = setup.config.WORLD_X, setup.config.WORLD_Y
        if not self.radius and not (-1 <= self.x < width and -1 <= self.y < height):
            raise AlifelabError(f"x and y need to be within the world, which is {width} x {height}")

    def act(self, part: "Gradients", number: int) -> None:
        from alifelab.worlds.avida.features.gradients.scattering import scatter

        it, population = part.own.present[number], part.population
        # Without a count, Avida goes on refilling the cells of an earlier scattering too.
        refilled = [part.listed(number)] if it["is_scattered"] and self.count == AT_RANDOM else []
        it["is_scattered"], it["initial"] = True, self.initial
        it["plateau_inflow"], it["plateau_outflow"] = self.inflow, self.outflow
        deck = np.arange(population.setup.config.cells)
        shape, chosen = ((self.x, self.y), self.radius, self.deviation), np.zeros_like(deck)
        count = scatter(population.state, it, *shape, self.count, deck, chosen)
        refilled.append(chosen[: count if max(self.inflow, self.outflow) > 0 else 0])
        if it["habitat"] not in (HILL, WALL):
            part.relist(number, np.concatenate(refilled))


_SCATTERING = {"lambda": "deviation", "theta": "radius", "num": "count", "res_name": "resource"}


@action_named(
    "SetProbabilisticResource",
    "Strews a gradient over cells round a centre, by chance. Takes options such as "
    "`res_name=NAME:initial=1:lambda=3`. The cells lie about `theta` from `x`, `y`, with "
    "the standard deviation `lambda`. `num` is their number, and each has its own `inflow` "
    "and `outflow`",
)
def _set_probabilistic(words: list[str], reading: Reading) -> Action:
    known = ("initial", "inflow", "outflow", "x", "y", *_SCATTERING)
    if not (words and reading.setup.resources):
        raise AlifelabError("this action needs a gradient, as in res_name=food:initial=1")
    given: dict[str, Any] = {"resource": reading.setup.resources[0].name}
    for name, text in options(" ".join(words), "SetProbabilisticResource", known).items():
        read = whole if name in ("x", "y", "num") else real
        given[_SCATTERING.get(name, name)] = text if name == "res_name" else read(text, name)
    return SetProbabilisticResource(**given)
