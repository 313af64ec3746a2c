"""The estimator's public face."""

import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import islice
from numbers import Integral
from pathlib import Path
from typing import Any, Self

import numpy as np
from joblib import cpu_count
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError
from sklearn.utils import check_random_state

from crfkit.errors import CrfkitError
from crfkit.estimator import files
from crfkit.estimator.fitted import Fitted, Forced
from crfkit.estimator.fitting import Fitting
from crfkit.estimator.log import TrainingLog
from crfkit.estimator.metrics import known_accuracy
from crfkit.estimator.parameters import make_recipe
from crfkit.estimator.reading import check_sequences, sequence_weights
from crfkit.estimator.sequence_tagger import SequenceTagger
from crfkit.lattice import Lattice
from crfkit.model import Run


def _learned(doc: str, get: Callable[[Fitted], Any]) -> Any:
    """An attribute that is None before fitting."""
    return property(lambda self: get(self._model()) if self.__sklearn_is_fitted__() else None, doc=doc)


class CRF(BaseEstimator):
    """A linear-chain CRF on feature dicts, with the parameters and the objective of `sklearn_crfsuite.CRF`.

    A parameter left as None takes CRFsuite's default for the algorithm: lbfgs, l2sgd, ap, or crfkit's own adagrad.
    `n_jobs` is the number of threads for lbfgs, and changes no result. `random_state` seeds the other algorithms.
    With `warm_start`, `fit` goes on from the model that there is, and adds new labels and attributes to it;
    the penalties then pull towards that model if `stay_near_start`, and otherwise towards zero.
    """

    def __init__(
        self,
        algorithm: str | None = None,
        min_freq: float | None = None,
        all_possible_states: bool | None = None,
        all_possible_transitions: bool | None = None,
        c1: float | None = None,
        c2: float | None = None,
        max_iterations: int | None = None,
        num_memories: int | None = None,
        epsilon: float | None = None,
        period: int | None = None,
        delta: float | None = None,
        linesearch: str | None = None,
        max_linesearch: int | None = None,
        calibration_eta: float | None = None,
        calibration_rate: float | None = None,
        calibration_samples: int | None = None,
        calibration_candidates: int | None = None,
        calibration_max_trials: int | None = None,
        pa_type: int | None = None,
        c: float | None = None,
        error_sensitive: bool | None = None,
        averaging: bool | None = None,
        variance: float | None = None,
        gamma: float | None = None,
        verbose: bool = False,
        model_filename: str | os.PathLike[str] | None = None,
        keep_tempfiles: bool = False,
        trainer_cls: type | None = None,
        *,
        n_jobs: int | None = None,
        random_state: int | np.random.RandomState | None = None,
        learning_rate: float | None = None,
        warm_start: bool = False,
        stay_near_start: bool = True,
    ) -> None:
        self.algorithm = algorithm
        self.min_freq = min_freq
        self.all_possible_states = all_possible_states
        self.all_possible_transitions = all_possible_transitions
        self.c1 = c1
        self.c2 = c2
        self.max_iterations = max_iterations
        self.num_memories = num_memories
        self.epsilon = epsilon
        self.period = period
        self.delta = delta
        self.linesearch = linesearch
        self.max_linesearch = max_linesearch
        self.calibration_eta = calibration_eta
        self.calibration_rate = calibration_rate
        self.calibration_samples = calibration_samples
        self.calibration_candidates = calibration_candidates
        self.calibration_max_trials = calibration_max_trials
        self.pa_type = pa_type
        self.c = c
        self.error_sensitive = error_sensitive
        self.averaging = averaging
        self.variance = variance
        self.gamma = gamma
        self.verbose = verbose
        self.model_filename = model_filename
        self.keep_tempfiles = keep_tempfiles
        self.trainer_cls = trainer_cls
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.learning_rate = learning_rate
        self.warm_start = warm_start
        self.stay_near_start = stay_near_start

    # Class attributes, since scikit-learn expects a new estimator to hold nothing but its parameters.
    _fitted: Fitted | None = None
    training_log_: TrainingLog | None = None

    classes_ = _learned("The labels, in order of first appearance.", lambda fitted: list(fitted.labels.names))
    state_features_ = _learned("(attribute, label) -> weight, if not zero.", lambda fitted: fitted.state_features)
    transition_features_ = _learned("(label, next label) -> weight.", lambda fitted: fitted.transition_features)
    attributes_ = _learned("The attributes that have a weight.", lambda fitted: list(fitted.attributes))
    num_attributes_ = _learned("How many attributes have a weight.", lambda fitted: fitted.index.state_count)
    size_ = _learned("The bytes that the saved model takes.", lambda fitted: len(files.to_bytes(fitted)))

    @property
    def tagger_(self) -> SequenceTagger | None:
        """Has `set`, `tag`, `probability`, `marginal` and `labels`, as `pycrfsuite.Tagger` does."""
        if not self.__sklearn_is_fitted__():
            return None
        # Of threads that come here together, all must get the same one.
        return self.__dict__.get("_tagger") or self.__dict__.setdefault("_tagger", SequenceTagger(self._model()))

    def fit(
        self,
        X: Iterable[Any],
        y: Iterable[Any],
        X_dev: Iterable[Any] | None = None,
        y_dev: Iterable[Any] | None = None,
        *,
        sample_weight: ArrayLike | None = None,
    ) -> Self:
        """Learn from sequences of feature dicts and of labels. A label may also be a set, or None if it is unknown.

        X and y are read once, so they may be generators of more than fits in memory. The dev set is scored in
        `training_log_`, and changes nothing.
        """
        if (X_dev is None) != (y_dev is None):
            raise CrfkitError("give both X_dev and y_dev, or neither")
        recipe, run = make_recipe(self.get_params(deep=False)), Run(self._seed(), self._threads())
        if self.model_filename is not None:
            files.check_writable(Path(self.model_filename))
        start = self._model() if self.warm_start and self.__sklearn_is_fitted__() else None
        fitting = Fitting(recipe, run, start, bool(self.verbose))
        self._fitted, self.training_log_ = fitting(X, y, sample_weight, None if X_dev is None else (X_dev, y_dev))
        self.__dict__.pop("_tagger", None)
        if self.model_filename is not None:
            files.save(self._fitted, Path(self.model_filename))
        return self

    def predict(self, X: Iterable[Any]) -> NDArray[np.object_]:
        """A one-dimensional array with a list of labels for each sequence."""
        fitted = self._model()
        return _by_sequence(fitted, X, lambda lattice: fitted.names(lattice.best_path()))

    def predict_single(self, xseq: Any, *, forced: Forced | None = None) -> list[str]:
        """`forced` maps positions to the label, or the set of labels, that they must have."""
        fitted = self._model()
        return fitted.names(fitted.lattice(xseq, forced).best_path())

    def predict_marginals(self, X: Iterable[Any]) -> NDArray[np.object_]:
        """A one-dimensional array with, for each sequence, a list of dicts from label to probability."""
        fitted = self._model()
        return _by_sequence(fitted, X, fitted.marginals)

    def predict_marginals_single(self, xseq: Any, *, forced: Forced | None = None) -> list[dict[str, float]]:
        fitted = self._model()
        return fitted.marginals(fitted.lattice(xseq, forced))

    def predict_n_best_single(
        self, xseq: Any, n: int, *, forced: Forced | None = None
    ) -> list[tuple[list[str], float]]:
        """The n likeliest labellings, best first, each with its probability."""
        if not isinstance(n, Integral):
            raise CrfkitError(f"n must be a whole number, but got {n!r:.60}")
        fitted = self._model()
        best = fitted.lattice(xseq, forced).n_best(n)[0]
        return [(fitted.names(path), min(float(np.exp(log_probability)), 1.0)) for path, log_probability in best]

    def predict_spans_single(self, xseq: Any, *, forced: Forced | None = None) -> list[tuple[int, int, str, float]]:
        """The spans of the best labelling: start, exclusive end, type and confidence.

        The confidence is the probability that those tokens have those labels, and that the span ends there.
        """
        fitted = self._model()
        return fitted.spans(fitted.lattice(xseq, forced))

    def score(self, X: Iterable[Any], y: Iterable[Any], sample_weight: ArrayLike | None = None) -> float:
        """The share of the labelled tokens that get their label, or one of their set. Weights are by sequence."""
        predicted = self.predict(X)
        return known_accuracy(y, predicted, sequence_weights(sample_weight, len(predicted)).tolist())

    def _model(self) -> Fitted:
        if self._fitted is None:
            if self.model_filename is None:
                raise NotFittedError("this CRF has learned nothing yet; call fit, or give it a model_filename")
            self._fitted = files.load(Path(self.model_filename))
        return self._fitted

    def _seed(self) -> int:
        if self.random_state is None or isinstance(self.random_state, Integral):
            return int(self.random_state or 0)
        return int(check_random_state(self.random_state).randint(2**31))

    def _threads(self) -> int:
        if self.n_jobs is not None and not (isinstance(self.n_jobs, Integral) and self.n_jobs):
            raise CrfkitError(f"n_jobs is a number of threads, or -1 for all cores, but got {self.n_jobs!r}")
        jobs = int(self.n_jobs or 1)
        return jobs if jobs > 0 else max(cpu_count() + 1 + jobs, 1)

    def __sklearn_is_fitted__(self) -> bool:
        return self._fitted is not None or (self.model_filename is not None and Path(self.model_filename).is_file())

    def __getstate__(self) -> dict[str, Any]:
        """The model goes in its saved format, so that a pickle outlives changes to the classes that hold it."""
        with suppress(CrfkitError, NotFittedError):
            self._model()  # one that is still only in its file
        state = {name: value for name, value in self.__dict__.items() if name not in ("_fitted", "_tagger")}
        return state | {"_model_bytes": self._fitted and files.to_bytes(self._fitted)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        CRF.__init__(self)  # a parameter that is newer than the pickle gets its default
        self.__dict__.update(state)
        if content := self.__dict__.pop("_model_bytes"):
            self._fitted = files.from_bytes(content)


def _by_sequence(fitted: Fitted, xseqs: Iterable[Any], by_token: Callable[[Lattice], list[Any]]) -> NDArray[np.object_]:
    check_sequences(xseqs, "X")
    results = []
    for lattice in fitted.lattices(xseqs):
        values = iter(by_token(lattice))
        results += [list(islice(values, length)) for length in lattice.lengths.tolist()]
    return np.fromiter(results, object, len(results))
