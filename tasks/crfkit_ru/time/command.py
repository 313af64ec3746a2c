"""`crfkit times`."""

import gc
import json
import sys
from collections.abc import Callable
from datetime import datetime
from functools import partial
from typing import Any

import click

from crfkit import Source, paragraphs
from crfkit.cli.options import encoding_option, jobs_option

_STRUCTURED = (".jsonl", ".json", ".csv", ".tsv", ".conllu", ".parquet", ".html")


def _read_now(context: click.Context, option: click.Parameter, text: str | None) -> datetime | None:
    try:
        return None if text is None else datetime.fromisoformat(text)
    except ValueError:
        raise click.BadParameter(f"{text!r} is not an ISO 8601 date or time, such as 2025-03-12T10:00") from None


@click.command()
@click.argument("file", required=False)
@click.option("--now", metavar="TIME", callback=_read_now, help="When the text was written; by default, the present.")
@click.option(
    "--prefer",
    type=click.Choice(["future", "past"]),
    default="future",
    show_default=True,
    help="On which side of now to place a day or a time that could lie on either.",
)
@click.option("--join-lines", is_flag=True, help="Read hard-wrapped paragraphs, and write one line for each.")
@click.option("--model", default="ru_time_typed", metavar="MODEL", help="A model folder; by default, the ready model.")
@encoding_option
@jobs_option
def times(
    file: str | None, now: datetime | None, prefer: str, join_lines: bool, model: str, encoding: str, jobs: int
) -> None:
    """Find the dates, times and durations of Russian text, and give their values.

    Reads FILE or standard input, and writes one JSON object for each line, in UTF-8.
    """
    from crfkit.parallel import stream

    source = Source(None if file == "-" else file, encoding=encoding)
    if source.suffix in _STRUCTURED:
        raise source.error(None, "times reads plain text; put each text on a line of a .txt file, or pipe it in")
    lines = (line for _, line in source.lines(keep_ends=True))
    texts = map("".join, paragraphs(lines)) if join_lines else lines
    # A pipe may stay open for days, so its present moves on. A file has one, whatever the number of jobs.
    present = now or (None if source.is_stream else datetime.now())
    start = partial(_start, model, {"now": present, "prefer": prefer, "join_lines": join_lines})
    for block in stream(start, texts, jobs=jobs, live=source.is_stream):
        sys.stdout.buffer.write(block)
        sys.stdout.buffer.flush()


def _start(model: str, options: dict[str, Any]) -> Callable[[list[str]], bytes]:
    from crfkit_ru.time.finder import TimeFinder, TimeSpan

    finder = TimeFinder(model)
    gc.freeze()  # all that is loaded stays, so the collector need never go through it

    def as_object(span: TimeSpan) -> dict[str, Any]:
        fields = {name: getattr(span, name) for name in ("start", "end", "text", "type", "value")}
        return fields | {"confidence": round(span.confidence, 4)}

    def as_records(lines: list[str]) -> bytes:
        texts = [line.rstrip("\r\n") for line in lines]
        found = zip(texts, finder.find_many(texts, **options), strict=True)
        records = ({"text": text, "spans": list(map(as_object, spans))} for text, spans in found)
        return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records).encode()

    return as_records
