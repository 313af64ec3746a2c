"""What each word may be: its readings, with their weights."""

import re
from bisect import bisect
from functools import cache
from typing import NamedTuple

from crfkit_lexicons.ru import classes_by_word
from crfkit_ru.language import guesses
from crfkit_ru.language.dictionary import Parse, analyse, analyzer
from crfkit_ru.language.opencorpora_to_ud import Classes, Grammemes, ud_tags
from crfkit_ru.language.shapes import normal_form, shape

FUNCTION_WORDS = classes_by_word("function_words")
_PRONOUNS = classes_by_word("pronouns")
_ABBREVIATIONS = classes_by_word("abbreviations")
_WORDS = frozenset({"lower", "title", "upper", "mixed", "compound", "hashtag", "dotted"})
_FUNCTION_POS = frozenset({"CONJ", "PRCL", "PRED", "ADVB"})
# Dictionary marks that tags do not show.
_MARKS = frozenset(
    {"Name", "Surn", "Patr", "Geox", "Orgn", "Trad", "Abbr", "Fixd", "Sgtm", "Pltm", "Subx", "Qual", "Anum", "Poss"}
    | {"Prnt", "Prdx", "Ques", "Dmns", "Impe", "Adjx", "Inmx", "ms-f", "tran", "intr", "loc2", "Infr", "Arch", "Erro"}
)
_RESPELLINGS = [
    (re.compile(pattern), spelling)
    for pattern, spelling in (
        ("(?<=[аеиоуюя])ся$", "сь"),  # явилася
        ("(?<=..)ию$", "ью"),  # жизнию
        ("(?<=..[ыи])я$", "е"),  # русския
        ("(?<=..)[ая]го$", "ого"),  # новаго
        ("(?<=..)ъ$", ""),
        ("^(бе|ра|и|во)з(?=[кпстфхцчшщ])", r"\1с"),  # безконечно
        ("(?<=..)нн", "н"),
        ("(?<=..[аея])н(?=[аоуы])", "нн"),  # указаных
        ("(?<=[еи])ш(?=(ся)?$)", "шь"),  # знаеш
        ("(?<=..)цц?а$", "тся"),  # нравицца
    )
]
# Probabilities are rounded to powers of 2, and those under 2 ** -7 count alike.
_WEIGHT_BOUNDS = [2 ** (power + 0.5) for power in range(-7, 0)]
_OVERRULED = -1  # in place of a weight: the tags are candidates, but no readings
LIKELY = 0.02  # a reading lighter than this is left out of the summaries
SECOND_CHOICE = 0.25  # the weight of a parse's other tags, beside its usual one


class Ambiguity(NamedTuple):
    """All that decides a word's readings. Thousands of words share one, and what follows from it is computed once."""

    options: tuple[tuple[tuple[str, ...], int], ...]  # for each parse, its tags and the binary log of its weight
    marks: frozenset[str]
    known: bool


# A word's ambiguity, its likeliest lemma or "" if it has no parse, and whether that is its only likely lemma.
Analysis = tuple[Ambiguity, str, bool]


def parses_of(form: str, kind: str) -> tuple[Parse, ...]:
    """The parses of a token's normal form, without a hashtag's sign or an abbreviation's stop."""
    if kind not in _WORDS:
        return ()
    parses = analyse(word := form.strip("#."))
    if kind == "hashtag" and not parses[0].known:  # several words run together, whose last ending misleads
        return ()
    return parses if parses[0].known or kind != "lower" else _respelled(word) or parses


def _respelled(word: str) -> tuple[Parse, ...]:
    """The parses of a dictionary word of which this is an old or a careless spelling."""
    for pattern, spelling in _RESPELLINGS:
        other, changes = pattern.subn(spelling, word, count=1)
        if changes and analyzer().word_is_known(other):
            return analyse(other)
    return ()


def tags_of(parse: Parse) -> tuple[str, ...]:
    return _in_ud(parse)[0]


def _in_ud(parse: Parse) -> tuple[tuple[str, ...], frozenset[str]]:
    lemma = parse.lemma.replace("ё", "е")
    return _tags_and_marks(parse.pos, parse.grammemes, _PRONOUNS.get(lemma, ()), lemma.endswith(("ся", "сь")))


@cache
def _tags_and_marks(
    pos: str, grammemes: Grammemes, classes: Classes, reflexive: bool
) -> tuple[tuple[str, ...], frozenset[str]]:
    return ud_tags(pos, grammemes, classes, reflexive), grammemes & _MARKS


def readings_of(token: str) -> dict[str, float]:
    """The readings of a folded token."""
    kind = shape(token)
    return readings(ambiguity_of(token, kind, parses_of(normal_form(token, kind), kind)))


def analysis_of(token: str, kind: str, form: str) -> Analysis:
    """For a folded token, its shape and its normal form."""
    parses = parses_of(form, kind)
    lemma = parses[0].lemma if parses else ""
    has_one_lemma = len(parses) < 2 or all(parse.lemma == lemma or parse.score < LIKELY for parse in parses)
    return ambiguity_of(token, kind, parses), lemma, has_one_lemma


def ambiguity_of(token: str, kind: str, parses: tuple[Parse, ...]) -> Ambiguity:
    lower = token.lower()
    listed = FUNCTION_WORDS.get(lower, ())
    if kind == "dotted":
        listed = tuple(f"{pos}|Abbr=Yes" for pos in _ABBREVIATIONS.get(lower[:-1], ()) if pos.isupper())
    options = [(listed, len(_WEIGHT_BOUNDS))] if listed else []
    marks = frozenset[str]()
    for parse in parses:
        tags, parse_marks = _in_ud(parse)
        marks = marks | parse_marks if marks else parse_marks
        if tags:
            # The word lists overrule the dictionary, whose function words are divided otherwise than UD's.
            overruled = listed and parse.pos in _FUNCTION_POS
            options.append((tags, _OVERRULED if overruled else bisect(_WEIGHT_BOUNDS, parse.score)))
    if not options:
        options.append((guesses.shape_tags(kind)[:1] or ("X",), 0))
    return Ambiguity(tuple(options), marks, bool(parses) and parses[0].known)


def readings(ambiguity: Ambiguity) -> dict[str, float]:
    """The tags that dictionary and word lists give, with weights that sum to 1, the heaviest first."""
    weights: dict[str, float] = {}
    for tags, power in ambiguity.options:
        if power != _OVERRULED:
            for tag in tags:
                weights[tag] = weights.get(tag, 0.0) + 2**power * (1 if tag is tags[0] else SECOND_CHOICE)
    total = sum(weights.values())
    return {tag: weights[tag] / total for tag in sorted(weights, key=weights.__getitem__, reverse=True)}
