"""The two ends of an interval, each of which may say less than the other."""

from datetime import datetime, timedelta

from crfkit_ru.time.calendar.moments import cycle_of, locate, next_occurrence
from crfkit_ru.time.calendar.periods import DAY, Period, at, containing, require
from crfkit_ru.time.grammar.meanings import Daypart, Edge, Interval, Moment, Unit

_DAYPARTS = list(Daypart)


def locate_interval(interval: Interval, now: datetime, future: bool) -> tuple[Period | None, Period | None]:
    """The periods at the two ends, of which the first begins the interval and the second ends it."""
    start, end = interval
    first: Period | None
    last: Period | None
    if start and end:
        first, last = _both_ends(_with_daypart(start, end), end, now, future)
        require(first.first < last.end)
    else:
        if start and start.spoken and not start.daypart and start.hour in (7, 8):  # завтра после семи
            start = start._replace(daypart=Daypart.EVENING)
        first = start and locate(start, now, future)
        last = end and locate(end, now, future)
    return first and _at_edge(first, start), last and _at_edge(last, end)


def _at_edge(period: Period, moment: Moment | None) -> Period:
    """As a bound, конец марта is the last day of March."""
    if moment is None or period.grain > Unit.DAY or moment.edge not in (Edge.START, Edge.END):
        return period
    if period.grain == Unit.YEAR and period.first != period.last:  # the start of a century is many years long
        return period
    return at(period.first if moment.edge == Edge.START else period.end - DAY, Unit.DAY)


def _with_daypart(start: Moment, end: Moment) -> Moment:
    """In с 7 до 9 вечера both hours are in the evening, and in с 70-х по 90-е XIX века both decades in the century."""
    if start.decade is not None and end.decade is not None and not start.century:
        return start._replace(century=end.century, shift=end.shift)
    if start.spoken and not start.daypart and (end.hour or 0) > 12:  # с 6 до 23
        return start._replace(spoken=None)
    if not (start.spoken and start.hour and end.hour and end.daypart) or start.daypart:
        return start
    if start.hour % 12 < end.hour % 12 or end.hour == 12:
        return start._replace(daypart=end.daypart)
    return start._replace(daypart=Daypart.EVENING) if end.daypart == Daypart.NIGHT else start


def _both_ends(start: Moment, end: Moment, now: datetime, future: bool) -> tuple[Period, Period]:
    """One end is placed from now, and the other, unless it names one time only, from the first."""
    start_cycle = None if start.which or start.shift else cycle_of(start)
    end_cycle = None if end.which or end.shift else cycle_of(end)
    if start_cycle == end_cycle == Unit.DAY and start.hour is not None:
        # Times of day are placed by the start, so that с 9 до 6 ends in the evening. One under way counts as ahead.
        first = next_occurrence(start, now, False, either_half=False)
        if future and _end_after(end, first).first <= now:
            first = at(first.first + DAY, first.grain)
        return first, _end_after(end, first)
    # The end is placed first if it says more, or if it says as much and an interval that is under way should count.
    end_leads = not end_cycle or (start_cycle and end_cycle < start_cycle)
    if start_cycle and _continues(start, end) and (end_leads or (future and end_cycle == start_cycle < Unit.WEEK)):
        last = locate(end, now, future)
        return next_occurrence(start, last.end - timedelta(seconds=1), False, either_half=False), last
    first = locate(start, now, future)
    if end_cycle == Unit.DAY and end.daypart and end.hour is None:  # завтра с утра до вечера
        is_next_day = start.daypart and _DAYPARTS.index(end.daypart) <= _DAYPARTS.index(start.daypart)
        return first, containing(first.last + DAY * bool(is_next_day), Unit.DAY)
    if end_cycle:
        return first, _end_after(end, first)
    last = locate(end, now, future)
    if start_cycle and first.first >= last.end:
        first = next_occurrence(start, last.end - timedelta(seconds=1), False)
    return first, last


def _continues(start: Moment, end: Moment) -> bool:
    """Whether the end gives the same kind of field as the start does, as in с 2 по 6 января."""
    if start.month or start.season or start.quarter:
        return bool(end.month or end.season or end.quarter)
    if start.day or start.weekday is not None:
        return bool(end.day) if start.day else end.weekday is not None
    return end.hour is not None


def _end_after(end: Moment, first: Period) -> Period:
    """The first such end after the start. In с 9 до 6 it may be in either half of the day."""
    starts_at_a_time = first.grain > Unit.DAY
    is_alike = first.grain >= Unit.DAY and (end.hour is not None) == starts_at_a_time
    either_half = starts_at_a_time and cycle_of(end) == Unit.DAY
    return next_occurrence(end, first.end if is_alike else first.first, True, either_half=either_half)
