"""From the estimator's parameters, which are CRFsuite's, to those of a training."""

from collections.abc import Mapping
from math import isfinite
from numbers import Integral
from typing import Any

import numpy as np

from crfkit.errors import CrfkitError, unknown
from crfkit.limits import available_cores
from crfkit.model import Run
from crfkit.sparse.hyperparameters import ITERATIONS, Hyperparameters
from crfkit.sparse.settings import SparseSettings

UNLIMITED = 2**31 - 1
LINE_SEARCHES = ("MoreThuente", "Backtracking", "StrongBacktracking")

# What each algorithm takes, with its defaults.
_COMMON = {"min_freq": 0.0, "all_possible_states": False, "all_possible_transitions": False}
DEFAULTS: dict[str, dict[str, Any]] = {
    "lbfgs": {
        **_COMMON,
        "c1": 0.0,
        "c2": 1.0,
        "max_iterations": UNLIMITED,
        "num_memories": 6,
        "epsilon": 1e-5,
        "period": 10,
        "delta": 1e-5,
        "linesearch": LINE_SEARCHES[0],
        "max_linesearch": 20,
    },
    "l2sgd": {
        **_COMMON,
        "c2": 1.0,
        "max_iterations": 1000,
        "period": 10,
        "delta": 1e-6,
        "calibration_eta": 0.1,
        "calibration_rate": 2.0,
        "calibration_samples": 1000,
        "calibration_candidates": 10,
        "calibration_max_trials": 20,
    },
    "ap": {**_COMMON, "max_iterations": 100, "epsilon": 0.0},
    "pa": {
        **_COMMON,
        "pa_type": 1,
        "c": 1.0,
        "error_sensitive": True,
        "averaging": True,
        "max_iterations": 100,
        "epsilon": 0.0,
    },
    "arow": {**_COMMON, "variance": 1.0, "gamma": 1.0, "max_iterations": 100, "epsilon": 0.0},
    "adagrad": {
        **_COMMON,
        "c1": 0.0,
        "c2": 1.0,
        "max_iterations": ITERATIONS["adagrad"],
        "learning_rate": SparseSettings.learning_rate,
    },
}
ALGORITHM_PARAMETERS = list(dict.fromkeys(name for defaults in DEFAULTS.values() for name in defaults))

_LONG_ALGORITHM_NAMES = {"averaged-perceptron": "ap", "passive-aggressive": "pa"}
_CRFSUITE_NAMES = {
    "min_freq": "feature.minfreq",
    "all_possible_states": "feature.possible_states",
    "all_possible_transitions": "feature.possible_transitions",
    "pa_type": "type",
}
_EXCLUSIVE_MINIMUM = {
    "calibration_eta": 0,
    "calibration_rate": 1,
    "learning_rate": 0,
    "c": 0,
    "variance": 0,
    "gamma": 0,
}
_MINIMUM = {
    "min_freq": -float("inf"),
    "period": 0,
    "pa_type": 0,
}  # otherwise 0 for a real number, and 1 for a whole one
_MAXIMUM = {"pa_type": 2}


def crfsuite_name(name: str) -> str:
    """What CRFsuite calls a parameter of the estimator."""
    return _CRFSUITE_NAMES.get(name, name.replace("calibration_", "calibration."))


def algorithm_name(given: Any) -> str:
    name = "lbfgs" if given is None else str(given).lower()
    name = _LONG_ALGORITHM_NAMES.get(name, name)
    if name not in DEFAULTS:
        raise unknown("algorithm", given, DEFAULTS)
    return name


def make_hyperparameters(algorithm: str, given: Mapping[str, Any], stay_near_start: bool = True) -> Hyperparameters:
    values = dict(DEFAULTS[algorithm])
    for name, value in given.items():
        if name not in values:
            raise CrfkitError(f"the algorithm {algorithm!r} has no parameter {name}; it takes {', '.join(values)}")
        values[name] = checked_value(algorithm, name, value, shown_name=name)
    values["max_iterations"] = values["max_iterations"] or UNLIMITED
    values.pop("linesearch", None)  # all of them lead to the same optimum
    if values["min_freq"] > 0:  # in CRFsuite the cut removes the pairs never seen, too
        values["all_possible_states"] = values["all_possible_transitions"] = False
    return Hyperparameters(
        algorithm=algorithm,
        tolerance=values.pop("delta", 0.0),
        stay_near_start=stay_near_start,
        boundary_weights=False,
        **{"c1": 0.0, "c2": 0.0, "learning_rate": 0.0, **values},
    )


def checked_value(algorithm: str, name: str, value: Any, shown_name: str) -> Any:
    """The value in the type of the parameter's default. A number may be given as text, as CRFsuite takes it."""
    kind = type(DEFAULTS[algorithm][name])
    if kind is str:
        if value not in LINE_SEARCHES:
            raise unknown(shown_name, value, LINE_SEARCHES)
        return value
    number = _converted(value, kind, shown_name)
    # To CRFsuite's L-BFGS, 0 iterations mean no limit.
    minimum = 0 if (algorithm, name) == ("lbfgs", "max_iterations") else _MINIMUM.get(name, int(kind is int))
    if name in _EXCLUSIVE_MINIMUM and number <= _EXCLUSIVE_MINIMUM[name]:
        raise CrfkitError(f"{shown_name} must be more than {_EXCLUSIVE_MINIMUM[name]}, but got {value!r}")
    if number < minimum:
        raise CrfkitError(f"{shown_name} must be at least {minimum}, but got {value!r}")
    if number > _MAXIMUM.get(name, number):
        raise CrfkitError(f"{shown_name} must be at most {_MAXIMUM[name]}, but got {value!r}")
    return number


def checked_flag(value: Any, name: str) -> bool:
    """Any text would be true, "False" too."""
    return value is not None and _converted(value, bool, name)


def make_run(random_state: Any, n_jobs: Any) -> Run:
    return Run(_seed(random_state), _threads(n_jobs))


def _converted(value: Any, kind: type, name: str) -> Any:
    try:
        number = float(value)
    except (TypeError, ValueError):
        number = float("nan")
    if not isfinite(number) or kind(number) != number:
        expected = {bool: "True or False", int: "a whole number", float: "a finite number"}[kind]
        raise CrfkitError(f"{name} must be {expected}, but got {value!r}")
    return kind(number)


def _seed(random_state: Any) -> int:
    if random_state is None or isinstance(random_state, Integral):
        return int(random_state or 0)
    if isinstance(random_state, np.random.Generator):
        return int(random_state.integers(2**31))
    if isinstance(random_state, np.random.RandomState) or random_state is np.random:
        return int(random_state.randint(2**31))
    raise CrfkitError(f"random_state must be a whole number or one of NumPy's generators, but got {random_state!r:.60}")


def _threads(n_jobs: Any) -> int:
    if n_jobs is not None and not (isinstance(n_jobs, Integral) and n_jobs):
        raise CrfkitError(f"n_jobs is a number of threads, or -1 for all cores, but got {n_jobs!r}")
    jobs = int(n_jobs or 1)
    return jobs if jobs > 0 else max(available_cores() + 1 + jobs, 1)
