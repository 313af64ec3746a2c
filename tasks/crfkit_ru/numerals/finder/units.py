"""What may follow the digits and be spoken with them: a suffix, the rest of a compound word, a scale and a unit."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

from crfkit_ru.numerals.finder.cursor import Cursor
from crfkit_ru.numerals.grammar.forms import DAT, FORM_OF, INS, LOC, Form
from crfkit_ru.numerals.grammar.speller import Number, size_of
from crfkit_ru.numerals.grammar.units import MONTHS, Unit
from crfkit_ru.numerals.grammar.words import word

_ENDINGS = "ь?(?:[оеыи]?[йехм]|[ое]?(?:го|му)|[ыи]?ми|а?я|у?ю|и)|т?[иь]|тью|ух|ум|у?мя|е?ро|[ао]|сот|ста|ка"
# Without a hyphen, and across spaces, only what cannot be a word or a unit counts.
_GLUED_ENDINGS = "[ыои]?й|[ыо]?е|о?го|[ыеу]?х|ти|ы?ми|а?я|[оыеу]м|у?мя|о?му|[уь]?ю"
_SUFFIX = re.compile(rf"(?:[-–]({_ENDINGS})|({_GLUED_ENDINGS})| - ?(й|го|е|х|м|му|ми|ю|ти))\b").match
_COMPOUND = re.compile(r"(?:-?(ти|ми|и|[уе]?х)(?=[- ]|лет))?(-| ?[-–] ?| |)([а-я]{3,})").match
_BOUND_STEMS = "летн|дневн|часов|минутн|секундн|месячн|недельн|суточн|процентн|этажн|комнатн|кратн|тонн|местн|балльн"
_BOUND = re.compile(
    rf"(?:(?:{_BOUND_STEMS}|[а-я]*(?:метр|грамм|литр|дюйм)ов)(?:[ыио]й|[оае]го|[ое]му|[ыиое]м|[ая]я|[ую]ю|ей|[ое]е|([ыи][ех]|[ыи]ми))"
    r"|лети(?:[еяюи]|ем))"
).fullmatch
# After a suffix, as in "4-х цилиндровый", an adjective in the singular cannot be what is counted.
_AFTER_SUFFIX = re.compile(r"[а-я]{2,}(?:н|ов|ев|ат)(?:ый|ая|ое|ую|ого|ому|ой|ом)").fullmatch
_COMPOUND_NOUNS = (
    "лети",
    "летк",
    "минутк",
    "тысячник",
    "тонник",
    "этажк",
    "дневк",
    "метровк",
    "угольник",
    "томник",
    "гранник",
)
_SPELLED_SCALE = re.compile(
    r" (тысяч(?:[аиеу]|ей|а[мх]|ами)?|(?:миллион|миллиард|триллион)(?:[аеуы]|о[вм]|а[мх]|ами)?)\b"
).match
_ALSO_WORDS = ("в", "с", "В")  # units only before punctuation
_VOLTAGES = (110, 127, 220, 230, 240, 380)
_OTHER_ABBREVIATION = re.compile(r"\. ?[екдпнч]\.").match  # т. е., т. к.
_SQUARED = re.compile(r" ?(кв|куб)(?:\. ?| )(?=((?:кило|санти|милли)?метр|фут|дюйм|мил[ьяеи])([а-я]*))").match
_ENDINGS_BEFORE = {"": "ый", "у": "ому", "ом": "ым", "е": "ом", "ам": "ым", "ами": "ыми", "м": "ым", "ми": "ыми"}
_THOUSANDS = re.compile(r"к(?![\w/]|\.? ?\d)").match  # 50к
_SLASH = re.compile(r"\.?/| / ").match
_SCREEN = re.compile(r"диагонал|экран|диспле|монитор|телевизор|ноутбук|диск").search
_PRIMES = {"′": "минута", "'": "минута", "’": "минута", "″": "секунда", '"': "секунда"}
_DOT_AND_DASH = re.compile(r"\. ?[-–—] ?$").search
_AFTER_VOLUMES = re.compile(r"\. ?(?:[-–—/:]|Т\.)").match
_SPOON = re.compile(r" ?(ст|ч)(?:\. ?| )(?=лож(к[аиеу]|ек|кой|ка[мх]|ками)\b)").match
_SPOON_ENDINGS = {"ка": "ая", "ку": "ую", "ек": "ых", "ках": "ых", "кам": "ым", "ками": "ыми"}
_LOOSE_M = re.compile(r" ?м (?=[а-я])").match  # "в 9м классе"
_OF_BOOK = re.compile(r"(?i)(?:роман|соч\.|сочинени[йя]|учебник|пособие|повесть|издание|словарь)[:,]? в $").search
_DEGREE = re.compile(r" ?ст(?=\.(?! ?(?:\d|л\b|лож))|$|,)").match
_LITRES_WITH = re.compile(r" ?л с [а-я\d]").match  # "5 л с ручкой" has no horsepower
_STARS = re.compile(r"(?<=(?<!\d)[1-5])\*(?![\w*(]| \d)").match
_CITY = re.compile(r"\. ?([А-Я][а-я]+)").match


@dataclass(slots=True)
class Tail:
    """The nouns that are spoken after a number."""

    end: int
    scale: Unit | None = None
    spelled_scale: str = ""  # as in "$5 миллионов", where the currency has to move past it
    counted: Unit | None = None
    ordered: Unit | None = None  # the meaning after an ordinal: г. is a gram or a year
    key: str = ""
    adjective: str = ""  # for the кв. of "5 кв. метров", whose noun stays as it was written


@lru_cache(1 << 12)
def is_spoken_with_number(following: str) -> bool:
    """Whether a word after a space may be a scale, or the rest of a compound."""
    return following == "куб" or bool(_BOUND(following) or _SPELLED_SCALE(f" {following}"))


def read_suffix(cursor: Cursor, position: int) -> tuple[str, int]:
    """The letters of "5-го" or "10-ти", if there are any, and their end."""
    found = _SUFFIX(cursor.text, position)
    if not found and (loose := _LOOSE_M(cursor.text, position)) and cursor.word_before().pos == "PREP":
        noun = cursor.word_after(loose.end())
        if ("ordered" in noun.classes or noun.lemma == "год") and noun.text.endswith(("е", "у")):
            return "м", loose.end() - 1
        is_oblique = noun.nouns and all(cell.case in (DAT, INS, LOC) for cell in noun.nouns)  # "к 3м часам"
        if loose[0] == "м " and (noun.text in MONTHS or (is_oblique and "quantity" not in noun.classes)):
            return "м", loose.end() - 1
    return (found[found.lastindex or 0], found.end()) if found else ("", position)


def forms_ending_in(labels: frozenset[str], say: Callable[[Form], str], letters: str) -> frozenset[str]:
    """The forms that end in these letters or, since people write "2-ый" and "3-го" alike, in the last of them."""
    words = {label: say(FORM_OF[label]).replace("ё", "е") for label in labels}
    for start in range(len(letters)):
        if found := frozenset(label for label in labels if words[label].endswith(letters[start:])):
            return found
    return frozenset()


def read_compound(cursor: Cursor, position: int, number: Number) -> tuple[int, int] | None:
    """Where the second half of a word such as "37-летний", "85-ти летний" or "47 летний" lies."""
    found = _COMPOUND(cursor.text, position)
    if not found or read_suffix(cursor, position)[1] == found.end():
        return None
    letters, joint, rest = found.groups()
    if joint == "-" or (letters and not joint):
        second = word(rest)
        is_half = second.adjectives or rest.startswith(_COMPOUND_NOUNS) or _BOUND(rest) or not _is_word(rest)
        return found.span(3) if is_half else None
    if letters in ("х", "ех", "ух", "ти") and number.value % 10 and _AFTER_SUFFIX(rest) and not word(rest).nouns:
        return found.span(3)
    if not (bound := _BOUND(rest)) or cursor.word_after(found.end()).lemma == "пункт":
        return None
    # "2 летних месяца" and "1 летний день" are counts as they stand.
    could_be_count = joint == " " and not letters and (bound[1] or (size_of(number) == "one" and number.value < 20))
    return None if could_be_count else found.span(3)


def _is_word(letters: str) -> bool:
    return word(letters).known and letters not in ("комн", "этаж", "лет", "мест")


def read_tail(cursor: Cursor, position: int, number: Number, has_currency: bool = False) -> Tail:
    """The scale and the unit after a number, as in "5 млн руб."."""
    units, text = cursor.units, cursor.text
    scale, spelled, end = None, "", position
    if found := units.scales.match(text, position):
        scale, end = found[0], cursor.past_dot(found[2], units.scales.has_dot(found[1]))
        if found[1] == "тыс" and text.startswith(" до н", end):
            return Tail(end, ordered=units.ordered["тыс"], key="тыс")
        position = found[2] + text.startswith(".", found[2])
    elif words := _SPELLED_SCALE(text, position):
        spelled, position = words[1], words.end()
        end = position if has_currency else end
    elif _THOUSANDS(text, position) and not number.value % 5 and not cursor.is_house():
        scale, end, position = units.scales["тыс"], end + 1, end + 1
    if (squared := _SQUARED(text, position)) and not has_currency:
        adjective = _squared(squared, "round" if scale or spelled else size_of(number))
        return Tail(squared.end() - squared[0].endswith(" "), scale, spelled, adjective=adjective)
    if spoon := _SPOON(text, position):
        ending = "ые" if spoon[2] == "ки" and size_of(number) == "few" else _SPOON_ENDINGS.get(spoon[2], "ой")
        stem = "столов" if spoon[1] == "ст" else "чайн"
        return Tail(spoon.end() - spoon[0].endswith(" "), scale, spelled, adjective=stem + ending)
    if (degree := _DEGREE(text, position)) and number.value < 5 and "degree" in cursor.topics(30, 0):
        return Tail(cursor.past_dot(degree.end(), True), ordered=Unit("степень"), key="ст")
    tail = _unit(cursor, position, number, after_scale=bool(scale or spelled)) or _mark(cursor, position)
    if tail is None or (has_currency and not (tail.counted and units.is_money(tail.counted))):
        return Tail(end, scale, spelled if has_currency else "")
    return Tail(tail.end, scale, spelled, tail.counted, tail.ordered, tail.key)


def _squared(found: re.Match[str], size: str) -> str:
    stem, ending = "квадратн" if found[1] == "кв" else "кубическ", _ENDINGS_BEFORE.get(found[3], "ых")
    if found[2].startswith("мил") and "метр" not in found[2]:
        ending = ending if found[3] else {"миля": "ая", "миле": "ой"}.get(found[2], "ых")
    elif found[3] == "а" and size in ("one", "part"):
        ending = "ого"
    return stem + (ending if found[1] == "кв" else ending.replace("ы", "и"))


def _mark(cursor: Cursor, position: int) -> Tail | None:
    """A hotel's stars, minutes and seconds after degrees, and inches where the mark cannot be a closing quote."""
    mark, previous = cursor.text[position : position + 1], cursor.previous
    if _STARS(cursor.text, position):
        return Tail(position + 1, counted=Unit("звезда"), key=mark)
    if mark not in _PRIMES:
        return None
    if previous and previous.unit in ("градус", "минута") and not cursor.before().strip():
        return Tail(position + 1, counted=Unit(_PRIMES[mark]), key=mark)
    is_inch = mark == "″" or (mark == '"' and '"' not in cursor.before() and _has_inches(cursor, position))
    return Tail(position + 1, counted=Unit("дюйм"), key=mark) if is_inch else None


