"""Numbers that are the start of a word: "5-го", "10-ти", "37-летний", "152-мм", "10-ка"."""

import re
from functools import lru_cache, partial

from crfkit_lexicons.ru.numerals import table
from crfkit_ru.numerals.finder import units as tails
from crfkit_ru.numerals.finder.cursor import Site
from crfkit_ru.numerals.finder.phrases import build
from crfkit_ru.numerals.finder.units import Tail
from crfkit_ru.numerals.grammar import speller
from crfkit_ru.numerals.grammar.forms import CARDINALS, COLLECTIVE, ORDINALS, select
from crfkit_ru.numerals.grammar.speller import Number, size_of
from crfkit_ru.numerals.passage import Expression

_ADJECTIVES = {row[0]: row[1] for row in table("adjectives")}
_ADJECTIVE_UNIT = re.compile(rf"-({'|'.join(_ADJECTIVES)})(?!\w)| ?(%)-?(?:н?([ыоау]?[йяюехм]|о?го|о?му|ы?ми))\b").match
_NOUNS = {row[0]: row[1] for row in table("nouns")}
_NOUN_ENDING = re.compile(r"-(к(?:[аиеу]|ой))\b").match
_HANGING = re.compile(r"-(?=,? (?:и|или|либо|до) \d+-[а-я]{4}|, \d+-)").match


def suffixed(site: Site, start: int, numbers: list[Number], joints: list[str], end: int) -> Expression | None:
    """An expression such as "5-го" or "1980-90-х гг.", whose last letters leave few forms."""
    letters, after = tails.suffix(site, end)
    if not letters:
        return None
    last = numbers[-1]
    # The ending is that of the last word or two, so large numbers share their answers.
    labels = _labels(last if last.decimals or last.value <= 10 or not last.value % 100 else _shortened(last), letters)
    tail = tails.nouns(site, after, last)
    expression = build(site, start, numbers, joints, tail, f"-{letters[-2:]}")
    if tail.end > after and not labels & expression.labels:
        expression = build(site, start, numbers, joints, Tail(after), expression.shape)
    expression.labels = labels & expression.labels if expression.end > after else labels
    expression.kind = "suffixed"
    return expression if labels else None


def _shortened(number: Number) -> Number:
    rest = number.value % 100
    return Number(str(115 if 10 <= rest <= 20 else 120 + rest % 10 if rest % 10 else 100 + rest))


@lru_cache(1 << 12)
def _labels(number: Number, letters: str) -> frozenset[str]:
    if number.decimals:
        return tails.fitting(CARDINALS, partial(speller.spell, number), letters)
    possible = ORDINALS
    # 2000-х is never "двух тысячах", nor 3-я "тремя", nor 1-й "одной".
    if letters in ("ти", "и") or (size_of(number) != "round" and letters not in ("я", "й")):
        possible |= CARDINALS
    if number.value <= 10 and letters in ("ро", "еро", "их", "е", "ое"):
        possible |= select(COLLECTIVE)
    return tails.fitting(possible, partial(speller.spell, number), letters)


def compound(site: Site, numbers: list[Number], joints: list[str], end: int) -> Expression | None:
    text, last = site.text, numbers[-1]
    unit, rest = _ADJECTIVE_UNIT(text, end), tails.compound(site, end, last)
    if unit or rest or _HANGING(text, end):
        stem = "".join(joint + speller.compound_stem(number) for joint, number in zip(joints, numbers, strict=True))
        if unit:
            speak = partial(speller.adjective, stem + _ADJECTIVES[unit[1] or unit[2]])
            labels = tails.fitting(ORDINALS, speak, unit[3]) if unit[3] else ORDINALS
            return Expression(site.start, unit.end(), "compound", speak, labels or ORDINALS, last, shape="adjective")
        if rest:
            return Expression(site.start, rest[1], "compound", stem + site.as_typed(*rest))
        return Expression(site.start, end, "compound", stem)
    if len(numbers) == 1 and last.whole in _NOUNS and not last.decimals and (ending := _NOUN_ENDING(text, end)):
        return Expression(site.start, ending.end(), "compound", _NOUNS[last.whole] + ending[1])
    return None
