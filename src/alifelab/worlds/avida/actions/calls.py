"""Actions that are plain functions of the world, as features and plug-ins declare them."""

import inspect
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ClassVar, Literal, NamedTuple

from alifelab.core.errors import AlifelabError
from alifelab.worlds.avida.actions.reading import Kind, declare_action
from alifelab.worlds.avida.formats.lines import real, whole
from alifelab.worlds.avida.model.events import Action
from alifelab.worlds.avida.model.registry import ACTIONS, FEATURES
from alifelab.worlds.avida.model.setup import Setup
from alifelab.worlds.avida.reports.view import View

if TYPE_CHECKING:
    from alifelab.worlds.avida.simulation import Simulation


class Callee(NamedTuple):
    function: Callable[..., object]
    feature: str


CALLEES: dict[str, Callee] = {}  # By lower-case name.
_READERS: dict[object, Kind] = {int: whole, "int": whole, float: real, "float": real}


class PlugInAction(Action):
    kind: Literal["plug_in"] = "plug_in"
    may_change_update: ClassVar[bool] = True
    name: str
    words: tuple[str, ...] = ()

    @property
    def needs(self) -> frozenset[str]:
        callee = CALLEES.get(self.name.lower())
        return frozenset([callee.feature] if callee else [])

    def check(self, setup: Setup) -> None:
        if self.name.lower() not in CALLEES:
            raise AlifelabError(f"the action {self.name} needs its plug-in; name it with --plugin")
        self._arguments()

    def _arguments(self) -> list[Any]:
        """A parameter that is annotated as a number gets one. Any other gets its word."""
        signature = inspect.signature(CALLEES[self.name.lower()].function)
        try:
            signature.bind(None, *self.words)
        except TypeError as error:
            raise AlifelabError(f"{self.name}: {error}") from None
        arguments: list[Any] = list(self.words)
        for place, parameter in enumerate(list(signature.parameters.values())[1:]):
            if place < len(arguments) and (read := _READERS.get(parameter.annotation)):
                arguments[place] = read(self.words[place], parameter.name)
        return arguments

    def perform(self, run: "Simulation", view: View) -> None:
        callee = CALLEES[self.name.lower()]
        if run.data and not FEATURES[callee.feature].is_built_in:
            run.data.release_rows()  # A user's code may read any file.
        run.call(callee.function, self._arguments())


def declare_call(name: str, meaning: str, callee: Callee) -> None:
    is_users = not FEATURES[callee.feature].is_built_in
    earlier = CALLEES.get(name.lower())
    is_again = earlier and not FEATURES[earlier.feature].is_built_in
    if is_users and name.lower() in ACTIONS and not is_again:
        raise AlifelabError(f"{name} is built in; give yours another name")
    if is_again:  # A user's file may be loaded again.
        ACTIONS.pop(name.lower(), None)
    CALLEES[name.lower()] = callee
    declare_action(name, meaning, lambda words, _: PlugInAction(name=name, words=tuple(words)))
