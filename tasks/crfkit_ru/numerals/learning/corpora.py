"""The corpora that the ready model and the table of government are made from. `CRFKIT_DATA` names their folder."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

from razdel import sentenize

from crfkit import CrfkitError, Sentence, Source, Tagger, formats
from crfkit_ru import datasets

_UNLABELLED = ("factrueval-text", "ntrex-rus", "rublimp-wiki", "xquad-ru")


def data(path: str) -> Path:
    if "CRFKIT_DATA" not in os.environ:
        raise CrfkitError("set CRFKIT_DATA to the folder of the corpora that the card of ru_numerals names")
    return Path(os.environ["CRFKIT_DATA"], "ru", path)


@cache
def nerel(split: str) -> list[str]:
    with datasets.nerel_folder() as folder:
        texts = [path.read_text(encoding="utf-8") for path in sorted((folder / split).glob("*.txt"))]
    return [sentence.text for text in texts for line in text.splitlines() for sentence in sentenize(line)]


def _letters(text: str) -> str:
    return re.sub(r"\W", "", text.lower().replace("ё", "е"))


@cache
def _test_sentences() -> set[str]:
    return set(map(_letters, nerel("dev") + nerel("test")))


def is_allowed(text: str | None) -> bool:
    """The news test comes from NEREL's dev and test, and other corpora have Wikinews articles too."""
    return _letters(text or "") not in _test_sentences()


@cache
def treebanks() -> list[Sentence]:
    paths = (datasets.TAIGA_TRAIN.fetch(), datasets.opencorpora_file())
    sentences = (sentence for path in paths for sentence in formats.read(Source(path, format="conllu")))
    return [sentence for sentence in sentences if is_allowed(sentence.text)]


def unlabelled() -> list[str]:
    files = [Source(data(f"{name}/sentences.txt.gz")) for name in _UNLABELLED]
    return [line for file in files for _, line in file.lines() if is_allowed(line)]


@cache
def modern_text() -> list[str]:
    """Sentences of news and Wikipedia, without labels."""
    return [*filter(is_allowed, nerel("train")), *unlabelled()]


def classics() -> list[str]:
    files = map(Source, sorted(data("spelled-numerals-classics").glob("*.tsv.gz")))
    return [line.rpartition("\t")[2] for file in files for _, line in file.lines()]


def tagged(texts: Iterable[str]) -> Iterator[Sentence]:
    """The texts as a treebank's sentences, with the tags that `ru_morph` gives them."""
    tagger = Tagger.load("ru_morph")
    sentences = [sentence for text in texts for sentence in tagger.split(text)]
    for sentence, labels in zip(sentences, tagger.predict(sentences), strict=True):
        tags = [label.partition("|") for label in labels]
        yield replace(sentence, columns={"upos": [tag[0] for tag in tags], "feats": [tag[2] for tag in tags]})
