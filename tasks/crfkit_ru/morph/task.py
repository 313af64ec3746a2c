"""The tasks ru_morph and ru_pos, which differ in how much of a full tag their labels keep."""

import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, ClassVar

from crfkit import CrfkitWarning, Dataset, Scores, Sentence, Source, Splits, Tagged, formats, setting
from crfkit_ru import starter
from crfkit_ru.base import READY, RussianTask
from crfkit_ru.language.dictionary import CACHED_WORDS
from crfkit_ru.language.profile import CACHED_PROFILES
from crfkit_ru.language.readings import readings_of
from crfkit_ru.language.tags import PARTS_OF_SPEECH, split_tag, tag_parts
from crfkit_ru.language.text import fold
from crfkit_ru.language.words import describe, words_of
from crfkit_ru.morph import compact
from crfkit_ru.morph.conventions import common_features
from crfkit_ru.morph.corpora import DATASETS
from crfkit_ru.morph.features import morphology_features, name_features
from crfkit_ru.morph.inventory import regular_tags
from crfkit_ru.morph.lemmas.choice import lemmas_of
from crfkit_ru.morph.pos_features import pos_features
from crfkit_ru.morph.scoring import exact_pairs, part_table

Naming = Callable[[str], str]  # from a full tag to a label
LEAST_RECALL = 0.9
_fold = lru_cache(CACHED_WORDS)(fold)


class RuMorph(RussianTask):
    """Russian parts of speech, morphological features and lemmas, as in Universal Dependencies."""

    name = "ru_morph"
    version = 2
    spans = False
    datasets: ClassVar[Mapping[str, Dataset]] = DATASETS
    ready_model: ClassVar[Path | None] = READY / "ru_morph"
    _namings: ClassVar[Mapping[str, Naming]] = {"ud": str, "compact": compact.compact_tag}

    tagset: str = setting("ud", "UD's tags, or compact ones with Russian names.", choices=("ud", "compact"))
    dictionary_candidates: bool = setting(
        True, "Consider only the tags near to a word's dictionary readings; turn it off for a tag set of your own."
    )
    name_features: bool = setting(True, "Also weigh how a large corpus declines a name, and the words beside it.")
    algorithm = "adagrad"
    c1 = 0.05
    c2 = 0.5
    max_iterations = 6
    candidate_states = True
    all_possible_transitions = True

    def read(self, source: Source) -> Iterable[Sentence]:
        convert = getattr(source, "convert", _as_it_is)
        if source.columns is None and not source.is_stream and formats.detect_format(source) == "conllu":
            source = source.replace(format="conllu", columns="label=upos+feats")
        return [self._relabelled(sentence, convert) for sentence in super().read(source)]

    def starter(self) -> Splits:
        return starter.split([self._relabelled(sentence, _as_it_is) for sentence in starter.tagged_sentences()])

    def _relabelled(self, sentence: Sentence, convert: Callable[[str, str], Any]) -> Sentence:
        naming = self._namings[self.tagset]
        pairs = zip(sentence.tokens, sentence.labels or (), strict=True)
        tags = (convert(fold(token), tag) if isinstance(tag, str) else tag for token, tag in pairs)
        return replace(sentence, labels=[_label(naming, tag) if tag else None for tag in tags])

    def extra_labels(self, train: Sequence[Sentence]) -> Iterable[str]:
        """Every regular form, so that one missing from a small corpus can still be given."""
        if not self.dictionary_candidates:
            return ()
        recall = self._recall(train, train)
        if recall < LEAST_RECALL:
            warnings.warn(
                f"only {recall:.0%} of the training labels are among the dictionary's candidates; "
                "for tags other than those of UD Russian, train with --no-dictionary-candidates",
                CrfkitWarning,
                stacklevel=2,
            )
        return set(map(self._namings[self.tagset], regular_tags()))

    def label_parts(self, label: str) -> Sequence[str]:
        return tag_parts(label) if self.tagset == "ud" else compact.compact_parts(label)

    def candidates(self, sentence: Sentence) -> Sequence[frozenset[str]] | None:
        if not self.dictionary_candidates:
            return None
        naming = self._namings[self.tagset]
        tags = [word.candidates for word in words_of(sentence)]
        return tags if naming is str else [_named(naming, word_tags) for word_tags in tags]

    def features(self) -> Sequence[Any]:
        return [*morphology_features(), *(name_features() if self.name_features else ())]

    @classmethod
    def upgrade(cls, version: int, settings: dict[str, Any]) -> dict[str, Any]:
        return settings | {"name_features": False}

    def render(self, tagged: Tagged) -> Tagged:
        columns = {"lemma": self._lemmas(tagged.tokens, tagged.labels), **self._label_columns(tagged)}
        return replace(tagged, columns={**tagged.columns, **columns})

    def _label_columns(self, tagged: Tagged) -> dict[str, list[str]]:
        if self.tagset != "ud":
            return {}
        halves = [label.partition("|") for label in tagged.labels]
        return {
            "upos": [pos for pos, _, _ in halves],
            "feats": [features or "_" for _, _, features in halves],
            "compact": list(map(compact.compact_tag, tagged.labels)),
        }

    def _lemmas(self, tokens: Sequence[str], labels: Sequence[str]) -> list[str]:
        naming = self._namings[self.tagset]
        words = list(map(_fold, tokens))
        return lemmas_of(words, labels if naming is str else list(map(partial(_full_tag, naming), words, labels)))

    def score(self, gold: Sequence[Sentence], predicted: Sequence[Sentence], scheme: str | None) -> Scores:
        figures = dict(super().score(gold, predicted, scheme))
        tokens = list(exact_pairs(gold, predicted))
        pairs = Counter((truth, guess) for _, _, truth, guess in tokens)
        if tokens:
            figures["pos_accuracy"] = sum(_pos(truth) == _pos(guess) for truth, guess in pairs.elements()) / len(tokens)
        lemmas = [
            fold(right).lower() == given.lower()
            for truth, guess in zip(gold, predicted, strict=True)
            if "lemma" in truth.columns
            for right, given in zip(
                truth.columns["lemma"], self._lemmas(truth.tokens, list(map(str, guess.labels or ()))), strict=True
            )
            if right != "_"
        ]
        if lemmas:
            figures["lemma_accuracy"] = sum(lemmas) / len(lemmas)
        if tokens and self.dictionary_candidates:
            figures["candidate_recall"] = self._recall(gold, predicted)
        return Scores(figures, "accuracy", [part_table(pairs)])

    def _recall(self, gold: Sequence[Sentence], predicted: Sequence[Sentence]) -> float:
        naming = self._namings[self.tagset]
        found = [
            truth in _named(naming, describe(fold(sentence.tokens[at])).candidates)
            for sentence, at, truth, _ in exact_pairs(gold, predicted)
        ]
        return sum(found) / len(found) if found else 1.0


