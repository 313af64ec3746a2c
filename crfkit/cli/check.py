"""`crfkit check`."""

import json
from collections import Counter
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import click

from crfkit.cli.options import AsSource, read_as_task, reading_task_option, source_options

if TYPE_CHECKING:
    from crfkit.formats.audit import Audit

MOST_ROWS, MOST_EXAMPLES = 40, 5


@click.command()
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@click.option("--json", "as_json", is_flag=True, help="Print everything as JSON, every finding included.")
@click.option("--strict", is_flag=True, help="Exit with status 1 if anything is found.")
@reading_task_option
@source_options
def check(files: tuple[str, ...], as_json: bool, strict: bool, task: str | None, as_source: AsSource) -> None:
    """Count a corpus's labels and find its faults.

    Reports ill-formed spans, spans off token boundaries and repeated sentences. Given the training file and then
    dev and test, it also reports their overlap.
    """
    from crfkit.formats.audit import audit

    sources = list(map(as_source, files))
    audits = audit([(source.name, read_as_task(task, source, warn_of_spans=False)) for source in sources])
    if as_json:
        click.echo(json.dumps({"files": [own.as_json() for own in audits]}, ensure_ascii=False, indent=1))
    else:
        _show_counts(audits)
        _show_findings(audits)
    if strict and any(own.findings for own in audits):
        raise click.exceptions.Exit(1)


def _show_counts(audits: Sequence["Audit"]) -> None:
    from crfkit.cli.display import show_table
    from crfkit.report.terminal import printable

    def show(title: str, counts: Callable[["Audit"], Counter[str]]) -> None:
        totals = sum(map(counts, audits), Counter[str]())
        names = [name for name, _ in totals.most_common(MOST_ROWS)]
        rows = [[printable(name) or "(untyped)", *(f"{counts(own)[name]:,}" for own in audits)] for name in names]
        if rows:
            part = f"The {len(rows)} commonest of {len(totals):,} (--json has all)" * (len(rows) < len(totals))
            show_table(part, [title, *headings], rows)

    shortened = [own.name.rpartition("/")[2] for own in audits]
    headings = shortened if len(set(shortened)) == len(audits) else [own.name for own in audits]
    sizes = [
        [heading, *(f"{n:,}" for n in (own.sentences, own.tokens, own.longest, own.open_tokens)), own.scheme or "plain"]
        for heading, own in zip(headings, audits, strict=True)
    ]
    show_table("", ["file", "sentences", "tokens", "longest", "partly known", "scheme"], sizes)
    show("label", lambda own: own.labels)
    show("span type", lambda own: own.spans)


def _show_findings(audits: Sequence["Audit"]) -> None:
    from crfkit.report.terminal import printable

    for own in audits:
        folder = "".join(own.name.rpartition("/")[:2])  # said once, in the heading
        for kind, places in own.findings.items():
            share = f" of {own.sentences:,}" * kind.startswith("sentences")
            click.echo(printable(f"{own.name}: {kind}: {len(places):,}{share}"))
            for origin, detail in places[:MOST_EXAMPLES]:
                click.echo(printable(f"  {origin}: {' '.join(detail.split())}".replace(folder, "")))
            if len(places) > MOST_EXAMPLES:
                click.echo(f"  and {len(places) - MOST_EXAMPLES:,} more (--json lists them)")
    if not any(own.findings for own in audits):
        click.echo("No faults found.")
