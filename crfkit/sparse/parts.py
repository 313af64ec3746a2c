"""The parts of labels. Weights belong to parts, and a label's score is the sum over its parts."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from crfkit.data.candidates import Candidates
from crfkit.data.labels import LabelSet


@dataclass(frozen=True)
class LabelParts:
    """Label i has the parts `ids[bounds[i] : bounds[i + 1]]`. Without `shared`, its only part is number i."""

    names: Sequence[str]
    bounds: NDArray[np.int64]
    ids: NDArray[np.int32]
    shared: bool

    @classmethod
    def of(cls, labels: LabelSet) -> "LabelParts":
        """Saved weights rely on this numbering: by first appearance."""
        numbers: dict[str, int] = {}
        by_label = labels.parts or [(name,) for name in labels.names]
        ids = [sorted({numbers.setdefault(part, len(numbers)) for part in parts}) for parts in by_label]
        rows = Candidates.from_rows(ids)
        shared = not (rows.is_path and len(numbers) == len(labels))
        return cls(list(numbers), rows.bounds, rows.labels, shared)

    def __len__(self) -> int:
        return len(self.names)

    def by_label(self, by_part: NDArray[np.float32], axis: int = -1) -> NDArray[np.float32]:
        """Turn an axis of parts into one of labels."""
        if not self.shared:
            return by_part
        return np.add.reduceat(np.take(by_part, self.ids, axis), self.bounds[:-1], axis)
