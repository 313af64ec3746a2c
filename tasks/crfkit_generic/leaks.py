"""Columns that hold the answer. A model that reads one scores perfectly, and is of no use on new text."""

import re
import warnings
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace

from crfkit import CrfkitWarning, Sentence

# A treebank's fields are annotated together, so each gives much of the others away.
CONLLU_FIELDS = frozenset(("lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc"))
SAME_SHARE = 0.99  # below this, a column may be another tagger's output

_SCHEME_PREFIX = re.compile(r"[BIESMLU][-_]")


def mark_label_copies(sentences: Sequence[Sentence], file: str) -> Sequence[Sentence]:
    """Hide from `with_columns` the columns that repeat the labels, in whatever span scheme."""
    names = dict.fromkeys(name for sentence in sentences for name in sentence.columns)
    copies = [name for name in without_treebank_fields(names) if _repeats_labels(sentences, name)]
    for name in copies:
        message = f"{file}: the column {name!r} repeats the labels, so training leaves it out; see --use-column"
        warnings.warn(message, CrfkitWarning, stacklevel=3)
    if not copies:
        return sentences
    return [replace(sentence, meta={**sentence.meta, "gold_columns": copies}) for sentence in sentences]


def without_treebank_fields(names: Collection[str]) -> list[str]:
    is_treebank = CONLLU_FIELDS.issubset(names)
    return [name for name in names if not (is_treebank and name in CONLLU_FIELDS)]


def refuse_label_field(sentence: Sentence, read: Collection[str]) -> None:
    """`read` is the columns that the user chose for the features."""
    fields = sentence.meta.get("label_field", "").partition(".")[0].split("+")
    if leaked := [field for field in fields if field in read]:
        raise sentence.error(
            f"the features read {leaked[0]}, which holds the labels; leave it out of --use-column or the template, "
            "or choose other labels, as --columns label=deprel"
        )


def _repeats_labels(sentences: Sequence[Sentence], name: str) -> bool:
    pairs: Counter[tuple[str, object]] = Counter()
    for sentence in sentences:
        pairs.update(zip(sentence.columns.get(name, ()), sentence.labels or (), strict=False))
    # Most tokens of any two span columns agree on O.
    telling = {
        (cell, label): n for (cell, label), n in pairs.items() if isinstance(label, str) and {cell, label} != {"O"}
    }
    same = sum(count for (cell, label), count in telling.items() if _type(cell) == _type(label))
    return same > 0 and same >= SAME_SHARE * sum(telling.values())


def _type(label: str) -> str:
    return (label[2:] if _SCHEME_PREFIX.match(label) else label).casefold()
