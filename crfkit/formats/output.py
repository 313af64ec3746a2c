"""Writing so that a failure leaves what was there before."""

import gzip
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO

from crfkit.errors import CrfkitError
from crfkit.formats.source import Source
from crfkit.storage.files import write_then_rename


def check_apart(output: Path | None, sources: Iterable[Source]) -> None:
    """Refuse to write over an input, by whatever name it goes."""
    if output is None or not output.exists():
        return
    for source in sources:
        if source.path is None or not source.path.exists():
            continue
        in_folder = output.suffix in (".txt", ".ann") and source.path.resolve() in output.resolve().parents[:2]
        in_pair = ".ann" in (source.suffix, output.suffix) and output.resolve() in _brat_pair(source.path)
        if output.samefile(source.path) or in_folder or in_pair:
            raise CrfkitError(f"{output} is also the input; write to another file")


def _brat_pair(path: Path) -> list[Path]:
    return [path.resolve().with_suffix(suffix) for suffix in (".txt", ".ann")] if path.is_file() else []


@contextmanager
def open_output(path: Path | None) -> Iterator[IO[str]]:
    """A UTF-8 file that takes the place of `path` only if all goes well. None is standard output."""
    if path is None:
        yield sys.stdout
    elif path.is_dir():
        raise CrfkitError(f"{path} is a folder; give the name of a file to write")
    elif path.exists() and not path.is_file():  # a device or a pipe, which renaming would destroy
        with path.open("w", encoding="utf-8", newline="") as file:
            yield file
    else:
        opener = gzip.open if path.suffix.lower() == ".gz" else open
        with _draft(path) as draft, opener(draft, "wt", encoding="utf-8", newline="") as file:
            yield file


def write_folder(path: Path, files: Iterable[tuple[str, str]]) -> None:
    """A new folder of these names and texts: all of them, or nothing."""
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise CrfkitError(f"{path} already exists; give a new or empty folder")
    with _draft(path, folder=True) as draft:
        for name, text in files:
            (draft / name).write_text(text, encoding="utf-8", newline="")


@contextmanager
def _draft(path: Path, folder: bool = False) -> Iterator[Path]:
    with ExitStack() as stack:
        try:
            draft = stack.enter_context(write_then_rename(path, folder=folder))
        except OSError as error:
            raise CrfkitError(f"{path}: cannot write here ({error.strerror}); choose another output") from None
        yield draft
