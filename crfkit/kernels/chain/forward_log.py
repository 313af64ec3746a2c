"""Forward-backward on float64 logarithms: slow, and right for any scores.

forward    a[t, j] = into[t, j] + scores[t, j],  into[t, j] = log sum over i of exp(a[t - 1, i] + move[i, j])
backward   P(i at t - 1, j at t) = P(j at t) * exp(a[t - 1, i] + move[i, j] - into[t, j])
"""

import math

import numpy as np

from crfkit.kernels.chain.table import top_score
from crfkit.kernels.chain.trellis import Trellis, label_at, move_score, row
from crfkit.kernels.jit.compile import inner
from crfkit.kernels.jit.pointers import Doubles, Floats, allocate, at, present, release
from crfkit.kernels.jit.routines import routine


@routine
def exact_marginals(
    s: Trellis, weight: float, marginals: Floats, moves: Doubles, edge_moves: Floats, forward: Doubles
) -> float:
    """As `loss.forward_backward`. `forward` gets logarithms."""
    last, count, _ = row(s, s.length - 1)
    cells = last + count
    into = allocate(np.float64, 2 * cells + 2 * s.size)
    a, shares = forward if present(forward) else at(into, cells), at(into, 2 * cells)
    log_z = _forward(s, a, into, shares)
    if abs(log_z) < np.inf:
        _backward(s, a, into, shares, weight, marginals, moves, edge_moves)
    release(into)
    return log_z


@routine
def _forward(s: Trellis, a: Doubles, into: Doubles, terms: Doubles) -> float:
    """Return log Z, and leave the last token's marginals in `terms`."""
    shift = 0.0
    before, count_before, labels_before = row(s, s.length - 1)
    for t in range(s.length):
        cell, count, labels = row(s, t)
        top = np.float64(top_score(at(s.scores, cell), count))
        shift += top
        for n in range(count):
            j = label_at(labels, n)
            if t:
                for k in range(count_before):
                    terms[k] = a[before + k] + move_score(s, t, label_at(labels_before, k), j)
            into[cell + n] = _log_sum_exp(terms, count_before) if t else s.table[s.size * s.width + j]
            a[cell + n] = into[cell + n] + (s.scores[cell + n] - top)
        before, count_before, labels_before = cell, count, labels
    for k in range(count_before):
        terms[k] = a[before + k] + s.table[(s.size + 1) * s.width + label_at(labels_before, k)]
    log_z = _log_sum_exp(terms, count_before)
    for k in range(count_before):
        terms[k] = math.exp(terms[k] - log_z)
    return log_z + shift


@routine
def _backward(
    s: Trellis,
    a: Doubles,
    into: Doubles,
    shares: Doubles,
    weight: float,
    marginals: Floats,
    moves: Doubles,
    edge_moves: Floats,
) -> None:
    shares_before = at(shares, s.size)
    for t in range(s.length - 1, -1, -1):
        cell, count, labels = row(s, t)
        for n in range(count):
            marginals[cell + n] = weight * shares[n]
        if t == 0:
            return
        before, count_before, labels_before = row(s, t - 1)
        for k in range(count_before):
            i, mass = label_at(labels_before, k), 0.0
            for n in range(count):
                if shares[n] > 0:
                    j = label_at(labels, n)
                    share = shares[n] * math.exp(a[before + k] + move_score(s, t, i, j) - into[cell + n])
                    mass += share
                    if present(moves):
                        moves[i * s.width + j] += weight * share
                    if present(edge_moves):
                        edge_moves[(t * s.size + i) * s.size + j] += weight * share
            shares_before[k] = mass
        shares, shares_before = shares_before, shares


@inner
def _log_sum_exp(terms: Doubles, count: int) -> float:
    top, mass = -1e300, 0.0  # finite, so that terms of -inf alone give log 0 and not NaN
    for k in range(count):
        top = terms[k] if terms[k] > top else top
    for k in range(count):
        if not terms[k] < top - 40:  # a smaller one changes no float64; NaN must get through
            mass += math.exp(terms[k] - top)
    return top + math.log(mass)
