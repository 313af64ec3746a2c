"""A file, standard input or a table, with how to read it."""

import gzip
import io
import os
import re
import sys
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any, Self

from crfkit.errors import CrfkitError, unknown
from crfkit.formats import frames
from crfkit.limits import MAX_LINE_CHARACTERS

OUTPUT_FORMATS = ("conll", "conllu", "jsonl", "csv", "brat", "text")
INPUT_FORMATS = (*OUTPUT_FORMATS, "parquet", "webanno", "ccks", "word-tag", "segmented")
SUFFIXES = {
    **dict.fromkeys((".conll", ".tsv", ".bio", ".iob", ".iob2", ".bioes", ".bmes", ".bilou"), "conll"),
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), "jsonl"),
    ".conllu": "conllu",
    ".csv": "csv",
    ".ann": "brat",
    ".parquet": "parquet",
}
OFFSETS = ("characters", "utf-16", "inclusive", "bytes", "lf", "graphemes")
JSON_ARRAY = re.compile(r'\s*\[\s*[\[{]\s*"')  # the start of an array of objects, or of [text, annotations] pairs

Lines = Iterable[tuple[int, str]]  # each line with its number, from 1
Sample = Sequence[tuple[int, str]]  # the first lines

# Bytes that fail to decode come through as surrogates, so that the message can name their line.
_NOT_TEXT = re.compile("[\0\udc80-\udcff]")
_ARCHIVE_STARTS = ("\x1f\udc8b", "PK\x03\x04")  # gzip and zip


class IdleOptionError(CrfkitError):
    """A reading option would have no effect on a file."""

    option = ""  # its name in Source


