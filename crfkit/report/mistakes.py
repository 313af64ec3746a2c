"""Where predictions and gold part."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from crfkit.data.schemes import Chunk, find_chunks
from crfkit.data.sentence import Sentence, exact_labels
from crfkit.data.tagged import Tagged
from crfkit.formats.cells import spell_annotation

NO_SPAN, OTHER_BOUNDS = "(no span)", "(other bounds)"


class Mistake(NamedTuple):
    confidence: float
    kind: str
    gold: Sequence[Chunk]
    predicted: Sequence[Chunk]
    sentence: Tagged


class Comparison:
    """Counts of (gold, predicted) labels or span types, and each mistake."""

    def __init__(self, gold: Sequence[Sentence], predicted: Sequence[Tagged], has_spans: bool) -> None:
        self.pairs = Counter[tuple[str, str]]()
        self.mistakes: list[Mistake] = []
        for truth, guess in zip(gold, predicted, strict=True):
            self.mistakes += self._of_spans(truth, guess) if has_spans else self._of_tags(truth, guess)

    def _of_tags(self, truth: Sentence, guess: Tagged) -> Iterator[Mistake]:
        for position, (known, label) in enumerate(zip(truth.labels or (), guess.labels, strict=False)):
            if known is None:
                continue
            right = label == known or (isinstance(known, frozenset) and label in known)
            wanted, given = (label, label) if right else _differences(spell_annotation(known), label)
            self.pairs[wanted, given] += 1
            if not right:
                sides = [Chunk(position, position + 1, wanted)], [Chunk(position, position + 1, given)]
                yield Mistake(_confidence(guess, sides[1][0]), "wrong label", *sides, guess)

    def _of_spans(self, truth: Sentence, guess: Tagged) -> Iterator[Mistake]:
        if not (labels := exact_labels(truth)):
            return
        chunks = find_chunks(guess.labels)
        sure = {chunk: span.confidence for chunk, span in zip(chunks, guess.spans or (), strict=False)}
        for expected, found in _overlapping(find_chunks(labels), chunks):
            kind = self._count(expected, found)
            if kind:
                sureness = max(sure.get(chunk) or _confidence(guess, chunk) for chunk in found or expected)
                yield Mistake(sureness, kind, expected, found, guess)

    def _count(self, expected: list[Chunk], found: list[Chunk]) -> str | None:
        """Count a group of overlapping spans, and name what is wrong with it."""
        if not expected or not found:
            self.pairs[(NO_SPAN, found[0].type) if found else (expected[0].type, NO_SPAN)] += 1
            return "not in the gold" if found else "missed"
        if expected[0][:2] == found[0][:2]:
            self.pairs[expected[0].type, found[0].type] += 1
            return None if expected == found else "wrong type"
        self.pairs.update((chunk.type, OTHER_BOUNDS) for chunk in expected)
        self.pairs.update((OTHER_BOUNDS, chunk.type) for chunk in found)
        return "wrong bounds"


def _differences(expected: str, found: str) -> tuple[str, str]:
    """Of two full tags, the parts of speech or, if those agree, that with the features that differ."""
    (head, *parts), (other_head, *other_parts) = expected.split("|"), found.split("|")
    if not all("=" in part for part in (*parts, *other_parts)) or (head == other_head and {*parts} == {*other_parts}):
        return expected, found
    if head != other_head:
        return head, other_head

    def spelled(own: list[str], others: list[str]) -> str:
        return f"{head} {' '.join(part for part in own if part not in others) or '(no such feature)'}"

    return spelled(parts, other_parts), spelled(other_parts, parts)


def _overlapping(expected: list[Chunk], found: list[Chunk]) -> Iterator[tuple[list[Chunk], list[Chunk]]]:
    """The spans of both sides, in groups that overlap."""
    group: tuple[list[Chunk], list[Chunk]] = [], []
    reach = 0
    for chunk, side in sorted([*((own, 0) for own in expected), *((own, 1) for own in found)]):
        if chunk.start >= reach and any(group):
            yield group
            group = [], []
        group[side].append(chunk)
        reach = max(reach, chunk.end)
    if any(group):
        yield group


def _confidence(guess: Tagged, chunk: Chunk) -> float:
    return min(guess.confidences[chunk.start : chunk.end], default=0.0)
