"""Long sentences, huge scores, and underflow that rescaling alone gets wrong."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from crfkit.data.candidates import Candidates
from crfkit.data.labels import LabelSet
from crfkit.lattice import Lattice, Transitions
from lattice_cases import make_case
from lattice_oracle import Chain

LONG = 100_000


@pytest.mark.parametrize("options", [{}, {"scale": 1e4, "edges": True, "candidates": True}], ids=["plain", "huge"])
def test_a_very_long_sentence(options):
    case = make_case(1, 3, [15_000], forbidden=0.2, **options)
    lattice = case.lattice()
    (chain,) = case.chains()
    marginals, pairs, log_z = chain.posterior()
    assert lattice.log_partition()[0] == pytest.approx(log_z, abs=5e-3)
    assert_allclose(lattice.marginals(), marginals, atol=1e-4 if "scale" in options else 5e-6)
    assert chain.score(lattice.best_path()) == chain.best_score()
    gold = np.ravel(case.gold)
    counts = np.bincount(gold[:-1] * 3 + gold[1:], minlength=9).reshape(3, 3)
    assert_allclose(lattice.loss(Candidates.from_path(gold)).transitions[:3] + counts, pairs.sum(0), rtol=1e-4)


def test_rounding_that_repeats_at_every_token_does_not_add_up():
    emissions = np.tile(np.float32([0.3, -0.9, 0.1]), (LONG, 1))
    marginals = Lattice(emissions, np.eye(3) * 0.7).marginals()
    assert_allclose(marginals.sum(axis=1), 1, atol=2e-5)


@pytest.mark.parametrize("gap", [20, 50, 80, 95, 120, 1e4])
@pytest.mark.parametrize("steps", [1, 30])
def test_a_path_that_looks_hopeless_from_both_ends_can_win(gap, steps):
    """Labels never change. Label 1 falls behind by `gap` at each end, and gains a little more in between."""
    lead = np.repeat([-gap, gap + 0.5, gap + 0.5, -gap], steps) / steps
    emissions = np.stack([np.zeros(len(lead)), lead], axis=1).astype(np.float32)
    lattice = Lattice(emissions, np.where(np.eye(2), 0, -np.inf))
    margin = emissions[:, 1].sum(dtype=float)
    assert lattice.log_partition()[0] == pytest.approx(np.logaddexp(0, margin), abs=1e-4)
    assert_allclose(lattice.marginals()[:, 1], 1 / (1 + np.exp(-margin)), atol=1e-5)
    assert lattice.best_path().all()


@pytest.mark.parametrize("mask", [-1e4, -1e9, np.finfo(np.float32).min])
def test_a_very_low_score_forbids_as_minus_infinity_does(mask):
    case = make_case(2, 9, [6, 3], forbidden=0.5)
    masked = [np.maximum(scores, mask) for scores in (case.emissions, case.transitions, case.start, case.end)]
    lattice = Lattice(masked[0], Transitions(*masked[1:]), case.lengths)
    assert_allclose(lattice.marginals(), case.lattice().marginals(), atol=1e-6)
    assert lattice.best_path().tolist() == case.lattice().best_path().tolist()


def test_a_huge_score_on_one_token_leaves_its_neighbours_exact():
    case = make_case(3, 9, [6])
    case.emissions[2, 4] = 2.0**40
    lattice = case.lattice()
    (chain,) = case.chains()
    assert chain.score(lattice.best_path()) == chain.best_score()
    assert_allclose(lattice.marginals(), chain.restricted([[], [], [4], [], [], []]).posterior()[0], atol=1e-3)


def test_scores_that_insist_on_an_illegal_sequence():
    labels = LabelSet(["O", "B-X", "I-X"], "BIO")
    emissions = np.array([[1e4, 0, 0], [0, 1, 1e4], [0.5, 0, 0]])
    lattice = Lattice(emissions, Transitions.of(labels, np.zeros((3, 3))))
    transitions = np.tile(np.where(labels.allowed_transitions, 0, -np.inf), (3, 1, 1))
    chain = Chain(emissions, transitions, np.array([0, 0, -np.inf]), np.zeros(3))
    assert_allclose(lattice.marginals(), chain.posterior()[0], atol=1e-6)
    assert lattice.best_path().tolist() == [0, 1, 0]


def test_confident_scores_stay_on_the_fast_path():
    for options in ({}, {"edges": True}, {"candidates": True}):
        assert not make_case(4, 28, [200] * 3, scale=4.0, **options).lattice()._posterior().in_log_space.any()


def test_the_threads_floating_point_mode_is_restored():
    make_case(0, 3, [4]).lattice().marginals()
    assert np.float32(1e-30) * np.float32(1e-10) > 0
