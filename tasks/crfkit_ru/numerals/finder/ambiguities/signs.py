"""A dash that may be a minus, and a superscript that may be an exponent."""

import re
from dataclasses import replace

from crfkit_ru.numerals.expression import Expression
from crfkit_ru.numerals.finder import superscripts
from crfkit_ru.numerals.finder.ambiguities.proposal import Proposal, as_cardinal, phrase_of
from crfkit_ru.numerals.finder.cursor import Cursor
from crfkit_ru.numerals.finder.numbers import MINUS
from crfkit_ru.numerals.grammar.senses import Sense

_DASH = re.compile(r"(?:^|(?<=\s))([-–—])( ?)$").search


def minus_or_dash(cursor: Cursor, first: Expression, found: re.Match[str]) -> Proposal | None:
    """ "Ночью – 18 °C" and "цена -500 руб."."""
    phrase, dash = phrase_of(first), _DASH(cursor.before())
    if not phrase or not dash or phrase.joints[0] not in ("", MINUS) or cursor.is_in_formula():
        return None
    start, is_spaced = cursor.start - len(dash[0]), bool(dash[2])
    before, following = cursor.word_before(start), cursor.word_after(first.end)
    is_degrees = first.unit.startswith("градус") or following.lemma == "градус"
    if (start == cursor.floor > 0) or before.pos == "PREP" or first.kind in ("year", "date") or phrase.tail.ordered:
        return None
    if is_degrees != is_spaced or (is_degrees and cursor.word_after(first.end + 9).text in ("мороза", "тепла")):
        return None
    if not phrase.tail.counted and not is_degrees and not following.nouns:
        return None
    unsigned = replace(phrase, joints=["", *phrase.joints[1:]])
    senses = {
        Sense.MINUS: as_cardinal(cursor, start, replace(phrase, joints=[MINUS, *phrase.joints[1:]])),
        Sense.DASH: as_cardinal(cursor, cursor.start, unsigned),
    }
    topics, is_large = cursor.topics(), phrase.numbers[0].value > 60
    is_minus = phrase.joints[0] == MINUS or (is_degrees and "cold" in topics and "warm" not in topics and not is_large)
    place = "line" if cursor.opens_line(start) else before.pos
    what = "degrees" if is_degrees else first.kind
    cues = [f"{what} {dash[0]!r}", f"{what} after {place}", f"{what} after {before.text}", f"{what} large {is_large}"]
    cues += [f"{what} topic {topic}" for topic in sorted(topics & {"cold", "warm", "change", "food", "money"})]
    return Proposal(senses, Sense.MINUS if is_minus else Sense.DASH, cues)


def exponent_or_footnote(cursor: Cursor, first: Expression, found: re.Match[str]) -> Proposal | None:
    """Straight after a number, as in 5² and "в 1812²"."""
    previous = cursor.previous
    if not previous or cursor.floor != cursor.start or cursor.is_in_formula() or previous.kind == "footnote":
        return None
    senses = {Sense.POWER: superscripts.exponent(cursor), Sense.FOOTNOTE: superscripts.footnote(cursor)}
    cues = [f"after {previous.kind} {previous.end - previous.start > 3}", f"is {found[0]}"]
    return Proposal(senses, Sense.FOOTNOTE if first.kind == "footnote" else Sense.POWER, cues)
