"""Everything that has a name in Avida's files, each declared once, beside its code.

Reading files, `--check`, the support page and the lab's help all come from these tables.
"""

import functools
import importlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, MutableMapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import numpy as np

from alifelab.core.errors import AlifelabError
from alifelab.core.settings import Settings

if TYPE_CHECKING:
    from alifelab.worlds.avida.actions.reading import Reading
    from alifelab.worlds.avida.drawing import Colouring
    from alifelab.worlds.avida.formats.lines import Folder
    from alifelab.worlds.avida.hardware.contract import Hardware
    from alifelab.worlds.avida.model.config import Config
    from alifelab.worlds.avida.model.events import Action
    from alifelab.worlds.avida.model.setup import Setup
    from alifelab.worlds.avida.population.parts import Part


Key = TypeVar("Key")
Entry = TypeVar("Entry")
# Tells the rows of a family apart, where they share their code.
Variant = int | Callable[["Setup"], int]


class InstructionKind(NamedTuple):
    name: str
    group: str  # nop, flow, maths, store, talk, breed or other. It gives its colour in the lab.
    meaning: str  # When no nop follows it.
    opcode: int  # The interpreter's branch.
    is_private: bool = True  # It neither touches nor depends on anything outside its own CPU.
    # It is shared only to read its organism's own traits, and is private where no other sets those.
    only_reads_own: bool = False
    only_numbers: bool = False  # It changes no memory and no head, and skips nothing.
    gives_output: bool = False
    uses_bonus: bool = False  # It reads or changes it, other than by an output's reactions.
    only_tallies: bool = False  # It is shared only to add to tallies, and set its own traits.
    reads_memories: bool = False  # Of other organisms, as those were when their stretches began.
    # For a shared one: gives the address of a test of whether it need not wait. See asking.py.
    link_privacy_test: Callable[[], int] | None = None
    mating: int = 0
    # Gives its code's address, for narrow or wide tapes, unless that is inline.
    link: Callable[[bool], int] | None = None
    extends_cpu: bool = False  # It needs state that the plain CPU lacks.
    reads_counts: bool = False  # Of the instructions that organisms have executed.
    forks: bool = False  # It can start a thread.
    is_entry: bool = False  # Another organism can send it here, at any moment.
    # Its feature is to be told, by HAS_RESET, of a reset without a divide.
    heeds_resets: bool = False
    needs: str = ""  # Another instruction, without which Avida stops.
    variant: Variant = 0
    feature: str = ""


class ActionKind(NamedTuple):
    name: str
    meaning: str
    parse: Callable[[list[str], "Reading"], "Action"]


class Trait(NamedTuple):
    default: bool | int | float
    is_inherited: bool = False
    shape: tuple[int, ...] = ()  # If it is a list, the most that it holds.
    length: Callable[["Setup"], int] | None = None  # How much of that a world has room for.
    within: tuple[float, float] | None = None  # What a checkpoint may hold.


@dataclass(eq=False)
class Unit:
    """What the core needs to know of a feature. `Feature` is the way to declare one."""

    name: str
    settings: dict[str, tuple[Any, Any]] = field(default_factory=dict)  # Types and pydantic Fields.
    traits: dict[str, Trait] = field(default_factory=dict)
    tallies: dict[str, int | float] = field(default_factory=dict)
    hooks: list[tuple[int, Callable[[Any], int]]] = field(default_factory=list)
    part: "type[Part] | None" = None
    is_used: Callable[["Setup"], object] | None = None  # If not whenever its names are.
    is_built_in: bool = True
    requires: tuple[str, ...] = ()  # Other features, which are used whenever it is.
    alters: tuple[str, ...] = ()  # The features whose traits it sets in others, as they run.
    # Those of its settings that may bring it into use. SetConfig of one needs it from the start.
    woken_by: tuple[str, ...] = ()
    checks: list[Callable[["Setup"], None]] = field(default_factory=list)
    # Of settings that are being read. Saved worlds that would fail these must still open.
    reading_checks: list[Callable[["Config"], None]] = field(default_factory=list)
    read_files: Callable[["Folder", "Config"], dict[str, Any]] = lambda *_: {}  # Parts of a setup.
    rates: tuple[str, ...] = ()  # Those of its settings that ZeroMuts sets to 0.
    fill_rules: Callable[[Any, "Setup"], None] = lambda *_: None  # Once the rest are filled.
    # The columns of each of its notes, which environment/notes.py names, in a CPU's counts.
    notes: Callable[["Setup"], dict[str, int]] | None = None
    fill_stores: Callable[[Any, "Setup"], None] = lambda *_: None  # Before the instructions are.
    colourings: Callable[["Setup"], Mapping[str, "Colouring"]] = lambda _: {}

    @property
    def settings_type(self) -> np.dtype[Any]:
        """Kernels see only the numbers."""
        defaults = {name: about.default for name, (_, about) in self.settings.items()}
        return _record_type({k: v for k, v in defaults.items() if not isinstance(v, str)})

    @property
    def traits_type(self) -> np.dtype[Any]:
        plain = _record_type({name: trait.default for name, trait in self.traits.items()})
        return np.dtype([(name, plain[name], it.shape) for name, it in self.traits.items()], True)

    def traits_type_in(self, setup: "Setup") -> np.dtype[Any]:
        """With its last list cut to this world's length."""
        whole = self.traits_type
        return np.dtype(
            [
                (name, whole[name].base, (trait.length(setup),) if trait.length else trait.shape)
                for name, trait in self.traits.items()
            ]
        )

    @property
    def tallies_type(self) -> np.dtype[Any]:
        return _record_type(self.tallies)

    def settings_record(self, config: "Config") -> Any:
        record: Any = np.zeros(1, self.settings_type)[0]
        for name in record.dtype.names:
            record[name] = getattr(config, name)
        return record


