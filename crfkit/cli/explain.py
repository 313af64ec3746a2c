"""`crfkit explain`."""

from dataclasses import asdict, replace
from typing import TYPE_CHECKING

import click

from crfkit.cli.flags import task_code_option
from crfkit.errors import CrfkitError

if TYPE_CHECKING:
    from crfkit.pipeline.explanation import Explanation

DEFAULT_REASONS = 5


@click.command(short_help="Show why each token got its label.")
@click.argument("model")
@click.argument("text")
@click.option("--token", "positions", type=int, multiple=True, metavar="N", help="Only this token, counted from 0.")
@click.option("--top", type=click.IntRange(1), metavar="N", help="Reasons for each token.  [default: 5; all in JSON]")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object a token.")
@task_code_option
def explain(
    model: str, text: str, positions: tuple[int, ...], top: int | None, as_json: bool, task: str | None
) -> None:
    """Show why each token of TEXT got its label and not the runner-up.

    The reasons add up to the log of the odds between the best labellings with the one and with the other.
    """
    from crfkit.cli.display import show_json
    from crfkit.pipeline.tagger import Tagger

    explanations = Tagger.load(model, task=task).explain(text, positions or None)
    if not explanations:
        raise CrfkitError("the text has no token that this model labels; give another")
    for explanation in explanations:
        if as_json:
            show_json(asdict(_shortened(explanation, top) if top else explanation))
        else:
            _show(_shortened(explanation, top or DEFAULT_REASONS))


def _shortened(explanation: "Explanation", top: int) -> "Explanation":
    """The weaker reasons become one, so that all still add up to the margin."""
    if not (rest := explanation.reasons[top:]):
        return explanation
    summed = f"({len(rest)} more)", sum(weight for _, weight in rest)
    return replace(explanation, reasons=[*explanation.reasons[:top], summed])


def _show(explanation: "Explanation") -> None:
    from crfkit.cli.display import show_line, show_table

    choice = f"{explanation.position} {explanation.token}: {explanation.label} ({explanation.probability:.1%})"
    if explanation.runner_up is None:
        show_line(f"{choice}, the only possible label\n")
        return
    runner_up = f"{explanation.runner_up} ({explanation.runner_up_probability:.1%})"
    show_table(
        f"{choice}, not {runner_up}, by {explanation.margin:+.2f}",
        ["reason", f"for {explanation.label}"],
        ([name, f"{weight:+.2f}"] for name, weight in explanation.reasons),
    )
