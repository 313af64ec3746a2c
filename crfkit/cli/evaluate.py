"""`crfkit evaluate`."""

import json
from pathlib import Path

import click

from crfkit.cli.options import AsSource, source_options
from crfkit.errors import CrfkitError


@click.command()
@click.argument("model")
@click.argument("files", nargs=-1, metavar="[FILE]...")
@click.option("--dataset", metavar="NAME", help="Score on the test split of this public corpus.")
@click.option("--json", "as_json", is_flag=True, help="Print the figures, from 0 to 1, as one JSON object.")
@click.option("--report", type=Path, metavar="FILE.html", help="Also write a page of scores and mistakes.")
@click.option("--task", metavar="file.py:Class", help="The task's code, if it is not installed.")
@click.option("--device", default="cpu", help="For neural models: cpu, cuda, cuda:1...  [default: cpu]")
@source_options
def evaluate(
    model: str,
    files: tuple[str, ...],
    dataset: str | None,
    as_json: bool,
    report: Path | None,
    task: str | None,
    device: str,
    as_source: AsSource,
) -> None:
    """Score a model on labelled files, or on standard input."""
    from crfkit.cli.display import show_scores
    from crfkit.cli.splits import load_dataset, read_files
    from crfkit.formats.output import check_apart
    from crfkit.pipeline.corpus import read_gold
    from crfkit.pipeline.tagger import Tagger
    from crfkit.report.evaluation import write_report

    if report and report.suffix.lower() not in (".html", ".htm"):
        raise CrfkitError(f"{report}: the report is a web page; give a name that ends in .html")
    tagger = Tagger.load(model, task=task, device=device)
    sources = [as_source(file) for file in files or ([] if dataset else ["-"])]
    check_apart(report, sources)
    sentences = read_files(tagger.task, sources, "test")
    if dataset:
        test = load_dataset(tagger.task, dataset).test
        if not test:
            raise CrfkitError(f"the dataset {dataset} has no test split; give a file, or another dataset")
        sentences += test
    gold = read_gold(tagger.task, sentences, tagger.labels, tagger.scheme, "test")
    title = f"{model} on {', '.join([source.name for source in sources] + ([dataset] if dataset else []))}"
    scores = tagger.evaluate(gold)
    if as_json:
        click.echo(json.dumps(dict(scores)))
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
