"""Each character's position in the word that a segmenter gives it (section 2.1 of the paper)."""

import warnings
from collections.abc import Iterable
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from crfkit_zh.word_sets import BEGIN, END, MIDDLE, SINGLE


def segmentation_labels(texts: Iterable[str]) -> NDArray[np.int32]:
    labels = []
    for text in texts:
        for word in _segmenter().cut(text):
            labels += [SINGLE] if len(word) == 1 else [BEGIN, *[MIDDLE] * (len(word) - 2), END]
    return np.array(labels, np.int32)


@cache
def _segmenter() -> Any:
    """A private segmenter: the caller's changes to jieba's do not reach it, and it writes no cache file."""
    with warnings.catch_warnings(action="ignore"):  # jieba's source has old escapes and imports
        import jieba

    segmenter = jieba.Tokenizer()
    segmenter.FREQ, segmenter.total = segmenter.gen_pfdict(segmenter.get_dict_file())
    segmenter.initialized = True
    return segmenter
