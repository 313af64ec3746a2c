"""`crfkit train`."""

import time
import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from crfkit.cli.options import AsSource, source_options
from crfkit.cli.task_flags import TaskCommand
from crfkit.errors import CrfkitError, CrfkitWarning, unknown

if TYPE_CHECKING:
    from crfkit.data.sentence import Sentence
    from crfkit.pipeline.tagger import Tagger
    from crfkit.plugin.task import Task

MOST_TABLE_ROWS = 20
SHARE = click.FloatRange(0, 1, min_open=True, max_open=True)


@click.command(cls=TaskCommand, short_help="Train a model.")
@click.option("--task", required=True, expose_value=False, metavar="NAME|file.py:Class", help="See `crfkit tasks`.")
@click.option("--train", "train_files", multiple=True, metavar="FILE", help="Training data.  [repeatable]")
@click.option("--dev", "dev_files", multiple=True, metavar="FILE", help="Data on which the best epoch is chosen.")
@click.option("--test", "test_files", multiple=True, metavar="FILE", help="Data to score once, at the end.")
@click.option("--dataset", "datasets", multiple=True, metavar="NAME", help="A public corpus.  [repeatable]")
@click.option("--hold-out", type=SHARE, metavar="SHARE", help="Cut this share of the training data off as dev.")
@click.option("--cv", type=click.IntRange(2), metavar="K", help="Cross-validate; save a model only with --output.")
@click.option("--output", type=Path, metavar="DIR", help="The model's folder.  [default: models/<task>]")
@click.option("--config", expose_value=False, metavar="FILE.toml", help="Any of these flags as keys; flags win.")
@click.option("--preset", metavar="NAME", help="A named group of the task's settings.")
@click.option("--start-from", metavar="MODEL", help="Go on from this model's weights and settings.")
@click.option("--resume", is_flag=True, help="Go on from the last finished epoch of an interrupted run.")
@click.option("--seed", type=click.IntRange(0, 2**32 - 1), default=0, metavar="N", help="[default: 0]")
@click.option("--threads", type=click.IntRange(1), metavar="N", help="[default: all cores]")
@click.option("--device", default="cpu", help="For neural tasks: cpu, cuda, cuda:1...  [default: cpu]")
@source_options
def train(
    task_class: "type[Task]",
    settings: dict[str, Any],
    train_files: tuple[str, ...],
    dev_files: tuple[str, ...],
    test_files: tuple[str, ...],
    datasets: tuple[str, ...],
    hold_out: float | None,
    cv: int | None,
    output: Path | None,
    preset: str | None,
    start_from: str | None,
    resume: bool,
    as_source: AsSource,
    **run: Any,
) -> None:
    """Train a model on your files, on a public corpus or, with no data flag, on the task's starter corpus.

    `crfkit train --task NAME --help` also lists that task's own settings.
    """
    from crfkit.cli.display import say, show_scores, training_progress
    from crfkit.cli.splits import load_dataset, load_starter, read_files
    from crfkit.pipeline import validation
    from crfkit.pipeline.tagger import Tagger
    from crfkit.storage import folder as storage

    if hold_out and dev_files:
        raise CrfkitError("--hold-out and --dev both give the dev data; leave one out")
    folder = output or Path("models") / task_class.name
    if output or not cv:
        storage.check_writable(folder)
    start = Tagger.load(start_from, task=task_class, device=run["device"]) if start_from else None
    is_starter = not (train_files or datasets)
    if is_starter and not (preset or start) and "starter" in task_class.presets:
        preset = "starter"
    task = _make_task(task_class, start, preset, settings)

    files = {"training": train_files, "dev": dev_files, "test": test_files}
    sentences, dev, test = (read_files(task, list(map(as_source, paths)), role) for role, paths in files.items())
    tests: dict[str, list[Sentence]] = {"Test": test} if test else {}
    corpora = {name: load_dataset(task, name) for name in datasets}
    if is_starter:
        corpora = {"the starter": load_starter(task)}
    for name, splits in corpora.items():
        sentences += splits.train
        dev += () if dev_files or hold_out else splits.dev
        tests |= {f"Test of {name}": list(splits.test)} if splits.test else {}
    if hold_out:
        sentences, dev = validation.hold_out(sentences, hold_out, run["seed"])
    say(f"Training {task.name} on {len(sentences):,} sentences" + (f", with {len(dev):,} as dev" if dev else ""))

    if cv:
        with training_progress() as progress:
            scores = validation.cross_validate(task, sentences, cv, dev=dev, start_from=start, progress=progress, **run)
        show_scores(f"Cross-validation, {cv} folds together", scores, MOST_TABLE_ROWS)
        if not output:
            return
    tagger = _train_and_save(folder, task, sentences, dev, start_from=start, resume=resume, **run)
    _show_results(tagger, dev, tests, is_starter)


def _make_task(task_class: "type[Task]", start: "Tagger | None", preset: str | None, chosen: dict[str, Any]) -> "Task":
    from crfkit.plugin.registry import describe_task

    if preset and preset not in task_class.presets:
        raise unknown("preset", preset, task_class.presets)
    inherited = describe_task(start.task)["settings"] if start else {}
    return task_class(**{**inherited, **(task_class.presets[preset] if preset else {}), **chosen})


def _train_and_save(
    folder: Path, task: "Task", sentences: "list[Sentence]", dev: "list[Sentence]", **run: Any
) -> "Tagger":
    from crfkit.cli.display import say, training_progress
    from crfkit.pipeline.tagger import Tagger
    from crfkit.pipeline.training import is_leader
    from crfkit.storage import folder as storage

    checkpoint, started = Path(f"{folder.resolve()}.checkpoint"), time.monotonic()
    try:
        with training_progress() as progress:
            tagger = Tagger.train(task, sentences, dev, checkpoint=checkpoint, progress=progress, **run)
    except KeyboardInterrupt:
        kept = (checkpoint / storage.MANIFEST).exists()
        say("Interrupted. To go on, repeat the command with --resume." if kept else "Interrupted.")
        raise
    if is_leader():
        tagger.save(folder)
        storage.remove(checkpoint)
    say(f"Trained in {time.monotonic() - started:.1f} s, and saved to {folder}")
    return tagger


def _show_results(
    tagger: "Tagger", dev: "list[Sentence]", tests: "dict[str, list[Sentence]]", is_starter: bool
) -> None:
    from crfkit.cli.display import say, show_scores, show_table
    from crfkit.pipeline.training import is_leader

    if not is_leader():
        return
    if dev:
        with warnings.catch_warnings(action="ignore", category=CrfkitWarning):  # training has warned of this data
            scores = tagger.evaluate(dev)
        show_scores("Dev (starter corpus: no benchmark)" if is_starter else "Dev", scores, MOST_TABLE_ROWS)
    for title, gold in tests.items():
        show_scores(title, tagger.evaluate(gold), MOST_TABLE_ROWS)
    if not dev and not tests:
        loss = f"{tagger.history[-1]['loss']:,.4f}" if tagger.history else "-"
        row = [f"{len(tagger.labels):,}", str(len(tagger.history)), loss]
        show_table("Training", ["labels", "epochs", "loss"], [row], right_from=0)
        say("For a score on data that the model has not seen, add --dev FILE, --hold-out 0.1 or --cv 5.")
