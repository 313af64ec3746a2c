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
_MIN_SLOPE = 0.01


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
        from scipy.optimize import minimize

        features = _features(probabilities)
        identity = np.array(cls())

        def loss_and_gradient(weights: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
            logits = features @ weights
            change = weights - identity
            loss = np.logaddexp(0, logits).sum() - targets @ logits + PRIOR_STRENGTH / 2 * change @ change
            return loss, features.T @ (_sigmoid(logits) - targets) + PRIOR_STRENGTH * change

        bounds = [(_MIN_SLOPE, None), (_MIN_SLOPE, None), (None, None)]
        return cls(*minimize(loss_and_gradient, identity, jac=True, bounds=bounds).x.round(4).tolist())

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
