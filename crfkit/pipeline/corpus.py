"""From whatever a user calls labelled data to checked sentences in one scheme."""

import warnings
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence, Sized
from dataclasses import replace
from itertools import chain, islice
from os import PathLike
from typing import Any

import numpy as np

from crfkit.data.schemes import (
    CONTINUING,
    OPENING,
    OUTSIDE,
    convert_labels,
    detect_scheme,
    split_label,
    standard_spellings,
)
from crfkit.data.sentence import Annotation, Sentence, exact_labels, label_names, respelled
from crfkit.errors import CrfkitError, CrfkitWarning
from crfkit.formats.audit import ill_formed_spans, written_scheme
from crfkit.formats.frames import is_table
from crfkit.formats.source import Source
from crfkit.plugin.task import Task

File = str | PathLike[str] | Source
Data = File | Iterable[Any]  # a table, or files, tables, sentences, (tokens, labels) pairs or dict rows


def read_labelled(task: Task, data: Data, role: str) -> list[Sentence]:
    """The sentences of files, Sentence objects and (tokens, labels) pairs. Empty sentences are left out."""
    sentences = [_checked(sentence) for sentence in _sentences(task, data, role) if len(sentence)]
    if not any(label is not None for sentence in sentences for label in sentence.labels or ()):
        file = data.name if isinstance(data, Source) else data if isinstance(data, str | PathLike) else None
        where = sentences[0].origin if sentences else file
        raise CrfkitError(
            f"{f'{where}: ' if where else ''}the {role} data has no labelled sentences; give at least one"
        )
    return respelled(sentences, standard_spellings(label_names(sentences))) if task.spans else sentences


def read_gold(task: Task, data: Data, known: Collection[str], scheme: str | None, role: str) -> list[Sentence]:
    """Sentences to score a model on, given its labels and their scheme."""
    gold = in_spelling_of(known, read_labelled(task, data, role))
    check_span_labels(gold, scheme)
    _warn_of_foreign_labels(gold, known, scheme, role)
    return in_scheme(gold, scheme, role)


def _sentences(task: Task, data: Data, role: str) -> Iterator[Sentence]:
    items = [data] if isinstance(data, str | PathLike | Sentence) else table_or_items(data)
    for number, item in enumerate([items] if isinstance(items, Source) else _in_usual_shape(list(items), role), 1):
        origin = f"{role} sentence {number}"
        if isinstance(item, str | PathLike | Source) or is_table(item):
            source = item if isinstance(item, Source) else Source(item)
            yield from (row if row.origin else replace(row, origin=source.name) for row in task.read(source))
        elif isinstance(item, Sentence):
            # One that has an origin has been read before, and so prepared.
            yield item if item.origin else task.prepare(replace(item, origin=origin))
        elif isinstance(item, tuple | list | np.ndarray) and len(item) == 2 and not isinstance(item[1], str):
            yield task.prepare(Sentence(item[0], item[1], origin=origin))
        else:
            raise CrfkitError(
                f"{origin}: expected a path, a Sentence or (tokens, labels), but got {item!r:.60}; split a text "
                "into a list of tokens, and give separate lists of sentences and of labels as zip(X, y)"
            )


def _in_usual_shape(items: list[Any], role: str) -> list[Any]:
    """NLTK's lists of (word, tag) become (tokens, labels), and spaCy's (text, annotations) a table."""

    def is_tagged_words(item: object) -> bool:
        return isinstance(item, list) and all(isinstance(pair, tuple) and len(pair) == 2 for pair in item)

    def is_annotated_text(item: object) -> bool:
        return isinstance(item, tuple | list) and len(item) == 2 and isinstance(item[1], Mapping)

    if items and all(map(is_annotated_text, items)):
        return [[{"text": text, **annotations} for text, annotations in items]]
    if not items or not all(map(is_tagged_words, items)):
        return items
    if all(len(item) == 2 for item in items):
        raise CrfkitError(
            f"{role} sentence 1 may be two (word, tag) pairs or one (tokens, labels); give Sentence(tokens, labels)"
        )
    return [([word for word, _ in item], [tag for _, tag in item]) for item in items]


def table_or_items(data: Any) -> Source | Iterable[Any]:
    """A Source for a table or for rows that are dicts, and otherwise the same items. It may wait for the first one."""
    if isinstance(data, Source):
        return data
    if is_table(data):
        return Source(data)
    items = iter(data)
    first = list(islice(items, 1))
    return Source(chain(first, items)) if is_table(first) else chain(first, items)


def in_spelling_of(known: Iterable[str], sentences: list[Sentence]) -> list[Sentence]:
    """Labels are read as `B-PER`, but a model may have learned `B_PER` or `PER-B` as plain tags."""
    return respelled(sentences, {standard: name for name, standard in standard_spellings(known).items()})


