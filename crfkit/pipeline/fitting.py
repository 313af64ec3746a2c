"""From labelled data to a trained pipeline."""

import hashlib
import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from crfkit.data.retokenizer import Retokenizer
from crfkit.data.sentence import Sentence, label_names
from crfkit.errors import CrfkitError, CrfkitWarning
from crfkit.model import Batch, Run, Trainer
from crfkit.pipeline import corpus
from crfkit.pipeline.codec import LabelCodec
from crfkit.pipeline.decoding import Decoder
from crfkit.pipeline.distillation import Unlabelled, pseudo_label, read_unlabelled, teach
from crfkit.pipeline.inputs import Query
from crfkit.pipeline.leaks import mark_label_copies
from crfkit.pipeline.steps import Pipeline, check_device, make_encoder, split_as_trained
from crfkit.pipeline.training import Checkpoints, EpochLoop, Progress
from crfkit.plugin.registry import describe_task, find_model
from crfkit.plugin.task import NeuralTask, Task
from crfkit.storage import folder as model_folder


@dataclass(frozen=True)
class TrainingOptions:
    """The keywords of `Tagger.train`."""

    run: Run = field(default_factory=Run)
    start: Pipeline | None = None
    teacher: Pipeline | None = None
    unlabelled: Unlabelled | None = None
    checkpoint: Path | None = None
    resume: bool = False
    progress: Callable[[Progress], None] | None = None


@dataclass(frozen=True)
class _TrainingData:
    """The data, read and checked, with what follows from it before any weight is learned."""

    gold: list[Sentence]
    sentences: list[Sentence]  # the gold ones, then those that the starting model or a teacher labelled
    hints: NDArray[np.float16] | None
    dev: list[Sentence]
    codec: LabelCodec
    retokenizer: Retokenizer
    upstream: Pipeline | None


def train_pipeline(task: Task, train: corpus.Data, dev: corpus.Data | None, options: TrainingOptions) -> Pipeline:
    data = _prepare(task, train, dev, options)
    checkpoints = _checkpoints(task, data, options)
    loop = EpochLoop(
        _make_trainer(task, data, options),
        partial(_score_dev, task, data.codec, data.dev) if data.dev else None,
        getattr(task, "patience", None),
        options.progress or (lambda _: None),
        checkpoints,
    )
    if options.resume:
        loop.resume()
    model = loop.run()

    summary = {
        "seed": options.run.seed,
        "sentences": len(data.sentences),
        "tokens": sum(map(len, data.sentences)),
        "history": loop.history,
    }
    calibration = options.start.calibration if options.start else None
    pipeline = Pipeline(
        task, data.codec, model, summary, data.upstream, data.retokenizer, calibration, options.run.device
    )
    if options.start:
        for message in task.unlearned(data.gold, lambda: with_labels(data.gold, pipeline.predict(data.gold))):
            warnings.warn(message, CrfkitWarning, stacklevel=3)
    return pipeline.calibrated(data.dev)


def check_data(task: Task, train: corpus.Data, dev: corpus.Data | None = None) -> None:
    """Raise what training would raise before its first epoch. No network is built, so nothing is downloaded."""
    options = TrainingOptions()
    data = _prepare(task, train, dev, options)
    if isinstance(task, NeuralTask):
        _encode(task, data)
    else:
        _make_trainer(task, data, options)


def _prepare(task: Task, train: corpus.Data, dev: corpus.Data | None, options: TrainingOptions) -> _TrainingData:
    start = options.start
    if start and start.task.name != task.name:
        raise CrfkitError(f"cannot start {task.name!r} from a model of the task {start.task.name!r}")
    if (options.teacher is None) != (options.unlabelled is None):
        raise CrfkitError("distillation needs both a teacher and unlabelled text; give --teacher and --unlabelled")
    upstream = start.upstream if start else _load_upstream(task, options.run.device)
    check_device(task, upstream, options.run.device)

    gold, scheme = _read_training_data(task, train, start)
    dev_gold = []
    if dev is not None and not corpus.is_empty(dev):
        dev_gold = corpus.read_gold(task, dev, _labels(gold, start), scheme, "dev")
    retokenizer = start.retokenizer if start else _learn_retokenizer(task, gold)
    sentences = gold + list(pseudo_label(start, start.task.rehearsal(), coverage=0)) if start else gold
    hints = None
    if options.teacher and options.unlabelled is not None:
        unlabelled = read_unlabelled(task, options.unlabelled, partial(split_as_trained, task, retokenizer))
        taught, hints = teach(options.teacher, task, unlabelled, sentences, dev_gold, scheme)
        sentences = sentences + taught
    names = label_names(sentences) | set(task.extra_labels(sentences))
    codec = LabelCodec.build(task, names, scheme, start.codec if start else None)
    return _TrainingData(gold, sentences, hints, dev_gold, codec, retokenizer, upstream)


