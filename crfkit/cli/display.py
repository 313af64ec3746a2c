"""Results for standard output and progress for standard error.

Everything here may quote a corpus or a model, so nothing is read as markup and control characters are escaped.
"""

import json
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

import click
from rich import box, progress
from rich.console import Console
from rich.table import Table

from crfkit.data.scores import Scores
from crfkit.pipeline.training import Progress, is_leader
from crfkit.report.terminal import printable, printable_json

PIPE_WIDTH = 200  # wide enough that a table in a file or a log is not wrapped


def console(*, stderr: bool = False) -> Console:
    screen = Console(stderr=stderr, markup=False, highlight=False, emoji=False, quiet=not is_leader())
    if not screen.is_terminal:
        screen.width = PIPE_WIDTH
    return screen


def say(message: str) -> None:
    console(stderr=True).print(printable(message), soft_wrap=True)


def show_line(text: str) -> None:
    console().print(printable(text), soft_wrap=True)


def show_json(value: object, indent: int | None = None) -> None:
    click.echo(printable_json(json.dumps(value, ensure_ascii=False, indent=indent)))


def show_table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]], *, right_from: int = 1) -> None:
    grid = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for index, name in enumerate(header):
        grid.add_column(printable(name), justify="right" if index >= right_from else "left", overflow="fold")
    for row in rows:
        grid.add_row(*map(printable, row))
    screen = console()
    if title:
        screen.print(printable(title), style="bold", soft_wrap=True)
    screen.print(grid)
    screen.print()


def show_scores(title: str, scores: Scores, max_rows: int | None = None) -> None:
    for table in scores.tables:
        rows = [list(map(_cell, row)) for row in table.rows[:max_rows]]
        part = f" (first {len(rows)} of {len(table.rows)})" if len(rows) < len(table.rows) else ""
        show_table(table.title + part, table.header, rows)
    show_table(title, list(scores), [list(map(_cell, scores.values()))], right_from=0)


def _cell(value: str | int | float) -> str:
    if isinstance(value, float):
        return f"{value:.2%}"
    return f"{value:,}" if isinstance(value, int) else value


@contextmanager
def training_progress() -> Iterator[Callable[[Progress], None]]:
    """A line for each epoch and, in a terminal, a bar under them."""
    screen = console(stderr=True)
    started = time.monotonic()
    columns = ("{task.description}", progress.BarColumn(), progress.TaskProgressColumn(), progress.TimeElapsedColumn())
    with progress.Progress(*columns, console=screen, transient=True, disable=not screen.is_terminal) as bars:
        bar = bars.add_task("preparing", total=None)

        def report(state: Progress) -> None:
            epoch = f"epoch {state.epoch}/{state.epochs}"
            bars.update(bar, description=epoch, completed=state.epoch - 1 + state.share, total=state.epochs)
            if state.loss is not None:
                dev = "" if state.dev is None else f"  dev {state.dev:.2%}"
                screen.print(f"{epoch}  loss {state.loss:,.4f}{dev}  {time.monotonic() - started:.0f} s")

        yield report
