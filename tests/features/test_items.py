"""ItemIndex against CRFsuite's reading of feature dicts."""

import pickle
import sys
from collections import Counter, OrderedDict
from enum import StrEnum
from itertools import pairwise

import numpy as np
import pycrfsuite
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crfkit import CrfkitError
from crfkit.features import items as items_module
from crfkit.features.items import ItemIndex


def named(index, encoded):
    names = index.state_names()
    rows = encoded.states
    values = np.ones(len(rows.ids)) if rows.values is None else rows.values
    found = []
    for start, end in pairwise(rows.bounds):
        found.append(Counter())
        for feature, value in zip(rows.ids[start:end], values[start:end], strict=True):
            found[-1][names[feature]] += float(value)
    return list(map(dict, found))


def read(*items):
    index = ItemIndex()
    return named(index, index.grow([items]))


@pytest.mark.parametrize(
    ("item", "attributes"),
    [
        ({"a": "x"}, {"a:x": 1}),
        ({b"a": "я".encode()}, {"a:я": 1}),
        ({"a": ""}, {"a:": 1}),
        ({"a": True, "b": False}, {"a": 1, "b": 0}),
        ({"a": 2, "b": -0.5, "c": -1, "d": 1e4}, {"a": 2, "b": -0.5, "c": -1, "d": 1e4}),
        ({"a": np.float32(0.5), "b": np.bool_(True), "c": np.int8(3)}, {"a": 0.5, "b": 1, "c": 3}),
        ({"a": np.str_("x"), "b": StrEnum("Case", "big").big}, {"a:x": 1, "b:big": 1}),
        ({"f": {"g": "h", "i": {"j": 3}}}, {"f:g:h": 1, "f:i:j": 3}),
        ({"k": ["l", "m"], "s": {"t"}}, {"k:l": 1, "k:m": 1, "s:t": 1}),
        ({"v": [0.5, -1], "w": np.array([0, 2], np.float32)}, {"v:0": 0.5, "v:1": -1, "w:0": 0, "w:1": 2}),
        (OrderedDict(a="x"), {"a:x": 1}),
        (["a", "b", "a"], {"a": 2, "b": 1}),
        (("a", "b", "a"), {"a": 2, "b": 1}),
        ({"a": "x", "a:x": 2}, {"a:x": 3}),
        ({"a\0b": "\n\ud800😀"}, {"a\0b:\n\ud800😀": 1}),
        ({"a": "x" * 5000}, {"a:" + "x" * 5000: 1}),
        ({str(n): n for n in range(300)}, {str(n): n for n in range(300)}),
        ({}, {}),
        (np.array([0.5, 0]), {"0": 0.5, "1": 0}),
        (np.array([("x", 2)], [("a", "U1"), ("b", int)])[0], {"a:x": 1, "b": 2}),
        ({"a": np.array(["x", "y"], object), "b": np.array(2.0)}, {"a:x": 1, "a:y": 1, "b": 2}),
        ({"a": 0, "b": 0}.keys(), {"a": 1, "b": 1}),
        ({"a": {"b": ("c", "c"), "d": {}, "e": []}, "f": "g"}, {"a:b:c": 2, "f:g": 1}),
        ({"k" * 2000: {"a": "b"}}, {"k" * 2000 + ":a:b": 1}),
    ],
)
def test_an_item_gives_crfsuites_attributes(item, attributes):
    assert read(item) == [attributes]


texts = st.text("ab:я", max_size=4)
values = st.recursive(
    texts | st.booleans() | st.integers(-3, 3) | st.lists(texts, unique=True, max_size=3),
    lambda inner: st.dictionaries(st.text("cd", max_size=2), inner, max_size=3),
    max_leaves=4,
)
items = st.dictionaries(st.text("ef", max_size=2), values, max_size=4) | st.lists(texts, unique=True, max_size=4)
corpora = st.lists(st.lists(items, max_size=4), max_size=4)


