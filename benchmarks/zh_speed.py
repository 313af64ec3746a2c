"""zh_softlexicon's speed on Resume, beside a bare torch LSTM and the Lattice-LSTM. All have 200 units a direction.

python benchmarks/zh_speed.py [--threads N] [--preset vectors] [--plot FILE.svg]

Tagging is from raw text to spans with confidences, matching included. The contenders take turns.
"""

import argparse
import statistics
import time
import warnings
from functools import partial
from itertools import cycle, islice

import torch

from crfkit import CrfkitWarning, Tagger
from crfkit_zh.task import ZhSoftLexicon
from zh_runs import load, print_header, print_row

HIDDEN_SIZE, ROUNDS, BARE_BATCH = 200, 7, 64
LENGTHS, TEXTS_A_LENGTH = (20, 40, 60, 80, 100), 25
LATTICE_TEXTS = 120


def train(settings, sentences, threads):
    """The tagger, and the characters a second of its second epoch: the first one loads the kernels."""
    ends = {}
    task = ZhSoftLexicon(**settings | {"hidden_size": HIDDEN_SIZE, "epochs": 2})
    tagger = Tagger.train(
        task, sentences, threads=threads, progress=lambda at: ends.update({at.epoch: time.monotonic()})
    )
    return tagger, sum(map(len, sentences)) / (ends[2] - ends[1])


def batched(tagger, texts):
    return [tagged.spans for tagged in tagger.tag_many(texts)]


def one_by_one(tagger, texts):
    return [tagger.tag(text).spans for text in texts]


def bare_lstm(width, texts):
    """torch's forward pass alone, on ready tensors, in batches of like length so that there is little padding."""
    lstm = torch.nn.LSTM(width, HIDDEN_SIZE, bidirectional=True)
    lengths = sorted(map(len, texts))
    groups = [lengths[start : start + BARE_BATCH] for start in range(0, len(lengths), BARE_BATCH)]
    batches = [torch.randn(group[-1], len(group), width) for group in groups]
    return torch.no_grad()(lambda: [lstm(batch) for batch in batches])


def rates(count, *calls):
    """Sentences a second of each call: the median of the rounds after a first that warms up."""
    seconds = [[] for _ in calls]
    for _ in range(1 + ROUNDS):
        for own, call in zip(seconds, calls, strict=True):
            started = time.perf_counter()
            call()
            own.append(time.perf_counter() - started)
    return [count / statistics.median(own[1:]) for own in seconds]


def by_length(taggers, texts):
    """Sentences a second at batch 1, on stretches of the corpus that have no sentence end inside."""
    characters = cycle("".join(texts).translate(str.maketrans("。！？!?", "，，，，，")))
    for length in LENGTHS:
        stretches = ["".join(islice(characters, length)) for _ in range(TEXTS_A_LENGTH)]
        yield rates(len(stretches), *(partial(one_by_one, tagger, stretches) for tagger in taggers))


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
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--preset", choices=ZhSoftLexicon.presets)
    parser.add_argument("--float32", action="store_true", help="as on a processor without bfloat16")
    parser.add_argument("--plot", help="draw speed against sentence length in this file")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", CrfkitWarning)
    torch.set_num_threads(arguments.threads)

    splits, settings = load("resume"), ZhSoftLexicon.presets.get(arguments.preset, {})
    settings = settings | {"bfloat16": not arguments.float32}
    texts = ["".join(sentence.tokens) for sentence in [*splits.dev, *splits.test]]
    soft, training = train(settings, splits.train, arguments.threads)
    # Its small products are quicker in float32, and its speed does not depend on how well it is trained.
    baseline = settings | {"lexicon_features": "lattice", "bfloat16": False}
    lattice, _ = train(baseline, splits.train[:32], arguments.threads)

    width = soft._model.network.encoder.size
    many, bare = rates(len(texts), partial(batched, soft, texts), bare_lstm(width, texts))
    some = texts[:: len(texts) // LATTICE_TEXTS]
    single, slow = rates(len(some), partial(one_by_one, soft, some), partial(one_by_one, lattice, some))
    print_header("Measure", "SoftLexicon", "Beside it", "Ratio")
    print_row("Batched, sentences/s", f"{many:,.0f}", f"bare torch.nn.LSTM: {bare:,.0f}", f"{many / bare:.2f}x")
    print_row("Batch 1, sentences/s", f"{single:,.0f}", f"Lattice-LSTM: {slow:,.0f}", f"{single / slow:.1f}x")
    print_row("Training, characters/s", f"{training:,.0f}", "", "")
    if arguments.plot:
        curves = zip(*by_length([soft, lattice], texts), strict=True)
        plot(arguments.plot, dict(zip(["SoftLexicon", "Lattice-LSTM"], curves, strict=True)))


if __name__ == "__main__":
    main()
