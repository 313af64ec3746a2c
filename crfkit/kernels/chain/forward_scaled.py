"""Forward-backward on rescaled float32 probabilities: the fast way, which knows when it cannot be trusted.

With p[t] = exp(scores[t] - their maximum), M = exp(moves - their maximum) and r[t] = 1 / sum(u[t - 1]):

    forward    u[t] = (u[t - 1] M) * p[t] * r[t]
    backward   w[t] = g[t] * p[t] * r[t],  g[t - 1] = M w[t],  where g[t] is the derivative of log Z by u[t]
    marginals  u[t] * g[t] for a label, u[t - 1, i] * M[i, j] * w[t, j] for a move

Underflow takes at most 1e-38 from a term of u[t], and so at most 1e-38 * g[t] * r[t] from log Z. Adding FLOOR to g
at each step keeps it an upper bound in spite of its own underflow. If g * r stays under LIMIT, no path that matters
was lost, even one that is unlikely from both sides. Otherwise the sentence goes to exact.py.
"""

import math
from typing import NamedTuple

import numpy as np

from crfkit.kernels.chain.table import LOWEST, exponentiate
from crfkit.kernels.chain.tiles import add_outer_products, sum_product
from crfkit.kernels.chain.trellis import Trellis, is_plain, label_at, padded_cells, row
from crfkit.kernels.jit.compile import inner
from crfkit.kernels.jit.denormals import flush_denormals, restore_denormals
from crfkit.kernels.jit.pointers import Doubles, Floats, Ints, allocate, at, null, present, release
from crfkit.kernels.jit.routines import routine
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

LIMIT, FLOOR = 1e24, 1e-13
# Tokens between two corrections of float32's drift, and in one float32 sum of expected moves.
STRETCH = 64


class Work(NamedTuple):
    """u and w have a row for each token, padded with zeros to whole vectors. w holds p until the backward pass."""

    u: Floats
    w: Floats
    cells: int  # the size of each
    g: Floats  # one row
    r: Floats  # (length + 1,); the last one closes the sentence
    matrices: Floats  # with edges, M for each token


@routine
def scaled_marginals(
    s: Trellis, weight: float, marginals: Floats, moves: Doubles, edge_moves: Floats, forward: Doubles
) -> float:
    """As `loss.forward_backward`, but NaN if float32 was not enough; then only `marginals` has been written."""
    cells = padded_cells(s)
    matrices = s.length * s.size * s.width if present(s.edges) else 0
    u = allocate(np.float32, 2 * cells + s.width + matrices + s.length + 1)
    g = at(u, 2 * cells)
    work = Work(u, at(u, cells), cells, g, at(g, s.width + matrices), at(g, s.width))
    mode = flush_denormals()
    log_z = _exponentiate(s, work) + _forward(s, work)
    if not (_backward(s, work, weight, marginals) < LIMIT and abs(log_z) < np.inf):
        log_z = np.nan
    elif present(moves) and is_plain(s):
        _count_plain_moves(s, work, weight, moves)
    elif present(moves):
        _count_moves(s, work, weight, moves, edge_moves)
    elif present(forward):
        _copy_forward(s, u, forward)
    restore_denormals(mode)
    release(u)
    return log_z


@routine
def _exponentiate(s: Trellis, work: Work) -> float:
    """Fill p, and the matrices if there are edges. Return all that was subtracted from a path's score."""
    shifts = at(s.table, (3 * s.size + 4) * s.width)
    shift, p = np.float64(shifts[1]) + shifts[2], work.w
    for t in range(s.length):
        cell, count, _ = row(s, t)
        shift += exponentiate(p, at(s.scores, cell), count)
        p = at(p, padded(count))
        if t:
            shift += _exponentiate_edges(s, t, _matrix(s, work, t)) if present(s.edges) else shifts[0]
    return shift


@routine
def _exponentiate_edges(s: Trellis, t: int, matrix: Floats) -> float:
    """Only the rows that the previous token's candidates need."""
    _, count, labels = row(s, t - 1)
    top = splat(LOWEST)
    for k in range(count):
        i = label_at(labels, k)
        for j in range(0, s.size, LANES):
            scores = load(s.table, i * s.width + j) + load_part(s.edges, (t * s.size + i) * s.size + j, s.size - j, 0)
            store(matrix, i * s.width + j, scores)
            top = maximum(top, scores)
    shift = largest(top)
    for k in range(count):
        first = label_at(labels, k) * s.width
        for j in range(first, first + s.width, LANES):
            store(matrix, j, exp(load(matrix, j) - splat(shift)))
    return shift


@inner
def _matrix(s: Trellis, work: Work, t: int) -> Floats:
    """M for the move into token t."""
    return at(work.matrices, t * s.size * s.width) if present(s.edges) else at(s.table, (s.size + 2) * s.width)


