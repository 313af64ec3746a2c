"""Token accuracy, and span scores as conlleval and seqeval count them."""

from collections import Counter
from collections.abc import Sequence

from crfkit.data.schemes import find_chunks
from crfkit.data.scores import Scores, Table
from crfkit.data.sentence import Sentence, exact_labels
from crfkit.errors import CrfkitError

HEADER = ("label", "precision", "recall", "F1", "support")


def score(gold: Sequence[Sentence], predicted: Sequence[Sentence], scheme: str | None) -> Scores:
    """Accuracy counts the tokens of which anything is known; span scores, the sentences labelled in full."""
    pairs = Counter(
        pair
        for truth, guess in zip(gold, predicted, strict=True)
        for pair in zip(truth.labels or (), guess.labels or (), strict=True)
        if pair[0] is not None
    )
    if not pairs:
        raise CrfkitError("there is nothing to score: no token has a label")
    expected = Counter[str]()
    found = Counter[str]()
    right = Counter[str]()
    for (truth, guess), count in pairs.items():
        assert truth is not None and isinstance(guess, str)
        allowed = {truth} if isinstance(truth, str) else truth
        expected[guess if guess in allowed else min(allowed)] += count
        found[guess] += count
        right[guess] += count * (guess in allowed)
    accuracy = right.total() / found.total()
    if scheme and (spans := _score_spans(gold, predicted)):
        return Scores({"accuracy": accuracy, **spans}, spans.main, spans.tables)
    rows = [
        (label, *precision_recall_f1(right[label], found[label], support), support)
        for label, support in expected.most_common()
    ]
    return Scores({"accuracy": accuracy}, "accuracy", [Table("By label", HEADER, rows)])


def precision_recall_f1(right: int, found: int, expected: int) -> tuple[float, float, float]:
    return right / max(found, 1), right / max(expected, 1), 2 * right / max(found + expected, 1)


def _score_spans(gold: Sequence[Sentence], predicted: Sequence[Sentence]) -> Scores | None:
    known = [(truth, guess) for truth, guess in zip(gold, predicted, strict=True) if exact_labels(truth)]
    if not known:
        return None
    expected = Counter[str]()
    found = Counter[str]()
    right = Counter[str]()
    for truth, guess in known:
        gold_chunks = set(find_chunks(exact_labels(truth) or ()))
        predicted_chunks = set(find_chunks(exact_labels(guess) or ()))
        expected.update(chunk.type for chunk in gold_chunks)
        found.update(chunk.type for chunk in predicted_chunks)
        right.update(chunk.type for chunk in gold_chunks & predicted_chunks)
    rows: list[list[str | int | float]] = [
        [name or "span", *precision_recall_f1(right[name], found[name], expected[name]), expected[name]]
        for name in sorted(expected | found)
    ]
    precision, recall, f1 = precision_recall_f1(right.total(), found.total(), expected.total())
    tables = [Table("By span type", HEADER, rows)] if rows else []
    return Scores({"precision": precision, "recall": recall, "f1": f1}, "f1", tables)
