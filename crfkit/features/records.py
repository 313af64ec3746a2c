"""Tokens as records of integers: the last step that handles strings.

A word's records are cached as bytes, so a batch costs one dict look-up a token and one join.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from crfkit.data.sentence import Sentence
from crfkit.errors import CrfkitError
from crfkit.features.cache import Cache
from crfkit.features.definitions import Attribute
from crfkit.features.plan import Plan
from crfkit.features.values import apply_all, sentence_values, words_of
from crfkit.features.vocabulary import Vocabulary
from crfkit.kernels.features.arrays import Float32s, Int32s, Int64s
from crfkit.kernels.features.expand import locate

WORD_CACHE_BYTES = 48 << 20
VALUE_CACHE_BYTES = 4 << 20


@dataclass(frozen=True, slots=True)
class Records:
    """A run of sentences, ready for the kernel `expand`."""

    tokens: int
    has_values: bool  # whether any value differs from 1
    single: bool  # whether none does, and no record has several atoms
    arrays: tuple[Int32s, Float32s, Int32s, int, Int64s]  # its first arguments


class RecordReader:
    """Computes every attribute of a plan."""

    def __init__(self, plan: Plan, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._reach = plan.reach
        self._attribute_count = len(plan.names)
        self._groups = [
            _SentenceGroup(group, vocabulary) if group[0].whole_sentence else _WordGroup(group, vocabulary)
            for group in plan.groups
        ]
        self._group_ends = np.cumsum([size for group in self._groups for size in group.sizes], dtype=np.int64)
        self._padding = self._padding_records()
        self._cached_without_unknown = not vocabulary.growing

    def read(self, sentences: Sequence[Sentence], lengths: Int64s, tokens: int) -> Records:
        if self._vocabulary.growing and self._cached_without_unknown:
            self._clear_caches()
        self._cached_without_unknown = not self._vocabulary.growing
        joined = b"".join([self._padding, *[group.read(sentences, tokens) for group in self._groups]])
        if len(joined) >= 4 << 31:
            raise sentences[-1].error("this sentence has over a billion feature values; split it")
        records = np.frombuffer(joined, np.int32)
        starts = np.empty((tokens + 2 * self._reach * len(lengths), self._attribute_count), np.int32)
        has_values = locate(records, self._group_ends, self._reach, lengths, starts)
        single = not has_values and len(records) == 3 * (2 * self._reach + tokens * self._attribute_count)
        return Records(tokens, has_values, single, (records, records.view(np.float32), starts, self._reach, lengths))

    def _clear_caches(self) -> None:
        """Drop the records that were made while unknown atoms were left out."""
        self._padding = self._padding_records()
        for group in self._groups:
            for cache in group.caches:
                cache.clear()

    def _padding_records(self) -> bytes:
        """Outside the sentence every attribute is _B-1, _B+1 and so on, as in CRF++."""
        distances = [*range(-self._reach, 0), *range(1, self._reach + 1)]
        return b"".join(self._vocabulary.record("", f"_B{distance:+}") for distance in distances)


class _WordGroup:
    """All the attributes of one column, or of the tokens."""

    def __init__(self, attributes: Sequence[Attribute], vocabulary: Vocabulary) -> None:
        self._first = attributes[0]
        self._vocabulary = vocabulary
        self._plain = len(attributes) == 1 and attributes[0].function is None  # as in a template
        self.sizes = [len(attributes)]  # the records of all attributes come together, token by token
        self.caches = [Cache(partial(_word_records, attributes, vocabulary), WORD_CACHE_BYTES)]

    def read(self, sentences: Sequence[Sentence], tokens: int) -> bytes:
        words = _checked_length(words_of(sentences, self._first), tokens)
        if self._plain and not self._vocabulary.growing and (records := self._vocabulary.word_records(words)):
            return records
        return b"".join(map(self.caches[0].__getitem__, words))


def _checked_length(values: list[Any], tokens: int) -> list[Any]:
    if len(values) != tokens:  # the kernels check no bounds
        raise CrfkitError("a sentence's tokens and columns no longer have one length; make a new Sentence")
    return values


def _word_records(attributes: Sequence[Attribute], vocabulary: Vocabulary, word: str) -> bytes:
    values = apply_all(attributes, word)
    try:
        return vocabulary.joined_records(attributes, values)
    except CrfkitError as error:
        raise CrfkitError(f"on the word {word!r:.60}, {error}") from None


class _SentenceGroup:
    """The attributes that one function of the sentence gives. Their records come attribute by attribute."""

    def __init__(self, attributes: Sequence[Attribute], vocabulary: Vocabulary) -> None:
        self._attributes = attributes
        self.sizes = [1] * len(attributes)
        self.caches = [Cache(partial(vocabulary.record, each.name), VALUE_CACHE_BYTES) for each in attributes]

    def read(self, sentences: Sequence[Sentence], tokens: int) -> bytes:
        by_attribute: list[list[bytes]] = [[] for _ in self._attributes]
        for sentence in sentences:
            outputs = sentence_values(self._attributes, sentence)
            try:
                for records, cache, values in zip(by_attribute, self.caches, outputs, strict=True):
                    records += _value_records(cache, values)
            except CrfkitError as error:
                raise sentence.error(str(error)) from None
        return b"".join([b"".join(_checked_length(records, tokens)) for records in by_attribute])


def _value_records(cache: Cache, values: Sequence[Any]) -> list[bytes]:
    try:
        return list(map(cache.__getitem__, values))
    except TypeError:  # lists and dicts cannot be keys of the cache
        return list(map(cache.compute, values))
