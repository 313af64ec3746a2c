"""A tagger's answer."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from itertools import accumulate, chain
from math import prod
from typing import Any

from crfkit.data.sentence import Sentence, Span


@dataclass(frozen=True, slots=True, kw_only=True)
class Tagged(Sentence):
    """A sentence, or a whole text, with predicted labels. `spans` is None where the labels are plain tags."""

    labels: Sequence[str]
    text: str
    offsets: Sequence[tuple[int, int]]
    confidences: Sequence[float] = ()  # each label's marginal probability
    probability: float = 1.0  # of all the labels together

    def _repr_html_(self) -> str:
        from crfkit.report import render_html

        return render_html(self)


def as_tagged(sentence: Sentence, **changes: Any) -> Tagged:
    return Tagged(**{name: getattr(sentence, name) for name in _SENTENCE_FIELDS} | changes)


_SENTENCE_FIELDS = [field.name for field in fields(Sentence)]


def join_sentences(text: str, sentences: Sequence[Tagged], has_spans: bool) -> Tagged:
    """One record for a raw text. `meta["sentence_ends"]` counts the tokens up to the end of each sentence."""
    if len(sentences) == 1:
        return sentences[0]

    def joined(name: str) -> list[Any]:
        return list(chain.from_iterable(getattr(sentence, name) for sentence in sentences))

    spans: list[Span] | None = joined("spans") if has_spans else None
    names = sentences[0].columns if sentences else ()
    return Tagged(
        joined("tokens"),
        labels=joined("labels"),
        text=text,
        offsets=joined("offsets"),
        spans=spans,
        columns={name: [value for sentence in sentences for value in sentence.columns[name]] for name in names},
        meta={"sentence_ends": list(accumulate(map(len, sentences)))},
        confidences=joined("confidences"),
        probability=prod((sentence.probability for sentence in sentences), start=1.0),
    )
