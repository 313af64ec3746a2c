"""From matches to each character's B, M, E and S sets of words (section 3.2 of the paper)."""

import numpy as np
from numpy.typing import NDArray

from crfkit.neural import Bags
from crfkit_zh.lexicon import NONE
from crfkit_zh.settings import ZhSettings
from crfkit_zh.trie import Indices, Matches

BEGIN, MIDDLE, END, SINGLE = range(4)
_SET_OF = np.array([MIDDLE, BEGIN, END, SINGLE])  # by is_first + 2 * is_last


def memberships(matches: Matches) -> tuple[Indices, Indices, Indices]:
    """For each character of each match: which match, which character, and in which of its sets the word lies."""
    lengths = matches.lengths
    owners = np.arange(len(lengths)).repeat(lengths)
    inside = np.arange(len(owners)) - (lengths.cumsum() - lengths)[owners]
    return owners, matches.starts[owners] + inside, _SET_OF[(inside == 0) + 2 * (inside == lengths[owners] - 1)]


def ex_softword(matches: Matches, size: int) -> NDArray[np.float32]:
    """(characters, 5): which of B, M, E and S hold a word, or else O (Eq. 6)."""
    _, characters, sets = memberships(matches)
    flags = np.zeros((size, 5), np.float32)
    flags[characters, sets] = 1
    flags[:, 4] = ~flags.any(axis=1)
    return flags


def set_count(settings: ZhSettings) -> int:
    return 4 if settings.middle_set else 3


def word_sets(matches: Matches, size: int, counts: NDArray[np.int32], settings: ZhSettings) -> Bags:
    """A bag for each set of each of `size` characters, with the weights that condense it (Eq. 9 and 10)."""
    owners, characters, sets = memberships(matches)
    if not settings.middle_set:
        kept = sets != MIDDLE
        owners, characters, sets = owners[kept], characters[kept], np.maximum(sets[kept] - 1, BEGIN)
    each = set_count(settings)
    bags = characters * each + sets
    sizes = np.bincount(bags, minlength=size * each)
    bounds = np.zeros(size * each + 1, np.int64)
    np.maximum(sizes, 1).cumsum(out=bounds[1:])

    # Every place starts as NONE with a count of 1, and the words then take theirs.
    order = bags.argsort(kind="stable")
    owners, places = owners[order], np.arange(len(bags)) + (sizes == 0).cumsum()[bags[order]]
    words, weights = np.full(bounds[-1], NONE, np.int32), np.ones(bounds[-1], np.float32)
    words[places] = matches.words[owners]
    if settings.pooling != "mean":
        weights[places] = _frequencies(matches, counts, settings)[owners]
        if not settings.count_smoothing:  # a set of unseen words would vanish
            weights[_totals(weights, bounds) == 0] = 1
    if settings.pooling == "weighted":
        return Bags(bounds, words, each * weights / _totals(weights, bounds[::each]))
    return Bags(bounds, words, weights / _totals(weights, bounds))


def _frequencies(matches: Matches, counts: NDArray[np.int32], settings: ZhSettings) -> NDArray[np.floating]:
    """A single character counts 1, as in the authors' code: its true count would drown the longer words."""
    smoothed = (counts[matches.words] + settings.count_smoothing) ** settings.count_power
    return np.where(matches.lengths == 1, 1, smoothed)


def _totals(weights: NDArray[np.float32], bounds: Indices) -> NDArray[np.float32]:
    """For each item, the sum over its group."""
    return np.add.reduceat(weights, bounds[:-1]).repeat(bounds[1:] - bounds[:-1])
