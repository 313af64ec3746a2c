"""Accuracy of full tags, parts of speech, single features and lemmas."""

from collections import Counter
from collections.abc import Iterator, Sequence

from crfkit import Sentence, Table
from crfkit_ru.language.tags import split_tag


def exact_pairs(gold: Sequence[Sentence], predicted: Sequence[Sentence]) -> Iterator[tuple[Sentence, int, str, str]]:
    """Each token with one known label: its sentence and position, that label, and the predicted one."""
    for truth, guess in zip(gold, predicted, strict=True):
        for position, (right, given) in enumerate(zip(truth.labels or (), guess.labels or (), strict=True)):
            if isinstance(right, str) and isinstance(given, str):
                yield truth, position, right, given


def part_table(pairs: Counter[tuple[str, str]]) -> Table:
    """Precision and recall for each part of speech and each feature, which say more than those of 600 tags."""
    right, found, expected = Counter[str](), Counter[str](), Counter[str]()
    for (truth, guess), count in pairs.items():
        truths, guesses = _parts(truth), _parts(guess)
        for totals, parts in ((expected, truths), (found, guesses), (right, truths & guesses)):
            totals.update({name: count for name, _ in parts})
    rows: list[Sequence[str | int | float]] = [
        (name, right[name] / max(found[name], 1), right[name] / size, 2 * right[name] / (found[name] + size), size)
        for name, size in sorted(expected.items(), key=lambda item: (not item[0].isupper(), -item[1]))
    ]
    return Table("By part of speech and feature", ("part", "precision", "recall", "F1", "support"), rows)


def _parts(tag: str) -> set[tuple[str, str]]:
    pos, features = split_tag(tag)
    return {(pos, ""), *features.items()}
