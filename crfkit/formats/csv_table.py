"""CSV, and text with tabs between its cells: the delimiter, the quoting and the header."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import dropwhile, pairwise

from crfkit.data.sentence import Sentence
from crfkit.errors import CrfkitError
from crfkit.formats.cells import spell_annotation
from crfkit.formats.evidence.column import Column, columns_of, span_label
from crfkit.formats.evidence.header import is_header, is_numbered_header
from crfkit.formats.evidence.names import (
    NAMES,
    SKIPPED,
    by_likelihood,
    columns_flag,
    given_order,
    is_known_name,
    plain_name,
)
from crfkit.formats.request import SAMPLE_ROWS, peek
from crfkit.formats.rows.table import FORMULA, Table
from crfkit.formats.rows.tokens import SENTENCE_END, Row
from crfkit.formats.source import Lines, Sample, Source
from crfkit.limits import MAX_LINE_CHARACTERS

CsvRow = tuple[int, list[str]]  # the number of its first line, and its cells

_DELIMITERS = "\t;|,"  # a comma comes last, since prose is full of them
_MAX_TITLE_LINES = 20
_DIALECT_LINES = 500
_QUOTED = re.compile(r'"((?:[^"]|"")*+)"')


@dataclass(frozen=True)
class Dialect:
    delimiter: str
    first_line: int = 1  # a title may stand above it
    has_known_header: bool = False
    skips_spaces: bool = False  # whether a space may follow the delimiter
    # Between tabs, most programs quote nothing, so there a quotation mark is text unless the file shows otherwise.
    quotes: bool = True

    def rows(self, source: Source, lines: Lines, strict: bool = True) -> Iterator[CsvRow]:
        lines = dropwhile(lambda pair: pair[0] < self.first_line, lines)
        if not self.quotes:
            yield from ((number, list(map(_unquoted, line.split("\t")))) for number, line in lines)
            return
        numbers: list[int] = []

        def fed() -> Iterator[str]:
            for number, line in lines:
                numbers.append(number)
                yield f"{line}\n"

        csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARACTERS))
        try:
            for cells in csv.reader(fed(), delimiter=self.delimiter, strict=strict, skipinitialspace=self.skips_spaces):
                yield numbers[0], cells
                numbers.clear()
        except csv.Error as error:
            problem = f"this is not CSV ({error})"
            raise source.error(numbers[0], f'{problem}; put a cell in quotes and double each " in it') from None

    def sample_rows(self, source: Source, sample: Sample) -> list[list[str]]:
        return [cells for _, cells in self.rows(source, sample, strict=False)]


def _unquoted(cell: str) -> str:
    """Doubled quotation marks, or a quoted comma, can only be a spreadsheet's doing."""
    match = _QUOTED.fullmatch(cell) if len(cell) > 2 and ('""' in cell or cell == '","') else None
    return match[1].replace('""', '"') if match else cell


def find_dialect(source: Source, sample: Sample) -> Dialect:
    """By a header of known names, or else by the delimiter that gives the rows one width."""
    sample = sample[:_DIALECT_LINES]
    dialect = _by_header(source, sample)
    if dialect is None:
        plain = [Dialect(delimiter, quotes=delimiter != "\t") for delimiter in _DELIMITERS]
        dialect = max(plain, key=lambda dialect: round(evenness(dialect.sample_rows(source, sample)), 1))
        if not evenness(dialect.sample_rows(source, sample)):
            return plain[-1]
    first = next((line for number, line in sample if number >= dialect.first_line and line.strip()), "")
    if dialect.delimiter == "\t":
        rival = replace(dialect, quotes=True)
        first_line_shows = all(map(_QUOTED.fullmatch, first.split("\t"))) and (
            dialect.has_known_header or "\t" in first
        )
    else:
        rival = replace(dialect, skips_spaces=True)
        parts = first.split(f"{dialect.delimiter} ")
        first_line_shows = len(parts) > 1 and (dialect.has_known_header or " " not in "".join(parts))
    is_evener = evenness(rival.sample_rows(source, sample)) > evenness(dialect.sample_rows(source, sample))
    return rival if first_line_shows or (is_evener and _is_strict_csv(source, rival, sample)) else dialect


