"""Letters after a number that stand for one of several units, for an adjective, or for no unit at all."""

import re
from collections import defaultdict
from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple

from crfkit_lexicons.ru.numerals import table
from crfkit_ru.numerals.expression import Expression
from crfkit_ru.numerals.finder import suffixes
from crfkit_ru.numerals.finder.ambiguities.proposal import Proposal, as_cardinal, counted_as, phrase_of
from crfkit_ru.numerals.finder.cursor import Cursor
from crfkit_ru.numerals.finder.phrases import Phrase, build
from crfkit_ru.numerals.finder.units import Tail, read_tail
from crfkit_ru.numerals.grammar import speller
from crfkit_ru.numerals.grammar.agreement import fit
from crfkit_ru.numerals.grammar.forms import DAT, GEN, ORDINALS, PLAIN
from crfkit_ru.numerals.grammar.senses import Sense
from crfkit_ru.numerals.grammar.speller import Number
from crfkit_ru.numerals.grammar.topics import topics_of
from crfkit_ru.numerals.grammar.units import Unit
from crfkit_ru.numerals.grammar.words import word

Found = re.Match[str]

_MONTHS_FOLLOW = re.compile(r" ?(?:и )?\d\d? ?м(?:ес|\.|\b)").match
_NUMBER_NEXT = re.compile(r"\. ?\d").match  # "ч. 2 ст. 158"
_PER_DAY = re.compile(r" ?(?:в |/)(?:день|сут|нед|д\b)").match
_ERA = re.compile(r" ?(?:до )?н(?:\. ?э|ашей эры)").match
_GRAMS, _YEARS = Unit("грамм"), Unit("год", "лет")


class UnitSense(NamedTuple):
    sense: Sense
    topic: str  # which the sentence must have; * for any
    unit: Unit | None


@cache
def _unit_senses() -> dict[str, list[UnitSense]]:
    senses = defaultdict(list)
    for spelling, sense, topic, *words in table("unit_senses"):
        senses[spelling].append(UnitSense(Sense(sense), topic, Unit(*words) if words else None))
    return senses


def _counting(cursor: Cursor, first: Expression, phrase: Phrase, unit: Unit, end: int) -> Expression:
    return as_cardinal(cursor, first.start, replace(phrase, tail=Tail(end, counted=unit)))


def year_or_grams(cursor: Cursor, first: Expression, found: Found) -> Proposal | None:
    """1800 г. is a year or a weight, and 2 г. may also be an age."""
    phrase, before = phrase_of(first), cursor.word_before()
    if not phrase or first.start != cursor.start or phrase.tail.key != found[2] or not phrase.tail.ordered:
        return None
    if {"month", "season"} & {*before.classes} or _ERA(cursor.text, first.end) or cursor.units.is_users(found[2]):
        return None
    value, topics = int(found[1]), cursor.topics()
    is_weighed = bool(topics & {"weight", "food"})
    if 1000 < value < 2100 and not _may_be_weight(cursor, value, is_weighed):
        return None
    year = build(cursor, first.start, [Number(found[1])], [""], replace(phrase.tail, counted=None))
    senses = {
        Sense.YEAR: year if value < 2200 else None,
        Sense.MASS: _counting(cursor, first, phrase, _GRAMS, first.end),
        Sense.PERIOD: _counting(cursor, first, phrase, _YEARS, first.end) if value < 100 else None,
    }
    following, has_dot = cursor.word_after(first.end), cursor.text.startswith(".", found.end())
    has_months = _MONTHS_FOLLOW(cursor.text, first.end) is not None
    if value < 100 and (has_months or ("age" in topics and has_dot and not is_weighed)):
        guess = Sense.PERIOD
    elif 1000 < value < 2200:
        guess = Sense.MASS if is_weighed and not value % 10 and before.text not in ("в", "с") else Sense.YEAR
    else:
        guess = Sense.YEAR if has_dot and not is_weighed and before.pos == "PREP" and value < 2200 else Sense.MASS
    size = sum(value > limit for limit in (4, 99, 1000, 1700, 2030))
    roundness = sum(not value % step for step in (5, 10, 50))
    cues = [f"size {size} round {roundness}", f"round {roundness} {is_weighed}", f"dot {has_dot} {size}"]
    cues += [
        f"months {has_months}",
        f"age {_is_whose_age(cursor)}",
        f"noun {counted_as(following)} {before.pos == 'PREP'}",
        f"{before.pos} {size}",
    ]
    return Proposal(senses, guess, cues)


def _may_be_weight(cursor: Cursor, value: int, is_weighed: bool) -> bool:
    """Whether a number that looks like a year is worth doubting. As a plain year, it has all that years teach."""
    if cursor.previous and cursor.previous.kind == "year" and cursor.start - cursor.floor < 6:
        return False
    if "weight" in cursor.topics(25, 0) and cursor.word_before().text not in ("в", "за", "к"):
        return True
    if cursor.opens_line() and not is_weighed:  # a caption, or an entry of a chronicle
        return False
    if cursor.word_before().pos == "PREP":
        return not value % 50 and (is_weighed or value < 1700)
    return not value % (10 if is_weighed and value < 1700 else 50)


def _is_whose_age(cursor: Cursor) -> bool:
    before = cursor.word_before()
    return any(cell.animate and cell.case == DAT for cell in before.nouns) or before.text in ("ему", "ей", "мне", "нам")


