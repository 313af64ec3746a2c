"""Reading and writing corpus files."""

from typing import TYPE_CHECKING

from crfkit._lazy import lazy_exports

if TYPE_CHECKING:
    from crfkit.formats.csv_table import csv_rows
    from crfkit.formats.detection import detect_format
    from crfkit.formats.jsonl import json_objects
    from crfkit.formats.reading import read
    from crfkit.formats.writing import write

__all__ = ["csv_rows", "detect_format", "json_objects", "read", "write"]

__getattr__ = lazy_exports(
    __name__,
    {
        "crfkit.formats.csv_table": ["csv_rows"],
        "crfkit.formats.detection": ["detect_format"],
        "crfkit.formats.jsonl": ["json_objects"],
        "crfkit.formats.reading": ["read"],
        "crfkit.formats.writing": ["write"],
    },
)