def _is_strict_csv(source: Source, dialect: Dialect, sample: Sample) -> bool:
    """Whether the quotes pair up. The sample may end inside a cell, so only its first half must pass."""
    reached = 0
    try:
        for number, _ in dialect.rows(source, sample):
            reached = number
    except CrfkitError:
        return len(sample) >= _DIALECT_LINES and reached > sample[len(sample) // 2][0]
    return True


def _by_header(source: Source, sample: Sample) -> Dialect | None:
    widest = dict.fromkeys(_DELIMITERS, 0)  # a title has fewer cells than the header
    for number, line in sample[:_MAX_TITLE_LINES]:
        found = []
        for delimiter in _DELIMITERS:
            cells = next(iter(Dialect(delimiter, skips_spaces=True).sample_rows(source, [(1, line[:2000])])), [])
            filled = [cell.strip() for cell in cells if cell.strip()]
            known = sum(is_known_name(cell, source) for cell in filled)
            could_be_names = not any(
                cell.isdigit() or span_label(cell) == cell or len(cell.split()) > 5 for cell in filled
            )
            names_input = by_likelihood(filled, NAMES["token"] + NAMES["text"]) or (known > 1 and len(filled) > 1)
            if could_be_names and names_input and (known > 1 or len(filled) > widest[delimiter]):
                found.append((known, len(cells), delimiter))
            widest[delimiter] = max(widest[delimiter], len(filled))
        if found:
            _, width, delimiter = max(found)
            if width == 1:  # if commas are not quoted, nothing is
                is_csv = all(len(row) < 2 for row in Dialect(",", number).sample_rows(source, sample))
                delimiter = "," if is_csv and source.suffix == ".csv" else "\t"
            return Dialect(delimiter, number, has_known_header=True, quotes=delimiter != "\t")
    return None


def evenness(rows: Sequence[Sequence[str]]) -> float:
    """The fraction of rows that have the usual width, comments apart, or 0 if that is one cell."""
    widths = Counter(len(row) for row in rows if "".join(row).strip() and not row[0].startswith("# "))
    width, count = widths.most_common(1)[0] if widths else (0, 0)
    return count / widths.total() if width > 1 else 0.0


def csv_rows(source: Source, lines: Lines | None = None, delimiter: str | None = None) -> Iterator[CsvRow]:
    """The cells of each row, with the number of its first line.

    Without a `delimiter`, that and the quoting are told from the file, and a title above the header is left out.
    """
    lines = source.lines() if lines is None else lines
    if delimiter is not None:
        return Dialect(delimiter, skips_spaces=True, quotes=delimiter != "\t").rows(source, lines)
    sample, lines = peek(lines, SAMPLE_ROWS)
    return find_dialect(source, sample).rows(source, lines)


def open_csv(source: Source, sample: Sample, lines: Lines) -> Table:
    dialect = find_dialect(source, sample)
    numbered = list(dialect.rows(source, sample, strict=False))
    filled = [(number, cells) for number, cells in numbered if "".join(cells).strip()]
    if not filled:
        raise source.error(None, "there are no rows in it; check the path")
    header = None
    if len(filled) > 1 and is_numbered_header(filled[0][1], [cells for _, cells in filled[1:]]):
        del filled[0]
        dialect = replace(dialect, first_line=filled[0][0])
    if dialect.has_known_header:
        header = _without_padding(filled.pop(0)[1])
        width = len(header)
    else:
        usual = Counter(len(cells) for _, cells in filled).most_common(1)[0][0]
        width = max(len(_without_padding(cells)) for _, cells in filled if len(cells) == usual)
        if (found := _unknown_header(source, dialect, filled, width)) is not None:
            dialect = replace(dialect, first_line=filled[found][0])
            header = _padded(filled[found][1], width)
            filled = filled[found + 1 :]
    inner = [cells for number, cells in numbered if filled and filled[0][0] <= number <= filled[-1][0]]
    gaps = sum(bool("".join(before).strip()) and not "".join(after).strip() for before, after in pairwise(inner))
    body = [
        _padded(cells, width) for _, cells in filled if cells[:width] != header and not "".join(cells[width:]).strip()
    ]
    return Table("csv", width, header, body, gaps, _checked(source, dialect, lines, header, width))


def _without_padding(cells: list[str]) -> list[str]:
    return cells[: max(index for index, cell in enumerate(cells) if cell.strip()) + 1]


def _padded(cells: list[str], width: int) -> list[str]:
    return cells if len(cells) == width else [*cells, *[""] * width][:width]


def _unknown_header(source: Source, dialect: Dialect, rows: Sequence[CsvRow], width: int) -> int | None:
    """Which row is the header, where its names are not known ones. None if there is none."""
    sizes = [len(_without_padding(cells)) for _, cells in rows[:_MAX_TITLE_LINES]]
    index = sizes.index(width) if width in sizes else 0
    first, *rest = (_padded(cells, width) for _, cells in rows[index:])
    verdict = is_header(source, first, rest)
    if verdict or given_order(source) or (dialect.delimiter == "\t" and verdict is False):
        return index if verdict else None
    columns = columns_of(first, [first, *rest])
    is_plainly_data = sum(not (column.is_ids or column.is_tags) for column in columns) <= 1
    if (verdict is False and is_plainly_data) or any(column.is_spans or column.is_lists for column in columns):
        return None
    if dialect.delimiter == "\t" and not all(re.fullmatch(r"[a-z_]+", cell, re.IGNORECASE) for cell in first):
        return None
    raise source.error(None, _header_question(source, columns, may_be_header=verdict is None))


def _header_question(source: Source, columns: Sequence[Column], may_be_header: bool) -> str:
    """The message for a table whose first row cannot be told from the others, with a flag for each reading."""
    contents = [column for column in columns if not column.is_ids] or columns
    text = max(contents, key=lambda column: column.mean_length)
    has_texts = text.is_prose or len(contents) == 1
    roles = {text: "text"} if has_texts else {contents[0]: "token", contents[-1]: "label"}
    remedy = f"list the columns, as {columns_flag(roles.get(column, SKIPPED) for column in columns)}"
    if text.is_prose and len(contents) > 1:
        remedy += " or, if each line is one text, add --input-format text"
    if not may_be_header:
        return f"no header names a token or text column; {remedy}"
    named = columns_flag(f"{role}={plain_name(column.name)}" for column, role in roles.items())
    return f"the first row may be a header or data; if it is a header, add {named}; if not, {remedy}"


def _checked(source: Source, dialect: Dialect, lines: Lines, header: list[str] | None, width: int) -> Iterator[Row]:
    """Rows as wide as the table. A spreadsheet may leave out empty cells at the end of a row."""
    needed = by_likelihood(header or (), NAMES["token"] + NAMES["label"] + NAMES["text"])
    least = max(map(header.index, needed)) + 1 if header and needed else min(width, 2)
    for number, cells in dialect.rows(source, lines):
        if cells[:width] == header and (width > 1 or number == dialect.first_line):
            continue
        if not "".join(cells).strip():
            yield number, SENTENCE_END
        elif "".join(cells[width:]).strip() or len(cells) < least:
            expected = f"the header has {width}" if header else f"the others have {width}"
            problem = f"the row has {len(cells)} cell{'s' * (len(cells) > 1)} where {expected}"
            remedy = f"fill each, and put a cell that holds {dialect.delimiter!r} in quotes"
            raise source.error(number, f"{problem}; {remedy}")
        else:
            yield number, _padded(cells, width)


def write_csv(sentences: Sequence[Sentence]) -> Iterator[str]:
    names = list(dict.fromkeys(name for sentence in sentences for name in sentence.columns))
    labelled = any(sentence.labels for sentence in sentences)
    weighted = any(sentence.weight != 1 for sentence in sentences)
    header = [
        "sentence",
        "token",
        *(f"{name}_" if name in ("sentence", "token", "label", "weight") else name for name in names),
    ]
    yield csv_lines([[*header, *["label"] * labelled, *["weight"] * weighted]])
    for number, sentence in enumerate(sentences, 1):
        size = len(sentence)
        columns = [[str(number)] * size, sentence.tokens, *(sentence.columns.get(name, [""] * size) for name in names)]
        columns += [list(map(spell_annotation, sentence.labels or [None] * size))] * labelled
        yield csv_lines(zip(*columns, *[[str(sentence.weight)] * size] * weighted, strict=True))


def csv_lines(rows: Iterable[Sequence[str]]) -> str:
    """No cell is left for a spreadsheet to run as a formula."""
    output = io.StringIO()
    plain = csv.writer(output, lineterminator="\n")
    quoting = csv.writer(output, lineterminator="\n", quoting=csv.QUOTE_ALL)
    for row in rows:
        cells = [f"'{cell}" if FORMULA.match(cell) else cell for cell in row]
        (quoting if any(cell.startswith(" ") or "\r" in cell for cell in cells) else plain).writerow(cells)
    return output.getvalue()
