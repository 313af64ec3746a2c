"""A vector for each character: its embedding, its bigram's, its words' and BERT's (Figure 1 of the paper)."""

import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from crfkit import CrfkitError, CrfkitWarning, Sentence
from crfkit.neural import Encoder, Inputs, Lookup, Projection, State, dropout
from crfkit_zh.files import read_lines
from crfkit_zh.network import characters
from crfkit_zh.network.characters import INDICATOR_OFFSETS, bigrams_of, build_lookup, frequent
from crfkit_zh.network.lattice_lstm import LatticeLSTM
from crfkit_zh.network.projection import Block, ProjectionCache
from crfkit_zh.network.word_layer import LEAST_TO_LEARN, WordLayer
from crfkit_zh.script import has_traditional, simplify
from crfkit_zh.settings import ZhSettings
from crfkit_zh.softword import segmentation_labels
from crfkit_zh.text import HAN, positions_after_spaces, spell, split_text
from crfkit_zh.vectors import Vectors, read_vectors
from crfkit_zh.vocabulary import Vocabulary
from crfkit_zh.word_sets import set_count

SOFTWORD_SIZE = 20
# The settings that shape the weights, or give the saved tables their meaning.
_FIXED = ("char_size", "bigrams", "indicators", "lexicon_features", "word_size", "project_words", "word_tags", "bert")
_FIXED_SOURCES = ("char_vectors", "bigram_vectors", "word_vectors", "lexicon", "unlabelled")
_NO_VECTORS = (
    "training without word vectors, which find many more names in small or informal corpora; "
    "run `crfkit zh-vectors` once and add --preset vectors, or give --word-vectors FILE"
)


