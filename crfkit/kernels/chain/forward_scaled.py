"""Forward-backward on scaled float32 probabilities: the fast way, which knows when it cannot be trusted.

The potentials are psi[t] = exp(emissions[t] - their maximum) and M = exp(transitions - their maximum).

    forward    alpha[t] = (alpha[t - 1] M) * psi[t] * scale[t],  scale[t] = 1 / sum(alpha[t - 1])
    backward   beta[t - 1] = M message[t],  message[t] = beta[t] * psi[t] * scale[t]
    marginals  alpha[t] * beta[t] for a label, alpha[t - 1, i] * M[i, j] * message[t, j] for a transition

Scaled so, beta[t] is the derivative of log Z by alpha[t]. Underflow takes at most 1e-38 from a term of alpha[t], and so
at most 1e-38 * beta[t] * scale[t] from log Z. Adding FLOOR to beta at each step keeps it an upper bound in spite of its
own underflow. If beta * scale stays under LIMIT, no path that matters was lost, even one that is unlikely from both
sides. Otherwise the sentence goes to forward_log.py.
"""

import math
from typing import NamedTuple

import numpy as np

from crfkit.kernels.chain.table import LOWEST, POTENTIALS, TRANSPOSED, forbid_past
from crfkit.kernels.chain.tiles import add_outer_products, sum_product
from crfkit.kernels.chain.trellis import (
    Trellis,
    cells_of,
    edge_row,
    end_row,
    is_plain,
    label_at,
    padded_cells,
    plane,
    start_row,
)
from crfkit.kernels.jit.compile import inner, routine
from crfkit.kernels.jit.denormals import flush_denormals, restore_denormals
from crfkit.kernels.jit.pointers import Doubles, Floats, Ints, allocate, at, null, prefetch, present, release
from crfkit.kernels.jit.vector import (
    LANES,
    accumulate,
    exp,
    fma,
    largest,
    load,
    load_part,
    maximum,
    padded,
    splat,
    store,
    store_part,
    total,
)

LIMIT = 1e24
FLOOR = 1e-13
# Tokens between two corrections of float32's drift, and in one float32 sum of expected transitions.
STRETCH = 64


class Buffers(NamedTuple):
    """`alpha` and `messages` have a row for each token, padded with zeros to whole vectors."""

    alpha: Floats
    messages: Floats  # holds psi until the backward pass
    cells: int  # the size of each
    beta: Floats  # one row
    scales: Floats  # (length + 1,); the last one closes the sentence
    matrices: Floats  # with edges, M for each token


@routine
def scaled_marginals(
    trellis: Trellis, weight: float, marginals: Floats, transition_counts: Doubles, edge_counts: Floats, alpha: Doubles
) -> float:
    """As `loss.forward_backward`, but NaN if float32 was not enough; then only `marginals` has been written."""
    cells = padded_cells(trellis)
    width = trellis.width
    matrix_cells = trellis.length * trellis.label_count * width if present(trellis.edges) else 0
    memory = allocate(np.float32, 2 * cells + width + matrix_cells + trellis.length + 1)
    beta = at(memory, 2 * cells)
    buffers = Buffers(memory, at(memory, cells), cells, beta, at(beta, width + matrix_cells), at(beta, width))
    mode = flush_denormals()
    log_z = _exponentiate(trellis, buffers) + _forward(trellis, buffers)
    if not (_backward(trellis, buffers, weight, marginals) < LIMIT and abs(log_z) < np.inf):
        log_z = np.nan
    elif present(transition_counts) and is_plain(trellis):
        _count_plain_transitions(trellis, buffers, weight, transition_counts)
    elif present(transition_counts):
        _count_transitions(trellis, buffers, weight, transition_counts, edge_counts)
    elif present(alpha):
        _copy_alpha(trellis, buffers.alpha, alpha)
    restore_denormals(mode)
    release(memory)
    return log_z


@routine
def _exponentiate(trellis: Trellis, buffers: Buffers) -> float:
    """Fill psi, and the matrices if there are edges. Return all that was subtracted from a path's score."""
    shifts = at(plane(trellis, TRANSPOSED), start_row(trellis))
    shift = np.float64(shifts[1]) + shifts[2]
    whole_rows = _has_whole_rows(trellis)
    psi = buffers.messages
    for t in range(trellis.length):
        cell, count, _ = cells_of(trellis, t)
        emissions = at(trellis.emissions, cell)
        last = padded(count) - LANES
        if whole_rows:
            tail = forbid_past(load(emissions, last), count - last)
        else:
            tail = load_part(emissions, last, count - last, -np.inf)
        top = maximum(splat(LOWEST), tail)
        for k in range(0, last, LANES):
            top = maximum(top, load(emissions, k))
        token_shift = largest(top)
        for k in range(0, last, LANES):
            store(psi, k, load(emissions, k) - splat(token_shift))
        store(psi, last, tail - splat(token_shift))
        shift += token_shift
        psi = at(psi, last + LANES)
    # In a loop of their own, the long chains of instructions overlap.
    for k in range(0, buffers.cells, LANES):
        prefetch(trellis.emissions, buffers.cells + k)  # the next sentence's, in a batch
        store(buffers.messages, k, exp(load(buffers.messages, k)))
    if not present(trellis.edges):
        return shift + np.float64(shifts[0]) * (trellis.length - 1) if trellis.length > 1 else shift
    for t in range(1, trellis.length):
        shift += _exponentiate_edges(trellis, t, _matrix(trellis, buffers, t))
    return shift


