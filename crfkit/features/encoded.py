"""Sentences as numbers: all that the sparse model knows of its input."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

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


def join_rows(parts: Sequence[FeatureRows]) -> FeatureRows:
    """The rows of several runs of tokens, end to end."""
    if len(parts) == 1:
        return parts[0]
    firsts = accumulate((len(part.ids) for part in parts), initial=0)
    bounds = [parts[0].bounds[:1], *(part.bounds[1:] + first for part, first in zip(parts, firsts, strict=False))]
    values = None
    if any(part.values is not None for part in parts):
        values = np.concatenate(
            [np.ones(len(part.ids), np.float32) if part.values is None else part.values for part in parts]
        )
    return FeatureRows(np.concatenate(bounds), np.concatenate([part.ids for part in parts]), values)