@given(corpora, corpora, st.sampled_from([1, 512]))
def test_it_agrees_with_crfsuite_through_pruning_and_pickling(first, second, run_items):
    def peer(corpus):
        return [item for sequence in corpus for item in pycrfsuite.ItemSequence(sequence).items()]

    index = ItemIndex()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(items_module, "RUN_ITEMS", run_items)
        encoded = index.grow(iter(first))
        assert encoded.lengths.tolist() == list(map(len, first))
        assert named(index, encoded) == peer(first)

        keep = np.arange(index.state_count) % 3 > 0
        kept = index.state_names(np.flatnonzero(keep))
        pruned = index.pruned(keep)
        expected = [{name: value for name, value in item.items() if name in kept} for item in peer(second)]
        for each in (pruned, pickle.loads(pickle.dumps(pruned))):
            assert each.state_names() == kept
            assert named(each, each.encode(second)) == expected
            assert named(each, each.grow(map(pycrfsuite.ItemSequence, second))) == peer(second)


@given(st.lists(items, max_size=4), st.lists(items, max_size=4))
def test_one_sequence_is_encoded_as_it_is_among_many(first, second):
    def without_zeros(encoded):
        return [{name: value for name, value in item.items() if value} for item in named(index, encoded)]

    index = ItemIndex()
    index.grow([first, [{str(n): "x" * n for n in range(300)}]])
    for sequence in (first, second, [{str(n): "x" * n for n in range(300)}], [{"set": {"a"}}, *first]):
        assert without_zeros(index.encode_one(sequence)) == without_zeros(index.encode([sequence]))


def test_names_that_differ_only_in_length_or_order_stay_apart():
    names = ["", "\0", "\0\0", "a", "aa", "aaa", "aaaa", "ab", "abb", "ba", "abcdef", "defabc", "\U0010ffff"]
    assert ItemIndex().grow([[names]]).states.ids.tolist() == list(range(len(names)))


endless = {}
endless["self"] = endless


@pytest.mark.parametrize(
    ("item", "message"),
    [
        ("word", "got the string 'word'"),
        (None, "a dict or a list of strings"),
        (np.ones((3, 1)), "a dict or a list of strings"),
        ({"a": None}, "'a' is None"),
        ({"a": float("nan")}, "'a' is nan"),
        ({"a": {"b": np.float32("inf")}}, "'a:b' is inf"),
        ({"a": 1e39}, "fit float32"),
        ({"a": 10**400}, "fit float32"),
        ({"a": ["x", 1.5]}, "but got 1.5 in the feature 'a'"),
        ({"a": [0.5, np.nan]}, "'a:1' is nan"),
        ({"a": np.ones((2, 2))}, "'a' is array"),
        ({1: "a"}, "must be a string, but got 1"),
        ([{"a": 1}], "must be a string"),
        (endless, "the feature 'self:self"),
    ],
)
def test_a_bad_item_is_located(item, message):
    sequences = [[{"w": "a"}] * 700, [], [{"w": "a"}] * 600 + [item]]
    with pytest.raises(CrfkitError, match=r"^X\[12\]\[600\]: .*" + message) as caught:
        ItemIndex().encode(sequences, first=10)
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize("sequence", ["some text", {"w": "a"}, 3])
def test_a_sequence_must_hold_items(sequence):
    with pytest.raises(CrfkitError, match=r"X\[0\] must be a list"):
        ItemIndex().grow([sequence])


def test_reading_changes_neither_the_input_nor_its_reference_counts():
    text = "".join(["a", "b"])
    number = np.float32(2)
    sequence = [{text: text, "n": number}, [text], {"nested": {"a": 1}}]
    index = ItemIndex()
    index.grow([sequence])
    watched = (text, number, sequence[0], np.float32)
    before = list(map(sys.getrefcount, watched))
    index.grow([sequence] * 50)
    assert list(map(sys.getrefcount, watched)) == before
    assert sequence[2] == {"nested": {"a": 1}}
