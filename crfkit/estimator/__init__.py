"""A scikit-learn estimator that stands in for `sklearn_crfsuite`."""

from importlib import import_module
from typing import Any

from crfkit.estimator import metrics, utils
from crfkit.estimator.crf import CRF

__all__ = ["CRF", "metrics", "scorers", "utils"]


def __getattr__(name: str) -> Any:
    """The scorers load on first use, because they import all of scikit-learn's metrics."""
    if name != "scorers":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return import_module(f"{__name__}.scorers")
