"""Which pairs of a feature and a label part get a weight: as a rule, those seen together in training."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from crfkit.candidates import Candidates
from crfkit.errors import CrfkitError
from crfkit.features.encoded import FeatureRows
from crfkit.sparse.examples import Examples
from crfkit.sparse.parts import Parts
from crfkit.sparse.recipe import Recipe
from crfkit.sparse.table import Table
from crfkit.sparse.weights import Weights

MAX_WEIGHTS = 500_000_000
# A feature whose value is zero still makes its pair, as in CRFsuite, but a sparse product drops zero sums.
TRACE = np.float32(1e-20)


def count_pairs(examples: Examples, parts: Parts, state_count: int, edge_count: int, recipe: Recipe) -> Weights:
    """The pairs that get a weight. In place of each weight is its frequency: the sum of its feature's |values|."""
    size = len(parts)
    shapes = ((size, state_count), (size * size if edge_count else 1, edge_count), (size + 1, size + 1))
    totals = [sparse.csr_array(shape, dtype=np.float32) for shape in shapes]
    for piece in examples.pieces():
        for index, counts in _piece_counts(piece, parts, state_count, edge_count, recipe):
            totals[index] += counts
    states, edges, transitions = map(_frequent, totals, (size, size * size, size + 1), [recipe.min_freq] * 3)
    if recipe.all_possible_states:
        states = _filled(states, states.sizes() > 0)
    if recipe.all_possible_transitions:
        transitions = _filled(transitions, np.ones(size + 1, bool))
    if recipe.all_possible_states and recipe.all_possible_transitions:
        edges = _filled(edges, edges.sizes() > 0)
    if not recipe.boundary_weights:
        transitions = transitions.where((transitions.rows() < size) & (transitions.columns < size))
    dimensions = 0 if examples.encoded.dense is None else examples.encoded.dense.shape[1]
    dense = Table.full(np.full((dimensions, size), examples.starts[-1] / size))
    return Weights(states, edges, dense, transitions)


def with_pairs_of(counts: Table, start: Table) -> tuple[Table, Table]:
    """Both tables over the pairs that either has."""
    keys = np.union1d(counts.keys(), start.keys())
    joined = Table.from_keys(keys, np.zeros(len(keys)), counts.height, counts.width)
    return _spread(counts, joined), _spread(start, joined)


def _piece_counts(
    piece: Examples, parts: Parts, state_count: int, edge_count: int, recipe: Recipe
) -> Iterator[tuple[int, sparse.csr_array]]:
    """For states (0), edges (1) and transitions (2): a matrix of (columns, features)."""
    encoded = piece.encoded
    token_weights = np.repeat(piece.weights, encoded.lengths)
    seen = gold = _parts_by_token(piece.gold, parts)
    if recipe.candidate_states and piece.candidates is not None:
        seen = gold.maximum(_parts_by_token(piece.candidates, parts))
    yield 0, _count(seen, token_weights, encoded.states, state_count)
    if edge_count and encoded.edges is not None:
        yield 1, _count(_pairs_by_token(seen, piece.starts), token_weights, encoded.edges, edge_count)
    yield 2, _count_transitions(gold, token_weights, piece.starts)


def _parts_by_token(rows: Candidates, parts: Parts) -> sparse.csr_array:
    """(tokens, parts): 1 where any of a token's labels has the part."""
    labels = len(parts.bounds) - 1
    by_label = sparse.csr_array((np.ones(len(parts.ids), np.float32), parts.ids, parts.bounds), (labels, len(parts)))
    by_token = sparse.csr_array((np.ones(len(rows.labels), np.float32), rows.labels, rows.bounds), (len(rows), labels))
    return (by_token @ by_label).sign()


def _pairs_by_token(by_token: sparse.csr_array, starts: NDArray[np.int64]) -> sparse.csr_array:
    """(tokens, parts * parts): 1 for each part of the token before with each of the token's own."""
    tokens, size = by_token.shape
    bounds = by_token.indptr.astype(np.int64)
    own = np.diff(bounds)
    sizes = own * np.roll(own, 1)
    sizes[starts[:-1]] = 0
    pair_bounds = np.concatenate([[0], np.cumsum(sizes)])
    token = np.repeat(np.arange(tokens), sizes)
    before, after = np.divmod(np.arange(len(token)) - pair_bounds[token], own[token])
    columns = by_token.indices[bounds[token - 1] + before] * size + by_token.indices[bounds[token] + after]
    return sparse.csr_array((np.ones(len(token), np.float32), columns, pair_bounds), (tokens, size * size))


def _count(columns: sparse.csr_array, token_weights: np.ndarray, rows: FeatureRows, height: int) -> sparse.csr_array:
    values = np.ones(len(rows.ids), np.float32) if rows.values is None else np.abs(rows.values) + TRACE
    features = sparse.csr_array((values, rows.ids, rows.bounds), (len(token_weights), height))
    return (sparse.diags_array(token_weights) @ columns).T.tocsr() @ features


def _count_transitions(gold: sparse.csr_array, token_weights: np.ndarray, starts: np.ndarray) -> sparse.csr_array:
    tokens, size = gold.shape
    boundary = sparse.csr_array(([np.float32(1)], ([0], [size])), (1, size + 1))
    table = sparse.vstack([sparse.hstack([gold, sparse.csr_array((tokens, 1), dtype=np.float32)]), boundary], "csr")
    previous = np.arange(tokens) - 1
    previous[starts[:-1]] = tokens
    lasts = starts[1:] - 1
    before = table[np.concatenate([previous, lasts])]
    after = table[np.concatenate([np.arange(tokens), np.full(len(lasts), tokens)])]
    return (sparse.diags_array(np.concatenate([token_weights, token_weights[lasts]])) @ after).T.tocsr() @ before


def _frequent(by_column: sparse.csr_array, width: int, least: float) -> Table:
    by_feature = by_column.T.tocsr()
    by_feature.sort_indices()
    table = Table.from_sizes(np.diff(by_feature.indptr), by_feature.indices, by_feature.data, width)
    return table.where(table.values >= least) if least > 0 else table


def _filled(table: Table, rows: NDArray[np.bool_]) -> Table:
    """The table with every column in these rows."""
    count = int(rows.sum())
    if count * table.width > MAX_WEIGHTS:
        raise CrfkitError(
            f"{count * table.width:,} weights are past the limit of {MAX_WEIGHTS:,}; turn all_possible_states off"
        )
    columns = np.tile(np.arange(table.width, dtype=np.int32), count)
    return _spread(
        table, Table.from_sizes(rows * table.width, columns, np.zeros(len(columns), np.float32), table.width)
    )


def _spread(table: Table, larger: Table) -> Table:
    values = np.zeros(len(larger), np.float32)
    values[np.searchsorted(larger.keys(), table.keys())] = table.values
    return larger.with_values(values)