@dataclass(frozen=True, init=False)
class Source:
    """Where a corpus comes from, and the options that the command line's flags of the same names set.

    Args:
        path: A file or folder; None for standard input; or a table, such as a DataFrame or a list of dicts.
        encoding: The file's encoding.
        format: One of the input formats. By default it is told from the name and the content.
        columns: Names in file order, as "token,pos,label", or where fields have names, roles, as "label=xpos".
        label_names: What integer labels stand for, from 0 up, or each with its number, as "4=PER".
        span_types: Keep only the spans of these types.
        offsets: What the offsets of character spans count, where the content cannot tell, such as "utf-16".
        annotator: Whose annotations to read, where an export has several people's, or "latest".
    """

    path: Path | None
    """The file or folder. None for standard input and for a table."""
    encoding: str
    """The file's encoding."""
    format: str | None
    """The format that the user named, if any. `formats.detect_format` gives it in every case."""
    columns: tuple[str, ...] | None
    """The entries of `--columns`."""
    label_names: tuple[str, ...] | None
    """The entries of `--label-names`."""
    span_types: tuple[str, ...] | None
    """The entries of `--span-types`."""
    offsets: str | None
    """The value of `--offsets`."""
    annotator: str | None
    """The value of `--annotator`."""
    table: Any = field(compare=False, repr=False)
    """The table that was given in place of a path, or None."""

    def __init__(
        self,
        path: str | os.PathLike[str] | Any | None,
        *,
        encoding: str = "utf-8",
        format: str | None = None,
        columns: str | Sequence[str] | None = None,
        label_names: str | Sequence[str] | None = None,
        span_types: str | Sequence[str] | None = None,
        offsets: str | None = None,
        annotator: str | int | None = None,
    ) -> None:
        if format is not None and format not in INPUT_FORMATS:
            raise unknown("input format", format, INPUT_FORMATS)
        if offsets is not None and offsets not in OFFSETS:
            raise unknown("kind of offsets", offsets, OFFSETS)
        try:
            io.TextIOWrapper(io.BytesIO(), encoding)
        except LookupError:
            raise CrfkitError(f"unknown --encoding {encoding!r}; try utf-8, gbk, cp1251 or utf-16") from None
        vars(self).update(
            path=Path(path) if isinstance(path, str | os.PathLike) else None,
            encoding=encoding,
            format=format,
            columns=_names(columns),
            label_names=_names(label_names),
            span_types=_names(span_types),
            offsets=offsets,
            annotator=None if annotator is None else str(annotator),
            table=None if isinstance(path, str | os.PathLike) else path,
        )

    @property
    def name(self) -> str:
        """What messages call it."""
        if self.path is None:
            return "standard input" if self.table is None else "table"
        return str(self.path)

    @property
    def suffix(self) -> str:
        """The extension in lower case, apart from a last `.gz`."""
        return Path(self.name.lower().removesuffix(".gz")).suffix

    @property
    def is_stream(self) -> bool:
        """Whether it can be read only once, and may keep its reader waiting."""
        if self.path is None:
            return self.table is None or isinstance(self.table, Iterator)
        return self.path.exists() and not (self.path.is_file() or self.path.is_dir())

    def replace(self, **options: Any) -> Self:
        """The same source with some options changed."""
        given = dict(vars(self))
        table = given.pop("table")
        given["path"] = self.path if table is None else table
        return type(self)(**given | options)

    def at(self, path: str | os.PathLike[str]) -> Self:
        """Another file, read in the same way."""
        return self.replace(path=path)

    def origin(self, line: int) -> str:
        """The place of a line, as `Sentence.origin` gives it. The rows of a table count as lines."""
        return f"{self.name}:{line}"

    def error(self, line: int | None, message: str) -> CrfkitError:
        """An error about one line, or with None about the whole file."""
        if self.table is not None:
            message = re.sub(r"--([a-z-]+) ([^\s;]+)", _as_keyword, message)
        return CrfkitError(f"{self.name if line is None else self.origin(line)}: {message}")

    def refuse(self, *options: str, because: str) -> None:
        """Raise if the user gave any of these options, such as "label_names", which would have no effect."""
        for option in options:
            if getattr(self, option) is not None:
                error = IdleOptionError(*self.error(None, f"{because}; leave out --{option.replace('_', '-')}").args)
                error.option = option
                raise error

    def lines(self, *, keep_ends: bool = False, may_be_empty: bool = False) -> Iterator[tuple[int, str]]:
        """Each line with its number, as soon as it arrives. A table or a Parquet file gives a JSON object a row.

        An empty file is an error unless it `may_be_empty`. Empty standard input is not.
        """
        number = 0
        try:
            for number, line in enumerate(self._lines(), 1):
                yield number, line if keep_ends else line.rstrip("\r\n")
        except frames.TableError as error:
            raise self.error(None, str(error)) from None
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

    def _lines(self) -> Iterator[str]:
        name_labels = self.label_names is None
        if self.table is not None:
            return frames.table_lines(self.table, name_labels)
        if (self.format or SUFFIXES.get(self.suffix)) != "parquet":
            return self._text_lines()
        if self.path is None or self.is_stream:
            raise self.error(None, "Parquet cannot be read from a pipe; give its path")
        if self.encoding != "utf-8":
            raise self.error(None, "Parquet is always UTF-8; leave out --encoding")
        return frames.parquet_lines(self.path, name_labels)

    def _text_lines(self) -> Iterator[str]:
        number = 0
        may_be_array = self.format in (None, "jsonl")
        with self._open() as stream:
            while line := stream.readline(MAX_LINE_CHARACTERS + len("\ufeff\r\n")):
                number += 1
                if number == 1:
                    line = line.removeprefix("\ufeff")
                if _NOT_TEXT.search(line):
                    raise self._not_text(number, line)
                if len(line) > MAX_LINE_CHARACTERS and len(line.rstrip("\r\n")) > MAX_LINE_CHARACTERS:
                    if not (may_be_array and JSON_ARRAY.match(line)):
                        limit = f"the limit of {MAX_LINE_CHARACTERS:,} characters"
                        raise self.error(number, f"the line is past {limit}; split it")
                    line += "" if line.endswith(("\r", "\n")) else stream.readline()
                    if _NOT_TEXT.search(line):
                        raise self._not_text(number, line)
                may_be_array = may_be_array and line.isspace()
                yield line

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
        if line.startswith(_ARCHIVE_STARTS):
            return self.error(None, "this is an archive or a workbook, not text; unpack it, or save it as CSV")
        if line.startswith("PAR1"):
            return self.error(None, "this is Parquet, not text; read it with --input-format parquet")
        detail = " (it holds a NUL)" * ("\0" in line)
        remedy = "give the file's encoding with --encoding (such as gbk, cp1251, utf-16 or utf-16-le)"
        return self.error(number, f"this is not {self.encoding} text{detail}; {remedy}")


def _names(given: str | Sequence[str] | None) -> tuple[str, ...] | None:
    if isinstance(given, str):
        given = [name.strip() for name in given.split(",")]
    return tuple(given) if given else None


def _as_keyword(flag: re.Match[str]) -> str:
    """A table comes from Python, where a flag is an argument of Source."""
    value = flag[2].strip("'")
    return f'Source(table, {flag[1].replace("-", "_")}="{value}")'
