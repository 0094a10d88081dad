"""How Numba compiles and caches the kernels.

Nothing here may allocate: reference counting is switched off, which makes arrays free to pass.
"""

import functools
import hashlib
import inspect
import pickle
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from types import CodeType, FunctionType, ModuleType, SimpleNamespace
from typing import Any, TypeAlias, TypeVar, cast

import numba
import numpy as np
import platformdirs
from numba.core import event
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.compiler_lock import global_compiler_lock
from numba.core.errors import NumbaExperimentalFeatureWarning

from alifelab.core.errors import log

Record: TypeAlias = Any  # One element of a structured array; writes go to the array.
Array: TypeAlias = Any  # An array inside a kernel, where NumPy's scalar types do not apply.
Function = TypeVar("Function", bound=Callable[..., Any])

# In a kernel, int() keeps a narrow type, and unsigned with signed makes a float.
widen: Callable[[Any], int] = cast(Any, np.int64)

_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


class _UnbuiltLibrary(JITCodeLibrary):  # type: ignore[misc]
    """A function's code, left for the kernel that calls it to optimize and assemble.

    Numba would do both again at every level of a chain of calls, which triples the compile time.
    """

    codegen = SimpleNamespace(get_env_name=str, set_env=lambda *_: None)

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalize_dynamic_globals()
        self._finalized = True

    def get_pointer_to_function(self, _: str) -> int:
        return 0


class _PartCompiler(Compiler):  # type: ignore[misc]
    def __init__(self, typing: Any, target: Any, _: Any, *rest: Any) -> None:
        super().__init__(typing, target, _UnbuiltLibrary(target.codegen(), "part"), *rest)


_PART_OPTIONS = _OPTIONS | {"no_cpython_wrapper": True, "pipeline_class": _PartCompiler}


def inline(function: Function) -> Function:
    """Compile into each kernel that calls it. Python cannot call the result."""
    return numba.njit(**_PART_OPTIONS, forceinline=True)(function)


def subroutine(function: Function) -> Function:
    """Compile a large or rarely run function once. Python cannot call the result."""
    return numba.njit(**_PART_OPTIONS, forceinline=False)(function)


def kernel(function: Function) -> Function:
    """Compile, on first use, a function that Python calls, and cache it on disk."""

    @functools.cache
    @global_compiler_lock  # type: ignore[untyped-decorator]
    def compiled() -> Any:
        # Numba notices edits only in a function's own file, so each version gets its own folder.
        # The lock keeps other threads from seeing that folder as the user's choice.
        chosen = numba.config.CACHE_DIR
        root = Path(chosen or platformdirs.user_cache_dir("alifelab"))
        numba.config.CACHE_DIR = str(root / _fingerprint(function))
        try:
            dispatcher = numba.njit(**_OPTIONS, nogil=True, cache=True)(function)
        finally:
            numba.config.CACHE_DIR = chosen
        dispatcher._compile_for_args = functools.partial(_compile, dispatcher._compile_for_args)
        return dispatcher

    @functools.wraps(function)
    def call(*arguments: Any) -> Any:
        return compiled()(*arguments)

    return cast(Function, call)


def _compile(compile_for: Callable[..., Any], *arguments: Any) -> Any:
    """Numba comes here for each new set of argument types."""
    with event.install_listener("numba:compile", _CompileNotice()), warnings.catch_warnings():
        # Numba remarks on it when one record's fields are among another's.
        warnings.simplefilter("ignore", NumbaExperimentalFeatureWarning)
        return compile_for(*arguments)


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
