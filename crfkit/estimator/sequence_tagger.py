"""The estimator's `tagger_`: the questions that code written for python-crfsuite asks about one sequence."""

import threading
from collections.abc import Sequence
from typing import Any

import numpy as np

from crfkit.errors import CrfkitError
from crfkit.estimator.fitted import Fitted
from crfkit.lattice import Lattice


class SequenceTagger(threading.local):
    """Answers for the sequence that this thread last set or tagged."""

    def __init__(self, fitted: Fitted) -> None:
        self._fitted = fitted
        self._lattice: Lattice | None = None

    def labels(self) -> list[str]:
        return list(self._fitted.labels.names)

    def set(self, xseq: Any) -> None:
        self._lattice = self._fitted.lattice(xseq)

    def tag(self, xseq: Any = None) -> list[str]:
        if xseq is not None:
            self.set(xseq)
        return self._fitted.names(self._current().best_path())

    def probability(self, yseq: Sequence[str]) -> float:
        lattice, path = self._current(), np.array(list(map(self._fitted.label_id, yseq)), np.int32)
        if len(path) != lattice.lengths[0]:
            raise CrfkitError(f"the sequence has {lattice.lengths[0]} items, but got {len(path)} labels")
        return min(float(np.exp(lattice.path_log_probability(path)[0])), 1.0)

    def marginal(self, y: str, pos: int) -> float:
        lattice = self._current()
        if not 0 <= pos < lattice.lengths[0]:
            raise CrfkitError(f"there is no position {pos} in a sequence of {lattice.lengths[0]} items; count from 0")
        return float(lattice.marginals()[pos, self._fitted.label_id(y)])

    def _current(self) -> Lattice:
        if self._lattice is None:
            raise CrfkitError("no sequence is set; call set(xseq) or tag(xseq) first")
        return self._lattice
