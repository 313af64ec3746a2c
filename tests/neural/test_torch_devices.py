"""Every way that the torch layer computes, against the oracle. The ways of other devices run on the CPU too."""

from unittest.mock import patch

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from numpy.testing import assert_allclose

from crfkit.data.candidates import Candidates
from crfkit.neural import CRF
from crfkit.neural import crf_kernels as crf_cpu
from crfkit.neural import crf_torch as crf_portable
from lattice_cases import cases, make_case

CUDA = pytest.param("cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="no CUDA device"))


@pytest.fixture(params=["kernels", "stepwise", "pairwise", CUDA])
def device(request):
    with (
        patch.object(crf_cpu, "serves", lambda *_: request.param == "kernels"),
        patch.object(crf_portable, "_prefers_pairs", lambda _: request.param != "stepwise"),
    ):
        yield "cuda" if request.param == "cuda" else "cpu"


def on_device(case, device, dtype=torch.float32):
    def tensor(scores):
        return None if scores is None else torch.tensor(scores, dtype=dtype, device=device, requires_grad=True)

    crf = CRF(len(case.start), batch_first=True)
    scores = (case.start, case.end, case.moves)
    crf.load_state_dict(dict(zip(crf.state_dict(), map(tensor, scores), strict=True)), assign=True)
    return crf, tensor(case.emissions), tensor(case.edges)


def flat_values(case, crf, emissions, edges):
    gold = Candidates.from_rows(case.gold)
    return crf.flat_log_likelihood(emissions, np.array(case.lengths), gold, candidates=case.candidates, edges=edges)


@settings(max_examples=30)
@given(case=cases([3, 1, 9], longest=7, scales=(1.0, 8.0)))
def test_flat_likelihood_and_gradients(device, case):
    crf, emissions, edges = on_device(case, device)
    weights, values = np.array([1.0, 0.5, -2.0])[: len(case.lengths)], flat_values(case, crf, emissions, edges)
    assert_allclose(values.detach().cpu(), -case.losses(), atol=2e-5, rtol=1e-6)
    values.backward(-torch.tensor(weights, device=device))
    expected = case.lattice().loss(Candidates.from_rows(case.gold), weights)
    table = torch.vstack([crf.transitions.grad, crf.start_transitions.grad, crf.end_transitions.grad])
    assert_allclose(table.cpu(), expected.transitions, atol=3e-5)
    assert_allclose(emissions.grad.cpu(), expected.emissions, atol=3e-5)
    if edges is not None and edges.grad is not None:
        assert_allclose(edges.grad.cpu(), expected.edges, atol=3e-5)
    lattice = crf.lattice(emissions, case.lengths, candidates=case.candidates, edges=edges)
    assert lattice.best_path().tolist() == case.lattice().best_path().tolist()


@pytest.mark.parametrize(("length", "scale", "tolerance"), [(1, 1, 1e-6), (600, 1, 3e-5), (9, 1e4, 3e-3)])
def test_marginals_and_best_tags(device, length, scale, tolerance):
    case = make_case(0, 4, [length] * 2, scale, forbidden=0.3)
    crf, emissions, _ = on_device(case, device)
    with torch.no_grad():
        found = zip(crf.marginals(emissions.view(2, -1, 4)), crf.best_tags(emissions.view(2, -1, 4)), strict=True)
    for chain, (marginals, tags) in zip(case.chains(), found, strict=True):
        assert_allclose(marginals.cpu(), chain.posterior()[0], atol=tolerance)
        assert chain.score(tags.tolist()) == chain.best_score()


def test_float64_passes_gradcheck():
    case = make_case(0, 3, [3, 2], edges=True, candidates=True, partial=True)
    crf, emissions, edges = on_device(case, "cpu", torch.float64)
    assert torch.autograd.gradcheck(lambda *own: flat_values(case, crf, *own), (emissions, edges), fast_mode=True)


@pytest.mark.parametrize("most_terms", [0, 2**25], ids=["stepwise", "pairwise"])
def test_nothing_is_read_back_from_a_device(most_terms, monkeypatch):
    """Tensors on the meta device have no values, so any read raises."""
    monkeypatch.setattr(crf_portable, "MOST_PAIRED_TERMS", most_terms)
    crf = CRF(3, labels=["O", "B-X", "I-X"]).to("meta")
    emissions, tags = torch.empty(4, 2, 3, device="meta"), torch.empty(4, 2, dtype=torch.long, device="meta")
    for gold in (tags, emissions > 0):
        crf(emissions, gold, tags > 0, "token_mean").backward()
    assert crf.transitions.grad.is_meta
    assert crf.marginals(emissions, tags > 0).shape == emissions.shape
    assert crf.best_tags(emissions, tags > 0).shape == tags.shape
    case = make_case(0, 3, [3, 2], edges=True, candidates=True, partial=True)
    assert flat_values(case, *on_device(case, "meta")).shape == (2,)


def test_faults_are_not_finite_where_they_cannot_be_errors(monkeypatch):
    monkeypatch.setattr(crf_portable, "_can_read", lambda _: False)
    crf, emissions = CRF(3, True, labels=["O", "B-X", "I-X"]), torch.zeros(4, 2, 3, dtype=torch.float64)
    emissions[2, 1], emissions[3, 0, 1] = -torch.inf, torch.nan
    values = crf(emissions, torch.tensor([[1, 2], [0, 2], [0, 0], [0, 0]]), reduction="none")
    assert values[0].isfinite()
    assert values[1].isneginf()
    assert values[2:].isnan().all()
    assert crf.marginals(emissions)[2:].isnan().all()
    assert (crf.best_tags(emissions)[2:] == -100).all()
