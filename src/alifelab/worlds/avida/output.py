"""The data folder. It never overwrites what an earlier run left."""

import itertools
import os
import shutil
from collections.abc import Iterable
from pathlib import Path

from alifelab import __version__
from alifelab.core.errors import log
from alifelab.core.files import replacing


class DataFolder:
    def __init__(self, path: Path, seed: int) -> None:
        self.path = path
        self.stamp = f"alifelab {__version__}, seed {seed}"
        self.written: set[str] = set()
        self._attic: Path | None = None

    def write(self, name: str, text: Iterable[str]) -> None:
        with replacing(self.claim(name)) as file:
            file.writelines(part.encode() for part in text)

    def append(self, name: str, header: str, row: str) -> None:
        """Add a row, after the header if this run has not written the file yet."""
        text = row if self.has_written(name) else header + row
        with self.claim(name).open("ab") as file:
            file.write(text.encode())

    def has_written(self, name: str) -> bool:
        return os.path.normpath(name) in self.written

    def claim(self, name: str) -> Path:
        """Return a file's path, having moved aside any earlier run's file of that name."""
        path = self.path / name
        if not self.has_written(name):
            path.parent.mkdir(parents=True, exist_ok=True)
            if path.is_file():
                self._move_aside(path)
            self.written.add(os.path.normpath(name))
        return path

    def _move_aside(self, path: Path) -> None:
        if self._attic is None:
            choices = (self.path / f"replaced-{number}" for number in itertools.count(1))
            self._attic = next(choice for choice in choices if not choice.exists())
            log.info(f"Earlier files that this run replaces are moved to {self._attic}")
        steps = Path(os.path.relpath(path, self.path)).parts
        kept = self._attic.joinpath(*("_up" if step == ".." else step for step in steps))
        kept.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(path, kept)
