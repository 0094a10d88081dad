"""Everything that decides how organisms behave: settings, instructions and reactions."""

import string
from functools import cached_property
from typing import Annotated, Self

from pydantic import Field, model_validator

from alifelab.core.errors import AlifelabError, hint
from alifelab.core.settings import FIXED, Settings
from alifelab.worlds.avida.config import Config
from alifelab.worlds.avida.cpu.layout import (
    INSTRUCTIONS,
    MAX_GENOME,
    MAX_INSTRUCTIONS,
    MAX_REACTIONS,
    NOPS,
)
from alifelab.worlds.avida.environment.tasks import TASKS

SYMBOLS = string.ascii_lowercase + string.ascii_uppercase + string.digits
_TO_LETTERS = bytes.maketrans(SYMBOLS.encode(), bytes(range(len(SYMBOLS))))
_TO_SYMBOLS = bytes.maketrans(bytes(range(len(SYMBOLS))), SYMBOLS.encode())


def encode(sequence: str) -> bytes:
    """Turn a checked sequence into each instruction's position in its set."""
    return sequence.encode().translate(_TO_LETTERS)


def decode(letters: bytes) -> str:
    return letters.translate(_TO_SYMBOLS).decode("latin-1")


class Instruction(Settings):
    name: str
    redundancy: float = Field(1.0, ge=0, le=1e9, description="Relative chance in a mutation")

    @model_validator(mode="after")
    def _known(self) -> Self:
        if self.name not in INSTRUCTIONS:
            raise ValueError(
                f"the instruction {self.name} is not supported{hint(self.name, INSTRUCTIONS)}"
            )
        return self


class InstructionSet(Settings):
    name: str = Field(pattern=r"^\S+$")
    instructions: tuple[Instruction, ...] = Field(max_length=MAX_INSTRUCTIONS)

    @model_validator(mode="after")
    def _usable(self) -> Self:
        nops = set(INSTRUCTIONS[:NOPS])
        if set(self.names[:NOPS]) != nops or nops & set(self.names[NOPS:]):
            raise ValueError("an instruction set must begin with nop-A, nop-B and nop-C, once each")
        if not any(instruction.redundancy for instruction in self.instructions):
            raise ValueError("some instruction needs a redundancy above 0")
        return self

    @cached_property
    def names(self) -> list[str]:
        return [instruction.name for instruction in self.instructions]

    def symbol(self, name: str) -> str:
        if name not in self.names:
            raise AlifelabError(
                f"{name} is not in the instruction set {self.name}{hint(name, self.names)}"
            )
        return SYMBOLS[self.names.index(name)]

    def check(self, sequence: str) -> str:
        """Return the sequence if it is a genome in this set."""
        if not 0 < len(sequence) <= MAX_GENOME:
            raise AlifelabError(f"a genome has 1 to {MAX_GENOME} instructions, not {len(sequence)}")
        if foreign := sequence.lstrip(SYMBOLS[: len(self.instructions)]):
            raise AlifelabError(f"the instruction set {self.name} has no letter {foreign[0]!r}")
        return sequence


class Reaction(Settings):
    name: str
    task: str
    factor: float = Field(1.0, description="Multiplies the bonus")
    addend: float = Field(0.0, description="Is then added to the bonus")
    max_count: int = Field(2**31 - 1, ge=0, lt=2**31, description="Rewards in one gestation")

    @model_validator(mode="after")
    def _known(self) -> Self:
        if self.task not in TASKS:
            raise ValueError(f"the task {self.task} is not supported{hint(self.task, TASKS)}")
        return self


class Setup(Settings):
    config: Config = Field(description="As in avida.cfg")
    instruction_set: Annotated[InstructionSet, FIXED] = Field(
        description="The instructions' order gives each its letter in a sequence"
    )
    reactions: tuple[Reaction, ...] = Field(
        (), max_length=MAX_REACTIONS, description="The tasks that are rewarded"
    )

    @model_validator(mode="after")
    def _tasks_exist(self) -> Self:
        for name in ("REQUIRED_TASK", "IMMUNITY_TASK"):
            if (task := getattr(self.config, name)) >= len(self.tasks):
                raise ValueError(
                    f"{name} is {task}, but the environment has {len(self.tasks)} tasks, "
                    "numbered from 0"
                )
        return self

    @property
    def tasks(self) -> list[str]:
        """In the order of their numbers. Reactions may share a task."""
        return list(dict.fromkeys(reaction.task for reaction in self.reactions))
