"""What the caller of a reader wants, and how far the reader may look ahead for evidence."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import TypeVar

from crfkit.data.sentence import Sentence
from crfkit.data.tokenizer import split_text

T = TypeVar("T")
Split = Callable[[str], Sequence[Sentence]]

SAMPLE_ROWS = 3_000


@dataclass(frozen=True)
class Request:
    labelled: bool
    split: Split = split_text
    lazy: bool = False  # whether each sentence is used as it is read, so that the whole file is never in memory
    live: bool = False  # whether the file's writer may be awaiting the answer to its last record
    model_columns: Collection[str | int] = ()  # what the tagger reads, by name or by position
    model_labels: Collection[str] = ()

    @property
    def lookahead(self) -> int | None:
        """How many records serve as evidence. None is all of them."""
        return 1 if self.live else SAMPLE_ROWS if self.lazy else None


def peek(items: Iterable[T], count: int | None) -> tuple[list[T], Iterator[T]]:
    """The first items, and all the items."""
    rest = iter(items)
    first = list(islice(rest, count))
    return first, chain(first, rest)
