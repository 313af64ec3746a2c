"""One training, an iteration at a time, so that each caller can report it in its own way."""

import warnings
from collections.abc import Iterator
from time import perf_counter
from typing import Any

import numpy as np

from crfkit.data.labels import LabelSet
from crfkit.errors import CrfkitError, CrfkitWarning
from crfkit.estimator.dev_scores import score_dev
from crfkit.estimator.model import ItemModel
from crfkit.estimator.reading import TrainingData
from crfkit.features.items import ItemIndex
from crfkit.model import Run
from crfkit.sparse.hyperparameters import Hyperparameters
from crfkit.sparse.lbfgs import norm
from crfkit.sparse.optimizers import new_optimizer
from crfkit.sparse.parts import LabelParts
from crfkit.sparse.problem import TrainingProblem
from crfkit.sparse.scorer import Scorer


class TrainingRun:
    """Go through `iterations()`, and then call `finish()`.

    Training needs no attribute index, and the finished model no examples. Holding both at once would set the peak
    memory, so the index is kept only as its names, and `finish` drops the examples before it builds the index again.
    """

    def __init__(
        self, data: TrainingData, hyperparameters: Hyperparameters, run: Run, start: ItemModel | None = None
    ) -> None:
        self.labels = LabelSet(data.label_names)
        self.algorithm = hyperparameters.algorithm
        self.sequence_count = len(data.examples)
        self.item_count = int(data.examples.starts[-1])
        self.attribute_count = data.attribute_count
        self._max_iterations = hyperparameters.max_iterations
        self._attributes = data.attributes
        self._dev = data.dev
        self._dev_label_names = data.dev_label_names
        positions = data.positions

        def make_error(example: int, message: str) -> CrfkitError:
            return CrfkitError(f"X[{positions[example]}]: {message}")

        weights = start.weights.renumbered(LabelParts.of(start.labels), LabelParts.of(self.labels)) if start else None
        self._problem = TrainingProblem(
            self.labels, data.examples, (data.attribute_count, 0), hyperparameters, weights, make_error
        )
        self.weight_count = sum(map(len, self._problem.counts))
        self._optimizer = new_optimizer(self._problem, run.seed, run.threads)

    def iterations(self) -> Iterator[dict[str, Any]]:
        """Train to the end. Each iteration's figures have the keys that python-crfsuite's log gives them."""
        optimizer = self._optimizer
        while optimizer.iterations < self._max_iterations:
            began = perf_counter()
            if (loss := optimizer.iterate(lambda _: None)) is None:
                return
            seconds = perf_counter() - began
            yield {"num": optimizer.iterations, "loss": loss, "time": seconds} | optimizer.details() | self._measure()

    def finish(self) -> ItemModel:
        weights = self._problem.counts.with_vector(self._optimizer.vector())
        del self._problem, self._optimizer
        if len(self.labels) > 1 and not any(table.values.any() for table in weights):
            message = "the model has no weights, and gives every token the first label; lower c1 or min_freq"
            warnings.warn(message, CrfkitWarning, stacklevel=4)
        return ItemModel.pruned(self.labels.names, ItemIndex.from_state(self._attributes), weights)

    def _measure(self) -> dict[str, Any]:
        problem = self._problem
        vector = self._optimizer.vector()
        figures = {"feature_norm": norm(vector), "active_features": int(np.count_nonzero(vector != 0)), "scores": {}}
        if self._dev is None:
            return figures
        scorer = Scorer(problem.labels, problem.parts, problem.counts.with_vector(vector), problem.layout)
        return figures | score_dev(scorer, self._dev, self._dev_label_names)
