"""The role of each column in a table of tokens without a header."""

import re
from collections.abc import Sequence

from crfkit.data.schemes import OUTSIDE
from crfkit.formats.evidence.column import Column
from crfkit.formats.evidence.names import SKIPPED, columns_flag, given_roles
from crfkit.formats.evidence.table import Roles, TableEvidence

ENOUGH_IDS = 5  # fewer numbers in a row may well be tokens
_LANGUAGE_PREFIX = re.compile(r"[a-z]{2,3}(?:-[a-z]+)*:")


def unnamed_roles(table: TableEvidence) -> Roles:
    """The token comes first and the label last, unless the cells plainly show otherwise."""
    labelled = table.request.labelled
    if _is_universal_ner(table.columns) and not table.source.columns:
        return Roles(table.columns[1], table.columns[2])
    rest = list(table.columns)
    leading = []
    while len(rest) > 1 + (labelled or rest[-1].is_spans) and _numbers_rows(*rest):
        leading.append(rest.pop(0))
    if given_roles(table.source):
        flag = order_flag(table, rest[0].index, rest[-1].index)
        raise table.source.error(None, f"the columns have no names to give roles to; list them, as {flag}")
    if len(rest) == 2 and rest[0].span_types and not rest[1].is_spans:
        roles = Roles(rest[1], rest[0])
    else:
        roles = Roles(rest[0], _last_label(table, rest) if labelled else None)
        roles.others = {str(place): column for place, column in enumerate(rest[1:], 1) if column is not roles.label}
    roles.language_prefix = _language_prefix(roles.token)
    roles.keys = [column for column in leading if column.is_runs]
    if not table.gaps:
        roles.position = next((column for column in leading if column.restarts), None)
    return roles


def order_flag(table: TableEvidence, token: int, label: int | None) -> str:
    """The flag that names these two columns. Of those between them, it keeps all that mark no entities."""
    names = [SKIPPED] * len(table.columns)
    for index in range(token + 1, len(names) if label is None else label):
        names[index] = SKIPPED if label and table.columns[index].has_entities else str(index - token)
    names[token] = "token"
    if label is not None and label != token:
        names[label] = "label"
    return columns_flag(names)


def _is_universal_ner(columns: Sequence[Column]) -> bool:
    """It has number, token, label, the source corpus's label, and the annotator, who signs only entities."""
    if len(columns) != 5:
        return False
    number, _, label, _, annotator = columns
    is_label = label.has_entities or label.is_all_outside
    return number.is_integers and is_label and not annotator.is_spans and "-" in annotator.cells


def _language_prefix(tokens: Column) -> str:
    match = _LANGUAGE_PREFIX.match(tokens.cells[0]) if len(tokens.values) > 1 else None
    return match[0] if match and all(cell.startswith(match[0]) for cell in tokens.cells) else ""


def _numbers_rows(column: Column, *later: Column) -> bool:
    """Whether it numbers documents, sentences or tokens. Tokens that are numbers have only tags after them."""
    if not column.is_ids:
        return False
    is_distinct = len(column.values) == len(column.cells) > 1
    is_telling = len(column.cells) >= ENOUGH_IDS or any(not (other.is_tags or other.is_ids) for other in later[:-1])
    return column.counts_up or column.is_runs or (is_distinct and is_telling)


def _last_label(table: TableEvidence, columns: Sequence[Column]) -> Column:
    token, *candidates = columns
    if not candidates:
        raise table.source.error(None, "there are no labels; write a token, a tab or space, and its label a line")
    last = candidates.pop()
    if last.is_spans:
        rivals = [column for column in candidates if column.has_entities and not column.marks_same_spans(last)]
    else:
        rivals = [column for column in candidates if column.span_types or _has_bare_types(column)]
    if not rivals:
        return last
    flags = " or ".join(order_flag(table, token.index, column.index) for column in (*rivals[:3], last))
    if last.is_spans:
        raise table.source.error(None, f"{rivals[0]} and {last} both hold span labels; choose with {flags}")
    raise table.source.error(None, f"{rivals[0]} looks like the labels, but is not the last; choose with {flags}")


def _has_bare_types(column: Column) -> bool:
    """Whether it is as Stanford NER writes: PERSON, LOCATION and O."""
    return column.is_spans and OUTSIDE in column.values and any(len(value) > 1 for value in column.values)
