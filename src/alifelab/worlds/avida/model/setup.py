"""Everything that decides how organisms behave: settings, instructions and reactions."""

import weakref
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Annotated, Any, Self, TypeVar

from pydantic import Field, SerializeAsAny, field_validator, model_validator

from alifelab.core.errors import AlifelabError, hint
from alifelab.core.settings import FIXED, Settings
from alifelab.worlds.avida.environment.checking import check_environment
from alifelab.worlds.avida.environment.definitions import Inputs, Reaction, Resource
from alifelab.worlds.avida.environment.state_grids import MAX_GRIDS, StateGrid
from alifelab.worlds.avida.environment.tasks import TASKS
from alifelab.worlds.avida.model.config import (
    PARENT_VERDICTS,
    RATES,
    VERDICTS,
    Config,
    config_of,
    config_type,
)
from alifelab.worlds.avida.model.cpu import MAX_REACTIONS, MAX_RESOURCES
from alifelab.worlds.avida.model.faults import refuse
from alifelab.worlds.avida.model.instruction_set import InstructionSet
from alifelab.worlds.avida.model.registry import FEATURES, INSTRUCTIONS, Unit

if TYPE_CHECKING:
    from alifelab.worlds.avida.hardware.contract import Hardware

MAX_RESOURCE_CELLS = 100_000_000
# What actions may need a run to keep count of, which slows it.
INSTRUCTION_COUNTS, UNFINISHED_GESTATIONS = "instruction counts", "unfinished gestations"
# Two more blocks after the first of those: the uses of a sensor's value, and of a message's.
ORIGIN_COUNTS = "origin counts"
PRESENT_MEMORY = "present memory"  # No organism may then be run ahead in its own memory.

Answer = TypeVar("Answer")
Matrix = tuple[tuple[float, ...], ...]


class Screening(Settings):
    """What Avida decides once, from the REVERT_ and STERILIZE_ settings that it starts with."""

    tests_mutants: bool
    sterilizes_parents: bool

    @classmethod
    def under(cls, config: Config, hardware: "Hardware") -> Self:
        heeded = hardware.heeded(config)
        verdicts = {name for name in VERDICTS if heeded.get(name, getattr(config, name))}
        of_parents = verdicts.intersection(PARENT_VERDICTS)
        return cls(tests_mutants=bool(verdicts - of_parents), sterilizes_parents=bool(of_parents))


def _remembered(method: Callable[["Setup"], Answer]) -> Callable[["Setup"], Answer]:
    """For as long as the setup lasts. A cached property would pass into its changed copies."""
    answers: dict[int, Answer] = {}

    def ask(setup: "Setup") -> Answer:
        if (key := id(setup)) not in answers:
            answers[key] = method(setup)
            weakref.finalize(setup, answers.pop, key, None)
        return answers[key]

    return ask


