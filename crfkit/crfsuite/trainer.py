"""python-crfsuite's `Trainer`."""

import os
from collections.abc import Iterable, Mapping
from numbers import Integral
from time import perf_counter
from typing import Any, Self

from crfkit.crfsuite import messages
from crfkit.crfsuite.dataset import Dataset
from crfkit.crfsuite.log_parser import TrainLogParser
from crfkit.errors import CrfkitError
from crfkit.estimator import crfsuite_file, files
from crfkit.estimator.parameters import (
    DEFAULTS,
    algorithm_name,
    checked_value,
    crfsuite_name,
    make_hyperparameters,
    make_run,
)
from crfkit.estimator.training import TrainingRun
from crfkit.model import Run

CRFSuiteError = CrfkitError
"""What a failed training raises."""

# By the estimator's names for the parameters.
_HELP = {
    "min_freq": "Give no weight to a feature that is seen fewer times than this.",
    "all_possible_states": "Weigh every attribute with every label, seen together or not.",
    "all_possible_transitions": "Weigh every pair of labels, seen next to each other or not.",
    "c1": "The coefficient of the L1 penalty, which makes the model smaller.",
    "c2": "The coefficient of the L2 penalty.",
    "max_iterations": "The most passes over the data.",
    "num_memories": "How many past steps L-BFGS keeps to approximate the Hessian.",
    "epsilon": "Stop at this gradient norm over weight norm (lbfgs), or at this mean loss (ap, pa, arow).",
    "period": "The number of iterations over which delta is measured.",
    "delta": "Stop when `period` iterations lower the loss by less than this fraction.",
    "linesearch": "MoreThuente, Backtracking or StrongBacktracking. crfkit backtracks for all three.",
    "max_linesearch": "The most trials of one line search.",
    "calibration_eta": "The first learning rate that calibration tries.",
    "calibration_rate": "The factor between the learning rates that calibration tries.",
    "calibration_samples": "The number of sequences on which calibration tries a learning rate.",
    "calibration_candidates": "Calibration stops once this many learning rates have lowered the loss.",
    "calibration_max_trials": "The most learning rates that calibration tries.",
    "pa_type": "The variant of passive-aggressive: 0 has no slack, 1 is PA-I and 2 is PA-II.",
    "c": "The aggressiveness of PA-I and PA-II.",
    "error_sensitive": "Ask for a wider margin the more labels of a sequence are wrong.",
    "averaging": "Keep the mean of the weights over all updates, and not the last ones.",
    "variance": "The variance that each weight starts with.",
    "gamma": "The trade-off between the loss and the change of the weights.",
    "learning_rate": "The step size of adagrad.",
}


