"""`crfkit convert`."""

import io
import sys
from contextlib import redirect_stdout
from pathlib import Path

import click

from crfkit.cli.options import AsSource, output_format, reading_task_option, source_options
from crfkit.data.record import NO_RECORD
from crfkit.data.schemes import SCHEMES
from crfkit.data.sentence import Sentence
from crfkit.errors import CrfkitError
from crfkit.formats.source import OUTPUT_FORMATS, Source

_FILE_FORMATS = ("conll", "conllu", "jsonl", "csv")
_BINARY_SUFFIXES = (".parquet", ".xlsx", ".xls", ".spacy")


@click.command()
@click.argument("file")
@click.argument("output", type=Path, required=False)
@click.option("--format", "--to", type=click.Choice(OUTPUT_FORMATS), help="By default, what OUTPUT's extension says.")
@click.option("--output", "-o", "output_flag", type=Path, metavar="OUTPUT", help="The same as the second argument.")
@click.option(
    "--scheme", type=click.Choice(list(SCHEMES), case_sensitive=False), help="Spell the spans in this scheme."
)
@click.option("--keep-columns", metavar="NAMES", help="The other columns to write (lemma,xpos); '' for none.")
@reading_task_option
@source_options
def convert(
    file: str,
    output: Path | None,
    format: str | None,
    output_flag: Path | None,
    scheme: str | None,
    keep_columns: str | None,
    task: str | None,
    as_source: AsSource,
) -> None:
    """Rewrite a labelled corpus in another format or span scheme.

    FILE may be - for standard input. Without OUTPUT, writes to standard output. brat needs a new folder.
    """
    from crfkit.cli.splits import read_corpus
    from crfkit.formats.output import check_apart
    from crfkit.formats.writing import write
    from crfkit.plugin.registry import find_task
    from crfkit.report.terminal import printable

    if output and output_flag:
        raise CrfkitError("give the output once: as the second argument, or with --output")
    output = None if str(output or output_flag) == "-" else output or output_flag
    source = as_source(file)
    check_apart(output, [source])
    format = format or output_format(output, _FILE_FORMATS)
    if output and Source(output).suffix in _BINARY_SUFFIXES:
        raise CrfkitError(f"{output}: convert writes only text; give a name that ends in .jsonl, .csv or .conll")
    if output and not format and not scheme:
        raise CrfkitError(f"{output}: the name does not say which format to write; give --format")
    sentences = read_corpus(find_task(task)() if task else None, source)
    format = format or _nearest_format(sentences[0])
    columns = None if keep_columns is None else [name.strip() for name in keep_columns.split(",") if name.strip()]
    if output or not sys.stdout.isatty():
        write(sentences, output, format=format, scheme=scheme, columns=columns)
        return
    with redirect_stdout(io.StringIO()) as written:
        write(sentences, None, format=format, scheme=scheme, columns=columns)
    sys.stdout.write(printable(written.getvalue()))


def _nearest_format(sentence: Sentence) -> str:
    """The one that loses least of what was read."""
    record = sentence.record or NO_RECORD
    if record.format in ("conllu", "jsonl"):
        return record.format
    return "jsonl" if record.fields or sentence.spans is not None else "conll"
