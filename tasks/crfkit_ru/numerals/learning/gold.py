"""From what a source says of its numbers to labelled sentences."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise, product
from typing import Any, NamedTuple

from crfkit_ru.language.text import fold
from crfkit_ru.numerals.chain import Chain, Check, runs
from crfkit_ru.numerals.context.abbreviations import abbreviation_contexts
from crfkit_ru.numerals.context.record import Context, Role
from crfkit_ru.numerals.context.resolve import contexts
from crfkit_ru.numerals.expansion.abbreviations import find_abbreviations
from crfkit_ru.numerals.expansion.expander import Taken
from crfkit_ru.numerals.expression import Expression
from crfkit_ru.numerals.finder import Finder
from crfkit_ru.numerals.grammar.forms import CARDINAL, FIXED, FORM_OF, LABELS, NOM, ORDINAL, PLAIN, select
from crfkit_ru.numerals.grammar.senses import SENSE_OF
from crfkit_ru.numerals.text.passage import Passage

Labels = frozenset[str]
Place = tuple[int, int]
_NOMINATIVES = select(CARDINAL, [NOM]) | select(ORDINAL, [NOM])
_MAX_JOINED = 3  # expressions in one gold span whose forms are tried in every combination
_SAME_WORDS = [
    (re.compile(r"\b(цел(?:ая|ую|ой|ых|ым|ыми)) и\b"), r"\1"),
    (re.compile(r"\b(?:целых пят[ьи] десятых|целым пяти десятым|целыми пятью десятыми)\b"), "с половиной"),
    (re.compile(r"^(?:одна|одной|одну) (?=тысяч)"), ""),
    (re.compile(r"\bнол(?=[яюе]м?\b)"), "нул"),
]


class Said(NamedTuple):
    """A stretch of text and the right ways to say it."""

    start: int
    end: int
    readings: Sequence[str]


def comparable(text: str) -> str:
    """Words between single spaces, in one spelling for readings that count as equal."""
    words = " ".join(re.findall(r"[^\W_]+", fold(text).lower()))
    for pattern, plain in _SAME_WORDS:
        words = pattern.sub(plain, words)
    return words


def sayings(expression: Expression) -> dict[str, Labels]:
    """The labels that give each reading."""
    spoken: dict[str, list[str]] = {}
    for label in sorted(expression.choices):
        spoken.setdefault(expression.say(label), []).append(label)
    found: dict[str, Labels] = {}
    for words, labels in spoken.items():
        key = comparable(words)
        found[key] = found.get(key, frozenset()).union(labels)
    return found


def sounding_like(expression: Expression, labels: Iterable[str]) -> Labels:
    spoken = {expression.say(label) for label in labels}
    return frozenset(label for label in expression.choices if expression.say(label) in spoken)


def narrowed(context: Context, labels: Labels) -> Labels:
    """Of forms that sound alike, those that grammar allows: пяти before метрах can only be prepositional."""
    if context.expression.ambiguity:
        return _as_senses(context, labels)
    if context.role is Role.DAY:
        return frozenset(label for label in labels if "|Neut|" in label) or labels
    if context.role is Role.LABEL and LABELS[PLAIN] in labels:
        return frozenset([LABELS[PLAIN]]) | labels & select(ORDINAL) - context.fit.labels
    if context.role not in (Role.RULER, Role.BARE_YEAR, Role.LABEL, Role.HOUR):
        labels = labels & context.fit.labels or labels
    if context.governor.pos == "PREP":
        labels = labels - _NOMINATIVES or labels
    if context.role in (Role.YEAR, Role.BARE_YEAR):
        labels = frozenset(label for label in labels if "|Neut|" not in label and not FORM_OF[label].animate) or labels
    return labels


def _as_senses(context: Context, labels: Labels) -> Labels:
    """A source that states only a form means the sense that is said in the same words, in the same case."""
    if labels.isdisjoint(SENSE_OF):
        cases = {FORM_OF[label].case for label in labels}
        alike = sounding_like(context.expression, labels)
        labels = frozenset(label for label in alike if SENSE_OF[label][1] in cases or labels == FIXED) or alike
    return labels


def located(passage: Passage, gold: Iterable[Place], finder: Finder) -> tuple[list[Context], list[Place]]:
    """The contexts and places of the numbers, then of the abbreviations if any gold lies outside the numbers."""
    found, places, numbers = contexts(passage), passage.offsets(), passage.expressions
    if finder.proposes_senses and any(not _overlapping(places, *place) for place in gold):
        abbreviations = list(find_abbreviations(passage.plain, Taken(passage.plain, numbers).is_free))
        found += abbreviation_contexts(passage.plain, abbreviations, numbers)
        places += [passage.place(*each.extent) for each in abbreviations]
    return found, places


def _overlapping(places: Sequence[Place], start: int, end: int) -> list[int]:
    return [index for index, (first, last) in enumerate(places) if first < end and start < last]


def labelled(
    passage: Passage, found: Sequence[Context], known: Sequence[Labels | None], checks: Sequence[Check], **details: Any
) -> Chain:
    """A whole line. `known` has the right labels of each expression, as far as the source tells."""
    text = passage.text
    if not found:  # a token has to carry the checks, all of which fail
        return Chain([text], [FIXED], text=text, offsets=[(0, len(text))], contexts=[None], checks=checks, **details)
    labels = [
        FIXED if context.expression.choices == FIXED else narrowed(context, right) or None if right else None
        for context, right in zip(found, known, strict=True)
    ]
    offsets = [passage.place(*context.expression.extent) for context in found]
    tokens = [text[start:end] for start, end in offsets]
    return Chain(tokens, labels, text=text, offsets=offsets, contexts=found, checks=checks, **details)


def cut(line: Chain, whole_lines: bool) -> Iterator[Chain]:
    """The chains of a line that have something to teach or to score. A check over several keeps them together."""
    found, checks = [context for context in line.contexts if context], line.checks or ()
    labels, offsets = line.labels or (), line.offsets or ()
    covered = [[position for position, _ in check.right_labels] or [0] for check in checks]
    joined = {position for positions in covered for position in range(min(positions) + 1, max(positions) + 1)}
    starts = [run.start for run in runs(found, whole_lines) if run.start not in joined] or [0]
    for start, end in pairwise([*starts, len(line)]):
        inside = [
            check._replace(right_labels=tuple((position - start, right) for position, right in check.right_labels))
            for check, positions in zip(checks, covered, strict=True)
            if start <= positions[0] < end
        ]
        if inside or any(label not in (None, FIXED) for label in labels[start:end]):
            part = slice(start, end)
            yield replace(
                line,
                tokens=line.tokens[part],
                labels=labels[part],
                offsets=offsets[part],
                contexts=line.contexts[part],
                checks=inside,
            )


def from_readings(passage: Passage, spans: Sequence[Said], finder: Finder, **details: Any) -> Chain:
    """A reading gives the set of labels that produce it. Gold spans need not start and end where expressions do."""
    found, places = located(passage, [span[:2] for span in spans], finder)
    known: list[Labels | None] = [None] * len(found)
    checks = []
    for span in spans:
        inside = sorted(_overlapping(places, span.start, span.end), key=places.__getitem__)
        expressions = [found[index].expression for index in inside]
        matching = (
            _matching(passage.text, expressions, [places[index] for index in inside], span, spans) if inside else []
        )
        for index, labels in zip(inside, matching, strict=True):
            known[index] = labels or known[index]
        checks.append(Check(expressions[0].kind if inside else "missed", tuple(zip(inside, matching, strict=True))))
    return labelled(passage, found, known, checks, **details)


def _matching(
    text: str, inside: list[Expression], places: list[Place], span: Said, spans: Sequence[Said]
) -> list[Labels]:
    """For each expression in the span, the labels with which the span's reading comes out."""
    start, end = min(span.start, places[0][0]), max(span.end, places[-1][1])
    wanted = _gold_texts(text, start, end, [other for other in spans if start < other.end and other.start < end])
    choices = [sayings(expression) for expression in inside]
    if len(inside) > _MAX_JOINED:
        return [_contained(said, wanted) for said in choices]
    gaps = [text[a:b] for a, b in zip([start, *(e for _, e in places)], [*(s for s, _ in places), end], strict=True)]
    right: list[Labels] = [frozenset()] * len(inside)
    for readings in product(*choices):
        if comparable(" ".join(f"{gap} {words}" for gap, words in zip(gaps, [*readings, ""], strict=True))) in wanted:
            right = [labels | said[words] for labels, said, words in zip(right, choices, readings, strict=True)]
    if all(right) or (start, end) == (span.start, span.end):
        return right
    # The expression took in a unit that the gold leaves as it was written.
    return [
        frozenset().union(*(labels for words, labels in said.items() if _holds(words, span.readings)))
        for said in choices
    ]


def _gold_texts(text: str, start: int, end: int, spans: Sequence[Said]) -> set[str]:
    texts, position = [""], start
    for span in spans:
        gap, position = text[position : span.start], span.end
        texts = [f"{so_far} {gap} {reading}" for so_far in texts[:64] for reading in span.readings]
    return {comparable(f"{so_far} {text[position:end]}") for so_far in texts}


def _holds(words: str, readings: Iterable[str]) -> bool:
    return any(f" {comparable(reading)} " in f" {words} " for reading in readings)


def _contained(choices: dict[str, Labels], texts: Iterable[str]) -> Labels:
    return frozenset().union(
        *(labels for words, labels in choices.items() if any(f" {words} " in f" {text} " for text in texts))
    )
