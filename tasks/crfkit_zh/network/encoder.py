"""One vector a character: its own, its bigram's, the lexicon's and BERT's, side by side (Figure 1 of the paper)."""

import warnings
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import chain
from typing import Any

import torch
from torch import Tensor, nn

from crfkit import CrfkitError, CrfkitWarning, Sentence
from crfkit.neural import Encoder, Inputs, Lookup, State, dropout
from crfkit_zh.network import characters
from crfkit_zh.network.characters import INDICATOR_OFFSETS, bigrams_of, build_lookup, frequent
from crfkit_zh.network.lattice_lstm import LatticeLSTM
from crfkit_zh.network.word_layer import LEAST_TO_LEARN, WordLayer, gather_entries
from crfkit_zh.settings import ZhSettings
from crfkit_zh.softword import segmentation_labels
from crfkit_zh.text import spell
from crfkit_zh.vectors import Vectors, read_vectors

SOFTWORD_SIZE = 20
# The settings that shape the weights, or give the saved tables their meaning.
_FIXED = ("char_size", "bigrams", "indicators", "lexicon_features", "word_size", "project_words", "word_tags", "bert")
_FIXED_SOURCES = ("char_vectors", "bigram_vectors", "word_vectors", "lexicon", "unlabelled")
_NO_VECTORS = (
    "training without word vectors, which find many more names in small or informal corpora; "
    "run `crfkit zh-vectors` once and add --preset vectors, or give --word-vectors FILE"
)


