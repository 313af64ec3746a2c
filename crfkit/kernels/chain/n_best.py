"""The n best paths of one sentence, in float64.

Viterbi's table gives the best way into every cell. Any path but the best is a better one from some token on,
another label just before that token, and the best way into that label. So each path found proposes its detours.
"""

import heapq
import itertools

import numpy as np
from numpy.typing import NDArray

from crfkit.kernels.chain.batch import Array, BatchScores, sentence_of
from crfkit.kernels.chain.trellis import Trellis, cells_of, end_row, label_at, start_row, transition_score
from crfkit.kernels.jit.compile import kernel, routine
from crfkit.kernels.jit.pointers import Doubles, at

Path = NDArray[np.int32]


def n_best_paths(batch: BatchScores, index: int, length: int, cells: int, n: int) -> list[tuple[Path, float]]:
    """Paths with their scores, best first. The sentence has a legal path and no NaN."""
    if not length:
        return [(np.empty(0, np.int32), 0.0)]
    delta = np.empty(cells)
    tie_breakers = itertools.count()
    found: list[tuple[Path, float]] = []
    # (-score, tie breaker, the path to leave, the cell to leave it for or -1)
    agenda: list[tuple[float, int, Path, int]] = [(0.0, next(tie_breakers), np.empty(length, np.int32), -1)]
    while agenda and len(found) < n:
        negated_score, _, parent, cell = heapq.heappop(agenda)
        path = parent.copy()
        costs = np.full(cells, np.inf)
        score = _take_detour(batch, index, delta, cell, path, costs) - negated_score
        found.append((path, score))
        wanted = n - len(found)
        cheapest = np.argpartition(costs, wanted)[:wanted] if wanted < cells else np.arange(cells)
        for detour, cost in zip(cheapest.tolist(), costs[cheapest].tolist(), strict=True):
            if cost < np.inf:
                heapq.heappush(agenda, (cost - score, next(tie_breakers), path, detour))
        if len(agenda) > 2 * wanted:
            agenda = heapq.nsmallest(wanted, agenda)  # sorted, and so still a heap
    return found


@kernel
def _take_detour(batch: BatchScores, index: int, delta: Array, detour: int, path: Array, costs: Array) -> float:
    """Rewrite the path from the detour's cell back, and set what it costs to leave it for each cell before that.

    With a detour of -1, fill `delta`, find the best path and return its score. Otherwise return 0.
    """
    trellis, _, _ = sentence_of(batch, index)
    if detour < 0:
        _fill_delta(trellis, at(delta, 0))
    score = 0.0
    for t in range(trellis.length - 1, -1, -1):
        cell, count, labels = cells_of(trellis, t)
        if cell > detour >= 0:
            continue
        if cell <= detour < cell + count:
            path[t] = label_at(labels, detour - cell)
            continue
        is_last = t == trellis.length - 1
        terms = at(costs, cell)
        choice = 0
        for k in range(count):
            i = label_at(labels, k)
            if is_last:
                terms[k] = delta[cell + k] + trellis.table[end_row(trellis) + i]
            else:
                terms[k] = delta[cell + k] + transition_score(trellis, t + 1, i, np.int64(path[t + 1]))
            choice = k if terms[k] > terms[choice] else choice
        top = terms[choice]
        for k in range(count):
            terms[k] = np.inf if k == choice else top - terms[k]
        path[t] = label_at(labels, choice)
        score = top if is_last else score
    return score


@routine
def _fill_delta(trellis: Trellis, delta: Doubles) -> None:
    # delta[t, j] = emissions[t, j] + max over i of (delta[t - 1, i] + transition[i, j])
    for t in range(trellis.length):
        cell, count, labels = cells_of(trellis, t)
        for n in range(count):
            j = label_at(labels, n)
            top = -np.inf if t else np.float64(trellis.table[start_row(trellis) + j])
            if t:
                previous, previous_count, previous_labels = cells_of(trellis, t - 1)
                for k in range(previous_count):
                    term = delta[previous + k] + transition_score(trellis, t, label_at(previous_labels, k), j)
                    top = term if term > top else top
            delta[cell + n] = top + trellis.emissions[cell + n]
