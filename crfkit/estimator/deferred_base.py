"""Puts off importing scikit-learn, which takes longer than loading a model, and which tagging never calls.

An estimator inherits from `DeferredBaseEstimator`. Once scikit-learn is in use, `sklearn.base.BaseEstimator` takes
its place among the bases, so that cloning, metadata routing and the notebook view are scikit-learn's own code.
"""

import sys
import threading
from typing import Any

from crfkit.errors import CrfkitError

_lock = threading.RLock()


class DeferredBaseEstimator:
    """Stands in for `BaseEstimator` until one of its members is asked for, or `inherit_if_imported` finds it."""

    def __init_subclass__(cls) -> None:
        # A user's subclass may call `super().get_params()`, which `__getattr__` would not see.
        if DeferredBaseEstimator not in cls.__bases__ and inherit_base_estimator():
            cls.__init_subclass__()

    def __getattr__(self, name: str) -> Any:
        # `copy`, `pickle` and NumPy probe for optional special methods, none of which BaseEstimator adds.
        may_be_inherited = not name.startswith("__") or name.startswith("__sklearn")
        if may_be_inherited and not inherit_base_estimator():
            raise AttributeError(f"{type(self).__name__} has no {name}; if it is scikit-learn's, install scikit-learn")
        return object.__getattribute__(self, name)

    def __repr__(self) -> str:
        return repr(self) if inherit_base_estimator() else object.__repr__(self)


def inherit_base_estimator() -> bool:
    """Import scikit-learn, and put its `BaseEstimator` in the place of the stand-in. False if it is not installed."""
    try:
        from sklearn.base import BaseEstimator
    except ModuleNotFoundError:
        return False
    with _lock:
        for estimator_class in DeferredBaseEstimator.__subclasses__():
            estimator_class.__bases__ = (BaseEstimator,)
            estimator_class.__init_subclass__()  # adds set_fit_request and the like
    return True


def inherit_if_imported() -> None:
    """Call it when an estimator is made, so that `isinstance` holds in every program that has scikit-learn in use."""
    if "sklearn.base" in sys.modules:
        inherit_base_estimator()


def not_fitted_error(message: str) -> ValueError:
    try:
        from sklearn.exceptions import NotFittedError
    except ModuleNotFoundError:
        return CrfkitError(message)
    return NotFittedError(message)
