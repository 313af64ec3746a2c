"""Between text with character spans and sentences of labelled tokens."""

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import NamedTuple

from crfkit.data.record import NO_RECORD, Flaw, Record
from crfkit.data.schemes import (
    CONTINUING,
    OUTSIDE,
    Chunk,
    detect_scheme,
    find_chunks,
    spell_chunks,
    split_label,
    standard_spelling,
)
from crfkit.data.sentence import Annotation, Sentence, Span, label_names, text_and_offsets
from crfkit.formats.source import Source

Offsets = Sequence[tuple[int, int]]

UNTYPED = "SPAN"  # the type of spans in a file that gives none

# What can be wrong with a span, and what is then done.
NESTED = "inside or across another (left out)"
DISCONTINUOUS = "discontinuous (left out)"
SHARED_TOKEN = "sharing a token with another (left out)"
NO_TOKEN = "without a token (left out)"
NO_TYPE = "without a type (left out)"
OFF_BOUNDARY = "off token boundaries (widened to whole tokens)"


def flaw_of(kind: str, span: Span) -> Flaw:
    return Flaw(kind, span.start, span.end, span.label, span.text)


class Text(NamedTuple):
    """A text that is not yet cut into tokens."""

    text: str
    origin: str = ""
    spans: Sequence[Span] = ()
    record: Record = NO_RECORD
    weight: float = 1.0
    partial: bool = False  # whether what lies outside the spans is unknown, and not O


def typed_text(text: Text, spans: Iterable[Span], source: Source, has_types: bool = True) -> Text:
    """The text with those spans that the user wants. `has_types` says whether any span of the file has a type."""
    kept, flaws = [], list(text.record.flaws)
    for span in spans:
        if not span.label and has_types:
            flaws.append(flaw_of(NO_TYPE, span))
        elif source.span_types is None or (span.label or UNTYPED) in source.span_types:
            kept.append(span if span.label else replace(span, label=UNTYPED))
    return text._replace(spans=kept, record=replace(text.record, flaws=flaws) if flaws else text.record)


def are_token_labels(types: Collection[str]) -> bool:
    """Whether the types of a file's spans are as B-PER and I-PER, so that a span may be a part of a name."""
    prefixes = {split_label(name)[0] for name in types if split_label(name)[1]}
    return bool(prefixes & {"B", "I"}) and all(standard_spelling(name) == name for name in types)


def join_token_spans(spans: Iterable[Span], text: str) -> list[Span]:
    """Spans typed B-PER and I-PER as one of the type PER, if only blanks part them."""
    joined: list[Span] = []
    for span in sorted(spans, key=lambda span: span.start):
        prefix, span_type = split_label(span.label)
        start = span.start
        last = joined[-1] if joined else None
        if last and prefix in CONTINUING and last.label == span_type and not text[last.end : start].strip():
            start = joined.pop().start
        if span.label != OUTSIDE:
            joined.append(Span(start, span.end, span_type, text[start : span.end]))
    return joined


def label_text(text: Text, sentences: Sequence[Sentence], whole: bool = False) -> Iterator[Sentence]:
    """The text's sentences with BIO labels. Those that a span runs across are joined, and with `whole`, all."""
    sentences = [sentence for sentence in sentences if sentence.tokens]
    if whole and sentences:
        sentences = [_joined(sentences)]
    offsets = [pair for sentence in sentences for pair in sentence.offsets or ()]
    placed, flaws = place_spans(text.spans, offsets, text.text)
    labels: list[Annotation] = [*spell_chunks(placed, len(offsets), "BIO")]
    cuts = [0, *accumulate(map(len, sentences))]
    kept = [index for index, cut in enumerate(cuts) if cut == len(labels) or not str(labels[cut]).startswith("I-")]
    if text.partial:
        labels = [None if label == OUTSIDE else label for label in labels]
    starts = [offsets[cuts[index]][0] for index in kept[1:-1]]
    spans_by_sentence: list[list[Span]] = [[] for _ in kept]
    flaws_by_sentence: list[list[Flaw]] = [[] for _ in kept]
    for chunk, span in placed.items():
        spans_by_sentence[bisect_right(starts, offsets[chunk.start][0])].append(span)
    for flaw in (*text.record.flaws, *flaws):
        flaws_by_sentence[bisect_right(starts, flaw.start)].append(flaw)
    for index, (first, end) in enumerate(pairwise(kept)):
        sentence = _joined(sentences[first:end])
        record = text.record if sentence.record is None else sentence.record
        if record.flaws or flaws_by_sentence[index]:
            record = replace(record, flaws=flaws_by_sentence[index])
        yield replace(
            sentence,
            labels=labels[cuts[first] : cuts[end]],
            spans=spans_by_sentence[index],
            weight=text.weight,
            origin=text.origin or sentence.origin,
            record=record,
        )


