"""Calls from generated code to functions that are defined elsewhere."""

from typing import Any

from llvmlite import ir


def call(builder: Any, name: str, result_type: Any, args: list[Any]) -> Any:
    """Emit a call to a function of LLVM, of the C library or of CPython."""
    module = builder.module
    function_type = ir.FunctionType(result_type, [arg.type for arg in args])
    return builder.call(module.globals.get(name) or ir.Function(module, function_type, name), args)
