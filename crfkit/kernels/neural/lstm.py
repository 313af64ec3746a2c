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
def _multiply_rows(
    left: Matrix, rows: int, scratch: Matrix, panels: Matrix, bfloat16: bool, out: Matrix, step: int
) -> None:
    """Each step starts with the weights that the one before it ended with, since those are still in the cache."""
    if bfloat16:
        pair_rows(left, rows, scratch)
        left = scratch
    no = np.bool_(False)
    multiply(left, no, np.int64(0), rows, panels, left.shape[1], bfloat16, out, no, step % 2 == 0)


@kernel
def lstm_forward(
    ends: Indices,
    lengths: Indices,
    stride: int,
    panels: Matrix,  # of the recurrent weights' transpose
    bfloat16: bool,
    bias: NDArray[np.float32],
    gates: Matrix,  # a row for each token: the projected input on entry, and the gates' values on return
    first_gate: int,  # where this direction's 4 * size columns start
    cells: Matrix,  # (tokens, size), filled
    outputs: Matrix,  # (tokens, 2 * size), half filled
    state: Matrix,  # (sentences, size), zeros
    state_words: Matrix,  # (sentences, size / 2 rounded up), zeros
    recurrent: Matrix,  # (sentences, 4 * size), zeros
) -> None:
    """c = forget * c_before + input * candidate, and h = output * tanh(c)."""
    mode = flush_denormals()
    size = cells.shape[1]
    first_output = 0 if stride > 0 else size
    running = len(lengths)
    for step in range(lengths[0]):
        while lengths[running - 1] <= step:
            running -= 1
        if step:
            _multiply_rows(state, running, state_words, panels, bfloat16, recurrent, step)
        for sentence in range(running):
            token = ends[sentence] + (step - lengths[sentence] if stride > 0 else -1 - step)
            row = gates.shape[1] * token + first_gate
            for gate in range(4):
                for unit in range(gate * size, (gate + 1) * size, LANES):
                    count = (gate + 1) * size - unit
                    x = load_part(gates, row + unit, count, 0.0) + load_part(bias, unit, count, 0.0)
                    x += load_part(recurrent, 4 * size * sentence + unit, count, 0.0)
                    store_part(gates, row + unit, count, _tanh(x) if gate == 2 else _sigmoid(x))
            for unit in range(0, size, LANES):
                count = size - unit
                input_gate = load_part(gates, row + unit, count, 0.0)
                forget_gate = load_part(gates, row + size + unit, count, 0.0)
                candidate = load_part(gates, row + 2 * size + unit, count, 0.0)
                output_gate = load_part(gates, row + 3 * size + unit, count, 0.0)
                previous_cell = load_part(cells, (token - stride) * size + unit, count if step else 0, 0.0)
                cell = fma(forget_gate, previous_cell, input_gate * candidate)
                hidden = output_gate * _tanh(cell)
                store_part(cells, token * size + unit, count, cell)
                store_part(outputs, 2 * size * token + first_output + unit, count, hidden)
                store_part(state, sentence * size + unit, count, hidden)
    restore_denormals(mode)


@kernel
def lstm_backward(
    ends: Indices,
    lengths: Indices,
    stride: int,
    panels: Matrix,  # of the recurrent weights
    bfloat16: bool,
    output_gradient: Matrix,  # (tokens, 2 * size)
    gates: Matrix,  # (tokens, 4 * size): the gates' values on entry, and their pre-activations' gradient on return
    cells: Matrix,
    bias_gradient: NDArray[np.float32],  # zeros
    state_gradient: Matrix,  # (sentences, size), zeros
    cell_gradient: Matrix,  # (sentences, size), zeros
    gate_gradient: Matrix,  # (sentences, 4 * size), zeros
    gate_words: Matrix,  # (sentences, 2 * size), zeros
) -> None:
    """Backpropagation through time. `d_x` is the gradient of x."""
    mode = flush_denormals()
    size = cells.shape[1]
    first_output = 0 if stride > 0 else size
    one = splat(1)
    running = 0
    for step in range(lengths[0] - 1, -1, -1):
        while running < len(lengths) and lengths[running] > step:
            running += 1
        for sentence in range(running):
            token = ends[sentence] + (step - lengths[sentence] if stride > 0 else -1 - step)
            row = 4 * size * token
            sentence_row = 4 * size * sentence
            for unit in range(0, size, LANES):
                count = size - unit
                input_gate = load_part(gates, row + unit, count, 0.0)
                forget_gate = load_part(gates, row + size + unit, count, 0.0)
                candidate = load_part(gates, row + 2 * size + unit, count, 0.0)
                output_gate = load_part(gates, row + 3 * size + unit, count, 0.0)
                previous_cell = load_part(cells, (token - stride) * size + unit, count if step else 0, 0.0)
                tanh_cell = _tanh(load_part(cells, token * size + unit, count, 0.0))

                carried = sentence * size + unit
                d_hidden = load_part(output_gradient, 2 * size * token + first_output + unit, count, 0.0)
                d_hidden += load_part(state_gradient, carried, count, 0.0)
                d_cell = load_part(cell_gradient, carried, count, 0.0)
                d_cell = fma(d_hidden * output_gate, one - tanh_cell * tanh_cell, d_cell)
                store_part(cell_gradient, carried, count, d_cell * forget_gate)

                d_input = d_cell * candidate * input_gate * (one - input_gate)
                d_forget = d_cell * previous_cell * forget_gate * (one - forget_gate)
                d_candidate = d_cell * input_gate * (one - candidate * candidate)
                d_output = d_hidden * tanh_cell * output_gate * (one - output_gate)
                store_part(gate_gradient, sentence_row + unit, count, d_input)
                store_part(gate_gradient, sentence_row + size + unit, count, d_forget)
                store_part(gate_gradient, sentence_row + 2 * size + unit, count, d_candidate)
                store_part(gate_gradient, sentence_row + 3 * size + unit, count, d_output)
            for unit in range(0, 4 * size, LANES):
                count = 4 * size - unit
                gradient = load_part(gate_gradient, sentence_row + unit, count, 0.0)
                store_part(gates, row + unit, count, gradient)
                store_part(bias_gradient, unit, count, load_part(bias_gradient, unit, count, 0.0) + gradient)
        if step:
            _multiply_rows(gate_gradient, running, gate_words, panels, bfloat16, state_gradient, step)
    restore_denormals(mode)
