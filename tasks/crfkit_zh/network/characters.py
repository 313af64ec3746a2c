"""The character layer (section 3.1 of the paper): vectors of characters and of bigrams."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from operator import add

import numpy as np
import torch
from numpy.typing import NDArray

from crfkit import CrfkitError
from crfkit.neural import Bags, Lookup
from crfkit_zh.trie import codes_of
from crfkit_zh.vectors import Vectors
from crfkit_zh.vectors.table import SCALE, standardise
from crfkit_zh.word_lists import Entry

INDICATOR_OFFSETS = (-2, -1, 0, 1)
_COMMONEST_TAGS = 12
_END = "\n"  # what follows a sentence's last character


def bigrams_of(texts: Iterable[str]) -> Iterator[str]:
    return chain.from_iterable(map(add, text, text[1:] + _END) for text in texts)


def frequent(keys: Iterable[str], min_count: int) -> list[str]:
    return [key for key, count in Counter(keys).items() if count >= min_count]


def build_lookup(seen: list[str], length: int, size: int, sources: Mapping[str, Vectors], forget: float) -> Lookup:
    """Rows for the keys seen in training, and for every key of that length that has a pretrained vector."""
    pretrained = {name: [key for key in source.rows if len(key) == length] for name, source in sources.items()}
    for name, source_keys in pretrained.items():
        if not source_keys:
            raise CrfkitError(f"{name} has no vector for any {('character', 'bigram')[length - 1]}; give another file")
    covered = list(dict.fromkeys(chain.from_iterable(pretrained.values())))
    keys = list(dict.fromkeys([*covered, *seen]))
    vectors = torch.randn(len(keys), size).numpy() * SCALE / 3
    if sources:
        start = standardise(np.hstack([_gather(source, covered) for source in sources.values()]), size)
        vectors[: len(covered), : start.shape[1]] = start
    return Lookup(keys, size, vectors=vectors, forget=forget)


def _gather(source: Vectors, keys: Sequence[str]) -> NDArray[np.float16]:
    rows = source.rows_of(keys)
    vectors = np.zeros((len(keys), source.table.shape[1]), np.float16)
    vectors[rows >= 0] = standardise(source.table[rows[rows >= 0]], source.table.shape[1])
    return vectors


def build_profiles(entries: Mapping[str, Entry]) -> Lookup | None:
    """A fixed vector for each character: how often it begins, continues and ends the lexicon's words of each tag.

    So a surname or a place-name ending shows as one even in a name that neither lexicon nor training has.
    """
    tags = Counter(entry.tag for entry in entries.values() if entry.tag).most_common(_COMMONEST_TAGS)
    if not tags:
        return None
    column_of = {tag: 3 * index for index, (tag, _) in enumerate(tags)}
    words = [word for word, entry in entries.items() if len(word) > 1 and entry.tag in column_of]
    codes, lengths = codes_of(words)
    columns = np.array([column_of[entries[word].tag] + 1 for word in words], np.int64).repeat(lengths)
    columns[lengths.cumsum() - lengths] -= 1
    columns[lengths.cumsum() - 1] += 1
    characters, rows = np.unique(codes, return_inverse=True)
    counts = np.zeros((len(characters), 3 * len(tags)), np.float32)
    np.add.at(counts, (rows, columns), 1)
    proportions = counts / (counts.sum(axis=1, keepdims=True) + 2)
    return Lookup(map(chr, characters), counts.shape[1], vectors=np.sqrt(proportions) + np.log1p(counts) / 10)


def nearby_bigrams(bigrams: NDArray[np.int32], lengths: Sequence[int]) -> Bags:
    """For each character, an indicator for the known bigram at each offset inside its sentence."""
    sentence_of = np.arange(len(lengths)).repeat(lengths)
    positions = np.arange(len(bigrams))[:, None] + INDICATOR_OFFSETS
    clipped = positions.clip(0, len(bigrams) - 1)
    known = (positions == clipped) & (sentence_of[clipped] == sentence_of[:, None]) & (bigrams[clipped] > 0)
    ids = bigrams[clipped] * len(INDICATOR_OFFSETS) + np.arange(len(INDICATOR_OFFSETS))
    return Bags(np.append(0, known.sum(axis=1).cumsum()), ids[known])
