"""Every way in which the torch layer computes, against the oracle.

Triton's interpreter takes about 20 ms for a token, so the batches are small. `benchmarks/gpu.py` runs the cases
marked "cuda", which skip without a GPU.
"""

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose
from torch.nn import functional
from torch.testing import assert_close

from crfkit import CrfkitError
from crfkit.data.candidates import Candidates
from crfkit.neural import CRF
from crfkit.neural.chain import reporting
from lattice_cases import make_case

BIO = ["O", "B-X", "I-X"]


def on_device(case, device, dtype=torch.float32):
    def tensor(scores):
        return None if scores is None else torch.tensor(scores, dtype=dtype, device=device, requires_grad=True)

    crf = CRF(len(case.start), batch_first=True)
    scores = (case.start, case.end, case.transitions)
    crf.load_state_dict(dict(zip(crf.state_dict(), map(tensor, scores), strict=True)), assign=True)
    return crf, tensor(case.emissions), tensor(case.edges)


def flat_values(case, crf, emissions, edges):
    gold = Candidates.from_rows(case.gold)
    return crf.flat_log_likelihood(emissions, np.array(case.lengths), gold, candidates=case.candidates, edges=edges)


def gradients(values, crf, emissions):
    return torch.autograd.grad(values.sum(), [emissions, *crf.parameters()])


def with_holes(case, device, batch_first):
    """The case's sentences at random positions of a batch whose other positions hold NaN."""
    random = np.random.default_rng(0)
    mask = np.array([random.permutation(max(case.lengths) + 3) < length for length in case.lengths])
    emissions = np.full((*mask.shape, len(case.start)), np.nan, np.float32)
    emissions[mask] = case.emissions
    tags = np.full(mask.shape, 99)
    tags[mask] = [row[0] for row in case.gold]
    tensors = (torch.tensor(array, device=device) for array in (emissions, tags, mask))
    return [tensor if batch_first else tensor.transpose(0, 1) for tensor in tensors]


@pytest.mark.parametrize(
    ("labels", "lengths", "options"),
    [
        (1, [2], {}),
        (3, [4, 0, 1], {"forbidden": 0.3, "candidates": True}),
        (9, [3, 2], {"edges": True, "scale": 8.0, "forbidden": 0.7}),
        (4, [3, 2], {"edges": True, "partial": True, "forbidden": 0.3}),
        (70, [3], {"forbidden": 0.3}),
        (65, [2], {"edges": True, "partial": True}),
    ],
    ids=str,
)
def test_flat_likelihood_and_gradients(device, labels, lengths, options):
    case = make_case(0, labels, lengths, **options)
    crf, emissions, edges = on_device(case, device)
    weights, values = np.array([1.0, 0.5, -2.0])[: len(lengths)], flat_values(case, crf, emissions, edges)
    assert_allclose(values.detach().cpu(), -case.losses(), atol=2e-5, rtol=1e-6)
    values.backward(-torch.tensor(weights, device=device))
    expected = case.lattice().loss(Candidates.from_rows(case.gold), weights)
    table = torch.vstack([crf.transitions.grad, crf.start_transitions.grad, crf.end_transitions.grad])
    assert_allclose(table.cpu(), expected.transitions, atol=3e-5)
    assert_allclose(emissions.grad.cpu(), expected.emissions, atol=3e-5)
    if edges is not None:
        assert_allclose(edges.grad.cpu(), expected.edges, atol=3e-5)
    lattice = crf.lattice(emissions, lengths, candidates=case.candidates, edges=edges)
    assert lattice.best_path().tolist() == case.lattice().best_path().tolist()


