"""The n best paths of one sentence, in float64.

Viterbi's table gives the best way into every cell. Any path but the best is a better one from some token on,
another label just before that token, and the best way into that label. So each path found proposes its detours.
"""

import heapq
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from crfkit.kernels.chain.batch import Array, Scores, sentence_of
from crfkit.kernels.chain.trellis import Trellis, label_at, move_score, row
from crfkit.kernels.jit.compile import kernel
from crfkit.kernels.jit.pointers import Doubles, at
from crfkit.kernels.jit.routines import routine


def best_paths_of(batch: Scores, index: int, length: int, cells: int, n: int) -> list[tuple[NDArray[np.int32], float]]:
    """Paths with their scores, best first. The sentence has a legal path and no NaN."""
    if not length:
        return [(np.empty(0, np.int32), 0.0)]
    best, order = np.empty(cells), count()
    found: list[tuple[NDArray[np.int32], float]] = []
    # (-score, tie breaker, the path to leave, the cell to leave it for or -1)
    waiting: list[tuple[float, int, Any, int]] = [(0.0, next(order), np.empty(length, np.int32), -1)]
    while waiting and len(found) < n:
        negated, _, parent, cell = heapq.heappop(waiting)
        path, costs = parent.copy(), np.full(cells, np.inf)
        score = _follow(batch, index, best, cell, path, costs) - negated
        found.append((path, score))
        wanted = n - len(found)
        cheapest = np.argpartition(costs, wanted)[:wanted] if wanted < cells else np.arange(cells)
        for detour, cost in zip(cheapest.tolist(), costs[cheapest].tolist(), strict=True):
            if cost < np.inf:
                heapq.heappush(waiting, (cost - score, next(order), path, detour))
        if len(waiting) > 2 * wanted:
            waiting = heapq.nsmallest(wanted, waiting)  # sorted, and so still a heap
    return found


@kernel
def _follow(batch: Scores, index: int, best: Array, detour: int, path: Array, costs: Array) -> float:
    """Rewrite the path from the detour's cell back, and set what it costs to leave it for each cell before that.

    With a detour of -1, fill `best`, find the best path and return its score. Otherwise return 0.
    """
    s, _, _ = sentence_of(batch, index)
    into, labels_out, terms = at(best, 0), at(path, 0), at(costs, 0)
    if detour < 0:
        _fill(s, into)
    score = 0.0
    for t in range(s.length - 1, -1, -1):
        cell, size, labels = row(s, t)
        if cell > detour >= 0:
            continue
        if cell <= detour < cell + size:
            labels_out[t] = label_at(labels, detour - cell)
            continue
        choice = 0
        for k in range(size):
            i = label_at(labels, k)
            if t == s.length - 1:
                terms[cell + k] = into[cell + k] + s.table[(s.size + 1) * s.width + i]
            else:
                terms[cell + k] = into[cell + k] + move_score(s, t + 1, i, np.int64(labels_out[t + 1]))
            choice = k if terms[cell + k] > terms[cell + choice] else choice
        top = terms[cell + choice]
        for k in range(size):
            terms[cell + k] = np.inf if k == choice else top - terms[cell + k]
        labels_out[t] = label_at(labels, choice)
        score = top if t == s.length - 1 else score
    return score


@routine
def _fill(s: Trellis, best: Doubles) -> None:
    for t in range(s.length):
        cell, size, labels = row(s, t)
        for n in range(size):
            j = label_at(labels, n)
            top = -np.inf if t else np.float64(s.table[s.size * s.width + j])
            if t:
                before, size_before, labels_before = row(s, t - 1)
                for k in range(size_before):
                    term = best[before + k] + move_score(s, t, label_at(labels_before, k), j)
                    top = term if term > top else top
            best[cell + n] = top + s.scores[cell + n]
