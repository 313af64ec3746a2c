"""From the estimator's parameters, which are CRFsuite's, to a recipe for training."""

from collections.abc import Mapping
from math import isfinite
from typing import Any

from crfkit.errors import CrfkitError, unknown
from crfkit.sparse.recipe import ITERATIONS, Recipe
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
    "adagrad": {
        **_COMMON,
        "c1": 0.0,
        "c2": 1.0,
        "max_iterations": ITERATIONS["adagrad"],
        "learning_rate": SparseSettings.learning_rate,
    },
}
_LACKING = {
    "pa": "passive-aggressive",
    "passive-aggressive": "passive-aggressive",
    "arow": "adaptive regularisation of weights",
}
_OF_SOME_ALGORITHM = {name for own in DEFAULTS.values() for name in own} | {
    "pa_type",
    "c",
    "error_sensitive",
    "averaging",
    "variance",
    "gamma",
}
_ABOVE = {"calibration_eta": 0, "calibration_rate": 1, "learning_rate": 0}
_AT_LEAST = {"min_freq": -float("inf"), "period": 0}  # otherwise 0 for a real number, and 1 for a whole one


def make_recipe(parameters: Mapping[str, Any]) -> Recipe:
    algorithm = _algorithm(parameters["algorithm"])
    if parameters["trainer_cls"] is not None:
        raise CrfkitError("trainer_cls needs CRFsuite's trainer; leave it out, and read training_log_ after fit")
    values = dict(DEFAULTS[algorithm])
    given = {name: value for name, value in parameters.items() if name in _OF_SOME_ALGORITHM and value is not None}
    if algorithm == "lbfgs" and given.get("max_iterations") == 0:  # CRFsuite's way to say "no limit"
        del given["max_iterations"]
    for name, value in given.items():
        if name not in values:
            raise CrfkitError(f"the algorithm {algorithm!r} has no parameter {name}; it takes {', '.join(values)}")
        values[name] = _checked(name, value, type(values[name]))
    values.pop("linesearch", None)  # all of them lead to the same optimum
    if values["min_freq"] > 0:  # in CRFsuite the cut removes the pairs never seen, too
        values["all_possible_states"] = values["all_possible_transitions"] = False
    return Recipe(
        algorithm=algorithm,
        tolerance=values.pop("delta", 0.0),
        stay_near_start=bool(parameters["stay_near_start"]),
        boundary_weights=False,
        **{"c1": 0.0, "c2": 0.0, "learning_rate": 0.0, **values},
    )


def _algorithm(given: Any) -> str:
    name = "lbfgs" if given is None else str(given).lower().replace("averaged-perceptron", "ap")
    if name in _LACKING:
        raise CrfkitError(
            f"crfkit lacks the algorithm {name!r} ({_LACKING[name]}); choose from: {', '.join(sorted(DEFAULTS))}"
        )
    if name not in DEFAULTS:
        raise unknown("algorithm", given, DEFAULTS)
    return name


def _checked(name: str, value: Any, kind: type) -> Any:
    if kind is str:
        if value not in LINE_SEARCHES:
            raise unknown(name, value, LINE_SEARCHES)
        return value
    try:
        number = float(value)
    except (TypeError, ValueError):
        number = float("nan")
    if not isfinite(number) or kind(number) != number:
        expected = {bool: "True or False", int: "a whole number", float: "a finite number"}[kind]
        raise CrfkitError(f"{name} must be {expected}, but got {value!r}")
    if name in _ABOVE and number <= _ABOVE[name]:
        raise CrfkitError(f"{name} must be more than {_ABOVE[name]}, but got {value!r}")
    if number < (least := _AT_LEAST.get(name, int(kind is int))):
        raise CrfkitError(f"{name} must be at least {least}, but got {value!r}")
    return kind(number)
