"""What every optimiser works on: the examples, the weights that they call for, and a pass over both."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from crfkit.data.labels import LabelSet
from crfkit.errors import CrfkitError
from crfkit.features.encoded import FeatureRows
from crfkit.kernels.chain.table import new_table
from crfkit.kernels.jit.vector import aligned_zeros, padded
from crfkit.kernels.sparse.learn import Truth, Update, Workspace, learn
from crfkit.lattice import filled
from crfkit.sparse.examples import Examples
from crfkit.sparse.layout import Layout, kernel_inputs
from crfkit.sparse.pairs import count_pairs, with_pairs_of
from crfkit.sparse.parts import Parts
from crfkit.sparse.recipe import Recipe
from crfkit.sparse.weights import Weights

Vector = NDArray[np.float32]  # a value for each weight, in the order of Weights.vector
MAX_VALUE = 1e12  # the squares of gradients must stay within float32


class Problem:
    """`feature_counts` is for states and edges. `start` has parts numbered as here, and maybe fewer features."""

    def __init__(
        self,
        labels: LabelSet,
        examples: Examples,
        feature_counts: tuple[int, int],
        recipe: Recipe,
        start: Weights | None,
        blame: Callable[[int, str], CrfkitError],
    ) -> None:
        if not examples.weights.any():
            raise CrfkitError("every training sentence has the weight 0; give at least one a positive weight")
        self.labels, self.examples, self.recipe, self.parts = labels, examples, recipe, Parts.of(labels)
        self._blame = blame
        self._magnitudes = _magnitudes(examples, *feature_counts)
        self.counts = count_pairs(examples, self.parts, *feature_counts, recipe)
        self.start: Vector | None = None
        if start is not None:
            counts, starts = zip(*map(with_pairs_of, self.counts, start), strict=True)
            self.counts, self.start = Weights(*counts), Weights(*starts).vector()
        self.layout = Layout(self.counts, self.parts)
        self.candidates = None if examples.candidates is None else filled(examples.candidates, len(labels))
        self._inputs = kernel_inputs(examples.encoded, self.candidates)
        self._truth = Truth(examples.gold.bounds, examples.gold.labels, examples.weights, _barriers(labels))
        self._losses = np.zeros(len(examples))

    @property
    def centre(self) -> Vector | None:
        """What the penalties pull towards, if not zero."""
        return self.start if self.recipe.stay_near_start else None

    def magnitudes(self) -> Vector:
        """The typical size of the values of each weight's feature. Steps are scaled by it."""
        by_row = [*self._magnitudes, np.ones(len(self.parts) + 1, np.float32)]
        return np.concatenate([np.repeat(own, table.sizes()) for own, table in zip(by_row, self.counts, strict=True)])

    def workspace(self) -> Workspace:
        size, encoded, candidates = len(self.labels), self.examples.encoded, self.candidates
        longest, has_edges = int(encoded.lengths.max()), encoded.edges is not None
        scores = (
            longest * padded(size) if candidates is None else np.diff(candidates.bounds[self.examples.starts]).max()
        )
        edges, parts, table = has_edges * longest * size * size, len(self.parts) + 1, new_table(size)
        return Workspace(
            aligned_zeros(self.layout.scratch_size(has_edges)),
            aligned_zeros(int(scores)),
            aligned_zeros(int(scores)),
            np.zeros(edges, np.float32),
            np.zeros(edges, np.float32),
            table,
            aligned_zeros(table[0].size, np.float64),
            aligned_zeros(parts * padded(size) + padded(parts)),
            np.zeros(2 * longest, np.int32),
        )

    def run(self, flat: NDArray[np.float32], order: NDArray[np.int64], update: Update, space: Workspace) -> float:
        """The weighted loss of these sentences. Threads may run different sentences, each in its own workspace."""
        learn(self.layout.network, self._inputs, self._truth, flat, order, update, space, self._losses)
        losses = self._losses[order]
        if not np.isfinite(losses).all():
            space.table_gradients.fill(0)
            return np.inf
        return float((losses * self.examples.weights[order]).sum())

    def failure(self) -> CrfkitError:
        """Why a loss was not finite."""
        sentence = int(np.flatnonzero(~np.isfinite(self._losses))[0])
        return self._blame(
            sentence,
            "no legal sequence of labels fits this sentence's labels and candidates, or its scores overflow; "
            "widen the candidates, or scale large feature values down",
        )


def _barriers(labels: LabelSet) -> NDArray[np.float32]:
    size = len(labels)
    barriers = np.zeros((size + 2, padded(size)), np.float32)
    barriers[:, :size][~np.vstack([labels.allowed_transitions, labels.allowed_start, labels.allowed_end])] = -np.inf
    return barriers.ravel()


def _magnitudes(examples: Examples, state_count: int, edge_count: int) -> list[NDArray[np.float32]]:
    """For state, edge and dense features: sum(v^2) / sum|v|, which heeds a rare large value and ignores zeros."""
    dimensions = 0 if examples.encoded.dense is None else examples.encoded.dense.shape[1]
    sums = [np.zeros((2, count)) for count in (state_count, edge_count, dimensions)]
    for piece in examples.pieces():
        _add_powers(sums[0], piece.encoded.states)
        _add_powers(sums[1], piece.encoded.edges)
        if piece.encoded.dense is not None:
            sizes = np.abs(piece.encoded.dense, dtype=np.float64)
            sums[2] += sizes.sum(axis=0), np.square(sizes).sum(axis=0)
    magnitudes = [np.divide(squares, sizes, out=np.ones(len(sizes)), where=sizes > 0) for sizes, squares in sums]
    if (largest := max(own.max(initial=0) for own in magnitudes)) > MAX_VALUE:
        raise CrfkitError(f"a feature has values near {largest:.0e}, past the limit of {MAX_VALUE:.0e}; scale it down")
    return [own.astype(np.float32) for own in magnitudes]


def _add_powers(sums: NDArray[np.float64], rows: FeatureRows | None) -> None:
    if rows is not None and rows.values is not None:
        sizes = np.abs(rows.values, dtype=np.float64)
        sums[0] += np.bincount(rows.ids, sizes, sums.shape[1])
        sums[1] += np.bincount(rows.ids, sizes * sizes, sums.shape[1])
