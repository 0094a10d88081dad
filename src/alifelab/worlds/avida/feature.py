"""Declaring a feature. A plug-in is one in a user's file, and does it in the same way."""

import functools
import inspect
import re
import sys
from collections.abc import Callable, Collection
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, TypeVar

from pydantic import Field

from alifelab.core.errors import AlifelabError
from alifelab.core.kernels import inline, link, link_checked
from alifelab.core.later import imported_later
from alifelab.core.settings import FIXED, Settings
from alifelab.core.structs import struct_type
from alifelab.worlds.avida.access import STATE, Cpu, Organism, as_hook, as_instruction
from alifelab.worlds.avida.actions.calls import Callee, declare_call
from alifelab.worlds.avida.asking import as_task
from alifelab.worlds.avida.environment.arguments import Schema
from alifelab.worlds.avida.environment.graded import Grading
from alifelab.worlds.avida.environment.tasks import TASKS, Task
from alifelab.worlds.avida.hardware.heads.instructions import HEADS_CPU
from alifelab.worlds.avida.hardware.rules import instruction_types, step_types
from alifelab.worlds.avida.model.config import Config
from alifelab.worlds.avida.model.cpu import CALLED, EXPERIMENTAL, SHARED
from alifelab.worlds.avida.model.registry import (
    FEATURES,
    HARDWARE,
    INSTRUCTIONS,
    InstructionKind,
    Trait,
    Unit,
    Variant,
    declare_instruction,
    fields_of,
    is_plug_ins,
)
from alifelab.worlds.avida.model.setup import Setup
from alifelab.worlds.avida.population.hooks import BORN, CONCEIVED, DYING, MOVED_IN, link_hook
from alifelab.worlds.avida.population.parts import Place

if TYPE_CHECKING:
    from alifelab.worlds.avida.world import AvidaWorld

numba = imported_later("numba")
Function = TypeVar("Function", bound=Callable[..., Any])
Number = bool | int | float
_REGISTERS = ("AX", "BX", "CX")


class Compiled:
    """Users' code, by name. It is kept for as long as the same files are being loaded again."""

    addresses: ClassVar[dict[object, int]] = {}
    is_repeat = False


def compile_users(key: object, name: str, function: Callable[..., Any], *types: Any) -> int:
    if not (Compiled.is_repeat and key in Compiled.addresses):
        try:
            Compiled.addresses[key] = link_checked(function, *types)
        except numba.core.errors.NumbaError as error:
            raise AlifelabError(_complaint(name, str(error))) from None
    return Compiled.addresses[key]


def _complaint(name: str, error: str) -> str:
    for kind in (Cpu, Organism):
        if unknown := re.search(rf"Unknown attribute '(\w+)' of type {kind.__name__}\(", error):
            fields = list(kind.__annotations__)
            names = [*fields[: fields.index("settings") + 1], *vars(kind)]
            known = ", ".join(name for name in names if name[0] != "_")
            return f"in {name}, the {kind.__name__.lower()} has no {unknown[1]}; it has {known}"
    return f"Numba cannot compile {name}:\n{error}"


def check_name(name: object) -> None:
    if not isinstance(name, str) or not name or set(name) & set(" \t:#"):
        raise AlifelabError(
            'a plug-in needs a name that Avida\'s files can hold, such as "my-inst"'
        )


def _meaning(function: Callable[..., Any]) -> str:
    return (inspect.getdoc(function) or "").partition("\n")[0].removesuffix(".")


def _fitted(hw_type: int, *given: Any, **named: Any) -> Callable[..., int]:
    if hw_type != EXPERIMENTAL:
        return as_instruction(*given, **named)
    from alifelab.worlds.avida.experimental_access import as_experimental_instruction

    return as_experimental_instruction(*given, **named)


def _types(hw_type: int, is_wide: bool) -> tuple[Any, ...]:
    return (*step_types(HARDWARE[hw_type])[:1], *instruction_types(is_wide)[1:])


