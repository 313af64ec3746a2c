"""A sentence as a run of labelled and unlabelled stretches, for any view of it."""

import re
import zlib
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from crfkit.data.sentence import Annotation, Sentence, text_and_offsets


class Piece(NamedTuple):
    text: str
    label: str | None = None
    confidence: float | None = None


def pieces(sentence: Sentence) -> Iterator[Piece]:
    """Its spans or, if the labels are plain tags, its tokens, with the text between them."""
    text, offsets = text_and_offsets(sentence)
    if sentence.spans is not None:
        marks = [
            (span.start, span.end, Piece(text[span.start : span.end], span.label, span.confidence))
            for span in sentence.spans
        ]
    else:
        confidences = getattr(sentence, "confidences", None) or [None] * len(sentence)
        tagged = map(Piece, sentence.tokens, map(_shown, sentence.labels or ()), confidences)
        marks = [(start, end, piece) for (start, end), piece in zip(offsets, tagged, strict=False)]
    position = 0
    for start, end, piece in marks:
        if start > position:
            yield Piece(text[position:start])
        yield piece
        position = end
    if position < len(text):
        yield Piece(text[position:])


def _shown(label: Annotation) -> str:
    return label if isinstance(label, str) else " or ".join(sorted(label or ["?"]))


def colour_number(label: str, known: Sequence[str] = ()) -> int:
    """A number that is the same in every run. Known labels all differ, and a full tag goes by its first part."""
    if label in known:
        return known.index(label)
    return zlib.crc32(re.split(r"[|\s-]", label)[0].encode(errors="replace"))
