"""Sentences as numbers: all that the sparse model knows of its input."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, slots=True)
class FeatureRows:
    """Token t has the features `ids[bounds[t] : bounds[t + 1]]`. A feature that repeats adds up."""

    bounds: NDArray[np.int64]  # (tokens + 1,)
    ids: NDArray[np.int32]
    values: NDArray[np.float32] | None = None  # finite, one for each id; None when all are 1


@dataclass(frozen=True, slots=True)
class Encoded:
    lengths: NDArray[np.int64]  # (sentences,)
    states: FeatureRows  # score a token's label
    edges: FeatureRows | None = None  # score a token's label together with the one before; ids of their own
    dense: NDArray[np.float32] | None = None  # (tokens, dimensions), such as embeddings