@inner
def _has_whole_rows(trellis: Trellis) -> bool:
    """Whether each token's cells are padded to whole vectors. That saves masked loads and stores, which can be slow."""
    return not present(trellis.bounds) and trellis.stride >= trellis.width


@routine
def _exponentiate_edges(trellis: Trellis, t: int, matrix: Floats) -> float:
    """Only the rows that the previous token's candidates need."""
    _, count, labels = cells_of(trellis, t - 1)
    width = trellis.width
    top = splat(LOWEST)
    for k in range(count):
        i = label_at(labels, k)
        for j in range(0, trellis.label_count, LANES):
            edges = load_part(trellis.edges, edge_row(trellis, t, i) + j, trellis.label_count - j, 0)
            scores = load(trellis.table, i * width + j) + edges
            store(matrix, i * width + j, scores)
            top = maximum(top, scores)
    shift = largest(top)
    for k in range(count):
        first = label_at(labels, k) * width
        for j in range(first, first + width, LANES):
            store(matrix, j, exp(load(matrix, j) - splat(shift)))
    return shift


@inner
def _matrix(trellis: Trellis, buffers: Buffers, t: int) -> Floats:
    """M for the transition into token t."""
    if present(trellis.edges):
        return at(buffers.matrices, t * trellis.label_count * trellis.width)
    return plane(trellis, POTENTIALS)


@routine
def _forward(trellis: Trellis, buffers: Buffers) -> float:
    """Fill alpha and the scales. Return the logarithm of the sum over all paths."""
    plain = is_plain(trellis)
    alpha = previous = buffers.alpha
    psi = buffers.messages
    scale = np.float32(1)
    scale_product = 1.0
    log_scales = 0.0
    _, previous_count, previous_labels = cells_of(trellis, trellis.length - 1)  # only to give them their types
    # alpha[t] = (alpha[t - 1] M) * psi[t] * scale[t]
    for t in range(trellis.length):
        _, count, labels = cells_of(trellis, t)
        matrix = _matrix(trellis, buffers, t)
        if t and plain:
            sum_product(alpha, previous, count, matrix, trellis.width)
        elif t:
            _step(
                alpha, count, labels, previous, previous_count, previous_labels, matrix, null(np.float32), trellis.width
            )
        else:
            _copy_boundary(alpha, count, labels, at(plane(trellis, POTENTIALS), start_row(trellis)))
        mass = splat(0)
        for k in range(0, count, LANES):
            values = load(alpha, k) * (load(psi, k) * splat(scale))
            store(alpha, k, values)
            mass += values
        buffers.scales[t] = scale
        scale_product *= float(scale)
        if not 1e-200 < scale_product < 1e200:  # a logarithm at every token would cost as much as the step
            log_scales += math.log(scale_product)
            scale_product = 1.0
        scale = np.float32(1) / total(mass)  # the next step can start without it
        previous, previous_count, previous_labels = alpha, count, labels
        alpha = at(alpha, padded(count))
        psi = at(psi, padded(count))
    _copy_boundary(buffers.beta, previous_count, previous_labels, at(plane(trellis, POTENTIALS), end_row(trellis)))
    buffers.scales[trellis.length] = np.float32(1) / _dot(previous, buffers.beta, previous_count)
    return -log_scales - math.log(scale_product * buffers.scales[trellis.length])


@routine
def _backward(trellis: Trellis, buffers: Buffers, weight: float, marginals: Floats) -> float:
    """Fill the messages and the marginals, from the end's potentials in beta. Return the sum of beta * scale."""
    plain = is_plain(trellis)
    whole_rows = _has_whole_rows(trellis)
    transposed = null(np.float32) if present(trellis.edges) else plane(trellis, TRANSPOSED)
    alpha = at(buffers.alpha, buffers.cells)
    message = at(buffers.messages, buffers.cells)
    beta = buffers.beta
    correction = buffers.scales[trellis.length]
    guard = splat(correction)
    # message[t] = beta[t] * psi[t] * scale[t];  beta[t - 1] = M message[t]
    for t in range(trellis.length - 1, -1, -1):
        cell, count, labels = cells_of(trellis, t)
        alpha = at(alpha, -padded(count))
        message = at(message, -padded(count))
        if t % STRETCH == STRETCH - 1:
            correction = np.float32(1) / _dot(alpha, beta, count)
        scale = splat(buffers.scales[t])
        for k in range(0, count, LANES):
            values = load(beta, k) * splat(correction)
            probabilities = values * load(alpha, k) * splat(weight)
            if whole_rows:
                store(marginals, cell + k, probabilities)
            else:
                store_part(marginals, cell + k, count - k, probabilities)
            values = (values + splat(FLOOR)) * scale
            store(message, k, values * load(message, k))
            guard += values
        correction = np.float32(1)
        if t and plain:
            sum_product(beta, message, count, transposed, trellis.width)
        elif t:
            _, previous_count, previous_labels = cells_of(trellis, t - 1)
            matrix = _matrix(trellis, buffers, t)
            _step(beta, previous_count, previous_labels, message, count, labels, transposed, matrix, trellis.width)
    return total(guard)


