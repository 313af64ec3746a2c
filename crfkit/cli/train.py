"""`crfkit train`."""

import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from crfkit.cli.flags import device_option, refuse_reading_flags
from crfkit.cli.options import AsSource, source_options
from crfkit.cli.task_flags import TaskCommand
from crfkit.errors import CrfkitError, CrfkitWarning, unknown
from crfkit.formats.source import Source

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
@click.option("--search", multiple=True, metavar="NAMES", help="Settings to tune (c1,c2), or values (c2=0.1,1).")
@click.option("--output", type=Path, metavar="DIR", help="The model's folder.  [default: models/<task>]")
@click.option("--config", expose_value=False, metavar="FILE.toml", help="Any of these flags as keys; flags win.")
@click.option("--preset", "presets", multiple=True, metavar="NAME", help="A named group of the task's settings.")
@click.option("--start-from", metavar="MODEL", help="Warm start from this model's weights and settings.")
@click.option("--teacher", metavar="MODEL", help="Also learn from this model's labels on --unlabelled text.")
@click.option("--unlabelled", multiple=True, metavar="FILE", help="Text for the teacher to label.  [repeatable]")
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
    search: tuple[str, ...] | None,
    output: Path | None,
    presets: tuple[str, ...],
    start_from: str | None,
    teacher: str | None,
    unlabelled: tuple[str, ...] | None,
    resume: bool,
    seed: int,
    threads: int | None,
    device: str,
    as_source: AsSource,
) -> None:
    """Train a model on your files, on a public corpus or, with no data flag, on the task's starter corpus.

    `crfkit train --task NAME --help` also lists that task's own settings.
    """
    from crfkit.cli.search_grid import parse_grid
    from crfkit.cli.train_run import TrainingRun, read_data
    from crfkit.pipeline.tagger import Tagger
    from crfkit.storage import folder as model_folder

    only_scores = cv and not (output or search)
    folder = None if only_scores else output or Path("models") / task_class.name
    if teacher:
        unlabelled = settings.pop("unlabelled", unlabelled)  # a task's setting of this name gives way to the teacher
    if bool(teacher) != bool(unlabelled):
        raise CrfkitError("--teacher and --unlabelled go together: the model, and the text that it labels; give both")
    grid = parse_grid(search or (), task_class)
    if hold_out and dev_files:
        raise CrfkitError("--hold-out and --dev both give the dev data; leave one out")
    if resume and not folder:
        raise CrfkitError("cross-validation keeps no checkpoint to resume; leave out --resume, or add --output")
    if not (train_files or dev_files or test_files):
        refuse_reading_flags(as_source, but=["--encoding"] if unlabelled else [])
    if folder:
        model_folder.check_writable(folder)

    options: dict[str, Any] = {"seed": seed, "threads": threads, "device": device}
    if teacher and unlabelled:
        options |= _teacher_options(teacher, task_class, device)
        # The other reading flags describe the labelled files.
        options["unlabelled"] = [Source(source.path, encoding=source.encoding) for source in map(as_source, unlabelled)]
        if cv or hold_out:
            message = "if the teacher was trained on the held-out sentences, the scores on them will be too high"
            warnings.warn(message, CrfkitWarning, stacklevel=1)
    start = Tagger.load(start_from, task=task_class, device=options["device"]) if start_from else None
    if not (train_files or datasets or presets or start) and "starter" in task_class.presets:
        presets = ("starter",)
    first_values = {name: values[0] for name, values in grid.items() if values}  # so that no unlisted default wins
    task = _make_task(task_class, start, presets, first_values | settings)
    sources = ([as_source(file) for file in files] for files in (train_files, dev_files, test_files))
    data = read_data(task, *sources, datasets=datasets, hold_out=hold_out, seed=seed)
    if ("patience" in settings or "patience" in grid) and not data.dev:
        raise CrfkitError("--patience stops on the dev score, but there is no dev data; add --dev or --hold-out")

    run = TrainingRun(task, data, options | {"start_from": start})
    run.announce()
    if grid:
        run.search(grid, cv)
    elif cv:
        run.cross_validate(cv)
    if folder:
        run.show_scores(run.train_and_save(folder, resume))
    elif data.tests:
        run.show_scores(run.train())


def _teacher_options(model: str, task_class: "type[Task]", device: str) -> dict[str, Any]:
    """The device goes to the teacher or the student, whichever is neural, or to both."""
    from crfkit.pipeline.tagger import Tagger
    from crfkit.plugin.task import NeuralTask

    try:
        teacher = Tagger.load(model)
    except CrfkitError as error:
        try:
            teacher = Tagger.load(model, task=task_class)  # the student's task need not be installed
        except CrfkitError:
            raise error from None
    if device == "cpu" or not isinstance(teacher.task, NeuralTask):
        return {"teacher": teacher}
    student_device = device if issubclass(task_class, NeuralTask) else "cpu"
    return {"teacher": Tagger.load(model, task=teacher.task, device=device), "device": student_device}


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