def unit(cursor: Cursor, first: Expression, found: Found) -> Proposal | None:
    """200 гр. are grams or degrees, and 10 А are amperes or a house."""
    spelling, end = found[1], found.end()
    usual, *others = _unit_senses()[spelling]
    if first.end > end + 1 or first.extent[1] < found.start(1) - 1 or cursor.units.is_users(spelling):
        return None
    others = [other for other in others if other.topic in cursor.topics()]
    phrase = phrase_of(first)
    if not phrase and first.rule == "amount" and first.kind == "code" and found[0][:-1].isdigit():
        phrase = Phrase([Number(found[0][:-1])], [""], Tail(first.end))
    if not others or not phrase or phrase.tail.scale or (phrase.tail.ordered and spelling == "г"):
        return None
    if usual.unit is None and (phrase.tail.key or phrase.tail.adjective or _NUMBER_NEXT(cursor.text, end)):
        return None
    end = cursor.past_dot(end, spelling.islower()) if spelling.islower() else end
    senses = {usual.sense: as_cardinal(cursor, first.start, phrase) if phrase_of(first) else first}
    senses |= {other.sense: _counting(cursor, first, phrase, other.unit, end) for other in others if other.unit}
    has_dot, following = cursor.text.startswith(".", found.end()), cursor.word_after(end)
    is_daily = _PER_DAY(cursor.text, end) is not None
    value = phrase.numbers[-1].value
    size = sum(value > limit for limit in (6, 12, 99, 260))
    cues = [f"{spelling} size {size} {bool(phrase.numbers[-1].decimals)}", f"{spelling} dot {has_dot}"]
    cues += [f"{spelling} daily {is_daily} {size > 0}", f"{spelling} noun {counted_as(following)}"]
    cues += [f"{spelling} after {cursor.word_before().text}", f"{spelling} before {following.text}"]
    cues += [f"{spelling} topic {topic}" for topic in sorted(cursor.topics())]
    cues += [f"{spelling} after unit {cursor.previous.unit}"] if cursor.previous and not cursor.before().strip() else []
    is_age = others[0].sense is Sense.PERIOD and _is_whose_age(cursor)
    cues.append(f"age {is_age} {has_dot}")
    is_other = is_age or (usual.unit is None and not cursor.is_house()) or (is_daily and value < 7 and spelling == "р")
    return Proposal(senses, others[0].sense if is_other else usual.sense, cues)


def unit_or_address(cursor: Cursor, first: Expression, found: Found) -> Proposal | None:
    """In "18 кв. 4" the letters belong to the second number, and in "2 ч. 30 мин." to the first."""
    phrase = phrase_of(first)
    if not phrase or first.start != cursor.start or phrase.tail.key != found[1]:
        return None
    number, second = phrase.numbers[0], Number(found[2][: speller.MAX_DIGITS])
    is_year = len(found[2]) == 4 and 1900 < second.value < 2100
    has_unit = read_tail(cursor, found.end(), second).counted or counted_as(cursor.word_after(found.end())) != "none"
    if found[1] == "кв" and is_year and number.value <= 4:
        return None
    senses = {
        Sense.ADDRESS: Expression(cursor.start, cursor.end, "code", speller.spell(number, PLAIN)),
        Sense.MEASURE: first,
    }
    is_address = not has_unit and (found[1] in ("кв", "стр") or cursor.is_house() or cursor.word_before().capital)
    cues = [f"{found[1]} {bool(has_unit)}", f"{found[1]} house {cursor.is_house()} {cursor.word_before().capital}"]
    return Proposal(senses, Sense.ADDRESS if is_address else Sense.MEASURE, cues)


def unit_or_adjective(cursor: Cursor, first: Expression, found: Found) -> Proposal | None:
    """ "9% уксуса" is so much of the vinegar, or its strength."""
    phrase, topic = phrase_of(first), "solution" if found[1] == "%" else "container"
    if not phrase or first.start != cursor.start or first.end != found.end(1):
        return None
    following = word(found[2])
    has_adjective = bool(following.adjectives and found[3] and not following.nouns)
    noun = word(found[3]) if has_adjective else following
    is_listed = topic in topics_of(noun.text)
    is_genitive = any(cell.case == GEN for cell in noun.nouns)
    if not is_listed and (is_genitive or found[1] != "%" or cursor.word_before().pos != "PREP"):
        return None
    agreeing = (
        fit("many", False, False, (following.adjectives,) * has_adjective, noun.nouns).labels if noun.nouns else ()
    )
    if not (labels := ORDINALS.intersection(agreeing)):
        return None
    speak = partial(speller.adjective, suffixes.unit_adjective(phrase.numbers[0], found[1]))
    adjective = Expression(first.start, first.end, "compound", speak, labels, phrase.numbers[0], shape="adjective")
    senses = {Sense.AMOUNT: as_cardinal(cursor, first.start, phrase), Sense.ADJECTIVE: adjective}
    before = cursor.word_before()
    after_amount = cursor.previous is not None and cursor.start - cursor.floor < 12
    is_adjective = is_listed and (not is_genitive or after_amount or "share" in topics_of(before.text))
    cues = [f"{topic} {is_listed} genitive {is_genitive}", f"noun {noun.lemma}", f"amount {after_amount} {is_genitive}"]
    cues += [f"{noun.tag} after {before.text if before.pos == 'PREP' else before.pos} {is_listed}"]
    return Proposal(senses, Sense.ADJECTIVE if is_adjective else Sense.AMOUNT, cues)
