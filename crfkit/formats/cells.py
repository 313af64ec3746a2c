"""How labels and weights are spelled in a file, partial annotation included."""

import re
from collections.abc import Collection
from math import inf

from crfkit.data.sentence import Annotation
from crfkit.errors import CrfkitError
from crfkit.formats.source import Source
from crfkit.limits import MAX_LABELS

OPEN = "?"  # nothing is known of this token
EITHER = "||"  # a single bar belongs to morphological tags
SPAN_LABEL = re.compile(r"O|[BIMESLU](?:-\S.*)?")

_INTEGER = re.compile(r"-?[0-9]{1,9}")
_IGNORED_INDEX = "-100"  # Hugging Face's mark for a token without a label
_WEIGHT_COMMENT = re.compile(r"#\s*weight\s*=\s*(.*?)\s*")


class Annotations(dict[str, Annotation]):
    """Parses each distinct label of a file once, which also makes equal labels one object."""

    def __init__(self, source: Source) -> None:
        self.source = source

    def parse(self, cell: str, line: int) -> Annotation:
        if cell not in self:
            if len(self) > 20 * MAX_LABELS:  # a wrong column must not fill the memory
                self.clear()
            try:
                self[cell] = self._annotation(cell.strip())
            except CrfkitError as error:
                raise self.source.error(line, str(error)) from None
        return self[cell]

    def _annotation(self, cell: str) -> Annotation:
        if cell in (OPEN, _IGNORED_INDEX):
            return None
        separator = "|" if all(map(SPAN_LABEL.fullmatch, cell.split("|"))) else EITHER
        names = frozenset(self._name(name.strip()) for name in cell.split(separator))
        return names if len(names) > 1 else min(names)

    def _name(self, cell: str) -> str:
        if not cell:
            raise CrfkitError(f"a label is missing; write one, or {OPEN} if it is not known")
        names = self.source.label_names
        if names is None or not _INTEGER.fullmatch(cell):
            return cell
        if int(cell) not in range(len(names)):
            raise CrfkitError(f"the label {cell} has no name: --label-names gives {len(names)}, counted from 0")
        return names[int(cell)]


def spell_annotation(label: Annotation) -> str:
    if isinstance(label, str):
        return label
    return OPEN if label is None else EITHER.join(sorted(label))


def is_span_cell(cell: str) -> bool:
    return cell == OPEN or SPAN_LABEL.fullmatch(cell.partition("|")[0]) is not None


def mostly_span_cells(cells: Collection[str]) -> bool:
    known = [cell for cell in cells if cell != OPEN] or cells
    return 5 * sum(map(is_span_cell, known)) > 4 * len(known)


def parse_weight(value: object, source: Source, line: int) -> float:
    try:
        weight = float(str(value))
    except ValueError:
        weight = -1
    if not 0 <= weight < inf:
        raise source.error(line, f"a weight is a number such as 2 or 0.5, not below 0, but got {value!r:.40}")
    return weight


class Comments:
    """The comment lines before a sentence. `# weight = 2` among them sets its weight."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.lines: list[str] = []
        self.weight = 1.0

    def add(self, number: int, line: str) -> None:
        self.lines.append(line)
        if match := _WEIGHT_COMMENT.fullmatch(line[:100]):
            self.weight = parse_weight(match[1], self.source, number)


def spell_comments(comments: Collection[str], weight: float) -> list[str]:
    if weight == 1 or any(_WEIGHT_COMMENT.fullmatch(comment[:100]) for comment in comments):
        return list(comments)
    return [*comments, f"# weight = {weight}"]
