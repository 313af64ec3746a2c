"""A scikit-learn estimator that stands in for `sklearn_crfsuite`."""

from crfkit._lazy import lazy_exports
from crfkit.estimator import metrics, utils
from crfkit.estimator.crf import CRF

__all__ = ["CRF", "metrics", "scorers", "utils"]

# The scorers import scikit-learn, which tagging does not need.
__getattr__ = lazy_exports(__name__, {"crfkit.estimator.scorers": []})
