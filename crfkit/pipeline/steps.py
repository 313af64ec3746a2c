"""The five steps that every sentence passes through: read, encode, score, decode, render."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import chain, islice
from typing import Any, TypeVar

from crfkit.data.batching import group_by_size
from crfkit.data.paragraphs import unwrap
from crfkit.data.retokenizer import Retokenizer
from crfkit.data.schemes import find_chunks
from crfkit.data.sentence import Sentence, exact_labels
from crfkit.data.tagged import Tagged
from crfkit.errors import CrfkitError
from crfkit.lattice import Lattice
from crfkit.model import Model
from crfkit.pipeline.calibration import Calibration
from crfkit.pipeline.codec import LabelCodec
from crfkit.pipeline.decoding import Decoder
from crfkit.pipeline.encoding import BatchEncoder
from crfkit.pipeline.inputs import Forced, Item, Query, TagRequest, make_queries, sentences_of
from crfkit.pipeline.rendering import render
from crfkit.plugin.registry import TaskLike, describe_task, rebuild_task
from crfkit.plugin.task import NeuralTask, Task
from crfkit.storage.state import State

T = TypeVar("T")
BATCH_TOKENS = 20_000


@dataclass(frozen=True)
class Pipeline:
    """A task with all that was learned for it. `Tagger` is its public face."""

    task: Task
    codec: LabelCodec
    model: Model
    summary: dict[str, Any]  # of the training: its seed, size and history
    upstream: "Pipeline | None" = None
    retokenizer: Retokenizer = field(default_factory=Retokenizer)
    calibration: Calibration | None = None
    device: str = "cpu"

    @cached_property
    def encoder(self) -> BatchEncoder:
        return make_encoder(self.task, self.codec, self.upstream)

    @cached_property
    def decoder(self) -> Decoder:
        return Decoder(self.task, self.codec, self.calibration)

    def read(
        self, item: Item, forced: Forced | None = None, keep_labels: bool = False, join_lines: bool = False
    ) -> TagRequest:
        unwrapped = unwrap(item, self.task.keeps_hyphen) if join_lines and isinstance(item, str) else None
        sentences = sentences_of(unwrapped.text if unwrapped else item, self.split)
        return TagRequest(item, make_queries(sentences, forced, keep_labels), unwrapped)

    def score(self, queries: Sequence[Query]) -> Lattice:
        """Encode the sentences, and have the model score them."""
        return self.model.lattice(self.encoder.for_tagging(queries))

    def decode(self, queries: Sequence[Query]) -> list[Tagged]:
        """Score the sentences, and give each its labels, spans and confidences."""
        queries = self.with_upstream_column(queries)
        lattice = self.score(queries)
        return self.decoder.tagged(lattice, self.decoder.path(lattice, queries), queries)

    def decode_labels(self, queries: Sequence[Query]) -> Iterator[list[str]]:
        """The same with labels alone, which needs no forward-backward pass."""
        lattice = self.score(queries)
        return self.decoder.labels(lattice, self.decoder.path(lattice, queries))

    def render(self, request: TagRequest, decoded: Sequence[Tagged]) -> Tagged:
        sentences = list(map(self.task.render, decoded))
        if self.upstream:
            name = self.upstream.task.name
            sentences = [
                tagged if name in query.sentence.columns else _without_column(tagged, name)
                for query, tagged in zip(request.queries, sentences, strict=True)
            ]
        return render(request, sentences, has_spans=self.codec.scheme is not None)

    def with_upstream_column(self, queries: Sequence[Query]) -> Sequence[Query]:
        """The encoder would add the upstream model's labels too, but only where `Task.render` cannot see them."""
        if self.upstream is None:
            return queries
        sentences = _add_upstream_column(self.upstream, [query.sentence for query in queries])
        return [Query(sentence, query.forced) for sentence, query in zip(sentences, queries, strict=True)]

    def batches(self, queries: Iterable[Query], batch_tokens: int = BATCH_TOKENS) -> Iterator[list[Query]]:
        limit = min(batch_tokens, self.model.max_batch_tokens)
        return group_by_size(queries, limit, lambda query: len(query.sentence.tokens))

    def in_batches(
        self, requests: Iterable[TagRequest], decode: Callable[[list[Query]], Iterable[T]], batch_tokens: int
    ) -> Iterator[tuple[TagRequest, list[T]]]:
        """Each request with the results of its sentences, lazily. A batch may span requests, and a request batches."""
        for group in group_by_size(requests, batch_tokens, lambda request: 1 + request.token_count):
            queries = [query for request in group for query in request.queries]
            results = chain.from_iterable(map(decode, self.batches(queries, batch_tokens)))
            for request in group:
                yield request, list(islice(results, len(request.queries)))

    def split(self, text: str) -> Sequence[Sentence]:
        return split_as_trained(self.task, self.retokenizer, text)

    def predict(self, sentences: Iterable[Sentence]) -> Iterator[list[str]]:
        """The labels of non-empty sentences."""
        return chain.from_iterable(map(self.decode_labels, self.batches(map(Query, sentences))))

    def calibrated(self, gold: Sequence[Sentence]) -> "Pipeline":
        """With span confidences fitted to these sentences, if they hold enough spans."""
        probabilities = []
        is_right = []
        fully_labelled = [sentence for sentence in gold if self.codec.scheme and exact_labels(sentence)]
        for queries in self.batches(map(Query, fully_labelled)):
            lattice = self.score(queries)
            predicted = self.decoder.chunks(lattice, self.decoder.path(lattice, queries))
            for query, chunks in zip(queries, predicted, strict=True):
                gold_chunks = set(find_chunks(exact_labels(query.sentence) or ()))
                probabilities += [probability for _, _, _, probability, _ in chunks]
                is_right += [chunk[:3] in gold_chunks for chunk in chunks]
        calibration = Calibration.fit(probabilities, is_right)
        return replace(self, calibration=calibration) if calibration else self

    def state(self) -> State:
        state = State({"task": describe_task(self.task), "training": self.summary})
        if corrections := self.retokenizer.to_json():
            state.values["retokenizer"] = corrections
        if self.calibration:
            state.values["calibration"] = self.calibration._asdict()
        state.put("labels", self.codec.state()).put("model", self.model.state())
        return state.put("upstream", self.upstream.state()) if self.upstream else state

    @classmethod
    def from_state(cls, state: State, given_task: TaskLike | None, device: str) -> "Pipeline":
        values = state.values
        task = rebuild_task(values["task"], given_task)
        codec = LabelCodec.from_state(state.part("labels"))
        return cls(
            task,
            codec,
            task._model(codec.states, state.part("model"), device),
            values["training"],
            cls.from_state(state.part("upstream"), None, device) if "upstream" in values else None,
            Retokenizer.from_json(values.get("retokenizer", {})),
            Calibration(**values["calibration"]) if "calibration" in values else None,
            device,
        )


