"""The sequence layers. Each takes (tokens, width) and the sentences' lengths, and gives (tokens, size)."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from crfkit.neural.batches import Windows, padding_mask
from crfkit.neural.layers.dropout import dropout
from crfkit.neural.layers.linear import Linear, Projection
from crfkit.neural.layers.lstm import BiLSTM
from crfkit.neural.ragged import Indices, bounds_of
from crfkit.neural.runtime import to_device
from crfkit.neural.settings import NeuralSettings

ATTENTION_WINDOW = 512
ATTENTION_MARGIN = 64
FARTHEST_OFFSET = 8  # tokens farther apart than this share one attention bias


@dataclass(frozen=True)
class Architecture:
    """The settings that decide which weights a network has. A saved model keeps its own."""

    sequence_layer: str
    hidden_size: int
    layers: int
    heads: int
    label_pairs: bool

    @classmethod
    def of(cls, settings: NeuralSettings) -> "Architecture":
        layers = settings.layers or (1 if settings.sequence_layer == "bilstm" else 4)
        return cls(settings.sequence_layer, settings.hidden_size, layers, settings.heads, settings.label_pairs)


class SequenceLayer(nn.Module):
    """Leaves the vectors as they are."""

    def __init__(self, width: int, architecture: Architecture, rate: float) -> None:
        super().__init__()
        self.size = width
        self.rate = rate  # of dropout

    def forward(self, vectors: Tensor, lengths: Indices) -> Tensor:
        return vectors

    def terms(self) -> dict[str, slice]:
        """The parts of the output that `explain` shows apart."""
        return {"network": slice(None)}

    def drop(self, vectors: Tensor) -> Tensor:
        return dropout(vectors, self.rate, self.training)


class Recurrent(SequenceLayer):
    def __init__(self, width: int, architecture: Architecture, rate: float) -> None:
        super().__init__(2 * architecture.hidden_size, architecture, rate)
        self.stack: Any = nn.ModuleList(
            BiLSTM(self.size if depth else width, architecture.hidden_size) for depth in range(architecture.layers)
        )

    def forward(self, vectors: Tensor, lengths: Indices) -> Tensor:
        for depth, lstm in enumerate(self.stack):
            vectors = lstm(self.drop(vectors) if depth else vectors, lengths)
        return vectors

    def projection(self) -> Projection:
        return next(iter(self.stack)).projection()  # indexing a ModuleList is slow

    def forward_projected(self, gates: Tensor, lengths: Indices) -> Tensor:
        """As `forward` in tagging, from vectors that went through `projection()`."""
        first, *others = self.stack
        vectors = first.forward_projected(gates, lengths)
        for lstm in others:
            vectors = lstm(vectors, lengths)
        return vectors

    def terms(self) -> dict[str, slice]:
        return {"left-to-right LSTM": slice(self.size // 2), "right-to-left LSTM": slice(self.size // 2, None)}


class Convolutional(SequenceLayer):
    """A convolution of width 1, then residual ones of width 3."""

    def __init__(self, width: int, architecture: Architecture, rate: float) -> None:
        super().__init__(architecture.hidden_size, architecture, rate)
        self.entry = Linear(width, self.size)
        self.stack = nn.ModuleList(Linear(3 * self.size, self.size) for _ in range(architecture.layers - 1))

    def forward(self, vectors: Tensor, lengths: Indices) -> Tensor:
        hidden = torch.relu(self.entry(vectors))
        has_previous = hidden.new_ones(len(hidden), 1)
        has_previous.index_fill_(0, to_device(bounds_of(lengths)[:-1], hidden.device), 0)
        for convolution in self.stack:
            here = self.drop(hidden)
            around = torch.cat([here.roll(1, 0) * has_previous, here, (here * has_previous).roll(-1, 0)], 1)
            hidden = hidden + torch.relu(convolution(around))
        return hidden


class Transformer(SequenceLayer):
    """Pre-norm blocks over sinusoidal positions. Attention is quadratic, so long sentences go in windows."""

    def __init__(self, width: int, architecture: Architecture, rate: float) -> None:
        super().__init__(architecture.hidden_size, architecture, rate)
        self.entry = Linear(width, self.size)
        self.norm = nn.LayerNorm(self.size)
        self.stack = nn.ModuleList(_Block(self.size, architecture.heads, rate) for _ in range(architecture.layers))
        self.positions: Tensor
        self.register_buffer("positions", _sinusoids(ATTENTION_WINDOW, self.size), persistent=False)

    def forward(self, vectors: Tensor, lengths: Indices) -> Tensor:
        windows = Windows.cut(lengths, ATTENTION_WINDOW, ATTENTION_MARGIN)
        present = padding_mask(windows.lengths)
        arrays = windows.rows, windows.kept, present.nonzero()[1].copy(), present, np.flatnonzero(present)
        rows, kept, positions, mask, places = (to_device(array, vectors.device) for array in arrays)
        hidden = self.entry(vectors).index_select(0, rows) + self.positions[positions]
        for block in self.stack:
            hidden = block(hidden, mask, places)
        return self.norm(hidden.index_select(0, kept))


class _Block(nn.Module):
    def __init__(self, size: int, heads: int, rate: float) -> None:
        super().__init__()
        self.heads = heads
        self.rate = rate
        self.project = nn.Sequential(nn.LayerNorm(size), Linear(size, 3 * size))
        self.merge = Linear(size, size)
        self.feed = nn.Sequential(nn.LayerNorm(size), Linear(size, 2 * size), nn.ReLU(), Linear(2 * size, size))
        # A small corpus cannot teach attention where a token's neighbours are, so each head starts out near one.
        centres = torch.tensor([(head // 2 + 1) * (-1) ** head for head in range(heads)])
        self.offsets = nn.Parameter(-(torch.arange(-FARTHEST_OFFSET, FARTHEST_OFFSET + 1.0) - centres[:, None]).abs())

    def forward(self, hidden: Tensor, mask: Tensor, places: Tensor) -> Tensor:
        hidden = hidden + dropout(self._attend(hidden, mask, places), self.rate, self.training)
        return hidden + dropout(self.feed(hidden), self.rate, self.training)

    def _attend(self, hidden: Tensor, mask: Tensor, places: Tensor) -> Tensor:
        flat = self.project(hidden)
        padded = flat.new_zeros(mask.numel(), flat.shape[1]).index_copy_(0, places, flat)
        query, key, value = padded.view(*mask.shape, 3, self.heads, -1).permute(2, 0, 3, 1, 4)
        steps = torch.arange(mask.shape[1], device=mask.device)
        offset = (steps - steps[:, None]).clamp(-FARTHEST_OFFSET, FARTHEST_OFFSET) + FARTHEST_OFFSET
        bias = self.offsets.index_select(1, offset.flatten()).view(-1, *offset.shape)
        bias = torch.where(mask[:, None, None, :], bias, -torch.inf).to(query.dtype)
        attended = functional.scaled_dot_product_attention(query, key, value, bias)
        return self.merge(attended.transpose(1, 2).reshape(mask.numel(), -1).index_select(0, places))


def _sinusoids(length: int, size: int) -> Tensor:
    angles = np.arange(length)[:, None] / 10_000 ** (np.arange(size) // 2 * 2 / size)
    return torch.tensor(np.where(np.arange(size) % 2, np.cos(angles), np.sin(angles)), dtype=torch.float32)


SEQUENCE_LAYERS = {"bilstm": Recurrent, "cnn": Convolutional, "transformer": Transformer, "none": SequenceLayer}
