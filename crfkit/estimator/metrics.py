"""scikit-learn's metrics over the tokens of label sequences. Keywords are passed on to the function of that name."""

from collections.abc import Iterable, Sequence
from typing import Any

from crfkit.errors import CrfkitError
from crfkit.estimator.sequences import as_labels, as_sequences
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
    """The fraction of tokens whose label is right."""
    return _on_tokens("accuracy_score", y_true, y_pred, **keywords)


def flat_precision_score(y_true: Sequences, y_pred: Sequences, **keywords: Any) -> Any:
    """`sklearn.metrics.precision_score` over all tokens."""
    return _on_tokens("precision_score", y_true, y_pred, **keywords)


def flat_recall_score(y_true: Sequences, y_pred: Sequences, **keywords: Any) -> Any:
    """`sklearn.metrics.recall_score` over all tokens."""
    return _on_tokens("recall_score", y_true, y_pred, **keywords)


def flat_f1_score(y_true: Sequences, y_pred: Sequences, **keywords: Any) -> Any:
    """`sklearn.metrics.f1_score` over all tokens."""
    return _on_tokens("f1_score", y_true, y_pred, **keywords)


def flat_fbeta_score(y_true: Sequences, y_pred: Sequences, beta: float, **keywords: Any) -> Any:
    """`sklearn.metrics.fbeta_score` over all tokens."""
    return _on_tokens("fbeta_score", y_true, y_pred, beta=beta, **keywords)


def flat_classification_report(
    y_true: Sequences, y_pred: Sequences, labels: Sequence[Any] | None = None, **keywords: Any
) -> Any:
    """`sklearn.metrics.classification_report` over all tokens."""
    return _on_tokens("classification_report", y_true, y_pred, labels=labels, **keywords)


def sequence_accuracy_score(y_true: Sequences, y_pred: Sequences) -> float:
    """The fraction of sequences in which every label is right."""
    pairs = _paired(y_true, y_pred)
    return sum(gold == predicted for gold, predicted in pairs) / max(len(pairs), 1)


def partial_label_accuracy(y_true: Sequences, y_pred: Sequences, weights: Sequence[float]) -> float:
    """Token accuracy where a true label may be a set, or None if it is unknown. Each sequence has a weight."""
    right = labelled = 0.0
    for (gold, predicted), weight in zip(_aligned(y_true, y_pred), weights, strict=True):
        verdicts = [
            _is_allowed(label, allowed) for allowed, label in zip(gold, predicted, strict=True) if allowed is not None
        ]
        right += weight * sum(verdicts)
        labelled += weight * len(verdicts)
    if not labelled:
        raise CrfkitError("there is nothing to score; y needs a label in a sequence of positive weight")
    return right / labelled


def _is_allowed(label: str, gold: Any) -> bool:
    if isinstance(gold, str):
        return label == gold
    if isinstance(gold, bytes):
        return label == gold.decode("utf-8", "surrogateescape")
    if isinstance(gold, set | frozenset):
        return label in gold
    raise CrfkitError("each label in y must be a string, a set of strings or None")


def _on_tokens(name: str, y_true: Sequences, y_pred: Sequences, **keywords: Any) -> Any:
    from sklearn import metrics  # fitting and tagging need not pay for its import

    pairs = _aligned(y_true, y_pred)
    return getattr(metrics, name)(flatten(pair[0] for pair in pairs), flatten(pair[1] for pair in pairs), **keywords)


def _aligned(y_true: Sequences, y_pred: Sequences) -> list[tuple[list[Any], list[Any]]]:
    """Once flattened, sequences of unequal lengths would be compared out of step without a sign."""
    pairs = _paired(y_true, y_pred)
    for number, (gold, predicted) in enumerate(pairs):
        if len(gold) != len(predicted):
            raise CrfkitError(f"sequence {number} has {len(gold)} true labels but {len(predicted)} predicted ones")
    return pairs


def _paired(y_true: Sequences, y_pred: Sequences) -> list[tuple[list[Any], list[Any]]]:
    """Each sequence's gold and predicted labels."""
    all_gold = list(as_sequences(y_true, "y_true"))
    all_predicted = list(as_sequences(y_pred, "y_pred"))
    if len(all_gold) != len(all_predicted):
        raise CrfkitError(f"{len(all_gold)} true sequences but {len(all_predicted)} predicted; give one for each")
    pairs = []
    for number, (gold, predicted) in enumerate(zip(all_gold, all_predicted, strict=True)):
        # Beside a list, a string can only be a label for each character. Two strings are likelier two labels.
        if isinstance(gold, str) and isinstance(predicted, str):
            raise CrfkitError(f"expected a list of labels for each sequence, but got {gold!r:.60}; do not flatten them")
        pairs.append((as_labels(gold, f"y_true[{number}]"), as_labels(predicted, f"y_pred[{number}]")))
    return pairs
