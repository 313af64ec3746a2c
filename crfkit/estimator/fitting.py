"""One fit: read the data, run a learner to its end, and keep the log."""

import warnings
from dataclasses import dataclass
from time import perf_counter
from typing import Any

import numpy as np

from crfkit.data.labels import LabelSet
from crfkit.errors import CrfkitError, CrfkitWarning
from crfkit.estimator.fitted import Fitted
from crfkit.estimator.log import TrainingLog, describe, score_dev
from crfkit.estimator.reading import LabelRows, read_examples
from crfkit.features.items import ItemIndex
from crfkit.model import Run
from crfkit.sparse.examples import Examples
from crfkit.sparse.lbfgs import norm
from crfkit.sparse.learner import new_learner
from crfkit.sparse.parts import Parts
from crfkit.sparse.problem import Problem, Vector
from crfkit.sparse.recipe import Recipe
from crfkit.sparse.scorer import Scorer
from crfkit.sparse.weights import Weights


@dataclass(frozen=True)
class Fitting:
    recipe: Recipe
    run: Run
    start: Fitted | None
    verbose: bool

    def __call__(self, xseqs: Any, yseqs: Any, weights: Any, dev: tuple[Any, Any] | None) -> tuple[Fitted, TrainingLog]:
        index = self.start.index.copy() if self.start else ItemIndex()
        rows = LabelRows(self.start.labels.names if self.start else ())
        examples, places = read_examples(xseqs, yseqs, weights, index, rows)
        labels = LabelSet(list(rows.names))
        dev_examples = read_examples(*dev, None, index, rows, dev=True)[0] if dev else None
        problem = self._problem(labels, examples, places, index.state_count)
        # Training needs no index, and the finished model no examples. Holding both at once would set the peak memory.
        attributes = index.state()
        del index, examples
        learned, log = self._learn(problem, dev_examples, rows.names)
        del problem
        if len(labels) > 1 and not any(table.values.any() for table in learned):
            message = "the model has no weights, and gives every token the first label; lower c1 or min_freq"
            warnings.warn(message, CrfkitWarning, stacklevel=3)
        return Fitted.compact(labels.names, ItemIndex.from_state(attributes), learned), log

    def _problem(self, labels: LabelSet, examples: Examples, places: np.ndarray, attributes: int) -> Problem:
        start = self.start.weights.renumbered(Parts.of(self.start.labels), Parts.of(labels)) if self.start else None

        def blame(sentence: int, message: str) -> CrfkitError:
            return CrfkitError(f"X[{places[sentence]}]: {message}")

        return Problem(labels, examples, (attributes, 0), self.recipe, start, blame)

    def _learn(self, problem: Problem, dev: Examples | None, dev_names: list[str]) -> tuple[Weights, TrainingLog]:
        log, examples = TrainingLog(sum(map(len, problem.counts))), problem.examples
        sizes = f"{len(examples):,} sequences, {examples.starts[-1]:,} items, {len(problem.labels):,} labels"
        self._say(log, f"{self.recipe.algorithm}: {sizes}, {log.featgen_num_features:,} weights")
        learner = new_learner(problem, self.run.seed, self.run.threads)
        while learner.iterations < self.recipe.max_iterations:
            began = perf_counter()
            if (loss := learner.iterate(lambda _: None)) is None:
                break
            iteration = {"num": learner.iterations, "loss": loss, "time": perf_counter() - began, **learner.details()}
            log.iterations.append(iteration | _measure(problem, learner.vector(), dev, dev_names))
            self._say(log, describe(log.iterations[-1]))
        return problem.counts.with_vector(learner.vector()), log

    def _say(self, log: TrainingLog, line: str) -> None:
        log.log.append(f"{line}\n")
        if self.verbose:
            print(line, flush=True)


def _measure(problem: Problem, vector: Vector, dev: Examples | None, dev_names: list[str]) -> dict[str, Any]:
    figures = {"feature_norm": norm(vector), "active_features": int(np.count_nonzero(vector != 0)), "scores": {}}
    if dev is None:
        return figures
    scorer = Scorer(problem.labels, problem.parts, problem.counts.with_vector(vector), problem.layout)
    return figures | score_dev(scorer, dev, dev_names)
