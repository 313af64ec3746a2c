"""Tokens as records of integers: the last step that handles strings.

A record is one attribute of one token: a count, then that many pairs of an atom's id (int32) and its weight (float32).
A word's records are cached as bytes, so a batch costs one dict look-up a token and one join.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from struct import Struct
from typing import Any

from crfkit.errors import CrfkitError
from crfkit.features.definitions import Attribute
from crfkit.features.values import apply, atoms, sentence_values, words_of
from crfkit.sentence import Sentence

WORD_CACHE_BYTES = 48 << 20
VALUE_CACHE_BYTES = 4 << 20
ENTRY_BYTES = 160  # what Python spends on a dict entry, its key and its value, their contents aside

_count, _pair, _single = Struct("i").pack, Struct("if").pack, Struct("iif").pack
_EMPTY = _count(0)


class Cache(dict[Any, Any]):
    """Computes what it lacks, and starts afresh when full: common words are soon back, and a hit stays in C."""

    def __init__(self, compute: Callable[[Any], Any], budget: int) -> None:
        self._compute, self._budget, self._spent = compute, budget, 0

    def __missing__(self, key: Any) -> Any:
        value = self._compute(key)
        if self._spent > self._budget:
            self.clear()
            self._spent = 0
        self._spent += ENTRY_BYTES + key.__sizeof__() + getattr(value, "nbytes", 0) + value.__sizeof__()
        self[key] = value
        return value


class Vocabulary:
    """The ids of atoms, the texts that attributes take. All attributes share them."""

    def __init__(self, texts: Sequence[str] = ()) -> None:
        self.ids = dict(zip(texts, range(len(texts)), strict=True))
        self.growing = False

    def record(self, name: str, value: Any) -> bytes:
        """Unknown atoms are added while growing, and otherwise left out."""
        ids = self.ids
        if type(value) is str:
            found = ids.setdefault(value, len(ids)) if self.growing else ids.get(value)
            return _EMPTY if found is None else _single(1, found, 1.0)
        if self.growing:
            pairs = [_pair(ids.setdefault(text, len(ids)), weight) for text, weight in atoms(value, name)]
        else:
            pairs = [_pair(ids[text], weight) for text, weight in atoms(value, name) if text in ids]
        return _count(len(pairs)) + b"".join(pairs)


class WordReader:
    """All the attributes of one column, or of the tokens."""

    def __init__(self, attributes: Sequence[Attribute], vocabulary: Vocabulary) -> None:
        self._first = attributes[0]
        self._cache = Cache(partial(_word_records, attributes, vocabulary), WORD_CACHE_BYTES)

    def read(self, sentences: Sequence[Sentence]) -> Iterable[bytes]:
        return map(self._cache.__getitem__, words_of(sentences, self._first))


def _word_records(attributes: Sequence[Attribute], vocabulary: Vocabulary, word: str) -> bytes:
    try:
        return b"".join([vocabulary.record(attribute.name, apply(attribute, word)) for attribute in attributes])
    except CrfkitError as error:
        raise CrfkitError(f"on the word {word!r:.60}, {error}") from None


class SentenceReader:
    """One attribute that is a function of the sentence."""

    def __init__(self, attribute: Attribute, vocabulary: Vocabulary) -> None:
        self._attribute = attribute
        self._record = partial(vocabulary.record, attribute.name)
        self._cache = Cache(self._record, VALUE_CACHE_BYTES)

    def read(self, sentences: Sequence[Sentence]) -> Iterable[bytes]:
        records: list[bytes] = []
        for sentence in sentences:
            values = sentence_values(self._attribute, sentence)
            try:
                records += self._records(values)
            except CrfkitError as error:
                raise sentence.error(str(error)) from None
        return records

    def _records(self, values: Sequence[Any]) -> list[bytes]:
        try:
            return list(map(self._cache.__getitem__, values))
        except TypeError:  # lists and dicts cannot be keys of the cache
            return list(map(self._record, values))
