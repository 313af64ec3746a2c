"""A block of tokens' features, sorted by how their weights are stored.

Feature f has a full row at `weights[index[2f + 1]:]` if that is not negative. Otherwise it has the short row
`weights[index[2f] : index[2f + 2]]`, whose columns are at the same places in `columns`.

Which kind a feature has, and how long it is, cannot be predicted, and each wrong guess stops the processor from
waiting for several cache misses at once. Sorting without a branch leaves plain loops for the arithmetic.
"""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from crfkit.kernels.jit.compile import inner
from crfkit.kernels.jit.pointers import Floats, Ints, Longs, allocate, at, prefetch, present, release
from crfkit.kernels.jit.routines import routine
from crfkit.kernels.jit.vector import LANES

ZERO, ONE = np.float32(0), np.float32(1)
MOST_TOKENS = 32  # in a block; `wanted` has a bit for each
RUN = 4  # so many weights of a short row are listed with one store
LOW = (1 << 32) - 1


class Rows(NamedTuple):
    """The features of a sentence's tokens, and where their weights are."""

    bounds: Longs  # by token
    ids: Ints
    values: Floats  # absent if all are 1
    index: Ints
    columns: Ints
    width: int  # of a full row, padded


class Lists(NamedTuple):
    """A block's features by kind. `place` is in the weights, and `base` is where a token's row of totals begins."""

    ends: Longs  # by token: where its full rows end
    full: Ints  # place
    full_values: Floats
    single: Longs  # base << 32 | place
    single_values: Floats
    single_count: int
    long: Longs  # for short rows longer than a run: base << 32 | the feature's number within the block
    long_count: int


@intrinsic
def _store_run(_: Any, memory: Any, index: Any, first: Any) -> Any:
    """Write RUN elements: whole numbers that count up from `first`, or copies of a float."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        kind = ir.VectorType(args[2].type, RUN)
        run = builder.insert_element(kind(None), args[2], ir.IntType(32)(0))
        run = builder.shuffle_vector(run, kind(None), ir.VectorType(ir.IntType(32), RUN)(None))
        if isinstance(memory.dtype, types.Integer):
            run = builder.add(run, kind(list(range(RUN))))
        builder.store(run, builder.bitcast(builder.gep(args[0], [args[1]]), kind.as_pointer()), align=4)

    return types.void(memory, types.intp, memory.dtype), emit


@routine
def sort_rows(rows: Rows, first: int, count: int, wanted: int, weights: Floats) -> Lists:
    """Of the tokens whose bit in `wanted` is on. It starts to fetch their `weights`. Call `release_lists` after."""
    index, offset = rows.index, rows.bounds[first]
    most = rows.bounds[first + count] - offset + 1
    ends = allocate(np.int64, count + (RUN + 1) * most)
    full, full_values = allocate(np.int32, most), allocate(np.float32, (RUN + 1) * most)
    long, single, single_values = at(ends, count), at(ends, count + most), at(full_values, most)
    full_count = single_count = long_count = 0
    for n in range(offset, offset + most - 1):
        prefetch(index, 2 * rows.ids[n])
    for t in range(count):
        base = t * rows.width << 32
        for n in range(rows.bounds[first + t], rows.bounds[first + t + (wanted >> t & 1)]):
            feature = 2 * rows.ids[n]
            start, place, size = index[feature], index[feature + 1], index[feature + 2] - index[feature]
            if present(rows.values):
                full_values[full_count] = rows.values[n]
                _store_run(single_values, single_count, rows.values[n])
            prefetch(weights, max(start, place))
            prefetch(weights, place + LANES)
            prefetch(rows.columns, start)
            full[full_count] = place
            full_count += place >= 0
            _store_run(single, single_count, base | start)
            single_count += min(size, RUN)
            long[long_count] = base | (n - offset)
            long_count += size > RUN
        ends[t] = full_count
    return Lists(ends, full, full_values, single, single_values, single_count, long, long_count)


@inner
def release_lists(lists: Lists) -> None:
    release(lists.ends)
    release(lists.full)
    release(lists.full_values)


@inner
def long_row(rows: Rows, first: int, entry: int) -> tuple[int, int, np.int64, np.float32]:
    """The base, the places of the weights after the first run, and the value."""
    n = rows.bounds[first] + (entry & LOW)
    feature = 2 * rows.ids[n]
    value = rows.values[n] if present(rows.values) else ONE
    return entry >> 32, rows.index[feature] + RUN, np.int64(rows.index[feature + 2]), value
