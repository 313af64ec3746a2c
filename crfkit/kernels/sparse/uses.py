"""Every use of a state weight in the training data, listed once for all passes.

`rows` looks up each feature's weights and sorts them, twice in each pass. L-BFGS makes hundreds of passes over the same
data, so it pays to keep the result. What is left is two flat lists, whose weights can be fetched well ahead.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from crfkit.kernels.jit.compile import inner, kernel, routine
from crfkit.kernels.jit.pointers import Floats, Ints, Longs, UnsignedShorts, at, prefetch, present
from crfkit.kernels.jit.vector import LANES, fma, load, splat, store
from crfkit.kernels.sparse.views import BatchArrays, FloatArray, LayoutArrays, block_size, is_ambiguous, view_of

AHEAD = 32  # places whose weights are being fetched; each list of places ends in this many spare ones
_TILE = 4  # vectors of a row that are held in registers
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
    for t in range(count):
        start, end = uses.row_bounds[first + t], uses.row_bounds[first + t + 1]
        for j in range(0, width, _TILE * LANES):
            _sum_tile(uses, start, end, min((width - j) // LANES, _TILE), at(weights, j), at(totals, t * width + j))
    for n in range(uses.single_bounds[first], uses.single_bounds[first + count]):
        prefetch(weights, uses.single_places[n + AHEAD])
        weight = weights[uses.single_places[n]]
        totals[uses.single_cells[n]] += uses.single_values[n] * weight if present(uses.single_values) else weight


@routine
def collect_uses(uses: Uses, first: int, count: int, width: int, gradients: Floats, target: Floats) -> None:
    """As `rows.update_rows` under the rule COLLECT."""
    for t in range(count):
        start, end = uses.row_bounds[first + t], uses.row_bounds[first + t + 1]
        for j in range(0, width, _TILE * LANES):
            vectors = min((width - j) // LANES, _TILE)
            _collect_tile(uses, start, end, vectors, at(gradients, t * width + j), at(target, j))
    for n in range(uses.single_bounds[first], uses.single_bounds[first + count]):
        prefetch(target, uses.single_places[n + AHEAD])
        gradient = gradients[uses.single_cells[n]]
        target[uses.single_places[n]] += uses.single_values[n] * gradient if present(uses.single_values) else gradient


@inner
def _sum_tile(uses: Uses, start: int, end: int, vectors: int, weights: Floats, total: Floats) -> None:
    """The tests of `vectors` always go the same way, and so cost next to nothing."""
    first = second = third = fourth = splat(0)
    for n in range(start, end):
        _prefetch_tile(at(weights, uses.row_places[n + AHEAD]), vectors)
        row = at(weights, uses.row_places[n])
        value = splat(uses.row_values[n] if present(uses.row_values) else np.float32(1))
        first = fma(value, load(row, 0), first)
        if vectors > 1:
            second = fma(value, load(row, LANES), second)
            if vectors > 2:
                third = fma(value, load(row, 2 * LANES), third)
                if vectors > 3:
                    fourth = fma(value, load(row, 3 * LANES), fourth)
    # Last to first, so that a vector which the tile lacks is overwritten by the one before it.
    store(total, min(3, vectors - 1) * LANES, fourth)
    store(total, min(2, vectors - 1) * LANES, third)
    store(total, min(1, vectors - 1) * LANES, second)
    store(total, 0, first)


@inner
def _collect_tile(uses: Uses, start: int, end: int, vectors: int, gradient: Floats, target: Floats) -> None:
    first = load(gradient, 0)
    second = load(gradient, min(1, vectors - 1) * LANES)
    third = load(gradient, min(2, vectors - 1) * LANES)
    fourth = load(gradient, min(3, vectors - 1) * LANES)
    for n in range(start, end):
        _prefetch_tile(at(target, uses.row_places[n + AHEAD]), vectors)
        row = at(target, uses.row_places[n])
        value = splat(uses.row_values[n] if present(uses.row_values) else np.float32(1))
        store(row, 0, fma(value, first, load(row, 0)))
        if vectors > 1:
            store(row, LANES, fma(value, second, load(row, LANES)))
            if vectors > 2:
                store(row, 2 * LANES, fma(value, third, load(row, 2 * LANES)))
                if vectors > 3:
                    store(row, 3 * LANES, fma(value, fourth, load(row, 3 * LANES)))


@inner
def _prefetch_tile(row: Floats, vectors: int) -> None:
    last = vectors * LANES - 1
    for j in range(0, _TILE * LANES, _LINE):
        prefetch(row, min(j, last))
