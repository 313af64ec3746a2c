"""Sentences with time expressions, drawn from the starter's templates."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from random import Random

from crfkit import Sentence, Span
from crfkit_ru import starter

_SLOT = re.compile(r"<(\w+)>")
_RANGE = re.compile(r"<(\d+)\.\.(\d+)>")
_MARKED = re.compile(r"\{([A-Z_]+) ([^{}]+)\}")


@cache
def _choices(file: str) -> Mapping[str, Sequence[str]]:
    choices: dict[str, list[str]] = {}
    for line in starter.lines(file):
        name, _, listed = line.partition(": ")
        choices.setdefault(name, []).extend(listed.split(" | "))
    return choices


def expand(file: str, name: str, random: Random) -> str:
    """One of the texts that a name of the file stands for."""

    def number(bounds: re.Match[str]) -> str:
        return str(random.randint(int(bounds[1]), int(bounds[2]))).zfill(len(bounds[1]))

    template = _RANGE.sub(number, random.choice(_choices(file)[name]))
    return _SLOT.sub(lambda slot: expand(file, slot[1], random), template)


def _capitalised(text: str) -> str:
    return re.sub(r"^(\{[A-Z_]+ |\{)?(\w)", lambda first: (first[1] or "") + first[2].upper(), text)


def news_sentences(label: str, count: int = 2500) -> list[Sentence]:
    """In NEREL's conventions, and the same ones on every call."""
    random = Random(0)
    lines = (_capitalised(expand("time_grammar.txt", "sentence", random)) for _ in range(count))
    return [starter.with_spans(line, "{}", label) for line in lines]


def typed_texts(count: int, hosts: Sequence[Sequence[str]] = ()) -> Iterator[str]:
    """Texts with spans marked as `{DATE 5 мая}`, the same ones on every call.

    Every other one is made by putting an expression among the words of one of the `hosts`, if there are any.
    """
    random = Random(0)
    for index in range(count):
        if hosts and index % 2:
            words = list(random.choice(hosts))
            place = random.choice([0, len(words), random.randint(0, len(words))])
            words.insert(place, expand("time_templates.txt", "anywhere", random))
            text = " ".join(words)
        else:
            text = expand("time_templates.txt", "sentence", random) + random.choice(["", "", ".", ".", "!", ")"])
        yield _capitalised(text) if random.random() < 0.6 else text


def from_marks(marked: str, split: Callable[[str], Sequence[Sentence]]) -> list[Sentence]:
    """The sentences of a marked text, with BIO labels."""
    text = _MARKED.sub(r"\2", marked)
    spans = []
    for mark in _MARKED.finditer(marked):
        start = len(_MARKED.sub(r"\2", marked[: mark.start()]))
        spans.append(Span(start, start + len(mark[2]), mark[1]))

    def label(start: int) -> str:
        span = next((span for span in spans if span.start <= start < span.end), None)
        return "O" if span is None else f"{'B' if start == span.start else 'I'}-{span.label}"

    sentences = [replace(each, labels=[label(start) for start, _ in each.offsets or ()]) for each in split(text)]
    # A span that the splitter cut in two would teach half an expression.
    return [] if any(str(each.labels[0]).startswith("I") for each in sentences if each.labels) else sentences
