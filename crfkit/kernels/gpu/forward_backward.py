"""Each sequence's log-likelihood, or its log Z, with all the gradients, in one launch.

The gradient of log Z is the marginals. The log-likelihood is computed as the sum over tokens of
log p(tag | next tag), so that class weights can scale each token's term.
"""

# Triton takes annotations for the types of a kernel's arguments, so only constants have them.
# mypy: allow-untyped-defs, allow-incomplete-defs

import triton
import triton.language as tl

from crfkit.kernels.gpu.conventions import Fault
from crfkit.kernels.gpu.tiles import (
    BLOCK,
    IMPOSSIBLE,
    LARGEST_SCORE,
    fault_of,
    find_tokens,
    get_part,
    kernel,
    load_scores,
    load_tile,
    made_finite,
    set_part,
    tile_cells,
)

ILLEGAL_GOLD = tl.constexpr(Fault.ILLEGAL_GOLD.value)
BAD_TAG = tl.constexpr(Fault.BAD_TAG.value)


@kernel
def forward_backward(
    emissions,  # (rows, LABELS), with a row for each position of the batch
    mask,  # (rows,)
    table,
    edges,  # (rows, LABELS, LABELS), added to the transitions into each token; or None
    tags,  # (rows,); or None, for log Z
    class_weights,  # (LABELS,), or None
    rows,  # (batch, length), scratch
    alphas,  # (batch, length, LABELS), scratch
    shifts,  # (batch, length), scratch
    values,  # (batch,), set
    faults,  # (batch,), set
    d_emissions,  # this and the next two are zeros on entry, and stay so for a sequence with a fault
    d_table,  # (batch, LABELS + 2, LABELS), or None
    d_edges,  # None if `edges` is
    length,
    sequence_step,  # position t of sequence b is row b * sequence_step + t * row_step
    row_step,
    LABELS: tl.constexpr,
    WIDTH: tl.constexpr,
    TILE: tl.constexpr,
):
    sequence = tl.program_id(0).to(tl.int64)
    rows += sequence * length
    shifts += sequence * length
    alphas += sequence * length * LABELS
    if d_table is not None:
        d_table += sequence * (LABELS + 2) * LABELS
    count = find_tokens(mask, rows, sequence * sequence_step, row_step, length)
    value = tl.zeros((), tl.float64)
    fault = 0
    if count > 0:
        final, value, fault = _forward(emissions, table, edges, rows, count, alphas, shifts, LABELS, WIDTH, TILE)
        tl.debug_barrier()  # for the alphas and the shifts
        if tags is not None:
            value, gold_fault = _log_likelihood(
                emissions, table, edges, tags, class_weights, rows, count, alphas, shifts, final, LABELS, WIDTH
            )
            fault = tl.maximum(fault, gold_fault)
        if fault == 0:
            _backward(
                table, edges, tags, class_weights, rows, count, alphas, tl.exp(final),
                d_emissions, d_table, d_edges, LABELS, WIDTH, TILE,
            )  # fmt: skip
    failure = tl.where(fault == ILLEGAL_GOLD, float("-inf"), float("nan")).to(tl.float64)
    tl.store(values + sequence, tl.where(fault == 0, value, failure))
    tl.store(faults + sequence, fault)


@triton.jit
def _log_sum_exp(scores):
    """Over the first axis."""
    top = tl.max(scores, 0)
    return top + tl.log(tl.sum(tl.exp(scores - top), 0))


@triton.jit
def _with_edges(tile, edges, row, first_target, LABELS: tl.constexpr, WIDTH: tl.constexpr, TILE: tl.constexpr):
    if edges is not None:
        tile += load_tile(edges + row * LABELS * LABELS, first_target, LABELS, WIDTH, TILE)
    return tile


