"""Hints (Romero et al., 2015): a teacher's hidden vectors, which its student learns to predict beside the labels.

Most tokens' labels are plain and teach nothing, but each token's vector says how the teacher came to its label.
"""

import numpy as np
from numpy.typing import NDArray

HINT_SIZE = 128
SAMPLE_TOKENS = 50_000  # the first ones, from which the main axes are found
_LEAST_VARIANCE = 1e-4  # as a fraction of the greatest; an axis with less is mostly noise, and is not stretched further


class HintCollector:
    """Cuts the vectors to their main axes as they come, so that a wide teacher takes no more memory."""

    def __init__(self) -> None:
        self._waiting: list[NDArray[np.float32]] = []
        self._hints: list[NDArray[np.float16]] = []
        self._mean_and_axes: tuple[NDArray[np.float32], NDArray[np.float32]] | None = None

    def add(self, vectors: NDArray[np.float32]) -> None:
        self._waiting.append(vectors)
        if self._hints or sum(map(len, self._waiting)) >= SAMPLE_TOKENS:
            self._project_waiting()

    def hints(self) -> NDArray[np.float16]:
        """(tokens, at most HINT_SIZE), with a mean of about 0 and a mean square of about 1."""
        if self._waiting:
            self._project_waiting()
        return np.concatenate(self._hints)

    def _project_waiting(self) -> None:
        vectors = np.concatenate(self._waiting)
        self._waiting = []
        mean, axes = self._mean_and_axes = self._mean_and_axes or _main_axes(vectors)
        self._hints.append(((vectors - mean) @ axes).astype(np.float16))


def _main_axes(vectors: NDArray[np.float32]) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """The axes are whitened halfway. Left alone, the few that spell the label would drown the others."""
    mean = vectors.mean(axis=0)
    centred = vectors - mean
    variances, axes = np.linalg.eigh(centred.T @ centred / len(vectors))
    variances = variances[-HINT_SIZE:].clip(min=_LEAST_VARIANCE * variances[-1] or 1)
    deviations = np.sqrt(variances)
    return mean, axes[:, -HINT_SIZE:] / np.sqrt(deviations * deviations.mean())
