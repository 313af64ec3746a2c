"""Dates and times of day that are written in digits alone."""

import re
from functools import partial

from crfkit_ru.numerals.expression import Expression
from crfkit_ru.numerals.finder.cursor import Cursor
from crfkit_ru.numerals.finder.units import (
    read_tail,
)
from crfkit_ru.numerals.grammar import speller
from crfkit_ru.numerals.grammar.forms import CARDINAL, FEM, GEN, MASC, NEUT, ORDINAL, Form, inanimate, select
from crfkit_ru.numerals.grammar.speller import Number, size_of
from crfkit_ru.numerals.grammar.units import MONTHS, Unit
from crfkit_ru.numerals.grammar.words import word

_DAY, _MONTH = r"(?P<day>[12]\d|3[01]|0?[1-9])", r"(?P<month>1[0-2]|0?[1-9])"
_DATES = [
    re.compile(pattern + r"(?!\d|[./-]\d+[./-]\d+[./-]\d+[./-]|[./]\d)").match
    for pattern in (
        rf"{_DAY}([./-]){_MONTH}\2(?P<year>[12]\d{{3}})",
        r"(?P<year>[12]\d{3})([./-])(?P<month>1[0-2]|0[1-9])\2(?P<day>[12]\d|3[01]|0[1-9])",
        rf"{_DAY}([./])(?P<month>1[0-2]|0[1-9])\2(?P<year>\d\d)",
        rf"(?P<month>1[0-2]|0?[1-9])(/){_DAY}\2(?P<year>[12]\d{{3}})",  # American, where it can be nothing else
    )
]
_DAY_AND_MONTH = re.compile(rf"{_DAY}\.(?P<month>1[0-2]|0[1-9])(?!\d|[.,]\d)").match
_MONTH_AND_YEAR = re.compile(r"(0[1-9]|1[0-2])[./]((?:19|20)\d\d)(?!\d|[.,/]\d)").match
_RACE_TIME = re.compile(r"(\d{1,2}):([0-5]\d)(?::([0-5]\d))?[,.](\d{1,3})(?!\d|[.,:]\d)").match
_YEAR_MARK = re.compile(r" ?г(\. ?р)?(?![^\W\d])").match
_CLOCK = re.compile(r"([01]?\d|2[0-4])(::?|[.-])([0-5]\d)(?::([0-5]\d))?(?!\d|[.,:]\d)").match
_UNTIL_TIME = re.compile(r" до \d\d?-00\b").match
_WORDS = re.compile(r"[^\W\d_]+").findall
_HOUR_MARK = re.compile(r" ?(?:ч|час)(?![^\W\d])").match
BEFORE_TIME = ("в", "с", "со", "до", "к", "около", "после", "на", "по", "между", "от")
AFTER_TIME = ("утро", "вечер", "день", "ночь", "час", "мск", "msk", "utc", "gmt")
_DAYS = select(ORDINAL, genders=[NEUT])
_CASES = inanimate(select(CARDINAL, genders=[MASC]))
_HOUR, _MINUTE, _SECOND = Unit("час"), Unit("минута"), Unit("секунда")


def date(cursor: Cursor) -> Expression | None:
    found = next(filter(None, (match(cursor.text, cursor.start) for match in _DATES)), None)
    if found and len(found["year"]) == 2 and _is_labelled(cursor):
        return None
    if not found and not (found := _day_and_month(cursor)):
        return None
    rest, end = MONTHS[int(found["month"]) - 1], found.end()
    if year := found.groupdict().get("year"):
        said, end = _year(cursor, year, end)
        rest += f" {said}"
    return Expression(cursor.start, end, "date", partial(_say_date, int(found["day"]), rest), _DAYS, unit=MONTHS[0])


