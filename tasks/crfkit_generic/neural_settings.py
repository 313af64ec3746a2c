"""What generic_neural adds to the settings of every neural task. This module imports no torch."""

from crfkit import CrfkitError, NeuralTask, setting


class GenericSettings(NeuralTask):
    word_size: int = setting(100, "The width of a word's vector; 0 for none.", minimum=0, maximum=4096)
    char_size: int = setting(128, "The width of the vector of a word's spelling; 0 for none.", minimum=0, maximum=4096)
    forget: float = setting(0.1, "How often training takes a word for unknown.", minimum=0, maximum=0.95)
    use_column: tuple[str, ...] = setting((), "A column to learn vectors for, such as 1; tagging then needs it too.")
    pretrained: str | None = setting(None, "A Hugging Face name or folder, in place of word and spelling vectors.")
    tune_layers: int = setting(0, "How many of its top layers to fine-tune; 0 for none, -1 for all.", minimum=-1)
    tune_rate: float = setting(5e-5, "The learning rate of the fine-tuned layers.", minimum=0)
    average_layers: int = setting(1, "How many of its top layers are averaged.", minimum=1)

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.pretrained and (self.tune_layers or self.average_layers > 1):
            raise CrfkitError("there is no pretrained model to tune or average; name one with --pretrained")
        if not (self.pretrained or self.word_size or self.char_size):
            raise CrfkitError("with word_size and char_size 0 the model would not see the tokens; raise one of them")

    def unused_settings(self) -> dict[str, str]:
        unused = super().unused_settings()
        if self.sequence_layer == "none":
            unused["hidden_size"] = "a sequence layer"
        if not self.word_size:
            unused["forget"] = "word vectors"
        if self.pretrained:
            unused |= dict.fromkeys(("word_size", "char_size", "forget"), "training without a pretrained model")
        if not self.tune_layers:
            unused["tune_rate"] = "tune_layers"
        return unused
