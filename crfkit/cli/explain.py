"""`crfkit explain`."""

import json
from dataclasses import asdict
from typing import TYPE_CHECKING

import click

from crfkit.errors import CrfkitError

if TYPE_CHECKING:
    from crfkit.pipeline.explanation import Explanation


@click.command(short_help="Show why each token got its label.")
@click.argument("model")
@click.argument("text")
@click.option("--token", "positions", type=int, multiple=True, metavar="N", help="Only this token, counted from 0.")
@click.option("--top", type=click.IntRange(1), default=5, metavar="N", help="Reasons for each token.  [default: 5]")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object a token, with all its reasons.")
@click.option("--task", metavar="file.py:Class", help="The task's code, if it is not installed.")
def explain(model: str, text: str, positions: tuple[int, ...], top: int, as_json: bool, task: str | None) -> None:
    """Show why each token of TEXT got its label and not the runner-up.

    The reasons add up to the log of the odds between the best labellings with the one and with the other.
    """
    from crfkit.pipeline.tagger import Tagger

    explanations = Tagger.load(model, task=task).explain(text, positions or None)
    if not explanations:
        raise CrfkitError("the text has no token that this model labels; give another")
    for explanation in explanations:
        if as_json:
            click.echo(json.dumps(asdict(explanation), ensure_ascii=False))
        else:
            _show(explanation, top)


def _show(why: "Explanation", top: int) -> None:
    from crfkit.cli.display import show_table

    title = f"{why.position} {why.token}: {why.label} ({why.probability:.1%})"
    if why.runner_up is None:
        click.echo(f"{title}, the only possible label\n")
        return
    rows = list(why.reasons[:top])
    if rest := why.reasons[top:]:
        rows.append((f"({len(rest)} more)", sum(weight for _, weight in rest)))
    show_table(
        f"{title}, not {why.runner_up} ({why.runner_up_probability:.1%}), by {why.margin:+.2f}",
        ["reason", f"for {why.label}"],
        ([name, f"{weight:+.2f}"] for name, weight in rows),
    )
