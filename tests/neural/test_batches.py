import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from crfkit import CrfkitError
from crfkit.neural import Bags
from crfkit.neural.batches import Windows, shuffled_batches, under_budget
from crfkit.neural.encoder import PreparedInputs

LENGTHS = st.lists(st.integers(1, 60), min_size=1, max_size=30).map(np.array)


@given(LENGTHS, st.integers(1, 8), st.integers(1, 4))
def test_an_epoch_has_each_sentence_once_in_the_fewest_batches(lengths, size, bucket):
    batches = shuffled_batches(lengths, size, bucket, np.random.default_rng(0))
    assert sorted(np.concatenate(batches)) == list(range(len(lengths)))
    assert len(batches) == -(-len(lengths) // size) and max(map(len, batches)) <= size


def test_buckets_save_padding():
    lengths = np.arange(1, 641)
    batches = (shuffled_batches(lengths, 8, bucket, np.random.default_rng(0)) for bucket in (1, 8))
    mixed, bucketed = (sum(8 * lengths[batch].max() for batch in epoch) / lengths.sum() for epoch in batches)
    assert bucketed < 1.15 and mixed > 1.6


@given(LENGTHS, st.integers(1, 200), st.integers(0, 50))
def test_groups_keep_to_the_budget(lengths, budget, padding):
    groups = under_budget(np.arange(len(lengths)), lengths, budget, padding)
    assert all((lengths[group].max() - lengths[group]).sum() <= padding for group in groups)
    assert sorted(np.concatenate(groups)) == list(range(len(lengths)))
    assert all(len(group) == 1 or len(group) * lengths[group].max() <= budget for group in groups)


@given(LENGTHS, st.integers(1, 9), st.integers(0, 4))
def test_each_item_is_kept_from_a_window_that_gives_it_its_margin(lengths, stride, margin):
    windows = Windows.cut(lengths, stride + 2 * margin, margin)
    assert windows.rows[windows.kept].tolist() == list(range(lengths.sum()))
    assert windows.lengths.max() <= stride + 2 * margin
    sentence, pieces = np.repeat(range(len(lengths)), lengths), np.split(windows.rows, np.cumsum(windows.lengths))
    for item, window in enumerate(np.repeat(range(len(windows.lengths)), windows.lengths)[windows.kept]):
        same_sentence = set(np.flatnonzero(sentence == sentence[item]))
        assert same_sentence & set(range(item - margin, item + margin + 1)) <= set(pieces[window]) <= same_sentence


def test_a_batch_is_cut_from_every_kind_of_input():
    bags = Bags(np.array([0, 1, 1, 3, 4, 4, 6]), np.arange(6), np.arange(6) / 2)
    inputs = {"ids": np.array([7, 8, 9], np.int16), "nested": {"bags": bags, "each": ["a", "b"]}}
    taken = PreparedInputs(inputs, np.array([1, 2])).tensors(torch.device("cpu"), np.array([1, 0]))
    assert taken["ids"].tolist() == [8, 9, 7] and taken["nested"]["each"] == ["b", "a"]
    bags = taken["nested"]["bags"]
    assert (bags.bounds.tolist(), bags.ids.tolist()) == ([0, 2, 3, 3, 5, 6, 6], [1, 2, 3, 4, 5, 0])
    assert torch.equal(bags.weights, bags.ids / 2)


@pytest.mark.parametrize("value", [np.zeros(2), ["a"], Bags(np.arange(3), np.arange(2)), torch.zeros(3)])
def test_inputs_of_the_wrong_size_or_kind_are_refused_by_name(value):
    with pytest.raises(CrfkitError, match=r"prepare\(\)\['x'\]"):
        PreparedInputs({"x": value}, np.array([1, 2]))
