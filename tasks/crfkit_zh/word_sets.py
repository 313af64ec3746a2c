"""From matches to each character's B, M, E and S sets of words (section 3.2 of the paper)."""

import numpy as np
from numpy.typing import NDArray

from crfkit.neural import Bags, kernel
from crfkit_zh.lexicon import NONE
from crfkit_zh.settings import ZhSettings
from crfkit_zh.trie import Indices, Matches

BEGIN, MIDDLE, END, SINGLE = range(4)
_SET_OF = np.array([MIDDLE, BEGIN, END, SINGLE])  # by is_first + 2 * is_last
_SET_OF_WITHOUT_MIDDLE = np.array([-1, 0, 1, 2])
Weights = NDArray[np.float32]


def memberships(matches: Matches) -> tuple[Indices, Indices, Indices]:
    """For each character of each match: which match, which character, and in which of its sets the word lies."""
    lengths = matches.lengths
    match = np.arange(len(lengths)).repeat(lengths)
    offset = np.arange(len(match)) - (lengths.cumsum() - lengths)[match]
    return match, matches.starts[match] + offset, _SET_OF[(offset == 0) + 2 * (offset == lengths[match] - 1)]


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
    sets = set_count(settings)
    set_of = _SET_OF if settings.middle_set else _SET_OF_WITHOUT_MIDDLE
    bounds = np.zeros(size * sets + 1, np.int64)
    _size_bags(matches.starts, matches.lengths, set_of, sets, bounds)
    # Every item starts as NONE with a count of 1, and the words then take their places.
    words = np.full(bounds[-1], NONE, np.int64)
    weights = np.ones(bounds[-1], np.float32)
    _fill_bags(*matches, _frequencies(matches, counts, settings), set_of, sets, bounds.copy(), words, weights)
    _normalise(bounds, weights, sets if settings.pooling == "weighted" else 1)
    return Bags(bounds, words, weights)


def _frequencies(matches: Matches, counts: NDArray[np.int32], settings: ZhSettings) -> Weights:
    """A single character counts 1, as in the authors' code: its true count would drown the longer words."""
    if settings.pooling == "mean" or not settings.count_power:
        return np.ones(len(matches.words), np.float32)
    smoothed = (counts[matches.words] + settings.count_smoothing) ** settings.count_power
    return np.where(matches.lengths == 1, 1, smoothed).astype(np.float32)


@kernel
def _size_bags(starts: Indices, lengths: Indices, set_of: Indices, sets: int, bounds: Indices) -> None:
    """Turn the zeros of `bounds` into the bounds of the bags. An empty set has room for NONE."""
    for match in range(len(starts)):
        for offset in range(lengths[match]):
            word_set = set_of[(offset == 0) + 2 * (offset == lengths[match] - 1)]
            if word_set >= 0:
                bounds[(starts[match] + offset) * sets + word_set + 1] += 1
    for bag in range(1, len(bounds)):
        bounds[bag] = bounds[bag - 1] + max(bounds[bag], 1)


@kernel
def _fill_bags(
    starts: Indices,
    lengths: Indices,
    matched_words: Indices,
    frequencies: Weights,
    set_of: Indices,
    sets: int,
    next_item: Indices,
    words: Indices,
    weights: Weights,
) -> None:
    for match in range(len(starts)):
        for offset in range(lengths[match]):
            word_set = set_of[(offset == 0) + 2 * (offset == lengths[match] - 1)]
            if word_set >= 0:
                bag = (starts[match] + offset) * sets + word_set
                words[next_item[bag]] = matched_words[match]
                weights[next_item[bag]] = frequencies[match]
                next_item[bag] += 1


@kernel
def _normalise(bounds: Indices, weights: Weights, group: int) -> None:
    """Scale the weights of each `group` bags to a sum of `group`."""
    for first in range(0, len(bounds) - 1, group):
        total = 0.0
        for bag in range(first, first + group):
            bag_total = 0.0
            for item in range(bounds[bag], bounds[bag + 1]):
                bag_total += weights[item]
            if bag_total == 0:  # a set of unseen words would vanish
                for item in range(bounds[bag], bounds[bag + 1]):
                    weights[item] = 1
                bag_total = bounds[bag + 1] - bounds[bag]
            total += bag_total
        for item in range(bounds[first], bounds[first + group]):
            weights[item] *= group / total
