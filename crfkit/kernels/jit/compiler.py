"""From the functions that `compile` has marked to machine code, through numba."""

from collections.abc import Callable
from functools import cache, partial
from types import CodeType, FunctionType
from typing import Any, get_args, get_origin, get_type_hints

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.compiler_lock import global_compiler_lock
from numba.core.typing.templates import ConcreteTemplate, infer_global
from numba.extending import intrinsic, lower_builtin

from crfkit.kernels.jit.arguments import scalar_dtype
from crfkit.kernels.jit.calls import call
from crfkit.kernels.jit.machine_code import MachineCode
from crfkit.kernels.jit.python_entry import EntryWriter

Function = Callable[..., Any]

_BYTE = ir.IntType(8)
_SCALARS = {int: types.intp, float: types.float64, bool: types.boolean, type(None): types.void}


def compile_kernel(function: Function, arguments: tuple[Any, ...], release_gil: bool) -> list[MachineCode]:
    """The function for arguments like these, and its entry from Python."""
    compiled = _compile(function, tuple(map(_type_of_value, arguments)))
    with global_compiler_lock:
        library = compiled.target_context.codegen().create_library("entry")
        library.enable_object_caching()
        module = library.create_ir_module("entry")
        with compiled.target_context.push_code_library(library):
            EntryWriter(compiled.target_context, module, "entry").write(compiled.signature, release_gil)
        library.add_ir_module(module)
        library.finalize()
    return [_machine_code(compiled.library, compiled.fndesc.llvm_func_name), _machine_code(library, "entry")]


def compile_routine(function: Function) -> list[MachineCode]:
    compiled = _compile(function, _annotated_signature(function))
    return [_machine_code(compiled.library, compiled.fndesc.llvm_func_name)]


def _compile(function: Function, signature: Any) -> Any:
    dispatcher = _dispatcher(function)
    dispatcher.compile(signature)
    return dispatcher.overloads[getattr(signature, "args", signature)]


def _machine_code(library: Any, symbol: str) -> MachineCode:
    if library.has_dynamic_globals:
        raise TypeError(f"{symbol} holds an address of this process, such as a global array's; pass it as an argument")
    declared = [function.name for function in library._final_module.functions if function.is_declaration]
    imports = tuple(name for name in declared if not name.startswith("llvm."))
    return MachineCode(library._get_compiled_object(), symbol, imports)


@cache
def _dispatcher(function: Any) -> Any:
    """numba is given a copy of the function, among whose globals each marked function has the form that numba knows."""
    namespace = dict(function.__globals__)
    for name in _names_used(function.__code__) & namespace.keys():
        namespace[name] = _for_numba(namespace[name])
    copy = FunctionType(function.__code__, namespace, function.__name__, function.__defaults__, function.__closure__)
    return numba.njit(copy, error_model="numpy", no_cpython_wrapper=True, no_cfunc_wrapper=True, _nrt=False)


def _names_used(code: CodeType) -> set[str]:
    return set(code.co_names).union(*(_names_used(inside) for inside in code.co_consts if isinstance(inside, CodeType)))


def _for_numba(value: Any) -> Any:
    role = getattr(value, "jit_role", None) if callable(value) else None
    return value if role is None else _FORMS[role](getattr(value, "__wrapped__", value))


@cache
def _declare_routine(function: Function) -> Function:
    """Teach numba to call the routine through its address."""
    signature = _annotated_signature(function)
    template = type("RoutineTemplate", (ConcreteTemplate,), {"key": function, "cases": [signature]})
    infer_global(function, types.Function(template))
    lower_builtin(function, *signature.args)(partial(_emit_routine_call, f"{function.__module__}.{function.__name__}"))
    return function


def _emit_routine_call(name: str, context: Any, builder: Any, signature: Any, args: Any) -> Any:
    """`compile.routine` defines both symbols anew in each process. The address is null until `bind` has run."""
    convention = context.call_conv
    function_type = convention.get_function_type(signature.return_type, signature.args)
    address = _symbol(builder, f"{name}.address", function_type.as_pointer())
    with cgutils.if_unlikely(builder, cgutils.is_null(builder, builder.load(address))):
        python = context.get_python_api(builder)
        gil_state = call(builder, "PyGILState_Ensure", ir.IntType(32), [])
        result = python.call_function_objargs(_symbol(builder, f"{name}.bind", _BYTE), ())
        python.decref(result)
        call(builder, "PyGILState_Release", ir.VoidType(), [gil_state])
        with builder.if_then(cgutils.is_null(builder, result)):  # such as Ctrl-C while compiling
            convention.return_exc(builder)
    status, value = convention.call_function(
        builder, builder.load(address), signature.return_type, signature.args, args
    )
    with cgutils.if_unlikely(builder, status.is_error):
        convention.return_status_propagate(builder, status)
    return value


def _symbol(builder: Any, name: str, value_type: Any) -> Any:
    return builder.module.globals.get(name) or ir.GlobalVariable(builder.module, value_type, name)


@cache
def _declare_external(function: Function) -> Any:
    return types.ExternalFunction(function.__name__, _annotated_signature(function))


_FORMS: dict[str, Function] = {
    "inner": _dispatcher,
    "routine": _declare_routine,
    "intrinsic": cache(intrinsic),
    "external": _declare_external,
}


def _type_of_value(value: Any) -> Any:
    if isinstance(value, tuple):
        return types.BaseTuple.from_types([_type_of_value(item) for item in value], type(value))
    if isinstance(value, np.ndarray):
        return types.Array(numba.from_dtype(value.dtype), value.ndim, "C" if value.flags.c_contiguous else "A")
    return numba.from_dtype(scalar_dtype(value))


def _annotated_signature(function: Function) -> Any:
    hints = {name: _type_of_hint(hint) for name, hint in get_type_hints(function, include_extras=True).items()}
    return hints.pop("return")(*hints.values())


def _type_of_hint(hint: Any) -> Any:
    if hint in _SCALARS:
        return _SCALARS[hint]
    if hasattr(hint, "__metadata__"):  # a pointer, annotated with the type of its elements
        return types.CPointer(numba.from_dtype(np.dtype(hint.__metadata__[0])))
    if get_origin(hint) is tuple:
        return types.Tuple([_type_of_hint(item) for item in get_args(hint)])
    if issubclass(hint, np.generic):
        return numba.from_dtype(np.dtype(hint))
    fields = get_type_hints(hint, include_extras=True).values()
    return types.BaseTuple.from_types([_type_of_hint(field) for field in fields], hint)
