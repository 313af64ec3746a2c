"""Denormal floats cost many x86 processors a hundred cycles each, so the recursions treat them as zero."""

import platform
from typing import Any

from llvmlite import ir

from crfkit.kernels.jit.calls import call
from crfkit.kernels.jit.compile import intrinsic
from crfkit.kernels.jit.deferred import cgutils, types

_X86 = platform.machine().lower() in ("x86_64", "amd64")
_WORD = ir.IntType(32)
_FLUSH_RESULTS_AND_OPERANDS = 0x8040


@intrinsic
def flush_denormals(_: Any) -> Any:
    """Change this thread's mode, and return the old one for `restore_denormals`."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        mode = _access(builder, "stmxcsr", _WORD(0))
        _access(builder, "ldmxcsr", builder.or_(mode, _WORD(_FLUSH_RESULTS_AND_OPERANDS)))
        return mode

    return types.uint32(), emit


@intrinsic
def restore_denormals(_: Any, mode: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        _access(builder, "ldmxcsr", args[0])

    return types.void(types.uint32), emit


def _access(builder: Any, instruction: str, word: Any) -> Any:
    """Both instructions go through memory. Return what is there afterwards."""
    slot = cgutils.alloca_once_value(builder, word)
    if _X86:
        call(builder, f"llvm.x86.sse.{instruction}", ir.VoidType(), [builder.bitcast(slot, cgutils.voidptr_t)])
    return builder.load(slot)
