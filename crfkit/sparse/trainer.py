"""Sparse training behind the interface that the one training loop uses."""

from collections.abc import Callable, Iterator, Sequence
from math import ceil
from typing import Any

import numpy as np

from crfkit.data.labels import LabelSet
from crfkit.errors import CrfkitError
from crfkit.features.index import FeatureIndex
from crfkit.lattice import Lattice
from crfkit.model import Batch, Model, Run
from crfkit.sparse.examples import Examples
from crfkit.sparse.hyperparameters import Hyperparameters
from crfkit.sparse.model import SparseModel
from crfkit.sparse.optimizers import new_optimizer
from crfkit.sparse.parts import LabelParts
from crfkit.sparse.problem import TrainingProblem
from crfkit.sparse.scorer import Scorer
from crfkit.sparse.settings import SparseSettings
from crfkit.storage.state import State

LBFGS_EPOCH = 10  # iterations


class SparseTrainer:
    """The `Trainer` of a sparse task: it encodes the sentences, and runs an optimiser an epoch at a time."""

    def __init__(
        self,
        features: Sequence[Any],
        settings: SparseSettings,
        labels: LabelSet,
        train: Batch,
        dev: Batch | None,
        run: Run,
        start: Model | None,
    ) -> None:
        assert train.gold is not None and (start is None or isinstance(start, SparseModel))
        self._settings = settings
        hyperparameters = Hyperparameters.from_settings(settings)
        self._index = index = start.index.copy(features) if start else FeatureIndex(features)
        weights = np.array([sentence.weight for sentence in train.sentences], np.float32)
        examples = Examples(index.grow(train.sentences), train.gold, train.candidates, weights)
        if start and start.weights.dense.height not in (0, index.dense_size):
            raise CrfkitError("the model to start from has dense features of another size; train without it")
        self._problem = TrainingProblem(
            labels,
            examples,
            (index.state_count, index.edge_count),
            hyperparameters,
            start.weights.renumbered(start.parts, LabelParts.of(labels)) if start else None,
            lambda sentence, message: train.sentences[sentence].error(message),
        )
        self._optimizer = new_optimizer(self._problem, run.seed, run.threads)
        self._dev = (index.encode(dev.sentences), dev.candidates) if dev else None
        self._epoch_size = LBFGS_EPOCH if hyperparameters.algorithm == "lbfgs" else 1
        self.epochs = ceil(hyperparameters.max_iterations / self._epoch_size)

    def run_epoch(self, progress: Callable[[float], None]) -> float | None:
        count = min(self._epoch_size, self._problem.hyperparameters.max_iterations - self._optimizer.iterations)
        last_loss = None
        for done in range(1, count + 1):
            if (loss := self._optimizer.iterate(progress)) is None:
                break
            last_loss = loss
            progress(done / count)
        return last_loss

    def dev_lattices(self) -> Iterator[Lattice]:
        problem = self._problem
        weights = problem.counts.with_vector(self._optimizer.vector())
        if self._dev:
            yield from Scorer(problem.labels, problem.parts, weights, problem.layout).lattices(*self._dev)

    def agree_on(self, score: float) -> float:
        return score  # sparse training runs in one process

    def weights(self) -> State:
        return State({}, {"vector": self._optimizer.vector()})

    def finish(self, weights: State) -> SparseModel:
        tables = self._problem.counts.with_vector(weights.arrays["vector"])
        if self._settings.half_precision:
            tables = tables.rounded()
        tables = tables.without_small(self._settings.min_weight)
        index = self._index.pruned(tables.states.sizes() > 0, tables.edges.sizes() > 0)
        return SparseModel(index, self._problem.labels, tables.without_unused_features())

    def checkpoint(self) -> State:
        return self._optimizer.checkpoint()

    def restore(self, checkpoint: State) -> None:
        size = sum(map(len, self._problem.counts))
        if any(array.shape[-1] != size for array in checkpoint.arrays.values()):
            raise CrfkitError("the checkpoint was made with other features; leave out --resume to start afresh")
        self._optimizer.restore(checkpoint)
