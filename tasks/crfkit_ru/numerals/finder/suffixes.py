"""Numbers that are the start of a word: "5-го", "10-ти", "37-летний", "152-мм", "10-ка"."""

import re
from functools import lru_cache, partial

from crfkit_lexicons.ru.numerals import table
from crfkit_ru.numerals.expression import Expression
from crfkit_ru.numerals.finder.cursor import Cursor
from crfkit_ru.numerals.finder.phrases import build
from crfkit_ru.numerals.finder.units import (
    Tail,
    forms_ending_in,
    read_compound,
    read_suffix,
    read_tail,
)
from crfkit_ru.numerals.grammar import speller
from crfkit_ru.numerals.grammar.forms import CARDINALS, COLLECTIVE, FEM, ORDINAL, ORDINALS, PLAIN, select
from crfkit_ru.numerals.grammar.speller import Number, size_of

_ADJECTIVES = {row[0]: row[1] for row in table("adjectives")}
_AFTER_HYPHEN = "|".join(spelling for spelling in _ADJECTIVES if len(spelling) > 1 or spelling in "%л")  # 5-м is пятом
_ADJECTIVE_UNIT = re.compile(rf"-({_AFTER_HYPHEN})(?!\w)| ?(%)-?(?:н?([ыоау]?[йяюехм]|о?го|о?му|ы?ми))\b").match
_ROOMS = re.compile(r"(?:-?х)?[- ]?комн\b|(?:-?х[- ]?|-)?к(?=\.? ?кв(?:арт|\.?(?! ?\d)\B|\.?,))").match
_FEMININE = select(ORDINAL, genders=[FEM])
_NOUNS = {row[0]: row[1] for row in table("nouns")}
_NOUN_ENDING = re.compile(r"-(к(?:[аиеу]|ой))\b").match
_HANGING = re.compile(r"-(?=,? (?:и|или|либо|до) \d+-[а-я]{4}|, \d+-)").match


def suffixed(cursor: Cursor, start: int, numbers: list[Number], joints: list[str], end: int) -> Expression | None:
    """An expression such as "5-го" or "1980-90-х гг.", whose last letters leave few forms."""
    letters, after = read_suffix(cursor, end)
    if not letters:
        return None
    last = numbers[-1]
    # The ending is that of the last word or two, so large numbers share their answers.
    labels = _labels(last if last.decimals or last.value <= 10 or not last.value % 100 else _shortened(last), letters)
    tail = read_tail(cursor, after, last)
    expression = build(cursor, start, numbers, joints, tail, f"-{letters[-2:]}")
    if tail.end > after and not labels & expression.labels:
        expression = build(cursor, start, numbers, joints, Tail(after), expression.shape)
    expression.labels = labels & expression.labels if expression.end > after else labels
    expression.kind = "suffixed"
    return expression if labels else None


def _shortened(number: Number) -> Number:
    rest = number.value % 100
    return Number(str(115 if 10 <= rest <= 20 else 120 + rest % 10 if rest % 10 else 100 + rest))


@lru_cache(1 << 12)
def _labels(number: Number, letters: str) -> frozenset[str]:
    if number.decimals:
        return forms_ending_in(CARDINALS, partial(speller.spell, number), letters)
    possible = ORDINALS
    # 2000-х is never "двух тысячах", nor 3-я "тремя", nor 1-й "одной".
    if letters in ("ти", "и") or (size_of(number) != "round" and letters not in ("я", "й")):
        possible |= CARDINALS
    if number.value <= 10 and letters in ("ро", "еро", "их", "е", "ое"):
        possible |= select(COLLECTIVE)
    return forms_ending_in(possible, partial(speller.spell, number), letters)


def unit_adjective(number: Number, spelling: str) -> str:
    """A measure as one adjective in its dictionary form: девятипроцентный."""
    if number.decimals and spelling != "мм" and not (number.decimals == "5" and number.value):
        return f"{speller.spell(number, PLAIN)} {_ADJECTIVES[spelling]}"
    return speller.compound_stem(number) + _ADJECTIVES[spelling]


def compound(cursor: Cursor, numbers: list[Number], joints: list[str], end: int) -> Expression | None:
    text, last = cursor.text, numbers[-1]
    unit, rest = _ADJECTIVE_UNIT(text, end), read_compound(cursor, end, last)
    if rooms := _ROOMS(text, end):
        speak = partial(speller.adjective, unit_adjective(last, "комн"))
        if len(numbers) == 1 and last.value < 10:
            end = cursor.past_dot(rooms.end(), True)
            return Expression(cursor.start, end, "compound", speak, _FEMININE, last, shape="adjective")
    if unit or rest or _HANGING(text, end):
        stem = "".join(joint + speller.compound_stem(number) for joint, number in zip(joints, numbers, strict=True))
        if unit:
            earlier = stem.removesuffix(speller.compound_stem(last))
            speak = partial(speller.adjective, earlier + unit_adjective(last, unit[1] or unit[2]))
            labels = forms_ending_in(ORDINALS, speak, unit[3]) if unit[3] else ORDINALS
            return Expression(cursor.start, unit.end(), "compound", speak, labels or ORDINALS, last, shape="adjective")
        if rest:
            stem = "дву" if stem == "двух" and text.startswith(("кратн", "значн", "сторонн"), rest[0]) else stem
            return Expression(cursor.start, rest[1], "compound", stem + cursor.passage.as_typed(*rest))
        return Expression(cursor.start, end, "compound", stem)
    if len(numbers) == 1 and last.whole in _NOUNS and not last.decimals and (ending := _NOUN_ENDING(text, end)):
        return Expression(cursor.start, ending.end(), "compound", _NOUNS[last.whole] + ending[1])
    return None
