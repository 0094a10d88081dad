"""How Numba compiles the kernels. This is imported only when there is something to compile.

All use of Numba's private interfaces is here, in struct_types.py and in machine_code.py.
"""

import functools
import pickle
import warnings
from collections.abc import Callable, Sequence
from types import SimpleNamespace
from typing import Any, get_args

import numba
from llvmlite import ir
from numba import types as types
from numba.core import boxing, cgutils, pythonapi  # noqa: F401 - Boxing must register first.
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.errors import NumbaExperimentalFeatureWarning
from numba.core.registry import cpu_target
from numba.extending import intrinsic as intrinsic

from alifelab.core.code_cache import call_key
from alifelab.core.errors import log
from alifelab.core.forms import spelling
from alifelab.core.kernels import NotLinked
from alifelab.core.later import without_collecting
from alifelab.core.machine_code import Code
from alifelab.core.struct_types import StructType, register_facades
from alifelab.core.struct_types import type_of as type_of

_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_NUMBERS: dict[Any, Any] = {
    None: numba.none,
    bool: numba.boolean,
    int: numba.int64,
    float: numba.float64,
}


def _unbox_record(kind: Any, record: Any, call: Any) -> Any:
    """Numba's way has NumPy spell out every field, which would be most of the cost of a call."""
    python, builder, integer = call.pyapi, call.builder, ir.IntType(32)
    buffer = python.alloca_buffer()  # It begins with the address.
    signature = ir.FunctionType(integer, [python.pyobj, buffer.type, integer])
    get_buffer = cgutils.get_or_insert_function(builder.module, signature, "PyObject_GetBuffer")
    failed = cgutils.is_true(builder, builder.call(get_buffer, [record, buffer, integer(0)]))
    address = builder.load(builder.bitcast(buffer, call.context.get_value_type(kind).as_pointer()))
    return pythonapi.NativeValue(address, failed, lambda: python.release_buffer(buffer))


pythonapi._unboxers.functions[types.Record] = _unbox_record
types.Record.__repr__ = types.Record.__str__  # Its own is spelt afresh each time.


class _UnbuiltLibrary(JITCodeLibrary):  # type: ignore[misc]
    """A function's code, left for the kernel that calls it to optimize and assemble.

    Numba would do both again at every level of a chain of calls, which triples the compile time.
    """

    codegen = SimpleNamespace(get_env_name=str, set_env=lambda *_: None)

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout
        for function in module.functions:
            if not function.is_declaration:
                passes, builder = self._codegen._function_pass_manager()
                passes.run(function, builder)

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalize_dynamic_globals()
        self._finalized = True

    def get_pointer_to_function(self, _: str) -> int:
        return 0


class _LeanCompiler(Compiler):  # type: ignore[misc]
    """Without the passes for what a function that cannot allocate has no use for."""

    _NEEDLESS = (
        "WithLifting", "InlineClosureLikes", "FindLiterallyCalls", "LiteralUnroll",
        "LiteralPropagationSubPipelinePass", "InlineOverloads", "NopythonRewrites",
    )  # fmt: skip

    def define_pipelines(self) -> Any:
        (manager,) = super().define_pipelines()
        manager.passes = [each for each in manager.passes if each[0].__name__ not in self._NEEDLESS]
        return [manager]


class _PartCompiler(_LeanCompiler):
    def __init__(self, typing: Any, target: Any, _: Any, *rest: Any) -> None:
        super().__init__(typing, target, _UnbuiltLibrary(target.codegen(), "part"), *rest)


def part(function: Callable[..., Any], *, forceinline: bool) -> Any:
    options = _OPTIONS | {"no_cpython_wrapper": True, "pipeline_class": _PartCompiler}
    return numba.njit(forceinline=forceinline, **options)(function)


def type_of_callee(callee: Any) -> Any:
    if hasattr(callee, "_numba_type_"):
        return callee._numba_type_
    cpu_target.typing_context.refresh()  # An intrinsic is known by being registered.
    return cpu_target.typing_context.resolve_value_type(callee)


def code_for(function: Callable[..., Any], kinds: Sequence[Any], *, is_for_python: bool) -> Code:
    _say_compiling()
    signature = tuple(kinds) if is_for_python else _returned_by(function)(*kinds)
    options = _OPTIONS | {"nogil": is_for_python, "no_cpython_wrapper": not is_for_python}
    result = _compiled(function, signature, pipeline_class=_LeanCompiler, **options)
    library, names = result.library, result.fndesc
    if library.has_dynamic_globals or result.environment.consts:
        raise TypeError(f"{function.__name__} holds an address; pass large arrays as arguments")
    symbols = (*library._final_module.functions, *library._final_module.global_variables)
    imports = [it.name for it in symbols if it.is_declaration and not it.name.startswith("llvm.")]
    routines, routine_types = _routines_in(library)
    return Code(
        names.llvm_cpython_wrapper_name if is_for_python else names.llvm_func_name,
        names.env_name if is_for_python else "",
        imports, routines, library._get_compiled_object(), routine_types,
    )  # fmt: skip


