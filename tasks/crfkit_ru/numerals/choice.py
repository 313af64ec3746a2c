"""From the probabilities of labels to the likeliest words. Several labels often sound alike, so theirs add up."""

from collections.abc import Mapping, Sequence
from math import isclose
from operator import attrgetter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from crfkit_ru.numerals.context.record import Context
from crfkit_ru.numerals.expression import Ambiguity
from crfkit_ru.numerals.grammar.senses import SENSE_OF

Row = NDArray[np.floating]  # the probability of each of the model's labels


class Option(NamedTuple):
    words: str  # for the expression's whole extent
    probability: float
    label: str  # the likeliest of the labels that give these words


def options(context: Context, row: Row | None, columns: Mapping[str, int]) -> list[Option]:
    """All the readings, the likeliest first. `row` may be None where there is only one candidate."""
    expression = context.expression
    if row is None:
        return [Option(expression.say(label), 1.0, label) for label in context.candidates]
    values = row.tolist()
    # Training and forcing may give a token a label that is not among its candidates.
    by_label = {label: values[columns[label]] for label in expression.choices if label in columns}
    if expression.ambiguity:
        by_label = _without_ties(expression.ambiguity, by_label)
    found: dict[str, Option] = {}
    for label in sorted(by_label, key=lambda label: (-by_label[label], label)):
        if by_label[label] or label in context.candidates:
            words = expression.say(label)
            _, total, likeliest = found.get(words) or Option(words, 0.0, label)
            found[words] = Option(words, total + by_label[label], likeliest)
    return sorted(found.values(), key=attrgetter("probability"), reverse=True)


def best_label(context: Context, row: Row | None, labels: Sequence[str], columns: Mapping[str, int]) -> str:
    """The label of the first of `options`, found sooner."""
    if row is None:
        return next(iter(context.candidates))
    top = int(row.argmax())
    return labels[top] if row[top] > 0.5 else options(context, row, columns)[0].label


def softened(ranked: list[Option], temperature: float) -> list[Option]:
    """Temperature scaling, which keeps the order. A CRF is too sure of itself on text unlike its training data."""
    weights = [option.probability ** (1 / temperature) for option in ranked]
    total = sum(weights) or 1.0
    return [option._replace(probability=weight / total) for option, weight in zip(ranked, weights, strict=True)]


def _without_ties(ambiguity: Ambiguity, by_label: dict[str, float]) -> dict[str, float]:
    """A model that never saw an ambiguity gives all its senses one probability. Then the rule's guess stands."""
    totals = dict.fromkeys(ambiguity.senses, 0.0)
    for label, probability in by_label.items():
        totals[SENSE_OF[label][0]] += probability
    guess, *others = totals
    tied = {sense for sense in others if isclose(totals[sense], totals[guess], rel_tol=1e-4)}
    return {label: probability for label, probability in by_label.items() if SENSE_OF[label][0] not in tied}
