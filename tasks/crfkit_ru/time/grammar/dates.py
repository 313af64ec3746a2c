"""Rules for days, and for the longer periods of the calendar.

A `piece` is a part of a moment that has no preposition, and `dated` is a piece that a year may follow.
"""

from crfkit_ru.time.grammar.chart import constant, rule, same
from crfkit_ru.time.grammar.meanings import LAST, STEPS, VAGUE, Duration, Edge, Moment, Unit, Which, merge

YEAR = "год{,а,у,ом}|г"
YEARS = "год{ы,ов,ах,ам,ами}|гг"
_DAY = "день|дн{я,ю,е,ем}"
_DATE = "числ{о,а,у,ом}"
_CENTURY = "век{,а,у,е,ом,ов,ах}|столети{е,я,ю,и,й,ях}|вв"
_QUARTER = "квартал{,а,у,е,ом,ах,ов}|кв"
_NEW_YEAR = "нов{ый,ого,ому} год{,а,у}"
_DAY_BEFORE = Duration(((Unit.DAY, -1),))
_HOLIDAYS = {
    (1, 1): [_NEW_YEAR, "нг"],
    (1, 6): ["сочельник{,а,у}"],
    (1, 7): ["православн+? рождеств{о,а,у}"],
    (1, 14): [f"стар+ {_NEW_YEAR}"],
    (1, 19): ["крещени{е,я,ю}"],
    (1, 25): [f"татьянин{{,а,ого,у,ому}} {_DAY}", f"{_DAY} студента"],
    (2, 14): [f"{_DAY} святого|св? валентина", f"{_DAY} всех? влюбленных", f"валентинов{{,а,у}} {_DAY}"],
    (2, 23): [f"{_DAY} защитника отечества"],
    (3, 8): [f"международн+ женск+ {_DAY}"],
    (4, 1): [f"{_DAY} смеха|дурака"],
    (4, 12): [f"{_DAY} космонавтики"],
    (5, 1): ["первома{й,я,ю}", f"{_DAY}|праздник{{,а,у}} весны и труда"],
    (5, 9): [f"{_DAY} победы"],
    (6, 1): [f"{_DAY} защиты детей"],
    (6, 12): [f"{_DAY} россии"],
    (7, 7): ["ивана купал{у,ы,а}"],
    (9, 1): [f"{_DAY} знаний"],
    (10, 5): [f"{_DAY} учителя"],
    (10, 31): ["хэллоуин{,а,у}|хеллоуин{,а,у}"],
    (11, 4): [f"{_DAY} народного единства"],
    (12, 12): [f"{_DAY} конституции"],
    (12, 25): ["католическ+ рождеств{о,а,у}"],
    (12, 31): ["новогодн+ ноч{ь,и}", f"под {_NEW_YEAR}"],
}

for (holiday_month, holiday_day), names in _HOLIDAYS.items():
    constant("dated", Moment(month=holiday_month, day=holiday_day), *names)
constant("dated", Moment(easter=True), "пасх{а,и,е,у}")
same("piece", "dated", f"full_date {YEAR}?")
same("day", '" day "')


@rule("day", "number", "neuter_ordinal", "number ( neuter_ordinal )")
def day_number(number: int, _: int = 0) -> int | None:
    """One that no month has is still a day, so that 32 мая is found and left without a value."""
    return number if number < 40 else None


@rule("dated", f"day {_DATE}? month")
def day_of_month(day: int, month: int) -> Moment:
    return Moment(month=month, day=day)


@rule("piece", f"day {_DATE}", "числа neuter_ordinal")
@rule("piece", "neuter_ordinal", cost=1)
def day_alone(day: int) -> Moment | None:
    return Moment(day=day) if day < 32 else None


@rule("dated", "month месяц{,а,е}?")
def month_alone(month: int) -> Moment:
    return Moment(month=month)


@rule("dated", "season")
def season(first_month: int) -> Moment:
    return Moment(season=(first_month, 3))


@rule("dated", f"ordinal {_QUARTER}", f"roman {_QUARTER}", f"number {_QUARTER}", "q number")
def quarter(number: int) -> Moment | None:
    return Moment(quarter=number) if 1 <= number <= 4 else None


@rule("dated", *(f"{number} полугоди{{е,я,ю,и}}" for number in ("ordinal", "roman", "number")))
@rule("dated", "ordinal половин{а,ы,е,у} года")
def half_year(number: int) -> Moment | None:
    return Moment(season=(6 * number - 5, 6)) if number in (1, 2) else None


@rule("piece", "weekday")
def weekday(number: int) -> Moment:
    return Moment(weekday=number)


@rule("piece", "near_day", f"near_day_adjective {_DAY}|{_DATE}|дат{{а,у,ы}}")
def near_day(days: int) -> Moment:
    return Moment(shift=(Unit.DAY, days))


constant("piece", near_day(2), "после -? завтра", cost=-1)


@rule("piece", f"year_digits {YEAR}|{YEARS} рождения?")
@rule("bare", "year_digits")
@rule("point", "year_digits", cost=1)
@rule("year", "year_digits", f"two_digits {YEAR}")
def year(number: int) -> Moment:
    return Moment(year=number)


@rule("piece", f"ordinal {YEAR}", "number году")
@rule("year", f"ordinal {YEAR}")
def short_year(number: int) -> Moment | None:
    """в 98 году, в двадцать пятом году. Smaller numbers count the years of something else."""
    return Moment(year=number) if 11 <= number < 2200 else None


