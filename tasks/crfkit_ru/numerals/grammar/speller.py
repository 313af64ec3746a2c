"""Numbers as Russian words, in any form."""

from functools import cache, lru_cache
from typing import NamedTuple

from crfkit_lexicons.ru.numerals import table
from crfkit_ru.numerals.grammar.forms import (
    ACC,
    CARDINAL,
    CASES,
    COLLECTIVE,
    FEM,
    FORMS,
    GEN,
    MASC,
    NEUT,
    NOM,
    ORDINAL,
    PLAIN,
    PLURAL,
    Form,
)

MAX_DIGITS = 18  # up to the quadrillions; a longer number is read digit by digit
MAX_DECIMALS = 9

Paradigm = dict[str, str]  # a word for each case

_WORDS: dict[str, Paradigm] = {key: dict(zip(CASES, words.split(), strict=True)) for key, words in table("paradigms")}
_ORDINALS = {int(value): word for value, word in table("ordinals")}
_SCALES = (10**15, 10**12, 10**9, 10**6, 10**3)
_STEMS = {1: "одно", 90: "девяносто", 100: "сто", 1000: "тысяче", 0: "нуль"}


class Number(NamedTuple):
    """A number as it was written, less the marks between its thousands."""

    whole: str
    decimals: str = ""
    half: bool = False  # whether ,5 is said as "с половиной"

    @property
    def value(self) -> int:
        return int(self.whole)

    @property
    def is_one_and_a_half(self) -> bool:
        return self.decimals == "5" and self.whole == "1"


@lru_cache(1 << 12)
def size_of(number: Number) -> str:
    """The class that decides the form of a counted noun: one, few, many, round or part."""
    if number.is_one_and_a_half:
        return "few"
    return "part" if number.decimals and not number.half else _size(number.value)


def _size(value: int) -> str:
    if value % 1000 == 0:
        return "round"
    last = 0 if 11 <= value % 100 <= 14 else value % 10
    return "one" if last == 1 else "few" if 2 <= last <= 4 else "many"


def counted(size: str, case: str) -> tuple[str, bool]:
    """The case of a noun after a cardinal of this size in this case, and whether the noun is plural."""
    if size == "one":
        return case, False
    if size == "part" or (size == "few" and case in (NOM, ACC)):
        return GEN, False
    return GEN if size == "round" or case in (NOM, ACC) else case, True


@lru_cache(1 << 14)
def spell(number: Number, form: Form) -> str:
    if number.decimals:
        return _decimal(number, form)
    if form.type == ORDINAL:
        return ordinal(number.value, form)
    if number.whole.startswith("0") and len(number.whole) > 1:
        return code(number.whole)
    return cardinal(number.value, form)


@lru_cache(1 << 14)
def cardinal(value: int, form: Form = PLAIN) -> str:
    """A cardinal or, for a collective form, one whose last word is collective if there is such a word."""
    if value == 0:
        return _WORDS["0"][form.case]
    words: list[str] = []
    rest = value
    for scale in _SCALES:
        count, rest = divmod(rest, scale)
        if count:
            words += _scaled(count, scale, form.case, leading=not words)
    # Of the compound numerals only those in один show animacy: "вижу двух игроков", but "двадцать два игрока".
    animate = form.animate and (value <= 10 or _size(value) == "one")
    return " ".join(words + _below_thousand(rest, form._replace(animate=animate)))


def _scaled(count: int, scale: int, case: str, leading: bool) -> list[str]:
    noun_case, plural = counted(_size(count), case)
    noun = _WORDS[f"{scale} {PLURAL}" if plural else str(scale)][noun_case]
    if (count, scale, leading) == (1, 1000, True):
        return [noun]
    return [*_below_thousand(count, Form(CARDINAL, case, FEM if scale == 1000 else MASC)), noun]


def _terms(value: int) -> list[int]:
    """The values of the words of a number below 1000: 342 is 300, 40 and 2."""
    tail = value % 100
    return [term for term in (value - tail, *((tail,) if tail < 20 else (tail - tail % 10, tail % 10))) if term]


def _below_thousand(value: int, form: Form) -> list[str]:
    return [_word(term, form) for term in _terms(value)]


def _word(term: int, form: Form) -> str:
    if form.type == COLLECTIVE and (words := _WORDS.get(f"{term} {COLLECTIVE}")):
        return words[GEN if form.animate else form.case]
    as_genitive = form.animate and term <= 4 and (term, form.gender) != (1, FEM)
    return (_WORDS.get(f"{term} {form.gender}") or _WORDS[str(term)])[GEN if as_genitive else form.case]


