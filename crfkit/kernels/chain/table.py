"""Transition scores in the forms that the kernels read: float32 (3, labels + 2, labels padded to the lanes).

Each plane has a row for every label, then one for the start and one for the end of a sentence.

    0  scores; the padding is -inf
    1  exp(score - shift), where the moves, the start and the end each have their largest score as the shift
    2  the moves of plane 1 transposed, for the backward pass; its start row begins with the three shifts
"""

import numpy as np
from numpy.typing import NDArray

from crfkit.kernels.jit.compile import inner, kernel
from crfkit.kernels.jit.pointers import Floats, at, prefetch
from crfkit.kernels.jit.vector import LANES, aligned_zeros, exp, largest, load, load_part, maximum, padded, splat, store

LOWEST = float(np.finfo(np.float32).min)
_AHEAD = 512  # scores fetched early: in a large batch, waiting for each row took up to half of Viterbi's time


def new_table(size: int) -> NDArray[np.float32]:
    """Scores of zero. Write others into plane 0, then call `prepare`."""
    table = aligned_zeros((3, size + 2, padded(size)))
    table[0, :, size:] = -np.inf
    return table


@kernel
def prepare(table: NDArray[np.float32]) -> None:
    """Derive planes 1 and 2 from plane 0."""
    size, width = table.shape[1] - 2, table.shape[2]
    scores, factors, transposed = at(table, 0), at(table, (size + 2) * width), at(table, 2 * (size + 2) * width)
    for part in range(3):
        first, count = (0, size * width) if part == 0 else ((size + part - 1) * width, width)
        transposed[size * width + part] = exponentiate(at(factors, first), at(scores, first), count)
    for block in range(0, size, LANES):  # a cache line of each row at a time
        for j in range(size):
            for i in range(block, min(block + LANES, size)):
                transposed[j * width + i] = factors[i * width + j]


@inner
def exponentiate(out: Floats, scores: Floats, count: int) -> float:
    """out = exp(scores - shift), padded with zeros to whole vectors. Return the shift, which is the largest score."""
    shift = top_score(scores, count)
    for k in range(0, count, LANES):
        store(out, k, exp(load_part(scores, k, count - k, -np.inf) - splat(shift)))
    return shift


@inner
def top_score(scores: Floats, count: int) -> float:
    """Finite even if all scores are -inf, so that subtracting it makes no NaN."""
    whole = count & -LANES
    prefetch(scores, whole + _AHEAD)
    top = maximum(splat(LOWEST), load_part(scores, whole, count - whole, -np.inf))
    for k in range(0, whole, LANES):
        prefetch(scores, k + _AHEAD)
        top = maximum(top, load(scores, k))
    return largest(top)
