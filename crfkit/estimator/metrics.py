"""scikit-learn's metrics over the tokens of label sequences. Keywords are passed on to the function of that name."""

from collections.abc import Iterable, Sequence
from typing import Any

from sklearn import metrics

from crfkit.errors import CrfkitError
from crfkit.estimator.utils import flatten

__all__ = [
    "flat_accuracy_score",
    "flat_classification_report",
    "flat_f1_score",
    "flat_fbeta_score",
    "flat_precision_score",
    "flat_recall_score",
    "sequence_accuracy_score",
]

Sequences = Iterable[Iterable[Any]]


def flat_accuracy_score(y_true: Sequences, y_pred: Sequences, **keywords: Any) -> float:
    return metrics.accuracy_score(*_flat(y_true, y_pred), **keywords)


def flat_precision_score(y_true: Sequences, y_pred: Sequences, **keywords: Any) -> Any:
    return metrics.precision_score(*_flat(y_true, y_pred), **keywords)


def flat_recall_score(y_true: Sequences, y_pred: Sequences, **keywords: Any) -> Any:
    return metrics.recall_score(*_flat(y_true, y_pred), **keywords)


def flat_f1_score(y_true: Sequences, y_pred: Sequences, **keywords: Any) -> Any:
    return metrics.f1_score(*_flat(y_true, y_pred), **keywords)


def flat_fbeta_score(y_true: Sequences, y_pred: Sequences, beta: float, **keywords: Any) -> Any:
    return metrics.fbeta_score(*_flat(y_true, y_pred), beta=beta, **keywords)


def flat_classification_report(
    y_true: Sequences, y_pred: Sequences, labels: Sequence[Any] | None = None, **keywords: Any
) -> Any:
    return metrics.classification_report(*_flat(y_true, y_pred), labels=labels, **keywords)


def sequence_accuracy_score(y_true: Sequences, y_pred: Sequences) -> float:
    """The share of sequences in which every label is right."""
    truths, guesses = _aligned(y_true, y_pred)
    return sum(truth == guess for truth, guess in zip(truths, guesses, strict=True)) / max(len(truths), 1)


def _flat(y_true: Sequences, y_pred: Sequences) -> tuple[list[Any], list[Any]]:
    truths, guesses = _aligned(y_true, y_pred)
    return flatten(truths), flatten(guesses)


def _aligned(y_true: Sequences, y_pred: Sequences) -> tuple[list[list[Any]], list[list[Any]]]:
    """Once flattened, sequences of other lengths could be compared out of step without a sign."""
    truths, guesses = ([_as_list(sequence) for sequence in side] for side in (y_true, y_pred))
    if len(truths) != len(guesses):
        raise CrfkitError(f"{len(truths)} true sequences but {len(guesses)} predicted; give one for each")
    for number, (truth, guess) in enumerate(zip(truths, guesses, strict=True)):
        if len(truth) != len(guess):
            raise CrfkitError(f"sequence {number} has {len(truth)} true labels but {len(guess)} predicted ones")
    return truths, guesses


def _as_list(sequence: Iterable[Any]) -> list[Any]:
    if isinstance(sequence, str):
        raise CrfkitError(f"expected a list of labels for each sequence, but got {sequence!r:.60}; do not flatten them")
    return list(sequence)