@lru_cache(1 << 14)
def ordinal(value: int, form: Form) -> str:
    """Only the last word is an ordinal: "две тысячи четырнадцатого"."""
    if value % 1000 or not value:
        last = _terms(value % 1000)[-1] if value else 0
        word = _ORDINALS[last]
    else:
        scale = next(scale for scale in reversed(_SCALES) if value // scale % 1000)
        count = value // scale % 1000
        last, word = count * scale, (stem(count) if count > 1 else "") + _ORDINALS[scale]
    return f"{cardinal(value - last)} {adjective(word, form)}" if value > last else adjective(word, form)


def adjective(word: str, form: Form) -> str:
    """Decline an adjective in -ый or -ой, or третий."""
    case = GEN if form.animate else form.case
    if form.gender == MASC and case in (NOM, ACC):
        return word
    return word[:-2] + _WORDS[f"{'-ий' if word == 'третий' else '-ый'} {form.gender}"][case]


def stem(value: int) -> str:
    """The number as the start of a compound word: тридцатисеми-, сто-, двухтысяче-."""
    if value in _STEMS:
        return _STEMS[value]
    for scale in _SCALES:
        count, rest = divmod(value, scale)
        if count:
            noun = _STEMS.get(scale) or _ORDINALS[scale][:-2] + "о"
            return (stem(count) if count > 1 else "") + noun + (stem(rest) if rest else "")
    return "".join(_STEMS.get(term) or _WORDS[str(term)][GEN] for term in _terms(value))


def compound_stem(number: Number) -> str:
    if number.is_one_and_a_half:
        return "полутора"
    if number.decimals == "5" and number.value:
        return stem(number.value) + "споловиной"
    if number.decimals:  # a calibre, such as 7,62
        return f"{cardinal(number.value)} и {code(number.decimals)} "
    return stem(number.value)


def _decimal(number: Number, form: Form) -> str:
    if number.is_one_and_a_half:
        return _WORDS[f"1,5 {FEM}" if form.gender == FEM else "1,5"][form.case]
    if number.half:
        return f"{cardinal(number.value, form._replace(animate=False))} с половиной"
    if len(number.decimals) > MAX_DECIMALS:
        return f"{cardinal(number.value, form)} запятая {digits(number.decimals)}"
    decimals = fraction(int(number.decimals), 10 ** len(number.decimals), form.case)
    return f"{whole_part(number.value, form.case)} {decimals}"


def whole_part(value: int, case: str) -> str:
    """What is said before a fraction: "две целых"."""
    return f"{cardinal(value, Form(CARDINAL, case, FEM))} {adjective('целый', _fraction_form(value, case))}"


def fraction(numerator: int, denominator: int, case: str) -> str:
    said = cardinal(numerator, Form(CARDINAL, case, FEM))
    if denominator == 3 or (numerator, denominator) == (3, 4):
        noun_case, plural = counted(_size(numerator), case)
        return f"{said} {_WORDS[f'1/{denominator} {PLURAL}' if plural else f'1/{denominator}'][noun_case]}"
    return f"{said} {ordinal(denominator, _fraction_form(numerator, case))}"


def _fraction_form(count: int, case: str) -> Form:
    """The form of целая, десятая and the like after a count: "одну десятую", "две десятых", "двум десятым"."""
    if _size(count) == "one":
        return Form(ORDINAL, case, FEM)
    return Form(ORDINAL, counted(_size(count), case)[0], PLURAL)


def digits(written: str) -> str:
    return " ".join(cardinal(int(digit)) for digit in written)


def code(written: str, longest: int = 6) -> str:
    """Digits that name something: each leading zero, then the rest as a number, or one by one if they are many."""
    if len(written) > longest:
        return digits(written)
    rest = written.lstrip("0")
    return " ".join(["ноль"] * (len(written) - len(rest)) + ([cardinal(int(rest))] if rest else []))


def day(value: int, case: str) -> str:
    return ordinal(value, Form(ORDINAL, case, NEUT))


@cache
def word_values() -> dict[str, int]:
    """The value of each word that a numeral can hold."""
    values = [int(value) for value, _ in table("ordinals") if int(value) < 10**15] + [2000]
    words = {folded(value, form).split()[-1]: value for value in reversed(values) for form in FORMS}
    words |= {
        folded(count * scale, form).split()[-1]: scale
        for scale in _SCALES[1:]
        for count in (2, 5)
        for form in FORMS
        if form.type != ORDINAL
    }
    return words


def folded(value: int, form: Form) -> str:
    """A whole number in words, with е for ё."""
    return spell(Number(str(value)), form).replace("ё", "е")


def is_numeral_word(token: str) -> bool:
    return token in word_values()
