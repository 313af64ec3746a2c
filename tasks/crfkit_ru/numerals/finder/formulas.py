"""Sums and equations, in which marks that have other uses are operators, and are spoken."""

import re
from operator import attrgetter

from crfkit_ru.numerals.expression import Expression
from crfkit_ru.numerals.finder.cursor import Cursor
from crfkit_ru.numerals.grammar.topics import topics_in
from crfkit_ru.numerals.text.plain import SUPERSCRIPTS

OPERATORS = {
    **dict.fromkeys("-–−", "минус"),
    **dict.fromkeys("×*·⋅∙", "умножить на"),
    **dict.fromkeys("/:÷", "разделить на"),
    **dict.fromkeys(("≠", "!="), "не равно"),
    **dict.fromkeys(("≤", "⩽", "<="), "меньше или равно"),
    **dict.fromkeys(("≥", "⩾", ">="), "больше или равно"),
    **{"+": "плюс", "=": "равно", "±": "плюс-минус", "≈": "примерно равно", "<": "меньше", ">": "больше"},
    **{"^": "в степени", "√": "корень из"},
}
_OPERATOR = re.compile("|".join(map(re.escape, sorted(OPERATORS, key=len, reverse=True))))
_VARIABLE = r"(?:[A-Za-zα-ωΔ]{1,3}|[ху])(?![^\W\d⁰¹²³⁴-⁹])"
_ATOM = rf"\d++(?:[.,]\d++)?+|{_VARIABLE}|[{SUPERSCRIPTS}½⅓⅔¼¾%°]"
_OPERAND = rf"(?:[-−+√(]{{0,3}}+(?:{_ATOM})\)*+){{1,6}}+"
_JOINT = rf" ?(?:{_OPERATOR.pattern}) ?| [xх] (?=\d)"
_FORMULA = re.compile(rf"(?<![^\s(«\":]){_OPERAND}(?:(?:{_JOINT}){_OPERAND}){{1,40}}+(?: ?= ?(?=[?…_.]|$))?(?![\w&])")
_MAY_HAVE_FORMULA = re.compile(r"[=≠≈≤≥⩽⩾<>+−×÷√^*·⋅∙]|\d [-–] \d").search
_RELATION = re.compile(r"[=≠÷√]|\d [−·⋅∙] \d|\d[<>]\d").search
_ARITHMETIC = re.compile(r"[\w)] ?[+−×*·⋅∙^<>≤≥⩽⩾≈] ?[-\w(]").search
_ALGEBRA = re.compile(r"(?<![A-Za-z])[a-wyzα-ω](?![A-Za-z])|(?<!\d)(?<!\d )[xх]|[xх](?! ?\d)|\(.*[-+−].*\)").search
_SPACED = re.compile(r"[\d)] [-–+−×*:] [\d(]").search
_BESIDE_NUMBER = re.compile(r"(?<=[\w)%°.] )[=≠](?= [-−+$€]?\d)|(?<=\d )[=≠](?= \S)|(?<=[^\W\d])[=≠](?=\d+(?![\w&]))")
_REACH = 60  # characters before a sum in which a word such as вычислите counts


def formulas(text: str) -> list[range]:
    if not _MAY_HAVE_FORMULA(text):
        return []
    return [range(*found.span()) for found in _FORMULA.finditer(text) if _is_formula(found)]


def _is_formula(found: re.Match[str]) -> bool:
    """Not a range, a date, a size or a phone number."""
    written = found[0]
    if not any(character.isdigit() for character in written):
        return False
    if _RELATION(written) or (_ARITHMETIC(written) and _ALGEBRA(written)):
        return True
    before = found.string[max(0, found.start() - _REACH) : found.start()]
    return (
        _SPACED(written) is not None and "maths" in topics_in(before) and not before.endswith((" в ", " за ", " на "))
    )


def with_operators(cursor: Cursor, expressions: list[Expression]) -> list[Expression]:
    """Add an expression for each operator that no number has taken."""
    text = cursor.text
    if not cursor.formulas and "=" not in text and "≠" not in text:
        return expressions
    marks = [found for span in cursor.formulas for found in _OPERATOR.finditer(text, span.start, span.stop)]
    marks += [found for found in _BESIDE_NUMBER.finditer(text) if not cursor.is_in_address(found.start())]
    taken = {position for expression in expressions for position in range(*expression.extent)}
    for mark in marks:
        if taken.isdisjoint(range(*mark.span())):
            taken.update(range(*mark.span()))
            expressions.append(Expression(*mark.span(), "operator", OPERATORS[mark[0]], rule="operator"))
    return sorted(expressions, key=attrgetter("start"))
