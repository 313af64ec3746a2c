"""Names that the user has given with their type. Training never saw them, so they raise the labels' scores directly."""

from collections.abc import Mapping, Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from crfkit import Sentence
from crfkit.neural import State
from crfkit_zh.lexicon import covered
from crfkit_zh.tags import types_of_tag
from crfkit_zh.text import HAN, inside_latin_words
from crfkit_zh.trie import Matches
from crfkit_zh.word_sets import BEGIN, END, MIDDLE, SINGLE, memberships

# What a known name adds to a path's score, divided among its characters. A longer name that holds it gains
# the first part too, so that a name which the network finds is not cut.
WHOLE, EXACT = 30.0, 4.0
_MAX_PARTS = 3  # a long name gains more in all: it is seldom there by chance
# By a character's position in the name: the prefixes of its label in exactly that span, and in a longer one.
_PREFIXES = {BEGIN: ("B", "BIM"), MIDDLE: ("IM", "IM"), END: ("EL", "IM"), SINGLE: ("SU", "BIMEL")}


def span_types(labels: Sequence[str]) -> list[str]:
    return list(dict.fromkeys(label[2:] for label in labels if label[1:2] == "-"))


def is_distinctive(key: str) -> bool:
    """Keys ignore the values of digits, so the key of 360 or 3M would match every such number."""
    return "0" not in key or bool(HAN.search(key)) or sum(map(str.isalpha, key)) > 2


class KnownNames:
    """The tag of each such word, by its id in the lexicon."""

    def __init__(self, tags: Mapping[int, str]) -> None:
        self.tags = dict(tags)
        self._tables: dict[tuple[str, tuple[str, ...]], NDArray[np.float32]] = {}

    def state(self) -> State:
        names = sorted(set(self.tags.values()))
        index = {name: row for row, name in enumerate(names)}
        rows = np.array([[word, index[tag]] for word, tag in self.tags.items()], np.int32).reshape(-1, 2)
        return State({"tags": names}, {"words": rows})

    @classmethod
    def from_state(cls, state: State) -> "KnownNames":
        return cls({word: state.values["tags"][tag] for word, tag in state.arrays["words"].tolist()})

    def bonus(
        self, matches: Matches, sentences: Sequence[Sentence], labels: Sequence[str]
    ) -> NDArray[np.float32] | None:
        """(characters, labels), or None if no known name is there. A name inside a longer word gets none."""
        known = np.fromiter(map(self.tags.__contains__, matches.words.tolist()), bool, len(matches.words))
        if not known.any():
            return None
        inside = np.array([*chain.from_iterable(map(inside_latin_words, sentences)), False])
        cuts_latin = inside[matches.starts] | inside[matches.starts + matches.lengths]
        names = matches.where(known & ~covered(matches) & ~cuts_latin)
        tables = [self._table(self.tags[word], tuple(labels)) for word in names.words.tolist()]
        name, characters, sets = memberships(names)
        bonus = np.zeros((len(inside) - 1, len(labels)), np.float32)
        if tables:
            np.maximum.at(
                bonus, characters, np.stack(tables)[name, sets] / names.lengths[name, None].clip(max=_MAX_PARTS)
            )
        return bonus

    def _table(self, tag: str, labels: tuple[str, ...]) -> NDArray[np.float32]:
        """(4, labels): the bonus of a character that begins, continues, ends or is a name with this tag."""
        if (tag, labels) not in self._tables:
            types = types_of_tag(tag, span_types(labels))
            table = np.zeros((4, len(labels)), np.float32)
            for word_set, (exact, longer) in _PREFIXES.items() if types else ():
                for column, label in enumerate(labels):
                    if label[0] in exact and label[2:] in types:
                        table[word_set, column] = WHOLE + EXACT
                    elif label[0] in longer:
                        table[word_set, column] = WHOLE
            self._tables[tag, labels] = table
        return self._tables[tag, labels]
