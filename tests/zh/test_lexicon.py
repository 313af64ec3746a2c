"""Matching, counting and pooling, against the paper's definitions written out plainly."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crfkit_zh.lexicon import Lexicon
from crfkit_zh.network.characters import nearby_bigrams
from crfkit_zh.softword import segmentation_labels
from crfkit_zh.task import ZhSoftLexicon
from crfkit_zh.word_sets import ex_softword, word_sets

WORDS = st.lists(st.text("中山𠮷", min_size=1, max_size=4), unique=True, max_size=25)
TEXTS = st.lists(st.text("中山𠮷\0", min_size=1, max_size=9), min_size=1, max_size=4)


def occurrences(words, text):
    return [(i, j) for i in range(len(text)) for j in range(i + 1, len(text) + 1) if text[i:j] in words]


def frequencies(words, texts):
    counts = Counter()
    for text in texts:
        found = occurrences(words, text)
        counts.update(text[i:j] for i, j in found if sum(a <= i and j <= b for a, b in found) == 1)
    return counts


def sets_of(words, text, position):
    found = [(i, j - 1, text[i:j]) for i, j in occurrences(words, text)]
    return [
        [word for first, last, word in found if first == position < last],
        [word for first, last, word in found if first < position < last],
        [word for first, last, word in found if first < position == last],
        [word for first, last, word in found if first == position == last],
    ]


@given(WORDS, TEXTS, st.integers(0, 25))
def test_every_occurrence_is_found_once_whether_the_word_was_built_in_or_added(words, texts, cut):
    lexicon = Lexicon.build(words[:cut])
    assert lexicon.add(words).tolist() == list(range(1, len(words) + 1))
    found = zip(*Lexicon.from_state(lexicon.state()).match(texts), strict=True)
    bases = np.cumsum([0, *map(len, texts)])
    assert sorted(found) == [
        (base + i, j - i, words.index(text[i:j]) + 1)
        for base, text in zip(bases, texts, strict=False)
        for i, j in occurrences(words, text)
    ]


@given(WORDS, TEXTS)
def test_a_covered_word_is_not_counted(words, texts):
    lexicon = Lexicon.build(words)
    lexicon.count(texts)
    assert lexicon.counts[1:].tolist() == [frequencies(words, texts)[word] for word in words]


def expected_weights(sets, counts, task):
    def z(word):
        plain = task.pooling == "mean" or len(word) < 2
        return 1 if plain else (counts[word] + task.count_smoothing) ** task.count_power

    sets = [words or [""] for index, words in enumerate(sets) if task.middle_set or index != 1]
    raw = [[(word, z(word) if any(map(z, words)) else 1) for word in words] for words in sets]
    overall = sum(weight for bag in raw for _, weight in bag) / len(sets)
    for bag in raw:
        total = overall if task.pooling == "weighted" else sum(weight for _, weight in bag)
        yield sorted((word, weight / total) for word, weight in bag)


@pytest.mark.parametrize("changes", [{}, {"pooling": "mean"}, {"pooling": "per-set"}, {"middle_set": False}])
@given(WORDS, TEXTS, TEXTS, st.sampled_from([(0.0, 1.0), (1.0, 0.5), (1.0, 0.0)]))
def test_sets_and_weights_follow_equations_8_to_10(changes, words, counted, texts, smoothing):
    task = ZhSoftLexicon(count_smoothing=smoothing[0], count_power=smoothing[1], **changes)
    lexicon, counts, names = Lexicon.build(words), frequencies(words, counted), ["", *words]
    lexicon.count(counted)
    bags = word_sets(lexicon.match(texts), sum(map(len, texts)), lexicon.counts, task)
    characters = [sets_of(words, text, position) for text in texts for position in range(len(text))]
    expected = [bag for sets in characters for bag in expected_weights(sets, counts, task)]
    for start, end, wanted in zip(bags.bounds[:-1], bags.bounds[1:], expected, strict=True):
        got = sorted((names[bags.ids[item]], bags.weights[item]) for item in range(start, end))
        assert got == [(word, pytest.approx(weight, rel=1e-5)) for word, weight in wanted]


def test_ex_softword_on_the_papers_example():
    flags = ex_softword(Lexicon.build(["中山", "山西", "中山西路"]).match(["在中山西路"]), 5)
    assert ["".join(np.array(list("BMESO"))[row > 0]) for row in flags] == ["O", "B", "BME", "ME", "E"]


def test_softword_follows_the_segmenter():
    assert "".join("BMES"[label] for label in segmentation_labels(["我来到清华大学", "好"])) == "SBEBMMES"


def test_indicators_stay_inside_their_sentence_and_skip_unknown_bigrams():
    bags = nearby_bigrams(np.array([1, 0, 2, 3]), [3, 1])
    found = [[divmod(indicator, 4) for indicator in ids] for ids in np.split(bags.ids, bags.bounds[1:-1])]
    assert found == [[(1, 2)], [(1, 1), (2, 3)], [(1, 0), (2, 2)], [(3, 2)]]
