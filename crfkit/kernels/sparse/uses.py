"""Every use of a state weight in the training data, listed once for all passes.

`rows` looks up each feature's weights and sorts them, twice in each pass. L-BFGS makes hundreds of passes over the same
data, so it pays to keep the result. What is left is two flat lists, whose weights can be fetched well ahead.
"""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numpy.typing import NDArray

from crfkit.kernels.chain.tiles import cover_columns
from crfkit.kernels.jit.calls import call
from crfkit.kernels.jit.compile import inner, intrinsic, kernel, routine
from crfkit.kernels.jit.deferred import cgutils, types
from crfkit.kernels.jit.pointers import Floats, Ints, Longs, UnsignedShorts, at, prefetch, present
from crfkit.kernels.jit.vector import FLOATS, LANES, emit_address, emit_fma, emit_splat
from crfkit.kernels.sparse.views import BatchArrays, FloatArray, LayoutArrays, block_size, is_ambiguous, view_of

AHEAD = 32  # uses whose weights are being fetched; each list of places ends in this many spare ones
_INDEX = ir.IntType(64)
_LINE = 16  # floats in a cache line


class UseArrays(NamedTuple):
    """A use is of a full row or of a single weight. Features whose value is 0 are left out."""

    row_bounds: NDArray[np.int64]  # (tokens + 1,); empty if the uses are not listed
    row_places: NDArray[np.int32]
    row_values: FloatArray  # empty if all are 1
    single_bounds: NDArray[np.int64]
    single_places: NDArray[np.int32]
    single_cells: NDArray[np.uint16]  # in the totals of the token's block
    single_values: FloatArray


class Uses(NamedTuple):
    """The same as pointers."""

    row_bounds: Longs
    row_places: Ints
    row_values: Floats
    single_bounds: Longs
    single_places: Ints
    single_cells: UnsignedShorts
    single_values: Floats


@inner
def uses_of(arrays: UseArrays) -> Uses:
    return Uses(
        at(arrays.row_bounds, 0),
        at(arrays.row_places, 0),
        at(arrays.row_values, 0),
        at(arrays.single_bounds, 0),
        at(arrays.single_places, 0),
        at(arrays.single_cells, 0),
        at(arrays.single_values, 0),
    )


@kernel
def list_uses(layout: LayoutArrays, batch: BatchArrays, arrays: UseArrays) -> tuple[int, int, bool]:
    """Fill the arrays unless they are empty. Return the counts of rows and singles, and whether any value is not 1."""
    view = view_of(layout, batch, arrays.row_values)  # it needs no scratch
    features = view.states
    uses = uses_of(arrays)
    filling = present(uses.row_bounds)
    block = block_size(features.width)
    rows = singles = 0
    has_values = False
    for sentence in range(len(batch.starts) - 1):
        for token in range(batch.starts[sentence], batch.starts[sentence + 1]):
            base = (token - batch.starts[sentence]) % block * features.width
            for n in range(features.bounds[token], features.bounds[token + is_ambiguous(view.labels, token)]):
                value = features.values[n] if present(features.values) else np.float32(1)
                if value == 0:
                    continue
                has_values |= value != 1
                entry = at(features.index, 2 * features.ids[n])
                if filling:
                    uses.row_places[rows] = max(entry[1], 0)
                    if present(uses.row_values):
                        uses.row_values[rows] = value
                    for k in range(entry[2] - entry[0]):
                        uses.single_places[singles + k] = entry[0] + k
                        uses.single_cells[singles + k] = base + features.columns[entry[0] + k]
                        if present(uses.single_values):
                            uses.single_values[singles + k] = value
                rows += entry[1] >= 0
                singles += entry[2] - entry[0]
            if filling:
                uses.row_bounds[token + 1] = rows
                uses.single_bounds[token + 1] = singles
    return rows, singles, has_values


@routine
def sum_uses(uses: Uses, first: int, count: int, width: int, weights: Floats, totals: Floats) -> None:
    """As `rows.sum_rows`, for one block of tokens."""
    _sum_full_rows(at(uses.row_bounds, first), count, uses.row_places, uses.row_values, width, weights, totals)
    for n in range(uses.single_bounds[first], uses.single_bounds[first + count]):
        prefetch(weights, uses.single_places[n + AHEAD])
        weight = weights[uses.single_places[n]]
        totals[uses.single_cells[n]] += uses.single_values[n] * weight if present(uses.single_values) else weight


