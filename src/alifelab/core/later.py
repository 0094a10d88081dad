"""Importing modules only when they are needed."""

import gc
import importlib
import pkgutil
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import Any


class _Later(ModuleType):
    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)  # It is only being inspected.
        return getattr(importlib.import_module(self.__name__), name)


def imported_later(name: str) -> Any:
    """Stand in for a module, and import it when one of its names is first used."""
    return _Later(name)


def resolved(name: str) -> Any:
    """Import `module:name`. Nearly all that an import makes is kept, so collecting it is waste."""
    with without_collecting():
        return pkgutil.resolve_name(name)


@contextmanager
def without_collecting() -> Iterator[None]:
    """Pause the garbage collector. Only a thread that found it running may stop or restart it."""
    is_ours = gc.isenabled()
    try:  # Ctrl-C can come between any two lines.
        if is_ours:
            gc.disable()
        yield
    finally:
        if is_ours:
            gc.enable()
