"""From what a source says of its numbers to labelled sentences."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import product
from typing import Any, NamedTuple

from crfkit import Sentence
from crfkit_ru.language.text import fold
from crfkit_ru.numerals.chain import as_sentence
from crfkit_ru.numerals.context.resolve import Context, contexts
from crfkit_ru.numerals.grammar.forms import CARDINAL, FIXED, FORM_OF, LABELS, NOM, ORDINAL, PLAIN, select
from crfkit_ru.numerals.passage import Expression, Passage
from crfkit_ru.numerals.scoring import Check

Labels = frozenset[str]
_NOMINATIVES = select(CARDINAL, [NOM]) | select(ORDINAL, [NOM])
_MOST_JOINED = 3  # expressions in one gold span whose forms are tried in every combination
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
    for label in sorted(expression.labels):
        spoken.setdefault(expression.say(label), []).append(label)
    found: dict[str, Labels] = {}
    for words, labels in spoken.items():
        key = comparable(words)
        found[key] = found.get(key, frozenset()).union(labels)
    return found


def sounding_like(expression: Expression, labels: Iterable[str]) -> Labels:
    spoken = {expression.say(label) for label in labels}
    return frozenset(label for label in expression.labels if expression.say(label) in spoken)


def narrowed(context: Context, labels: Labels) -> Labels:
    """Of forms that sound alike, those that grammar allows: пяти before метрах can only be prepositional."""
    if context.role == "day":
        return frozenset(label for label in labels if "|Neut|" in label) or labels
    if context.role == "label" and LABELS[PLAIN] in labels:
        return frozenset([LABELS[PLAIN]]) | labels & select(ORDINAL) - context.fit.labels
    if context.role not in ("ruler", "bare year", "label", "hour"):
        labels = labels & context.fit.labels or labels
    if context.governor.pos == "PREP":
        labels = labels - _NOMINATIVES or labels
    if context.role in ("year", "bare year"):
        labels = frozenset(label for label in labels if "|Neut|" not in label and not FORM_OF[label].animate) or labels
    return labels


def labelled(passage: Passage, known: Sequence[Labels | None], checks: Sequence[Check], **details: Any) -> Sentence:
    """`known` has the right labels of each expression, as far as the source tells."""
    found = details.pop("found", None) or contexts(passage)
    labels = [
        FIXED if context.expression.labels == FIXED else narrowed(context, own) if own else None
        for context, own in zip(found, known, strict=True)
    ]
    meta = {"checks": checks, **details.pop("meta", {})}
    if not found:  # a token has to carry the checks, all of which fail
        sentence = as_sentence(passage, meta=meta | {"contexts": [None]}, **details)
        return replace(sentence, tokens=[passage.text], labels=[FIXED], offsets=[(0, len(passage.text))])
    return as_sentence(passage, found, labels, meta=meta, **details)


def from_readings(passage: Passage, spans: Sequence[Said], **details: Any) -> Sentence:
    """A reading gives the set of forms that produce it. Gold spans need not start and end where expressions do."""
    offsets, checks = passage.offsets(), []
    known: list[Labels | None] = [None] * len(offsets)
    for span in spans:
        inside = [index for index, (start, end) in enumerate(offsets) if start < span.end and span.start < end]
        right = dict(zip(inside, _matching(passage, inside, span, spans), strict=True)) if inside else {}
        for index, labels in right.items():
            known[index] = labels or known[index]
        checks.append(Check(passage.expressions[inside[0]].kind if inside else "missed", tuple(right.items())))
    return labelled(passage, known, checks, **details)


def _matching(passage: Passage, inside: list[int], span: Said, spans: Sequence[Said]) -> list[Labels]:
    """For each expression in the span, the labels with which the span's reading comes out."""
    offsets = passage.offsets()
    places = [offsets[index] for index in inside]
    start, end = min(span.start, places[0][0]), max(span.end, places[-1][1])
    wanted = _gold_texts(
        passage.text, start, end, [other for other in spans if start < other.end and other.start < end]
    )
    choices = [sayings(passage.expressions[index]) for index in inside]
    if len(inside) > _MOST_JOINED:
        return [_contained(own, wanted) for own in choices]
    gaps = [
        passage.text[a:b] for a, b in zip([start, *(e for _, e in places)], [*(s for s, _ in places), end], strict=True)
    ]
    right: list[Labels] = [frozenset()] * len(inside)
    for readings in product(*choices):
        if comparable(" ".join(f"{gap} {words}" for gap, words in zip(gaps, [*readings, ""], strict=True))) in wanted:
            right = [labels | own[words] for labels, own, words in zip(right, choices, readings, strict=True)]
    if all(right) or (start, end) == (span.start, span.end):
        return right
    # The expression took in a unit that the gold leaves as it was written.
    return [
        frozenset().union(*(labels for words, labels in own.items() if _holds(words, span.readings))) for own in choices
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
