"""Train the ready number reader, or a model from some of its sources.

    CRFKIT_DATA=FOLDER python benchmarks/numerals_train.py tasks/crfkit_ru/numerals/ready
    CRFKIT_DATA=FOLDER python benchmarks/numerals_train.py models/small --sources starter news

FOLDER holds the corpora that the model's card names and, for the source `classics`, ru/spelled-numerals-classics.
"""

import argparse
import os
import re
import warnings
from collections import defaultdict
from dataclasses import replace
from functools import cache
from pathlib import Path
from zlib import crc32

from razdel import sentenize

from crfkit import CrfkitWarning, Source, Tagger, formats
from crfkit_ru import datasets
from crfkit_ru.numerals.learning import treebank
from crfkit_ru.numerals.learning.marked import from_marks
from crfkit_ru.numerals.learning.spelled import from_text
from crfkit_ru.numerals.task import RuNumerals

TASK = RuNumerals(min_weight=0.003)
UNITS = TASK.known_units()
READINGS = Path(__file__).with_name("numerals_readings.tsv")


def data(path):
    return Path(os.environ["CRFKIT_DATA"], "ru", path)


def letters(text):
    return re.sub(r"\W", "", text.lower().replace("ё", "е"))


@cache
def nerel():
    """The sentences of each split."""
    with datasets.nerel_folder() as folder:
        return {
            split: [
                sentence.text
                for path in sorted((folder / split).glob("*.txt"))
                for line in path.read_text(encoding="utf-8").splitlines()
                for sentence in sentenize(line)
            ]
            for split in ("train", "dev", "test")
        }


@cache
def barred():
    """The news test comes from NEREL's dev and test, and OpenCorpora has Wikinews articles too."""
    return {letters(text) for text in nerel()["dev"] + nerel()["test"]}


@cache
def treebanks():
    paths = (datasets.TAIGA_TRAIN.fetch(), datasets.opencorpora_file())
    return [sentence for path in paths for sentence in formats.read(Source(path, format="conllu"))]


@cache
def real_text():
    """Sentences with digits, those of the treebanks both as written and with their tokens joined."""
    texts = [*nerel()["train"]]
    for sentence in treebanks():
        texts += [sentence.text, re.sub(r" (?=[,.;:!?)»%…])|(?<=[(«]) ", "", " ".join(sentence.tokens))]
    return [text for text in dict.fromkeys(texts) if re.search(r"[\dIVX]", text) and letters(text) not in barred()]


def starter():
    splits = TASK.starter()
    return [*splits.train, *splits.test]


def news():
    return TASK.read(Source(data("numerals-news/train.jsonl")))


def doubtful():
    """Real sentences with the readings that are kept beside this file."""
    readings = defaultdict(list)
    for line in READINGS.read_text(encoding="utf-8").splitlines():
        if not line.startswith("#"):
            key, end, words = line.split("\t")
            readings[int(key, 16)].append((int(end), words))
    for text in real_text():
        if marks := readings.get(crc32(text.encode())):
            for end, words in sorted(marks, reverse=True):
                text = f"{text[:end]}{{{words}}}{text[end:]}"
            yield from_marks(text, UNITS, READINGS.name)


def classics():
    for path in sorted(data("spelled-numerals-classics").glob("*.tsv.gz")):
        yield from (replace(sentence, weight=0.1) for sentence in TASK.read(Source(path)))


def phrases():
    """Noun phrases with a number put in, and numerals in words, which count for more."""
    for sentence in treebanks():
        if letters(sentence.text) not in barred():
            yield from (
                replace(each, weight=0.1 if each.meta.get("source") else 0.5)
                for each in treebank.derived(sentence, UNITS)
            )


def spelled():
    """Numerals in words in the news."""
    for text in nerel()["train"]:
        if not re.search(r"\d", text) and (sentence := from_text(text, UNITS, meta={"source": "text"})):
            yield replace(sentence, weight=0.5)


SOURCES = {source.__name__: source for source in (starter, news, doubtful, classics, phrases, spelled)}
READY = [name for name in SOURCES if name != "classics"]  # their old, literary counts do not help on modern text

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("output")
    parser.add_argument("--sources", nargs="+", choices=SOURCES, default=READY)
    given = parser.parse_args()
    warnings.simplefilter("ignore", CrfkitWarning)
    train = []
    for name in given.sources:
        sentences = list(SOURCES[name]())
        print(f"{name}: {len(sentences):,} sentences", flush=True)
        train += sentences
    Tagger.train(TASK, train, threads=1).save(given.output)
