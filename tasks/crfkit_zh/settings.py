"""What zh_softlexicon adds to the settings of every neural task. This module imports no torch."""

from crfkit import CrfkitError, NeuralTask, setting

_VECTORS = "a word2vec or fastText file, a spaCy model, or a name from `crfkit zh-vectors`"


class ZhSettings(NeuralTask):
    epochs: int = 12
    average: float = 1.0
    bfloat16: bool = True

    char_size: int = setting(100, "The width of a character's vector; 0 for none.", minimum=0, maximum=4096)
    char_vectors: tuple[str, ...] = setting((), f"Where character vectors start from: {_VECTORS}.")
    bigrams: bool = setting(True, "Add a vector for each character with the next.")
    bigram_size: int = setting(50, "The width of a bigram's vector.", minimum=1, maximum=4096)
    bigram_vectors: tuple[str, ...] = setting((), f"Where bigram vectors start from: {_VECTORS}.")
    indicators: bool = setting(False, "Add a weight for each nearby bigram and label straight to the scores.")
    forget: float = setting(
        0.1,
        "How often training takes a character for unknown; thrice that for bigrams and words.",
        minimum=0,
        maximum=0.3,
    )

    lexicon_features: str = setting(
        "softlexicon",
        "How words reach the network; lattice is the Lattice-LSTM, which is its own sequence layer.",
        choices=("softlexicon", "exsoftword", "softword", "lattice", "none"),
    )
    lexicon: tuple[str, ...] = setting(
        ("jieba",), "A dictionary in jieba's, HanLP's or LAC's form; or jieba, for that one."
    )
    hide_listed: float = setting(
        0.9,
        "How often training hides a word of your lists that it meets only once; a third of that for the others.",
        minimum=0,
        maximum=1,
    )
    word_vectors: tuple[str, ...] = setting((), f"Frozen word vectors, whose words join the lexicon: {_VECTORS}.")
    vector_size: int = setting(300, "Wider word vectors are cut to this many main axes.", minimum=1)
    word_size: int = setting(64, "The width of a word's vector.", minimum=1, maximum=4096)
    project_words: bool = setting(True, "Learn a map from the word vectors to --word-size, or use them as they are.")
    learn_words: bool = setting(True, "Learn a vector for each word that is frequent in training.")
    word_tags: bool = setting(True, "Use the lexicon's tags and counts, which also describe words never seen.")
    compact: bool = setting(
        False, "Make the model small: round the word vectors to 15 levels and compress the lexicon."
    )
    unlabelled: tuple[str, ...] = setting((), "A file of raw text in which words are counted too.")

    pooling: str = setting(
        "weighted",
        "How a set of words becomes a vector: by counts over all sets, by counts within each, or evenly.",
        choices=("weighted", "per-set", "mean"),
    )
    count_smoothing: float = setting(1.0, "Added to each word's count, so that unseen words have weight.", minimum=0)
    count_power: float | None = setting(
        None,
        "Counts are raised to this power (0, so all words weigh alike; 0.5 with --unlabelled).",
        minimum=0,
        maximum=1,
    )
    middle_set: bool = setting(True, "Keep the M set: the words that hold a character inside them.")
    distinct_sets: bool = setting(True, "Put the sets' vectors side by side, or add them up.")

    simplify: bool = setting(True, "Read traditional characters as simplified ones. Output keeps the text as it is.")
    spaces_in_spans: bool = setting(False, "Let a span run across a space between Han characters.")
    emoji_in_spans: bool = setting(False, "Let a span hold an emoji.")
    rename_msra_types: bool = setting(True, "Read the types NR, NS and NT in files as PER, LOC and ORG.")

    bert: str | None = setting(None, "A Hugging Face name or folder, such as google-bert/bert-base-chinese.")
    bert_tune_layers: int = setting(
        0, "How many of BERT's top layers to fine-tune; 0 for none, -1 for all.", minimum=-1
    )
    bert_layers: int = setting(4, "How many of BERT's top layers are averaged.", minimum=1)
    bert_rate: float = setting(5e-5, "The learning rate of the fine-tuned layers.", minimum=0)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.count_power is None:
            object.__setattr__(self, "count_power", 0.5 if self.unlabelled else 0.0)
        if self.lexicon_features == "lattice":
            if self.sequence_layer not in ("bilstm", "none"):
                raise CrfkitError("the Lattice-LSTM is its own sequence layer; leave out the setting sequence_layer")
            object.__setattr__(self, "sequence_layer", "none")
        if not self.char_size and not self.bert:
            raise CrfkitError("with char_size 0 the model would not see the characters; set it, or give --bert")
        unused = {
            "char_vectors": not self.char_size and "char_size is 0",
            "bigram_vectors": not self.bigrams and "bigrams are off",
            "word_vectors": self.lexicon_features in ("softword", "none") and "lexicon_features uses no lexicon",
            "indicators": not self.bigrams and "bigrams are off",
            "bert_tune_layers": not self.bert and "there is no --bert",
        }
        for name, reason in unused.items():
            if reason and getattr(self, name):
                raise CrfkitError(f"the setting {name} would have no effect, because {reason}; leave it out")
