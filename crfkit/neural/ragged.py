"""Index arithmetic for ragged arrays: rows of different sizes that lie end to end."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from crfkit.data.candidates import Candidates

Indices: TypeAlias = NDArray[np.int64]


def bounds_of(sizes: NDArray[np.integer]) -> Indices:
    """Where each row starts, followed by where the last one ends."""
    bounds = np.zeros(len(sizes) + 1, np.int64)
    np.add.accumulate(sizes, dtype=np.int64, out=bounds[1:])
    return bounds


def ranges(starts: Indices, sizes: Indices) -> Indices:
    """range(start, start + size) for each pair, end to end."""
    bounds = bounds_of(sizes)
    return np.repeat(starts - bounds[:-1], sizes) + np.arange(bounds[-1])


def take_ragged(bounds: Indices, rows: Indices) -> tuple[Indices, Indices]:
    """Select rows of a ragged array. Returns their new bounds, and where their items were."""
    starts = bounds[rows]
    sizes = bounds[rows + 1] - starts
    return bounds_of(sizes), ranges(starts, sizes)


def take_candidates(candidates: Candidates | None, rows: Indices) -> Candidates | None:
    if candidates is None:
        return None
    bounds, items = take_ragged(candidates.bounds, rows)
    return Candidates(bounds, candidates.labels[items])
