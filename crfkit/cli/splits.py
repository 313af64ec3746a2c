"""The data that a command's flags name: the user's files, public corpora, or the task's starter."""

from collections.abc import Sequence

from crfkit.cli.display import say
from crfkit.data.sentence import Sentence
from crfkit.errors import CrfkitError, unknown
from crfkit.formats.reading import read
from crfkit.formats.source import Source
from crfkit.formats.summary import summary
from crfkit.pipeline.corpus import read_labelled
from crfkit.plugin.datasets import Splits
from crfkit.plugin.task import Task


def load_dataset(task: Task, name: str) -> Splits:
    if name not in task.datasets:
        raise unknown(f"{task.name} dataset", name, task.datasets)
    say(f"Dataset {name}: {task.datasets[name].terms}")
    return task.datasets[name].load(lambda source: _announced(task, source, list(task.read(source))))


def read_corpus(task: Task | None, source: Source) -> list[Sentence]:
    """A file's labelled sentences as the task reads them or, without one, as `formats.read` does."""
    if task is None:
        return _announced(task, source, read(source))
    if sentences := list(task.read(source)):
        return _announced(task, source, sentences)
    raise source.error(None, f"the task {task.name!r} finds no sentences in it; check the path")


def _announced(task: Task | None, source: Source, sentences: list[Sentence]) -> list[Sentence]:
    say(summary(source, sentences, task.name if task else None))
    return sentences


def read_files(task: Task, sources: Sequence[Source], role: str) -> list[Sentence]:
    """File by file, so that one which adds nothing is not hidden by the others."""
    return [sentence for source in sources for sentence in _announced(task, source, read_labelled(task, source, role))]


def load_starter(task: Task) -> Splits:
    datasets = f", or --dataset {'|'.join(task.datasets)}" if task.datasets else ""
    starter = task.starter()
    if starter is None:
        raise CrfkitError(f"{task.name} has no starter corpus; give your data with --train FILE{datasets}")
    say(
        f"No data was given, so this trains on the small starter corpus of {task.name}. Its score is no benchmark.\n"
        f"For a real model, give your data with --train FILE{datasets}."
    )
    return starter
