"""The commonest expression: a number or a range, with whatever sign, suffix, scale and unit it has."""

import re
from dataclasses import replace

from crfkit_ru.numerals.finder import fractions, numbers, suffixes
from crfkit_ru.numerals.finder import units as tails
from crfkit_ru.numerals.finder.cursor import Site
from crfkit_ru.numerals.finder.phrases import Phrase, build
from crfkit_ru.numerals.grammar.forms import GEN, PLAIN
from crfkit_ru.numerals.grammar.speller import Number, size_of
from crfkit_ru.numerals.passage import Expression

_MIXED = re.compile(rf" ?([{fractions.SIGNS}])").match
_BETWEEN_WORDS = re.compile(r"(?:^|(?<=[а-яА-Я,] ))([1-9]\d{0,3}) ([а-я]{3,})\b").match
_PLUS = re.compile(r"\+(?! ?\d|\+)").match


def plain(site: Site) -> Expression | None:
    """A short cut for most numbers, which stand between two ordinary words."""
    found = _BETWEEN_WORDS(site.text, site.start)
    if not found or found[2] in site.units.openings or tails.is_spoken_with_number(found[2]):
        return None
    return build(site, site.start, [Number(found[1])], [""], tails.Tail(site.end))


def amount(site: Site) -> Expression | None:
    start, sign, currency = numbers.lead(site)
    found, joints, end = numbers.read(site, currency is not None)
    if not found:
        return None
    last, has_letters = found[-1], site.text[end : end + 1] not in ("", ",", ".", ")")
    if has_letters and not currency and (compound := suffixes.compound(site, found, joints, end)):
        return compound
    if mixed := _MIXED(site.text, end):
        if len(found) > 1 or last.decimals:
            return None
        return fractions.fraction(site, start, sign, last.whole, fractions.value_of(mixed[1]), mixed.end())
    joints[0] = sign
    if has_letters and not currency and (suffixed := suffixes.suffixed(site, start, found, joints, end)):
        return suffixed
    tail = tails.nouns(site, end, last, currency is not None)
    if currency:
        is_repeated = site.word_after(tail.end).lemma == currency.phrase  # "$4 млн долларов"
        tail = replace(tail, counted=None if is_repeated else currency, ordered=None)
    elif tail.end == end:
        if _PLUS(site.text, end):
            return Expression(start, end + 1, "code", Phrase(found, joints, tail)(PLAIN) + " плюс")
        if site.text[end : end + 1].isalpha() and _is_part_of_name(site, end):
            return Expression(start, end, "code", Phrase(found, joints, tail)(PLAIN))
    if last.decimals == "5" and not (tail.scale or tail.counted or tail.adjective) and _takes_half(site, last, end):
        found[-1] = last._replace(half=True)
    return build(site, start, found, joints, tail)


def _is_part_of_name(site: Site, end: int) -> bool:
    """5G, 10А and 3Com, but not a missing space, as in "5человек"."""
    letters = site.word_after(end)
    if len(letters.text) == 1 and site.word_after(end + 1).lemma == "класс":
        return False
    return len(letters.text) < 3 or letters.pos == "LATN"


def _takes_half(site: Site, number: Number, end: int) -> bool:
    """People say "два с половиной года", and "5,5 тысяч" can be read in no other way."""
    noun = site.word_after(end)
    if not number.value or not noun.nouns:
        return False
    if any(cell.case == GEN and not cell.plural for cell in noun.nouns):
        return size_of(Number(number.whole)) == "few" and "time" in noun.classes
    return True
