"""The names of `--force` and `--force-file`: reading them, and finding them among a text's tokens."""

import re
from bisect import bisect_left
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple
from unicodedata import normalize

from crfkit.errors import CrfkitError, unknown

_RULE_SEPARATOR = re.compile("=")
_LINE_SEPARATOR = re.compile(r"[=\s,;/]")  # as people type lists, and as spreadsheets and segmenters save them


class Entry(NamedTuple):
    name: str
    label: str


class Match(NamedTuple):
    """Token positions; `end` is exclusive. A name that was listed several times has several labels."""

    start: int
    end: int
    labels: frozenset[str]


class EntryParser:
    """Both a name and a label such as NOUN|Case=Nom may hold a separator, so the known labels say where to cut."""

    def __init__(self, labels: Collection[str], span_types: Collection[str]) -> None:
        self._known = {normalize("NFKC", label): label for label in (*labels, *span_types)}
        self._suggested = span_types or labels

    def parse_rule(self, rule: str) -> Entry:
        return self._parse(rule, _RULE_SEPARATOR, "--force")

    def parse_line(self, line: str, origin: str) -> Entry:
        return self._parse(line.strip().rstrip(",;"), _LINE_SEPARATOR, origin, quoted=True)

    def _parse(self, written: str, separators: re.Pattern[str], origin: str, quoted: bool = False) -> Entry:
        text = normalize("NFKC", written)
        label = None
        for separator in separators.finditer(text):
            name, label = text[: separator.start()].strip(), text[separator.end() :].strip()
            if quoted and separator[0] in ",;\t":
                name, label = _unquoted(name), _unquoted(label)
            if name and label in self._known:
                return Entry(name, self._known[label])
        if not label or label in self._known:
            raise CrfkitError(f"{origin}: expected TEXT=LABEL, but got {written!r:.80}")
        raise CrfkitError(f"{origin}: {unknown('label', label, self._suggested)}")


def _unquoted(cell: str) -> str:
    return cell[1:-1].replace('""', '"').strip() if len(cell) > 1 and cell[0] == cell[-1] == '"' else cell


class NameList:
    """Finds names in a time that hardly depends on how many there are."""

    def __init__(self, entries: Iterable[Entry]) -> None:
        # Keys have no spaces, because those of a name need not be in the text: tokens are often joined anew.
        self._entries: dict[str, list[Entry]] = {}
        for entry in entries:
            self._entries.setdefault(_key(entry.name), []).append(entry)
        self._keys = sorted(self._entries)

    def __bool__(self) -> bool:
        return bool(self._keys)

    def find(self, text: str, tokens: Sequence[str], offsets: Sequence[tuple[int, int]]) -> Iterator[Match]:
        """Every run of whole tokens that spells a name, from left to right and the longest first."""
        keys = list(map(_key, tokens))
        for start in range(len(keys)):
            for end, key in reversed(self._keys_from(keys, start)):
                gaps = [text[left[1] : right[0]] for left, right in pairwise(offsets[start:end])]
                labels = {entry.label for entry in self._entries[key] if _fits(entry.name, keys[start:end], gaps)}
                if labels:
                    yield Match(start, end, frozenset(labels))

    def _keys_from(self, token_keys: list[str], start: int) -> list[tuple[int, str]]:
        """The keys that tokens spell from `start` on, each with its end."""
        found = []
        prefix = ""
        index = 0
        for position in range(start, len(token_keys)):
            prefix += token_keys[position]
            index = bisect_left(self._keys, prefix, index)
            if not prefix or index == len(self._keys) or not self._keys[index].startswith(prefix):
                break
            if token_keys[position] and self._keys[index] == prefix:
                found.append((position + 1, prefix))
        return found


def _key(text: str) -> str:
    return "".join(normalize("NFKC", text).split())


def _fits(name: str, token_keys: list[str], gaps: list[str]) -> bool:
    """Whether each space between two words of the text is in the name too: «На то» is not «Нато».

    A line break does not count, as wrapped Chinese has them inside words.
    """
    spaces = set(accumulate(map(len, name.split())))
    key = "".join(token_keys)
    return all(
        place in spaces or not (gap and "\n" not in gap and key[place - 1 : place + 1].isalnum())
        for place, gap in zip(accumulate(map(len, token_keys)), gaps, strict=False)
    )