class Setup(Settings):
    config: SerializeAsAny[Config] = Field(description="As in avida.cfg")
    instruction_set: Annotated[InstructionSet, FIXED] = Field(
        description="The instructions' order gives each its letter in a sequence"
    )
    resources: tuple[Resource, ...] = Field(
        (), max_length=MAX_RESOURCES, description="What reactions consume"
    )
    deme_resources: tuple[Resource, ...] = Field((), description="Those that each deme has apart")
    reactions: tuple[Reaction, ...] = Field(
        (), max_length=MAX_REACTIONS, description="The tasks that are rewarded"
    )
    state_grids: Annotated[tuple[StateGrid, ...], FIXED] = Field(
        (), max_length=MAX_GRIDS, description="The mazes that the sg- instructions walk"
    )
    inputs: Inputs = Field(Inputs(), description="If they are not the usual random ones")
    migration: Matrix = Field((), description="For each deme, the weight of each destination")
    first_screening: Screening | None = Field(
        None, description="What start-up decided, if SetConfig has since changed its settings"
    )

    @field_validator("config", mode="before")
    @classmethod
    def _with_features(cls, config: Any) -> Any:
        is_whole = isinstance(config, config_type()) or not isinstance(config, Config | Mapping)
        return config if is_whole else config_of(dict(config))

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        for kind, names in (("task", self.tasks), ("reaction", self.reactions)):
            for setting in (f"REQUIRED_{kind.upper()}", f"IMMUNITY_{kind.upper()}"):
                if (number := getattr(self.config, setting)) >= len(names):
                    refuse(
                        f"{setting} is {number}, but the environment has {len(names)} {kind}s, "
                        "numbered from 0"
                    )
        check_environment(self)
        spatial = sum(each.is_spatial for each in self.declared_resources)
        if spatial * self.config.cells > MAX_RESOURCE_CELLS:
            refuse(f"spatial resources times cells can be {MAX_RESOURCE_CELLS:,} at most")
        self.check_rates([name for name in RATES if getattr(self.config, name)])
        if self.config.DEATH_PROB_PARENT and self.hardware.guest_fields:
            refuse(f"DEATH_PROB_PARENT is not supported in {self.hardware.title}")
        for feature in FEATURES.values():
            for check in feature.checks:
                check(self)
        return self

    def check_hardware_rates(self, names: Sequence[str]) -> None:
        for name in names:
            if name in self.hardware.refused_rates:
                refuse(f"{name} is not supported in {self.hardware.title}")

    def check_rates(self, names: Sequence[str]) -> None:
        """Refuse any of these mutations that this setup cannot make."""
        self.check_hardware_rates(names)
        mode, known = self.config.SLIP_FILL_MODE, map(str.lower, self.instruction_set.names)
        filler = {1: self.hardware.blank, 4: "nop-C"}.get(mode)
        if filler and any("SLIP" in name for name in names) and filler.lower() not in known:
            refuse(f"SLIP_FILL_MODE {mode} needs {filler} in the instruction set")

    @property
    def screening(self) -> Screening:
        present = Screening.under(self.config, self.hardware)
        first = self.first_screening or present
        # SetConfig cannot start the tests, so settings that ask for them are the user's own.
        return first.model_copy(update={"tests_mutants": True}) if present.tests_mutants else first

    @property
    @_remembered
    def hardware(self) -> "Hardware":
        return self.instruction_set.hardware.suited_to(self)

    @property
    def tasks(self) -> list[str]:
        """In the order of their numbers. Reactions may share a task."""
        return list(self._task_keys())

    @_remembered
    def _task_keys(self) -> tuple[str, ...]:
        defined = sorted(enumerate(self.reactions), key=lambda pair: pair[0] + pair[1].task_offset)
        return tuple(dict.fromkeys(reaction.task_key for _, reaction in defined))

    @property
    def needs(self) -> frozenset[str]:
        """The features and counts that its events need."""
        return frozenset()

    @property
    def lineages(self) -> Mapping[int, str]:
        """The names of its ancestors, by the lineage labels of their descendants."""
        return {}

    @property
    def ancestor_labels(self) -> Mapping[str, int]:
        """The lineage label of each ancestor's descendants, by its name."""
        return {name: label for label, name in self.lineages.items()}

    @property
    @_remembered
    def named(self) -> frozenset[str]:
        """Likewise, with the features that its instructions and tasks belong to."""
        of_tasks = {TASKS[each.task].feature for each in self.reactions if each.task in TASKS}
        return self.needs | of_tasks | {kind.feature for kind in self.instruction_set.kinds}

    @property
    def features(self) -> list[Unit]:
        """Those that it uses."""
        named = self.named
        kinds = (kind for each in INSTRUCTIONS.values() for kind in each.known.values())
        always = {name for name, each in FEATURES.items() if each.hooks and not each.is_built_in}
        always -= {kind.feature for kind in kinds} if always else set()
        own, wanted = self._built_ins_in_use(), named | always
        used = [
            name
            for name, it in FEATURES.items()
            if (name in own if it.is_built_in else self._wants(it, wanted))
        ]
        for name in used:
            used += [other for other in FEATURES[name].requires if other not in used]
        return [feature for name, feature in FEATURES.items() if name in used]

    @_remembered
    def _built_ins_in_use(self) -> set[str]:
        """Only these are remembered, since plug-ins come and go."""
        named = self.named
        return {name for name, it in FEATURES.items() if it.is_built_in and self._wants(it, named)}

    def _wants(self, feature: Unit, named: frozenset[str]) -> bool:
        return bool(feature.is_used(self)) if feature.is_used else feature.name in named

    def uses(self, feature: str) -> bool:
        return FEATURES.get(feature) in self.features

    def reaction_number(self, name: str) -> int:
        return _number(name, [reaction.name for reaction in self.reactions], "reaction")

    @property
    def declared_resources(self) -> list[Resource]:
        """The world's and the demes', in the order of environment.cfg."""
        declared = list(self.resources)
        for resource in self.deme_resources:
            declared.insert(resource.place, resource)
        return declared

    def stock_number(self, name: str) -> int:
        """The resource that a reaction gets by this name: the world's come first, then a deme's.

        As in Avida, that is another one if they were not declared in this order.
        """
        return _number(name, [resource.name for resource in self.declared_resources], "resource")

    def deme_resource_number(self, name: str) -> int:
        """Its number for `resource_level` and `add_amount`."""
        names = [resource.name for resource in self.deme_resources]
        return len(self.resources) + _number(name, names, "deme resource")

    def resource_number(self, name: str) -> int:
        if any(resource.name == name for resource in self.deme_resources):
            raise AlifelabError(f"{name} is a resource of demes, and not of the whole world")
        return _number(name, [resource.name for resource in self.resources], "resource")


def _number(name: str, names: list[str], kind: str) -> int:
    if name not in names:
        raise AlifelabError(f"there is no {kind} {name}{hint(name, names)}")
    return names.index(name)
