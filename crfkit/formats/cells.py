"""How labels, weights and lists are spelled in a cell, partial annotation included."""

import ast
import json
import re
import warnings
from collections.abc import Collection, Sequence
from math import inf
from typing import Any

from crfkit.data.schemes import standard_spelling
from crfkit.data.sentence import Annotation
from crfkit.errors import CrfkitError
from crfkit.formats.source import Source
from crfkit.limits import MAX_LABELS

OPEN = "?"  # nothing is known of this token
EITHER = "||"  # a single bar belongs to morphological tags
MAX_NESTING = 100  # deeper values could not be sent to another process

_INTEGER = re.compile(r"-?[0-9]{1,9}(?:\.0)?")  # pandas writes 1.0 in a column that had a gap
_NUMBERED_NAME = re.compile(r"([0-9]{1,9}) *= *(.+)")
_SEVERAL_LABELS = re.compile(r"(?=.*-)(?:O|[BI]-[^,]+)(?:,(?:O|[BI]-[^,]+))+")
_IGNORED_INDEX = "-100"  # Hugging Face's mark for a token without a label
_WEIGHT_COMMENT = re.compile(r"#\s*weight\s*=\s*(.*?)\s*")
# The pieces of a list as Python or NumPy prints it. What NumPy wraps round a value is matched to be dropped.
_LIST_PIECE = re.compile(
    r"""('(?:[^'\\]|\\.)*+'?|"(?:[^"\\]|\\.)*+"?)|(?:np\.\w+|array)(?=\()|,\s*dtype=[^)]{1,20}|([\w.+-]+|\S)""",
    re.DOTALL,
)


class Annotations(dict[str, Annotation]):
    """Parses each distinct label of a file once, which also makes equal labels one object."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.names = _by_number(source.label_names or ())
        self.has_used_names = False

    def check_names_were_used(self) -> None:
        """For the end of a file."""
        if not self.has_used_names:
            self.source.refuse("label_names", because="no label is an integer, so none needs a name")

    def parse(self, cell: str, line: int) -> Annotation:
        if cell not in self:
            if len(self) > 20 * MAX_LABELS:  # a wrong column must not fill the memory
                self.clear()
            try:
                self[cell] = self._annotation(cell.strip())
            except CrfkitError as error:
                raise self.source.error(line, str(error)) from None
        return self[cell]

    def parse_integer(self, index: int, line: int) -> Annotation:
        """A label that the file holds as a number, and that therefore needs a name."""
        if self.source.label_names is None and str(index) != _IGNORED_INDEX:
            remedy = "list what they stand for from 0 up, as --label-names O,B-PER,I-PER"
            raise self.source.error(line, f"the labels are integers; {remedy}")
        return self.parse(str(index), line)

    def _annotation(self, cell: str) -> Annotation:
        if cell in (OPEN, _IGNORED_INDEX):
            return None
        separator = "|" if all(standard_spelling(name) == name for name in cell.split("|")) else EITHER
        names = frozenset(self._name(name.strip()) for name in cell.split(separator))
        return names if len(names) > 1 else min(names)

    def _name(self, cell: str) -> str:
        if not cell:
            raise CrfkitError(f"a label is missing; write one, or {OPEN} if it is not known")
        if _SEVERAL_LABELS.fullmatch(cell):
            raise CrfkitError(f"{cell!r:.40} is several labels; keep one, or join alternatives by {EITHER}")
        if not self.names or not _INTEGER.fullmatch(cell):
            return cell
        self.has_used_names = True
        if (index := int(float(cell))) not in self.names:
            raise CrfkitError(f"the label {cell} has no name among the {len(self.names)} of --label-names; add one")
        return self.names[index]


def _by_number(names: Sequence[str]) -> dict[int, str]:
    """Names count from 0, unless each has its number, as in 4=PER."""
    numbered = [match for name in names if (match := _NUMBERED_NAME.fullmatch(name))]
    return {int(match[1]): match[2] for match in numbered} if len(numbered) == len(names) else dict(enumerate(names))


def spell_annotation(label: Annotation) -> str:
    if isinstance(label, str):
        return label
    return OPEN if label is None else EITHER.join(sorted(label))


def split_sequence(cell: str) -> list[str]:
    """The labels of a whole sentence in one cell. PaddleNLP parts them with \\x02."""
    if "\x02" in cell:
        return cell.split("\x02")
    parts = [part.strip() for part in cell.split(",")]
    return parts if len(parts) > 1 and all(map(standard_spelling, parts)) else cell.split()


def parse_list(cell: str) -> list[Any] | dict[str, Any] | None:
    """A list or dict as JSON, Python or NumPy prints it, or None if the cell is no such thing."""
    cell = cell.strip()
    if cell[:2] == '"[' and cell[-2:] == ']"':  # between tabs, a spreadsheet quotes a cell with commas
        cell = cell[1:-1]
    if cell[:1] + cell[-1:] not in ("[]", "{}") and not (cell[:2] in ("('", '("') and cell[-1] == ")"):
        return None
    try:
        try:
            value = json.loads(cell, parse_constant=lambda _: None)
        except ValueError:
            with warnings.catch_warnings(action="ignore"):  # of escapes that Python does not know
                value = json.loads(json.dumps(ast.literal_eval(_with_commas(cell))))
        json.dumps(value, ensure_ascii=False).encode()  # fails on half a character
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return None
    return value if isinstance(value, list | dict) and not is_too_deep(value) else None


def _with_commas(cell: str) -> str:
    """NumPy prints no commas, and Python would join its strings into one."""
    pieces: list[str] = []
    for string, other in _LIST_PIECE.findall(cell):
        if piece := string or ("None" if other == "nan" else other):
            follows_value = bool(pieces) and pieces[-1] not in "[({,:"
            pieces += [",", piece] if follows_value and piece not in "])},:" else [piece]
    return "".join(pieces)


def is_too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(MAX_NESTING):
        children = (item.values() if isinstance(item, dict) else item for item in level)
        if not (level := [child for group in children for child in group if isinstance(child, list | dict)]):
            return False
    return True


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
