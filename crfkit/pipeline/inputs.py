"""What a tagger accepts: raw texts, lists of tokens and sentences."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

from crfkit.data.sentence import Sentence
from crfkit.errors import CrfkitError
from crfkit.pipeline.corpus import as_annotation
from crfkit.plugin.task import Task

T = TypeVar("T")
Input = str | Sequence[str] | Sentence


def several(items: Iterable[Input]) -> Iterable[Input]:
    """A lone text would pass for a list of one-character texts."""
    if isinstance(items, str | Sentence):
        raise CrfkitError("expected several texts or sentences, but got one; use tag(), or put it in a list")
    return items


def sentences_of(task: Task, item: Input) -> list[Sentence]:
    """The non-empty sentences of one input."""
    if isinstance(item, str):
        return [_checked_cut(task, sentence) for sentence in task.split(item) if sentence.tokens]
    if not isinstance(item, Sentence):
        if not isinstance(item, Iterable) or isinstance(item, bytes | Mapping):
            raise CrfkitError(f"expected a text, a list of tokens or a Sentence, but got {item!r:.60}")
        item = Sentence(list(item))
    return [item] if len(item) else []


def _checked_cut(task: Task, sentence: Sentence) -> Sentence:
    if sentence.text is None or sentence.offsets is None:
        raise CrfkitError(f"{task.name}: split() must give each sentence the whole text and its tokens' offsets")
    return sentence


def force_labels(sentences: list[Sentence], forced: Mapping[int, object] | None) -> list[Sentence]:
    """The sentences labelled only at the given positions, which count through all of them."""
    if not forced:
        return sentences
    size = sum(map(len, sentences))
    check_positions(forced, size)
    labels = (forced.get(position) for position in range(size))
    return [
        replace(sentence, labels=[as_annotation(next(labels), sentence) for _ in sentence.tokens])
        for sentence in sentences
    ]


def check_positions(positions: Collection[int], size: int) -> Collection[int]:
    if outside := [position for position in positions if position not in range(size)]:
        raise CrfkitError(f"there is no token at position {outside[0]!r}: there are {size} tokens, counted from 0")
    return positions


def group_by_size(items: Iterable[T], most: int, size: Callable[[T], int]) -> Iterator[list[T]]:
    """Consecutive groups, each given out as soon as its sizes reach `most`."""
    group, total = [], 0
    for item in items:
        group.append(item)
        total += size(item)
        if total >= most:
            yield group
            group, total = [], 0
    if group:
        yield group
