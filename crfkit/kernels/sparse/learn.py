"""One pass over sentences: score each, find the gradient of its loss, and collect that or step against it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from crfkit.kernels.chain.loss import sentence_loss
from crfkit.kernels.chain.table import prepare
from crfkit.kernels.chain.trellis import make_trellis
from crfkit.kernels.jit.compile import kernel
from crfkit.kernels.jit.pointers import at, present
from crfkit.kernels.jit.vector import padded
from crfkit.kernels.sparse.mistakes import Margin, compare_paths, margin_step
from crfkit.kernels.sparse.scores import score_edges, score_states, update_edges, update_states
from crfkit.kernels.sparse.transitions import score_transitions, update_transitions
from crfkit.kernels.sparse.updates import AVERAGE, RECORD, Update
from crfkit.kernels.sparse.uses import UseArrays, uses_of
from crfkit.kernels.sparse.views import BatchArrays, FloatArray, LayoutArrays, view_of


class Gold(NamedTuple):
    bounds: NDArray[np.int64]  # the gold labels by token; an empty row allows any
    labels: NDArray[np.int32]
    weights: FloatArray  # by sentence
    forbidden_mask: FloatArray  # laid out as a transition table: -inf for a forbidden transition, and otherwise 0


class UpdateArrays(NamedTuple):
    """What becomes of the gradient. The first six fields are those of `Update`."""

    rule: int
    target: FloatArray
    memory: FloatArray = np.zeros(0, np.float32)
    rates: FloatArray = np.zeros(0, np.float32)
    step: float = 0.0
    touched: NDArray[np.int32] = np.zeros(0, np.int32)
    negligible: float = 0.0  # a token whose gradient is no larger changes no state or edge weight
    transition_period: int = 1 << 62  # tokens after which the transition weights take their gradient
    margin: Margin = Margin()  # under RECORD, the step that follows each sentence
    margin_memory: FloatArray = np.zeros(0, np.float32)


class Workspace(NamedTuple):
    """One thread's buffers, large enough for the longest sentence."""

    scratch: FloatArray
    emissions: FloatArray
    gradients: FloatArray
    edges: FloatArray
    edge_gradients: FloatArray
    table: FloatArray
    table_gradients: NDArray[np.float64]
    part_by_label: FloatArray


@kernel
def learn(
    layout: LayoutArrays,
    batch: BatchArrays,
    use_arrays: UseArrays,
    gold: Gold,
    weights: FloatArray,
    order: NDArray[np.int64],
    how: UpdateArrays,
    space: Workspace,
    losses: NDArray[np.float64],
) -> None:
    """Go through the sentences in `order`, and set their unweighted `losses`. Stop at one that is not finite.

    The loss is -log P(gold). Under AVERAGE it is the best path's error rate, and under RECORD its margin loss.
    """
    view = view_of(layout, batch, space.scratch)
    uses = uses_of(use_arrays)
    label_count = view.labels.label_count
    by_mistakes = how.rule == AVERAGE or how.rule == RECORD
    flat = at(weights, 0)
    emissions, gradients = at(space.emissions, 0), at(space.gradients, 0)
    edges, edge_gradients = at(space.edges, 0), at(space.edge_gradients, 0)
    table_gradients = at(space.table_gradients, 0)
    part_by_label = at(space.part_by_label, 0)
    table_is_stale = True
    pending_tokens = 0  # since the transition weights last took their gradient
    for n in range(len(order)):
        sentence = order[n]
        first, end = batch.starts[sentence], batch.starts[sentence + 1]
        weight = gold.weights[sentence]
        step = how.step + n if by_mistakes else how.step
        update = Update(how.rule, at(how.target, 0), at(how.memory, 0), at(how.rates, 0), step, at(how.touched, 0))

        if table_is_stale:
            score_transitions(view, flat, at(gold.forbidden_mask, 0), part_by_label, at(space.table, 0))
            if not by_mistakes:
                prepare(space.table)
            table_is_stale = False
        score_states(view, uses, flat, first, end, emissions)
        if present(edges):
            # What an earlier sentence left between labels that are no candidates would change the rounding.
            for k in range((end - first) * label_count * label_count):
                edges[k] = 0
            score_edges(view, flat, first, end, edges)
        candidate_bounds, candidates = at(batch.candidate_bounds, first), at(batch.candidate_labels, 0)
        trellis = make_trellis(
            space.table, end - first, emissions, padded(label_count), candidate_bounds, candidates, edges
        )

        gold_bounds, gold_labels = at(gold.bounds, first), at(gold.labels, 0)
        errors = 0
        if by_mistakes:
            errors, loss = compare_paths(
                trellis, gold_bounds, gold_labels, weight, gradients, table_gradients, edge_gradients
            )
        else:
            loss = sentence_loss(trellis, gold_bounds, gold_labels, weight, gradients, table_gradients, edge_gradients)
        losses[sentence] = loss
        if not np.isfinite(loss):
            return

        if errors or not by_mistakes:
            update_states(view, uses, first, end, gradients, how.negligible, update)
            if present(edges):
                update_edges(view, first, end, edge_gradients, how.negligible, update)
            pending_tokens += end - first
        if pending_tokens and (pending_tokens >= how.transition_period or n == len(order) - 1):
            update_transitions(view, table_gradients, part_by_label, update)
            table_is_stale = True
            pending_tokens = 0
        if how.rule == AVERAGE:
            losses[sentence] = errors / (end - first)
        elif errors:
            losses[sentence] = margin_step(how.margin, update, errors, loss, weight, flat, at(how.margin_memory, 0))
