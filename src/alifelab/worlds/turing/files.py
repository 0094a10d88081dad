"""Program files: .tm for a Turing machine, and .turmite for a turmite."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from alifelab.core.errors import AlifelabError
from alifelab.core.files import MAX_TYPED, read_text
from alifelab.core.run import Recipe
from alifelab.core.settings import changed
from alifelab.worlds.turing.machine import MachineWorld
from alifelab.worlds.turing.notation import Program, machine_program, turmite_program
from alifelab.worlds.turing.settings import Breed, MachineSettings, TurmiteSettings
from alifelab.worlds.turing.turmites import TurmiteWorld


def _checked_text(path: Path, parse: Callable[[str], Program]) -> str:
    text = read_text(path, MAX_TYPED)
    try:
        parse(text)
    except ValueError as error:
        raise AlifelabError(f"{path}, {error}") from None
    return text


def read_machine(path: Path, changes: dict[str, Any]) -> Recipe:
    return Recipe(MachineWorld, MachineSettings(program=_checked_text(path, machine_program)))


def read_turmite(path: Path, changes: dict[str, Any]) -> Recipe:
    """Which turns are allowed depends on the windrose, so the changes are looked at first."""
    windrose = changed(TurmiteSettings(), changes).turmites[0].windrose
    text = _checked_text(path, lambda text: turmite_program(text, windrose))
    return Recipe(TurmiteWorld, TurmiteSettings(turmites=(Breed(program=text, windrose=windrose),)))
