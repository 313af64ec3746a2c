"""A passage as the CRF takes it: a chain with one token for each expression, and the text round them in `meta`."""

from bisect import bisect_right
from collections.abc import Sequence
from typing import Any

from crfkit import Sentence
from crfkit_ru.numerals.context.resolve import Context, contexts
from crfkit_ru.numerals.finder import find
from crfkit_ru.numerals.grammar.units import Units
from crfkit_ru.numerals.passage import Passage


def as_sentence(
    passage: Passage, found: Sequence[Context] | None = None, labels: Any = None, **details: Any
) -> Sentence:
    offsets = passage.offsets()
    meta = {"contexts": contexts(passage) if found is None else found, **details.pop("meta", {})}
    tokens = [passage.text[start:end] for start, end in offsets]
    return Sentence(tokens, labels, text=passage.text, offsets=offsets, meta=meta, **details)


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
