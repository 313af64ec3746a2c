"""Which of several columns holds the labels. Tables with a header and JSON records are judged alike."""

from collections.abc import Sequence

from crfkit.errors import CrfkitError
from crfkit.formats.evidence.column import Column
from crfkit.formats.evidence.names import (
    NAMES,
    SYNTAX_NAMES,
    by_likelihood,
    is_bookkeeping,
    is_feature_name,
    is_label_name,
    plain_name,
    role_flag,
)
from crfkit.formats.source import Source


def find_label_column(source: Source, candidates: Sequence[Column], *, names_decide: bool = False) -> Column | None:
    """The one column that the names and cells leave, or None. Raises if they leave several.

    With `names_decide`, a usual name settles a tie. That is safe where the other columns do not become features.
    """
    if source.label_names:
        candidates = [column for column in candidates if column.is_integers] or candidates
    named = [column for column in candidates if is_label_name(column.name) and not column.is_spans]
    if layers := _span_layers(candidates):
        rivals = layers if len(layers) > 1 else _beside_plain_tags(layers[0], named)
    else:
        rivals = [column for column in named if _is_named_label(column)] or named or _other_tags(candidates)
    if len(rivals) > 1 and names_decide:
        usual = by_likelihood((column.name for column in rivals), NAMES["label"])
        if any(not column.is_spans for column in rivals) and layers:
            usual = [column.name for column in rivals if _is_named_label(column)]
        if len(usual) == 1 or (usual and not layers):
            rivals = [column for column in rivals if column.name == usual[0]]
    if len(rivals) > 1:
        raise ambiguous(source, "label", rivals)
    return rivals[0] if rivals else None


def ambiguous(source: Source, role: str, rivals: Sequence[Column]) -> CrfkitError:
    flags = " or ".join(role_flag(source, role, column.name) for column in rivals[:4])
    what = {"label": "labels", "token": "tokens"}.get(role, role)
    return source.error(None, f"{' and '.join(map(str, rivals[:4]))} could each hold the {what}; choose with {flags}")


def _span_layers(candidates: Sequence[Column]) -> list[Column]:
    """The columns of span labels that differ, less the chunks and word boundaries that stand beside entities."""
    layers: list[Column] = []
    for column in sorted(candidates, key=lambda column: not is_label_name(column.name)):
        if column.is_spans and not any(map(column.marks_same_spans, layers)):
            layers.append(column)
    if any(is_label_name(column.name) for column in layers):
        return [column for column in layers if column.has_entities or is_label_name(column.name)]
    return [column for column in layers if column.has_entities or column.is_all_outside] or layers


def _beside_plain_tags(spans: Column, named: Sequence[Column]) -> list[Column]:
    """In `word,tag,ner` the tags are parts of speech, but in `word,chunk,label` they are the labels."""
    if is_label_name(spans.name):
        return [spans, *(column for column in named if _is_named_label(column) and not column.is_integers)]
    sure = [column for column in named if _is_named_label(column) or column.is_integers]
    return sure if sure and not spans.has_entities else [spans, *named]


def _other_tags(candidates: Sequence[Column]) -> list[Column]:
    """Parts of speech are the labels only if no column of an unknown name could be."""
    syntax = by_likelihood((column.name for column in candidates), SYNTAX_NAMES)[:1]
    return [
        column
        for column in candidates
        if column.name in syntax
        or (
            column.is_tags
            and len(column.values) > 1
            and not is_feature_name(column.name)
            and not is_bookkeeping(column.name)
        )
    ]


def _is_named_label(column: Column) -> bool:
    return plain_name(column.name) in ("label", "labels")
