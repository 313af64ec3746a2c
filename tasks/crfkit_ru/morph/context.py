"""Features that look past a word's neighbours, for the words that decide its case.

Each goes through a sentence once and trusts every word's likeliest reading, which is right nine times in ten.
"""

from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from typing import Any

from crfkit import Sentence
from crfkit.features import Feature, per_sentence
from crfkit_lexicons.ru import classes_by_word
from crfkit_ru.language.words import Word, describe, words_of
from crfkit_ru.morph.position import place

CACHED_PAIRS = 50_000
_VERB_KINDS = classes_by_word("verbs")
_TWO_CASES = frozenset({"в", "во", "на", "за", "под"})
_VERBS = frozenset({"finite", "infinitive", "short", "VERB"})
CLAUSE_BREAKS = frozenset({",", ";", ":", "(", ")", ".", "!", "?", "..."})
_JOINERS = frozenset({",", "и", "или", "а", "но", "либо", "да", "ни"})
_NOMINAL = frozenset({"noun", "PRON"})
_BEFORE_NOUN = frozenset({"modifier", "DET", "ADV", "PART", "ADJ"})
_DIRECT = frozenset({"Nom", "Acc", "Acc/Nom"})


def context_features() -> list[Feature]:
    """The morphology tagger's features of the sentence. One call computes them all, so words are fetched once."""
    return per_sentence(_context, names=("evidence", "place", "preposition", "verb_before", "verb_after"))


def _context(sentence: Sentence) -> tuple[Sequence[Any], ...]:
    words = words_of(sentence)
    evidence = [word.profile.evidence for word in words]
    verb_after = nearest_verb(reversed(words))[::-1]
    return evidence, place(sentence.tokens, words), preposition(words), nearest_verb(words), verb_after


def preposition(words: Sequence[Word]) -> list[str | tuple[str, str] | None]:
    """The last preposition since the last verb, with what has come after it, or with the kind of that verb."""
    found: list[str | tuple[str, str] | None] = []
    state: str | tuple[str, str] | None = None
    last = ""
    verb = None
    for word in words:
        found.append(state)
        profile = word.profile
        if profile.pos == "ADP":
            last = word.form
            state = (last, f"{last} {verb[0]}") if verb and last in _TWO_CASES else last
        elif profile.role in _VERBS:
            state = None
            verb = _VERB_KINDS.get(word.lemma)
        elif not state:
            continue
        elif profile.role in _NOMINAL:
            state = last + (" name" if profile.pos == "PROPN" else " noun")
        elif word.form in _JOINERS:
            state = last + " joined"
    return found


def nearest_verb(words: Iterable[Word]) -> list[str | None]:
    """The clause's verb, whether the word agrees with it, and whether another subject or object is in between."""
    found: list[str | None] = []
    verb = "none"
    wanted = ""  # the form that the verb asks of its subject
    governed = False  # by a preposition
    values = _feature_values(verb, False, "")
    for word in words:
        profile = word.profile
        found.append(values[wanted in profile.subject_forms] if profile.cases else None)
        if profile.role in _BEFORE_NOUN:
            continue
        if profile.verb:
            verb = profile.verb
            wanted = profile.verb_form
            values = _feature_values(verb, wanted != "", "")
        elif profile.cases:
            if not governed and profile.cases in _DIRECT:
                values = _feature_values(verb, wanted != "", profile.cases)
        elif word.form in CLAUSE_BREAKS:
            verb = verb if verb[-1] == "," else verb + ","
            values = _feature_values(verb, wanted != "", "")
        governed = profile.pos == "ADP"
    return found


@cache
def _feature_values(verb: str, finite: bool, taken: str) -> tuple[str, str]:
    """For a word that cannot be the verb's subject, and for one that can."""
    return (f"{verb} differs {taken}", f"{verb} agrees {taken}") if finite else (f"{verb} {taken}",) * 2


def may_agree(sentence: Sentence) -> list[str]:
    """Whether any readings of a word and the one before it agree."""
    forms = [word.profile.forms for word in map(describe, sentence.tokens)]
    return ["none", *map(_overlap, forms, forms[1:])]


@lru_cache(CACHED_PAIRS)
def _overlap(first: frozenset[tuple[str, str]], second: frozenset[tuple[str, str]]) -> str:
    if not (first and second):
        return "none"
    return "both" if first & second else "case" if dict(first).keys() & dict(second).keys() else "no"
