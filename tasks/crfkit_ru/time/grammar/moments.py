"""Rules that join the pieces of a moment, in any order.

An `adjunct` is a piece with or without a preposition, and a `point` is a run of adjuncts. A `moment` is a run that
begins with no preposition, so that с or до can stand before it.
"""

from crfkit_ru.time.grammar.chart import rule, same
from crfkit_ru.time.grammar.durations import ABOUT
from crfkit_ru.time.grammar.meanings import Moment, Unit, merge

same("adjunct", "piece", f"{ABOUT}? в|во|к|ко piece", "около piece", "ближе к piece", "в районе piece")
same("adjunct", f"{ABOUT}? в|к bare", "около bare_clock", "ближе к bare_clock", "в районе bare_clock")
# На begins a new moment after с, as in перенести с пятницы на 5 мая, so these cannot extend a `moment`.
same("target", f"{ABOUT}? на piece", f"{ABOUT}? на bare")
same("point", "adjunct", "target", "за|от piece", "за year", "в течени{е,и} piece", "по состоянию на piece")
same("point", "с|со moment", cost=2)
same("moment", "piece")


@rule("point", "point adjunct", "point target")
@rule("moment", "moment adjunct", "bare_clock adjunct")
def joined(first: Moment, second: Moment) -> Moment | None:
    """A month or a date stands beside через неделю only after a comma."""
    merged = merge(first, second)
    is_said_twice = merged and merged.offset and merged.month and merged.offset.parts[0][0] > Unit.YEAR
    return None if is_said_twice else merged


@rule("point", "point ,|- adjunct", "point , target", "point ( point )")
@rule("moment", "moment , adjunct", "moment ( point )")
def in_apposition(first: Moment, second: Moment) -> Moment | None:
    """в пятницу, 5 мая. Only days and times of day are joined across punctuation."""
    is_day_of_month = first.month and second.day and not second.month
    is_fine = min(max(first.units()), max(second.units())) >= Unit.WEEK
    return merge(first, second) if is_fine or is_day_of_month else None


@rule("point", "point весь день")
def all_day(day: Moment) -> Moment | None:
    return day if max(day.units()) == Unit.DAY else None


@rule("point", "point в это же? время")
def at_this_time(day: Moment) -> Moment | None:
    return day._replace(vague=True) if max(day.units()) == Unit.DAY else None
