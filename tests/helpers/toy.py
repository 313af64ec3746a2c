"""Small tasks and data for the tests."""

from typing import ClassVar

from click.testing import CliRunner

from crfkit import Sentence, SparseTask, Splits, setting
from crfkit.cli import main
from crfkit.features import bias, word


class Names(SparseTask):
    """People and places."""

    name = "names"
    reach: int = setting(1, "How many words to look at on each side.", minimum=0, maximum=3)

    def features(self):
        return [bias, word(str.lower).window(-self.reach, self.reach), word(str.istitle)]


class NamesBioes(Names):
    name = "names_bioes"
    mark_span_ends = True


class NamesWithStarter(Names):
    name = "names_with_starter"
    presets: ClassVar = {"starter": {"reach": 3}}

    def starter(self):
        return Splits([Sentence(*pair) for pair in NAMES], [], [])


def _span(text, kind):
    return [(token, f"{'I' if index else 'B'}-{kind}") for index, token in enumerate(text.split())]


def _sentence(person, verb, place):
    pairs = [*_span(person, "PER"), *((token, "O") for token in verb.split()), *_span(place, "LOC"), (".", "O")]
    return [token for token, _ in pairs], [label for _, label in pairs]


NAMES = [
    _sentence(person, verb, place)
    for person in ("Anna", "Boris Ivanov", "Mary Ann Lee", "Wei")
    for verb in ("lives in", "flew to")
    for place in ("Oslo", "New York", "Rio De Janeiro")
]
NAMES_TASK = f"{__file__}:Names"


def write_columns(path, sentences=NAMES):
    blocks = ("".join(f"{token}\t{label}\n" for token, label in zip(*pair, strict=True)) for pair in sentences)
    path.write_text("\n".join(blocks), encoding="utf-8")
    return path


def run(*arguments, input=None):
    """The command, in this process. An error that the command does not turn into a message fails the test."""
    return CliRunner().invoke(main, list(map(str, arguments)), input=input, catch_exceptions=False)
