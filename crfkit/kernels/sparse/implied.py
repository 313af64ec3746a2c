"""Fewer uses of full rows, from features that imply others.

Wherever a word occurs, so do its suffix and its shape, and a bigram comes with both its unigrams. If the rows of the
implied features are added to the word's row once a pass, its tokens need that row alone. The gradient flows back.
"""

import numpy as np
from numpy.typing import NDArray

from crfkit.kernels.jit.compile import inner, kernel
from crfkit.kernels.jit.pointers import Ints, allocate, at, present, release
from crfkit.kernels.jit.vector import LANES, load, store
from crfkit.kernels.sparse.uses import UseArrays, Uses, uses_of
from crfkit.kernels.sparse.views import FloatArray

IntArray = NDArray[np.int32]
_ABSORBED = -1


@kernel
def count_row_uses(arrays: UseArrays, first_place: int, width: int, counts: NDArray[np.int64]) -> None:
    """Row r is the one at `first_place + r * width`."""
    for n in range(arrays.row_bounds[-1]):
        counts[np.uint32(arrays.row_places[n] - first_place) // np.uint32(width)] += 1


@kernel
def absorb_implied_rows(
    arrays: UseArrays,
    first_place: int,
    width: int,
    bounds: NDArray[np.int64],
    order: NDArray[np.int64],
    pairs: IntArray,
) -> int:
    """Let each row in `order`, most used first, absorb the rows that all its tokens still use, and drop those uses.

    `bounds` sums the counts of `count_row_uses`, from 0. Write each absorbing and absorbed place to `pairs`,
    as long as there is room, and return how many pairs there are.
    """
    uses = uses_of(arrays)
    token_count = len(arrays.row_bounds) - 1
    tokens = allocate(np.int32, bounds[-1])
    ends = allocate(np.int64, len(bounds))
    for k in range(len(bounds)):
        ends[k] = bounds[k]
    # A row that has a value other than 1, or that one token uses twice, is left with an incomplete list of tokens.
    for token in range(token_count):
        for n in range(uses.row_bounds[token], uses.row_bounds[token + 1]):
            row = np.int64(np.uint32(uses.row_places[n] - first_place) // np.uint32(width))
            if _has_value_one(uses, n) and (ends[row] == bounds[row] or tokens[ends[row] - 1] != token):
                tokens[ends[row]] = token
                ends[row] += 1
    pair_count = 0
    for row in order:
        place = first_place + row * width
        users = at(tokens, bounds[row])
        user_count = bounds[row + 1] - bounds[row]
        # A row that another with the same tokens has absorbed is used no more.
        if ends[row] < bounds[row + 1] or _find_use(uses, users[0], place) < 0:
            continue
        for n in range(uses.row_bounds[users[0]], uses.row_bounds[users[0] + 1]):
            implied = np.int64(uses.row_places[n])
            if implied < 0 or implied == place or pair_count == len(pairs):
                continue
            if _is_used_by_all(uses, implied, users, user_count):
                for k in range(user_count):
                    uses.row_places[_find_use(uses, users[k], implied)] = _ABSORBED
                pairs[pair_count, 0] = place
                pairs[pair_count, 1] = implied
                pair_count += 1
    _close_gaps(uses, token_count)
    release(tokens)
    release(ends)
    return pair_count


@kernel
def add_rows(flat: FloatArray, pairs: IntArray, width: int) -> None:
    """For each pair of places in turn, add the second row to the first."""
    for n in range(len(pairs)):
        target, source = at(flat, pairs[n, 0]), at(flat, pairs[n, 1])
        for j in range(0, width, LANES):
            store(target, j, load(target, j) + load(source, j))


@inner
def _has_value_one(uses: Uses, n: int) -> bool:
    return not present(uses.row_values) or uses.row_values[n] == 1


@inner
def _find_use(uses: Uses, token: int, place: int) -> int:
    """The token's use of this row with the value 1, or -1."""
    for n in range(uses.row_bounds[token], uses.row_bounds[token + 1]):
        if uses.row_places[n] == place and _has_value_one(uses, n):
            return n
    return -1


@inner
def _is_used_by_all(uses: Uses, place: int, tokens: Ints, count: int) -> bool:
    k = 0
    while k < count and _find_use(uses, tokens[k], place) >= 0:
        k += 1
    return k == count


@inner
def _close_gaps(uses: Uses, token_count: int) -> None:
    size = first = 0
    for token in range(token_count):
        end = uses.row_bounds[token + 1]
        for n in range(first, end):
            place = uses.row_places[size] = uses.row_places[n]
            if present(uses.row_values):
                uses.row_values[size] = uses.row_values[n]
            size += place != _ABSORBED
        uses.row_bounds[token + 1] = size
        first = end
