"""How Numba compiles and caches the kernels.

Nothing here may allocate: reference counting is switched off, which makes arrays free to pass.
"""

import functools
import itertools
import pickle
import secrets
import sys
import warnings
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace
from typing import Any, TypeAlias, TypeVar, cast

import numba
import numpy as np
from llvmlite import binding, ir
from numba.core import cgutils, pythonapi, serialize
from numba.core.bytecode import FunctionIdentity
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler, CompileResult
from numba.core.compiler_lock import global_compiler_lock
from numba.core.errors import NumbaExperimentalFeatureWarning
from numba.core.registry import CPUDispatcher
from numba.core.runtime import rtsys

from alifelab.core.code_cache import cached, fingerprint
from alifelab.core.errors import log

Record: TypeAlias = Any  # One element of a structured array; writes go to the array.
Array: TypeAlias = Any  # An array inside a kernel, where NumPy's scalar types do not apply.
Function = TypeVar("Function", bound=Callable[..., Any])

# In a kernel, int() keeps a narrow type, and unsigned with signed makes a float.
widen: Callable[[Any], int] = cast(Any, np.int64)

_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}

# A function's symbol is told apart from its namesakes only by counters. Were they to start at 1 in
# every process, a kernel from the cache could be linked to code for another kind of record.
FunctionIdentity._unique_ids = itertools.count(secrets.randbits(60))


def _unbox_record(kind: Any, record: Any, call: Any) -> Any:
    """Numba's way has NumPy spell out every field, which would be most of the cost of a call."""
    python, builder, integer = call.pyapi, call.builder, ir.IntType(32)
    buffer = python.alloca_buffer()  # It begins with the address.
    signature = ir.FunctionType(integer, [python.pyobj, buffer.type, integer])
    get_buffer = cgutils.get_or_insert_function(builder.module, signature, "PyObject_GetBuffer")
    failed = cgutils.is_true(builder, builder.call(get_buffer, [record, buffer, integer(0)]))
    address = builder.load(builder.bitcast(buffer, call.context.get_value_type(kind).as_pointer()))
    return pythonapi.NativeValue(address, failed, lambda: python.release_buffer(buffer))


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


class _Part:
    """Numba's dispatcher is made only when a kernel is compiled, since there are hundreds."""

    def __init__(self, function: Callable[..., Any], *, forceinline: bool) -> None:
        functools.update_wrapper(self, function)
        self._function, self._options = function, _PART_OPTIONS | {"forceinline": forceinline}

    @functools.cached_property
    def _numba_type_(self) -> Any:
        # Kept here, since its type holds it only weakly.
        self._dispatcher = numba.njit(**self._options)(self._function)
        return self._dispatcher._numba_type_

    def __call__(self, *arguments: Any) -> Any:
        raise TypeError("only a kernel can call this function")


def inline(function: Function) -> Function:
    """Compile into each kernel that calls it. Python cannot call the result."""
    return cast(Function, _Part(function, forceinline=True))


def subroutine(function: Function) -> Function:
    """Compile a large or rarely run function once. Python cannot call the result."""
    return cast(Function, _Part(function, forceinline=False))


def view(function: Function) -> Function:
    """Like `inline`, for a function that returns part of an array, which Numba would refuse."""
    return numba.njit(inline="always")(function)


def kernel(function: Function) -> Function:
    """Compile, on first use, a function that Python calls, and cache it on disk."""

    @functools.cache
    @global_compiler_lock  # type: ignore[untyped-decorator]
    def compiled() -> Any:
        return _Kernel(function, targetoptions=_OPTIONS | {"nopython": True, "nogil": True})

    @functools.wraps(function)
    def call(*arguments: Any) -> Any:
        return compiled()(*arguments)

    return cast(Function, call)


class _Kernel(CPUDispatcher):  # type: ignore[misc]
    @global_compiler_lock  # type: ignore[untyped-decorator]
    def compile(self, types: tuple[Any, ...]) -> Any:
        """Numba comes here for each new set of argument types."""
        if types not in self.overloads:
            code = cached(self._entry_name(types), lambda: self._make(types))
            if types not in self.overloads:
                rtsys.initialize(self.targetctx)
                self.add_overload(CompileResult._rebuild(self.targetctx, *pickle.loads(code)))
        return self.overloads[types].entry_point

    def _entry_name(self, types: tuple[Any, ...]) -> str:
        function, processor = self.py_func, self.targetctx.codegen().magic_tuple()
        tools = (sys.version_info, numba.__version__, np.__version__, Path(__file__).read_bytes())
        options = (numba.config.BOUNDSCHECK, int(numba.config.OPT))
        whose = (function.__module__, function.__qualname__, [*map(_spelling, types)])
        return f"{function.__name__}-{fingerprint(function, whose, processor, tools, options)}"

    def _make(self, types: tuple[Any, ...]) -> bytes:
        from numba.core import boxing  # noqa: F401 - It must register its own way first.

        _say_compiling()
        pythonapi._unboxers.functions[numba.types.Record] = _unbox_record
        # Numba remarks on it when one record's fields are among another's.
        with warnings.catch_warnings(action="ignore", category=NumbaExperimentalFeatureWarning):
            super().compile(types)
        result = self.overloads[types]
        if result.library.has_dynamic_globals:
            raise TypeError(f"{self.__name__} holds an address; pass large arrays as arguments")
        result.library._shared_module = _names_alone(result.library._final_module)
        return serialize.dumps(result._reduce())


def _names_alone(module: Any) -> Any:
    """Numba would store and parse all of a kernel's bitcode, for linking that never happens."""
    stub, zero = ir.Module(), ir.IntType(8)(0)
    for symbol in (*module.functions, *module.global_variables):
        if symbol.name and not symbol.is_declaration:
            ir.GlobalVariable(stub, zero.type, symbol.name).initializer = zero
    return binding.parse_assembly(str(stub))


def _spelling(kind: Any) -> object:
    """A named tuple's own spelling leaves out its fields' names."""
    if isinstance(kind, numba.types.BaseTuple):
        return str(kind), getattr(kind, "fields", ()), [*map(_spelling, kind)]
    return str(kind)


@functools.cache
def _say_compiling() -> None:
    log.info("Compiling for this machine. This happens once and takes under a minute.")
