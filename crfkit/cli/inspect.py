"""`crfkit inspect`."""

import json
from typing import Any

import click

from crfkit.cli.flags import task_code_option
from crfkit.errors import unknown

MAX_LABELS = 40


@click.command()
@click.argument("model")
@click.option("--top", type=click.IntRange(1), default=10, metavar="N", help="Rows in each list.  [default: 10]")
@click.option("--label", "labels", multiple=True, metavar="LABEL", help="Show only this label.  [repeatable]")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@task_code_option
def inspect(model: str, top: int, labels: tuple[str, ...], as_json: bool, task: str | None) -> None:
    """Show a model's settings, top features and transitions."""
    from crfkit.cli.display import show_json
    from crfkit.pipeline.tagger import Tagger
    from crfkit.plugin.registry import describe_task

    tagger = Tagger.load(model, task=task)
    transitions = tagger.transitions()
    known = {name for pair in transitions for name in pair}
    if missing := set(labels) - known:
        raise unknown("label", min(missing), known)
    features = {
        label: weighted
        for label, weighted in tagger.top_features(top).items()
        if weighted and (not labels or label in labels)
    }
    ranked = sorted(
        ((*pair, score) for pair, score in transitions.items() if not labels or set(pair) & set(labels)),
        key=lambda row: -row[2],
    )
    summary = {
        "task": tagger.task.name,
        "settings": describe_task(tagger.task)["settings"],
        "labels": tagger.labels,
        "scheme": tagger.scheme,
        "history": tagger.history,
        "features": features,
        "likeliest_transitions": ranked[:top],
        "unlikeliest_transitions": ranked[top:][::-1][:top],
    }
    if as_json:
        show_json(summary)
    else:
        _show(summary)


def _show(summary: dict[str, Any]) -> None:
    from crfkit.cli.display import say, show_table

    spans = f" in {summary['scheme']}" if summary["scheme"] else ""
    title = f"{summary['task']}: {len(summary['labels'])} labels{spans}, {len(summary['history'])} epochs"
    settings = [[name, f"{json.dumps(value, ensure_ascii=False):.80}"] for name, value in summary["settings"].items()]
    show_table(title, ["setting", "value"], settings, right_from=2)
    for label, features in list(summary["features"].items())[:MAX_LABELS]:
        rows = [[name, f"{weight:+.3f}"] for name, weight in features]
        show_table(f"Top features of {label}", ["feature", "weight"], rows)
    if len(summary["features"]) > MAX_LABELS:
        say(f"These are {MAX_LABELS} of {len(summary['features'])} labels; choose others with --label, or use --json.")
    if not summary["features"]:
        say("No feature has a name and a weight here; `crfkit explain` shows what decides a given text.")
    for kind in ("likeliest", "unlikeliest"):
        if rows := [[before, after, f"{score:+.3f}"] for before, after, score in summary[f"{kind}_transitions"]]:
            show_table(f"{kind.capitalize()} transitions", ["from", "to", "weight"], rows, right_from=2)
