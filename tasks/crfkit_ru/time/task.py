"""The tasks ru_time, which marks time expressions as NEREL does, and ru_time_typed, which finds them for a value."""

import re
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar

from crfkit import CrfkitWarning, Dataset, Sentence, Source, Splits, formats, setting
from crfkit_ru import starter
from crfkit_ru.base import READY, RussianTask
from crfkit_ru.datasets import NEREL_TERMS, nerel_folder
from crfkit_ru.time import generated, tokens
from crfkit_ru.time.features import grammar_features, time_features
from crfkit_ru.time.grammar import Kind, phrases, terminals
from crfkit_ru.time.typed_features import typed_features

LABEL = "TIME"
TYPES = ("DATE", LABEL)
_IN_A_SPAN = frozenset(f"{prefix}-{kind}" for prefix in "BI" for kind in Kind)
_FINAL_MARKS = ".!?…"
_CLAUSE = re.compile(r"(?:\b(?:пп?|ст|гл|табл|рис) \.|\b(?:(?:под)?пункт|стать|раздел|верси)\w*|[№§])$", re.IGNORECASE)
_CLAUSE_NUMBER = re.compile(r"\d{1,2}\.\d{2}(?:\.\d{1,2})?")
_YEAR_OR_DECIMAL = re.compile(r"\d{4}|\d{1,2}\.\d{2}")
_COUNTED = re.compile(
    r"руб(?:\.|л[яье]й?)?|доллар(?:а|ов)?|евро|юан[яье]й?|тенге|процент(?:а|ов)?|человек|штук|шт\.?|"
    r"(?:кило)?метр(?:а|ов)|тонн|балл(?:а|ов)|кг|км|тыс\.?|млн|млрд|[₽$€%]"
)
_QUOTES = frozenset('«»"„“”')


def read_nerel(read: Callable[[Source], Sequence[Sentence]]) -> Splits:
    with nerel_folder() as folder, warnings.catch_warnings():
        warnings.simplefilter("ignore", CrfkitWarning)  # that it has nested spans, which is known
        return Splits(*(read(Source(folder / split)) for split in ("train", "dev", "test")))


class RuTime(RussianTask):
    """Russian time expressions: dates, times of day and durations, with their prepositions."""

    name = "ru_time"
    version = 2
    mark_span_ends = True
    datasets: ClassVar[Mapping[str, Dataset]] = {"nerel": Dataset(NEREL_TERMS, assemble=read_nerel)}
    ready_model: ClassVar[Path | None] = READY / "ru_time"

    grammar_features: bool = setting(True, "Also weigh the phrases that the time grammar finds.")
    algorithm = "adagrad"
    c1 = 0.01
    c2 = 1.0
    all_possible_states = True

    def read(self, source: Source) -> Iterable[Sentence]:
        """Spans of the types DATE and TIME, or of those that the source names, all as TIME."""
        if source.span_types is None and not source.is_stream and formats.detect_format(source) == "brat":
            source = source.replace(format="brat", span_types=TYPES)
        typed = list(super().read(source))
        sentences = [_untyped(sentence, source.span_types or TYPES) for sentence in typed]
        if _has_spans(typed) and not _has_spans(sentences):
            message = f"{source.name} has spans, but none of the types DATE and TIME; name yours with --span-types"
            warnings.warn(message, CrfkitWarning, stacklevel=2)
        return sentences

    def starter(self) -> Splits:
        written = starter.split(starter.span_sentences("{}", LABEL))
        generated_sentences = [*generated.news_sentences(LABEL, 1500), *self.everyday_sentences(1000)]
        return replace(written, train=[*written.train, *generated_sentences])

    def everyday_sentences(self, count: int) -> list[Sentence]:
        """Generated messages, bookings and contracts."""
        typed = (each for text in generated.typed_texts(count) for each in generated.from_marks(text, self.split))
        return [_untyped(sentence, list(Kind)) for sentence in typed]

    def split(self, text: str) -> Sequence[Sentence]:
        return list(map(_with_stops_apart, super().split(text)))

    def features(self) -> Sequence[Any]:
        return [*time_features(), *(grammar_features() if self.grammar_features else ())]

    @classmethod
    def upgrade(cls, version: int, settings: dict[str, Any]) -> dict[str, Any]:
        return settings | {"grammar_features": False}


class RuTimeTyped(RussianTask):
    """Russian time expressions by type, as `crfkit times` finds them before it gives their values."""

    name = "ru_time_typed"
    mark_span_ends = True
    ready_model: ClassVar[Path | None] = READY / "ru_time_typed"

    algorithm = "adagrad"
    c1 = 0.02
    c2 = 1.0
    all_possible_states = True

    def starter(self) -> Splits:
        texts = generated.typed_texts(2000)
        return starter.split([sentence for text in texts for sentence in generated.from_marks(text, self.split)])

    def split(self, text: str) -> Sequence[Sentence]:
        return tokens.split(text)

    def extra_labels(self, train: Sequence[Sentence]) -> Iterable[str]:
        return _IN_A_SPAN

    def candidates(self, sentence: Sentence) -> Sequence[frozenset[str] | None] | None:
        """A phrase that is the whole text is always a time. So are сегодня and its like, except in a quoted title."""
        words = sentence.tokens
        symbols = list(map(terminals, words))
        size = len(words) - (words[-1][:1] in _FINAL_MARKS)
        if all(symbols[:size]) and _is_whole_text(sentence) and (readings := phrases(words[:size]).get((0, size))):
            first, later = (frozenset(f"{prefix}-{reading.kind}" for reading in readings) for prefix in "BI")
            return [first, *[later] * (size - 1), *[None] * (len(words) - size)]
        days = [at for at, found in enumerate(symbols) if found and found[0][0] == "near_day"]
        certain = {at for at in days if not _ends_a_title(words, at)}
        return [_IN_A_SPAN if at in certain else None for at in range(len(words))] if certain else None

    def outside_spans(self, sentence: Sentence) -> Iterable[int]:
        """The number of a clause or a version looks like a date (п. 4.12), and so may an amount (2000 рублей)."""
        words = sentence.tokens
        numbered = (at for at, word in enumerate(words) if "." in word and at and _CLAUSE_NUMBER.fullmatch(word))
        clauses = [at for at in numbered if _CLAUSE.search(" ".join(words[max(at - 2, 0) : at]))]
        numbers = (at for at, word in enumerate(words[:-1]) if _YEAR_OR_DECIMAL.fullmatch(word))
        return clauses + [at for at in numbers if _COUNTED.fullmatch(words[at + 1])]

    def features(self) -> Sequence[Any]:
        return typed_features()


def _has_spans(sentences: Sequence[Sentence]) -> bool:
    return any(label != "O" for sentence in sentences for label in sentence.labels or ())


def _is_whole_text(sentence: Sentence) -> bool:
    if sentence.text is None or not sentence.offsets:
        return True
    return len(sentence.text.strip()) <= sentence.offsets[-1][1] - sentence.offsets[0][0]


def _ends_a_title(words: Sequence[str], at: int) -> bool:
    """«Россия сегодня»"""
    is_closed = at + 1 < len(words) and words[at + 1] in _QUOTES
    openings = (left for left in range(max(at - 2, 0), at) if words[left] in _QUOTES)
    return is_closed and any(words[left + 1][:1].isupper() for left in openings)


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
        untyped(label) if isinstance(label, str) else label and frozenset(map(untyped, label))
        for label in sentence.labels or ()
    ]
    spans = sentence.spans and [replace(span, label=LABEL) for span in sentence.spans if span.label in types]
    return replace(sentence, labels=labels, spans=spans)
