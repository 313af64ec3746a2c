"""Roman numerals, told from Latin words, initials and letters."""

import re
import unicodedata

from crfkit_ru.numerals.expression import Expression
from crfkit_ru.numerals.finder import suffixes
from crfkit_ru.numerals.finder.cursor import Cursor
from crfkit_ru.numerals.finder.numbers import range_joint
from crfkit_ru.numerals.finder.phrases import build
from crfkit_ru.numerals.finder.units import Tail
from crfkit_ru.numerals.grammar.forms import COUNTING, ORDINALS
from crfkit_ru.numerals.grammar.speller import Number
from crfkit_ru.numerals.grammar.words import Word

# People type Cyrillic Х and І for their Latin twins. Ⅻ and its kin are single characters.
_LETTERS = "[IVXLCDMХІⅠ-Ⅻ]"
PATTERN = rf"(?<![\w@#/\\]){_LETTERS}{{1,15}}(?:(?!\w)|(?=вв?\.))"
_TWINS = str.maketrans("ХІ", "XI")
_WELL_FORMED = re.compile("M{0,3}(?:CM|CD|D?C{0,3})(?:XC|XL|L?X{0,3})(?:IX|IV|V?I{0,3})").fullmatch
_VALUES = {"I": 1, "V": 5, "X": 10, "L": 50, "C": 100, "D": 500, "M": 1000}
_RANGE = re.compile(rf"( ?(?:--?|[–—−]) ?)({_LETTERS}{{1,15}})(?:(?!\w)|(?=вв?\.))").match
_PART_OF_NAME = re.compile(r"[-&'’+*/.][^\W_]|\. ?[A-Z]|\+").match  # X-лучи, V.I.P., I'm, I. Newton
_COORDINATED = re.compile(rf"(?:,| и| или| по| до| -| —| –) (?:[а-я]+ )?{_LETTERS}+\b").match
_CHAPTERS = ("глава", "песнь", "том")  # these run past XL
_NOUN_AHEAD = re.compile(r"(?: +[«\"]?[А-Яа-я-]+){1,5}").match


def value_of(written: str) -> int | None:
    letters = unicodedata.normalize("NFKC", written).translate(_TWINS)
    if not _WELL_FORMED(letters):
        return None
    values = [_VALUES[letter] for letter in letters]
    return sum(-value if value < after else value for value, after in zip(values, [*values[1:], 0], strict=True))


def numeral(cursor: Cursor) -> Expression | None:
    written, end = cursor.text[cursor.start : cursor.end], cursor.end
    if not (value := value_of(written)) or cursor.is_in_address() or cursor.is_in_formula():
        return None
    numbers, joints = [Number(str(value))], [""]
    if (second := _RANGE(cursor.text, end)) and value < (other := value_of(second[2]) or 0) < value + 30:
        numbers, joints, end = [*numbers, Number(str(other))], ["", range_joint(second[1])], second.end()
    expression = suffixes.suffixed(cursor, cursor.start, numbers, joints, end)
    if expression and value < 40 and expression.labels & ORDINALS:
        expression.labels &= ORDINALS
    else:
        tail = _tail(cursor, end)
        if not tail.ordered and len(numbers) == 1 and not _is_numeral(cursor, written, value):
            return None
        expression = build(cursor, cursor.start, numbers, joints, tail)
        expression.labels &= ORDINALS if tail.ordered else ORDINALS | COUNTING
    expression.kind = "roman"
    return expression


def _tail(cursor: Cursor, end: int) -> Tail:
    found = cursor.units.ordered.match(cursor.text, end)
    if (
        not found
        or found[1] not in ("в", "вв", "тыс", "кв", "кл")
        or (found[1] == "в" and cursor.word_after(found[2]).text)
    ):
        return Tail(end)
    if found[1] == "в" and cursor.text[found[2] : found[2] + 2].strip()[:1] not in ("", ".", ",", ";", ")"):
        return Tail(end)
    return Tail(cursor.past_dot(found[2], True), ordered=found[0], key=found[1])


def _is_numeral(cursor: Cursor, written: str, value: int) -> bool:
    spaced = cursor.before()[-1:] == " "
    before, after = cursor.word_before(), cursor.word_after(cursor.end)
    if _PART_OF_NAME(cursor.text, cursor.end) and not (
        (len(written) > 1 or before.lemma in _CHAPTERS) and cursor.text.startswith(".", cursor.end)
    ):
        return False
    if spaced and before.lemma in _CHAPTERS and (len(written) > 1 or written == "L" or value < 40):
        return True
    if value >= 40 or written in ("XXX", "ХХХ"):  # most are abbreviations and sizes: CD, DC, MIX, XL
        return len(written) > 1 and (_numbers_a_noun(cursor) or (len(written) > 4 and after.pos != "LATN"))
    if len(written) > 1 or (not written.isascii() and written not in "ХІ"):
        return written not in ("ХХ", "XX") or (after.pos != "LATN" and not after.text.startswith("хромосом"))
    if after.pos == "LATN" and not _COORDINATED(cursor.text, cursor.end):
        return False
    if "letter" in before.classes or (cursor.before()[-1:] in ("-", "«", '"') and not _numbers_a_noun(cursor)):
        return cursor.floor == cursor.start - 1 > 0
    if _numbers_a_noun(cursor) or (_COORDINATED(cursor.text, cursor.end) and before.pos != "LATN" and written == "I"):
        return True
    if cursor.previous and cursor.previous.kind == "roman" and cursor.start - cursor.floor < 5:
        return True
    if spaced and (_is_ruler(before, written) or "label" in before.classes or "ordered" in before.classes):
        return True
    return (
        written == "I"
        and before.pos != "LATN"
        and (bool(after.nouns or after.adjectives) or (cursor.start == 0 and cursor.text.startswith(". ", 1)))
    )


def _is_ruler(name: Word, written: str) -> bool:
    """Пётр I and Карл V, but not Малкольм X, nor the network X."""
    if not name.capital or name.pos == "LATN":
        return False
    return "ruler" in name.classes or (written in "IVІ" and (name.name or any(cell.animate for cell in name.nouns)))


def _numbers_a_noun(cursor: Cursor) -> bool:
    """Whether a noun that is often numbered, such as век or съезд, follows after any adjectives."""
    ahead = _NOUN_AHEAD(cursor.text, cursor.end)
    position = cursor.end
    for token in ahead[0].split() if ahead else ():
        position = cursor.text.index(token, position) + len(token)
        following = cursor.word_after(position - len(token.strip('«"').rpartition("-")[2]))
        if "ordered" in following.classes:
            return True
        if not following.adjectives:
            break
    return False
