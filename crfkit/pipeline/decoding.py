"""From a lattice to tagged sentences."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from crfkit.data.schemes import OPENING, OUTSIDE, join_label, split_label
from crfkit.data.sentence import Sentence, Span, text_and_offsets
from crfkit.data.tagged import Tagged, as_tagged
from crfkit.lattice import Lattice
from crfkit.pipeline.codec import LabelCodec
from crfkit.plugin.task import Task

T = TypeVar("T")
Path = NDArray[np.int32]  # (tokens,): the states of all sentences of a lattice


class Decoder:
    def __init__(self, task: Task, codec: LabelCodec) -> None:
        self.task, self.codec, self.names = task, codec, list(codec.rows)
        states = codec.states
        self._written = np.array(codec.written, object)
        prefixes, self._types = zip(*map(split_label, states.names), strict=True)
        self._opens = np.array([prefix in OPENING for prefix in prefixes])
        self._inside = np.array([name != OUTSIDE for name in states.names])
        # In BIO a span ends only if the next token does not go on with it; other schemes say so in its last label.
        self._continuations = np.array(
            [states.ids.get(join_label("I", name), -1) if states.scheme == "BIO" else -1 for name in self._types]
        )
        # The other state that is written as the same label, or the state itself.
        self._twins = np.array(
            [
                next((twin for twin in codec.rows[label] if twin != state), state)
                for state, label in enumerate(codec.written)
            ]
        )

    def path(self, lattice: Lattice, sentences: Sequence[Sentence]) -> Path:
        if type(self.task).choose is Task.choose:
            return lattice.best_path()
        states = []
        bounds = pairwise(accumulate(map(len, sentences), initial=0))
        probabilities = self.probabilities(lattice)
        for sentence, (start, end) in zip(sentences, bounds, strict=True):
            blind = sentence if sentence.labels is None else replace(sentence, labels=None, spans=None)
            chosen = self.task.choose(blind, probabilities[start:end], self.names)
            states += [row[0] for row in self.codec.annotated_rows(Sentence(sentence.tokens, chosen))]
        return np.array(states, np.int32)

    def labels(self, lattice: Lattice, sentences: Sequence[Sentence]) -> Iterator[list[str]]:
        return _cut(self._written[self.path(lattice, sentences)].tolist(), lattice.lengths.tolist())

    def probabilities(self, lattice: Lattice) -> NDArray[np.floating]:
        """(tokens, labels): the marginals, summed over the states that are written as one label."""
        by_state = lattice.marginals()
        if len(self.names) == len(self.codec.states):
            return by_state
        return np.stack([by_state[:, row].sum(axis=1) for row in self.codec.rows.values()], axis=1)

    def tagged(self, lattice: Lattice, path: Path, sentences: Sequence[Sentence]) -> list[Tagged]:
        lengths = lattice.lengths.tolist()
        labels = _cut(self._written[path].tolist(), lengths)
        confidences = _cut(self._confidences(lattice, path).tolist(), lengths)
        probabilities = np.exp(np.minimum(lattice.path_log_probability(path), 0)).tolist()
        chunks = self._chunks(lattice, path) if self.codec.scheme else None
        results = []
        for index, sentence in enumerate(sentences):
            text, offsets = text_and_offsets(sentence, self.task.token_separator)
            results.append(
                as_tagged(
                    sentence,
                    labels=next(labels),
                    text=text,
                    offsets=offsets,
                    spans=None if chunks is None else [_span(text, offsets, *chunk) for chunk in chunks[index]],
                    confidences=next(confidences),
                    probability=probabilities[index],
                )
            )
        return results

    def _confidences(self, lattice: Lattice, path: Path) -> NDArray[np.floating]:
        confidences = lattice.path_marginals(path)
        if self.codec.scheme != self.codec.states.scheme:
            twins = self._twins[path]
            confidences = confidences + (twins != path) * lattice.marginals()[np.arange(len(path)), twins]
        return np.minimum(confidences, 1)

    def _chunks(self, lattice: Lattice, path: Path) -> list[list[tuple[int, int, str, float]]]:
        """For each sentence, (start, end, type, confidence) of its spans. A lattice's paths are well formed."""
        starts = np.flatnonzero(self._opens[path])
        stops = np.append(np.flatnonzero(self._opens[path] | ~self._inside[path]), len(path))
        ends = stops[np.searchsorted(stops, starts, side="right")]
        confidences = lattice.segment_probabilities(path, starts, ends, self._continuations[path[starts]])
        sentence_ends = np.cumsum(lattice.lengths)
        owners = np.searchsorted(sentence_ends, starts, side="right")
        shifts = (sentence_ends - lattice.lengths)[owners]
        chunks: list[list[tuple[int, int, str, float]]] = [[] for _ in sentence_ends]
        table = (owners, starts - shifts, ends - shifts, path[starts], np.minimum(confidences, 1))
        for owner, start, end, state, confidence in zip(*(column.tolist() for column in table), strict=True):
            chunks[owner].append((start, end, self._types[state], confidence))
        return chunks


def _span(text: str, offsets: Sequence[tuple[int, int]], first: int, end: int, label: str, confidence: float) -> Span:
    start, stop = offsets[first][0], offsets[end - 1][1]
    return Span(start, stop, label, text[start:stop], confidence)


def _cut(values: list[T], lengths: list[int]) -> Iterator[list[T]]:
    return (values[start:end] for start, end in pairwise(accumulate(lengths, initial=0)))
