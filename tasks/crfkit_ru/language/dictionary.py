"""The one dictionary analysis that all Russian tasks share."""

from functools import cache, lru_cache
from operator import itemgetter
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

    return MorphAnalyzer(lang="ru")


@lru_cache(CACHED_WORDS)
def _analyse(word: str) -> tuple[Parse, ...]:
    # pymorphy's automata take UTF-8, which has no room for half of a surrogate pair, and end a key at a control code.
    readable = len(word) <= LONGEST_WORD and word.isprintable()
    return (readable and (_look_up(word) or _guess(word))) or (Parse(word, *_read_tag("UNKN"), 1.0, False),)


def _look_up(word: str) -> tuple[Parse, ...]:
    """Goes straight to the dictionary, in a third of the time that `parse` takes to build its objects."""
    morph = analyzer()
    dictionary, count = morph.dictionary, morph.prob_estimator.p_t_given_w.get
    entries = dictionary.words.similar_items(word, morph.char_substitutes)
    found, total, several = [], 0, len(entries) > 1
    for spelling, forms in entries:
        for paradigm, form in forms:
            tag, score = str(dictionary.build_tag_info(paradigm, form)), 0
            if several or len(forms) > 1:
                # Shares were counted by spelling, and a folded word stands for the one with ё too.
                score = count(f"{word}:{tag}", 0) + (spelling != word and count(f"{spelling}:{tag}", 0))
            found.append((score, dictionary.build_normal_form(paradigm, form, spelling), tag))
            total += score
    found.sort(key=itemgetter(0), reverse=True)
    return tuple(
        [Parse(lemma, *_read_tag(tag), score / total if total else 1 / len(found), True) for score, lemma, tag in found]
    )


def _guess(word: str) -> tuple[Parse, ...]:
    parses = analyzer().parse(word)
    return tuple(Parse(parse.normal_form, *_read_tag(str(parse.tag)), parse.score, False) for parse in parses)


@cache
def _read_tag(tag: str) -> tuple[str, frozenset[str]]:
    grammemes = tag.replace(" ", ",").split(",")
    return grammemes[0], frozenset(grammemes)
