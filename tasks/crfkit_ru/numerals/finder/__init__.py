"""Rules that find number expressions, and propose the senses and forms that each can have. They never choose."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from crfkit_ru.numerals.expression import Expression
from crfkit_ru.numerals.finder import amounts, codes, dates, formulas, fractions, roman, superscripts
from crfkit_ru.numerals.finder.ambiguities import with_other_senses
from crfkit_ru.numerals.finder.cursor import Cursor
from crfkit_ru.numerals.grammar.units import Units
from crfkit_ru.numerals.text.passage import Passage
from crfkit_ru.numerals.text.plain import SUPERSCRIPTS

Rule = Callable[[Cursor], Expression | None]

_START = re.compile(rf"[0-9]+|[{SUPERSCRIPTS}]+|[{fractions.SIGNS}]|{roman.PATTERN}")
_GOES_ON = re.compile(r"[-–.,:/^−⁻⁰¹²³⁴-⁹)×·⋅*xх]\S| [(\d/×·⋅*xх]|\) |\(\d|[⁰¹²³⁴-⁹]").match

# The first rule that finds something decides. These are for shapes with more than one run of digits.
_SHAPES: Sequence[Rule] = (
    codes.phone,
    dates.date,
    dates.month,
    dates.race_time,
    dates.clock,
    codes.score,
    codes.hyphenated_pair,
    superscripts.power,
    fractions.season,
    fractions.slashed,
    codes.groups,
)
_GLUED: Sequence[Rule] = (codes.in_address, codes.attached, superscripts.bracketed_footnote)  # with no space before
_ONE_RUN: Sequence[Rule] = (codes.numbered, codes.building, amounts.amount, codes.digits)
_DIGITS: dict[tuple[bool, bool], Sequence[Rule]] = {
    (is_glued, goes_on): (
        amounts.between_words,
        *(_GLUED if is_glued else ()),
        *(_SHAPES if goes_on else ()),
        *_ONE_RUN,
    )
    for is_glued in (False, True)
    for goes_on in (False, True)
}
_NOT_DIGITS: Sequence[Rule] = (superscripts.superscript, fractions.single_sign, roman.numeral)


@dataclass(frozen=True)
class Finder:
    units: Units = field(default_factory=Units)
    proposes_senses: bool = True  # if not, an ambiguous expression has only its commonest sense

    def find(self, text: str) -> Passage:
        return self.search(Passage.of(text))

    def search(self, passage: Passage, taken: Sequence[Expression] = ()) -> Passage:
        """Fill in the expressions, which are in order, do not overlap, and hold every digit that is not `taken`."""
        for other in taken:  # to its neighbours, it is a foreign word or, if it is not spoken, nothing
            filler = (" " if other.kind == "markup" else "z") * (other.end - other.start)
            passage.plain = f"{passage.plain[: other.start]}{filler}{passage.plain[other.end :]}"
        cursor = Cursor(passage.plain, passage, self.units, formulas.formulas(passage.plain))
        passage.expressions = formulas.with_operators(cursor, list(self._expressions(cursor)))
        return passage

    def _expressions(self, cursor: Cursor) -> Iterator[Expression]:
        position = 0
        while start := _START.search(cursor.text, position):
            cursor.start, cursor.end = start.span()
            position = cursor.end
            if expression := _first_found(cursor, _rules(cursor, start[0])):
                if self.proposes_senses:
                    expression = with_other_senses(cursor, expression)
                position = cursor.floor = expression.extent[1]
                cursor.previous = expression
                yield expression


def _rules(cursor: Cursor, written: str) -> Sequence[Rule]:
    if not written.isdecimal():
        return _NOT_DIGITS
    goes_on = len(written) > 9 or _GOES_ON(cursor.text, cursor.end) is not None
    return _DIGITS[cursor.text[cursor.start - 1 : cursor.start] not in ("", " "), goes_on]


def _first_found(cursor: Cursor, rules: Sequence[Rule]) -> Expression | None:
    for rule in rules:
        if expression := rule(cursor):
            expression.rule = rule.__name__
            return expression
    return None
