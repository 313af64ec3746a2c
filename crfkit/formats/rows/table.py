"""The one step that every table takes: gather evidence, then read it as tokens or as records."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple

from crfkit.data.sentence import Sentence
from crfkit.formats.cells import parse_list
from crfkit.formats.evidence.column import Column, columns_of
from crfkit.formats.evidence.names import NAMES, SKIPPED, by_likelihood, columns_flag, given_order, given_roles
from crfkit.formats.evidence.roles import find_roles
from crfkit.formats.evidence.table import TableEvidence
from crfkit.formats.request import SAMPLE_ROWS, Request, peek
from crfkit.formats.rows.records import read_records
from crfkit.formats.rows.tokens import Row, TokenRows
from crfkit.formats.source import Source
from crfkit.formats.standoff import Text

# A spreadsheet runs a cell that starts so as a formula, unless an apostrophe comes first.
FORMULA = re.compile(r"'*[=+\-@\t\r].", re.DOTALL)


class Table(NamedTuple):
    format: str
    width: int
    header: Sequence[str] | None
    sample: Sequence[Sequence[str]]  # the first rows under the header
    gaps: int  # how many times blank lines part groups of those rows
    rows: Iterable[Row]  # all rows under the header, each as wide as the table


def read_table(source: Source, table: Table, request: Request) -> Iterator[Sentence | Text]:
    evidence = _evidence(source, table, request)
    if evidence.holds_tokens():
        source.refuse("offsets", "annotator", because="there is a label for each token, and no character span")
        rows = map(_as_typed, table.rows) if table.format == "csv" else table.rows
        return TokenRows(source, table.format, find_roles(evidence), request.labelled).sentences(rows)
    names = _field_names(source, evidence.columns, request.labelled)
    records = _as_records(table.rows, names)
    return read_records(source.replace(columns=None) if given_order(source) else source, table.format, records, request)


def read_objects(
    source: Source, format: str, objects: Iterable[tuple[int, dict[str, Any]]], request: Request
) -> Iterator[Sentence | Text]:
    """JSON objects and the rows of a DataFrame are mostly whole records, but may be tokens too."""
    if given_order(source):
        raise source.error(None, "the fields have names, so --columns takes roles, such as token=words,label=ner_tags")
    first, objects = peek(objects, 1)
    if not first or not all(map(_is_scalar, first[0][1].values())) or (request.live and "text" in first[0][1]):
        return read_records(source, format, objects, request)
    sample, objects = peek(objects, 1 if request.live else SAMPLE_ROWS)
    names = list(dict.fromkeys(chain.from_iterable(fields for _, fields in sample)))
    if all(_is_scalar(value) for _, fields in sample for value in fields.values()):
        rows = ((number, [_cell(fields.get(name)) for name in names]) for number, fields in objects)
        cells = [[_cell(fields.get(name)) for name in names] for _, fields in sample]
        is_unnamed = all(map(str.isdigit, names))  # as pandas numbers the columns of a file without a header
        table = Table(format, len(names), None if is_unnamed else names, cells, 0, rows)
        names_tokens = "token" in given_roles(source) or bool(by_likelihood(names, NAMES["token"]))
        evidence = _evidence(source, table, request)
        if names and (names_tokens or any(column.is_spans for column in evidence.columns)) and evidence.holds_tokens():
            return read_table(source, table, request)
    return read_records(source, format, objects, request)


def _as_records(rows: Iterable[Row], names: Sequence[str]) -> Iterator[tuple[int, dict[str, Any]]]:
    for number, cells in rows:
        if not isinstance(cells, str):
            fields = dict(zip(names, cells, strict=True))
            fields.pop(SKIPPED, None)
            yield number, fields


def _is_scalar(value: object) -> bool:
    return not isinstance(value, list | dict)


def _cell(value: object) -> str:
    """pandas turns a column of integers into floats as soon as one is missing."""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value)


def _evidence(source: Source, table: Table, request: Request) -> TableEvidence:
    names = given_order(source)
    if names is None:
        names = [name.strip() or SKIPPED for name in table.header] if table.header else [""] * table.width
    elif not request.labelled and names[-1] == "label" and len(names) == table.width + 1:
        names = names[:-1]
    elif len(names) != table.width:
        raise source.error(None, f"the file has {table.width} columns, but --columns names {len(names)}")
    usual = by_likelihood(names, NAMES["token"] + NAMES["label"] + NAMES["text"])
    if repeated := [name for name in usual if names.count(name) > 1]:
        flag = columns_flag(SKIPPED if name in names[:index] else name for index, name in enumerate(names))
        raise source.error(None, f"two columns are named {repeated[0]!r}; rename one, or take the first with {flag}")
    return TableEvidence(source, columns_of(names, table.sample), table.gaps, request)


def _as_typed(row: Row) -> Row:
    """Without the blanks round a CSV cell, or the apostrophe that keeps it from being a formula."""
    number, cells = row
    if isinstance(cells, str):
        return row
    stripped = (cell.strip(" \n") or cell for cell in cells)
    return number, [cell[1:] if cell.startswith("'") and FORMULA.match(cell) else cell for cell in stripped]


def _field_names(source: Source, columns: Sequence[Column], labelled: bool) -> list[str]:
    """The header's names or, for a table without one, names by what the columns hold."""
    if any(column.name for column in columns):
        return [column.name for column in columns]
    names = [str(column.index + 1) for column in columns]
    if columns[0].is_ids and len(columns) > 1:
        names[0] = "id"
    contents = [column for column in columns if not (column.is_ids or _holds_labels(column))]
    texts = [column for column in contents if column.is_prose or column.is_lists] or contents
    if labelled and len(texts) > 1 and texts[-1] is columns[-1]:  # the plain tags of a sentence look like a text
        texts.pop()
    if len(texts) != 1 or given_roles(source):
        flags = [
            columns_flag("text" if column is text else name for column, name in zip(columns, names, strict=True))
            for text in (texts or columns)[:3]
        ]
        raise source.error(None, f"no header says which column holds the text; choose with {' or '.join(flags)}")
    names[texts[0].index] = "text"
    if labelled and texts[0] is not columns[-1]:
        names[-1] = "label"
    return names


def _holds_labels(column: Column) -> bool:
    """Whether its cells are span labels, or lists of anything but words."""
    if not column.is_lists:
        return column.is_label_sequences
    items = [item for cell in column.cells[:50] for item in parse_list(cell) or ()]
    return not all(isinstance(item, str) for item in items) or Column("", items).is_spans
