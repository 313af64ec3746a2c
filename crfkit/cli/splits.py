"""The data that a command's flags name: the user's files, public corpora, or the task's starter."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence

from crfkit.cli.display import say
from crfkit.data.sentence import Sentence
from crfkit.errors import CrfkitError, unknown
from crfkit.formats.reading import read
from crfkit.formats.source import IdleOptionError, Source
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
    return read_splits(task, {role: sources})[role]


def read_splits(task: Task, sources: Mapping[str, Sequence[Source]]) -> dict[str, list[Sentence]]:
    """The sentences of each role, such as "dev". Read file by file, so that one which adds nothing is not hidden."""
    roles = [role for role, files in sources.items() for _ in files]
    corpora = read_with_shared_flags(
        [source for files in sources.values() for source in files],
        lambda index, source: _announced(task, source, read_labelled(task, source, roles[index])),
    )
    splits: dict[str, list[Sentence]] = {role: [] for role in sources}
    for role, corpus in zip(roles, corpora, strict=True):
        splits[role] += corpus
    return splits


def read_with_shared_flags(
    sources: Sequence[Source], read_one: Callable[[int, Source], list[Sentence]]
) -> list[list[Sentence]]:
    """A command's flags stand for all its files, so one is refused only if it has an effect on none."""
    idle_counts = Counter[str]()
    corpora: list[list[Sentence]] = []
    for index, source in enumerate(sources):
        while len(corpora) == index:
            try:
                corpora.append(read_one(index, source))
            except IdleOptionError as error:
                idle_counts[error.option] += 1
                if idle_counts[error.option] == len(sources) or source.is_stream:
                    raise
                source = source.replace(**{error.option: None})
    return corpora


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