def _joined(sentences: Sequence[Sentence]) -> Sentence:
    if len(sentences) == 1:
        return sentences[0]
    return replace(
        sentences[0],
        tokens=[token for sentence in sentences for token in sentence.tokens],
        labels=None,
        offsets=[pair for sentence in sentences for pair in sentence.offsets or ()],
        columns={name: [cell for part in sentences for cell in part.columns[name]] for name in sentences[0].columns},
    )


def place_spans(spans: Iterable[Span], offsets: Offsets, text: str) -> tuple[dict[Chunk, Span], list[Flaw]]:
    """The tokens of each outermost span, in order. Of spans that cross, the first is kept."""
    starts = [start for start, _ in offsets]
    ends = [end for _, end in offsets]
    placed: dict[Chunk, Span] = {}
    flaws = []
    taken = 0  # the tokens up to here are in a span
    reach = 0  # and so are the characters up to here
    for span in sorted((_trimmed(span, text) for span in spans), key=lambda span: (span.start, -span.end)):
        first, end = bisect_right(ends, span.start), bisect_left(starts, span.end)
        if first >= end or span.start == span.end:
            flaws.append(flaw_of(NO_TOKEN, span))
        elif first < taken:
            flaws.append(flaw_of(NESTED if span.start < reach else SHARED_TOKEN, span))
        else:
            placed[Chunk(first, end, span.label)] = span
            taken = end
            reach = span.end
            if (starts[first], ends[end - 1]) != (span.start, span.end):
                flaws.append(flaw_of(OFF_BOUNDARY, span))
    return placed, flaws


def _trimmed(span: Span, text: str) -> Span:
    """A selection made with the mouse often takes in a space."""
    covered = text[span.start : span.end]
    if type(span) is Span and span.text == covered == covered.strip():
        return span
    start = span.end - len(covered.lstrip())
    return Span(start, start + len(covered.strip()), span.label, covered.strip())


def align(tokens: Iterable[str], text: str) -> list[tuple[int, int]] | None:
    """Each token's characters, or None unless the tokens spell the text, spaces apart."""
    offsets, position = [], 0
    for token in tokens:
        while not text.startswith(token, position):
            if not text[position : position + 1].isspace():
                return None
            position += 1
        offsets.append((position, position := position + len(token)))
    return None if text[position:].strip() else offsets


def span_types(labels: Iterable[str]) -> list[str]:
    return sorted({split_label(label)[1] for label in labels if label != OUTSIDE})


def has_span_labels(sentences: Iterable[Sentence]) -> bool:
    names = label_names(sentences)
    return names == {OUTSIDE} or detect_scheme(names) is not None


def with_spans(sentence: Sentence, separator: str = " ") -> Sentence:
    """A sentence of span labels, with text and character spans. Tokens left open are in no span."""
    if sentence.spans is not None:
        return sentence
    text, offsets = text_and_offsets(sentence, separator)
    chunks = find_chunks([label if isinstance(label, str) else OUTSIDE for label in sentence.labels or ()])
    bounds = [(offsets[first][0], offsets[end - 1][1], label) for first, end, label in chunks]
    spans = [Span(start, end, label, text[start:end]) for start, end, label in bounds]
    return replace(sentence, text=text, offsets=offsets, spans=spans)


def cropped(sentence: Sentence) -> Sentence:
    """The sentence with only its own stretch of the text that it was cut from."""
    if sentence.text is None or not sentence.offsets:
        return sentence
    shift, end = sentence.offsets[0][0], sentence.offsets[-1][1]
    if (shift, end) == (0, len(sentence.text)):
        return sentence
    spans = sentence.spans and [
        replace(span, start=span.start - shift, end=span.end - shift) for span in sentence.spans
    ]
    offsets = [(start - shift, stop - shift) for start, stop in sentence.offsets]
    return replace(sentence, text=sentence.text[shift:end], offsets=offsets, spans=spans)
