"""Options that every command which reads files shares."""

import warnings
from collections.abc import Callable, Collection
from functools import wraps
from os import PathLike
from pathlib import Path
from typing import Any

import click

from crfkit.data.sentence import Sentence
from crfkit.formats.source import INPUT_FORMATS, SUFFIXES, Source

AsSource = Callable[[str | PathLike[str] | None], Source]

encoding_option = click.option("--encoding", default="utf-8", show_default=True, help="Encoding of the input files.")
jobs_option = click.option(
    "--jobs", "-j", type=click.IntRange(1, 256), default=1, show_default=True, help="Processes to work in."
)
reading_task_option = click.option("--task", metavar="NAME", help="Read and cut into tokens as this task does.")

_OPTIONS = (
    encoding_option,
    click.option("--input-format", type=click.Choice(INPUT_FORMATS), help="By default, told from the file."),
    click.option("--columns", metavar="NAMES", help="Columns in file order (token,pos,label), or roles (label=xpos)."),
    click.option("--label-names", metavar="NAMES", help="What integer labels stand for (O,B-PER,I-PER)."),
    click.option("--span-types", metavar="NAMES", help="Of character spans, keep only these types (DATE,TIME)."),
)


def source_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the reading options. The command gets `as_source`, which makes a Source of a path, `-` or None."""

    @wraps(command)
    def with_sources(*args: Any, input_format: str | None, **given: Any) -> Any:
        reading = {name: given.pop(name) for name in ("encoding", "columns", "label_names", "span_types")}

        def as_source(path: str | PathLike[str] | None) -> Source:
            return Source(None if str(path) == "-" else path, format=input_format, **reading)

        return command(*args, as_source=as_source, **given)

    decorated: Callable[..., Any] = with_sources
    for option in reversed(_OPTIONS):
        decorated = option(decorated)
    return decorated


def read_as_task(task: str | None, source: Source, *, warn_of_spans: bool = True) -> list[Sentence]:
    from crfkit.formats.reading import UNFIT_SPANS, read

    with warnings.catch_warnings():
        if not warn_of_spans:
            warnings.filterwarnings("ignore", f".*{UNFIT_SPANS}")
        if task is None:
            return read(source)
        from crfkit.plugin.registry import find_task

        if sentences := list(find_task(task)().read(source)):
            return sentences
    raise source.error(None, f"the task {task!r} finds no sentences in it; check the path")


def output_format(path: Path | None, choices: Collection[str]) -> str | None:
    """The format that a file's extension stands for, if it is among the choices."""
    found = (SUFFIXES | {".html": "html", ".htm": "html"}).get(Source(path).suffix)
    return found if found in choices else None
