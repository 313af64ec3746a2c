"""Roman numerals, told from Latin words, initials and letters."""

import re
import unicodedata

from crfkit_ru.numerals.finder import suffixes
from crfkit_ru.numerals.finder.cursor import Site
from crfkit_ru.numerals.finder.phrases import build
from crfkit_ru.numerals.finder.units import Tail
from crfkit_ru.numerals.grammar.forms import COUNTING, ORDINALS
from crfkit_ru.numerals.grammar.speller import Number
from crfkit_ru.numerals.grammar.words import Word
from crfkit_ru.numerals.passage import Expression

# People type Cyrillic Х and І for their Latin twins. Ⅻ and its kin are single characters.
_LETTERS = "[IVXLCDMХІⅠ-Ⅻ]"
PATTERN = rf"(?<![\w@#/\\]){_LETTERS}{{1,15}}(?:(?!\w)|(?=вв?\.))"
_TWINS = str.maketrans("ХІ", "XI")
_WELL_FORMED = re.compile("M{0,3}(?:CM|CD|D?C{0,3})(?:XC|XL|L?X{0,3})(?:IX|IV|V?I{0,3})").fullmatch
_VALUES = {"I": 1, "V": 5, "X": 10, "L": 50, "C": 100, "D": 500, "M": 1000}
_RANGE = re.compile(rf"( ?(?:--?|[–—−]) ?)({_LETTERS}{{1,15}})(?:(?!\w)|(?=вв?\.))").match
_PART_OF_NAME = re.compile(r"[-&'’+*/.][^\W_]|\. ?[A-Z]|\+").match  # X-лучи, V.I.P., I'm, I. Newton
_COORDINATED = re.compile(rf"(?:,| и| или| по| до| -| —| –) (?:[а-я]+ )?{_LETTERS}+\b").match
_NOUN_AHEAD = re.compile(r"(?: +[«\"]?[А-Яа-я-]+){1,5}").match


def value_of(written: str) -> int | None:
    letters = unicodedata.normalize("NFKC", written).translate(_TWINS)
    if not _WELL_FORMED(letters):
        return None
    values = [_VALUES[letter] for letter in letters]
    return sum(-value if value < after else value for value, after in zip(values, [*values[1:], 0], strict=True))


def numeral(site: Site) -> Expression | None:
    written, end = site.text[site.start : site.end], site.end
    if not (value := value_of(written)):
        return None
    numbers, joints = [Number(str(value))], [""]
    if (second := _RANGE(site.text, end)) and value < (other := value_of(second[2]) or 0) < value + 30:
        numbers, joints, end = [*numbers, Number(str(other))], ["", second[1]], second.end()
    expression = suffixes.suffixed(site, site.start, numbers, joints, end)
    if expression and value < 40 and expression.labels & ORDINALS:
        expression.labels &= ORDINALS
    else:
        tail = _tail(site, end)
        if not tail.ordered and len(numbers) == 1 and not _is_numeral(site, written, value):
            return None
        expression = build(site, site.start, numbers, joints, tail)
        expression.labels &= ORDINALS if tail.ordered else ORDINALS | COUNTING
    expression.kind = "roman"
    return expression


def _tail(site: Site, end: int) -> Tail:
    found = site.units.ordered.match(site.text, end)
    if (
        not found
        or found[1] not in ("в", "вв", "тыс", "кв", "кл")
        or (found[1] == "в" and site.word_after(found[2]).text)
    ):
        return Tail(end)
    if found[1] == "в" and site.text[found[2] : found[2] + 2].strip()[:1] not in ("", ".", ",", ";", ")"):
        return Tail(end)
    return Tail(site.past_dot(found[2], True), ordered=found[0], key=found[1])


def _is_numeral(site: Site, written: str, value: int) -> bool:
    spaced = site.before()[-1:] == " "
    before, after = site.word_before(), site.word_after(site.end)
    if _PART_OF_NAME(site.text, site.end) and not (len(written) > 1 and site.text.startswith(".", site.end)):
        return False
    if value >= 40 or written in ("XXX", "ХХХ"):  # most are abbreviations and sizes: CD, DC, MIX, XL
        return len(written) > 1 and (_numbers_a_noun(site) or (len(written) > 4 and after.pos != "LATN"))
    if len(written) > 1 or (not written.isascii() and written not in "ХІ"):
        return written not in ("ХХ", "XX") or (after.pos != "LATN" and not after.text.startswith("хромосом"))
    if after.pos == "LATN" and not _COORDINATED(site.text, site.end):
        return False
    if "letter" in before.classes or (site.before()[-1:] in ("-", "«", '"') and not _numbers_a_noun(site)):
        return site.floor == site.start - 1 > 0
    if _numbers_a_noun(site) or (_COORDINATED(site.text, site.end) and before.pos != "LATN" and written == "I"):
        return True
    if site.previous and site.previous.kind == "roman" and site.start - site.floor < 5:
        return True
    if spaced and (_is_ruler(before, written) or "label" in before.classes or "ordered" in before.classes):
        return True
    return (
        written == "I"
        and before.pos != "LATN"
        and (bool(after.nouns or after.adjectives) or (site.start == 0 and site.text.startswith(". ", 1)))
    )


def _is_ruler(name: Word, written: str) -> bool:
    """Пётр I and Карл V, but not Малкольм X, nor the network X."""
    if not name.capital or name.pos == "LATN":
        return False
    return "ruler" in name.classes or (written in "IVІ" and (name.name or any(cell.animate for cell in name.nouns)))


def _numbers_a_noun(site: Site) -> bool:
    """Whether a noun that is often numbered, such as век or съезд, follows after any adjectives."""
    ahead = _NOUN_AHEAD(site.text, site.end)
    position = site.end
    for token in ahead[0].split() if ahead else ():
        position = site.text.index(token, position) + len(token)
        following = site.word_after(position - len(token.strip('«"').rpartition("-")[2]))
        if "ordered" in following.classes:
            return True
        if not following.adjectives:
            break
    return False
