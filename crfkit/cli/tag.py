"""`crfkit tag`."""

import os
import sys
from contextlib import closing
from pathlib import Path

import click

from crfkit.cli.options import AsSource, jobs_option, output_format, source_options
from crfkit.errors import CrfkitError

FORMATS = ("text", "jsonl", "conll", "conllu", "html")


@click.command()
@click.argument("model")
@click.argument("files", nargs=-1, metavar="[FILE]...")
@click.option("--format", type=click.Choice(FORMATS), help="By default text, or what --output's extension says.")
@click.option("--output", "-o", type=Path, metavar="FILE", help="Write here, replacing the file only when done.")
@click.option("--color/--no-color", default=None, help="Colour the text format. By default, in a terminal.")
@click.option("--n-best", type=click.IntRange(1, 1000), metavar="N", help="Give the N likeliest labellings.")
@click.option("--marginals", is_flag=True, help="Give each token's label probabilities (jsonl, conll).")
@click.option("--force", multiple=True, metavar="TEXT=LABEL", help="Always give these words this label or span type.")
@click.option("--keep-labels", is_flag=True, help="Keep the file's labels or spans, and fill in those marked ?.")
@click.option("--add-words", multiple=True, metavar="FILE", help="Add a word a line to the model's lexicon.")
@click.option("--task", metavar="file.py:Class", help="The task's code, if it is not installed.")
@click.option("--device", default="cpu", show_default=True, help="Where a neural model runs, such as cuda.")
@jobs_option
@click.option("--scheduler", metavar="ADDRESS", help="Work on the Dask cluster at this address.")
@source_options
def tag(
    model: str,
    files: tuple[str, ...],
    format: str | None,
    output: Path | None,
    color: bool | None,
    n_best: int | None,
    marginals: bool,
    force: tuple[str, ...],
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
    from crfkit.cli.tag_job import Job, item_size
    from crfkit.formats.output import check_apart, open_output
    from crfkit.formats.reading import read_for_tagging
    from crfkit.parallel import processes as parallel
    from crfkit.report.style import PAGE_END, page_start

    sources, lexicons = [as_source(file) for file in files or ["-"]], list(map(as_source, add_words))
    format = format or output_format(output, FORMATS) or "text"
    if marginals and format not in ("jsonl", "conll"):
        raise CrfkitError("--marginals needs --format jsonl or --format conll")
    if scheduler and jobs > 1:
        raise CrfkitError("give --jobs or --scheduler, not both; a cluster's workers set how many processes work")
    if missing := [source for source in sources if source.path and not source.path.exists()]:
        raise missing[0].error(None, "no such file; check the path")
    model_files = [Path(model, "model.json"), *Path(model).glob("*.safetensors"), Path((task or "").rpartition(":")[0])]
    check_apart(output, [*sources, *lexicons, *(as_source(path) for path in model_files if path.is_file())])
    if color is None:
        color = output is None and sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    words = [line.split()[0] for lexicon in lexicons for _, line in lexicon.lines() if line.strip()]
    job = Job(model, task, device, words, force, format, color, n_best, marginals, bool(sources[0].columns))

    items = (item for source in sources for item in read_for_tagging(source, keep_labels=keep_labels))
    live = any(source.is_stream for source in sources)
    if not files and sys.stdin.isatty():
        click.echo("Type a line of text to have it tagged. Ctrl-D ends.", err=True)
    if scheduler:
        from crfkit.parallel import cluster

        results = cluster.stream(scheduler, job.packed(), items, live=live, size=item_size)
    else:
        results = parallel.stream(job, items, jobs=jobs, live=live, size=item_size)
    start = page_start(", ".join(source.name for source in sources)) if format == "html" else ""
    with open_output(output) as file, closing(results):
        for text in results:
            file.write(start + text)
            file.flush()
            start = ""
        file.write(start + PAGE_END * (format == "html"))
