"""`crfkit tag`."""

import os
import sys
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from crfkit.cli.flags import device_option, task_code_option
from crfkit.cli.options import AsSource, jobs_option, output_format, source_options
from crfkit.cli.printing import CSV_HEADER, FORMATS
from crfkit.errors import CrfkitError
from crfkit.formats.source import SUFFIXES, Source

if TYPE_CHECKING:
    from crfkit.cli.tag_job import Item

# Whoever names such a file expects its format, which `tag` does not write.
FOREIGN_SUFFIXES = {".bz2", ".docx", ".pdf", ".spacy", ".xls", ".xlsx", ".xml", ".xz", ".zip", ".zst"}


@click.command()
@click.argument("model")
@click.argument("files", nargs=-1, metavar="[FILE]...")
@click.option("--format", type=click.Choice(FORMATS), help="By default text, or what --output's extension says.")
@click.option("--output", "-o", type=Path, metavar="FILE", help="Write here, replacing the file only when done.")
@click.option("--color/--no-color", default=None, help="Colour the text format. By default, in a terminal.")
@click.option("--join-lines", is_flag=True, help="Read hard-wrapped text by paragraphs, rejoining hyphenated words.")
@click.option("--n-best", type=click.IntRange(1, 1000), metavar="N", help="Give the N likeliest labellings.")
@click.option("--marginals", is_flag=True, help="Give each token's label probabilities (jsonl, conll).")
@click.option("--least-sure", type=click.IntRange(1), metavar="N", help="Give only the N least sure records.")
@click.option("--force", multiple=True, metavar="TEXT=LABEL", help="Give these words this span type or label.")
@click.option("--force-file", multiple=True, metavar="FILE", help="The same for many names, one a line.")
@click.option("--keep-labels", is_flag=True, help="Keep the file's labels or spans, and fill in those marked ?.")
@click.option("--add-words", multiple=True, metavar="FILE", help="Add a dictionary's entries to the model's lexicon.")
@task_code_option
@device_option
@jobs_option
@click.option("--scheduler", metavar="ADDRESS", help="Work on the Dask cluster at this address.")
@source_options
def tag(
    model: str,
    files: tuple[str, ...],
    format: str | None,
    output: Path | None,
    color: bool | None,
    join_lines: bool,
    n_best: int | None,
    marginals: bool,
    least_sure: int | None,
    force: tuple[str, ...],
    force_file: tuple[str, ...],
    keep_labels: bool,
    add_words: tuple[str, ...],
    task: str | None,
    device: str,
    jobs: int,
    scheduler: str | None,
    as_source: AsSource,
) -> None:
    """Label raw text or a corpus file.

    Raw text is one record a line, and a corpus keeps its tokens. Without FILE, reads standard input and answers
    each line as it comes.
    """
    from crfkit.cli import tag_model
    from crfkit.cli.least_sure import pick_least_sure
    from crfkit.cli.tag_job import Job
    from crfkit.formats.reading import read_for_tagging

    output = None if str(output) == "-" else output
    format = format or _format_of(output)
    if marginals and format not in ("jsonl", "conll"):
        raise CrfkitError("--marginals needs --format jsonl or --format conll")
    if n_best and format == "csv":
        raise CrfkitError("a CSV file has no place for --n-best; choose another --format")
    if color and format != "text":
        raise CrfkitError(f"--color is for the text format, not {format}; leave it out")
    if scheduler and jobs > 1:
        raise CrfkitError("give --jobs or --scheduler, not both; a cluster's workers set how many processes work")
    if color is None:
        color = format == "text" and output is None and sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    sources = [as_source(file) for file in files or ["-"]]
    dictionaries = list(map(as_source, add_words))
    name_files = list(map(as_source, force_file))
    _check_files([*sources, *dictionaries, *name_files], output, model, task)

    if scheduler:
        opened = tag_model.for_cluster(model, task, device)
    elif jobs > 1:
        opened = tag_model.for_local_workers(model, task, device, sources)
    else:
        opened = tag_model.for_this_process(model, task, device)
    job = Job(
        load_tagger=opened.load,
        words=[line for _, line in _filled_lines(dictionaries)],
        forcing_rules=force,
        forcing_lines=_filled_lines(name_files),
        join_lines=join_lines,
        n_best=n_best,
        marginals=marginals,
        format=format,
        coloured=color,
        has_label_field=bool(sources[0].columns),
    )
    read = partial(
        read_for_tagging, keep_labels=keep_labels, join_lines=join_lines, columns=opened.columns, labels=opened.labels
    )
    items = chain.from_iterable(map(read, sources))
    if not files and sys.stdin.isatty():
        click.echo(f"Type a {'paragraph' if join_lines else 'line'} of text to have it tagged. Ctrl-D ends.", err=True)

    start = partial(job.start_ranking, least_sure) if least_sure else job.start_printing
    live = any(source.is_stream for source in sources) and not least_sure
    with closing(_stream(start, items, jobs, scheduler, live)) as results:
        texts = pick_least_sure(results, least_sure) if least_sure else results
        _write(texts, output, format, color, title=", ".join(source.name for source in sources))


def _format_of(output: Path | None) -> str:
    if found := output_format(output, FORMATS):
        return found
    if (suffix := Source(output).suffix) in {*SUFFIXES, *FOREIGN_SUFFIXES}:
        raise CrfkitError(f"{output}: tag does not write {suffix} files; choose another name, or give --format")
    return "text"


def _check_files(inputs: Sequence[Source], output: Path | None, model: str, task: str | None) -> None:
    from crfkit.formats.output import check_apart

    for source in inputs:
        if source.path and not source.path.exists():
            raise source.error(None, "no such file; check the path (a text to tag goes on standard input)")
    if sum(source.path is None for source in inputs) > 1:
        raise CrfkitError("standard input can be read only once; put the other input in a file")
    model_files = [Path(model, "model.json"), *Path(model).glob("*.safetensors"), Path((task or "").rpartition(":")[0])]
    check_apart(output, [*inputs, *(Source(path) for path in model_files if path.is_file())])


def _filled_lines(sources: Sequence[Source]) -> list[tuple[str, str]]:
    """Every line that is not blank, after its origin."""
    return [(source.origin(number), line) for source in sources for number, line in source.lines() if line.strip()]


def _stream(
    start: Any, items: Iterator["Item"], jobs: int, scheduler: str | None, live: bool
) -> Generator[Any, None, None]:
    from crfkit import parallel
    from crfkit.cli.tag_job import item_size

    if scheduler:
        from crfkit.parallel import cluster

        return cluster.stream(scheduler, start, items, live=live, size=item_size)
    return parallel.stream(start, items, jobs=jobs, live=live, size=item_size)


def _write(texts: Iterable[str], output: Path | None, format: str, coloured: bool, title: str) -> None:
    from crfkit.formats.output import open_output
    from crfkit.report.style import PAGE_END, page_start
    from crfkit.report.terminal import printable

    # The header waits for the first result, so that a run which fails at once prints nothing.
    header = {"html": page_start(title), "csv": CSV_HEADER}.get(format, "")
    footer = PAGE_END if format == "html" else ""
    with open_output(output) as file:
        must_escape = file.isatty() and not coloured  # coloured text was escaped before it was coloured
        for text in chain(texts, [footer]):
            file.write(printable(header + text) if must_escape else header + text)
            file.flush()
            header = ""
