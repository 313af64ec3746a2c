"""A tagger's answer."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from itertools import accumulate, chain, groupby
from math import prod
from typing import Any

from crfkit.data.markup import render_html
from crfkit.data.schemes import OUTSIDE
from crfkit.data.sentence import Sentence, Span


@dataclass(frozen=True, slots=True, kw_only=True)
class Tagged(Sentence):
    """A sentence, or a whole text, with predicted labels. `spans` is `None` where the labels are plain tags.

    Attributes:
        labels: The predicted label of each token.
        text: The text as it was given or, for bare tokens, the tokens joined.
        offsets: Each token's `(start, end)` in `text`.
        confidences: Each label's marginal probability.
        probability: The probability of all the labels together.
        sentence: If a subclass of `Sentence` was tagged, that sentence, so that `Task.render` can read its fields.
    """

    labels: Sequence[str]
    text: str
    offsets: Sequence[tuple[int, int]]
    confidences: Sequence[float] = ()
    probability: float = 1.0
    sentence: Sentence | None = field(default=None, repr=False, compare=False)

    @property
    def fields(self) -> Sequence[Span]:
        """The parts of an address, a citation or the like: the spans or, for plain tags, each run of one tag but `O`.

        A run has the confidence of its least sure token.
        """
        if self.spans is not None:
            return self.spans
        found = []
        for label, run in groupby(range(len(self)), self.labels.__getitem__):
            positions = list(run)
            if label != OUTSIDE:
                start = self.offsets[positions[0]][0]
                end = self.offsets[positions[-1]][1]
                confidence = min(self.confidences[positions[0] : positions[-1] + 1], default=None)
                found.append(Span(start, end, label, self.text[start:end], confidence))
        return found

    def _repr_html_(self) -> str:
        return render_html(self)


def as_tagged(sentence: Sentence, **changes: Any) -> Tagged:
    if type(sentence) not in (Sentence, Tagged):
        changes["sentence"] = sentence.without_gold(sentence.tokens)
    return Tagged(**{name: getattr(sentence, name) for name in _SENTENCE_FIELDS} | changes)


_SENTENCE_FIELDS = [declared.name for declared in fields(Sentence)]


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
