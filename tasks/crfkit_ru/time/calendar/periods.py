"""Periods of the calendar, and the parts of them that a moment picks out."""

from datetime import datetime, timedelta
from fractions import Fraction
from typing import NamedTuple

from dateutil.easter import EASTER_ORTHODOX, easter
from dateutil.relativedelta import relativedelta

from crfkit_ru.time.grammar.meanings import LAST, WEEKEND, Daypart, Duration, Moment, Unit

LAST_AFTERNOON_HOUR = 6  # без четверти три, with no part of the day, is never at night
DAY = timedelta(days=1)
_MONTHS = {Unit.CENTURY: 1200, Unit.DECADE: 120, Unit.YEAR: 12, Unit.QUARTER: 3, Unit.MONTH: 1}
_FIXED_LENGTHS = {
    Unit.WEEK: timedelta(weeks=1),
    Unit.DAY: DAY,
    Unit.HOUR: timedelta(hours=1),
    Unit.MINUTE: timedelta(minutes=1),
    Unit.SECOND: timedelta(seconds=1),
}
# Where a fraction of each unit goes.
_SMALLER = {
    Unit.CENTURY: (Unit.YEAR, 100),
    Unit.DECADE: (Unit.YEAR, 10),
    Unit.YEAR: (Unit.MONTH, 12),
    Unit.QUARTER: (Unit.MONTH, 3),
    Unit.MONTH: (Unit.DAY, 30),
    Unit.WEEK: (Unit.DAY, 7),
    Unit.DAY: (Unit.HOUR, 24),
    Unit.HOUR: (Unit.MINUTE, 60),
    Unit.MINUTE: (Unit.SECOND, 60),
}


class UnresolvedError(ValueError):
    """The expression does not say enough, or names a day that does not exist."""


class Period(NamedTuple):
    """The units of the grain from the one that begins at `first` to the one that begins at `last`."""

    first: datetime
    last: datetime
    grain: Unit

    @property
    def end(self) -> datetime:
        """The first instant after it."""
        return step(self.last, self.grain, 1)


def step(instant: datetime, unit: Unit, count: int) -> datetime:
    if not count:
        return instant
    if unit in _MONTHS:
        return instant + relativedelta(months=_MONTHS[unit] * count)
    return instant + _FIXED_LENGTHS[unit] * count


def whole_amounts(duration: Duration) -> dict[Unit, int | float]:
    """In the units of ISO 8601, with fractions carried into smaller units."""
    amounts: dict[Unit, int | Fraction] = {}
    for unit, amount in duration.parts:
        if amount is None:
            raise UnresolvedError
        while amount:
            has_symbol = unit not in (Unit.CENTURY, Unit.DECADE, Unit.QUARTER)
            kept = amount if unit == Unit.SECOND else int(amount) * has_symbol
            amounts[unit] = amounts.get(unit, 0) + kept
            unit, factor = _SMALLER.get(unit, (unit, 0))
            amount = (amount - kept) * factor
    return {unit: int(size) if size == int(size) else float(size) for unit, size in sorted(amounts.items()) if size}


def moved(instant: datetime, duration: Duration) -> datetime:
    if duration.working_days:  # which days are worked is set by decree each year
        raise UnresolvedError
    for unit, amount in whole_amounts(duration).items():
        instant = step(instant, unit, round(amount))
    return instant


def containing(instant: datetime, unit: Unit) -> Period:
    """The day, week, month or longer period in which the instant lies."""
    if unit == Unit.CENTURY:
        return years((instant.year - 1) // 100 * 100 + 1, 100)
    if unit == Unit.DECADE:
        return years(instant.year // 10 * 10, 10)
    if unit <= Unit.MONTH:
        first = datetime(instant.year, instant.month - (instant.month - 1) % _MONTHS[unit], 1)
    else:
        first = datetime(instant.year, instant.month, instant.day) - DAY * instant.weekday() * (unit == Unit.WEEK)
    return Period(first, first, unit)


def years(first: int, count: int) -> Period:
    return Period(datetime(first, 1, 1), datetime(first + count - 1, 1, 1), Unit.YEAR)


def at(instant: datetime, grain: Unit) -> Period:
    return Period(instant, instant, grain)


def narrow(moment: Moment, period: Period) -> Period:
    """The part of the period that the moment's fields pick out."""
    if moment.season or moment.quarter or moment.month is not None or moment.easter:
        period = _within_year(moment, period)
    if moment.day is not None:
        require(period.grain == Unit.MONTH and period.first == period.last)
        period = at(period.first.replace(day=moment.day), Unit.DAY)
    if moment.nth:
        period = _nth_day(moment.nth, moment.weekday, period)
    elif moment.weekday is not None:
        period = _on_weekday(moment.weekday, period)
    if moment.hour is None:
        return period
    require(period.grain == Unit.DAY and period.first == period.last)
    minute = moment.minute or 0
    second = moment.second or 0
    require(moment.hour <= 24 and minute < 60 and second < 60)
    instant = period.first + timedelta(hours=hour_of_day(moment), minutes=minute, seconds=second)
    return at(instant, Unit.SECOND if second else Unit.MINUTE)


def require(condition: bool) -> None:
    if not condition:
        raise UnresolvedError


def _within_year(moment: Moment, year: Period) -> Period:
    require(year.grain == Unit.YEAR and year.first == year.last)
    if moment.easter:
        day = easter(year.first.year, EASTER_ORTHODOX)
        return at(datetime(day.year, day.month, day.day), Unit.DAY)
    if moment.season:
        month, count = moment.season
        first = year.first.replace(year=year.first.year - (month == 12), month=month)  # a winter ends in its year
        return Period(first, step(first, Unit.MONTH, count - 1), Unit.MONTH)
    if moment.quarter:
        return at(year.first.replace(month=3 * moment.quarter - 2), Unit.QUARTER)
    return at(year.first.replace(month=moment.month or 0), Unit.MONTH)


def _on_weekday(weekday: int, period: Period) -> Period:
    if period.grain == Unit.DAY:
        require(period.first.weekday() in ((5, 6) if weekday == WEEKEND else (weekday,)))
        return period
    require(period.grain == Unit.WEEK)
    return _days(period.first + DAY * min(weekday, 6) - DAY * (weekday == WEEKEND), weekday)


def _days(first: datetime, weekday: int | None) -> Period:
    return Period(first, first + DAY * (weekday == WEEKEND), Unit.DAY)


def _nth_day(nth: int, weekday: int | None, period: Period) -> Period:
    start = period.end - DAY if nth == LAST else period.first
    if weekday is None:
        day = start + DAY * max(nth - 1, 0)
    else:
        ahead = ((5 if weekday == WEEKEND else weekday) - start.weekday()) % 7
        day = start - DAY * (-ahead % 7) if nth == LAST else start + DAY * (ahead + 7 * (nth - 1))
    require(day < period.end)
    return _days(day, weekday)


def hour_of_day(moment: Moment) -> int:
    """From 0 to 24, where 24 is the midnight that ends the day."""
    hour = moment.hour or 0
    if moment.daypart == Daypart.EVENING:
        return hour + 12 if 0 < hour <= 12 else hour
    if moment.daypart == Daypart.AFTERNOON:
        return hour + 12 if 0 < hour <= 8 else hour
    if moment.daypart == Daypart.NIGHT:
        return 0 if hour == 12 and moment.minute else hour + 12 if 9 <= hour <= 12 else hour
    return hour + 12 if moment.spoken and not moment.daypart and hour <= LAST_AFTERNOON_HOUR else hour
