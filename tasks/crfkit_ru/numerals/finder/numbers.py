"""The digits themselves: one number, a range or a sum, and the sign or currency before them."""

import re
from typing import NamedTuple

from crfkit_lexicons.ru.numerals import table
from crfkit_ru.numerals.finder import units as tails
from crfkit_ru.numerals.finder.cursor import Site
from crfkit_ru.numerals.grammar.speller import MOST_DIGITS, Number
from crfkit_ru.numerals.grammar.units import MONTHS, Unit

MOST_NUMBERS = 12  # in one sum; the rest start another expression
COMPARISONS = {"<": "меньше ", ">": "больше ", "≤": "не больше ", "≥": "не меньше "}

_NUMBER = re.compile(
    r"(?:([1-9]\d{0,2}(?:(?: \d{3}){1,5}(?![:/]\d)|(?:['’]\d{3}){1,5}|(?:\.\d{3}){2,5}|\.000|\.\d{3}(?=,\d)))"
    r"(?:[,.](\d+))?"
    r"|([1-9]\d{0,2}(?:(?:,\d{3}){2,5}|,000|,\d{3}(?=\.\d)))(?:\.(\d+))?"
    rf"|(\d{{1,{MOST_DIGITS}}})(?:[,.](\d+)(?![\d,]*,\d))?)(?!\d)"
).match
_JOINT = re.compile(
    r"(?:(--?|[–—−‒…]|\.\.\.)|( (?:--?|[–—−]) | [–—]|(?:--?|[–—]) | -(?=[12]\d{3}\b))| ?([×xх*·⋅+=±÷]) ?)([$€£]?)(?=\d)"
).match
_SIGNED_END = re.compile(r"( ?(?:…|\.\.\.?) ?)([-–−+])(?=\d)").match  # forecasts write "-5…+2"
_OPERATORS = {"+": "плюс", "=": "равно", "±": "плюс-минус", "÷": "разделить на"}
# Before an equals sign, marks that have other uses are arithmetic too.
_EQUATION = re.compile(r"(?: ?[-–−+×xх*·⋅÷/:] ?\d{1,18}(?:[,.]\d{1,9})?){1,11} ?= ?\d").match
_OPERATION = re.compile(r" ?([-–−×xх*·⋅/:]) ?(?=\d)").match
_OPERATIONS = dict.fromkeys("-–−", "минус") | dict.fromkeys("/:", "разделить на")
_SIGN = re.compile(
    r"(?:(?:^|(?<=[\s(\[«\"=:;/…])|(?<=\.\.))([-–−])|(−|\+/?-|[+±]|(?<!\S)[~≈<>≤≥]|(?<=\()[~≈<>≤≥]) ?)$"
).search
_COUNTED = re.compile(r"[\d,./]{1,12} ?([а-я]{3,}|[гл]\b|кг|мл|шт|ст|ч\.)").match
_HAS_ENDING = re.compile(r"-(?:[хе]\b|летн)").match  # "60 — 80-х"
_SIGNS = {"+": "плюс ", "~": "примерно ", "≈": "примерно "} | dict.fromkeys(("±", "+-", "+/-"), "плюс-минус ")
_SYMBOLS = [each for row in table("currencies") for each in row[0].split(", ") if not re.search("[а-я]", each)]
_CURRENCY = re.compile(rf"(?<![A-Za-z/])({'|'.join(map(re.escape, _SYMBOLS))}) ?$").search


class Lead(NamedTuple):
    start: int
    sign: str = ""  # as it is spoken
    currency: Unit | None = None


