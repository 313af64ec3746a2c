"""The sum of each token's rows of weights, and its mirror image, which hands a gradient back to those rows.

Whether a feature has a full row or a short one, and how long that is, cannot be predicted, and each wrong guess stops
the processor from waiting for several cache misses at once. So a block's features are first sorted by kind without a
branch, which leaves plain loops for the arithmetic.
"""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir

from crfkit.kernels.jit.compile import inner, intrinsic, routine
from crfkit.kernels.jit.deferred import types
from crfkit.kernels.jit.pointers import Floats, Ints, Longs, allocate, at, prefetch, present, release
from crfkit.kernels.jit.vector import LANES, fma, load, splat, store
from crfkit.kernels.sparse.updates import Update, update_row, update_weight
from crfkit.kernels.sparse.views import Features

ONE = np.float32(1)
_RUN = 4  # this many weights of a short row are listed with one store
_LOW_HALF = (1 << 32) - 1


class SortedRows(NamedTuple):
    """A block's features by kind. A place is in the weights, and a base is where a token's row of totals begins."""

    ends: Longs  # by token: where its full rows end
    full: Ints  # places
    full_values: Floats
    singles: Longs  # base << 32 | place, for the first run of each short row
    single_values: Floats
    single_count: int
    tails: Longs  # base << 32 | the feature's number within the block, for short rows longer than a run
    tail_count: int


@inner
def clear(row: Floats, width: int) -> None:
    for j in range(0, width, LANES):
        store(row, j, splat(0))


@inner
def add_row(total: Floats, value: np.float32, source: Floats, start: int, width: int) -> None:
    for j in range(0, width, LANES):
        store(total, j, fma(splat(value), load(source, start + j), load(total, j)))


@routine
def sum_rows(features: Features, first: int, count: int, chosen: int, weights: Floats, totals: Floats) -> None:
    """Set a row of `totals` for each of `count` tokens: zeros if its bit in `chosen` is off."""
    rows = _sort_rows(features, first, count, chosen, weights)
    has_values = present(features.values)
    width = features.width
    start = 0
    for t in range(count):
        for j in range(0, width, 2 * LANES):
            other = min(j + LANES, width - LANES)  # the same vector again, if it is the last of an odd number
            left = right = splat(0)
            for n in range(start, rows.ends[t]):
                value = splat(rows.full_values[n] if has_values else ONE)
                left = fma(value, load(weights, rows.full[n] + j), left)
                right = fma(value, load(weights, rows.full[n] + other), right)
            store(totals, t * width + j, left)
            store(totals, t * width + other, right)
        start = rows.ends[t]
    for n in range(rows.single_count):
        base, k = _halves(rows.singles[n])
        totals[base + features.columns[k]] += rows.single_values[n] * weights[k] if has_values else weights[k]
    for n in range(rows.tail_count):
        base, start, end, factor = _tail(features, first, rows.tails[n])
        for k in range(start, end):
            totals[base + features.columns[k]] += factor * weights[k]
    _release(rows)


@routine
def update_rows(features: Features, first: int, count: int, chosen: int, gradients: Floats, update: Update) -> None:
    """`gradients` are those of the totals of `sum_rows`."""
    rows = _sort_rows(features, first, count, chosen, update.target)
    has_values = present(features.values)
    width = features.width
    start = 0
    for t in range(count):
        for n in range(start, rows.ends[t]):
            value = rows.full_values[n] if has_values else ONE
            update_row(update, np.int64(rows.full[n]), value, at(gradients, t * width), width)
        start = rows.ends[t]
    for n in range(rows.single_count):
        base, k = _halves(rows.singles[n])
        value = rows.single_values[n] if has_values else ONE
        update_weight(update, k, value * gradients[base + features.columns[k]])
    for n in range(rows.tail_count):
        base, start, end, value = _tail(features, first, rows.tails[n])
        for k in range(start, end):
            update_weight(update, k, value * gradients[base + features.columns[k]])
    _release(rows)


@routine
def _sort_rows(features: Features, first: int, count: int, chosen: int, weights: Floats) -> SortedRows:
    """Sort the features of the tokens whose bit in `chosen` is on, and start to fetch their `weights`."""
    index = features.index
    offset = features.bounds[first]
    capacity = features.bounds[first + count] - offset + 1
    ends = allocate(np.int64, count + (_RUN + 1) * capacity)
    tails = at(ends, count)
    singles = at(ends, count + capacity)
    full = allocate(np.int32, capacity)
    full_values = allocate(np.float32, (_RUN + 1) * capacity)
    single_values = at(full_values, capacity)
    full_count = single_count = tail_count = 0
    for n in range(offset, offset + capacity - 1):
        prefetch(index, 2 * features.ids[n])
    for t in range(count):
        base = t * features.width << 32
        for n in range(features.bounds[first + t], features.bounds[first + t + (chosen >> t & 1)]):
            entry = at(index, 2 * features.ids[n])
            short_start = entry[0]
            full_place = entry[1]
            short_size = entry[2] - short_start
            if present(features.values):
                full_values[full_count] = features.values[n]
                _store_run(single_values, single_count, features.values[n])
            prefetch(weights, max(short_start, full_place))
            prefetch(weights, full_place + LANES)
            prefetch(features.columns, short_start)
            # Every list is written to, and only the count of the right one moves on.
            full[full_count] = full_place
            full_count += full_place >= 0
            _store_run(singles, single_count, base | short_start)
            single_count += min(short_size, _RUN)
            tails[tail_count] = base | (n - offset)
            tail_count += short_size > _RUN
        ends[t] = full_count
    return SortedRows(ends, full, full_values, singles, single_values, single_count, tails, tail_count)


@inner
def _release(rows: SortedRows) -> None:
    release(rows.ends)
    release(rows.full)
    release(rows.full_values)


@inner
def _halves(entry: int) -> tuple[int, int]:
    return entry >> 32, entry & _LOW_HALF


@inner
def _tail(features: Features, first: int, tail: int) -> tuple[int, int, np.int64, np.float32]:
    """The base, the range of the weights after the first run, and the feature's value."""
    base, number = _halves(tail)
    n = features.bounds[first] + number
    entry = at(features.index, 2 * features.ids[n])
    return base, entry[0] + _RUN, np.int64(entry[2]), features.values[n] if present(features.values) else ONE


@intrinsic
def _store_run(_: Any, memory: Any, index: Any, first: Any) -> Any:
    """Write _RUN elements: whole numbers that count up from `first`, or copies of a float."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        run_type = ir.VectorType(args[2].type, _RUN)
        run = builder.insert_element(run_type(None), args[2], ir.IntType(32)(0))
        run = builder.shuffle_vector(run, run_type(None), ir.VectorType(ir.IntType(32), _RUN)(None))
        if isinstance(memory.dtype, types.Integer):
            run = builder.add(run, run_type(list(range(_RUN))))
        builder.store(run, builder.bitcast(builder.gep(args[0], [args[1]]), run_type.as_pointer()), align=4)

    return types.void(memory, types.intp, memory.dtype), emit
