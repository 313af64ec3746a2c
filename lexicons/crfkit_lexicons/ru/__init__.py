"""Russian word lists."""

from collections.abc import Iterator
from functools import cache
from importlib.resources import files


@cache
def word_classes(name: str) -> dict[str, tuple[str, ...]]:
    """A packaged table whose lines are `class: word word ...`. A class may go on over several lines."""
    table: dict[str, tuple[str, ...]] = {}
    for key, words in _lines(name):
        table[key] = (*table.get(key, ()), *words)
    return table


def classes_by_word(name: str) -> dict[str, tuple[str, ...]]:
    """The same table, from each word to its classes in the order of the lines."""
    table: dict[str, tuple[str, ...]] = {}
    for key, words in _lines(name):
        for word in words:
            table[word] = (*table.get(word, ()), key)
    return table


def _lines(name: str) -> Iterator[tuple[str, list[str]]]:
    for line in files(__name__).joinpath(f"{name}.txt").read_text(encoding="utf-8").splitlines():
        if line and not line.startswith("#"):
            key, _, words = line.partition(": ")
            yield key, words.split()
