"""Reading people's text files, and writing files whole."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from alifelab.core.errors import AlifelabError


def read_text(path: Path) -> str:
    """Bytes that are not UTF-8 are replaced: they are harmless in comments, and show elsewhere."""
    try:
        text = path.read_text(encoding="utf-8-sig", errors="replace")
    except (OSError, ValueError) as error:
        raise AlifelabError(f"cannot read {path}: {getattr(error, 'strerror', error)}") from None
    if "\0" in text:
        raise AlifelabError(f"{path} is not plain text; save it as UTF-8")
    return text


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """Open a file that appears under its name only when it is complete."""
    partial = path.with_name(f".{path.name}.partial")
    try:
        with partial.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
