"""How Numba compiles and caches the kernels.

Nothing here may allocate: reference counting is switched off, which makes arrays free to pass.
"""

import functools
import hashlib
import inspect
import pickle
from collections.abc import Callable, Iterator
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any, TypeAlias, TypeVar, cast

import numba
import numpy as np
import platformdirs
from numba.core import event

from alifelab.core.errors import log

Record: TypeAlias = Any  # One element of a structured array; writes go to the array.
Array: TypeAlias = Any  # An array inside a kernel, where NumPy's scalar types do not apply.
Function = TypeVar("Function", bound=Callable[..., Any])

# In a kernel, int() keeps a narrow type, and unsigned with signed makes a float.
widen: Callable[[Any], int] = cast(Any, np.int64)

_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def inline(function: Function) -> Function:
    """Compile into each kernel that calls it. Python cannot call the result."""
    return numba.njit(**_OPTIONS, no_cpython_wrapper=True, forceinline=True)(function)


def subroutine(function: Function) -> Function:
    """Compile a large or rarely run function once. Python cannot call the result."""
    return numba.njit(**_OPTIONS, no_cpython_wrapper=True, forceinline=False)(function)


def kernel(function: Function) -> Function:
    """Compile, on first use, a function that Python calls, and cache it on disk."""

    @functools.cache
    def compiled() -> Any:
        # Numba notices edits only in a function's own file, so each version gets its own folder.
        chosen = numba.config.CACHE_DIR
        root = Path(chosen or platformdirs.user_cache_dir("alifelab"))
        numba.config.CACHE_DIR = str(root / _fingerprint(function))
        try:
            return numba.njit(**_OPTIONS, nogil=True, cache=True)(function)
        finally:
            numba.config.CACHE_DIR = chosen

    @functools.wraps(function)
    def call(*arguments: Any) -> Any:
        dispatcher = compiled()
        if dispatcher.overloads:
            return dispatcher(*arguments)
        with event.install_listener("numba:compile", _CompileNotice()):
            return dispatcher(*arguments)

    return cast(Function, call)


class _CompileNotice(event.Listener):  # type: ignore[misc]
    given = False

    def on_start(self, _: object) -> None:
        if not _CompileNotice.given:
            _CompileNotice.given = True
            log.info("Compiling for this machine. This happens once and takes under a minute.")

    def on_end(self, _: object) -> None:
        pass


def _fingerprint(function: Callable[..., Any]) -> str:
    """Hash every source file and constant that the function can reach."""
    digest = hashlib.sha256(f"{numba.__version__} {numba.config.BOUNDSCHECK}".encode())
    files, seen, queue = {__file__}, {function}, [function]
    while queue:
        current = queue.pop()
        files.add(current.__code__.co_filename)
        for name in _global_names(current.__code__):
            value = current.__globals__.get(name)
            source = inspect.unwrap(value) if callable(value) else None
            if isinstance(source, FunctionType):
                if source not in seen and source.__module__.split(".")[0] != "numba":
                    seen.add(source)
                    queue.append(source)
            elif not callable(value) and not isinstance(value, ModuleType):
                digest.update(name.encode() + pickle.dumps(value))
    for path in sorted(files):
        digest.update(Path(path).read_bytes())
    return digest.hexdigest()[:20]


def _global_names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _global_names(constant)
