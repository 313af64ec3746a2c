"""Choosing settings by their score on dev data, or by cross-validation."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from crfkit.errors import CrfkitError, unknown
from crfkit.pipeline import corpus
from crfkit.pipeline.tagger import Tagger
from crfkit.pipeline.validation import cross_validate
from crfkit.plugin.registry import TaskLike, make_task
from crfkit.plugin.task import Task
from crfkit.settings import Declaration, declarations

ROUNDS = 2
PENALTIES = {"c1": (0.0, 0.01, 0.05, 0.25, 1.0), "c2": (0.002, 0.01, 0.05, 0.25, 1.0, 4.0)}
FACTORS = (0.25, 0.5, 2, 4)
FRACTIONS = (0.0, 0.1, 0.3, 0.5)


@dataclass(frozen=True)
class Trial:
    """One training of a search.

    Attributes:
        settings: The values of the settings that are searched.
        score: The task's main figure, from 0 to 1.
    """

    settings: Mapping[str, Any]
    score: float


@dataclass(frozen=True)
class SearchResult:
    """What `search` found.

    Attributes:
        task: The task with the best settings, ready for `Tagger.train`.
        best: The trial of those settings. Its score is a little high, as it was the best of several.
        trials: Every trial, in order. The first has the settings that the task came with.
    """

    task: Task
    best: Trial
    trials: Sequence[Trial]


def search(
    task: TaskLike,
    data: corpus.Data,
    settings: Iterable[str] | Mapping[str, Sequence[Any]],
    *,
    dev: corpus.Data | None = None,
    folds: int = 5,
    on_trial: Callable[[Trial], None] | None = None,
    **training: Any,
) -> SearchResult:
    """Find the best values of some settings, one setting at a time, in at most two rounds.

    Args:
        task: The task, whose other settings stay as they are.
        data: The training data, as for `Tagger.train`.
        settings: Names, such as `["c1", "c2"]`, or for each name the values to try.
        dev: The data to score on. Without it, each trial is a cross-validation.
        folds: The number of folds of that cross-validation.
        on_trial: Called after each trial.
        **training: Keywords for `Tagger.train`.
    """
    task = make_task(task)
    grid = _grid(task, [settings] if isinstance(settings, str) else settings)
    sentences = corpus.read_labelled(task, data, "training")
    dev_sentences = [] if dev is None or corpus.is_empty(dev) else corpus.read_labelled(task, dev, "dev")
    trials: dict[Task, Trial] = {}

    def score(candidate: Task) -> float:
        if candidate not in trials:
            if dev_sentences:
                scores = Tagger.train(candidate, sentences, dev_sentences, **training).evaluate(dev_sentences)
            else:
                scores = cross_validate(candidate, sentences, folds, **training)
            trials[candidate] = Trial({name: getattr(candidate, name) for name in grid}, scores[scores.main])
            if on_trial:
                on_trial(trials[candidate])
        return trials[candidate].score

    score(task)
    for round_number in range(ROUNDS):
        for name, values in grid.items():
            best = task
            refusals = []
            variants = _variants(task, name, values)
            for variant in variants:
                try:
                    best = max(best, variant, key=score)  # a tie keeps the earlier settings
                except CrfkitError as error:  # a trainer refuses some combinations, such as l2sgd with an L1 penalty
                    refusals.append(error)
            if round_number == 0 and refusals and len(refusals) == len(variants):
                raise CrfkitError(f"no other value of {name} can be trained: {refusals[0]}")
            task = best
    return SearchResult(task, trials[task], list(trials.values()))


def _grid(task: Task, settings: Iterable[str] | Mapping[str, Sequence[Any]]) -> dict[str, Sequence[Any]]:
    declared = declarations(type(task))
    grid: dict[str, Sequence[Any]] = {}
    for name in settings:
        if name not in declared:
            raise unknown("setting", name, declared)
        given = settings[name] if isinstance(settings, Mapping) else None
        values = list(map(declared[name].checked, given)) if given is not None else _usual_values(task, declared[name])
        if not _variants(task, name, values):
            raise CrfkitError(f"there is no other value of {name} to try with the task's other settings; leave it out")
        grid[name] = values
    if not grid:
        raise CrfkitError("name at least one setting to search, such as c2")
    return grid


def _usual_values(task: Task, setting: Declaration) -> Sequence[Any]:
    current = getattr(task, setting.name)
    if setting.name in PENALTIES:
        return PENALTIES[setting.name]
    if setting.repeated:
        return ()
    if setting.type is bool or setting.choices:
        return setting.choices or (False, True)
    if setting.type is int and current is not None:
        return (current - 1, current + 1) if current < 4 else (current // 2, current * 2)
    if setting.type is float and current is not None:
        return [current * factor for factor in FACTORS] if current else FRACTIONS
    return ()


def _variants(task: Task, name: str, values: Iterable[Any]) -> list[Task]:
    """The task with each value that its limits and its other settings allow."""
    variants = []
    for value in values:
        try:
            variants.append(replace(task, **{name: value}))
        except CrfkitError:
            continue
    return [variant for variant in variants if variant != task]
