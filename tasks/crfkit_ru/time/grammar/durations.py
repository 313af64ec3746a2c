"""Rules for lengths of time, and for moments that lie a length of time from now."""

from fractions import Fraction

from crfkit_ru.time.grammar.chart import constant, rule, same
from crfkit_ru.time.grammar.meanings import Duration, Moment, Unit
from crfkit_ru.time.grammar.numbers import SOME, Amount

ABOUT = "около|примерно|приблизительно|почти|ровно|порядка|буквально|где-то|ориентировочно"
MORE_OR_LESS = "более|больше|менее|меньше|свыше|дольше"
LATER = "позже|позднее|раньше|ранее"
_CALENDAR = "календарн+|календарн*|полн+|полн*|астрономическ+|астрономическ*|долг*|последн*|ближайш*|последующ*"
_WORKING = "рабоч+|рабоч*|банковск+|банковск*|раб|операционн*"
_SPAN = "последн+|последн*|ближайш+|ближайш*|перв*|следующ*|предыдущ*|прошедш*|минувш*|истекш*|эти|цел+|цел*"


def counted(amount: Amount, unit: Unit) -> Duration:
    return Duration(((unit, None if amount is SOME else amount),))


@rule("length", f"number {_CALENDAR}? unit", f"amount {_CALENDAR}? unit")
def counted_units(amount: Amount, unit: Unit) -> Duration | None:
    """21 век is a century and 2024 года a year, not so many of them."""
    if isinstance(amount, int):
        is_year = unit == Unit.YEAR and 1000 < amount < 2200 and amount % 100
        if is_year or (unit == Unit.CENTURY and amount > 10):
            return None
    return counted(amount, unit)


@rule("length", f"number {_WORKING} unit", f"amount {_WORKING} unit")
def counted_working(amount: Amount, unit: Unit) -> Duration:
    return counted(amount, unit)._replace(working_days=True)


@rule("length", "number ( number unit )")
def counted_twice(digits: int, words: int, unit: Unit) -> Duration:
    return counted(digits if digits == words else SOME, unit)


@rule("length", "of_many number", "of_many amount", "of_one number", "of_one amount", cost=2)
def roughly(unit: Unit, amount: Amount) -> Duration | None:
    """минут десять"""
    return counted(amount, unit) if amount is SOME or amount < 1000 else None


@rule("length", "one", cost=1)
@rule("of_length", "календарного? of_one")
@rule("duration", "весь|всю|все one")
def one(unit: Unit) -> Duration:
    return Duration(((unit, 1),))


@rule("length", "пол -? of_one")
def half(unit: Unit) -> Duration:
    return counted(SOME if unit == Unit.DAY else Fraction(1, 2), unit)


@rule("length", "one с половиной")
def one_and_a_half(unit: Unit) -> Duration:
    return counted(Fraction(3, 2), unit)


@rule("length", "one с четвертью")
def one_and_a_quarter(unit: Unit) -> Duration:
    return counted(Fraction(5, 4), unit)


@rule("length", "length с лишним|небольшим")
@rule("duration", "от of_length до of_length")
def and_more(length: Duration, _: Duration | None = None) -> Duration:
    return counted(SOME, length.parts[0][0])


@rule("length", "number? четверт{ь,и} of_one")
def quarters(count: int | None, unit: Unit) -> Duration | None:
    return counted(Fraction(count or 1, 4), unit) if unit in (Unit.HOUR, Unit.CENTURY) else None


@rule("length", "one -|или number", "one - amount", "one - другой|другую")
@rule("duration", "долг*|мног*|считанн* many", f"в|за|на? {_SPAN} many")
def some(unit: Unit, _: Amount = SOME) -> Duration:
    return counted(SOME, unit)


@rule("length", "length и|,? length")
def added(longer: Duration, shorter: Duration) -> Duration | None:
    """два часа и десять минут"""
    step = shorter.parts[0][0] - longer.parts[-1][0]
    return Duration(longer.parts + shorter.parts) if 0 < step <= 4 and len(shorter.parts) == 1 else None


@rule("length", "length number м?")
def with_minutes(hours: Duration, minutes: int) -> Duration | None:
    """час двадцать"""
    fits = hours.parts[-1][0] == Unit.HOUR and 5 <= minutes < 60
    return Duration((*hours.parts, (Unit.MINUTE, minutes))) if fits else None


@rule("length_adjective", "number - lasting", "ordinal lasting", "number lasting")
def adjective(number: int, unit: Unit) -> Duration:
    return counted(number, unit)


@rule("length_adjective", "lasting")
def adjective_of_one(unit: Unit) -> Duration:
    return one(unit)


constant("length", Duration(((Unit.DAY, None),)), "полдня", "некоторое|какое-то|долгое время")
same("of_length", "length")
same("rough_length", f"{ABOUT}|еще|целых|цел+? length", f"{ABOUT} of_length")
same("rough_length", f"не|чуть|немногим? {MORE_OR_LESS} чем? of_length")
same(
    "duration",
    "rough_length",
    "на|за|по rough_length",
    f"на length {LATER}",
    f"{ABOUT} на|за length",
    f"не? {MORE_OR_LESS} чем на|за length",
    "не позднее|позже|ранее ,? чем за|через? length",
    "не позднее|позже|ранее of_length",
    f"в течени{{е,и}} {_SPAN}? of_length",
    "в течени{е,и} rough_length",
    f"на протяжении {_SPAN}? of_length",
    "по истечении|прошествии of_length",
    f"в|за|на? {_SPAN} length",
    "в|на length_adjective срок",
)
same("duration", "до|от|к of_length", cost=1)
# Counted from an event, as in через неделю после операции. The tagger tells this from a date.
same("duration", "через|спустя rough_length", "после of_length", cost=2)


@rule("duration", *(f"{unit} на|за {amount}" for unit in ("of_many", "of_one") for amount in ("number", "amount")))
def roughly_for(unit: Unit, amount: Amount) -> Duration:
    """дня на три"""
    return counted(amount, unit)


@rule("piece", f"{ABOUT}? через rough_length")
def from_now(length: Duration) -> Moment:
    return Moment(offset=length)


@rule("piece", *(f"{unit} через {amount}" for unit in ("of_many", "of_one") for amount in ("number", "amount")))
def roughly_from_now(unit: Unit, amount: Amount) -> Moment:
    """минут через пять"""
    return Moment(offset=counted(amount, unit))


@rule("piece", "rough_length тому? назад")
def ago(length: Duration) -> Moment:
    return Moment(offset=length.negated())


@rule("piece", f"length {LATER}", cost=2)
@rule("piece", "спустя rough_length", "rough_length спустя", "за length до этого|того")
def from_another_time(length: Duration) -> Moment:
    return Moment(offset=length, vague=True)


@rule("piece", f"годом|месяцем|неделей|днем|часом {LATER}")
def one_unit_from_another_time() -> Moment:
    return Moment(vague=True)


@rule("piece", "за length до piece", cost=-1)
def before(length: Duration, moment: Moment) -> Moment | None:
    return moment._replace(nudge=length.negated()) if not moment.nudge else None


@rule("piece", "следующ+ день после piece", cost=-1)
def day_after(moment: Moment) -> Moment | None:
    return after(one(Unit.DAY), moment)


constant("point", Moment(offset=counted(0, Unit.MINUTE)), "прямо? сейчас", cost=3)


@rule("piece", "через length после piece", cost=-1)
def after(length: Duration, moment: Moment) -> Moment | None:
    return before(length.negated(), moment)
