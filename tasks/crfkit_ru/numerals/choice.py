"""From the probabilities of forms to the likeliest words. Several forms often sound alike, so theirs add up."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from crfkit_ru.numerals.passage import Expression


class Option(NamedTuple):
    words: str
    probability: float
    label: str  # the likeliest of the forms that give these words


def options(
    expression: Expression, probabilities: NDArray[np.floating], labels: Sequence[str], all: bool = True
) -> list[Option]:
    """The readings, the likeliest first. Without `all`, it stops as soon as the first is certain."""
    if isinstance(expression.speak, str):
        return [Option(expression.speak, 1.0, next(iter(expression.labels)))]
    found: dict[str, Option] = {}
    shares = probabilities.tolist()
    for index in (-probabilities).argsort(kind="stable").tolist():
        if labels[index] in expression.labels:
            words = expression.say(labels[index])
            _, total, label = found.get(words) or Option(words, 0.0, labels[index])
            found[words] = Option(words, min(1.0, total + shares[index]), label)
            if not all and found[words].probability > 0.5:
                return [found[words]]
    return sorted(found.values(), key=lambda option: -option.probability)
