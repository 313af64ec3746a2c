"""The best path of one sentence.

    d[t, j] = scores[t, j] + max over i of (d[t - 1, i] + move[i, j])

The forward pass keeps no back pointers, which would double its cost: the way back finds the one that it needs.
Every row is shifted to stay near zero, where float32 is fine. Of equal paths, lower labels win, from the end back.
"""

import numpy as np

from crfkit.kernels.chain.table import LOWEST, top_score
from crfkit.kernels.chain.tiles import max_plus
from crfkit.kernels.chain.trellis import Trellis, is_plain, label_at, padded_cells, row
from crfkit.kernels.jit.pointers import Floats, Ints, allocate, at, present, release
from crfkit.kernels.jit.routines import routine
from crfkit.kernels.jit.vector import LANES, fma, largest, load, load_part, maximum, padded, splat, store, total


@routine
def best_path(s: Trellis, path: Ints) -> float:
    """Write the path and return its score: -inf without a legal path, NaN for scores of NaN or +inf."""
    if s.length == 0:
        return 0.0
    cells = padded_cells(s)
    d = allocate(np.float32, cells)
    score = _forward(s, d) + _trace_back(s, at(d, cells), path)
    release(d)
    return score


@routine
def _forward(s: Trellis, d: Floats) -> float:
    """Fill d, in rows padded to whole vectors. Return the sum of the shifts."""
    shift, lead, before = 0.0, np.float32(0), d
    faults = zero = splat(0)
    for t in range(s.length):
        cell, count, labels = row(s, t)
        if t == 0:
            store(d, padded(count) - LANES, zero)
            for n in range(count):
                d[n] = s.table[s.size * s.width + label_at(labels, n)]
        elif is_plain(s):
            max_plus(d, before, count, s.table, s.width)
        else:
            shift += _general_step(s, t, d, before)
        top, best = top_score(at(s.scores, cell), count), splat(LOWEST)
        for k in range(0, count, LANES):
            scores = load_part(s.scores, cell + k, count - k, -np.inf)
            faults = fma(maximum(scores, zero), zero, faults)  # NaN from NaN and +inf, which a maximum can hide
            values = (load(d, k) - splat(lead)) + (scores - splat(top))
            store(d, k, values)
            best = maximum(best, values)
        shift += np.float64(top) + lead
        lead, before, d = largest(best), d, at(d, padded(count))
    return shift + total(faults)


@routine
def _general_step(s: Trellis, t: int, out: Floats, before: Floats) -> float:
    """The maximum over the previous token, with candidates or edges. Return 0, or NaN for edges of NaN or +inf."""
    _, count_before, labels_before = row(s, t - 1)
    _, count, labels = row(s, t)
    if not (present(labels) or present(labels_before) or present(s.edges)):
        max_plus(out, before, count, s.table, s.width)
        return 0.0
    fault, faults, zero = np.float32(0), splat(0), splat(0)
    for j in range(0, count, LANES):
        store(out, j, splat(-np.inf))
    for k in range(count_before):
        i = label_at(labels_before, k)
        moves, edges = at(s.table, i * s.width), at(s.edges, (t * s.size + i) * s.size)
        if present(labels):
            for n in range(count):
                move = moves[labels[n]]
                if present(s.edges):
                    move += edges[labels[n]]
                    fault = fault if move < np.inf else np.float32(np.nan)
                value = before[k] + move
                out[n] = value if value > out[n] else out[n]
            continue
        for j in range(0, count, LANES):
            values = load(moves, j)
            if present(s.edges):
                values += load_part(edges, j, count - j, 0)
                faults = fma(maximum(values, zero), zero, faults)
            store(out, j, maximum(load(out, j), splat(before[k]) + values))
    return np.float64(fault + total(faults))


@routine
def _trace_back(s: Trellis, d: Floats, path: Ints) -> float:
    """From the end of d. Return the best of its last row with the end scores."""
    score, j = 0.0, 0
    for t in range(s.length - 1, -1, -1):
        _, count, labels = row(s, t)
        d, last = at(d, -padded(count)), t == s.length - 1
        moves, stride = (at(s.table, (s.size + 1) * s.width), 1) if last else (at(s.table, j), s.width)
        best, choice = np.float32(-np.inf), 0
        for k in range(count):
            i = label_at(labels, k)
            move = moves[i * stride]
            if present(s.edges) and not last:
                move += s.edges[((t + 1) * s.size + i) * s.size + j]
            if d[k] + move > best:
                best, choice = d[k] + move, k
        j = path[t] = label_at(labels, choice)
        score = float(best) if last else score
    return score
