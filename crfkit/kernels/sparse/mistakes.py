"""Learning from the mistakes of the best path: the perceptron, passive-aggressive steps and AROW."""

import math
from typing import NamedTuple

import numpy as np

from crfkit.kernels.chain.loss import add_path_counts
from crfkit.kernels.chain.trellis import Trellis, cells_of, edge_row, label_at, path_score
from crfkit.kernels.chain.viterbi import best_path
from crfkit.kernels.jit.compile import inner, routine
from crfkit.kernels.jit.pointers import Doubles, Floats, Ints, Longs, allocate, at, present, release
from crfkit.kernels.sparse.updates import Update


class Margin(NamedTuple):
    """A step that makes gold outscore the best path by errors ** power.

    With d the best path's feature counts less gold's, and loss the margin that is missing:

        size = min(largest_step, loss / (sum(variances * d^2) + damping))
        weights -= size * variances * d

    Passive-aggressive steps keep the variances fixed. AROW is `adaptive`: 1 / variances += d^2 / damping.
    """

    power: float = 1.0
    largest_step: float = math.inf
    damping: float = 0.0
    adaptive: bool = False


@routine
def compare_paths(
    trellis: Trellis,
    gold_bounds: Longs,
    gold_labels: Ints,
    weight: float,
    gradient: Floats,
    table_gradient: Doubles,
    edge_gradient: Floats,
) -> tuple[int, float]:
    """Return at how many tokens the best path differs from the best gold one, and by how much it outscores it.

    If they differ, the gradients are as in `sentence_loss`: the best path's counts less gold's. It may overwrite
    the emissions.
    """
    path = allocate(np.int32, 2 * trellis.length)
    gold_path = at(path, trellis.length)
    errors = 0
    lead = np.nan
    if np.isfinite(best_path(trellis, path)):
        lead = path_score(trellis, path)
        lead -= _find_gold_path(trellis, gold_bounds, gold_labels, gold_path)
    if np.isfinite(lead):
        for t in range(trellis.length):
            errors += path[t] != gold_path[t]
    if errors:
        last_cell, count, _ = cells_of(trellis, trellis.length - 1)
        for k in range(last_cell + (count if present(trellis.bounds) else trellis.stride)):
            gradient[k] = 0
        for k in range(edge_row(trellis, trellis.length, 0) if present(edge_gradient) else 0):
            edge_gradient[k] = 0
        add_path_counts(trellis, path, weight, gradient, table_gradient, edge_gradient)
        add_path_counts(trellis, gold_path, -weight, gradient, table_gradient, edge_gradient)
    release(path)
    return errors, lead


@inner
def _find_gold_path(trellis: Trellis, gold_bounds: Longs, gold_labels: Ints, path: Ints) -> float:
    """Write the best path that gold allows, and return its score."""
    is_exact = True
    for t in range(trellis.length):
        is_exact &= gold_bounds[t + 1] - gold_bounds[t] == 1
    if is_exact:
        for t in range(trellis.length):
            path[t] = gold_labels[gold_bounds[t]]
        return path_score(trellis, path)
    for t in range(trellis.length):
        cell, count, labels = cells_of(trellis, t)
        next_gold, end = gold_bounds[t], gold_bounds[t + 1]
        for k in range(count if next_gold < end else 0):
            while next_gold < end - 1 and gold_labels[next_gold] < label_at(labels, k):
                next_gold += 1
            if gold_labels[next_gold] != label_at(labels, k):
                trellis.emissions[cell + k] = -np.inf
    return path_score(trellis, path) if np.isfinite(best_path(trellis, path)) else -np.inf


@routine
def margin_step(
    margin: Margin, recorded: Update, errors: int, lead: float, weight: float, weights: Floats, memory: Floats
) -> float:
    """Step against the recorded gradient, which is weight * d, and clear the record. Return the loss.

    `memory` holds AROW's variances. Otherwise the variances are the rates, and `memory` is as under the rule AVERAGE.
    """
    loss = max(lead, 0.0) + float(errors) ** margin.power
    variances = memory if margin.adaptive else recorded.rates
    places = at(recorded.touched, 1)
    squared_norm = 0.0
    for n in range(recorded.touched[0]):
        squared_norm += variances[places[n]] * (recorded.target[places[n]] / weight) ** 2
    # A sentence's weight repeats it, so the loss counts that much more against the change of the weights.
    size = 0.0
    if squared_norm > 0:
        size = min(margin.largest_step, loss / (weight * squared_norm + margin.damping))
    for n in range(recorded.touched[0]):
        k = places[n]
        change = size * variances[k] * recorded.target[k]
        weights[k] -= change
        if margin.adaptive:
            variances[k] /= 1 + variances[k] * np.float64(recorded.target[k]) ** 2 / (weight * margin.damping)
        else:
            memory[k] += recorded.step * change
        recorded.target[k] = 0
        recorded.memory[k] = 0
    recorded.touched[0] = 0
    return loss
