"""The three loops that hold nearly all the arithmetic, each over a tile of accumulators that stay in registers.

A fused multiply-add takes four cycles and two can start in each, so eight independent ones keep a core busy.
They are written in LLVM instructions because Python can then unroll them for any tile.
"""

import math
from collections.abc import Callable
from functools import partial
from itertools import product
from typing import Any

from llvmlite import ir

from crfkit.kernels.jit.compile import intrinsic
from crfkit.kernels.jit.deferred import cgutils, types
from crfkit.kernels.jit.vector import (
    LANES,
    emit_accumulate,
    emit_address,
    emit_constant,
    emit_fma,
    emit_maximum,
    emit_splat,
)

_INDEX = ir.IntType(64)
_ROWS = 4


@intrinsic
def sum_product(_: Any, out: Any, row: Any, count: Any, matrix: Any, width: Any) -> Any:
    """out[j] = sum over i < count of row[i] * matrix[i, j]. The width is a multiple of LANES."""
    return _row_times_matrix_signature(), partial(_row_times_matrix, 0.0, emit_fma, ir.IRBuilder.fadd)


@intrinsic
def max_plus(_: Any, out: Any, row: Any, count: Any, matrix: Any, width: Any) -> Any:
    """out[j] = max over i < count of row[i] + matrix[i, j]."""

    def step(builder: Any, a: Any, b: Any, best: Any) -> Any:
        return emit_maximum(builder, best, builder.fadd(a, b))

    return _row_times_matrix_signature(), partial(_row_times_matrix, -math.inf, step, emit_maximum)


@intrinsic
def add_outer_products(
    _: Any, out: Any, left: Any, right: Any, steps: Any, matrix: Any, count: Any, width: Any, weight: Any
) -> Any:
    """out[i, j] += weight * matrix[i, j] * sum over t < steps of left[t, i] * right[t, j], for i < count."""
    size = types.intp
    floats = types.CPointer(types.float32)
    signature = types.void(types.CPointer(types.float64), floats, floats, size, floats, size, size, types.float32)
    return signature, _add_outer_products


def _row_times_matrix_signature() -> Any:
    floats = types.CPointer(types.float32)
    return types.void(floats, floats, types.intp, floats, types.intp)


def _row_times_matrix(
    identity: float, step: Callable[..., Any], merge: Callable[..., Any], _: Any, builder: Any, __: Any, args: Any
) -> None:
    out, row, count, matrix, width = args

    def tile(column: Any, vectors: int) -> None:
        # A narrow tile gets its independent accumulators by dealing the matrix's rows among several sets of them.
        sets = [_accumulators(builder, vectors, identity) for _ in range(_ROWS if vectors < 4 else 8 // vectors)]

        def add_row(i: Any, sums: list[Any]) -> None:
            factor = _broadcast(builder, row, i)
            for slot, values in zip(sums, _load_row(builder, matrix, i, width, column, vectors), strict=True):
                builder.store(step(builder, factor, values, builder.load(slot)), slot)

        whole = builder.and_(count, _INDEX(-len(sets)))
        with _loop(builder, _INDEX(0), whole, len(sets)) as (first, _):
            for offset, sums in enumerate(sets):
                add_row(builder.add(first, _INDEX(offset)), sums)
        with _loop(builder, whole, count, 1) as (i, _):
            add_row(i, sets[0])
        for index, slots in enumerate(zip(*sets, strict=True)):
            values = [builder.load(slot) for slot in slots]
            while len(values) > 1:
                values = [*values[2:], merge(builder, *values[:2])]
            address = emit_address(builder, out, builder.add(column, _INDEX(index * LANES)))
            builder.store(values[0], address, align=4)

    cover_columns(builder, width, (8, 4, 3, 2, 1), tile)


def _add_outer_products(_: Any, builder: Any, __: Any, args: Any) -> None:
    out, left, right, steps, matrix, count, width, weight = args

    def tile(column: Any, vectors: int) -> None:
        with _loop(builder, _INDEX(0), count, _ROWS) as (first, _):
            rows = [builder.add(first, _INDEX(offset)) for offset in range(_ROWS)]
            sums = [_accumulators(builder, vectors, 0.0) for _ in rows]
            with _loop(builder, _INDEX(0), steps, 1) as (t, _):
                rights = _load_row(builder, right, t, width, column, vectors)
                lefts = [_broadcast(builder, left, builder.add(builder.mul(t, width), i)) for i in rows]
                for i, j in product(range(_ROWS), range(vectors)):
                    builder.store(emit_fma(builder, lefts[i], rights[j], builder.load(sums[i][j])), sums[i][j])
            for i, slots in zip(rows, sums, strict=True):
                with builder.if_then(builder.icmp_signed("<", i, count)):
                    for j, factors in enumerate(_load_row(builder, matrix, i, width, column, vectors)):
                        value = builder.fmul(builder.fmul(builder.load(slots[j]), factors), emit_splat(builder, weight))
                        emit_accumulate(builder, out, _cell(builder, i, width, column, j), value)

    # An odd number of vectors ends in a tile of three, which needs fewer loads than one of two and one of one.
    is_odd = cgutils.is_not_null(builder, builder.and_(width, _INDEX(LANES)))
    ends_in_three = builder.and_(is_odd, builder.icmp_signed(">", width, _INDEX(LANES)))
    cover_columns(builder, width, (2, 3, 1), tile, builder.select(ends_in_three, _INDEX(3 * LANES), _INDEX(0)))


def cover_columns(
    builder: Any, width: Any, sizes: tuple[int, ...], tile: Callable[[Any, int], None], reserved: Any = None
) -> None:
    """Emit `tile(column, vectors)` for all columns: tiles of the first size, then at most one of each other size.

    The first size is a power of two. Its tiles leave the last `reserved` columns to the others.
    """
    done = builder.and_(width if reserved is None else builder.sub(width, reserved), _INDEX(-sizes[0] * LANES))
    with _loop(builder, _INDEX(0), done, sizes[0] * LANES) as (column, _):
        tile(column, sizes[0])
    for vectors in sizes[1:]:
        end = builder.add(done, _INDEX(vectors * LANES))
        fits = builder.icmp_signed("<=", end, width)
        with builder.if_then(fits):
            tile(done, vectors)
        done = builder.select(fits, end, done)


def _loop(builder: Any, start: Any, stop: Any, step: int) -> Any:
    return cgutils.for_range_slice(builder, start, stop, _INDEX(step))


def _accumulators(builder: Any, count: int, value: float) -> list[Any]:
    return [cgutils.alloca_once_value(builder, emit_constant(value)) for _ in range(count)]


def _broadcast(builder: Any, data: Any, index: Any) -> Any:
    return emit_splat(builder, builder.load(builder.gep(data, [index])))


def _cell(builder: Any, row: Any, width: Any, column: Any, vector: int) -> Any:
    return builder.add(builder.add(builder.mul(row, width), column), _INDEX(vector * LANES))


def _load_row(builder: Any, matrix: Any, row: Any, width: Any, column: Any, vectors: int) -> list[Any]:
    cells = (_cell(builder, row, width, column, vector) for vector in range(vectors))
    return [builder.load(emit_address(builder, matrix, cell), align=4) for cell in cells]
