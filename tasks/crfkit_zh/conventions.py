"""The conventions of particular corpora: Weibo's position digits and two kinds of mention, and MSRA's type names."""

import re
import warnings
from collections.abc import Callable, Sequence
from dataclasses import replace

from crfkit import CrfkitWarning, Scores, Sentence, Table

MSRA_TYPES = {"NR": "PER", "NS": "LOC", "NT": "ORG"}
WEIBO_KINDS = {"ne": (".NAM", "named (NE)"), "nm": (".NOM", "nominal (NM)")}
_WITH_POSITION = re.compile(".\ufffd?[0-9]+")
_FIGURES = ("precision", "recall", "f1")


def without_positions(sentence: Sentence) -> Sentence:
    """Weibo's files put each character's position in its word after it: `310` is the character 3 at 10."""
    tokens = sentence.tokens
    if not all(map(_WITH_POSITION.fullmatch, tokens)) or all(map(str.isascii, tokens)):
        return sentence
    return replace(sentence, tokens=[token[0] for token in tokens], text=None, offsets=None, spans=None)


def with_usual_types(sentences: list[Sentence]) -> list[Sentence]:
    """MSRA is distributed with two sets of names for its three types. A model should score on both."""
    labels = {label for sentence in sentences for label in sentence.labels or () if isinstance(label, str)}
    names = {label: label[:2] + MSRA_TYPES[label[2:]] for label in labels if label[1:] in ("-NR", "-NS", "-NT")}
    if not names:
        return sentences
    warnings.warn(
        f"{sentences[0].origin.rpartition(':')[0]}: MSRA's types NR, NS and NT are read as PER, LOC and ORG "
        "(to keep them, train with --no-rename-msra-types)",
        CrfkitWarning,
        stacklevel=3,
    )
    return [_renamed(sentence, names) for sentence in sentences]


def _renamed(sentence: Sentence, names: dict[str, str]) -> Sentence:
    labels = sentence.labels and [
        names.get(label, label) if isinstance(label, str) else label for label in sentence.labels
    ]
    spans = sentence.spans and [replace(span, label=MSRA_TYPES.get(span.label, span.label)) for span in sentence.spans]
    return replace(sentence, labels=labels, spans=spans)


def score_by_kind(
    score: Callable[[Sequence[Sentence], Sequence[Sentence]], Scores],
    gold: Sequence[Sentence],
    predicted: Sequence[Sentence],
) -> Scores:
    """The usual scores and, where types end in .NAM and .NOM, those of each kind, as `ne_f1` and `nm_f1`."""
    overall = score(gold, predicted)
    labels = {label for sentence in gold for label in sentence.labels or () if isinstance(label, str)}
    if "f1" not in overall or not any(label.endswith((".NAM", ".NOM")) for label in labels):
        return overall
    figures = dict(overall)
    rows: list[tuple[str | float, ...]] = []
    for key, (ending, title) in WEIBO_KINDS.items():
        of_kind = score(_only(gold, ending), _only(predicted, ending))
        figures |= {f"{key}_{name}": of_kind[name] for name in _FIGURES}
        rows.append((title, *(of_kind[name] for name in _FIGURES)))
    table = Table("By kind of mention", ("kind", "precision", "recall", "F1"), rows)
    return Scores(figures, overall.main, [*overall.tables, table])


def _only(sentences: Sequence[Sentence], ending: str) -> list[Sentence]:
    return [
        Sentence(
            sentence.tokens,
            [
                "O" if isinstance(label, str) and not label.endswith(ending) else label
                for label in sentence.labels or ()
            ],
        )
        for sentence in sentences
    ]
