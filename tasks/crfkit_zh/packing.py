"""A state's large arrays, compressed without loss, for models that must be small."""

import zlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

from crfkit.neural import State

_SMALL = 1000  # items, below which compression is not worth a line in the manifest


def pack(state: State) -> State:
    """The same state, with each large array as compressed bytes."""
    layouts = {}
    arrays = dict(state.arrays)
    for name, array in state.arrays.items():
        if array.size >= _SMALL:
            layouts[name], arrays[name] = _pack_array(array)
    return State(state.values | {"packed": layouts}, arrays)


def unpack(state: State) -> State:
    """The state that `pack` was given. One that was never packed comes back as it is."""
    layouts = state.values.get("packed", {})
    unpacked = {name: _unpack_array(layout, state.arrays[name]) for name, layout in layouts.items()}
    return State(state.values, state.arrays | unpacked)


def _pack_array(array: NDArray[Any]) -> tuple[dict[str, Any], NDArray[np.uint8]]:
    layout: dict[str, Any] = {"type": array.dtype.str, "shape": list(array.shape)}
    values = np.ascontiguousarray(array).ravel()
    if array.dtype == np.float16 and len(levels := np.flatnonzero(np.bincount(values.view(np.uint16)))) <= 256:
        layout["levels"] = levels.tolist()
        values = levels.searchsorted(values.view(np.uint16)).astype(np.uint8)
    elif array.dtype.kind == "i" and (values[1:] >= values[:-1]).all():
        layout["differences"] = True
        values = np.diff(values, prepend=values.dtype.type(0))
    # The same byte of the same column is alike from row to row, so those bytes are put together.
    planes = values.view(np.uint8).reshape(len(array), -1).T
    return layout, np.frombuffer(zlib.compress(planes.tobytes(), level=1), np.uint8)


def _unpack_array(layout: dict[str, Any], packed: NDArray[np.uint8]) -> NDArray[Any]:
    planes = np.frombuffer(zlib.decompress(packed.data), np.uint8).reshape(-1, layout["shape"][0])
    data: NDArray[Any] = planes.T.flatten()
    if "levels" in layout:
        data = np.array(layout["levels"], np.uint16)[data]
    values = data.view(layout["type"])
    return (values.cumsum(dtype=values.dtype) if "differences" in layout else values).reshape(layout["shape"])
