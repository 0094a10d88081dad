"""The organism that is being studied, and what each part of the view is given."""

from collections.abc import Callable
from typing import NamedTuple

from alifelab.lab.page import Page
from alifelab.worlds.avida.setup import Setup


class Subject(NamedTuple):
    name: str
    sequence: str
    genotype: int | None = None  # Its id, if it came from the world.


class Study(NamedTuple):
    page: Page
    subject: Subject
    setup: Setup
    turn_to: Callable[[Subject], None]
