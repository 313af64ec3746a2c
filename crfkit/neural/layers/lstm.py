"""A bidirectional LSTM over sentences that lie end to end, on crfkit's CPU kernels or on torch's."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from crfkit.kernels.jit.pool import run_shards
from crfkit.kernels.neural.lstm import lstm_backward, lstm_forward
from crfkit.kernels.neural.matmul import Matrix, Panels, as_words, product, transposed_product
from crfkit.neural.batches import under_budget
from crfkit.neural.layers.linear import Projection, array_of, threads_for
from crfkit.neural.ragged import Indices, bounds_of, ranges
from crfkit.neural.runtime import can_use_layer_kernels, in_bfloat16, to_device

DIRECTIONS = (0, 1)  # left to right, right to left
CPU_PADDING = 256  # one more call of torch's LSTM costs about as much as this many padded tokens


class BiLSTM(nn.Module):
    def __init__(self, input_size: int, hidden_size: int) -> None:
        super().__init__()
        self.directions: Any = nn.ModuleList(nn.LSTM(input_size, hidden_size) for _ in DIRECTIONS)
        self._for_tagging: dict[bool, _TaggingWeights] = {}  # by whether they hold bfloat16

    def train(self, mode: bool = True) -> "BiLSTM":
        self._for_tagging = {}  # weights are laid out for tagging once, so they may change only before `eval()`
        return super().train(mode)

    def forward(self, vectors: Tensor, lengths: Indices) -> Tensor:
        """(tokens, 2 * hidden size)."""
        if not can_use_layer_kernels(vectors):
            return self.torch_forward(vectors, lengths)
        if self.training or torch.is_grad_enabled():
            return _Recurrence.apply(vectors, lengths, in_bfloat16.get(), *self.parameters())
        return self.forward_projected(self.projection()(vectors), lengths)

    def projection(self) -> Projection:
        """The input matrices of both directions, for tagging."""
        return self._tagging_weights().projection

    def forward_projected(self, gates: Tensor, lengths: Indices) -> Tensor:
        """As `forward` without gradients, from the projected vectors, which it overwrites."""
        recurrent = self._tagging_weights().recurrent
        batch = _Batch(lengths, recurrent[0].size)
        sums = gates.numpy()

        def read(direction: int) -> None:
            batch.forward(direction, recurrent[direction], sums, direction * 4 * batch.size)

        run_shards(read, DIRECTIONS, threads_for(sums.size * batch.size))
        return torch.from_numpy(batch.outputs)

    def torch_forward(self, vectors: Tensor, lengths: Indices) -> Tensor:
        """The same on torch's LSTM. A CPU pays for padding, so there it takes sentences of like length together."""
        if not vectors.is_cpu or len(lengths) * lengths.max() - len(vectors) <= CPU_PADDING:
            return self._padded_forward(vectors, lengths)
        starts = bounds_of(lengths)[:-1]
        groups = under_budget(np.arange(len(lengths)), lengths, len(vectors) + CPU_PADDING, CPU_PADDING)
        rows = [torch.from_numpy(ranges(starts[group], lengths[group])) for group in groups]
        outputs = map(self._padded_forward, (vectors.index_select(0, part) for part in rows), map(lengths.take, groups))
        return torch.cat(list(outputs)).index_select(0, torch.cat(rows).argsort())

    def _padded_forward(self, vectors: Tensor, lengths: Indices) -> Tensor:
        """Each direction meets its padding last, so nothing needs packing."""
        steps = int(lengths.max())
        sentence = np.repeat(np.arange(len(lengths)), lengths)
        position = ranges(np.zeros_like(lengths), lengths)
        outputs = []
        # Autocast runs cuDNN's LSTM in float16 whatever type was asked for, and training scales no loss.
        with torch.autocast(vectors.device.type, enabled=False):
            vectors = vectors.float()
            for lstm, step in zip(self.directions, (position, lengths[sentence] - 1 - position), strict=True):
                places = to_device(step * len(lengths) + sentence, vectors.device)
                padded = vectors.new_zeros(steps * len(lengths), vectors.shape[1]).index_copy_(0, places, vectors)
                states, _ = lstm(padded.view(steps, len(lengths), -1))
                outputs.append(states.flatten(0, 1).index_select(0, places))
        return torch.cat(outputs, 1)

    def _tagging_weights(self) -> "_TaggingWeights":
        bfloat16 = in_bfloat16.get()
        if bfloat16 not in self._for_tagging:
            weights = _by_direction(list(self.parameters()))
            projection = Projection(np.concatenate([direction.inputs for direction in weights]), bfloat16)
            recurrent = [_RecurrentWeights.of(direction, bfloat16) for direction in weights]
            self._for_tagging[bfloat16] = _TaggingWeights(projection, recurrent)
        return self._for_tagging[bfloat16]


class _DirectionWeights(NamedTuple):
    """In the order of `nn.LSTM.parameters()`."""

    inputs: Matrix
    recurrent: Matrix
    input_bias: Matrix
    recurrent_bias: Matrix


