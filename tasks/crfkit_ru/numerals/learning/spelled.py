"""Numerals that a writer spelled out. Turned into digits, they are labelled examples for free."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple
from zlib import crc32

from crfkit_ru.numerals.chain import Chain, Check
from crfkit_ru.numerals.context.record import Context
from crfkit_ru.numerals.context.resolve import contexts
from crfkit_ru.numerals.finder import Finder
from crfkit_ru.numerals.grammar import speller
from crfkit_ru.numerals.grammar.forms import COLLECTIVE, FORMS, ORDINAL, PLURAL, Form, labels_of
from crfkit_ru.numerals.grammar.words import word
from crfkit_ru.numerals.learning.gold import Labels, labelled, narrowed, sounding_like
from crfkit_ru.numerals.learning.unmarked import evident
from crfkit_ru.numerals.text.plain import plain_text

_WORD = re.compile(r"(?<![\w-])[А-Яа-я]+(?![\w-])")
_SCALES = {10**3: "тыс.", 10**6: "млн", 10**9: "млрд", 10**12: "трлн"}
_ABBREVIATIONS = {"рубль": "руб.", "процент": "%", "метр": "м", "километр": "км", "копейка": "коп.", "доллар": "долл."}
_ABBREVIATIONS |= {"верста": "км", "сажень": "м", "пуд": "кг", "фунт": "кг", "минута": "мин", "тонна": "т"}


class Spelled(NamedTuple):
    start: int
    end: int
    value: int
    forms: tuple[Form, ...]


def numerals(plain: str) -> Iterator[Spelled]:
    """Each longest run of words that is some form of one number."""
    run: list[re.Match[str]] = []
    for found in _WORD.finditer(plain):
        if found[0].lower() in speller.word_values():
            if run and plain[run[-1].end() : found.start()] != " ":
                yield from _whole_run(run)
                run = []
            run.append(found)
    yield from _whole_run(run)


def _whole_run(run: Sequence[re.Match[str]]) -> Iterator[Spelled]:
    words = [found[0].lower() for found in run]
    if 0 < len(words) <= 12:
        value, forms = _parse(" ".join(words))
        if forms:
            yield Spelled(run[0].start(), run[-1].end(), value, forms)


@cache
def _parse(words: str) -> tuple[int, tuple[Form, ...]]:
    total = group = 0
    for value in map(speller.word_values().__getitem__, words.split()):
        total, group = (total + (group or 1) * value, 0) if value in _SCALES else (total, group + value)
    value = total + group
    if value >= 10**speller.MAX_DIGITS:
        return value, ()
    written = (words, f"один {words}", f"одного {words}", words.removeprefix("одна ").removeprefix("одну "))
    forms = [form for form in FORMS if speller.folded(value, form) in written]
    others = [form for form in forms if form.type != COLLECTIVE]
    return value, tuple(others or forms)


def from_text(line: str, finder: Finder, **details: Any) -> Chain | None:
    """A line of plain text, with its numerals in digits. Those that were in digits count if their form is evident."""
    plain, _ = plain_text(line)
    text, position, forms_at = "", 0, {}
    for numeral in numerals(plain):
        digits, end = _in_digits(numeral, plain, crc32(f"{numeral.start}{plain}".encode()))
        if _could_be_digits(numeral, plain):
            text += plain[position : numeral.start]
            forms_at[len(text)] = numeral.forms
            text, position = text + digits, end
    passage = finder.find(text + plain[position:])
    found = contexts(passage)
    known = [
        _labels(each, forms_at[each.expression.start]) if each.expression.start in forms_at else evident(each)
        for each in found
    ]
    checks = [
        Check(each.expression.kind, ((index, sounding_like(each.expression, labels)),))
        for index, (each, labels) in enumerate(zip(found, known, strict=True))
        if labels
    ]
    return labelled(passage, found, known, checks, **details) if checks else None


def _could_be_digits(numeral: Spelled, plain: str) -> bool:
    """Not the pronoun один, the noun семья, or a rough count of things, such as "книг сорок"."""
    following = re.match(r" ([А-Яа-я]+)", plain[numeral.end : numeral.end + 40])
    noun = word(following[1] if following else "")
    is_ordinal = all(form.type == ORDINAL for form in numeral.forms)
    if numeral.value == 1 or (is_ordinal and numeral.value <= 3):
        counted = {"ordered", "month"} if is_ordinal else {"measure", "time"}  # nobody writes "на 1 месте" for одном
        return (
            bool(counted & {*noun.classes}) and noun.lemma not in ("раз", "день") and numeral.forms[0].gender != PLURAL
        )
    if numeral.value in _SCALES and not is_ordinal:
        return plain[numeral.start : numeral.end].lower() in ("тысяча", "тысячу") and bool(noun.nouns)
    if noun.nouns or noun.adjectives:
        return True
    before = re.search(r"([А-Яа-я]+) (?:[а-я]{1,2} )?$", plain[max(0, numeral.start - 40) : numeral.start])
    noun = word(before[1] if before else "")
    inverted = bool(noun.nouns) and not ({"time", "measure"} & {*noun.classes} or noun.text == "человек")
    return not (
        inverted or numeral.forms[0].type == COLLECTIVE or plain[numeral.start : numeral.end].lower() == "семью"
    )


def _in_digits(numeral: Spelled, plain: str, chance: int) -> tuple[str, int]:
    """One of the ways in which a newspaper would write the numeral, and the end of the words that it replaces."""
    digits, end = str(numeral.value), numeral.end
    following = re.match(r" ([а-я]+)", plain[end : end + 20])
    if any(form.type == ORDINAL for form in numeral.forms):
        # Writers leave the suffix out only before a noun that is often numbered.
        is_plain = (
            following and {"ordered", "month"} & {*word(following[1]).classes} and numeral.forms[0].gender != PLURAL
        )
        is_year = following and word(following[1]).lemma == "год" and numeral.value > 1000
        ending = plain[end - 2 : end] if plain[end - 2 : end] in ("го", "му", "ми") else plain[end - 1]
        return digits if is_plain or is_year else f"{digits}-{ending}", end
    scale = max((scale for scale in _SCALES if numeral.value % scale == 0 and numeral.value > scale), default=None)
    if scale and chance % 3:
        noun = _SCALES[scale] if chance % 3 == 1 else plain[: numeral.end].rpartition(" ")[2]
        return f"{numeral.value // scale} {noun}", end
    if following and chance % 2 and (short := _ABBREVIATIONS.get(word(following[1]).lemma)):
        return f"{digits} {short}", end + following.end()
    return digits, end


def _labels(context: Context, forms: Sequence[Form]) -> Labels | None:
    expression = context.expression
    if expression.unit or context.head.lemma in ("тысяча", "миллион", "миллиард"):  # the gender is now the unit's
        forms = [form for form in FORMS if any((form.type, form.case) == (each.type, each.case) for each in forms)]
    labels = labels_of(forms) & expression.labels
    if context.fit.labels and not labels & context.fit.labels:
        return None
    return narrowed(context, labels) or None