def is_empty(data: Data) -> bool:
    """Arrays and tables have no truth value, so this goes by length."""
    return isinstance(data, Sized) and len(data) == 0


def _checked(sentence: Sentence) -> Sentence:
    if sentence.labels is None:
        raise sentence.error("this sentence has no labels; give one for each token")
    if all(isinstance(label, str) for label in sentence.labels):
        return sentence
    return replace(sentence, labels=[as_annotation(label, sentence) for label in sentence.labels])


def as_annotation(label: object, sentence: Sentence) -> Annotation:
    if label is None or isinstance(label, str):
        return label
    if isinstance(label, frozenset | set | list | tuple) and label and all(isinstance(name, str) for name in label):
        return next(iter(label)) if len(label) == 1 else frozenset(label)
    raise sentence.error(f"a label is a string, a non-empty set of strings or None, but got {label!r:.60}")


def find_scheme(sentences: Sequence[Sentence]) -> str | None:
    """The scheme of the labels. A stray label would turn spans into plain tags, so it is pointed out."""
    names = label_names(sentences)
    scheme = detect_scheme(names)
    like_spans = {name for name in names if split_label(name)[1] and detect_scheme([name])}
    if (
        scheme is None
        and any(name.startswith("B-") for name in names)
        and 2 * len(like_spans) >= len(names - {OUTSIDE})
    ):
        stray = min(names - like_spans - {OUTSIDE})
        origin = next(sentence.origin for sentence in sentences if stray in label_names([sentence]))
        message = f"{origin}: the label {stray!r} belongs to no span scheme, so all labels count as plain tags"
        warnings.warn(f"{message}; correct it to get spans", CrfkitWarning, stacklevel=4)
    return scheme


def in_scheme(sentences: Sequence[Sentence], scheme: str | None, role: str) -> list[Sentence]:
    """The sentences with their spans spelled in `scheme`. Ill-formed ones are repaired, with one warning."""
    if scheme is None:
        return list(sentences)
    by_file: dict[str, list[Sentence]] = {}
    for sentence in sentences:
        by_file.setdefault(sentence.origin.rpartition(":")[0], []).append(sentence)
    if repaired := [sentence for group in by_file.values() for sentence in _ill_formed(group)]:
        count = f"{len(repaired):,} {role} sentence{'s' * (len(repaired) > 1)}"
        message = f"repaired ill-formed spans in {count} (first at {repaired[0].origin})"
        warnings.warn(f"{message}: a span that lacks its first or last label is kept", CrfkitWarning, stacklevel=4)
    return [_converted(sentence, scheme) for sentence in sentences]


def _ill_formed(sentences: Sequence[Sentence]) -> list[Sentence]:
    """Those that break the scheme of their own file, which need not be the model's."""
    scheme = written_scheme(sentences) or "BIO"
    return [sentence for sentence in sentences if ill_formed_spans(exact_labels(sentence) or [], scheme)]


def _converted(sentence: Sentence, scheme: str) -> Sentence:
    if not (labels := exact_labels(sentence)):
        return sentence
    converted = convert_labels(labels, scheme)
    return sentence if converted == labels else replace(sentence, labels=converted)


def check_span_labels(sentences: Sequence[Sentence], scheme: str | None) -> None:
    """Refuse plain tags where a model that tags spans needs labels of some scheme."""
    if scheme is None:
        return
    if stray := [
        name for name in label_names(sentences) - {OUTSIDE} if split_label(name)[0] not in OPENING | CONTINUING
    ]:
        name = min(stray)
        holder = next(sentence for sentence in sentences if name in label_names([sentence]))
        raise holder.error(f"the model tags spans, but {name!r} is no span label; correct it, or see --columns")


def _warn_of_foreign_labels(gold: Sequence[Sentence], known: Iterable[str], scheme: str | None, role: str) -> None:
    """Speak up when scores would be low only because the gold labels have other names than the model's."""

    def kind(name: str) -> str:
        return split_label(name)[1] if scheme else name

    counts = Counter(label for sentence in gold for label in sentence.labels or () if isinstance(label, str))
    del counts[OUTSIDE]
    kinds = set(map(kind, known))
    foreign = Counter({name: count for name, count in counts.items() if kind(name) not in kinds})
    if 2 * foreign.total() > counts.total():
        examples = ", ".join(name for name, _ in foreign.most_common(3))
        message = f"most {role} labels are unknown to the model, such as {examples}; is it the right file and column?"
        warnings.warn(message, CrfkitWarning, stacklevel=4)
