"""The settings that every neural task has. This module imports no torch."""

from crfkit.errors import CrfkitError
from crfkit.settings import Settings, setting


class NeuralSettings(Settings):
    """The network's architecture, and how it is trained."""

    epochs: int = setting(20, "The most passes over the training data.", minimum=1)
    patience: int = setting(10, "Stop after this many epochs without a gain on dev.", minimum=1)
    batch_size: int = setting(16, "Sentences in each update, over all processes.", minimum=1)
    bucket: int = setting(8, "Sort this many batches' sentences by length; 1 for random batches.", minimum=1)
    batch_tokens: int = setting(
        4096, "The most tokens, padding included, in memory at once; a larger batch goes in parts.", minimum=1
    )
    optimizer: str = setting("adam", "The update rule.", choices=("adam", "adamax", "sgd"))
    learning_rate: float = setting(3e-3, "The highest step size.", minimum=0)
    indicator_rate: float | None = setting(None, "The highest step size of indicator features, if other.", minimum=0)
    schedule: str = setting(
        "linear",
        "How the rate falls: to 0 at the last epoch, by the factor --rate-decay each epoch, or not at all.",
        choices=("linear", "exponential", "constant"),
    )
    rate_decay: float = setting(0.95, "The exponential schedule's factor.", minimum=0, maximum=1)
    warmup: float = setting(0.0, "The fraction of all updates over which the rate rises from 0.", minimum=0, maximum=1)
    weight_decay: float = setting(0.0, "Decoupled weight decay of the layers' matrices.", minimum=0)
    clip: float = setting(5.0, "The largest norm of a sentence-averaged gradient; 0 for no limit.", minimum=0)
    average: float = setting(
        0.0, "Score and save a moving average of the weights over about this many epochs; 0 for none.", minimum=0
    )
    dropout: float = setting(0.5, "Dropout on the encoder's token vectors.", minimum=0, maximum=0.95)
    output_dropout: float = setting(0.5, "Dropout on the sequence layer's output.", minimum=0, maximum=0.95)
    sequence_layer: str = setting(
        "bilstm", "What reads the token vectors in context.", choices=("bilstm", "cnn", "transformer", "none")
    )
    hidden_size: int = setting(200, "The sequence layer's width; for a BiLSTM, that of each direction.", minimum=1)
    layers: int | None = setting(None, "The sequence layer's depth (BiLSTM 1, CNN 4, Transformer 4).", minimum=1)
    heads: int = setting(4, "The Transformer's attention heads.", minimum=1)
    layer_dropout: float = setting(0.1, "Dropout inside the sequence layer.", minimum=0, maximum=0.95)
    label_pairs: bool = setting(False, "Let each token's vector score pairs of labels, not single labels only.")
    ensemble: int = setting(
        1, "Train this many networks independently, and average their scores.", minimum=1, maximum=32
    )
    span_lists: tuple[str, ...] = setting((), "A span type, such as PER, to train on made-up unbroken lists of too.")
    hint_weight: float = setting(
        1.5, "In distillation, how much a neural teacher's hidden vectors count beside the labels.", minimum=0
    )
    bfloat16: bool = setting(False, "Multiply in bfloat16, where the processor has instructions for it.")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.sequence_layer == "transformer" and self.hidden_size % self.heads:
            raise CrfkitError(
                f"the setting hidden_size must be a multiple of heads ({self.heads}), but got {self.hidden_size}"
            )

    def unused_settings(self) -> dict[str, str]:
        """The settings that the others leave without effect, each with what it needs. Training warns if one is set."""
        unused = {}
        if self.sequence_layer != "transformer":
            unused["heads"] = "the transformer sequence layer"
        if self.sequence_layer == "none":
            unused |= dict.fromkeys(("layers", "layer_dropout", "output_dropout"), "a sequence layer")
        if self.sequence_layer == "bilstm" and self.layers in (None, 1):
            unused["layer_dropout"] = "two or more layers"
        if self.schedule != "exponential":
            unused["rate_decay"] = "the exponential schedule"
        return unused