@pytest.mark.parametrize(
    ("labels", "lengths", "scale", "batch_first"),
    [(4, [4, 0, 1], 1, False), (4, [4], 1e4, True), (67, [2], 1, True)],
    ids=str,
)
def test_a_batch_with_holes_agrees_with_a_list_of_every_path(device, labels, lengths, scale, batch_first):
    case = make_case(1, labels, lengths, scale, forbidden=0.3)
    crf, _, _ = on_device(case, device)
    crf.batch_first = batch_first
    emissions, tags, mask = with_holes(case, device, batch_first)
    with torch.no_grad():
        values = crf(emissions, tags, mask, "none").tolist()
        results = tags, mask, crf.marginals(emissions, mask), crf.best_tags(emissions, mask)
    by_sequence = zip(*((result if batch_first else result.transpose(0, 1)).cpu() for result in results), strict=True)
    tolerance = 3e-3 if scale > 1 else 1e-5
    for chain, value, (gold, kept, marginals, best) in zip(case.chains(), values, by_sequence, strict=True):
        scores = chain.paths()
        log_z = np.logaddexp.reduce(list(scores.values()))
        expected = np.zeros((kept.sum(), labels))
        for path, score in scores.items():
            expected[range(len(path)), path] += np.exp(score - log_z)
        assert value == pytest.approx(scores[tuple(gold[kept].tolist())] - log_z, abs=tolerance, rel=1e-6)
        assert_allclose(marginals[kept], expected, atol=tolerance)
        assert scores[tuple(best[kept].tolist())] == max(scores.values())
        assert not marginals[~kept].any() and (best[~kept] == -100).all()


@pytest.mark.parametrize(
    ("device", "labels", "length"),
    [
        ("kernels", 4, 600),
        ("plain", 4, 600),
        ("cuda", 17, 3000),
        ("cuda", 64, 300),
        ("cuda", 400, 40),
        ("cuda", 1024, 9),
    ],
    indirect=["device"],
)
def test_long_sequences_and_many_labels(device, labels, length):
    case = make_case(0, labels, [length], forbidden=0.3)
    crf, emissions, _ = on_device(case, device)
    (chain,) = case.chains()
    assert flat_values(case, crf, emissions, None).item() == pytest.approx(-case.losses()[0], rel=1e-5)
    with torch.no_grad():
        assert_allclose(crf.marginals(emissions[None])[0].cpu(), chain.posterior()[0], atol=3e-5)
    assert chain.score(crf.decode(emissions[None])[0]) == chain.best_score()


def test_class_weights_scale_the_term_of_each_token(device):
    case = make_case(2, 3, [4, 1])
    crf, _, _ = on_device(case, device)
    emissions, tags, mask = with_holes(case, device, batch_first=True)
    emissions.requires_grad_()
    weights = torch.tensor([0.0, 0.5, 3.0], device=device)
    paths = torch.cartesian_prod(*[torch.arange(3, device=device)] * 4)
    gold = tags[0, mask[0]] = torch.tensor([2, 0, 1, 2], device=device)
    scores = emissions[0, mask[0]][range(4), paths].sum(1) + crf.transitions[paths[:, :-1], paths[:, 1:]].sum(1)
    scores = scores + crf.start_transitions[paths[:, 0]] + crf.end_transitions[paths[:, -1]]
    suffixes = torch.stack([scores[(paths[:, start:] == gold[start:]).all(1)].logsumexp(0) for start in range(5)])
    expected = -suffixes.diff() @ weights[gold]
    found = crf(emissions, tags, mask, "none", class_weights=weights)[0]
    assert_close((found, gradients(found, crf, emissions)), (expected, gradients(expected, crf, emissions)))


def test_class_weights_without_transitions_are_those_of_cross_entropy():
    crf, emissions, tags = (
        CRF(3, True).requires_grad_(False),
        torch.randn(2, 3, 3),
        torch.tensor([[0, 2, -100], [1, 1, 2]]),
    )
    for parameter in crf.parameters():
        parameter.zero_()
    weights = [0.01, 0.02, 0.07]
    expected = functional.cross_entropy(emissions.flatten(0, 1), tags.flatten(), torch.tensor(weights))
    assert_close(-crf(emissions, tags, reduction="token_mean", class_weights=weights), expected)


