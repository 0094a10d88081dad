"""Golly, where it is installed."""

import shutil
from pathlib import Path

import pytest

_PROGRAM = shutil.which("bgolly")
GOLLY = Path(_PROGRAM or "bgolly").resolve().parent.parent / "share/golly"
needs_bgolly = pytest.mark.skipif(not _PROGRAM, reason="bgolly is not installed")
needs_gollys_files = pytest.mark.skipif(
    not (_PROGRAM and GOLLY.is_dir()), reason="Golly's patterns and rules are not installed"
)
