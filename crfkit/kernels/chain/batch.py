"""The per-sentence kernels over sentences `first` to `end` of a batch. An empty array stands for an absent one."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from crfkit.kernels.chain.loss import forward_backward, sentence_loss
from crfkit.kernels.chain.trellis import (
    Trellis,
    cells_of,
    edge_row,
    find_cell,
    label_at,
    make_trellis,
    path_score,
    transition_score,
)
from crfkit.kernels.chain.viterbi import best_path
from crfkit.kernels.jit.compile import inner, kernel
from crfkit.kernels.jit.pointers import Doubles, Floats, at, null

Array = NDArray[Any]
# The transition table; each sentence's first token, and the end; the emissions; their stride; the candidates' bounds
# and labels; the edges, flat. A named tuple would take a microsecond to make for each lattice.
BatchScores = tuple[Array, Array, Array, int, Array, Array, Array]


@inner
def sentence_of(batch: BatchScores, index: int) -> tuple[Trellis, int, int]:
    """A sentence's trellis, its first token and its first cell."""
    table, starts, emissions, stride, bounds, labels, edges = batch
    label_count = table.shape[1] - 2
    token = at(starts, index)[0]
    length = at(starts, index)[1] - token
    cell = at(bounds, token)[0] if bounds.size else token * stride
    sentence_edges = at(edges, token * label_count * label_count)
    trellis = make_trellis(table, length, at(emissions, cell), stride, at(bounds, token), at(labels, 0), sentence_edges)
    return trellis, token, cell


@kernel
def best_paths(batch: BatchScores, first: int, end: int, path: Array) -> tuple[int, float]:
    """Return the first sentence whose best score is not finite and that score, or -1."""
    for index in range(first, end):
        trellis, token, _ = sentence_of(batch, index)
        score = best_path(trellis, at(path, token))
        if not abs(score) < np.inf:
            return index, score
    return -1, 0.0


@kernel
def posteriors(
    batch: BatchScores, first: int, end: int, log_z: Array, marginals: Array, alpha: Array, in_log_space: Array
) -> tuple[int, float]:
    """Return the first sentence whose log Z is not finite and that value, or -1."""
    for index in range(first, end):
        trellis, _, cell = sentence_of(batch, index)
        if trellis.length:
            value, in_log_space[index] = forward_backward(
                trellis, 1.0, at(marginals, cell), null(np.float64), null(np.float32), at(alpha, cell)
            )
            if not abs(value) < np.inf:
                return index, value
            log_z[index] = value
    return -1, 0.0


@kernel
def losses(
    batch: BatchScores,
    first: int,
    end: int,
    gold_bounds: Array,
    gold_labels: Array,
    weights: Array,
    values: Array,
    gradient: Array,
    edge_gradient: Array,
    table_gradient: Array,
) -> tuple[int, float]:
    """Return the first sentence whose loss is not finite and that loss, or -1."""
    for index in range(first, end):
        trellis, token, cell = sentence_of(batch, index)
        value = sentence_loss(
            trellis,
            at(gold_bounds, token),
            at(gold_labels, 0),
            at(weights, index)[0] if weights.size else 1.0,
            at(gradient, cell),
            at(table_gradient, 0),
            at(edge_gradient, edge_row(trellis, token, 0)),
        )
        if not abs(value) < np.inf:
            return index, value
        at(values, index)[0] = value
    return -1, 0.0


@kernel
def read_path(batch: BatchScores, path: Array, marginals: Array, scores: Array, path_marginals: Array) -> bool:
    """Each sentence's score and each token's marginal along a path. Return whether all its labels exist."""
    for index in range(scores.size):
        trellis, token, cell = sentence_of(batch, index)
        labels = at(path, token)
        for t in range(trellis.length):
            if not 0 <= labels[t] < trellis.label_count:
                return False
            at(path_marginals, token)[t] = _marginal(trellis, at(marginals, cell), t, np.int64(labels[t]))
        at(scores, index)[0] = path_score(trellis, labels) if trellis.length else 0.0
    return True


@kernel
def segment_probabilities(
    batch: BatchScores,
    marginals: Array,
    alpha: Array,
    in_log_space: Array,
    path: Array,
    sentences: Array,
    starts: Array,
    ends: Array,
    followers: Array,
    out: Array,
) -> int:
    """P(segment) = P(its last label) * the product of P(a label | the next one). Return the first bad one, or -1."""
    for n in range(out.size):
        index = sentences[n]
        if not 0 <= index < in_log_space.size:
            return n
        trellis, token, cell = sentence_of(batch, index)
        first = starts[n] - token
        last = ends[n] - token - 1
        follower = followers[n]
        if not (0 <= first <= last < trellis.length and follower < trellis.label_count):
            return n
        labels = at(path, token)
        sentence_alpha = at(alpha, cell)
        is_log = in_log_space[index]
        label = np.int64(labels[last])
        probability = _marginal(trellis, at(marginals, cell), last, label)
        if follower >= 0 and last + 1 < trellis.length:
            followed = _marginal(trellis, at(marginals, cell), last + 1, follower)
            probability -= followed * _given_next(trellis, sentence_alpha, is_log, last + 1, label, follower)
        for t in range(first + 1, last + 1):
            probability *= _given_next(trellis, sentence_alpha, is_log, t, np.int64(labels[t - 1]), np.int64(labels[t]))
        out[n] = probability if probability > 0 else 0.0
    return -1


@inner
def _marginal(trellis: Trellis, marginals: Floats, t: int, label: int) -> float:
    cell = find_cell(trellis, t, label)
    return np.float64(marginals[cell]) if cell >= 0 else 0.0


@inner
def _given_next(trellis: Trellis, alpha: Doubles, in_log_space: bool, t: int, i: int, j: int) -> float:
    """P(label i at token t - 1 | label j at token t), which the tokens after t do not change."""
    cell, count, labels = cells_of(trellis, t - 1)
    term_of_i = top = -np.inf
    mass = 0.0
    # The softmax over i of log alpha[t - 1, i] + transition[i, j], in one pass.
    for k in range(count):
        term = transition_score(trellis, t, label_at(labels, k), j)
        if term > -np.inf:
            term += alpha[cell + k] if in_log_space else math.log(alpha[cell + k])
        if term > top:
            mass = mass * math.exp(top - term) + 1
            top = term
        elif term > -np.inf:
            mass += math.exp(term - top)
        term_of_i = term if label_at(labels, k) == i else term_of_i
    return math.exp(term_of_i - top) / mass if term_of_i > -np.inf else 0.0


@kernel
def count_empty_rows(bounds: Array, labels: Array, label_count: int) -> int:
    """How many tokens have no candidates, or -1 - t if token t's are not ascending labels inside `labels`."""
    empty = 0
    for t in range(bounds.size - 1):
        first, end = at(bounds, t)[0], at(bounds, t)[1]
        if not 0 <= first <= end <= labels.size:
            return -1 - t
        empty += first == end
        previous = -1
        for k in range(first, end):
            label = at(labels, k)[0]
            if not previous < label < label_count:
                return -1 - t
            previous = label
    return empty
