"""`CRF.fit` without its files: check the parameters, read the data, train, and keep the log."""

from dataclasses import dataclass
from typing import Any

from numpy.typing import ArrayLike

from crfkit.errors import CrfkitError
from crfkit.estimator import parameters
from crfkit.estimator.custom_trainer import train_with_class
from crfkit.estimator.log import TrainingLog
from crfkit.estimator.model import ItemModel
from crfkit.estimator.reading import read_training_data
from crfkit.estimator.training import TrainingRun
from crfkit.model import Run
from crfkit.sparse.hyperparameters import Hyperparameters


@dataclass(frozen=True)
class FitSettings:
    """An estimator's parameters, checked."""

    hyperparameters: Hyperparameters
    run: Run
    given: dict[str, Any]  # the algorithm's parameters that are not left at their defaults
    warm_start: bool
    verbose: bool
    trainer_class: type | None

    @classmethod
    def of(cls, crf: Any) -> "FitSettings":
        given = {name: value for name in parameters.ALGORITHM_PARAMETERS if (value := getattr(crf, name)) is not None}
        stay_near_start = parameters.checked_flag(crf.stay_near_start, "stay_near_start")
        return cls(
            hyperparameters=parameters.make_hyperparameters(
                parameters.algorithm_name(crf.algorithm), given, stay_near_start
            ),
            run=parameters.make_run(crf.random_state, crf.n_jobs),
            given=given,
            warm_start=parameters.checked_flag(crf.warm_start, "warm_start"),
            verbose=bool(crf.verbose),
            trainer_class=crf.trainer_cls,
        )

    def trainer_arguments(self) -> dict[str, Any]:
        """What sklearn-crfsuite calls `trainer_cls` with."""
        params = {parameters.crfsuite_name(name): value for name, value in self.given.items()}
        return {"algorithm": self.hyperparameters.algorithm, "params": params, "verbose": self.verbose}


def fit(
    settings: FitSettings,
    xseqs: Any,
    yseqs: Any,
    weights: ArrayLike | None,
    dev: tuple[Any, Any] | None,
    start: ItemModel | None,
) -> tuple[ItemModel, TrainingLog]:
    if settings.trainer_class is not None:
        if settings.warm_start or start is not None or weights is not None or settings.run != Run():
            raise CrfkitError(
                "trainer_cls takes only CRFsuite's parameters; "
                "leave it out, or leave out warm_start, start_from, sample_weight, n_jobs and random_state"
            )
        return train_with_class(settings.trainer_class, settings.trainer_arguments(), xseqs, yseqs, dev)
    # The data gets no name here, so that the run can free it.
    training = TrainingRun(
        read_training_data(xseqs, yseqs, weights, dev, start), settings.hyperparameters, settings.run, start
    )
    log = TrainingLog(training.weight_count)

    def say(line: str) -> None:
        log.log.append(f"{line}\n")
        if settings.verbose:
            print(line, flush=True)

    say(
        f"{training.algorithm}: {training.sequence_count:,} sequences, {training.item_count:,} items, "
        f"{len(training.labels):,} labels, {training.weight_count:,} weights"
    )
    for iteration in training.iterations():
        log.iterations.append(iteration)
        say(_summary(iteration))
    return training.finish(), log


def _summary(iteration: dict[str, Any]) -> str:
    line = "Iteration {num:<4} {time:6.2f} s  loss {loss:<12.2f} weights {active_features:<9,}".format(**iteration)
    if "avg_f1" in iteration:
        line += " dev accuracy {item_accuracy_float:.4f}  mean F1 {avg_f1:.4f}".format(**iteration)
    return line.rstrip()
