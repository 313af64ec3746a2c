"""Sentences as scores, and everything that a linear-chain CRF can say about them."""

import operator
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from crfkit.data.candidates import Candidates
from crfkit.data.labels import LabelSet
from crfkit.errors import CrfkitError
from crfkit.kernels.chain import batch
from crfkit.kernels.chain.n_best import n_best_paths
from crfkit.kernels.chain.table import new_table, prepare
from crfkit.kernels.jit.pool import cut_shards, run_shards
from crfkit.kernels.jit.vector import aligned_zeros

# A shard is worth a thread from about this many cells. Their number never depends on the threads, so neither do sums.
SHARD_CELLS = 100_000
MAX_SHARDS = 16

_NO_BOUNDS = np.empty(0, np.int64)
_NO_LABELS = np.empty(0, np.int32)
_NO_EDGES = np.empty(0, np.float32)
_NO_WEIGHTS = np.empty(0, np.float64)


class Transitions:
    """The scores that no input changes, prepared once: `scores[i, j]` is for label j after label i."""

    def __init__(self, scores: ArrayLike, start: ArrayLike | None = None, end: ArrayLike | None = None) -> None:
        shape = np.shape(scores)
        if len(shape) != 2 or shape[0] != shape[1] or not shape[0]:
            raise CrfkitError(f"transition scores must have the shape (labels, labels), but got {shape}")
        self.size = size = shape[0]
        self.table = new_table(size)
        self.table[0, :size, :size] = scores
        for row, name, values in ((size, "start", start), (size + 1, "end", end)):
            if values is not None:
                _check_shape(f"{name} scores", np.shape(values), (size,))
                self.table[0, row, :size] = values
        if not self.table[0].max() < np.inf:
            raise CrfkitError("the transition scores hold NaN or +inf; if training diverged, lower the learning rate")
        prepare(self.table)

    @classmethod
    def of(
        cls, labels: LabelSet, scores: ArrayLike, start: ArrayLike | None = None, end: ArrayLike | None = None
    ) -> "Transitions":
        """With the transitions that the labels' span scheme rules out forbidden."""
        return cls(
            np.where(labels.allowed_transitions, scores, -np.inf),
            np.where(labels.allowed_start, 0 if start is None else start, -np.inf),
            np.where(labels.allowed_end, 0 if end is None else end, -np.inf),
        )


class Loss(NamedTuple):
    """The negative log likelihood of each sentence, and the gradients of their weighted sum.

    Attributes:
        values: (sentences,): -log P(gold).
        emissions: The gradient of the emissions, in their shape.
        transitions: (labels + 2, labels): the gradient of the transitions, then of the start, then of the end.
        edges: The gradient of the edges, in their shape, if there are any.
    """

    values: NDArray[np.float64]
    emissions: NDArray[np.float32]
    transitions: NDArray[np.float64]
    edges: NDArray[np.float32] | None


class _Posterior(NamedTuple):
    log_z: NDArray[np.float64]  # (sentences,)
    marginals: NDArray[np.float32]  # (cells,)
    alpha: NDArray[np.float64]  # (cells,): the forward probabilities
    in_log_space: NDArray[np.bool_]  # (sentences,): whether `alpha` holds logarithms