def make_encoder(task: Task, codec: LabelCodec, upstream: Pipeline | None) -> BatchEncoder:
    return BatchEncoder(task, codec, partial(_add_upstream_column, upstream))


def split_as_trained(task: Task, retokenizer: Retokenizer, text: str) -> Sequence[Sentence]:
    sentences = [sentence for sentence in task.split(text) if sentence.tokens]
    if any(sentence.text is None or sentence.offsets is None for sentence in sentences):
        raise CrfkitError(f"{task.name}: split() must give each sentence the whole text and its tokens' offsets")
    return retokenizer.apply(sentences)


def check_device(task: Task, upstream: Pipeline | None, device: str) -> None:
    """Refuse a device that no model in the chain would use."""
    if device == "cpu" or isinstance(task, NeuralTask):
        return
    if upstream is None:
        raise CrfkitError(f"{task.name} is a sparse task, which runs on the CPU alone; leave out --device {device}")
    check_device(upstream.task, upstream.upstream, device)


def _add_upstream_column(upstream: Pipeline | None, sentences: list[Sentence]) -> list[Sentence]:
    """Give each sentence the upstream model's labels, unless it brings its own, such as cross-validated ones."""
    if upstream is None:
        return sentences
    name = upstream.task.name
    labels = upstream.predict(sentence for sentence in sentences if name not in sentence.columns)
    return [
        sentence if name in sentence.columns else replace(sentence, columns={**sentence.columns, name: next(labels)})
        for sentence in sentences
    ]


def _without_column(tagged: Tagged, name: str) -> Tagged:
    return replace(tagged, columns={key: values for key, values in tagged.columns.items() if key != name})
