"""Reading and writing corpus files."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from crfkit.formats.detection import detect_format
    from crfkit.formats.jsonl import json_objects
    from crfkit.formats.reading import read
    from crfkit.formats.table import csv_rows
    from crfkit.formats.writing import write

__all__ = ["csv_rows", "detect_format", "json_objects", "read", "write"]

# Names load on first use: every command imports `source`, and `crfkit --help` needs none of the readers.
_HOMES = {
    "csv_rows": "table",
    "detect_format": "detection",
    "json_objects": "jsonl",
    "read": "reading",
    "write": "writing",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
