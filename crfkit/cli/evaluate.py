"""`crfkit evaluate`."""

import sys
from pathlib import Path

import click

from crfkit.cli.flags import device_option, refuse_reading_flags, task_code_option
from crfkit.cli.options import AsSource, source_options
from crfkit.errors import CrfkitError


@click.command()
@click.argument("model")
@click.argument("files", nargs=-1, metavar="[FILE]...")
@click.option("--dataset", "datasets", multiple=True, metavar="NAME", help="Score on this public corpus's test split.")
@click.option("--json", "as_json", is_flag=True, help="Print the figures, from 0 to 1, as one JSON object.")
@click.option("--report", type=Path, metavar="FILE.html", help="Also write a page of scores and mistakes.")
@task_code_option
@device_option
@source_options
def evaluate(
    model: str,
    files: tuple[str, ...],
    datasets: tuple[str, ...],
    as_json: bool,
    report: Path | None,
    task: str | None,
    device: str,
    as_source: AsSource,
) -> None:
    """Score a model on labelled files, or on standard input. Several files are scored as one."""
    from crfkit.cli.display import show_json, show_scores
    from crfkit.cli.splits import load_dataset, read_files
    from crfkit.formats.output import check_apart
    from crfkit.pipeline.corpus import read_gold
    from crfkit.pipeline.tagger import Tagger
    from crfkit.report.evaluation import write_report

    if report and report.suffix.lower() not in (".html", ".htm"):
        raise CrfkitError(f"{report}: the report is a web page; give a name that ends in .html")
    if datasets and not files:
        refuse_reading_flags(as_source)
    if not (datasets or files) and sys.stdin.isatty():
        raise CrfkitError("there is nothing to score on; give a labelled FILE, or --dataset NAME")
    tagger = Tagger.load(model, task=task, device=device)
    sources = [as_source(file) for file in files or ([] if datasets else ["-"])]
    check_apart(report, sources)
    sentences = read_files(tagger.task, sources, "test")
    for dataset in dict.fromkeys(datasets):
        test = load_dataset(tagger.task, dataset).test
        if not test:
            raise CrfkitError(f"the dataset {dataset} has no test split; give a file, or another dataset")
        sentences += test
    gold = read_gold(tagger.task, sentences, tagger.labels, tagger.scheme, "test")
    title = f"{model} on {', '.join([source.name for source in sources] + list(datasets))}"
    scores = tagger.evaluate(gold)
    if as_json:
        show_json(dict(scores))
    else:
        show_scores(title, scores)
    if report:
        predicted = list(tagger.tag_many(gold))
        write_report(
            report,
            title=title,
            scores=scores,
            gold=gold,
            predicted=predicted,
            scheme=tagger.scheme,
            history=tagger.history,
        )
