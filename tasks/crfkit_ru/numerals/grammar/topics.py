"""What a sentence is about, as far as lists of words can tell."""

import re
from functools import cache, lru_cache

from crfkit_lexicons.ru import classes_by_word

_WORDS = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)?").findall


def topics_in(text: str) -> frozenset[str]:
    return frozenset().union(*map(topics_of, _WORDS(text)))


@lru_cache(1 << 15)
def topics_of(token: str) -> frozenset[str]:
    listed, text = _listed(), token.lower()
    stems = [stem for stem in _stems().get(text[:2], ()) if text.startswith(stem)]
    return frozenset(listed.get(text, ())).union(*[listed[f"{stem}-"] for stem in stems])


@cache
def _stems() -> dict[str, list[str]]:
    """By their first two letters."""
    stems: dict[str, list[str]] = {}
    for entry in _listed():
        if entry.endswith("-"):
            stems.setdefault(entry[:2], []).append(entry[:-1])
    return stems


@cache
def _listed() -> dict[str, tuple[str, ...]]:
    return classes_by_word("numerals/topics")
