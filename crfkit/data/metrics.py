"""Token accuracy, and span scores as conlleval counts them."""

from collections import Counter
from collections.abc import Sequence

from crfkit.data.schemes import find_chunks, spell_chunks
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
    from seqeval.metrics import classification_report

    known = [(truth, guess) for truth, guess in zip(gold, predicted, strict=True) if exact_labels(truth)]
    if not known:
        return None
    types: dict[str, int] = {}
    truths, guesses = ([_numbered_bio(sentence, types) for sentence in side] for side in zip(*known, strict=True))
    if not types:
        return Scores({"precision": 0.0, "recall": 0.0, "f1": 0.0}, "f1")
    report = classification_report(truths, guesses, output_dict=True, zero_division=0)

    def figures(key: str) -> list[float]:
        return [float(report[key][name]) for name in ("precision", "recall", "f1-score")]

    rows: list[list[str | int | float]] = [
        [name or "span", *figures(str(number)), int(report[str(number)]["support"])]
        for name, number in sorted(types.items())
    ]
    overall = dict(zip(("precision", "recall", "f1"), figures("micro avg"), strict=True))
    return Scores(overall, "f1", [Table("By span type", HEADER, rows)])


def _numbered_bio(sentence: Sentence, types: dict[str, int]) -> list[str]:
    """seqeval misreads M-, L- and U-, and types that are empty or named as its averages, so it gets BIO and numbers."""
    chunks = find_chunks(exact_labels(sentence) or ())
    numbered = [chunk._replace(type=str(types.setdefault(chunk.type, len(types)))) for chunk in chunks]
    return spell_chunks(numbered, len(sentence), "BIO")
