"""From features and weights to the scores of a lattice, and from the scores' gradient back to the weights."""

from typing import NamedTuple

import numpy as np
from numba.extending import register_jitable
from numpy.typing import NDArray

from crfkit.kernels.jit.compile import inner, kernel
from crfkit.kernels.jit.pointers import Floats, Ints, Longs, at, present
from crfkit.kernels.jit.routines import routine
from crfkit.kernels.jit.vector import LANES, largest, load, maximum, padded, splat
from crfkit.kernels.sparse.lists import MOST_TOKENS, ONE, ZERO, Rows
from crfkit.kernels.sparse.rows import Sink, add_row, clear, sink_row, sink_rows, sum_rows

FloatArray = NDArray[np.float32]


class Network(NamedTuple):
    """Where a model's weights lie; see `Rows` for the indexes."""

    state_index: NDArray[np.int32]
    edge_index: NDArray[np.int32]
    columns: NDArray[np.int32]
    dense_start: int  # of a full row for each dense dimension
    transition_start: int  # of parts + 1 full rows, of parts + 1 columns
    part_bounds: NDArray[np.int64]  # (labels + 2,); after the labels comes the sentence boundary
    part_ids: NDArray[np.int32]
    all_labels: NDArray[np.int32]  # 0, 1, 2...
    parts: int
    shared: bool  # False if parts and labels are the same


class Inputs(NamedTuple):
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


class Labels(NamedTuple):
    """The labels open to each token, and their parts."""

    bounds: Longs  # by token; absent if all are open
    ids: Ints
    size: int
    part_bounds: Longs
    part_ids: Ints
    parts: int
    shared: bool


class View(NamedTuple):
    """A model and a batch as pointers, which cost nothing to pass on."""

    states: Rows
    edges: Rows
    labels: Labels
    dense: Floats
    dimensions: int
    dense_start: int
    by_part: Floats  # scratch, a block's rows of padded parts, and one more vector
    by_pair: Floats  # scratch, (padded parts * parts,) if there are edge features


