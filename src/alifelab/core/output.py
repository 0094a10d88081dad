"""A folder of results. It never overwrites what an earlier run left, and can be wound back."""

import itertools
import os
import shutil
import zlib
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path, PurePath

from alifelab.core.errors import AlifelabError, log
from alifelab.core.files import replacing
from alifelab.core.writers import visiting

CHECKPOINT = "checkpoint.npz"
_JOURNAL = ".written"  # Names the files that a run has begun since its last checkpoint.
Mark = tuple[int, int]  # A growing file's length and CRC-32.
_MOST_HELD = 1 << 24  # bytes
_CREATE_NEW = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)


def check_inside(name: str) -> str:
    """Return the name of an output file, if it stays within its folder."""
    path = PurePath(os.path.normpath(name))
    if path.anchor or path.parts[:1] in ((), ("..",)) or "\0" in name:
        raise AlifelabError(f"writing {name}, outside the output folder, is not supported")
    return str(path)


class OutputFolder:
    def __init__(self, path: Path, *, keeps_journal: bool = False) -> None:
        self.path, self._keeps_journal = path, keeps_journal
        self.written: set[str] = set()
        self.marks: dict[str, Mark] = {}  # Of the files that are appended to.
        self._backup: Path | None = None
        self._unsynced: set[str] = set()
        self._held: defaultdict[str, list[bytes]] = defaultdict(list)  # Rows, by their file.
        self._room = 0  # For more of them, in bytes.
        self.spell: Callable[[str], str] = str  # A world may write its text in a form of its own.

    def write(self, name: str, parts: Iterable[str | bytes]) -> None:
        self._held.pop(os.path.normpath(name), None)
        with replacing(self.claim(name), synced=False) as file:
            file.writelines(map(self._encoded, parts))
        self._unsynced.add(name)

    def _encoded(self, part: str | bytes) -> bytes:
        return self.spell(part).encode() if isinstance(part, str) else part

    def write_short(self, name: str, text: str) -> None:
        """For thousands of files. A new one is made under its own name, in a third of the time."""
        path, data = os.path.join(self.path, name), self.spell(text).encode()  # noqa: PTH118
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
        self._note(name)
        self._unsynced.add(name)

    def append(self, name: str, header: str, rows: str | bytes) -> None:
        """Add rows, after the header if this run has not written the file yet."""
        name = os.path.normpath(name)
        length, checksum = self.marks.get(name, (0, 0))
        data = self._encoded(rows) if length else self._encoded(header) + self._encoded(rows)
        if name not in self.written:
            self.claim(name).touch()
        self._held[name].append(data)
        self.marks[name] = (length + len(data), zlib.crc32(data, checksum))
        self._room -= len(data) + 1
        if self._room < 0:
            self.release_rows()

    @contextmanager
    def holding_rows(self) -> Iterator[None]:
        """Let rows wait until this is left, since opening a file costs more than making a row."""
        self._room = _MOST_HELD
        try:
            yield
        finally:
            self.release_rows()

    def release_rows(self) -> None:
        """Write those that wait, and hold no more."""
        self._room = 0
        while self._held:
            name, rows = self._held.popitem()
            with (self.path / name).open("ab") as file:
                file.writelines(rows)

    def has_written(self, name: str) -> bool:
        return os.path.normpath(name) in self.written

    def claim(self, name: str) -> Path:
        """Return a file's path, having moved aside any earlier run's file of that name."""
        path = self.path / name
        if not self.has_written(name):
            path.parent.mkdir(parents=True, exist_ok=True)
            if path.is_file():
                self.move_aside(name)
            self._note(name)
        return path

    def _note(self, name: str) -> None:
        self.written.add(name := os.path.normpath(name))
        if self._keeps_journal:
            with (self.path / _JOURNAL).open("ab") as journal:
                journal.write(os.fsencode(name) + b"\n")

    def clear_journal(self) -> None:
        (self.path / _JOURNAL).unlink(missing_ok=True)

    def _journal(self) -> list[str]:
        path = self.path / _JOURNAL
        lines = path.read_bytes().split(b"\n")[:-1] if path.is_file() else []
        return [check_inside(os.fsdecode(line)) for line in lines]

    def move_aside(self, name: str) -> None:
        home = (self.path / name).parent
        is_ours = home.resolve() == self.path.resolve()  # Whose lock the caller sees to.
        with nullcontext() if is_ours else visiting(home, f"give {name} another name"):
            if self._backup is None:
                log.info(f"Earlier files that are replaced are moved to {self._backup_folder()}")
            shutil.move(self.path / name, self._place_in_backup(name))

    def _backup_folder(self) -> Path:
        choices = (self.path / f"replaced-{number}" for number in itertools.count(1))
        self._backup = self._backup or next(choice for choice in choices if not choice.exists())
        return self._backup

    def _place_in_backup(self, name: str) -> Path:
        steps = Path(os.path.relpath(self.path / name, self.path)).parts
        kept = self._backup_folder().joinpath(*("_up" if step == ".." else step for step in steps))
        kept.parent.mkdir(parents=True, exist_ok=True)
        return kept

    def move_run_aside(
        self, written: Iterable[str], marks: Mapping[str, Mark], inputs: Collection[Path]
    ) -> None:
        """Move all of a run's files to where it can be resumed. Any of `inputs` is copied."""
        log.info(f"The run that was in {self.path} is moved to {self._backup_folder()}")
        names = {*map(check_inside, written), *self._journal(), _JOURNAL}
        displaced = {name: self._displaced(name, marks[name]) for name in names & marks.keys()}
        # These two go last, so that what an interruption leaves is still known as a run's.
        for name in sorted(names, key=lambda name: name in (CHECKPOINT, _JOURNAL)):
            if (path := displaced.get(name) or self.path / name).exists():
                move = shutil.copy2 if path.resolve() in inputs else shutil.move
                move(path, self._place_in_backup(name))
        for folder in sorted({up for name in names for up in Path(name).parents[:-1]})[::-1]:
            with suppress(OSError):  # It holds other files too.
                (self.path / folder).rmdir()
        self._backup = None

    def _displaced(self, name: str, mark: Mark) -> Path | None:
        """Find a run's growing file if an analysis has moved it aside, to use its name."""
        backups = (
            each for each in self.path.glob("replaced-*") if not (each / CHECKPOINT).exists()
        )
        found = next((each / name for each in backups if _begins_as(each / name, mark)), None)
        return None if not found or _begins_as(self.path / name, mark) else found

    def sync(self) -> None:
        """Put all that was written on disk, so that no checkpoint can be ahead of it."""
        self.release_rows()
        for name in (*self.marks, *self._unsynced):
            with suppress(FileNotFoundError), (self.path / name).open("r+b") as file:
                os.fsync(file.fileno())
        self._unsynced.clear()

    def rewind(self, written: Iterable[str], marks: Mapping[str, Mark]) -> None:
        """Take up where a checkpoint left off, dropping the rows that came after it."""
        self.written, self.marks = set(map(check_inside, written)), dict(marks)
        displaced = {name: self._displaced(check_inside(name), marks[name]) for name in marks}
        for name, mark in marks.items():
            if not (displaced[name] or _begins_as(self.path / name, mark)):
                raise AlifelabError(
                    f"{self.path / name} is missing or has been edited, so the run cannot go on"
                )
        strays = [name for name in self._journal() if not self.has_written(name)]
        for name in (*strays, *filter(displaced.get, marks)):
            if (self.path / name).is_file():
                self.move_aside(name)
        for name, (length, _) in marks.items():
            if found := displaced[name]:
                shutil.move(found, self.path / name)
            os.truncate(self.path / name, length)


def _begins_as(path: Path, mark: Mark) -> bool:
    if not path.is_file():
        return False
    kept = path.read_bytes()[: mark[0]]
    return (len(kept), zlib.crc32(kept)) == mark
