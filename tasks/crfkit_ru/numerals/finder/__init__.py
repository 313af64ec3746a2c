"""Rules that find number expressions and say which forms each can take. They never choose among the forms."""

import re
from collections.abc import Iterator

from crfkit_ru.numerals.finder import amounts, codes, fractions, roman
from crfkit_ru.numerals.finder import dates as moments
from crfkit_ru.numerals.finder.cursor import Site
from crfkit_ru.numerals.grammar.units import Units
from crfkit_ru.numerals.passage import SUPERSCRIPTS, Expression, Passage, plain_text

_START = re.compile(rf"[0-9]+|[{SUPERSCRIPTS}]+|[{fractions.SIGNS}]|{roman.PATTERN}")
_GOES_ON = re.compile(r"[-–.,:/^−⁻⁰¹²³⁴-⁹)×·⋅*xх]\S| [(\d/×·⋅*xх]|\) |[⁰¹²³⁴-⁹]")
# Shapes with more than one run of digits, the most specific first.
_SHAPES = (
    codes.phone,
    moments.date,
    moments.month,
    moments.race_time,
    moments.clock,
    codes.score,
    codes.power,
    fractions.season,
    fractions.slashed,
    codes.groups,
)


def find(text: str, units: Units) -> Passage:
    """Every digit of the text is inside one of the expressions, which are in order and do not overlap."""
    plain, places = plain_text(text)
    return Passage(text, plain, places, list(_expressions(Site(plain, text, places, units))))


def _expressions(site: Site) -> Iterator[Expression]:
    position = 0
    while start := _START.search(site.text, position):
        site.start, site.end = start.span()
        expression = _expression(site, start[0])
        position = expression.end if expression else start.end()
        if expression:
            site.floor, site.previous = position, expression
            yield expression


def _expression(site: Site, written: str) -> Expression | None:
    if expression := amounts.plain(site):
        return expression
    if site.start and site.text[site.start - 1] != " " and site.is_in_address():
        return codes.fallback(site) if written.isdecimal() else _sign(site, written)
    if not written.isdecimal():
        return _sign(site, written) or roman.numeral(site)
    if expression := codes.attached(site):
        return expression
    if len(written) > 9 or _GOES_ON.match(site.text, site.end):
        for shape in _SHAPES:
            if expression := shape(site):
                return expression
    return codes.numbered(site) or amounts.amount(site) or codes.fallback(site)


def _sign(site: Site, written: str) -> Expression | None:
    if written[0] in SUPERSCRIPTS:
        return codes.superscript(site)
    return fractions.single_sign(site) if written in fractions.SIGNS else None
