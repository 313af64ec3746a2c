"""Fitting, loading and tagging leave scikit-learn unimported, and the estimator is whole once it is imported."""

import subprocess
import sys

from sklearn.base import BaseEstimator

from crfkit.estimator import CRF, deferred_base

PROGRAM = """
import copy, pickle, sys
import crfkit.crfsuite
from crfkit.estimator import CRF

X, y = [[{"w": "a"}, {"w": "b"}]] * 4, [["A", "B"]] * 4
crf = copy.deepcopy(pickle.loads(pickle.dumps(CRF(c2=0.5).fit(X, y))))
assert crf.score(X, y) == 1 and crf.tagger_.tag(X[0]) == y[0]
assert not {"sklearn", "joblib", "pandas", "torch"} & set(sys.modules)

sys.modules["sklearn"] = None  # as if it were not installed
assert "CRF" in repr(crf) and not hasattr(crf, "get_params")
del sys.modules["sklearn"]

from sklearn.base import BaseEstimator, clone

assert repr(clone(crf)) == "CRF(c2=0.5)" and isinstance(crf, BaseEstimator) and hasattr(crf, "set_fit_request")
"""


def test_scikit_learn_is_imported_only_when_it_is_needed():
    result = subprocess.run([sys.executable, "-c", PROGRAM], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


def test_each_way_in_makes_the_estimator_a_base_estimator():
    def new_estimator():
        class Estimator(deferred_base.DeferredBaseEstimator):
            def __init__(self, c2=1):
                self.c2 = c2

            def fit(self, X, y, sample_weight=None): ...

        return Estimator(c2=2)

    assert isinstance(CRF(), BaseEstimator)
    assert not isinstance(new_estimator(), BaseEstimator)
    assert new_estimator().get_params() == {"c2": 2}
    assert repr(new_estimator()) == "Estimator(c2=2)"
    assert new_estimator().__sklearn_tags__().requires_fit
    assert new_estimator().get_metadata_routing().fit.requests == {"sample_weight": None}

    class Subclass(type(new_estimator())):
        def fit(self, X, y, groups=None): ...

    assert issubclass(Subclass, BaseEstimator)
    assert "groups" in Subclass().set_fit_request.__signature__.parameters
