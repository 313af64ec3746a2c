"""A small neural task, and a tiny BERT with random weights, for the tests."""

import itertools
import os
import string

import numpy as np

from crfkit import NeuralTask, Scores, setting
from crfkit.neural import Bags, Encoder, Lookup


class Words(Encoder):
    """A vector for each word and, if asked, an indicator feature for it."""

    def __init__(self, with_indicators):
        super().__init__()
        self.with_indicators, self.size = with_indicators, 12

    def fit(self, train, dev):
        self.words = Lookup((), self.size)
        self.extend(train, dev)

    def extend(self, train, dev):
        self.words.extend(token for sentence in train for token in sentence.tokens)
        self.indicators = self.with_indicators * len(self.words.weight)

    def state(self):
        return self.words.state()

    def load(self, state):
        self.words = Lookup.from_state(state)
        self.extend((), ())

    def indicator_names(self):
        return [f"word={word}" for word in ("", *self.words.rows)]

    def add_words(self, words):
        self.words.extend(words, np.tile(self.words.weight[self.words.rows["Oslo"]].detach().numpy(), (len(words), 1)))

    def prepare(self, sentences):
        ids = self.words.ids(token for sentence in sentences for token in sentence.tokens)
        return {"words": ids, "indicators": Bags(np.arange(len(ids) + 1), ids)}

    def forward(self, inputs, lengths):
        return self.words(inputs["words"])


class Small(NeuralTask):
    """People and places."""

    name = "small"
    indicators: bool = setting(False, "Give each word a weight for each label.")
    hidden_size = 12
    epochs = 6
    batch_size = 6
    learning_rate = 0.05
    dropout = output_dropout = 0.1

    def encoder(self):
        return Words(self.indicators)


def weights_of(tagger):
    return tagger._model.state().part("weights").arrays


def tiny_bert(folder, positions=24):
    """Its pieces are single letters, and a few longer ones."""
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    letters = [*string.ascii_lowercase, *string.digits]
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", *letters, *(f"##{letter}" for letter in letters), *".[]北京", "lives"]
    BertTokenizer(vocab={piece: row for row, piece in enumerate(pieces)}, do_lower_case=False).save_pretrained(folder)
    sizes = {"hidden_size": 16, "intermediate_size": 32, "num_attention_heads": 2, "num_hidden_layers": 3}
    torch.manual_seed(0)
    config = BertConfig(vocab_size=len(pieces), max_position_embeddings=positions, initializer_range=0.2, **sizes)
    BertModel(config).save_pretrained(folder)
    return folder


class Disagreeing(Small):
    """Its dev score rises in the first process and falls in the others, as rounding can make it do on a plateau."""

    def score(self, gold, predicted, scheme):
        epoch = next(_scorings)
        return Scores({"accuracy": 1 - 1 / epoch if os.environ.get("RANK", "0") == "0" else 1 / epoch})


_scorings = itertools.count(2)
