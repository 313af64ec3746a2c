"""Finds the time expressions of a text and gives their values."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from functools import cache
from itertools import islice
from typing import Literal, NamedTuple

from crfkit import CrfkitError, Sentence, Tagger, Unwrapped, unwrap
from crfkit_ru.language.text import fold, fold_text
from crfkit_ru.time.context import values_of
from crfkit_ru.time.expressions import Expression, expressions_of
from crfkit_ru.time.grammar import Kind, phrases
from crfkit_ru.time.task import RuTimeTyped
from crfkit_ru.time.tokens import sentence_offsets
from crfkit_ru.time.typed_features import CONTEXT_REACH
from crfkit_ru.time.values import Resolved, Value

Prefer = Literal["future", "past"]

BATCH_TEXTS = 500
CARRY_REACH = 100  # in characters: how far a day reaches into the next sentence
_LATIN = re.compile("[a-zA-Z]")
_TYPES: dict[str, str] = {Kind.DATE_INTERVAL: "interval", Kind.TIME_INTERVAL: "interval"}


@dataclass(frozen=True, slots=True)
class TimeSpan:
    """A time expression, with its place in the text and its value.

    Attributes:
        start: The offset of its first character.
        end: The offset after its last character.
        text: The expression as it was written.
        type: `date`, `time`, `interval`, `duration` or `set`.
        value: ISO 8601 text or an RFC 5545 rule. None if the expression is vague or names a day that does not exist.
        confidence: The tagger's probability that this is an expression of this type.
        resolved: The value as a Python object: the `datetime` at which a date or a time begins; for an interval, those
            at which it begins and ends, with None for an open end; a `relativedelta`; or an `rrule` that starts now.
        grain: For a date, a time or an interval: `year`, `quarter`, `month`, `week`, `day`, `minute` or `second`.
    """

    start: int
    end: int
    text: str
    type: str
    value: str | None
    confidence: float
    resolved: Resolved | None = field(default=None, compare=False, repr=False)
    grain: str | None = field(default=None, repr=False)


class _Excerpt(NamedTuple):
    """The part of a sentence that the tagger needs: the grammar's phrases and the words near them."""

    text_index: int
    sentence: Sentence  # folded
    places: Sequence[int]  # where each folded character lies in the unwrapped text
    unwrapped: Unwrapped | None


class TimeFinder:
    """Finds and resolves Russian time expressions. One finder can serve many threads.

    Args:
        model: A model of the task `ru_time_typed`, or its folder. By default, the ready one.
    """

    def __init__(self, model: Tagger | str | os.PathLike[str] = RuTimeTyped.name) -> None:
        self._tagger = model if isinstance(model, Tagger) else Tagger.load(model)
        if not isinstance(self._tagger.task, RuTimeTyped):
            name = self._tagger.task.name
            raise CrfkitError(f"times need a model of the task {RuTimeTyped.name!r}, but this is one of {name!r}")

    def find(
        self, text: str, *, now: datetime | date | None = None, prefer: Prefer = "future", join_lines: bool = False
    ) -> list[TimeSpan]:
        """The time expressions of a text, in order.

        Args:
            text: Any number of sentences.
            now: When the text was written; by default, the present. Values are in its local time, without a zone.
            prefer: On which side of `now` to place an expression such as `в пятницу`, which does not say.
            join_lines: Read hard-wrapped lines as paragraphs. Offsets still count the characters of `text`.
        """
        return next(self.find_many([text], now=now, prefer=prefer, join_lines=join_lines))

    def find_many(
        self,
        texts: Iterable[str],
        *,
        now: datetime | date | None = None,
        prefer: Prefer = "future",
        join_lines: bool = False,
    ) -> Iterator[list[TimeSpan]]:
        """The same for each of many texts: lazy, in batches and in order, which is several times quicker."""
        if isinstance(texts, str):
            raise CrfkitError("find_many takes a list of texts, but got one string; use find")
        if prefer not in ("future", "past"):
            raise CrfkitError(f"prefer is 'future' or 'past', but got {prefer!r}")
        present = _local_time(now)
        remaining = iter(texts)
        batches = iter(lambda: list(islice(remaining, BATCH_TEXTS)), [])
        return (spans for batch in batches for spans in self._find(batch, present, prefer == "future", join_lines))

    def _find(self, texts: list[str], now: datetime, future: bool, join_lines: bool) -> list[list[TimeSpan]]:
        excerpts = [excerpt for index, text in enumerate(texts) for excerpt in self._excerpts(index, text, join_lines)]
        results: list[list[TimeSpan]] = [[] for _ in texts]
        last_value = None
        for excerpt, tagged in zip(excerpts, self._tagger.tag_many([each.sentence for each in excerpts]), strict=True):
            expressions = expressions_of(tagged)
            spans = results[excerpt.text_index]
            is_near = spans and excerpt.places[tagged.offsets[0][0]] - spans[-1].end < CARRY_REACH
            values = values_of(expressions, tagged.tokens, now, future, last_value if is_near else None)
            last_value = values[-1] if values else last_value
            for expression, value in zip(expressions, values, strict=True):
                start = excerpt.places[tagged.offsets[expression.start][0]]
                end = excerpt.places[tagged.offsets[expression.end - 1][1]]
                if excerpt.unwrapped:
                    start, end = excerpt.unwrapped.original_offsets(start, end)
                spans.append(_time_span(texts[excerpt.text_index], start, end, expression, value))
        return results

    def _excerpts(self, index: int, text: str, join_lines: bool) -> Iterator[_Excerpt]:
        if not isinstance(text, str):
            raise CrfkitError(f"a text is a string, but got {text!r:.60}")
        unwrapped = unwrap(text, self._tagger.task.keeps_hyphen) if join_lines else None
        plain, places = fold_text(unwrapped.text if unwrapped else text)
        has_latin = _LATIN.search(plain)
        for offsets in sentence_offsets(plain):
            words = [plain[start:end] for start, end in offsets]
            if has_latin:  # which may be look-alikes of Cyrillic letters
                words = list(map(fold, words))
            if found := phrases(words):
                starts, ends = zip(*found, strict=True)
                kept = slice(max(min(starts) - CONTEXT_REACH, 0), max(ends) + CONTEXT_REACH)
                yield _Excerpt(index, Sentence(words[kept], text=plain, offsets=offsets[kept]), places, unwrapped)


def find_times(
    text: str, *, now: datetime | date | None = None, prefer: Prefer = "future", join_lines: bool = False
) -> list[TimeSpan]:
    """`TimeFinder().find(text, ...)`, with a finder that is loaded once."""
    return _ready_finder().find(text, now=now, prefer=prefer, join_lines=join_lines)


@cache
def _ready_finder() -> TimeFinder:
    return TimeFinder()


def _local_time(now: datetime | date | None) -> datetime:
    if now is None:
        now = datetime.now()
    if not isinstance(now, date):
        raise CrfkitError(f"now is a datetime or a date, but got {now!r:.60}; datetime.fromisoformat reads a string")
    return datetime(*now.timetuple()[:6])


def _time_span(text: str, start: int, end: int, expression: Expression, value: Value | None) -> TimeSpan:
    if value is None:
        span_type = _TYPES.get(expression.kind) or expression.kind.lower()
        return TimeSpan(start, end, text[start:end], span_type, None, expression.confidence)
    return TimeSpan(
        start, end, text[start:end], value.type, value.text, expression.confidence, value.resolved, value.grain
    )
