"""Scores: the spoken words by kind of expression, and the five parts of the form."""

from collections import Counter
from collections.abc import Iterator, Sequence

from crfkit import Scores, Sentence, Table
from crfkit_ru.numerals.chain import Chain, Check
from crfkit_ru.numerals.grammar.forms import ABSENT, PARTS


def score(gold: Sequence[Sentence], predicted: Sequence[Sentence]) -> Scores:
    totals, spoken, exact = Counter[str](), Counter[str](), 0
    parts = [Counter[str]() for _ in PARTS]
    for sentence, guess in zip(gold, predicted, strict=True):
        labels = list(map(str, guess.labels or ()))
        for check in _checks(sentence):
            right = _is_right(check, labels)
            totals[check.kind] += 1
            spoken[check.kind] += right
            position, fine = check.right_labels[0] if check.right_labels else (None, frozenset())
            label = ABSENT if position is None else _form(sentence, position, labels[position])
            fine = frozenset(_form(sentence, position or 0, each) for each in fine)
            exact += label in check.forms if check.forms and label != ABSENT else right
            if label != ABSENT or check.forms:
                _count_parts(parts, check.forms or fine, label)
    total = max(totals.total(), 1)
    by_part = {part: _precision_recall_f1(counts) for part, counts in zip(PARTS, parts, strict=True)}
    figures = {"accuracy": exact / total, "spoken": spoken.total() / total}
    figures |= {f"{part.lower()}_f1": measures[2] for part, measures in by_part.items()}
    # For a part that neither side ever gives, 0% would read as a failure.
    columns = [by_part[part] if counts.total() else ["n/a"] * 3 for part, counts in zip(PARTS, parts, strict=True)]
    measures = list(zip(("P", "R", "F1"), *columns, strict=True))
    kinds = [[kind, count, spoken[kind] / count] for kind, count in totals.most_common()]
    tables = [
        Table("Parts of the form", ["", *PARTS], measures),
        Table("Spoken form by kind", ["kind", "expressions", "right"], kinds),  # type: ignore[arg-type]
    ]
    return Scores(figures, "spoken", tables)


def mistakes(gold: Sequence[Sentence], predicted: Sequence[Sentence]) -> Iterator[str]:
    """A message for each gold reading that some label gives, and that the model does not say."""
    for sentence, guess in zip(gold, predicted, strict=True):
        labels = list(map(str, guess.labels or ()))
        for position, right in (pair for check in _checks(sentence) for pair in check.right_labels):
            context = sentence.contexts[position] if isinstance(sentence, Chain) else None
            if context and right and labels[position] not in right:
                said, wanted = context.expression.say(labels[position]), context.expression.say(min(right))
                is_possible = not right.isdisjoint(context.candidates)
                remedy = "give it more weight, or more examples" if is_possible else "the rules allow no such form here"
                fault = f"{sentence.tokens[position]!r} is still {said!r}, not {wanted!r}"
                yield f"{sentence.origin}: not learned: {fault}; {remedy}"


def _is_right(check: Check, labels: Sequence[str]) -> bool:
    return bool(check.right_labels) and all(labels[position] in right for position, right in check.right_labels)


def _form(sentence: Sentence, position: int, label: str) -> str:
    """The five-part label that a label of a sense stands for."""
    context = sentence.contexts[position] if isinstance(sentence, Chain) else None
    return context.expression.meaning(label)[1] if context else label


def _checks(sentence: Sentence) -> Iterator[Check]:
    if isinstance(sentence, Chain) and sentence.checks is not None:
        yield from sentence.checks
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
