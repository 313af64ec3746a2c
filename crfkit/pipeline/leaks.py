"""Columns that repeat the labels. A model that reads one scores perfectly, and is of no use on new text."""

import re
import warnings
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from crfkit.data.schemes import OUTSIDE
from crfkit.data.sentence import Sentence
from crfkit.errors import CrfkitWarning

MAX_DIFFERING = 0.01  # a column that differs from the labels more often may be another tagger's output

_SCHEME_PREFIX = re.compile(r"[BIESMLU][-_]")


def mark_label_copies(sentences: list[Sentence]) -> list[Sentence]:
    """List among the gold columns those that repeat the labels, in whatever span scheme."""
    names = dict.fromkeys(name for sentence in sentences for name in sentence.columns)
    listed = sentences[0].gold_columns
    copies = [name for name in names if name not in listed and _repeats_labels(sentences, name)]
    if not copies:
        return sentences
    if not listed:  # a treebank's other fields are never read by default, and often repeat each other
        message = f"{sentences[0].origin}: the column {copies[0]!r} repeats the labels, so it is left out"
        warnings.warn(f"{message} of every feature that does not name it", CrfkitWarning, stacklevel=4)
    return [
        replace(sentence, meta={**sentence.meta, "gold_columns": [*sentence.meta.get("gold_columns", ()), *copies]})
        for sentence in sentences
    ]


def _repeats_labels(sentences: Sequence[Sentence], name: str) -> bool:
    token_count = sum(map(len, sentences))
    same = differing = 0
    for sentence in sentences:
        for cell, label in zip(sentence.columns.get(name, ()), sentence.labels or (), strict=False):
            # Most tokens of any two span columns agree on O, which shows nothing.
            if isinstance(label, str) and not (isinstance(cell, str) and cell == label == OUTSIDE):
                is_same = isinstance(cell, str) and _span_type(cell) == _span_type(label)
                same += is_same
                differing += not is_same
        if differing > MAX_DIFFERING * token_count:
            return False
    return same > 0 and differing <= MAX_DIFFERING * (same + differing)


@lru_cache(maxsize=1 << 12)
def _span_type(label: str) -> str:
    return (label[2:] if _SCHEME_PREFIX.match(label) else label).casefold()
