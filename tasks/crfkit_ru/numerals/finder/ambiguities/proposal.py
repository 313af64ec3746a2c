"""What a rule proposes, and the senses that several rules build in the same way."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from crfkit_ru.numerals.expression import Expression
from crfkit_ru.numerals.finder.cursor import Cursor
from crfkit_ru.numerals.finder.phrases import Phrase, build
from crfkit_ru.numerals.grammar.forms import CARDINALS, GEN
from crfkit_ru.numerals.grammar.senses import Sense
from crfkit_ru.numerals.grammar.words import Word


class Proposal(NamedTuple):
    senses: Mapping[Sense, Expression | None]  # None where the digits cannot have the sense
    guess: Sense
    cues: Sequence[str] = ()

    def ordered(self) -> dict[Sense, Expression]:
        return {sense: found for sense in (self.guess, *self.senses) if (found := self.senses.get(sense))}


def phrase_of(expression: Expression) -> Phrase | None:
    """The numbers and nouns of an ordinary amount."""
    return expression.speak if isinstance(expression.speak, Phrase) and expression.kind != "suffixed" else None


def as_cardinal(cursor: Cursor, start: int, phrase: Phrase) -> Expression:
    tail = replace(phrase.tail, ordered=None, key="") if phrase.tail.ordered else phrase.tail
    expression = build(cursor, start, list(phrase.numbers), list(phrase.joints), tail)
    expression.labels = expression.labels & CARDINALS or expression.labels
    return expression


def counted_as(noun: Word) -> str:
    """Whether a word after a number has the form that follows a large whole number, a fraction, either or neither."""
    numbers = {cell.plural for cell in noun.nouns | noun.adjectives if cell.case == GEN or cell.plural}
    return (
        "none"
        if not numbers or noun.capital
        else "either"
        if len(numbers) > 1
        else "plural"
        if True in numbers
        else "singular"
    )
