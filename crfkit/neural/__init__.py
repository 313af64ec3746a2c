"""The torch side of crfkit: a CRF layer for your own networks, and the parts of a neural task."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from crfkit.neural.crf import CRF
    from crfkit.neural.encoder import Encoder
    from crfkit.neural.huggingface.encoder import HuggingFaceEncoder
    from crfkit.neural.inputs import Bags, Inputs
    from crfkit.neural.linear import Linear
    from crfkit.neural.lookup import Lookup
    from crfkit.neural.noise import dropout
    from crfkit.state import State, pack_strings, unpack_strings

__all__ = [
    "CRF",
    "Bags",
    "Encoder",
    "HuggingFaceEncoder",
    "Inputs",
    "Linear",
    "Lookup",
    "State",
    "dropout",
    "pack_strings",
    "unpack_strings",
]

# Names load on first use, so that reading a neural task's settings does not wait for torch.
_HOMES = {
    "CRF": "neural.crf",
    "Bags": "neural.inputs",
    "Encoder": "neural.encoder",
    "HuggingFaceEncoder": "neural.huggingface.encoder",
    "Inputs": "neural.inputs",
    "Linear": "neural.linear",
    "Lookup": "neural.lookup",
    "State": "state",
    "dropout": "neural.noise",
    "pack_strings": "state",
    "unpack_strings": "state",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'crfkit.neural' has no attribute {name!r}")
    return getattr(import_module(f"crfkit.{_HOMES[name]}"), name)
