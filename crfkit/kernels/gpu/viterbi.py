"""The best path of each sequence, in one launch. Of equal scores, the lowest label wins."""

# Triton takes annotations for the types of a kernel's arguments, so only constants have them.
# mypy: allow-untyped-defs, allow-incomplete-defs

import triton.language as tl

from crfkit.kernels.gpu.tiles import (
    IMPOSSIBLE,
    fault_of,
    find_tokens,
    kernel,
    load_scores,
    load_tile,
    made_finite,
    set_part,
)


@kernel
def viterbi(
    emissions,  # (rows, LABELS), with a row for each position of the batch
    mask,  # (rows,)
    table,
    rows,  # (batch, length), scratch
    backpointers,  # (batch, length, LABELS), scratch
    tags,  # (rows,), set at the tokens of each sequence that has no fault
    faults,  # (batch,), set
    length,
    sequence_step,  # position t of sequence b is row b * sequence_step + t * row_step
    row_step,
    LABELS: tl.constexpr,
    WIDTH: tl.constexpr,
    TILE: tl.constexpr,
):
    """best[t, j] = max over i of (best[t - 1, i] + transition[i, j]) + emission[t, j]"""
    sequence = tl.program_id(0).to(tl.int64)
    rows += sequence * length
    backpointers += sequence * length * LABELS
    count = find_tokens(mask, rows, sequence * sequence_step, row_step, length)

    labels = tl.arange(0, WIDTH)
    is_label = labels < LABELS
    first_tile = load_tile(table, 0, LABELS, WIDTH, TILE)
    best = load_scores(table + LABELS * LABELS + labels, is_label)
    row = tl.load(rows, count > 0, other=0)
    fault = 0
    for token in range(count):
        emission = tl.load(emissions + row * LABELS + labels, is_label, other=IMPOSSIBLE)
        row = tl.load(rows + token + 1, token + 1 < count, other=0)
        if token > 0:
            pointers = backpointers + tl.cast(token, tl.int64) * LABELS
            if TILE == WIDTH:
                best, sources = tl.max(best[:, None] + first_tile, 0, return_indices=True)
                tl.store(pointers + labels, sources.to(tl.int16), is_label)
            else:
                parts = tl.full((WIDTH // TILE, TILE), IMPOSSIBLE, tl.float32)
                for first in range(0, LABELS, TILE):
                    targets = first + tl.arange(0, TILE)
                    scores = best[:, None] + load_tile(table, first, LABELS, WIDTH, TILE)
                    part, sources = tl.max(scores, 0, return_indices=True)
                    tl.store(pointers + targets, sources.to(tl.int16), targets < LABELS)
                    parts = set_part(parts, first, part, WIDTH, TILE)
                best = tl.reshape(parts, (WIDTH,))
        best += made_finite(emission)
        shift = tl.max(best, 0)
        fault = tl.maximum(fault, fault_of(shift))
        best = tl.maximum(best - shift, IMPOSSIBLE)

    best += load_scores(table + (LABELS + 1) * LABELS + labels, is_label)
    score, tag = tl.max(best, 0, return_indices=True)
    fault = tl.where(count > 0, tl.maximum(fault, fault_of(score)), 0)
    tl.store(faults + sequence, fault)

    tl.debug_barrier()  # for the backpointers
    if fault == 0:
        for done in range(count):
            token = count - 1 - done
            tl.store(tags + tl.load(rows + token), tag.to(tl.int64))
            tag = tl.load(backpointers + token.to(tl.int64) * LABELS + tag, token > 0, other=0).to(tl.int32)
