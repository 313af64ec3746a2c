"""The loss of all examples and its gradient, on any number of threads with the same result."""

from itertools import pairwise

import numpy as np

from crfkit.kernels.jit.pool import run_shards
from crfkit.kernels.jit.vector import aligned_zeros
from crfkit.kernels.sparse import optim
from crfkit.kernels.sparse.learn import Update
from crfkit.kernels.sparse.rows import COLLECT
from crfkit.sparse.examples import costs, cut_evenly
from crfkit.sparse.layout import NO_VALUES
from crfkit.sparse.problem import Problem, Vector

MOST_SHARDS = 32
LEAST_SHARD_COST = 1 << 18
NEVER = 1 << 62


class Objective:
    """Sentences are cut into shards by the data alone, and the shards' gradients are added in order."""

    def __init__(self, problem: Problem, threads: int, origin: Vector | None = None) -> None:
        self.problem, self._origin, size = problem, origin, problem.layout.size
        self._shards = _shards(problem)
        workers = min(threads, len(self._shards))
        self._spaces = [problem.workspace() for _ in range(workers)]
        self._updates = [
            Update(COLLECT, aligned_zeros(size), NO_VALUES, NO_VALUES, 0.0, 0.0, NEVER) for _ in range(workers)
        ]
        self._flat, self._total = aligned_zeros(size), aligned_zeros(size)

    def __call__(self, weights: Vector, gradient: Vector) -> float:
        """The sum of -log p at these weights plus the origin, with no penalty. It writes `gradient`."""
        slots, workers, loss = self.problem.layout.slots, len(self._spaces), 0.0
        optim.scatter(weights if self._origin is None else weights + self._origin, slots, self._flat)
        self._total.fill(0)
        for first in range(0, len(self._shards), workers):
            wave = list(enumerate(self._shards[first : first + workers]))
            for share, update in zip(run_shards(self._run, wave, workers), self._updates, strict=False):
                loss += share
                optim.drain(self._total, update.target)
        optim.gather(self._total, slots, gradient)
        return loss

    def _run(self, job: tuple[int, np.ndarray]) -> float:
        worker, order = job
        return self.problem.run(self._flat, order, self._updates[worker], self._spaces[worker])


def _shards(problem: Problem) -> list[np.ndarray]:
    """A power of two of them, each worth much more work than adding its gradient to the total."""
    encoded, size = problem.examples.encoded, len(problem.labels)
    if problem.candidates is None:
        moves = encoded.lengths * size * size // 16
    else:
        moves = np.add.reduceat(np.diff(problem.candidates.bounds) ** 2, problem.examples.starts[:-1])
    work = costs(encoded) + moves
    affordable = work.sum() / max(LEAST_SHARD_COST, problem.layout.size + size * size)
    count = min(MOST_SHARDS, 2 ** int(np.log2(max(affordable, 1))))
    return [np.arange(*bounds, dtype=np.int64) for bounds in pairwise(cut_evenly(work, (work.sum() + 1) / count))]
