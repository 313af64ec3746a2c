"""Exponents, and the marks of footnotes."""

import re
from functools import partial

from crfkit_ru.numerals.expression import Expression
from crfkit_ru.numerals.finder.cursor import Cursor
from crfkit_ru.numerals.finder.units import read_tail
from crfkit_ru.numerals.grammar import speller
from crfkit_ru.numerals.grammar.forms import CARDINAL, FEM, LOC, MASC, NOM, ORDINAL, Form, inanimate, select
from crfkit_ru.numerals.grammar.speller import Number
from crfkit_ru.numerals.grammar.units import MONTHS
from crfkit_ru.numerals.text.plain import SUPERSCRIPTS

_POWER = re.compile(
    r"(?:(\d{1,9})(?:[,.](\d{1,9}))? ?[×·⋅*xх] ?(?=10))?"
    rf"(\d{{1,9}})(?:\^([-−]?)(\d{{1,3}})(?!\d)|(?<=10)([-−⁻]?)([{SUPERSCRIPTS}]{{1,3}})(?![{SUPERSCRIPTS}]))"
).match
_BRACKETED = re.compile(r"(?:(?<=\[)|(?<=\[\^))\d{1,3}]").match
_BEFORE_FOOTNOTE = re.compile(r"(?:[а-яА-Я]{2}|[.,;:!?»\")\]%]) ?\[\^?$|\d\[\^?$").search
_CYRILLIC_BASES = ("х", "у", "м", "км", "дм", "см", "мм", "ч", "сек", "мин")
_LOWERED = str.maketrans(SUPERSCRIPTS, "0123456789")
_CASES = inanimate(select(CARDINAL, genders=[MASC]))


def power(cursor: Cursor) -> Expression | None:
    """2^8 and 3·10⁸ м."""
    found = _POWER(cursor.text, cursor.start)
    if not found:
        return None
    tail = read_tail(cursor, found.end(), Number("10"))
    unit = f" {tail.counted.after('round', NOM)}" if tail.counted and not tail.scale and not tail.spelled_scale else ""
    rest = _to_the(int(found[5] or found[7].translate(_LOWERED)), bool(found[4] or found[6])) + unit
    if found[1]:
        rest = f"на {speller.cardinal(int(found[3]))} {rest}"
    speak = partial(_say_before, Number(found[1] or found[3], found[2] or ""), rest)
    return Expression(cursor.start, tail.end if unit else found.end(), "integer", speak, _CASES, unit="степень")


def _to_the(exponent: int, negative: bool) -> str:
    ordinal = speller.ordinal(exponent, Form(ORDINAL, LOC, FEM))
    return f"в минус {ordinal} степени" if negative else f"{'во' if exponent == 2 else 'в'} {ordinal} степени"


def _say_before(number: Number, rest: str, form: Form) -> str:
    return f"{speller.spell(number, form)} {rest}"


def superscript(cursor: Cursor) -> Expression | None:
    """An exponent after a number, a variable or a unit. After a word or a sentence, a footnote."""
    if cursor.text[cursor.start] not in SUPERSCRIPTS:
        return None
    before = cursor.before().rstrip("-−")
    if not before:
        is_power = cursor.previous is not None and cursor.previous.kind not in ("footnote", "year", "date", "percent")
    elif before[-1].isalpha():
        base = cursor.word_before(cursor.start - (before != cursor.before())).text
        is_power = base in _CYRILLIC_BASES or not ("а" <= base[-1] <= "я" or len(base) > 3)
    else:
        is_power = before[-1] == ")" and cursor.is_in_formula()
    return exponent(cursor) if is_power and cursor.end - cursor.start < 4 else footnote(cursor)


def exponent(cursor: Cursor) -> Expression:
    value, negative = int(_digits(cursor)), cursor.before().endswith(("-", "−"))
    said = {2: "в квадрате", 3: "в кубе"}.get(value) if not negative else None
    return Expression(cursor.start - negative, cursor.end, "code", said or _to_the(value, negative))


def footnote(cursor: Cursor) -> Expression:
    return Expression(cursor.start, cursor.end, "footnote", f"сноска {speller.code(_digits(cursor))}")


def bracketed_footnote(cursor: Cursor) -> Expression | None:
    """[3] after a word, but not the index in a[3]."""
    if not _BRACKETED(cursor.text, cursor.start) or cursor.word_after(cursor.end + 1).text in MONTHS:
        return None
    start = cursor.text.rindex("[", 0, cursor.start)
    if start < cursor.floor or not _BEFORE_FOOTNOTE(cursor.text[max(0, start - 3) : cursor.start]):
        return None
    return Expression(start, cursor.end + 1, "footnote", f"сноска {speller.code(_digits(cursor))}")


def _digits(cursor: Cursor) -> str:
    return cursor.text[cursor.start : cursor.end].translate(_LOWERED)
