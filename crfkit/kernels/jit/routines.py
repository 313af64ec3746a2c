"""Large kernels that others call by address.

numba copies a called function into each caller and optimises it again there, so deep calls multiply compile time.
A routine is compiled once, and only when a running kernel first reaches it: a model without edges, say, never
pays for their code. Its types come from its annotations.
"""

import ctypes
from functools import partial
from typing import Any, get_args, get_origin, get_type_hints

import llvmlite.binding
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import ConcreteTemplate, infer_global
from numba.extending import lower_builtin

from crfkit.kernels.jit.compile import Kernel, inner

_SCALARS = {int: types.intp, float: types.float64, bool: types.boolean, type(None): types.void}
_BINDERS: list[Kernel] = []  # keeps alive what compiled code points at


def routine(function: Kernel) -> Kernel:
    """Annotate with int, float, bool, None, the typed pointers, and tuples or named tuples of these."""
    hints = {name: _numba_type(hint) for name, hint in get_type_hints(function, include_extras=True).items()}
    signature, address = hints.pop("return")(*hints.values()), ctypes.c_void_p()
    dispatcher: Any = inner(function)

    def bind() -> None:
        dispatcher.compile(signature)
        compiled = dispatcher.overloads[signature.args]
        address.value = compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name)

    # Cached callers name these two symbols, which each process defines anew.
    name = f"{function.__module__}.{function.__name__}"
    llvmlite.binding.add_symbol(f"{name}.address", ctypes.addressof(address))
    llvmlite.binding.add_symbol(f"{name}.bind", id(bind))

    _BINDERS.append(bind)
    template = type("RoutineTemplate", (ConcreteTemplate,), {"key": function, "cases": [signature]})
    infer_global(function, types.Function(template))
    lower_builtin(function, *signature.args)(partial(_emit_call, name))
    return function


def _emit_call(name: str, context: Any, builder: Any, signature: Any, args: Any) -> Any:
    kind = context.call_conv.get_function_type(signature.return_type, signature.args).as_pointer()
    address = _symbol(builder, f"{name}.address", kind)
    with cgutils.if_unlikely(builder, cgutils.is_null(builder, builder.load(address))):
        python = context.get_python_api(builder)
        lock = python.gil_ensure()
        result = python.call_function_objargs(_symbol(builder, f"{name}.bind", ir.IntType(8)), ())
        python.decref(result)
        python.gil_release(lock)
        with builder.if_then(cgutils.is_null(builder, result)):  # such as Ctrl-C while compiling
            context.call_conv.return_exc(builder)
    target = builder.load(address)
    status, value = context.call_conv.call_function(builder, target, signature.return_type, signature.args, args)
    with cgutils.if_unlikely(builder, status.is_error):
        context.call_conv.return_status_propagate(builder, status)
    return value


def _symbol(builder: Any, name: str, kind: Any) -> Any:
    return builder.module.globals.get(name) or ir.GlobalVariable(builder.module, kind, name)


def _numba_type(hint: Any) -> Any:
    if hint in _SCALARS:
        return _SCALARS[hint]
    if hasattr(hint, "__metadata__"):
        return hint.__metadata__[0]
    if get_origin(hint) is tuple:
        return types.Tuple([_numba_type(part) for part in get_args(hint)])
    fields = get_type_hints(hint, include_extras=True).values()
    return types.BaseTuple.from_types([_numba_type(field) for field in fields], hint)
