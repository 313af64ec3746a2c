"""From features and weights to the scores of a lattice, and from the scores' gradient back to the weights."""

import numpy as np
from numpy.typing import NDArray

from crfkit.kernels.chain.trellis import make_trellis
from crfkit.kernels.chain.viterbi import best_path
from crfkit.kernels.jit.compile import inner, kernel, routine
from crfkit.kernels.jit.pointers import Floats, allocate, at, null, present, release
from crfkit.kernels.jit.vector import LANES, largest, load, maximum, splat
from crfkit.kernels.sparse.rows import add_row, clear, sum_rows, update_rows
from crfkit.kernels.sparse.updates import Update, update_row
from crfkit.kernels.sparse.uses import Uses, collect_uses, sum_uses
from crfkit.kernels.sparse.views import (
    BatchArrays,
    FloatArray,
    Labels,
    LayoutArrays,
    View,
    add_to_parts,
    block_size,
    candidates_of,
    emission_offset,
    is_ambiguous,
    sum_parts,
    view_of,
)


@kernel
def score_batch(
    layout: LayoutArrays,
    batch: BatchArrays,
    weights: FloatArray,
    scratch: FloatArray,
    emissions: FloatArray,
    edges: FloatArray,
) -> None:
    view = view_of(layout, batch, scratch)
    for sentence in range(len(batch.starts) - 1):
        first, end = batch.starts[sentence], batch.starts[sentence + 1]
        score_states(
            view, _no_uses(), at(weights, 0), first, end, at(emissions, emission_offset(view.labels, 0, first))
        )
        if present(view.edges.bounds):
            score_edges(view, at(weights, 0), first, end, at(edges, first * view.labels.label_count**2))


@kernel
def decode_sentence(
    layout: LayoutArrays,
    batch: BatchArrays,
    weights: FloatArray,
    scratch: FloatArray,
    table: FloatArray,
    path: NDArray[np.int32],
) -> float:
    """Write the best path of a batch of one sentence, without candidates or edges, and return its score."""
    view = view_of(layout, batch, scratch)
    width = table.shape[2]
    emissions = allocate(np.float32, len(path) * width)
    score_states(view, _no_uses(), at(weights, 0), 0, len(path), emissions)
    trellis = make_trellis(table, len(path), emissions, width, null(np.int64), null(np.int32), null(np.float32))
    score = best_path(trellis, at(path, 0))
    release(emissions)
    return score


@inner
def _no_uses() -> Uses:
    bounds, places, values = null(np.int64), null(np.int32), null(np.float32)
    return Uses(bounds, places, values, bounds, places, null(np.uint16), values)


@routine
def score_states(view: View, uses: Uses, weights: Floats, first: int, end: int, emissions: Floats) -> None:
    """Set the emissions of the sentence that has the tokens `first` to `end`."""
    labels = view.labels
    width = view.states.width
    block = block_size(width)
    direct = _parts_are_emissions(labels)
    for start in range(first, end, block):
        count = min(block, end - start)
        totals = at(emissions, (start - first) * width) if direct else view.by_part
        if present(uses.row_bounds):
            sum_uses(uses, start, count, width, weights, totals)
        else:
            sum_rows(view.states, start, count, _ambiguous_bits(labels, start, count), weights, totals)
        if direct and not view.dimensions:
            continue
        for token in range(start, start + count):
            by_part = at(totals, (token - start) * width)
            for d in range(view.dimensions):
                add_row(by_part, view.dense[token * view.dimensions + d], weights, view.dense_start + d * width, width)
            if not direct:
                token_emissions = at(emissions, emission_offset(labels, first, token))
                candidates, candidate_count = candidates_of(labels, token)
                for n in range(candidate_count):
                    token_emissions[n] = sum_parts(labels, candidates[n], by_part)