def lead(site: Site) -> Lead:
    """The start of the expression, with the sign and the currency that stand before the digits."""
    start, currency, before = site.start, None, site.before()
    if not before or (before[-1] == " " and before[-2:-1].islower()):
        return Lead(start)
    if found := _CURRENCY(before[-5:]):
        start, currency = start - len(found[0]), site.units.currencies[found[1]]
        before = site.before(start)
    sign = _SIGN(before[-4:])
    # A dash straight after another number joins the two, and one that opens a line of speech is no minus either.
    if not sign or (len(before) == len(sign[0]) and site.floor and sign[0][0] not in "+±−"):
        return Lead(start, "", currency)
    mark = sign[1] or sign[2]
    is_quotation = mark == ">" and not before[: -len(sign[0])].strip("> \r").rpartition("\n")[2]
    if (
        is_quotation
        or (mark in "-–" and _is_bullet(site, start - 1))
        or (mark == "<" and site.text.startswith(">", site.end))
    ):
        return Lead(start, "", currency)
    return Lead(start - len(sign[0]), _SIGNS.get(mark) or COMPARISONS.get(mark, "минус "), currency)


def _is_bullet(site: Site, dash: int) -> bool:
    """A dash that opens a line such as "-2 стакана муки" marks an item. "-2 градуса" and "-2%" are negative."""
    if site.text[max(0, dash - 9) : dash].rpartition("\n")[2].strip():
        return False
    counted = _COUNTED(site.text, site.start)
    return counted is not None and not counted[1].startswith(("град", "балл", "очк", "процент"))


def read(site: Site, has_currency: bool) -> tuple[list[Number], list[str], int]:
    """A number, a range or a sum; what is said before each of its numbers; and its end."""
    first, end = _number(site, site.start)
    if first is None:
        return [], [], end
    numbers, joints = [first], [""]
    while len(numbers) < MOST_NUMBERS and (step := _next(site, numbers, end, has_currency)):
        joint, number, end = step
        joints.append(joint)
        numbers.append(number)
    return numbers, joints, end


def _next(site: Site, numbers: list[Number], end: int, has_currency: bool) -> tuple[str, Number, int] | None:
    text = site.text
    if (operation := _OPERATION(text, end)) and _EQUATION(text, end):
        number, further = _number(site, operation.end())
        return (f" {_OPERATIONS.get(operation[1], 'умножить на')} ", number, further) if number else None
    if len(numbers) == 1 and (signed := _SIGNED_END(text, end)):
        number, further = _number(site, signed.end())
        return (signed[1] + _SIGNS.get(signed[2], "минус "), number, further) if number else None
    joint = _JOINT(text, end)
    if not joint or (joint[4] and not has_currency):
        return None
    number, further = _number(site, joint.end())
    if number is None or (text[further : further + 1] in (":", "/") and text[further + 1 : further + 2].isdigit()):
        return None
    if joint[3]:
        return f" {_OPERATORS.get(joint[3], 'на')} ", number, further
    is_range = len(numbers) == 1 and _is_range(site, numbers[0], number, further, bool(joint[2] and not joint[4]))
    return (joint[0].rstrip("$€£"), number, further) if is_range else None


def _number(site: Site, position: int) -> tuple[Number | None, int]:
    found = _NUMBER(site.text, position)
    if not found:
        return None, position
    whole, decimals = found[5], found[6] or ""
    if whole is None:
        return Number(re.sub(r"\D", "", found[1] or found[3]), found[2] or found[4] or ""), found.end()
    if decimals:
        in_list = site.text[position - 1 : position] == "," and site.floor == position - 1
        if in_list or all(len(each) == 4 and each[:2] in ("19", "20") for each in (whole, decimals)):
            return Number(whole), found.end(5)
    return Number(whole, decimals), found.end()


def _is_range(site: Site, first: Number, second: Number, end: int, spaced: bool) -> bool:
    """A spaced dash more often stands for a verb ("в 2010 — 5 человек") than between the ends of a range."""
    following = site.word_after(end)
    if following.text in MONTHS:
        return first.value < second.value <= 31 and site.word_before().text not in MONTHS
    if not spaced or (first.value < second.value and _HAS_ENDING(site.text, end)):
        return True
    if 1000 < first.value < 2100 and not first.decimals and second.value < 2100:
        has_unit = tails.nouns(site, end, second).end > end
        return first.value < second.value and (has_unit or not following.nouns or following.lemma == "год")
    has_noun = following.nouns or tails.nouns(site, end, second).end > end
    rises = first.value <= second.value <= 10 * max(first.value, 1)
    return bool(has_noun and rises) and "label" not in site.word_before().classes
