"""The organism that is being studied, and what each part of the view is given."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from alifelab.core.errors import AlifelabError
from alifelab.lab.freezer import Item
from alifelab.lab.page import Page
from alifelab.worlds.avida.formats.lines import Folder
from alifelab.worlds.avida.formats.organism_file import read_organism
from alifelab.worlds.avida.setup import InstructionSet, Setup


class Subject(NamedTuple):
    name: str
    sequence: str
    genotype: int | None = None  # Its id, if it came from the world.


class _OneFile(Folder):
    """`path` is the only file that may be read."""

    def find(self, name: str) -> Path:
        if name != self.path.name:
            raise AlifelabError("an organism in the freezer cannot include other files")
        return self.path


def thaw(item: Item, instruction_set: InstructionSet) -> Subject:
    return Subject(item.name, read_organism(_OneFile(item.path), item.path.name, instruction_set))


class Study(NamedTuple):
    page: Page
    subject: Subject
    setup: Setup
    turn_to: Callable[[Subject], None]