@routine
def update_states(
    view: View, uses: Uses, first: int, end: int, gradients: Floats, negligible: float, update: Update
) -> None:
    """The reverse of `score_states`. With listed uses, the rule is COLLECT.

    Without them, it passes over a token whose gradient is `negligible` or less.
    """
    labels = view.labels
    width = view.states.width
    block = block_size(width)
    direct = _parts_are_emissions(labels)
    for start in range(first, end, block):
        count = min(block, end - start)
        totals = at(gradients, (start - first) * width) if direct else view.by_part
        for token in range(start, start + count if view.dimensions or not direct else start):
            by_part = at(totals, (token - start) * width)
            if not direct:
                token_gradients = at(gradients, emission_offset(labels, first, token))
                candidates, candidate_count = candidates_of(labels, token)
                clear(by_part, width)
                for n in range(candidate_count):
                    add_to_parts(labels, candidates[n], token_gradients[n], by_part)
            for d in range(view.dimensions):
                update_row(
                    update, view.dense_start + d * width, view.dense[token * view.dimensions + d], by_part, width
                )
        if present(uses.row_bounds):
            collect_uses(uses, start, count, width, totals, update.target)
            continue
        notable = 0
        for t in range(count):
            notable |= (_largest_magnitude(at(totals, t * width), width) > negligible) << t
        update_rows(view.states, start, count, notable & _ambiguous_bits(labels, start, count), totals, update)


@inner
def _parts_are_emissions(labels: Labels) -> bool:
    return not labels.shares_parts and not present(labels.bounds)


@inner
def _ambiguous_bits(labels: Labels, first: int, count: int) -> int:
    bits = 0
    for t in range(count):
        bits |= is_ambiguous(labels, first + t) << t
    return bits


@inner
def _largest_magnitude(row: Floats, width: int) -> np.float32:
    result = splat(0)
    for j in range(0, width, LANES):
        result = maximum(result, maximum(load(row, j), splat(-1) * load(row, j)))
    return largest(result)


@routine
def score_edges(view: View, weights: Floats, first: int, end: int, edges: Floats) -> None:
    """Set edges[t, i, j] for the candidates i of token t - 1 and j of token t."""
    labels = view.labels
    for token in range(first + 1, end):
        sum_rows(view.edges, token, 1, 1, weights, view.by_pair)
        previous_candidates, previous_count = candidates_of(labels, token - 1)
        candidates, count = candidates_of(labels, token)
        for m in range(previous_count):
            previous = previous_candidates[m]
            clear(view.by_part, view.states.width)
            for k in range(labels.part_bounds[previous], labels.part_bounds[previous + 1]):
                for part in range(labels.part_count):
                    view.by_part[part] += view.by_pair[labels.part_ids[k] * labels.part_count + part]
            row = at(edges, ((token - first) * labels.label_count + previous) * labels.label_count)
            for n in range(count):
                row[candidates[n]] = sum_parts(labels, candidates[n], view.by_part)


@routine
def update_edges(view: View, first: int, end: int, gradients: Floats, negligible: float, update: Update) -> None:
    """The reverse of `score_edges`."""
    labels = view.labels
    for token in range(first + 1, end):
        clear(view.by_pair, view.edges.width)
        previous_candidates, previous_count = candidates_of(labels, token - 1)
        candidates, count = candidates_of(labels, token)
        for m in range(previous_count):
            previous = previous_candidates[m]
            clear(view.by_part, view.states.width)
            row = at(gradients, ((token - first) * labels.label_count + previous) * labels.label_count)
            for n in range(count):
                add_to_parts(labels, candidates[n], row[candidates[n]], view.by_part)
            for k in range(labels.part_bounds[previous], labels.part_bounds[previous + 1]):
                for part in range(labels.part_count):
                    view.by_pair[labels.part_ids[k] * labels.part_count + part] += view.by_part[part]
        if _largest_magnitude(view.by_pair, view.edges.width) > negligible:
            update_rows(view.edges, token, 1, 1, view.by_pair, update)
