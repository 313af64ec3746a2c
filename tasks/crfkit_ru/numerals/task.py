"""The task: a CRF over the senses and the five-part forms of number expressions and abbreviations."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from crfkit import Scores, Sentence, Source, SparseTask, Splits, Tagged, setting
from crfkit.features import edge, per_sentence
from crfkit_ru.numerals.chain import Chain, chains, contexts_of
from crfkit_ru.numerals.choice import best_label
from crfkit_ru.numerals.context.record import Context
from crfkit_ru.numerals.context.resolve import contexts
from crfkit_ru.numerals.features import lists
from crfkit_ru.numerals.features.states import describe
from crfkit_ru.numerals.finder import Finder
from crfkit_ru.numerals.grammar import forms, senses
from crfkit_ru.numerals.grammar.units import Unit, Units, read_units
from crfkit_ru.numerals.text.pieces import pieces


class RuNumerals(SparseTask):
    """Russian numbers in words, each in the grammatical form that its sentence asks for."""

    name = "ru_numerals"
    version = 2
    spans = False
    ready_model: ClassVar[Path] = Path(__file__).parent / "ready"

    units: str = setting("", "A file of your own units, which the model keeps.", from_file=True)
    weigh_senses: bool = setting(True, "Let the model choose what 11.05 or 1800 г. is; if off, the rules do.")
    whole_lines: bool = setting(False, "Chain all the numbers of a line, and not only those that share a case.")
    temperature: float = setting(
        1.5, "Above 1, the confidence of readings is lowered; no reading changes.", minimum=0.1
    )

    c1 = 0.02
    c2 = 0.1
    max_iterations = 60
    candidate_states = True

    @classmethod
    def upgrade(cls, version: int, settings: dict[str, Any]) -> dict[str, Any]:
        return settings | {"weigh_senses": False, "whole_lines": True, "temperature": 1.0}

    def added_units(self) -> list[tuple[str, Unit]]:
        return list(read_units(self.units.splitlines(), "--units"))

    def finder(self) -> Finder:
        return _finder(self.units, self.weigh_senses)

    def read(self, source: Source) -> Iterable[Sentence]:
        from crfkit_ru.numerals.learning.sources import read

        return self.as_chains(read(source, self.finder()))

    def starter(self) -> Splits:
        from crfkit_ru.numerals.learning.starter import starter

        train, test = starter(self.finder())
        return Splits(self.as_chains(train), test=self.as_chains(test))

    def as_chains(self, lines: Iterable[Chain]) -> list[Sentence]:
        """Labelled lines, cut as `split` cuts raw text."""
        from crfkit_ru.numerals.learning.gold import cut

        return [chain for line in lines for chain in cut(line, self.whole_lines)]

    def rehearsal(self) -> Iterable[Sentence]:
        from crfkit_ru.numerals.learning.starter import rehearsed

        return [chain.without_gold(chain.tokens) for chain in self.as_chains(rehearsed(self.finder()))]

    def unlearned(self, gold: Sequence[Sentence], predict: Callable[[], Sequence[Sentence]]) -> Iterable[str]:
        from crfkit_ru.numerals.scoring import mistakes

        return mistakes(gold, predict())

    def split(self, text: str) -> Sequence[Sentence]:
        passages = ((shift, self.finder().find(piece)) for shift, piece in pieces(text))
        return [
            chain
            for shift, found in passages
            for chain in chains(found, contexts(found), self.whole_lines, text, shift)
        ]

    def fold(self, token: str) -> str:
        return token  # the finder folds the whole text

    def extra_labels(self, train: Sequence[Sentence]) -> Iterable[str]:
        return [*forms.FORM_OF, *(senses.SENSE_OF if self.weigh_senses else ())]

    def label_parts(self, label: str) -> Sequence[str]:
        return senses.label_parts(label)

    def candidates(self, sentence: Sentence) -> list[frozenset[str]]:
        return [each.candidates if each else forms.FIXED for each in self._contexts(sentence)]

    def features(self) -> Sequence[Any]:
        def context(sentence: Sentence) -> list[list[str]]:
            source = sentence.source if isinstance(sentence, Chain) else ""
            return [describe(each, source) if each else [] for each in self._contexts(sentence)]

        def link(sentence: Sentence) -> list[str | None]:
            return [lists.link(each) if each else None for each in self._contexts(sentence)]

        return [per_sentence(context), edge(per_sentence(link))] if self.whole_lines else [per_sentence(context)]

    def choose(self, sentence: Sentence, probabilities: NDArray[np.floating], labels: Sequence[str]) -> list[str]:
        columns = _columns(tuple(labels))
        return [
            best_label(each, row, labels, columns) if each else forms.ABSENT
            for each, row in zip(self._contexts(sentence), probabilities, strict=True)
        ]

    def render(self, tagged: Tagged) -> Tagged:
        labelled = zip(self._contexts(tagged.sentence or tagged), tagged.labels, tagged.tokens, strict=True)
        spoken = [each.expression.say(label) if each else token for each, label, token in labelled]
        return replace(tagged, columns={**tagged.columns, "spoken": spoken})

    def score(self, gold: Sequence[Sentence], predicted: Sequence[Sentence], scheme: str | None) -> Scores:
        from crfkit_ru.numerals.scoring import score

        return score(gold, predicted)

    def _contexts(self, sentence: Sentence) -> Sequence[Context | None]:
        return sentence.contexts if isinstance(sentence, Chain) else contexts_of(sentence, self.finder())


@lru_cache(8)
def _finder(units: str, proposes_senses: bool) -> Finder:
    return Finder(Units(list(read_units(units.splitlines(), "--units"))), proposes_senses)


@lru_cache(8)
def _columns(labels: tuple[str, ...]) -> dict[str, int]:
    return {label: column for column, label in enumerate(labels)}
