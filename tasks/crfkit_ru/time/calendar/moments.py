"""Which of the periods that a moment may name is meant, given the present and the preferred side of it."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta

from crfkit_ru.time.calendar.periods import (
    DAY,
    LAST_AFTERNOON_HOUR,
    Period,
    UnresolvedError,
    at,
    containing,
    moved,
    narrow,
    require,
    step,
    years,
)
from crfkit_ru.time.grammar.meanings import STEPS, WEEKEND, Daypart, Moment, Unit, Which

YEARS_AHEAD = 20  # a year of two digits is at most this far in the future
_MAX_CYCLES = 15  # Friday the 13th may be fourteen months away
# The hour from which a plan for a part of the day means tomorrow's, and a report means today's.
_DAYPART_TURNS = {Daypart.MORNING: 9, Daypart.AFTERNOON: 15, Daypart.EVENING: 21, Daypart.NIGHT: 0}


def cycle_of(moment: Moment) -> Unit | None:
    """The unit after which the moment comes again, or None if it names one time only."""
    if moment.year is not None or moment.decade is not None or moment.century or moment.offset:
        return None
    # In вчера, 5 мая the date says more than вчера does.
    names_its_day = moment.shift and moment.day and (moment.month or moment.shift[0] > Unit.MONTH)
    if moment.shift and not (names_its_day and moment.shift[0] >= Unit.MONTH):
        return None
    if moment.month or moment.quarter or moment.season or moment.easter:
        return Unit.YEAR
    if moment.day is not None or moment.nth:
        return Unit.MONTH
    return Unit.DAY if moment.weekday is None else Unit.WEEK


def locate(moment: Moment, now: datetime, future: bool) -> Period:
    """The period that the moment names. Of many, it is the first that is not over, or the last that has begun."""
    if moment.vague:
        raise UnresolvedError
    cycle = cycle_of(moment)
    if cycle is None:
        period = _locate_once(moment, now, future)
    elif moment.shift:
        period = _nearest(moment, cycle, step(now, *moment.shift))
    elif moment.day and moment.weekday is not None:
        period = _locate_with_weekday(moment, cycle, now, STEPS[moment.which] >= 0 if moment.which else future)
    elif moment.which:
        period = _locate_which(moment, cycle, now, future)
    elif cycle == Unit.DAY and moment.daypart and moment.hour is None:
        is_past = now.hour >= _DAYPART_TURNS[moment.daypart]
        period = containing(now + DAY * (is_past if future else is_past - 1), Unit.DAY)
        if moment.daypart == Daypart.NIGHT:  # both the last night and the next touch today
            period = containing(now, Unit.DAY)
    else:
        # Nobody calls today Wednesday when making a plan, though a report does.
        skips_today = future and cycle == Unit.WEEK and moment.weekday == now.weekday() and moment.hour is None
        period = next_occurrence(moment, now + DAY * skips_today, future)
    if moment.nudge:
        is_fine = moment.nudge.parts[-1][0] > Unit.DAY  # за час до Нового года counts from the start of that day
        require(period.grain >= Unit.DAY and period.first == period.last)
        return at(moved(period.first, moment.nudge), Unit.MINUTE if is_fine else period.grain)
    return period


def next_occurrence(moment: Moment, now: datetime, future: bool, *, either_half: bool | None = None) -> Period:
    """With `either_half`, a spoken hour may be in either half of the day. By default it may if no day is named."""
    cycle = cycle_of(moment)
    if cycle is None or moment.vague:
        raise UnresolvedError
    if either_half is None:
        either_half = cycle == Unit.DAY and (moment.hour or 0) > LAST_AFTERNOON_HOUR
    # A winter, or a midnight, begins in the cycle before the one that it is counted to.
    spills_over = moment.season is not None or moment.hour is not None
    for count in range(-spills_over, _MAX_CYCLES):
        periods = _in_cycle(moment, containing(step(now, cycle, count if future else -count), cycle), either_half)
        for period in periods if future else reversed(list(periods)):
            if period.end > now if future else period.first <= now:
                return period
    raise UnresolvedError


def _in_cycle(moment: Moment, cycle: Period, either_half: bool = False) -> Iterator[Period]:
    with suppress(ValueError):  # the day may be missing from this month and present in the next
        if either_half and moment.spoken and not moment.daypart and moment.hour:
            for hour in (moment.hour % 12, moment.hour % 12 + 12) if moment.hour < 12 else (12, 24):
                yield narrow(moment._replace(hour=hour, spoken=None), cycle)
        else:
            yield narrow(moment, cycle)


def _nearest(moment: Moment, cycle: Unit, instant: datetime) -> Period:
    cycles = (containing(step(instant, cycle, count), cycle) for count in (0, -1, 1))
    periods = [period for each in cycles for period in _in_cycle(moment, each)]
    if not periods:
        raise UnresolvedError
    return min(periods, key=lambda period: abs(period.first - instant))


def _locate_with_weekday(moment: Moment, cycle: Unit, now: datetime, future: bool) -> Period:
    """в пятницу, 14 марта. The weekday may overrule the preference, but must fit the date on one side of now."""
    if cycle == Unit.MONTH:  # в пятницу 13-го
        return next_occurrence(moment, now, future)
    for forward in (future, not future):
        date = next_occurrence(moment._replace(weekday=None), now, forward)
        for period in _in_cycle(moment, containing(date.first, cycle)):
            return period
    raise UnresolvedError


def _locate_which(moment: Moment, cycle: Unit, now: datetime, future: bool) -> Period:
    plain = moment._replace(which=None)
    present = containing(now, cycle)
    today = containing(now, Unit.DAY)
    if moment.which == Which.THIS:
        if cycle != Unit.WEEK:
            is_winter = moment.season == (12, 3)
            return next_occurrence(plain, now, future) if is_winter else narrow(plain, present)
        return next_occurrence(plain, today.first if future else today.end - timedelta(seconds=1), future)
    assert moment.which
    steps = STEPS[moment.which]
    if cycle == Unit.WEEK and moment.which in (Which.BEFORE_LAST, Which.LAST, Which.NEXT):
        return narrow(plain, containing(step(now, cycle, steps), cycle))
    instant = now
    for _ in range(abs(steps)):
        days = plain._replace(hour=None, minute=None, second=None)
        period = next_occurrence(days, instant, steps > 0)
        if period.first <= instant < period.end and not (steps > 0 and moment.weekday == WEEKEND):
            period = next_occurrence(days, period.end if steps > 0 else period.first - DAY, steps > 0)
        instant = period.first
    return next_occurrence(plain, instant, True)


def _locate_once(moment: Moment, now: datetime, future: bool) -> Period:
    if moment.offset:
        return _locate_offset(moment, moved(now, moment.offset))
    if moment.year is not None:
        return narrow(moment, years(_full_year(moment.year, moment, now), 1))
    if moment.decade is not None:
        return narrow(moment, years(_full_year(moment.decade, moment, now, ahead=9), 10))
    if moment.century:
        return narrow(moment, years(100 * moment.century - 99, 100))
    assert moment.shift
    if moment.which == Which.RECENT and future and not moment.daypart:  # накануне of a day still to come
        raise UnresolvedError
    period = narrow(moment, containing(step(now, *moment.shift), moment.shift[0]))
    if future and moment.hour is not None and moment.shift == (Unit.DAY, 0) and period.first < now:
        if moment.daypart == Daypart.NIGHT and not moment.which:  # сегодня в два ночи
            return at(period.first + DAY, period.grain)
        if moment.spoken and not moment.daypart and period.first.hour < 12:  # сегодня в семь
            return at(period.first + DAY / 2, period.grain)
    return period


def _locate_offset(moment: Moment, instant: datetime) -> Period:
    assert moment.offset
    unit, amount = moment.offset.parts[-1]
    if unit > Unit.DAY:
        has_seconds = instant.second and unit == Unit.SECOND
        return at(instant, Unit.SECOND) if has_seconds else at(instant.replace(second=0), Unit.MINUTE)
    if moment.month and moment.day and unit > Unit.YEAR:  # через неделю, 19 марта
        return _nearest(moment, Unit.YEAR, instant)
    if moment.month or moment.season or moment.quarter:
        return narrow(moment, containing(instant, Unit.YEAR))
    if moment.day or moment.nth:
        return _nearest(moment, Unit.MONTH, instant)
    if moment.weekday is not None:
        return narrow(moment, containing(instant, Unit.WEEK))
    in_years = unit <= Unit.YEAR and len(moment.offset.parts) == 1 and (unit < Unit.YEAR or isinstance(amount, int))
    return narrow(moment, containing(instant, Unit.YEAR if in_years and moment.hour is None else Unit.DAY))


def _full_year(year: int, moment: Moment, now: datetime, ahead: int = YEARS_AHEAD) -> int:
    if year >= 100:
        return year
    if moment.century:
        return 100 * (moment.century - 1) + year
    if moment.shift and moment.shift[0] == Unit.CENTURY:
        return 100 * (now.year // 100 + moment.shift[1]) + year
    return now.year + ahead - (now.year + ahead - year) % 100
