"""Expressions as the CRF takes them: a chain with one token for each, which carries the words round them."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

from crfkit import Sentence
from crfkit_ru.numerals.context.record import Context, Role
from crfkit_ru.numerals.context.resolve import contexts
from crfkit_ru.numerals.features.lists import agrees_with_previous
from crfkit_ru.numerals.finder import Finder
from crfkit_ru.numerals.text.passage import Passage


class Check(NamedTuple):
    """One gold expression. It is right if all the tokens that it covers have labels that say its words."""

    kind: str
    right_labels: tuple[tuple[int, frozenset[str]], ...]  # of each token, by its position; none if no token covers it
    forms: frozenset[str] = frozenset()  # the gold forms of the first token, where the source states them


@dataclass(frozen=True, slots=True, kw_only=True)
class Chain(Sentence):
    """A sentence whose tokens are expressions."""

    contexts: Sequence[Context | None] = field(repr=False, compare=False)
    checks: Sequence[Check] | None = None  # the gold, as it is scored
    source: str = ""  # names a kind of training data whose mix of forms differs from that of real text

    def without_gold(self, tokens: Sequence[str]) -> Self:
        if self.labels is None and self.checks is None and self.spans is None and self.record is None:
            return self  # the task folds no token, and a copy would cost as much as its features
        return replace(Sentence.without_gold(self, tokens), checks=None)


def runs(found: Sequence[Context], whole_lines: bool) -> Iterator[slice]:
    """The stretches that make one chain each: numbers that share a case, such as the members of a list."""
    start = 0
    for position in range(1, len(found)):
        context = found[position]
        if context.role is Role.ABBREVIATION or not (whole_lines or agrees_with_previous(context)):
            yield slice(start, position)
            start = position
    if found:
        yield slice(start, len(found))


def chains(passage: Passage, found: Sequence[Context], whole_lines: bool, text: str, shift: int = 0) -> Iterator[Chain]:
    """The chains of a passage that starts at `shift` in `text`."""
    places = [passage.place(*context.expression.extent) for context in found]
    for run in runs(found, whole_lines):
        offsets = [(start + shift, end + shift) for start, end in places[run]]
        yield Chain([text[start:end] for start, end in offsets], text=text, offsets=offsets, contexts=found[run])


def contexts_of(sentence: Sentence, finder: Finder) -> Sequence[Context | None]:
    """Each token's context. Of a sentence that came as words, only a token that starts an expression has one."""
    if isinstance(sentence, Chain):
        return sentence.contexts
    text, starts = "", []
    for token in sentence.tokens:
        starts.append(len(text))
        text += token + " "
    passage = finder.find(text)
    found: list[Context | None] = [None] * len(sentence)
    for (start, _), context in zip(passage.offsets(), contexts(passage), strict=True):
        position = bisect_right(starts, start) - 1
        found[position] = found[position] or context
    return found
