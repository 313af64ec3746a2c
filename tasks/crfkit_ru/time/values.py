"""The value of a time expression, as ISO 8601 or RFC 5545 text and as a Python object."""

from datetime import datetime
from functools import lru_cache
from math import prod
from typing import NamedTuple, TypeAlias

from dateutil import rrule
from dateutil.relativedelta import relativedelta

from crfkit_ru.time.calendar.intervals import locate_interval
from crfkit_ru.time.calendar.moments import locate
from crfkit_ru.time.calendar.periods import Period, UnresolvedError, hour_of_day, whole_amounts
from crfkit_ru.time.grammar.meanings import WEEKEND, Duration, Interval, Meaning, Moment, Recurrence, Unit

Resolved: TypeAlias = datetime | tuple[datetime | None, datetime | None] | relativedelta | rrule.rrule

CACHED_VALUES = 10_000
_ISO_LENGTHS = {Unit.YEAR: 4, Unit.MONTH: 7, Unit.DAY: 10, Unit.MINUTE: 16, Unit.SECOND: 19}
_WEEKDAYS = ("MO", "TU", "WE", "TH", "FR", "SA", "SU")
_FREQUENCIES = {
    Unit.CENTURY: ("YEARLY", 100),
    Unit.DECADE: ("YEARLY", 10),
    Unit.YEAR: ("YEARLY", 1),
    Unit.QUARTER: ("MONTHLY", 3),
    Unit.MONTH: ("MONTHLY", 1),
    Unit.WEEK: ("WEEKLY", 1),
    Unit.DAY: ("DAILY", 1),
    Unit.HOUR: ("HOURLY", 1),
    Unit.MINUTE: ("MINUTELY", 1),
    Unit.SECOND: ("SECONDLY", 1),
}


class Value(NamedTuple):
    type: str
    text: str
    resolved: Resolved
    grain: str | None = None


@lru_cache(CACHED_VALUES)
def value_of(meaning: Meaning, now: datetime, future: bool) -> Value | None:
    """None if the expression does not say enough, or names a day that the calendar lacks."""
    try:
        if isinstance(meaning, Moment):
            period = locate(meaning, now, future)
            if period.first != period.last:  # a weekend, a season or a decade
                return _interval(period, period)
            kind = "time" if period.grain > Unit.DAY else "date"
            return Value(kind, _iso(period.first, period.grain), period.first, period.grain.name.lower())
        if isinstance(meaning, Interval):
            return _interval(*locate_interval(meaning, now, future))
        return _duration(meaning) if isinstance(meaning, Duration) else _set(meaning, now)
    except (ValueError, OverflowError):  # datetime raises these for 30 February and for the year 10,000
        return None


def _iso(instant: datetime, grain: Unit) -> str:
    if grain == Unit.QUARTER:
        return f"{instant.year:04}-Q{(instant.month + 2) // 3}"
    if grain == Unit.WEEK:
        return "{:04}-W{:02}".format(*instant.isocalendar())
    return instant.isoformat()[: _ISO_LENGTHS[grain]]


def _interval(start: Period | None, end: Period | None) -> Value:
    text = f"{_iso(start.first, start.grain) if start else '..'}/{_iso(end.last, end.grain) if end else '..'}"
    stop = end and (end.last if end.grain > Unit.DAY else end.end)
    grain = max(period.grain for period in (start, end) if period)
    return Value("interval", text, (start and start.first, stop), grain.name.lower())


def _duration(duration: Duration) -> Value:
    amounts = whole_amounts(duration)
    if Unit.WEEK in amounts and len(amounts) > 1:  # ISO 8601 lets weeks stand only alone
        amounts[Unit.DAY] = amounts.get(Unit.DAY, 0) + 7 * amounts.pop(Unit.WEEK)
    parts = [(unit, f"{amounts[unit]}{unit.name[0]}") for unit in sorted(amounts)]
    days = "".join(part for unit, part in parts if unit <= Unit.DAY)
    time = "".join(part for unit, part in parts if unit > Unit.DAY)
    length = relativedelta(**{f"{unit.name.lower()}s": amount for unit, amount in amounts.items()})
    return Value("duration", f"P{days}T{time}".removesuffix("T") if parts else "PT0S", length)


def _set(recurrence: Recurrence, now: datetime) -> Value:
    if recurrence.interval is None:
        raise UnresolvedError
    frequency, factor = _FREQUENCIES[recurrence.unit]
    parts = {"FREQ": frequency}
    if factor * recurrence.interval > 1:
        parts["INTERVAL"] = str(factor * recurrence.interval)
    if recurrence.weekdays:
        parts["BYDAY"] = ",".join(_WEEKDAYS[day] for day in sorted({*recurrence.weekdays}))
    rows = {tuple(_rule_parts(moment, recurrence.unit).items()) for moment in recurrence.moments}
    columns: dict[str, set[str]] = {}
    for name, item in (pair for row in rows for pair in row):
        columns.setdefault(name, set()).add(item)
    # A rule takes every hour with every minute, so it cannot say 9:00 and 18:30.
    if prod(map(len, columns.values())) != len(rows):
        raise UnresolvedError
    parts |= {name: ",".join(sorted(items, key=lambda item: (len(item), item))) for name, items in columns.items()}
    text = ";".join(f"{name}={items}" for name, items in parts.items())
    return Value("set", text, rrule.rrulestr(text, dtstart=now.replace(second=0)))


def _rule_parts(moment: Moment, cycle: Unit) -> dict[str, str]:
    # Within a quarter, or a year with no month, a rule would count from the day on which it happens to start.
    lacks_month = cycle < Unit.MONTH and (moment.day or moment.nth) and not moment.month
    if moment.vague or moment.easter or moment.edge or moment.nudge or moment.quarter or lacks_month:
        raise UnresolvedError
    parts = {}
    if moment.season:
        parts["BYMONTH"] = ",".join(str((moment.season[0] + step - 1) % 12 + 1) for step in range(moment.season[1]))
    if moment.month is not None:
        parts["BYMONTH"] = str(datetime(2000, moment.month, moment.day or 1).month)  # which checks the day
    if moment.nth and moment.weekday is not None:
        if moment.weekday == WEEKEND:
            raise UnresolvedError
        parts["BYDAY"] = f"{moment.nth}{_WEEKDAYS[moment.weekday]}"
    elif moment.nth or moment.day is not None:
        parts["BYMONTHDAY"] = str(moment.nth or datetime(2000, 1, moment.day or 0).day)
    if moment.hour is not None:
        if moment.hour > 24 or (moment.minute or 0) > 59:
            raise UnresolvedError
        parts["BYHOUR"] = str(hour_of_day(moment) % 24)
        parts["BYMINUTE"] = str(moment.minute or 0)
    return parts