class RuPos(RuMorph):
    """Russian parts of speech and lemmas, as in Universal Dependencies."""

    name = "ru_pos"
    ready_model = READY / "ru_pos"
    _namings: ClassVar[Mapping[str, Naming]] = {
        "ud": lambda tag: split_tag(tag)[0],
        "compact": lambda tag: compact.compact_tag(tag).partition("-")[0],
    }

    def label_parts(self, label: str) -> Sequence[str]:
        return ()

    def features(self) -> Sequence[Any]:
        return [*super().features(), *pos_features()]

    def _label_columns(self, tagged: Tagged) -> dict[str, list[str]]:
        if self.tagset != "ud":
            return {}
        return {"upos": list(tagged.labels), "compact": list(map(compact.compact_tag, tagged.labels))}


def _as_it_is(token: str, tag: str) -> str:
    return tag


def _pos(label: str) -> str:
    return split_tag(label)[0].partition("-")[0]


@lru_cache(CACHED_PROFILES)
def _label(naming: Naming, tags: str | frozenset[str]) -> str | frozenset[str]:
    """What is no UD tag, such as a compact one, stays as it is."""
    if isinstance(tags, str):
        return naming(common_features(tags)) if split_tag(tags)[0] in PARTS_OF_SPEECH else tags
    labels = frozenset(str(_label(naming, tag)) for tag in tags)
    return labels if len(labels) > 1 else min(labels)


@lru_cache(CACHED_PROFILES)
def _named(naming: Naming, tags: frozenset[str]) -> frozenset[str]:
    return frozenset(map(naming, tags))


@lru_cache(CACHED_WORDS)
def _full_tag(naming: Naming, word: str, label: str) -> str:
    """A label that keeps only some of a tag stands for the word's likeliest tag of that name."""
    described = describe(word)
    tags = [*readings_of(word), *sorted(described.candidates)]
    return next((tag for tag in tags if naming(tag) == label), described.profile.tag)
