"""The loss against enumeration, and its gradients against finite differences and expected counts."""

from dataclasses import replace

import numpy as np
from hypothesis import given, settings
from numpy.testing import assert_allclose

from crfkit.data.candidates import Candidates
from lattice_cases import cases

STEP = 1e-4


def gradients(case, weights):
    loss = case.lattice().loss(Candidates.from_rows(case.gold), weights)
    found = {"emissions": loss.emissions, "transitions": loss.transitions[:-2], "edges": loss.edges}
    return found | {"start": loss.transitions[-2], "end": loss.transitions[-1]}


@settings(max_examples=80)
@given(cases([3, 2, 4, 1], longest=4))
def test_loss_is_the_probability_of_the_paths_that_agree_with_gold(case):
    values = case.lattice().loss(Candidates.from_rows(case.gold)).values
    for value, chain, span in zip(values, case.chains(), case.spans, strict=True):
        paths = chain.paths()
        rows = case.gold[span]
        agree = [s for path, s in paths.items() if all(not r or y in r for y, r in zip(path, rows, strict=True))]
        assert_allclose(value, np.logaddexp.reduce(list(paths.values())) - np.logaddexp.reduce(agree), atol=1e-5)


@settings(max_examples=50)
@given(cases([3, 2], longest=4))
def test_gradients_equal_finite_differences(case):
    weights = np.array([0.5, -2.0, 1.0])[: len(case.lengths)]
    for name, found in gradients(case, weights).items():
        if found is None:
            continue
        direction = np.random.default_rng(0).normal(size=(3, *found.shape))
        for change in direction:
            up, down = (replace(case, **{name: getattr(case, name) + sign * STEP * change}) for sign in (1, -1))
            assert_allclose((found * change).sum(), weights @ (up.losses() - down.losses()) / (2 * STEP), atol=5e-5)


@settings(max_examples=100)
@given(cases([28, 7, 8, 9, 15, 16, 17, 33, 50], longest=9) | cases([5, 18], longest=140, scales=(1.0, 8.0)))
def test_gradients_equal_expected_counts(case):
    size = len(case.start)
    weights = np.array([1.5, 0.0, -1.0])[: len(case.lengths)]
    labels = np.zeros(case.emissions.shape)
    pairs = np.zeros((sum(case.lengths), size, size))
    start = np.zeros(size)
    end = np.zeros(size)
    for chain, span, weight in zip(case.chains(), case.spans, weights, strict=True):
        both = zip(chain.posterior()[:2], chain.restricted(case.gold[span]).posterior()[:2], strict=True)
        labels[span], pairs[span] = (weight * (free - gold) for free, gold in both)
        start = start + labels[span][:1].sum(0)
        end = end + labels[span][-1:].sum(0)
    expected = {"emissions": labels, "transitions": pairs.sum(0), "edges": pairs, "start": start, "end": end}
    for name, found in gradients(case, weights).items():
        if found is not None:
            assert_allclose(found, expected[name], atol=3e-5, rtol=1e-5, err_msg=name)
