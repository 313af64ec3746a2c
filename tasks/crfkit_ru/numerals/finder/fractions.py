"""Fractions, with a slash or as one sign, and the seasons that look like them."""

import re
import unicodedata
from functools import partial

from crfkit_ru.numerals.expression import Expression
from crfkit_ru.numerals.finder import numbers
from crfkit_ru.numerals.finder.cursor import Cursor
from crfkit_ru.numerals.finder.phrases import build
from crfkit_ru.numerals.finder.units import (
    Tail,
    read_suffix,
    read_tail,
)
from crfkit_ru.numerals.grammar import speller
from crfkit_ru.numerals.grammar.forms import CARDINAL, COUNTING, FEM, GEN, ORDINALS, Form, inanimate, select
from crfkit_ru.numerals.grammar.speller import Number

SIGNS = "½⅓⅔¼¾⅕⅖⅗⅘⅙⅚⅐⅛⅜⅝⅞⅑⅒"

_SLASHED = re.compile(r"(?:(\d{1,3}) (?=\d[/⁄]\d{1,2}\b))?(\d{1,9})[/⁄](\d{1,9})(?!\d|[/.,]\d)").match
_SEASON = re.compile(r"([12]\d{3}) ?/ ?(\d{4}|\d\d)(?!\d|[/.,]\d)").match
_LABELS = inanimate(select(CARDINAL, genders=[FEM]))


def season(cursor: Cursor) -> Expression | None:
    """2017/18."""
    found = _SEASON(cursor.text, cursor.start)
    if not found or (int(found[2]) - int(found[1])) % 100 != 1:
        return None
    years = [Number(found[1]), Number(found[2])]
    expression = build(cursor, cursor.start, years, ["", " – "], read_tail(cursor, found.end(), years[0]), "season")
    expression.labels = expression.labels & (ORDINALS | COUNTING) or expression.labels
    return expression


def slashed(cursor: Cursor) -> Expression | None:
    found = _SLASHED(cursor.text, cursor.start)
    if not found:
        return None
    whole, first, second = found.groups()
    proper = int(first) < int(second) and not first.startswith("0") and not second.startswith("0")
    if not proper or (int(second) > 100 and int(second) % 100) or cursor.is_house() or "№" in cursor.before()[-3:]:
        return None
    start, sign, _ = numbers.lead(cursor)
    return fraction(cursor, start if sign else cursor.start, sign, whole or "", (int(first), int(second)), found.end())


def single_sign(cursor: Cursor) -> Expression | None:
    if cursor.text[cursor.start] not in SIGNS:
        return None
    return fraction(cursor, cursor.start, "", "", value_of(cursor.text[cursor.start]), cursor.end)


def value_of(sign: str) -> tuple[int, int]:
    numerator, denominator = unicodedata.normalize("NFKC", sign).split("⁄")
    return int(numerator), int(denominator)


def fraction(cursor: Cursor, start: int, sign: str, whole: str, value: tuple[int, int], end: int) -> Expression:
    if whole and value == (1, 2):
        number = Number(whole, "5", half=True)
        return build(cursor, start, [number], [sign], read_tail(cursor, end, number))
    part = Number("0", "1")
    tail = read_tail(cursor, end, part)
    if tail.end == end and (letters := read_suffix(cursor, end))[0]:  # 1/8-й финала
        tail = Tail(letters[1])
    labels = _LABELS & select(CARDINAL, [GEN]) if sign in numbers.GOVERNING_SIGNS.values() else _LABELS
    return Expression(start, tail.end, "fraction", partial(_say, sign, whole, value, tail), labels, part, "доля")


def _say(sign: str, whole: str, value: tuple[int, int], tail: Tail, form: Form) -> str:
    words = [speller.whole_part(int(whole), form.case)] if whole else []
    words.append(speller.fraction(*value, form.case))
    scale = tail.scale.after("part", form.case) if tail.scale else tail.spelled_scale
    unit = tail.counted.after("round" if scale else "part", form.case) if tail.counted else ""
    return sign + " ".join(filter(None, [*words, scale, unit, tail.adjective]))
