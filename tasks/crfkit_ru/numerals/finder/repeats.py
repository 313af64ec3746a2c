"""A number that is repeated in words between brackets, as contracts do: "20 (двадцати) дней". It is said once."""

import re

from crfkit_ru.numerals.expression import Expression
from crfkit_ru.numerals.finder.cursor import Cursor
from crfkit_ru.numerals.finder.units import Tail, read_tail
from crfkit_ru.numerals.grammar import speller
from crfkit_ru.numerals.grammar.forms import FORMS, Form
from crfkit_ru.numerals.grammar.speller import Number, size_of

_BRACKETS = re.compile(r" ?\(([А-Яа-я]+(?: [А-Яа-я]+){0,24})\)").match
_ONE_THOUSAND = re.compile(r"^одн(?:а|ой|у) (?=тысяч)")


def repeated_in_words(cursor: Cursor, start: int, number: Number, tail: Tail) -> Expression | None:
    """`tail` is what stands between the digits and the brackets. Words that give another value are no repeat."""
    found = _BRACKETS(cursor.text, tail.end)
    if not found or tail.scale or tail.spelled_scale:
        return None
    number = number if number.decimals.strip("0") else Number(number.whole)
    written = _ONE_THOUSAND.sub("", found[1].lower())
    if not (spelled := _longest_spelling(number, written)):
        return None
    words, form = spelled
    said, end, rest = cursor.passage.as_typed(*found.span(1)).lower(), found.end(), written[len(words) :].split()
    if rest and speller.is_numeral_word(rest[0]):
        return None
    if not tail.counted:
        tail = read_tail(cursor, end, number)
        end = tail.end if tail.counted and not tail.scale and not rest else end
    if tail.counted and not tail.scale and not rest:
        said += f" {tail.counted.after(size_of(number), form.case)}"
    return Expression(start, end, "integer", said)


def _longest_spelling(number: Number, written: str) -> tuple[str, Form] | None:
    spellings = [(speller.spell(number, form).replace("ё", "е"), form) for form in FORMS]
    fitting = [(words, form) for words, form in spellings if f"{written} ".startswith(f"{words} ")]
    return max(fitting, key=lambda pair: len(pair[0]), default=None)
