"""The task ru_time."""

import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar

from crfkit import CrfkitWarning, Dataset, Sentence, Source, Splits, formats
from crfkit_ru import starter
from crfkit_ru.base import READY, RussianTask
from crfkit_ru.datasets import NEREL_TERMS, nerel_folder
from crfkit_ru.time.features import time_features
from crfkit_ru.time.generated import generated_sentences

LABEL = "TIME"
TYPES = ("DATE", LABEL)


def _nerel(read: Callable[[Source], Sequence[Sentence]]) -> Splits:
    with nerel_folder() as folder, warnings.catch_warnings():
        warnings.simplefilter("ignore", CrfkitWarning)  # that it has nested spans, which is known
        return Splits(*(read(Source(folder / split)) for split in ("train", "dev", "test")))


class RuTime(RussianTask):
    """Russian time expressions: dates, times of day and durations, with their prepositions."""

    name = "ru_time"
    mark_span_ends = True
    datasets: ClassVar[Mapping[str, Dataset]] = {"nerel": Dataset(NEREL_TERMS, assemble=_nerel)}
    ready_model: ClassVar[Path | None] = READY / "ru_time"

    algorithm = "adagrad"
    c1 = 0.01
    c2 = 1.0
    all_possible_states = True

    def read(self, source: Source) -> Iterable[Sentence]:
        """Spans of the types DATE and TIME, or of those that the source names, all as TIME."""
        if source.span_types is None and not source.is_stream and formats.detect_format(source) == "brat":
            source = Source(source.path, encoding=source.encoding, format="brat", span_types=TYPES)
        return [_untyped(sentence, source.span_types or TYPES) for sentence in super().read(source)]

    def starter(self) -> Splits:
        written = starter.split(starter.span_sentences("{}", LABEL))
        return replace(written, train=[*written.train, *generated_sentences(LABEL)])

    def split(self, text: str) -> Sequence[Sentence]:
        return list(map(_with_stops_apart, super().split(text)))

    def features(self) -> Sequence[Any]:
        return time_features()


def _with_stops_apart(sentence: Sentence) -> Sentence:
    """An abbreviation's full stop may also end the sentence, and NEREL mostly leaves it outside: [в 1999 г]."""
    offsets = []
    for token, (start, end) in zip(sentence.tokens, sentence.offsets or (), strict=True):
        offsets += [(start, end - 1), (end - 1, end)] if token[-1] == "." and token[0].isalpha() else [(start, end)]
    if len(offsets) == len(sentence):
        return sentence
    return replace(sentence, tokens=[(sentence.text or "")[start:end] for start, end in offsets], offsets=offsets)


def _untyped(sentence: Sentence, types: Sequence[str]) -> Sentence:
    def untyped(label: str) -> str:
        prefix, _, span_type = label.partition("-")
        return label if not span_type else f"{prefix}-{LABEL}" if span_type in types else "O"

    labels = [
        untyped(own) if isinstance(own, str) else own and frozenset(map(untyped, own)) for own in sentence.labels or ()
    ]
    spans = sentence.spans and [replace(span, label=LABEL) for span in sentence.spans if span.label in types]
    return replace(sentence, labels=labels, spans=spans)
