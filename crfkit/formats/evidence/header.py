"""Whether the first row of a table names its columns."""

from collections.abc import Sequence

from crfkit.formats.cells import parse_list
from crfkit.formats.evidence.column import Column, columns_of, is_prose, span_label
from crfkit.formats.evidence.names import (
    NAMES,
    by_likelihood,
    given_order,
    given_roles,
    is_bookkeeping,
    is_known_name,
    is_label_name,
)
from crfkit.formats.source import Source

_COMPARED_ROWS = 200


def is_header(source: Source, first: Sequence[str], rest: Sequence[Sequence[str]]) -> bool | None:
    """None if neither its names nor the rows below it can tell."""
    if list(first) == given_order(source):
        return True
    pairs = list(zip(first, columns_of(first, rest[:_COMPARED_ROWS]), strict=True))
    if any(_belongs(cell.strip(), column) for cell, column in pairs):
        return False
    known = sum(is_known_name(cell, source) for cell in first)
    names_input = bool(by_likelihood(first, NAMES["token"] + NAMES["text"]))
    if (known and given_roles(source)) or (names_input and known > 1):
        return True
    # What is taken for a header is not tagged, so a short text must not pass for one.
    if any(is_prose(cell.replace(" ", "")) or len(cell.split()) > 3 for cell in first):
        return None
    unknown = [(cell, column) for cell, column in pairs if not is_known_name(cell, source)]
    above_tags = [cell for cell, column in unknown if column.is_upper_case or not column.values]
    has_tag = any(Column("", [cell]).is_upper_case for cell in above_tags)
    is_terse = all(len(cell.split()) < 2 for cell, _ in unknown)
    has_prose = any(column.is_prose for _, column in pairs)
    if has_prose and is_terse and not has_tag and (known or any(column.is_ids for _, column in pairs)):
        return True
    above_ids = any(column.is_ids and cell.strip().isalpha() for cell, column in pairs)
    if above_ids and any(column.span_types for _, column in pairs):
        return True
    return any(_stands_out(cell.strip(), column) for cell, column in pairs) or None


def is_numbered_header(first: Sequence[str], rest: Sequence[Sequence[str]]) -> bool:
    """Whether the row is `0,1,2`, which pandas writes above columns without names, perhaps after a blank cell."""
    numbers = list(first[first[0].strip() == "" :])
    if not numbers or numbers != list(map(str, range(len(numbers)))):
        return False
    last = Column("", [row[-1] for row in rest[:_COMPARED_ROWS]])
    return last.is_prose or (len(first) > 1 and bool(last.values) and not any(map(str.isdigit, last.values)))


def _belongs(cell: str, column: Column) -> bool:
    """Whether the cell is surely one more value of the column."""
    if cell.isdigit() or len(cell.split()) > 5 or parse_list(cell) is not None:
        return True
    if column.is_prose and is_prose(cell) and cell.endswith((".", "!", "。", "！")):
        return True
    if column.is_ids and Column("", [cell, *column.cells]).is_ids:
        return any(map(str.isdigit, cell))
    return (column.is_spans or column.is_label_sequences) and span_label(cell) is not None and not is_label_name(cell)


def _stands_out(cell: str, column: Column) -> bool:
    """Whether the cell is a name above values of another kind, and no mistyped value."""
    if column.is_lists or column.is_label_sequences:
        return True
    if column.is_ids:
        is_plain = is_bookkeeping(cell) or is_label_name(cell) or (column.counts_up and len(column.cells) > 2)
        return is_plain and any(map(str.isalpha, cell)) and not any(map(str.isdigit, cell))
    is_word = len(cell) > 2 and cell.replace("_", "").replace(" ", "").isalpha() and not cell.isupper()
    return bool(column.span_types) and column.fraction(span_label) == 1 and (is_word or is_label_name(cell))
