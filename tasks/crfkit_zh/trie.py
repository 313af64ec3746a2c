"""Finding every lexicon word in many sentences at once."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Indices = NDArray[np.int64]
_CODE_BITS = 21  # enough for any code point
_NO_CHARACTER = (1 << _CODE_BITS) - 1


class Matches(NamedTuple):
    """Occurrences of words. `starts` count characters through all the sentences."""

    starts: Indices
    lengths: Indices
    words: Indices


class Trie:
    """Node i + 1 is reached by `edges[i]`, which packs its parent and a character, and ends word `words[i]`, or 0.

    Nodes are numbered level by level, so `edges` is sorted, and one binary search takes all walks a step further.
    """

    def __init__(self, edges: Indices, words: NDArray[np.int32]) -> None:
        self.edges, self.words = edges, words

    @classmethod
    def build(cls, words: Sequence[str], first_id: int) -> "Trie":
        """Of distinct, non-empty words, numbered from `first_id`."""
        codes, lengths = codes_of(words)
        places, ids = np.cumsum(lengths) - lengths, np.arange(len(words)) + first_id
        nodes = np.zeros(len(words), np.int64)
        edges: list[Indices] = []
        endings, count = [], 0
        while len(ids):
            level, inverse = np.unique(nodes << _CODE_BITS | codes[places], return_inverse=True)
            done = lengths == len(edges) + 1
            ending = np.zeros(len(level), np.int32)
            ending[inverse[done]] = ids[done]
            edges.append(level)
            endings.append(ending)
            nodes, places, ids, lengths = inverse[~done] + count + 1, places[~done] + 1, ids[~done], lengths[~done]
            count += len(level)
        # A last edge above all others keeps every search inside the array.
        edges.append(np.array([np.iinfo(np.int64).max]))
        return cls(np.concatenate(edges), np.concatenate([*endings, np.zeros(1, np.int32)]))

    def match(self, texts: Sequence[str]) -> Matches:
        """No match crosses from one text to the next. The texts are not empty."""
        keys, lengths = codes_of(texts)
        following = np.empty_like(keys)
        following[:-1] = keys[1:]
        following[lengths.cumsum() - 1] = _NO_CHARACTER
        places = np.arange(len(keys))
        last_places, nodes = [places[:0]], [places[:0]]
        while len(places):
            found = self.edges.searchsorted(keys)
            alive = self.edges[found] == keys
            places, found = places[alive], found[alive]
            last_places.append(places)
            nodes.append(found)
            keys, places = (found + 1) << _CODE_BITS | following[places], places + 1
        words = self.words[np.concatenate(nodes)].astype(np.int64)
        whole = words > 0
        sizes = np.arange(len(nodes)).repeat([len(level) for level in nodes])[whole]
        return Matches(np.concatenate(last_places)[whole] - sizes + 1, sizes, words[whole])


def codes_of(texts: Sequence[str]) -> tuple[Indices, Indices]:
    """The code points of the texts end to end, and the length of each."""
    codes = np.frombuffer("".join(texts).encode("utf-32-le", "surrogatepass"), "<u4").astype(np.int64)
    return codes, np.fromiter(map(len, texts), np.int64, len(texts))