def as_date(cursor: Cursor, day: str, month: str, end: int) -> Expression | None:
    """These digits as a day and a month, if they can be."""
    if not (1 <= int(day) <= 31 and len(month) == 2 and 1 <= int(month) <= 12):
        return None
    speak = partial(_say_date, int(day), MONTHS[int(month) - 1])
    return Expression(cursor.start, end, "date", speak, _DAYS, unit=MONTHS[0])


def month(cursor: Cursor) -> Expression | None:
    """05.2021."""
    found = _MONTH_AND_YEAR(cursor.text, cursor.start)
    if not found or _is_labelled(cursor) or "№" in cursor.before()[-3:]:
        return None
    year, end = _year(cursor, found[2], found.end())
    if end == found.end() and _is_amount(cursor, end) and cursor.word_after(end).lemma != "год":
        return None
    name = Unit(word(MONTHS[int(found[1]) - 1]).lemma)
    return Expression(cursor.start, end, "date", partial(_say_month, name, year), _CASES, unit="месяц")


def _say_month(name: Unit, year: str, form: Form) -> str:
    return f"{name.inflected(form.case)} {year}"


def _year(cursor: Cursor, digits: str, end: int) -> tuple[str, int]:
    """The year of a date with the word года, unless the text goes on to say it, and its end."""
    said = speller.ordinal(int(digits) or 2000, Form(ORDINAL, GEN, MASC))
    if mark := _YEAR_MARK(cursor.text, end):
        return said + (" года рождения" if mark[1] else " года"), cursor.past_dot(mark.end(), True)
    return said if cursor.word_after(end).lemma == "год" else f"{said} года", end


def _day_and_month(cursor: Cursor) -> re.Match[str] | None:
    """10.05 is a date unless it is a time, a section or an amount."""
    found = _DAY_AND_MONTH(cursor.text, cursor.start)
    if not found or _is_labelled(cursor) or _is_amount(cursor, found.end()) or cursor.is_in_formula():
        return None
    before = cursor.word_before().text
    if before in ("в", "около") or cursor.word_after(found.end()).lemma in AFTER_TIME:
        return None
    if cursor.previous and cursor.previous.kind == "time" and cursor.start - cursor.floor < 6:
        return None
    return found if len(found["day"]) == 2 or (before in BEFORE_TIME and found["month"] < "10") else None


def _is_labelled(cursor: Cursor) -> bool:
    before = cursor.word_before()
    return "label" in before.classes or before.pos == "LATN"


def _is_amount(cursor: Cursor, end: int) -> bool:
    following, before = cursor.word_after(end), cursor.before().rstrip()
    if before and before[-1] in "$€£¥₽+−":
        return True
    if following.lemma in AFTER_TIME or _HOUR_MARK(cursor.text, end):
        return False
    counts = any(cell.case == GEN for cell in following.nouns) and not following.capital
    return read_tail(cursor, end, Number("1", "1")).end > end or (
        counts and bool({"time", "measure"} & {*following.classes})
    )


def _say_date(day: int, rest: str, form: Form) -> str:
    return f"{speller.day(day, form.case)} {rest}"


def race_time(cursor: Cursor) -> Expression | None:
    """1:23,45."""
    found = _RACE_TIME(cursor.text, cursor.start)
    if not found:
        return None
    *larger, seconds = filter(None, found.groups()[:3])
    counts = list(zip(map(int, larger), (_HOUR, _MINUTE)[-len(larger) :], strict=True))
    speak = partial(_say_race_time, counts, Number(seconds, found[4]))
    return Expression(cursor.start, found.end(), "time", speak, _CASES, unit="время")


def _say_race_time(counts: list[tuple[int, Unit]], seconds: Number, form: Form) -> str:
    rest = speller.spell(seconds, form._replace(gender=FEM))
    return f"{_say_in_full(counts, form)} {rest} {_SECOND.after(size_of(seconds), form.case)}"


