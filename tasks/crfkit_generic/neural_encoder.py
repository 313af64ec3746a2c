"""generic_neural's token vectors: the word's, its spelling's or a pretrained model's, and those of other columns."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from crfkit import CrfkitError, Sentence
from crfkit.neural import Bags, Encoder, HuggingFaceEncoder, Inputs, Linear, Lookup, State
from crfkit_generic.neural_settings import GenericSettings

LETTER_SIZE = 32
COLUMN_SIZE = 32
EDGE_LETTERS = 12  # of a longer word, only this many at each end are read
FIXED = ("word_size", "char_size", "use_column", "pretrained")  # the settings that shape the weights


class GenericEncoder(Encoder):
    def __init__(self, settings: GenericSettings) -> None:
        super().__init__()
        self.settings = settings
        self.columns = tuple(settings.use_column)
        self.lookups: Any = nn.ModuleDict()
        self.sizes = {f"column{number}": COLUMN_SIZE for number in range(len(settings.use_column))}
        self.pretrained = None
        if settings.pretrained:
            self.pretrained = HuggingFaceEncoder(
                settings.pretrained,
                tune_layers=settings.tune_layers,
                layers=settings.average_layers,
                rate=settings.tune_rate,
                bfloat16=settings.bfloat16,
            )
            return
        if settings.word_size:
            self.sizes["words"] = settings.word_size
        if settings.char_size:
            self.sizes["letters"] = LETTER_SIZE
            self.spelling = Linear(3 * LETTER_SIZE, settings.char_size)

    def fit(self, train: Sequence[Sentence], dev: Sequence[Sentence]) -> None:
        for name, size in self.sizes.items():
            self.lookups[name] = Lookup((), size, forget=self.settings.forget if name == "words" else 0.0)
        self.extend(train, dev)
        if self.pretrained:
            self.pretrained.fit(train, dev)
        self._set_size()

    def extend(self, train: Sequence[Sentence], dev: Sequence[Sentence]) -> None:
        """What was seen once stays unknown, which teaches the network what the unknown is like."""
        for name, lookup in self.lookups.items():
            counts = Counter(self._keys(name, train))
            keys = [key for key, count in counts.items() if count > 1]
            lookup.extend(keys, (0.5 * torch.randn(len(keys), lookup.size)).numpy())

    def state(self) -> State:
        state = State({"fixed": self._fixed()})
        for name, lookup in self.lookups.items():
            state.put(name, lookup.state())
        return state.put("pretrained", self.pretrained.state()) if self.pretrained else state

    def load(self, state: State) -> None:
        for name, value in state.values["fixed"].items():
            if self._fixed()[name] != value:
                raise CrfkitError(f"the model has {name} = {value!r}, which cannot change; give that value")
        self.lookups.update({name: Lookup.from_state(state.part(name)) for name in self.sizes})
        if self.pretrained:
            self.pretrained.load(state.part("pretrained"))
        self._set_size()

    def prepare(self, sentences: Sequence[Sentence]) -> Inputs:
        inputs = {name: lookup.ids(self._keys(name, sentences)) for name, lookup in self.lookups.items()}
        if "letters" in inputs:
            inputs["letters"] = _trigrams(
                inputs["letters"], [len(_with_boundaries(token)) for token in _tokens(sentences)]
            )
        if self.pretrained:
            inputs["pretrained"] = self.pretrained.prepare(sentences)
        return inputs

    def forward(self, inputs: Inputs, lengths: Sequence[int]) -> Tensor:
        parts = [
            self._spell(inputs[name]) if name == "letters" else lookup(inputs[name])
            for name, lookup in self.lookups.items()
        ]
        if self.pretrained:
            parts.append(self.pretrained(inputs["pretrained"], lengths))
        return torch.cat(parts, 1)

    def _spell(self, trigrams: Bags) -> Tensor:
        """A convolution over a word's letters, and max pooling over the word."""
        activations = self.spelling(self.lookups["letters"](trigrams.ids).flatten(1)).float()
        rows = torch.arange(len(activations), device=activations.device)
        return functional.embedding_bag(rows, activations, trigrams.bounds, mode="max", include_last_offset=True)

    def _keys(self, name: str, sentences: Sequence[Sentence]) -> Iterable[str]:
        if name == "words":
            return (re.sub(r"\d", "0", token.lower()) for token in _tokens(sentences))
        if name == "letters":
            return "".join(map(_with_boundaries, _tokens(sentences)))
        column = self.settings.use_column[int(name.removeprefix("column"))]
        return chain.from_iterable(_column(sentence, column) for sentence in sentences)

    def _set_size(self) -> None:
        self.size = sum(self.settings.char_size if name == "letters" else size for name, size in self.sizes.items())
        self.size += self.pretrained.size if self.pretrained else 0

    def _fixed(self) -> dict[str, Any]:
        return {name: getattr(self.settings, name) for name in FIXED} | {"use_column": list(self.settings.use_column)}


def _tokens(sentences: Sequence[Sentence]) -> Iterator[str]:
    return chain.from_iterable(sentence.tokens for sentence in sentences)


def _with_boundaries(token: str) -> str:
    """The token between a start and an end mark, so that filters can tell prefixes and suffixes."""
    letters = token if len(token) <= 2 * EDGE_LETTERS else token[:EDGE_LETTERS] + token[-EDGE_LETTERS:]
    return f"\x02{letters or ' '}\x03"


def _trigrams(letters: np.ndarray, sizes: list[int]) -> Bags:
    """For each word, a bag of its letters, each with its two neighbours."""
    bounds = np.cumsum([0, *(size - 2 for size in sizes)])
    firsts = np.arange(bounds[-1]) + 2 * np.repeat(np.arange(len(sizes)), np.diff(bounds))
    return Bags(bounds, letters[firsts[:, None] + np.arange(3)])


def _column(sentence: Sentence, name: str) -> Sequence[str]:
    if name not in sentence.columns:
        present = ", ".join(sentence.columns) or "none"
        raise sentence.error(f"the model reads the column {name!r}, but this input has: {present}; see --columns")
    return sentence.columns[name]
