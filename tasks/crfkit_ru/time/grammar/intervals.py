"""Rules for intervals. A `bare` number is an hour, a day or a year, whichever the other end makes it."""

from crfkit_ru.time.grammar.chart import rule, same
from crfkit_ru.time.grammar.dates import YEAR, YEARS
from crfkit_ru.time.grammar.meanings import Interval, Moment, Unit, merge

_FROM = "с|со"
_HOURS_FIRST = "час{а,ов}?"

same("interval", "interval включительно", "interval ( включительно )", "в|за|на период|срок interval")
same("bound", "moment")
same("bound", "bare")
same("bare_bound", "bare")


@rule("interval", f"начиная? {_FROM} bound", "после|позже|позднее bound", "не ранее|раньше bound")
@rule("interval", "не ранее|раньше ,? чем? point", "часов с|после bare_clock", "от clock", cost=1)
def since(start: Moment) -> Interval:
    return Interval(start, None)


@rule("interval", "вплоть? до bound", "не позднее|позже bound", "раньше bound")
@rule("interval", "по moment", "по year", "не позднее|позже ,? чем? point", "часов до bare_clock", cost=1)
def until(end: Moment) -> Interval:
    return Interval(None, end)


@rule("interval", f"{_FROM} bound и? по|до настоящ+|сей|сих время|времени|день|пор")
def until_now(start: Moment) -> Interval:
    return Interval(start, None)


@rule("interval", f"начиная? {_FROM}|от moment и? до|по moment", "между moment и moment", cost=-1)
def between(start: Moment, end: Moment) -> Interval:
    return Interval(start, end)


@rule("interval", f"{_HOURS_FIRST} {_FROM}|от bare_bound и? до|по bound", "между bare и bound")
@rule("interval", "в|с|со|за|на? bare_bound - bound")
def from_number(start: Moment, end: Moment) -> Interval | None:
    """с 9 до 12, в 2019–2022 годах"""
    return Interval(start, end) if start.units()[0] in end.units() else None


@rule("interval", f"{_FROM}|от moment и? до|по bare", "между moment и bare", "в|с|со|на? moment - bare")
def to_number(start: Moment, end: Moment) -> Interval | None:
    return Interval(start, end) if end.units()[0] in start.units() else None


@rule("interval", "в|во|с|со|за|на? moment - moment", cost=-1)
def dashed(start: Moment, end: Moment) -> Interval | None:
    """Both ends must be of one kind, since в пятницу — 5 мая is one day."""
    alike = max(start.units()) == max(end.units()) and (start.weekday is None) == (end.weekday is None)
    return Interval(start, end) if alike else None


@rule("interval", f"{_FROM} day до|по moment", "между day и moment", "с|со|за|на? day - moment", cost=-1)
@rule("interval", f"в ночь {_FROM} day на moment")
def from_day(day: int, end: Moment) -> Interval | None:
    """с 15 по 17 марта"""
    return Interval(Moment(day=day), end) if end.day else None


@rule("interval", f"{_FROM} moment по day")
def to_day(start: Moment, day: int) -> Interval | None:
    return Interval(start, Moment(day=day)) if start.day else None


@rule("interval", f"{_FROM} day по day")
@rule("interval", f"{_FROM} day до day", cost=3)
def days(first: int, last: int) -> Interval | None:
    return Interval(Moment(day=first), Moment(day=last)) if 0 < first < 32 and 0 < last < 32 else None


@rule("interval", f"в? ночь{{,ю}}|полночь {_FROM} moment на moment")
def overnight(start: Moment, end: Moment) -> Interval:
    return Interval(start, end)


@rule("interval", f"в|за|на? year_digits - two_digits {YEAR}|{YEARS}?")
def years(first: int, last_digits: int) -> Interval | None:
    """1941–45"""
    last = first - first % 100 + last_digits
    return Interval(Moment(year=first), Moment(year=last)) if last > first else None


@rule("interval", f"в|за|на? year_pair учебн+? {YEAR}|{YEARS}?")
def two_years(first: int) -> Interval:
    """2024/25"""
    return Interval(Moment(year=first), Moment(year=first + 1))


@rule("interval", "point ,? interval")
def within(context: Moment, interval: Interval) -> Interval | None:
    """завтра с 9 до 12. The context goes to the first end that there is, and the other follows from that."""
    inner = interval.start or interval.end
    assert inner
    finest = Unit.DAY if context.daypart and inner.hour is not None else max(context.units())
    if context.has_clock or finest >= min(inner.units()) or not (merged := merge(context, inner)):
        return None
    return Interval(merged, interval.end) if interval.start else Interval(None, merged)
