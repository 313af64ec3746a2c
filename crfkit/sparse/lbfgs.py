"""L-BFGS with a diagonal preconditioner, and OWL-QN when there is an L1 penalty."""

from collections.abc import Callable
from math import isfinite, sqrt

import numpy as np
from numpy.typing import NDArray

from crfkit.kernels.sparse import optim
from crfkit.sparse.hyperparameters import Hyperparameters
from crfkit.storage.state import State

Vector = NDArray[np.float32]
Function = Callable[[Vector, Vector], float]  # returns the value at a point, and writes the gradient

ARMIJO = 1e-4  # the share of the predicted fall that a step must achieve


class NoStart(Exception):
    """The function is not finite at the first point."""


class LineSearchFailed(Exception):
    """No step lowers the loss, although the gradient says that one should."""


class Lbfgs:
    """Minimises function(x) + c1 * sum|x| + c2 * sum(x^2), from `point`.

    `scales` is a guess at the inverse of the Hessian's diagonal. `noise` is the rounding error of the function.
    """

    def __init__(self, function: Function, scales: Vector, noise: float, hyperparameters: Hyperparameters) -> None:
        self.function, self.scales, self.noise, self.hyperparameters = function, scales, noise, hyperparameters
        self.point, self.gradient, self._trial, self._trial_gradient, self._direction = (
            np.zeros_like(scales) for _ in range(5)
        )
        # Under L1, the gradient of the whole objective on the side where it falls.
        self._slope = np.zeros_like(scales) if hyperparameters.c1 else None
        # A ring of the last steps, and of the changes that they made to the gradient.
        self._steps, self._changes = (
            np.zeros((hyperparameters.num_memories, len(scales)), np.float32) for _ in range(2)
        )
        self._memories: list[tuple[int, float, float]] = []  # oldest first: ring slot, step . change, best scale
        self.losses: list[float] = []  # at the start and after each iteration
        self.trials, self.step = 0, 0.0  # of the last line search
        self._stalled = False

    def iterate(self) -> bool:
        """Take one step, or return False if the optimum is reached."""
        if not self.losses:
            self.losses.append(self._evaluate(self.point, self.gradient))
            if not isfinite(self.losses[0]):
                raise NoStart
        slope = self.slope()
        if self._stalled or self._converged(slope):
            return False
        if self._search(slope):
            return True
        if self._memories:
            self._memories.clear()
            if self._search(slope):
                return True
        self._stalled = True
        # It is no failure if what is left to gain is near the rounding error.
        if optim.weighted_square(slope, self.scales) > 1e3 * self._noise():
            raise LineSearchFailed
        return False

    def slope(self) -> Vector:
        if self._slope is None:
            return self.gradient
        optim.pseudo_gradient(self.point, self.gradient, self.hyperparameters.c1, self._slope)
        return self._slope

    def _converged(self, slope: Vector) -> bool:
        hyperparameters, losses = self.hyperparameters, self.losses
        if (
            0 < hyperparameters.period < len(losses)
            and losses[-1 - hyperparameters.period] - losses[-1] < hyperparameters.tolerance * losses[-1]
        ):
            return True
        return norm(slope) <= hyperparameters.epsilon * max(1, norm(self.point))

    def _evaluate(self, point: Vector, gradient: Vector) -> float:
        return self.function(point, gradient) + optim.penalise(
            point, gradient, self.hyperparameters.c1, self.hyperparameters.c2
        )

    def _noise(self) -> float:
        return self.noise + 1e-7 * self.losses[-1]

    def _find_direction(self, slope: Vector) -> None:
        """The two-loop recursion: direction = -H * slope."""
        direction, shares = self._direction, []
        np.negative(slope, out=direction)
        for slot, curvature, _ in reversed(self._memories):
            shares.append(optim.dot(self._steps[slot], direction) / curvature)
            optim.add_scaled(direction, -shares[-1], self._changes[slot])
        optim.rescale(direction, self._memories[-1][2] if self._memories else 1.0, self.scales)
        for slot, curvature, _ in self._memories:
            share = shares.pop() - optim.dot(self._changes[slot], direction) / curvature
            optim.add_scaled(direction, share, self._steps[slot])
        if self.hyperparameters.c1:
            optim.keep_descending(direction, slope, self.point)

    def _search(self, slope: Vector) -> bool:
        """Backtrack until the loss falls enough, and move there."""
        self._find_direction(slope)
        loss, descent = self.losses[-1], optim.dot(slope, self._direction)
        if not descent < 0:
            return False
        # Without a memory the direction has no scale, but a step cannot gain more than the whole loss.
        step = 1.0 if self._memories else min(1.0, loss / -descent)
        for trial in range(1, self.hyperparameters.max_linesearch + 1):
            optim.move(self.point, step, self._direction, bool(self.hyperparameters.c1), self._trial)
            predicted = optim.predicted_change(self.point, self._trial, slope)
            new_loss = self._evaluate(self._trial, self._trial_gradient)
            change = new_loss - loss
            if abs(change) < self._noise():
                # Lost in rounding, but the gradients at both ends still tell it.
                change = optim.trapezoid(
                    self.point, self.gradient, self._trial, self._trial_gradient, self.hyperparameters.c1
                )
            if change <= ARMIJO * predicted < 0:
                self.trials, self.step = trial, step
                self._accept(loss + change)
                return True
            step *= _shorter(predicted, change)
        return False

    def _accept(self, loss: float) -> None:
        if len(self._memories) == len(self._steps):
            del self._memories[0]
        slot = min(set(range(len(self._steps))) - {memory[0] for memory in self._memories})
        step = np.subtract(self._trial, self.point, out=self._steps[slot])
        change = np.subtract(self._trial_gradient, self.gradient, out=self._changes[slot])
        if self.hyperparameters.c1:
            optim.forget_unmoved(change, step)
        curvature, size = optim.dot(step, change), optim.weighted_square(change, self.scales)
        if curvature > 0 and size > 0:  # with partial gold the loss is not convex
            self._memories.append((slot, curvature, curvature / size))
        self.point, self._trial = self._trial, self.point
        self.gradient, self._trial_gradient = self._trial_gradient, self.gradient
        self.losses.append(loss)

    def checkpoint(self) -> State:
        values = {"losses": list(self.losses), "memories": list(self._memories), "stalled": self._stalled}
        return State(values, {name: array.copy() for name, array in self._arrays().items()})

    def restore(self, state: State) -> None:
        self.losses, self._stalled = list(state.values["losses"]), state.values["stalled"]
        self._memories = [tuple(memory) for memory in state.values["memories"]]
        for name, array in self._arrays().items():
            array[:] = state.arrays[name]

    def _arrays(self) -> dict[str, Vector]:
        return {"point": self.point, "gradient": self.gradient, "steps": self._steps, "changes": self._changes}


def norm(vector: Vector) -> float:
    return sqrt(optim.dot(vector, vector))


def _shorter(predicted: float, change: float) -> float:
    """The share of a failed step at which a parabola through what is known has its minimum."""
    if not isfinite(change) or change <= predicted:
        return 0.1
    return min(max(-predicted / (2 * (change - predicted)), 0.1), 0.5)
