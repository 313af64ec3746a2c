"""From the probabilities of forms to the likeliest words. Several forms often sound alike, so theirs add up."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from crfkit_ru.numerals.grammar.forms import ABSENT
from crfkit_ru.numerals.passage import Expression


class Option(NamedTuple):
    words: str
    probability: float
    label: str  # the likeliest of the forms that give these words


def options(expression: Expression, probabilities: NDArray[np.floating], labels: Sequence[str]) -> list[Option]:
    """All the readings, the likeliest first."""
    if isinstance(expression.speak, str):
        return [Option(expression.speak, 1.0, ABSENT)]
    return sorted({each.words: each for each in _sums(expression, probabilities, labels)}.values(), key=_unlikeliness)


def best(expression: Expression, probabilities: NDArray[np.floating], labels: Sequence[str]) -> Option:
    """The first of `options`, found sooner: its probability counts only the forms that it took to settle it."""
    if isinstance(expression.speak, str):
        return Option(expression.speak, 1.0, ABSENT)
    top = int(probabilities.argmax())
    if (share := float(probabilities[top])) > 0.5:
        return Option(expression.say(labels[top]), share, labels[top])
    majority = next((each for each in _sums(expression, probabilities, labels) if each.probability > 0.5), None)
    return majority or options(expression, probabilities, labels)[0]


def _sums(expression: Expression, probabilities: NDArray[np.floating], labels: Sequence[str]) -> Iterator[Option]:
    """Go through the forms from the likeliest down, and give each one's reading with its total so far."""
    found: dict[str, Option] = {}
    shares = probabilities.tolist()
    for index in (-probabilities).argsort(kind="stable").tolist():
        if labels[index] in expression.labels:
            words = expression.say(labels[index])
            _, total, label = found.get(words) or Option(words, 0.0, labels[index])
            found[words] = Option(words, min(1.0, total + shares[index]), label)
            yield found[words]


def _unlikeliness(option: Option) -> float:
    return -option.probability