@routine
def _forward(s: Trellis, work: Work) -> float:
    """Fill u and r. Return the logarithm of the sum over all paths."""
    u, p, before, plain = work.u, work.w, work.u, is_plain(s)
    r, scale, log_scale = np.float32(1), 1.0, 0.0
    _, count_before, labels_before = row(s, s.length - 1)
    for t in range(s.length):
        _, count, labels = row(s, t)
        if t and plain:
            sum_product(u, before, count, _matrix(s, work, t), s.width)
        elif t:
            _step(u, count, labels, before, count_before, labels_before, _matrix(s, work, t), null(np.float32), s.width)
        else:
            _copy_boundary(u, count, labels, at(s.table, (2 * s.size + 2) * s.width))
        mass = splat(0)
        for k in range(0, count, LANES):
            values = load(u, k) * (load(p, k) * splat(r))
            store(u, k, values)
            mass += values
        work.r[t] = r
        scale *= float(r)
        if not 1e-200 < scale < 1e200:  # a logarithm at every token would cost as much as the step
            scale, log_scale = 1.0, log_scale + math.log(scale)
        r = np.float32(1) / total(mass)  # the next step can start without it
        before, count_before, labels_before = u, count, labels
        u, p = at(u, padded(count)), at(p, padded(count))
    _copy_boundary(work.g, count_before, labels_before, at(s.table, (2 * s.size + 3) * s.width))
    work.r[s.length] = np.float32(1) / _dot(before, work.g, count_before)
    return -log_scale - math.log(scale * work.r[s.length])


@routine
def _backward(s: Trellis, work: Work, weight: float, marginals: Floats) -> float:
    """Fill w and the marginals, from the end's factors in g. Return the sum of g * r."""
    transposed = null(np.float32) if present(s.edges) else at(s.table, 2 * (s.size + 2) * s.width)
    u, w, g = at(work.u, work.cells), at(work.w, work.cells), work.g
    correction, plain = work.r[s.length], is_plain(s)
    guard = splat(correction)
    for t in range(s.length - 1, -1, -1):
        cell, count, labels = row(s, t)
        u, w = at(u, -padded(count)), at(w, -padded(count))
        if t % STRETCH == STRETCH - 1:
            correction = np.float32(1) / _dot(u, g, count)
        r = splat(work.r[t])
        for k in range(0, count, LANES):
            values = load(g, k) * splat(correction)
            store_part(marginals, cell + k, count - k, values * load(u, k) * splat(weight))
            values = (values + splat(FLOOR)) * r
            store(w, k, values * load(w, k))
            guard += values
        correction = np.float32(1)
        if t and plain:
            sum_product(g, w, count, transposed, s.width)
        elif t:
            _, count_before, labels_before = row(s, t - 1)
            _step(g, count_before, labels_before, w, count, labels, transposed, _matrix(s, work, t), s.width)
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
        line, stride = (at(by_out, label * width), 1) if present(by_out) else (at(by_source, label), width)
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
def _copy_boundary(out: Floats, count: int, labels: Ints, factors: Floats) -> None:
    store(out, padded(count) - LANES, splat(0))
    for k in range(count):
        out[k] = factors[label_at(labels, k)]


@routine
def _count_plain_moves(s: Trellis, work: Work, weight: float, moves: Doubles) -> None:
    for t in range(1, s.length, STRETCH):
        u, w, steps = at(work.u, (t - 1) * s.width), at(work.w, t * s.width), min(STRETCH, s.length - t)
        add_outer_products(moves, u, w, steps, _matrix(s, work, t), s.size, s.width, weight)


@routine
def _count_moves(s: Trellis, work: Work, weight: float, moves: Doubles, edge_moves: Floats) -> None:
    size, width = s.size, s.width
    u, w = work.u, work.w
    for t in range(1, s.length):
        _, count_before, labels_before = row(s, t - 1)
        _, count, labels = row(s, t)
        w, matrix = at(w, padded(count_before)), _matrix(s, work, t)
        for k in range(count_before):
            i = label_at(labels_before, k)
            factors, sums, own = at(matrix, i * width), at(moves, i * width), at(edge_moves, (t * size + i) * size)
            if present(labels):
                for n in range(count):
                    share = u[k] * factors[labels[n]] * w[n] * np.float32(weight)
                    sums[labels[n]] += share
                    if present(edge_moves):
                        own[labels[n]] += share
                continue
            for j in range(0, size, LANES):
                shares = splat(u[k]) * load(factors, j) * load(w, j) * splat(weight)
                accumulate(sums, j, shares)
                if present(edge_moves):
                    store_part(own, j, size - j, load_part(own, j, size - j, 0) + shares)
        u = at(u, padded(count_before))


@routine
def _copy_forward(s: Trellis, u: Floats, forward: Doubles) -> None:
    for t in range(s.length):
        cell, count, _ = row(s, t)
        for k in range(count):
            forward[cell + k] = u[k]
        u = at(u, padded(count))
