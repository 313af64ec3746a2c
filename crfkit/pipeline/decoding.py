"""The decode step: from a lattice to labels, spans and confidences."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from crfkit.data.schemes import OPENING, OUTSIDE, join_label, split_label
from crfkit.data.sentence import Span, text_and_offsets
from crfkit.data.tagged import Tagged, as_tagged
from crfkit.lattice import Lattice
from crfkit.pipeline.calibration import Calibration
from crfkit.pipeline.codec import LabelCodec
from crfkit.pipeline.inputs import Query
from crfkit.plugin.task import Task

T = TypeVar("T")
Path = NDArray[np.int32]  # (tokens,): the states of all the sentences of a lattice
# A span in token positions: its start, end and type, its probability under the model, and the same calibrated.
ScoredChunk = tuple[int, int, str, float, float]


class Decoder:
    def __init__(self, task: Task, codec: LabelCodec, calibration: Calibration | None = None) -> None:
        self._task = task
        self._codec = codec
        self._calibration = calibration
        states = codec.states
        self._label_of_state = np.array(codec.label_of_state, object)
        self._span_types = [split_label(name)[1] for name in states.names]
        self._opens_span = np.array([split_label(name)[0] in OPENING for name in states.names])
        self._is_outside = np.array([name == OUTSIDE for name in states.names])
        # In BIO a span ends only if the next token does not continue it. Other schemes say so in its last label.
        self._continuations = np.array(
            [states.ids.get(join_label("I", name), -1) if states.scheme == "BIO" else -1 for name in self._span_types]
        )
        # The other state that is written as the same label, or the state itself.
        self._twins = np.array(
            [
                next((twin for twin in codec.rows[label] if twin != state), state)
                for state, label in enumerate(codec.label_of_state)
            ]
        )

    def path(self, lattice: Lattice, queries: Sequence[Query]) -> Path:
        """The Viterbi path, unless the task chooses its labels from the marginals."""
        if self._task.choose is None:
            return lattice.best_path()
        states = []
        marginals = self.marginals(lattice)
        bounds = pairwise(accumulate(lattice.lengths.tolist(), initial=0))
        for (sentence, _), (start, end) in zip(queries, bounds, strict=True):
            chosen = self._task.choose(sentence.without_gold(sentence.tokens), marginals[start:end], self._codec.labels)
            if len(chosen) != len(sentence):
                raise sentence.error(f"choose() gave {len(chosen)} labels for {len(sentence)} tokens")
            states += [row[0] for row in self._codec.annotated_rows(sentence, list(chosen))]
        return np.array(states, np.int32)

    def labels(self, lattice: Lattice, path: Path) -> Iterator[list[str]]:
        """The path's labels, sentence by sentence."""
        return _by_sentence(self._label_of_state[path].tolist(), lattice)

    def marginals(self, lattice: Lattice) -> NDArray[np.floating]:
        """(tokens, labels): the marginals, summed over the states that are written as one label."""
        by_state = lattice.marginals()
        if len(self._codec.labels) == len(self._codec.states):
            return by_state
        return np.stack([by_state[:, row].sum(axis=1) for row in self._codec.rows.values()], axis=1)

    def tagged(self, lattice: Lattice, path: Path, queries: Sequence[Query]) -> list[Tagged]:
        labels = self.labels(lattice, path)
        confidences = _by_sentence(self._token_confidences(lattice, path).tolist(), lattice)
        probabilities = np.exp(np.minimum(lattice.path_log_probability(path), 0)).tolist()
        chunks = self.chunks(lattice, path) if self._codec.scheme else None
        results = []
        for index, (sentence, forced) in enumerate(queries):
            text, offsets = text_and_offsets(sentence, self._task.token_separator)
            spans = None if chunks is None else [_span(text, offsets, chunk, forced) for chunk in chunks[index]]
            results.append(
                as_tagged(
                    sentence,
                    labels=next(labels),
                    text=text,
                    offsets=offsets,
                    spans=spans,
                    confidences=next(confidences),
                    probability=probabilities[index],
                )
            )
        return results

    def chunks(self, lattice: Lattice, path: Path) -> list[list[ScoredChunk]]:
        """The spans of each sentence, in token positions. A lattice's paths are always well formed."""
        starts = np.flatnonzero(self._opens_span[path])
        stops = np.append(np.flatnonzero(self._opens_span[path] | self._is_outside[path]), len(path))
        ends = stops[np.searchsorted(stops, starts, side="right")]
        first_states = path[starts]
        probabilities = np.minimum(
            lattice.segment_probabilities(path, starts, ends, self._continuations[first_states]), 1
        )
        confidences = self._calibration.apply(probabilities) if self._calibration else probabilities
        sentence_ends = np.cumsum(lattice.lengths)
        sentences = np.searchsorted(sentence_ends, starts, side="right")
        sentence_starts = (sentence_ends - lattice.lengths)[sentences]
        chunks: list[list[ScoredChunk]] = [[] for _ in sentence_ends]
        table = (sentences, starts - sentence_starts, ends - sentence_starts, first_states, probabilities, confidences)
        for sentence, start, end, state, probability, confidence in zip(*map(np.ndarray.tolist, table), strict=True):
            chunks[sentence].append((start, end, self._span_types[state], probability, confidence))
        return chunks

    def _token_confidences(self, lattice: Lattice, path: Path) -> NDArray[np.floating]:
        confidences = lattice.path_marginals(path)
        if self._codec.scheme != self._codec.states.scheme:
            twins = self._twins[path]
            confidences = confidences + (twins != path) * lattice.marginals()[np.arange(len(path)), twins]
        return np.minimum(confidences, 1)


def _span(text: str, offsets: Sequence[tuple[int, int]], scored: ScoredChunk, forced: Sequence[object] | None) -> Span:
    first, last_end, span_type, probability, confidence = scored
    start = offsets[first][0]
    end = offsets[last_end - 1][1]
    # Calibration measures the model's mistakes, and a span that the user forced is none of them.
    is_forced = forced and all(isinstance(label, str) for label in forced[first:last_end])
    return Span(start, end, span_type, text[start:end], probability if is_forced else confidence)


def _by_sentence(values: list[T], lattice: Lattice) -> Iterator[list[T]]:
    return (values[start:end] for start, end in pairwise(accumulate(lattice.lengths.tolist(), initial=0)))
