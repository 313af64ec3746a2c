"""Gives each span of the tagger the grammar's reading of its type."""

from collections.abc import Sequence
from typing import NamedTuple

from crfkit import Tagged
from crfkit_ru.time.grammar import Kind, Phrases, best_cover, phrases, terminals
from crfkit_ru.time.grammar.meanings import Meaning, Moment

# After через неделю, these name the event from which the week is counted, so it is not counted from now.
_EVENT_OPENERS = ("после ", "с момента", "со дня", "с даты", "от начала", "с начала")


class Expression(NamedTuple):
    start: int  # in tokens
    end: int
    kind: str
    meaning: Meaning | None  # None if the grammar cannot read the span
    confidence: float


def expressions_of(sentence: Tagged) -> list[Expression]:
    """For a sentence of folded tokens."""
    if not sentence.spans:
        return []
    found = phrases(sentence.tokens)
    offsets = sentence.offsets
    firsts = {start: index for index, (start, _) in enumerate(offsets)}
    ends = {end: index for index, (_, end) in enumerate(offsets, 1)}
    expressions: list[Expression] = []
    for span in sentence.spans:
        for start, end in _fitted(firsts[span.start], ends[span.end], sentence.tokens, found):
            while expressions and expressions[-1].start >= start:  # a part of this phrase
                expressions.pop()
            if not expressions or expressions[-1].end <= start:
                kind, meaning = _reading(start, end, span.label, sentence.tokens, found)
                expressions.append(Expression(start, end, kind, meaning, span.confidence or 0.0))
    return expressions


def _fitted(start: int, end: int, tokens: Sequence[str], found: Phrases) -> list[tuple[int, int]]:
    """The phrases that a span stands for. If it holds a word that no phrase accounts for, it stays as it is."""
    if (start, end + 1) in found and any(symbol == "of_daypart" for symbol, _, _ in terminals(tokens[end])):
        return [(start, end + 1)]  # without вечера, the hour would be wrong
    if (start, end) in found:
        return [(start, end)]
    cover = best_cover({(first, last): found[first, last] for first, last in found if first < end and start < last})
    covered = {at for first, last in cover for at in range(first, last)}
    is_whole = cover and all(at in covered or _is_small(tokens[at]) for at in range(start, end))
    return cover if is_whole else [(start, end)]


def _is_small(token: str) -> bool:
    """Punctuation, or a preposition or a conjunction that the grammar knows."""
    symbols = terminals(token)
    return not token[0].isalnum() or (len(token) < 4 and bool(symbols) and symbols[0][1] is None)


def _starts_a_clock(at: int, found: Phrases) -> bool:
    return any(start == at and found[start, end][0].kind == Kind.TIME for start, end in found)


def _reading(start: int, end: int, kind: str, tokens: Sequence[str], found: Phrases) -> tuple[str, Meaning | None]:
    readings = found.get((start, end))
    if not readings:
        return kind, None
    is_offset = isinstance(readings[0].meaning, Moment) and readings[0].meaning.offset
    if is_offset and " ".join(tokens[end : end + 2]).lower().startswith(_EVENT_OPENERS):
        kind = Kind.DURATION
    if kind == Kind.TIME and tokens[start].lower() == "на" and _starts_a_clock(end, found):
        kind = Kind.DURATION  # на 2 часа в 18:00 cannot name two times
    reading = next((reading for reading in readings if reading.kind == kind), readings[0])
    return reading.kind, reading.meaning
