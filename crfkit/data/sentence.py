"""The data that every other module passes around."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from math import inf
from typing import Any, Self

from crfkit.data.record import Record
from crfkit.errors import CrfkitError
from crfkit.limits import MAX_SENTENCE_TOKENS

# What is known of one token's label: the label, a set that holds it, or nothing.
Annotation = str | frozenset[str] | None


@dataclass(frozen=True, slots=True)
class Span:
    """A labelled stretch of text. `start` and `end` count characters, and `end` is exclusive."""

    start: int
    end: int
    label: str
    text: str = ""
    confidence: float | None = None


@dataclass(frozen=True, slots=True)
class Sentence:
    """Tokens, with whatever is known about them."""

    tokens: Sequence[str]
    labels: Sequence[Annotation] | None = None
    _: KW_ONLY
    text: str | None = None  # what the tokens were cut from, as the user wrote it
    offsets: Sequence[tuple[int, int]] | None = None  # each token's characters in `text`
    spans: Sequence[Span] | None = None  # in `text`; gold ones may lie off token boundaries
    columns: Mapping[str, Sequence[str]] = field(default_factory=dict)  # other values, one a token, in file order
    weight: float = 1.0  # how many times the sentence counts in training
    origin: str = ""  # "file:line", for messages
    meta: Mapping[str, Any] = field(default_factory=dict)  # from a task's reader to its hooks
    record: Record | None = field(default=None, repr=False)  # from a file's reader to a writer

    def __post_init__(self) -> None:
        if isinstance(self.tokens, str) or isinstance(self.labels, str):
            raise self.error("tokens and labels are lists, one item a token, but got a string; split it first")
        size = len(self.tokens)
        if size > MAX_SENTENCE_TOKENS:
            raise self.error(f"a sentence of {size:,} tokens is past the limit of {MAX_SENTENCE_TOKENS:,}; split it")
        for name, values in (("labels", self.labels), ("offsets", self.offsets), *self.columns.items()):
            if values is not None and len(values) != size:
                raise self.error(f"{size} tokens but {len(values)} {name}; give one for each token")
        if not 0 <= self.weight < inf:
            raise self.error(f"a weight must be a finite number, 0 or more, but got {self.weight}")

    def __len__(self) -> int:
        return len(self.tokens)

    @property
    def gold_columns(self) -> frozenset[str]:
        """The columns that give the labels away: those they were read from, and any in `meta["gold_columns"]`."""
        listed = frozenset(self.meta.get("gold_columns", ()))
        return listed | self.record.label_columns if self.record else listed

    def without_gold(self, tokens: Sequence[str]) -> Self:
        """The copy that features and hooks are given. A subclass extends this to blank its own gold fields."""
        return replace(self, tokens=tokens, labels=None, spans=None, record=None)

    def error(self, message: str) -> CrfkitError:
        """An error that says where the sentence came from."""
        return CrfkitError(f"{self.origin}: {message}" if self.origin else message)


def exact_labels(sentence: Sentence) -> list[str] | None:
    """The labels, if every token has exactly one."""
    if sentence.labels is None:
        return None
    exact = [label for label in sentence.labels if isinstance(label, str)]
    return exact if len(exact) == len(sentence) else None


def label_names(sentences: Iterable[Sentence]) -> set[str]:
    annotations = {label for sentence in sentences for label in sentence.labels or ()}
    return {name for label in annotations for name in ([label] if isinstance(label, str) else label or ())}


def text_and_offsets(sentence: Sentence, separator: str = " ") -> tuple[str, Sequence[tuple[int, int]]]:
    """The sentence's own text and offsets or, if it came as bare tokens, those of the tokens joined."""
    if sentence.text is not None and sentence.offsets is not None:
        return sentence.text, sentence.offsets
    offsets, start = [], 0
    for token in sentence.tokens:
        offsets.append((start, start + len(token)))
        start += len(token) + len(separator)
    return separator.join(sentence.tokens), offsets
