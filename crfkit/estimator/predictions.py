"""The arrays that `predict` and `predict_marginals` return: one dimension, with a list for each sequence."""

from collections.abc import Callable, Iterable
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from crfkit.lattice import Lattice


class EqualLengthPredictions(np.ndarray):
    """Lists of one length. sklearn-crfsuite gives them two dimensions, and its users write `(y_pred == y).all()`.

    A plain array would compare each list with a single label, and find none equal. This one compares label by label.
    """

    def __eq__(self, other: Any) -> Any:
        return self._shaped_like(other) == _plain(other)

    def __ne__(self, other: Any) -> Any:
        return self._shaped_like(other) != _plain(other)

    def __reduce_ex__(self, protocol: Any) -> Any:
        """Saved predictions must open without crfkit."""
        return np.asarray(self).__reduce_ex__(protocol)

    def __repr__(self) -> str:
        return repr(np.asarray(self))

    def _shaped_like(self, other: Any) -> NDArray[np.object_]:
        others = _plain(other)
        holds_labels = others.ndim > 0 and others.size > 0 and isinstance(others.flat[0], str)
        return np.array(self.tolist(), object) if holds_labels else np.asarray(self)


def by_sequence(lattices: Iterable[Lattice], by_token: Callable[[Lattice], list[Any]]) -> NDArray[np.object_]:
    """`by_token` gives a value for each token of a lattice."""
    results = []
    for lattice in lattices:
        values = iter(by_token(lattice))
        results += [list(islice(values, length)) for length in lattice.lengths.tolist()]
    array = np.fromiter(results, object, len(results))
    return array.view(EqualLengthPredictions) if len(set(map(len, results))) == 1 else array


def _plain(values: Any) -> NDArray[np.object_]:
    return np.asarray(values, object)
