"""What a learned thing is saved as: JSON values and arrays, nothing that runs."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray


@dataclass
class State:
    """What a learned thing saves: `values`, which are small and JSON, and NumPy `arrays`, both by name."""

    values: dict[str, Any] = field(default_factory=dict)
    arrays: dict[str, NDArray[Any]] = field(default_factory=dict)

    def put(self, name: str, part: "State") -> "State":
        """Nest another state in this one."""
        self.values[name] = part.values
        self.arrays.update({f"{name}/{key}": array for key, array in part.arrays.items()})
        return self

    def part(self, name: str) -> "State":
        """The state that was nested under this name."""
        prefix = f"{name}/"
        arrays = {key.removeprefix(prefix): array for key, array in self.arrays.items() if key.startswith(prefix)}
        return State(self.values[name], arrays)


def pack_strings(strings: Iterable[str]) -> NDArray[np.uint8]:
    """A vocabulary as an array. JSON keeps newlines and NULs whole, and unpacks in one call."""
    text = json.dumps(list(strings), ensure_ascii=False, separators=(",", ":"))
    return np.frombuffer(text.encode("utf-8", "surrogatepass"), np.uint8)


def unpack_strings(packed: NDArray[np.uint8]) -> list[str]:
    """The strings that `pack_strings` was given."""
    return json.loads(packed.tobytes().decode("utf-8", "surrogatepass"))
