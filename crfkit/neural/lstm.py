"""A bidirectional LSTM over sentences that lie end to end: on our kernels for a CPU, and on torch's elsewhere."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from crfkit.kernels import neural_lstm
from crfkit.kernels.neural_products import Matrix, Panels, as_words, product, transposed_product
from crfkit.kernels.pool import run_shards
from crfkit.neural.inputs import Indices, ranges
from crfkit.neural.linear import array_of, is_paired, threads_for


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
        paired = is_paired()
        if self.training or torch.is_grad_enabled():
            return _Recurrence.apply(vectors, lengths, self._pack(paired), *self.parameters())
        if paired not in self._packed:
            self._packed[paired] = self._pack(paired)
        return _side_by_side(_read(array_of(vectors), lengths, self._packed[paired]))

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
    """One direction's pass over a batch, with what its gradient needs."""

    def __init__(self, words: Matrix, lengths: Indices, threads: int, stride: int, weights: _Weights) -> None:
        order = np.argsort(-lengths, kind="stable")
        firsts = (np.cumsum(lengths) - (lengths if stride > 0 else 1))[order]
        self.route, self.paired = (firsts, lengths[order], stride), weights.inputs.paired
        self.gates, self.threads = product(words, weights.inputs, threads), threads
        size = self.gates.shape[1] // 4
        self.cells, self.outputs = np.empty((2, len(words), size), np.float32)
        state, recurrent = self._zeros(size), self._zeros(4 * size)
        buffers = self.gates, self.cells, self.outputs, state, as_words(state, self.paired), recurrent
        neural_lstm.forward(*self.route, weights.recurrent.data, self.paired, weights.bias, *buffers)

    def gradients(self, gradient: Matrix, vectors: Panels, weights: Sequence[Tensor], of_vectors: bool) -> list[Any]:
        """Of the vectors, and of torch's four tensors of weights. It overwrites the gates, so it runs once."""
        gates, paired, size = self.gates, self.paired, self.cells.shape[1]
        del self.gates
        recurrent, bias = Panels.of(array_of(weights[1]), paired), np.zeros(4 * size, np.float32)
        current = self._zeros(4 * size)
        buffers = self._zeros(size), self._zeros(size), current, as_words(current, paired)
        neural_lstm.backward(*self.route, recurrent.data, paired, gradient, gates, self.cells, bias, *buffers)
        firsts, _, stride = self.route
        states = np.roll(self.outputs, stride, 0)  # what each step started from
        states[firsts] = 0
        sums = Panels.of(gates, paired)
        return [
            product(as_words(gates, paired), Panels.of(array_of(weights[0]), paired), self.threads)
            if of_vectors
            else None,
            transposed_product(sums, vectors, self.threads),
            transposed_product(sums, Panels.of(states, paired), self.threads),
            bias,
            bias.copy(),
        ]

    def _zeros(self, width: int) -> Matrix:
        return np.zeros((len(self.route[0]), width), np.float32)


def _read(vectors: Matrix, lengths: Indices, weights: Sequence[_Weights]) -> list[_Reading]:
    words = as_words(vectors, weights[0].inputs.paired)
    threads = threads_for(vectors.size * weights[0].inputs.columns)
    directions = (1, weights[0]), (-1, weights[1])
    return run_shards(lambda own: _Reading(words, lengths, max(threads // 2, 1), *own), directions, threads)


def _side_by_side(readings: Sequence[_Reading]) -> Tensor:
    return torch.from_numpy(np.concatenate([reading.outputs for reading in readings], 1))


class _Recurrence(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, vectors: Tensor, lengths: Indices, packed: list[_Weights], *weights: Tensor) -> Tensor:
        context.save_for_backward(vectors, *weights)
        context.readings = _read(array_of(vectors), lengths, packed)
        return _side_by_side(context.readings)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        vectors, *weights = context.saved_tensors
        panels, needed = Panels.of(array_of(vectors), context.readings[0].paired), context.needs_input_grad[0]

        def work(side: int) -> list[Any]:
            own = array_of(gradient.chunk(2, 1)[side])
            return context.readings[side].gradients(own, panels, weights[4 * side : 4 * side + 4], needed)

        ahead, behind = run_shards(work, (0, 1), threads_for(vectors.numel() * len(weights[0])))
        of_vectors = torch.from_numpy(np.add(ahead[0], behind[0], out=ahead[0])) if needed else None
        return of_vectors, None, None, *map(torch.from_numpy, ahead[1:] + behind[1:])
