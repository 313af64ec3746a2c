"""The Lattice-LSTM of Zhang and Yang (2018): the baseline of section 2.2 of the paper."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from crfkit.neural import Linear


class Words(NamedTuple):
    """Words of two or more characters. `first` and `last` count within the sentence, in reading order."""

    vectors: Tensor
    sentences: Tensor
    first: Tensor
    last: Tensor


class LatticeLSTM(nn.Module):
    def __init__(self, input_size: int, word_size: int, hidden_size: int) -> None:
        super().__init__()
        self.rightward, self.leftward = (Direction(input_size, word_size, hidden_size) for _ in range(2))

    def forward(self, inputs: Tensor, lengths: Sequence[int], vectors: Tensor, starts: Tensor, sizes: Tensor) -> Tensor:
        """(tokens, 2 * hidden). Word i has `vectors[i]`, and covers `sizes[i]` tokens from token `starts[i]`."""
        counts = torch.tensor(lengths, device=inputs.device)
        sentences = torch.repeat_interleave(counts)
        positions = torch.arange(len(inputs), device=inputs.device) - (counts.cumsum(0) - counts)[sentences]
        mirrored = counts[sentences] - 1 - positions
        ends = starts + sizes - 1
        outputs = []
        for direction, steps, first, last in (
            (self.rightward, positions, starts, ends),
            (self.leftward, mirrored, ends, starts),
        ):
            words = Words(vectors, sentences[first], steps[first], steps[last])
            padded = inputs.new_zeros(max(lengths), len(lengths), inputs.shape[1]).index_put((steps, sentences), inputs)
            outputs.append(direction(padded, words)[steps, sentences])
        return torch.cat(outputs, 1)


class Direction(nn.Module):
    """An LSTM in which each word carries a memory cell from its first character to its last.

    word cell:  c_w = f * c_first + i * tanh(g), with i, f and g from the word's vector and h_first
    link gate:  l_w = sigmoid(W [x_last; c_w])
    character:  c = the mean of the c_w that end here and the character's tanh(g), weighted by exp(l_w) and exp(i);
                where no word ends, the usual f * c_previous + i * tanh(g)
    """

    def __init__(self, input_size: int, word_size: int, hidden_size: int) -> None:
        super().__init__()
        self.hidden_size = hidden_size
        self.from_input = Linear(input_size, 5 * hidden_size)  # i, f, o, g and the link gate
        self.from_hidden = nn.Linear(hidden_size, 4 * hidden_size, bias=False)
        self.word_from_vector = Linear(word_size, 3 * hidden_size)
        self.word_from_hidden = nn.Linear(hidden_size, 3 * hidden_size, bias=False)
        self.link_from_cell = nn.Linear(hidden_size, hidden_size, bias=False)

    def forward(self, inputs: Tensor, words: Words) -> Tensor:
        """(steps, sentences, hidden) from padded inputs, (steps, sentences, size)."""
        order = torch.argsort(words.first * len(inputs) + words.last, stable=True)
        opening = torch.bincount(words.first, minlength=len(inputs)).tolist()
        vectors = self.word_from_vector(words.vectors[order]).split(opening)
        sentences, lasts = words.sentences[order].split(opening), words.last[order].split(opening)
        gates, links = self.from_input(inputs).split(4 * self.hidden_size, dim=2)
        hidden = cell = inputs.new_zeros(inputs.shape[1], self.hidden_size)
        waiting: dict[int, list[tuple[Tensor, Tensor]]] = defaultdict(list)  # cells and sentences, by last step
        outputs = []
        for step, (from_input, link) in enumerate(zip(gates.unbind(), links.unbind(), strict=True)):
            hidden, cell = self._character(from_input + self.from_hidden(hidden), cell, link, waiting.pop(step, []))
            outputs.append(hidden)
            if opening[step]:
                cells = self._word_cells(vectors[step], hidden[sentences[step]], cell[sentences[step]])
                steps, counts = (part.tolist() for part in lasts[step].unique_consecutive(return_counts=True))
                for last, *arrival in zip(steps, cells.split(counts), sentences[step].split(counts), strict=True):
                    waiting[last].append((arrival[0], arrival[1]))
        return torch.stack(outputs)

    def _word_cells(self, from_vector: Tensor, hidden: Tensor, cell: Tensor) -> Tensor:
        input_gate, forget_gate, candidate = (from_vector + self.word_from_hidden(hidden)).chunk(3, dim=1)
        return forget_gate.sigmoid() * cell + input_gate.sigmoid() * candidate.tanh()

    def _character(
        self, gates: Tensor, previous_cell: Tensor, link: Tensor, arrivals: list[tuple[Tensor, Tensor]]
    ) -> tuple[Tensor, Tensor]:
        input_gate, forget_gate, output_gate, candidate = gates.float().chunk(4, dim=1)
        input_gate = input_gate.sigmoid()
        candidate = candidate.tanh()
        cell = forget_gate.sigmoid() * previous_cell + input_gate * candidate
        if arrivals:
            cells, sentences = (torch.cat(part) for part in zip(*arrivals, strict=True))
            word_weights = (link[sentences] + self.link_from_cell(cells)).float().sigmoid().exp()
            character_weight = input_gate.exp()
            total = character_weight.index_add(0, sentences, word_weights)
            merged = (character_weight * candidate).index_add(0, sentences, word_weights * cells) / total
            cell = torch.where(total > character_weight, merged, cell)
        return output_gate.sigmoid() * cell.tanh(), cell
