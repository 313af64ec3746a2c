"""What is known of the words round one expression."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from crfkit_ru.numerals.expression import Expression
from crfkit_ru.numerals.grammar.agreement import NO_FIT, Cells, Fit
from crfkit_ru.numerals.grammar.forms import FIXED
from crfkit_ru.numerals.grammar.words import EDGE, Word, word


class Role(StrEnum):
    """What a number is used as. The values are part of the features' names, which models save."""

    COUNT = "count"  # before a noun that it can count or order
    UNIT = "unit"  # before a unit that is spoken with it
    BARE = "bare"  # with no noun
    PART = "part"  # "2 из 5 школ"
    ROUGH = "rough"  # "минут 5"
    DAY = "day"
    HOUR = "hour"  # "в 7 утра"
    YEAR = "year"
    SHORT_YEAR = "short year"  # before г. or год, but too small or too large to be a year for certain
    BARE_YEAR = "bare year"
    DECADE = "decade"
    LABEL = "label"  # "статья 105"
    RULER = "ruler"
    ROMAN = "roman"
    # An expression that is not one number has its kind for a role.
    DATE = "date"
    TIME = "time"
    SCORE = "score"
    PHONE = "phone"
    CODE = "code"
    NUMBERED = "numbered"
    COMPOUND = "compound"
    INTEGER = "integer"
    FRACTION = "fraction"
    OPERATOR = "operator"
    FOOTNOTE = "footnote"
    ABBREVIATION = "abbreviation"


@dataclass(slots=True)
class Context:
    expression: Expression
    tokens: list[str]  # of the whole passage, with one for each expression
    position: int
    governor: Word = EDGE  # the nearest word on the left that may govern the number
    left: int = 0  # its position
    passed: Sequence[Word] = ()  # the words between the two
    size: str = ""
    head: Word = EDGE  # the noun that the number counts or orders
    after: int = 0  # the position after the head
    shared: bool = False  # whether the head stands after a later number
    partitive: bool = False  # and lends only its gender, as in "2 из 5 школ"
    rough: bool = False  # whether the head stands before the number, as in "минут 5"
    unit: str = ""
    fit: Fit = NO_FIT
    role: Role = Role.BARE
    candidates: frozenset[str] = FIXED  # the labels worth weighing
    narrowed_by: str = ""  # the name of the rule that chose them
    modifiers: tuple[Cells, ...] = ()
    previous: "Context | None" = None

    def at(self, position: int) -> Word:
        try:
            return word(self.tokens[position]) if position >= 0 else EDGE
        except IndexError:
            return EDGE
