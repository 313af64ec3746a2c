"""`crfkit train`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from crfkit.cli.flags import device_option, refuse_reading_flags
from crfkit.cli.options import AsSource, source_options
from crfkit.cli.task_flags import TaskCommand
from crfkit.errors import CrfkitError, unknown

if TYPE_CHECKING:
    from crfkit.pipeline.tagger import Tagger
    from crfkit.plugin.task import Task

FRACTION = click.FloatRange(0, 1, min_open=True, max_open=True)


@click.command(cls=TaskCommand, short_help="Train a model.")
@click.option("--task", required=True, expose_value=False, metavar="NAME|file.py:Class", help="See `crfkit tasks`.")
@click.option("--train", "train_files", multiple=True, metavar="FILE", help="Training data.  [repeatable]")
@click.option("--dev", "dev_files", multiple=True, metavar="FILE", help="Data on which the best epoch is chosen.")
@click.option("--test", "test_files", multiple=True, metavar="FILE", help="Data to score once, at the end.")
@click.option("--dataset", "datasets", multiple=True, metavar="NAME", help="A public corpus.  [repeatable]")
@click.option("--hold-out", type=FRACTION, metavar="FRACTION", help="Take this much of the training data as dev.")
@click.option("--cv", type=click.IntRange(2), metavar="K", help="Cross-validate; save a model only with --output.")
@click.option("--output", type=Path, metavar="DIR", help="The model's folder.  [default: models/<task>]")
@click.option("--config", expose_value=False, metavar="FILE.toml", help="Any of these flags as keys; flags win.")
@click.option("--preset", "presets", multiple=True, metavar="NAME", help="A named group of the task's settings.")
@click.option("--start-from", metavar="MODEL", help="Warm start from this model's weights and settings.")
@click.option("--resume", is_flag=True, help="Continue an interrupted run from its last finished epoch.")
@click.option("--seed", type=click.IntRange(0, 2**32 - 1), default=0, metavar="N", help="[default: 0]")
@click.option("--threads", type=click.IntRange(1), metavar="N", help="[default: all cores]")
@device_option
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
    presets: tuple[str, ...],
    start_from: str | None,
    resume: bool,
    seed: int,
    threads: int | None,
    device: str,
    as_source: AsSource,
) -> None:
    """Train a model on your files, on a public corpus or, with no data flag, on the task's starter corpus.

    `crfkit train --task NAME --help` also lists that task's own settings.
    """
    from crfkit.cli.train_run import TrainingRun, read_data
    from crfkit.pipeline.tagger import Tagger
    from crfkit.storage import folder as storage

    folder = None if cv and not output else output or Path("models") / task_class.name
    if hold_out and dev_files:
        raise CrfkitError("--hold-out and --dev both give the dev data; leave one out")
    if resume and not folder:
        raise CrfkitError("cross-validation keeps no checkpoint to resume; leave out --resume, or add --output")
    if not (train_files or dev_files or test_files):
        refuse_reading_flags(as_source)
    if folder:
        storage.check_writable(folder)

    start = Tagger.load(start_from, task=task_class, device=device) if start_from else None
    if not (train_files or datasets or presets or start) and "starter" in task_class.presets:
        presets = ("starter",)
    task = _make_task(task_class, start, presets, settings)
    sources = ([as_source(file) for file in files] for files in (train_files, dev_files, test_files))
    data = read_data(task, *sources, datasets=datasets, hold_out=hold_out, seed=seed)
    if "patience" in settings and not data.dev:
        raise CrfkitError("--patience stops on the dev score, but there is no dev data; add --dev or --hold-out")

    run = TrainingRun(task, data, {"seed": seed, "threads": threads, "device": device, "start_from": start})
    run.announce()
    if cv:
        run.cross_validate(cv)
    if folder:
        run.show_scores(run.train_and_save(folder, resume))
    elif data.tests:
        run.show_scores(run.train())


def _make_task(
    task_class: "type[Task]", start: "Tagger | None", presets: tuple[str, ...], chosen: dict[str, Any]
) -> "Task":
    """The start model's settings, then each preset's on top, then the user's."""
    from crfkit.plugin.registry import describe_task

    settings = describe_task(start.task)["settings"] if start else {}
    for name in presets:
        if name not in task_class.presets:
            raise unknown("preset", name, task_class.presets)
        settings.update(task_class.presets[name])
    return task_class(**settings | chosen)
