"""Raw text in, and the same text out with its numbers in words."""

import gc
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from itertools import compress, starmap
from pathlib import Path
from typing import TypeVar

import numpy as np

from crfkit import CrfkitError, Source, Tagger
from crfkit_ru.numerals.chain import as_sentence
from crfkit_ru.numerals.choice import Option, best, options
from crfkit_ru.numerals.context.resolve import contexts
from crfkit_ru.numerals.finder import find
from crfkit_ru.numerals.grammar.forms import ABSENT, PARTS
from crfkit_ru.numerals.grammar.units import Units, read_units
from crfkit_ru.numerals.passage import Passage
from crfkit_ru.numerals.task import RuNumerals

T = TypeVar("T")
BATCH_CHARACTERS = 16_000  # larger batches keep so many objects alive that collecting garbage costs more than they save


@dataclass(frozen=True, slots=True)
class Reading:
    """One expression and how it is spoken. `start` and `end` count characters, and `end` is exclusive."""

    start: int
    end: int
    text: str
    reading: str
    kind: str
    form: Mapping[str, str]  # those of TYPE, CASE, GEN, SNGL and ANIM that apply
    confidence: float  # the probability of all the forms that give this reading
    runner_up: str | None  # the next likeliest reading, if there is another
    runner_up_confidence: float


@dataclass(frozen=True, slots=True)
class Normalized:
    text: str
    spoken: str
    spans: tuple[Reading, ...]


class Normalizer:
    """Reads the numbers of Russian text aloud. One normalizer can serve many threads.

    model: a model folder or a Tagger of the task ru_numerals; by default, the ready model.
    units: your own abbreviations, as a file or as a mapping such as {"бут.": "бутылка"}.
    """

    def __init__(
        self,
        model: str | os.PathLike[str] | Tagger = RuNumerals.name,
        *,
        units: str | os.PathLike[str] | Source | Mapping[str, str] | None = None,
    ) -> None:
        self._tagger = model if isinstance(model, Tagger) else Tagger.load(model)
        task = self._tagger.task
        if not isinstance(task, RuNumerals):
            raise CrfkitError(f"{model} is a model of the task {task.name!r}; give one of {RuNumerals.name!r}")
        self._labels = self._tagger.labels
        rows = zip(self._labels, np.eye(len(self._labels)), strict=True)
        self._certain = {frozenset([label]): row for label, row in rows}
        self._units = task.known_units()
        if isinstance(units, Mapping):
            self._units = Units([*task.own_units(), *read_units(map("\t".join, units.items()), "units")])
        elif units is not None:
            source = units if isinstance(units, Source) else Source(Path(units))
            self._units = Units([*task.own_units(), *read_units((line for _, line in source.lines()), source.name)])
        # The dictionary, the kernels and the units load on first use, and leave the collector a long pass to make.
        # Both would otherwise delay some early sentence by a hundred times its cost.
        self.normalize("С 5 по 7 мая 1990 г. до 2%, $5 млн, 3 млрд руб. и 2 тыс. км")
        if gc.isenabled():
            gc.collect()

    def normalize(self, text: str) -> str:
        """The text with every number in words. All else, spacing and line breaks too, is unchanged."""
        return self._spoken([text])[0]

    def normalize_many(self, texts: Iterable[str]) -> Iterator[str]:
        """Like `normalize` for each text, lazily and in order, but quicker."""
        return (spoken for batch in _batches(texts) for spoken in self._spoken(batch))

    def read(self, text: str) -> Normalized:
        """The spoken text, with each expression's place, form, confidence and runner-up."""
        return next(self.read_many([text]))

    def read_many(self, texts: Iterable[str]) -> Iterator[Normalized]:
        for batch in _batches(texts):
            for passage, ranked in self._decided(batch, options):
                places = zip(passage.offsets(), passage.expressions, ranked, strict=True)
                spans = tuple(_reading(passage.text, *offsets, each.kind, own) for offsets, each, own in places)
                yield Normalized(passage.text, passage.spoken(span.reading for span in spans), spans)

    def _spoken(self, texts: list[str]) -> list[str]:
        return [passage.spoken([each.words for each in chosen]) for passage, chosen in self._decided(texts, best)]

    def _decided(self, texts: list[str], decide: Callable[..., T]) -> Iterator[tuple[Passage, list[T]]]:
        passages = [find(_checked(text), self._units) for text in texts]
        found = [contexts(passage) if passage.expressions else [] for passage in passages]
        # Where grammar leaves each number one form, the model has nothing to weigh.
        is_open = [any(len(each.candidates) > 1 for each in own) for own in found]
        sentences = list(starmap(as_sentence, compress(zip(passages, found, strict=True), is_open)))
        rows = iter(self._tagger.probabilities(sentences) if sentences else ())
        for passage, own, weighed in zip(passages, found, is_open, strict=True):
            yield (
                passage,
                [
                    decide(each.expression, next(rows) if weighed else self._certain[each.candidates], self._labels)
                    for each in own
                ],
            )


def _checked(text: str) -> str:
    if not isinstance(text, str):
        raise CrfkitError(f"expected text as a string, but got {text!r:.60}; for several texts use normalize_many")
    return text


def _batches(texts: Iterable[str]) -> Iterator[list[str]]:
    if isinstance(texts, str):
        raise CrfkitError("expected several texts, but got one string; put it in a list")
    batch, size = [], 0
    for text in texts:
        batch.append(text)
        size += len(_checked(text)) + 16
        if size >= BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _reading(text: str, start: int, end: int, kind: str, ranked: list[Option]) -> Reading:
    first, second = ranked[0], ranked[1] if len(ranked) > 1 else None
    form = {part: value for part, value in zip(PARTS, first.label.split("|"), strict=False) if value != ABSENT}
    runner_up = (second.words, second.probability) if second else (None, 0.0)
    return Reading(start, end, text[start:end], first.words, kind, form, first.probability, *runner_up)


@cache
def _ready() -> Normalizer:
    return Normalizer()


def normalize(text: str) -> str:
    """The text with every number in words, by the ready model, which is loaded on the first call."""
    return _ready().normalize(text)
