import math

import pytest
import torch
from torch import nn
from torch.nn import functional

from crfkit.neural.settings import NeuralSettings
from crfkit.neural.training import optimizer
from crfkit.neural.training.average import MovingAverage
from crfkit.neural.training.optimizer import Optimizer, rate_factor

PEERS = {
    "adam": lambda weights: torch.optim.AdamW(weights, 0.1, weight_decay=0.2),
    "adamax": lambda weights: torch.optim.Adamax(weights, 0.1),
}


@pytest.fixture(params=["kernels", "any device"])
def either_path(request, monkeypatch):
    if request.param == "any device":
        monkeypatch.setattr(optimizer, "_can_use_kernels", lambda _: False)


def optimizer_of(weights, **settings):
    return Optimizer({"w": weights}, {"w": 0.1}, NeuralSettings(**settings))


@pytest.mark.parametrize(("rule", "decay"), [("adam", 0.2), ("adamax", 0.0)])
def test_dense_steps_equal_torch(either_path, rule, decay):
    ours = nn.Parameter(torch.randn(3, 7))
    theirs = nn.Parameter(ours.detach().clone())
    stepper, peer = optimizer_of(ours, optimizer=rule, weight_decay=decay, clip=2.0), PEERS[rule]([theirs])
    for scale in (0.01, 3, 0.2, 1):
        ours.grad = torch.randn(3, 7) * scale
        theirs.grad = ours.grad.clone()
        nn.utils.clip_grad_norm_(theirs, 2.0)
        stepper.step(1.0), peer.step()
    torch.testing.assert_close(ours, theirs, atol=1e-5, rtol=1e-4)


def test_sgd_under_a_steady_gradient_moves_by_the_rate(either_path):
    weights = nn.Parameter(torch.zeros(2))
    stepper = optimizer_of(weights, optimizer="sgd")
    for _ in range(3):
        weights.grad = torch.tensor([1.0, -2.0])
        stepper.step(0.5)
    assert weights.tolist() == pytest.approx([-0.15, 0.3])


def test_sparse_steps_equal_torch_and_leave_other_rows_alone(either_path):
    start = torch.randn(6, 19)
    ours, theirs = nn.Parameter(start.clone()), nn.Parameter(start.clone())
    stepper, peer = optimizer_of(ours, clip=0.0, weight_decay=0.5), torch.optim.SparseAdam([theirs], 0.1)
    for ids in ([1, 4, 1], [4], [0, 1, 1, 1]):
        direction = torch.rand(len(ids), 19) + 0.1
        for table in ours, theirs:
            table.grad = None
            functional.embedding(torch.tensor(ids), table, sparse=True).backward(direction)
        stepper.step(1.0), peer.step()
    torch.testing.assert_close(ours, theirs, atol=1e-5, rtol=1e-4)
    assert torch.equal(ours[[2, 3, 5]], start[[2, 3, 5]])


@pytest.mark.parametrize("shape", [(4,), (4, 1)])
@pytest.mark.parametrize("ids", [[2, 2], []])
def test_any_sparse_gradient_moves_its_own_numbers(shape, ids):
    weights = nn.Parameter(torch.zeros(shape))
    weights.gather(0, torch.tensor(ids).long().view(-1, *shape[1:]), sparse_grad=True).sum().backward()
    optimizer_of(weights).step(1.0)
    assert weights.flatten().tolist() == pytest.approx([0, 0, -0.1 * bool(ids), 0])


def test_a_gradient_that_is_not_finite_changes_nothing():
    weights = nn.Parameter(torch.ones(2))
    weights.grad = torch.tensor([1.0, torch.nan])
    assert not optimizer_of(weights).step(1.0)
    assert weights.tolist() == [1, 1]


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, [1, 0.75, 0.5, 0.25]),
        ({"warmup": 0.5}, [0.5, 1, 1, 0.5]),
        ({"schedule": "exponential", "rate_decay": 0.1}, [1, 1, 0.1, 0.1]),
        ({"schedule": "constant"}, [1, 1, 1, 1]),
    ],
)
def test_schedules(settings, expected):
    assert [rate_factor(NeuralSettings(epochs=2, **settings), step, 2) for step in range(4)] == expected


def test_the_average_fades_older_weights_and_forgets_the_start():
    weights = nn.Parameter(torch.tensor([100.0]))
    average = MovingAverage({"w": weights}, horizon=2)
    for value in (1.0, 2.0):
        weights.data.fill_(value)
        average.count_update()
    with average.in_place():
        assert weights.item() == pytest.approx((math.exp(-0.5) + 2) / (math.exp(-0.5) + 1))
    assert weights.item() == 2