class BaseTrainer:
    """Collects sequences, trains on them, and writes the model in CRFsuite's format. It prints its log as it comes.

    Args:
        algorithm: `lbfgs` (the default), `l2sgd`, `ap`, `pa`, `arow`, or crfkit's own `adagrad`.
        params: Values for the algorithm's parameters, under CRFsuite's names.
        verbose: Whether to print the log.
        n_jobs: The number of threads for `lbfgs`, or -1 for all cores. It changes no result.
        random_state: The seed by which the other algorithms shuffle.
    """

    # Class attributes and `__new__`, since python-crfsuite lets a subclass leave out `super().__init__()`.
    verbose = False
    _algorithm = "lbfgs"
    _run = Run()
    _given: dict[str, Any]  # by the estimator's names
    _dataset: Dataset

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        trainer = super().__new__(cls)
        trainer._given = {}
        trainer._dataset = Dataset()
        return trainer

    def __init__(
        self,
        algorithm: str | None = None,
        params: Mapping[str, Any] | None = None,
        verbose: bool = True,
        *,
        n_jobs: int | None = None,
        random_state: int | None = None,
    ) -> None:
        if algorithm is not None:
            self.select(algorithm)
        if params is not None:
            self.set_params(params)
        self.verbose = verbose
        self._run = make_run(random_state, n_jobs)

    def append(self, xseq: Any, yseq: Iterable[str], group: int = 0) -> None:
        """Add one sequence's items and labels. `train` can hold one group out."""
        self._dataset.append(xseq, yseq, _group_number(group, "group"))

    def clear(self) -> None:
        """Remove all sequences."""
        self._dataset = Dataset()

    def select(self, algorithm: str, type: str = "crf1d") -> None:
        """Choose the algorithm. All parameters go back to its defaults."""
        if type != "crf1d":
            raise CrfkitError(f"the only type of model is 'crf1d', but got {type!r}")
        self._algorithm = algorithm_name(algorithm)
        self._given = {}

    def params(self) -> list[str]:
        """The names of the algorithm's parameters."""
        return list(map(crfsuite_name, DEFAULTS[self._algorithm]))

    def get(self, name: str) -> Any:
        """The value of one parameter."""
        parameter = self._parameter(name)
        return self._given.get(parameter, DEFAULTS[self._algorithm][parameter])

    def set(self, name: str, value: Any) -> None:
        """Set one parameter. A value that it cannot have is refused."""
        parameter = self._parameter(name)
        self._given[parameter] = checked_value(self._algorithm, parameter, value, shown_name=name)

    def get_params(self) -> dict[str, Any]:
        """The values of all parameters."""
        return {name: self.get(name) for name in self.params()}

    def set_params(self, params: Mapping[str, Any]) -> None:
        """Set several parameters."""
        for name, value in params.items():
            self.set(name, value)

    def help(self, name: str) -> str:
        """What a parameter does."""
        return _HELP[self._parameter(name)]

    def train(self, model: str | os.PathLike[str], holdout: int = -1) -> None:
        """Train, and write the file `model`, unless its name is empty. An old file is replaced only by a whole new one.

        The group `holdout` is not trained on, but scored after each iteration.
        """
        path = files.as_path(model, "model") if model else None
        if path is not None:
            files.check_writable(path)
        data = self._dataset.split(_group_number(holdout, "holdout"))
        holdout_sequences = 0 if data.dev is None else len(data.dev)
        self._say(messages.opening(self.get_params(), holdout))

        began = perf_counter()
        training = TrainingRun(data, make_hyperparameters(self._algorithm, self._given), self._run)
        del data  # so that the run can free the examples
        self._say(messages.features_generated(training, perf_counter() - began, self.get_params()))

        began = perf_counter()
        for figures in training.iterations():
            self._say(messages.iteration(training, figures, holdout_sequences))
        learned = training.finish()
        self._say(messages.trained(perf_counter() - began))

        if path is not None:
            began = perf_counter()
            self._say(messages.storing(training, learned))
            files.save(crfsuite_file.write(learned), path)
            self._say(messages.stored(perf_counter() - began))

    def message(self, message: str) -> None:
        """Receives the log, a piece at a time. Override it to send the log elsewhere."""
        if self.verbose:
            print(message, end="")

    def _say(self, lines: Iterable[str]) -> None:
        for line in lines:
            self.message(line)

    def _parameter(self, name: str) -> str:
        """The estimator's name for a parameter of this algorithm."""
        for parameter in DEFAULTS[self._algorithm]:
            if crfsuite_name(parameter) == name:
                return parameter
        raise CrfkitError(
            f"the algorithm {self._algorithm!r} has no parameter {name}; it takes {', '.join(self.params())}"
        )


class Trainer(BaseTrainer):
    """A trainer that parses its log. If it is verbose, each event calls an `on_` method, which prints its text."""

    logparser: TrainLogParser | None = None
    """The figures of the last `train`."""

    def train(self, model: str | os.PathLike[str], holdout: int = -1) -> None:
        self.logparser = TrainLogParser()
        super().train(model, holdout)

    def message(self, message: str) -> None:
        parser = self.logparser = self.logparser or TrainLogParser()
        event = parser.feed(message)
        if event is None or not self.verbose:
            return
        if event == "featgen_progress":
            self.on_featgen_progress(parser.last_log, parser.featgen_percent)
        elif event == "iteration":
            self.on_iteration(parser.last_log, parser.iterations[-1])
        else:
            getattr(self, f"on_{event}")(parser.last_log)

    def on_start(self, log: str) -> None:
        """Training begins."""
        print(log, end="")

    def on_featgen_progress(self, log: str, percent: int) -> None:
        """The generation of features has come this far."""
        print(log, end="")

    def on_featgen_end(self, log: str) -> None:
        """The features are generated."""
        print(log, end="")

    def on_prepared(self, log: str) -> None:
        """The algorithm has stated its parameters."""
        print(log, end="")

    def on_prepare_error(self, log: str) -> None:
        """CRFsuite's report of an optimiser that could not start. Here `train` raises an error instead."""
        print(log, end="")

    def on_iteration(self, log: str, info: dict[str, Any]) -> None:
        """An iteration is over, and `info` has its figures."""
        print(log, end="")

    def on_optimization_end(self, log: str) -> None:
        """The last iteration is over."""
        print(log, end="")

    def on_end(self, log: str) -> None:
        """The model is written."""
        print(log, end="")


def _group_number(given: Any, name: str) -> int:
    if not isinstance(given, Integral):
        raise CrfkitError(f"{name} must be a whole number, but got {given!r:.60}")
    return int(given)
