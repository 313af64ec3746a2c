"""`crfkit normalize`."""

import gc
import json
import sys
from collections.abc import Callable
from dataclasses import asdict
from functools import partial

import click

from crfkit import Source
from crfkit.cli.options import encoding_option, jobs_option


@click.command()
@click.argument("file", required=False)
@click.option("--model", default="ru_numerals", metavar="MODEL", help="A model folder; by default, the ready model.")
@click.option(
    "--format",
    "output_format",
    type=click.Choice(["text", "jsonl"]),
    default="text",
    show_default=True,
    help="jsonl adds each expression's offsets, form, confidence and runner-up.",
)
@click.option("--units", metavar="FILE", help="Your own abbreviations, one a line, such as: бут. = бутылка")
@encoding_option
@jobs_option
def normalize(file: str | None, model: str, output_format: str, units: str | None, encoding: str, jobs: int) -> None:
    """Write out the numbers of Russian text in words.

    Reads FILE or standard input, and writes one line for each line, in UTF-8.
    """
    from crfkit.parallel import stream

    source = Source(None if file == "-" else file, encoding=encoding)
    start = partial(_start, model, units, output_format)
    lines = (line for _, line in source.lines(keep_ends=True))
    for block in stream(start, lines, jobs=jobs, live=source.is_stream):
        sys.stdout.buffer.write(block)
        sys.stdout.buffer.flush()


def _start(model: str, units: str | None, output_format: str) -> Callable[[list[str]], bytes]:
    gc.disable()  # all that is loaded stays, so the collector need never go through it
    try:
        from crfkit_ru.numerals.normalizer import Normalizer

        normalizer = Normalizer(model, units=units)
        gc.freeze()
    finally:
        gc.enable()

    def as_text(lines: list[str]) -> bytes:
        return "".join(normalizer.normalize_many(lines)).encode()

    def as_records(lines: list[str]) -> bytes:
        records = map(asdict, normalizer.read_many(line.rstrip("\r\n") for line in lines))
        return "".join(json.dumps(_rounded(record), ensure_ascii=False) + "\n" for record in records).encode()

    return as_text if output_format == "text" else as_records


def _rounded(record: dict) -> dict:
    for span in record["spans"]:
        span.update({key: round(value, 4) for key, value in span.items() if isinstance(value, float)})
    return record
