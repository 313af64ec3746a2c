"""Rules for times that recur."""

from fractions import Fraction

from crfkit_ru.time.grammar.chart import constant, rule, same
from crfkit_ru.time.grammar.meanings import (
    WEEKEND,
    WORKING_DAYS,
    Daypart,
    Duration,
    Interval,
    Moment,
    Recurrence,
    Unit,
    merge,
)

_EACH = "кажд+|кажд*"
_SMALLER = {Unit.YEAR: (Unit.MONTH, 12), Unit.DAY: (Unit.HOUR, 24), Unit.HOUR: (Unit.MINUTE, 60)}
Days = tuple[int, ...]


@rule("set", "every", f"{_EACH} календарн+|отчетн+|расчетн+|божий? one", f"{_EACH} календарн+|отчетн+? of_one")
@rule("set", f"в? {_EACH} period")
def every(unit: Unit) -> Recurrence:
    return Recurrence(unit)


@rule("set", f"через? {_EACH} length", "раз в length", "с интервалом|периодичностью в? length")
def every_length(length: Duration) -> Recurrence:
    """A rule counts whole units of one kind, so an hour and a half is 90 minutes."""
    unit, amount = length.parts[0]
    rest = dict(length.parts[1:])
    if amount is not None and (rest or isinstance(amount, Fraction)) and unit in _SMALLER:
        unit, factor = _SMALLER[unit]
        amount = amount * factor + (rest.pop(unit, 0) or 0)
    is_whole = amount and amount == int(amount) and not rest and not length.vague and not length.working_days
    return Recurrence(unit, int(amount or 0) if is_whole else None)


@rule("set", f"{_EACH} ordinal one")
def every_nth(number: int, unit: Unit) -> Recurrence:
    return Recurrence(unit, number or None)


@rule("set", "number раз|раза в length", "amount раз|раза в length")
def several_times(times: int, length: Duration) -> Recurrence:
    return every_length(length) if times == 1 else Recurrence(length.parts[0][0], None)


same("set", "не реже|чаще чем? set")


@rule("set", "дважды|трижды|четырежды в length")
def twice(length: Duration) -> Recurrence:
    return Recurrence(length.parts[0][0], None)


constant("set", Recurrence(Unit.DAY, 2), "через день", cost=2)
constant("set", Recurrence(Unit.MONTH), "месяца , следующего за отчетным|расчетным|истекшим|оплачиваемым")


@rule("set", f"{_EACH} daypart", "по daily")
def every_daypart(daypart: Daypart) -> Recurrence:
    return Recurrence(Unit.DAY, moments=(Moment(daypart=daypart),))


@rule("weekdays", "weekday")
@rule("weekly_days", "weekly")
def one_day(weekday: int) -> Days:
    return (5, 6) if weekday == WEEKEND else (weekday,)


@rule("weekdays", "weekdays ,|и|/ кажд+? weekday")
@rule("weekly_days", "weekly_days ,|и|/ по? weekly")
def more_days(days: Days, weekday: int) -> Days | None:
    return None if weekday in days else days + one_day(weekday)


@rule("weekday_range", "weekday - weekday", "с|со weekday по weekday")
@rule("weekly_days", "weekly - weekly")
def day_range(first: int, last: int) -> Days | None:
    return tuple(day % 7 for day in range(first, first + (last - first) % 7 + 1)) if max(first, last) < 7 else None


same("weekdays", "weekday_range")


@rule("set", "weekday_range", cost=2)
@rule("set", f"в? {_EACH} weekdays", "по weekly_days дням?")
def on_weekdays(days: Days) -> Recurrence:
    return Recurrence(Unit.WEEK, weekdays=days)


@rule("set", "weekdays", cost=2)
def on_listed_weekdays(days: Days) -> Recurrence | None:
    """пн, ср, пт, as in a timetable"""
    return on_weekdays(days) if len(days) > 2 else None


@rule("set", "set в|во|по? weekdays", "set по weekly_days")
def also_on_weekdays(recurrence: Recurrence, days: Days) -> Recurrence | None:
    """раз в две недели по средам"""
    is_daily = (recurrence.unit, recurrence.interval) == (Unit.DAY, 1)
    if recurrence.weekdays or not (is_daily or recurrence.unit == Unit.WEEK):
        return None
    return Recurrence(Unit.WEEK, recurrence.interval or 1, days, recurrence.moments)


