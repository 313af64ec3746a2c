"""Compiled functions, and how they are linked into this process. That takes LLVM, but not numba."""

import ctypes
from functools import cache
from typing import Any, NamedTuple

import llvmlite.binding as llvm

_add_reference = ctypes.PYFUNCTYPE(None, ctypes.py_object)(("Py_IncRef", ctypes.pythonapi))


class MachineCode(NamedTuple):
    object_file: bytes
    symbol: str  # the function's name in it
    imports: tuple[str, ...]  # the functions that it calls and does not define


def link(code: MachineCode) -> int | None:
    """The function's address, or None if this process lacks something that it calls."""
    # An engine for each function keeps apart the names that numba gave out in different processes.
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), _target().create_target_machine(jit=True))
    if not all(map(llvm.address_of_symbol, code.imports)):
        return None
    engine.add_object_file(llvm.ObjectFileRef.from_data(code.object_file))
    engine.finalize_object()
    keep_forever(engine)  # it owns the function's memory
    return engine.get_function_address(code.symbol)


def keep_forever(value: object) -> None:
    """For what machine code points at. A global would not do: the interpreter frees those on exit, in any order."""
    _add_reference(value)


@cache
def _target() -> Any:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    return llvm.Target.from_triple(llvm.get_process_triple())