def code_for_routine(function: Callable[..., Any], key: str, routine_types: bytes) -> Code:
    return code_for(function, pickle.loads(routine_types)[key], is_for_python=False)


class UsersCode:
    """It may allocate, and stays in Numba's own engine."""

    def __init__(self, function: Callable[..., Any], forms: Sequence[Any]) -> None:
        signature = _returned_by(function)(*map(type_of, forms))
        self._result = result = _compiled(function, signature, no_cfunc_wrapper=True)
        self.address = result.library.get_pointer_to_function(result.fndesc.llvm_func_name)
        self.routines, self.routine_types = _routines_in(result.library)


def _compiled(function: Callable[..., Any], signature: Any, **options: Any) -> Any:
    register_facades()
    with (
        without_collecting(),  # It would go through the compiler's many objects again and again.
        # Numba remarks on it when one record's fields are among another's.
        warnings.catch_warnings(action="ignore", category=NumbaExperimentalFeatureWarning),
    ):
        (result,) = numba.njit(signature, **options)(function).overloads.values()
    return result


def _returned_by(function: Callable[..., Any]) -> Any:
    result = function.__annotations__["return"]
    several = [_NUMBERS[each] for each in get_args(result)]
    return types.Tuple(several) if several else _NUMBERS[result]


def _plain(kinds: Sequence[Any]) -> list[Any]:
    """Every whole number is passed as int64."""
    return [numba.int64 if isinstance(kind, types.Integer) else kind for kind in kinds]


def _call(context: Any, builder: Any, address: Any, result: Any, kinds: Any, values: Any) -> Any:
    plain, convention = _plain(kinds), context.call_conv
    given = cgutils.unpack_tuple(builder, values)
    arguments = [context.cast(builder, *each) for each in zip(given, kinds, plain, strict=True)]
    function = builder.inttoptr(address, convention.get_function_type(result, plain).as_pointer())
    status, value = convention.call_function(builder, function, result, plain, arguments)
    with cgutils.if_unlikely(builder, status.is_error):
        convention.return_status_propagate(builder, status)
    return value


def call_by_address(returns: type, kinds: Sequence[Any]) -> Any:
    """The signature and the code of `call_at`."""
    result = _NUMBERS[returns]

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _call(context, builder, values[0], result, kinds, values[1])

    return result(numba.int64, types.StarArgTuple(kinds)), generate


def routine_caller(function: Callable[..., Any]) -> Any:
    result = _returned_by(function)

    def call(_: Any, *kinds: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            address = _routine_address(context, builder, function, _plain(kinds))
            return _call(context, builder, address, result, kinds, values[0])

        return result(types.StarArgTuple(kinds)), generate

    return intrinsic(call)


def _routine_address(context: Any, builder: Any, function: Any, kinds: list[Any]) -> Any:
    """Keep the address in a slot, which is filled at the first call."""
    key, word = call_key(function, map(_spelling, kinds)), ir.IntType(64)
    name = f"{function.__module__}:{function.__name__}"
    vars(context.active_code_library).setdefault("calls", {})[key] = name, kinds
    slot = ir.GlobalVariable(builder.module, word, builder.module.get_unique_name("routine"))
    slot.linkage, slot.initializer = "internal", word(0)
    with cgutils.if_unlikely(builder, cgutils.is_null(builder, builder.load(slot))):
        kind = ir.FunctionType(ir.VoidType(), [word, word.as_pointer()])
        resolve = cgutils.get_or_insert_function(builder.module, kind, "alifelab_resolve")
        resolve.attributes.add("cold")
        address = cgutils.alloca_once_value(builder, word(0))
        builder.call(resolve, [word(int(key, 16)), address])
        builder.store(builder.load(address), slot)
        with builder.if_then(cgutils.is_null(builder, builder.load(slot))):
            context.call_conv.return_user_exc(builder, NotLinked)
    return builder.load(slot)


def _routines_in(library: Any) -> tuple[dict[str, str], bytes]:
    libraries, queue = {library}, [library]
    while queue:
        linked = set(queue.pop()._linking_libraries) - libraries
        libraries |= linked
        queue += linked
    calls = {key: it for each in libraries for key, it in vars(each).get("calls", {}).items()}
    names = {key: name for key, (name, _) in calls.items()}
    return names, pickle.dumps({key: kinds for key, (_, kinds) in calls.items()})


@functools.cache
def _spelling(kind: Any) -> str:
    """The own names of structs and named tuples leave out their fields."""
    if isinstance(kind, StructType):
        return spelling(kind.struct._form)
    if isinstance(kind, types.BaseTuple):
        return f"{kind}{getattr(kind, 'fields', ())}{[*map(_spelling, kind)]}"
    return str(kind)


@functools.cache
def _say_compiling() -> None:
    log.info("Compiling for this machine. This happens once and takes under a minute.")
