"""A model's character spans as spaCy's spans and entities."""

from collections.abc import Iterable

from spacy import tokens
from spacy.tokens import Doc
from spacy.util import filter_spans

from crfkit.data.sentence import Span

UNTYPED = "SPAN"  # spaCy needs a label, and the spans of a word segmenter have none

tokens.Span.set_extension("crfkit_confidence", default=None, force=True)


def _aligned(doc: Doc, spans: Iterable[Span]) -> list[tuple[tokens.Span, float | None]]:
    """Each span, widened to whole tokens, with its confidence."""
    widened = [
        (doc.char_span(span.start, span.end, span.label or UNTYPED, alignment_mode="expand"), span) for span in spans
    ]
    return [(aligned, span.confidence) for aligned, span in widened if aligned]


def set_span_group(doc: Doc, key: str, spans: Iterable[Span]) -> None:
    found = _aligned(doc, spans)
    doc.spans[key] = [span for span, _ in found]
    for span, confidence in found:
        span._.crfkit_confidence = confidence


def set_entities(doc: Doc, spans: Iterable[Span], overwrite: bool) -> None:
    """Add to the entities that the document has. Of two that overlap, the new one stays only with `overwrite`."""
    found = _aligned(doc, spans)
    new = filter_spans(span for span, _ in found)
    old = list(doc.ents)
    if overwrite:
        old = _clear_of(new, old)
    else:
        new = _clear_of(old, new)
    doc.set_ents([*old, *new])
    kept = set(new)
    for span, confidence in found:
        if span in kept:
            span._.crfkit_confidence = confidence


def _clear_of(others: list[tokens.Span], spans: list[tokens.Span]) -> list[tokens.Span]:
    """The spans that overlap none of the others."""
    taken = {position for span in others for position in range(span.start, span.end)}
    return [span for span in spans if taken.isdisjoint(range(span.start, span.end))]
