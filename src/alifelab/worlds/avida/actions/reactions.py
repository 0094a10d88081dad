"""Changing reactions' limits and tasks, tasks' arguments, and organisms' inputs."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from alifelab.core.errors import AlifelabError, hint
from alifelab.core.kernels import Array, kernel, widen
from alifelab.worlds.avida.actions.changes import Change
from alifelab.worlds.avida.actions.reading import (
    Parse,
    Reading,
    action_named,
    declare_action,
    first_word,
    positional,
    with_fields,
)
from alifelab.worlds.avida.environment.arguments import Value, names_of, spell_arguments
from alifelab.worlds.avida.environment.checking import check_all_optimize
from alifelab.worlds.avida.environment.definitions import UNLIMITED, Inputs, Reaction
from alifelab.worlds.avida.environment.inputs import INPUT_TOPS, RANDOM_BITS, draw_inputs
from alifelab.worlds.avida.environment.notes import task_values
from alifelab.worlds.avida.environment.tasks import TASKS, task_name
from alifelab.worlds.avida.formats.environment_file import revised
from alifelab.worlds.avida.formats.lines import real, whole
from alifelab.worlds.avida.model.events import Action
from alifelab.worlds.avida.model.setup import Setup
from alifelab.worlds.avida.population.census import Snapshot
from alifelab.worlds.avida.population.heap import heap_is_short
from alifelab.worlds.avida.population.state import State
from alifelab.worlds.avida.reports.view import View
from alifelab.worlds.avida.schedulers.replay import settle

if TYPE_CHECKING:
    from alifelab.worlds.avida.simulation import Simulation

_KINDS: dict[str, type] = {"Int": int, "Double": float, "String": str}


def _replacing(setup: Setup, *changed: Reaction) -> dict[str, Any]:
    by_name = {reaction.name: reaction for reaction in changed}
    return {"reactions": tuple(by_name.get(each.name, each) for each in setup.reactions)}


class SetReactionPart(Change):
    """Only the first process or requisite changes."""

    kind: Literal["set_reaction_part"] = "set_reaction_part"
    reaction: str
    option: Literal["inst", "min_count", "max_count"]
    value: int | str | None

    @property
    def _parts(self) -> str:
        return "processes" if self.option == "inst" else "requisites"

    def _of(self, setup: Setup) -> Reaction:
        return setup.reactions[setup.reaction_number(self.reaction)]

    def warning(self, setup: Setup) -> str | None:
        if getattr(self._of(setup), self._parts):
            return None
        return f"this does nothing, as in Avida, since {self.reaction} has no {self._parts}"

    def changed_parts(self, setup: Setup, shuffled: Sequence[int]) -> dict[str, Any]:
        parts = getattr(self._of(setup), self._parts)
        first = [revised(part, **{self.option: self.value}) for part in parts[:1]]
        return _replacing(setup, revised(self._of(setup), **{self._parts: (*first, *parts[1:])}))


def _part(option: Any) -> Parse:
    def parse(words: list[str], _: Reading) -> Action:
        reaction, value = first_word(words, "a reaction"), None if option == "inst" else 0
        read = (lambda word, _: word) if option == "inst" else _limit
        given = {"value": value} | positional(words[1:], value=read)
        return SetReactionPart(reaction=reaction, option=option, **given)

    return parse


def _limit(word: str, name: str) -> int:
    return min(whole(word, name), UNLIMITED)


declare_action(
    "SetReactionInst",
    "Sets the instruction that a reaction executes. Takes `reaction instruction`",
    _part("inst"),
)
for _end in ("Min", "Max"):
    declare_action(
        f"SetReaction{_end}TaskCount",
        f"Sets a reaction's {_end.lower()}_count. Takes `reaction count`",
        _part(f"{_end.lower()}_count"),
    )


class SetReactionTask(Change):
    kind: Literal["set_reaction_task"] = "set_reaction_task"
    reaction: str
    task: str

    def changed_parts(self, setup: Setup, shuffled: Sequence[int]) -> dict[str, Any]:
        reaction = setup.reactions[setup.reaction_number(self.reaction)]
        names = list(map(task_name, setup.tasks))
        if self.task not in names:
            raise AlifelabError(f"no reaction has the task {self.task}{hint(self.task, names)}")
        key = setup.tasks[names.index(self.task)]
        return _replacing(
            setup, revised(reaction, performs=None if key == reaction.task_key else key)
        )


@action_named("SetReactionTask", "Gives a reaction the task of another. Takes `reaction task`")
def _set_reaction_task(words: list[str], _: Reading) -> Action:
    reaction, task = first_word(words, "a reaction"), first_word(words[1:], "a task")
    return SetReactionTask(reaction=reaction, task=task, **positional(words[2:]))


def _owner(setup: Setup, task: int) -> Reaction:
    tasks = setup.tasks
    if not 0 <= task < len(tasks):
        raise AlifelabError(f"there is no task {task}: there are {len(tasks)}, numbered from 0")
    return next(each for each in setup.reactions if each.task_key == tasks[task])


def _with_arguments(reaction: Reaction, changes: dict[str, Value]) -> Reaction:
    """The buffers stay as long as they were."""
    arguments = spell_arguments(reaction.task_arguments | changes)
    return revised(reaction, arguments=arguments, buffers=reaction.buffer_sizes)


class SetTaskArg(Change):
    kind: Literal["set_task_arg"] = "set_task_arg"
    type: Literal["Int", "Double", "String"]
    task: int = 0
    argument: int = 0
    value: str

    def changed_parts(self, setup: Setup, shuffled: Sequence[int]) -> dict[str, Any]:
        owner = _owner(setup, self.task)
        grading = TASKS[owner.task].grading
        names = names_of(grading.schema, _KINDS[self.type]) if grading else []
        if not 0 <= self.argument < len(names):
            listed = ", ".join(f"{number} is {name}" for number, name in enumerate(names))
            raise AlifelabError(
                f"{owner.task} has no {self.type.lower()} argument {self.argument}"
                + (f"; {listed}" if names else "")
            )
        return _replacing(setup, _with_arguments(owner, {names[self.argument]: self.value}))


def _task_argument(kind: Any) -> Parse:
    def parse(words: list[str], _: Reading) -> Action:
        given = positional(words[:2], task=whole, argument=whole)
        if kind == "String":
            return SetTaskArg(type=kind, value=" ".join(words[2:]), **given)
        value = positional(words[2:], value=whole if kind == "Int" else real).get("value", 0)
        return SetTaskArg(type=kind, value=str(value), **given)

    return parse


for _kind in _KINDS:
    declare_action(
        f"SetTaskArg{_kind}",
        "Sets one of a task's arguments. Takes `task n value`, for its nth argument of that "
        "type. Both count from 0",
        _task_argument(_kind),
    )


class SetOptimizeMinMax(Action):
    kind: Literal["set_optimize_min_max"] = "set_optimize_min_max"

    def check(self, setup: Setup) -> None:
        check_all_optimize(setup, "SetOptimizeMinMax")

    def perform(self, run: "Simulation", view: View) -> None:
        setup = run.experiment
        values = np.nan_to_num(task_values(setup, Snapshot(run.population).counts()))
        values = values if len(values) else np.zeros((1, len(setup.tasks)))
        changed = (
            _with_arguments(_owner(setup, task), {"maxFx": max(each), "minFx": min(each)})
            for task, each in enumerate(values.T.tolist())
        )
        run.adopt(setup.model_copy(update=_replacing(setup, *changed)))


declare_action(
    "SetOptimizeMinMax",
    "Sets each optimizing task's maxFx and minFx to the population's extremes",
    with_fields(SetOptimizeMinMax),
)


class SetInputs(Change):
    """Every organism gets new inputs, and forgets those that it has read."""

    kind: Literal["set_inputs"] = "set_inputs"
    fixed: tuple[int, int, int] | None = None
    mask: int | None = None

    def changed_parts(self, setup: Setup, shuffled: Sequence[int]) -> dict[str, Any]:
        given = self.model_dump(include={"fixed", "mask"}, exclude_none=True)
        return {"inputs": Inputs(**dict(setup.inputs) | given)}

    def perform(self, run: "Simulation", view: View) -> None:
        super().perform(run, view)
        run.adopt_draft()
        run.population.work_through(_renew_inputs, run.population.occupied_cells())
        run.population.start_waiting()


@kernel
def _renew_inputs(state: State, cells: Array, done: int) -> int:
    while done < len(cells) and not heap_is_short(state.heap):
        cpu = state.cpus[cells[done]]
        settle(state, widen(cells[done]))
        draw_inputs(cpu, state.rules)
        cpu.next_input = cpu.inputs_read = 0
        for index in range(len(cpu.recent_inputs)):
            cpu.recent_inputs[index] = 0
        done += 1
    return done


@action_named(
    "SetEnvironmentInputs", "Gives every organism the same three inputs. Takes the three numbers"
)
def _set_inputs(words: list[str], _: Reading) -> Action:
    fixed = [_in_any_base(word, "an input") for word in words]
    if [each >> RANDOM_BITS << RANDOM_BITS for each in fixed] != list(INPUT_TOPS):
        raise AlifelabError(
            "this action needs three inputs, whose top bytes are 0x0F, 0x33 and 0x55"
        )
    return SetInputs(fixed=(fixed[0], fixed[1], fixed[2]))


@action_named("SetEnvironmentRandomMask", "Makes some bits of those inputs random. Takes the mask")
def _set_mask(words: list[str], _: Reading) -> Action:
    return SetInputs(mask=positional(words, mask=_in_any_base).get("mask", 0) % 2**32)


def _in_any_base(word: str, name: str) -> int:
    digits = word.lower().removeprefix("0x")
    is_hex = digits != word.lower() and digits and not digits.strip("0123456789abcdef")
    return int(digits, 16) if is_hex else whole(word, name)
