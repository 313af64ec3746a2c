"""Rules for times of day.

A `clock` is a time by itself, such as полвосьмого. A `bare_clock`, such as 7, is one only after a preposition.
"""

from crfkit_ru.time.grammar.chart import constant, rule, same
from crfkit_ru.time.grammar.meanings import Daypart, Moment, Unit, Which, merge

HOURS = "час{,а,ов,ам,у,ами}|ч"
MINUTES = "минут{,а,ы,у,ам}|мин|м"
_HOURS_FIRST = "час{а,ов,ам,ика,иков,икам}"  # in часов в десять, which makes the time approximate

same("piece", "clock")
same("clock", "clock ч|час{,а,ов}")
same("point", "point zone")
same("clock", "clock zone", "bare_clock zone", "bare_clock ровно")
constant("zone", True, "по? мск|msk", "( по? мск|msk )", "по москве", "по московскому времени?")
constant("zone", True, "по местному|киевскому|минскому времени", "по гринвичу", "utc|gmt")
constant("zone", True, "utc|gmt|мск +|- number", "( utc|gmt|мск +|- number )")
constant("clock", Moment(hour=12, minute=0), "полдень|полудн{я,ю,ем}|полдню")
constant("clock", Moment(hour=24, minute=0), "полночь|полуноч{и,ью}|полночи")
constant("hour", 1, "час{,а,у}")
constant("minutes", 0, "ноль -? ноль", "нуль -? нуль")
same("hour", "number")
same("minutes", "padded")


@rule("minutes", "number")
def minutes_from_ten(number: int) -> int | None:
    return number if 10 <= number < 60 else None


@rule("minutes", "ноль number")
def minutes_below_ten(number: int) -> int | None:
    return number if 0 < number < 10 else None


@rule("bare_clock", "hour", cost=1)
@rule("bare_clock", "hour minutes", cost=1)
@rule("clock", f"number {HOURS}", cost=1)
@rule("clock", f"number {HOURS} number {MINUTES}", f"number {HOURS} minutes", cost=1)
def spoken(hour: int, minute: int | None = None) -> Moment | None:
    if hour > 24 or (minute or 0) > 59:
        return None
    return Moment(hour=hour, minute=minute, spoken=0 < hour <= 12 or None)


@rule("bare_clock", f"padded minutes? {HOURS}?", f"padded {HOURS} number {MINUTES}")
def with_leading_zero(hour: int, minute: int | None) -> Moment:
    return Moment(hour=hour, minute=minute or 0)


@rule("bare_clock", "number - two_digits")
def hyphenated(hour: int, minute: int) -> Moment | None:
    """19-30, but not 10-12, which is a range."""
    is_range = hour < minute <= 24 and (minute % 5 != 0 or minute - hour < 3)
    return Moment(hour=hour, minute=minute) if hour <= 24 and minute < 60 and not is_range else None


def _past(minutes: int, next_hour: int) -> Moment | None:
    """Russian names the hour that is running: половина восьмого is 7:30."""
    return spoken(next_hour - 1 or 12, minutes) if 1 <= next_hour <= 12 and 0 < minutes < 60 else None


@rule("clock", "half_to", "пол -? neuter_ordinal", "половин{а,ы,е,у} neuter_ordinal")
def half_past(next_hour: int) -> Moment | None:
    return _past(30, next_hour)


@rule("bare_clock", "пол -? number")
def half_past_in_digits(next_hour: int) -> Moment | None:
    return _past(30, next_hour)


@rule("clock", "четверт{ь,и} neuter_ordinal")
def quarter_past(next_hour: int) -> Moment | None:
    return _past(15, next_hour)


@rule("clock", f"number {MINUTES} neuter_ordinal")
def minutes_past(minutes: int, next_hour: int) -> Moment | None:
    return _past(minutes, next_hour)


@rule("clock", f"без number {MINUTES}? hour {HOURS}?")
def minutes_to(minutes: int, hour: int) -> Moment | None:
    return spoken(hour - 1 or 12, 60 - minutes) if 0 < minutes <= 30 and hour > 0 else None


@rule("clock", f"без четверти hour {HOURS}?")
def quarter_to(hour: int) -> Moment | None:
    return minutes_to(15, hour)


@rule("clock", "без четверти полночь")
def quarter_to_midnight() -> Moment:
    return Moment(hour=23, minute=45)


@rule("clock", "ordinal часу", "начал{е,а,у} neuter_ordinal")
def during_hour(number: int) -> Moment | None:
    """в восьмом часу is some time after seven."""
    return Moment(hour=number - 1, vague=True) if 1 <= number <= 12 else None


@rule("clock", "clock of_daypart", "bare_clock of_daypart")
def in_daypart(clock: Moment, daypart: Daypart) -> Moment | None:
    return None if clock.daypart else clock._replace(daypart=daypart)


@rule("piece", "рано|поздно|ранн+|поздн+|глубок+|сам+? daypart", "рано с daypart")
def daypart_alone(daypart: Daypart) -> Moment:
    return Moment(daypart=daypart)


@rule("piece", "which daypart")
def which_daypart(which: Which, daypart: Daypart) -> Moment:
    """этим вечером, прошлой ночью. The night that is over belongs to today."""
    if which in (Which.THIS, Which.NEAREST):
        return Moment(shift=(Unit.DAY, 0), daypart=daypart)
    if which in (Which.LAST, Which.RECENT):
        return Moment(shift=(Unit.DAY, 0 if daypart == Daypart.NIGHT else -1), daypart=daypart, which=Which.RECENT)
    return Moment(daypart=daypart, vague=True)


@rule("piece", "near_day_adjective daypart")
def daypart_of_near_day(days: int, daypart: Daypart) -> Moment:
    return Moment(shift=(Unit.DAY, days), daypart=daypart)


@rule("piece", "ночь на piece")
def night_before(day: Moment) -> Moment | None:
    return merge(day, Moment(daypart=Daypart.NIGHT)) if Unit.DAY in day.units() else None


constant("piece", Moment(daypart=Daypart.MORNING), "перв+ половин{а,ы,е,у} дня")
constant("piece", Moment(daypart=Daypart.AFTERNOON), "втор+ половин{а,ы,е,у} дня", "середин{е,у,ы} дня")
constant("adjunct", Moment(daypart=Daypart.MORNING), "с сам+? утра", "с утра пораньше", "под утро", "до обеда", cost=-1)
constant("adjunct", Moment(daypart=Daypart.AFTERNOON), "после обеда", cost=-1)
constant("adjunct", Moment(daypart=Daypart.EVENING), "под вечер")
same("adjunct", f"{_HOURS_FIRST} в|к|на bare_clock", f"{_HOURS_FIRST} в|к|на clock", cost=-1)
same("bare", "bare_clock")
