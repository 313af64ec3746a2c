"""Flags that the commands which open a model have in common, and checks that no flag is given in vain."""

from collections.abc import Collection

import click

from crfkit.cli.options import AsSource
from crfkit.errors import CrfkitError
from crfkit.formats.source import Source

task_code_option = click.option("--task", metavar="file.py:Class", help="The task's code, if it is not installed.")
device_option = click.option(
    "--device", default="cpu", metavar="NAME", help="Where a neural model runs: cpu, cuda, cuda:1...  [default: cpu]"
)


def reading_flags(as_source: AsSource) -> list[str]:
    """The flags by which the user said how to read files."""
    defaults = vars(Source(None))
    names = [name for name, value in vars(as_source(None)).items() if value != defaults[name]]
    return ["--input-format" if name == "format" else f"--{name.replace('_', '-')}" for name in names]


def refuse_reading_flags(as_source: AsSource, but: Collection[str] = ()) -> None:
    """For a run that reads none of the user's files."""
    if flags := [flag for flag in reading_flags(as_source) if flag not in but]:
        raise CrfkitError(f"{flags[0]} says how to read your files, but none is given; leave it out, or give a file")
