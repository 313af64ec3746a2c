"""Distillation: a teacher model's labels on unlabelled text, for a smaller model to learn from."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from crfkit.data.schemes import OUTSIDE, SCHEMES, join_label, split_label
from crfkit.data.sentence import Annotation, Sentence, label_names
from crfkit.errors import CrfkitError, CrfkitWarning
from crfkit.formats.reading import read_for_tagging
from crfkit.formats.source import Source
from crfkit.pipeline.corpus import File, table_or_items
from crfkit.pipeline.hints import HintCollector
from crfkit.pipeline.inputs import Item, Query, sentences_of
from crfkit.pipeline.steps import Pipeline
from crfkit.plugin.task import NeuralTask, Task

if TYPE_CHECKING:
    from crfkit.lattice import Lattice
    from crfkit.neural.model import NeuralModel

Unlabelled = File | Iterable[PathLike[str] | Source | Item]
COVERAGE = 0.8


class Lesson(NamedTuple):
    """What a student gets from its teacher."""

    sentences: list[Sentence]  # the unlabelled ones, with the teacher's labels
    hints: NDArray[np.float16] | None  # for the tokens of the labelled sentences, and then of these


def pseudo_label(teacher: Pipeline, sentences: Iterable[Sentence], coverage: float = COVERAGE) -> Iterator[Sentence]:
    """Give each token the teacher's label and, where that has less than `coverage` of the probability, its rivals."""
    if not 0 <= coverage <= 1:
        raise CrfkitError(f"the coverage must be from 0 to 1, but got {coverage}")
    for queries in teacher.batches(map(Query, sentences)):
        yield from _labelled(teacher, queries, teacher.score(queries), coverage)


def _labelled(teacher: Pipeline, queries: Sequence[Query], lattice: "Lattice", coverage: float) -> Iterator[Sentence]:
    names = teacher.codec.labels
    paths = teacher.decoder.labels(lattice, teacher.decoder.path(lattice, queries))
    marginals = np.split(teacher.decoder.marginals(lattice), np.cumsum(lattice.lengths)[:-1])
    for query, path, rows in zip(queries, paths, marginals, strict=True):
        labels = [_likely_labels(label, row, names, coverage) for label, row in zip(path, rows, strict=True)]
        yield replace(query.sentence, labels=labels, spans=None)


def _likely_labels(best: str, marginals: NDArray[np.floating], names: Sequence[str], coverage: float) -> Annotation:
    """The best path's label is always among them, so that a legal path runs through the sets."""
    likely = {best}
    covered = marginals[names.index(best)]
    if covered >= coverage:
        return best
    for rival in np.argsort(-marginals):
        if covered < coverage and names[rival] != best and marginals[rival] > 0:
            likely.add(names[rival])
            covered += marginals[rival]
    return best if len(likely) == 1 else frozenset(likely)


def teach(
    teacher: Pipeline,
    student: Task,
    unlabelled: Iterable[Sentence],
    labelled: Sequence[Sentence],
    dev: Sequence[Sentence],
    scheme: str | None,
) -> Lesson:
    """The teacher's labels come in the student's scheme. Sentences that are among the others are left out."""
    teacher_scheme = teacher.codec.scheme
    if (teacher_scheme is None) != (scheme is None):
        kinds = ("plain tags", "spans") if scheme else ("spans", "plain tags")
        raise CrfkitError("the teacher gives {}, but the training data has {}; choose another teacher".format(*kinds))
    _check_labels(teacher, [*labelled, *dev], scheme)
    known = {tuple(sentence.tokens) for sentence in (*labelled, *dev)}
    new = [sentence for sentence in unlabelled if tuple(sentence.tokens) not in known]
    if not new:
        raise CrfkitError("the unlabelled text has no sentence that the labelled data lacks; give other text")
    if isinstance(teacher.task, NeuralTask) and isinstance(student, NeuralTask) and student.hint_weight:
        taught, hints = _lesson_with_hints(teacher, labelled, new)
    else:
        taught, hints = list(pseudo_label(teacher, new)), None
    if teacher_scheme and scheme and teacher_scheme != scheme:
        convert = _scheme_converter(teacher_scheme, scheme)
        taught = [replace(sentence, labels=list(map(convert, sentence.labels or ()))) for sentence in taught]
    return Lesson(taught, hints)


def _lesson_with_hints(teacher: Pipeline, labelled: Sequence[Sentence], unlabelled: Sequence[Sentence]) -> Lesson:
    model = cast("NeuralModel", teacher.model)
    collector = HintCollector()
    taught: list[Sentence] = []
    for queries in teacher.batches(map(Query, [*labelled, *unlabelled])):
        lattice, hidden = model.lattice_and_hidden(teacher.encoder.for_tagging(queries))
        collector.add(hidden)
        taught += _labelled(teacher, queries, lattice, COVERAGE)
    return Lesson(taught[len(labelled) :], collector.hints())


def _check_labels(teacher: Pipeline, gold: Sequence[Sentence], scheme: str | None) -> None:
    def kinds(labels: Iterable[str]) -> set[str]:
        return {split_label(label)[1] if scheme else label for label in labels if label != OUTSIDE}

    taught = kinds(teacher.codec.labels)
    wanted = kinds(label_names(gold))
    if wanted and not wanted & taught:
        raise CrfkitError(
            f"the teacher knows none of the training data's labels, such as {min(wanted)}; train it on that data first"
        )
    if missing := wanted - taught:
        message = f"the teacher does not know {', '.join(sorted(missing)[:5])}, so its labels teach against them"
        warnings.warn(f"{message}; train it on the same data", CrfkitWarning, stacklevel=5)


def _scheme_converter(source: str, target: str) -> Callable[[Annotation], Annotation]:
    """Label by label. BIO's `B` may be a span's first token or its only one, so in BIOES it becomes a set."""
    prefix_pairs = list(zip(SCHEMES[source], SCHEMES[target], strict=True))

    def spellings(label: str) -> set[str]:
        prefix, span_type = split_label(label)
        return {join_label(new, span_type) for old, new in prefix_pairs if old == prefix} or {label}

    @cache
    def convert(annotation: Annotation) -> Annotation:
        labels = frozenset().union(*map(spellings, [annotation] if isinstance(annotation, str) else annotation or ()))
        return min(labels) if len(labels) == 1 else labels

    return convert


def read_unlabelled(task: Task, data: Unlabelled, split: Callable[[str], Sequence[Sentence]]) -> Iterator[Sentence]:
    """A lone string names a file, but a string in a list is a text. The student's `split` cuts the texts."""
    items = [Path(data)] if isinstance(data, str | PathLike) else table_or_items(data)
    for item in [items] if isinstance(items, Source) else items:
        if not isinstance(item, PathLike | Source):
            yield from sentences_of(item, split)
            continue
        for record in read_for_tagging(item if isinstance(item, Source) else Source(item)):
            if isinstance(record, Sentence):
                yield from sentences_of(task.prepare(record), split)
            else:
                yield from (replace(sentence, origin=record.origin) for sentence in split(record.text))
