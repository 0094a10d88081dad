"""Declaring functions that Numba compiles. Numba itself is imported only if the cache lacks one.

Nothing here may allocate: reference counting is switched off, which makes arrays free to pass.
"""

import ctypes
import functools
import hashlib
import inspect
import pkgutil
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeAlias, TypeVar, cast

import numpy as np

from alifelab.core import machine_code
from alifelab.core.code_cache import cached, call_key, compiling, fingerprint
from alifelab.core.forms import declared_form, form_of, spelling
from alifelab.core.later import imported_later
from alifelab.core.machine_code import Code

Record: TypeAlias = Any  # One element of a structured array; writes go to the array.
Array: TypeAlias = Any  # An array inside a kernel, where NumPy's scalar types do not apply.
Function = TypeVar("Function", bound=Callable[..., Any])

# In a kernel, int() keeps a narrow type, and unsigned with signed makes a float.
widen: Callable[[Any], int] = cast(Any, np.int64)

_compiler = imported_later("alifelab.core.compiler")


class _Callee:
    """A function for kernels to call. Numba meets it only when one of them is compiled."""

    def __init__(self, function: Callable[..., Any], meet: Callable[[Any], Any]) -> None:
        functools.update_wrapper(self, function)
        self.py_func, self._meet = function, meet

    @functools.cached_property
    def _numba_type_(self) -> Any:
        self._met = self._meet(self.py_func)  # Kept here, since its type holds it only weakly.
        return _compiler.type_of_callee(self._met)

    def __call__(self, *arguments: Any) -> Any:
        raise TypeError("only a kernel can call this function")


def inline(function: Function) -> Function:
    """Compile into each kernel that calls it. Python cannot call the result."""
    return cast(Function, _Callee(function, lambda it: _compiler.part(it, forceinline=True)))


def subroutine(function: Function) -> Function:
    """Compile a large or rarely run function once. Python cannot call the result."""
    return cast(Function, _Callee(function, lambda it: _compiler.part(it, forceinline=False)))


def view(function: Function) -> Function:
    """Like `inline`, for a function that returns part of an array, which Numba would refuse."""
    callee = _Callee(function, lambda it: _compiler.part(it, forceinline=False))
    vars(callee)["targetoptions"] = {"inline": "always"}  # Numba then copies in its `py_func`.
    return cast(Function, callee)


def routine(function: Function) -> Function:
    """Compile a function by itself, but only when a running kernel first comes to call it.

    So a world compiles only what it uses, and kernels share the result. It returns numbers.
    """
    callee = _Callee(function, lambda it: _compiler.routine_caller(it))
    interface = function.__module__, function.__name__, function.__annotations__["return"]
    vars(callee)["interface"] = interface
    return cast(Function, callee)


def intrinsic(definition: Callable[..., Any]) -> Any:
    """As Numba's decorator of this name."""
    return _Callee(definition, lambda it: _compiler.intrinsic(it))


def _caller(result: type) -> Any:
    def call_at(_: Any, address: Any, *kinds: Any) -> Any:
        """Call what `link` has compiled. The arguments must be of the types that it was given."""
        return _compiler.call_by_address(result, kinds)

    return intrinsic(call_at)


call_at: Callable[..., int] = _caller(int)  # None and False come back as 0.
call_for_float: Callable[..., float] = _caller(float)


def kernel(function: Function) -> Function:
    """Compile, on first use, a function that Python calls, and cache it on disk."""
    wrappers: dict[tuple[Any, ...], Callable[..., Any]] = {}

    @functools.wraps(function)
    def call(*arguments: Any) -> Any:
        forms = tuple(map(form_of, arguments))
        if not (wrapper := wrappers.get(forms)):
            address = _link(function, forms, is_for_python=True)
            wrapper = wrappers[forms] = machine_code.wrapper_at(address)
        try:
            return wrapper(None, arguments, None)
        except NotLinked:  # Only Ctrl-C can keep `_resolve` from noting the cause.
            raise vars(_linking).pop("failure", KeyboardInterrupt) from None

    return cast(Function, call)


def link(function: Callable[..., Any], *types: Any) -> int:
    """Compile a function by itself, or take it from the cache. Return its address for `call_at`.

    Its `types` are forms, or `bool`, `int` or `float`.
    """
    return _link(inspect.unwrap(function), tuple(map(declared_form, types)), is_for_python=False)


@functools.cache
def _link(function: Callable[..., Any], forms: tuple[Any, ...], *, is_for_python: bool) -> int:
    def make() -> Code:
        types = [*map(_compiler.type_of, forms)]
        return _compiler.code_for(function, types, is_for_python=is_for_python)

    return _load(function, call_key(function, [is_for_python, *map(spelling, forms)]), make)


def link_checked(function: Callable[..., Any], *types: Any) -> int:
    """Like `link`, for one that calls a user's code: it may allocate, and is not cached."""
    with compiling:
        code = _compiler.UsersCode(function, [*map(declared_form, types)])
    _USERS_CODE.append(code)
    _note_routines(code.routines, code.routine_types)
    return int(code.address)


_USERS_CODE: list[object] = []  # Their addresses are good for as long as they are kept.
_ADDRESSES: dict[str, int] = {}  # By the name of the entry in the cache.


def _load(function: Callable[..., Any], key: str, make: Callable[[], Code]) -> int:
    with compiling:
        digest = fingerprint(function, key, machine_code.circumstances(), _own_source())
        if (name := f"{function.__name__}-{digest}") not in _ADDRESSES:
            code = Code.unpacked(cached(name, lambda: make().packed()))
            _note_routines(code.routines, code.routine_types)
            _ADDRESSES[name] = machine_code.load(code)
        return _ADDRESSES[name]


@functools.cache
def _own_source() -> str:
    names = ("compiler.py", "kernels.py", "machine_code.py", "struct_types.py", "structs.py")
    content = b"".join(Path(__file__).with_name(name).read_bytes() for name in names)
    return hashlib.sha256(content).hexdigest()


_ROUTINES: dict[str, tuple[str, bytes]] = {}  # By key: its name, and a caller's `routine_types`.
_linking = threading.local()


def _note_routines(routines: dict[str, str], types: bytes) -> None:
    _ROUTINES.update({key: (name, types) for key, name in routines.items()})


class NotLinked(Exception):
    """Carries a failure to compile a routine out through the kernel."""


@functools.cache
def _link_routine(key: str) -> int:
    name, types = _ROUTINES[key]
    function = inspect.unwrap(pkgutil.resolve_name(name))
    return _load(function, key, lambda: _compiler.code_for_routine(function, key, types))


_Resolver = ctypes.CFUNCTYPE(None, ctypes.c_int64, ctypes.POINTER(ctypes.c_int64))


@_Resolver  # type: ignore[untyped-decorator]
def _resolve(key: int, address: Any) -> None:
    """A failure leaves the address at 0. A returned one would be garbage if Ctrl-C ended this."""
    try:
        address[0] = _link_routine(f"{key:015x}")
    except BaseException as error:
        _linking.failure = error


machine_code.provide("alifelab_resolve", _resolve)