@rule("set", "set кроме weekdays", "set , кроме weekdays")
def except_weekdays(recurrence: Recurrence, days: Days) -> Recurrence | None:
    if not recurrence.weekdays and (recurrence.unit, recurrence.interval) != (Unit.DAY, 1):
        return None
    kept = tuple(day for day in recurrence.weekdays or range(7) if day not in days)
    return recurrence._replace(unit=Unit.WEEK, weekdays=kept) if kept else None


constant("working_days", True, "по будням", "в будни", "по будним|рабочим дням", "в будние|рабочие дни")
constant("set", on_weekdays(WORKING_DAYS), "working_days", f"{_EACH} будн+|рабоч+ день", "every working_days")


@rule("set", f"{_EACH} ordinal weekday", cost=1)
def every_nth_weekday(number: int, weekday: int) -> Recurrence:
    """каждую вторую среду. Каждую первую среду can only count within the month."""
    if number == 1:
        return Recurrence(Unit.MONTH, moments=(Moment(nth=1, weekday=weekday),))
    return Recurrence(Unit.WEEK, number or None, one_day(weekday))


@rule("set", f"{_EACH} piece", cost=2)
def every_moment(moment: Moment) -> Recurrence | None:
    """каждое 5 число, каждую последнюю пятницу месяца, каждое лето"""
    if moment.shift or moment.offset or moment.year or moment.which or moment.hour is not None:
        return None
    if moment.month or moment.season or moment.quarter or moment.easter:
        return Recurrence(Unit.YEAR, moments=(moment,))
    return Recurrence(Unit.MONTH, moments=(moment,)) if moment.day or moment.nth else None


same("detail", "point", "в|на? nth_day")


@rule("detail", "interval")
def deadline(interval: Interval) -> Moment | None:
    """ежемесячно до 10 числа recurs on the 10th."""
    return interval.end if interval.start is None and interval.end and interval.end.day else None


@rule("set", "set ,? detail")
def narrowed(recurrence: Recurrence, detail: Moment) -> Recurrence | None:
    if detail.shift or detail.offset or detail.year or detail.which or (detail.weekday is not None and not detail.nth):
        return None
    longest = min(detail.units())
    fits_the_cycle = longest > Unit.DAY if recurrence.unit >= Unit.WEEK else longest > recurrence.unit
    moments = [merged for moment in recurrence.moments if (merged := merge(moment, detail))]
    if not fits_the_cycle or recurrence.unit > Unit.DAY or len(moments) < len(recurrence.moments):
        return None
    return recurrence._replace(moments=tuple(moments))


@rule("set", "detail set")
def narrowed_first(detail: Moment, recurrence: Recurrence) -> Recurrence | None:
    return narrowed(recurrence, detail)


@rule("set", "set ,|и point", "set ,|и bare_clock")
def at_another_time(recurrence: Recurrence, other: Moment) -> Recurrence | None:
    """каждый день в 9 и в 21"""
    last = recurrence.moments[-1]
    if other.hour is not None and last.hour is not None and min(other.units()) > Unit.DAY:
        added = last._replace(hour=other.hour, minute=other.minute, spoken=other.spoken, daypart=other.daypart)
    elif other.day and last.day and other == Moment(day=other.day):
        added = last._replace(day=other.day)
    else:
        return None
    return recurrence._replace(moments=(*recurrence.moments, added)) if len(recurrence.moments) < 6 else None


@rule("set", "day ,|и set")
def on_another_day(day: int, recurrence: Recurrence) -> Recurrence | None:
    """5 и 20 числа каждого месяца"""
    return at_another_time(recurrence, Moment(day=day))


@rule("set", "set day и point")
def on_two_days(recurrence: Recurrence, day: int, other: Moment) -> Recurrence | None:
    """ежемесячно 5 и 20 числа"""
    one_day_only = narrowed(recurrence, other)
    return one_day_only and on_another_day(day, one_day_only)
