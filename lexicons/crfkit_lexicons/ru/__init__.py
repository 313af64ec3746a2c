"""Russian word lists."""

from functools import cache
from importlib.resources import files


@cache
def word_classes(name: str) -> dict[str, tuple[str, ...]]:
    """A packaged table whose lines are `class: word word ...`. A class may go on over several lines."""
    table: dict[str, tuple[str, ...]] = {}
    for line in files(__name__).joinpath(f"{name}.txt").read_text(encoding="utf-8").splitlines():
        if line and not line.startswith("#"):
            key, _, words = line.partition(": ")
            table[key] = (*table.get(key, ()), *words.split())
    return table


def classes_by_word(name: str) -> dict[str, tuple[str, ...]]:
    """The same table, from each word to its classes."""
    table: dict[str, tuple[str, ...]] = {}
    for key, words in word_classes(name).items():
        for word in words:
            table[word] = (*table.get(word, ()), key)
    return table
