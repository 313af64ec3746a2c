"""One pass over sentences: score each, find the gradient of its loss, and collect that or step against it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from crfkit.kernels.chain.loss import sentence_loss
from crfkit.kernels.chain.table import prepare
from crfkit.kernels.chain.trellis import Trellis, trellis
from crfkit.kernels.chain.viterbi import best_path
from crfkit.kernels.jit.compile import inner, kernel
from crfkit.kernels.jit.pointers import Doubles, Floats, Ints, Longs, at, present
from crfkit.kernels.jit.routines import routine
from crfkit.kernels.jit.vector import padded
from crfkit.kernels.sparse.lists import ZERO
from crfkit.kernels.sparse.rows import AVERAGE, Sink
from crfkit.kernels.sparse.scores import (
    FloatArray,
    Inputs,
    Labels,
    Network,
    open_labels,
    score_edges,
    score_offset,
    score_states,
    sink_edges,
    sink_states,
    view_of,
)
from crfkit.kernels.sparse.transitions import fill_table, sink_table


class Truth(NamedTuple):
    bounds: NDArray[np.int64]  # the gold labels by token; an empty row allows any
    labels: NDArray[np.int32]
    weights: FloatArray  # by sentence
    barriers: FloatArray  # laid out as a transition table: -inf for a forbidden move, and otherwise 0


class Update(NamedTuple):
    """What becomes of the gradient; see `Sink`."""

    rule: int
    target: FloatArray
    memory: FloatArray
    rates: FloatArray
    step: float
    negligible: float  # a token whose gradient is no larger changes no state or edge weight
    refresh: int  # transition weights take their gradient, and the table is made anew, after so many tokens


class Workspace(NamedTuple):
    """One thread's buffers, large enough for the longest sentence."""

    scratch: FloatArray
    scores: FloatArray
    gradients: FloatArray
    edges: FloatArray
    edge_gradients: FloatArray
    table: FloatArray
    table_gradients: NDArray[np.float64]
    halfway: FloatArray
    paths: NDArray[np.int32]  # (2 * tokens,)


@kernel
def learn(
    network: Network,
    inputs: Inputs,
    truth: Truth,
    weights: FloatArray,
    order: NDArray[np.int64],
    update: Update,
    space: Workspace,
    losses: NDArray[np.float64],
) -> None:
    """Go through the sentences in `order`, and set their unweighted `losses`."""
    view, negligible = view_of(network, inputs, space.scratch), update.negligible
    labels, source, halfway = view.labels, at(weights, 0), at(space.halfway, 0)
    scores, gradients, table_gradients = at(space.scores, 0), at(space.gradients, 0), at(space.table_gradients, 0)
    edges, edge_gradients = at(space.edges, 0), at(space.edge_gradients, 0)
    pending = 0  # tokens since the table was made
    for n in range(len(order)):
        sentence = order[n]
        first, end, weight = inputs.starts[sentence], inputs.starts[sentence + 1], truth.weights[sentence]
        step = update.step + n if update.rule == AVERAGE else update.step
        sink = Sink(update.rule, at(update.target, 0), at(update.memory, 0), at(update.rates, 0), step)
        if pending == 0:
            fill_table(labels, at(source, network.transition_start), at(truth.barriers, 0), halfway, at(space.table, 0))
            if update.rule != AVERAGE:
                prepare(space.table)
        score_states(view, source, first, end, scores)
        if present(edges):
            # What an earlier sentence left between closed labels would change the rounding.
            for k in range((end - first) * labels.size * labels.size):
                edges[k] = ZERO
            score_edges(view, source, first, end, edges)
        lattice = trellis(
            space.table,
            end - first,
            scores,
            padded(labels.size),
            at(inputs.candidate_bounds, first),
            at(inputs.candidate_labels, 0),
            edges,
        )
        gold_bounds, gold = at(truth.bounds, first), at(truth.labels, 0)
        if update.rule == AVERAGE:
            paths = at(space.paths, 0)
            losses[sentence] = _find_paths(lattice, labels, first, end, scores, gold_bounds, gold, paths)
            if np.isfinite(losses[sentence]):
                _path_gradients(labels, first, end, paths, weight, gradients, table_gradients, edge_gradients)
        else:
            losses[sentence] = sentence_loss(
                lattice, gold_bounds, gold, weight, gradients, table_gradients, edge_gradients
            )
        if not np.isfinite(losses[sentence]):
            return
        sink_states(view, first, end, gradients, negligible, sink)
        if present(edges):
            sink_edges(view, first, end, edge_gradients, negligible, sink)
        pending += end - first
        if pending >= update.refresh or n == len(order) - 1:
            sink_table(labels, table_gradients, halfway, view.by_part, network.transition_start, sink)
            pending = 0


@routine
def _find_paths(
    lattice: Trellis,
    labels: Labels,
    first: int,
    end: int,
    scores: Floats,
    bounds: Longs,
    gold: Ints,
    paths: Ints,
) -> float:
    """Write the best path and then the best gold one, and return the share of tokens at which they differ."""
    length, exact = end - first, True
    if not np.isfinite(best_path(lattice, paths)):
        return np.nan
    for t in range(length):
        exact &= bounds[t + 1] - bounds[t] == 1
    if exact:
        for t in range(length):
            paths[length + t] = gold[bounds[t]]
    else:
        _keep_gold(labels, first, end, scores, bounds, gold)
        if not np.isfinite(best_path(lattice, at(paths, length))):
            return np.inf
    wrong = 0
    for t in range(length):
        wrong += paths[t] != paths[length + t]
    return wrong / length


@inner
def _keep_gold(labels: Labels, first: int, end: int, scores: Floats, bounds: Longs, gold: Ints) -> None:
    for t in range(end - first):
        own, k = at(scores, score_offset(labels, first, first + t)), bounds[t]
        ids, count = open_labels(labels, first + t)
        for n in range(count if bounds[t + 1] > k else 0):
            if k < bounds[t + 1] and gold[k] == ids[n]:
                k += 1
            else:
                own[n] = -np.inf


@routine
def _path_gradients(
    labels: Labels,
    first: int,
    end: int,
    paths: Ints,
    weight: float,
    gradients: Floats,
    table: Doubles,
    edges: Floats,
) -> None:
    """The perceptron's gradient: the counts of the best path less those of the gold one."""
    length, size, width = end - first, labels.size, padded(labels.size)
    for k in range(score_offset(labels, first, end)):
        gradients[k] = ZERO
    for k in range(length * size * size if present(edges) else 0):
        edges[k] = ZERO
    for side in range(2):
        path, change, before = at(paths, side * length), -weight if side else weight, size
        for t in range(length):
            ids, count = open_labels(labels, first + t)
            for n in range(count):
                if ids[n] == path[t]:
                    gradients[score_offset(labels, first, first + t) + n] += change
            table[before * width + path[t]] += change
            if t and present(edges):
                edges[(t * size + before) * size + path[t]] += change
            before = path[t]
        table[(size + 1) * width + before] += change