def _has_inches(cursor: Cursor, end: int) -> bool:
    has_decimals = not cursor.text[cursor.start : end].isdigit()
    is_quoted = cursor.text.count('"', max(0, end - 200), end) % 2 == 1
    return _SCREEN(cursor.before().lower()) is not None or (has_decimals and not is_quoted)


def _unit(cursor: Cursor, position: int, number: Number, after_scale: bool) -> Tail | None:
    units, text = cursor.units, cursor.text
    counted = units.counted.match(text, position)
    if counted and counted[1] == "лс" and _LITRES_WITH(text, position):
        counted = units.counted["л"], "л", counted[2] - 2
    ordered = None if after_scale or number.decimals else units.ordered.match(text, position)
    if ordered and ordered[1] == "гв" and not text.startswith(".", ordered[2]):  # "в 2008 г. в Казани"
        ordered = units.ordered["г"], "г", text.index("г", position) + 1
    if counted and ordered and counted[2] != ordered[2]:
        counted, ordered = (counted, None) if counted[2] > ordered[2] else (None, ordered)
    if not (longest := counted or ordered):
        return None
    _, key, end = longest
    unit = counted[0] if counted else None
    if _is_something_else(cursor, key, end, number):
        return None
    if key == "с" and text.startswith(".", end) and not number.decimals and _is_in_reference(cursor):
        unit = units.counted["стр"]
    elif key in ("т", "ч") and _OF_BOOK(cursor.before()):
        unit = Unit("том" if key == "т" else "часть")
    elif key == "м" and cursor.previous and cursor.previous.unit == "час" and not cursor.before().strip():
        unit = units.counted["мин"]
    elif key == "т" and cursor.word_before().text == "в" and _AFTER_VOLUMES(text, end):
        unit = Unit("том")
    dotted = units.counted.has_dot(key) or units.ordered.has_dot(key)
    for _ in range(2):  # мг/кг/сут
        if not (unit and (slash := _SLASH(text, end)) and (divisor := units.divisors.match(text, slash.end()))):
            break
        unit, ordered, end, dotted = units.per(unit, divisor[0]), None, divisor[2], units.divisors.has_dot(divisor[1])
    return Tail(cursor.past_dot(end, dotted), counted=unit, ordered=ordered[0] if ordered else None, key=key)


