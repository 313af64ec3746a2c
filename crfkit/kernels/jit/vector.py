"""A float32 vector for kernels, in plain LLVM operations that map to AVX-512, AVX2 or NEON alike.

Memory is a float32 pointer or a contiguous array, indexed flat. Nothing is checked.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numpy.typing import DTypeLike, NDArray

from crfkit.kernels.jit.calls import call
from crfkit.kernels.jit.compile import inner, intrinsic
from crfkit.kernels.jit.deferred import cgutils, types, vector_type
from crfkit.kernels.jit.pointers import data_of, is_memory
from crfkit.kernels.jit.target import LANES

_INT32 = ir.IntType(32)
FLOATS = ir.VectorType(ir.FloatType(), LANES)
_DOUBLES = ir.VectorType(ir.DoubleType(), LANES)
_INTEGERS = ir.VectorType(_INT32, LANES)


@inner
def padded(count: int) -> int:
    """The next multiple of LANES."""
    return (count + LANES - 1) & -LANES


def aligned_zeros(shape: int | tuple[int, ...], dtype: DTypeLike = np.float32) -> NDArray[Any]:
    """An array that starts on a cache line, so that no vector of it straddles two."""
    size = (shape if isinstance(shape, int | np.integer) else math.prod(shape)) * np.dtype(dtype).itemsize
    block = np.zeros(size + 64, np.uint8)
    return np.ndarray(shape, dtype, block, -block.ctypes.data % 64)


# The emit_ functions write LLVM instructions. The intrinsics below, and those of tiles.py, are made of them.


def emit_constant(value: float) -> Any:
    return FLOATS([ir.FloatType()(value)] * LANES)


def emit_splat(builder: Any, value: Any) -> Any:
    llvm_type = ir.VectorType(value.type, LANES)
    return builder.shuffle_vector(
        builder.insert_element(llvm_type(None), value, _INT32(0)), llvm_type(None), _INTEGERS(None)
    )


def emit_address(builder: Any, data: Any, index: Any, llvm_type: Any = FLOATS) -> Any:
    return builder.bitcast(builder.gep(data, [index]), llvm_type.as_pointer())


def emit_fma(builder: Any, a: Any, b: Any, c: Any) -> Any:
    return call(builder, f"llvm.fmuladd.v{LANES}f32", FLOATS, [a, b, c])


def emit_maximum(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", b, a), b, a)  # a NaN survives in `a` only


def emit_accumulate(builder: Any, data: Any, index: Any, value: Any) -> None:
    address = emit_address(builder, data, index, _DOUBLES)
    builder.store(builder.fadd(builder.load(address, align=8), builder.fpext(value, _DOUBLES)), address, align=8)


def _emit_minimum(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", b, a), b, a)


def _emit_exp(builder: Any, x: Any) -> Any:
    """exp(x) = 2^n * exp(r), with r = x - n log 2 and a polynomial for exp(r). For x up to 88; 0 below -87."""
    rounder = emit_constant(1.5 * 2**23 + 127)  # adding it leaves n + 127, a float's exponent, in the lowest bits
    shifted = emit_fma(builder, x, emit_constant(1 / math.log(2)), rounder)
    n = builder.fsub(shifted, rounder)
    r = emit_fma(builder, n, emit_constant(-0.693359375), x)  # log 2 in two parts, the first exact
    r = emit_fma(builder, n, emit_constant(0.693359375 - math.log(2)), r)
    series = emit_constant(1 / math.factorial(7))
    for power in range(6, -1, -1):
        series = emit_fma(builder, series, r, emit_constant(1 / math.factorial(power)))
    scale = builder.bitcast(builder.shl(builder.bitcast(shifted, _INTEGERS), _INTEGERS([23] * LANES)), FLOATS)
    return builder.select(builder.fcmp_ordered("<", x, emit_constant(-87)), FLOATS(None), builder.fmul(series, scale))


def _emit_fold(builder: Any, value: Any, combine: Callable[[Any, Any, Any], Any]) -> Any:
    while (half := value.type.count // 2) > 0:
        masks = (ir.VectorType(_INT32, half)(list(range(first, first + half))) for first in (0, half))
        value = combine(builder, *(builder.shuffle_vector(value, value, mask) for mask in masks))
    return builder.extract_element(value, _INT32(0))


def _emit_mask(builder: Any, count: Any) -> Any:
    return builder.icmp_signed("<", _INTEGERS(list(range(LANES))), emit_splat(builder, builder.trunc(count, _INT32)))


def _emit_load_part(builder: Any, data: Any, index: Any, count: Any, fill: Any) -> Any:
    address = emit_address(builder, data, index)
    result = cgutils.alloca_once(builder, FLOATS)
    with builder.if_else(_emit_needs_no_mask(builder, count)) as (whole, part):
        with whole:
            builder.store(builder.load(address, align=4), result)
        with part:
            args = [address, _INT32(4), _emit_mask(builder, count), emit_splat(builder, fill)]
            builder.store(call(builder, f"llvm.masked.load.v{LANES}f32.p0", FLOATS, args), result)
    return builder.load(result)


def _emit_store_part(builder: Any, data: Any, index: Any, count: Any, value: Any) -> None:
    address = emit_address(builder, data, index)
    with builder.if_else(_emit_needs_no_mask(builder, count)) as (whole, part):
        with whole:
            builder.store(value, address, align=4)
        with part:
            args = [value, address, _INT32(4), _emit_mask(builder, count)]
            call(builder, f"llvm.masked.store.v{LANES}f32.p0", ir.VoidType(), args)


def _emit_needs_no_mask(builder: Any, count: Any) -> Any:
    """A mask is free with AVX-512. It is slow with AVX2, and NEON takes it a lane at a time."""
    return cgutils.false_bit if LANES == 16 else builder.icmp_signed(">=", count, count.type(LANES))


def _on_values(signature: Any, emit: Callable[..., Any]) -> Any:
    return signature, lambda context, builder, _, args: emit(builder, *args)


def _on_memory(signature: Any, emit: Callable[..., Any], element: str = "float32") -> Any:
    """The same for an operation whose first argument is memory. It has no meaning for other element types."""

    def lower(context: Any, builder: Any, _: Any, args: Any) -> Any:
        result = emit(builder, data_of(context, builder, signature.args[0], args[0]), *args[1:])
        return None if signature.return_type == types.void else result

    return (signature, lower) if is_memory(signature.args[0], getattr(types, element)) else None


@intrinsic
def load(_: Any, memory: Any, index: Any) -> Any:
    """LANES numbers from this index on."""
    return _on_memory(
        vector_type.vector(memory, types.intp),
        lambda builder, data, i: builder.load(emit_address(builder, data, i), align=4),
    )


@intrinsic
def store(_: Any, memory: Any, index: Any, value: Any) -> Any:
    return _on_memory(
        types.void(memory, types.intp, vector_type.vector),
        lambda builder, data, i, v: builder.store(v, emit_address(builder, data, i), align=4),
    )


@intrinsic
def load_part(_: Any, memory: Any, index: Any, count: Any, fill: Any) -> Any:
    """The first `count` lanes from memory, which is not touched past them, and `fill` in the rest."""
    return _on_memory(vector_type.vector(memory, types.intp, types.intp, types.float32), _emit_load_part)


@intrinsic
def store_part(_: Any, memory: Any, index: Any, count: Any, value: Any) -> Any:
    return _on_memory(types.void(memory, types.intp, types.intp, vector_type.vector), _emit_store_part)


@intrinsic
def accumulate(_: Any, memory: Any, index: Any, value: Any) -> Any:
    """Add a vector to float64 memory."""
    return _on_memory(types.void(memory, types.intp, vector_type.vector), emit_accumulate, "float64")


@intrinsic
def splat(_: Any, value: Any) -> Any:
    """The value in every lane."""
    return _on_values(vector_type.vector(types.float32), emit_splat)


@intrinsic
def fma(_: Any, a: Any, b: Any, c: Any) -> Any:
    """a * b + c"""
    return _on_values(vector_type.vector(vector_type.vector, vector_type.vector, vector_type.vector), emit_fma)


@intrinsic
def maximum(_: Any, a: Any, b: Any) -> Any:
    return _on_values(vector_type.vector(vector_type.vector, vector_type.vector), emit_maximum)


@intrinsic
def minimum(_: Any, a: Any, b: Any) -> Any:
    return _on_values(vector_type.vector(vector_type.vector, vector_type.vector), _emit_minimum)


@intrinsic
def sqrt(_: Any, x: Any) -> Any:
    return _on_values(
        vector_type.vector(vector_type.vector), lambda builder, v: call(builder, f"llvm.sqrt.v{LANES}f32", FLOATS, [v])
    )


@intrinsic
def exp(_: Any, x: Any) -> Any:
    return _on_values(vector_type.vector(vector_type.vector), _emit_exp)


@intrinsic
def total(_: Any, x: Any) -> Any:
    """The sum of the lanes."""
    return _on_values(types.float32(vector_type.vector), lambda builder, v: _emit_fold(builder, v, ir.IRBuilder.fadd))


@intrinsic
def largest(_: Any, x: Any) -> Any:
    """The maximum of the lanes."""
    return _on_values(types.float32(vector_type.vector), lambda builder, v: _emit_fold(builder, v, emit_maximum))
