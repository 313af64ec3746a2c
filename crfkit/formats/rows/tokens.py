"""A table with a token a row, whichever format it came in."""

from collections.abc import Iterable, Iterator

from crfkit.data.record import Record
from crfkit.data.sentence import Annotation, Sentence
from crfkit.formats.cells import OPEN, Annotations, Comments, parse_weight
from crfkit.formats.evidence.table import Roles
from crfkit.formats.source import Source
from crfkit.limits import MAX_SENTENCE_TOKENS

# A row's first line, with its cells or, in place of them, a comment or one of the marks below.
Row = tuple[int, list[str] | str]
SENTENCE_END = ""
DOCUMENT_START = "-DOCSTART-"


def check_length(source: Source, line: int, size: int) -> None:
    if size > MAX_SENTENCE_TOKENS:
        limit = f"the limit of {MAX_SENTENCE_TOKENS:,} tokens"
        raise source.error(line, f"the sentence that starts here is past {limit}; mark where sentences end")


class TokenRows:
    def __init__(self, source: Source, format: str, roles: Roles, labelled: bool) -> None:
        self.source = source
        self.format = format
        self.roles = roles
        self.label = roles.label if labelled else None
        self.annotations = Annotations(source)
        self.reading = f"{format}, tokens in {roles.token}"
        self.reading += f" less {roles.language_prefix!r}" if roles.language_prefix else ""
        self.reading += f", labels in {self.label}" if self.label else ""

    def sentences(self, rows: Iterable[Row]) -> Iterator[Sentence]:
        group: list[list[str]] = []
        numbers: list[int] = []
        comments = Comments(self.source)
        starts_document = False
        for number, cells in self._with_ends(rows) if self.roles.keys or self.roles.position else rows:
            if not isinstance(cells, str):
                group.append(cells)
                numbers.append(number)
                if len(group) > MAX_SENTENCE_TOKENS:
                    check_length(self.source, numbers[0], len(group))
            elif cells not in (SENTENCE_END, DOCUMENT_START):
                comments.add(number, cells)
            else:
                if group:
                    yield self._sentence(group, numbers, comments, starts_document)
                    group, numbers = [], []
                    comments = Comments(self.source)
                    starts_document = False
                starts_document |= cells == DOCUMENT_START
        if group:
            yield self._sentence(group, numbers, comments, starts_document)
        self.annotations.check_names_were_used()

    def _with_ends(self, rows: Iterable[Row]) -> Iterator[Row]:
        """Mark where a sentence's number changes, which may stand on its first row alone, or the count restarts."""
        keys, position = self.roles.keys, self.roles.position
        current = [""] * len(keys)
        for number, cells in rows:
            if not isinstance(cells, str):
                key = [cells[column.index].strip() or last for column, last in zip(keys, current, strict=True)]
                if key != current or (position and cells[position.index] == position.cells[0]):
                    yield number, SENTENCE_END
                current = key
            if cells != SENTENCE_END or not self.roles.ignores_gaps:
                yield number, cells

    def _sentence(
        self, rows: list[list[str]], numbers: list[int], comments: Comments, starts_document: bool
    ) -> Sentence:
        columns = list(zip(*rows, strict=True))
        tokens = list(columns[self.roles.token.index])
        if self.roles.language_prefix:
            tokens = [token.removeprefix(self.roles.language_prefix) or token for token in tokens]
        self._check_tokens(tokens, numbers)
        return Sentence(
            tokens,
            self._labels(tokens, columns[self.label.index], numbers) if self.label else None,
            columns={name: list(columns[column.index]) for name, column in self.roles.others.items()},
            weight=self._weight(columns[self.roles.weight.index], numbers) if self.roles.weight else comments.weight,
            origin=self.source.origin(numbers[0]),
            record=Record(
                self.format, self.reading, self.roles.gold, comments=comments.lines, starts_document=starts_document
            ),
        )

    def _check_tokens(self, tokens: list[str], numbers: list[int]) -> None:
        if "" in tokens:
            remedy = "write it, or drop the line"
            if self.source.table is not None:
                remedy = "pandas reads words such as NA and null as missing, unless given keep_default_na=False"
            raise self.source.error(numbers[tokens.index("")], f"the token is missing; {remedy}")
        if self.format == "csv" and (broken := [token for token in tokens if "\n" in token.strip()]):
            problem = 'a token runs over several lines; write a quotation mark as """"'
            raise self.source.error(numbers[tokens.index(broken[0])], problem)

    def _labels(self, tokens: list[str], cells: tuple[str, ...], numbers: list[int]) -> list[Annotation]:
        labels = list(map(self.annotations.parse, cells, numbers))
        if OPEN not in cells or self.label is None or self.label.is_spans or not self.label.values:
            return labels
        # Some tag sets label punctuation with itself.
        triples = zip(tokens, cells, labels, strict=True)
        return [OPEN if token == cell == OPEN else label for token, cell, label in triples]

    def _weight(self, cells: tuple[str, ...], numbers: list[int]) -> float:
        filled = ((cell, number) for cell, number in zip(cells, numbers, strict=True) if cell.strip())
        weights = {parse_weight(cell, self.source, number) for cell, number in filled}
        if len(weights) > 1:
            raise self.source.error(numbers[0], "the rows of this sentence have different weights; give it one")
        return weights.pop() if weights else 1.0
