"""Everything that steers one training, whether it comes from a task's settings or from the estimator."""

from dataclasses import dataclass, fields

from crfkit.errors import CrfkitError
from crfkit.settings import declarations
from crfkit.sparse.settings import SparseSettings

ITERATIONS = {"lbfgs": 300, "adagrad": 10, "l2sgd": 30, "ap": 30, "pa": 30, "arow": 30}

# The settings that only some algorithms heed, other than c1.
_HEEDED_BY = {
    "c2": ("lbfgs", "adagrad", "l2sgd"),
    "tolerance": ("lbfgs", "adagrad", "l2sgd"),
    "learning_rate": ("adagrad",),
    **dict.fromkeys(("pa_type", "pa_c", "pa_error_sensitive", "pa_averaging"), ("pa",)),
    **dict.fromkeys(("arow_variance", "arow_gamma"), ("arow",)),
}


@dataclass(frozen=True, kw_only=True)
class Hyperparameters:
    """Fields without a note are those of SparseSettings."""

    algorithm: str
    c1: float
    c2: float
    max_iterations: int
    tolerance: float
    learning_rate: float
    min_freq: float
    all_possible_states: bool
    all_possible_transitions: bool
    stay_near_start: bool
    candidate_states: bool = False
    pa_type: int = 1
    c: float = 1.0  # the setting pa_c
    error_sensitive: bool = True  # pa_error_sensitive
    averaging: bool = True  # pa_averaging
    variance: float = 1.0  # arow_variance
    gamma: float = 1.0  # arow_gamma
    boundary_weights: bool = True  # whether the first and the last label of a sentence have weights
    period: int = 10  # the iterations over which `tolerance` is measured
    epsilon: float = 1e-5  # lbfgs stops at |gradient| <= epsilon * max(1, |w|); ap, pa and arow at this mean loss
    num_memories: int = 6  # the pairs of steps and gradient changes that lbfgs keeps
    max_linesearch: int = 20  # trials in one line search
    calibration_eta: float = 0.1  # the first step size that l2sgd tries
    calibration_rate: float = 2.0  # the factor between two step sizes that it tries
    calibration_samples: int = 1000  # the sentences that it tries them on
    calibration_candidates: int = 10  # it stops when this many have helped,
    calibration_max_trials: int = 20  # or when this many were tried

    @classmethod
    def from_settings(cls, settings: SparseSettings) -> "Hyperparameters":
        _refuse_unheeded(settings)
        shared = {field.name for field in fields(SparseSettings)} & {field.name for field in fields(cls)}
        values = {name: getattr(settings, name) for name in shared}
        values["max_iterations"] = settings.max_iterations or ITERATIONS[settings.algorithm]
        return cls(
            **values,
            c=settings.pa_c,
            error_sensitive=settings.pa_error_sensitive,
            averaging=settings.pa_averaging,
            variance=settings.arow_variance,
            gamma=settings.arow_gamma,
        )


def _refuse_unheeded(settings: SparseSettings) -> None:
    """A value that is the task's default, or one of its presets', was not the user's choice."""
    algorithm = settings.algorithm
    if settings.c1 and algorithm not in ("lbfgs", "adagrad"):
        raise CrfkitError(f"{algorithm} has no L1 penalty; set c1 to 0, or choose lbfgs or adagrad")
    declared = declarations(type(settings))
    for name, algorithms in _HEEDED_BY.items():
        default = declared[name].default
        usual = [default, *(preset.get(name, default) for preset in settings.presets.values())]
        value = getattr(settings, name)
        if algorithm not in algorithms and value not in usual and not (name == "c2" and value == 0):
            raise CrfkitError(
                f"the algorithm {algorithm} does not use {name}; leave it out, or choose {' or '.join(algorithms)}"
            )
