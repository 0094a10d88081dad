"""The layer under all of Avida's files: comments, continued lines, directives and numbers."""

import math
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from pydantic import ValidationError

from alifelab.core.errors import AlifelabError, hint
from alifelab.core.files import read_text
from alifelab.core.settings import first_fault

MAX_INCLUDE_DEPTH = 16
MAX_INCLUDES = 1000
MAX_DEFINITION = 4096  # characters

_WHOLE = re.compile(r"[-+]?[0-9]{1,18}(\.0*)?")
_REAL = re.compile(r"[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?")
_VALUE_DIRECTIVES = ("#inst_set", "#hw_type")


class Line(NamedTuple):
    text: str
    source: str
    number: int = 0

    @property
    def place(self) -> str:
        return f"{self.source}, line {self.number}" if self.number else self.source


_faults: ContextVar[list[str] | None] = ContextVar("faults", default=None)


@contextmanager
def collecting_faults() -> Iterator[list[str]]:
    """Within this, a bad line is noted and passed over. A worse fault is noted, and ends it."""
    faults: list[str] = []
    token = _faults.set(faults)
    try:
        yield faults
    except AlifelabError as error:
        faults.append(str(error))
    finally:
        _faults.reset(token)


class blame:  # A class, since it wraps every line of a large file and a generator is slow.
    """Put a file and line in front of any complaint raised inside."""

    def __init__(self, place: Line | str) -> None:
        self.place = place

    def __enter__(self) -> None:
        # A fault in a file that a line names is that line's fault.
        self.faults, self.token = _faults.get(), _faults.set(None)

    def __exit__(self, _: object, error: BaseException | None, __: object) -> bool | None:
        _faults.reset(self.token)
        if not isinstance(error, AlifelabError | ValidationError):
            return False
        cause = (
            str(error)
            if isinstance(error, AlifelabError)
            else ": ".join(filter(None, first_fault(error)))
        )
        if isinstance(self.place, str):
            raise AlifelabError(f"{self.place}: {cause}") from None
        if self.faults is None:
            raise AlifelabError(f"{self.place.place}: {cause}") from None
        self.faults.append(f"{self.place.place}: {cause}")
        return True


@dataclass
class Document:
    lines: list[Line] = field(default_factory=list)
    directives: dict[str, Line] = field(default_factory=dict)  # Their values, by name.


@dataclass(frozen=True)
class Folder:
    """Where an experiment's files are, and the `-def` definitions to read them with."""

    path: Path
    definitions: Mapping[str, str] = field(default_factory=dict)
    fallback: Path | None = None  # For files that `path` lacks.

    def find(self, name: str) -> Path:
        if self.fallback and not (self.path / name).exists() and (self.fallback / name).exists():
            return self.fallback / name
        return self.path / name

    def read(self, name: str) -> Document:
        reader = _Reader(self)
        reader.read(name, depth=0)
        return Document(list(_join_continued(reader.document.lines)), reader.document.directives)

    # A folder of Avida 1's files translates these three.
    def config_lines(self, name: str) -> list[Line]:
        return self.read(name).lines

    def legacy_instruction_lines(self, name: str) -> list[Line]:
        return self.read(name).lines

    def event_lines(self, name: str) -> list[Line]:
        return self.read(name).lines


class _Reader:
    def __init__(self, folder: Folder) -> None:
        self.folder = folder
        self.definitions = dict(folder.definitions)
        self.document = Document()
        self.includes = 0

    def read(self, name: str, depth: int) -> None:
        for number, text in enumerate(read_text(self.folder.find(name)).split("\n"), 1):
            for variable, value in self.definitions.items():
                text = text.replace(f"${variable}", value)
            if text.startswith("#"):
                with blame(Line(text, name, number)):
                    self._obey(Line(text, name, number), depth)
            else:
                text = " ".join(text.partition("#")[0].split())
                self.document.lines.append(Line(text, name, number))

    def _obey(self, line: Line, depth: int) -> None:
        directive, *words = line.text.split()
        if directive in _VALUE_DIRECTIVES:
            value = " ".join(words).partition("#")[0].strip()
            self.document.directives[directive[1:]] = line._replace(text=value)
        elif directive in ("#define", "#include", "#import") and not words:
            raise AlifelabError(f"{directive} needs a name")
        elif directive == "#define":
            self.definitions.pop(words[0], None)
            if words[1:]:
                if len(words[1]) > MAX_DEFINITION:
                    raise AlifelabError(f"a definition has at most {MAX_DEFINITION} characters")
                self.definitions[words[0]] = words[1]
        elif directive in ("#include", "#import"):
            self.includes += 1
            if depth == MAX_INCLUDE_DEPTH or self.includes > MAX_INCLUDES:
                raise AlifelabError("too many includes; does a file include itself?")
            variable, _, name = words[0].rpartition("=")
            self.read(self.definitions.get(variable, name.strip('<>"')), depth + 1)


def _join_continued(lines: list[Line]) -> Iterator[Line]:
    held: list[Line] = []
    for line in [*lines, Line("", "")]:
        if line.text.endswith("\\"):
            held.append(line._replace(text=line.text[:-1]))
            continue
        if held:
            line = held[0]._replace(text="".join(part.text for part in [*held, line]).strip())
            held = []
        if line.text:
            yield line


def whole(text: str, name: str) -> int:
    if not _WHOLE.fullmatch(text):
        raise AlifelabError(f"{name} needs a whole number, not {text[:40]!r}")
    return int(text.partition(".")[0])


def real(text: str, name: str) -> float:
    if not _REAL.fullmatch(text) or not math.isfinite(float(text)):
        advice = " (use a point for decimals)" if "," in text else ""
        raise AlifelabError(f"{name} needs a number, not {text[:40]!r}{advice}")
    return float(text)


def options(text: str, owner: str, supported: Collection[str]) -> dict[str, str]:
    """Parse `name=value:name=value`."""
    return dict(option_pairs(text, owner, supported))


def option_pairs(text: str, owner: str, supported: Collection[str]) -> Iterator[tuple[str, str]]:
    for option in filter(None, map(str.strip, text.split(":"))):
        name, equals, value = (part.strip() for part in option.partition("="))
        if not equals:
            raise AlifelabError(f"{owner} takes name=value, with : between; found {option!r}")
        if name.lower() not in supported:
            raise AlifelabError(f"{name} is not supported in {owner}{hint(name, supported)}")
        yield name.lower(), value
