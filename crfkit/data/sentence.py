"""The data that every other module passes around."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from math import inf
from typing import Any, NoReturn, Self

from crfkit.data.record import NO_RECORD, Record
from crfkit.errors import CrfkitError
from crfkit.limits import MAX_SENTENCE_TOKENS

# What is known of one token's label: the label, a set that holds it, or nothing.
Annotation = str | frozenset[str] | None


@dataclass(frozen=True, slots=True)
class Span:
    """A labelled stretch of text.

    Attributes:
        start: The offset of its first character.
        end: The offset after its last character.
        label: Its type, such as `PER`.
        text: Its characters.
        confidence: For a predicted span, the probability that its type and both its ends are right.
    """

    start: int
    end: int
    label: str
    text: str = ""
    confidence: float | None = None


@dataclass(frozen=True, slots=True)
class Sentence:
    """Tokens, with whatever is known about them.

    A task may subclass it, as a frozen dataclass, to hand typed input to its own features and hooks.

    Attributes:
        tokens: The words or characters that get a label each.
        labels: For each token a label, a `frozenset` that holds the right one, or `None` if it is unknown.
        text: What the tokens were cut from, as the user wrote it.
        offsets: Each token's `(start, end)` in `text`.
        spans: The labelled stretches of `text`. Gold ones may lie off token boundaries.
        columns: Other values by name, one for each token, in the file's order.
        weight: How many times the sentence counts in training.
        origin: `"file:line"`, for messages.
        meta: Anything that a task's reader hands to its hooks.
        record: What a file's reader keeps for a writer; `record.format` names the file's format.
    """

    tokens: Sequence[str]
    labels: Sequence[Annotation] | None = None
    _: KW_ONLY
    text: str | None = None
    offsets: Sequence[tuple[int, int]] | None = None
    spans: Sequence[Span] | None = None
    columns: Mapping[str, Sequence[str]] = field(default_factory=dict)
    weight: float = 1.0
    origin: str = ""
    meta: Mapping[str, Any] = field(default_factory=dict)
    record: Record | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        if isinstance(self.tokens, str) or isinstance(self.labels, str):
            raise self.error("tokens and labels are lists, one item a token, but got a string; split it first")
        if hasattr(self.tokens, "tolist") or hasattr(self.labels, "tolist"):  # NumPy's arrays and pandas's series
            for name in ("tokens", "labels"):
                if hasattr(array := getattr(self, name), "tolist"):
                    object.__setattr__(self, name, array.tolist())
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
        hidden = (name for name, values in self.columns.items() if isinstance(values, _HiddenColumn))
        return frozenset((*self.meta.get("gold_columns", ()), *(self.record or NO_RECORD).label_columns, *hidden))

    def without_gold(self, tokens: Sequence[str]) -> Self:
        """The copy, with these tokens, that features and hooks are given. A subclass also blanks its own gold fields.

        A column that the labels were read from keeps its place among the columns, but reading it is an error.
        """
        columns = self.columns
        if self.record and (hidden := self.record.label_columns & columns.keys()):
            columns = {**columns, **{name: _HiddenColumn(name, len(self), self.origin) for name in hidden}}
        return replace(self, tokens=tokens, labels=None, spans=None, columns=columns, record=None)

    def error(self, message: str) -> CrfkitError:
        """An error to raise, with the sentence's origin before the message."""
        return CrfkitError(f"{self.origin}: {message}" if self.origin else message)


@dataclass(frozen=True, slots=True)
class _HiddenColumn(Sequence[str]):
    name: str
    size: int
    origin: str

    def __len__(self) -> int:
        return self.size

    def __getitem__(self, position: object) -> NoReturn:
        raise CrfkitError(
            f"{self.origin}: the features read {self.name}, which holds the labels; leave that column out of "
            "the features, or choose other labels, as --columns label=deprel"
        )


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
    offsets = []
    start = 0
    for token in sentence.tokens:
        offsets.append((start, start + len(token)))
        start += len(token) + len(separator)
    return separator.join(sentence.tokens), offsets


def sentence_text(sentence: Sentence, separator: str = " ") -> str:
    """The text from the first token to the last. `sentence.text` may be a whole document."""
    text, offsets = text_and_offsets(sentence, separator)
    return text[offsets[0][0] : offsets[-1][1]] if offsets else ""


def respelled(sentences: list[Sentence], names: Mapping[str, str]) -> list[Sentence]:
    """The sentences with each label that is among `names` replaced by its value there."""

    def respell(annotation: Annotation) -> Annotation:
        if isinstance(annotation, frozenset):
            choices = frozenset(names.get(name, name) for name in annotation)
            return choices if len(choices) > 1 else min(choices)
        return annotation and names.get(annotation, annotation)

    if not names:
        return sentences
    return [replace(sentence, labels=list(map(respell, sentence.labels or ()))) for sentence in sentences]