@rule("piece", "ordinal")
def year_as_ordinal(number: int) -> Moment | None:
    """в 1961-м"""
    return Moment(year=number) if 1000 <= number < 2200 else None


@rule("adjunct", "в ordinal", cost=3)
def short_year_as_ordinal(number: int) -> Moment | None:
    """в 98-м"""
    return Moment(year=number) if 31 < number < 100 else None


@rule("piece", "dated year", cost=-1)
def with_year(date: Moment, year: Moment) -> Moment | None:
    return merge(date, year)


@rule("piece", "month neuter_ordinal", cost=-1)
def month_of_short_year(month: int, year: int) -> Moment | None:
    """в марте 24-го"""
    return Moment(month=month, year=year) if year > 10 else None


@rule("piece", f"decade {YEARS}|г?")
@rule("adjunct", "в decade", cost=-2)
def decade(first_year: int) -> Moment:
    return Moment(decade=first_year)


@rule("piece", f"roman {_CENTURY}|в", f"ordinal {_CENTURY}", "number веке")
@rule("piece", "number век{,а}", cost=1)
@rule("bare_bound", "roman")
def century(number: int) -> Moment | None:
    return Moment(century=number) if 1 <= number <= 25 else None


@rule("piece", "which календарн+|учебн+|финансов+? period")
def shifted(which: Which, unit: Unit) -> Moment:
    return Moment(shift=(unit, STEPS[which]))


@rule("piece", "which weekday", "which же weekday")
def which_weekday(which: Which, number: int) -> Moment:
    return Moment(weekday=number, which=which)


@rule("piece", "which dated")
def which_date(which: Which, date: Moment) -> Moment:
    return date._replace(which=which)


@rule("piece", "which year году?")
def which_year(_: Which, year: Moment) -> Moment:
    """в текущем 2025 году"""
    return year


constant("piece", shifted(Which.THIS, Unit.YEAR), "с|т г", "сего года")
constant("piece", shifted(Which.THIS, Unit.MONTH), "сего месяца")
constant("adjunct", shifted(Which.THIS, Unit.WEEK), "на неделе")


@rule("whole", "period")
def present_period(unit: Unit) -> Moment:
    """What года means in конец года."""
    return Moment(shift=(unit, 0))


same("whole", "piece", "year")
constant("whole", near_day(0), "рабочего? дня", "суток")
constant("whole", shifted(Which.THIS, Unit.WEEK), "рабочей недели")


@rule("piece", "сам+? edge whole")
def edge_of(edge: Edge, whole: Moment) -> Moment | None:
    is_period = not (whole.edge or whole.has_clock or whole.offset)
    return whole._replace(edge=edge) if is_period else None


@rule("piece", "ordinal половин{а,ы,е,у} whole")
def half_of(number: int, whole: Moment) -> Moment | None:
    if number not in (1, 2) or (whole.shift and whole.shift[0] == Unit.DAY):
        return None
    is_year = whole.units() == [Unit.YEAR]
    return whole._replace(season=(6 * number - 5, 6)) if is_year else edge_of(Edge.MIDDLE, whole)


@rule(
    "piece",
    "перв*|последн*|двадцат*|десят* числах|числа|дни|днях whole",
    "перв+|втор+|треть{я,ю,ей}|последн+ декад{а,ы,е,у}|недел{я,и,е,ю} whole",
)
def part_of(whole: Moment) -> Moment | None:
    return edge_of(Edge.MIDDLE, whole)


constant("nth", LAST, "последн+|последн*|крайн+")
constant("nth", 1, "перв*")
same("nth", "ordinal")


@rule("nth_day", f"nth календарн+? {_DAY}|{_DATE}")
def nth_day(nth: int) -> Moment | None:
    return Moment(nth=nth) if nth < 32 else None


@rule("nth_day", "nth weekday")
def nth_weekday(nth: int, number: int) -> Moment | None:
    return Moment(nth=nth, weekday=number) if nth < 6 else None


constant("point", VAGUE, "в перв+|последн+ день", cost=1)
constant("nth_day", VAGUE, f"nth рабоч+ {_DAY}")
same("piece", "nth_day месяца", cost=-1)


@rule("piece", "nth_day whole")
def day_within(day: Moment, whole: Moment) -> Moment | None:
    """первый понедельник апреля"""
    return merge(day, whole) if max(whole.units()) < Unit.DAY else None


@rule("piece", "накануне|канун{,а,у} dated")
def eve(date: Moment) -> Moment | None:
    return date._replace(nudge=_DAY_BEFORE) if date.day or date.easter else None


constant("piece", Moment(shift=(Unit.DAY, -1), which=Which.RECENT), "накануне", cost=1)
constant(
    "piece",
    VAGUE,
    "т{от,у,ого,ом,ой} же? period",
    f"т{{от,ого}}|эт{{от,ого}} же? {_DAY}",
    "эт{ого,ом,ой} же period",
    f"следующ+|друг+|предыдущ+ {_DAY}|утр{{о,а}}",
    "предыдущ+|последующ+|отчетн+|расчетн+ period",
    "майски{е,х,м} праздник{и,ах,ов,ам}?",
    "новогодни{е,х,м} праздник{и,ах,ов,ам}|каникул{,ы,ах,ам}",
    "до н|нашей э|эры",
)
constant(
    "point",
    VAGUE,
    "на днях",
    "в новом году",
    "в ближайш*|последн* many",
    "в самое? ближайшее|последнее|скором|настоящее время|времени",
    "в настоящий|данный момент",
)
