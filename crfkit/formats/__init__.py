"""Reading and writing corpus files."""

from crfkit.formats.detection import detect_format
from crfkit.formats.jsonl import json_objects
from crfkit.formats.reading import read
from crfkit.formats.source import Source
from crfkit.formats.table import csv_rows
from crfkit.formats.writing import write

__all__ = ["Source", "csv_rows", "detect_format", "json_objects", "read", "write"]
