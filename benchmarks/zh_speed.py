"""zh_softlexicon's speed on Resume, beside a bare torch LSTM and the Lattice-LSTM. All have 200 units a direction.

python benchmarks/zh_speed.py [--threads N] [--preset vectors] [--plot FILE.svg]

Tagging is from raw text to spans with confidences, matching included. The contenders take turns, and each round
has text that no earlier round had, so that the caches help no more than they would in a long run.
"""

import argparse
import statistics
import time
import warnings
from functools import partial
from itertools import cycle, islice
from random import Random

import torch

from crfkit import CrfkitWarning, Tagger
from crfkit_zh.task import ZhSoftLexicon
from zh_runs import load, print_header, print_row

HIDDEN_SIZE, ROUNDS, BARE_BATCH = 200, 7, 64
LENGTHS, TEXTS_A_LENGTH = (20, 40, 60, 80, 100), 6
BATCHED_TEXTS, SINGLE_TEXTS, TRAINING_SENTENCES = 470, 50, 1000


def train(settings, sentences, threads):
    """The tagger, and the characters a second of its second epoch: the first one loads the kernels."""
    ends = {}
    task = ZhSoftLexicon(**settings | {"hidden_size": HIDDEN_SIZE, "epochs": 2})
    tagger = Tagger.train(
        task, sentences, threads=threads, progress=lambda at: ends.update({at.epoch: time.monotonic()})
    )
    return tagger, sum(map(len, sentences)) / (ends[2] - ends[1])


def batched(tagger, texts):
    return lambda: [tagged.spans for tagged in tagger.tag_many(texts)]


def one_by_one(tagger, texts):
    return lambda: [tagger.tag(text).spans for text in texts]


def bare_lstm(lstm, texts):
    """torch's forward pass alone, on ready tensors, in batches of like length so that there is little padding."""
    lengths = sorted(map(len, texts))
    groups = [lengths[start : start + BARE_BATCH] for start in range(0, len(lengths), BARE_BATCH)]
    batches = [torch.randn(group[-1], len(group), lstm.input_size) for group in groups]
    return torch.no_grad()(lambda: [lstm(batch) for batch in batches])


def rates(texts, count, *contenders):
    """Sentences a second of each: the median of the rounds after a first that warms up.

    Each round takes `count` more of the texts. A contender is given them, and returns the call to time.
    """
    seconds = [[] for _ in contenders]
    for _ in range(1 + ROUNDS):
        fresh = list(islice(texts, count))
        for times, contender in zip(seconds, contenders, strict=True):
            call = contender(fresh)
            started = time.perf_counter()
            call()
            times.append(time.perf_counter() - started)
    return [count / statistics.median(times[1:]) for times in seconds]


def stretches(characters, length):
    while True:
        yield "".join(islice(characters, length))


def by_length(taggers, texts):
    """Sentences a second at batch 1, on stretches of the corpus that have no sentence end inside."""
    characters = cycle("".join(texts).translate(str.maketrans("。！？!?", "，，，，，")))
    contenders = [partial(one_by_one, tagger) for tagger in taggers]
    return [rates(stretches(characters, length), TEXTS_A_LENGTH, *contenders) for length in LENGTHS]


def plot(path, curves):
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    figure = Figure(figsize=(6, 3.6), layout="constrained")
    axes = figure.subplots()
    for (name, curve), marker in zip(curves.items(), "os", strict=True):
        axes.plot(LENGTHS, curve, marker=marker, label=name)
    axes.set(xlabel="Sentence length, characters", ylabel="Sentences a second, batch 1", xticks=LENGTHS, ylim=0)
    axes.grid(alpha=0.3)
    axes.legend()
    with rc_context({"svg.fonttype": "none"}):
        figure.savefig(path)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--preset", choices=ZhSoftLexicon.presets)
    parser.add_argument("--float32", action="store_true", help="as on a processor without bfloat16")
    parser.add_argument("--plot", help="draw speed against sentence length in this file")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", CrfkitWarning)
    torch.set_num_threads(arguments.threads)

    splits = load("resume")
    settings = ZhSoftLexicon.presets.get(arguments.preset, {}) | {"bfloat16": not arguments.float32}
    texts = ["".join(sentence.tokens) for sentence in [*splits.dev, *splits.test, *splits.train]]
    Random(0).shuffle(texts)
    soft, training = train(settings, splits.train[:TRAINING_SENTENCES], arguments.threads)
    # Its small products are quicker in float32, and its speed does not depend on how well it is trained.
    baseline = settings | {"lexicon_features": "lattice", "bfloat16": False}
    lattice, _ = train(baseline, splits.train[:32], arguments.threads)

    lstm = torch.nn.LSTM(soft._pipeline.model.network.encoder.size, HIDDEN_SIZE, bidirectional=True)
    unread = iter(texts)
    many, bare = rates(unread, BATCHED_TEXTS, partial(batched, soft), partial(bare_lstm, lstm))
    single, slow = rates(unread, SINGLE_TEXTS, partial(one_by_one, soft), partial(one_by_one, lattice))
    print_header("Measure", "SoftLexicon", "Beside it", "Ratio")
    print_row("Batched, sentences/s", f"{many:,.0f}", f"bare torch.nn.LSTM: {bare:,.0f}", f"{many / bare:.2f}x")
    print_row("Batch 1, sentences/s", f"{single:,.0f}", f"Lattice-LSTM: {slow:,.0f}", f"{single / slow:.1f}x")
    print_row("Training, characters/s", f"{training:,.0f}", "", "")
    if arguments.plot:
        curves = zip(*by_length([soft, lattice], texts), strict=True)
        plot(arguments.plot, dict(zip(["SoftLexicon", "Lattice-LSTM"], curves, strict=True)))


if __name__ == "__main__":
    main()