@routine
def _step(
    out: Floats,
    count: int,
    labels: Ints,
    source: Floats,
    source_count: int,
    source_labels: Ints,
    by_source: Floats,
    by_out: Floats,
    width: int,
) -> None:
    """out = source times a matrix, which is given with rows by source label, by label of `out`, or both ways."""
    if present(by_source) and not present(labels):
        if not present(source_labels):
            sum_product(out, source, source_count, by_source, width)
            return
        for j in range(0, width, LANES):
            values = splat(0)
            for k in range(source_count):
                values = fma(splat(source[k]), load(by_source, source_labels[k] * width + j), values)
            store(out, j, values)
        return
    store(out, padded(count) - LANES, splat(0))
    for n in range(count):
        label = label_at(labels, n)
        if present(by_out) and not present(source_labels):
            out[n] = _dot(source, at(by_out, label * width), source_count)
            continue
        line = at(by_out, label * width) if present(by_out) else at(by_source, label)
        stride = 1 if present(by_out) else width
        value = np.float32(0)
        for k in range(source_count):
            value += source[k] * line[label_at(source_labels, k) * stride]
        out[n] = value


@inner
def _dot(a: Floats, b: Floats, count: int) -> float:
    values = splat(0)
    for k in range(0, count, LANES):
        values = fma(load(a, k), load(b, k), values)
    return total(values)


@inner
def _copy_boundary(out: Floats, count: int, labels: Ints, potentials: Floats) -> None:
    store(out, padded(count) - LANES, splat(0))
    for k in range(count):
        out[k] = potentials[label_at(labels, k)]


@routine
def _count_plain_transitions(trellis: Trellis, buffers: Buffers, weight: float, counts: Doubles) -> None:
    width = trellis.width
    matrix = plane(trellis, POTENTIALS)
    # counts[i, j] += weight * M[i, j] * sum over t of alpha[t - 1, i] * message[t, j]
    for t in range(1, trellis.length, STRETCH):
        alpha = at(buffers.alpha, (t - 1) * width)
        messages = at(buffers.messages, t * width)
        steps = min(STRETCH, trellis.length - t)
        add_outer_products(counts, alpha, messages, steps, matrix, trellis.label_count, width, weight)


@routine
def _count_transitions(trellis: Trellis, buffers: Buffers, weight: float, counts: Doubles, edge_counts: Floats) -> None:
    label_count = trellis.label_count
    alpha = buffers.alpha
    message = buffers.messages
    # P(i at t - 1, j at t) = alpha[t - 1, i] * M[i, j] * message[t, j]
    for t in range(1, trellis.length):
        _, previous_count, previous_labels = cells_of(trellis, t - 1)
        _, count, labels = cells_of(trellis, t)
        message = at(message, padded(previous_count))
        matrix = _matrix(trellis, buffers, t)
        for k in range(previous_count):
            i = label_at(previous_labels, k)
            potentials = at(matrix, i * trellis.width)
            sums = at(counts, i * trellis.width)
            edge_sums = at(edge_counts, edge_row(trellis, t, i))
            if present(labels):
                for n in range(count):
                    probability = alpha[k] * potentials[labels[n]] * message[n] * np.float32(weight)
                    sums[labels[n]] += probability
                    if present(edge_counts):
                        edge_sums[labels[n]] += probability
                continue
            for j in range(0, label_count, LANES):
                probabilities = splat(alpha[k]) * load(potentials, j) * load(message, j) * splat(weight)
                accumulate(sums, j, probabilities)
                if present(edge_counts):
                    left = label_count - j
                    store_part(edge_sums, j, left, load_part(edge_sums, j, left, 0) + probabilities)
        alpha = at(alpha, padded(previous_count))


@routine
def _copy_alpha(trellis: Trellis, alpha: Floats, out: Doubles) -> None:
    for t in range(trellis.length):
        cell, count, _ = cells_of(trellis, t)
        for k in range(count):
            out[cell + k] = alpha[k]
        alpha = at(alpha, padded(count))
