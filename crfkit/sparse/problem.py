"""What every optimiser works on: the examples, the weights that they call for, and a pass over both."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from crfkit.data.labels import LabelSet
from crfkit.errors import CrfkitError
from crfkit.features.encoded import FeatureRows
from crfkit.kernels.chain.table import new_table
from crfkit.kernels.jit.vector import aligned_zeros, padded
from crfkit.kernels.sparse.learn import Gold, UpdateArrays, Workspace, learn
from crfkit.kernels.sparse.uses import AHEAD, UseArrays, list_uses
from crfkit.lattice import filled
from crfkit.sparse.examples import Examples
from crfkit.sparse.hyperparameters import Hyperparameters
from crfkit.sparse.layout import NO_BOUNDS, NO_IDS, NO_VALUES, WeightLayout, batch_arrays
from crfkit.sparse.pairs import count_pairs, with_pairs_of
from crfkit.sparse.parts import LabelParts
from crfkit.sparse.weights import Weights

Vector = NDArray[np.float32]  # a value for each weight, in the order of Weights.vector
MAX_VALUE = 1e12  # the squares of gradients must stay within float32
MAX_USE_BYTES = 256 << 20  # with more data than that, each pass finds the weights anew
NO_USES = UseArrays(NO_BOUNDS, NO_IDS, NO_VALUES, NO_BOUNDS, NO_IDS, np.zeros(0, np.uint16), NO_VALUES)


class TrainingProblem:
    """`feature_counts` is for states and edges. `make_error` puts a sentence's origin before a message.

    `start` has the weights of a warm start, with parts numbered as here, and maybe fewer features.
    """

    def __init__(
        self,
        labels: LabelSet,
        examples: Examples,
        feature_counts: tuple[int, int],
        hyperparameters: Hyperparameters,
        start: Weights | None,
        make_error: Callable[[int, str], CrfkitError],
    ) -> None:
        if not examples.weights.any():
            raise CrfkitError("every training sentence has the weight 0; give at least one a positive weight")
        self.labels = labels
        self.parts = LabelParts.of(labels)
        self.examples = examples
        self.hyperparameters = hyperparameters
        self._make_error = make_error
        self._magnitudes = _magnitudes(examples, *feature_counts)
        self.counts = count_pairs(examples, self.parts, *feature_counts, hyperparameters)
        self.start: Vector | None = None
        if start is not None:
            counts, starts = zip(*map(with_pairs_of, self.counts, start), strict=True)
            self.counts = Weights(*counts)
            self.start = Weights(*starts).vector()
        self.layout = WeightLayout(self.counts, self.parts)
        self.candidates = None if examples.candidates is None else filled(examples.candidates, len(labels))
        self._batch = batch_arrays(examples.encoded, self.candidates)
        self._gold = Gold(examples.gold.bounds, examples.gold.labels, examples.weights, _forbidden_mask(labels))
        self._losses = np.zeros(len(examples))

    @property
    def centre(self) -> Vector | None:
        """What the penalties pull towards, if not zero."""
        return self.start if self.hyperparameters.stay_near_start else None

    def magnitudes(self) -> Vector:
        """The typical size of the values of each weight's feature. Steps are scaled by it."""
        by_row = [*self._magnitudes, np.ones(len(self.parts) + 1, np.float32)]
        return np.concatenate([np.repeat(rows, table.sizes()) for rows, table in zip(by_row, self.counts, strict=True)])

    def workspace(self) -> Workspace:
        label_count = len(self.labels)
        longest = int(self.examples.encoded.lengths.max())
        has_edges = self.examples.encoded.edges is not None
        if self.candidates is None:
            cells = longest * padded(label_count)
        else:
            cells = int(np.diff(self.candidates.bounds[self.examples.starts]).max())
        edge_cells = has_edges * longest * label_count**2
        table = new_table(label_count)
        parts_and_boundary = len(self.parts) + 1
        return Workspace(
            scratch=aligned_zeros(self.layout.scratch_size(has_edges)),
            emissions=aligned_zeros(cells),
            gradients=aligned_zeros(cells),
            edges=np.zeros(edge_cells, np.float32),
            edge_gradients=np.zeros(edge_cells, np.float32),
            table=table,
            table_gradients=aligned_zeros(table[0].size, np.float64),
            part_by_label=aligned_zeros(parts_and_boundary * padded(label_count) + padded(parts_and_boundary)),
        )

    def listed_uses(self) -> UseArrays:
        """Lists that speed up passes which only collect the gradient, or NO_USES if they would be too large."""
        rows, singles, has_values = list_uses(self.layout.arrays, self._batch, NO_USES)
        tokens = int(self.examples.starts[-1])
        size = 16 * tokens + 4 * rows + 6 * singles + 4 * has_values * (rows + singles)
        if size > MAX_USE_BYTES or padded(len(self.parts)) > 1 << 16:
            return NO_USES
        uses = UseArrays(
            row_bounds=np.zeros(tokens + 1, np.int64),
            row_places=np.zeros(rows + AHEAD, np.int32),
            row_values=np.zeros((rows + 1) * has_values, np.float32),
            single_bounds=np.zeros(tokens + 1, np.int64),
            single_places=np.zeros(singles + AHEAD, np.int32),
            single_cells=np.zeros(singles, np.uint16),
            single_values=np.zeros(singles * has_values, np.float32),
        )
        list_uses(self.layout.arrays, self._batch, uses)
        return uses

    def run_pass(
        self,
        flat: NDArray[np.float32],
        order: NDArray[np.int64],
        update: UpdateArrays,
        space: Workspace,
        uses: UseArrays = NO_USES,
    ) -> float:
        """The weighted loss of these sentences. Threads may run different sentences, each in its own workspace."""
        learn(self.layout.arrays, self._batch, uses, self._gold, flat, order, update, space, self._losses)
        losses = self._losses[order]
        if not np.isfinite(losses).all():
            space.table_gradients.fill(0)
            return np.inf
        return float((losses * self.examples.weights[order]).sum())

    def failure(self) -> CrfkitError:
        """Why a loss was not finite."""
        sentence = int(np.flatnonzero(~np.isfinite(self._losses))[0])
        return self._make_error(
            sentence,
            "no legal sequence of labels fits this sentence's labels and candidates, or its scores overflow; "
            "widen the candidates, or scale large feature values down",
        )


def _forbidden_mask(labels: LabelSet) -> NDArray[np.float32]:
    size = len(labels)
    mask = np.zeros((size + 2, padded(size)), np.float32)
    mask[:, :size][~np.vstack([labels.allowed_transitions, labels.allowed_start, labels.allowed_end])] = -np.inf
    return mask.ravel()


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
    if (largest := max(by_feature.max(initial=0) for by_feature in magnitudes)) > MAX_VALUE:
        raise CrfkitError(f"a feature has values near {largest:.0e}, past the limit of {MAX_VALUE:.0e}; scale it down")
    return [by_feature.astype(np.float32) for by_feature in magnitudes]


def _add_powers(sums: NDArray[np.float64], rows: FeatureRows | None) -> None:
    if rows is not None and rows.values is not None:
        sizes = np.abs(rows.values, dtype=np.float64)
        sums[0] += np.bincount(rows.ids, sizes, sums.shape[1])
        sums[1] += np.bincount(rows.ids, sizes * sizes, sums.shape[1])
