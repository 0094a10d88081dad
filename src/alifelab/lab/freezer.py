"""The freezer: a folder of ordinary files, which the command reads and writes too."""

import functools
import itertools
import re
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Literal, NamedTuple
from urllib.parse import unquote

from alifelab.core.errors import AlifelabError
from alifelab.core.files import read_text, replacing
from alifelab.core.run import CHECKPOINT
from alifelab.core.settings_file import read_settings_file
from alifelab.core.world import World
from alifelab.lab.families import check_size
from alifelab.worlds.boppers.bopper_file import ONE_BOPPER
from alifelab.worlds.sources import checkpoint_at, find_recipe, open_checkpoint

MAX_NAME_BYTES = 200
MAX_UPLOAD_BYTES = 128 * 2**20
MAX_TEXT_BYTES = 16 * 2**20
RECENT_WORLDS = 4

Kind = Literal["world", "settings", "pattern", "program", "organism", "bopper"]
KINDS: dict[str, Kind] = {
    ".npz": "world",
    ".toml": "settings",
    ".rle": "pattern",
    ".cells": "pattern",
    ".tm": "program",
    ".turmite": "program",
    ".org": "organism",
}
_UNSAFE = re.compile(r'[\x00-\x1f/\\:*?"<>|%]|^\.|\.$')  # In a file's name, on some system.


class Item(NamedTuple):
    name: str
    kind: Kind
    path: Path  # A world's is its run folder, or a lone checkpoint.
    modified: float

    @property
    def file(self) -> Path:
        return self.path / CHECKPOINT if self.path.is_dir() else self.path


def open_world(source: str | Path) -> World[Any]:
    """As `alifelab.load`, within the lab's limits."""
    if checkpoint := checkpoint_at(source):
        return open_checkpoint(checkpoint, check_size)[0]
    recipe = check_size(find_recipe(str(source), {}))
    return recipe.world_type(recipe.settings, recipe.seed)


def _spelled(name: str) -> str:
    spelled = _UNSAFE.sub(lambda found: f"%{ord(found[0]):02X}", name.strip())
    if not 0 < len(spelled.encode(errors="replace")) <= MAX_NAME_BYTES:
        raise AlifelabError("that name is too long" if spelled else "it needs a name")
    return spelled


def _kind_of(path: Path) -> Kind | None:
    if path.is_dir():
        return "world" if (path / CHECKPOINT).is_file() else None
    if (kind := KINDS.get(path.suffix.lower())) == "settings":
        with suppress(AlifelabError, OSError):  # Opening it will say what is wrong.
            return "bopper" if _holds_a_bopper(path, path.stat().st_mtime_ns) else kind
    return kind


@functools.lru_cache(maxsize=10_000)
def _holds_a_bopper(path: Path, modified: int) -> bool:
    """Remembered, since the pages wait while a freezer is listed."""
    return read_settings_file(path).world == ONE_BOPPER


def _items_in(folder: Path) -> list[Item]:
    """Newest first. Links are left out, since they could lead outside the freezer."""
    items = []
    for path in folder.glob("[!.]*"):
        if not (path.is_symlink() or (path / CHECKPOINT).is_symlink()) and (kind := _kind_of(path)):
            item = Item(unquote(path.name if path.is_dir() else path.stem), kind, path, 0)
            with suppress(FileNotFoundError):
                items.append(item._replace(modified=item.file.stat().st_mtime))
    return sorted(items, key=lambda item: -item.modified)


class Freezer:
    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        self._recent = self.folder / ".recent"
        self._recent.mkdir(parents=True, exist_ok=True)

    def items(self) -> list[Item]:
        return _items_in(self.folder)

    def recent(self) -> list[Item]:
        """The worlds that were last in the lab."""
        found = _items_in(self._recent)
        return [item._replace(name=item.name.partition("-")[2]) for item in found]

    def new_recent_slot(self, title: str) -> Path:
        return self._recent / _spelled(f"{time.time_ns()}-{title[:44]}")

    def save_recent(self, world: World[Any], slot: Path) -> None:
        slot.mkdir(parents=True, exist_ok=True)
        world.save(slot / CHECKPOINT)
        for item in self.recent()[RECENT_WORLDS:]:
            self.remove(item)

    def free_path(self, name: str, suffix: str) -> Path:
        """Nothing is overwritten: a name that is taken gets a number."""
        endings = itertools.chain([""], (f" {number}" for number in itertools.count(2)))
        paths = (self.folder / f"{_spelled(name)}{ending}{suffix}" for ending in endings)
        return next(path for path in paths if not (path.exists() or path.is_symlink()))

    def keep_world(self, world: World[Any], name: str) -> None:
        with self.scratch() as scratch:
            (folder := scratch / "world").mkdir()
            world.save(folder / CHECKPOINT)
            folder.rename(self.free_path(name, ""))

    def keep_text(self, text: str, name: str, suffix: str) -> None:
        with replacing(self.free_path(name, suffix)) as file:
            file.write(text.encode())

    def remove(self, item: Item) -> None:
        if item.path.is_dir():
            shutil.rmtree(item.path)
        else:
            item.path.unlink(missing_ok=True)

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        with tempfile.TemporaryDirectory(prefix=".scratch-", dir=self.folder) as name:
            try:
                yield Path(name)
            except AlifelabError as error:
                raise AlifelabError(re.sub(re.escape(name) + ".", "", str(error))) from None

    @staticmethod
    def upload_name(name: str) -> tuple[str, int]:
        """Return a safe name for an uploaded file, and the most bytes that it may have."""
        if (kind := KINDS.get(Path(name).suffix.lower())) is None:
            raise AlifelabError(f"the freezer takes {', '.join(KINDS)} files, not {name}")
        return _spelled(name), MAX_UPLOAD_BYTES if kind == "world" else MAX_TEXT_BYTES

    def take_in(self, path: Path) -> None:
        """Keep an uploaded file, if it can be read."""
        name, kind = unquote(path.stem), _kind_of(path)
        if kind == "world":  # Saved afresh, without the list of files that its run had written.
            self.keep_world(open_world(path), name)
            return
        if kind in ("organism", "bopper"):  # These are checked against the world that takes them.
            read_text(path)
        else:
            check_size(find_recipe(str(path), {}))
        path.rename(self.free_path(name, path.suffix))