@register_jitable(_nrt=False, no_cfunc_wrapper=True)
def block_size(width: int) -> int:
    """How many tokens are scored together: few enough for their totals to stay in the nearest cache."""
    return max(1, min(MOST_TOKENS, 4096 // width))


@inner
def view_of(network: Network, inputs: Inputs, scratch: FloatArray) -> View:
    columns, width = at(network.columns, 0), padded(network.parts)
    states = Rows(
        at(inputs.state_bounds, 0),
        at(inputs.state_ids, 0),
        at(inputs.state_values, 0),
        at(network.state_index, 0),
        columns,
        width,
    )
    edges = Rows(
        at(inputs.edge_bounds, 0),
        at(inputs.edge_ids, 0),
        at(inputs.edge_values, 0),
        at(network.edge_index, 0),
        columns,
        padded(network.parts * network.parts),
    )
    labels = Labels(
        at(inputs.candidate_bounds, 0),
        at(inputs.candidate_labels, 0) if len(inputs.candidate_bounds) else at(network.all_labels, 0),
        len(network.all_labels),
        at(network.part_bounds, 0),
        at(network.part_ids, 0),
        network.parts,
        network.shared,
    )
    dense = at(inputs.dense, 0)
    by_part, by_pair = at(scratch, 0), at(scratch, block_size(width) * width + LANES)
    return View(states, edges, labels, dense, inputs.dimensions, network.dense_start, by_part, by_pair)


@inner
def open_labels(labels: Labels, token: int) -> tuple[Ints, int]:
    if present(labels.bounds):
        return at(labels.ids, labels.bounds[token]), labels.bounds[token + 1] - labels.bounds[token]
    return labels.ids, labels.size


@inner
def score_offset(labels: Labels, first: int, token: int) -> int:
    """Where a token's scores begin among those that begin at token `first`."""
    if present(labels.bounds):
        return labels.bounds[token] - labels.bounds[first]
    return (token - first) * padded(labels.size)


@inner
def sum_parts(labels: Labels, label: int, by_part: Floats) -> np.float32:
    result = ZERO
    for k in range(labels.part_bounds[label], labels.part_bounds[label + 1]):
        result += by_part[labels.part_ids[k]]
    return result


@inner
def add_to_parts(labels: Labels, label: int, value: np.float32, by_part: Floats) -> None:
    for k in range(labels.part_bounds[label], labels.part_bounds[label + 1]):
        by_part[labels.part_ids[k]] += value


@inner
def _undecided(labels: Labels, first: int, count: int) -> int:
    """A bit for each token with a choice. The score of one without is in every path, and changes no probability."""
    bits = 0
    for t in range(count):
        bits |= (open_labels(labels, first + t)[1] > 1) << t
    return bits


@routine
def score_states(view: View, weights: Floats, first: int, end: int, scores: Floats) -> None:
    labels, width = view.labels, view.states.width
    direct, block = not labels.shared and not present(labels.bounds), block_size(width)
    for start in range(first, end, block):
        count = min(block, end - start)
        totals = at(scores, (start - first) * width) if direct else view.by_part
        sum_rows(view.states, start, count, _undecided(labels, start, count), weights, totals)
        for token in range(start, start + count):
            by_part = at(totals, (token - start) * width)
            for d in range(view.dimensions):
                add_row(by_part, view.dense[token * view.dimensions + d], weights, view.dense_start + d * width, width)
            if not direct:
                own, (ids, open_count) = at(scores, score_offset(labels, first, token)), open_labels(labels, token)
                for n in range(open_count):
                    own[n] = sum_parts(labels, ids[n], by_part)


@routine
def sink_states(view: View, first: int, end: int, gradients: Floats, negligible: float, sink: Sink) -> None:
    """The reverse of `score_states`. It passes over a token whose gradient is `negligible` or less."""
    labels, width = view.labels, view.states.width
    direct, block = not labels.shared and not present(labels.bounds), block_size(width)
    for start in range(first, end, block):
        count, notable = min(block, end - start), 0
        totals = at(gradients, (start - first) * width) if direct else view.by_part
        for token in range(start, start + count):
            by_part = at(totals, (token - start) * width)
            if not direct:
                own, (ids, open_count) = at(gradients, score_offset(labels, first, token)), open_labels(labels, token)
                clear(by_part, width)
                for n in range(open_count):
                    add_to_parts(labels, ids[n], own[n], by_part)
            notable |= (_magnitude(by_part, width) > negligible) << (token - start)
            for d in range(view.dimensions):
                sink_row(sink, view.dense_start + d * width, view.dense[token * view.dimensions + d], by_part, width)
        sink_rows(view.states, start, count, notable & _undecided(labels, start, count), totals, sink)


@inner
def _magnitude(row: Floats, width: int) -> np.float32:
    result = splat(ZERO)
    for j in range(0, width, LANES):
        result = maximum(result, maximum(load(row, j), splat(-ONE) * load(row, j)))
    return largest(result)


@routine
def score_edges(view: View, weights: Floats, first: int, end: int, edges: Floats) -> None:
    """Set edges[t, i, j] for the labels open to tokens t - 1 and t."""
    labels, size, parts = view.labels, view.labels.size, view.labels.parts
    for token in range(first + 1, end):
        sum_rows(view.edges, token, 1, 1, weights, view.by_pair)
        befores, before_count = open_labels(labels, token - 1)
        afters, after_count = open_labels(labels, token)
        for m in range(before_count):
            before = befores[m]
            clear(view.by_part, view.states.width)
            for k in range(labels.part_bounds[before], labels.part_bounds[before + 1]):
                for part in range(parts):
                    view.by_part[part] += view.by_pair[labels.part_ids[k] * parts + part]
            row = at(edges, ((token - first) * size + before) * size)
            for n in range(after_count):
                row[afters[n]] = sum_parts(labels, afters[n], view.by_part)


@routine
def sink_edges(view: View, first: int, end: int, gradients: Floats, negligible: float, sink: Sink) -> None:
    """The reverse of `score_edges`."""
    labels, size, parts = view.labels, view.labels.size, view.labels.parts
    for token in range(first + 1, end):
        clear(view.by_pair, view.edges.width)
        befores, before_count = open_labels(labels, token - 1)
        afters, after_count = open_labels(labels, token)
        for m in range(before_count):
            before = befores[m]
            clear(view.by_part, view.states.width)
            row = at(gradients, ((token - first) * size + before) * size)
            for n in range(after_count):
                add_to_parts(labels, afters[n], row[afters[n]], view.by_part)
            for k in range(labels.part_bounds[before], labels.part_bounds[before + 1]):
                for part in range(parts):
                    view.by_pair[labels.part_ids[k] * parts + part] += view.by_part[part]
        if _magnitude(view.by_pair, view.edges.width) > negligible:
            sink_rows(view.edges, token, 1, 1, view.by_pair, sink)


@kernel
def score_batch(
    network: Network, inputs: Inputs, weights: FloatArray, scratch: FloatArray, scores: FloatArray, edges: FloatArray
) -> None:
    view, size = view_of(network, inputs, scratch), len(network.all_labels)
    for sentence in range(len(inputs.starts) - 1):
        first, end = inputs.starts[sentence], inputs.starts[sentence + 1]
        score_states(view, at(weights, 0), first, end, at(scores, score_offset(view.labels, 0, first)))
        if present(view.edges.bounds):
            score_edges(view, at(weights, 0), first, end, at(edges, first * size * size))
