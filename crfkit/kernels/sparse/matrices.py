"""Sparse matrices by rows (CSR): the two operations that counting pairs of features and labels takes."""

import numpy as np
from numpy.typing import NDArray

from crfkit.kernels.jit.compile import inner, kernel
from crfkit.kernels.jit.pointers import Ints, allocate, at, release

# Each row's bounds, and each entry's column and value.
Matrix = tuple[NDArray[np.int64], NDArray[np.int32], NDArray[np.float32]]

_FEW = 16  # columns, which are sorted by insertion


@kernel
def transpose(matrix: Matrix, row_factors: NDArray[np.float32], out: Matrix) -> None:
    """out = the transpose of the matrix, whose rows are first multiplied by their factors. Its bounds must be zero."""
    bounds, columns, values = at(matrix[0], 0), at(matrix[1], 0), at(matrix[2], 0)
    out_bounds, out_columns, out_values = at(out[0], 0), at(out[1], 0), at(out[2], 0)
    for k in range(len(matrix[1])):
        out_bounds[columns[k]] += 1
    for column in range(1, len(out[0])):
        out_bounds[column] += out_bounds[column - 1]
    # Each bound is now its row's end, and comes down to its start as the row is filled from the back.
    for row in range(len(row_factors) - 1, -1, -1):
        for k in range(bounds[row], bounds[row + 1]):
            place = out_bounds[columns[k]] = out_bounds[columns[k]] - 1
            out_columns[place] = row
            out_values[place] = values[k] * row_factors[row]


@kernel
def multiply_add(left: Matrix, right: Matrix, addend: Matrix, width: int, out: Matrix) -> int:
    """out = left @ right + addend, with ascending columns. Zeros of `left` make no entry. Return how many there are."""
    left_bounds, left_columns, left_values = at(left[0], 0), at(left[1], 0), at(left[2], 0)
    right_bounds, right_columns, right_values = at(right[0], 0), at(right[1], 0), at(right[2], 0)
    addend_bounds, addend_columns, addend_values = at(addend[0], 0), at(addend[1], 0), at(addend[2], 0)
    sums = allocate(np.float64, width)
    last_rows = allocate(np.int32, width)  # for each column, the last row that had it
    for column in range(width):
        last_rows[column] = -1
    size = out[0][0] = 0
    for row in range(len(left[0]) - 1):
        columns = at(out[1], size)
        count = 0
        for k in range(addend_bounds[row], addend_bounds[row + 1]):
            column = columns[count] = addend_columns[k]
            last_rows[column] = row
            sums[column] = addend_values[k]
            count += 1
        for k in range(left_bounds[row], left_bounds[row + 1]):
            middle = left_columns[k]
            for n in range(right_bounds[middle], right_bounds[middle + (left_values[k] != 0)]):
                column = right_columns[n]
                if last_rows[column] != row:
                    last_rows[column] = row
                    sums[column] = 0
                    columns[count] = column
                    count += 1
                sums[column] += left_values[k] * right_values[n]
        _sort_columns(columns, count, last_rows, row)
        for k in range(count):
            at(out[2], size)[k] = sums[columns[k]]
        size += count
        at(out[0], row)[1] = size
    release(sums)
    release(last_rows)
    return size


@inner
def _sort_columns(columns: Ints, count: int, last_rows: Ints, row: int) -> None:
    if count > _FEW:
        column = 0
        for k in range(count):
            while last_rows[column] != row:
                column += 1
            columns[k] = column
            column += 1
        return
    for k in range(1, count):
        while k and columns[k - 1] > columns[k]:
            columns[k - 1], columns[k] = columns[k], columns[k - 1]
            k -= 1
