"""Scores: the spoken words by kind of expression, and the five parts of the form."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from crfkit import Scores, Sentence, Table
from crfkit_ru.numerals.grammar.forms import ABSENT, PARTS


class Check(NamedTuple):
    """One gold expression. It is right if all the tokens that it covers have labels that say its words."""

    kind: str
    sayings: tuple[tuple[int, frozenset[str]], ...]  # a token and its right labels; none if no token covers it
    forms: frozenset[str] = frozenset()  # the gold forms of the first token, where the source states them


def score(gold: Sequence[Sentence], predicted: Sequence[Sentence]) -> Scores:
    totals, spoken, exact = Counter[str](), Counter[str](), 0
    parts = [Counter[str]() for _ in PARTS]
    for sentence, guess in zip(gold, predicted, strict=True):
        labels = list(map(str, guess.labels or ()))
        for check in _checks(sentence):
            right = bool(check.sayings) and all(labels[position] in fine for position, fine in check.sayings)
            totals[check.kind] += 1
            spoken[check.kind] += right
            position, fine = check.sayings[0] if check.sayings else (None, frozenset())
            label = ABSENT if position is None else labels[position]
            exact += label in check.forms if check.forms and label != ABSENT else right
            if label != ABSENT or check.forms:
                _count_parts(parts, check.forms or fine, label)
    total = max(totals.total(), 1)
    by_part = {part: _precision_recall_f1(counts) for part, counts in zip(PARTS, parts, strict=True)}
    figures = {"accuracy": exact / total, "spoken": spoken.total() / total}
    figures |= {f"{part.lower()}_f1": shares[2] for part, shares in by_part.items()}
    # For a part that neither side ever gives, 0% would read as a failure.
    columns = [by_part[part] if counts.total() else ["n/a"] * 3 for part, counts in zip(PARTS, parts, strict=True)]
    measures = list(zip(("P", "R", "F1"), *columns, strict=True))
    kinds = [[kind, count, spoken[kind] / count] for kind, count in totals.most_common()]
    tables = [
        Table("Parts of the form", ["", *PARTS], measures),
        Table("Spoken form by kind", ["kind", "expressions", "right"], kinds),  # type: ignore[arg-type]
    ]
    return Scores(figures, "spoken", tables)


def _checks(sentence: Sentence) -> Iterator[Check]:
    if "checks" in sentence.meta:
        yield from sentence.meta["checks"]
        return
    for position, label in enumerate(sentence.labels or ()):
        if label not in (None, ABSENT):
            yield Check(
                "labelled", ((position, frozenset([label]) if isinstance(label, str) else label or frozenset()),)
            )


def _count_parts(parts: list[Counter[str]], gold: frozenset[str], label: str) -> None:
    """A part is scored only where all the gold forms agree on it: пяти says nothing of gender."""
    said = label.split("|") if label != ABSENT else [ABSENT] * len(PARTS)
    options = [each.split("|") for each in gold if each != ABSENT]
    for index, counts in enumerate(parts):
        values = {option[index] for option in options}
        if len(values) == 1:
            value = values.pop()
            counts["gold"] += value != ABSENT
            counts["said"] += said[index] != ABSENT
            counts["right"] += said[index] == value != ABSENT


def _precision_recall_f1(counts: Counter[str]) -> tuple[float, float, float]:
    right, said, gold = counts["right"], counts["said"], counts["gold"]
    return right / max(said, 1), right / max(gold, 1), 2 * right / max(said + gold, 1)
