"""Gazetteers: lists of names, each of one or more words, matched against runs of tokens."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Any

from crfkit.data.sentence import Sentence
from crfkit.errors import CrfkitError
from crfkit.features.definitions import Feature, per_sentence

Entries = str | Iterable[str | Sequence[str]]

_FILE_NAME = re.compile(r".*\.(txt|tsv|csv|lst|list)", re.IGNORECASE)


def gazetteer(
    entries: Entries | Mapping[str, Entries], name: str = "gazetteer", *, ignore_case: bool = True
) -> Feature:
    """Where a token stands in a listed name: `B`, `I` or `E`, or `S` if it is the whole name.

    `entries` is a list of names, or a text with one on each line. A dict of such lists adds its key to the value, as in
    `B-city`. An entry matches however the sentence was tokenised, and a token in several matches has all their values.
    """
    lists = entries if isinstance(entries, Mapping) else {"": entries}
    return per_sentence(_Matcher(lists, ignore_case), name)


class _Matcher:
    def __init__(self, lists: Mapping[str, Entries], ignore_case: bool) -> None:
        self._ignore_case = ignore_case
        self._suffixes: dict[str, tuple[str, ...]] = {}  # by an entry's spelling: one for each list that has it
        for kind, entries in lists.items():
            suffix = f"-{kind}" if kind else ""
            for spelling in {_spell(entry, ignore_case) for entry in _entry_texts(entries)} - {""}:
                self._suffixes[spelling] = (*self._suffixes.get(spelling, ()), suffix)
        self._spellings = sorted(self._suffixes)

    def __call__(self, sentence: Sentence) -> list[tuple[str, ...]]:
        words = [_spell(token, self._ignore_case) for token in sentence.tokens]
        values: list[tuple[str, ...]] = [()] * len(words)
        for first, spelling in enumerate(words):
            last = first
            while words[last] and self._begins_an_entry(spelling):
                for suffix in self._suffixes.get(spelling, ()):
                    _mark(values, first, last, suffix)
                last += 1
                if last == len(words):
                    break
                spelling += _gap(words[last - 1], words[last]) + words[last]
        return values

    def _begins_an_entry(self, spelling: str) -> bool:
        place = bisect_left(self._spellings, spelling)
        return place < len(self._spellings) and self._spellings[place].startswith(spelling)


def _entry_texts(entries: Entries) -> Iterable[str]:
    if not isinstance(entries, Iterable) or (isinstance(entries, str) and _FILE_NAME.fullmatch(entries)):
        raise CrfkitError(
            f"a gazetteer takes a list of names or a text with one on each line, but got {entries!r:.60}; "
            "for a file, declare a setting with from_file=True, so that the model keeps its text"
        )
    for entry in entries.removeprefix("\ufeff").splitlines() if isinstance(entries, str) else entries:
        words: Sequence[Any] = entry if isinstance(entry, list | tuple) else [entry]
        if not all(isinstance(word, str) for word in words):
            raise CrfkitError(f"a gazetteer's entry is a string or a list of tokens, but got {entry!r:.60}")
        yield " ".join(words)


@lru_cache(1 << 15)
def _spell(text: str, ignore_case: bool) -> str:
    """The form in which entries and tokens are compared, with only the spaces that matter."""
    text = unicodedata.normalize("NFKC", text).replace("\u2019", "'")
    words = (text.casefold() if ignore_case else text).split()
    return "".join(_gap(before, word) + word for before, word in pairwise(["", *words]))


def _gap(before: str, after: str) -> str:
    """A space where it matters: "in Diana" is not "Indiana", but "St ." is "St.".

    It does not matter in scripts without case, such as Chinese and Thai, nor between single characters.
    """
    if not before or not after or len(before) == len(after) == 1:
        return ""
    return " " if all(char.islower() or char.isupper() or char.isdigit() for char in (before[-1], after[0])) else ""


def _mark(values: list[tuple[str, ...]], first: int, last: int, suffix: str) -> None:
    places = "S" if first == last else "B" + "I" * (last - first - 1) + "E"
    for position, place in enumerate(places, first):
        if place + suffix not in values[position]:
            values[position] += (place + suffix,)