@triton.jit
def _forward(
    emissions, table, edges, rows, count, alphas, shifts, LABELS: tl.constexpr, WIDTH: tl.constexpr, TILE: tl.constexpr
):
    """alpha[t, j] = logsumexp over i of (alpha[t - 1, i] + transition[i, j]) + emission[t, j] - shift[t]

    The shift keeps the highest alpha at 0, where float32 is most precise. Returns the logarithms of the last token's
    marginals, log Z and the fault.
    """
    labels = tl.arange(0, WIDTH)
    is_label = labels < LABELS
    first_tile = load_tile(table, 0, LABELS, WIDTH, TILE)
    alpha = load_scores(table + LABELS * LABELS + labels, is_label)
    log_z = tl.zeros((), tl.float64)
    fault = 0
    row = tl.load(rows)
    for token in range(count):
        # Both loads are in flight while the step is computed.
        emission = tl.load(emissions + row * LABELS + labels, is_label, other=IMPOSSIBLE)
        next_row = tl.load(rows + token + 1, token + 1 < count, other=0)
        if token > 0:
            if TILE == WIDTH:
                alpha = _log_sum_exp(alpha[:, None] + _with_edges(first_tile, edges, row, 0, LABELS, WIDTH, TILE))
            else:
                parts = tl.full((WIDTH // TILE, TILE), IMPOSSIBLE, tl.float32)
                for first in range(0, LABELS, TILE):
                    tile = load_tile(table, first, LABELS, WIDTH, TILE)
                    tile = _with_edges(tile, edges, row, first, LABELS, WIDTH, TILE)
                    parts = set_part(parts, first, _log_sum_exp(alpha[:, None] + tile), WIDTH, TILE)
                alpha = tl.reshape(parts, (WIDTH,))
        alpha += made_finite(emission)
        shift = tl.max(alpha, 0)
        alpha = tl.maximum(alpha - shift, IMPOSSIBLE)
        tl.store(alphas + tl.cast(token, tl.int64) * LABELS + labels, alpha, is_label)
        tl.store(shifts + token, shift)
        log_z += shift.to(tl.float64)
        fault = tl.maximum(fault, fault_of(shift))
        row = next_row
    alpha += load_scores(table + (LABELS + 1) * LABELS + labels, is_label)
    rest = _log_sum_exp(alpha)
    return alpha - rest, log_z + rest.to(tl.float64), tl.maximum(fault, fault_of(rest))


@triton.jit
def _weight_of(class_weights, tag):
    weight = tl.full(tag.shape, 1, tl.float32)
    if class_weights is not None:
        weight = tl.load(class_weights + tag)
    return weight


@triton.jit
def _checked_tags(tags, rows, token, present, LABELS: tl.constexpr):
    """These tokens' tags, with 0 for each that is out of range so that it is safe as an index, and which those are."""
    tag = tl.load(tags + tl.load(rows + token, present, other=0), present, other=0)
    is_bad = (tag < 0) | (tag >= LABELS)
    return tl.where(is_bad, 0, tag).to(tl.int32), is_bad


@triton.jit
def _log_likelihood(
    emissions,
    table,
    edges,
    tags,
    class_weights,
    rows,
    count,
    alphas,
    shifts,
    final,
    LABELS: tl.constexpr,
    WIDTH: tl.constexpr,
):
    """log p(y[t - 1] | y[t]) = alpha[t - 1, y[t - 1]] + transition - (alpha[t, y[t]] + shift[t] - emission)"""
    terms = tl.zeros((BLOCK,), tl.float64)
    faults = tl.zeros((BLOCK,), tl.int32)
    for start in range(1, count, BLOCK):
        token = (start + tl.arange(0, BLOCK)).to(tl.int64)
        present = token < count
        row = tl.load(rows + token, present, other=0)
        tag, _ = _checked_tags(tags, rows, token, present, LABELS)
        previous, is_bad = _checked_tags(tags, rows, token - 1, present, LABELS)
        gold = tl.load(alphas + (token - 1) * LABELS + previous, present, other=0)
        gold += load_scores(table + previous * LABELS + tag, present)
        if edges is not None:
            gold += load_scores(edges + (row * LABELS + previous) * LABELS + tag, present)
        total = tl.load(alphas + token * LABELS + tag, present, other=0) + tl.load(shifts + token, present, other=0)
        total -= load_scores(emissions + row * LABELS + tag, present)
        terms += tl.where(present, gold - total, 0).to(tl.float64) * _weight_of(class_weights, previous).to(tl.float64)
        faults = tl.maximum(faults, tl.where(present, _gold_fault(gold, is_bad), 0))
    last_tag, is_last_bad = _checked_tags(tags, rows, count - 1, count > 0, LABELS)
    last = tl.sum(tl.where(tl.arange(0, WIDTH) == last_tag, final, 0), 0)
    value = tl.sum(terms, 0) + last.to(tl.float64) * _weight_of(class_weights, last_tag).to(tl.float64)
    return value, tl.maximum(tl.max(faults, 0), _gold_fault(last, is_last_bad))


@triton.jit
def _gold_fault(score, is_bad_tag):
    return tl.where(is_bad_tag, BAD_TAG, tl.where(score < -LARGEST_SCORE, ILLEGAL_GOLD, 0))


@triton.jit
def _load_gold(tags, class_weights, row):
    """A token's tag and its weight. For log Z, no label is gold."""
    tag = tl.full((), -1, tl.int32)
    weight = tl.full((), -1, tl.float32)  # turns "gold less expected" into the marginals
    if tags is not None:
        tag = tl.load(tags + row).to(tl.int32)
        weight = _weight_of(class_weights, tag)
    return tag, weight


@triton.jit
def _split_among_sources(scores, mass):
    """Divide each target's mass among the labels before it, in proportion to exp(score)."""
    odds = tl.exp(scores - tl.max(scores, 0)[None, :])
    return odds * (mass / tl.sum(odds, 0))[None, :]


@triton.jit
def _backward(
    table,
    edges,
    tags,
    class_weights,
    rows,
    count,
    alphas,
    last_marginals,
    d_emissions,
    d_table,
    d_edges,
    LABELS: tl.constexpr,
    WIDTH: tl.constexpr,
    TILE: tl.constexpr,
):
    """pair[t, i, j] = softmax over i of (alpha[t - 1, i] + transition[i, j]) * marginal[t, j]

    marginal[t - 1, i] = sum over j of pair[t, i, j], and each gradient is a gold count less an expected one. Where
    the class weight changes from one token to the one before it, the gold label's mass makes up the difference.
    """
    labels = tl.arange(0, WIDTH)
    is_label = labels < LABELS
    first_tile = load_tile(table, 0, LABELS, WIDTH, TILE)
    d_transitions = tl.zeros((WIDTH, TILE), tl.float32)  # used only if one tile is the whole matrix

    row = tl.load(rows + count - 1)
    tag, weight = _load_gold(tags, class_weights, row)
    gradient = tl.where(labels == tag, weight, 0) - weight * last_marginals
    tl.store(d_emissions + row * LABELS + labels, gradient, is_label)
    if d_table is not None:
        tl.store(d_table + (LABELS + 1) * LABELS + labels, gradient, is_label)
    alpha = tl.load(alphas + tl.maximum(count - 2, 0).to(tl.int64) * LABELS + labels, is_label, other=IMPOSSIBLE)

    for done in range(1, count):
        previous = (count - 1 - done).to(tl.int64)
        # The next step's alpha is in flight while this step is computed.
        next_alpha = tl.load(alphas + tl.maximum(previous - 1, 0) * LABELS + labels, is_label, other=IMPOSSIBLE)
        previous_row = tl.load(rows + previous)
        previous_tag, weight = _load_gold(tags, class_weights, previous_row)
        mass = tl.where(labels == tag, weight, 0) - gradient
        gold = tl.where(labels == previous_tag, weight, 0)

        expected = tl.zeros((WIDTH,), tl.float32)
        for first in range(0, LABELS, TILE):
            if TILE == WIDTH:
                tile = first_tile
                target_mass = mass
            else:
                tile = load_tile(table, first, LABELS, WIDTH, TILE)
                target_mass = get_part(mass, first, WIDTH, TILE)
            tile = _with_edges(tile, edges, row, first, LABELS, WIDTH, TILE)
            pairs = _split_among_sources(alpha[:, None] + tile, target_mass)
            expected += tl.sum(pairs, 1)
            if d_table is not None:
                d_tile = tl.where((first + tl.arange(0, TILE) == tag)[None, :], gold[:, None], 0) - pairs
                cells, inside = tile_cells(first, LABELS, WIDTH, TILE)
                if edges is not None:
                    tl.store(d_edges + row * LABELS * LABELS + cells, d_tile, inside)
                if TILE == WIDTH:
                    d_transitions += d_tile
                else:
                    tl.store(d_table + cells, tl.load(d_table + cells, inside, other=0) + d_tile, inside)
        if TILE < WIDTH:
            tl.debug_barrier()  # the next step reads these sums

        if class_weights is None:  # a GPU's division is approximate, and the error would grow with the length
            expected *= weight / tl.sum(expected, 0)
        gradient = gold - expected
        tl.store(d_emissions + previous_row * LABELS + labels, gradient, is_label)
        alpha = next_alpha
        row = previous_row
        tag = previous_tag

    if d_table is not None:
        tl.store(d_table + LABELS * LABELS + labels, gradient, is_label)
        if TILE == WIDTH:
            cells, inside = tile_cells(0, LABELS, WIDTH, TILE)
            tl.store(d_table + cells, d_transitions, inside)
