"""What each word may be: its readings with their weights, and the wider set of candidate tags."""

from collections.abc import Iterator
from functools import cache, lru_cache
from math import log2
from typing import NamedTuple

from crfkit_lexicons.ru import classes_by_word
from crfkit_ru.analysis import CACHED_WORDS, Parse, analyse
from crfkit_ru.morph import guesses
from crfkit_ru.morph.mapping import Grammemes, ud_tags
from crfkit_ru.morph.tags import role
from crfkit_ru.morph.variants import near_tags
from crfkit_ru.shapes import normal_form

FUNCTION_WORDS = classes_by_word("function_words")
_PRONOUNS = classes_by_word("pronouns")
_ABBREVIATIONS = classes_by_word("abbreviations")
_WORDS = frozenset({"lower", "title", "upper", "mixed", "compound", "hashtag"})
_FUNCTION_POS = frozenset({"CONJ", "PRCL", "PRED", "ADVB"})
RAREST = 7  # readings that are 2 ** 7 times rarer than certainty, or rarer still, count alike
SECOND_CHOICE = 0.25  # the weight of a parse's other tags, beside its usual one


class Ambiguity(NamedTuple):
    """All that decides a word's candidates. Thousands of words share one, and what follows from it is computed once."""

    shape: str
    parses: tuple[tuple[tuple[str, ...], Grammemes, int], ...]  # the tags of each, its grammemes and its rarity
    listed: tuple[str, ...]  # the tags that the word lists give
    ending: str | None  # of a word that the dictionary does not know, or that may be a name
    known: bool
    short: bool  # short enough to be an abbreviation without showing it


def parses_of(token: str, kind: str) -> tuple[Parse, ...]:
    """The parses of the word that a token stands for, without a hashtag's sign or drawn-out letters."""
    if kind not in _WORDS and kind != "dotted":
        return ()
    return analyse(normal_form(token, kind).strip("#."))


def tags_of(parse: Parse) -> tuple[str, ...]:
    lemma = parse.lemma.replace("ё", "е")
    return ud_tags(parse.pos, parse.grammemes, _PRONOUNS.get(lemma, ()), lemma.endswith(("ся", "сь")))


def ambiguity_of(token: str, kind: str) -> Ambiguity:
    parses, lower = parses_of(token, kind), token.lower()
    known = bool(parses) and parses[0].known
    listed = FUNCTION_WORDS.get(lower, ())
    if kind == "dotted":
        listed = tuple(f"{pos}|Abbr=Yes" for pos in _ABBREVIATIONS.get(lower[:-1], ()) if pos.isupper())
    needs_ending = parses and not listed and (not known or kind == "title")
    return Ambiguity(
        kind,
        tuple([(tags_of(parse), parse.grammemes, _rarity(parse.score)) for parse in parses]),
        listed,
        guesses.ending_of(lower) if needs_ending else None,
        known,
        bool(parses) and len(token) <= (1 if known else 3),
    )


@lru_cache(CACHED_WORDS)
def _rarity(share: float) -> int:
    return min(round(-log2(share)), RAREST) if share > 0 else RAREST


def readings(ambiguity: Ambiguity) -> dict[str, float]:
    """The tags that dictionary and word lists give, with weights that sum to 1, the heaviest first."""
    weights: dict[str, float] = {}
    for tag, weight in _weighted_tags(ambiguity):
        weights[tag] = weights.get(tag, 0.0) + weight
    total = sum(weights.values())
    return {tag: weights[tag] / total for tag in sorted(weights, key=lambda tag: -weights[tag])}


def _weighted_tags(ambiguity: Ambiguity) -> Iterator[tuple[str, float]]:
    yield from ((tag, SECOND_CHOICE if rank else 1.0) for rank, tag in enumerate(ambiguity.listed))
    for tags, grammemes, rarity in ambiguity.parses:
        if ambiguity.listed and grammemes & _FUNCTION_POS:
            continue
        yield from ((tag, 2.0**-rarity * (SECOND_CHOICE if rank else 1)) for rank, tag in enumerate(tags))
    if not ambiguity.listed and not any(tags for tags, _, _ in ambiguity.parses):
        yield next(iter(guesses.shape_tags(ambiguity.shape)), "X"), 1.0


def candidates(ambiguity: Ambiguity) -> frozenset[str]:
    kind = ambiguity.shape
    capitalised = kind not in ("lower", "compound")
    tags = set(guesses.shape_tags(kind))
    for tag in {*readings(ambiguity), *(tag for own, _, _ in ambiguity.parses for tag in own)}:
        tags |= near_tags(tag, capitalised)
    if (ambiguity.ending is not None and not ambiguity.known) or (
        ambiguity.ending is not None and any(role(tag) == "noun" for tag in readings(ambiguity))
    ):
        tags |= guesses.unknown_word_tags(ambiguity.ending, capitalised)
    abbreviated = any("Abbr" in grammemes for _, grammemes, _ in ambiguity.parses[:1])
    if kind in ("dotted", "initial") or abbreviated or (not ambiguity.known and (kind == "upper" or ambiguity.short)):
        tags |= guesses.abbreviation_tags(kind == "initial" or kind == "upper")
    elif ambiguity.short:
        tags |= {"X", "NOUN|Abbr=Yes", "PROPN|Abbr=Yes"}
    return _shared(frozenset(tags))


@cache
def _shared(tags: frozenset[str]) -> frozenset[str]:
    """One object for equal sets, which saves memory and lets caches compare them by identity."""
    return tags
