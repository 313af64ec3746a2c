"""CSV: a token a row with a column that numbers the sentences, or a sentence a row."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from crfkit.data.record import Record
from crfkit.data.sentence import Sentence
from crfkit.formats.cells import Annotations, parse_weight, spell_annotation
from crfkit.formats.columns import check_length
from crfkit.formats.roles import SKIPPED, find_role, given_order, given_roles, is_feature, plain_name
from crfkit.formats.source import Lines, Source
from crfkit.formats.standoff import Text

Row = tuple[int, list[str]]  # the number of its first line, and its cells

_DELIMITERS, _MOST_TITLE_LINES = ",;\t|", 20
_BOOKKEEPING = re.compile(r"|_|id|index|(?:token|word)_(?:id|idx|no)|unnamed.*")
_SENTENCE_NUMBER = re.compile(r"\s*(?:sentence|sent|s)?[\W_]*[0-9]+\s*", re.IGNORECASE)
# A spreadsheet runs a cell that starts so as a formula, unless an apostrophe comes first.
_FORMULA = re.compile(r"'*[=+\-@\t\r].", re.DOTALL)


def find_header(source: Source, lines: Iterable[tuple[int, str]]) -> tuple[int, str, dict[str, int]] | None:
    """The header's line, the delimiter, and the position of each role. A title may stand above the header."""
    given = given_roles(source)
    for number, line in islice(lines, _MOST_TITLE_LINES):
        options = [(delimiter, _cells(line, delimiter)) for delimiter in _DELIMITERS]
        for delimiter, cells in sorted(options, key=lambda option: -len(option[1])):
            roles = _roles(cells, given)
            if "text" in roles or ("token" in roles and (len(roles) > 1 or len(cells) == 1)):
                return number, delimiter, roles
    return None


def _cells(line: str, delimiter: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
    except csv.Error:
        return []


def _roles(header: list[str], given: dict[str, str]) -> dict[str, int]:
    by_token = find_role("token", header, given) is not None
    wanted = ("token", "sentence", "document") if by_token else ("text",)
    names = {role: find_role(role, header, given) for role in (*wanted, "label", "weight")}
    return {role: header.index(name) for role, name in names.items() if name is not None}


def csv_rows(source: Source, lines: Lines, delimiter: str = ",") -> Iterator[Row]:
    """Each row of these lines, as spreadsheets quote them."""
    numbers: list[int] = []

    def fed() -> Iterator[str]:
        for number, line in lines:
            numbers.append(number)
            yield f"{line}\n"

    try:
        for cells in map(_unquoted_tabs, fed()) if delimiter == "\t" else _reader(fed(), delimiter):
            yield numbers[0], cells
            numbers.clear()
    except csv.Error as error:
        raise source.error(numbers[0], f'this is not CSV ({error}); write a quotation mark as """"') from None


def _reader(lines: Iterator[str], delimiter: str) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=delimiter, strict=True, skipinitialspace=True)


def _unquoted_tabs(line: str) -> list[str]:
    """Between tabs a lone quotation mark is a token, though spreadsheets quote there too."""
    cells = line.rstrip("\n").split("\t")
    return [own[1:-1].replace('""', '"') if len(own) > 2 and own[0] == own[-1] == '"' else own for own in cells]


def read_csv(source: Source, lines: Lines, labelled: bool) -> Iterator[Sentence | Text]:
    lines = iter(lines)
    top = list(islice(lines, _MOST_TITLE_LINES))
    found, order = find_header(source, top), given_order(source)
    if found:
        rows = csv_rows(source, chain((pair for pair in top if pair[0] >= found[0]), lines), found[1])
        header = next(rows)[1]
    elif order:
        delimiter = max(_DELIMITERS, key=lambda sign: sum(len(_cells(line, sign)) == len(order) for _, line in top))
        rows = csv_rows(source, chain(top, lines), delimiter)
    else:
        remedy = "add a header such as sentence,token,label, or name the columns with --columns"
        raise source.error(None, f"no header names a token or text column; {remedy}")
    table = _Table(source, order or header, labelled)
    yield from table.sentences(rows) if "token" in table.roles else table.texts(rows)