def faulty_batch(device):
    """A sound sequence; illegal gold labels; no legal path; NaN; and +inf at a label that cannot come first."""
    emissions = torch.zeros(5, 2, 3, device=device)
    emissions[2, 1], emissions[3, 1, 1], emissions[4, 0, 2] = -torch.inf, torch.nan, torch.inf
    tags = torch.tensor([[1, 2], [0, 2], [0, 0], [0, 0], [0, 0]], device=device)
    return CRF(3, True, labels=BIO).to(device), emissions.requires_grad_(), tags


@pytest.mark.parametrize(("sequence", "message"), [(0, "tag"), (1, "illegal"), (2, "no legal path"), (3, "NaN")])
def test_each_fault_is_an_error(device, sequence, message):
    crf, emissions, tags = faulty_batch(device)
    tags[0, 0] = 2**32
    with pytest.raises(CrfkitError, match=message):
        crf(emissions[[sequence]], tags[[sequence]])
        crf.check_faults()
    if sequence > 1:
        with pytest.raises(CrfkitError, match=message):
            crf.decode(emissions[[sequence]])


@pytest.mark.parametrize("device", ["plain", "interpreter", "cuda"], indirect=True)
def test_until_its_error_a_faulty_sequence_is_not_finite_and_has_no_gradient(device, monkeypatch):
    monkeypatch.setattr(reporting, "_report", lambda _: None)
    crf, emissions, tags = faulty_batch(device)
    values = crf(emissions, tags, reduction="none")
    assert values[0].isfinite() and values[1].isneginf() and values[2:].isnan().all()
    assert_close(gradients(values, crf, emissions), gradients(crf(emissions[:1], tags[:1]), crf, emissions))
    with torch.no_grad():
        assert crf.marginals(emissions[3:]).isnan().all()
    assert (crf.best_tags(emissions[3:]) == -100).all()


@pytest.mark.parametrize(("value", "cast"), [(1e5, torch.Tensor.half), (-1e5, lambda scores: scores.half().float())])
def test_grad_scaler_skips_a_step_in_which_float16_overflowed(device, value, cast):
    crf, scores = CRF(3, True, labels=BIO).to(device), torch.nn.Parameter(torch.zeros(1, 2, 3, device=device))
    optimizer, scaler = torch.optim.SGD([scores, *crf.parameters()], 0.1), torch.amp.GradScaler(device, 8.0)
    for offset, is_skipped in (value, True), (0, False):
        optimizer.zero_grad()
        emissions = cast(scores + torch.tensor([offset, 0, 0], device=device))
        scaler.scale(-crf(emissions, torch.tensor([[0, 0]], device=device))).backward()
        scaler.step(optimizer)
        scaler.update()
        assert bool(scores.any()) != is_skipped
    crf.check_faults()
    assert scaler.get_scale() == 4
    with pytest.raises(CrfkitError, match="illegal"):
        crf(cast(scores), torch.tensor([[0, 2]], device=device))
        crf.check_faults()


def test_float64_passes_gradcheck():
    case = make_case(0, 3, [3, 2], edges=True, candidates=True, partial=True)
    crf, emissions, edges = on_device(case, "cpu", torch.float64)
    assert torch.autograd.gradcheck(lambda *scores: flat_values(case, crf, *scores), (emissions, edges), fast_mode=True)


def test_the_plain_path_reads_nothing_back_from_a_device():
    """Tensors on the meta device have no values, so any read raises."""
    crf = CRF(3, labels=BIO).to("meta")
    emissions, tags = torch.empty(4, 2, 3, device="meta"), torch.empty(4, 2, dtype=torch.long, device="meta")
    for gold, weights in (tags, None), (tags, [1, 2, 3]), (emissions > 0, None):
        crf(emissions, gold, tags > 0, "token_mean", class_weights=weights).backward()
    assert crf.transitions.grad.is_meta
    assert crf.marginals(emissions, tags > 0).shape == emissions.shape
    assert crf.best_tags(emissions, tags > 0).shape == tags.shape
    case = make_case(0, 3, [3, 2], edges=True, candidates=True, partial=True)
    assert flat_values(case, *on_device(case, "meta")).shape == (2,)
