"""Train, tag, evaluate, save and load, for any task."""

import heapq
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from crfkit.data.explanation import Explanation
from crfkit.data.scores import Scores
from crfkit.data.sentence import Sentence
from crfkit.data.tagged import Tagged
from crfkit.errors import CrfkitError
from crfkit.formats.reading import read_rows
from crfkit.formats.source import Source
from crfkit.limits import MAX_EXPLAINED_TOKENS, available_cores
from crfkit.model import Run
from crfkit.pipeline import corpus, distillation
from crfkit.pipeline.calibration import MIN_SPANS
from crfkit.pipeline.explanation import explain_tokens
from crfkit.pipeline.fitting import TrainingOptions, train_pipeline, with_labels
from crfkit.pipeline.inputs import Forced, Item, TagRequest, check_positions, each_item, with_forced
from crfkit.pipeline.steps import BATCH_TOKENS, Pipeline, check_device
from crfkit.pipeline.training import Progress
from crfkit.plugin.registry import (
    TaskFile,
    TaskLike,
    find_model,
    find_task,
    make_task,
    pack_task_class,
    unpack_task_class,
)
from crfkit.plugin.task import Task
from crfkit.storage import folder as model_folder
from crfkit.storage.state import State

Folder = str | os.PathLike[str]


class Tagger:
    """A trained model with its task. Get one from `train` or `load`.

    An *item* to tag is a raw text, a list of tokens or a `Sentence`. A raw text may hold many sentences and gives one
    result, whose offsets count its characters. In place of several items, a method takes a `Source` or a *table*: a
    DataFrame, a Hugging Face dataset or dict rows.

    One tagger can serve many threads, and it pickles, so it can be sent to other processes.
    """

    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline = pipeline
        self._model = pipeline.model

    @property
    def task(self) -> Task:
        """The task, with the settings that the model was trained with."""
        return self._pipeline.task

    @property
    def labels(self) -> list[str]:
        """The names of the labels."""
        return list(self._pipeline.codec.labels)

    @property
    def scheme(self) -> str | None:
        """`BIO`, `BIOES`, `BMES` or `BILOU`, or `None` if the labels are plain tags."""
        return self._pipeline.codec.scheme

    @property
    def columns(self) -> list[str | int]:
        """The columns that the model reads, by name or by position from 0, which every sentence to tag must have."""
        upstream = self._pipeline.upstream
        if upstream is None:
            return list(self._model.columns)
        needed = dict.fromkeys([*self._model.columns, *Tagger(upstream).columns])
        return [name for name in needed if name != upstream.task.name]

    @property
    def history(self) -> list[dict[str, Any]]:
        """For each epoch of the training: `epoch`, `loss`, and the `dev` score or `None`."""
        return self._pipeline.summary["history"]

    @classmethod
    def train(
        cls,
        task: TaskLike,
        train: corpus.Data,
        dev: corpus.Data | None = None,
        *,
        seed: int = 0,
        threads: int | None = None,
        device: str = "cpu",
        start_from: "Tagger | None" = None,
        teacher: "Tagger | None" = None,
        unlabelled: distillation.Unlabelled | None = None,
        checkpoint: Folder | None = None,
        resume: bool = False,
        progress: Callable[[Progress], None] | None = None,
    ) -> "Tagger":
        """Train a model.

        Args:
            task: A task, its class, its name or `"file.py:Class"`.
            train: A file, a `Source`, a table, or any iterable of files, sentences and `(tokens, labels)` pairs.
                NLTK's lists of `(word, tag)` and spaCy's `(text, annotations)` pairs will do too.
            dev: The same. The epoch that scores best on it is kept, and span confidences are calibrated on it.
            seed: The same data, settings and seed give the same model.
            threads: By default, every core that the process may use.
            device: Where a neural task trains, such as `"cuda"`.
            start_from: A tagger for a warm start. The new one gains the data's new labels and features. If `task` is
                a name or a class, it keeps that tagger's settings.
            teacher: A tagger whose labels on `unlabelled` are learned beside the gold ones.
            unlabelled: A file, or an iterable of `Path` and `Source` objects and of items.
            checkpoint: A folder that is written after each epoch.
            resume: Whether to continue from the checkpoint, as if the run had never stopped.
            progress: Called with an object that has `epoch`, `epochs` and `share`, the part of the epoch that is
                done, and at an epoch's end `loss` and `dev`.
        """
        options = TrainingOptions(
            run=Run(seed, available_cores() if threads is None else threads, device),
            start=_pipeline_of(start_from, "start_from"),
            teacher=_pipeline_of(teacher, "teacher"),
            unlabelled=unlabelled,
            checkpoint=Path(checkpoint) if checkpoint else None,
            resume=resume,
            progress=progress,
        )
        if start_from and not isinstance(task, Task) and find_task(task) is type(start_from.task):
            task = start_from.task
        return cls(train_pipeline(make_task(task), train, dev, options))

    @classmethod
    def load(cls, model: Folder, *, task: TaskLike | None = None, device: str = "cpu") -> "Tagger":
        """Open a model folder, or a task's ready model by name. `task` is for a task that is not installed."""
        folder = find_model(model)
        state = model_folder.load(folder)
        if "task" not in state.values:
            raise CrfkitError(f"{folder} is a checkpoint, not a model; finish its training with --resume")
        try:
            pipeline = Pipeline.from_state(state, task, device)
        except CrfkitError as error:
            raise CrfkitError(f"{os.fspath(model)}: {error}") from None
        check_device(pipeline.task, pipeline.upstream, device)
        return cls(pipeline)

    def save(self, folder: Folder) -> None:
        """Write a self-contained model folder. A model already there is replaced only once the new one is whole."""
        model_folder.save(self._pipeline.state(), Path(folder))

    def tag(self, item: Item, *, forced: Forced | None = None, join_lines: bool = False) -> Tagged:
        """Tag one item.

        Args:
            item: A raw text, a list of tokens or a `Sentence`.
            forced: For some token positions, the label or the set of labels that the token must have.
            join_lines: Whether a raw text is hard-wrapped. Its lines and hyphenated words are then read as joined,
                and offsets still count the characters of the text as given.
        """
        request = self._pipeline.read(item, forced, join_lines=join_lines)
        decoded = map(self._pipeline.decode, self._pipeline.batches(request.queries))
        return self._pipeline.render(request, list(chain.from_iterable(decoded)))

    def tag_many(
        self,
        items: Iterable[Item],
        *,
        forced: Iterable[Forced | None] | None = None,
        keep_labels: bool = False,
        join_lines: bool = False,
        batch_tokens: int = BATCH_TOKENS,
    ) -> Iterator[Tagged]:
        """Tag items lazily, in batches and in order.

        `forced` has an entry for each item, as for `tag`. With `keep_labels`, the labels of a `Sentence` are forced.
        """
        requests = self._read(items, forced, keep_labels, join_lines)
        decoded = self._pipeline.in_batches(requests, self._pipeline.decode, batch_tokens)
        return (self._pipeline.render(request, sentences) for request, sentences in decoded)

    def predict(self, items: Iterable[Item], *, batch_tokens: int = BATCH_TOKENS) -> list[list[str]]:
        """Only the labels of each item. This is quickest, as no probability is computed."""
        decoded = self._pipeline.in_batches(self._read(items), self._pipeline.decode_labels, batch_tokens)
        return [labels[0] if len(labels) == 1 else list(chain.from_iterable(labels)) for _, labels in decoded]

    def n_best(self, item: Item, n: int, *, forced: Forced | None = None, join_lines: bool = False) -> list[Tagged]:
        """The `n` likeliest labellings, best first, each with its probability. Fewer if fewer are legal."""
        if n < 1:
            raise CrfkitError(f"n must be 1 or more, but got {n}")
        request = self._pipeline.read(item, forced, join_lines=join_lines)
        best: list[tuple[float, list[Tagged]]] = [(0.0, [])]
        for query in self._pipeline.with_upstream_column(request.queries):
            lattice = self._pipeline.score([query])
            paths = lattice.n_best(n)[0]
            endings = [(score, self._pipeline.decoder.tagged(lattice, path, [query])) for path, score in paths]
            longer = ((total + score, head + ending) for total, head in best for score, ending in endings)
            best = heapq.nlargest(n, longer, key=lambda labelling: labelling[0])
        return [self._pipeline.render(request, sentences) for _, sentences in best]

    def marginals(
        self, item: Item, *, forced: Forced | None = None, join_lines: bool = False
    ) -> list[dict[str, float]]:
        """For each token, the probability of each label."""
        rows = self._marginals([self._pipeline.read(item, forced, join_lines=join_lines)])
        return [dict(zip(self._pipeline.codec.labels, row, strict=True)) for row in rows.tolist()]

    def probabilities(self, items: Iterable[Item], *, keep_labels: bool = False) -> NDArray[np.floating]:
        """The marginals of many items as one array, with a row for each token and a column for each of `labels`."""
        return self._marginals(self._read(items, keep_labels=keep_labels))

    def least_sure(self, items: Iterable[Item], n: int) -> list[Tagged]:
        """The `n` items most worth labelling next: those whose labelling has the lowest `probability`, lowest first.

        A text that repeats is given once.
        """
        if n < 1:
            raise CrfkitError(f"n must be 1 or more, but got {n}")
        kept: dict[tuple[str, ...], Tagged] = {}
        for tagged in self.tag_many(items):
            if tagged.tokens:
                kept.setdefault(tuple(tagged.tokens), tagged)
            if len(kept) > 2 * n:
                kept = dict(heapq.nsmallest(n, kept.items(), key=lambda entry: entry[1].probability))
        return heapq.nsmallest(n, kept.values(), key=lambda tagged: tagged.probability)

    def pseudo_label(self, items: Iterable[Item], *, coverage: float = distillation.COVERAGE) -> Iterator[Sentence]:
        """The items' sentences with this model's labels, lazily, for another model to train on.

        A token whose label has less than `coverage` of the probability gets the set of labels that has that much.
        """
        sentences = (query.sentence for request in self._read(items) for query in request.queries)
        return distillation.pseudo_label(self._pipeline, sentences, coverage)

    def split(self, text: str) -> Sequence[Sentence]:
        """Cut a raw text into sentences and tokens as `tag` does."""
        return self._pipeline.split(text)

    def evaluate(self, data: corpus.Data) -> Scores:
        """Score against labelled data, given as for `train`, whatever span scheme it uses."""
        gold = corpus.read_gold(self.task, data, self.labels, self.scheme, "test")
        return self.task.score(gold, with_labels(gold, self._pipeline.predict(gold)), self.scheme)

    def calibrated(self, data: corpus.Data) -> "Tagger":
        """The same model with span confidences fitted to labelled data that it was not trained on.

        Labels, spans and token marginals do not change.
        """
        gold = corpus.read_gold(self.task, data, self.labels, self.scheme, "calibration")
        pipeline = replace(self._pipeline, calibration=None).calibrated(gold)
        if pipeline.calibration is None:
            raise CrfkitError(f"calibration needs data in which the model finds {MIN_SPANS} spans or more")
        return Tagger(pipeline)

    def explain(self, item: Item, positions: Iterable[int] | None = None) -> list[Explanation]:
        """Why each token, or each of those at `positions`, got its label and not the runner-up."""
        request = self._pipeline.read(item)
        size = request.token_count
        wanted = sorted(check_positions(range(size) if positions is None else set(positions), size))
        if len(wanted) > MAX_EXPLAINED_TOKENS:
            raise CrfkitError(f"{len(wanted):,} tokens are past the limit of {MAX_EXPLAINED_TOKENS:,}; choose some")
        explanations = []
        start = 0
        for sentence, _ in request.queries:
            if inside := [position - start for position in wanted if 0 <= position - start < len(sentence)]:
                found = explain_tokens(self._pipeline, sentence, inside)
                explanations += [replace(why, position=start + why.position) for why in found]
            start += len(sentence)
        return explanations

    def top_features(self, count: int = 10) -> dict[str, list[tuple[str, float]]]:
        """For each label, the `(feature, weight)` pairs that speak most for it. A network may have none."""
        return self._model.strongest_features(count)

    def transitions(self) -> dict[tuple[str, str], float]:
        """The weight of each legal `(label, next label)`."""
        states = self._pipeline.codec.states
        weights = self._model.transitions()
        pairs = np.argwhere(states.allowed_transitions).tolist()
        return {(states.names[before], states.names[after]): float(weights[before, after]) for before, after in pairs}

    def add_words(self, words: Iterable[str]) -> None:
        """Extend the lexicon of a model that has one, with lines of a dictionary.

        Call it before sharing the tagger among threads.
        """
        if isinstance(words, str):
            raise CrfkitError("add_words takes a list of words, but got one string; write [word]")
        if not hasattr(self._model, "add_words"):
            raise CrfkitError(f"a model of the task {self.task.name!r} has no lexicon to add words to")
        self._model.add_words(list(words))

    def __repr__(self) -> str:
        return f"<Tagger {self.task.name}, {len(self.labels)} labels>"

    def __getstate__(self) -> tuple[State, type[Task] | TaskFile, str]:
        return self._pipeline.state(), pack_task_class(type(self.task)), self._pipeline.device

    def __setstate__(self, pickled: tuple[State, type[Task] | TaskFile, str]) -> None:
        state, task_class, device = pickled
        Tagger.__init__(self, Pipeline.from_state(state, unpack_task_class(task_class), device))

    def _read(
        self,
        items: Iterable[Item],
        forced: Iterable[Forced | None] | None = None,
        keep_labels: bool = False,
        join_lines: bool = False,
    ) -> Iterator[TagRequest]:
        def read_table(source: Source) -> Iterator[Item]:
            rows = read_rows(source, labelled=keep_labels, split=self.split, columns=self.columns, labels=self.labels)
            return (row if isinstance(row, str) else self.task.prepare(row) for row in rows)

        pairs = with_forced(each_item(items, read_table), forced)
        return (self._pipeline.read(item, labels, keep_labels, join_lines) for item, labels in pairs)

    def _marginals(self, requests: Iterable[TagRequest]) -> NDArray[np.floating]:
        queries = (query for request in requests for query in request.queries)
        lattices = map(self._pipeline.score, self._pipeline.batches(queries))
        parts = list(map(self._pipeline.decoder.marginals, lattices))
        return np.concatenate(parts) if parts else np.empty((0, len(self.labels)))


def _pipeline_of(tagger: Tagger | None, keyword: str) -> Pipeline | None:
    if tagger is not None and not isinstance(tagger, Tagger):
        raise CrfkitError(f"{keyword} takes a Tagger, but got {tagger!r:.60}; open a model with Tagger.load")
    return None if tagger is None else tagger._pipeline
