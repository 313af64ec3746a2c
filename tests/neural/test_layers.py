"""The sequence layers and their CPU kernels, against torch's sentence operations."""

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.nn import functional

from crfkit import CrfkitError
from crfkit.kernels.neural.instructions import HAS_BFLOAT16
from crfkit.kernels.neural.matmul import Panels, as_words, product, transposed_product
from crfkit.neural import Projection, dropout
from crfkit.neural.layers import linear
from crfkit.neural.layers.lstm import BiLSTM
from crfkit.neural.layers.sequence import SEQUENCE_LAYERS, Architecture
from crfkit.neural.runtime import precision, torch_threads

PRECISIONS = [False, pytest.param(True, marks=pytest.mark.skipif(not HAS_BFLOAT16, reason="no bfloat16 here"))]


@pytest.fixture(autouse=True)
def kernels_on_any_processor(switch_layer_kernels):
    switch_layer_kernels("1")


def assert_same_with_gradients(ours, theirs, inputs, tolerance):
    direction = torch.randn_like(theirs)
    sides = [(side, *torch.autograd.grad(side, inputs, direction)) for side in (ours, theirs)]
    for got, expected in zip(*sides, strict=True):
        assert (got - expected).abs().max() <= tolerance * expected.abs().max()


@pytest.mark.parametrize("bfloat16", PRECISIONS)
@given(rows=st.integers(1, 140), depth=st.integers(1, 70) | st.just(1501), columns=st.integers(1, 140))
def test_products_of_small_whole_numbers_are_exact(bfloat16, rows, depth, columns):
    random = np.random.default_rng(0)
    left, right = (random.integers(-9, 9, shape).astype(np.float32) for shape in ((rows, depth), (depth, columns)))
    for panels in Panels.of(right, bfloat16), Panels.of(right.T.copy(), bfloat16, transposed=True):
        assert np.array_equal(product(as_words(left, bfloat16), panels), left @ right)
        assert np.array_equal(transposed_product(Panels.of(left.T.copy(), bfloat16), panels), left @ right)


@pytest.mark.parametrize("bfloat16", PRECISIONS)
@pytest.mark.parametrize(
    ("size", "lengths"), [(1, [1]), (7, [3, 1, 9, 9, 2, 5, 4, 1]), (33, [2, 40]), (2, [1, 140, 3, 2])]
)
def test_the_lstm_kernels_equal_torch(bfloat16, size, lengths):
    torch.manual_seed(0)
    lstm, vectors = BiLSTM(5, size), torch.randn(sum(lengths), 5, requires_grad=True)
    rightward, leftward = lstm.directions
    theirs = torch.cat(
        [torch.cat([rightward(x)[0], leftward(x.flip(0))[0].flip(0)], 1) for x in vectors.split(lengths)]
    )
    torch.testing.assert_close(lstm.torch_forward(vectors, np.array(lengths)), theirs)
    with precision(torch.device("cpu"), bfloat16):
        ours = lstm(vectors, np.array(lengths))
        with torch.no_grad():
            assert torch.equal(lstm.eval()(vectors, np.array(lengths)), ours)
    assert_same_with_gradients(ours, theirs, [vectors, *lstm.parameters()], 0.03 if bfloat16 else 1e-4)


def test_the_lstm_saturates_on_huge_inputs_and_hands_nan_on():
    lstm, vectors, lengths = BiLSTM(2, 3), torch.tensor([[1e6, -1e6], [-1e30, 0]]), np.array([2])
    torch.testing.assert_close(lstm(vectors, lengths), lstm.torch_forward(vectors, lengths))
    assert lstm(vectors * torch.nan, lengths).isnan().all()


@pytest.mark.parametrize("bfloat16", PRECISIONS)
def test_the_linear_layer_equals_torch(bfloat16):
    layer, vectors = linear.Linear(9, 70), torch.randn(13, 9, requires_grad=True)
    with precision(torch.device("cpu"), bfloat16):
        ours = layer(vectors)
    theirs = functional.linear(vectors, layer.weight, layer.bias)
    assert_same_with_gradients(ours, theirs, [vectors, *layer.parameters()], 0.02 if bfloat16 else 1e-5)