class _Table:
    def __init__(self, source: Source, header: list[str], labelled: bool) -> None:
        self.source, self.header, self.labelled = source, header, labelled
        self.roles, self.annotations = _roles(header, given_roles(source)), Annotations(source)
        needed = [("token", "text"), *[("label",)] * labelled]
        if missing := next((roles[0] for roles in needed if not self.roles.keys() & roles), None):
            problem = f"there is no {missing} column among {', '.join(map(repr, header[:12]))}"
            raise source.error(None, f"{problem}; name it, as --columns {missing}=NAME")
        if not labelled and is_feature(header[self.roles.get("label", 0)]):
            self.roles.pop("label", None)
        self.others = {
            plain_name(name): index
            for index, name in enumerate(header)
            if index not in self.roles.values() and name != SKIPPED and not _BOOKKEEPING.fullmatch(plain_name(name))
        }
        while not self.header[-1].strip():
            self.header = self.header[:-1]

    def sentences(self, rows: Iterable[Row]) -> Iterator[Sentence]:
        """A sentence's number may stand on its first row alone. Without such a column, empty rows end sentences."""
        keys = [self.roles[role] for role in ("document", "sentence") if role in self.roles]
        current, group = [""] * len(keys), list[Row]()
        for number, cells in self._checked(rows):
            key = (
                [cells[index].strip() or last for index, last in zip(keys, current, strict=True)] if cells else current
            )
            if group and (key != current or (not cells and "sentence" not in self.roles)):
                yield self._sentence(group)
                group = []
            current = key
            if cells:
                group.append((number, cells))
                check_length(self.source, group[0][0], len(group))
        if group:
            yield self._sentence(group)

    def texts(self, rows: Iterable[Row]) -> Iterator[Sentence | Text]:
        """Labels, if wanted, are split by spaces, as the words are."""
        for number, cells in self._checked(rows):
            if not cells:
                continue
            text, origin = cells[self.roles["text"]], self.source.origin(number)
            if plain_name(self.header[self.roles["text"]]) == "sentence" and _SENTENCE_NUMBER.fullmatch(text):
                raise self.source.error(number, "no column is named as the tokens; name it, as --columns token=NAME")
            if self.labelled:
                labels = [self.annotations.parse(cell, number) for cell in cells[self.roles["label"]].split()]
                yield Sentence(text.split(), labels, weight=self._weight([(number, cells)]), origin=origin)
            else:
                fields = {name: cell for name, cell in zip(self.header, cells, strict=False) if name.strip()}
                del fields[self.header[self.roles["text"]]]
                yield Text(text, origin, record=Record("csv", fields=fields))

    def _checked(self, rows: Iterable[Row]) -> Iterator[Row]:
        """Rows as wide as the header. Empty rows, and the header again, have no cells."""
        width = len(self.header)
        for number, cells in rows:
            if not "".join(cells).strip() or cells[:width] == self.header:
                yield number, []
            elif "".join(cells[width:]).strip() or len(cells) <= max(self.roles.values()):
                problem = f"the row has {len(cells)} cells where the header has {width}"
                raise self.source.error(number, f'{problem}; fill each, and quote a token that is a delimiter: ","')
            else:
                yield number, cells + [""] * (width - len(cells))

    def _sentence(self, rows: list[Row]) -> Sentence:
        parse, label = self.annotations.parse, self.roles.get("label", 0)
        return Sentence(
            [self._token(number, cells[self.roles["token"]]) for number, cells in rows],
            [parse(_as_typed(cells[label]), number) for number, cells in rows] if self.labelled else None,
            columns={name: [_as_typed(cells[at].strip()) for _, cells in rows] for name, at in self.others.items()},
            weight=self._weight(rows),
            origin=self.source.origin(rows[0][0]),
        )

    def _token(self, number: int, cell: str) -> str:
        if not cell:
            raise self.source.error(number, 'the token is missing; write it, and a space as " "')
        if "\n" in cell.strip():
            raise self.source.error(number, 'a token runs over several lines; write a quotation mark as """"')
        return _as_typed(cell.strip(" \n") or cell)

    def _weight(self, rows: list[Row]) -> float:
        cells = [(number, cells[self.roles["weight"]]) for number, cells in rows if "weight" in self.roles]
        weights = {parse_weight(cell, self.source, number) for number, cell in cells if cell.strip()}
        if len(weights) > 1:
            raise self.source.error(rows[0][0], "the rows of this sentence have different weights; give it one")
        return weights.pop() if weights else 1.0


def _as_typed(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def write_csv(sentences: Sequence[Sentence]) -> Iterator[str]:
    names = list(dict.fromkeys(name for sentence in sentences for name in sentence.columns))
    labelled, weighted = any(own.labels for own in sentences), any(own.weight != 1 for own in sentences)
    yield _csv_lines([["sentence", "token", *names, *["label"] * labelled, *["weight"] * weighted]])
    for number, sentence in enumerate(sentences, 1):
        size = len(sentence)
        columns = [[str(number)] * size, sentence.tokens, *(sentence.columns.get(own, [""] * size) for own in names)]
        columns += [list(map(spell_annotation, sentence.labels or [None] * size))] * labelled
        yield _csv_lines(zip(*columns, *[[str(sentence.weight)] * size] * weighted, strict=True))


def _csv_lines(rows: Iterable[Sequence[str]]) -> str:
    output = io.StringIO()
    plain, quoting = (csv.writer(output, lineterminator="\n", quoting=q) for q in (csv.QUOTE_MINIMAL, csv.QUOTE_ALL))
    for row in rows:
        cells = [f"'{cell}" if _FORMULA.match(cell) else cell for cell in row]
        (quoting if any(cell.startswith(" ") or "\r" in cell for cell in cells) else plain).writerow(cells)
    return output.getvalue()
