"""Why a token got its label and not the runner-up."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

Path = NDArray[np.int32]
NEIGHBOURS = "(neighbouring labels)"


@dataclass(frozen=True)
class Explanation:
    """Why a token has its label: the best labelling that has `label` here, against the best that has `runner_up`.

    Attributes:
        position: The token's position in its item.
        token: The token.
        label: Its label.
        probability: That label's marginal.
        runner_up: The label with the next highest marginal, or `None` if no other is possible.
        runner_up_probability: That label's marginal.
        margin: The log odds of the two labellings.
        reasons: `(name, weight)` pairs that add up to the margin, largest first. Negative ones favour the runner-up.
    """

    position: int
    token: str
    label: str
    probability: float
    runner_up: str | None = None
    runner_up_probability: float = 0.0
    margin: float | None = None
    reasons: Sequence[tuple[str, float]] = ()


def explain_token(
    position: int,
    token: str,
    label: str,
    marginals: Mapping[str, float],
    best_path_with: Callable[[str, int], Path],
    log_probability: Callable[[Path], float],
    evidence: Callable[[int], Mapping[str, NDArray[np.floating]]],
) -> Explanation:
    """`evidence` gives the named terms, each with a value for every state, that add up to a token's scores."""
    rivals = dict(marginals)
    explanation = Explanation(position, token, label, min(rivals.pop(label), 1.0))
    if not any(rivals.values()):
        return explanation
    runner_up = max(rivals, key=rivals.__getitem__)
    winner = best_path_with(label, position)
    loser = best_path_with(runner_up, position)
    margin = log_probability(winner) - log_probability(loser)
    terms = {name: float(row[winner[position]] - row[loser[position]]) for name, row in evidence(position).items()}
    terms[NEIGHBOURS] = margin - sum(terms.values())
    reasons = sorted((term for term in terms.items() if not np.isclose(term[1], 0)), key=lambda term: -abs(term[1]))
    return replace(
        explanation, runner_up=runner_up, runner_up_probability=rivals[runner_up], margin=margin, reasons=reasons
    )
