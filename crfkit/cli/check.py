"""`crfkit check`."""

import warnings
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from crfkit.cli.options import AsSource, reading_task_option, source_options
from crfkit.data.sentence import Sentence
from crfkit.formats.source import Source

if TYPE_CHECKING:
    from crfkit.formats.audit import Audit

MAX_ROWS = 40
MAX_EXAMPLES = 5


@click.command()
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@click.option("--json", "as_json", is_flag=True, help="Print everything as JSON, every finding included.")
@click.option("--strict", is_flag=True, help="Exit with status 1 if anything is found.")
@reading_task_option
@source_options
def check(files: tuple[str, ...], as_json: bool, strict: bool, task: str | None, as_source: AsSource) -> None:
    """Count a corpus's labels and find its faults.

    Reports ill-formed spans, spans off token boundaries and repeated sentences. Given the training file and then
    dev and test, it also reports their overlap. With --task, it stops at whatever would stop that task's training.
    """
    from crfkit.cli.display import show_json
    from crfkit.formats.audit import audit

    sources = list(map(as_source, files))
    audits = audit(list(zip((source.name for source in sources), _read(task, sources), strict=True)))
    if as_json:
        show_json({"files": [file.as_json() for file in audits]}, indent=1)
    else:
        _show_counts(audits)
        _show_findings(audits)
    if strict and any(file.findings for file in audits):
        raise click.exceptions.Exit(1)


def _read(task_name: str | None, sources: Sequence[Source]) -> list[list[Sentence]]:
    from crfkit.cli.splits import read_corpus, read_with_shared_flags
    from crfkit.formats.reading import UNFIT_SPANS
    from crfkit.pipeline.fitting import check_data
    from crfkit.plugin.registry import find_task

    task = find_task(task_name)() if task_name else None
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", f".*({UNFIT_SPANS}|repaired ill-formed)")  # the findings list them
        corpora = read_with_shared_flags(sources, lambda _, source: read_corpus(task, source))
        if task:
            check_data(task, corpora[0], [sentence for corpus in corpora[1:] for sentence in corpus])
    return corpora


def _show_counts(audits: Sequence["Audit"]) -> None:
    from crfkit.cli.display import show_table

    def show(title: str, counts: Sequence[Counter[str]]) -> None:
        totals = sum(counts, Counter[str]())
        names = [name for name, _ in totals.most_common(MAX_ROWS)]
        rows = [[name or "(untyped)", *(f"{count[name]:,}" for count in counts)] for name in names]
        if rows:
            part = f"The {len(rows)} commonest of {len(totals):,} (--json has all)" * (len(rows) < len(totals))
            show_table(part, [title, *headings], rows)

    shortened = [Path(file.name).name for file in audits]
    headings = shortened if len(set(shortened)) == len(audits) else [file.name for file in audits]
    sizes = []
    for heading, file in zip(headings, audits, strict=True):
        numbers = (file.sentences, file.tokens, file.longest, file.open_tokens)
        sizes.append([heading, *(f"{number:,}" for number in numbers), file.scheme or "plain"])
    show_table("", ["file", "sentences", "tokens", "longest", "partly known", "scheme"], sizes)
    show("label", [file.labels for file in audits])
    show("span type", [file.spans for file in audits])


def _show_findings(audits: Sequence["Audit"]) -> None:
    from crfkit.cli.display import show_line

    for file in audits:
        folder = file.name.removesuffix(Path(file.name).name)  # said once, in the heading
        for kind, places in file.findings.items():
            total = f" of {file.sentences:,}" * kind.startswith("sentences")
            show_line(f"{file.name}: {kind}: {len(places):,}{total}")
            for origin, detail in places[:MAX_EXAMPLES]:
                detail = " ".join(detail.replace(f"as {folder}", "as ", 1).split())
                show_line(f"  {origin.removeprefix(folder)}: {detail}")
            if len(places) > MAX_EXAMPLES:
                show_line(f"  and {len(places) - MAX_EXAMPLES:,} more (--json lists them)")
    if not any(file.findings for file in audits):
        show_line("No faults found.")
