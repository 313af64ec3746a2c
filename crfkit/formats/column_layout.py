"""How the lines of a column file split into fields, learned from its first lines."""

import re
from collections import Counter

from crfkit.formats.cells import OPEN
from crfkit.formats.evidence.column import columns_of, span_label
from crfkit.formats.evidence.header import is_header, is_numbered_header
from crfkit.formats.rows.tokens import DOCUMENT_START
from crfkit.formats.source import Sample, Source

# Not str.split(), because ideographic and no-break spaces are tokens in real corpora.
_FIELD = re.compile(r"[^ \t]+")
_MAX_PLAIN_COLUMNS = 50
_STUDIO_LINE = re.compile(r"(\S+) (-X-) (_) ([BI]-\S+(?: \S+)+)")  # Label Studio keeps the spaces of a label
_KEY_AND_VALUE = re.compile(r"#\s*[\w.]+(?: \w+)?\s*=\s*\S")


def split_fields(line: str) -> list[str]:
    """At tabs if there are any, so that a token may hold spaces. Before a tab, blanks are a space token."""
    if "\t" not in line.strip(" \t") and not line.lstrip(" ").startswith("\t"):
        studio = _STUDIO_LINE.fullmatch(line) if " -X- _ " in line else None
        return list(studio.groups()) if studio else _FIELD.findall(line)
    first, *rest = line.rstrip(" \t").split("\t")
    cells = [first.strip(" ") or " ", *(cell.strip(" ") for cell in rest)]
    return unquoted(cells) if '"' in line else cells


def unquoted(cells: list[str]) -> list[str]:
    """Undo a spreadsheet's quoting where it is certain; a token such as "yes" may have marks of its own."""
    if all(len(cell) > 2 and cell[0] == cell[-1] == '"' for cell in cells):
        return [cell[1:-1].replace('""', '"') for cell in cells]
    return [{'""""': '"', '","': ","}.get(cell, cell) for cell in cells]


def is_row(line: str) -> bool:
    """Whether the line surely holds a token."""
    return bool(line.strip()) and not line.lstrip().startswith(("#", DOCUMENT_START))


class ColumnLayout:
    def __init__(self, source: Source, sample: Sample) -> None:
        self.source = source
        lines = [line for _, line in sample if is_row(line)]
        lines = lines or [line for _, line in sample if line.strip() and not _KEY_AND_VALUE.match(line)]
        self.indented = len(lines) > 1 and all(line[0] in " \t" for line in lines)
        self.tabs = any("\t" in line.strip() for line in lines)
        self.spaced = self.tabs and _spaces_part_columns(lines)
        rows = list(map(self._fields, lines))
        self.width = _usual_width(rows)
        rows = [row for row in rows if len(row) == self.width]
        self._numbered_header = rows.pop(0) if self.tabs and rows and is_numbered_header(rows[0], rows[1:]) else None
        self.header = rows.pop(0) if rows and is_header(source, rows[0], rows[1:]) else None
        self.sample = [row for row in rows if row != self.header]
        columns = columns_of([""] * self.width, self.sample)
        # Whether a line that starts with # is a token depends on what stands where the labels do.
        self._tags = next((column for column in reversed(columns) if column.span_types), columns[-1])
        self._is_numbered = self.width > 2 and columns[0].is_ids
        self._seen = set(self._tags.cells)
        cells = ("\t" if self.tabs else " ").join([r'([^\s"]+)'] * min(self.width, _MAX_PLAIN_COLUMNS))
        self._plain_line = re.compile(f"(?![#\ufeff]|{DOCUMENT_START}){cells}")

    def split_plain(self, line: str) -> list[str] | None:
        """The fields of a line that is a token's beyond doubt, as most are. None for any other."""
        match = self._plain_line.fullmatch(line)
        fields = list(match.groups()) if match else []
        return fields if len(fields) == self.width and fields not in (self.header, self._numbered_header) else None

    def split(self, number: int, line: str, inside_sentence: bool) -> list[str] | None:
        """The fields of a line that is not blank, or None if it is a comment or the header."""
        fields = self._fields(line)
        if len(fields) != self.width:
            fields = self._refit(line, fields)
        if line.lstrip(" \t")[0] == "#" and self._is_comment(line, fields, inside_sentence):
            return None
        if len(fields) != self.width:
            found = f"{len(fields)} column{'s' * (len(fields) != 1)}"
            raise self.source.error(
                number,
                f"the line has {found} where the others have {self.width}: {line!r:.60}; "
                "give each token its own line with every column, split by tabs if a token holds a space",
            )
        return None if fields in (self.header, self._numbered_header) else fields

    def _fields(self, line: str) -> list[str]:
        if self.spaced:
            return _FIELD.findall(line)
        return split_fields(line.lstrip(" \t") if self.indented else line)

    def _refit(self, line: str, fields: list[str]) -> list[str]:
        """Columns lined up with several tabs, tabs mixed with spaces, or a space as the token."""
        words = _FIELD.findall(line)
        if len(words) == self.width:
            return fields if "\t" in line.strip() and any(" " in cell for cell in fields) else words
        if len(words) == self.width - 1 and line[0] == " " and not self.indented and self._fits(words[-1]):
            return [" ", *words]
        return fields

    def _fits(self, cell: str) -> bool:
        """Whether a cell could stand in the label column."""
        if self._tags.is_spans or cell in self._seen:
            return cell in self._seen or cell == OPEN or span_label(cell) == cell.partition("|")[0]
        return cell == cell.upper() or any(seen != seen.upper() for seen in self._seen)

    def _is_comment(self, line: str, fields: list[str], inside_sentence: bool) -> bool:
        """`#` and hashtags are tokens too, so a comment is a line that could not be a token's."""
        if len(fields) != self.width:
            return not inside_sentence or line.lstrip().startswith("# ")
        if "\t" in line or self.width == 1:
            return self._is_numbered or self._tags.index == 0 < self.width - 1
        if _KEY_AND_VALUE.match(line) or not self._fits(cell := fields[self._tags.index]):
            return True
        plain_word = cell != cell.upper() and not self._tags.is_spans and cell not in self._seen
        return plain_word and (self.tabs or not inside_sentence) and fields[0] == "#"


def _spaces_part_columns(lines: list[str]) -> bool:
    """Whether lines with tabs are as "dog NN<tab>O": each has a space, as many words, and a tag after the token."""
    if len(lines) < 3 or not all(" " in line.strip() for line in lines):
        return False
    rows = [_FIELD.findall(line) for line in lines]
    return len(set(map(len, rows))) == 1 and all(row[1] == row[1].upper() for row in rows)


def _usual_width(rows: list[list[str]]) -> int:
    """Of widths as common as each other, the first; a lone token is likelier to have lost its label."""
    widths = Counter(map(len, rows))
    if 10 * (widths.total() - widths[1]) >= widths.total() > widths[1]:
        del widths[1]
    return widths.most_common(1)[0][0] if widths else 1
