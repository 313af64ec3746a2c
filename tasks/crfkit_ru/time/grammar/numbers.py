"""Rules for numbers of several words."""

from fractions import Fraction
from types import EllipsisType

from crfkit_ru.time.grammar.chart import constant, rule

SOME = ...  # an amount that the text leaves open
Amount = int | Fraction | EllipsisType


@rule("number", "round_number number")
@rule("ordinal", "round_number ordinal")
@rule("neuter_ordinal", "round_number neuter_ordinal")
def compound(larger: int, smaller: int) -> int | None:
    """двадцать пять, тысяча девятьсот пятого"""
    return larger + smaller if 0 < smaller < 10 ** (len(str(larger)) - 1) else None


@rule("round_number", "number тысяч{,и,а}")
@rule("number", "number тысяч{,и,а}|тыс")
def thousands(count: int) -> int | None:
    return 1000 * count if count < 1000 else None


@rule("amount", "number ( number )")
def repeated_in_words(digits: int, words: int) -> Amount:
    """10 (десяти), as contracts write it. If the two differ, neither can be trusted."""
    return digits if digits == words else SOME


@rule("amount", "number с половиной")
def and_a_half(number: int) -> Amount:
    return number + Fraction(1, 2)


constant("amount", Fraction(3, 2), "полтора|полторы|полутора")
constant("amount", 2, "пар{а,у,ы,очку}")
constant(
    "amount",
    SOME,
    "несколько|нескольк*|много|мног*|считанн*|ряда",
    "number -|или number",
    "number - amount",
    "amount - number",
    "от number до number",
    "number с лишним|небольшим",
    "number? десятк{и,а,ов}|сотни|сотен|миллион{,а,ов,ы}|млн|млрд",
)
