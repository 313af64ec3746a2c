"""The Russian taggers: accuracy, and speed and memory beside Natasha's on one core.

    pip install natasha==1.6.0
    python benchmarks/russian.py accuracy    # the ready models on the test sets
    python benchmarks/russian.py training    # the commands' default settings: CPU time and scores
    python benchmarks/russian.py first-pass  # ru_morph and Natasha on 10,000 tokens that are new to them
    python benchmarks/russian.py speed       # every tagger on a long text

Corpora are downloaded, or found under CRFKIT_DATA.
"""

import argparse
import json
import os
import re
import resource
import statistics
import subprocess
import sys
import time
from tempfile import TemporaryDirectory

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

TEST_SETS = {"ru_morph": "taiga", "ru_pos": "taiga", "ru_chunks": "taiga", "ru_time": "nerel"}
ROUNDS = 3


def show(title, figures):
    print(f"{title:44}", *(f"{name} {100 * value:.2f}" for name, value in figures.items()), sep="  ", flush=True)


def natasha_tagger():
    from natasha import NewsEmbedding, NewsMorphTagger

    tagger = NewsMorphTagger(NewsEmbedding())
    return lambda sentences: list(tagger.map(sentences))


def natasha_scores(gold):
    from crfkit_ru.language.tags import make_tag, split_tag

    markups = natasha_tagger()([list(sentence.tokens) for sentence in gold])
    guesses = [make_tag(token.pos, **token.feats) for markup in markups for token in markup.tokens]
    pairs = list(zip((label for sentence in gold for label in sentence.labels), guesses, strict=True))
    return {
        "accuracy": statistics.mean(truth == guess for truth, guess in pairs),
        "pos_accuracy": statistics.mean(split_tag(truth)[0] == split_tag(guess)[0] for truth, guess in pairs),
    }


def raw_text_scores(tagger, gold):
    """A token is right if the tagger cuts it out of the raw text as the treebank does, and gives it its label."""
    cut = right = 0
    for truth, tagged in zip(gold, tagger.tag_many(sentence.text for sentence in gold), strict=True):
        found = dict(zip(tagged.offsets, tagged.labels, strict=True))
        cut += sum(offsets in found for offsets in truth.offsets)
        right += sum(found.get(offsets) == label for offsets, label in zip(truth.offsets, truth.labels, strict=True))
    return {"tokens": cut / sum(map(len, gold)), "accuracy": right / sum(map(len, gold))}


def lemma_scores(tagger, gold):
    """Of Cyrillic words, and of those that are names. Capitals and ё make no difference."""
    from crfkit_ru.language.text import fold

    words = [
        (fold(right).lower() == given.lower(), label.startswith("PROPN"))
        for truth, tagged in zip(gold, tagger.tag_many(sentence.tokens for sentence in gold), strict=True)
        for token, label, right, given in zip(
            truth.tokens, truth.labels, truth.columns["lemma"], tagged.columns["lemma"], strict=True
        )
        if re.search("[а-яёА-ЯЁ]", token)
    ]
    names = [is_right for is_right, is_name in words if is_name]
    return {
        f"{len(words)} words": statistics.mean(is_right for is_right, _ in words),
        f"{len(names)} names": statistics.mean(names),
    }


def accuracy():
    from crfkit import Tagger
    from crfkit_ru.morph.corpora import OtherTreebank
    from crfkit_ru.morph.learning import gsd_third, load

    for name, dataset in TEST_SETS.items():
        tagger = Tagger.load(name)
        test = load(tagger.task, dataset).test
        show(f"{name}, {dataset} test", tagger.evaluate(test))
        if dataset == "taiga":
            wikipedia = gsd_third(tagger.task)
            show(f"{name}, GSD third", tagger.evaluate(wikipedia))
        if name == "ru_morph":
            show(f"{name}, GSD third in Taiga's conventions", tagger.evaluate(gsd_third(tagger.task, OtherTreebank)))
            show(f"{name}, lemmas of GSD third", lemma_scores(tagger, wikipedia))
            show(f"{name}, lemmas of {dataset} test", lemma_scores(tagger, test))
            show(f"{name}, {dataset} test as raw text", raw_text_scores(tagger, test))
            show(f"Natasha, {dataset} test", natasha_scores(test))
            show("Natasha, GSD third", natasha_scores(wikipedia))


def training():
    from crfkit import Tagger
    from crfkit_ru.morph.learning import load

    for name, corpus in (TEST_SETS | {"ru_chunks": "treebanks"}).items():
        for data in ([], ["--dataset", corpus]):
            with TemporaryDirectory() as folder:
                start = os.times()
                command = ["crfkit", "train", "--task", name, *data, "--output", f"{folder}/model"]
                subprocess.run([sys.executable, "-m", *command], check=True, capture_output=True)
                seconds = sum(os.times()[2:4]) - sum(start[2:4])
                tagger = Tagger.load(f"{folder}/model")
            scores = tagger.evaluate(load(tagger.task, corpus).test)
            show(f"{name}, {data[-1] if data else 'starter'}, {seconds:.1f} s", scores)


def measure(name):
    """Runs in a new process, so that the first pass meets every word for the first time."""
    sentences = json.load(sys.stdin)
    if name == "Natasha":
        tag = natasha_tagger()
    else:
        from crfkit import Tagger

        tag = Tagger.load(name).predict
    tag([["Мама", "мыла", "раму", "."]])
    speeds = []
    for _ in range(2):
        start = time.process_time()
        tag(sentences)
        speeds.append(sum(map(len, sentences)) / (time.process_time() - start))
    print(json.dumps([*speeds, peak_megabytes()]))


def peak_megabytes():
    if sys.platform == "linux":  # where getrusage would count the peak of the parent process too
        with open("/proc/self/status") as status:  # noqa: PTH123
            return next(int(line.split()[1]) for line in status if line.startswith("VmHWM")) / 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20


def compare(title, sentences, names, rounds):
    tokens = json.dumps([list(sentence.tokens) for sentence in sentences])
    print(f"{title}, {sum(map(len, sentences)):,} tokens. Tokens/s of the first and the second pass, and peak MB:")
    runs = {name: [] for name in ("Natasha", *names)}
    for name in [*runs] * rounds:
        command = [sys.executable, __file__, "measure", name]
        runs[name].append(json.loads(subprocess.check_output(command, input=tokens, text=True)))
    medians = {name: list(map(statistics.median, zip(*figures, strict=True))) for name, figures in runs.items()}
    for name, (first, second, megabytes) in medians.items():
        ratios = f"{first / medians['Natasha'][0]:.1f}x {second / medians['Natasha'][1]:.1f}x"
        print(f"  {name:10} {first:9,.0f} {second:9,.0f} {megabytes:5.0f}  {ratios}", flush=True)


def first_pass():
    from crfkit_ru.morph.learning import load
    from crfkit_ru.morph.task import RuMorph

    compare("Taiga test", load(RuMorph(), "taiga").test, ["ru_morph"], ROUNDS)


def speed():
    from crfkit_ru.morph.learning import load
    from crfkit_ru.time.task import RuTime

    nerel = load(RuTime(), "nerel")
    compare("NEREL dev and test", [*nerel.dev, *nerel.test], TEST_SETS, 1)


if __name__ == "__main__":
    commands = {
        command.__name__.replace("_", "-"): command for command in (accuracy, training, first_pass, speed, measure)
    }
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("command", choices=commands)
    parser.add_argument("arguments", nargs="*", help=argparse.SUPPRESS)
    options = parser.parse_args()
    commands[options.command](*options.arguments)
