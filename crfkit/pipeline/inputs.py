"""The read step: from what a user asks to have tagged to sentences, each with the labels forced on it."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from itertools import accumulate, pairwise, repeat, zip_longest
from math import isnan
from typing import NamedTuple

from crfkit.data.paragraphs import Unwrapped
from crfkit.data.sentence import Annotation, Sentence
from crfkit.errors import CrfkitError
from crfkit.formats.source import Source
from crfkit.pipeline.corpus import as_annotation, table_or_items

Item = str | Sequence[str] | Sentence
Forced = Mapping[int, str | Collection[str]]


class Query(NamedTuple):
    """A sentence to tag. `forced` says, for each token, which labels the user allows it."""

    sentence: Sentence
    forced: Sequence[Annotation] | None = None


class TagRequest(NamedTuple):
    """One item with its non-empty sentences. If its lines were joined, they were cut from `unwrapped.text`."""

    item: Item
    queries: list[Query]
    unwrapped: Unwrapped | None = None

    @property
    def token_count(self) -> int:
        return sum(len(query.sentence.tokens) for query in self.queries)


def each_item(items: Iterable[Item], read_table: Callable[[Source], Iterable[Item]]) -> Iterator[Item]:
    """The items, lazily, or those of a table. One text is refused at once, as it would pass for its characters."""
    if isinstance(items, str | Sentence):
        raise CrfkitError("expected several texts or sentences, but got one; use tag(), or put it in a list")

    def lazily() -> Iterator[Item]:
        found = table_or_items(items)
        yield from read_table(found) if isinstance(found, Source) else found

    return lazily()


def with_forced(items: Iterable[Item], forced: Iterable[Forced | None] | None) -> Iterator[tuple[Item, Forced | None]]:
    """Each item with its forced labels."""
    if forced is None:
        yield from zip(items, repeat(None))
        return
    for item, labels in zip_longest(items, forced, fillvalue=...):
        if item is ... or labels is ... or not isinstance(labels, Mapping | None):
            raise CrfkitError("forced needs one entry for each item: a dict of positions and labels, or None")
        yield item, labels


def sentences_of(item: Item, split: Callable[[str], Sequence[Sentence]]) -> list[Sentence]:
    """The non-empty sentences of one item. `split` gives no empty ones."""
    if isinstance(item, str):
        return list(split(item))
    if not isinstance(item, Sentence):
        if item is None or (isinstance(item, float) and isnan(item)):
            raise CrfkitError('an item is a missing value; give the whole table, or fill it in with fillna("")')
        if not isinstance(item, Iterable) or isinstance(item, bytes | Mapping) or hasattr(item, "columns"):
            raise CrfkitError(f"expected a text, a list of tokens or a Sentence, but got {item!r:.60}")
        item = Sentence(item.tolist() if hasattr(item, "tolist") else list(item))
    return [item] if len(item) else []


def make_queries(sentences: Sequence[Sentence], forced: Forced | None, keep_labels: bool) -> list[Query]:
    """Forced positions count through all the sentences, and win over the labels that are kept."""
    if not forced:
        return [Query(sentence, sentence.labels if keep_labels else None) for sentence in sentences]
    bounds = list(accumulate(map(len, sentences), initial=0))
    check_positions(forced, bounds[-1])
    queries = []
    for sentence, (start, end) in zip(sentences, pairwise(bounds), strict=True):
        kept = sentence.labels if keep_labels and sentence.labels else [None] * len(sentence)
        labels = map(forced.get, range(start, end), kept)
        queries.append(Query(sentence, [as_annotation(label, sentence) for label in labels]))
    return queries


def check_positions(positions: Collection[int], size: int) -> Collection[int]:
    if outside := [position for position in positions if position not in range(size)]:
        raise CrfkitError(f"there is no token at position {outside[0]!r}: there are {size} tokens, counted from 0")
    return positions
