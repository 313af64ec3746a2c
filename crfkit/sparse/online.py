"""Learners that step after each sentence: adagrad, SGD and the averaged perceptron."""

from collections.abc import Callable
from itertools import pairwise
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from crfkit.kernels.jit.vector import aligned_zeros
from crfkit.kernels.sparse import optim
from crfkit.kernels.sparse.learn import Update
from crfkit.kernels.sparse.rows import ADAGRAD, AVERAGE, DESCEND
from crfkit.sparse.examples import costs, cut_evenly
from crfkit.sparse.layout import NO_VALUES
from crfkit.sparse.problem import Problem, Vector
from crfkit.storage.state import State

Order = NDArray[np.int64]
STRETCHES = 16  # in an epoch; the penalties, which touch every weight, act after each
WINDOW_COST = 1 << 26  # sentences are shuffled within windows, so that data mapped from a file is read in long runs
USUAL_TERMS = 20  # in a score; with more, adagrad takes shorter steps


class OnlineLearner:
    power: ClassVar[int] = 2  # a step moves a score by this power of its feature's value

    def __init__(self, problem: Problem, seed: int) -> None:
        self.problem, self.recipe, self.seed, layout = problem, problem.recipe, seed, problem.layout
        self.losses: list[float] = []
        self.flat = aligned_zeros(layout.size) if problem.start is None else layout.spread(problem.start)
        self.memory = NO_VALUES
        self.centre = NO_VALUES if problem.centre is None else layout.spread(problem.centre)
        self.rates = layout.spread(np.maximum(_reach(problem), 1) ** -self.power)
        self.space = problem.workspace()
        # Making the transition table anew costs labels^2, which should stay a small share of the work.
        self.refresh = max(1, len(problem.labels) ** 2 // 200)
        self._windows = list(pairwise(cut_evenly(costs(problem.examples.encoded), WINDOW_COST)))

    @property
    def iterations(self) -> int:
        return len(self.losses)

    def iterate(self, progress: Callable[[float], None]) -> float | None:
        if self._converged():
            return None
        order, done, loss = self._shuffled(), 0, 0.0
        for stretch in np.array_split(order, min(STRETCHES, len(order))):
            loss += self._learn(stretch, self.iterations * len(order) + done)
            if not np.isfinite(loss):
                raise self.problem.failure()
            done += len(stretch)
            progress(done / len(order))
        self.losses.append(loss + self._penalty())
        return self.losses[-1]

    def _learn(self, order: Order, seen: int) -> float:
        """Step through these sentences, after `seen` others, and return their loss."""
        raise NotImplementedError

    def _converged(self) -> bool:
        period, losses = self.recipe.period, self.losses
        if not 0 < period < len(losses):
            return False
        return min(losses[:-period]) - min(losses[-period:]) < self.recipe.tolerance * losses[-1]

    def _penalty(self) -> float:
        away = self.flat - self.centre if len(self.centre) else self.flat
        absolute = float(np.abs(away).sum(dtype=np.float64)) if self.recipe.c1 else 0.0
        return self.recipe.c1 * absolute + self.recipe.c2 * optim.dot(away, away)

    def _shuffled(self) -> Order:
        random = np.random.default_rng([self.seed, self.iterations])
        windows = (self._windows[index] for index in random.permutation(len(self._windows)))
        return np.concatenate([first + random.permutation(end - first) for first, end in windows])

    def _step(self, order: Order, rule: int, step: float, negligible: float) -> float:
        update = Update(rule, self.flat, self.memory, self.rates, float(step), negligible, self.refresh)
        return self.problem.run(self.flat, order, update, self.space)

    def _shrink(self, step: float, sentences: int) -> None:
        """Apply these sentences' share of the penalties."""
        share = step * sentences / len(self.problem.examples)
        if self.recipe.c1 or self.recipe.c2:
            optim.shrink(
                self.flat, self.centre, self.rates, self.memory, share * self.recipe.c1, share * self.recipe.c2
            )

    def vector(self) -> Vector:
        return self.flat[self.problem.layout.slots]

    def details(self) -> dict[str, float]:
        return {}

    def _arrays(self) -> dict[str, NDArray[np.float32]]:
        return {"weights": self.flat, "memory": self.memory} if len(self.memory) else {"weights": self.flat}

    def checkpoint(self) -> State:
        slots = self.problem.layout.slots
        return State({"losses": list(self.losses)}, {name: flat[slots] for name, flat in self._arrays().items()})

    def restore(self, state: State) -> None:
        self.losses = list(state.values["losses"])
        for name, flat in self._arrays().items():
            flat[self.problem.layout.slots] = state.arrays[name]


class Adagrad(OnlineLearner):
    """Each weight's steps shrink with the gradients that it has had. The result averages the last epoch's end."""

    power = 1

    def __init__(self, problem: Problem, seed: int) -> None:
        super().__init__(problem, seed)
        self.memory, self._mean = aligned_zeros(len(self.flat)), self.flat.copy()
        self.memory.fill(1)  # from zero, the faintest first gradient would make a full step
        self.refresh = max(self.refresh, 100)
        self._rate = self.recipe.learning_rate * min(1, (USUAL_TERMS / _terms(problem)) ** 0.5)

    def _learn(self, order: Order, seen: int) -> float:
        rate, count = self._rate, len(self.problem.examples)
        loss = self._step(order, ADAGRAD, rate, 3e-3)
        self._shrink(rate, len(order))
        before = seen % count / count
        if not before:
            self._mean.fill(0)
        optim.add_scaled(self._mean, (before + len(order) / count) ** 3 - before**3, self.flat)
        return loss

    def vector(self) -> Vector:
        last = super().vector()
        # The average would revive the weights that L1 has just brought to zero.
        return np.where(last == 0, last, self._mean[self.problem.layout.slots])

    def _arrays(self) -> dict[str, NDArray[np.float32]]:
        return super()._arrays() | {"mean": self._mean}


class Sgd(OnlineLearner):
    """The step size after t sentences is 1 / (1 / first + 2 * c2 * t / sentences), with the first found by trial."""

    def __init__(self, problem: Problem, seed: int) -> None:
        super().__init__(problem, seed)
        self._first = self._rate = self._calibrate()

    def _learn(self, order: Order, seen: int) -> float:
        self._rate = 1 / (1 / self._first + 2 * self.recipe.c2 * seen / len(self.problem.examples))
        return self._descend(order, self._rate)

    def _descend(self, order: Order, rate: float) -> float:
        loss = self._step(order, DESCEND, rate, 1e-5)
        self._shrink(rate, len(order))
        return loss

    def _calibrate(self) -> float:
        """Try larger step sizes while they help, and then smaller ones."""
        recipe, sample, start = self.recipe, self._shuffled()[: self.recipe.calibration_samples], self.flat.copy()

        def loss_at(rate: float) -> float:
            # The loss during a pass favours small steps, and the loss after it large ones.
            loss = (self._descend(sample, rate) + self._descend(sample, 0.0)) / 2
            loss += self._penalty() * len(sample) / len(self.problem.examples)
            self.flat[:] = start
            return loss if np.isfinite(loss) else np.inf

        idle, losses = loss_at(0.0), dict[float, float]()
        if idle == np.inf:
            raise self.problem.failure()
        rate, factor, helped = recipe.calibration_eta, recipe.calibration_rate, 0
        while len(losses) < recipe.calibration_max_trials and helped < recipe.calibration_candidates:
            best, losses[rate] = min(losses.values(), default=np.inf), loss_at(rate)
            helped += losses[rate] < idle
            if losses[rate] < best:
                rate *= factor
            elif factor > 1:
                rate, factor = recipe.calibration_eta / factor, 1 / factor
            else:
                break
        return min(losses, key=losses.__getitem__)

    def details(self) -> dict[str, float]:
        return {"learning_rate": self._rate}


class Perceptron(OnlineLearner):
    """The result is the mean of the weights after each sentence. The loss sums each sentence's share of errors."""

    def __init__(self, problem: Problem, seed: int) -> None:
        super().__init__(problem, seed)
        self.memory = aligned_zeros(len(self.flat))

    def _learn(self, order: Order, seen: int) -> float:
        return self._step(order, AVERAGE, seen, 0.0)

    def _converged(self) -> bool:
        return bool(self.losses) and self.losses[-1] < self.recipe.epsilon * len(self.problem.examples)

    def _penalty(self) -> float:
        return 0.0

    def vector(self) -> Vector:
        seen = max(self.iterations * len(self.problem.examples), 1)
        return super().vector() + self.memory[self.problem.layout.slots] / np.float32(seen)


def _terms(problem: Problem) -> float:
    """How many weights add up to a label's score, as a rule. Each takes its own step, so the steps add up too."""
    features = len(problem.examples.encoded.states.ids) / problem.examples.starts[-1]
    return max(features, 1) * len(problem.parts.ids) / len(problem.labels)


def _reach(problem: Problem) -> Vector:
    """How far a unit step of each weight's feature moves a score. Dense dimensions all move it at once."""
    reach, counts = problem.magnitudes(), problem.counts
    first = len(counts.states) + len(counts.edges)
    reach[first : first + len(counts.dense)] *= np.sqrt(counts.dense.height)
    return reach


ONLINE: dict[str, type[OnlineLearner]] = {"adagrad": Adagrad, "l2sgd": Sgd, "ap": Perceptron}
