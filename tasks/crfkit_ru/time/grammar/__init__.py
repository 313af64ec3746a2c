"""A compositional grammar of Russian time expressions. It lists the readings; the tagger chooses among them.

Its phrases are features of ru_time and ru_time_typed, so after a change to the rules, score both models again.
"""

import re
from collections.abc import Mapping, Sequence
from enum import StrEnum
from functools import lru_cache
from operator import attrgetter
from typing import NamedTuple

from crfkit_ru.time.grammar import clocks, coordination, dates, durations, intervals, moments, numbers, sets
from crfkit_ru.time.grammar.chart import GRAMMAR, Word
from crfkit_ru.time.grammar.lexicon import CACHED_TOKENS, spelling, terminals
from crfkit_ru.time.grammar.meanings import Duration, Interval, Meaning, Moment

__all__ = ["Kind", "Phrases", "Reading", "best_cover", "kind_of", "phrases", "terminals"]

RULE_MODULES = (numbers, durations, dates, clocks, moments, intervals, sets)  # importing them adds their rules
CACHED_WORDS = 3000
CACHED_RUNS = 5000
CACHED_SENTENCES = 2000
_JOINERS = frozenset({"и", "или", "либо", "с", "со", "С"})
_COUNTING = frozenset({"number", "amount", "clock", "half_to", "neuter_ordinal"})
_COUNTED = frozenset({"unit", "of_daypart"})
_LINKS = frozenset({",", "-", "/", "и", "или"})
_RUN = re.compile("(?<![as])(?:s[s,]{0,8}+)?a(?:[as,]*[as])?")  # of words that the grammar knows

GRAMMAR.compile()
_EXPRESSIONS = {
    name: cost for symbol in ("point", "interval", "set", "duration") for name, cost in GRAMMAR.included(symbol).items()
}


class Kind(StrEnum):
    """The span types of the tagger ru_time_typed."""

    DATE = "DATE"
    TIME = "TIME"
    DATE_INTERVAL = "DATE_INTERVAL"
    TIME_INTERVAL = "TIME_INTERVAL"
    DURATION = "DURATION"
    SET = "SET"


class Reading(NamedTuple):
    kind: Kind
    meaning: Meaning
    cost: int


Phrases = Mapping[tuple[int, int], Sequence[Reading]]  # by first token and end; the cheapest reading comes first


def kind_of(meaning: Meaning) -> Kind:
    if isinstance(meaning, Moment):
        return Kind.TIME if meaning.has_clock else Kind.DATE
    if isinstance(meaning, Interval):
        return Kind.TIME_INTERVAL if any(end and end.has_clock for end in meaning) else Kind.DATE_INTERVAL
    return Kind.DURATION if isinstance(meaning, Duration) else Kind.SET


def phrases(tokens: Sequence[str]) -> Phrases:
    """Every stretch of the folded tokens that can be a time expression, with its readings."""
    return _phrases(tuple(tokens))


@lru_cache(CACHED_SENTENCES)  # the finder, the candidates and the features each ask
def _phrases(tokens: tuple[str, ...]) -> Phrases:
    found = {}
    for run in _RUN.finditer("".join(map(_part, tokens))):
        start = run.start()
        for (first, end), readings in _parse(tokens[start : run.end()]).items():
            found[start + first, start + end] = readings
    return found


@lru_cache(CACHED_TOKENS)
def _part(token: str) -> str:
    """A letter for the token: `a` for one that can anchor a phrase, `s` for a small word, and `,` for a link."""
    symbols = terminals(token)
    if not symbols:
        return " "
    word = spelling(token)
    return "a" if symbols[0][1] is not None or len(word) > 3 or word == "нг" else "," if word in _LINKS else "s"


@lru_cache(CACHED_WORDS)
def _word(token: str) -> Word:
    return GRAMMAR.word(terminals(token))


@lru_cache(CACHED_RUNS)
def _parse(run: tuple[str, ...]) -> Phrases:
    found: dict[tuple[int, int], list[Reading]] = {}
    chart = GRAMMAR.parse(list(map(_word, run)))
    if not _JOINERS.isdisjoint(run):
        for start, end, moment in coordination.shared_readings(chart):
            found.setdefault((start, end), []).append(Reading(kind_of(moment), moment, -1))
    for start, cell in enumerate(chart):
        for symbol in filter(_EXPRESSIONS.__contains__, cell):
            for end, meaning, cost in cell[symbol]:
                reading = Reading(kind_of(meaning), meaning, cost + _EXPRESSIONS[symbol])
                found.setdefault((start, end), []).append(reading)
    # In на 2 часа в 18:00 and в семь вечера, с 8 до 9, the word after the number belongs to the number.
    for at in range(1, len(run)):
        if terminals(run[at - 1])[0][0] in _COUNTING and any(symbol in _COUNTED for symbol, _, _ in terminals(run[at])):
            found = {span: readings for span, readings in found.items() if span[0] != at}
    for readings in found.values():
        readings.sort(key=attrgetter("cost", "kind"))
    return found


def best_cover(found: Phrases) -> list[tuple[int, int]]:
    """Phrases that do not overlap, in order: the longest is taken first, and of two as long the cheaper."""
    if len(found) == 1:
        return list(found)
    taken: set[int] = set()
    cover = []
    for start, end in sorted(found, key=lambda span: (span[0] - span[1], found[span][0].cost, span[0])):
        if taken.isdisjoint(range(start, end)):
            taken.update(range(start, end))
            cover.append((start, end))
    return sorted(cover)
