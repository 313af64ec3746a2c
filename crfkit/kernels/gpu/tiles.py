"""What the kernels share: finding a sequence's tokens, loading scores, and cutting the transitions into tiles.

A vector has WIDTH scores, the labels rounded up to a power of two, and stays in registers from token to token. A tile
is (WIDTH, TILE): the transitions from every label to TILE of them. Up to 64 labels, one tile is the whole matrix and
stays in registers too. A table is (LABELS + 2, LABELS): the transitions, the start scores and the end scores.

The interpreter runs a program as one thread, so it cannot show a race. These rules keep them out:

- A program writes only to memory that belongs to its sequence, and uses no atomics, so results repeat exactly.
- Any of a program's threads may read what another wrote, so a barrier stands between each write and its readers.
- Branches and loop bounds depend on scalars alone, so every thread reaches every barrier.
"""

# Triton takes annotations for the types of a kernel's arguments, so only constants have them.
# mypy: allow-untyped-defs, allow-incomplete-defs

from typing import Any

import triton
import triton.language as tl

from crfkit.kernels.gpu import conventions
from crfkit.kernels.gpu.conventions import Fault

IMPOSSIBLE = tl.constexpr(conventions.IMPOSSIBLE)
BROKEN = tl.constexpr(conventions.BROKEN)
LARGEST_SCORE = tl.constexpr(conventions.LARGEST_SCORE)
NO_PATH = tl.constexpr(Fault.NO_PATH.value)
NOT_FINITE = tl.constexpr(Fault.NOT_FINITE.value)
BLOCK = tl.constexpr(64)  # positions at a time, where they do not depend on each other

LARGEST_WHOLE_MATRIX = 64
TILE_CELLS = 4096  # with 16 warps, 8 for each thread


def launch_options(labels: int) -> dict[str, int]:
    """A thread gets at most 32 cells of a tile, and fewer as the warps grow, to stay within its registers."""
    width = max(triton.next_power_of_2(labels), 8)
    tile = width if width <= LARGEST_WHOLE_MATRIX else TILE_CELLS // width
    warps = 1 if width <= 16 else 2 if width == 32 else 8 if width == 64 else 16
    # With one stage, the compiler moves no load into an earlier iteration, ahead of the barrier that guards it.
    compiler = {"num_warps": warps, "num_stages": 1, "enable_fp_fusion": True}
    return {"LABELS": labels, "WIDTH": width, "TILE": tile, **compiler}


def kernel(function: Any) -> Any:
    """Compile once for each set of constants, whatever the sizes and alignments, so one self-check covers all calls."""
    names = function.__code__.co_varnames[: function.__code__.co_argcount]
    return triton.jit(function, do_not_specialize=[name for name in names if name.islower()])


@triton.jit
def find_tokens(mask, rows, first_row, row_step, length):
    """List the rows of the sequence's unmasked positions in `rows`, and return their number."""
    count = 0
    for start in range(0, length, BLOCK):
        positions = start + tl.arange(0, BLOCK)
        row = first_row + positions.to(tl.int64) * row_step
        is_token = tl.load(mask + row, positions < length, other=0) != 0
        rank = count + tl.cumsum(is_token.to(tl.int32), 0)
        tl.store(rows + rank - 1, row, is_token)
        count += tl.sum(is_token.to(tl.int32), 0)
    tl.debug_barrier()
    return count


@triton.jit
def made_finite(scores):
    return tl.where(scores < LARGEST_SCORE, tl.maximum(scores, IMPOSSIBLE), BROKEN)


@triton.jit
def load_scores(pointers, present):
    return made_finite(tl.load(pointers, present, other=IMPOSSIBLE))


@triton.jit
def fault_of(best_score):
    """The fault that the best score of some paths reveals, or 0."""
    return tl.where(best_score > LARGEST_SCORE, NOT_FINITE, tl.where(best_score < -LARGEST_SCORE, NO_PATH, 0))


@triton.jit
def tile_cells(first_target, LABELS: tl.constexpr, WIDTH: tl.constexpr, TILE: tl.constexpr):
    """Each cell's place in a (LABELS, LABELS) matrix, and whether it is inside the matrix."""
    sources = tl.arange(0, WIDTH)[:, None]
    targets = first_target + tl.arange(0, TILE)[None, :]
    return sources * LABELS + targets, (sources < LABELS) & (targets < LABELS)


@triton.jit
def load_tile(table, first_target, LABELS: tl.constexpr, WIDTH: tl.constexpr, TILE: tl.constexpr):
    cells, inside = tile_cells(first_target, LABELS, WIDTH, TILE)
    return load_scores(table + cells, inside)


@triton.jit
def get_part(vector, first_target, WIDTH: tl.constexpr, TILE: tl.constexpr):
    """vector[first_target : first_target + TILE]. Registers cannot be indexed, so this selects and sums."""
    chosen = tl.arange(0, WIDTH // TILE)[:, None] * TILE == first_target
    return tl.sum(tl.where(chosen, tl.reshape(vector, (WIDTH // TILE, TILE)), 0), 0)


@triton.jit
def set_part(parts, first_target, part, WIDTH: tl.constexpr, TILE: tl.constexpr):
    """Put a tile's result into its row of `parts`, a vector that is shaped as (WIDTH / TILE, TILE)."""
    chosen = tl.arange(0, WIDTH // TILE)[:, None] * TILE == first_target
    return tl.where(chosen, part[None, :], parts)
