"""Fractions, with a slash or as one sign, and the seasons that look like them."""

import re
import unicodedata
from functools import partial

from crfkit_ru.numerals.finder import numbers
from crfkit_ru.numerals.finder import units as tails
from crfkit_ru.numerals.finder.cursor import Site
from crfkit_ru.numerals.finder.phrases import build
from crfkit_ru.numerals.finder.units import Tail
from crfkit_ru.numerals.grammar import speller
from crfkit_ru.numerals.grammar.forms import CARDINAL, COUNTING, FEM, MASC, ORDINALS, Form, inanimate, select
from crfkit_ru.numerals.grammar.speller import Number
from crfkit_ru.numerals.passage import Expression

SIGNS = "½⅓⅔¼¾⅕⅖⅗⅘⅙⅚⅐⅛⅜⅝⅞⅑⅒"

_SLASHED = re.compile(r"(?:(\d{1,3}) (?=\d[/⁄]\d{1,2}\b))?(\d{1,9})[/⁄](\d{1,9})(?!\d|[/.,]\d| ?= ?\d)").match
_SEASON = re.compile(r"([12]\d{3}) ?/ ?(\d{4}|\d\d)(?!\d|[/.,]\d)").match
_LABELS = inanimate(select(CARDINAL, genders=[FEM]))


def season(site: Site) -> Expression | None:
    """2017/18."""
    found = _SEASON(site.text, site.start)
    if not found or (int(found[2]) - int(found[1])) % 100 != 1:
        return None
    years = [Number(found[1]), Number(found[2])]
    expression = build(site, site.start, years, ["", "-"], tails.nouns(site, found.end(), years[0]), "season")
    expression.labels = expression.labels & (ORDINALS | COUNTING) or expression.labels
    return expression


def slashed(site: Site) -> Expression | None:
    found = _SLASHED(site.text, site.start)
    if not found:
        return None
    whole, first, second = found.groups()
    proper = int(first) < int(second) and not first.startswith("0") and not second.startswith("0")
    if not proper or (int(second) > 100 and int(second) % 100) or site.is_house():
        return None
    start, sign, _ = numbers.lead(site)
    return fraction(site, start if sign else site.start, sign, whole or "", (int(first), int(second)), found.end())


def single_sign(site: Site) -> Expression:
    return fraction(site, site.start, "", "", value_of(site.text[site.start]), site.end)


def value_of(sign: str) -> tuple[int, int]:
    numerator, denominator = unicodedata.normalize("NFKC", sign).split("⁄")
    return int(numerator), int(denominator)


def fraction(site: Site, start: int, sign: str, whole: str, value: tuple[int, int], end: int) -> Expression:
    if whole and value == (1, 2):
        number = Number(whole, "5", half=True)
        return build(site, start, [number], [sign], tails.nouns(site, end, number))
    part = Number("0", "1")
    tail = tails.nouns(site, end, part)
    if tail.end == end and (letters := tails.suffix(site, end))[0]:  # 1/8-й финала
        tail = Tail(letters[1])
    return Expression(start, tail.end, "fraction", partial(_say, sign, whole, value, tail), _LABELS, part, "доля")


def _say(sign: str, whole: str, value: tuple[int, int], tail: Tail, form: Form) -> str:
    words = [f"{speller.cardinal(int(whole), form._replace(gender=MASC))} и"] if whole else []
    words.append(speller.fraction(*value, form.case))
    scale = tail.scale.after("part", form.case) if tail.scale else tail.spelled_scale
    unit = tail.counted.after("round" if scale else "part", form.case) if tail.counted else ""
    return sign + " ".join(filter(None, [*words, scale, unit, tail.adjective]))
