"""The analyses of the commonest words, computed beforehand, since a word costs most when it is first met.

The table holds just what `analysis_of` and `near_tags` give, and `crfkit_ru.rebuild` makes it.
"""

import gzip
import json
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from os.path import commonprefix
from pathlib import Path
from sys import intern
from typing import Any

from crfkit import write_then_rename
from crfkit_ru.language.readings import Ambiguity, Analysis, analysis_of
from crfkit_ru.language.shapes import normal_form, shape
from crfkit_ru.language.variants import near_tags

TABLE = Path(__file__).parent.parent / "ready" / "words" / "common.json.gz"
# Words with the same first letters share one string, in which each has a line. A dict of them all would take ten times
# as long to load.
PREFIX_LENGTH = 4


@cache
def _table() -> dict[str, Any]:
    table = json.loads(gzip.decompress(TABLE.read_bytes()))
    table["tags"] = list(map(intern, table["tags"]))
    return table


def common_analysis(form: str) -> Analysis | None:
    """For a word of lower-case letters, whether or not it was written with a capital."""
    lines = _table()["words"].get(form[:PREFIX_LENGTH], "")
    start = lines.find(f"\n{form[PREFIX_LENGTH:]} ")
    if start < 0:
        return None
    _, ambiguity, cut, ending, has_one_lemma = lines[start : lines.find("\n", start + 1)].split(" ")
    return _ambiguity(ambiguity), form[: len(form) - int(cut)] + ending, has_one_lemma == "1"


@cache
def _ambiguity(index: str) -> Ambiguity:
    known, marks, *options = _table()["ambiguities"][int(index)].split(" ")
    return Ambiguity(tuple(map(_option, options)), _marks(marks), known == "1")


@cache
def _option(text: str) -> tuple[tuple[str, ...], int]:
    weight, _, ids = text.partition(":")
    return tuple(_tags(ids)), int(weight)


@cache
def _marks(text: str) -> frozenset[str]:
    return frozenset(filter(None, text.split(",")))


def _tags(ids: str) -> Iterable[str]:
    return map(_table()["tags"].__getitem__, map(int, ids.split(",")))


@cache
def stored_near_tags(tag: str, capitalised: bool) -> frozenset[str]:
    stored = _table()["near_tags"].get(tag)
    return frozenset(_tags(stored[capitalised])) if stored else near_tags(tag, capitalised)


def save_table(words: Iterable[str]) -> None:
    """Writes the table for these folded lower-case words."""
    tag_ids: dict[str, int] = {}
    ambiguity_ids: dict[Ambiguity, int] = {}
    lines: dict[str, str] = defaultdict(lambda: "\n")
    # The commonest words come first, so that they are found soonest.
    for word in words:
        if shape(word) == "lower" and normal_form(word, "lower") == word:
            ambiguity, lemma, has_one_lemma = analysis = analysis_of(word, "lower", word)
            if " " not in lemma and analysis == analysis_of(word.title(), "title", word):
                shared = len(commonprefix([word, lemma]))  # noqa: RUF071
                index = ambiguity_ids.setdefault(ambiguity, len(ambiguity_ids))
                line = f"{word[PREFIX_LENGTH:]} {index} {len(word) - shared} {lemma[shared:]} {has_one_lemma:d}\n"
                lines[word[:PREFIX_LENGTH]] += line

    def listed(tags: Iterable[str]) -> str:
        return ",".join(str(tag_ids.setdefault(tag, len(tag_ids))) for tag in tags)

    ambiguities = [
        " ".join([f"{known:d}", ",".join(sorted(marks)), *(f"{weight}:{listed(tags)}" for tags, weight in options)])
        for options, marks, known in ambiguity_ids
    ]
    near = {tag: [listed(sorted(near_tags(tag, capital))) for capital in (False, True)] for tag in list(tag_ids)}
    table = {"words": lines, "ambiguities": ambiguities, "near_tags": near, "tags": list(tag_ids)}
    with write_then_rename(TABLE) as path:
        path.write_bytes(gzip.compress(json.dumps(table, ensure_ascii=False, sort_keys=True).encode(), mtime=0))
