"""A passage as the CRF takes it: a chain with one token for each expression, and the text round them in `meta`."""

from bisect import bisect_right
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from crfkit import Sentence
from crfkit_ru.numerals.context import Context, contexts
from crfkit_ru.numerals.finder import find
from crfkit_ru.numerals.forms import ACC, CARDINAL, LABELS, MASC, NEUT, NOM, ORDINAL, PLURAL, Form, select
from crfkit_ru.numerals.passage import Passage
from crfkit_ru.numerals.units import Units

_DAYS = select(ORDINAL, genders=[NEUT])
_PLAIN = select(CARDINAL, genders=[MASC]) - {LABELS[Form(CARDINAL, ACC, MASC, True)]}
_YEARS = select(ORDINAL, genders=[MASC, PLURAL]) | select(CARDINAL, [NOM], [MASC])


def as_sentence(
    passage: Passage, found: Sequence[Context] | None = None, labels: Any = None, **details: Any
) -> Sentence:
    offsets = passage.offsets()
    meta = {"contexts": contexts(passage) if found is None else found, **details.pop("meta", {})}
    tokens = [passage.text[start:end] for start, end in offsets]
    return Sentence(tokens, labels, text=passage.text, offsets=offsets, meta=meta, **details)


def candidates(context: Context) -> frozenset[str]:
    """The forms worth weighing. A noun rules out most, but it may be the wrong noun, so the plainest ones stay."""
    labels = context.expression.labels
    if context.shared or len(labels) < 8:
        return labels
    if context.role == "day":
        return _narrowed(labels, _DAYS, frozenset())
    if context.role == "year" and not context.unit:
        return _narrowed(labels, _YEARS, context.fit.labels)
    if context.role == "count" and context.expression.kind != "suffixed":
        is_year = context.expression.number is not None and len(context.expression.number.whole) == 4
        return _narrowed(labels, _PLAIN | _YEARS if is_year else _PLAIN, context.fit.labels)
    return labels


@lru_cache(1 << 12)
def _narrowed(labels: frozenset[str], usual: frozenset[str], fitting: frozenset[str]) -> frozenset[str]:
    return labels & (usual | fitting) or labels


def contexts_of(sentence: Sentence, units: Units) -> Sequence[Context | None]:
    """Each token's context. Of a sentence that came as words, only a token that starts an expression has one."""
    if "contexts" in sentence.meta:
        return sentence.meta["contexts"]
    text, starts = "", []
    for token in sentence.tokens:
        starts.append(len(text))
        text += token + " "
    passage = find(text, units)
    found: list[Context | None] = [None] * len(sentence)
    for (start, _), context in zip(passage.offsets(), contexts(passage), strict=True):
        position = bisect_right(starts, start) - 1
        found[position] = found[position] or context
    return found
