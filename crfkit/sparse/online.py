"""Optimisers that step after each sentence: adagrad, SGD, the averaged perceptron, passive-aggressive and AROW."""

from collections.abc import Callable
from itertools import pairwise
from math import inf
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from crfkit.kernels.sparse import optim
from crfkit.kernels.sparse.learn import UpdateArrays
from crfkit.kernels.sparse.mistakes import Margin
from crfkit.kernels.sparse.updates import ADAGRAD, AVERAGE, DESCEND, RECORD
from crfkit.sparse.examples import costs, cut_evenly
from crfkit.sparse.layout import NO_VALUES
from crfkit.sparse.problem import TrainingProblem, Vector
from crfkit.storage.state import State

Order = NDArray[np.int64]
STRETCHES = 16  # in an epoch; the penalties, which touch every weight, act after each
WINDOW_COST = 1 << 26  # sentences are shuffled within windows, so that data mapped from a file is read in long runs
USUAL_TERMS = 20  # in a score; with more, adagrad takes shorter steps


class OnlineOptimizer:
    """`flat` is the weights in the kernels' layout. `memory` has whatever else a subclass keeps for each weight."""

    power: ClassVar[int] = 2  # a step moves a score by this power of its feature's value

    def __init__(self, problem: TrainingProblem, seed: int) -> None:
        layout = problem.layout
        self.problem = problem
        self.hyperparameters = problem.hyperparameters
        self.seed = seed
        self.losses: list[float] = []
        self.flat = layout.zeros() if problem.start is None else layout.spread(problem.start)
        self.memory = NO_VALUES
        self.centre = NO_VALUES if problem.centre is None else layout.spread(problem.centre)
        self.rates = layout.spread(np.maximum(_sensitivities(problem), 1) ** -self.power)
        self.space = problem.workspace()
        # Making the transition table anew costs labels^2, which should stay a small part of the work.
        self.transition_period = max(1, len(problem.labels) ** 2 // 200)
        self._windows = list(pairwise(cut_evenly(costs(problem.examples.encoded), WINDOW_COST)))

    @property
    def iterations(self) -> int:
        return len(self.losses)

    def iterate(self, progress: Callable[[float], None]) -> float | None:
        if self._converged():
            return None
        order = self._shuffled()
        done = 0
        loss = 0.0
        for stretch in np.array_split(order, min(STRETCHES, len(order))):
            loss += self._learn(stretch, self.iterations * len(order) + done)
            if not np.isfinite(loss):
                raise self.problem.failure()
            done += len(stretch)
            progress(done / len(order))
        self.losses.append(loss + self._penalty())
        return self.losses[-1]

    def vector(self) -> Vector:
        return self.flat[self.problem.layout.places]

    def details(self) -> dict[str, float]:
        return {}

    def checkpoint(self) -> State:
        places = self.problem.layout.places
        return State({"losses": list(self.losses)}, {name: flat[places] for name, flat in self._arrays().items()})

    def restore(self, state: State) -> None:
        self.losses = list(state.values["losses"])
        for name, flat in self._arrays().items():
            flat[self.problem.layout.places] = state.arrays[name]

    def _learn(self, order: Order, seen: int) -> float:
        """Step through these sentences, after `seen` others, and return their loss."""
        raise NotImplementedError

    def _converged(self) -> bool:
        period = self.hyperparameters.period
        losses = self.losses
        if not 0 < period < len(losses):
            return False
        return min(losses[:-period]) - min(losses[-period:]) < self.hyperparameters.tolerance * losses[-1]

    def _penalty(self) -> float:
        c1, c2 = self.hyperparameters.c1, self.hyperparameters.c2
        distances = self.flat - self.centre if len(self.centre) else self.flat
        l1_norm = float(np.abs(distances).sum(dtype=np.float64)) if c1 else 0.0
        return c1 * l1_norm + c2 * optim.dot(distances, distances)

    def _shuffled(self) -> Order:
        random = np.random.default_rng([self.seed, self.iterations])
        windows = (self._windows[index] for index in random.permutation(len(self._windows)))
        return np.concatenate([first + random.permutation(end - first) for first, end in windows])

    def _step(self, order: Order, rule: int, step: float, negligible: float) -> float:
        update = UpdateArrays(
            rule,
            self.flat,
            self.memory,
            self.rates,
            float(step),
            negligible=negligible,
            transition_period=self.transition_period,
        )
        return self.problem.run_pass(self.flat, order, update, self.space)

    def _shrink(self, step: float, sentences: int) -> None:
        """Apply the part of the penalties that falls to this many sentences."""
        c1, c2 = self.hyperparameters.c1, self.hyperparameters.c2
        factor = step * sentences / len(self.problem.examples)
        if c1 or c2:
            optim.shrink(self.flat, self.centre, self.rates, self.memory, factor * c1, factor * c2)

    def _arrays(self) -> dict[str, NDArray[np.float32]]:
        return {"weights": self.flat, "memory": self.memory} if len(self.memory) else {"weights": self.flat}


class Adagrad(OnlineOptimizer):
    """Each weight's steps shrink with the gradients that it has had. The result averages the last epoch's end."""

    power = 1

    def __init__(self, problem: TrainingProblem, seed: int, learning_rate: float | None = None) -> None:
        super().__init__(problem, seed)
        self.memory = problem.layout.zeros()
        self.memory.fill(1)  # from zero, the faintest first gradient would make a full step
        self.transition_period = max(self.transition_period, 100)
        self._mean = self.flat.copy()
        learning_rate = learning_rate or self.hyperparameters.learning_rate
        self._rate = learning_rate * min(1, (USUAL_TERMS / _terms_per_score(problem)) ** 0.5)

    def vector(self) -> Vector:
        last = super().vector()
        # The average would revive the weights that L1 has just brought to zero.
        return np.where(last == 0, last, self._mean[self.problem.layout.places])

    def squared_gradients(self) -> Vector:
        """For each weight, the sum of the squares of the gradients that it has had."""
        return self.memory[self.problem.layout.places] - 1

    def _learn(self, order: Order, seen: int) -> float:
        loss = self._step(order, ADAGRAD, self._rate, 3e-3)
        self._shrink(self._rate, len(order))
        count = len(self.problem.examples)
        begun = seen % count / count  # the fraction of the epoch that came before these sentences
        if not begun:
            self._mean.fill(0)
        optim.add_scaled(self._mean, (begun + len(order) / count) ** 3 - begun**3, self.flat)
        return loss

    def _arrays(self) -> dict[str, NDArray[np.float32]]:
        return super()._arrays() | {"mean": self._mean}


class Sgd(OnlineOptimizer):
    """The step size after t sentences is 1 / (1 / first + 2 * c2 * t / sentences), with the first found by trial."""

    def __init__(self, problem: TrainingProblem, seed: int) -> None:
        super().__init__(problem, seed)
        self._first_rate = self._rate = self._calibrate()

    def details(self) -> dict[str, float]:
        return {"learning_rate": self._rate}

    def _learn(self, order: Order, seen: int) -> float:
        self._rate = 1 / (1 / self._first_rate + 2 * self.hyperparameters.c2 * seen / len(self.problem.examples))
        return self._descend(order, self._rate)

    def _descend(self, order: Order, rate: float) -> float:
        loss = self._step(order, DESCEND, rate, 1e-5)
        self._shrink(rate, len(order))
        return loss

    def _calibrate(self) -> float:
        """Try larger step sizes while they help, and then smaller ones."""
        chosen = self.hyperparameters
        sample = self._shuffled()[: chosen.calibration_samples]
        start = self.flat.copy()

        def loss_at(rate: float) -> float:
            # The loss during a pass favours small steps, and the loss after it large ones.
            loss = (self._descend(sample, rate) + self._descend(sample, 0.0)) / 2
            loss += self._penalty() * len(sample) / len(self.problem.examples)
            self.flat[:] = start
            return loss if np.isfinite(loss) else np.inf

        starting_loss = loss_at(0.0)
        if starting_loss == np.inf:
            raise self.problem.failure()
        losses: dict[float, float] = {}
        rate = chosen.calibration_eta
        factor = chosen.calibration_rate
        helped = 0
        while len(losses) < chosen.calibration_max_trials and helped < chosen.calibration_candidates:
            best = min(losses.values(), default=np.inf)
            losses[rate] = loss_at(rate)
            helped += losses[rate] < starting_loss
            if losses[rate] < best:
                rate *= factor
            elif factor > 1:
                factor = 1 / factor
                rate = chosen.calibration_eta * factor
            else:
                break
        return min(losses, key=losses.__getitem__)


class Perceptron(OnlineOptimizer):
    """The result is the mean of the weights after each sentence. The loss sums the sentences' error rates."""

    def __init__(self, problem: TrainingProblem, seed: int) -> None:
        super().__init__(problem, seed)
        self.memory = problem.layout.zeros()
        self.averaging = True

    def vector(self) -> Vector:
        if not self.averaging:
            return super().vector()
        seen = max(self.iterations * len(self.problem.examples), 1)
        return super().vector() + self.memory[self.problem.layout.places] / np.float32(seen)

    def _learn(self, order: Order, seen: int) -> float:
        return self._step(order, AVERAGE, seen, 0.0)

    def _converged(self) -> bool:
        return bool(self.losses) and self.losses[-1] < self.hyperparameters.epsilon * len(self.problem.examples)

    def _penalty(self) -> float:
        return 0.0


class MarginPerceptron(Perceptron):
    """A perceptron that sizes each step as `Margin` says. The loss sums the margins that were missing."""

    def __init__(self, problem: TrainingProblem, seed: int, margin: Margin) -> None:
        super().__init__(problem, seed)
        self._record = UpdateArrays(
            RECORD,
            target=problem.layout.zeros(),
            memory=problem.layout.zeros(),
            rates=self.rates,
            touched=np.zeros(len(self.flat) + 1, np.int32),
            transition_period=1,
            margin=margin,
            margin_memory=self.memory,
        )

    def _learn(self, order: Order, seen: int) -> float:
        return self.problem.run_pass(self.flat, order, self._record._replace(step=float(seen)), self.space)


class PassiveAggressive(MarginPerceptron):
    """Crammer et al. (2006): the smallest step that gives gold its margin, which PA-I caps and PA-II damps."""

    def __init__(self, problem: TrainingProblem, seed: int) -> None:
        chosen = problem.hyperparameters
        margin = Margin(
            power=0.5 if chosen.error_sensitive else 0.0,
            largest_step=float(chosen.c) if chosen.pa_type == 1 else inf,
            damping=0.5 / chosen.c if chosen.pa_type == 2 else 0.0,
        )
        super().__init__(problem, seed, margin)
        self.averaging = chosen.averaging


class Arow(MarginPerceptron):
    """Adaptive regularisation of weight vectors (Crammer et al., 2009), with a variance for each weight in `memory`."""

    def __init__(self, problem: TrainingProblem, seed: int) -> None:
        super().__init__(problem, seed, Margin(damping=float(problem.hyperparameters.gamma), adaptive=True))
        self.memory[:] = self.hyperparameters.variance * self.rates
        self.averaging = False

    def _converged(self) -> bool:
        # Unlike the others, and as in CRFsuite, it stops after an epoch without errors even if epsilon is 0.
        return super()._converged() or self.losses[-1:] == [0]


def _terms_per_score(problem: TrainingProblem) -> float:
    """How many weights add up to a label's score, as a rule. Each takes its own step, so the steps add up too."""
    features = len(problem.examples.encoded.states.ids) / problem.examples.starts[-1]
    return max(features, 1) * len(problem.parts.ids) / len(problem.labels)


def _sensitivities(problem: TrainingProblem) -> Vector:
    """How far a unit step of each weight moves a score. Dense dimensions all move it at once."""
    counts = problem.counts
    sensitivities = problem.magnitudes()
    first = len(counts.states) + len(counts.edges)
    sensitivities[first : first + len(counts.dense)] *= np.sqrt(counts.dense.height)
    return sensitivities


ONLINE_OPTIMIZERS: dict[str, Callable[[TrainingProblem, int], OnlineOptimizer]] = {
    "adagrad": Adagrad,
    "l2sgd": Sgd,
    "ap": Perceptron,
    "pa": PassiveAggressive,
    "arow": Arow,
}
