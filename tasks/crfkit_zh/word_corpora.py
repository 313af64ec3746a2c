"""Corpora whose tokens are words, cut into the characters that the task labels."""

from collections.abc import Sequence
from dataclasses import replace

from crfkit import Sentence
from crfkit_zh.text import is_word, split_text

Label = str | frozenset[str] | None


def cut_into_characters(sentences: Sequence[Sentence]) -> list[Sentence]:
    """If any token is a Chinese word, cut every token, Latin words and numbers too, as raw text would be cut."""
    if not any(is_word(token) for sentence in sentences for token in sentence.tokens):
        return list(sentences)
    labels = {label for sentence in sentences for label in sentence.labels or () if isinstance(label, str)}
    inner = "M" if any(label.startswith("M-") for label in labels) else "I"
    return [_cut(sentence, inner) for sentence in sentences]


def _cut(sentence: Sentence, inner: str) -> Sentence:
    words = [_character_offsets(token) for token in sentence.tokens]
    if all(len(word) == 1 for word in words):
        return sentence
    text, starts = _text_and_starts(sentence)
    offsets = [(start + first, start + end) for start, word in zip(starts, words, strict=True) for first, end in word]
    labels = sentence.labels and [
        _character_label(label, inner, first=position == 0, last=position == len(word) - 1)
        for label, word in zip(sentence.labels, words, strict=True)
        for position in range(len(word))
    ]
    tokens = [text[start:end] for start, end in offsets]
    spans = sentence.spans if text == sentence.text else None
    # The other columns and the file's rows describe words, so they are left behind.
    return replace(
        sentence, tokens=tokens, labels=labels, text=text, offsets=offsets, spans=spans, columns={}, record=None
    )


def _character_offsets(token: str) -> list[tuple[int, int]]:
    return [offset for part in split_text(token) for offset in part.offsets or ()] or [(0, len(token))]


def _text_and_starts(sentence: Sentence) -> tuple[str, list[int]]:
    """The sentence's text if its tokens stand in it. Otherwise the tokens joined, with spaces between Latin words."""
    if sentence.text is not None and sentence.offsets is not None:
        starts = [start for start, _ in sentence.offsets]
        if all(map(sentence.text.startswith, sentence.tokens, starts)):
            return sentence.text, starts
    text, starts = "", []
    for token in sentence.tokens:
        seam = text[-1:] + token[:1]
        if len(seam) == 2 and seam.isascii() and seam.isalnum():
            text += " "
        starts.append(len(text))
        text += token
    return text, starts


def _character_label(label: Label, inner: str, *, first: bool, last: bool) -> Label:
    """The label of one character of a word. `inner` is the corpus's prefix for the middle of a span."""
    if isinstance(label, str):
        return _with_prefix(label, inner, first, last)
    return label and frozenset(_with_prefix(name, inner, first, last) for name in label)


def _with_prefix(label: str, inner: str, first: bool, last: bool) -> str:
    prefix, dash, span_type = label.partition("-")
    if not dash or prefix not in ("B", "E", "L", "S", "U") or (first and last):
        return label
    if first and prefix in "BSU":
        return f"B-{span_type}"
    if last and prefix != "B":
        return f"{'E' if prefix in 'ES' else 'L'}-{span_type}"
    return f"{inner}-{span_type}"
