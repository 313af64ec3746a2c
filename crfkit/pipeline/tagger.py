"""Train, tag, evaluate, save and load, for any task."""

import heapq
import os
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from crfkit.data.scores import Scores
from crfkit.data.sentence import Sentence, label_names
from crfkit.data.tagged import Tagged, as_tagged, join_sentences
from crfkit.errors import CrfkitError
from crfkit.lattice import Lattice
from crfkit.limits import MAX_EXPLAINED_TOKENS, available_cores
from crfkit.model import Model, Run, Trainer
from crfkit.pipeline import corpus
from crfkit.pipeline.codec import LabelCodec
from crfkit.pipeline.decoding import Decoder
from crfkit.pipeline.encoding import Batcher
from crfkit.pipeline.explanation import Explanation, explain_tokens
from crfkit.pipeline.inputs import Input, check_positions, force_labels, group_by_size, sentences_of, several
from crfkit.pipeline.training import Checkpoints, Progress, Training, fingerprint
from crfkit.plugin.registry import TaskLike, describe_task, find_model, make_task, rebuild_task
from crfkit.plugin.task import Task
from crfkit.storage import folder as storage
from crfkit.storage.state import State

T = TypeVar("T")
Forced = Mapping[int, str | Collection[str]]
Folder = str | os.PathLike[str]
BATCH_TOKENS = 20_000


