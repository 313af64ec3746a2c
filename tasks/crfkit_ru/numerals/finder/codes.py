"""Digits that name something and do not count it: codes, phone numbers, scores, sections."""

import re
from functools import partial

from crfkit_ru.numerals.expression import Expression
from crfkit_ru.numerals.finder import fractions
from crfkit_ru.numerals.finder.cursor import Cursor
from crfkit_ru.numerals.finder.units import (
    read_compound,
    read_tail,
)
from crfkit_ru.numerals.grammar import speller
from crfkit_ru.numerals.grammar.forms import ACC, CARDINAL, DAT, MASC, NOM, Form, inanimate, select
from crfkit_ru.numerals.grammar.speller import Number
from crfkit_ru.numerals.grammar.units import MONTHS, Unit

_RUN = re.compile(r"\d+(?:[.,/-]\d+)*").match
_LONG_RUN = re.compile(r"\b(\d{2,3})(\d{3})\b")  # people say these in two halves
_DOCUMENT = re.compile(r"\d+(?:[./-]\d+)*").match
_PIECES = re.compile(r"\d+|[^\d\s()]")
_MARKS = {".": "точка", "/": "дробь", ",": "и", "+": "плюс"}
_PHONE = re.compile(
    r"(?:[78][ -]?(?:\(\d{3,5}\)|\d{3,4})[ -]?\d{1,3}[ -]\d\d[ -]?\d\d|[78][ -]?\(\d{3,5}\) ?\d{5,7}"
    r"|8[ -]800[ -]\d{3,4}[ -]\d{3,4}|8[3489]\d{9}|79\d{9})(?!\d|[ .,]\d{3}\b)"
).match
_INTERNATIONAL = re.compile(r"\d{1,12}(?:[ -]?\(\d{1,5}\) ?\d{1,8})?(?:[ -]\d{2,8}){0,5}(?!\d)").match
_WITH_AREA = re.compile(r"\d{3,5}\) ?\d{1,3}[ -]\d\d[ -]\d\d(?!\d)").match
_SCORE = re.compile(r"\d{1,9}(?::\d{1,9})+(?!\d)").match
_HYPHENATED = re.compile(r"(\d{1,9})[-–—](\d{1,9})(?![-–.,:/]?\d|-\w)").match
_SERIALS = ("isbn", "issn")
_BUILDING = re.compile(r"\d{1,3}к[1-9](?!\w)").match
_BEFORE_SCORE = ("счет", "победа", "поражение", "преимущество", "ничья", "вничью", "выиграть", "проиграть", "уступить")
_RATIO = re.compile(r"(\d{1,9}):(\d{1,3}(?: \d{3}){1,3}|\d{1,9})(?![\d:])").match
_GROUPS = re.compile(r"\d+(?:(?:\.\d+){2,}(?:-\d{4}\b)?|(?:-\d+){2,}|(?:/\d+)+)|\d{4}(?: \d{4}){3,4}(?!\d)").match
_SERIAL = re.compile(r"\d+(?:[-–]\d+)*").match
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(?:\.\d{3})+").fullmatch
_SECTION = re.compile(r"\d+\.\d+(?!\d)").match
_NUMBER_SIGN = re.compile(r"(№ ?№?|§ ?§?|(?<![\w&])#|\b(?:No|N)\.? ) ?$").search
_AFTER_POSTCODE = re.compile(r", (?:г\. ?)?[А-Я]").match
_BEFORE_POSTCODE = re.compile(r"(?:\bг\. ?[А-Я][\w-]+|\bобл\.|Россия|Москва), $").search
_CODE_BEFORE = re.compile(r"\b[Кк]од(?: [А-Яа-я]+)? ?[-–—:]? $").search
_NAMED = inanimate(select(CARDINAL, genders=[MASC]))


def spell_groups(written: str, marks: dict[str, str] = _MARKS, longest: int = 6) -> str:
    pieces = (speller.code(each, longest) if each.isdigit() else marks.get(each) for each in _PIECES.findall(written))
    return " ".join(filter(None, pieces))


