"""One sentence's scores as kernels see them.

A cell is one label of one token. Without candidates, token t's cells start at t * stride. With them, the cells of
all tokens follow one another, one for each candidate, and no token is without any.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from crfkit.kernels.jit.compile import inner
from crfkit.kernels.jit.pointers import Floats, Ints, Longs, at, null, present
from crfkit.kernels.jit.routines import routine
from crfkit.kernels.jit.vector import padded


class Trellis(NamedTuple):
    table: Floats  # see table.py
    size: int  # how many labels there are
    width: int  # the length of the table's rows
    length: int
    scores: Floats  # one for each cell
    stride: int
    bounds: Longs  # (length + 1,): where each token's candidates are in `labels`; null without candidates
    labels: Ints
    edges: Floats  # (length, size, size), added to the move into each token; may be null


@inner
def trellis(
    table: NDArray[np.float32],
    length: int,
    scores: Floats,
    stride: int,
    bounds: Longs,
    labels: Ints,
    edges: Floats,
) -> Trellis:
    return Trellis(at(table, 0), table.shape[1] - 2, table.shape[2], length, scores, stride, bounds, labels, edges)


@inner
def row(s: Trellis, t: int) -> tuple[int, int, Ints]:
    """Token t's first cell, its number of cells, and their labels: null if it has all labels."""
    if not present(s.bounds):
        return t * s.stride, s.size, null(np.int32)
    first = s.bounds[t]
    count = s.bounds[t + 1] - first
    return first - s.bounds[0], count, at(s.labels, first) if count < s.size else null(np.int32)


@inner
def is_plain(s: Trellis) -> bool:
    """Whether every step is a whole row times the one matrix of moves."""
    return not present(s.bounds) and not present(s.edges)


@routine
def padded_cells(s: Trellis) -> int:
    """The size of a buffer that has whole vectors for each token."""
    if not present(s.bounds):
        return s.length * s.width
    cells = 0
    for t in range(s.length):
        cells += padded(s.bounds[t + 1] - s.bounds[t])
    return cells


@inner
def label_at(labels: Ints, k: int) -> int:
    return labels[k] if present(labels) else k


@inner
def find_cell(s: Trellis, t: int, label: int) -> int:
    """The cell of token t that has this label, or -1."""
    cell, count, labels = row(s, t)
    if not present(labels):
        return cell + label
    for k in range(count):
        if labels[k] == label:
            return cell + k
    return -1


@inner
def move_score(s: Trellis, t: int, i: int, j: int) -> float:
    """The score of label j at token t after label i."""
    score = np.float64(s.table[i * s.width + j])
    return score + s.edges[(t * s.size + i) * s.size + j] if present(s.edges) else score


@routine
def path_score(s: Trellis, path: Ints) -> float:
    """-inf if the path leaves the candidates."""
    score = np.float64(s.table[s.size * s.width + path[0]]) + s.table[(s.size + 1) * s.width + path[s.length - 1]]
    for t in range(s.length):
        cell = find_cell(s, t, np.int64(path[t]))
        if cell < 0:
            return -np.inf
        score += s.scores[cell]
        if t:
            score += move_score(s, t, np.int64(path[t - 1]), np.int64(path[t]))
    return score
