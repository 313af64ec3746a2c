"""A bidirectional LSTM over sentences that lie end to end: on our kernels for a CPU, and on torch's elsewhere."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from crfkit.kernels.jit.pool import run_shards
from crfkit.kernels.neural import lstm as neural_lstm
from crfkit.kernels.neural.matmul import Matrix, Panels, as_words, product, transposed_product
from crfkit.neural.inputs import Indices, ranges
from crfkit.neural.layers.linear import array_of, threads_for
from crfkit.neural.runtime import in_bfloat16


class BiLSTM(nn.Module):
    def __init__(self, input_size: int, hidden_size: int) -> None:
        super().__init__()
        self.directions: Any = nn.ModuleList(nn.LSTM(input_size, hidden_size) for _ in range(2))
        self._packed: dict[bool, list[_Weights]] = {}

    def train(self, mode: bool = True) -> "BiLSTM":
        self._packed = {}  # weights are laid out for tagging once, so they may change only before `eval()`
        return super().train(mode)

    def forward(self, vectors: Tensor, lengths: Indices) -> Tensor:
        """(tokens, 2 * hidden size)."""
        if not vectors.is_cpu:
            return self.padded_forward(vectors, lengths)
        paired = in_bfloat16.get()
        if self.training or torch.is_grad_enabled():
            return _Recurrence.apply(vectors, lengths, self._pack(paired), *self.parameters())
        if paired not in self._packed:
            self._packed[paired] = self._pack(paired)
        return torch.from_numpy(_Reading(array_of(vectors), lengths, self._packed[paired]).outputs)

    def padded_forward(self, vectors: Tensor, lengths: Indices) -> Tensor:
        """Each direction meets its padding last, so nothing needs packing."""
        steps, count = int(lengths.max()), len(lengths)
        position, sentence = ranges(np.zeros_like(lengths), lengths), np.repeat(np.arange(count), lengths)
        outputs = []
        for lstm, step in zip(self.directions, (position, lengths[sentence] - 1 - position), strict=True):
            places = torch.from_numpy(step * count + sentence).to(vectors.device)
            padded = vectors.new_zeros(steps * count, vectors.shape[1]).index_copy_(0, places, vectors)
            outputs.append(lstm(padded.view(steps, count, -1))[0].flatten(0, 1).index_select(0, places))
        return torch.cat(outputs, 1)

    def _pack(self, paired: bool) -> list["_Weights"]:
        return [
            _Weights(
                Panels.of(array_of(lstm.weight_ih_l0), paired, transposed=True),
                Panels.of(array_of(lstm.weight_hh_l0), paired, transposed=True),
                array_of(lstm.bias_ih_l0) + array_of(lstm.bias_hh_l0),
            )
            for lstm in self.directions
        ]


class _Weights(NamedTuple):
    inputs: Panels
    recurrent: Panels
    bias: Matrix


class _Reading:
    """Both directions' pass over a batch, with what its gradient needs. Side 0 reads forwards."""

    def __init__(self, vectors: Matrix, lengths: Indices, weights: Sequence[_Weights]) -> None:
        order, size = (-lengths).argsort(kind="stable"), len(weights[0].bias) // 4
        self.ends, self.lengths, self.paired = lengths.cumsum()[order], lengths[order], weights[0].inputs.paired
        self.outputs = np.empty((len(vectors), 2 * size), np.float32)
        self.threads = threads_for(vectors.size * 4 * size)
        read = partial(self._read, as_words(vectors, self.paired), weights)
        self.gates_and_cells = run_shards(read, (0, 1), self.threads)

    def _read(self, words: Matrix, weights: Sequence[_Weights], side: int) -> tuple[Matrix, Matrix]:
        inputs, recurrent, bias = weights[side]
        gates = product(words, inputs, self.threads // 2 or 1)
        size = len(bias) // 4
        cells, scratch = np.empty((len(words), size), np.float32), self._scratch(size, (size + 1) // 2, 4 * size)
        route = self.ends, self.lengths, 1 - 2 * side
        neural_lstm.forward(*route, recurrent.data, self.paired, bias, gates, cells, self.outputs, *scratch)
        return gates, cells

    def gradients(self, gradient: Matrix, vectors: Panels, weights: Sequence[Matrix], wanted: bool, side: int) -> Any:
        """Of the vectors if `wanted`, and of a side's four tensors. It overwrites the gates, so it can run once."""
        (gates, cells), paired, threads = self.gates_and_cells[side], self.paired, self.threads // 2 or 1
        inputs, recurrent = weights[4 * side : 4 * side + 2]
        route, bias = (self.ends, self.lengths, 1 - 2 * side), np.zeros(gates.shape[1], np.float32)
        scratch = self._scratch(*(cells.shape[1] * times for times in (1, 1, 4, 2)))
        neural_lstm.backward(*route, Panels.of(recurrent, paired).data, paired, gradient, gates, cells, bias, *scratch)
        sums = Panels.of(gates, paired)
        return [
            product(as_words(gates, paired), Panels.of(inputs, paired), threads) if wanted else None,
            transposed_product(sums, vectors, threads),
            transposed_product(sums, Panels.of(self._states_before(side, cells), paired), threads),
            bias,
            bias.copy(),
        ]

    def _scratch(self, *widths: int) -> list[Matrix]:
        return [np.zeros((len(self.lengths), width), np.float32) for width in widths]

    def _states_before(self, side: int, out: Matrix) -> Matrix:
        """What each step started from."""
        size = out.shape[1]
        if side:
            out[:-1], out[self.ends - 1] = self.outputs[1:, size:], 0
        else:
            out[1:], out[self.ends - self.lengths] = self.outputs[:-1, :size], 0
        return out


class _Recurrence(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, vectors: Tensor, lengths: Indices, packed: list[_Weights], *weights: Tensor) -> Tensor:
        context.save_for_backward(vectors, *weights)
        context.reading = _Reading(array_of(vectors), lengths, packed)
        return torch.from_numpy(context.reading.outputs)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        vectors, *weights = map(array_of, context.saved_tensors)
        reading, wanted = vars(context).pop("reading"), context.needs_input_grad[0]
        work = partial(reading.gradients, array_of(gradient), Panels.of(vectors, reading.paired), weights, wanted)
        ahead, behind = run_shards(work, (0, 1), reading.threads)
        of_vectors = torch.from_numpy(np.add(ahead[0], behind[0], out=ahead[0])) if wanted else None
        return of_vectors, None, None, *map(torch.from_numpy, ahead[1:] + behind[1:])
