"""scikit-learn's metrics over the tokens of label sequences. Keywords are passed on to the function of that name."""

from collections.abc import Iterable, Sequence
from typing import Any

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
    return _on_tokens("accuracy_score", y_true, y_pred, **keywords)


def flat_precision_score(y_true: Sequences, y_pred: Sequences, **keywords: Any) -> Any:
    return _on_tokens("precision_score", y_true, y_pred, **keywords)


def flat_recall_score(y_true: Sequences, y_pred: Sequences, **keywords: Any) -> Any:
    return _on_tokens("recall_score", y_true, y_pred, **keywords)


def flat_f1_score(y_true: Sequences, y_pred: Sequences, **keywords: Any) -> Any:
    return _on_tokens("f1_score", y_true, y_pred, **keywords)


def flat_fbeta_score(y_true: Sequences, y_pred: Sequences, beta: float, **keywords: Any) -> Any:
    return _on_tokens("fbeta_score", y_true, y_pred, beta=beta, **keywords)


def flat_classification_report(
    y_true: Sequences, y_pred: Sequences, labels: Sequence[Any] | None = None, **keywords: Any
) -> Any:
    return _on_tokens("classification_report", y_true, y_pred, labels=labels, **keywords)


def sequence_accuracy_score(y_true: Sequences, y_pred: Sequences) -> float:
    """The share of sequences in which every label is right."""
    truths, guesses = _aligned(y_true, y_pred)
    return sum(truth == guess for truth, guess in zip(truths, guesses, strict=True)) / max(len(truths), 1)


def known_accuracy(y_true: Sequences, y_pred: Sequences, weights: Sequence[float]) -> float:
    """Token accuracy where a true label may be a set, or None if it is unknown. Each sequence has a weight."""
    right = known = 0.0
    for truths, guesses, weight in zip(*_aligned(y_true, y_pred), weights, strict=True):
        pairs = [(truth, guess) for truth, guess in zip(truths, guesses, strict=True) if truth is not None]
        if not all(isinstance(truth, str | set | frozenset) for truth, _ in pairs):
            raise CrfkitError("each label in y must be a string, a set of strings or None")
        right += weight * sum(guess == truth if isinstance(truth, str) else guess in truth for truth, guess in pairs)
        known += weight * len(pairs)
    if not known:
        raise CrfkitError("there is nothing to score; y needs a label in a sequence of positive weight")
    return right / known


def _on_tokens(name: str, y_true: Sequences, y_pred: Sequences, **keywords: Any) -> Any:
    from sklearn import metrics  # fitting and tagging need not pay for its import

    return getattr(metrics, name)(*map(flatten, _aligned(y_true, y_pred)), **keywords)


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
    if isinstance(sequence, set | frozenset):
        raise CrfkitError(f"a set has no order; give a list of labels in place of {sequence!r:.60}")
    if isinstance(sequence, str):
        raise CrfkitError(f"expected a list of labels for each sequence, but got {sequence!r:.60}; do not flatten them")
    return list(sequence)
