"""The digits themselves: one number, a range or a sum, and the sign or currency before them."""

import re
from typing import NamedTuple

from crfkit_lexicons.ru.numerals import table
from crfkit_ru.numerals.finder.cursor import Cursor
from crfkit_ru.numerals.finder.formulas import OPERATORS
from crfkit_ru.numerals.finder.units import (
    read_tail,
)
from crfkit_ru.numerals.grammar.speller import MAX_DIGITS, Number
from crfkit_ru.numerals.grammar.units import MONTHS, Unit

MAX_NUMBERS = 12  # in one sum; the rest start another expression
MINUS = "минус "
# Signs after which the number is in the genitive.
GOVERNING_SIGNS = {"<": "меньше ", ">": "больше ", "√": "корень из "}
GOVERNING_SIGNS |= dict.fromkeys(("≤", "⩽", "<="), "не больше ") | dict.fromkeys(("≥", "⩾", ">="), "не меньше ")

_NUMBER = re.compile(
    r"(?:([1-9]\d{0,2}(?:(?: \d{3}){1,5}(?![:/]\d)|(?:['’]\d{3}){1,5}|(?:\.\d{3}){2,5}|\.000|\.\d{3}(?=,\d)))"
    r"(?:[,.](\d+))?"
    r"|([1-9]\d{0,2}(?:(?:,\d{3}){2,5}|,000|,\d{3}(?=\.\d)))(?:\.(\d+))?"
    rf"|(\d{{1,{MAX_DIGITS}}})(?:[,.](\d+)(?![\d,]*,\d))?)(?!\d)"
).match
_JOINT = re.compile(
    r"(?:(--?|[–—−‒…]|\.\.\.)|( (?:--?|[–—−]) | [–—]|(?:--?|[–—]) | -(?=[12]\d{3}\b))| ?([×xх*·⋅+=±÷]) ?)([$€£]?)(?=\d)"
).match
_SIGNED_END = re.compile(r"( ?(?:…|\.\.\.?) ?)([-–−+]) ?(?=\d)").match  # forecasts write "-5…+2"
_TIMES = "×xх*·⋅"  # outside a formula, these give a size: "три на четыре"
_OPERATION = re.compile(r" ?([-–−+×*·⋅∙÷/:=≠≈]|[xх]) ?(?=\d)").match
_FRACTION = re.compile(r"\d+/\d").match
# "2 200-граммовые пачки": a plural adjective is counted by the first number.
_COUNT_OF_COMPOUNDS = re.compile(r"(\d\d?) [1-9]\d\d-[а-я]{3,}(?:ые|ых|ым|ыми)\b").match
_SIGN = re.compile(
    r"(?:(?:^|(?<=[\s(\[«\"=:;/…])|(?<=\.\.))([-–−])|(−|\+/?-|[+±√≤≥⩽⩾]|(?<![^\s(])(?:[<>]=?|[~≈])) ?)$"
).search
_SPACED_DASH = re.compile(r"[-–—] $|—$").search
_BEFORE_SIGNED = ("до", "от", "около", "при", "к", "ниже", "выше", "порядка", "с")
_TO_SIGNED = re.compile(r" ?(?:…|\.\.\.?) ?[-–−]").match
_GOVERNING = re.compile(r"([<>]=?|[√≤≥⩽⩾]) ?$").search
_COUNTED = re.compile(r"[\d,./]{1,12} ?([а-я]{3,}|[гл]\b|кг|мл|шт|ст|ч\.)").match
_HAS_ENDING = re.compile(r"-(?:[хе]\b|летн)").match  # "60 — 80-х"
_SIGNS = {"+": "плюс ", "~": "примерно ", "≈": "примерно "} | dict.fromkeys(("±", "+-", "+/-"), "плюс-минус ")
_SYMBOLS = [each for row in table("currencies") for each in row[0].split(", ") if not re.search("[а-я]", each)]
_CURRENCY = re.compile(rf"(?<![A-Za-z/])({'|'.join(map(re.escape, _SYMBOLS))}) ?$").search


class Lead(NamedTuple):
    start: int
    sign: str = ""  # as it is spoken
    currency: Unit | None = None


def lead(cursor: Cursor) -> Lead:
    """The start of the expression, with the sign and the currency that stand before the digits."""
    start, currency, before = cursor.start, None, cursor.before()
    if not before or (before[-1] == " " and before[-2:-1].islower()):
        return Lead(start)
    if found := _CURRENCY(before[-5:]):
        start, currency = start - len(found[0]), cursor.units.currencies[found[1]]
        before = cursor.before(start)
    sign = _SIGN(before[-4:])
    if cursor.is_in_formula():
        return _lead_in_formula(cursor, before)
    if (dash := _SPACED_DASH(before)) and _is_minus(cursor, start - len(dash[0])):
        return Lead(start - len(dash[0]), MINUS, currency)
    # A dash straight after another number joins the two, and one that opens a line of speech is no minus either.
    if not sign or (len(before) == len(sign[0]) and cursor.floor and sign[0][0] not in "+±−"):
        return Lead(start, "", currency)
    mark = sign[1] or sign[2]
    is_quotation = mark == ">" and not before[: -len(sign[0])].strip("> \r").rpartition("\n")[2]
    if (
        is_quotation
        or (mark in "-–" and _is_bullet(cursor, start - 1))
        or (mark == "<" and cursor.text.startswith(">", cursor.end))
    ):
        return Lead(start, "", currency)
    return Lead(start - len(sign[0]), _SIGNS.get(mark) or GOVERNING_SIGNS.get(mark, MINUS), currency)


