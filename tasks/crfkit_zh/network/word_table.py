"""The vector of each lexicon word: the paper's e^w."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from crfkit.neural import Linear, State
from crfkit_zh.settings import ZhSettings
from crfkit_zh.trie import Indices
from crfkit_zh.vectors import Vectors
from crfkit_zh.vectors.table import SCALE, quantise, standardise
from crfkit_zh.word_lists import Entry

# A word has three traits, each a row of one small table: its length, how common it is, and its tag.
_LENGTHS, _BANDS = 8, 12
_FIRST_TAG = _LENGTHS + _BANDS


class WordTable(nn.Module):
    """The sum of a word's pretrained vectors, its traits' vectors and, if training saw it often, a learned one.

    Only the last is tied to the training data, so all the lexicon's other words have a meaning too.
    """

    traits: Tensor  # (words, 3)
    rows: Tensor  # (words, tables + 1): in each pretrained table, then in the learned one; row 0 stands for none

    def __init__(self, settings: ZhSettings, state: State) -> None:
        super().__init__()
        self.tags: list[str] = state.values["tags"]
        self.tables = [f"table{index}" for index in range(state.arrays["rows"].shape[1] - 1)]
        # Large and fixed, so kept out of `state_dict()`, which training copies at each good epoch.
        for name, array in state.arrays.items():
            self.register_buffer(name, torch.tensor(array), persistent=False)
        width = sum(self.get_buffer(name).shape[1] for name in self.tables)
        self.size = width if width and not settings.project_words else settings.word_size
        self.projection = Linear(width, self.size, bias=False) if width and settings.project_words else nn.Identity()
        self.trait_vectors = None
        if settings.word_tags:
            self.trait_vectors = nn.Parameter(torch.randn(_FIRST_TAG + len(self.tags), self.size) * SCALE / 3)
        # The learned vectors. Saved models record this attribute's name.
        self.own = nn.Parameter(torch.zeros(int(self.rows[:, -1].max()) + 1, self.size))
        self.forget = 3 * settings.forget
        self._cache: tuple[Tensor, Tensor] | None = None  # a row for each word, and whether it is still unfilled

    @classmethod
    def build(
        cls, settings: ZhSettings, words: Sequence[str], entries: Sequence[Entry], sources: Sequence[Vectors]
    ) -> "WordTable":
        """The table of the words whose ids count from 1."""
        tags = sorted({"", *(entry.tag for entry in entries)})
        arrays: dict[str, NDArray[Any]] = {"traits": _traits(["", *words], [Entry(), *entries], tags)}
        arrays["rows"] = np.zeros((len(words) + 1, len(sources) + 1), np.int32)
        for index, source in enumerate(sources):
            used, arrays["rows"][:, index] = np.unique(np.append(-1, source.rows_of(words)), return_inverse=True)
            table = standardise(source.table[used[1:]], settings.vector_size)
            arrays[f"table{index}"] = np.pad(quantise(table) if settings.compact else table, ((1, 0), (0, 0)))
        return cls(settings, State({"tags": tags}, arrays))

    def state(self) -> State:
        return State({"tags": self.tags}, {name: array.cpu().numpy().copy() for name, array in self.named_buffers()})

    def learn(self, words: Indices) -> None:
        """Give these words vectors to learn, if they have none."""
        new = torch.from_numpy(words).to(self.rows.device)
        new = new[self.rows[new, -1] == 0]
        self.rows[new, -1] = torch.arange(len(self.own), len(self.own) + len(new)).to(self.rows)
        self.own = nn.Parameter(torch.cat([self.own.data, self.own.new_zeros(len(new), self.size)]))

    def share_vectors(self, words: Indices, stand_ins: Indices) -> None:
        """Give each stand-in its word's vectors."""
        self.rows[torch.tensor(stand_ins)] = self.rows[torch.tensor(words)]

    def describe(self, ids: Indices, words: Sequence[str], entries: Sequence[Entry]) -> None:
        """Set the traits of these words, making room for those that are new."""
        extra = max(int(ids.max()) + 1 - len(self.rows), 0)
        self.rows, self.traits = (functional.pad(array, (0, 0, 0, extra)) for array in (self.rows, self.traits))
        self.traits[torch.from_numpy(ids)] = torch.from_numpy(_traits(words, entries, self.tags)).to(self.traits)

    def train(self, mode: bool = True) -> "WordTable":
        self._cache = None  # crfkit calls `eval()` after any change to the weights
        return super().train(mode)

    def table_for(self, words: Tensor) -> tuple[Tensor, Tensor]:
        """A table that has these words, and each one's row in it. Tagging works a word's vector out only once."""
        if self.training or torch.is_grad_enabled():
            distinct, rows = torch.unique(words, return_inverse=True)
            return self(distinct), rows
        if self._cache is None:  # the system gives memory only to the rows that get filled
            size = len(self.rows)
            self._cache = self.own.new_empty(size, self.size), self.own.new_ones(size, dtype=torch.bool)
        table, unfilled = self._cache
        if (wanted := unfilled.index_select(0, words)).any():
            new = words[wanted].unique()
            table[new] = self(new).float()
            unfilled[new] = False  # only now, since other threads may be reading
        return table, words

    def forward(self, words: Tensor) -> Tensor:
        """(words, size)."""
        *pretrained, learned = self.rows.index_select(0, words).unbind(1)
        if self.training and self.forget:
            learned = learned * (torch.rand(learned.shape, device=learned.device) >= self.forget)
        vectors = functional.embedding(learned.long(), self.own, sparse=True)
        if pretrained:
            parts = [
                getattr(self, name).index_select(0, rows).float()
                for name, rows in zip(self.tables, pretrained, strict=True)
            ]
            vectors = vectors + self.projection(torch.cat(parts, 1))
        if self.trait_vectors is not None:
            traits = self.traits.index_select(0, words).long()
            vectors = vectors + functional.embedding(traits, self.trait_vectors).sum(1)
        return vectors


def _traits(words: Sequence[str], entries: Sequence[Entry], tags: Sequence[str]) -> NDArray[np.int16]:
    row_of_tag = {tag: row for row, tag in enumerate(tags, _FIRST_TAG)}
    lengths = np.minimum([len(word) for word in words], _LENGTHS - 1)
    bands = np.minimum(np.ceil(np.log1p([entry.frequency for entry in entries])), _BANDS - 1)
    tag_rows = [row_of_tag[entry.tag] for entry in entries]
    return np.stack([lengths, _LENGTHS + bands, tag_rows], axis=1).astype(np.int16)
