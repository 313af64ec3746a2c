"""A file or standard input, with how to read it."""

import gzip
import io
import re
import sys
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import IO, Any

from crfkit.errors import CrfkitError, unknown
from crfkit.limits import MAX_LINE_CHARACTERS

INPUT_FORMATS = ("text", "conll", "conllu", "jsonl", "csv", "brat")
OUTPUT_FORMATS = (*INPUT_FORMATS[1:], "text")
SUFFIXES = {
    **dict.fromkeys((".conll", ".tsv", ".bio", ".iob", ".iob2", ".bioes", ".bmes", ".bilou"), "conll"),
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), "jsonl"),
    ".conllu": "conllu",
    ".csv": "csv",
    ".ann": "brat",
}

Lines = Iterable[tuple[int, str]]  # each line with its number, from 1

# Bytes that fail to decode come through as surrogates, so that the message can name their line.
_NOT_TEXT = re.compile("[\0\udc80-\udcff]")
_PACKED = ("\x1f\udc8b", "PK\x03\x04")  # how gzip and zip files start


@dataclass(frozen=True, init=False)
class Source:
    """Where text comes from. A `path` of None is standard input.

    format: one of text, conll, conllu, jsonl, csv and brat; by default, told from the name and the first lines.
    columns: names in file order, as "token,pos,label", or where fields have names, roles, as "label=xpos".
    label_names: what integer labels stand for, from 0 up.
    span_types: of character spans, keep only these types.
    """

    path: Path | None
    encoding: str
    format: str | None
    columns: tuple[str, ...] | None
    label_names: tuple[str, ...] | None
    span_types: tuple[str, ...] | None

    def __init__(
        self,
        path: str | PathLike[str] | None,
        *,
        encoding: str = "utf-8",
        format: str | None = None,
        columns: str | Sequence[str] | None = None,
        label_names: str | Sequence[str] | None = None,
        span_types: str | Sequence[str] | None = None,
    ) -> None:
        if format is not None and format not in INPUT_FORMATS:
            raise unknown("input format", format, INPUT_FORMATS)
        try:
            io.TextIOWrapper(io.BytesIO(), encoding)
        except LookupError:
            raise CrfkitError(f"unknown --encoding {encoding!r}; try utf-8, gbk, cp1251 or utf-16") from None
        vars(self).update(
            path=None if path is None else Path(path),
            encoding=encoding,
            format=format,
            columns=_names(columns),
            label_names=_names(label_names),
            span_types=_names(span_types),
        )

    @property
    def name(self) -> str:
        return "standard input" if self.path is None else str(self.path)

    @property
    def suffix(self) -> str:
        """The extension in lower case, apart from a last `.gz`."""
        return Path(self.name.lower().removesuffix(".gz")).suffix

    @property
    def is_stream(self) -> bool:
        """Whether it can be read only once, and may keep its reader waiting."""
        return self.path is None or (self.path.exists() and not (self.path.is_file() or self.path.is_dir()))

    def at(self, path: str | PathLike[str]) -> "Source":
        """Another file, read in the same way."""
        given: dict[str, Any] = vars(self) | {"path": path}
        return Source(**given)

    def origin(self, line: int) -> str:
        return f"{self.name}:{line}"

    def error(self, line: int | None, message: str) -> CrfkitError:
        """An error about one line, or with None about the whole file."""
        return CrfkitError(f"{self.name if line is None else self.origin(line)}: {message}")

    def lines(self, *, keep_ends: bool = False, may_be_empty: bool = False) -> Iterator[tuple[int, str]]:
        """Each line with its number, as soon as it arrives. An empty file is an error; empty standard input is not."""
        number = 0
        try:
            with self._open() as stream:
                while whole := stream.readline(MAX_LINE_CHARACTERS + len("\ufeff\r\n")):
                    number += 1
                    if number == 1:
                        whole = whole.removeprefix("\ufeff")
                    line = whole.rstrip("\r\n")
                    if _NOT_TEXT.search(line):
                        raise self._not_text(number, line)
                    if len(line) > MAX_LINE_CHARACTERS:
                        raise self.error(
                            number, f"the line is past the limit of {MAX_LINE_CHARACTERS:,} characters; split it"
                        )
                    yield number, whole if keep_ends else line
        except UnicodeError:
            raise self._not_text(None) from None
        except (EOFError, zlib.error, gzip.BadGzipFile):
            raise self.error(None, "this is not a whole gzip file; download or compress it again") from None
        except FileNotFoundError:
            raise self.error(None, "no such file; check the path") from None
        except OSError as error:
            raise self.error(None, f"cannot be read ({error.strerror or error})") from None
        if number == 0 and self.path is not None and not may_be_empty:
            raise self.error(None, "the file is empty")

    @contextmanager
    def _open(self) -> Iterator[IO[str]]:
        if self.path is not None:
            opener = gzip.open if self.path.suffix.lower() == ".gz" else open
            with opener(self.path, "rt", encoding=self.encoding, errors="surrogateescape", newline="") as file:
                yield file
            return
        # A thread that waits in sys.stdin's own buffer holds a lock that aborts the interpreter's exit.
        raw = getattr(sys.stdin.buffer, "raw", sys.stdin.buffer)
        stream = io.TextIOWrapper(raw, self.encoding, "surrogateescape", newline="")
        try:
            yield stream
        finally:
            if not stream.closed:
                stream.detach()

    def _not_text(self, number: int | None, line: str = "") -> CrfkitError:
        if line.startswith(_PACKED):
            return self.error(None, "this is an archive or a workbook, not text; unpack it, or save it as CSV")
        sign = " (it holds a NUL)" * ("\0" in line)
        remedy = "give the file's encoding with --encoding (such as gbk, cp1251, utf-16 or utf-16-le)"
        return self.error(number, f"this is not {self.encoding} text{sign}; {remedy}")


def _names(given: str | Sequence[str] | None) -> tuple[str, ...] | None:
    if isinstance(given, str):
        given = [name.strip() for name in given.split(",")]
    return tuple(given) if given else None
