"""Russian acronyms and initials, said letter by letter or as a word."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache

from crfkit_lexicons.ru import word_classes
from crfkit_ru.language.dictionary import analyse
from crfkit_ru.numerals.expansion.letters import spell_out
from crfkit_ru.numerals.expression import Expression

_CAPITALS = re.compile(r"(?<![^\W\d_])([А-Я][А-Яа-я]*[А-Я])([а-я]{1,3})?(?![^\W\d_])|(?<![^\W\d_])[А-Яб-я](?![^\W\d_])")
_SHOUTED = re.compile(r"[А-Я]{2,}[ ,]+$").search, re.compile(r"[ ,]+[А-Я]{2,}\b").match
_MORE_OF_NAME = re.compile(r" ?[А-Я]|[,;:]").match
_SURNAME_FIRST = re.compile(r"(?:ов|ев|ин|ова|ева|ина|кий|кая|ко) [А-Я]\. ?[А-Я]\. [А-Я]$").search
_VOWELS = "АЕИОУЫЭЮЯ"
_ONE_LETTER_WORDS = "вксбж"
# What a Russian word can start and end with, round its vowels.
_SAYABLE = re.compile(
    rf"(?:[БВГКПФТДХЗ]?[РЛ]|С[ПТКМНЛВ]?|СТР|[ГКДЗТ]В|[^{_VOWELS}])?[{_VOWELS}]+(?:[^{_VOWELS}]{{1,3}}[{_VOWELS}]+)*"
    rf"(?:[РЛНМЙ][^{_VOWELS}]|С[ТК]|КС|[^{_VOWELS}])?"
).fullmatch


@cache
def _listed() -> dict[str, str]:
    classes = word_classes("numerals/acronyms")
    said = {acronym: spell_out(acronym) for acronym in classes["spelled"]}
    said |= {acronym: acronym.lower() for acronym in classes["word"]}
    return said | dict(entry.split("=") for entry in classes["said"])


def find_acronyms(text: str) -> Iterator[Expression]:
    for found in _CAPITALS.finditer(text):
        if expression := _acronym(found) if found[1] else _letter(found):
            yield expression


def _acronym(found: re.Match[str]) -> Expression | None:
    text, (start, end), capitals = found.string, found.span(), found[1]
    neighbours = _SHOUTED[0](text, max(0, start - 20), start), _SHOUTED[1](text, end)
    is_shouted = any(_is_word(near[0].strip(" ,")) for near in neighbours if near)
    is_plain = len(capitals) > 3 or _SAYABLE(capitals) or analyse(capitals)[0].pos != "NOUN"  # МГУ is no form of мга
    if _is_word(capitals) and (is_shouted or (is_plain and capitals not in _listed())):
        return None  # an ordinary word in capitals
    return Expression(start, end, "acronym", _said(capitals) + (found[2] or ""), rule="acronym")


@lru_cache(1 << 12)
def _is_word(capitals: str) -> bool:
    has_vowel = any(letter in _VOWELS for letter in capitals)
    ordinary = (parse.known and parse.grammemes.isdisjoint(("Abbr", "Orgn", "INTJ")) for parse in analyse(capitals))
    return has_vowel and any(ordinary)


def _said(acronym: str) -> str:
    if acronym in _listed():
        return _listed()[acronym]
    if not acronym.isupper():  # СПбГУ, or ГосНИИ
        parts = re.findall(r"[А-Я][а-я]{2,}|(?:[А-Я][а-я]?(?![а-я]))+", acronym)
        return "-".join(part.lower() if part[1:].islower() and len(part) > 2 else _said(part.upper()) for part in parts)
    is_long = len(acronym) > 6 and any(letter in _VOWELS for letter in acronym)
    is_short = len(acronym) == 2 or (len(acronym) == 3 and acronym[1] not in _VOWELS)
    return acronym.lower() if is_long or (_SAYABLE(acronym) and not is_short) else spell_out(acronym)


def _letter(found: re.Match[str]) -> Expression | None:
    """An initial, or the letter of a house or a class. Not a word of one letter."""
    text, (start, end), letter = found.string, found.span(), found[0]
    before, after = text[max(0, start - 1) : start], text[end : end + 1]
    is_initial = letter.isupper() and after == "."
    is_in_word = before in ("-", "'", "’", "/") and not text[start - 2 : start - 1].isdigit()
    is_letter = is_initial or before.isdigit() or after in ("»", ")", "-", "")
    # The dot after an initial would be heard as a pause. After "Иванов И. И." it may end the sentence.
    drops_dot = is_initial and _MORE_OF_NAME(text, end + 1) and not _SURNAME_FIRST(text, max(0, start - 9), end + 3)
    if (
        is_in_word
        or (letter.upper() in _VOWELS and not drops_dot)
        or (letter.lower() in _ONE_LETTER_WORDS and not is_letter)
    ):
        return None
    return Expression(start, end + bool(drops_dot), "acronym", spell_out(letter), rule="letter")
