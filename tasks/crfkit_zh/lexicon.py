"""The words that a model looks for in text, and how often it has seen each."""

from collections.abc import Iterable, Sequence
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from crfkit.neural import State, pack_strings, unpack_strings
from crfkit_zh.trie import Indices, Matches, Trie, codes_of

NONE = 0  # the word that stands in an empty set; real words count from 1
_TEXTS_AT_ONCE = 5000


class Lexicon:
    """Words added after training have a small trie of their own, so that adding does not rebuild the large one."""

    def __init__(self, trie: Trie, counts: NDArray[np.int32], added: Sequence[str] = ()) -> None:
        self.counts = counts
        self._trie = trie
        self._added = list(added)
        self._added_trie = Trie.build(self._added, len(counts) - len(added))

    @classmethod
    def build(cls, words: Sequence[str], spare_ids: int = 0) -> "Lexicon":
        """The words get the ids from 1. `spare_ids` more follow them, which no text matches."""
        return cls(Trie.build(words, first_id=1), np.zeros(1 + len(words) + spare_ids, np.int32))

    def __len__(self) -> int:
        """The number of ids, NONE included."""
        return len(self.counts)

    def match(self, texts: Sequence[str]) -> Matches:
        return self.match_codes(*codes_of(texts))

    def match_codes(self, codes: Indices, lengths: Indices) -> Matches:
        matches = self._trie.match(codes, lengths)
        if not self._added:
            return matches
        return Matches(*map(np.concatenate, zip(matches, self._added_trie.match(codes, lengths), strict=True)))

    def ids(self, words: Sequence[str]) -> Indices:
        """The id of each word, or NONE for one that is not in the lexicon."""
        lengths = np.array([len(word) for word in words], np.int64)
        matches = self.match(words)
        queries = np.arange(len(words)).repeat(lengths)[matches.starts]
        whole = matches.lengths == lengths[queries]
        ids = np.full(len(words), NONE)
        ids[queries[whole]] = matches.words[whole]
        return ids

    def count(self, texts: Iterable[str]) -> None:
        """Add to the paper's z(w): the occurrences of a word that no longer match covers."""
        texts = iter(texts)
        while batch := list(islice(texts, _TEXTS_AT_ONCE)):
            matches = self.match(batch)
            np.add.at(self.counts, matches.words[~covered(matches)], 1)

    def counted_words(self) -> list[str]:
        """The words that the counted texts have, without those added since."""
        return self._trie.spell(np.flatnonzero((self._trie.words != NONE) & (self.counts[self._trie.words] > 0)))

    def add(self, words: Sequence[str]) -> Indices:
        """The ids of these distinct words. Those that are new follow the last id."""
        new = [word for word, known in zip(words, self.ids(words), strict=True) if known == NONE]
        self._added += new
        self.counts = np.concatenate([self.counts, np.zeros(len(new), np.int32)])
        self._added_trie = Trie.build(self._added, len(self) - len(self._added))
        return self.ids(words)

    def state(self) -> State:
        trie = self._trie
        added = pack_strings(self._added)
        return State({}, {"edges": trie.edges, "words": trie.words, "counts": self.counts.copy(), "added": added})

    @classmethod
    def from_state(cls, state: State) -> "Lexicon":
        arrays = state.arrays
        return cls(Trie(arrays["edges"], arrays["words"]), arrays["counts"].copy(), unpack_strings(arrays["added"]))


def covered(matches: Matches) -> NDArray[np.bool_]:
    """Whether each match lies inside a longer one."""
    ends = matches.starts + matches.lengths
    reach = np.zeros(ends.max(initial=0) + 1, np.int64)  # reach[i + 1]: the furthest end of a match that starts at i
    np.maximum.at(reach, matches.starts + 1, ends)
    return (ends < reach[matches.starts + 1]) | (ends <= np.maximum.accumulate(reach)[matches.starts])
