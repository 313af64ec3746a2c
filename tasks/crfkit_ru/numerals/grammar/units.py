"""Units, currencies and other abbreviations that follow a number, and how they decline."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby
from typing import Any

from crfkit import CrfkitError
from crfkit_lexicons.ru.numerals import table
from crfkit_ru.language.dictionary import analyzer
from crfkit_ru.numerals.grammar.forms import ACC, CARDINAL, CASES, FEM, GEN, MASC, NEUT, NOM, PLURAL, Form
from crfkit_ru.numerals.grammar.speller import Number, cardinal, counted, size_of
from crfkit_ru.numerals.text.plain import plain_text

MONTHS = tuple(row[0] for row in table("months"))
YEAR_KEYS = ("г", "гг", "гр")
GRAMMEMES = dict(zip(CASES, ("nomn", "gent", "datv", "accs", "ablt", "loct"), strict=True))
_GENDERS = {"femn": FEM, "neut": NEUT}
_TIMES = ("секунда", "минута", "час", "день", "сутки", "неделя", "месяц", "год")


@dataclass(frozen=True, slots=True)
class Unit:
    """Adjectives, a noun, and words that never change, such as "квадратный метр" or "градус Цельсия"."""

    phrase: str
    after_five: str = ""  # the noun after пять, where that is not its genitive plural
    cent: str = ""
    per: str = ""  # "в час", for a unit that was written with a slash

    @property
    def gender(self) -> str:
        return _decline(self.phrase).gender

    def after(self, size: str, case: str) -> str:
        """The words after a cardinal of this size (see `size_of`) in this case."""
        noun_case, plural = counted(size, case)
        declension = _decline(self.phrase)
        adjectives = declension.adjectives[noun_case, plural]
        if size == "few" and not plural:  # "два квадратных метра", but "две лошадиные силы"
            adjectives = declension.adjectives[NOM if declension.gender == FEM else GEN, True]
        noun = (self.after_five if (noun_case, plural) == (GEN, True) else "") or declension.nouns[noun_case, plural]
        return " ".join(filter(None, (adjectives, noun, declension.rest, self.per)))

    def with_count(self, count: int, case: str) -> str:
        return f"{cardinal(count, Form(CARDINAL, case, self.gender))} {self.after(size_of(Number(str(count))), case)}"

    def inflected(self, case: str, plural: bool = False) -> str:
        declension = _decline(self.phrase)
        words = declension.adjectives[case, plural], declension.nouns[case, plural], declension.rest
        return " ".join(filter(None, words))


@dataclass(frozen=True)
class _Declension:
    gender: str
    adjectives: dict[tuple[str, bool], str]  # by case, and whether plural
    nouns: dict[tuple[str, bool], str]
    rest: str


_CELLS = [(case, plural) for case in CASES for plural in (False, True)]


@lru_cache(1 << 12)
def _decline(phrase: str) -> _Declension:
    """A phrase that does not start with a noun in the nominative, or adjectives and such a noun, never changes."""
    words = phrase.split()
    for position, word in enumerate(words):
        before_noun = position + 1 < len(words) and _parse(word, "ADJF") and _parse(words[position + 1], "NOUN", "ADJF")
        if before_noun:
            continue
        if noun := _parse(word, "NOUN"):
            gender = PLURAL if "Pltm" in noun.tag else _GENDERS.get(str(noun.tag.gender), MASC)
            gender = MASC if word == "евро" else gender
            lexeme = [form for form in noun.lexeme if "Abbr" not in form.tag.grammemes]
            nouns = {cell: _noun(word, lexeme, cell[0], cell[1] or gender == PLURAL) for cell in _CELLS}
            adjectives = {cell: " ".join(_adjective(each, noun, *cell) for each in words[:position]) for cell in _CELLS}
            return _Declension(gender, adjectives, nouns, " ".join(words[position + 1 :]))
        break
    return _Declension(NEUT if phrase in MONTHS else MASC, dict.fromkeys(_CELLS, ""), dict.fromkeys(_CELLS, phrase), "")


def _parse(word: str, *parts_of_speech: str):  # type: ignore[no-untyped-def]
    # In киловатт-час only the last part declines.
    parses = analyzer().parse(word.rpartition("-")[2])
    found = [parse for parse in parses if str(parse.tag.POS) in parts_of_speech and "nomn" in parse.tag]
    return min(found, key=lambda parse: ("plur" in parse.tag, "anim" in parse.tag), default=None)


def _noun(word: str, lexeme: Sequence[Any], case: str, plural: bool) -> str:
    wanted = {GRAMMEMES[case], "plur" if plural else "sing"}
    forms = [form for form in lexeme if wanted <= form.tag.grammemes]
    if word == "год" and plural:  # the dictionary lists года and лет first
        return {NOM: "годы", ACC: "годы", GEN: "годов"}.get(case) or forms[0].word
    start, hyphen, last = word.rpartition("-")
    declined = min(forms, key=lambda form: len(form.tag.grammemes)).word if forms else last
    return word if declined == last.lower() else start + hyphen + declined


def _adjective(word: str, noun, case: str, plural: bool) -> str:  # type: ignore[no-untyped-def]
    wanted = {GRAMMEMES[case], "plur" if plural or "Pltm" in noun.tag else str(noun.tag.gender)}
    return next((form for form, grammemes in _positive_forms(word) if wanted <= grammemes), word)


@lru_cache(1 << 8)
def _positive_forms(adjective: str) -> list[tuple[str, frozenset[str]]]:
    """Those that can stand before an inanimate noun, of the same degree as the adjective itself."""
    parse = _parse(adjective, "ADJF")
    barred = {"anim", "V-oy", "V-ey"}
    forms = [(form.word, form.tag.grammemes) for form in parse.lexeme if form.tag.POS == "ADJF"]
    return [form for form in forms if barred.isdisjoint(form[1]) and ("Supr" in form[1]) == ("Supr" in parse.tag)]


def _key(spelling: str) -> str:
    return spelling.replace(".", "").replace(" ", "")


class UnitTable:
    """Finds units by their spellings. The dots and spaces inside a spelling are optional."""

    def __init__(self, entries: Iterable[tuple[str, Unit]]) -> None:
        spellings = {
            plain_text(spelling.strip())[0]: unit for listed, unit in entries for spelling in listed.split(",")
        }
        self._units = {_key(spelling): unit for spelling, unit in spellings.items()}
        self._dotted = {_key(spelling) for spelling in spellings if spelling.endswith(".")}
        ordered = sorted(spellings, key=lambda spelling: (_key(spelling)[0], -len(_key(spelling))))
        self.openings = {  # the runs of letters with which a unit can start
            "".join(pieces[: count + 1])
            for pieces in (re.findall(r"[^\W\d_]+", spelling) for spelling in spellings)
            for count in range(len(pieces))
        }
        # One pattern for each first character, since `re` tries alternatives one by one.
        self._by_first = {
            first: re.compile("|".join(map(_pattern, group)))
            for first, group in groupby(ordered, key=lambda spelling: _key(spelling)[0])
        }

    def match(self, text: str, position: int) -> tuple[Unit, str, int] | None:
        """The unit that stands at `position` or after one space, its spelling without dots, and its end."""
        position += text.startswith(" ", position)
        pattern = self._by_first.get(text[position : position + 1])
        found = pattern.match(text, position) if pattern else None
        return (self._units[key := _key(found[0])], key, found.end()) if found else None

    def has_dot(self, key: str) -> bool:
        return key in self._dotted

    def __getitem__(self, spelling: str) -> Unit:
        return self._units[_key(spelling)]


def _pattern(spelling: str) -> str:
    pieces = re.split(r"[. ]+", spelling.strip(". "))
    joint = r"(?:\. ?| )" if len(_key(spelling)) == 2 and "°" not in spelling else r"\.? ?"
    ends_in_letter = pieces[-1][-1].isalnum()
    return joint.join(map(re.escape, pieces)) + (r"(?![^\W\d]|-[^\W\d]{1,2}\b)" if ends_in_letter else "")


class Units:
    """The packaged tables, and on top of them the user's own units."""

    def __init__(self, added: Sequence[tuple[str, Unit]] = ()) -> None:
        money = [(row[0], Unit(row[1], cent="".join(row[2:]))) for row in table("currencies")]
        self.currencies = UnitTable(money)
        self.counted = UnitTable([*_entries("units"), *money, *added])
        self.scales = UnitTable(_entries("scales"))
        months = [(row[1].replace(",", ".,") + ".", Unit(row[0])) for row in table("months") if row[1:]]
        self.ordered = UnitTable([*_entries("ordinal_units"), *months])
        self.divisors = UnitTable([*_entries("units"), *money, *added, ("сут., сутки", Unit("сутки")), *_named(_TIMES)])
        self._users = {_key(spelling.strip()) for listed, _ in added for spelling in listed.split(",")}
        self._money = {unit for _, unit in money}
        self.openings = self.counted.openings | self.scales.openings | self.ordered.openings

    def is_users(self, spelling: str) -> bool:
        return _key(spelling) in self._users

    def is_money(self, unit: Unit) -> bool:
        return unit in self._money

    def per(self, unit: Unit, divisor: Unit) -> Unit:
        """км/ч is "километр в час", руб./кг "рубль за килограмм" and кг/м3 "килограмм на кубический метр"."""
        preposition = "в" if divisor.phrase in _TIMES else "за" if self.is_money(unit) else "на"
        return Unit(
            unit.phrase, unit.after_five, unit.cent, f"{unit.per} {preposition} {divisor.inflected(ACC)}".lstrip()
        )


def _entries(name: str) -> list[tuple[str, Unit]]:
    return [(row[0], Unit(*row[1:])) for row in table(name)]


def _named(words: Iterable[str]) -> list[tuple[str, Unit]]:
    return [(word, Unit(word)) for word in words]


def read_units(lines: Iterable[str], name: str) -> Iterator[tuple[str, Unit]]:
    """A user's table. Its columns are those of the packaged one, parted by tabs, semicolons or equals signs."""
    for number, line in enumerate(lines, 1):
        cells = [cell.strip().strip('"').strip() for cell in re.split(r"[\t;=]", line.strip())]
        while cells and not cells[-1]:
            cells.pop()
        if not cells or cells[0].startswith("#"):
            continue
        if not 2 <= len(cells) <= 3 or not all(map(_key, [*cells[0].split(","), *cells[1:]])):
            raise CrfkitError(
                f"{name}:{number}: expected an abbreviation, a tab or =, and its words, such as 'бут. = бутылка'"
            )
        if any(character.isdigit() for character in "".join(cells[1:])):
            raise CrfkitError(f"{name}:{number}: the words for {cells[0]!r} hold a digit; spell it out")
        yield cells[0], Unit(*cells[1:])
