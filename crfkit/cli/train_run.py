"""The steps of `crfkit train`, each with what it prints."""

import time
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from crfkit.cli.display import say, show_scores, show_table, training_progress
from crfkit.cli.search_grid import Grid
from crfkit.cli.splits import load_dataset, load_starter, read_splits
from crfkit.data.sentence import Sentence
from crfkit.errors import CrfkitWarning
from crfkit.formats.source import Source
from crfkit.pipeline import validation
from crfkit.pipeline.search import Trial, search
from crfkit.pipeline.tagger import Tagger
from crfkit.pipeline.training import is_leader
from crfkit.plugin.task import Task
from crfkit.storage import folder as model_folder

MAX_TABLE_ROWS = 20
SEARCH_FOLDS = 5  # when there is neither dev data nor --cv


@dataclass(frozen=True)
class TrainingData:
    train: list[Sentence]
    dev: list[Sentence]
    dev_title: str
    tests: dict[str, list[Sentence]]  # each under the title of its scores


def read_data(
    task: Task,
    train_files: Sequence[Source],
    dev_files: Sequence[Source],
    test_files: Sequence[Source],
    *,
    datasets: Sequence[str],
    hold_out: float | None,
    seed: int,
) -> TrainingData:
    """The user's files with the public corpora or, if neither gives training data, with the task's starter."""
    files = read_splits(task, {"training": train_files, "dev": dev_files, "test": test_files})
    train = files["training"]
    dev = files["dev"]
    tests = {"Test": files["test"]} if test_files else {}
    is_starter = not (train_files or datasets)
    corpora = {"the starter": load_starter(task)} if is_starter else {}
    corpora |= {name: load_dataset(task, name) for name in dict.fromkeys(datasets)}
    for name, splits in corpora.items():
        train += splits.train
        if not (dev_files or hold_out):
            dev += splits.dev
        if splits.test:
            tests[f"Test of {name}"] = list(splits.test)
    if hold_out:
        train, dev = validation.hold_out(train, hold_out, seed)
    return TrainingData(
        train, dev, "Dev (starter corpus: no benchmark)" if is_starter and not dev_files else "Dev", tests
    )


@dataclass
class TrainingRun:
    task: Task
    data: TrainingData
    options: dict[str, Any]  # keywords of `Tagger.train`, the same for every model that the run trains

    def announce(self) -> None:
        with_dev = f", with {len(self.data.dev):,} as dev" if self.data.dev else ""
        count = len(self.data.train)
        say(f"Training {self.task.name} on {count:,} sentence{'s' * (count != 1)}{with_dev}")
        if unlabelled := self.options.get("unlabelled"):
            say(f"The teacher first labels {', '.join(source.name for source in unlabelled)}")

    def search(self, grid: Grid, folds: int | None) -> None:
        """Change the task's settings to the best that are found, on dev unless a number of folds is given."""

        def report(trial: Trial) -> None:
            say(f"{_as_flags(trial.settings)}  {trial.score:.2%}")

        dev = [] if folds else self.data.dev
        folds = folds or SEARCH_FOLDS
        method = "on dev" if dev else f"by {folds}-fold cross-validation"
        say(f"Searching {', '.join(grid)} {method}")
        result = search(self.task, self.data.train, grid, dev=dev, folds=folds, on_trial=report, **self.options)
        ranked = sorted(result.trials, key=lambda trial: (trial is not result.best, -trial.score))
        rows = [[*map(_as_typed, trial.settings.values()), f"{trial.score:.2%}"] for trial in ranked]
        show_table(f"Search {method}", [*grid, "score"], rows, right_from=0)
        say(f"Training with {_as_flags(result.best.settings)}; as the best of several, its score is a little high")
        self.task = result.task

    def cross_validate(self, folds: int) -> None:
        with training_progress() as progress:
            scores = validation.cross_validate(
                self.task, self.data.train, folds, dev=self.data.dev, progress=progress, **self.options
            )
        show_scores(f"Cross-validation, {folds} folds together", scores, MAX_TABLE_ROWS)

    def train(self, checkpoint: Path | None = None, resume: bool = False) -> Tagger:
        with training_progress() as progress:
            return Tagger.train(
                self.task,
                self.data.train,
                self.data.dev,
                checkpoint=checkpoint,
                resume=resume,
                progress=progress,
                **self.options,
            )

    def train_and_save(self, folder: Path, resume: bool) -> Tagger:
        checkpoint = folder / model_folder.CHECKPOINT  # inside, as the folder's parent may be read-only
        if (checkpoint / model_folder.MANIFEST).exists() and not resume:
            say(f"Starting afresh, though {folder} holds an unfinished run. --resume would continue that.")
        started = time.monotonic()
        try:
            tagger = self.train(checkpoint, resume)
        except KeyboardInterrupt:
            can_resume = (checkpoint / model_folder.MANIFEST).exists()
            say("Interrupted. To continue, repeat the command with --resume." if can_resume else "Interrupted.")
            raise
        if is_leader():
            tagger.save(folder)
            model_folder.remove(checkpoint)
        say(f"Trained in {time.monotonic() - started:.1f} s, and saved to {folder}")
        return tagger

    def show_scores(self, tagger: Tagger) -> None:
        if not is_leader():
            return
        if self.data.dev:
            with warnings.catch_warnings(action="ignore", category=CrfkitWarning):  # training has warned of this data
                scores = tagger.evaluate(self.data.dev)
            show_scores(self.data.dev_title, scores, MAX_TABLE_ROWS)
        for title, gold in self.data.tests.items():
            show_scores(title, tagger.evaluate(gold), MAX_TABLE_ROWS)
        if not self.data.dev and not self.data.tests:
            loss = f"{tagger.history[-1]['loss']:,.4f}" if tagger.history else "-"
            row = [f"{len(tagger.labels):,}", str(len(tagger.history)), loss]
            show_table("Training", ["labels", "epochs", "loss"], [row], right_from=0)
            say("For a score on data that the model has not seen, add --dev FILE, --hold-out 0.1 or --cv 5.")


def _as_typed(value: object) -> str:
    return f"{value:g}" if isinstance(value, float) else str(value)


def _as_flags(settings: Mapping[str, Any]) -> str:
    flags = []
    for key, value in settings.items():
        name = key.replace("_", "-")
        flags.append(f"--{'' if value else 'no-'}{name}" if isinstance(value, bool) else f"--{name} {_as_typed(value)}")
    return " ".join(flags)
