"""Dates and times of day that are written in digits alone."""

import re
from functools import partial

from crfkit_ru.numerals import speller
from crfkit_ru.numerals.finder import tails
from crfkit_ru.numerals.finder.site import Site
from crfkit_ru.numerals.forms import CARDINAL, FEM, FORM_OF, GEN, MASC, NEUT, ORDINAL, Form, select
from crfkit_ru.numerals.passage import Expression
from crfkit_ru.numerals.speller import Number, size_of
from crfkit_ru.numerals.units import MONTHS, Unit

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
_YEAR_MARK = re.compile(r" ?г(\. ?р)?(?![^\W\d])").match
_CLOCK = re.compile(r"([01]?\d|2[0-4])(::?|[.-])([0-5]\d)(?::([0-5]\d))?(?!\d|[.,:]\d)").match
_HOUR_MARK = re.compile(r" ?(?:ч|час)(?![^\W\d])").match
_BEFORE_TIME = ("в", "с", "со", "до", "к", "около", "после", "на", "по", "между", "от")
_AFTER_TIME = ("утро", "вечер", "день", "ночь", "час", "мск", "msk", "utc", "gmt")
_DAYS = select(ORDINAL, genders=[NEUT])
_HOURS = frozenset(label for label in select(CARDINAL, genders=[MASC]) if not FORM_OF[label].animate)
_HOUR, _MINUTE, _SECOND = Unit("час"), Unit("минута"), Unit("секунда")


def date(site: Site) -> Expression | None:
    found = next(filter(None, (match(site.text, site.start) for match in _DATES)), None)
    if found and len(found["year"]) == 2 and _is_labelled(site):
        return None
    if not found and not (found := _day_and_month(site)):
        return None
    rest, end = MONTHS[int(found["month"]) - 1], found.end()
    if year := found.groupdict().get("year"):
        rest += " " + speller.ordinal(int(year) or 2000, Form(ORDINAL, GEN, MASC))
        if mark := _YEAR_MARK(site.text, end):
            rest, end = rest + (" года рождения" if mark[1] else " года"), site.past_dot(mark.end(), True)
        elif site.word_after(end).lemma != "год":
            rest += " года"
    return Expression(site.start, end, "date", partial(_say_date, int(found["day"]), rest), _DAYS, unit=MONTHS[0])


def _day_and_month(site: Site) -> re.Match[str] | None:
    """10.05 is a date unless it is a time, a section or an amount."""
    found = _DAY_AND_MONTH(site.text, site.start)
    if not found or _is_labelled(site) or _is_amount(site, found.end()):
        return None
    before = site.word_before().text
    if before in ("в", "около") or site.word_after(found.end()).lemma in _AFTER_TIME:
        return None
    if site.previous and site.previous.kind == "time" and site.start - site.floor < 6:
        return None
    return found if len(found["day"]) == 2 or (before in _BEFORE_TIME and found["month"] < "10") else None


def _is_labelled(site: Site) -> bool:
    before = site.word_before()
    return "label" in before.classes or before.pos == "LATN"


def _is_amount(site: Site, end: int) -> bool:
    following, before = site.word_after(end), site.before().rstrip()
    if before and before[-1] in "$€£¥₽+−":
        return True
    if following.lemma in _AFTER_TIME or _HOUR_MARK(site.text, end):
        return False
    counts = any(cell.case == GEN for cell in following.nouns) and not following.capital
    return tails.nouns(site, end, Number("1", "1")).end > end or (
        counts and bool({"time", "measure"} & {*following.classes})
    )


def _say_date(day: int, rest: str, form: Form) -> str:
    return f"{speller.day(day, form.case)} {rest}"


def clock(site: Site) -> Expression | None:
    found = _CLOCK(site.text, site.start)
    if not found or not _is_time(site, found):
        return None
    hours, minutes, end = int(found[1]), found[3], found.end()
    mark = _HOUR_MARK(site.text, end)
    if found[4] or mark or hours == 0:
        counts = [(hours, _HOUR), (int(minutes), _MINUTE), (int(found[4] or 0), _SECOND)]
        speak = partial(_say_in_full, [counts[0], *(count for count in counts[1:] if count[0])])
        end = site.past_dot(mark.end(), True) if mark else end
    else:
        speak = partial(_say_clock, hours, minutes, site.word_after(end).lemma == "час")
    return Expression(site.start, end, "time", speak, _HOURS, unit="время")


def _is_time(site: Site, found: re.Match[str]) -> bool:
    before, following = site.word_before(), site.word_after(found.end())
    goes_on = site.previous is not None and site.start - site.floor < 6
    if ":" in found[2]:
        after_score = goes_on and site.previous is not None and site.previous.kind == "score"
        likely_score = len(found[1]) == 1 and found[1] < "2" and before.text not in _BEFORE_TIME
        return not (after_score or {"score", "ratio"} & {*before.classes} or (likely_score and not found[4]))
    if _is_amount(site, found.end()):
        return False
    after_time = goes_on and site.previous is not None and site.previous.kind == "time"
    if found[2] == "-":  # "с 9-00", but not "в 10-15 метрах"
        marked = found[3].startswith("0") or (after_time and before.text == "до")
        return marked and (before.text in _BEFORE_TIME or after_time)
    is_round = found[3].endswith(("0", "5")) or before.text in ("в", "около")
    starts_span = found[3] == "00" and site.text[found.end() : found.end() + 2].strip()[:1] in ("-", "–", "—")
    return (before.text in _BEFORE_TIME and is_round) or after_time or starts_span or following.lemma in _AFTER_TIME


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
