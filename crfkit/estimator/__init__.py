"""A scikit-learn estimator that stands in for `sklearn_crfsuite`."""

from crfkit.estimator import metrics, scorers, utils
from crfkit.estimator.crf import CRF

__all__ = ["CRF", "metrics", "scorers", "utils"]
