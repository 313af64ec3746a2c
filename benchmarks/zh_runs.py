"""What the Chinese accuracy benchmarks share: one training, chosen on dev, scored on test, and logged."""

import argparse
import json
import resource
import sys
import time
import warnings
from functools import cache
from pathlib import Path
from typing import NamedTuple

import torch

from crfkit import CrfkitWarning, Tagger
from crfkit_zh.task import ZhSoftLexicon

DROPPED_BY_AUTHORS = 250  # their code leaves out sentences of this many characters or more


def argument_parser(description, rows):
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--only", action="append", choices=rows, metavar="ROW", help="run this row alone; repeatable")
    parser.add_argument("--log", type=Path, help="a JSONL file of finished runs, which are not run again")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--device", default="cpu")
    warnings.simplefilter("ignore", CrfkitWarning)
    return parser


@cache
def load(dataset):
    task = ZhSoftLexicon()
    return task.datasets[dataset].load(task.read)


class Name(NamedTuple):
    start: int  # in tokens
    text: str
    label: str


def names_of(sentence):
    """The names that a sentence's labels spell, in BIO, BIOES or BMES."""
    names = []
    for position, (token, label) in enumerate(zip(sentence.tokens, sentence.labels, strict=True)):
        if label[0] in "BS":
            names.append(Name(position, token, label[2:]))
        elif label != "O" and names:
            names[-1] = names[-1]._replace(text=names[-1].text + token)
    return names


def run(arguments, dataset, settings, seed=0, **options):
    """The test figures of one training, with its best dev F1 and its cost. Times include reading the vectors.

    `options` are further keywords of `Tagger.train`.
    """
    task = ZhSoftLexicon(**settings)
    key = f"{dataset} {seed} {task!r} {sorted(options)}"
    logged = arguments.log.read_text("utf-8").splitlines() if arguments.log and arguments.log.exists() else []
    result = next((past for past in map(json.loads, logged) if past["key"] == key), None)
    if result is None:
        result = {"key": key, **_train_and_score(arguments, task, load(dataset), seed, options)}
        if arguments.log:
            with arguments.log.open("a", encoding="utf-8") as log:
                print(json.dumps(result), file=log)
    return result


def _train_and_score(arguments, task, splits, seed, options):
    torch.set_num_threads(arguments.threads)
    cpu, wall = time.process_time(), time.monotonic()
    options |= {"seed": seed, "threads": arguments.threads, "device": arguments.device, "progress": _report}
    tagger = Tagger.train(task, splits.train, splits.dev, **options)
    cost = {"cpu": time.process_time() - cpu, "wall": time.monotonic() - wall}
    short = [sentence for sentence in splits.test if len(sentence) < DROPPED_BY_AUTHORS]
    scores = {**tagger.evaluate(splits.test), "short_f1": tagger.evaluate(short)["f1"]}
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**30 if sys.platform == "darwin" else 2**20)
    return {**scores, **cost, "dev": max(epoch["dev"] for epoch in tagger.history), "peak_gb": peak}


def _report(progress):
    if progress.loss is not None:
        print(f"epoch {progress.epoch}/{progress.epochs}: dev {100 * progress.dev:.2f}", file=sys.stderr, flush=True)


def print_row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_header(*cells):
    print_row(*cells)
    print_row(*["---"] * len(cells))
