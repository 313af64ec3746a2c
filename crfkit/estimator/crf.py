"""The estimator's public face. Users' pickles name this module: do not move it."""

import os
import sys
import warnings
from collections.abc import Callable, Iterable
from contextlib import suppress
from numbers import Integral
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from crfkit.data.explanation import Explanation
from crfkit.errors import CrfkitError, CrfkitWarning
from crfkit.estimator import crfsuite_file, files
from crfkit.estimator.deferred_base import (
    DeferredBaseEstimator,
    inherit_base_estimator,
    inherit_if_imported,
    not_fitted_error,
)
from crfkit.estimator.log import TrainingLog
from crfkit.estimator.metrics import partial_label_accuracy
from crfkit.estimator.model import Forced, ItemModel
from crfkit.estimator.model_file import ModelFile
from crfkit.estimator.predictions import by_sequence
from crfkit.estimator.sequences import sequence_weights
from crfkit.estimator.tagger import Tagger
from crfkit.lattice import Lattice

_VIEWS = ("_tagger", "_model_file")  # made from the model on first use


class CRF(DeferredBaseEstimator):
    """A linear-chain CRF on feature dicts, with the parameters and the objective of `sklearn_crfsuite.CRF`.

    It is a scikit-learn estimator, but imports scikit-learn only when something calls for it. The attributes that end
    in an underscore are None before `fit`. Threads may share a fitted estimator.

    A parameter left as None takes CRFsuite's default for the algorithm, and one that the algorithm lacks is an error.

    Args:
        algorithm: `lbfgs` (the default), `l2sgd`, `ap`, `pa`, `arow`, or crfkit's own `adagrad`.
        model_filename: A file that `fit` writes. Without a `fit` it is read on first use. It has CRFsuite's format if
            it had that before or its name ends in `.crfsuite`, and otherwise crfkit's.
        keep_tempfiles: Keep the temporary file of `modelfile.name` when the estimator is gone.
        trainer_cls: A subclass of `crfkit.crfsuite.Trainer` to train with, for the sake of its callbacks.
        n_jobs: The number of threads for `lbfgs`, or -1 for all cores. It changes no result.
        random_state: The seed by which the other algorithms shuffle.
        learning_rate: The step size of `adagrad`.
        warm_start: Start `fit` from the last fit, or else from `model_filename`, and add new labels and attributes.
        stay_near_start: In a warm start, penalise the change of each weight and not its size.
        start_from: A model file that `fit` starts from and never writes, so that each fold of a search starts alike.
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
        random_state: "int | np.random.RandomState | np.random.Generator | None" = None,
        learning_rate: float | None = None,
        warm_start: bool = False,
        stay_near_start: bool = True,
        start_from: str | os.PathLike[str] | None = None,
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
        self.start_from = start_from
        inherit_if_imported()
        if sys.modules.get("eli5"):
            CRF.register_with_eli5()

    # Class attributes, since scikit-learn expects a new estimator to hold nothing but its parameters.
    _model: ItemModel | None = None
    _is_clone = False
    training_log_: TrainingLog | None = None
    """The figures of each iteration of the last `fit`."""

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
        `training_log_`, and changes nothing. `sample_weight` has a weight for each sequence.
        """
        # A process that only tags need not import the trainers.
        from crfkit.estimator import fitting

        if (X_dev is None) != (y_dev is None):
            raise CrfkitError("give both X_dev and y_dev, or neither")
        settings = fitting.FitSettings.of(self)
        path = self._path_to_write(settings.warm_start)
        start = self._starting_model(settings.warm_start, path)
        dev = None if X_dev is None else (X_dev, y_dev)
        model, self.training_log_ = fitting.fit(settings, X, y, sample_weight, dev, start)
        self._model = model
        for name in _VIEWS:
            self.__dict__.pop(name, None)
        if path is not None:
            files.save(files.to_bytes_for(path, model), path)
            self._is_clone = False
        return self

    def predict(self, X: Iterable[Any]) -> NDArray[np.object_]:
        """A one-dimensional array with the likeliest list of labels for each sequence."""
        model = self._fitted_model()
        return by_sequence(model.lattices(X), lambda lattice: model.label_names(lattice.best_path()))

    def predict_single(self, xseq: Any, *, forced: Forced | None = None) -> list[str]:
        """The likeliest labels of one sequence. `forced` maps positions to the label, or set, that they must have."""
        model = self._model or self._fitted_model()
        if forced is None:
            return model.tag(model.encode(xseq))
        return model.label_names(self._lattice(xseq, forced).best_path())

    def predict_marginals(self, X: Iterable[Any]) -> NDArray[np.object_]:
        """A one-dimensional array with, for each sequence, a list of dicts from label to probability."""
        model = self._fitted_model()
        return by_sequence(model.lattices(X), model.marginals)

    def predict_marginals_single(self, xseq: Any, *, forced: Forced | None = None) -> list[dict[str, float]]:
        """For each token of one sequence, a dict from label to probability."""
        return self._fitted_model().marginals(self._lattice(xseq, forced))

    def predict_n_best_single(
        self, xseq: Any, n: int, *, forced: Forced | None = None
    ) -> list[tuple[list[str], float]]:
        """The n likeliest labellings, best first, each with its probability."""
        if not isinstance(n, Integral):
            raise CrfkitError(f"n must be a whole number, but got {n!r:.60}")
        model = self._fitted_model()
        best = self._lattice(xseq, forced).n_best(n)[0]
        return [(model.label_names(path), min(float(np.exp(log_probability)), 1.0)) for path, log_probability in best]

    def predict_spans_single(self, xseq: Any, *, forced: Forced | None = None) -> list[tuple[int, int, str, float]]:
        """The spans of the best labelling: start, exclusive end, type and confidence.

        The confidence is the probability that those tokens have those labels, and that the span ends there.
        """
        return self._fitted_model().spans(self._lattice(xseq, forced))

    def explain_single(self, xseq: Any, positions: Iterable[int] | None = None) -> list[Explanation]:
        """Why each token, or each of those at `positions`, got its label and not the runner-up.

        The reasons are the token's attributes and its neighbours' labels. `token` is empty, since items name none.
        """
        model = self._fitted_model()
        return model.explain(model.encode(xseq), positions)

    def score(self, X: Iterable[Any], y: Iterable[Any], sample_weight: ArrayLike | None = None) -> float:
        """The fraction of the labelled tokens that get their label, or one of their set. Weights are by sequence."""
        predicted = self.predict(X)
        return partial_label_accuracy(y, predicted, sequence_weights(sample_weight, len(predicted)).tolist())

    def export_crfsuite(self, path: str | os.PathLike[str]) -> None:
        """Write the model as a file that CRFsuite and python-crfsuite open, and with which they give the same answers.

        A model that the format cannot hold, such as one with a NUL in a name, is refused, and the file left as it was.
        """
        files.save(crfsuite_file.write(self._fitted_model()), files.as_path(path, "path"))

    @staticmethod
    def register_with_eli5() -> None:
        """Let `eli5.explain_weights` and `eli5.show_weights` take this estimator.

        It is done for you if eli5 is imported before an estimator is made or unpickled.
        """
        from crfkit.estimator import eli5_weights

        eli5_weights.register(CRF)

    @property
    def classes_(self) -> list[str] | None:
        """The labels, in order of first appearance."""
        model = self._model_if_any()
        return None if model is None else list(model.labels.names)

    @property
    def state_features_(self) -> dict[tuple[str, str], float] | None:
        """The weights that are not zero, by `(attribute, label)`."""
        model = self._model_if_any()
        return None if model is None else model.state_features

    @property
    def transition_features_(self) -> dict[tuple[str, str], float] | None:
        """The weights that are not zero, by `(label, next label)`."""
        model = self._model_if_any()
        return None if model is None else model.transition_features

    @property
    def attributes_(self) -> list[str] | None:
        """The attributes that have a weight."""
        model = self._model_if_any()
        return None if model is None else list(model.attributes)

    @property
    def num_attributes_(self) -> int | None:
        """How many attributes have a weight."""
        model = self._model_if_any()
        return None if model is None else model.index.state_count

    @property
    def size_(self) -> int | None:
        """The bytes that the saved model takes, in the format of `model_filename`."""
        model = self._model_if_any()
        return None if model is None else len(files.to_bytes_for(self._path(), model))

    @property
    def tagger_(self) -> Tagger | None:
        """A `crfkit.crfsuite.Tagger` that holds this model."""
        model = self._model_if_any()
        return None if model is None else self._view("_tagger", lambda: Tagger._of(model))

    @property
    def modelfile(self) -> ModelFile:
        """Its `name` is that of a file in CRFsuite's format that holds this model, as in sklearn-crfsuite."""
        if (model := self._model_if_any()) is None:
            return ModelFile(None, self._path(), self.keep_tempfiles)
        path = None if self._is_clone else self._path()
        return self._view("_model_file", lambda: ModelFile(model, path, self.keep_tempfiles))

    def _view(self, name: str, make: Callable[[], Any]) -> Any:
        # Of threads that come here together, all must get the same one.
        return self.__dict__.get(name) or self.__dict__.setdefault(name, make())

    def _lattice(self, xseq: Any, forced: Forced | None) -> Lattice:
        model = self._fitted_model()
        return model.lattice(model.encode(xseq), forced)

    def _path(self) -> Path | None:
        return None if self.model_filename is None else files.as_path(self.model_filename, "model_filename")

    def _path_to_write(self, warm_start: bool) -> Path | None:
        """None for a clone's warm start: the file may have seen this fold's test data, and the next fold reads it."""
        if (path := self._path()) is None:
            return None
        if warm_start and self._is_clone:
            message = (
                f"a clone neither reads nor writes {path} in a warm start; to start folds from a file, use start_from"
            )
            warnings.warn(message, CrfkitWarning, stacklevel=3)
            return None
        files.check_writable(path)
        return path

    def _starting_model(self, warm_start: bool, path_to_write: Path | None) -> ItemModel | None:
        base = None if self.start_from is None else files.as_path(self.start_from, "start_from")
        if base is not None and path_to_write is not None and base.resolve() == path_to_write.resolve():
            raise CrfkitError(f"{base} is both start_from and model_filename; to update one file, use warm_start")
        # A clone that has not been fitted can only have its model from the file.
        may_use_model = not self._is_clone or self.training_log_ is not None
        if warm_start and may_use_model and (model := self._model_if_any()):
            return model
        return None if base is None else _load(base, "check start_from")

    def _model_if_any(self) -> ItemModel | None:
        return self._fitted_model() if self.__sklearn_is_fitted__() else None

    def _fitted_model(self) -> ItemModel:
        if self._model is None:
            if (path := self._path()) is None:
                raise not_fitted_error("this CRF has learned nothing yet; call fit, or give it a model_filename")
            self._model = _load(path, "call fit first, or check model_filename")
        return self._model

    def __sklearn_is_fitted__(self) -> bool:
        return self._model is not None or ((path := self._path()) is not None and files.holds_model(path))

    def __sklearn_clone__(self) -> Self:
        inherit_base_estimator()
        clone = super().__sklearn_clone__()  # type: ignore[misc]
        clone._is_clone = True
        return clone

    def __getstate__(self) -> dict[str, Any]:
        """The model goes in its saved format, so that a pickle outlives changes to the classes that hold it."""
        with suppress(CrfkitError):
            self._model_if_any()  # reads one that is still only in its file
        state = {name: value for name, value in self.__dict__.items() if name not in ("_model", *_VIEWS)}
        return state | {"_model_bytes": self._model and files.to_bytes(self._model)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        CRF.__init__(self)  # a parameter that is newer than the pickle gets its default
        self.__dict__.update(state)
        if content := self.__dict__.pop("_model_bytes"):
            self._model = files.from_bytes(content)


def _load(path: Path, remedy: str) -> ItemModel:
    try:
        return files.load(path)
    except OSError as error:
        raise CrfkitError(f"{path}: {error.strerror}; {remedy}") from None


inherit_if_imported()
