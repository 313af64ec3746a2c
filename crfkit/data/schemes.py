"""Span schemes: how labels such as B-PER and I-PER spell runs of tokens."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from crfkit.errors import unknown

OUTSIDE = "O"


class Prefixes(NamedTuple):
    first: str
    inner: str
    last: str
    single: str


# IOB1 is BIO that writes B only between touching spans of one type. It is read and written, never trained in.
SCHEMES = {
    "BIO": Prefixes("B", "I", "I", "B"),
    "BIOES": Prefixes("B", "I", "E", "S"),
    "BMES": Prefixes("B", "M", "E", "S"),
    "BILOU": Prefixes("B", "I", "L", "U"),
    "IOB1": Prefixes("I", "I", "I", "I"),
}
OPENING = frozenset("BSU")
CONTINUING = frozenset("IMEL")
CLOSING = frozenset("ELSU")

_PREFIXED = re.compile(r"(?P<prefix>[BIMESLUbimeslu])[-_](?P<type>\S.*)")
_SUFFIXED = re.compile(r"(?P<type>\S+)[-_](?P<prefix>[BIMESLU])")


class Chunk(NamedTuple):
    """A span in token positions; `end` is exclusive."""

    start: int
    end: int
    type: str


@lru_cache(maxsize=1 << 14)
def split_label(label: str) -> tuple[str, str]:
    """`B-PER` gives ("B", "PER"), and a bare `B`, as in word segmentation, ("B", "")."""
    prefix, _, span_type = label.partition("-")
    return prefix, span_type


def join_label(prefix: str, span_type: str) -> str:
    return f"{prefix}-{span_type}" if span_type else prefix


@lru_cache(maxsize=1 << 14)
def standard_spelling(label: str) -> str | None:
    """`B-PER` for `B_PER`, `PER-B`, `b-PER` and itself. None if the label is in no span scheme."""
    if label == OUTSIDE or label in OPENING or label in CONTINUING:
        return label
    match = _PREFIXED.fullmatch(label) or _SUFFIXED.fullmatch(label)
    return join_label(match["prefix"].upper(), match["type"]) if match else None


def standard_spellings(labels: Iterable[str]) -> dict[str, str]:
    """The standard spelling of each label that has another, if the labels as a whole are span labels."""
    names = set(labels)
    standard = {name: spelled for name in names if (spelled := standard_spelling(name))}
    typed = [spelled for spelled in standard.values() if split_label(spelled)[1]]
    if typed and "o" in names and OUTSIDE not in names:
        standard["o"] = OUTSIDE
    # Plain tags such as N-S and V-M have neither O nor B among them.
    is_anchored = OUTSIDE in standard.values() or any(spelled.startswith("B-") for spelled in typed)
    if not is_anchored or 4 * len(standard) < 3 * len(names):
        return {}
    return {name: spelled for name, spelled in standard.items() if spelled != name}


def detect_scheme(labels: Iterable[str]) -> str | None:
    """The scheme that these labels belong to, or None for plain tags such as parts of speech."""
    parts = {split_label(label) for label in set(labels) - {OUTSIDE}}
    used = {prefix for prefix, _ in parts}
    typed = any(span_type for _, span_type in parts)
    # A bare letter is a prefix only beside B and one that continues it: S and I alone are likelier plain tags.
    if not typed and not ("B" in used and used & CONTINUING):
        return None
    mixed = "BIOES" if "B" in used and used <= OPENING | CONTINUING else None  # files of several schemes
    return next((name for name, prefixes in SCHEMES.items() if used <= set(prefixes)), mixed)


def find_chunks(labels: Sequence[str]) -> list[Chunk]:
    """Read labels of any scheme. As in conlleval, a span that lacks its first or last label still counts."""
    chunks = []
    start = 0
    open_type = None
    for position, label in enumerate(labels):
        prefix, span_type = split_label(label)
        if open_type is not None and (prefix not in CONTINUING or span_type != open_type):
            chunks.append(Chunk(start, position, open_type))
            open_type = None
        if open_type is None and label != OUTSIDE:
            start, open_type = position, span_type
        if prefix in CLOSING:
            chunks.append(Chunk(start, position + 1, span_type))
            open_type = None
    if open_type is not None:
        chunks.append(Chunk(start, len(labels), open_type))
    return chunks


def spell_chunks(chunks: Iterable[Chunk], length: int, scheme: str) -> list[str]:
    """The labels of `length` tokens that hold these chunks, which are in order and do not overlap."""
    if scheme not in SCHEMES:
        raise unknown("scheme", scheme, SCHEMES)
    prefixes = SCHEMES[scheme]
    labels = [OUTSIDE] * length
    for start, end, span_type in chunks:
        size = end - start
        spelled = [prefixes.single] if size == 1 else [prefixes.first, *[prefixes.inner] * (size - 2), prefixes.last]
        before = labels[start - 1] if start else OUTSIDE
        if scheme == "IOB1" and before != OUTSIDE and split_label(before)[1] == span_type:
            spelled[0] = "B"
        labels[start:end] = [join_label(prefix, span_type) for prefix in spelled]
    return labels


def convert_labels(labels: Sequence[str], scheme: str) -> list[str]:
    """The same spans, well formed, in the given scheme."""
    return spell_chunks(find_chunks(labels), len(labels), scheme)


def may_follow(before: str, after: str, scheme: str) -> bool:
    """Whether `after` can come right after `before`. A sentence's edges behave as O."""
    prefix_before, type_before = split_label(before)
    prefix_after, type_after = split_label(after)
    inside = before != OUTSIDE and prefix_before not in CLOSING
    if prefix_after in CONTINUING:
        return inside and type_before == type_after
    return not inside or scheme == "BIO"