class Tagger:
    """A trained model with its task. Get one from `train` or `load`. One tagger can serve many threads."""

    def __init__(self, task: Task, codec: LabelCodec, model: Model, record: dict[str, Any], upstream: "Tagger | None"):
        self.task = task
        self._codec, self._model, self._record, self._upstream = codec, model, record, upstream
        self._batcher = Batcher(task, codec, partial(_add_column, upstream))
        self._decoder = Decoder(task, codec)

    @property
    def labels(self) -> list[str]:
        return list(self._codec.rows)

    @property
    def scheme(self) -> str | None:
        """BIO, BIOES, BMES or BILOU, or None if the labels are plain tags."""
        return self._codec.scheme

    @property
    def history(self) -> list[dict[str, Any]]:
        """For each epoch of the training: `epoch`, `loss`, and the `dev` score or None."""
        return self._record["history"]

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
        checkpoint: Folder | None = None,
        resume: bool = False,
        progress: Callable[[Progress], None] | None = None,
    ) -> "Tagger":
        """Learn from files, sentences or (tokens, labels) pairs. With `dev`, the epoch best on it is kept.

        `start_from` is a model to go on from, which gains the new labels and features. `checkpoint` is a folder
        written after each epoch, from which `resume` goes on as if the run had never stopped.
        """
        task = make_task(task)
        if start_from and start_from.task.name != task.name:
            raise CrfkitError(f"cannot start {task.name!r} from a model of the task {start_from.task.name!r}")
        run = Run(seed, available_cores() if threads is None else threads, device)
        sentences = corpus.read_labelled(task, train, "training")
        scheme = corpus.find_scheme(sentences) if task.spans else None
        if start_from:
            scheme = start_from.scheme
            corpus.check_span_labels(sentences, scheme)
        sentences = corpus.in_scheme(sentences, scheme, "training")
        names = label_names(sentences) | set(task.extra_labels(sentences))
        codec = LabelCodec.build(task, names, scheme, start_from._codec if start_from else None)
        gold = corpus.read_gold(task, dev, codec.rows, scheme, "dev") if dev else []

        upstream = start_from._upstream if start_from else _load_upstream(task)
        batcher = Batcher(task, codec, partial(_add_column, upstream))
        batches = batcher.for_training(sentences), batcher.for_tagging(gold) if gold else None
        training = Training(
            task._trainer(codec.states, *batches, run, start_from._model if start_from else None),
            partial(_score_dev, task, codec, gold) if gold else None,
            getattr(task, "patience", None),
            progress or (lambda _: None),
            _checkpoints(Path(checkpoint), task, seed, sentences, gold) if checkpoint else None,
        )
        if resume:
            training.resume()
        model = training.run()
        record = {"seed": seed, "sentences": len(sentences), "tokens": sum(map(len, sentences))}
        return cls(task, codec, model, record | {"history": training.history}, upstream)

    def tag(self, item: Input, *, forced: Forced | None = None) -> Tagged:
        """Tag a raw text, a list of tokens or a Sentence. `forced` maps token positions to a label or a set."""
        sentences = force_labels(sentences_of(self.task, item), forced)
        return self._join(item, self._tag(sentences, forced=bool(forced)))

    def tag_many(
        self, items: Iterable[Input], *, keep_labels: bool = False, batch_tokens: int = BATCH_TOKENS
    ) -> Iterator[Tagged]:
        """Tag lazily, in batches and in order. With `keep_labels`, the labels that sentences have are forced."""
        batched = self._in_batches(items, batch_tokens, partial(self._tag, forced=keep_labels))
        return (self._join(item, tagged) for item, tagged in batched)

    def predict(self, items: Iterable[Input], *, batch_tokens: int = BATCH_TOKENS) -> list[list[str]]:
        """Only the labels of each item, which is quicker: no probability is computed."""
        batched = self._in_batches(items, batch_tokens, lambda own: self._decoder.labels(self._lattice(own), own))
        return [labels[0] if len(labels) == 1 else list(chain.from_iterable(labels)) for _, labels in batched]

    def marginals(self, item: Input, *, forced: Forced | None = None) -> list[dict[str, float]]:
        """For each token, the probability of each label."""
        sentences = force_labels(sentences_of(self.task, item), forced)
        rows = self.probabilities(sentences, keep_labels=bool(forced)).tolist()
        return [dict(zip(self._decoder.names, row, strict=True)) for row in rows]

    def probabilities(self, items: Iterable[Input], *, keep_labels: bool = False) -> NDArray[np.floating]:
        """The marginals of many items as one array: a row for each token, end to end, and a column for each label."""
        sentences = (sentence for item in several(items) for sentence in sentences_of(self.task, item))
        lattices = (self._lattice(batch, keep_labels) for batch in group_by_size(sentences, BATCH_TOKENS, len))
        parts = list(map(self._decoder.probabilities, lattices))
        return np.concatenate(parts) if parts else np.empty((0, len(self.labels)))

    def n_best(self, item: Input, n: int, *, forced: Forced | None = None) -> list[Tagged]:
        """The n likeliest labellings, best first, each with its true probability. Fewer if fewer are legal."""
        if n < 1:
            raise CrfkitError(f"n must be 1 or more, but got {n}")
        best: list[tuple[float, list[Tagged]]] = [(0.0, [])]
        for sentence in force_labels(sentences_of(self.task, item), forced):
            lattice = self._lattice([sentence], bool(forced))
            options = [(score, self._render(lattice, path, [sentence])) for path, score in lattice.n_best(n)[0]]
            longer = ((total + score, head + tail) for total, head in best for score, tail in options)
            best = heapq.nlargest(n, longer, key=lambda option: option[0])
        return [self._join(item, tagged) for _, tagged in best]

    def evaluate(self, data: corpus.Data) -> Scores:
        """Score against labelled files or sentences, whatever span scheme they use."""
        gold = corpus.read_gold(self.task, data, self.labels, self.scheme, "test")
        return _score(self.task, self.scheme, gold, self.predict(gold))

    def explain(self, item: Input, positions: Iterable[int] | None = None) -> list[Explanation]:
        """Why each token, or each of those at `positions`, got its label and not the runner-up."""
        sentences = sentences_of(self.task, item)
        size = sum(map(len, sentences))
        wanted = sorted(check_positions(range(size) if positions is None else set(positions), size))
        if len(wanted) > MAX_EXPLAINED_TOKENS:
            raise CrfkitError(f"{len(wanted):,} tokens are past the limit of {MAX_EXPLAINED_TOKENS:,}; choose some")
        explanations, start = [], 0
        for sentence in sentences:
            if own := [position - start for position in wanted if 0 <= position - start < len(sentence)]:
                found = explain_tokens(self._model, self._batcher, self._decoder, sentence, own)
                explanations += [replace(why, position=start + why.position) for why in found]
            start += len(sentence)
        return explanations

    def top_features(self, count: int = 10) -> dict[str, list[tuple[str, float]]]:
        """For each label, the features that speak most for it, with their weights. Networks may have none."""
        return self._model.strongest_features(count)

    def transitions(self) -> dict[tuple[str, str], float]:
        """The weight of each legal pair of neighbouring labels."""
        states, weights = self._codec.states, self._model.transitions()
        pairs = np.argwhere(states.allowed_transitions).tolist()
        return {(states.names[before], states.names[after]): float(weights[before, after]) for before, after in pairs}

    def add_words(self, words: Iterable[str]) -> None:
        """Extend the lexicon of a model that has one. Do it before sharing the tagger among threads."""
        if isinstance(words, str):
            raise CrfkitError("add_words takes a list of words, but got one string; write [word]")
        if not hasattr(self._model, "add_words"):
            raise CrfkitError(f"a model of the task {self.task.name!r} has no lexicon to add words to")
        self._model.add_words(["".join(map(self.task.fold, word)) for word in words])

    def save(self, folder: Folder) -> None:
        """Write a self-contained model folder. A model already there is replaced only once the new one is whole."""
        storage.save(self._state(), Path(folder))

    @classmethod
    def load(cls, model: Folder, *, task: TaskLike | None = None, device: str = "cpu") -> "Tagger":
        """Open a model folder, or a task's ready model by name. `task` is for one that is not installed."""
        folder = find_model(model)
        state = storage.load(folder)
        if "task" not in state.values:
            raise CrfkitError(f"{folder} is a checkpoint, not a model; finish its training with --resume")
        try:
            return cls._from_state(state, task, device)
        except CrfkitError as error:
            raise CrfkitError(f"{folder}: {error}") from None

    def _state(self) -> State:
        state = State({"task": describe_task(self.task), "training": self._record})
        state.put("labels", self._codec.state()).put("model", self._model.state())
        return state.put("upstream", self._upstream._state()) if self._upstream else state

    @classmethod
    def _from_state(cls, state: State, given: TaskLike | None, device: str) -> "Tagger":
        task, codec = rebuild_task(state.values["task"], given), LabelCodec.from_state(state.part("labels"))
        upstream = cls._from_state(state.part("upstream"), None, device) if "upstream" in state.values else None
        model = task._model(codec.states, state.part("model"), device)
        return cls(task, codec, model, state.values["training"], upstream)

    def __repr__(self) -> str:
        return f"<Tagger {self.task.name}, {len(self.labels)} labels>"

    def _in_batches(
        self, items: Iterable[Input], batch_tokens: int, work: Callable[[list[Sentence]], Iterable[T]]
    ) -> Iterator[tuple[Input, list[T]]]:
        """Each item with the results of its sentences."""
        cut = ((item, sentences_of(self.task, item)) for item in several(items))
        for group in group_by_size(cut, batch_tokens, lambda pair: 1 + sum(map(len, pair[1]))):
            sentences = [sentence for _, own in group for sentence in own]
            results = chain.from_iterable(map(work, group_by_size(sentences, batch_tokens, len)))
            for item, own in group:
                yield item, list(islice(results, len(own)))

    def _lattice(self, sentences: Sequence[Sentence], forced: bool = False) -> Lattice:
        return self._model.lattice(self._batcher.for_tagging(sentences, forced))

    def _tag(self, sentences: Sequence[Sentence], forced: bool) -> list[Tagged]:
        if not sentences:
            return []
        lattice = self._lattice(sentences, forced)
        return self._render(lattice, self._decoder.path(lattice, sentences), sentences)

    def _render(self, lattice: Lattice, path: np.ndarray, sentences: Sequence[Sentence]) -> list[Tagged]:
        return [self.task.render(tagged) for tagged in self._decoder.tagged(lattice, path, sentences)]

    def _join(self, item: Input, tagged: list[Tagged]) -> Tagged:
        if isinstance(item, Sentence) and not tagged:
            return as_tagged(item, labels=[], text=item.text or "", offsets=[], spans=[] if self.scheme else None)
        return join_sentences(item if isinstance(item, str) else "", tagged, has_spans=self.scheme is not None)


