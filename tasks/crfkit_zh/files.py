"""Opening the word lists, vectors and texts that the settings name."""

import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from crfkit import CrfkitError


@contextmanager
def open_bytes(path: Path) -> Iterator[Any]:
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            yield file
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise CrfkitError(f"{path}: this is not a whole gzip file; download or compress it again") from None
    except OSError as error:
        raise CrfkitError(f"{path}: {error.strerror}; check the path") from None


def read_lines(path: Path) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, stripped, each with its number."""
    try:
        with open_bytes(path) as file, io.TextIOWrapper(file, "utf-8-sig") as text:
            yield from ((number, line) for number, line in enumerate(map(str.strip, text), 1) if line)
    except UnicodeDecodeError:
        raise not_utf8(path) from None


def not_utf8(path: Path) -> CrfkitError:
    return CrfkitError(f"{path}: this file is not UTF-8; save it as UTF-8")
