"""The Russian taggers: accuracy, and speed and memory beside Natasha's on one core.

    pip install natasha==1.6.0
    python benchmarks/russian.py accuracy    # the ready models on the test sets
    python benchmarks/russian.py wikipedia   # their recipes again, with a third of GSD dev held out
    python benchmarks/russian.py training    # the commands' default settings: CPU time and scores
    python benchmarks/russian.py stacking    # what the morphology tagger's labels add to chunks and time
    python benchmarks/russian.py speed

Corpora are downloaded, or found under CRFKIT_DATA.
"""

import argparse
import json
import os
import resource
import statistics
import subprocess
import sys
import time
from dataclasses import replace
from tempfile import TemporaryDirectory

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

SPEED_ROUNDS = 3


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


def accuracy():
    from crfkit import Tagger
    from crfkit_ru.rebuild import RECIPES, load

    for name in RECIPES:
        tagger, dataset = Tagger.load(name), "nerel" if name == "ru_time" else "taiga"
        splits = load(tagger.task, dataset)
        show(f"{name}, {dataset} test", tagger.evaluate(splits.test))
        if name != "ru_time":  # which is trained on NEREL's dev too
            show(f"{name}, {dataset} dev", tagger.evaluate(splits.dev))
        if name == "ru_morph":
            show(f"{name}, {dataset} test as raw text", raw_text_scores(tagger, splits.test))
            show(f"Natasha, {dataset} test", natasha_scores(splits.test))


def wikipedia():
    from crfkit import Source
    from crfkit_ru.datasets import GSD_DEV
    from crfkit_ru.morph.corpora import OtherTreebank
    from crfkit_ru.morph.task import RuMorph
    from crfkit_ru.rebuild import RECIPES

    def held_out(task, kind=Source):
        return list(task.read(kind(GSD_DEV.fetch())))[::3]

    gold = held_out(RuMorph())
    unseen = {tuple(sentence.tokens) for sentence in gold}

    def keep(sentence):
        return tuple(sentence.tokens) not in unseen

    print(f"{len(gold)} sentences, {sum(map(len, gold))} tokens")
    show("Natasha, GSD's own tags", natasha_scores(gold))
    morphology = RECIPES["ru_morph"](keep)
    show("ru_morph, GSD's own tags", morphology.evaluate(gold))
    show("ru_morph, in Taiga's conventions", morphology.evaluate(held_out(morphology.task, OtherTreebank)))
    with TemporaryDirectory() as folder:
        morphology.save(folder)
        for name in ("ru_pos", "ru_chunks"):
            tagger = RECIPES[name](keep, folder)
            show(f"{name}, GSD's own tags", tagger.evaluate(held_out(tagger.task)))


def training():
    from crfkit import Tagger
    from crfkit_ru.rebuild import RECIPES, load

    corpora = {"ru_morph": "taiga", "ru_pos": "taiga", "ru_chunks": "treebanks", "ru_time": "nerel"}
    for name in RECIPES:
        for data in ([], ["--dataset", corpora[name]]):
            with TemporaryDirectory() as folder:
                start = os.times()
                command = ["crfkit", "train", "--task", name, *data, "--output", f"{folder}/model"]
                subprocess.run([sys.executable, "-m", *command], check=True, capture_output=True)
                seconds = sum(os.times()[2:4]) - sum(start[2:4])
                tagger = Tagger.load(f"{folder}/model")
            scores = tagger.evaluate(load(tagger.task, corpora[name]).test)
            show(f"{name}, {data[-1] if data else 'starter'}, {seconds:.1f} s", scores)


def stacking():
    from crfkit import Tagger
    from crfkit.features import column, word
    from crfkit_ru.chunks.features import pos_and_case
    from crfkit_ru.chunks.task import RuChunks
    from crfkit_ru.language.text import fold
    from crfkit_ru.language.words import describe
    from crfkit_ru.rebuild import cross_tagged_chunks, load
    from crfkit_ru.time.features import time_class
    from crfkit_ru.time.task import RuTime

    def with_tags(sentences, tags):
        return [replace(own, columns={"ru_morph": labels}) for own, labels in zip(sentences, tags, strict=True)]

    def by_dictionary(sentences):
        return with_tags(sentences, ([describe(fold(token)).profile.tag for token in own.tokens] for own in sentences))

    class TimeWithTags(RuTime):
        def upstream(self):
            return "ru_morph"

        def features(self):
            tag = column("ru_morph", pos_and_case)
            return [*super().features(), tag.window(-1, 1), tag & word(time_class, "kind")]

    chunks, nerel = load(RuChunks(), "treebanks"), load(RuTime(), "nerel")
    for title, task, train, dev in (
        ("chunks, the dictionary's likeliest tags", RuChunks, by_dictionary(chunks.train), by_dictionary(chunks.dev)),
        ("chunks, cross-validated tags", RuChunks, cross_tagged_chunks(), chunks.dev),
        ("chunks, the ready model's tags", RuChunks, chunks.train, chunks.dev),
        ("time, no tags", RuTime, nerel.train, nerel.dev),
        ("time, the ready model's tags", TimeWithTags, nerel.train, nerel.dev),
    ):
        show(title, {"dev F1": Tagger.train(task, train).evaluate(dev)["f1"]})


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


def speed():
    from crfkit_ru.morph.task import RuMorph
    from crfkit_ru.rebuild import RECIPES, load
    from crfkit_ru.time.task import RuTime

    nerel = load(RuTime(), "nerel")
    corpora = {"Taiga test": load(RuMorph(), "taiga").test, "NEREL": [*nerel.train, *nerel.dev, *nerel.test]}
    for title, sentences in corpora.items():
        tokens = json.dumps([list(sentence.tokens) for sentence in sentences])
        print(f"{title}, {sum(map(len, sentences)):,} tokens. Tokens/s of the first and the second pass, and peak MB:")
        runs = {name: [] for name in ("Natasha", *RECIPES)}
        for name in [*runs] + ["Natasha", "ru_morph"] * (SPEED_ROUNDS - 1):
            command = [sys.executable, __file__, "measure", name]
            runs[name].append(json.loads(subprocess.check_output(command, input=tokens, text=True)))
        medians = {name: list(map(statistics.median, zip(*own, strict=True))) for name, own in runs.items()}
        for name, (first, second, megabytes) in medians.items():
            ratios = f"{first / medians['Natasha'][0]:.1f}x {second / medians['Natasha'][1]:.1f}x"
            print(f"  {name:10} {first:9,.0f} {second:9,.0f} {megabytes:5.0f}  {ratios}", flush=True)


if __name__ == "__main__":
    commands = {command.__name__: command for command in (accuracy, wikipedia, training, stacking, speed, measure)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("command", choices=commands)
    parser.add_argument("arguments", nargs="*", help=argparse.SUPPRESS)
    options = parser.parse_args()
    commands[options.command](*options.arguments)
