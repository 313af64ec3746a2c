"""The commonest expression: a number or a range, with whatever sign, suffix, scale and unit it has."""

import re
from dataclasses import replace

from crfkit_ru.numerals.expression import Expression
from crfkit_ru.numerals.finder import fractions, numbers, suffixes
from crfkit_ru.numerals.finder.cursor import Cursor
from crfkit_ru.numerals.finder.phrases import Phrase, build
from crfkit_ru.numerals.finder.repeats import repeated_in_words
from crfkit_ru.numerals.finder.units import (
    Tail,
    is_spoken_with_number,
    read_tail,
)
from crfkit_ru.numerals.grammar.forms import GEN, PLAIN
from crfkit_ru.numerals.grammar.speller import Number, size_of

_MIXED = re.compile(rf" ?([{fractions.SIGNS}])").match
_BETWEEN_WORDS = re.compile(r"(?:^|(?<=[а-яА-Я,] ))([1-9]\d{0,3}) ([а-я]{3,})\b").match
_PLUS = re.compile(r"\+(?! ?\d|\+)").match


def between_words(cursor: Cursor) -> Expression | None:
    """A short cut for most numbers, which stand between two ordinary words."""
    found = _BETWEEN_WORDS(cursor.text, cursor.start)
    if not found or found[2] in cursor.units.openings or is_spoken_with_number(found[2]):
        return None
    return build(cursor, cursor.start, [Number(found[1])], [""], Tail(cursor.end))


def amount(cursor: Cursor) -> Expression | None:
    start, sign, currency = numbers.lead(cursor)
    found, joints, end = numbers.read(cursor, currency is not None)
    if not found:
        return None
    last, has_letters = found[-1], cursor.text[end : end + 1] not in ("", ",", ".", ")")
    if has_letters and not currency and (compound := suffixes.compound(cursor, found, joints, end)):
        return compound
    if mixed := _MIXED(cursor.text, end):
        if len(found) > 1 or last.decimals:
            return None
        return fractions.fraction(cursor, start, sign, last.whole, fractions.value_of(mixed[1]), mixed.end())
    joints[0] = sign
    if has_letters and not currency and (suffixed := suffixes.suffixed(cursor, start, found, joints, end)):
        return suffixed
    tail = read_tail(cursor, end, last, currency is not None)
    if "(" in cursor.text[tail.end : tail.end + 2] and len(found) == 1 and not sign:
        counted = replace(tail, counted=currency) if currency else tail
        if repeated := repeated_in_words(cursor, start, last, counted):
            return repeated
    if currency:
        is_repeated = cursor.word_after(tail.end).lemma == currency.phrase  # "$4 млн долларов"
        tail = replace(tail, counted=None if is_repeated else currency, ordered=None)
    elif tail.end == end:
        if _PLUS(cursor.text, end) and not cursor.is_in_formula():
            return Expression(start, end + 1, "code", Phrase(found, joints, tail)(PLAIN) + " плюс")
        if cursor.text[end : end + 1].isalpha() and _is_part_of_name(cursor, end):
            return Expression(start, end, "code", Phrase(found, joints, tail)(PLAIN))
    if last.decimals == "5" and not (tail.scale or tail.counted or tail.adjective) and _takes_half(cursor, last, end):
        found[-1] = last._replace(half=True)
    return build(cursor, start, found, joints, tail)


def _is_part_of_name(cursor: Cursor, end: int) -> bool:
    """5G, 10А and 3Com, but not a missing space, as in "5человек"."""
    letters = cursor.word_after(end)
    if len(letters.text) == 1 and cursor.word_after(end + 1).lemma == "класс":
        return False
    return len(letters.text) < 3 or letters.pos == "LATN"


def _takes_half(cursor: Cursor, number: Number, end: int) -> bool:
    """People say "два с половиной года", and "5,5 тысяч" can be read in no other way."""
    noun = cursor.word_after(end)
    if not number.value or not noun.nouns:
        return False
    if any(cell.case == GEN and not cell.plural for cell in noun.nouns):
        return size_of(Number(number.whole)) == "few" and "time" in noun.classes
    return True
