"""Options that every command which reads files shares."""

from collections.abc import Callable, Collection
from functools import wraps
from os import PathLike
from pathlib import Path
from typing import Any

import click

from crfkit.formats.source import INPUT_FORMATS, OFFSETS, SUFFIXES, Source

__all__ = ["encoding_option", "jobs_option"]

AsSource = Callable[[str | PathLike[str] | None], Source]

encoding_option = click.option("--encoding", default="utf-8", show_default=True, help="Encoding of the input files.")
"""Gives a click command `--encoding`."""
jobs_option = click.option(
    "--jobs", "-j", type=click.IntRange(1, 256), default=1, show_default=True, help="Processes to work in."
)
"""Gives a click command `--jobs`."""
reading_task_option = click.option("--task", metavar="NAME", help="Read and cut into tokens as this task does.")


def _list_option(flag: str, help: str) -> Callable[..., Any]:
    """Giving it twice is the same as giving both values with a comma."""
    return click.option(
        flag, metavar="NAMES", multiple=True, callback=lambda _, __, values: ",".join(values) or None, help=help
    )


_OPTIONS = (
    encoding_option,
    click.option(
        "--input-format",
        type=click.Choice(INPUT_FORMATS),
        metavar="NAME",
        help=f"By default, told from the file: {', '.join(INPUT_FORMATS)}.",
    ),
    _list_option("--columns", "Columns in file order (token,pos,label), or roles (label=xpos)."),
    _list_option("--label-names", "What integer labels stand for (O,B-PER,I-PER, or 4=PER)."),
    _list_option("--span-types", "Keep only the spans of these types (DATE,TIME)."),
    click.option(
        "--offsets",
        type=click.Choice(OFFSETS, case_sensitive=False),
        metavar="KIND",
        help=f"What spans count, if the file cannot show: {', '.join(OFFSETS)}.",
    ),
    click.option("--annotator", metavar="NAME", help="Whose work to read from an export: an id, an email or latest."),
)
_SOURCE_ARGUMENTS = ("encoding", "columns", "label_names", "span_types", "offsets", "annotator")


def source_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the reading options. The command gets `as_source`, which makes a Source of a path, `-` or None."""

    @wraps(command)
    def with_sources(*args: Any, input_format: str | None, **given: Any) -> Any:
        reading = {name: given.pop(name) for name in _SOURCE_ARGUMENTS}

        def as_source(path: str | PathLike[str] | None) -> Source:
            return Source(None if str(path) == "-" else path, format=input_format, **reading)

        return command(*args, as_source=as_source, **given)

    decorated: Callable[..., Any] = with_sources
    for option in reversed(_OPTIONS):
        decorated = option(decorated)
    return decorated


def output_format(path: Path | None, choices: Collection[str]) -> str | None:
    """The format that a file's extension stands for, if it is among the choices."""
    found = (SUFFIXES | {".html": "html", ".htm": "html"}).get(Source(path).suffix)
    return found if found in choices else None