def _score(task: Task, scheme: str | None, gold: Sequence[Sentence], labels: Iterable[list[str]]) -> Scores:
    predicted = [replace(sentence, labels=own, spans=None) for sentence, own in zip(gold, labels, strict=True)]
    return task.score(gold, predicted, scheme)


def _score_dev(task: Task, codec: LabelCodec, gold: Sequence[Sentence], trainer: Trainer) -> float:
    decoder, rest = Decoder(task, codec), iter(gold)
    labels = (decoder.labels(lattice, list(islice(rest, len(lattice.lengths)))) for lattice in trainer.dev_lattices())
    scores = _score(task, codec.scheme, gold, chain.from_iterable(labels))
    return float(scores[scores.main])


def _checkpoints(folder: Path, task: Task, seed: int, train: list[Sentence], dev: list[Sentence]) -> Checkpoints:
    storage.check_writable(folder)
    identity = {"task": task.name, "seed": seed, "training data": fingerprint(train), "dev data": fingerprint(dev)}
    return Checkpoints(folder, identity | describe_task(task)["settings"])


def _load_upstream(task: Task) -> Tagger | None:
    name = task.upstream()
    return Tagger.load(name) if name else None


def _add_column(upstream: Tagger | None, sentences: Sequence[Sentence]) -> Sequence[Sentence]:
    """Give each sentence the upstream model's labels, unless it brings its own, such as cross-validated ones."""
    if upstream is None:
        return sentences
    name = upstream.task.name
    labels = iter(upstream.predict(sentence for sentence in sentences if name not in sentence.columns))
    return [
        sentence if name in sentence.columns else replace(sentence, columns={**sentence.columns, name: next(labels)})
        for sentence in sentences
    ]