def _encode(task: Task, data: _TrainingData) -> tuple[Batch, Batch | None]:
    encoder = make_encoder(task, data.codec, data.upstream)
    train = replace(encoder.for_training(data.sentences), hints=data.hints)
    return train, encoder.for_tagging(list(map(Query, data.dev))) if data.dev else None


def _make_trainer(task: Task, data: _TrainingData, options: TrainingOptions) -> Trainer:
    start_model = options.start.model if options.start else None
    return task._trainer(data.codec.states, *_encode(task, data), options.run, start_model)


def with_labels(sentences: Sequence[Sentence], labels: Iterable[list[str]]) -> list[Sentence]:
    """The gold sentences with predicted labels in place of theirs."""
    return [replace(sentence, labels=row, spans=None) for sentence, row in zip(sentences, labels, strict=True)]


def _read_training_data(task: Task, data: corpus.Data, start: Pipeline | None) -> tuple[list[Sentence], str | None]:
    """The sentences in one span scheme, and that scheme. A warm start keeps its own."""
    sentences = corpus.read_labelled(task, data, "training")
    if start:
        sentences = corpus.in_spelling_of(start.codec.labels, sentences)
        scheme = start.codec.scheme
        corpus.check_span_labels(sentences, scheme)
    else:
        scheme = corpus.find_scheme(sentences) if task.spans else None
    return mark_label_copies(corpus.in_scheme(sentences, scheme, "training")), scheme


def _labels(sentences: Sequence[Sentence], start: Pipeline | None) -> set[str]:
    return label_names(sentences).union(start.codec.labels if start else ())


def _learn_retokenizer(task: Task, sentences: Sequence[Sentence]) -> Retokenizer:
    if not task.learns_tokenization or not all(isinstance(token, str) for row in sentences for token in row.tokens):
        return Retokenizer()  # the encoder reports a token that is no string
    return Retokenizer.learn(sentences, task.split, task.token_separator)


def _load_upstream(task: Task, device: str) -> Pipeline | None:
    name = task.upstream()
    return Pipeline.from_state(model_folder.load(find_model(name)), None, device) if name else None


def _score_dev(task: Task, codec: LabelCodec, gold: Sequence[Sentence], trainer: Trainer) -> float:
    decoder = Decoder(task, codec)
    queries = map(Query, gold)
    labels = chain.from_iterable(
        decoder.labels(lattice, decoder.path(lattice, list(islice(queries, len(lattice.lengths)))))
        for lattice in trainer.dev_lattices()
    )
    scores = task.score(gold, with_labels(gold, labels), codec.scheme)
    return trainer.agree_on(float(scores[scores.main]))


def _checkpoints(task: Task, data: _TrainingData, options: TrainingOptions) -> Checkpoints | None:
    if options.checkpoint is None:
        return None
    model_folder.check_writable(options.checkpoint)
    identity: dict[str, Any] = {
        "task": task.name,
        "task version": task.version,
        "seed": options.run.seed,
        "starting model": options.start and _model_fingerprint(options.start),
        "training data": _data_fingerprint(data.sentences),
        "dev data": _data_fingerprint(data.dev),
    }
    return Checkpoints(options.checkpoint, identity | describe_task(task)["settings"])


def _data_fingerprint(sentences: Iterable[Sentence]) -> str:
    digest = hashlib.sha256()
    for sentence in sentences:
        labels = [sorted(label) if isinstance(label, frozenset) else label for label in sentence.labels or ()]
        columns = {name: list(column) for name, column in sentence.columns.items()}
        digest.update(repr((list(sentence.tokens), sentence.offsets, labels, columns, sentence.weight)).encode())
    return digest.hexdigest()


def _model_fingerprint(pipeline: Pipeline) -> str:
    digest = hashlib.sha256(repr(pipeline.codec.labels).encode())
    for _, array in sorted(pipeline.state().arrays.items()):
        digest.update(array.tobytes())
    return digest.hexdigest()
