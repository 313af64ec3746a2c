"""A sentence's candidates and all its context features, computed together.

The engine takes a whole batch through one feature before the next, so each would have to fetch every word's summary
from memory again. That costs several times more than the features themselves.
"""

from collections.abc import Sequence
from typing import Any

from crfkit import Sentence
from crfkit.features import Feature, per_sentence
from crfkit_ru.language.words import Word, words_of
from crfkit_ru.morph import context, position

REMEMBERED_TOKENS = 60_000  # a few batches
NAMES = ("evidence", "place", "preposition", "verb_before", "verb_after")
Survey = tuple[Any, ...]  # the values of each feature, and last the tokens


class _Surveys(dict[int, Survey]):
    """By the identity of the sentence's tokens. An identity can be reused, so each hit is checked."""

    tokens = 0

    def make(self, sentence: Sentence, words: Sequence[Word]) -> Survey:
        if self.tokens > REMEMBERED_TOKENS:
            self.clear()
            self.tokens = 0
        self.tokens += len(words)
        # Tuples of strings are soon dropped from the garbage collector's rounds, and lists never.
        survey = self[id(sentence.tokens)] = (
            tuple([word.profile.evidence for word in words]),
            tuple(position.place(sentence.tokens, words)),
            tuple(context.preposition(words)),
            tuple(context.nearest_verb(words)),
            tuple(context.nearest_verb(reversed(words)))[::-1],
            tuple(sentence.tokens),
        )
        return survey


_surveys = _Surveys()


def candidates(sentence: Sentence) -> list[frozenset[str]]:
    """The engine asks for these first, so the features are made ready here."""
    words = words_of(sentence)
    _surveys.make(sentence, words)
    return [word.candidates for word in words]


def surveyed(name: str) -> Feature:
    """The feature of one of the NAMES."""
    index = NAMES.index(name)

    def values(sentence: Sentence) -> Sequence[Any]:
        survey = _surveys.get(id(sentence.tokens))
        if survey is None or survey[-1] != tuple(sentence.tokens):
            survey = _surveys.make(sentence, words_of(sentence))
        return survey[index]

    return per_sentence(values, name)