class Feature(Unit):
    """A group of instructions, actions and hooks, with settings and state of their own.

    Declare its settings, traits and tallies first. A world uses it if it names one of its
    instructions or actions, and always if it is a plug-in with hooks and no instructions.

    Args:
        name: The feature's name.
        settings, more: For built-in features: a model of their settings, and the fields of `Unit`.
    """

    def __init__(self, name: str, settings: type[Settings] | None = None, **more: Any) -> None:
        if name in FEATURES and FEATURES[name].is_built_in:
            raise AlifelabError(f"the feature {name} is built in; give yours another name")
        is_built_in = (
            sys._getframe(1).f_globals.get("__name__", "").startswith(f"{__package__}.features")
        )
        super().__init__(
            name, fields_of(settings) if settings else {}, is_built_in=is_built_in, **more
        )
        self._forms: dict[object, Callable[[bool], int]] = {}
        FEATURES[name] = self

    def setting(
        self, name: str, default: Number | str, meaning: str = "", *,
        within: tuple[float, float] | None = None, is_fixed: bool = False,
    ) -> None:  # fmt: skip
        """Add a setting to avida.cfg, which `-set`, SetConfig and sweeps take too.

        It has the type of its default, so write 0.0 for a fraction. `within` gives its least and
        greatest values. One that `is_fixed` cannot change during a run.
        """
        others = (each.settings for each in FEATURES.values())
        self._check_new(name, Config.model_fields, *others)
        default = int(default) if isinstance(default, bool) else default
        limits: dict[str, Any] = {"ge": -(2**63), "lt": 2**63} if isinstance(default, int) else {}
        limits = {"ge": within[0], "le": within[1]} if within else limits
        kind: Any = type(default)
        about = Field(default, description=meaning, **limits)
        self.settings[name] = Annotated[kind, FIXED] if is_fixed else kind, about

    def trait(
        self, name: str, default: Number = 0, *, inherited: bool = False,
        within: tuple[float, float] | None = None, count: int = 0,
        length: Callable[["Setup"], int] | None = None,
    ) -> None:  # fmt: skip
        """Add a number that each organism has. It is saved, and `world.population()` shows it.

        Args:
            default: Its value in a new organism, which also gives its type.
            inherited: Whether offspring start with their parent's value instead.
            within: The limits that a checkpoint is held to, which one that is an index needs.
            count: Makes it a list of so many numbers.
            length: A function of a world's settings, which cuts the feature's last list shorter.
        """
        self._check_new(name, *(each.traits for each in FEATURES.values()))
        if any(trait.length for trait in self.traits.values()):
            raise AlifelabError(f"declare {name} before the trait that has a length")
        self.traits[name] = Trait(default, inherited, (count,) * bool(count), length, within)

    def tally(self, name: str, zero: Number = 0) -> None:
        """Add a number that the whole world has, such as a count of events."""
        self._check_new(name, *(each.tallies for each in FEATURES.values()))
        self.tallies[name] = zero

    def _check_new(self, name: str, *taken: Collection[str]) -> None:
        if not (isinstance(name, str) and name.isidentifier() and name[0] != "_"):
            raise AlifelabError(f"{name!r} needs to be a name of letters, digits and underscores")
        if any(name in names for names in taken):
            raise AlifelabError(f"the name {name} is taken; give yours another")
        if self._forms:
            raise AlifelabError(f"declare {name} before the feature's instructions and hooks")

    def _linker(
        self, function: Callable[..., Any], key: tuple[Any, ...],
        adapt: Callable[[Callable[..., Any]], Callable[..., Any]],
        types: Callable[[bool], tuple[Any, ...]],
    ) -> Callable[[bool], int]:  # fmt: skip
        """Ours is compiled when it is used. The caller has a user's compiled, to show faults."""

        @functools.cache
        def linked(is_wide: bool) -> int:
            if self.is_built_in:
                return link(adapt(inline(function)), *types(is_wide))
            body = adapt(numba.njit(function, boundscheck=True))
            whose = self.name, function.__code__, key, is_wide
            return compile_users(whose, function.__name__, body, *types(is_wide))

        return self._forms.setdefault((function, key), linked)

    def instruction(
        self, name: str, *, register: Literal["AX", "BX", "CX"] | None = None,
        shared: bool = False, variant: Variant = 0, meaning: str = "", group: str = "other",
        hw_type: int = HEADS_CPU, **more: Any,
    ) -> Callable[[Function], Function]:  # fmt: skip
        """A decorator that adds an instruction: a function of a `Cpu`, which Numba compiles.

        A plug-in's is for the heads CPU, and for the experimental one unless that has the name.

        Args:
            name: As in the instruction set's file.
            register: The one that `cpu.register` indexes, unless a following nop names another.
            shared: Execute it at its true moment, and give it the `Organism` as a second argument,
                through which it can reach others. This is slower.
            variant: Becomes `cpu.variant`, so that several names can share a function. It is a
                number, or a function that finds one from a world's settings.
            meaning, group: Its help and its colour in the lab. The help is otherwise the docstring.
            hw_type, more: For built-in features: the kind of CPU, and fields of `InstructionKind`.
        """

        def add(function: Function) -> Function:
            check_name(name)
            if register not in (None, *_REGISTERS):
                raise AlifelabError(f"register is AX, BX or CX, not {register!r}")
            default = _REGISTERS.index(register) if register else -1
            kind = InstructionKind(
                name, group, meaning or _meaning(function), SHARED if shared else CALLED,
                is_private=not shared, variant=variant, feature=self.name,
            )._replace(**more)  # fmt: skip
            for each in self._hardware_for(name, hw_type):
                adapt = partial(_fitted, each, self, default=default, is_shared=shared)
                linked = self._linker(
                    function, (default, shared, each), adapt, partial(_types, each)
                )
                if each == HEADS_CPU and not self.is_built_in:
                    linked(False)
                declare_instruction(each, kind._replace(link=linked))
            return function

        return add

    def share(self, function: Callable[..., None], *names: str, **changes: Any) -> None:
        """For built-in features: give the experimental CPU these instructions of the heads CPU.

        `function` is their body, and must write registers only by `put`. `changes` are as
        `instruction` takes them.
        """
        for name in names:
            kind = INSTRUCTIONS[HEADS_CPU].known[name]
            alike = {field: getattr(kind, field) for field in ("variant", "meaning", "group")}
            alike |= {"shared": not kind.is_private, "gives_output": kind.gives_output}
            self.instruction(name, hw_type=EXPERIMENTAL, **alike | changes)(function)

    def _hardware_for(self, name: str, hw_type: int) -> list[int]:
        if self.is_built_in:
            return [hw_type]
        earlier = INSTRUCTIONS[EXPERIMENTAL].get(name)
        return [HEADS_CPU] if earlier and not is_plug_ins(earlier) else [HEADS_CPU, EXPERIMENTAL]

    def alias(
        self, name: str, of: str, meaning: str, *, hw_type: int = HEADS_CPU, **changes: Any
    ) -> None:
        """For built-in features: add an instruction that is another, but for these `changes`."""
        changes |= {"name": name, "meaning": meaning, "feature": self.name}
        declare_instruction(hw_type, INSTRUCTIONS[hw_type][of]._replace(**changes))

    def task(
        self, name: str, title: str, schema: Schema | None = None, variant: int = 0, *,
        is_private: bool = False, only_reads_own: bool = False, **more: Any,
    ) -> Callable[[Function], Function]:  # fmt: skip
        """For built-in features: add a task that is judged at the output's true moment.

        The function gives a quality, from the task's record, the outputs and the organism. `more`
        is for the `Grading` of a task that takes arguments. A task that `only_reads_own` is all or
        nothing, by traits that only the organism's own instructions set.
        """

        def add(function: Function) -> Function:
            cpu, _, counts, rules, number = instruction_types(False)
            linked = self._linker(
                function, (), partial(as_task, self.name), lambda _: (cpu, counts, rules, number)
            )
            grading = None if schema is None else Grading(title, function, schema, **more)
            judge = partial(linked, False)
            TASKS[name] = Task(
                title, grading=grading, feature=self.name, judge=judge, variant=variant,
                is_private=is_private, only_reads_own=only_reads_own,
            )  # fmt: skip
            return function

        return add

    def action(self, name: str) -> Callable[[Function], Function]:
        """A decorator that adds an action for events.cfg, in plain Python.

        The function is given the world and then the event's words. A parameter that is annotated as
        `int` or `float` gets a number.
        """

        def add(function: Function) -> Function:
            check_name(name)
            declare_call(name, _meaning(function), Callee(function, self.name))
            return function

        return add

    def report(self, name: str, file: str) -> Callable[[Function], Function]:
        """A decorator that adds an action which writes a data file, from a function of the world.

        If that returns a dict of labels and values, the file gains a row, and is headed by the
        function's docstring. If it returns text, that is the file, and {} in its name the update.
        """

        def add(function: Function) -> Function:
            def write(world: "AvidaWorld", path: str = file) -> None:
                world.write_report(path, inspect.getdoc(function), function(world))

            check_name(name)
            about = [f"Writes {file.replace('{}', 'N')}", inspect.getdoc(function) or ""]
            meaning = ". ".join(part.removesuffix(".") for part in about if part)
            declare_call(name, f"{meaning}. Takes `[file]`", Callee(write, self.name))
            return function

        return add

    def on_birth(self, function: Function) -> Function:
        """A decorator: call the function with the parent and the newborn, as each is born."""
        return self._on(BORN, function)

    def on_arrival(self, function: Function) -> Function:
        """A decorator: call it with each organism born or injected, before it inherits traits."""
        return self._on(MOVED_IN, function)

    def on_divide(self, function: Function) -> Function:
        """A decorator: call it with a parent that has earned its merit, just before the birth."""
        return self._on(CONCEIVED, function)

    def on_death(self, function: Function) -> Function:
        """A decorator: call the function with each organism as it dies or is replaced."""
        return self._on(DYING, function)

    def _on(self, moment: int, function: Function) -> Function:
        types = (STATE, struct_type(Place), *[int] * (1 + (moment == BORN)))
        linked = self._linker(
            function, (moment,), lambda f: as_hook(self, f, moment), lambda _: types
        )
        if not self.is_built_in:
            linked(False)
        self.hooks.append((moment, lambda _: linked(False)))
        return function

    def hook(self, moment: int) -> Callable[[Function], Function]:
        """For built-in features: add an unchecked hook, as population/hooks.py describes."""

        def add(function: Function) -> Function:
            self.hooks.append((moment, partial(link_hook, function)))
            return function

        return add