class ZhEncoder(Encoder):
    def __init__(self, settings: ZhSettings) -> None:
        super().__init__()
        self.settings = settings
        self.lookups = nn.ModuleDict()  # characters, profiles and bigrams, as far as they are used
        self.words: WordLayer | None = None
        self.bert = _bert(settings)

    def fit(self, train: Sequence[Sentence], dev: Sequence[Sentence]) -> None:
        settings, read = self.settings, cache(read_vectors)
        texts = list(map(spell, train))
        if settings.char_size:
            sources = {name: read(name) for name in settings.char_vectors}
            seen = frequent(chain.from_iterable(texts), 1)
            self.lookups["characters"] = build_lookup(seen, 1, settings.char_size, sources, settings.forget)
        if settings.bigrams:
            sources = {name: read(name) for name in settings.bigram_vectors}
            seen = frequent(bigrams_of(texts), LEAST_TO_LEARN)
            self.lookups["bigrams"] = build_lookup(seen, 2, settings.bigram_size, sources, 3 * settings.forget)
        if settings.lexicon_features not in ("softword", "none"):
            self._fit_words(read, texts, list(map(spell, dev)))
        if self.bert:
            self.bert.fit(train, dev)
        self._finish()

    def _fit_words(self, read: Callable[[str], Vectors], train: list[str], dev: list[str]) -> None:
        sources = list(map(read, self.settings.word_vectors))
        if not sources and not self.bert and self.settings.lexicon_features != "exsoftword":
            warnings.warn(_NO_VECTORS, CrfkitWarning, stacklevel=2)
        entries = gather_entries(self.settings, sources)
        self.words = WordLayer.build(self.settings, entries, sources)
        self.words.observe(train, dev)
        if self.settings.word_tags and (profiles := characters.build_profiles(entries)):
            self.lookups["profiles"] = profiles

    def extend(self, train: Sequence[Sentence], dev: Sequence[Sentence]) -> None:
        texts = list(map(spell, train))
        if "characters" in self.lookups:
            self._lookup("characters").extend(frequent(chain.from_iterable(texts), 1))
        if "bigrams" in self.lookups:
            self._lookup("bigrams").extend(frequent(bigrams_of(texts), LEAST_TO_LEARN))
        if self.words:
            self.words.observe(texts, list(map(spell, dev)))
        self._count_indicators()

    def state(self) -> State:
        state = State({"lookups": list(self.lookups), "fixed": self._fixed_settings()})
        for name in self.lookups:
            state.put(name, self._lookup(name).state())
        if self.words:
            state.put("words", self.words.state())
        return state.put("bert", self.bert.state()) if self.bert else state

    def load(self, state: State) -> None:
        for name, value in state.values["fixed"].items():
            if self._fixed_settings()[name] != value:
                raise CrfkitError(f"the model has {name} = {value!r}, which cannot change; give that value")
        self.lookups.update({name: Lookup.from_state(state.part(name)) for name in state.values["lookups"]})
        if "words" in state.values:
            self.words = WordLayer.from_state(self.settings, state.part("words"))
        if self.bert:
            self.bert.load(state.part("bert"))
        self._finish()

    def _fixed_settings(self) -> dict[str, Any]:
        sources = {name: list(getattr(self.settings, name)) for name in _FIXED_SOURCES}
        return {name: getattr(self.settings, name) for name in _FIXED} | sources

    def _finish(self) -> None:
        """Make the layers that need no vocabulary, and work out the size."""
        kind = self.settings.lexicon_features
        if "profiles" in self.lookups:
            self.lookups["profiles"].requires_grad_(False)
        self.softword = nn.Embedding(4, SOFTWORD_SIZE) if kind == "softword" else None
        self.size = sum(self._lookup(name).size for name in self.lookups) + (self.bert.size if self.bert else 0)
        self.size += SOFTWORD_SIZE if self.softword else 0
        self.lattice = None
        if self.words and self.words.table and kind == "lattice":
            self.lattice = LatticeLSTM(self.size, self.words.table.size, self.settings.hidden_size)
            self.size = 2 * self.settings.hidden_size
        elif self.words:
            self.size += self.words.size
        self._count_indicators()

    def _count_indicators(self) -> None:
        if self.settings.indicators:
            self.indicators = len(self._lookup("bigrams").weight) * len(INDICATOR_OFFSETS)

    def _lookup(self, name: str) -> Lookup:
        lookup = self.lookups[name]
        assert isinstance(lookup, Lookup)
        return lookup

    def indicator_names(self) -> Sequence[str]:
        bigrams = ["", *self._lookup("bigrams").rows] if self.indicators else []
        return [f"bigram[{offset}]={bigram.strip()}" for bigram in bigrams for offset in INDICATOR_OFFSETS]

    def add_words(self, words: Iterable[str]) -> None:
        if self.words is None:
            raise CrfkitError(
                f"this model has no lexicon to add to: its lexicon_features is {self.settings.lexicon_features}"
            )
        self.words.add_words(words)

    def prepare(self, sentences: Sequence[Sentence]) -> Inputs:
        texts = list(map(spell, sentences))
        inputs: dict[str, Any] = {
            name: self._lookup(name).ids(bigrams_of(texts) if name == "bigrams" else "".join(texts))
            for name in self.lookups
        }
        if self.indicators:
            inputs["indicators"] = characters.nearby_bigrams(inputs["bigrams"], list(map(len, texts)))
        if self.softword:
            inputs["softword"] = segmentation_labels(texts)
        if self.words:
            inputs["words"] = self.words.prepare(texts)
        if self.bert:
            inputs["bert"] = self.bert.prepare(sentences)
        return inputs

    def forward(self, inputs: Inputs, lengths: Sequence[int]) -> Tensor:
        parts = [lookup(inputs[name]) for name, lookup in self.lookups.items()]
        if self.softword:
            parts.append(self.softword(inputs["softword"]))
        if self.bert:
            parts.append(self.bert(inputs["bert"], lengths))
        if self.words and self.lattice:
            vectors = dropout(torch.cat(parts, 1), self.settings.dropout, self.training)
            return self.lattice(vectors, lengths, *self.words.lattice_words(inputs["words"]))
        if self.words:
            parts.append(self.words(inputs["words"]))
        return torch.cat(parts, 1)


def _bert(settings: ZhSettings) -> Encoder | None:
    if not settings.bert:
        return None
    from crfkit.neural import HuggingFaceEncoder

    return HuggingFaceEncoder(
        settings.bert,
        tune_layers=settings.bert_tune_layers,
        layers=settings.bert_layers,
        rate=settings.bert_rate,
        bfloat16=settings.bfloat16,
    )
