"""Options that every command which reads files shares."""

from collections.abc import Callable
from functools import wraps
from os import PathLike
from typing import Any

import click

from crfkit.formats.source import INPUT_FORMATS, Source

AsSource = Callable[[str | PathLike[str] | None], Source]

encoding_option = click.option("--encoding", default="utf-8", show_default=True, help="Encoding of the input files.")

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
