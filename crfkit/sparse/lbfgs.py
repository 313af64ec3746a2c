"""L-BFGS with a diagonal preconditioner, and OWL-QN when there is an L1 penalty."""

from collections.abc import Callable
from math import isfinite, sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from crfkit.kernels.sparse import optim
from crfkit.sparse.hyperparameters import Hyperparameters
from crfkit.storage.state import State

Vector = NDArray[np.float32]
Function = Callable[[Vector, Vector], float]  # returns the value at a point, and writes the gradient

ARMIJO = 1e-4  # the fraction of the predicted decrease that a step must achieve


class NotFiniteAtStart(Exception):
    """The function is not finite at the first point."""


class LineSearchFailed(Exception):
    """No step lowers the loss, although the gradient says that one should."""


class _Correction(NamedTuple):
    """One earlier step s, and the change y that it made to the gradient."""

    slot: int  # where both are kept
    curvature: float  # s . y
    scale: float  # the factor of the preconditioner that fits them best


class Lbfgs:
    """Minimises function(x) + c1 * sum|x| + c2 * sum(x^2), from `point`.

    `preconditioner` is a guess at the inverse of the Hessian's diagonal. `noise` is the function's rounding error.
    """

    def __init__(
        self, function: Function, point: Vector, preconditioner: Vector, noise: float, hyperparameters: Hyperparameters
    ) -> None:
        self.point = point
        self.losses: list[float] = []  # at the start and after each iteration
        self.trials = 0  # of the last line search
        self.step_size = 0.0  # that it accepted
        self._function = function
        self._preconditioner = preconditioner
        self._function_noise = noise
        self._hyperparameters = hyperparameters
        self._c1 = float(hyperparameters.c1)
        self._gradient = np.zeros_like(point)  # without the L1 penalty
        self._pseudo_gradient = np.zeros_like(point) if self._c1 else None
        self._direction = np.zeros_like(point)
        self._trial = np.zeros_like(point)
        self._trial_gradient = np.zeros_like(point)
        self._steps = np.zeros((hyperparameters.num_memories, len(point)), np.float32)
        self._changes = np.zeros((hyperparameters.num_memories, len(point)), np.float32)
        self._corrections: list[_Correction] = []  # oldest first
        self._stalled = False

    def iterate(self) -> bool:
        """Take one step, or return False if the optimum is reached."""
        if not self.losses:
            self.losses.append(self._evaluate(self.point, self._gradient))
            if not isfinite(self.losses[0]):
                raise NotFiniteAtStart
        gradient = self.gradient()
        if self._stalled or self._converged(gradient):
            return False
        has_history = bool(self._corrections)
        if self._search(gradient):
            return True
        if has_history:
            self._corrections.clear()
            if self._search(gradient):
                return True
        self._stalled = True
        # It is no failure if what is left to gain is near the rounding error.
        if optim.weighted_square(gradient, self._preconditioner) > 1e3 * self._noise():
            raise LineSearchFailed
        return False

    def gradient(self) -> Vector:
        """That of the whole objective. Under L1 it is the pseudo-gradient, taken on the side that goes downhill."""
        if self._pseudo_gradient is None:
            return self._gradient
        optim.pseudo_gradient(self.point, self._gradient, self._c1, self._pseudo_gradient)
        return self._pseudo_gradient

    def checkpoint(self) -> State:
        memories = [list(correction) for correction in self._corrections]
        values = {"losses": list(self.losses), "memories": memories, "stalled": self._stalled}
        return State(values, {name: array.copy() for name, array in self._arrays().items()})

    def restore(self, state: State) -> None:
        self.losses = list(state.values["losses"])
        self._stalled = state.values["stalled"]
        self._corrections = [_Correction(*fields) for fields in state.values["memories"]]
        for name, saved in state.arrays.items():
            self._arrays()[name][:] = saved

    def _arrays(self) -> dict[str, Vector]:
        return {
            "point": self.point,
            "gradient": self._gradient,
            "steps": self._steps,
            "changes": self._changes,
            "preconditioner": self._preconditioner,
        }

    def _converged(self, gradient: Vector) -> bool:
        period = self._hyperparameters.period
        losses = self.losses
        if 0 < period < len(losses) and losses[-1 - period] - losses[-1] < self._hyperparameters.tolerance * losses[-1]:
            return True
        return norm(gradient) <= self._hyperparameters.epsilon * max(1, norm(self.point))

    def _evaluate(self, point: Vector, gradient: Vector) -> float:
        loss = self._function(point, gradient)
        return loss + optim.penalise(point, gradient, self._c1, float(self._hyperparameters.c2))

    def _noise(self) -> float:
        return self._function_noise + 1e-7 * self.losses[-1]

    def _find_direction(self, gradient: Vector) -> None:
        """The two-loop recursion: direction = -H * gradient. Each update also takes the next one's dot product."""
        direction = np.negative(gradient, out=self._direction)
        corrections = self._corrections
        steps = [self._steps[correction.slot] for correction in corrections]
        changes = [self._changes[correction.slot] for correction in corrections]
        alphas = [0.0] * len(corrections)
        # Newest first: alpha = s . direction / s . y;  direction -= alpha * y
        product = optim.dot(steps[-1], direction) if corrections else 0.0
        for n in reversed(range(len(corrections))):
            alphas[n] = product / corrections[n].curvature
            product = optim.add_scaled_and_dot(direction, -alphas[n], changes[n], steps[n - 1] if n else changes[n])
        optim.rescale(direction, corrections[-1].scale if corrections else 1.0, self._preconditioner)
        # Oldest first: beta = y . direction / s . y;  direction += (alpha - beta) * s
        product = optim.dot(changes[0], direction) if corrections else 0.0
        for n, next_change in enumerate([*changes[1:], *steps[-1:]]):
            beta = product / corrections[n].curvature
            product = optim.add_scaled_and_dot(direction, alphas[n] - beta, steps[n], next_change)
        if self._c1:
            optim.keep_descending(direction, gradient, self.point)

    def _search(self, gradient: Vector) -> bool:
        """Backtrack until the loss falls enough, and move there."""
        self._find_direction(gradient)
        loss = self.losses[-1]
        descent = optim.dot(gradient, self._direction)
        if not descent < 0:
            return False
        # Without a correction the direction has no scale, but a step cannot gain more than the whole loss.
        size = 1.0 if self._corrections else min(1.0, loss / -descent)
        slot = self._free_slot()
        for trial in range(1, self._hyperparameters.max_linesearch + 1):
            step = self._steps[slot]
            predicted = optim.take_step(self.point, size, self._direction, self._c1 > 0, gradient, self._trial, step)
            change = self._evaluate(self._trial, self._trial_gradient) - loss
            if abs(change) < self._noise():
                # The change is lost in rounding, but the gradients at both ends still tell it.
                change = optim.trapezoid(self.point, self._gradient, self._trial, self._trial_gradient, self._c1)
            if change <= ARMIJO * predicted < 0:
                self.trials = trial
                self.step_size = size
                self._accept(loss + change, slot)
                return True
            size *= _backtracking_factor(predicted, change)
        return False

    def _free_slot(self) -> int:
        if len(self._corrections) == len(self._steps):
            del self._corrections[0]
        return min(set(range(len(self._steps))) - {correction.slot for correction in self._corrections})

    def _accept(self, loss: float, slot: int) -> None:
        curvature, square = optim.gradient_change(
            self._gradient,
            self._trial_gradient,
            self._steps[slot],
            self._c1 > 0,
            self._preconditioner,
            self._changes[slot],
        )
        if curvature > 0 and square > 0:  # with partial gold the loss is not convex
            correction = _Correction(slot, curvature, curvature / square)
            if self._corrections and not self._c1:
                correction = self._made_conjugate(correction, self._corrections[-1])
            self._corrections.append(correction)
        self.point, self._trial = self._trial, self.point
        self._gradient, self._trial_gradient = self._trial_gradient, self._gradient
        self.losses.append(loss)

    def _made_conjugate(self, new: _Correction, last: _Correction) -> _Correction:
        """Take the last step's part out of the new one, where the loss is near enough to a quadratic.

        An exact line search would make the steps conjugate, as in conjugate gradients, at the price of more passes.
        Correcting the stored vectors has much the same effect, and saves about a sixth of the passes.
        """
        step, change = self._steps[new.slot], self._changes[new.slot]
        last_step, last_change = self._steps[last.slot], self._changes[last.slot]
        # On a quadratic these two are equal.
        alpha = optim.dot(step, last_change) / last.curvature
        beta = optim.dot(last_step, change) / last.curvature
        curvature = new.curvature - alpha * beta * last.curvature
        is_quadratic = alpha * beta > 0 and (alpha - beta) ** 2 * last.curvature < 0.01 * new.curvature
        if not (is_quadratic and curvature > 0.01 * new.curvature):
            return new
        optim.add_scaled(step, -alpha, last_step)
        optim.add_scaled(change, -beta, last_change)
        return new._replace(curvature=curvature)


def norm(vector: Vector) -> float:
    return sqrt(optim.dot(vector, vector))


def _backtracking_factor(predicted: float, change: float) -> float:
    """The fraction of a failed step at which a parabola through what is known has its minimum."""
    if not isfinite(change) or change <= predicted:
        return 0.1
    return min(max(-predicted / (2 * (change - predicted)), 0.1), 0.5)
