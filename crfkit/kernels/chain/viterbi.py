"""The best path of one sentence.

The forward pass keeps no back pointers, which would double its cost: the way back finds the one that it needs.
Every row is shifted to stay near zero, where float32 is fine. Of equal paths, lower labels win, from the end back.
"""

import numpy as np

from crfkit.kernels.chain.table import LOWEST, top_score
from crfkit.kernels.chain.tiles import max_plus
from crfkit.kernels.chain.trellis import (
    Trellis,
    cells_of,
    edge_row,
    end_row,
    is_plain,
    label_at,
    padded_cells,
    start_row,
)
from crfkit.kernels.jit.compile import routine
from crfkit.kernels.jit.pointers import Floats, Ints, allocate, at, present, release
from crfkit.kernels.jit.vector import LANES, fma, largest, load, load_part, maximum, padded, splat, store, total


@routine
def best_path(trellis: Trellis, path: Ints) -> float:
    """Write the path and return its score: -inf without a legal path, NaN for scores of NaN or +inf."""
    if trellis.length == 0:
        return 0.0
    cells = padded_cells(trellis)
    delta = allocate(np.float32, cells)
    score = _forward(trellis, delta) + _trace_back(trellis, at(delta, cells), path)
    release(delta)
    return score


@routine
def _forward(trellis: Trellis, delta: Floats) -> float:
    """Fill delta, in rows padded to whole vectors. Return the sum of the shifts."""
    shift = 0.0
    previous = delta
    previous_best = np.float32(0)
    nans = zero = splat(0)
    # delta[t, j] = emissions[t, j] + max over i of (delta[t - 1, i] + transition[i, j])
    for t in range(trellis.length):
        cell, count, labels = cells_of(trellis, t)
        if t == 0:
            store(delta, padded(count) - LANES, zero)
            for n in range(count):
                delta[n] = trellis.table[start_row(trellis) + label_at(labels, n)]
        elif is_plain(trellis):
            max_plus(delta, previous, count, trellis.table, trellis.width)
        else:
            shift += _general_step(trellis, t, delta, previous)
        top = top_score(at(trellis.emissions, cell), count)
        best = splat(LOWEST)
        for k in range(0, count, LANES):
            emissions = load_part(trellis.emissions, cell + k, count - k, -np.inf)
            nans = fma(maximum(emissions, zero), zero, nans)  # NaN from NaN and +inf, which a maximum can hide
            values = (load(delta, k) - splat(previous_best)) + (emissions - splat(top))
            store(delta, k, values)
            best = maximum(best, values)
        shift += np.float64(top) + previous_best
        previous_best = largest(best)
        previous = delta
        delta = at(delta, padded(count))
    return shift + total(nans)


@routine
def _general_step(trellis: Trellis, t: int, out: Floats, previous: Floats) -> float:
    """The maximum over the previous token, with candidates or edges. Return 0, or NaN for edges of NaN or +inf."""
    _, previous_count, previous_labels = cells_of(trellis, t - 1)
    _, count, labels = cells_of(trellis, t)
    if not (present(labels) or present(previous_labels) or present(trellis.edges)):
        max_plus(out, previous, count, trellis.table, trellis.width)
        return 0.0
    nan_or_zero = np.float32(0)
    nans = zero = splat(0)
    for j in range(0, count, LANES):
        store(out, j, splat(-np.inf))
    for k in range(previous_count):
        i = label_at(previous_labels, k)
        transitions = at(trellis.table, i * trellis.width)
        edges = at(trellis.edges, edge_row(trellis, t, i))
        if present(labels):
            for n in range(count):
                transition = transitions[labels[n]]
                if present(trellis.edges):
                    transition += edges[labels[n]]
                    nan_or_zero = nan_or_zero if transition < np.inf else np.float32(np.nan)
                value = previous[k] + transition
                out[n] = value if value > out[n] else out[n]
            continue
        for j in range(0, count, LANES):
            values = load(transitions, j)
            if present(trellis.edges):
                values += load_part(edges, j, count - j, 0)
                nans = fma(maximum(values, zero), zero, nans)
            store(out, j, maximum(load(out, j), splat(previous[k]) + values))
    return np.float64(nan_or_zero + total(nans))


@routine
def _trace_back(trellis: Trellis, delta: Floats, path: Ints) -> float:
    """`delta` points past its last row. Return the best of that row with the end scores."""
    score = 0.0
    j = 0
    # path[t] = argmax over i of (delta[t, i] + transition[i, path[t + 1]])
    for t in range(trellis.length - 1, -1, -1):
        _, count, labels = cells_of(trellis, t)
        delta = at(delta, -padded(count))
        is_last = t == trellis.length - 1
        transitions = at(trellis.table, end_row(trellis) if is_last else j)
        stride = 1 if is_last else trellis.width
        best = np.float32(-np.inf)
        choice = 0
        for k in range(count):
            i = label_at(labels, k)
            transition = transitions[i * stride]
            if present(trellis.edges) and not is_last:
                transition += trellis.edges[edge_row(trellis, t + 1, i) + j]
            if delta[k] + transition > best:
                best = delta[k] + transition
                choice = k
        j = path[t] = label_at(labels, choice)
        score = float(best) if is_last else score
    return score
