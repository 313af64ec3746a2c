"""Which pairs of a feature and a label part get a weight: as a rule, those seen together in training."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from crfkit.data.candidates import Candidates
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
    shapes = ((size, state_count), (size, edge_count * size), (size + 1, size + 1))
    totals = [sparse.csr_array(shape, dtype=np.float32) for shape in shapes]
    for piece in examples.pieces():
        for index, counts in _piece_counts(piece, parts, state_count, edge_count, recipe):
            totals[index] += counts
    states, edges, transitions = (_frequent(total, recipe.min_freq) for total in totals)
    edges = Table.from_keys(edges.keys(), edges.values, edge_count, size * size)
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
    """For states (0), edges (1) and transitions (2): a matrix of (parts, what they are paired with)."""
    encoded = piece.encoded
    token_weights = np.repeat(piece.weights, encoded.lengths)
    seen = gold = _parts_by_token(piece.gold, parts)
    if recipe.candidate_states and piece.candidates is not None:
        seen = gold.maximum(_parts_by_token(piece.candidates, parts))
    rows, shape = encoded.states, (len(token_weights), state_count)
    yield 0, _count(seen, token_weights, sparse.csr_array((_sizes(rows), rows.ids, rows.bounds), shape))
    if edge_count and encoded.edges is not None:
        yield 1, _count_edges(seen, token_weights, piece.starts, encoded.edges, edge_count)
    yield 2, _count_transitions(gold, token_weights, piece.starts)


def _parts_by_token(rows: Candidates, parts: Parts) -> sparse.csr_array:
    """(tokens, parts): 1 where any of a token's labels has the part."""
    labels = len(parts.bounds) - 1
    by_label = sparse.csr_array((np.ones(len(parts.ids), np.float32), parts.ids, parts.bounds), (labels, len(parts)))
    by_token = sparse.csr_array((np.ones(len(rows.labels), np.float32), rows.labels, rows.bounds), (len(rows), labels))
    return (by_token @ by_label).sign()


def _count(parts: sparse.csr_array, weights: np.ndarray, features: sparse.csr_array) -> sparse.csr_array:
    """(parts, features), from matrices with a row for each event."""
    return (sparse.diags_array(weights) @ parts).T.tocsr() @ features


def _sizes(rows: FeatureRows) -> NDArray[np.float32]:
    return np.ones(len(rows.ids), np.float32) if rows.values is None else np.abs(rows.values) + TRACE


def _count_edges(
    parts: sparse.csr_array, token_weights: np.ndarray, starts: np.ndarray, rows: FeatureRows, height: int
) -> sparse.csr_array:
    """An edge feature together with a part of the token before is counted as a state feature would be."""
    size, tokens = parts.shape[1], np.repeat(np.arange(len(token_weights)), np.diff(rows.bounds))
    weights = _sizes(rows) * token_weights[tokens] * ~np.isin(tokens, starts)
    before = parts[tokens - 1]
    columns = np.repeat(rows.ids.astype(np.int64) * size, np.diff(before.indptr)) + before.indices
    joined = sparse.csr_array((before.data, columns, before.indptr), (len(tokens), height * size))
    return _count(parts[tokens], weights, joined)


def _count_transitions(gold: sparse.csr_array, token_weights: np.ndarray, starts: np.ndarray) -> sparse.csr_array:
    tokens, size = gold.shape
    boundary = sparse.csr_array(([np.float32(1)], ([0], [size])), (1, size + 1))
    table = sparse.vstack([sparse.hstack([gold, sparse.csr_array((tokens, 1), dtype=np.float32)]), boundary], "csr")
    previous = np.arange(tokens) - 1
    previous[starts[:-1]] = tokens
    lasts = starts[1:] - 1
    before = table[np.concatenate([previous, lasts])]
    after = table[np.concatenate([np.arange(tokens), np.full(len(lasts), tokens)])]
    return _count(after, np.concatenate([token_weights, token_weights[lasts]]), before)


def _frequent(by_column: sparse.csr_array, least: float) -> Table:
    by_feature = by_column.T.tocsr()
    by_feature.sort_indices()
    table = Table.from_sizes(np.diff(by_feature.indptr), by_feature.indices, by_feature.data, by_feature.shape[1])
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
