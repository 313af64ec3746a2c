"""Fields whose strings spell lists, as pandas and Hugging Face write them to CSV."""

from collections.abc import Collection, Sequence

from crfkit.formats.cells import parse_list
from crfkit.formats.evidence.column import Column
from crfkit.formats.evidence.fields import Fields
from crfkit.formats.evidence.names import NAMES, by_likelihood, is_label_name
from crfkit.formats.source import Source


def find_list_fields(records: Sequence[Fields]) -> list[str]:
    names = dict.fromkeys(name for record in records for name in record)
    strings = ((name, [value for record in records if isinstance(value := record.get(name), str)]) for name in names)
    return [name for name, cells in strings if _spells_lists(Column(name, cells))]


def _spells_lists(column: Column) -> bool:
    if by_likelihood([column.name], NAMES["text"]):  # a text may be "[1]"
        return column.is_lists and column.fraction(lambda cell: cell[1:].lstrip("([")[:1] in "'\"]") > 0.5
    # Tokens in brackets that cannot be parsed are a fault to report, and no words.
    is_bracketed = column.fraction(lambda cell: cell[0] + cell[-1] == "[]") > 0.5
    return column.is_lists or (is_bracketed and bool(by_likelihood([column.name], NAMES["token"])))


def with_lists(source: Source, line: int, fields: Fields, names: Collection[str]) -> Fields:
    """The record with these fields parsed. A field that plays no role stays a string if it cannot be."""
    parsed = {}
    for name in names:
        if not isinstance(cell := fields.get(name), str):
            continue
        if (value := parse_list(cell)) is not None or not cell.strip():
            parsed[name] = value
        elif is_label_name(name) or by_likelihood([name], NAMES["token"] + NAMES["text"] + NAMES["spans"]):
            cause = "NumPy cut it short" if " ... " in cell else "its items need quotes and its brackets must close"
            problem = f"{name!r} holds no whole list ({cause}): {cell!r:.50}"
            raise source.error(line, f"{problem}; export it as JSON lines or Parquet")
    return fields | parsed if parsed else fields
