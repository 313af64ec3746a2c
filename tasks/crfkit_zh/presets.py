"""Named groups of settings."""

from typing import Any

BERT = "google-bert/bert-base-chinese"
RECOMMENDED_VECTORS = {"word_vectors": ("zh_core_web_md", "synonyms"), "char_vectors": ("zh_core_web_md",)}

# The model of the paper's section 3, without what this task adds to it.
PAPER_MODEL = {
    "bigrams": False,
    "indicators": False,
    "lexicon": (),
    "project_words": False,
    "learn_words": False,
    "word_tags": False,
    "hide_listed": 0.0,
    "simplify": False,
    "count_smoothing": 0.0,
    "count_power": 1.0,
    "bert_layers": 1,
}
PAPER_TRAINING = {
    "char_size": 50,
    "bigram_size": 50,
    "word_size": 50,
    "vector_size": 50,
    "hidden_size": 200,
    "dropout": 0.5,
    "output_dropout": 0.5,
    "forget": 0.0,
    "optimizer": "adamax",
    "learning_rate": 0.0015,
    "schedule": "exponential",
    "rate_decay": 0.95,
    "warmup": 0.0,
    "weight_decay": 0.0,
    "average": 0.0,
    "clip": 0.0,
    "batch_size": 1,
    "bfloat16": False,
    "epochs": 100,
    "patience": 10,
}

# For a million characters or more, which need fewer passes and less noise.
LARGE_CORPUS = {
    "epochs": 10,
    "batch_size": 32,
    "learning_rate": 0.0025,
    "dropout": 0.4,
    "output_dropout": 0.4,
    "hidden_size": 192,
}
NEWS: dict[str, Any] = RECOMMENDED_VECTORS | LARGE_CORPUS | {"span_lists": ("PER",)}

# A teacher's hints leave little room to overfit, and a second layer lets the student follow them more closely.
STUDENT = {
    "layers": 2,
    "hidden_size": 128,
    "vector_size": 128,
    "epochs": 6,
    "learning_rate": 0.005,
    "dropout": 0.35,
    "output_dropout": 0.2,
    "hint_weight": 4.0,
}

# Only the top layers learn, so that a CPU can do it: the output of the others is cached.
FINE_TUNING = {"bert_tune_layers": 4, "bert_rate": 1e-4, "epochs": 4, "warmup": 0.1, "dropout": 0.3, "average": 0.5}

PRESETS: dict[str, dict[str, Any]] = {
    "starter": {
        "epochs": 3,
        "forget": 0.15,
        "average": 0.5,
        "hidden_size": 96,
        "batch_size": 32,
        "learning_rate": 0.005,
        "bigrams": False,
        "learn_words": False,
    },
    "vectors": RECOMMENDED_VECTORS,
    "ensemble": RECOMMENDED_VECTORS | {"ensemble": 5, "epochs": 8, "hidden_size": 160},
    "large": RECOMMENDED_VECTORS | LARGE_CORPUS,
    "news": NEWS,
    "news-ensemble": NEWS | {"ensemble": 3},
    "bert": RECOMMENDED_VECTORS | {"bert": BERT},
    "bert-tuned": RECOMMENDED_VECTORS | {"bert": BERT} | FINE_TUNING,
    "student": RECOMMENDED_VECTORS | STUDENT,
    "paper": PAPER_MODEL | PAPER_TRAINING,
    "paper-weibo": PAPER_MODEL | PAPER_TRAINING | {"learning_rate": 0.005},
    "paper-msra": PAPER_MODEL | PAPER_TRAINING | {"hidden_size": 300},
}
