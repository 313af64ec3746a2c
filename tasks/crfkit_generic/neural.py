"""The generic_neural task."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, ClassVar

from crfkit_generic import folding
from crfkit_generic.datasets import DATASETS
from crfkit_generic.neural_settings import GenericSettings

if TYPE_CHECKING:
    from crfkit.neural import Encoder


class GenericNeural(GenericSettings):
    """Any corpus in any language, with word and character vectors or a Hugging Face encoder."""

    name = "generic_neural"
    datasets = DATASETS
    learns_tokenization = True
    mark_span_ends = True
    hidden_size = 128
    epochs = 15
    learning_rate = 5e-3
    dropout = output_dropout = 0.3
    average = 1.0
    bfloat16 = True
    presets: ClassVar[Mapping[str, Mapping[str, Any]]] = {
        "fine-tune": {
            "tune_layers": -1,
            "sequence_layer": "none",
            "dropout": 0.1,
            "epochs": 4,
            "average": 0.0,
            "warmup": 0.1,
            "weight_decay": 0.01,
        }
    }

    def fold(self, token: str) -> str:
        return folding.fold(token)

    def encoder(self) -> "Encoder":
        from crfkit_generic.neural_encoder import GenericEncoder

        return GenericEncoder(self)
