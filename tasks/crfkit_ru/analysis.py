"""The one dictionary analysis that all Russian tasks share."""

from functools import cache, lru_cache
from typing import Any, NamedTuple

CACHED_WORDS = 50_000
# The longest dictionary words have about 40 letters, and guessing at a longer one only costs time.
LONGEST_WORD = 48


class Parse(NamedTuple):
    """One reading of a word, in OpenCorpora's terms."""

    lemma: str  # lower case, with ё where the dictionary has it
    pos: str  # NOUN, ADJF and so on; for what is not a Russian word NUMB, ROMN, LATN, PNCT or UNKN
    grammemes: frozenset[str]  # the part of speech is among them
    score: float  # the share of the word's uses, as far as the dictionary knows
    known: bool  # False for a guess from the word's ending or prefix


def analyse(word: str) -> tuple[Parse, ...]:
    """Every reading of a folded word, the likeliest first. There is always one, and letter case is ignored."""
    return _analyse(word.lower())


@cache
def analyzer() -> Any:
    """pymorphy's analyzer, for inflecting."""
    from pymorphy3 import MorphAnalyzer

    return MorphAnalyzer()


@lru_cache(CACHED_WORDS)
def _analyse(word: str) -> tuple[Parse, ...]:
    parses = analyzer().parse(word) if len(word) <= LONGEST_WORD else ()
    found = tuple(
        Parse(parse.normal_form, *_read_tag(str(parse.tag)), parse.score, _is_known(parse)) for parse in parses
    )
    return found or (Parse(word, *_read_tag("UNKN"), 1.0, False),)


def _is_known(parse: Any) -> bool:
    return len(parse.methods_stack) == 1 and type(parse.methods_stack[0][0]).__name__ == "DictionaryAnalyzer"


@cache
def _read_tag(tag: str) -> tuple[str, frozenset[str]]:
    grammemes = tag.replace(" ", ",").split(",")
    return grammemes[0], frozenset(grammemes)
