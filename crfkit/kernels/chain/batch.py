"""The per-sentence kernels over sentences `first` to `end` of a batch. An empty array stands for an absent one."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from crfkit.kernels.chain.loss import forward_backward, sentence_loss
from crfkit.kernels.chain.trellis import Trellis, find_cell, label_at, move_score, path_score, row, trellis
from crfkit.kernels.chain.viterbi import best_path
from crfkit.kernels.jit.compile import inner, kernel
from crfkit.kernels.jit.pointers import at, null

Array = NDArray[Any]
# The table; each sentence's first token, and the end; the scores; their stride; the candidates; the edges, flat.
Scores = tuple[Array, Array, Array, int, Array, Array, Array]


@inner
def sentence_of(batch: Scores, index: int) -> tuple[Trellis, int, int]:
    """A sentence's trellis, its first token and its first cell."""
    table, starts, scores, stride, bounds, labels, edges = batch
    token, size = at(starts, index)[0], table.shape[1] - 2
    length = at(starts, index)[1] - token
    cell = at(bounds, token)[0] if bounds.size else token * stride
    own_edges = at(edges, token * size * size)
    return trellis(table, length, at(scores, cell), stride, at(bounds, token), at(labels, 0), own_edges), token, cell


@kernel
def best_paths(batch: Scores, first: int, end: int, path: Array) -> tuple[int, float]:
    """Return the first sentence whose best score is not finite and that score, or -1."""
    for index in range(first, end):
        s, token, _ = sentence_of(batch, index)
        score = best_path(s, at(path, token))
        if not abs(score) < np.inf:
            return index, score
    return -1, 0.0


@kernel
def posteriors(
    batch: Scores, first: int, end: int, log_z: Array, marginals: Array, forward: Array, in_logs: Array
) -> tuple[int, float]:
    """Return the first sentence whose log Z is not finite and that value, or -1."""
    for index in range(first, end):
        s, _, cell = sentence_of(batch, index)
        if s.length:
            value, in_logs[index] = forward_backward(
                s, 1.0, at(marginals, cell), null(np.float64), null(np.float32), at(forward, cell)
            )
            if not abs(value) < np.inf:
                return index, value
            log_z[index] = value
    return -1, 0.0


@kernel
def losses(
    batch: Scores,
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
        s, token, cell = sentence_of(batch, index)
        bounds, labels = at(gold_bounds, token), at(gold_labels, 0)
        weight = at(weights, index)[0] if weights.size else 1.0
        own_edges = at(edge_gradient, token * s.size * s.size)
        value = sentence_loss(s, bounds, labels, weight, at(gradient, cell), at(table_gradient, 0), own_edges)
        if not abs(value) < np.inf:
            return index, value
        at(values, index)[0] = value
    return -1, 0.0


@kernel
def read_path(batch: Scores, path: Array, marginals: Array, scores: Array, path_marginals: Array) -> bool:
    """Each sentence's score and each token's marginal along a path. Return whether all its labels exist."""
    for index in range(scores.size):
        s, token, first = sentence_of(batch, index)
        own, out = at(path, token), at(path_marginals, token)
        for t in range(s.length):
            if not 0 <= own[t] < s.size:
                return False
            cell = find_cell(s, t, np.int64(own[t]))
            out[t] = at(marginals, first)[cell] if cell >= 0 else 0
        at(scores, index)[0] = path_score(s, own) if s.length else 0.0
    return True


@kernel
def segment_probabilities(
    batch: Scores,
    marginals: Array,
    forward: Array,
    in_logs: Array,
    path: Array,
    owners: Array,
    starts: Array,
    ends: Array,
    followers: Array,
    out: Array,
) -> int:
    """P(segment) = P(its last label) * the product of P(a label | the next one). Return the first bad one, or -1."""
    for n in range(out.size):
        index, follower = owners[n], followers[n]
        if not 0 <= index < in_logs.size:
            return n
        s, token, cell = sentence_of(batch, index)
        first, last = starts[n] - token, ends[n] - token - 1
        if not (0 <= first <= last < s.length and follower < s.size):
            return n
        own, shares, mass, logs = at(path, token), at(marginals, cell), at(forward, cell), in_logs[index]
        label = np.int64(own[last])
        probability = _marginal(s, shares, last, label)
        if follower >= 0 and last + 1 < s.length:
            probability -= _marginal(s, shares, last + 1, follower) * _came_from(
                s, mass, logs, last + 1, label, follower
            )
        for t in range(first + 1, last + 1):
            probability *= _came_from(s, mass, logs, t, np.int64(own[t - 1]), np.int64(own[t]))
        out[n] = probability if probability > 0 else 0.0
    return -1


@inner
def _marginal(s: Trellis, marginals: Any, t: int, label: int) -> float:
    cell = find_cell(s, t, label)
    return np.float64(marginals[cell]) if cell >= 0 else 0.0


@inner
def _came_from(s: Trellis, forward: Any, in_logs: bool, t: int, i: int, j: int) -> float:
    """P(label i at token t - 1 | label j at token t), which the tokens after t do not change."""
    cell, count, labels = row(s, t - 1)
    own, top, mass = -np.inf, -np.inf, 0.0
    for k in range(count):
        term = move_score(s, t, label_at(labels, k), j)
        if term > -np.inf:
            term += forward[cell + k] if in_logs else math.log(forward[cell + k])
        if term > top:
            top, mass = term, mass * math.exp(top - term) + 1
        elif term > -np.inf:
            mass += math.exp(term - top)
        own = term if label_at(labels, k) == i else own
    return math.exp(own - top) / mass if own > -np.inf else 0.0


@kernel
def count_empty_rows(bounds: Array, labels: Array, size: int) -> int:
    """Of candidates. Return -1 - t instead if token t's do not ascend from 0 to size - 1, or lie outside `labels`."""
    empty, own = 0, at(labels, 0)
    for t in range(bounds.size - 1):
        first, end, before = at(bounds, t)[0], at(bounds, t)[1], -1
        if not 0 <= first <= end <= labels.size:
            return -1 - t
        empty += first == end
        for k in range(first, end):
            if not before < own[k] < size:
                return -1 - t
            before = own[k]
    return empty
