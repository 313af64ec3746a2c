"""Sentences made from frames such as "Речь идёт о <loc people>.", with a number and a dictionary noun in each slot."""

import re
from collections.abc import Callable, Iterable, Iterator
from random import Random

from crfkit_lexicons.ru import word_classes
from crfkit_ru.language.dictionary import analyzer
from crfkit_ru.numerals.grammar.forms import ACC, CASES, DAT, FEM, GEN, GENDERS, LOC, NOM, PLURAL
from crfkit_ru.numerals.grammar.speller import Number, size_of
from crfkit_ru.numerals.grammar.units import GRAMMEMES, MONTHS, Unit

_SLOT = re.compile(r"<(\w+) ([\w|]+)>")
_CHOICE = re.compile(r"\[(.*?)]")
_DIGITS = re.compile(r"<(\d+)-(\d+)(?:/(\d+))?>")
_NAME = re.compile(r"\$[a-z_]+")
_DEFINITION = re.compile(r"(\$[a-z_]+) = (.*)").fullmatch
_AMOUNTS = ("things", "people", "duration", "money", "percent", "length", "measure")
_LISTED = ("things", "people", "day", "bare_year")
_CASES = {case.lower(): case for case in CASES}
_GENDERS = dict(zip(GENDERS, ("m", "f", "n", "pl"), strict=True))
_ROMAN = [
    tens + ones for tens in ("", "X", "XX") for ones in ("", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX")
][1:]
_AFTER_FIVE = {"год": "лет", "человек": "человек", "ребёнок": "детей"}


def frames(lines: Iterable[tuple[str, str]]) -> Iterator[tuple[str, str]]:
    """The frames among lines with their origins. A line `$name = a|b` names a choice of words for later ones."""
    named: dict[str, str] = {}
    for origin, line in lines:
        if definition := _DEFINITION(line):
            named[definition[1]] = definition[2]
        else:
            yield origin, _NAME.sub(lambda name: named[name[0]], line)


def generate(frame: str, times: int) -> Iterator[str]:
    """Lines in the marked format, the same ones on every run."""
    filler = _Filler(Random(frame))
    # A frame with a long choice of words is used until most of them have come up.
    longest = max((choice.count("|") for choice in _CHOICE.findall(frame)), default=0)
    for _ in range(max(times, min(longest * times // 6, 6 * times))):
        line = _DIGITS.sub(filler.digits, _CHOICE.sub(filler.choose, frame))
        yield _SLOT.sub(filler.fill, line.replace("  ", " ").strip())


class _Filler:
    """Each kind of slot is a method, which takes the case of the numeral."""

    def __init__(self, random: Random) -> None:
        self.random = random

    def choose(self, choice: re.Match[str]) -> str:
        return self.random.choice(choice[1].split("|"))

    def digits(self, span: re.Match[str]) -> str:
        """<5-30> is any such number, <100-900/50> goes in steps, and <01-12> keeps its zero."""
        return str(self.random.randrange(int(span[1]), int(span[2]) + 1, int(span[3] or 1))).zfill(len(span[1]))

    def fill(self, slot: re.Match[str]) -> str:
        kind, case, chance = self.random.choice(slot[2].split("|")), _CASES[slot[1]], self.random.random()
        make: Callable[[str], str] = getattr(self, kind)
        if chance < 0.1 and kind in _LISTED:
            return f"{make(case)} и {make(case)}"
        if chance < 0.14 and kind in _LISTED:
            return f"{make(case)}, {make(case)} и {make(case)}"
        return f"{self._pick('hedges')} {make(case)}" if chance > 0.92 and kind in _AMOUNTS else make(case)

    def things(self, case: str) -> str:
        return self._counted(self._integer(), self._phrase("things"), case)

    def people(self, case: str) -> str:
        return self._counted(self._integer(), self._phrase("people"), case, animate=True)

    def duration(self, case: str) -> str:
        written = self.random.choice([str(self.random.randint(1, 45))] * 6 + ["1,5", "2-3", "10–15", "2,5"])
        if self.random.random() < 0.1:
            return f"{written} {self._pick('short durations')}{_mark(case)}"
        return self._counted(written, self._pick("durations"), case)

    def money(self, case: str) -> str:
        written, scale = self._amount(), self.random.choice(["", "", " тыс.", " млн", " млн", " млрд"])
        style = self.random.randrange(4)
        if style == 0:
            return f"{self.random.choice('$$€£')}{written}{scale}{_mark(case)}"
        if style == 1:
            return f"{written}{scale} {self.random.choice(['руб.', 'долл.', '₽'])}{_mark(case)}"
        currency = Unit(self._pick("currencies"))
        if not scale:
            return self._counted(written, currency.phrase, case)
        if style == 2:
            return f"{written}{scale}{_mark(case)} {currency.after('round', case)}"
        return f"{self._counted(written, self._pick('scales'), case)} {currency.after('round', case)}"

    def percent(self, case: str) -> str:
        written = self.random.choice([str(self.random.randint(1, 99)), self._decimal()])
        return self._counted(written, "процент", case) if self.random.random() < 0.2 else f"{written}%{_mark(case)}"

    def length(self, case: str) -> str:
        return self._measured("lengths", case)

    def measure(self, case: str) -> str:
        return self._measured("measures", case)

    def share(self, case: str) -> str:
        return self.random.choice(["1/2", "1/3", "2/3", "3/4", "1/8", "1/5", "2/5"]) + _mark(case, type="fraction")

    def clock(self, case: str) -> str:
        minutes = self.random.choice(["00", "00", "30", "15", "05", "42"])
        return f"{self.random.randint(2, 23)}:{minutes}{_mark(case, type='time')}"

    def place(self, case: str) -> str:
        value = self.random.choice([1, 1, 2, 2, 3, 3, 4, 5, self.random.randint(1, 45)])
        return self._ordered(str(value), self._pick("places"), case)

    def event(self, case: str) -> str:
        written = self.random.choice([self.random.choice(_ROMAN)] * 2 + [str(self.random.randint(2, 75))])
        return self._ordered(written, self._phrase("events"), case)

    def century(self, case: str) -> str:
        written = self.random.choice([self.random.choice(_ROMAN[:21])] * 3 + [str(self.random.randint(12, 21))])
        if self.random.random() < 0.25:
            return f"{written} в.{_mark(case, 'm', 'ord')}"
        return self._ordered(written, "век", case)

    def year(self, case: str) -> str:
        written = str(self.random.choice([self.random.randint(1800, 2030)] * 5 + [self.random.randint(800, 1800)]))
        if self.random.random() < 0.4:
            return f"{written} г.{_mark(case, 'm', 'ord')}"
        return self._ordered(written, "год", case).replace("годе", "году")

    def years(self, case: str) -> str:
        first = self.random.randint(1800, 2020)
        written = f"{first}{self.random.choice('-–—')}{first + self.random.randint(1, 9)}"
        if self.random.random() < 0.4:
            return f"{written} гг.{_mark(case, 'm', 'ord')}"
        return f"{written}{_mark(case, 'm', 'ord')} {Unit('год').inflected(case, True)}"

    def bare_year(self, case: str) -> str:
        return f"{self.random.randint(1850, 2030)}{_mark(case, 'm', 'ord')}"

    def decade(self, case: str) -> str:
        value = self.random.choice([self.random.randrange(1900, 2030, 10), self.random.randrange(20, 100, 10)])
        suffix = {NOM: "е", ACC: "е", GEN: "х", LOC: "х", DAT: "м"}.get(case, "ми")
        noun = self.random.choice(["", " " + Unit("год").inflected(case, True)])
        return f"{value}-{suffix}{_mark(case, 'pl', 'ord')}{noun}"

    def day(self, case: str) -> str:
        day, month, mark = self.random.randint(1, 28), self.random.randint(1, 12), _mark(case, "n", "ord")
        year = self.random.randint(1900, 2030)
        if self.random.random() < 0.2:
            return f"{day:02}.{month:02}.{year}{mark}"
        return f"{day}{mark} {MONTHS[month - 1]}" + self.random.choice(["", f" {year} года"])

    def part(self, case: str) -> str:
        """So many out of a total, where the noun agrees with the total alone."""
        is_people = self.random.random() < 0.4
        unit, count = (
            Unit(self._pick("people" if is_people else "things")),
            self.random.choice([1, 2, 2, 3, 4, 9, 21, 57]),
        )
        mark = _mark(case, _GENDERS[unit.gender], animate=is_people and (count < 5 or count == 21))
        return f"{count}{mark} из {self._counted(str(count + self.random.randint(1, 90)), unit.phrase, GEN)}"

    def each(self, case: str) -> str:
        """After по, one takes the dative and the other numbers do not: "по одному рублю", "по два рубля"."""
        written = self.random.choice(["1", "1", "21", "2", "3", "5", "40", "250", "8000", "1,5"])
        case = DAT if written in ("1", "21") else case
        if self.random.random() < 0.5:
            return f"{written} {self.random.choice(['шт.', 'руб.', 'кг', 'мл', 'ч. л.', 'млн', 'тыс.'])}{_mark(case)}"
        return self._counted(written, self._pick(self.random.choice(["things", "currencies", "measures"])), case)

    def height(self, case: str) -> str:
        """An amount in a large unit and a small one."""
        pair = self.random.choice([("метр", "сантиметр"), ("час", "минута"), ("рубль", "копейка"), ("год", "месяц")])
        return " ".join(self._counted(str(self.random.randint(1, 42)), noun, case) for noun in pair)

    def section(self, case: str) -> str:
        """The part of a law is an ordinal, and its article is only named."""
        noun = self.random.choice([f"{Unit('часть').inflected(case)} {{}} статьи", "ч. {} ст."])
        number = f"{self.random.randint(1, 6)}{_mark(case, 'f', 'ord')}"
        return f"{noun.format(number)} {self.random.randint(2, 330)}{_mark(NOM, 'm')}"

    def chapter(self, case: str) -> str:
        unit = Unit(self._pick("chapters"))
        return f"{unit.inflected(case)} {self.random.choice(_ROMAN[:14])}{_mark(case, _GENDERS[unit.gender], 'ord')}"

    def numbered(self, case: str) -> str:
        return f"№ {self.random.randint(1, 99)}{_mark(case, 'm')}"

    def _foreign_ruler(self, case: str) -> str:
        """A name that does not decline, or that the dictionary lacks."""
        name = self._pick("foreign rulers")
        name += (
            "" if name.endswith(tuple("еиоу")) else dict(zip(CASES, ("", "а", "у", "а", "ом", "е"), strict=True))[case]
        )
        title = self.random.choice(["", f"{Unit('король').inflected(GEN if case == ACC else case)} "])
        return f"{title}{name} {self.random.choice(_ROMAN[:9])}{_mark(case, 'm', 'ord', animate=True)}"

    def ruler(self, case: str) -> str:
        if self.random.random() < 0.25:
            return self._foreign_ruler(case)
        name = self._pick("rulers")
        parse = max(analyzer().parse(name), key=lambda each: ("nomn" in each.tag, "Name" in each.tag, each.score))
        declined = (parse.inflect({GRAMMEMES[case], "sing"}) or parse).word.capitalize()
        gender = "f" if name.endswith(("а", "я")) else "m"
        return f"{declined} {self.random.choice(_ROMAN[:16])}{_mark(case, gender, 'ord', animate=True)}"

    def _pick(self, name: str) -> str:
        return self.random.choice(word_classes("numerals/fillers")[name.replace(" ", "-")]).replace("_", " ")

    def _phrase(self, name: str) -> str:
        noun = self._pick(name)
        return f"{self._pick(f'{name} adjectives')} {noun}" if self.random.random() < 0.3 else noun

    def _integer(self) -> str:
        random = self.random
        large = random.choice([random.randint(100, 9999), random.randint(1, 60) * 1000, random.randint(11, 29) * 100])
        value = random.choice(
            [random.randint(1, 4)] * 3 + [random.randint(5, 20)] * 2 + [random.randint(21, 99)] * 2 + [large]
        )
        return f"{value:,}".replace(",", " ") if value > 9999 else str(value)

    def _decimal(self) -> str:
        return f"{self.random.randint(0, 42)},{self.random.randint(1, 9)}"

    def _amount(self) -> str:
        value = self.random.choice(
            [
                self.random.choice([1, 2, 21]),
                self.random.randint(1, 25),
                self.random.randint(1, 999),
                self.random.randrange(10, 900, 10),
            ]
        )
        return self.random.choice([str(value)] * 3 + [self._decimal()])

    def _measured(self, name: str, case: str) -> str:
        written = self.random.choice([self._amount()] * 4 + [self._integer()])
        if self.random.random() < 0.6:
            return f"{written} {self._pick(f'short {name}')}{_mark(case)}"
        return self._counted(written, self._pick(name), case)

    def _counted(self, written: str, phrase: str, case: str, animate: bool = False) -> str:
        number = Number(*re.split("[-–]", written.replace(" ", ""))[-1].split(","))
        unit, size = Unit(phrase, _AFTER_FIVE.get(phrase.split()[-1], "")), size_of(number)
        if unit.gender == PLURAL and (number.decimals or size == "few"):  # "двое суток"
            direct = case in (NOM, ACC)
            mark, noun = _mark(case, type="coll" * direct), unit.inflected(GEN if direct else case, True)
            return f"{self.random.randint(2, 4)}{mark} {noun}"
        shows_animacy = animate and case == ACC and (number.value <= 4 or size == "one")
        noun = unit.after(size, GEN if shows_animacy and (size, unit.gender) != ("one", FEM) else case)
        gender = "m" if unit.gender == PLURAL and size != "one" else _GENDERS[unit.gender]
        return f"{written}{_mark(case, gender, animate=shows_animacy)} {noun}"

    def _ordered(self, written: str, phrase: str, case: str) -> str:
        unit = Unit(phrase)
        return f"{written}{_mark(case, _GENDERS[unit.gender], 'ord')} {unit.inflected(case)}"


def _mark(case: str, gender: str = "", type: str = "", animate: bool = False) -> str:
    return "{" + " ".join(filter(None, (type, case.lower(), gender, "anim" if animate and case == ACC else ""))) + "}"
