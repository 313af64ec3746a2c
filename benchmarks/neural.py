"""The neural engine beside the usual PyTorch code for the same network, on CoNLL-2000 and one thread.

python benchmarks/neural.py [--sentences N] [--kernels] [--pretrained NAME]

The network is 448-wide word vectors, a BiLSTM of 200 units a direction and a CRF, trained by Adam on 16 sentences at a
time. The peer is nn.Embedding, a packed nn.LSTM, pytorch-crf and fused Adam, given ready tensors of like lengths.
With --pretrained, a frozen Hugging Face encoder is timed against transformers itself. Times are CPU time.
"""

import argparse
import os
import time
from functools import partial

import torch
from torch import nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence, pad_sequence
from torchcrf import CRF

from crfkit import Tagger
from crfkit.neural import HuggingFaceEncoder
from crfkit.neural.runtime import layer_kernels_are_on
from crfkit_generic.neural import GenericNeural

WIDTH = 448
HIDDEN_SIZE = 200
BATCH = 16
TAGGING_BATCH = 64
SETTINGS = {"word_size": WIDTH, "char_size": 0, "hidden_size": HIDDEN_SIZE, "batch_size": BATCH, "epochs": 2}
ON_TORCH_LAYERS = "crfkit, `CRFKIT_LAYER_KERNELS=0`"
VARIANTS = {
    ON_TORCH_LAYERS: {"bfloat16": False},
    "crfkit, float32": {"bfloat16": False},
    "crfkit, bfloat16": {},
    "the same with label pairs": {"label_pairs": True},
    "CNN in the BiLSTM's place": {"sequence_layer": "cnn"},
    "Transformer in its place": {"sequence_layer": "transformer"},
}


class SameLabels(GenericNeural):
    mark_span_ends = False


class Peer(nn.Module):
    def __init__(self, words, labels):
        super().__init__()
        self.embed = nn.Sequential(nn.Embedding(words, WIDTH), nn.Dropout(0.3))
        self.lstm = nn.LSTM(WIDTH, HIDDEN_SIZE, bidirectional=True)
        self.output = nn.Sequential(nn.Dropout(0.3), nn.Linear(2 * HIDDEN_SIZE, labels))
        self.crf = CRF(labels)

    def forward(self, ids):
        packed = pack_padded_sequence(self.embed(ids), (ids > 0).sum(0), enforce_sorted=False)
        return self.output(pad_packed_sequence(self.lstm(packed)[0])[0])


def seconds(call):
    """Time the second call, since the first one loads kernels and fills caches."""
    call()
    started = time.process_time()
    call()
    return time.process_time() - started


def in_batches(sentences, size):
    ordered = sorted(sentences, key=len)
    return [ordered[start : start + size] for start in range(0, len(ordered), size)]


def time_peer(sentences):
    words = {"": 0}
    labels = {}

    def tensors(batch):
        ids = [
            torch.tensor([words.setdefault(token.lower(), len(words)) for token in sentence.tokens])
            for sentence in batch
        ]
        tags = [
            torch.tensor([labels.setdefault(label, len(labels)) for label in sentence.labels]) for sentence in batch
        ]
        return pad_sequence(ids), pad_sequence(tags)

    training, many, single = (list(map(tensors, in_batches(sentences, size))) for size in (BATCH, TAGGING_BATCH, 1))
    peer = Peer(len(words), len(labels))
    optimizer = torch.optim.Adam(peer.parameters(), 5e-3, fused=True)

    def train():
        for ids, tags in training:
            optimizer.zero_grad()
            (-peer.crf(peer(ids), tags, ids > 0, "mean")).backward()
            nn.utils.clip_grad_norm_(peer.parameters(), 5.0)
            optimizer.step()

    @torch.inference_mode()
    def tag(batches):
        peer.eval()
        return [peer.crf.decode(peer(ids), ids > 0) for ids, _ in batches]

    return seconds(train), seconds(partial(tag, many)), seconds(partial(tag, single))


def time_crfkit(sentences, settings):
    ends = {}
    task = SameLabels(**SETTINGS | settings)
    tagger = Tagger.train(task, sentences, threads=1, progress=lambda at: ends.update({at.epoch: time.process_time()}))
    tokens = [sentence.tokens for sentence in sentences]
    one_by_one = seconds(lambda: [tagger.predict([words]) for words in tokens])
    return ends[2] - ends[1], seconds(lambda: tagger.predict(tokens)), one_by_one


def compare_networks(sentences, variants):
    tokens = sum(map(len, sentences))
    peer = time_peer(sentences)
    print("| Network | Training, tokens/s | Tagging in batches, sentences/s | One at a time |\n|---|---|---|---|")
    for name, settings in {"PyTorch and pytorch-crf": None, **variants}.items():
        os.environ["CRFKIT_LAYER_KERNELS"] = "0" if name == ON_TORCH_LAYERS else "1"
        layer_kernels_are_on.cache_clear()
        times = peer if settings is None else time_crfkit(sentences, settings)
        table = zip((tokens, len(sentences), len(sentences)), times, peer, strict=True)
        print(f"| {name} |", *(f"{count / ours:,.0f} ({theirs / ours:.1f}x) |" for count, ours, theirs in table))


def compare_encoders(sentences, name):
    from transformers import AutoModel, AutoTokenizer

    model = AutoModel.from_pretrained(name)
    tokenizer = AutoTokenizer.from_pretrained(name)
    texts = ([" ".join(sentence.tokens) for sentence in batch] for batch in in_batches(sentences, BATCH))
    batches = [tokenizer(batch, padding=True, return_tensors="pt") for batch in texts]
    tokens = sum(map(len, sentences))

    @torch.inference_mode()
    def plain(bfloat16):
        with torch.autocast("cpu", enabled=bfloat16):
            return [model(**batch) for batch in batches]

    print("\n| Precision | transformers, tokens/s | crfkit |\n|---|---|---|")
    for bfloat16 in (False, True):
        encoder = HuggingFaceEncoder(name, bfloat16=bfloat16)
        encoder.fit(sentences, [])
        theirs = seconds(partial(plain, bfloat16))
        ours = seconds(partial(encoder.eval().prepare, sentences))
        kind = "bfloat16" if bfloat16 else "float32"
        print(f"| {kind} | {tokens / theirs:,.0f} | {tokens / ours:,.0f} ({theirs / ours:.1f}x) |")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--sentences", type=int, default=640)
    parser.add_argument("--kernels", action="store_true", help="only float32, with the layer kernels off and on")
    parser.add_argument("--pretrained", help="such as google-bert/bert-base-cased; gets a tenth of the sentences")
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    task = GenericNeural()
    sentences = task.datasets["conll2000"].load(task.read).train[: arguments.sentences]
    compare_networks(sentences, dict(list(VARIANTS.items())[:2]) if arguments.kernels else VARIANTS)
    if arguments.pretrained:
        compare_encoders(sentences[::10], arguments.pretrained)


if __name__ == "__main__":
    main()
