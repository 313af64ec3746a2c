"""What time expressions say, before the present is known."""

from enum import IntEnum, StrEnum
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

CACHED_MOMENTS = 4096
WEEKEND = 7  # in place of a weekday
WORKING_DAYS = (0, 1, 2, 3, 4)
LAST = -1  # as `nth`


class Unit(IntEnum):
    """From the longest to the shortest."""

    CENTURY = 1
    DECADE = 2
    YEAR = 3
    QUARTER = 4
    MONTH = 5
    WEEK = 6
    DAY = 7
    HOUR = 8
    MINUTE = 9
    SECOND = 10


class Daypart(StrEnum):
    MORNING = "morning"
    AFTERNOON = "afternoon"
    EVENING = "evening"
    NIGHT = "night"


class Which(StrEnum):
    """Which of the Fridays, or of the summers, is meant."""

    BEFORE_LAST = "before_last"
    LAST = "last"  # of the week or year before this one
    RECENT = "recent"  # the latest that is over
    THIS = "this"
    NEAREST = "nearest"  # the first to come
    NEXT = "next"  # of the week or year after this one


class Edge(StrEnum):
    START = "start"
    MIDDLE = "middle"
    END = "end"


STEPS = {Which.BEFORE_LAST: -2, Which.LAST: -1, Which.RECENT: -1, Which.THIS: 0, Which.NEAREST: 1, Which.NEXT: 1}


class Duration(NamedTuple):
    """Amounts of units, the longest unit first. An amount is None if the text leaves it open, as несколько does."""

    parts: tuple[tuple[Unit, int | Fraction | None], ...]
    working_days: bool = False

    @property
    def vague(self) -> bool:
        return any(amount is None for _, amount in self.parts)

    def negated(self) -> "Duration":
        return self._replace(parts=tuple((unit, amount and -amount) for unit, amount in self.parts))


class Moment(NamedTuple):
    """A point or a period of the calendar. The fields that the text does not give are None."""

    offset: Duration | None = None  # from now, as in через час
    shift: tuple[Unit, int] | None = None  # so many calendar periods from the present one, as in завтра
    century: int | None = None
    decade: int | None = None  # its first year, or the last two digits of that
    year: int | None = None  # or its last two digits
    season: tuple[int, int] | None = None  # or half a year: the first month, and the number of months
    quarter: int | None = None
    month: int | None = None
    easter: bool | None = None
    nth: int | None = None  # counts days, or weekdays if one is given, within the month or a longer period
    day: int | None = None
    weekday: int | None = None
    which: Which | None = None
    edge: Edge | None = None
    daypart: Daypart | None = None
    hour: int | None = None
    minute: int | None = None
    second: int | None = None
    spoken: bool | None = None  # the hour is on the twelve-hour clock, unless it is past 12
    nudge: Duration | None = None  # added last, as in за день до Рождества
    vague: bool | None = None  # it depends on something that the expression does not say

    def units(self) -> list[Unit]:
        """The units that it fixes. A part of the day counts as an hour."""
        return _units(self)

    @property
    def has_clock(self) -> bool:
        return self.hour is not None or (self.offset is not None and self.offset.parts[-1][0] > Unit.DAY)


_FIELD_UNITS = [
    (Moment._fields.index(name), unit)
    for unit, names in {
        Unit.CENTURY: ["century"],
        Unit.DECADE: ["decade"],
        Unit.YEAR: ["year"],
        Unit.QUARTER: ["season", "quarter"],
        Unit.MONTH: ["month"],
        Unit.DAY: ["easter", "nth", "day", "weekday"],
        Unit.HOUR: ["daypart", "hour"],
    }.items()
    for name in names
]
VAGUE = Moment(vague=True)


@lru_cache(CACHED_MOMENTS)
def _units(moment: Moment) -> list[Unit]:
    units = [unit for index, unit in _FIELD_UNITS if moment[index] is not None]
    if moment.shift:
        units.append(moment.shift[0])
    if moment.offset:
        units.append(max(moment.offset.parts[-1][0], Unit.DAY))
    return units or [Unit.DAY]


class Interval(NamedTuple):
    start: Moment | None
    end: Moment | None


class Recurrence(NamedTuple):
    """Every `interval` units, on the weekdays if there are any, at each of the moments."""

    unit: Unit
    interval: int | None = 1  # None if the text does not say when, as in дважды в день
    weekdays: tuple[int, ...] = ()
    moments: tuple[Moment, ...] = (Moment(),)


Meaning = Moment | Interval | Duration | Recurrence


@lru_cache(CACHED_MOMENTS)
def merge(first: Moment, second: Moment) -> Moment | None:
    """The moment that both describe, or None if they cannot be parts of one."""
    fields = list(first)
    for index, value in enumerate(second):
        if value is not None:
            if fields[index] is not None:
                return None
            fields[index] = value
    merged = Moment._make(fields)
    return merged if _is_coherent(merged) else None


def _is_coherent(moment: Moment) -> bool:
    if (moment.quarter is not None) + (moment.season is not None) + (moment.month is not None) + bool(
        moment.easter
    ) > 1:
        return False
    if moment.offset and (moment.shift or moment.year or (moment.offset.parts[-1][0] > Unit.DAY and moment.daypart)):
        return False
    if moment.offset and moment.hour is not None and moment.offset.parts[-1][0] > Unit.DAY:
        return False
    # Вчера may stand beside the date that it names, but not beside a bare month or year.
    if moment.shift and moment.shift[0] >= Unit.MONTH and moment.day is None:
        return not (moment.year or moment.month or moment.quarter or moment.season)
    # In в мае на 5 the number is no hour, since there is no day for it to fall on.
    if moment.hour is not None and moment.minute is None:
        units = moment.units()
        return Unit.DAY in units or min(units) > Unit.DAY
    return True
