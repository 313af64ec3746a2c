"""The task: a CRF over the five-part forms of the number expressions in a line."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from crfkit import Scores, Sentence, Source, SparseTask, Splits, Tagged, setting
from crfkit.features import edge, per_sentence
from crfkit_ru.numerals import chain, features
from crfkit_ru.numerals.choice import best
from crfkit_ru.numerals.context.resolve import Context
from crfkit_ru.numerals.finder import find
from crfkit_ru.numerals.grammar import forms
from crfkit_ru.numerals.grammar.units import Unit, Units, read_units


class RuNumerals(SparseTask):
    """Russian numbers in words, each in the grammatical form that its sentence asks for."""

    name = "ru_numerals"
    spans = False
    ready_model: ClassVar[Path] = Path(__file__).parent / "ready"

    units: str = setting("", "A file of your own abbreviations, which the model keeps.", from_file=True)

    c1 = 0.02
    c2 = 0.1
    max_iterations = 100
    candidate_states = True
    all_possible_transitions = True

    def own_units(self) -> list[tuple[str, Unit]]:
        return list(read_units(self.units.splitlines(), "--units"))

    def known_units(self) -> Units:
        return _units(self.units)

    def read(self, source: Source) -> Iterable[Sentence]:
        from crfkit_ru.numerals.learning.sources import read

        return read(source, self.known_units())

    def starter(self) -> Splits:
        from crfkit_ru.numerals.learning.starter import starter

        return starter(self.known_units())

    def split(self, text: str) -> Sequence[Sentence]:
        passage = find(text, self.known_units())
        return [chain.as_sentence(passage)] if passage.expressions else []

    def fold(self, token: str) -> str:
        return token  # the finder folds the whole text

    def extra_labels(self, train: Sequence[Sentence]) -> Iterable[str]:
        return forms.FORM_OF

    def label_parts(self, label: str) -> Sequence[str]:
        return forms.label_parts(label)

    def candidates(self, sentence: Sentence) -> list[frozenset[str]]:
        return [each.candidates if each else forms.FIXED for each in self._contexts(sentence)]

    def features(self) -> Sequence[Any]:
        def context(sentence: Sentence) -> list[list[str]]:
            # A training source whose mix of forms differs from real text says so, and gets weights of its own.
            source = sentence.meta.get("source")
            return [features.describe(each, source) if each else [] for each in self._contexts(sentence)]

        def link(sentence: Sentence) -> list[str | None]:
            return [features.link(each) if each else None for each in self._contexts(sentence)]

        return [per_sentence(context), edge(per_sentence(link))]

    def choose(self, sentence: Sentence, probabilities: NDArray[np.floating], labels: Sequence[str]) -> list[str]:
        return [
            best(each.expression, row, labels).label if each else forms.ABSENT
            for each, row in zip(self._contexts(sentence), probabilities, strict=True)
        ]

    def render(self, tagged: Tagged) -> Tagged:
        labelled = zip(self._contexts(tagged), tagged.labels, tagged.tokens, strict=True)
        spoken = [each.expression.say(label) if each else token for each, label, token in labelled]
        return replace(tagged, columns={**tagged.columns, "spoken": spoken})

    def score(self, gold: Sequence[Sentence], predicted: Sequence[Sentence], scheme: str | None) -> Scores:
        from crfkit_ru.numerals.scoring import score

        return score(gold, predicted)

    def _contexts(self, sentence: Sentence) -> Sequence[Context | None]:
        return chain.contexts_of(sentence, self.known_units())


@lru_cache(8)
def _units(own: str) -> Units:
    return Units(list(read_units(own.splitlines(), "--units")))