def _lead_in_formula(cursor: Cursor, before: str) -> Lead:
    """Other operators are expressions of their own. These change the case of the number."""
    found = _GOVERNING(before)
    return Lead(cursor.start - len(found[0]), GOVERNING_SIGNS[found[1]]) if found else Lead(cursor.start)


def _is_minus(cursor: Cursor, dash: int) -> bool:
    """No dash can stand between a preposition and its number, as in "до – 18 °C", or before "…+2"."""
    before = cursor.word_before(dash)
    if before.pos == "PREP" and before.text in _BEFORE_SIGNED:
        return cursor.text[dash - 1 : dash] == " " and cursor.text[dash - 2 : dash - 1].isalpha()
    return _TO_SIGNED(cursor.text, cursor.end) is not None


def _is_bullet(cursor: Cursor, dash: int) -> bool:
    """A dash that opens a line such as "-2 стакана муки" marks an item. "-2 градуса" and "-2%" are negative."""
    if not cursor.opens_line(dash):
        return False
    counted = _COUNTED(cursor.text, cursor.start)
    return counted is not None and not counted[1].startswith(("град", "балл", "очк", "процент"))


def read(cursor: Cursor, has_currency: bool) -> tuple[list[Number], list[str], int]:
    """A number, a range or a sum; what is said before each of its numbers; and its end."""
    first, end = _number(cursor, cursor.start)
    if first is None:
        return [], [], end
    numbers, joints = [first], [""]
    while len(numbers) < MAX_NUMBERS and (step := _next(cursor, numbers, end, has_currency)):
        joint, number, end = step
        joints.append(joint)
        numbers.append(number)
    return numbers, joints, end


def _next(cursor: Cursor, numbers: list[Number], end: int, has_currency: bool) -> tuple[str, Number, int] | None:
    text = cursor.text
    if cursor.is_in_formula():
        operation = _OPERATION(text, end)
        if not operation or _GOVERNING(cursor.before()) or _FRACTION(text, operation.end()):
            return None
        number, further = _number(cursor, operation.end())
        return (f" {OPERATORS.get(operation[1], 'умножить на')} ", number, further) if number else None
    if len(numbers) == 1 and (signed := _SIGNED_END(text, end)):
        number, further = _number(cursor, signed.end())
        return (range_joint(signed[1]) + _SIGNS.get(signed[2], MINUS), number, further) if number else None
    joint = _JOINT(text, end)
    if not joint or (joint[4] and not has_currency):
        return None
    number, further = _number(cursor, joint.end())
    if number is None or (text[further : further + 1] in (":", "/") and text[further + 1 : further + 2].isdigit()):
        return None
    if joint[3]:
        return f" {'на' if joint[3] in _TIMES else OPERATORS[joint[3]]} ", number, further
    is_range = len(numbers) == 1 and _is_range(cursor, numbers[0], number, further, bool(joint[2] and not joint[4]))
    return (range_joint(joint[0].rstrip("$€£")), number, further) if is_range else None


def range_joint(written: str) -> str:
    """A spaced dash, since a voice runs "семи-десяти" together into seventy."""
    return " — " if "—" in written else " – "


def _number(cursor: Cursor, position: int) -> tuple[Number | None, int]:
    found = _NUMBER(cursor.text, position)
    if not found:
        return None, position
    whole, decimals = found[5], found[6] or ""
    if whole is None and (count := _COUNT_OF_COMPOUNDS(cursor.text, position)):
        return Number(count[1]), count.end(1)
    if whole is None:
        return Number(re.sub(r"\D", "", found[1] or found[3]), found[2] or found[4] or ""), found.end()
    if decimals:
        in_list = cursor.text[position - 1 : position] == "," and cursor.floor == position - 1
        if in_list or all(len(each) == 4 and each[:2] in ("19", "20") for each in (whole, decimals)):
            return Number(whole), found.end(5)
    return Number(whole, decimals), found.end()


def _is_range(cursor: Cursor, first: Number, second: Number, end: int, spaced: bool) -> bool:
    """A spaced dash more often stands for a verb ("в 2010 — 5 человек") than between the ends of a range."""
    following = cursor.word_after(end)
    if following.text in MONTHS:
        return first.value < second.value <= 31 and cursor.word_before().text not in MONTHS
    if not spaced or (first.value < second.value and _HAS_ENDING(cursor.text, end)):
        return True
    if 1000 < first.value < 2100 and not first.decimals and second.value < 2100:
        has_unit = read_tail(cursor, end, second).end > end
        return first.value < second.value and (has_unit or not following.nouns or following.lemma == "год")
    has_noun = following.nouns or read_tail(cursor, end, second).end > end
    rises = first.value <= second.value <= 10 * max(first.value, 1)
    return bool(has_noun and rises) and "label" not in cursor.word_before().classes
