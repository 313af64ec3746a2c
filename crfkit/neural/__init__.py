"""The torch side of crfkit: a CRF layer for your own networks, and the parts of a neural task."""

from typing import TYPE_CHECKING, Any

from crfkit._lazy import lazy_exports
from crfkit.neural.installation import require_torch

if TYPE_CHECKING:
    from crfkit.kernels.jit.compile import kernel
    from crfkit.neural.crf import CRF
    from crfkit.neural.encoder import Bags, Encoder, Inputs
    from crfkit.neural.huggingface.encoder import HuggingFaceEncoder
    from crfkit.neural.layers.dropout import dropout
    from crfkit.neural.layers.linear import Linear, Projection
    from crfkit.neural.layers.lookup import Lookup
    from crfkit.storage.state import State, pack_strings, unpack_strings

__all__ = [
    "CRF",
    "Bags",
    "Encoder",
    "HuggingFaceEncoder",
    "Inputs",
    "Linear",
    "Lookup",
    "Projection",
    "State",
    "dropout",
    "kernel",
    "pack_strings",
    "unpack_strings",
]

_get_export = lazy_exports(
    __name__,
    {
        "crfkit.kernels.jit.compile": ["kernel"],
        "crfkit.neural.crf": ["CRF"],
        "crfkit.neural.encoder": ["Bags", "Encoder", "Inputs"],
        "crfkit.neural.huggingface.encoder": ["HuggingFaceEncoder"],
        "crfkit.neural.layers.dropout": ["dropout"],
        "crfkit.neural.layers.linear": ["Linear", "Projection"],
        "crfkit.neural.layers.lookup": ["Lookup"],
        "crfkit.storage.state": ["State", "pack_strings", "unpack_strings"],
    },
)


def __getattr__(name: str) -> Any:
    if name in __all__:
        require_torch()
    return _get_export(name)
