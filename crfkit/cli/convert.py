"""`crfkit convert`."""

from pathlib import Path

import click

from crfkit.cli.options import AsSource, output_format, read_as_task, reading_task_option, source_options
from crfkit.data.record import NO_RECORD
from crfkit.data.schemes import SCHEMES
from crfkit.errors import CrfkitError
from crfkit.formats.source import OUTPUT_FORMATS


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
    from crfkit.formats.output import check_apart
    from crfkit.formats.writing import write

    if output and output_flag:
        raise CrfkitError("give the output once: as the second argument, or with --output")
    output = None if str(output or output_flag) == "-" else output or output_flag
    source = as_source(file)
    check_apart(output, [source])
    if output and not format and output_format(output, OUTPUT_FORMATS) is None and not scheme:
        raise CrfkitError(f"{output}: the name does not say which format to write; give --format")
    sentences = read_as_task(task, source)
    read_as = (sentences[0].record or NO_RECORD).format
    same = {"conllu": "conllu", "jsonl": "jsonl", "brat": "jsonl"}.get(read_as, "conll")
    columns = None if keep_columns is None else [name.strip() for name in keep_columns.split(",") if name.strip()]
    write(
        sentences,
        output,
        format=format or output_format(output, OUTPUT_FORMATS) or same,
        scheme=scheme,
        columns=columns,
    )
