"""One direction of an LSTM over sentences that lie end to end, with no padding.

Sentences come longest first, so those still running at a step are the first few. `stride` is 1 to read them forwards,
which fills the left half of the outputs, or -1. A row of gates is input, forget, candidate, output, as in torch.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from crfkit.kernels.jit.compile import inner, kernel
from crfkit.kernels.jit.denormals import flush_denormals, restore_denormals
from crfkit.kernels.jit.vector import LANES, exp, fma, load_part, minimum, splat, store_part
from crfkit.kernels.neural.matmul import Matrix, multiply, pair_rows

Indices = NDArray[np.int64]


@inner
def _sigmoid(x: Any) -> Any:
    return splat(1) / (splat(1) + exp(minimum(splat(0) - x, splat(80))))


@inner
def _tanh(x: Any) -> Any:
    return fma(splat(2), _sigmoid(x + x), splat(-1))


@inner
def _multiply_rows(left: Matrix, rows: int, scratch: Matrix, panels: Matrix, paired: bool, out: Matrix) -> None:
    if paired:
        pair_rows(left, rows, scratch)
        left = scratch
    multiply(left, np.bool_(False), np.int64(0), rows, panels, left.shape[1], paired, out)


@kernel
def forward(
    ends: Indices,
    lengths: Indices,
    stride: int,
    panels: Matrix,  # of the recurrent weights' transpose
    paired: bool,
    bias: NDArray[np.float32],
    gates: Matrix,  # (tokens, 4 * size): the input's share on entry, and the gates' values on return
    cells: Matrix,  # (tokens, size), set
    outputs: Matrix,  # (tokens, 2 * size)
    state: Matrix,  # this and the next two are zeros, with a row for each sentence: size wide,
    state_words: Matrix,  # half that, rounded up,
    recurrent: Matrix,  # and 4 * size
) -> None:
    size, running, mode = cells.shape[1], len(lengths), flush_denormals()
    half = 0 if stride > 0 else size
    for step in range(lengths[0]):
        while lengths[running - 1] <= step:
            running -= 1
        if step:
            _multiply_rows(state, running, state_words, panels, paired, recurrent)
        for sentence in range(running):
            token = ends[sentence] + (step - lengths[sentence] if stride > 0 else -1 - step)
            row = 4 * size * token
            for gate in range(4):
                for unit in range(gate * size, (gate + 1) * size, LANES):
                    count = (gate + 1) * size - unit
                    x = load_part(gates, row + unit, count, 0.0) + load_part(bias, unit, count, 0.0)
                    x += load_part(recurrent, 4 * size * sentence + unit, count, 0.0)
                    store_part(gates, row + unit, count, _tanh(x) if gate == 2 else _sigmoid(x))
            for unit in range(0, size, LANES):
                count, place = size - unit, row + unit
                before = load_part(cells, (token - stride) * size + unit, count if step else 0, 0.0)
                written = load_part(gates, place, count, 0.0) * load_part(gates, place + 2 * size, count, 0.0)
                cell = fma(load_part(gates, place + size, count, 0.0), before, written)
                output = load_part(gates, place + 3 * size, count, 0.0) * _tanh(cell)
                store_part(cells, token * size + unit, count, cell)
                store_part(outputs, 2 * size * token + half + unit, count, output)
                store_part(state, sentence * size + unit, count, output)
    restore_denormals(mode)


@kernel
def backward(
    ends: Indices,
    lengths: Indices,
    stride: int,
    panels: Matrix,  # of the recurrent weights
    paired: bool,
    output_gradient: Matrix,  # (tokens, 2 * size)
    gates: Matrix,  # the gates' values on entry, and the gradient of their sums on return
    cells: Matrix,
    bias_gradient: NDArray[np.float32],  # zero
    state_gradient: Matrix,  # this and the next three are zeros, with a row for each sentence: size wide,
    cell_gradient: Matrix,  # size,
    current: Matrix,  # 4 * size,
    current_words: Matrix,  # and half that
) -> None:
    size, running, one, mode = cells.shape[1], 0, splat(1), flush_denormals()
    half = 0 if stride > 0 else size
    for step in range(lengths[0] - 1, -1, -1):
        while running < len(lengths) and lengths[running] > step:
            running += 1
        for sentence in range(running):
            token = ends[sentence] + (step - lengths[sentence] if stride > 0 else -1 - step)
            row, own_row = 4 * size * token, 4 * size * sentence
            for unit in range(0, size, LANES):
                count, place, own = size - unit, token * size + unit, sentence * size + unit
                admit = load_part(gates, row + unit, count, 0.0)
                keep = load_part(gates, row + size + unit, count, 0.0)
                candidate = load_part(gates, row + 2 * size + unit, count, 0.0)
                emit = load_part(gates, row + 3 * size + unit, count, 0.0)
                before = load_part(cells, place - stride * size, count if step else 0, 0.0)
                squashed = _tanh(load_part(cells, place, count, 0.0))
                output = load_part(output_gradient, 2 * size * token + half + unit, count, 0.0)
                output += load_part(state_gradient, own, count, 0.0)
                cell = fma(output * emit, one - squashed * squashed, load_part(cell_gradient, own, count, 0.0))
                store_part(cell_gradient, own, count, cell * keep)
                store_part(current, own_row + unit, count, cell * candidate * admit * (one - admit))
                store_part(current, own_row + size + unit, count, cell * before * keep * (one - keep))
                store_part(current, own_row + 2 * size + unit, count, cell * admit * (one - candidate * candidate))
                store_part(current, own_row + 3 * size + unit, count, output * squashed * emit * (one - emit))
            for unit in range(0, 4 * size, LANES):
                count = 4 * size - unit
                gradient = load_part(current, own_row + unit, count, 0.0)
                store_part(gates, row + unit, count, gradient)
                store_part(bias_gradient, unit, count, load_part(bias_gradient, unit, count, 0.0) + gradient)
        if step:
            _multiply_rows(current, running, current_words, panels, paired, state_gradient)
    restore_denormals(mode)
