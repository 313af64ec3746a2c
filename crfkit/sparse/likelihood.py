"""The loss of all examples and its gradient, on any number of threads with the same result."""

from itertools import pairwise

import numpy as np

from crfkit.kernels.jit.pool import run_shards
from crfkit.kernels.sparse import optim
from crfkit.kernels.sparse.learn import UpdateArrays
from crfkit.kernels.sparse.updates import COLLECT
from crfkit.sparse.examples import costs, cut_evenly
from crfkit.sparse.implied_rows import ImpliedRows
from crfkit.sparse.problem import TrainingProblem, Vector

MAX_SHARDS = 32
MIN_SHARD_COST = 1 << 18


class NegativeLogLikelihood:
    """Sentences are cut into shards by the data alone, and the shards' gradients are added in order."""

    def __init__(self, problem: TrainingProblem, threads: int, origin: Vector | None = None) -> None:
        self._problem = problem
        self._origin = origin
        self._implied = ImpliedRows(problem.listed_uses(), problem.layout)
        self._shards = _shards(problem)
        workers = min(threads, len(self._shards))
        self._spaces = [problem.workspace() for _ in range(workers)]
        self._updates = [UpdateArrays(COLLECT, problem.layout.zeros()) for _ in range(workers)]
        self._flat = problem.layout.zeros()
        self._total = problem.layout.zeros()

    def __call__(self, weights: Vector, gradient: Vector) -> float:
        """The sum of -log p at these weights plus the origin, with no penalty. It writes `gradient`."""
        places = self._problem.layout.places
        workers = len(self._spaces)
        if len(self._implied):
            self._flat[self._problem.layout.first_full_row :] = 0
        optim.scatter(weights if self._origin is None else weights + self._origin, places, self._flat)
        self._implied.absorb(self._flat)
        self._total.fill(0)
        loss = 0.0
        for first in range(0, len(self._shards), workers):
            jobs = list(enumerate(self._shards[first : first + workers]))
            for shard_loss, update in zip(run_shards(self._run, jobs, workers), self._updates, strict=False):
                loss += shard_loss
                optim.drain(self._total, update.target)
        self._implied.hand_back(self._total)
        optim.gather(self._total, places, gradient)
        return loss

    def _run(self, job: tuple[int, np.ndarray]) -> float:
        worker, order = job
        return self._problem.run_pass(
            self._flat, order, self._updates[worker], self._spaces[worker], self._implied.uses
        )


def _shards(problem: TrainingProblem) -> list[np.ndarray]:
    """A power of two of them, each worth much more work than adding its gradient to the total."""
    encoded = problem.examples.encoded
    label_pairs = len(problem.labels) ** 2
    if problem.candidates is None:
        transition_costs = encoded.lengths * label_pairs // 16
    else:
        transition_costs = np.add.reduceat(np.diff(problem.candidates.bounds) ** 2, problem.examples.starts[:-1])
    work = costs(encoded) + transition_costs
    affordable = work.sum() / max(MIN_SHARD_COST, problem.layout.size + label_pairs)
    count = min(MAX_SHARDS, 2 ** int(np.log2(max(affordable, 1))))
    return [np.arange(*bounds, dtype=np.int64) for bounds in pairwise(cut_evenly(work, (work.sum() + 1) / count))]
