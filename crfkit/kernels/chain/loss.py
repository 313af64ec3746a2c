"""One sentence's partition function, loss and gradients."""

import numpy as np

from crfkit.kernels.chain.forward_log import log_space_marginals
from crfkit.kernels.chain.forward_scaled import scaled_marginals
from crfkit.kernels.chain.trellis import (
    Trellis,
    cells_of,
    edge_row,
    end_row,
    find_cell,
    label_at,
    path_score,
    start_row,
)
from crfkit.kernels.jit.compile import routine
from crfkit.kernels.jit.pointers import Doubles, Floats, Ints, Longs, allocate, at, null, present, release


@routine
def forward_backward(
    trellis: Trellis, weight: float, marginals: Floats, transition_counts: Doubles, edge_counts: Floats, alpha: Doubles
) -> tuple[float, bool]:
    """Return log Z (-inf without a legal path, NaN for scores of NaN or +inf), and whether it worked in log space.

    Set `marginals`, laid out as the emissions. Add the expected count of each transition to `transition_counts`, laid
    out as a plane of the table, and to `edge_counts`, laid out as the edges. All three are multiplied by the weight.
    Without `transition_counts`, set `alpha`, laid out as the emissions, to the forward probabilities, each token's on a
    scale of its own. All but `marginals` may be null.
    """
    log_z = scaled_marginals(trellis, weight, marginals, transition_counts, edge_counts, alpha)
    in_log_space = log_z != log_z
    if in_log_space:
        log_z = log_space_marginals(trellis, weight, marginals, transition_counts, edge_counts, alpha)
    if present(transition_counts):
        for is_end in range(2):
            cell, count, labels = cells_of(trellis, trellis.length - 1 if is_end else 0)
            boundary_counts = at(transition_counts, end_row(trellis) if is_end else start_row(trellis))
            for k in range(count):
                boundary_counts[label_at(labels, k)] += marginals[cell + k]
    return log_z, in_log_space


@routine
def sentence_loss(
    trellis: Trellis,
    gold_bounds: Longs,
    gold_labels: Ints,
    weight: float,
    gradient: Floats,
    table_gradient: Doubles,
    edge_gradient: Floats,
) -> float:
    """Return -log P(gold): inf if no legal path agrees with gold, NaN if the scores have no distribution at all.

    Gold is a set of labels for each token, where an empty one allows any. The gradients of weight * loss are set
    in `gradient` and `edge_gradient` and added to `table_gradient`, with the layouts of `forward_backward`.
    """
    if trellis.length == 0:
        return 0.0
    if present(edge_gradient):
        for k in range(edge_row(trellis, trellis.length, 0)):
            edge_gradient[k] = 0
    # The gradient is the expected counts less the gold ones.
    log_z, _ = forward_backward(trellis, weight, gradient, table_gradient, edge_gradient, null(np.float64))
    if not abs(log_z) < np.inf:
        return np.nan
    for t in range(trellis.length):
        if gold_bounds[t + 1] - gold_bounds[t] != 1:
            return log_z - _subtract_partial_gold(
                trellis, gold_bounds, gold_labels, weight, gradient, table_gradient, edge_gradient
            )
    path = at(gold_labels, gold_bounds[0])
    score = path_score(trellis, path)
    if score > -np.inf:
        add_path_counts(trellis, path, -weight, gradient, table_gradient, edge_gradient)
    return log_z - score


@routine
def add_path_counts(
    trellis: Trellis, path: Ints, weight: float, cell_counts: Floats, transition_counts: Doubles, edge_counts: Floats
) -> None:
    """Add the weight to each cell and transition of a path that keeps to the candidates."""
    previous = trellis.label_count  # the start's row
    for t in range(trellis.length):
        label = int(path[t])
        cell_counts[find_cell(trellis, t, label)] += weight
        transition_counts[previous * trellis.width + label] += weight
        if t and present(edge_counts):
            edge_counts[edge_row(trellis, t, previous) + label] += weight
        previous = label
    transition_counts[end_row(trellis) + previous] += weight


@routine
def _subtract_partial_gold(
    trellis: Trellis,
    gold_bounds: Longs,
    gold_labels: Ints,
    weight: float,
    gradient: Floats,
    table_gradient: Doubles,
    edge_gradient: Floats,
) -> float:
    """Partial gold is a smaller trellis, made of the cells that it allows. Return that trellis's log Z."""
    capacity = 0
    for t in range(trellis.length):
        count = gold_bounds[t + 1] - gold_bounds[t]
        capacity += count if count else cells_of(trellis, t)[1]
    cells = allocate(np.int64, capacity + trellis.length + 1)
    bounds = at(cells, capacity)
    labels = allocate(np.int32, capacity)
    emissions = allocate(np.float32, 2 * capacity)
    marginals = at(emissions, capacity)
    log_z = -np.inf
    count = _select_cells(trellis, gold_bounds, gold_labels, bounds, labels, cells)
    if count:
        for k in range(count):
            emissions[k] = trellis.emissions[cells[k]]
        gold = Trellis(
            trellis.table,
            trellis.label_count,
            trellis.width,
            trellis.length,
            emissions,
            trellis.stride,
            bounds,
            labels,
            trellis.edges,
        )
        log_z, _ = forward_backward(gold, -weight, marginals, table_gradient, edge_gradient, null(np.float64))
        for k in range(count):
            gradient[cells[k]] += marginals[k]
    release(cells)
    release(labels)
    release(emissions)
    return log_z


@routine
def _select_cells(
    trellis: Trellis, gold_bounds: Longs, gold_labels: Ints, bounds: Longs, labels: Ints, cells: Longs
) -> int:
    """List the cells whose labels gold allows. Return how many, or 0 if some token has none."""
    kept = bounds[0] = 0
    for t in range(trellis.length):
        cell, count, candidates = cells_of(trellis, t)
        next_gold = gold_bounds[t]
        end = gold_bounds[t + 1]
        for k in range(count):
            label = label_at(candidates, k)
            while next_gold < end - 1 and gold_labels[next_gold] < label:
                next_gold += 1
            if next_gold == end or gold_labels[next_gold] == label:
                labels[kept] = label
                cells[kept] = cell + k
                kept += 1
        if kept == bounds[t]:
            return 0
        bounds[t + 1] = kept
    return kept
