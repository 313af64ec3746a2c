"""Span confidence that means what it says: of the spans given 0.9, nine in ten are right.

A CRF's own probabilities are too high once it has fitted its training data closely, and too low under a strong
penalty. Beta calibration (Kull, Silva Filho and Flach, 2017) corrects both. It never reorders the spans.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

MIN_SPANS = 50  # fewer say too little about the model
PRIOR_STRENGTH = 1.0  # how hard the fit is pulled toward changing nothing
_EPSILON = 1e-6  # nearer than this to 0 or 1, a probability from float32 scores is rounding noise
_LOWER_BOUNDS = np.array([0.01, 0.01, -np.inf])
_NEWTON_STEPS = 20
_STEP_SIZES = (1, 0.5, 0.1, 0.01, 0.001, 0)


class Calibration(NamedTuple):
    """logit(confidence) = low_slope * log(p) - high_slope * log(1 - p) + bias. The default changes nothing."""

    low_slope: float = 1.0
    high_slope: float = 1.0
    bias: float = 0.0

    @classmethod
    def fit(cls, probabilities: ArrayLike, is_right: ArrayLike) -> "Calibration | None":
        """The likeliest calibration for spans that had these probabilities, or None if there are too few."""
        targets = np.asarray(is_right, np.float64)
        if len(targets) < MIN_SPANS:
            return None
        features = _features(probabilities)
        identity = np.array(cls())

        def loss(weights: NDArray[np.float64]) -> float:
            logits = features @ weights
            penalty = PRIOR_STRENGTH / 2 * np.square(weights - identity).sum()
            return np.logaddexp(0, logits).sum() - targets @ logits + penalty

        # Newton's method. A slope that reaches its lower bound stays there, so that the order of the spans is kept.
        weights = identity
        for _ in range(_NEWTON_STEPS):
            fitted = _sigmoid(features @ weights)
            gradient = features.T @ (fitted - targets) + PRIOR_STRENGTH * (weights - identity)
            hessian = features.T * (fitted * (1 - fitted)) @ features + PRIOR_STRENGTH * np.eye(3)
            free = (weights > _LOWER_BOUNDS) | (gradient < 0)
            step = np.zeros(3)
            step[free] = np.linalg.solve(hessian[free][:, free], gradient[free])
            weights = min((np.maximum(weights - size * step, _LOWER_BOUNDS) for size in _STEP_SIZES), key=loss)
        return cls(*weights.round(4).tolist())

    def apply(self, probabilities: ArrayLike) -> NDArray[np.float64]:
        return _sigmoid(_features(probabilities) @ np.array(self))


def calibration_error(confidences: ArrayLike, is_right: ArrayLike, bins: int = 10) -> float:
    """The expected calibration error: the mean gap between confidence and accuracy, over bins of equal width."""
    values = np.asarray(confidences, np.float64)
    bin_of_span = np.minimum((values * bins).astype(int), bins - 1)
    gaps = np.bincount(bin_of_span, values - np.asarray(is_right, np.float64))
    return float(np.abs(gaps).sum() / len(values))


def _features(probabilities: ArrayLike) -> NDArray[np.float64]:
    clipped = np.clip(np.asarray(probabilities, np.float64), _EPSILON, 1 - _EPSILON)
    return np.column_stack([np.log(clipped), -np.log1p(-clipped), np.ones(len(clipped))])


def _sigmoid(logits: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.exp(-np.logaddexp(0, -logits))
