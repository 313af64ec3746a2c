"""The dictionary analysis that all Russian tasks share. No other module reads pymorphy's internals."""

from functools import cache, lru_cache
from operator import itemgetter
from typing import Any, NamedTuple

CACHED_WORDS = 50_000
# The longest dictionary words have about 40 letters, and guessing at a longer one only costs time.
LONGEST_WORD = 48

Place = tuple[int, int, str]  # a paradigm, a form in it, and the dictionary's spelling of the word
Entry = tuple[float, str, Place]  # a reading's probability given the word, its OpenCorpora tag, and its place


class Parse(NamedTuple):
    """One reading of a word, in OpenCorpora's terms."""

    lemma: str  # lower case, with ё where the dictionary has it
    pos: str  # NOUN, ADJF and so on; for what is not a Russian word NUMB, ROMN, LATN, PNCT or UNKN
    grammemes: frozenset[str]  # the part of speech is among them
    score: float  # the reading's probability given the word, as far as the dictionary knows
    known: bool  # False for a guess from the word's ending or prefix


@cache
def analyzer() -> Any:
    """pymorphy's analyzer, for its public methods such as `parse` and `word_is_known`."""
    from pymorphy3 import MorphAnalyzer

    return MorphAnalyzer(lang="ru")


def analyse(word: str) -> tuple[Parse, ...]:
    """Every reading of a folded word, the likeliest first. There is always one, and letter case is ignored."""
    return _analyse(word.lower())


@lru_cache(CACHED_WORDS)
def _analyse(word: str) -> tuple[Parse, ...]:
    if entries := look_up(word):
        return tuple([Parse(lemma_at(place), *read_tag(tag), score, True) for score, tag, place in entries])
    guesses = analyzer().parse(word) if _is_readable(word) else ()
    parses = tuple(Parse(guess.normal_form, *read_tag(str(guess.tag)), guess.score, False) for guess in guesses)
    return parses or (Parse(word, *read_tag("UNKN"), 1.0, False),)


def look_up(word: str) -> list[Entry]:
    """The dictionary's readings of a folded lower-case word, the likeliest first, and none for an unknown word.

    This takes a third of the time that pymorphy's `parse` needs to build its objects.
    """
    if not _is_readable(word):
        return []
    morph = analyzer()
    places = [
        (paradigm, form, spelling)
        for spelling, forms in morph.dictionary.words.similar_items(word, morph.char_substitutes)
        for paradigm, form in forms
    ]
    if len(places) < 2:
        return [(1.0, _tag_at(place[0], place[1]), place) for place in places]
    count = morph.prob_estimator.p_t_given_w.get
    entries = []
    total = 0
    for place in places:
        tag = _tag_at(place[0], place[1])
        # Uses were counted by spelling, and a folded word stands for the one with ё too.
        uses = count(f"{word}:{tag}", 0) + (place[2] != word and count(f"{place[2]}:{tag}", 0))
        entries.append((uses, tag, place))
        total += uses
    entries.sort(key=itemgetter(0), reverse=True)
    return [(uses / total if total else 1 / len(places), tag, place) for uses, tag, place in entries]


def lemma_at(place: Place) -> str:
    """The lemma of an entry, with ё where the dictionary has it."""
    return analyzer().dictionary.build_normal_form(*place)


@cache
def read_tag(tag: str) -> tuple[str, frozenset[str]]:
    """An OpenCorpora tag's part of speech, and all its grammemes."""
    grammemes = tag.replace(" ", ",").split(",")
    return grammemes[0], frozenset(grammemes)


def all_tags() -> list[str]:
    """The OpenCorpora tag of every form that some word has."""
    return list(map(str, analyzer().dictionary.gramtab))


@cache
def _tag_at(paradigm: int, form: int) -> str:
    return str(analyzer().dictionary.build_tag_info(paradigm, form))


def _is_readable(word: str) -> bool:
    # pymorphy's automata take UTF-8, which has no room for half of a surrogate pair, and end a key at a control code.
    return len(word) <= LONGEST_WORD and word.isprintable()
