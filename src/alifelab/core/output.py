"""A folder of results. It never overwrites what an earlier run left, and can be wound back."""

import itertools
import os
import shutil
import zlib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path, PurePath

from alifelab.core.errors import AlifelabError, log
from alifelab.core.files import replacing

Mark = tuple[int, int]  # A growing file's length and CRC-32.
_CREATE_NEW = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)


def check_inside(name: str) -> str:
    """Return the name of an output file, if it stays within its folder."""
    path = PurePath(os.path.normpath(name))
    if path.anchor or path.parts[:1] in ((), ("..",)) or "\0" in name:
        raise AlifelabError(f"writing {name}, outside the output folder, is not supported")
    return str(path)


class OutputFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.written: set[str] = set()
        self.marks: dict[str, Mark] = {}  # Of the files that are appended to.
        self._attic: Path | None = None
        self._unsynced: set[str] = set()

    def write(self, name: str, parts: Iterable[str | bytes]) -> None:
        with replacing(self.claim(name), synced=False) as file:
            file.writelines(part.encode() if isinstance(part, str) else part for part in parts)
        self._unsynced.add(name)

    def write_short(self, name: str, text: str) -> None:
        """For thousands of files. A new one is made under its own name, in a third of the time."""
        path, data = os.path.join(self.path, name), text.encode()  # noqa: PTH118
        try:
            descriptor = os.open(path, _CREATE_NEW, 0o666)
        except OSError:
            return self.write(name, [data])
        try:
            while data:
                data = data[os.write(descriptor, data) :]
        finally:
            os.close(descriptor)
            if data:
                Path(path).unlink()
        self.written.add(os.path.normpath(name))
        self._unsynced.add(name)

    def append(self, name: str, header: str, rows: str) -> None:
        """Add rows, after the header if this run has not written the file yet."""
        name = os.path.normpath(name)
        length, checksum = self.marks.get(name, (0, 0))
        data = (rows if length else header + rows).encode()
        with self.claim(name).open("ab") as file:
            file.write(data)
        self.marks[name] = (length + len(data), zlib.crc32(data, checksum))

    def has_written(self, name: str) -> bool:
        return os.path.normpath(name) in self.written

    def claim(self, name: str) -> Path:
        """Return a file's path, having moved aside any earlier run's file of that name."""
        path = self.path / name
        if not self.has_written(name):
            path.parent.mkdir(parents=True, exist_ok=True)
            if path.is_file():
                self.move_aside(name)
            self.written.add(os.path.normpath(name))
        return path

    def move_aside(self, name: str) -> None:
        if self._attic is None:
            choices = (self.path / f"replaced-{number}" for number in itertools.count(1))
            self._attic = next(choice for choice in choices if not choice.exists())
            log.info(f"Earlier files that this run replaces are moved to {self._attic}")
        steps = Path(os.path.relpath(self.path / name, self.path)).parts
        kept = self._attic.joinpath(*("_up" if step == ".." else step for step in steps))
        kept.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(self.path / name, kept)

    def sync(self) -> None:
        """Put all that was written on disk, so that no checkpoint can be ahead of it."""
        for name in (*self.marks, *self._unsynced):
            with suppress(FileNotFoundError), (self.path / name).open("r+b") as file:
                os.fsync(file.fileno())
        self._unsynced.clear()

    def rewind(self, written: Iterable[str], marks: Mapping[str, Mark]) -> None:
        """Take up where a checkpoint left off, dropping the rows that came after it."""
        self.written, self.marks = set(map(check_inside, written)), dict(marks)
        for name, (length, checksum) in marks.items():
            path = self.path / check_inside(name)
            kept = path.read_bytes()[:length] if path.is_file() else b""
            if not kept or (len(kept), zlib.crc32(kept)) != (length, checksum):
                raise AlifelabError(
                    f"{path} is missing or has been edited, so the run cannot go on"
                )
        for name, (length, _) in marks.items():
            os.truncate(self.path / name, length)
