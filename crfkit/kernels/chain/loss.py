"""One sentence's partition function, loss and gradients."""

import numpy as np

from crfkit.kernels.chain.forward_log import exact_marginals
from crfkit.kernels.chain.forward_scaled import scaled_marginals
from crfkit.kernels.chain.trellis import Trellis, find_cell, label_at, path_score, row
from crfkit.kernels.jit.pointers import Doubles, Floats, Ints, Longs, allocate, at, null, present, release
from crfkit.kernels.jit.routines import routine


@routine
def forward_backward(
    s: Trellis, weight: float, marginals: Floats, moves: Doubles, edge_moves: Floats, forward: Doubles
) -> tuple[float, bool]:
    """Return log Z (-inf without a legal path, NaN for scores of NaN or +inf), and whether it took logarithms.

    Set `marginals`, laid out as the scores. Add the expected number of each move to `moves`, float64 and laid out
    as a plane of the table, and to `edge_moves`, laid out as the edges. All three are multiplied by the weight.
    Without `moves`, set `forward`, float64 and laid out as the scores, to the mass of the paths into each cell, on
    a scale of the token's own. All but `marginals` may be null.
    """
    log_z = scaled_marginals(s, weight, marginals, moves, edge_moves, forward)
    in_logs = log_z != log_z
    if in_logs:
        log_z = exact_marginals(s, weight, marginals, moves, edge_moves, forward)
    if present(moves):
        for side in range(2):
            cell, count, labels = row(s, side * (s.length - 1))
            for k in range(count):
                moves[(s.size + side) * s.width + label_at(labels, k)] += marginals[cell + k]
    return log_z, in_logs


@routine
def sentence_loss(
    s: Trellis,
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
    if s.length == 0:
        return 0.0
    if present(edge_gradient):
        for k in range(s.length * s.size * s.size):
            edge_gradient[k] = 0
    log_z, _ = forward_backward(s, weight, gradient, table_gradient, edge_gradient, null(np.float64))
    if not abs(log_z) < np.inf:
        return np.nan
    for t in range(s.length):
        if gold_bounds[t + 1] - gold_bounds[t] != 1:
            return log_z - _subtract_paths(s, gold_bounds, gold_labels, weight, gradient, table_gradient, edge_gradient)
    return log_z - _subtract_path(s, at(gold_labels, gold_bounds[0]), weight, gradient, table_gradient, edge_gradient)


@routine
def _subtract_path(
    s: Trellis, path: Ints, weight: float, gradient: Floats, moves: Doubles, edge_moves: Floats
) -> float:
    score = path_score(s, path)
    if score > -np.inf:
        before = s.size  # the start's row
        for t in range(s.length):
            label = int(path[t])
            gradient[find_cell(s, t, label)] -= weight
            moves[before * s.width + label] -= weight
            if t and present(edge_moves):
                edge_moves[(t * s.size + before) * s.size + label] -= weight
            before = label
        moves[(s.size + 1) * s.width + before] -= weight
    return score


@routine
def _subtract_paths(
    s: Trellis,
    gold_bounds: Longs,
    gold_labels: Ints,
    weight: float,
    gradient: Floats,
    moves: Doubles,
    edge_moves: Floats,
) -> float:
    """Partial gold is a smaller trellis of its own, made of the cells that it allows."""
    most = 0
    for t in range(s.length):
        count = gold_bounds[t + 1] - gold_bounds[t]
        most += count if count else row(s, t)[1]
    cells = allocate(np.int64, most + s.length + 1)
    labels, scores = allocate(np.int32, most), allocate(np.float32, 2 * most)
    bounds, marginals = at(cells, most), at(scores, most)
    score, count = -np.inf, _select_cells(s, gold_bounds, gold_labels, bounds, labels, cells)
    if count:
        for k in range(count):
            scores[k] = s.scores[cells[k]]
        gold = Trellis(s.table, s.size, s.width, s.length, scores, s.stride, bounds, labels, s.edges)
        score, _ = forward_backward(gold, -weight, marginals, moves, edge_moves, null(np.float64))
        for k in range(count):
            gradient[cells[k]] += marginals[k]
    release(cells)
    release(labels)
    release(scores)
    return score


@routine
def _select_cells(s: Trellis, gold_bounds: Longs, gold_labels: Ints, bounds: Longs, labels: Ints, cells: Longs) -> int:
    """List the cells whose labels gold allows. Return how many, or 0 if some token has none."""
    kept = bounds[0] = 0
    for t in range(s.length):
        cell, count, own = row(s, t)
        wanted, end = gold_bounds[t], gold_bounds[t + 1]
        for k in range(count):
            label = label_at(own, k)
            while wanted < end - 1 and gold_labels[wanted] < label:
                wanted += 1
            if wanted == end or gold_labels[wanted] == label:
                labels[kept], cells[kept] = label, cell + k
                kept += 1
        if kept == bounds[t]:
            return 0
        bounds[t + 1] = kept
    return kept
