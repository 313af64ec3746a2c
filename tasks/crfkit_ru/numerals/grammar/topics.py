"""What a sentence is about, as far as lists of words can tell."""

import re
from functools import cache, lru_cache

from crfkit_lexicons.ru import classes_by_word

_WORDS = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)?").findall
_STEM_LENGTHS = range(2, 13)


def topics_in(text: str) -> frozenset[str]:
    return frozenset().union(*map(topics_of, _WORDS(text)))


@lru_cache(1 << 15)
def topics_of(token: str) -> frozenset[str]:
    listed, text = _listed(), token.lower()
    keys = [text, *(f"{text[:length]}-" for length in _STEM_LENGTHS if length <= len(text))]
    return frozenset(topic for key in keys for topic in listed.get(key, ()))


@cache
def _listed() -> dict[str, tuple[str, ...]]:
    return classes_by_word("numerals/topics")