def fields_of(model: type[Settings]) -> dict[str, tuple[Any, Any]]:
    return {name: (about.annotation, about) for name, about in model.model_fields.items()}


def settings_type_of(model: type[Settings]) -> np.dtype[Any]:
    return Unit("", fields_of(model)).settings_type


def _record_type(examples: Mapping[str, object]) -> np.dtype[Any]:
    fields = [(name, "f8" if isinstance(each, float) else "i8") for name, each in examples.items()]
    return np.dtype(fields, align=True)


@functools.cache
def import_all(pattern: str) -> None:
    """Import the files and patterns of this package that fit, such as `features/*/actions*`."""
    home = Path(__file__).parent.parent
    for path in sorted(home.glob(pattern)):
        if not path.name.startswith(("_", ".")) and (path.suffix == ".py" or _is_package(path)):
            names = path.relative_to(home).with_suffix("").parts
            importlib.import_module(".".join(["alifelab.worlds.avida", *names]))


def _is_package(path: Path) -> bool:
    return (path / "__init__.py").exists()


class Registry(MutableMapping[Key, Entry]):
    """Imports the files that declare its names only when it lacks one, or is gone through.

    So the everyday run does not wait for the hundreds of names that it has no use for.
    """

    def __init__(self, *patterns: str) -> None:
        self.known: dict[Key, Entry] = {}
        self._patterns = patterns

    def _whole(self) -> dict[Key, Entry]:
        patterns, self._patterns = self._patterns, ()
        for pattern in patterns:
            import_all(pattern)
        return self.known

    def __getitem__(self, name: Key) -> Entry:
        return self.known[name] if name in self.known else self._whole()[name]

    def __setitem__(self, name: Key, entry: Entry) -> None:
        self.known[name] = entry

    def __delitem__(self, name: Key) -> None:
        del self.known[name]

    def __iter__(self) -> Iterator[Key]:
        return iter(self._whole())

    def __len__(self) -> int:
        return len(self._whole())


HARDWARE: Registry[int, "Hardware"] = Registry("hardware/*/cpu.py")  # By hw_type.
INSTRUCTIONS: defaultdict[int, Registry[str, InstructionKind]] = defaultdict(Registry)  # Likewise.
INSTRUCTIONS[0] = Registry("hardware/heads/*", "features/*/instructions*")
INSTRUCTIONS[3] = Registry("hardware/experimental/*", "features/*/experimental*")
ACTION_FILES = "actions/*", "reports/*", "features/*/actions*", "features/*/reports*"
ACTIONS: Registry[str, ActionKind] = Registry(*ACTION_FILES)  # By lower-case name.
FEATURES: dict[str, Unit] = {}


def is_plug_ins(kind: InstructionKind) -> bool:
    return kind.feature in FEATURES and not FEATURES[kind.feature].is_built_in


def declare_instruction(hw_type: int, kind: InstructionKind) -> int:
    """Return its opcode. Only a plug-in's may be declared again, since its file may be reloaded."""
    kinds = INSTRUCTIONS[hw_type] if is_plug_ins(kind) else INSTRUCTIONS[hw_type].known
    if (earlier := kinds.get(kind.name)) and not is_plug_ins(earlier):
        raise AlifelabError(f"{kind.name} is built in; give yours another name")
    INSTRUCTIONS[hw_type][kind.name] = kind
    return kind.opcode
