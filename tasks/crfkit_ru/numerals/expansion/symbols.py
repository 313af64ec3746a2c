"""Symbols, which are said or left out, and decoration, which is only left out."""

import re
from collections.abc import Iterator
from functools import cache

from crfkit_lexicons.ru.numerals import table
from crfkit_ru.numerals.expression import Expression
from crfkit_ru.numerals.grammar.forms import GEN, LOC
from crfkit_ru.numerals.grammar.units import Unit
from crfkit_ru.numerals.grammar.words import word

_EMOJI = "[\U0001f000-\U0001faff\u2600-\u27bf\u2b00-\u2bff\u2300-\u23ff\u25a0-\u25ff\u20e3\U000e0020-\U000e007f]"
_SYMBOL = re.compile(rf"[-=]+>| ?\||(?!{_EMOJI})[^\w\s.,;:!?…—–()«»\"'„“”‘’\ufffc-]|_")
_DECORATION = re.compile(
    r"^[ \t]*(?:(?:[-*_=|:] ?){3,}(?=\r?$)|(?:> ?)+(?!\d)|[*+•·▪‣] +(?:\[[ x]] )?|- \[[ x]] |\| ?)"
    r"|(?<=[^\s]) ?\|[ \t]*(?=\r?$)"
    rf"|(?: ?{_EMOJI})+|(?<=[а-я.,])[*†‡]+(?!\w)| ?\[(?:\d+(?:[,–-] ?\d+)+|источник[^]\n]*|[а-я]+\?)]"
    r"|(?<!\S)[:;]-?[()DP]+(?!\w)",
    re.MULTILINE,
)
_NOUNS = "%°$€£¥₽₴№§"  # these decline
_PERIOD = re.compile(r"(?:день|сутки|час|год|месяц|неделю|мес|нед|сут|мин)\b").match
_PREVIOUS = re.compile(r"([^\W\d_]+) $").search


@cache
def _listed() -> dict[str, str]:
    return {symbol.removeprefix("\\"): said for symbol, said in table("symbols")}


def find_symbols(text: str) -> Iterator[Expression]:
    for found in _SYMBOL.finditer(text):
        yield Expression(*found.span(), "symbol", _said(found), rule="symbol")


def _said(found: re.Match[str]) -> str:
    text, (start, end), symbol = found.string, found.span(), found[0]
    before, after = text[max(0, start - 1) : start], text[end : end + 1]
    symbol = symbol.lstrip()
    if len(symbol) > 1:  # an arrow
        return "—"
    if symbol == "/" and (before.isdigit() or after.isdigit()):
        return "дробь"
    if symbol == "/" and before.isalpha() and _PERIOD(text, end):
        return "в"
    if symbol in "<>" and before.isalnum() != after.isalnum():
        return ""  # brackets, as round an address
    if symbol == "#" and (before.isalpha() or after.isalpha()):
        return "шарп" if before.isalpha() else "хештег"
    if symbol == "*" and after.isdigit():
        return "звёздочка"
    said = _listed().get(symbol, " " if before.strip() and after.strip() else "")
    if symbol in _NOUNS and (previous := _PREVIOUS(text, max(0, start - 30), start)):
        governor, is_unit = word(previous[1]), symbol not in "№§"
        if governor.text == "в" and is_unit:
            return Unit(said).inflected(LOC, plural=True)
        if is_unit and (governor.pos == "NUM" or "measure" in governor.classes or governor.text == "сколько"):
            return Unit(said).inflected(GEN, plural=True)
    return said


def find_decoration(text: str) -> Iterator[Expression]:
    """Bullets, rules, the borders of tables, emoji, and the marks of footnotes that are not one number."""
    for found in _DECORATION.finditer(text):
        start, end = found.span()
        parts_words = text[start - 1 : start].strip() and text[end : end + 1].isalnum()
        opens_line = text[max(0, start - 1) : start] in ("", "\n") and text.startswith(" ", end)
        yield Expression(start, end + opens_line, "markup", " " if parts_words else "", rule="decoration")