def spell_password(written: str) -> str:
    """Four digits in pairs, six in threes, and others one by one."""
    if len(written) not in (4, 6):
        return speller.digits(written)
    return " ".join(map(speller.code, (written[: len(written) // 2], written[len(written) // 2 :])))


def attached(cursor: Cursor) -> Expression | None:
    """Digits on the end of a word, as in Ту-154 and H1N1."""
    before = cursor.text[max(0, cursor.start - 2) : cursor.start]
    hyphen = before[-1:] in ("-", "–")
    if not (before[:1] if hyphen else before[-1:]).isalpha() and before not in ("»-", '"-'):
        return None
    if cursor.is_in_formula():
        return Expression(cursor.start, cursor.end, "code", speller.code(cursor.text[cursor.start : cursor.end]))
    run = _RUN(cursor.text, cursor.start)
    assert run
    name, following = cursor.word_before(cursor.start - hyphen), cursor.word_after(run.end())
    if cursor.floor >= cursor.start - hyphen or name.text in ("usd", "eur", "rub"):
        return None
    if not name.capital and name.pos != "LATN" and name.text:  # a missing space, as in "с1 мая" or "мая-3 июня"
        has_noun = following.text in MONTHS or following.lemma == "год" or read_tail(cursor, run.end(), Number("1")).key
        if has_noun or name.text in MONTHS or (not hyphen and name.pos == "PREP" and following.text):
            return None
    if read_compound(cursor, cursor.end, Number("2")) and cursor.text.startswith("-", cursor.end):
        return None
    if fractions.season(cursor):
        return None
    return Expression(cursor.start, run.end(), "code", spell_groups(_LONG_RUN.sub(r"\1 \2", run[0])))


def phone(cursor: Cursor) -> Expression | None:
    before, text = cursor.before()[-1:], cursor.text
    start = cursor.start - (before == "+")
    found = None if cursor.is_in_formula() else _PHONE(text, cursor.start)
    if not found and before == "(":
        start, found = cursor.start - 1, _WITH_AREA(text, cursor.start)
    elif not found and before == "+" and (found := _INTERNATIONAL(text, cursor.start)):
        runs = re.findall(r"\d+", found[0])
        if not 10 <= len("".join(runs)) <= 15 or {len(run) for run in runs[1:]} == {3}:
            return None
    if not found or (found[0].isdigit() and "measure" in cursor.word_after(found.end()).classes):
        return None
    words = [speller.code(group) for run in re.findall(r"\d+", found[0]) for group in _phone_groups(run)]
    return Expression(start, found.end(), "phone", " ".join(["плюс", *words] if before == "+" else words))


def _phone_groups(run: str) -> list[str]:
    """A run of digits in the groups in which people say it: 8 916 123 45 67."""
    groups: list[str] = []
    for size in (2, 2, 3, 3, 3, 3):
        if len(run) > 3:
            run, groups = run[:-size], [run[-size:], *groups]
    return [run, *groups]


def score(cursor: Cursor) -> Expression | None:
    found = _SCORE(cursor.text, cursor.start)
    if not found or cursor.is_in_formula():
        return None
    if "ratio" in cursor.word_before().classes and (ratio := _RATIO(cursor.text, cursor.start)):
        second = speller.cardinal(int(ratio[2].replace(" ", "")), Form(CARDINAL, DAT, MASC))
        return Expression(cursor.start, ratio.end(), "score", f"{speller.cardinal(int(ratio[1]))} к {second}")
    return Expression(cursor.start, found.end(), "score", spell_groups(found[0]))


def hyphenated_pair(cursor: Cursor) -> Expression | None:
    """Scores and codes that look like ranges: "со счётом 3-5", 4-2, 58213-0042."""
    found = _HYPHENATED(cursor.text, cursor.start)
    if not found or cursor.is_in_formula() or "№" in cursor.before()[-3:]:
        return None
    if cursor.word_before().text in _SERIALS:
        return None
    first, second = found.groups()
    falls = int(first) >= int(second) and len(first) == len(second) < 4
    is_score = len(first) < 3 and (falls or cursor.word_before().lemma in _BEFORE_SCORE)
    is_code = (len(second) > 2 and (falls or second.startswith("0"))) or (len(first) > 4 and int(first) > int(second))
    following = cursor.word_after(found.end())
    has_noun = following.nouns or following.adjectives or following.text == "до"  # "в 490-480 до н. э."
    if not (is_score or is_code) or has_noun or read_tail(cursor, found.end(), Number("1")).end > found.end():
        return None
    if cursor.before().endswith(("(", "+", "-", "−")) and not is_score:
        return None
    return Expression(cursor.start, found.end(), "score" if is_score else "code", spell_groups(found[0]))


def building(cursor: Cursor) -> Expression | None:
    """The house of "2к1"."""
    if not _BUILDING(cursor.text, cursor.start):
        return None
    return Expression(cursor.start, cursor.end + 1, "code", f"{digits(cursor).speak} корпус")


def groups(cursor: Cursor) -> Expression | None:
    """Versions, sections, addresses and serial numbers: 4.1.7, 205.1, 12/3, 123-45-67."""
    text, before = cursor.text, cursor.word_before()
    if before.text in _SERIALS and (serial := _SERIAL(text, cursor.start)):
        return Expression(cursor.start, serial.end(), "code", spell_groups(serial[0], longest=3))
    found = _GROUPS(text, cursor.start)
    if not found and (found := _SECTION(text, cursor.start)):
        opens_line = cursor.opens_line() and (
            cursor.word_after(found.end() + 1).capital or text.startswith(". ", found.end())
        )
        goes_on = cursor.previous is not None and cursor.previous.kind == "code" and cursor.start - cursor.floor < 4
        is_named = "label" in before.classes or before.pos == "LATN" or opens_line or goes_on or found[0] == "2.0"
        if not is_named or read_tail(cursor, found.end(), Number("1", "1")).end > found.end():
            return None
    if not found or (_THOUSANDS(found[0]) and len(found[0]) < 24 and not _is_address(found[0], before.text)):
        return None
    if _NUMBER_SIGN(cursor.before()) or cursor.is_in_formula():
        return None
    marks = (
        _MARKS
        if "label" in before.classes or cursor.is_house()
        else _MARKS | {"/": "на" if before.lemma == "давление" else ""}
    )
    written = re.sub(r"(\d\d)(\d\d)", r"\1 \2", found[0]) if " " in found[0] else found[0]  # a card's number
    return Expression(cursor.start, found.end(), "code", spell_groups(written, marks))


def _is_address(written: str, before: str) -> bool:
    groups = written.split(".")
    return len(groups) == 4 and all(group[0] > "0" and int(group) < 256 for group in groups) and before != "до"


def numbered(cursor: Cursor) -> Expression | None:
    """№ 5. The word номер declines, and the number does not. Also long numbers that need no sign."""
    before = cursor.before()
    sign = (
        _NUMBER_SIGN(before[-5:])
        if before[-2:].strip()[-1:] in ("№", "§", "#", "N", "o", ".") or "№" in before[-3:]
        else None
    )
    if not sign:
        return _identifier(cursor) if cursor.end - cursor.start > 5 else None
    run = _DOCUMENT(cursor.text, cursor.start)
    assert run
    start = cursor.start - len(sign[0])
    noun = Unit("параграф" if "§" in sign[1] else "номер")
    speak = partial(_say_numbered, noun, sign[1].count(sign[1][0]) > 1, spell_groups(run[0], longest=7))
    declines = cursor.word_before(start).pos == "PREP" or "§" in sign[1]
    labels = _NAMED if declines else _NAMED & select(CARDINAL, [NOM, ACC])
    return Expression(start, run.end(), "numbered", speak, labels, unit=noun.phrase)


def _identifier(cursor: Cursor) -> Expression | None:
    """A postcode, or the number of a passport or an account."""
    text, previous = cursor.text, cursor.previous
    if read_tail(cursor, cursor.end, Number("1")).end > cursor.end or cursor.word_after(cursor.end).nouns:
        return None
    is_postcode = cursor.end - cursor.start == 6 and (
        _AFTER_POSTCODE(text, cursor.end) or _BEFORE_POSTCODE(cursor.before())
    )
    after_series = previous is not None and "паспорт" in text[max(0, cursor.start - 24) : cursor.start].lower()
    before = cursor.word_before()
    is_named = "identifier" in before.classes and (before.lemma != "номер" or cursor.end - cursor.start > 7)
    # "Код ОКАТО — 45286585000"
    is_named = is_named or (cursor.end - cursor.start > 7 and _CODE_BEFORE(cursor.before()) is not None)
    if not (is_postcode or after_series or is_named):
        return None
    return Expression(
        cursor.start, cursor.end, "code", spell_groups(_LONG_RUN.sub(r"\1 \2", text[cursor.start : cursor.end]))
    )


def _say_numbered(noun: Unit, plural: bool, number: str, form: Form) -> str:
    return f"{noun.inflected(form.case, plural)} {number}"


def in_address(cursor: Cursor) -> Expression | None:
    return digits(cursor) if cursor.is_in_address() else None


def digits(cursor: Cursor) -> Expression:
    """What fits no other rule."""
    return Expression(cursor.start, cursor.end, "code", speller.code(cursor.text[cursor.start : cursor.end]))
