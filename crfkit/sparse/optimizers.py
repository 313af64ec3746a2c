"""One interface to all optimisers, and L-BFGS behind it."""

import warnings
from collections.abc import Callable
from typing import Protocol

import numpy as np

from crfkit.errors import CrfkitError, CrfkitWarning
from crfkit.sparse.lbfgs import Lbfgs, LineSearchFailed, NoStart, norm
from crfkit.sparse.likelihood import NegativeLogLikelihood
from crfkit.sparse.online import ONLINE_OPTIMIZERS
from crfkit.sparse.problem import TrainingProblem, Vector
from crfkit.storage.state import State

Progress = Callable[[float], None]


class Optimizer(Protocol):
    @property
    def iterations(self) -> int:
        """Done so far."""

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
    """L-BFGS on the distance of the weights from the centre of the penalties."""

    def __init__(self, problem: TrainingProblem, threads: int) -> None:
        self._problem = problem
        examples = problem.examples
        noise = 1e-7 * float((examples.weights * examples.encoded.lengths).sum(dtype=np.float64))
        self._lbfgs = Lbfgs(
            NegativeLogLikelihood(problem, threads, problem.centre), _scales(problem), noise, problem.hyperparameters
        )
        if problem.start is not None and problem.centre is None:
            self._lbfgs.point[:] = problem.start

    @property
    def iterations(self) -> int:
        return max(len(self._lbfgs.losses) - 1, 0)

    def iterate(self, progress: Progress) -> float | None:
        try:
            return self._lbfgs.losses[-1] if self._lbfgs.iterate() else None
        except NoStart:
            raise self._problem.failure() from None
        except LineSearchFailed:
            advice = "raise c2 or max_linesearch, or look for features with extreme values"
            if not self.iterations:
                raise CrfkitError(f"the line search failed at once, so nothing was learned; {advice}") from None
            message = f"the line search failed after iteration {self.iterations}, short of the optimum; {advice}"
            warnings.warn(message, CrfkitWarning, stacklevel=2)
            return None

    def vector(self) -> Vector:
        centre = self._problem.centre
        return self._lbfgs.point.copy() if centre is None else self._lbfgs.point + centre

    def details(self) -> dict[str, float]:
        lbfgs = self._lbfgs
        return {"error_norm": norm(lbfgs.slope()), "linesearch_trials": lbfgs.trials, "linesearch_step": lbfgs.step}

    def checkpoint(self) -> State:
        return self._lbfgs.checkpoint()

    def restore(self, state: State) -> None:
        self._lbfgs.restore(state)


def _scales(problem: TrainingProblem) -> Vector:
    """The inverse of a guess at each weight's curvature, which halves the number of iterations.

    The curvature is the sum of p * (1 - p) over a pair's tokens. It grows more slowly than their number, because the
    model becomes sure of frequent pairs.
    """
    magnitudes = problem.magnitudes().astype(np.float64)
    seen = np.maximum(problem.counts.vector() / magnitudes, 1)
    curvatures = 2 * problem.hyperparameters.c2 + 0.15 * np.sqrt(seen) * magnitudes**2
    return (1 / np.maximum(curvatures, 1e-24)).astype(np.float32)
