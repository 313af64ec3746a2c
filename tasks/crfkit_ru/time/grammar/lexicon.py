"""The symbols and meanings of single tokens."""

import re
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cache, lru_cache
from typing import Any

from crfkit_lexicons.ru import word_classes
from crfkit_ru.time.grammar.chart import GRAMMAR, Terminal, word_forms
from crfkit_ru.time.grammar.meanings import Daypart, Duration, Edge, Moment, Unit, Which

CACHED_TOKENS = 50_000
LONGEST_TOKEN = 40
ORDINAL_ENDINGS = "[оыиь]?[ейм]|ь?[ое]?го|ь?[ое]?му|[ая]?я|у?ю"
CARDINAL_ENDINGS = "[ыуе]?х|[тм]?и"

_READERS: dict[str, Callable[[str], Any]] = {
    **dict.fromkeys(
        ("unit", "one", "of_one", "many", "of_many", "period", "every", "lasting"), lambda name: Unit[name.upper()]
    ),
    **dict.fromkeys(("daypart", "of_daypart", "daily"), Daypart),
    "which": Which,
    "edge": Edge,
}
_SAME_SIGNS = {**dict.fromkeys("–—−―", "-"), **dict.fromkeys("«»„“”", '"'), "c": "с", "co": "со"}
_WITH_ENDING = re.compile(rf"([0-9]{{1,4}})-?({ORDINAL_ENDINGS}|{CARDINAL_ENDINGS})")
_CLOCK = re.compile(r"([0-9]{1,2}):([0-9]{2})(?::([0-9]{2}))?")
_PAIR = re.compile(r"([0-9]{1,4})([.,/])([0-9]{1,4})")
_DATE = re.compile(r"([0-9]{1,2})([-./])([0-9]{1,2})\2([0-9]{4}|[0-9]{2})")
_ISO_DATE = re.compile(r"([0-9]{4})([-./])([0-9]{2})\2([0-9]{2})(?:t([0-9]{2}):([0-9]{2})(?::([0-9]{2}))?)?")
_ROMAN = re.compile("(x{0,2})(ix|iv|v?i{0,3})")
_ROMAN_UNITS = ["", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"]
_MAY_BE_COMPOSED = re.compile(r"(?:\d|пол|[xхiv]|.+(?:дневн|чн|недельн|часов|летн))")
_LASTING = re.compile("(.+?)((?:дневн|суточн|недельн|месячн|часов|летн).{2,3})")


@cache
def _words() -> dict[str, list[Terminal]]:
    words: dict[str, list[Terminal]] = {}
    for key, patterns in word_classes("time_lexicon").items():
        symbol, name = key.split()
        meaning = _READERS.get(symbol, int)(name)
        for form in dict.fromkeys(form for pattern in patterns for form in word_forms(pattern)):
            words.setdefault(form, []).append((symbol, meaning, 0))
            if symbol == "ordinal" and form.endswith(("ое", "ье", "го", "му")):
                words[form].append(("neuter_ordinal", meaning, 0))
            if symbol == "number" and meaning >= 20:
                words[form].append(("round_number", meaning, 0))
    return words


def spelling(token: str) -> str:
    """The form in which the grammar lists a folded token."""
    lower = token.lower()
    return _SAME_SIGNS.get(lower) or lower.rstrip(".") or lower


@lru_cache(CACHED_TOKENS)
def terminals(token: str) -> tuple[Terminal, ...]:
    """All that a folded token can be in a time expression. Those that have a meaning come first."""
    if not 0 < len(token) <= LONGEST_TOKEN:
        return ()
    word = spelling(token)
    if word not in _words() and word not in GRAMMAR.literals and not _MAY_BE_COMPOSED.match(word):
        return ()
    meaningful = _words().get(word) or (_from_digits(word) if word[0].isdigit() else _from_letters(word))
    return (*meaningful, *((item, None, 0) for item in GRAMMAR.literals.get(word, ())))


def _from_letters(word: str) -> Iterator[Terminal]:
    if word.startswith("пол"):
        for symbol, meaning, _ in _words().get(word.removeprefix("полу").removeprefix("пол"), ()):
            if symbol == "neuter_ordinal" and word.endswith(("го", "му")):
                yield "half_to", meaning, 0
            elif symbol == "of_one" and meaning != Unit.DAY:  # полдня is no exact length
                yield "length", Duration(((meaning, Fraction(1, 2)),)), 0
    elif roman := _ROMAN.fullmatch(word.replace("х", "x")):
        yield "roman", 10 * len(roman[1]) + _ROMAN_UNITS.index(roman[2]), 0
    elif compound := _LASTING.fullmatch(word):
        amounts = [meaning for symbol, meaning, _ in _words().get(compound[1], ()) if symbol == "number"]
        units = [meaning for symbol, meaning, _ in _words().get(compound[2], ()) if symbol == "lasting"]
        if amounts and units:
            yield "length_adjective", Duration(((units[0], amounts[0]),)), 0


def _from_digits(word: str) -> Iterator[Terminal]:
    if (digits := word.replace(" ", "")).isdecimal():
        yield "number", int(digits), 0
        if len(word) == 2:
            yield "two_digits", int(word), 0
            if word[0] == "0":
                yield "padded", int(word), 0
        if len(word) == 4 and 1000 <= int(word) < 2200:
            yield "year_digits", int(word), 0
    elif match := _WITH_ENDING.fullmatch(word):
        yield from _with_ending(int(match[1]), match[2])
    elif match := _CLOCK.fullmatch(word):
        yield "clock", Moment(hour=int(match[1]), minute=int(match[2]), second=int(match[3] or 0) or None), 0
    elif match := _PAIR.fullmatch(word):
        yield from _pair(*match.groups())
    elif match := _DATE.fullmatch(word):
        yield "full_date", Moment(day=int(match[1]), month=int(match[3]), year=int(match[4])), 0
    elif match := _ISO_DATE.fullmatch(word):
        hour, minute, second = (None if part is None else int(part) for part in match.groups()[4:])
        date = Moment(year=int(match[1]), month=int(match[3]), day=int(match[4]))
        yield "full_date", date._replace(hour=hour, minute=minute, second=second or None), 0


def _with_ending(number: int, ending: str) -> Iterator[Terminal]:
    if ending in ("е", "ые", "х", "ых", "м", "ым") and number % 10 == 0 and (number < 100 or number > 1000):
        yield "decade", number, 0 if ending in ("х", "ых", "ые") else 2  # на 30-е is a day
    if re.fullmatch(CARDINAL_ENDINGS, ending):
        yield "number", number, 0
    else:
        yield "ordinal", number, 0
        if ending.endswith(("е", "го", "му")) and ending != "ые":
            yield "neuter_ordinal", number, 0


def _pair(left: str, sign: str, right: str) -> Iterator[Terminal]:
    """`10.05` is a day or a time, `03.2025` a month, and `1,5` an amount."""
    first = int(left)
    second = int(right)
    if len(left) <= 2 and len(right) == 2 and sign != ",":
        is_date = 1 <= first <= 31 and 1 <= second <= 12
        if is_date:
            yield "dated", Moment(day=first, month=second), 0
        if sign == "." and first <= 24 and second < 60:
            yield "clock", Moment(hour=first, minute=second), int(is_date)
    if len(right) == 4 and sign != "," and 1 <= first <= 12 and 1900 <= second < 2200:
        yield "full_date", Moment(month=first, year=second), 0
    elif len(left) == 4 and sign == "/" and second in (first + 1, (first + 1) % 100):
        yield "year_pair", first, 0
    elif sign != "/":
        yield "amount", Fraction(f"{left}.{right}"), len(right) == 2
