"""A model and a batch of sentences: as the arrays that Python passes in, and as the pointers that kernels pass on."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from crfkit.kernels.jit.compile import inner
from crfkit.kernels.jit.pointers import Floats, Ints, Longs, at, present
from crfkit.kernels.jit.vector import LANES, padded

FloatArray = NDArray[np.float32]

MAX_BLOCK_TOKENS = 32  # a block's tokens are chosen by the bits of one number


class LayoutArrays(NamedTuple):
    """Where a model's weights lie in its flat array. `Features` explains the indexes."""

    state_index: NDArray[np.int32]
    edge_index: NDArray[np.int32]
    columns: NDArray[np.int32]
    dense_start: int  # of a full row for each dense dimension
    transition_start: int  # of part_count + 1 full rows, of part_count + 1 columns
    part_bounds: NDArray[np.int64]  # (labels + 2,); after the labels comes the sentence boundary
    part_ids: NDArray[np.int32]
    all_labels: NDArray[np.int32]  # 0, 1, 2...
    part_count: int
    shares_parts: bool  # False if parts and labels are the same


class BatchArrays(NamedTuple):
    """A batch of sentences. An empty array stands for what is absent."""

    starts: NDArray[np.int64]  # (sentences + 1,)
    state_bounds: NDArray[np.int64]
    state_ids: NDArray[np.int32]
    state_values: FloatArray
    edge_bounds: NDArray[np.int64]
    edge_ids: NDArray[np.int32]
    edge_values: FloatArray
    dense: FloatArray  # (tokens * dimensions,)
    dimensions: int
    candidate_bounds: NDArray[np.int64]  # no row is empty
    candidate_labels: NDArray[np.int32]


class Features(NamedTuple):
    """The features of a batch's tokens, and where their weights are.

    Feature f has a full row at `weights[index[2f + 1]:]` if that is not negative. Otherwise it has the short row
    `weights[index[2f] : index[2f + 2]]`, whose columns are at the same places in `columns`.
    """

    bounds: Longs  # by token
    ids: Ints
    values: Floats  # null if all are 1
    index: Ints
    columns: Ints
    width: int  # of a full row, padded


class Labels(NamedTuple):
    """The candidate labels of each token, and the parts of each label."""

    bounds: Longs  # by token; null if every token has all labels
    ids: Ints
    label_count: int
    part_bounds: Longs
    part_ids: Ints
    part_count: int
    shares_parts: bool


class View(NamedTuple):
    """A model and a batch as pointers, which cost nothing to pass on."""

    states: Features
    edges: Features
    labels: Labels
    dense: Floats
    dimensions: int
    dense_start: int
    transition_start: int
    by_part: Floats  # scratch: a padded row of parts for each token of a block, and one more vector
    by_pair: Floats  # scratch, if there are edge features: a padded row of pairs of parts


@inner
def block_size(width: int) -> int:
    """How many tokens are scored together: few enough for their totals to stay in the nearest cache."""
    return max(1, min(MAX_BLOCK_TOKENS, 4096 // width))


@inner
def view_of(layout: LayoutArrays, batch: BatchArrays, scratch: FloatArray) -> View:
    columns = at(layout.columns, 0)
    width = padded(layout.part_count)
    states = Features(
        at(batch.state_bounds, 0),
        at(batch.state_ids, 0),
        at(batch.state_values, 0),
        at(layout.state_index, 0),
        columns,
        width,
    )
    edges = Features(
        at(batch.edge_bounds, 0),
        at(batch.edge_ids, 0),
        at(batch.edge_values, 0),
        at(layout.edge_index, 0),
        columns,
        padded(layout.part_count * layout.part_count),
    )
    labels = Labels(
        at(batch.candidate_bounds, 0),
        at(batch.candidate_labels, 0) if len(batch.candidate_bounds) else at(layout.all_labels, 0),
        len(layout.all_labels),
        at(layout.part_bounds, 0),
        at(layout.part_ids, 0),
        layout.part_count,
        layout.shares_parts,
    )
    return View(
        states,
        edges,
        labels,
        at(batch.dense, 0),
        batch.dimensions,
        layout.dense_start,
        layout.transition_start,
        at(scratch, 0),
        at(scratch, block_size(width) * width + LANES),
    )


@inner
def candidates_of(labels: Labels, token: int) -> tuple[Ints, int]:
    """The token's labels, and their number."""
    if present(labels.bounds):
        return at(labels.ids, labels.bounds[token]), labels.bounds[token + 1] - labels.bounds[token]
    return labels.ids, labels.label_count


@inner
def emission_offset(labels: Labels, first: int, token: int) -> int:
    """Where a token's emissions begin among those that begin at token `first`."""
    if present(labels.bounds):
        return labels.bounds[token] - labels.bounds[first]
    return (token - first) * padded(labels.label_count)


@inner
def is_ambiguous(labels: Labels, token: int) -> bool:
    """The emission of a token with one candidate is in every path and changes no probability, so it is left at 0."""
    return candidates_of(labels, token)[1] > 1


@inner
def sum_parts(labels: Labels, label: int, by_part: Floats) -> np.float32:
    result = np.float32(0)
    for k in range(labels.part_bounds[label], labels.part_bounds[label + 1]):
        result += by_part[labels.part_ids[k]]
    return result


@inner
def add_to_parts(labels: Labels, label: int, value: np.float32, by_part: Floats) -> None:
    for k in range(labels.part_bounds[label], labels.part_bounds[label + 1]):
        by_part[labels.part_ids[k]] += value