@pytest.mark.parametrize("name", ["bilstm", "cnn"])
def test_two_threads_give_the_bits_of_one(name, monkeypatch):
    monkeypatch.setattr(linear, "THREAD_PRODUCTS", 1)
    layer, vectors = (
        SEQUENCE_LAYERS[name](5, Architecture(name, 8, 2, 2, False), 0.0),
        torch.randn(21, 5, requires_grad=True),
    )
    results = []
    for threads in (1, 2):
        with torch_threads(threads):
            output = layer(vectors, np.array([9, 12]))
            results.append([output, *torch.autograd.grad(output.square().sum(), [vectors, *layer.parameters()])])
    assert all(map(torch.equal, *results))


@pytest.mark.parametrize("name", ["bilstm", "cnn", "transformer"])
def test_a_sentence_is_read_in_context_and_apart_from_its_batch(name):
    layer, lengths = SEQUENCE_LAYERS[name](5, Architecture(name, 8, 2, 2, False), 0.1).eval(), [3, 1, 530, 6]
    vectors = torch.randn(sum(lengths), 5, requires_grad=True)
    together = layer(vectors, np.array(lengths))
    alone = torch.cat([layer(sentence, np.array([len(sentence)])) for sentence in vectors.split(lengths)])
    torch.testing.assert_close(together, alone, atol=1e-5, rtol=1e-4)
    (influence,) = torch.autograd.grad(together[1] @ torch.randn(layer.size), vectors)
    assert influence.any(1).nonzero().flatten().tolist() == [0, 1, 2]


@pytest.mark.parametrize("rate", [0.1, 0.5, 0.9])
def test_dropout_is_unbiased_independent_and_seeded(rate):
    ones = torch.ones(400, 500, requires_grad=True)
    torch.manual_seed(1)
    first, second = dropout(ones, rate), dropout(ones, rate)
    assert first.unique().tolist() == pytest.approx([0, 1 / (1 - rate)])
    assert (first == 0).float().mean().item() == pytest.approx(rate, abs=0.005)
    for other in second, first.roll(1, 0), first.roll(1, 1):
        assert abs(torch.corrcoef(torch.stack([first.flatten(), other.flatten()]))[0, 1]) < 0.01
    assert torch.equal(torch.autograd.grad(first.sum(), ones)[0], first)
    torch.manual_seed(1)
    assert torch.equal(dropout(ones, rate), first)
    assert dropout(ones, rate, training=False) is ones


@pytest.mark.parametrize("bfloat16", PRECISIONS)
def test_a_projection_in_parts_equals_the_whole(bfloat16):
    weight, vectors = torch.randint(-9, 9, (70, 11)).float(), torch.randint(-9, 9, (5, 11)).float()
    projection = Projection(weight.numpy(), bfloat16)
    sums = projection(vectors[:, :3])
    assert projection(vectors[:, 3:], 3, add_to=sums) is sums
    assert torch.equal(sums, vectors @ weight.T)
    assert projection(vectors[:0]).shape == (0, 70)
    for start, target in (1, None), (0, sums[1:]), (0, sums.double()), (0, sums.T.contiguous().T):
        with pytest.raises(CrfkitError):
            projection(vectors, start, target)


def test_the_lstm_stays_in_float32_under_autocast():
    lstm, vectors, lengths = BiLSTM(5, 4), torch.randn(6, 5).bfloat16(), np.array([2, 4])
    with torch.autocast("cpu", torch.bfloat16):
        found = lstm.torch_forward(vectors, lengths)
    torch.testing.assert_close(found, lstm.torch_forward(vectors.float(), lengths))


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_traced_linear_layer_is_not_constant():
    layer, other = linear.Linear(3, 2).eval().requires_grad_(False), torch.randn(4, 3)
    torch.testing.assert_close(torch.jit.trace(layer, torch.zeros(1, 3))(other), layer(other))