@routine
def collect_uses(uses: Uses, first: int, count: int, width: int, gradients: Floats, target: Floats) -> None:
    """As `rows.update_rows` under the rule COLLECT."""
    _collect_full_rows(at(uses.row_bounds, first), count, uses.row_places, uses.row_values, width, target, gradients)
    for n in range(uses.single_bounds[first], uses.single_bounds[first + count]):
        prefetch(target, uses.single_places[n + AHEAD])
        gradient = gradients[uses.single_cells[n]]
        target[uses.single_places[n]] += uses.single_values[n] * gradient if present(uses.single_values) else gradient


@intrinsic
def _sum_full_rows(_: Any, bounds: Any, count: Any, places: Any, values: Any, width: Any, flat: Any, out: Any) -> Any:
    """out[t] = sum over token t's uses n of values[n] * flat[places[n]:], for t < count."""
    return types.void(bounds, count, places, values, width, flat, out), partial(_emit_full_rows, True)


@intrinsic
def _collect_full_rows(
    _: Any, bounds: Any, count: Any, places: Any, values: Any, width: Any, flat: Any, gradients: Any
) -> Any:
    """flat[places[n]:] += values[n] * gradients[t], for each use n of each token t < count."""
    return types.void(bounds, count, places, values, width, flat, gradients), partial(_emit_full_rows, False)


def _emit_full_rows(summing: bool, _: Any, builder: Any, __: Any, args: Any) -> None:
    """A token's tile stays in registers. There is a loop for each size of tile, with values and without."""
    bounds, count, places, values, width, flat, by_token = args

    def element(data: Any, index: Any, offset: int = 0) -> Any:
        return builder.load(builder.gep(data, [builder.add(index, _INDEX(offset))]))

    def vector_addresses(data: Any, first: Any, vectors: int) -> list[Any]:
        return [emit_address(builder, data, builder.add(first, _INDEX(k * LANES))) for k in range(vectors)]

    def add_use(n: Any, columns: Any, registers: list[Any], has_values: bool) -> None:
        ahead = builder.gep(columns, [element(places, n, AHEAD)])
        for offset in range(0, len(registers) * LANES, _LINE):
            address = builder.bitcast(builder.gep(ahead, [_INDEX(offset)]), cgutils.voidptr_t)
            call(builder, "llvm.prefetch.p0", ir.VoidType(), [address, *map(ir.IntType(32), (0, 3, 1))])
        row = vector_addresses(columns, builder.sext(element(places, n), _INDEX), len(registers))
        value = emit_splat(builder, element(values, n)) if has_values else None
        for source, target in zip(row, registers, strict=True) if summing else zip(registers, row, strict=True):
            term, total = builder.load(source, align=4), builder.load(target, align=4)
            builder.store(emit_fma(builder, value, term, total) if has_values else builder.fadd(term, total), target, 4)

    def tile(has_values: bool, column: Any, vectors: int) -> None:
        registers = [cgutils.alloca_once(builder, FLOATS) for _ in range(vectors)]
        with cgutils.for_range(builder, count) as token:
            token_row = vector_addresses(by_token, builder.add(builder.mul(token.index, width), column), vectors)
            for register, address in zip(registers, token_row, strict=True):
                builder.store(FLOATS(None) if summing else builder.load(address, align=4), register)
            start, end = element(bounds, token.index), element(bounds, token.index, 1)
            with cgutils.for_range_slice(builder, start, end, _INDEX(1)) as (n, _):
                add_use(n, builder.gep(flat, [column]), registers, has_values)
            for register, address in zip(registers, token_row, strict=True) if summing else ():
                builder.store(builder.load(register), address, align=4)

    with builder.if_else(cgutils.is_not_null(builder, values)) as branches:
        for branch, has_values in zip(branches, (True, False), strict=True):
            with branch:
                cover_columns(builder, width, (4, 3, 2, 1), partial(tile, has_values))