class _RecurrentWeights(NamedTuple):
    panels: Panels
    bias: Matrix
    size: int

    @classmethod
    def of(cls, weights: _DirectionWeights, bfloat16: bool) -> "_RecurrentWeights":
        panels = Panels.of(weights.recurrent, bfloat16, transposed=True)
        return cls(panels, weights.input_bias + weights.recurrent_bias, weights.recurrent.shape[1])


class _TaggingWeights(NamedTuple):
    projection: Projection
    recurrent: list[_RecurrentWeights]


def _by_direction(parameters: Sequence[Tensor]) -> list[_DirectionWeights]:
    return [_DirectionWeights(*map(array_of, half)) for half in (parameters[:4], parameters[4:])]


class _Batch:
    """Sentences in the order that the kernels want, longest first, and the outputs of both directions."""

    def __init__(self, lengths: Indices, size: int) -> None:
        self.size = size
        self.lengths = lengths
        self.ends = np.add.accumulate(lengths)
        self.outputs = np.empty((self.ends[-1], 2 * size), np.float32)
        if len(lengths) > 1:
            order = (-lengths).argsort(kind="stable")
            self.lengths = lengths[order]
            self.ends = self.ends[order]

    def forward(self, direction: int, weights: _RecurrentWeights, gates: Matrix, first_gate: int = 0) -> Matrix:
        """Fill this direction's half of the outputs, and return its cell states."""
        cells = np.empty((len(gates), self.size), np.float32)
        scratch = self._scratch(self.size, (self.size + 1) // 2, 4 * self.size)
        recurrent = weights.panels.data, weights.panels.bfloat16, weights.bias
        lstm_forward(*self._order(direction), *recurrent, gates, first_gate, cells, self.outputs, *scratch)
        return cells

    def backward(self, direction: int, recurrent: Panels, gradient: Matrix, gates: Matrix, cells: Matrix) -> Matrix:
        """Overwrite the gates with their gradient, and return that of the bias."""
        bias = np.zeros(4 * self.size, np.float32)
        scratch = self._scratch(self.size, self.size, 4 * self.size, 2 * self.size)
        lstm_backward(
            *self._order(direction), recurrent.data, recurrent.bfloat16, gradient, gates, cells, bias, *scratch
        )
        return bias

    def previous_states(self, direction: int, out: Matrix) -> Matrix:
        """The hidden state from which each step started."""
        if direction:
            out[:-1] = self.outputs[1:, self.size :]
            out[self.ends - 1] = 0
        else:
            out[1:] = self.outputs[:-1, : self.size]
            out[self.ends - self.lengths] = 0
        return out

    def _order(self, direction: int) -> tuple[Indices, Indices, int]:
        return self.ends, self.lengths, -1 if direction else 1

    def _scratch(self, *widths: int) -> list[Matrix]:
        return [np.zeros((len(self.lengths), width), np.float32) for width in widths]


class _Recurrence(torch.autograd.Function):
    """The backward pass overwrites what the forward pass kept, so it can run only once."""

    @staticmethod
    def forward(context: Any, vectors: Tensor, lengths: Indices, bfloat16: bool, *parameters: Tensor) -> Tensor:
        weights = _by_direction(parameters)
        batch = _Batch(lengths, weights[0].recurrent.shape[1])
        words = as_words(array_of(vectors), bfloat16)
        threads = threads_for(vectors.numel() * 4 * batch.size)

        def read(direction: int) -> tuple[Matrix, Matrix]:
            gates = product(words, Panels.of(weights[direction].inputs, bfloat16, transposed=True), threads // 2 or 1)
            return gates, batch.forward(direction, _RecurrentWeights.of(weights[direction], bfloat16), gates)

        context.save_for_backward(vectors, *parameters)
        context.activations = batch, run_shards(read, DIRECTIONS, threads)
        context.bfloat16 = bfloat16
        context.threads = threads
        return torch.from_numpy(batch.outputs)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        vectors, *parameters = context.saved_tensors
        batch, gates_and_cells = vars(context).pop("activations")
        wants_vectors = context.needs_input_grad[0]
        pack = partial(Panels.of, bfloat16=context.bfloat16)
        weights = _by_direction(parameters)
        packed_vectors = pack(array_of(vectors))
        output_gradient = array_of(gradient)
        threads = context.threads // 2 or 1

        def differentiate(direction: int) -> tuple[Any, _DirectionWeights]:
            gates, cells = gates_and_cells[direction]
            bias = batch.backward(direction, pack(weights[direction].recurrent), output_gradient, gates, cells)
            packed_gates = pack(gates)
            inputs = transposed_product(packed_gates, packed_vectors, threads)
            recurrent = transposed_product(packed_gates, pack(batch.previous_states(direction, cells)), threads)
            vector_gradient = None
            if wants_vectors:
                vector_gradient = product(as_words(gates, context.bfloat16), pack(weights[direction].inputs), threads)
            return vector_gradient, _DirectionWeights(inputs, recurrent, bias, bias.copy())

        (first, rightward), (second, leftward) = run_shards(differentiate, DIRECTIONS, context.threads)
        vector_gradient = torch.from_numpy(np.add(first, second, out=first)) if wants_vectors else None
        return vector_gradient, None, None, *map(torch.from_numpy, rightward + leftward)
