"""Rules that propose other senses for an expression. The CRF weighs them, so its confidence covers the choice.

A rule gets the expression as the first rules found it, and gives all its senses, with the likeliest first.
"""

import re
from collections.abc import Callable

from crfkit_ru.numerals.expression import Expression, ambiguous
from crfkit_ru.numerals.finder.ambiguities import letters, separators, signs
from crfkit_ru.numerals.finder.ambiguities.proposal import Proposal
from crfkit_ru.numerals.finder.cursor import Cursor
from crfkit_ru.numerals.text.plain import SUPERSCRIPTS

Rule = Callable[[Cursor, Expression, re.Match[str]], Proposal | None]

_NUMBERS = r"\d+(?:(?:[.,]| ?[-–—] ?| )\d+){0,3}"
# Each rule with the text, from the first digit on, that it is for. The first that proposes something decides.
RULES: list[tuple[Rule, str]] = [
    (separators.thousands_or_decimal, r"[1-9]\d{0,2}([.,])\d{3}(?![.,]?\d)"),
    (separators.dotted_pair, r"(\d\d?)\.(\d\d?)(?![.,:/]?\d)"),
    (separators.dotted_triple, r"(\d\d?)\.(\d\d)\.(\d\d)(?![.,:/]?\d)"),
    (separators.colon, r"(\d{1,4})( ?):\2(\d{1,4})(?![.,:]?\d| \d{3}\b)"),
    (separators.slash, r"(\d{1,4})(?:[.,](\d\d?))?/(\d{1,4})(?![.,/]?\d)"),
    (separators.hyphen, r"([01]?\d|2[0-3])-([0-5][05])(?![-.,:]?\d)"),
    (separators.spaced_groups, r"([1-9]\d{0,2}) (\d{3}(?: \d{3})?)(?![ .,]?\d)"),
    (letters.unit_or_address, r"\d{1,4} ?(кв|с|стр|эт|ч|т)(?:\. ?| )(\d+)"),
    (letters.unit_or_adjective, r"\d+(?:[.,]\d+)? ?(%|мм|см|кг|мл|км|Вт|[лмг]) ([а-я]{3,})(?: ([а-я]{3,}))?"),
    (signs.minus_or_dash, rf"(?:(?<=[-–])|(?<=[-–—] )){_NUMBERS}"),
    (letters.year_or_grams, r"(\d{1,4}) ?(гр?)(?![\w/]|\. ?р\b)"),
    (letters.unit, rf"{_NUMBERS} ?(гр|ст|[глмртАAВVНКKСC])(?![\w/²³]|-\w)"),
    (separators.amount_or_code, r"\d{4,8}(?![-.,:/]?\d)"),
    (signs.exponent_or_footnote, rf"[{SUPERSCRIPTS}]{{1,2}}(?![{SUPERSCRIPTS}])"),
]
_COMPILED = [(rule, re.compile(pattern).match) for rule, pattern in RULES]
# Most numbers are short and stand between two words, where no rule need be tried.
_UNAMBIGUOUS = re.compile(
    r"(?<![-–])(?<![-–—] )(?:\d{1,3} (?!стр\b)[а-я]{3}|\d{1,3}(?:,\d\d?)? (?:млн|млрд|тыс)|\d{4} год|\d+-[а-я])"
).match


def with_other_senses(cursor: Cursor, expression: Expression) -> Expression:
    if _UNAMBIGUOUS(cursor.text, cursor.start):
        return expression
    for rule, match in _COMPILED:
        if (found := match(cursor.text, cursor.start)) and (proposal := rule(cursor, expression, found)):
            senses = proposal.ordered()
            if len(senses) > 1:
                return ambiguous(rule.__name__, cursor.text, senses, proposal.cues)
    return expression
