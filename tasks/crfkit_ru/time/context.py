"""What the rest of a sentence adds to an expression: the day of a time, and the half of the day."""

import re
from collections.abc import Sequence
from datetime import datetime

from dateutil.rrule import rrule

from crfkit_ru.time.expressions import Expression
from crfkit_ru.time.grammar.meanings import VAGUE, Daypart, Interval, Meaning, Moment, Recurrence, Unit
from crfkit_ru.time.values import Value, value_of

NEIGHBOURS = 4  # how many expressions on each side may give a time its day
_DAY_OR_FINER = ("day", "minute", "second")
_CUES = {
    Daypart.MORNING: re.compile(r"\b(?:(?:раз)?буд(?:ил|и\b|ите\b|ит[ь ])|подъ[её]м|просну|просып|вста[вюнл]|завтрак)"),
    Daypart.EVENING: re.compile(r"\b(?:(?:по)?ужин|вечеринк)"),
}


def values_of(
    expressions: list[Expression], tokens: Sequence[str], now: datetime, future: bool, earlier: Value | None
) -> list[Value | None]:
    """`earlier` is the value of the last expression of the sentence before, if there is one."""
    meanings = [expression.meaning and _with_cued_daypart(expression.meaning, tokens) for expression in expressions]
    values = [meaning and value_of(meaning, now, future) for meaning in meanings]
    for index, meaning in enumerate(meanings) if len(expressions) > 1 or earlier else ():
        if _lacks_day(meaning):
            day = _day_for(index, expressions, values, tokens, now, future) or _preferred_day(earlier, now, future)
            if day:
                values[index] = value_of(_on_day(meaning, day), now, future)
        elif index and not future and _follows_past(meaning, values[index - 1], now):
            values[index] = None
    return values


def _follows_past(meaning: Meaning | None, before: Value | None, now: datetime) -> bool:
    """In он ушёл 5 мая, а через два дня вернулся the two days are not counted from now."""
    is_ahead = isinstance(meaning, Moment) and meaning.offset and (meaning.offset.parts[0][1] or 0) > 0
    return bool(is_ahead and before and isinstance(before.resolved, datetime) and before.resolved.date() < now.date())


def _day_of(value: Value | None) -> datetime | None:
    """The moment of a value that lies within one day."""
    return value.resolved if value and value.grain in _DAY_OR_FINER and isinstance(value.resolved, datetime) else None


def _preferred_day(value: Value | None, now: datetime, future: bool) -> Moment | None:
    """The day of a value, if it has one that lies on the preferred side of today."""
    if not (day := _day_of(value)):
        return None
    is_preferred = day.date() > now.date() if future else day.date() < now.date()
    return Moment(year=day.year, month=day.month, day=day.day) if is_preferred else None


def _with_cued_daypart(meaning: Meaning, tokens: Sequence[str]) -> Meaning:
    """Nobody sets an alarm for six in the evening."""
    if isinstance(meaning, Recurrence) and meaning.moments[0].spoken and len(meaning.moments) == 1:
        return meaning._replace(moments=(_cued(meaning.moments[0], tokens),))
    return _cued(meaning, tokens) if isinstance(meaning, Moment) and meaning.spoken else meaning


def _cued(moment: Moment, tokens: Sequence[str]) -> Moment:
    text = " ".join(tokens[:200]).lower()
    cued = [daypart for daypart, cue in _CUES.items() if cue.search(text)]
    return moment._replace(daypart=cued[0]) if len(cued) == 1 and not moment.daypart else moment


def _lacks_day(meaning: Meaning | None) -> bool:
    ends = [meaning] if isinstance(meaning, Moment) else meaning if isinstance(meaning, Interval) else []
    return bool(ends) and all(end is None or (min(end.units()) > Unit.DAY and not end.offset) for end in ends)


def _day_for(
    index: int,
    expressions: list[Expression],
    values: list[Value | None],
    tokens: Sequence[str],
    now: datetime,
    future: bool,
) -> Moment | None:
    """The day that the sentence gives elsewhere for a time, as in завтра у нас собрание в 15:00.

    It is the nearest one in the same clause, or else an earlier one that lies on the preferred side of now.
    """
    this = expressions[index]
    earlier = expressions[max(index - NEIGHBOURS, 0) : index][::-1]
    for other in [*earlier, *expressions[index + 1 : index + 1 + NEIGHBOURS]]:
        is_earlier = other.start < this.start
        between = tokens[other.end : this.start] if is_earlier else tokens[this.end : other.start]
        same_clause = "," not in between and ";" not in between
        value = values[expressions.index(other, max(index - NEIGHBOURS, 0))]
        source = other.meaning
        if value and isinstance(value.resolved, rrule) and (is_earlier or same_clause):  # по будням с 9 до 18
            first = next(iter(value.resolved), None)
            return Moment(year=first.year, month=first.month, day=first.day) if first else VAGUE
        if not isinstance(source, Moment) or _lacks_day(source) or (source.offset and source.has_clock):
            continue
        if day := _day_of(value):
            is_preferred = day.date() >= now.date() if future else day.date() <= now.date()
            if (same_clause and (is_earlier or not source.has_clock)) or (is_earlier and is_preferred):
                daypart = None if source.has_clock else source.daypart
                if source.shift == (Unit.DAY, 0):
                    return Moment(shift=source.shift, daypart=daypart)
                return Moment(year=day.year, month=day.month, day=day.day, daypart=daypart)
        elif same_clause and is_earlier:  # a day that is not known, or a longer period
            return VAGUE
    return None


def _on_day(meaning: Meaning | None, day: Moment) -> Meaning:
    def placed(moment: Moment) -> Moment:
        return Moment._make(of_day if said is None else said for said, of_day in zip(moment, day, strict=True))

    if isinstance(meaning, Moment):
        return placed(meaning)
    assert isinstance(meaning, Interval)
    start, end = meaning
    return Interval(placed(start), end) if start else Interval(None, end and placed(end))