def _is_in_reference(cursor: Cursor) -> bool:
    """After a book's year or a full stop and a dash, "224 с." is its length."""
    after_year = cursor.previous is not None and cursor.previous.kind == "year" and cursor.start - cursor.floor < 5
    return _DOT_AND_DASH(cursor.before()) is not None or (after_year and cursor.before()[:1] in (".", ","))


def _is_something_else(cursor: Cursor, key: str, end: int, number: Number) -> bool:
    text = cursor.text
    if key == "с" and number.decimals and cursor.word_after(end).pos in ("CONJ", "PREP", "VERB"):
        return False  # the preposition would have a noun after it
    if key == "В" and (cursor.is_house() or number.value in _VOLTAGES):
        return cursor.is_house()
    if key == "с" and text.startswith((" до ", " после ", " и ", " при ", " на "), end):
        return False
    if key in _ALSO_WORDS:
        return text[end : end + 1] not in ("", ".", ",", ";", ")", "/") or (
            key == "В" and text.startswith(".", end) and cursor.word_after(end + 1).name
        )
    if key == "час" and not text.startswith(".", end) and (size_of(number) == "one" or cursor.word_after(end).nouns):
        return True  # the word itself, which tells the case
    if key == "W" and text.startswith("-", end):  # the oil 5W-40
        return True
    if key == "т" and _OTHER_ABBREVIATION(text, end):
        return True
    if key == "г" and number.value < 200 and (city := _CITY(text, end)):
        return word(city[1]).name  # "школа 5 г. Москвы"
    if key[-1].isdigit() and text[end : end + 1].isdigit():
        return True
    # In "ст. 105 ч. 2" and "д. 5 кв. 3" the abbreviation belongs to the next number.
    return key in ("ч", "кв", "стр", "т", "эт") and "label" in cursor.word_before().classes