class ZhEncoder(Encoder):
    """The encoder of SoftLexicon and of each baseline that the settings can choose."""

    def __init__(self, settings: ZhSettings) -> None:
        super().__init__()
        self.settings = settings
        self.lookups = nn.ModuleDict()  # characters, profiles and bigrams, as far as they are used
        self.words: WordLayer | None = None
        self.bert = _bert(settings)
        self.simplified = settings.simplify

    def fit(self, train: Sequence[Sentence], dev: Sequence[Sentence]) -> None:
        settings = self.settings
        read = cache(self._read_vectors)
        texts = self._spell(train)
        if settings.char_size:
            sources = {name: read(name) for name in settings.char_vectors}
            seen = frequent(chain.from_iterable(texts), 1)
            self.lookups["characters"] = build_lookup(seen, 1, settings.char_size, sources, settings.forget)
        if settings.bigrams:
            sources = {name: read(name) for name in settings.bigram_vectors}
            seen = frequent(bigrams_of(texts), LEAST_TO_LEARN)
            self.lookups["bigrams"] = build_lookup(seen, 2, settings.bigram_size, sources, 3 * settings.forget)
        if settings.lexicon_features not in ("softword", "none"):
            self._fit_words(read, texts, self._spell(dev))
        if self.bert:
            self.bert.fit(train, dev)
        self._finish()

    def _fit_words(self, read: Callable[[str], Vectors], train: list[str], dev: list[str]) -> None:
        sources = list(map(read, self.settings.word_vectors))
        if not sources and not self.bert and self.settings.lexicon_features != "exsoftword":
            warnings.warn(_NO_VECTORS, CrfkitWarning, stacklevel=2)
        vocabulary = Vocabulary.gather(self.settings, sources)
        self.words = WordLayer.build(self.settings, vocabulary, sources)
        lines = (line for name in self.settings.unlabelled for _, line in read_lines(Path(name)))
        self.words.lexicon.count(chain.from_iterable(self._spell(split_text(line)) for line in lines))
        self.words.observe(train, dev)
        # The profiles cannot be hidden in training, so they must not give away which names are listed.
        entries = vocabulary.general if self.settings.hide_listed else vocabulary.entries()
        if self.settings.word_tags and (profiles := characters.build_profiles(entries)):
            self.lookups["profiles"] = profiles

    def _read_vectors(self, name: str) -> Vectors:
        vectors = read_vectors(name)
        return vectors.simplified() if self.simplified else vectors

    def _spell(self, sentences: Sequence[Sentence]) -> list[str]:
        texts = map(spell, sentences)
        return list(map(simplify, texts) if self.simplified else texts)

    def extend(self, train: Sequence[Sentence], dev: Sequence[Sentence]) -> None:
        texts = self._spell(train)
        if "characters" in self.lookups:
            self._lookup("characters").extend(frequent(chain.from_iterable(texts), 1))
        if "bigrams" in self.lookups:
            self._lookup("bigrams").extend(frequent(bigrams_of(texts), LEAST_TO_LEARN))
        if self.words:
            self.words.observe(texts, self._spell(dev))
        self._count_indicators()

    def state(self) -> State:
        state = State({"lookups": list(self.lookups), "fixed": self._fixed_settings(), "simplified": self.simplified})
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
        self.simplified = state.values["simplified"] if "simplified" in state.values else self._learned_simplified()
        self._finish()

    def _learned_simplified(self) -> bool:
        """Whether a model that does not record its script was trained on simplified text, to judge by what it saw."""
        for name, pretrained in (("bigrams", self.settings.bigram_vectors), ("characters", self.settings.char_vectors)):
            if name in self.lookups and not pretrained and (seen := list(filter(HAN.match, self._lookup(name).rows))):
                return not has_traditional(seen)
        seen = list(filter(HAN.match, self.words.lexicon.counted_words())) if self.words else []
        return bool(seen) and not has_traditional(seen)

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

    def add_words(self, entries: Iterable[str]) -> None:
        if self.words is None:
            raise CrfkitError(
                f"this model has no lexicon to add to: its lexicon_features is {self.settings.lexicon_features}"
            )
        self.words.add_words(entries, self.output_labels, simplified=self.simplified)

    def unlabelled_tokens(self, sentence: Sentence) -> dict[int, str]:
        """A space between names is read as the comma of a list, because the corpora have those and no spaces."""
        return {} if self.settings.spaces_in_spans else dict.fromkeys(positions_after_spaces(sentence), "、")

    def prepare(self, sentences: Sequence[Sentence]) -> Inputs:
        texts = self._spell(sentences)
        inputs: dict[str, Any] = {
            name: self._lookup(name).ids(bigrams_of(texts) if name == "bigrams" else "".join(texts))
            for name in self.lookups
        }
        if self.indicators:
            inputs["indicators"] = characters.nearby_bigrams(inputs["bigrams"], list(map(len, texts)))
        if self.softword:
            inputs["softword"] = segmentation_labels(texts)
        if self.words:
            inputs |= self.words.prepare(sentences, texts, self.output_labels)
        if self.bert:
            inputs["bert"] = self.bert.prepare(
                list(map(_simplified, sentences, texts)) if self.simplified else sentences
            )
        return inputs

    def forward(self, inputs: Inputs, lengths: Sequence[int]) -> Tensor:
        parts = [lookup(inputs[name]) for name, lookup in self.lookups.items()]
        if self.softword:
            parts.append(self.softword(inputs["softword"]))
        if self.bert:
            parts.append(self.bert(inputs["bert"], lengths))
        if self.words:
            words = self.words.hide_listed(inputs["words"], lengths)
            if self.lattice:
                vectors = dropout(torch.cat(parts, 1), self.settings.dropout, self.training)
                return self.lattice(vectors, lengths, *self.words.lattice_words(words))
            parts.append(self.words(words))
        return torch.cat(parts, 1)

    def project(self, inputs: Inputs, lengths: Sequence[int], projection: Projection) -> Tensor:
        if self.settings.lexicon_features != "softlexicon" or self.settings.bert:
            return super().project(inputs, lengths, projection)
        if "rows" not in projection.cache:
            projection.cache["rows"] = ProjectionCache(projection, self._blocks())
        return projection.cache["rows"]([inputs[name] for name in self.lookups], inputs["words"]["sets"])

    def _blocks(self) -> list[Block]:
        """The parts of SoftLexicon's vector, in the order of `forward`."""
        assert self.words and self.words.table
        blocks = []
        column = 0
        for lookup in map(self._lookup, self.lookups):
            blocks.append(Block(lookup.forward, len(lookup.weight), [column]))
            column += lookup.size
        step = self.words.table.size if self.settings.distinct_sets else 0
        columns = [column + index * step for index in range(set_count(self.settings))]
        return [*blocks, Block(self.words.table.forward, len(self.words.lexicon), columns)]


def _simplified(sentence: Sentence, spelled: str) -> Sentence:
    """The sentence with its Han characters as they were spelled for the lookups."""
    pairs = zip(sentence.tokens, spelled, strict=True)
    return replace(sentence, tokens=[key if HAN.fullmatch(token) else token for token, key in pairs])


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
