"""`crfkit normalize`."""

import gc
import json
import re
import sys
import warnings
from collections.abc import Callable
from dataclasses import fields
from functools import partial
from typing import TYPE_CHECKING, Any

import click

import crfkit
from crfkit.cli.options import encoding_option, jobs_option
from crfkit_ru.numerals.expansion.kinds import KINDS, parse_kinds

if TYPE_CHECKING:
    from crfkit_ru.numerals.normalizer import Normalized, Reading

_CONTROL = re.compile(rb"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]|\r(?!\n)|\xc2[\x80-\x9f]")  # which a terminal would obey
_to_json = partial(json.dumps, ensure_ascii=False)


@click.command()
@click.argument("file", required=False)
@click.option("--model", default="ru_numerals", metavar="MODEL", help="A model folder; by default, the ready model.")
@click.option(
    "--format",
    "output_format",
    type=click.Choice(["text", "jsonl", "trace"]),
    default="text",
    show_default=True,
    help="jsonl adds each expression's offsets, form, confidence and runner-up; trace names the rules behind it.",
)
@click.option(
    "--expand", metavar="KINDS", multiple=True, help=f"Also write out all, or some of: {', '.join(KINDS)}. Use commas."
)
@click.option("--dictionary", metavar="FILE", help="Your own readings, which override all others: 1С = один эс")
@click.option("--units", metavar="FILE", help="Your own units, one a line, such as: ящ. = ящик")
@click.option("--join-lines", is_flag=True, help="Read each hard-wrapped paragraph as one line, and keep its breaks.")
@encoding_option
@jobs_option
def normalize(file: str | None, output_format: str, encoding: str, jobs: int, **options: Any) -> None:
    """Write out Russian text for speech: its numbers and, with --expand, all else that a voice cannot say.

    Reads FILE or standard input, and writes one line for each line, in UTF-8.
    """
    from crfkit.parallel import stream

    options["expand"] = sorted(parse_kinds(options["expand"]))
    source = crfkit.Source(None if file == "-" else file, encoding=encoding)
    texts = (line for _, line in source.lines(keep_ends=True))
    if options["join_lines"]:
        texts = ("".join(lines) for lines in crfkit.paragraphs(texts))
    if source.suffix in (".csv", ".json", ".jsonl"):
        message = f"{source.name} is read as plain text, so its ids and other fields are written out too"
        warnings.warn(message, crfkit.CrfkitWarning, stacklevel=1)
    is_terminal = sys.stdout.isatty()
    for block in stream(partial(_start, output_format, options), texts, jobs=jobs, live=source.is_stream):
        sys.stdout.buffer.write(_CONTROL.sub(_escaped, block) if is_terminal else block)
        sys.stdout.buffer.flush()


def _escaped(control: re.Match[bytes]) -> bytes:
    return rb"\u%04x" % ord(control[0].decode())  # which JSON reads as the same character


def _start(output_format: str, options: dict[str, Any]) -> Callable[[list[str]], bytes]:
    gc.disable()  # all that is loaded stays, so the collector need never go through it
    try:
        from crfkit_ru.numerals.normalizer import Normalizer

        normalizer = Normalizer(**options)
        gc.freeze()
    finally:
        gc.enable()

    def write(texts: list[str]) -> bytes:
        if output_format == "text":
            return "".join(normalizer.normalize_many(texts)).encode()
        if output_format == "trace":
            return "".join(map(normalizer.trace, texts)).encode()
        return b"".join(map(_record, normalizer.read_many(text.rstrip("\r\n") for text in texts)))

    return write


def _record(result: "Normalized") -> bytes:
    """Each span is encoded by itself, since a long line has very many."""
    opening = _to_json({"text": result.text, "spoken": result.spoken}).removesuffix("}")
    return b'%s, "spans": [%s]}\n' % (opening.encode(), b", ".join(map(_span, result.spans)))


def _span(reading: "Reading") -> bytes:
    values = {field.name: getattr(reading, field.name) for field in fields(reading)}
    return _to_json(
        {name: round(value, 4) if isinstance(value, float) else value for name, value in values.items()}
    ).encode()
