"""Everything that steers one training, whether it comes from a task's settings or from the estimator."""

from dataclasses import dataclass, fields

from crfkit.errors import CrfkitError
from crfkit.sparse.settings import SparseSettings

ITERATIONS = {"lbfgs": 300, "adagrad": 10, "l2sgd": 30, "ap": 30}


@dataclass(frozen=True, kw_only=True)
class Recipe:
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
    boundary_weights: bool = True  # for the first and the last label of a sentence
    period: int = 10  # the iterations over which `tolerance` is measured
    epsilon: float = 1e-5  # lbfgs stops at |gradient| <= epsilon * max(1, |w|), and ap at this error rate
    num_memories: int = 6
    max_linesearch: int = 20
    calibration_eta: float = 0.1  # l2sgd tries step sizes from here,
    calibration_rate: float = 2.0  # this factor apart,
    calibration_samples: int = 1000  # on this many sentences,
    calibration_candidates: int = 10  # until so many have helped
    calibration_max_trials: int = 20  # or so many were tried

    @classmethod
    def from_settings(cls, settings: SparseSettings) -> "Recipe":
        shared = {field.name for field in fields(SparseSettings)} & {field.name for field in fields(cls)}
        values = {name: getattr(settings, name) for name in shared}
        if settings.c1 and settings.algorithm in ("l2sgd", "ap"):
            raise CrfkitError(f"{settings.algorithm} has no L1 penalty; set c1 to 0, or choose lbfgs or adagrad")
        values["max_iterations"] = settings.max_iterations or ITERATIONS[settings.algorithm]
        return cls(**values)
