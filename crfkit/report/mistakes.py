"""Where predictions differ from gold."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from crfkit.data.schemes import Chunk, find_chunks
from crfkit.data.sentence import Sentence, exact_labels
from crfkit.data.tagged import Tagged
from crfkit.formats.cells import spell_annotation

NO_SPAN = "(no span)"
OTHER_BOUNDS = "(other bounds)"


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
        compare = self._compare_spans if has_spans else self._compare_tags
        for sentence, tagged in zip(gold, predicted, strict=True):
            self.mistakes += compare(sentence, tagged)

    def _compare_tags(self, gold: Sentence, tagged: Tagged) -> Iterator[Mistake]:
        for position, (annotation, label) in enumerate(zip(gold.labels or (), tagged.labels, strict=False)):
            if annotation is None:
                continue
            right = label == annotation or (isinstance(annotation, frozenset) and label in annotation)
            expected, found = (label, label) if right else _differences(spell_annotation(annotation), label)
            self.pairs[expected, found] += 1
            if not right:
                token = Chunk(position, position + 1, found)
                yield Mistake(
                    _confidence(tagged, token), "wrong label", [token._replace(type=expected)], [token], tagged
                )

    def _compare_spans(self, gold: Sentence, tagged: Tagged) -> Iterator[Mistake]:
        if not (labels := exact_labels(gold)):
            return
        chunks = find_chunks(tagged.labels)
        confidences = {chunk: span.confidence for chunk, span in zip(chunks, tagged.spans or (), strict=False)}
        for expected, found in _overlapping(find_chunks(labels), chunks):
            kind = self._count(expected, found)
            if kind:
                confidence = max(confidences.get(chunk) or _confidence(tagged, chunk) for chunk in found or expected)
                yield Mistake(confidence, kind, expected, found, tagged)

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
    """What tells two full tags apart: their parts of speech or, if those agree, the features that differ."""
    expected_pos, *expected_features = expected.split("|")
    found_pos, *found_features = found.split("|")
    if not all("=" in feature for feature in (*expected_features, *found_features)):
        return expected, found
    if expected_pos != found_pos:
        return expected_pos, found_pos
    if set(expected_features) == set(found_features):
        return expected, found

    def only_in(features: list[str], others: list[str]) -> str:
        differing = " ".join(feature for feature in features if feature not in others)
        return f"{expected_pos} {differing or '(no such feature)'}"

    return only_in(expected_features, found_features), only_in(found_features, expected_features)


def _overlapping(expected: list[Chunk], found: list[Chunk]) -> Iterator[tuple[list[Chunk], list[Chunk]]]:
    """The spans of both sides, in groups that overlap."""
    group: tuple[list[Chunk], list[Chunk]] = [], []
    group_end = 0
    for chunk, side in sorted([*((chunk, 0) for chunk in expected), *((chunk, 1) for chunk in found)]):
        if chunk.start >= group_end and any(group):
            yield group
            group = [], []
        group[side].append(chunk)
        group_end = max(group_end, chunk.end)
    if any(group):
        yield group


def _confidence(tagged: Tagged, chunk: Chunk) -> float:
    return min(tagged.confidences[chunk.start : chunk.end], default=0.0)
