"""Finding every lexicon word in many sentences at once."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from crfkit.neural import kernel

Indices = NDArray[np.int64]
_CODE_BITS = 21  # enough for any code point


class Matches(NamedTuple):
    """Occurrences of words. `starts` count characters through all the sentences."""

    starts: Indices
    lengths: Indices
    words: Indices

    def where(self, kept: NDArray[np.bool_]) -> "Matches":
        return Matches(self.starts[kept], self.lengths[kept], self.words[kept])


class Trie:
    """Node i + 1 is reached by `edges[i]`, which packs its parent and a character, and ends word `words[i]`, or 0.

    Nodes are numbered level by level, so `edges` is sorted, and a step down the trie is one binary search.
    """

    def __init__(self, edges: Indices, words: NDArray[np.int32]) -> None:
        self.edges = edges
        self.words = words

    @classmethod
    def build(cls, words: Sequence[str], first_id: int) -> "Trie":
        """The trie of distinct, non-empty words, which are numbered from `first_id`."""
        codes, lengths = codes_of(words)
        positions = np.cumsum(lengths) - lengths
        ids = np.arange(len(words)) + first_id
        nodes = np.zeros(len(words), np.int64)
        edges: list[Indices] = []
        endings = []
        count = 0
        while len(ids):
            level, inverse = np.unique(nodes << _CODE_BITS | codes[positions], return_inverse=True)
            done = lengths == len(edges) + 1
            ending = np.zeros(len(level), np.int32)
            ending[inverse[done]] = ids[done]
            edges.append(level)
            endings.append(ending)
            nodes = inverse[~done] + count + 1
            positions = positions[~done] + 1
            ids, lengths = ids[~done], lengths[~done]
            count += len(level)
        # A last edge above all others keeps every search inside the array.
        edges.append(np.array([np.iinfo(np.int64).max]))
        return cls(np.concatenate(edges), np.concatenate([*endings, np.zeros(1, np.int32)]))

    def spell(self, edges: Indices) -> list[str]:
        """The characters on the way from the root down each of these edges."""
        words = []
        for edge in edges.tolist():
            word = ""
            while edge >= 0:
                parent, code = divmod(int(self.edges[edge]), 1 << _CODE_BITS)
                word = chr(code) + word
                edge = parent - 1
            words.append(word)
        return words

    def match(self, codes: Indices, lengths: Indices) -> Matches:
        """The words in texts that lie end to end, as `codes_of` gives them. No match crosses into the next text."""
        found = np.empty((3, 3 * len(codes)), np.int64)
        count = _walk(self.edges, self.words, codes, lengths, found)
        if count > found.shape[1]:
            found = np.empty((3, count), np.int64)
            _walk(self.edges, self.words, codes, lengths, found)
        return Matches(found[0, :count], found[1, :count], found[2, :count])


@kernel
def _walk(edges: Indices, words: NDArray[np.int32], codes: Indices, lengths: Indices, found: Indices) -> int:
    """Count the matches, and write the start, length and word of as many as fit into the rows of `found`."""
    count = 0
    text_end = 0
    for length in lengths:
        text_end += length
        for start in range(text_end - length, text_end):
            node = 0
            for position in range(start, text_end):
                edge = node << _CODE_BITS | codes[position]
                low, high = node, len(edges) - 1  # a node's children come after it
                while low < high:
                    middle = (low + high) >> 1
                    if edges[middle] < edge:
                        low = middle + 1
                    else:
                        high = middle
                if edges[low] != edge:
                    break
                node = low + 1
                if words[low]:
                    if count < found.shape[1]:
                        found[0, count] = start
                        found[1, count] = position + 1 - start
                        found[2, count] = words[low]
                    count += 1
    return count


def codes_of(texts: Sequence[str]) -> tuple[Indices, Indices]:
    """The code points of the texts end to end, and the length of each."""
    codes = np.frombuffer("".join(texts).encode("utf-32-le", "surrogatepass"), "<u4").astype(np.int64)
    return codes, np.fromiter(map(len, texts), np.int64, len(texts))
