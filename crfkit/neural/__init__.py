"""The torch side of crfkit: a CRF layer for your own networks, and the parts of a neural task."""

from typing import TYPE_CHECKING

from crfkit._lazy import lazy_exports

if TYPE_CHECKING:
    from crfkit.neural.crf import CRF
    from crfkit.neural.encoder import Encoder
    from crfkit.neural.huggingface.encoder import HuggingFaceEncoder
    from crfkit.neural.inputs import Bags, Inputs
    from crfkit.neural.layers.dropout import dropout
    from crfkit.neural.layers.linear import Linear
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
    "State",
    "dropout",
    "pack_strings",
    "unpack_strings",
]

__getattr__ = lazy_exports(
    __name__,
    {
        "crfkit.neural.crf": ["CRF"],
        "crfkit.neural.encoder": ["Encoder"],
        "crfkit.neural.huggingface.encoder": ["HuggingFaceEncoder"],
        "crfkit.neural.inputs": ["Bags", "Inputs"],
        "crfkit.neural.layers.dropout": ["dropout"],
        "crfkit.neural.layers.linear": ["Linear"],
        "crfkit.neural.layers.lookup": ["Lookup"],
        "crfkit.storage.state": ["State", "pack_strings", "unpack_strings"],
    },
)
