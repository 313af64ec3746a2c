"""Which pairs of a feature and a label part get a weight: as a rule, those seen together in training."""

import numpy as np
from numpy.typing import NDArray

from crfkit.data.candidates import Candidates
from crfkit.errors import CrfkitError
from crfkit.features.encoded import FeatureRows
from crfkit.kernels.sparse import matrices
from crfkit.sparse.examples import Examples
from crfkit.sparse.hyperparameters import Hyperparameters
from crfkit.sparse.parts import LabelParts
from crfkit.sparse.table import WeightTable
from crfkit.sparse.weights import Weights

MAX_WEIGHTS = 500_000_000
# A feature whose value is zero still makes its pair, as in CRFsuite, but a sparse product skips zeros.
_TINY = np.float32(1e-20)


def count_pairs(
    examples: Examples, parts: LabelParts, state_count: int, edge_count: int, hyperparameters: Hyperparameters
) -> Weights:
    """The pairs that get a weight. In place of each weight is its frequency: the sum of its feature's |values|."""
    size = len(parts)
    states = WeightTable.empty(size, state_count)
    edges = WeightTable.empty(size * size, edge_count)
    transitions = WeightTable.empty(size + 1, size + 1)
    for piece in examples.pieces():
        token_weights = np.repeat(piece.weights, piece.encoded.lengths)
        seen = gold = _parts_by_token(piece.gold, parts)
        if hyperparameters.candidate_states and piece.candidates is not None:
            seen = _parts_by_token(piece.candidates, parts, also=gold)
        states = _add_counts(states, _magnitudes(piece.encoded.states, state_count), token_weights, seen)
        if edge_count and piece.encoded.edges is not None:
            edge_features = _magnitudes(piece.encoded.edges, edge_count)
            edges = _add_counts(edges, edge_features, token_weights, _part_pairs(seen, piece.starts))
        transitions = _add_transition_counts(transitions, gold, token_weights, piece.starts)
    if hyperparameters.min_freq > 0:
        states, edges, transitions = (
            table.where(table.values >= hyperparameters.min_freq) for table in (states, edges, transitions)
        )
    if hyperparameters.all_possible_states:
        states = _filled(states, states.sizes() > 0)
    if hyperparameters.all_possible_transitions:
        transitions = _filled(transitions, np.ones(size + 1, bool))
    if hyperparameters.all_possible_states and hyperparameters.all_possible_transitions:
        edges = _filled(edges, edges.sizes() > 0)
    if not hyperparameters.boundary_weights:
        transitions = transitions.where((transitions.rows() < size) & (transitions.columns < size))
    dimensions = 0 if examples.encoded.dense is None else examples.encoded.dense.shape[1]
    dense = WeightTable.full(np.full((dimensions, size), examples.starts[-1] / size))
    return Weights(states, edges, dense, transitions)


def with_pairs_of(counts: WeightTable, start: WeightTable) -> tuple[WeightTable, WeightTable]:
    """Both tables over the pairs that either has."""
    keys = np.concatenate([counts.keys(), start.keys()])
    keys.sort(kind="stable")  # merges the two ascending runs
    keys = keys[np.diff(keys, prepend=-1) > 0]
    joined = WeightTable.from_keys(keys, np.zeros(len(keys)), counts.height, counts.width)
    return _spread(counts, joined), _spread(start, joined)


def _ones(bounds: NDArray[np.int64], columns: NDArray[np.integer], width: int) -> WeightTable:
    return WeightTable(bounds, np.asarray(columns, np.int32), np.ones(len(columns), np.float32), width)


def _magnitudes(rows: FeatureRows, feature_count: int) -> WeightTable:
    """(tokens, features)"""
    if rows.values is None:
        return _ones(rows.bounds, rows.ids, feature_count)
    return WeightTable(rows.bounds, rows.ids, np.abs(rows.values) + _TINY, feature_count)


