"""A vocabulary with a learned vector for each entry."""

from collections.abc import Iterable
from itertools import repeat
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from crfkit.errors import CrfkitError
from crfkit.storage.state import State, pack_strings, unpack_strings


class Lookup(nn.Module):
    """A vocabulary with a learned vector for each key. Key i has row i + 1, and row 0 stands for unknown keys.

    `vectors`, (keys, size), are where the rows start; without them they start at random. In training, each id is
    taken for unknown with probability `forget`, which is how row 0 learns. Its gradients are sparse.
    """

    rows: dict[str, int]
    """The row of each key, in the order of the rows."""
    size: int
    """The width of a vector."""
    weight: nn.Parameter
    """(keys + 1, size)"""

    def __init__(
        self, keys: Iterable[str], size: int, *, vectors: NDArray[Any] | None = None, forget: float = 0.0
    ) -> None:
        super().__init__()
        self.rows = {}
        self.size = size
        self.forget = forget
        self.weight = nn.Parameter(torch.zeros(1, size))
        self.extend(keys, vectors)

    def extend(self, keys: Iterable[str], vectors: NDArray[Any] | None = None) -> None:
        """Add the keys that are new. The rows of the others stay as they are."""
        keys = list(keys)
        if vectors is not None and vectors.shape != (len(keys), self.size):
            raise CrfkitError(f"expected vectors of shape {(len(keys), self.size)}, but got {vectors.shape}")
        new = {key: place for place, key in enumerate(keys) if key not in self.rows}
        if vectors is None:
            rows = torch.randn(len(new), self.size) * self.size**-0.5
        else:
            rows = torch.tensor(vectors[list(new.values())], dtype=torch.float32)
        self.rows.update({key: row for row, key in enumerate(new, len(self.weight))})
        self.weight = nn.Parameter(torch.cat([self.weight.data, rows.to(self.weight)]), self.weight.requires_grad)

    def ids(self, keys: Iterable[str]) -> NDArray[np.int32]:
        """The row of each key, for `Encoder.prepare`."""
        return np.fromiter(map(self.rows.get, keys, repeat(0)), np.int32)

    def forward(self, ids: Tensor) -> Tensor:
        """The vector of each id."""
        if self.training and self.forget:
            ids = ids * (torch.rand(ids.shape, device=ids.device) >= self.forget)
        return functional.embedding(ids, self.weight, sparse=True)

    def state(self) -> State:
        """All but the vectors, which are in `state_dict()`."""
        return State({"size": self.size, "forget": self.forget}, {"keys": pack_strings(self.rows)})

    @classmethod
    def from_state(cls, state: State) -> "Lookup":
        """A lookup with the same keys. Its vectors are zeros until crfkit fills in the weights."""
        keys = unpack_strings(state.arrays["keys"])
        size = state.values["size"]
        return cls(keys, size, vectors=np.zeros((len(keys), size), np.float32), forget=state.values["forget"])
