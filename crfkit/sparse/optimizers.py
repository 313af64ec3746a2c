"""One interface to all optimisers, and L-BFGS behind it."""

import warnings
from collections.abc import Callable
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from crfkit.errors import CrfkitError, CrfkitWarning
from crfkit.sparse.lbfgs import Lbfgs, LineSearchFailed, NotFiniteAtStart, norm
from crfkit.sparse.likelihood import NegativeLogLikelihood
from crfkit.sparse.online import ONLINE_OPTIMIZERS, Adagrad
from crfkit.sparse.problem import TrainingProblem, Vector
from crfkit.sparse.settings import SparseSettings
from crfkit.storage.state import State

Progress = Callable[[float], None]
ADAGRAD_EPOCHS = 2
MIN_ADAGRAD_SENTENCES = 200


class Optimizer(Protocol):
    """Improves the weights of a TrainingProblem. A Trainer or the estimator decides for how long."""

    @property
    def iterations(self) -> int:
        """How many are done."""

    def iterate(self, progress: Progress) -> float | None:
        """Improve the weights and return the loss, or None if there is no more to gain."""

    def vector(self) -> Vector:
        """A copy of the weights."""

    def details(self) -> dict[str, float]:
        """What else a log can say of the last iteration."""

    def checkpoint(self) -> State: ...

    def restore(self, state: State) -> None: ...


def new_optimizer(problem: TrainingProblem, seed: int, threads: int) -> Optimizer:
    algorithm = problem.hyperparameters.algorithm
    return LbfgsOptimizer(problem, threads) if algorithm == "lbfgs" else ONLINE_OPTIMIZERS[algorithm](problem, seed)


class LbfgsOptimizer:
    """L-BFGS on the distance of the weights from the centre of the penalties.

    From zero and with enough data, the first iteration begins with two epochs of adagrad. They come as near the optimum
    as some 25 iterations would, and their squared gradients make a better preconditioner than counts do.
    """

    def __init__(self, problem: TrainingProblem, threads: int) -> None:
        self._problem = problem
        self._threads = threads
        self._lbfgs: Lbfgs | None = None

    @property
    def iterations(self) -> int:
        return max(len(self._lbfgs.losses) - 1, 0) if self._lbfgs else 0

    def iterate(self, progress: Progress) -> float | None:
        if self._lbfgs is None:
            start = _start_by_adagrad if _suits_adagrad(self._problem) else _plain_start
            self._lbfgs = self._new_lbfgs(*start(self._problem))
        try:
            return self._lbfgs.losses[-1] if self._lbfgs.iterate() else None
        except NotFiniteAtStart:
            raise self._problem.failure() from None
        except LineSearchFailed:
            advice = "raise c2 or max_linesearch, or look for features with extreme values"
            if not self.iterations:
                raise CrfkitError(f"the line search failed at once, so nothing was learned; {advice}") from None
            message = f"the line search failed after iteration {self.iterations}, short of the optimum; {advice}"
            warnings.warn(message, CrfkitWarning, stacklevel=2)
            return None

    def vector(self) -> Vector:
        point = self._lbfgs.point if self._lbfgs else _plain_start(self._problem)[0]
        centre = self._problem.centre
        return point.copy() if centre is None else point + centre

    def details(self) -> dict[str, float]:
        if (lbfgs := self._lbfgs) is None:
            return {}
        return {
            "error_norm": norm(lbfgs.gradient()),
            "linesearch_trials": lbfgs.trials,
            "linesearch_step": lbfgs.step_size,
        }

    def checkpoint(self) -> State:
        return self._lbfgs.checkpoint() if self._lbfgs else State()

    def restore(self, state: State) -> None:
        if state.arrays:
            self._lbfgs = self._new_lbfgs(*_plain_start(self._problem))
            self._lbfgs.restore(state)

    def _new_lbfgs(self, point: Vector, curvatures: NDArray[np.float64]) -> Lbfgs:
        problem = self._problem
        examples = problem.examples
        likelihood = NegativeLogLikelihood(problem, self._threads, problem.centre)
        preconditioner = (1 / np.maximum(curvatures, 1e-24)).astype(np.float32)
        noise = 1e-7 * float((examples.weights * examples.encoded.lengths).sum(dtype=np.float64))
        return Lbfgs(likelihood, point, preconditioner, noise, problem.hyperparameters)


def _suits_adagrad(problem: TrainingProblem) -> bool:
    """It would spoil a warm start, and it hardly moves on sentences of very small weight."""
    examples = problem.examples
    return problem.start is None and len(examples) >= MIN_ADAGRAD_SENTENCES and bool(examples.weights.mean() >= 0.1)


# Both starts give a point, and a guess at each weight's curvature that grows only as the square root of the evidence.
# Features overlap, so some combinations of frequent ones have no curvature but the penalty's. The Hessian's true
# diagonal would make the steps along those far too short.


def _plain_start(problem: TrainingProblem) -> tuple[Vector, NDArray[np.float64]]:
    magnitudes = problem.magnitudes().astype(np.float64)
    counts = np.maximum(problem.counts.vector() / magnitudes, 1)
    curvatures = 2 * problem.hyperparameters.c2 + 0.15 * np.sqrt(counts) * magnitudes**2
    if problem.start is None or problem.centre is not None:
        return np.zeros(len(counts), np.float32), curvatures
    return problem.start.copy(), curvatures


def _start_by_adagrad(problem: TrainingProblem) -> tuple[Vector, NDArray[np.float64]]:
    adagrad = Adagrad(problem, seed=0, learning_rate=SparseSettings.learning_rate)  # no result of L-BFGS has a seed
    for _ in range(ADAGRAD_EPOCHS):
        adagrad.iterate(lambda _: None)
    squared_magnitudes = problem.magnitudes().astype(np.float64) ** 2
    weight = float(problem.examples.weights.mean(dtype=np.float64))
    evidence = np.maximum(adagrad.squared_gradients() / weight, 0.02 * weight * squared_magnitudes)
    # A weak penalty lets the model become sure of the data, which flattens the likelihood too.
    c2 = problem.hyperparameters.c2
    flattening = min(max(c2, 1e-4 * weight), weight)
    return adagrad.vector(), np.sqrt((2 * c2) ** 2 + flattening * squared_magnitudes * evidence)
