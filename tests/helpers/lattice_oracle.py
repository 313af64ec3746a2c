"""A linear-chain CRF in plain float64 NumPy, by listing every path and by the textbook recursions."""

from dataclasses import dataclass
from itertools import product

import numpy as np


@dataclass
class Chain:
    """One sentence. A label that is no candidate has an emission of -inf."""

    emissions: np.ndarray  # (length, labels)
    transitions: np.ndarray  # (length, labels, labels): into each token; the first is unused
    start: np.ndarray
    end: np.ndarray

    def score(self, path):
        if not len(path):
            return 0.0
        path, tokens = np.asarray(path), np.arange(len(path))
        transitions = self.transitions[tokens[1:], path[:-1], path[1:]]
        return self.start[path[0]] + self.emissions[tokens, path].sum() + transitions.sum() + self.end[path[-1]]

    def paths(self):
        """Every legal path with its score."""
        scores = {path: self.score(path) for path in product(range(len(self.start)), repeat=len(self.emissions))}
        return {path: score for path, score in scores.items() if score > -np.inf}

    def restricted(self, rows):
        return Chain(restrict(self.emissions, rows), self.transitions, self.start, self.end)

    def best_score(self):
        return self._forward(np.maximum)[1]

    def log_partition(self):
        return self._forward(np.logaddexp)[1]

    def posterior(self):
        """The marginals of labels (length, labels) and of transitions (length, labels, labels), and log Z."""
        alpha, log_z = self._forward(np.logaddexp)
        beta = np.tile(self.end, (len(alpha), 1))
        pairs = np.zeros(self.transitions.shape)
        steps = self.transitions + self.emissions[:, None]
        for t in range(len(alpha) - 1, 0, -1):
            beta[t - 1] = np.logaddexp.reduce(steps[t] + beta[t], axis=1)
        pairs[1:] = np.exp(alpha[:-1, :, None] + steps[1:] + beta[1:, None] - log_z)
        return np.exp(alpha + beta - log_z), pairs, log_z

    def _forward(self, add):
        alpha = self.emissions.copy()
        if not len(alpha):
            return alpha, 0.0
        alpha[0] += self.start
        for t in range(1, len(alpha)):
            alpha[t] += add.reduce(alpha[t - 1, :, None] + self.transitions[t], axis=0)
        return alpha, add.reduce(alpha[-1] + self.end)


def restrict(emissions, rows):
    """-inf for the labels outside each token's row. An empty row allows all."""
    kept = np.full(emissions.shape, -np.inf)
    for t, row in enumerate(rows):
        kept[t, list(row) or slice(None)] = emissions[t, list(row) or slice(None)]
    return kept
