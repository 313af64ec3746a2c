"""Forward-backward on float64 logarithms: slow, and right for any scores."""

import math

import numpy as np

from crfkit.kernels.chain.table import top_score
from crfkit.kernels.chain.trellis import Trellis, cells_of, edge_row, end_row, label_at, start_row, transition_score
from crfkit.kernels.jit.compile import inner, routine
from crfkit.kernels.jit.pointers import Doubles, Floats, allocate, at, present, release


@routine
def log_space_marginals(
    trellis: Trellis, weight: float, marginals: Floats, transition_counts: Doubles, edge_counts: Floats, alpha: Doubles
) -> float:
    """As `loss.forward_backward`. `alpha` gets logarithms."""
    last_cell, count, _ = cells_of(trellis, trellis.length - 1)
    cells = last_cell + count
    incoming = allocate(np.float64, 2 * cells + 2 * trellis.label_count)
    log_alpha = alpha if present(alpha) else at(incoming, cells)
    probabilities = at(incoming, 2 * cells)
    log_z = _forward(trellis, log_alpha, incoming, probabilities)
    if abs(log_z) < np.inf:
        _backward(trellis, log_alpha, incoming, probabilities, weight, marginals, transition_counts, edge_counts)
    release(incoming)
    return log_z


@routine
def _forward(trellis: Trellis, log_alpha: Doubles, incoming: Doubles, terms: Doubles) -> float:
    """Return log Z, and leave the last token's marginals in `terms`."""
    shift = 0.0
    previous, previous_count, previous_labels = cells_of(trellis, trellis.length - 1)  # only to give them their types
    # incoming[t, j] = log sum over i of exp(log_alpha[t - 1, i] + transition[i, j])
    # log_alpha[t, j] = incoming[t, j] + emissions[t, j]
    for t in range(trellis.length):
        cell, count, labels = cells_of(trellis, t)
        top = np.float64(top_score(at(trellis.emissions, cell), count))
        shift += top
        for n in range(count):
            j = label_at(labels, n)
            if t:
                for k in range(previous_count):
                    terms[k] = log_alpha[previous + k] + transition_score(trellis, t, label_at(previous_labels, k), j)
                incoming[cell + n] = _log_sum_exp(terms, previous_count)
            else:
                incoming[cell + n] = trellis.table[start_row(trellis) + j]
            log_alpha[cell + n] = incoming[cell + n] + (trellis.emissions[cell + n] - top)
        previous, previous_count, previous_labels = cell, count, labels
    for k in range(previous_count):
        terms[k] = log_alpha[previous + k] + trellis.table[end_row(trellis) + label_at(previous_labels, k)]
    log_z = _log_sum_exp(terms, previous_count)
    for k in range(previous_count):
        terms[k] = math.exp(terms[k] - log_z)
    return log_z + shift


@routine
def _backward(
    trellis: Trellis,
    log_alpha: Doubles,
    incoming: Doubles,
    probabilities: Doubles,
    weight: float,
    marginals: Floats,
    transition_counts: Doubles,
    edge_counts: Floats,
) -> None:
    """Carry the marginals back from the last token's, which are in `probabilities`. This needs no beta."""
    previous_probabilities = at(probabilities, trellis.label_count)
    # P(i at t - 1, j at t) = P(j at t) * exp(log_alpha[t - 1, i] + transition[i, j] - incoming[t, j])
    for t in range(trellis.length - 1, -1, -1):
        cell, count, labels = cells_of(trellis, t)
        for n in range(count):
            marginals[cell + n] = weight * probabilities[n]
        if t == 0:
            return
        previous, previous_count, previous_labels = cells_of(trellis, t - 1)
        for k in range(previous_count):
            i = label_at(previous_labels, k)
            mass = 0.0
            for n in range(count):
                if probabilities[n] > 0:
                    j = label_at(labels, n)
                    score = log_alpha[previous + k] + transition_score(trellis, t, i, j)
                    joint = probabilities[n] * math.exp(score - incoming[cell + n])
                    mass += joint
                    if present(transition_counts):
                        transition_counts[i * trellis.width + j] += weight * joint
                    if present(edge_counts):
                        edge_counts[edge_row(trellis, t, i) + j] += weight * joint
            previous_probabilities[k] = mass
        probabilities, previous_probabilities = previous_probabilities, probabilities


@inner
def _log_sum_exp(terms: Doubles, count: int) -> float:
    top = -1e300  # finite, so that terms of -inf alone give log 0 and not NaN
    for k in range(count):
        top = terms[k] if terms[k] > top else top
    mass = 0.0
    for k in range(count):
        if not terms[k] < top - 40:  # a smaller one changes no float64; NaN must get through
            mass += math.exp(terms[k] - top)
    return top + math.log(mass)
