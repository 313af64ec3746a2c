"""The shape of a column file, learned from its first lines, and the splitting of each line by it."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from crfkit.formats.cells import is_span_cell, mostly_span_cells
from crfkit.formats.roles import SKIPPED, find_role, given_order, given_roles, is_feature
from crfkit.formats.source import Source

DOCUMENT_START = "-DOCSTART-"

# Not str.split(), because ideographic and no-break spaces are tokens in real corpora.
_FIELD = re.compile(r"[^ \t]+")
_KEY_AND_VALUE = re.compile(r"#\s*[\w.]+(?: \w+)?\s*=\s*\S")


def split_fields(line: str) -> list[str]:
    """At tabs if there are any, so that a token may hold spaces. Before a tab, blanks are a space token."""
    if "\t" not in line.strip(" \t") and not line.lstrip(" ").startswith("\t"):
        return _FIELD.findall(line)
    first, *rest = line.rstrip(" \t").split("\t")
    cells = [first.strip(" ") or " ", *(cell.strip(" ") for cell in rest)]
    return _unquoted(cells) if '"' in line else cells


def _unquoted(cells: list[str]) -> list[str]:
    """Undo a spreadsheet's quoting where it is certain; a token such as "yes" may have its marks of its own."""
    if all(len(cell) > 2 and cell[0] == cell[-1] == '"' for cell in cells):
        return [cell[1:-1].replace('""', '"') for cell in cells]
    return ['"' if cell == '""""' else cell for cell in cells]


def is_row(line: str) -> bool:
    """Whether the line surely holds a token."""
    return bool(line.strip()) and not line.lstrip().startswith(("#", DOCUMENT_START))


class Layout:
    def __init__(self, source: Source, sample: Sequence[tuple[int, str]], labelled: bool) -> None:
        self.source = source
        lines = [(number, line) for number, line in sample if is_row(line)]
        lines = lines or [(number, line) for number, line in sample if line.strip() and not _KEY_AND_VALUE.match(line)]
        self.indented = bool(lines) and all(line[0] in " \t" for _, line in lines) and len(lines) > 1
        self.tabs = any("\t" in line.strip() for _, line in lines)
        self.spaced = self.tabs and _spaces_part_columns([line for _, line in lines])
        rows = [self._fields(line) for _, line in lines]
        self.width = _usual_width(rows)
        rows = [row for row in rows if len(row) == self.width]
        self.header = rows.pop(0) if rows and self._is_header(rows[0]) else None
        self.names = self._names(self.header, rows, labelled)
        self.token = self.names.index("token")
        self.label = self.names.index("label") if "label" in self.names else None
        self._probe = -1 if self.label is None else self.label
        self._seen = {row[self._probe] for row in rows}
        self.has_spans = mostly_span_cells([row[self._probe] for row in rows])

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
        return None if fields == self.header else fields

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
        if self.has_spans or cell in self._seen:
            return is_span_cell(cell) or cell in self._seen
        return cell == cell.upper() or any(seen != seen.upper() for seen in self._seen)

    def _is_comment(self, line: str, fields: list[str], inside_sentence: bool) -> bool:
        """`#` and hashtags are tokens too, so a comment is a line that could not be a token's."""
        if len(fields) != self.width:
            return not inside_sentence or line.lstrip().startswith("# ")
        if "\t" in line or self.width == 1:
            return self.token != 0
        if _KEY_AND_VALUE.match(line) or not self._fits(cell := fields[self._probe]):
            return True
        plain_word = cell != cell.upper() and not self.has_spans and cell not in self._seen
        return plain_word and (self.tabs or not inside_sentence) and fields[0] == "#"

    def _is_header(self, row: list[str]) -> bool:
        roles = given_roles(self.source)
        token, label = find_role("token", row, roles), find_role("label", row, roles)
        return row == given_order(self.source) or bool(token and label)

    def _names(self, header: list[str] | None, rows: list[list[str]], labelled: bool) -> list[str]:
        if names := given_order(self.source):
            return self._checked(names, labelled)
        roles = given_roles(self.source)
        if header:
            found = {find_role(role, header, roles): role for role in ("token", "label")}
            found = {name: role for name, role in found.items() if labelled or not is_feature(name)}
            return [
                found.get(name, name.lower() if name.lower() not in found.values() else f"{name}_") for name in header
            ]
        if roles:
            raise self.source.error(None, "the columns have no such names; list them, as --columns token,pos,label")
        return self._guessed(rows, labelled)

    def _guessed(self, rows: list[list[str]], labelled: bool) -> list[str]:
        """The token comes first and the label last, unless the cells plainly show otherwise."""
        columns = list(zip(*rows, strict=True))
        spans = [at for at, cells in enumerate(columns) if mostly_span_cells(cells) and any("-" in c for c in cells)]
        if spans and not mostly_span_cells(columns[-1]):
            if spans == [0] and self.width == 2:
                return ["label", "token"]
            if labelled:
                problem = f"column {spans[-1] + 1} looks like the labels, but is not the last"
                raise self.source.error(None, f"{problem}; name the columns, as --columns token,label,_")
        skipped = [SKIPPED] if self.width > 2 and _counts_up([row[0] for row in rows]) else []
        names = [*skipped, "token", *map(str, range(1, self.width - len(skipped)))]
        if labelled and self.width == 1:
            raise self.source.error(None, "there are no labels; write a token, a tab or space, and its label a line")
        return [*names[:-1], "label"] if labelled else names

    def _checked(self, names: list[str], labelled: bool) -> list[str]:
        if not labelled and names[-1] == "label" and len(names) == self.width + 1:
            names = names[:-1]
        for role in ("token", "label")[: 1 + labelled]:
            if (name := find_role(role, names, {})) is None:
                raise self.source.error(None, f"--columns must name a {role} column, as in token,pos,label")
            if labelled or role == "token":
                names[names.index(name)] = role
        if len(names) != self.width:
            raise self.source.error(None, f"the file has {self.width} columns, but --columns names {len(names)}")
        return names


def _spaces_part_columns(lines: list[str]) -> bool:
    """Whether lines with tabs are as "dog NN<tab>O": each has a space, as many words, and a tag after the token."""
    rows = [_FIELD.findall(line) for line in lines]
    if len(lines) < 3 or len(set(map(len, rows))) > 1 or not all(" " in line.strip() for line in lines):
        return False
    return all(row[1] == row[1].upper() for row in rows)


def _usual_width(rows: list[list[str]]) -> int:
    """Of widths as common as each other, the first; a lone token is likelier to have lost its label."""
    widths = Counter(map(len, rows))
    if 10 * (widths.total() - widths[1]) >= widths.total() > widths[1]:
        del widths[1]
    return widths.most_common(1)[0][0] if widths else 1


def _counts_up(cells: list[str]) -> bool:
    """Whether a column numbers the tokens, from 0 or 1 in each sentence or straight through."""
    if len(cells) < 2 or not all(cell.isascii() and cell.isdigit() and len(cell) < 10 for cell in cells):
        return False
    numbers = list(map(int, cells))
    steps = [after == before + 1 for before, after in pairwise(numbers)]
    return any(steps) and all(step or after in (0, 1) for step, after in zip(steps, numbers[1:], strict=True))
