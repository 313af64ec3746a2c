"""Every model of the SoftLexicon paper's Tables 5, 7 and 8 on Weibo, beside the paper's figure. One seed each.

crfkit zh-vectors && python benchmarks/zh_weibo_table.py [--log runs.jsonl] [--only ROW]...

The models are the paper's, without crfkit's additions. The vectors and the quicker training recipe are not.
"""

from crfkit_zh.presets import BERT, PAPER_MODEL, RECOMMENDED_VECTORS
from zh_runs import argument_parser, print_header, print_row, run

SOFTLEXICON = PAPER_MODEL | RECOMMENDED_VECTORS | {"vector_size": 64, "epochs": 10}
CHARACTERS = SOFTLEXICON | {"lexicon_features": "none", "word_vectors": ()}
EXSOFTWORD = SOFTLEXICON | {"lexicon_features": "exsoftword"}
BIGRAMS = {"bigrams": True}
CNN = {"sequence_layer": "cnn"}
TRANSFORMER = {"sequence_layer": "transformer", "hidden_size": 128, "learning_rate": 2e-3, "warmup": 0.1}
BERT_ALONE = CHARACTERS | {"bert": BERT, "char_size": 0, "char_vectors": ()}
TAGGER = {"sequence_layer": "none", "bert_tune_layers": 4, "bert_rate": 1e-4, "dropout": 0.1, "warmup": 0.1}

# Name: the paper's table, its overall F1, and the settings.
ROWS = {
    "Char-based": (5, 52.77, CHARACTERS),
    "Char+bichar+softword": (5, 56.75, CHARACTERS | BIGRAMS | {"lexicon_features": "softword"}),
    "Char+ExSoftword": (5, 52.42, EXSOFTWORD),
    "Char+bichar+ExSoftword": (5, 56.02, EXSOFTWORD | BIGRAMS),
    "Lattice-LSTM": (5, 58.79, SOFTLEXICON | {"lexicon_features": "lattice", "hidden_size": 100, "bfloat16": False}),
    "SoftLexicon": (5, 61.42, SOFTLEXICON),
    "SoftLexicon+bichar": (5, 59.81, SOFTLEXICON | BIGRAMS),
    "BERT-tagger": (5, 63.80, BERT_ALONE | TAGGER | {"epochs": 3, "average": 0.3}),
    "BERT+LSTM+CRF": (5, 67.33, BERT_ALONE),
    "SoftLexicon+BERT": (5, 70.50, SOFTLEXICON | {"bert": BERT}),
    "ExSoftword-CNN": (7, 53.93, EXSOFTWORD | BIGRAMS | CNN),
    "SoftLexicon-CNN": (7, 59.65, SOFTLEXICON | CNN),
    "ExSoftword-Transformer": (7, 52.86, EXSOFTWORD | BIGRAMS | TRANSFORMER),
    "SoftLexicon-Transformer": (7, 61.04, SOFTLEXICON | TRANSFORMER),
    "no-M-set": (8, 58.13, SOFTLEXICON | {"middle_set": False}),
    "no-distinction": (8, 54.85, SOFTLEXICON | {"distinct_sets": False}),
    "mean-pooling": (8, 57.72, SOFTLEXICON | {"pooling": "mean"}),
    "per-set-weights": (8, 59.55, SOFTLEXICON | {"pooling": "per-set"}),
}


def main():
    arguments = argument_parser(__doc__, ROWS).parse_args()
    print_header("Table", "Model", "NE", "NM", "Overall", "Paper", "Dev", "CPU s")
    for name in arguments.only or ROWS:
        table, published, settings = ROWS[name]
        result = run(arguments, "weibo", settings)
        *test, dev = (f"{100 * result[key]:.2f}" for key in ("ne_f1", "nm_f1", "f1", "dev"))
        print_row(table, name, *test, f"{published:.2f}", dev, f"{result['cpu']:.0f}")


if __name__ == "__main__":
    main()
