"""Reading and writing corpus files and tables."""

from typing import TYPE_CHECKING

from crfkit._lazy import lazy_exports

if TYPE_CHECKING:
    from crfkit.formats.csv_table import csv_rows
    from crfkit.formats.detection import detect_format
    from crfkit.formats.frames import is_table
    from crfkit.formats.jsonl import json_objects
    from crfkit.formats.reading import read, read_rows
    from crfkit.formats.writing import write

__all__ = ["csv_rows", "detect_format", "is_table", "json_objects", "read", "read_rows", "write"]

__getattr__ = lazy_exports(
    __name__,
    {
        "crfkit.formats.csv_table": ["csv_rows"],
        "crfkit.formats.detection": ["detect_format"],
        "crfkit.formats.frames": ["is_table"],
        "crfkit.formats.jsonl": ["json_objects"],
        "crfkit.formats.reading": ["read", "read_rows"],
        "crfkit.formats.writing": ["write"],
    },
)
