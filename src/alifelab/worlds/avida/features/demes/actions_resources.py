"""Setting the demes' own resources, and thresholds on them."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from alifelab.core.errors import AlifelabError
from alifelab.worlds.avida.actions.changes import Change
from alifelab.worlds.avida.actions.reading import declare_action, with_fields
from alifelab.worlds.avida.environment.definitions import Resource
from alifelab.worlds.avida.features.demes.actions import OnDemes, check_numbers
from alifelab.worlds.avida.features.demes.part import Demes
from alifelab.worlds.avida.features.demes.state import THRESHOLD
from alifelab.worlds.avida.features.demes.storage import MOST_THRESHOLDS
from alifelab.worlds.avida.formats.environment_file import revised
from alifelab.worlds.avida.formats.lines import real, whole
from alifelab.worlds.avida.model.setup import Setup
from alifelab.worlds.avida.population.population import Population
from alifelab.worlds.avida.reports.printing import word
from alifelab.worlds.avida.reports.view import View

if TYPE_CHECKING:
    from alifelab.worlds.avida.simulation import Simulation


def _place(setup: Setup, name: str) -> int:
    """Among the deme resources."""
    return setup.deme_resource_number(name) - len(setup.resources)


def _with(resources: Sequence[Resource], place: int, **changes: Any) -> tuple[Resource, ...]:
    return (*resources[:place], revised(resources[place], **changes), *resources[place + 1 :])


def _set_levels(population: Population, name: str, level: float) -> None:
    setup = population.setup
    pools = slice(setup.deme_resource_number(name), None, len(setup.deme_resources))
    population.set_resource_level(pools, level)


class _OnResource(OnDemes):
    resource: str

    def check(self, setup: Setup) -> None:
        setup.deme_resource_number(self.resource)


class SetDemeResource(_OnResource):
    kind: Literal["set_deme_resource"] = "set_deme_resource"
    level: float = 0

    def perform(self, run: "Simulation", view: View) -> None:
        _set_levels(run.population, self.resource, self.level)


class AddThreshold(_OnResource):
    kind: Literal["add_deme_threshold"] = "add_deme_threshold"
    comparison: Literal[">=", "<="]
    level: float

    def perform(self, run: "Simulation", view: View) -> None:
        own, sign = Demes.of(run.population).own, 1 if self.comparison == ">=" else -1
        added = run.experiment.deme_resource_number(self.resource), sign, self.level
        thresholds = list(dict.fromkeys([*own.thresholds.tolist(), added]))
        if len(thresholds) > MOST_THRESHOLDS:
            raise AlifelabError(f"demes can have {MOST_THRESHOLDS:,} different thresholds at most")
        own.thresholds = np.array(thresholds, THRESHOLD)


class SetDemeFlow(Change):
    kind: Literal["set_deme_flow"] = "set_deme_flow"
    flow: Literal["inflow", "outflow"]
    deme: int
    resource: str
    value: float = 0

    def changed_parts(self, setup: Setup, shuffled: Sequence[int]) -> dict[str, Any]:
        check_numbers([self.deme], setup)
        place, field = _place(setup, self.resource), f"deme_{self.flow}s"
        others = (it for it in getattr(setup.deme_resources[place], field) if it[0] != self.deme)
        changed = {field: (*others, (self.deme, self.value))}
        return {"deme_resources": _with(setup.deme_resources, place, **changed)}


class MergeResource(Change):
    """The world's resource takes the demes' summed level and inflow, and their latest outflow."""

    kind: Literal["merge_deme_resource"] = "merge_deme_resource"
    resource: str
    into: str

    def changed_parts(self, setup: Setup, shuffled: Sequence[int]) -> dict[str, Any]:
        place, number = _place(setup, self.resource), setup.resource_number(self.into)
        old = setup.deme_resources[place]
        inflows = dict(old.deme_inflows)
        inflow = sum(inflows.values()) + old.inflow * (setup.config.demes - len(inflows))
        outflow = old.deme_outflows[-1][1] if old.deme_outflows else old.outflow
        still = {"inflow": 0, "outflow": 0, "deme_inflows": (), "deme_outflows": ()}
        return {
            "resources": _with(
                setup.resources, number, inflow=inflow, extra_inflow=0, outflow=outflow
            ),
            "deme_resources": _with(setup.deme_resources, place, **still),
        }

    def perform(self, run: "Simulation", view: View) -> None:
        super().perform(run, view)
        run.adopt_draft()
        population, setup = run.population, run.experiment
        total = Demes.of(population).resource_totals()[:, _place(setup, self.resource)].sum()
        population.set_resource_level(setup.resource_number(self.into), total)
        _set_levels(population, self.resource, 0.0)


declare_action(
    "SetDemeResource",
    "Sets a deme resource's level in every deme",
    with_fields(SetDemeResource, resource=word, level=real),
)
for _flow in ("inflow", "outflow"):
    declare_action(
        f"SetDemeResource{_flow.title()}",
        f"Sets a deme resource's {_flow} in one deme",
        with_fields(partial(SetDemeFlow, flow=_flow), deme=whole, resource=word, value=real),
    )
declare_action(
    "MergeResourceAcrossDemes",
    "Pours a deme resource and its inflow into a resource of the whole world",
    with_fields(MergeResource, resource=word, into=word),
)
declare_action(
    "DemeResourceThresholdPredicate",
    "Marks each deme whose resource reaches a level, for ReplicateDemes sat-deme-predicate. "
    "The comparison is >= or <=",
    with_fields(AddThreshold, resource=word, comparison=word, level=real),
)