def clock(cursor: Cursor) -> Expression | None:
    found = _CLOCK(cursor.text, cursor.start)
    if not found or cursor.is_in_formula() or not _is_time(cursor, found):
        return None
    return as_time(cursor, found[1], found[3], found.end(), found[4])


def as_time(cursor: Cursor, hour: str, minutes: str, end: int, seconds: str | None = None) -> Expression | None:
    """These digits as a time of day, if they can be."""
    hours, mark = int(hour), _HOUR_MARK(cursor.text, end)
    if hours > 24 or len(minutes) != 2 or int(minutes) > 59:
        return None
    if seconds or mark or hours == 0:
        counts = [(hours, _HOUR), (int(minutes), _MINUTE), (int(seconds or 0), _SECOND)]
        speak = partial(_say_in_full, [counts[0], *(count for count in counts[1:] if count[0])])
        end = cursor.past_dot(mark.end(), True) if mark else end
    else:
        speak = partial(_say_clock, hours, minutes, cursor.word_after(end).lemma == "час")
    return Expression(cursor.start, end, "time", speak, _CASES, unit="время")


def _is_time(cursor: Cursor, found: re.Match[str]) -> bool:
    before, following = cursor.word_before(), cursor.word_after(found.end())
    goes_on = cursor.previous is not None and cursor.start - cursor.floor < 6
    if ":" in found[2] and found[3].startswith("0"):
        return True
    if ":" in found[2]:
        after_score = goes_on and cursor.previous is not None and cursor.previous.kind == "score"
        likely_score = len(found[1]) == 1 and found[1] < "2" and before.text not in BEFORE_TIME
        return not (after_score or _follows_score_word(cursor) or (likely_score and not found[4]))
    if _is_amount(cursor, found.end()):
        return False
    after_time = goes_on and cursor.previous is not None and cursor.previous.kind == "time"
    if found[2] == "-":  # "с 9-00", but not "в 10-15 метрах"
        marked = (
            found[3].startswith("0")
            or _UNTIL_TIME(cursor.text, found.end()) is not None
            or (after_time and before.text == "до")
        )
        return marked and (before.text in BEFORE_TIME or after_time)
    is_round = found[3].endswith(("0", "5")) or before.text in ("в", "около")
    starts_span = found[3] == "00" and cursor.text[found.end() : found.end() + 2].strip()[:1] in ("-", "–", "—")
    # A timetable opens its lines with times. A section's number seldom looks like 13.30.
    opens_line = cursor.text[max(0, cursor.start - 1) : cursor.start] in ("", "\n")
    if opens_line and int(found[1]) > 6 and found[3] in ("00", "20", "30", "40", "45", "50"):
        return True
    return (before.text in BEFORE_TIME and is_round) or after_time or starts_span or following.lemma in AFTER_TIME


def _follows_score_word(cursor: Cursor) -> bool:
    """As in "счёт стал 14:13". A preposition in between makes it a time: "сравнял счёт в 14:13"."""
    words = [word(token) for token in _WORDS(cursor.before())[-2:]]
    has_preposition = any(each.text in BEFORE_TIME for each in words[-1:])
    return not has_preposition and any({"score", "ratio"} & {*each.classes} for each in words)


def _say_clock(hours: int, minutes: str, noun_follows: bool, form: Form) -> str:
    said = speller.cardinal(hours, form)
    if minutes == "00" and noun_follows:
        return said
    if hours == 1:
        said = _HOUR.inflected(form.case)
    if minutes == "00":
        if form.direct:
            return f"{said} ноль ноль"
        return said if hours == 1 else f"{said} {_HOUR.after(size_of(Number(str(hours))), form.case)}"
    zero = "ноль " if minutes.startswith("0") else ""
    return f"{said} {zero}{speller.cardinal(int(minutes), form._replace(gender=FEM))}"


def _say_in_full(counts: list[tuple[int, Unit]], form: Form) -> str:
    return " ".join(unit.with_count(count, form.case) for count, unit in counts)
