"""Sentences with time expressions, drawn from the starter's grammar."""

import re
from random import Random

from crfkit import Sentence
from crfkit_ru import starter

_SLOT = re.compile(r"<(\w+)>")


def generated_sentences(label: str, count: int = 2500) -> list[Sentence]:
    """The same ones on every call."""
    grammar: dict[str, list[str]] = {}
    for line in starter.lines("time_grammar.txt"):
        name, _, choices = line.partition(": ")
        grammar.setdefault(name, []).extend(choices.split(" | "))
    random = Random(0)

    def expand(name: str) -> str:
        return _SLOT.sub(lambda slot: expand(slot[1]), random.choice(grammar[name]))

    lines = (re.sub(r"\w", lambda first: first[0].upper(), expand("sentence"), count=1) for _ in range(count))
    return [starter.with_spans(line, "{}", label) for line in lines]
