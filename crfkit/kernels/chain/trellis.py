"""One sentence's scores as kernels see them.

A cell is one label of one token. Without candidates, token t's cells start at t * stride. With them, the cells of
all tokens follow one another, one for each candidate, and every token has at least one.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from crfkit.kernels.jit.compile import inner, routine
from crfkit.kernels.jit.pointers import Floats, Ints, Longs, at, null, present
from crfkit.kernels.jit.vector import padded


class Trellis(NamedTuple):
    table: Floats  # the transition table; see table.py
    label_count: int
    width: int  # the length of the table's rows
    length: int
    emissions: Floats  # one for each cell
    stride: int
    bounds: Longs  # (length + 1,): where each token's candidates are in `labels`; null without candidates
    labels: Ints
    edges: Floats  # (length, labels, labels), added to the transition into each token; may be null


@inner
def make_trellis(
    table: NDArray[np.float32],
    length: int,
    emissions: Floats,
    stride: int,
    bounds: Longs,
    labels: Ints,
    edges: Floats,
) -> Trellis:
    return Trellis(at(table, 0), table.shape[1] - 2, table.shape[2], length, emissions, stride, bounds, labels, edges)


@inner
def cells_of(trellis: Trellis, t: int) -> tuple[int, int, Ints]:
    """Token t's first cell, its number of cells, and their labels, which are null if it has all labels."""
    if not present(trellis.bounds):
        return t * trellis.stride, trellis.label_count, null(np.int32)
    first = trellis.bounds[t]
    count = trellis.bounds[t + 1] - first
    labels = at(trellis.labels, first) if count < trellis.label_count else null(np.int32)
    return first - trellis.bounds[0], count, labels


@inner
def is_plain(trellis: Trellis) -> bool:
    """Whether every step is a whole row times the one transition matrix."""
    return not present(trellis.bounds) and not present(trellis.edges)


@routine
def padded_cells(trellis: Trellis) -> int:
    """The size of a buffer that has whole vectors for each token."""
    if not present(trellis.bounds):
        return trellis.length * trellis.width
    cells = 0
    for t in range(trellis.length):
        cells += padded(trellis.bounds[t + 1] - trellis.bounds[t])
    return cells


@inner
def label_at(labels: Ints, k: int) -> int:
    return labels[k] if present(labels) else k


@inner
def find_cell(trellis: Trellis, t: int, label: int) -> int:
    """The cell of token t that has this label, or -1."""
    cell, count, labels = cells_of(trellis, t)
    if not present(labels):
        return cell + label
    for k in range(count):
        if labels[k] == label:
            return cell + k
    return -1


@inner
def start_row(trellis: Trellis) -> int:
    """Where the scores of a sentence's first label are in a plane of the table."""
    return trellis.label_count * trellis.width


@inner
def end_row(trellis: Trellis) -> int:
    """Where the scores of its last label are."""
    return (trellis.label_count + 1) * trellis.width


@inner
def plane(trellis: Trellis, index: int) -> Floats:
    return at(trellis.table, index * (trellis.label_count + 2) * trellis.width)


@inner
def edge_row(trellis: Trellis, t: int, i: int) -> int:
    """Where the edges from label i into token t begin."""
    return (t * trellis.label_count + i) * trellis.label_count


@inner
def transition_score(trellis: Trellis, t: int, i: int, j: int) -> float:
    """The score of label j at token t after label i."""
    score = np.float64(trellis.table[i * trellis.width + j])
    return score + trellis.edges[edge_row(trellis, t, i) + j] if present(trellis.edges) else score


@routine
def path_score(trellis: Trellis, path: Ints) -> float:
    """-inf if the path leaves the candidates."""
    score = np.float64(trellis.table[start_row(trellis) + path[0]])
    score += trellis.table[end_row(trellis) + path[trellis.length - 1]]
    for t in range(trellis.length):
        cell = find_cell(trellis, t, np.int64(path[t]))
        if cell < 0:
            return -np.inf
        score += trellis.emissions[cell]
        if t:
            score += transition_score(trellis, t, np.int64(path[t - 1]), np.int64(path[t]))
    return score
