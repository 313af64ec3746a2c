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


def known_accuracy(y_true: Sequences, y_pred: Sequences) -> float:
    """Token accuracy where a true label may be a set, or None if it is unknown."""
    pairs = [pair for pair in zip(*map(flatten, _aligned(y_true, y_pred)), strict=True) if pair[0] is not None]
    if not pairs or not all(isinstance(truth, str | set | frozenset) for truth, _ in pairs):
        raise CrfkitError("y needs at least one label, and each must be a string, a set of strings or None")
    return sum(guess == truth if isinstance(truth, str) else guess in truth for truth, guess in pairs) / len(pairs)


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
    if isinstance(sequence, str):
        raise CrfkitError(f"expected a list of labels for each sequence, but got {sequence!r:.60}; do not flatten them")
    return list(sequence)