class Lattice:
    """Exact inference in a linear-chain CRF, on plain arrays of scores.

    A path gives each token a label, numbered from 0. Its score is the sum of its emissions and transitions, and its
    probability is exp(score) / Z. Scores are taken as float32, and -inf forbids. Several sentences lie end to end, with
    no padding, and so do the results that have a row for each token. The lattice may keep the arrays without a copy,
    so leave them unchanged while it is in use.

    Args:
        emissions: (tokens, labels): the score of each label at each token.
        transitions: (labels, labels): `transitions[i, j]` is the score of label j after label i.
        lengths: (sentences,): how many tokens each sentence has. By default, all tokens are one sentence.
        start: (labels,): the score of a sentence's first label.
        end: (labels,): the score of a sentence's last label.
        candidates: For each token, the only labels that it may have, or None for any.
        edges: (tokens, labels, labels): `edges[t, i, j]` is added to the transition from i to j into token t.
        threads: How many threads share the sentences. Their number changes no result.
    """

    def __init__(
        self,
        emissions: ArrayLike,
        transitions: ArrayLike | Transitions,
        lengths: ArrayLike | None = None,
        *,
        start: ArrayLike | None = None,
        end: ArrayLike | None = None,
        candidates: Candidates | Sequence[Iterable[int] | None] | None = None,
        edges: ArrayLike | None = None,
        threads: int = 1,
    ) -> None:
        # crfkit's models pass prepared Transitions. Their emissions may then have padding columns or, with candidates,
        # be flat, with one score for each label of `filled(candidates)`.
        scores = _as_array(emissions, np.float32)
        if not isinstance(transitions, Transitions):
            transitions = Transitions(transitions, start, end)
            if scores.ndim != 2 or scores.shape[1] != transitions.size:
                raise CrfkitError(
                    f"emissions must have the shape (tokens, {transitions.size}), but got {scores.shape}; "
                    "put the tokens of several sentences end to end, and give their lengths"
                )
        elif start is not None or end is not None:
            raise CrfkitError("prepared Transitions hold the start and end scores; give these to Transitions")
        if candidates is not None and not isinstance(candidates, Candidates):
            candidates = _label_rows(candidates, "candidates")
        if lengths is None:
            lengths = scores.shape[:1] if candidates is None else [len(candidates)]
        self.lengths, self._starts = _checked_lengths(lengths)
        self._label_count = label_count = transitions.size
        self._tokens = tokens = int(self._starts[-1])
        self._threads = threads
        self._shape = scores.shape
        if candidates is not None:
            _check_shape("candidates", (len(candidates),), (tokens,))
            candidates = filled(candidates, label_count)
        self._candidates = candidates
        if candidates is not None and scores.ndim == 1:
            _check_shape("emissions, one for each candidate,", scores.shape, candidates.labels.shape)
        elif scores.ndim != 2 or len(scores) != tokens or scores.shape[1] < label_count:
            _check_shape("emissions", scores.shape, (tokens, label_count))
        elif candidates is not None:
            scores = scores[_cells(candidates)]
        self._scores = scores.reshape(-1)
        self._has_edges = edges is not None
        if edges is not None:
            _check_shape("edges", np.shape(edges), (tokens, label_count, label_count))
        self._batch = (
            transitions.table,
            self._starts,
            self._scores,
            self._shape[-1],
            _NO_BOUNDS if candidates is None else candidates.bounds,
            _NO_LABELS if candidates is None else candidates.labels,
            _NO_EDGES if edges is None else _as_array(edges, np.float32).reshape(-1),
        )
        self._known_posterior: _Posterior | None = None

    def log_partition(self) -> NDArray[np.float64]:
        """(sentences,): log Z, the logarithm of the sum of exp(score) over all paths, by the forward algorithm."""
        return self._posterior().log_z.copy()

    def best_path(self) -> NDArray[np.int32]:
        """(tokens,): the labels of each sentence's likeliest path, by Viterbi's algorithm."""
        path = np.empty(self._tokens, np.int32)
        self._run(lambda shard: batch.best_paths(self._batch, *shard, path), self._shards())
        return path

    def marginals(self) -> NDArray[np.float32]:
        """(tokens, labels): the probability of each label at each token, by forward-backward."""
        cells = self._posterior().marginals
        if self._candidates is None:
            return cells.reshape(self._shape)[:, : self._label_count].copy()
        return _spread(cells, self._candidates, self._label_count)

    def path_marginals(self, path: ArrayLike) -> NDArray[np.float32]:
        """(tokens,): the probability of the path's label at each token."""
        return self._read(path)[2]

    def path_log_probability(self, path: ArrayLike) -> NDArray[np.float64]:
        """(sentences,): the log probability of each sentence's part of the path, which is -inf if it is forbidden."""
        return self._read(path)[1] - self._posterior().log_z

    def segment_probabilities(
        self, path: ArrayLike, starts: ArrayLike, ends: ArrayLike, not_followed_by: ArrayLike | None = None
    ) -> NDArray[np.float64]:
        """(segments,): the probability that tokens `starts[n]` to `ends[n]`, the end excluded, have the path's labels.

        If `not_followed_by[n]` is not -1, the sentence's next token must also not have that label.
        """
        starts, ends = _as_array(starts, np.int64), _as_array(ends, np.int64)
        followers = np.full(len(starts), -1) if not_followed_by is None else _as_array(not_followed_by, np.int64)
        for values in (starts, ends, followers):
            _check_shape("the segments' starts, ends and followers", values.shape, (len(starts),))
        sentences = self._starts.searchsorted(starts, "right") - 1
        probabilities = np.empty(len(starts))
        segments = (self._read(path)[0], sentences, starts, ends, followers)
        bad = batch.segment_probabilities(self._batch, *self._posterior()[1:], *segments, probabilities)
        if bad >= 0:
            raise CrfkitError(
                f"segment {bad}, tokens {starts[bad]} to {ends[bad]}, is empty, is not inside one sentence, "
                "or has a follower that is no label"
            )
        return probabilities

    def n_best(self, n: int) -> list[list[tuple[NDArray[np.int32], float]]]:
        """For each sentence, its n likeliest paths with their log probabilities, best first. Fewer if fewer exist."""
        if n < 1:
            raise CrfkitError(f"n must be 1 or more, but got {n}")
        cells = self._starts * self._shape[-1] if self._candidates is None else self._candidates.bounds[self._starts]
        sentences = zip(self._posterior().log_z.tolist(), self.lengths.tolist(), np.diff(cells).tolist(), strict=True)
        return [
            [(path, min(score - log_z, 0.0)) for path, score in n_best_paths(self._batch, index, length, size, n)]
            for index, (log_z, length, size) in enumerate(sentences)
        ]

    def loss(
        self, gold: Candidates | Sequence[int | Iterable[int] | None] | np.ndarray, weights: ArrayLike | None = None
    ) -> Loss:
        """-log P(gold) for each sentence, and the gradients of the sum, in which each sentence has its weight.

        `gold` has for each token its label, a set of labels, or None if it is unknown. P(gold) is the probability of
        all the paths that agree with it.
        """
        if not isinstance(gold, Candidates):
            gold = _label_rows(gold, "gold labels")
        _check_shape("gold labels", (len(gold),), (self._tokens,))
        gold, _ = _checked(gold, self._label_count, "gold labels")
        if weights is not None:
            _check_shape("weights", np.shape(weights), self.lengths.shape)
        values = np.empty(len(self.lengths))
        cells = np.zeros(len(self._scores), np.float32)
        edges = np.empty((self._tokens, self._label_count, self._label_count), np.float32) if self._has_edges else None
        arguments = (
            gold.bounds,
            gold.labels,
            _NO_WEIGHTS if weights is None else _as_array(weights, np.float64),
            values,
            cells,
            _NO_EDGES if edges is None else edges.ravel(),
        )
        tables = {shard: aligned_zeros(self._batch[0].shape[1:], np.float64) for shard in self._shards()}
        try:
            self._run(lambda shard: batch.losses(self._batch, *shard, *arguments, tables[shard]), list(tables))
        except _NoDistribution:
            self._posterior()  # tells a sentence without a legal path from one with NaN
            raise
        first_table, *other_tables = tables.values()
        if self._candidates is not None and len(self._shape) == 2:
            cells = _spread(cells, self._candidates, self._shape[1])
        return Loss(values, cells.reshape(self._shape), sum(other_tables, first_table)[:, : self._label_count], edges)

    def _posterior(self) -> _Posterior:
        if self._known_posterior is None:
            sentences = len(self.lengths)
            cells = len(self._scores)
            out = _Posterior(
                np.zeros(sentences), np.empty(cells, np.float32), np.empty(cells), np.empty(sentences, bool)
            )
            self._run(lambda shard: batch.posteriors(self._batch, *shard, *out), self._shards())
            self._known_posterior = out
        return self._known_posterior

    def _read(self, path: ArrayLike) -> tuple[NDArray[np.int32], NDArray[np.float64], NDArray[np.float32]]:
        """The checked path, its score in each sentence and its marginal at each token."""
        labels = _as_array(path, np.int32)
        _check_shape("the path", labels.shape, (self._tokens,))
        scores = np.empty(len(self.lengths))
        marginals = np.empty(self._tokens, np.float32)
        if not batch.read_path(self._batch, labels, self._posterior().marginals, scores, marginals):
            raise CrfkitError(
                f"a path's labels go from 0 to {self._label_count - 1}, but got {labels.min()} to {labels.max()}"
            )
        return labels, scores, marginals

    def _shards(self) -> list[tuple[int, int]]:
        # Each shard sums into a table of its own, which must stay small beside its emissions.
        count = min(len(self._scores) // SHARD_CELLS, self._tokens // self._label_count, MAX_SHARDS)
        return cut_shards(self.lengths, count) if count > 1 else [(0, len(self.lengths))]

    def _run(self, work: Callable[[tuple[int, int]], tuple[int, float]], shards: list[tuple[int, int]]) -> None:
        for index, value in run_shards(work, shards, self._threads):
            if index >= 0:
                raise _failure(index, value)


class _NoDistribution(CrfkitError):
    pass


def filled(candidates: Candidates, size: int) -> Candidates:
    """Checked, and with each empty row, which allows any label, spelled out as all `size` of them."""
    candidates, empty = _checked(candidates, size, "candidates")
    if not empty:
        return candidates
    counts = np.diff(candidates.bounds)
    is_empty = counts == 0
    counts[is_empty] = size
    spelled = np.repeat(is_empty, counts)
    labels = np.empty(len(spelled), np.int32)
    labels[spelled], labels[~spelled] = np.tile(np.arange(size, dtype=np.int32), empty), candidates.labels
    return Candidates(np.concatenate([[0], np.cumsum(counts)]), labels)


def _label_rows(tokens: Iterable[Any], name: str) -> Candidates:
    """From a label, several labels or None for each token."""
    rows = []
    for token, given in enumerate(tokens):
        try:
            row = sorted(map(operator.index, set(given) if isinstance(given, Iterable) else [given]))
        except TypeError:
            row = []
        if given is not None and not (row and row[0] >= 0 and row[-1] < 2**31):
            raise CrfkitError(f"the {name} of token {token} must be label numbers, or None, but are {given!r:.60}")
        rows.append(row)
    return Candidates.from_rows(rows)


def _checked(candidates: Candidates, size: int, name: str) -> tuple[Candidates, int]:
    """In the kernels' types, with the number of empty rows."""
    bounds, labels = _as_array(candidates.bounds, np.int64), _as_array(candidates.labels, np.int32)
    if bounds.ndim != 1 or labels.ndim != 1 or not len(bounds) or bounds[0] != 0 or bounds[-1] != len(labels):
        raise CrfkitError(f"the bounds of the {name} must go from 0 to their number, {labels.size}")
    empty = batch.count_empty_rows(bounds, labels, size)
    if empty < 0:
        token = -1 - empty
        given = labels[bounds[token] : bounds[token + 1]].tolist()
        raise CrfkitError(f"the {name} of token {token} must ascend within 0 to {size - 1}, but are {given!s:.80}")
    return Candidates(bounds, labels), empty


def _checked_lengths(given: ArrayLike) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The lengths, and each sentence's first token followed by the number of tokens."""
    lengths = _as_array(given, np.int64)
    if lengths.shape == (1,) and 0 <= (length := lengths.item()) < 2**31:  # the quicker way for one sentence
        return lengths, np.array([0, length], np.int64)
    if lengths.ndim != 1 or (len(lengths) and not 0 <= lengths.min() <= lengths.max() < 2**31):
        raise CrfkitError(f"lengths must be one count of tokens for each sentence, but got {lengths.tolist()!s:.80}")
    starts = np.zeros(len(lengths) + 1, np.int64)
    np.add.accumulate(lengths, out=starts[1:])
    return lengths, starts


def _as_array(values: ArrayLike, dtype: DTypeLike) -> NDArray[Any]:
    """As the kernels need it: contiguous, aligned and of this type."""
    array = np.asarray(values)
    if array.dtype == dtype and array.flags.c_contiguous and array.flags.aligned:
        return array
    converted = np.array(array, dtype, order="C")
    if converted.dtype.kind == "i" and not np.array_equal(converted, array):
        raise CrfkitError(f"expected whole numbers that fit {converted.dtype}, but got {array.tolist()!s:.80}")
    return converted


def _check_shape(name: str, shape: tuple[int, ...], expected: tuple[int, ...]) -> None:
    if shape != expected:
        raise CrfkitError(f"{name} must have the shape {expected}, but got {shape}")


def _cells(candidates: Candidates) -> tuple[NDArray[np.int64], NDArray[np.int32]]:
    """The token and the label of each candidate."""
    return np.repeat(np.arange(len(candidates)), np.diff(candidates.bounds)), candidates.labels


def _spread(values: NDArray[np.float32], candidates: Candidates, columns: int) -> NDArray[np.float32]:
    table = np.zeros((len(candidates), columns), np.float32)
    table[_cells(candidates)] = values
    return table


def _failure(index: int, value: float) -> CrfkitError:
    """The error for a sentence whose best score, log Z or loss is not finite."""
    where = f"sentence {index} of the batch"
    if value == -np.inf:
        return CrfkitError(
            f"{where} has no legal path; its forced or candidate labels, or scores of -inf, rule out all"
        )
    if value == np.inf:
        return CrfkitError(f"the gold labels of {where} are illegal: they take a forbidden transition or label")
    return _NoDistribution(f"the scores of {where} hold NaN or +inf; if training diverged, lower the learning rate")
