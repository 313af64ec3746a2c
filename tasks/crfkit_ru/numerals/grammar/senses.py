"""What an ambiguous piece of text may be. Each sense has a label for each case, such as `date|Gen`."""

from enum import StrEnum, auto

from crfkit_ru.numerals.grammar import forms
from crfkit_ru.numerals.grammar.forms import ACC, CARDINAL, CASES, NOM


class Sense(StrEnum):
    # Of digits and the marks between them.
    AMOUNT = auto()  # a number as it stands
    THOUSANDS = auto()  # 2.500, 13 128
    DECIMAL = auto()
    APART = auto()  # two numbers side by side
    CODE = auto()  # a version, a section or a password
    DATE = auto()
    TIME = auto()
    RANGE = auto()
    SCORE = auto()
    RATIO = auto()
    DIVISION = auto()
    FRACTION = auto()
    RATING = auto()  # 4/5 as "четыре из пяти"
    BY = auto()  # 120/80 as "сто двадцать на восемьдесят"
    MINUS = auto()
    DASH = auto()
    POWER = auto()
    FOOTNOTE = auto()
    # Of the letters after a number, and of abbreviations.
    YEAR = auto()
    PERIOD = auto()  # a length of time
    MASS = auto()
    MEASURE = auto()
    MONEY = auto()
    THING = auto()
    ADJECTIVE = auto()
    TOWN = auto()
    NATURE = auto()  # a river, a mountain or an island
    ADDRESS = auto()
    STATION = auto()
    REFERENCE = auto()  # a part of a book or a law
    TITLE = auto()  # of a person
    PHRASE = auto()  # words that never change
    WORD = auto()  # no abbreviation at all


SENSE_LABELS = {(sense, case): f"{sense}|{case}" for sense in Sense for case in CASES}
SENSE_OF = {label: pair for pair, label in SENSE_LABELS.items()}


def label_parts(label: str) -> tuple[str, ...]:
    """All senses share the cardinal's parts of case, so what the sentence says of the case favours none of them."""
    if label not in SENSE_OF:
        return forms.label_parts(label)
    sense, case = SENSE_OF[label]
    return str(sense), label, case, f"{CARDINAL} {case}", *(["Direct"] if case in (NOM, ACC) else [])
