"""Matrix products in float32 or bfloat16, with float32 sums.

A library's product lays out its operands anew at each call, and may compile anew for each shape. Here a weight matrix
is laid out once, as panels of PANEL columns, and a row's result does not depend on the rows beside it.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from crfkit.kernels.jit.compile import kernel
from crfkit.kernels.jit.denormals import flush_denormals, restore_denormals
from crfkit.kernels.jit.pointers import allocate, at, release
from crfkit.kernels.jit.pool import run_shards
from crfkit.kernels.jit.vector import LANES, load, load_part, padded, store, store_part
from crfkit.kernels.neural.instructions import (
    PANEL,
    TILE_ROWS,
    multiply_tile,
    pair_across,
    pair_along,
    transpose_square,
)

Matrix = NDArray[np.float32]  # two axes, C-contiguous
BLOCK_WORDS = 65_536  # of the left operand at a time, so that they stay in the second-level cache


class Panels(NamedTuple):
    """A (depth, columns) matrix as a right operand, or its transpose as a left one."""

    data: Matrix  # (panels * padded(words), PANEL)
    words: int  # the number of words in a column
    columns: int
    bfloat16: bool

    @classmethod
    def of(cls, matrix: Matrix, bfloat16: bool, transposed: bool = False) -> "Panels":
        depth, columns = matrix.shape[::-1] if transposed else matrix.shape
        words = (depth + 1) // 2 if bfloat16 else depth
        data = aligned_empty(-(-columns // PANEL) * padded(words), PANEL)
        (_pack_transposed if transposed else _pack)(matrix, words, bfloat16, data)
        return cls(data, words, columns, bfloat16)


def aligned_empty(rows: int, columns: int) -> Matrix:
    block = np.empty(rows * columns + 16, np.float32)
    return np.ndarray((rows, columns), np.float32, block, _bytes_to_cache_line(block))


def as_words(matrix: Matrix, bfloat16: bool) -> Matrix:
    """The matrix as a left operand."""
    if not bfloat16:
        return matrix
    words = np.empty((len(matrix), (matrix.shape[1] + 1) // 2), np.float32)
    pair_rows(matrix, len(matrix), words)
    return words


def product(words: Matrix, right: Panels, threads: int = 1, add_to: Matrix | None = None) -> Matrix:
    """left @ right, for `as_words(left)`. Given `add_to`, the product is added to that matrix, which is returned."""
    return _product(words, False, len(words), right, threads, add_to)


def transposed_product(left: Panels, right: Panels, threads: int = 1) -> Matrix:
    """left.T @ right"""
    return _product(left.data, True, left.columns, right, threads, None)


def _product(left: Matrix, in_panels: bool, rows: int, right: Panels, threads: int, add_to: Matrix | None) -> Matrix:
    out = np.empty((rows, right.columns), np.float32) if add_to is None else add_to
    shard_rows = -(-rows // (threads * PANEL)) * PANEL

    def work(first: int) -> None:
        end = min(first + shard_rows, rows)
        multiply(left, in_panels, first, end, right.data, right.words, right.bfloat16, out, add_to is not None, False)

    run_shards(work, range(0, rows, shard_rows), threads)
    return out


@kernel
def _bytes_to_cache_line(block: NDArray[np.float32]) -> np.int64:
    """NumPy's own ways to an address take ten times as long."""
    return -np.int64(block.ctypes.data) % 64


@kernel
def pair_rows(source: Matrix, rows: int, target: Matrix) -> None:
    """Round rows to bfloat16, two numbers to a word."""
    columns = source.shape[1]
    words = target.shape[1]
    for row in range(rows):
        for column in range(0, columns, 2 * LANES):
            first = load_part(source, row * columns + column, columns - column, 0.0)
            second = load_part(source, row * columns + column + LANES, columns - column - LANES, 0.0)
            store_part(target, row * words + column // 2, words - column // 2, pair_along(first, second))


@kernel
def _pack(source: Matrix, words: int, bfloat16: bool, panels: Matrix) -> None:
    depth, columns = source.shape
    for word in range(words):
        row = 2 * word if bfloat16 else word
        for column in range(0, (columns + PANEL - 1) & -PANEL, LANES):
            values = load_part(source, row * columns + column, columns - column, 0.0)
            if bfloat16:
                count = columns - column if row + 1 < depth else 0
                values = pair_across(values, load_part(source, (row + 1) * columns + column, count, 0.0))
            store(panels, (column & -PANEL) * padded(words) + word * PANEL + column % PANEL, values)


@kernel
def _pack_transposed(source: Matrix, words: int, bfloat16: bool, panels: Matrix) -> None:
    columns, depth = source.shape
    for column in range(0, (columns + PANEL - 1) & -PANEL, LANES):
        for word in range(0, words, LANES):
            square = at(panels, (column & -PANEL) * padded(words) + word * PANEL + column % PANEL)
            start = 2 * word if bfloat16 else word
            for lane in range(LANES):
                place = (column + lane) * depth + start
                count = depth - start if column + lane < columns else 0
                values = load_part(source, place, count, 0.0)
                if bfloat16:
                    values = pair_along(values, load_part(source, place + LANES, count - LANES, 0.0))
                store(square, lane * PANEL, values)
            transpose_square(square)


@kernel
def multiply(
    left: Matrix,
    in_panels: bool,
    begin: int,
    end: int,
    panels: Matrix,
    words: int,
    bfloat16: bool,
    out: Matrix,
    add: bool,
    last_panel_first: bool,
) -> None:
    """Set rows `begin` to `end` of `out`, or add to them. The order of the panels does not change the result."""
    mode = flush_denormals()
    columns = out.shape[1]
    last_panel = (columns - 1) & -PANEL
    tile = allocate(np.float32, TILE_ROWS * PANEL)
    block = PANEL if in_panels else (BLOCK_WORDS // words // TILE_ROWS + 1) * TILE_ROWS
    row_step, word_step = (1, PANEL) if in_panels else (words, 1)
    for first in range(begin, end, block):
        start = first * (padded(words) if in_panels else words)
        size = min(block, end - first)
        for done in range(0, columns, PANEL):
            column = last_panel - done if last_panel_first else done
            panel = at(panels, column * padded(words))
            for row in range(0, size, TILE_ROWS):
                count = min(TILE_ROWS, size - row)
                multiply_tile(
                    count, at(left, start + row * row_step), row_step, word_step, panel, words, bfloat16, tile
                )
                for line in range(count):
                    place = (first + row + line) * columns + column
                    for lane in range(0, PANEL, LANES):
                        sums = load(tile, line * PANEL + lane)
                        if add:
                            sums += load_part(out, place + lane, columns - column - lane, 0.0)
                        store_part(out, place + lane, columns - column - lane, sums)
    release(tile)
    restore_denormals(mode)