def _parts_by_token(labels: Candidates, parts: LabelParts, also: WeightTable | None = None) -> WeightTable:
    """(tokens, parts): 1 where any of a token's labels has the part, or `also` has it."""
    by_token = _ones(labels.bounds, labels.labels, len(parts.bounds) - 1)
    addend = WeightTable.empty(len(parts), len(labels)) if also is None else also
    product = _multiply_add(by_token, _ones(parts.bounds, parts.ids, len(parts)), addend)
    return _ones(product.bounds, product.columns, len(parts))


def _part_pairs(parts: WeightTable, starts: NDArray[np.int64]) -> WeightTable:
    """(tokens, parts * parts): 1 for each part of the token before with each part of this one."""
    sizes = parts.sizes()
    pair_counts = np.roll(sizes, 1) * sizes
    pair_counts[starts[:-1]] = 0
    bounds = np.concatenate([[0], np.cumsum(pair_counts)])
    tokens = np.repeat(np.arange(parts.height), pair_counts)
    previous, current = np.divmod(np.arange(bounds[-1]) - bounds[tokens], sizes[tokens])
    previous_parts = parts.columns[parts.bounds[tokens - 1] + previous]
    return _ones(bounds, previous_parts * parts.width + parts.columns[parts.bounds[tokens] + current], parts.width**2)


def _add_transition_counts(
    counts: WeightTable, gold: WeightTable, token_weights: NDArray[np.float32], starts: NDArray[np.int64]
) -> WeightTable:
    """Each sentence gets a token for its boundary before it and after it. The parts of a token are then features."""
    boundary = gold.width
    places = np.repeat(starts, 2)[1:-1]  # each sentence's start and end
    sizes = np.insert(gold.sizes(), places, 1)
    columns = np.insert(gold.columns, gold.bounds[places], boundary)
    weights = np.insert(token_weights, places, np.column_stack([token_weights[starts[:-1]], 0 * starts[1:]]).ravel())
    bounds = np.concatenate([[0], np.cumsum(sizes)])
    previous = _ones(bounds[:-1], columns[:-1], boundary + 1)
    following = _ones(bounds[1:] - 1, columns[1:], boundary + 1)
    return _add_counts(counts, previous, weights[:-1], following)


def _add_counts(
    counts: WeightTable, features: WeightTable, weights: NDArray[np.float32], parts: WeightTable
) -> WeightTable:
    """counts + features' diag(weights) parts, where `features` and `parts` have a row for each token."""
    by_feature = WeightTable(
        np.zeros(features.width + 1, np.int64), np.empty_like(features.columns), np.empty_like(features.values), 0
    )
    matrices.transpose(_arrays(features), weights, _arrays(by_feature))
    return _multiply_add(by_feature, parts, counts)


def _multiply_add(left: WeightTable, right: WeightTable, addend: WeightTable) -> WeightTable:
    capacity = min(len(addend) + int(right.sizes()[left.columns].sum()), addend.height * addend.width)
    bounds = np.empty_like(addend.bounds)
    columns = np.empty(capacity, np.int32)
    values = np.empty(capacity, np.float32)
    size = matrices.multiply_add(
        _arrays(left), _arrays(right), _arrays(addend), addend.width, (bounds, columns, values)
    )
    return WeightTable(bounds, columns[:size].copy(), values[:size].copy(), addend.width)


def _arrays(table: WeightTable) -> matrices.Matrix:
    return table.bounds, table.columns, table.values


def _filled(table: WeightTable, rows: NDArray[np.bool_]) -> WeightTable:
    """The table with every column in these rows."""
    count = int(rows.sum())
    if count * table.width > MAX_WEIGHTS:
        raise CrfkitError(
            f"{count * table.width:,} weights are past the limit of {MAX_WEIGHTS:,}; turn all_possible_states off"
        )
    columns = np.tile(np.arange(table.width, dtype=np.int32), count)
    zeros = np.zeros(len(columns), np.float32)
    return _spread(table, WeightTable.from_sizes(rows * table.width, columns, zeros, table.width))


def _spread(table: WeightTable, larger: WeightTable) -> WeightTable:
    values = np.zeros(len(larger), np.float32)
    values[np.searchsorted(larger.keys(), table.keys())] = table.values
    return larger.with_values(values)
