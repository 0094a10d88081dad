"""A study with every file already read: all that decides its results."""

import hashlib
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import Field

from alifelab import __version__
from alifelab.core.errors import AlifelabError, hint
from alifelab.core.settings import Settings

FORMAT = 1
MAX_TREATMENTS, MAX_REPLICATES = 10_000, 1_000_000

# These are safe on any file system, whether or not it tells capitals apart.
_PLAIN_NAME = re.compile(r"(?!(con|prn|aux|nul|com\d|lpt\d)$)[a-z0-9][a-z0-9_-]{0,59}")


class Treatment(Settings):
    world: str
    settings: dict[str, Any]
    varied: dict[str, str] = Field(default_factory=dict, description="Each value as it was typed")


class Outcome(Settings):
    """Something that happens in a replicate or does not, for the report to count."""

    name: str
    statistic: str
    above: float = 0
    ever: bool = Field(False, description="Whether any row counts, or only the last")


class Replicate(NamedTuple):
    treatment: str
    number: int  # From 1.
    seed: int

    @property
    def folder(self) -> Path:
        return treatment_folder(self.treatment) / str(self.number)


class Study(Settings):
    format: int = FORMAT
    version: str = __version__
    title: str
    description: str = ""
    seed: int = Field(ge=0)
    replicates: int = Field(ge=1)
    steps: int | None = Field(None, ge=0, lt=2**62, description="None is each world's own")
    treatments: dict[str, Treatment]
    measures: tuple[str, ...] = ()
    outcomes: tuple[Outcome, ...] = ()
    plug_ins: tuple[str, ...] = ()
    files: dict[str, str] = Field(default_factory=dict, description="SHA-256 of those that travel")

    @property
    def size(self) -> int:
        return self.replicates * len(self.treatments)

    def replicate(self, treatment: str, number: int) -> Replicate:
        # 48 bits, so that a spreadsheet keeps every digit.
        digest = hashlib.sha256(f"{self.seed}\n{treatment}\n{number}".encode()).digest()
        return Replicate(treatment, number, int.from_bytes(digest[:6], "big"))

    def of_treatment(self, treatment: str) -> Iterator[Replicate]:
        return (self.replicate(treatment, number + 1) for number in range(self.replicates))

    def in_turn(self) -> Iterator[Replicate]:
        """The treatments take turns, so that the first to finish tell how long all will take."""
        for group in zip(*map(self.of_treatment, self.treatments), strict=True):
            yield from group


def treatment_folder(name: str) -> Path:
    """Return where a treatment's replicates are, within the study's folder."""
    if not _PLAIN_NAME.fullmatch(name):
        readable = re.sub(r"[^A-Za-z0-9_.=-]+", "_", name)[:60].lstrip(".-")
        name = f"{readable}+{hashlib.sha256(name.encode()).hexdigest()[:8]}"
    return Path("replicates", name)


def outcome_fault(statistic: str, known: list[str]) -> AlifelabError:
    advice = hint(statistic, known)
    return AlifelabError(f"an outcome counts {statistic}, which is no statistic{advice}")
