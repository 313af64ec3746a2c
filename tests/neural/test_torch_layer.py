"""The torch layer as users of pytorch-crf know it, and what it adds."""

import copy
import pickle

import pytest
import torch
import torchcrf
from torch.testing import assert_close

from crfkit.errors import CrfkitError
from crfkit.neural import CRF

BIO = ["O", "B-X", "I-X", "B-Y", "I-Y"]
BOTH_PATHS = pytest.mark.parametrize("dtype", [torch.float32, torch.float64], ids=["kernels", "plain"])


def batch(dtype=torch.float32, **options):
    """A layer, and emissions, tags and mask of (3, 6) positions."""
    torch.manual_seed(0)
    crf = CRF(5, batch_first=True, **options).to(dtype)
    for parameter in crf.parameters():
        torch.nn.init.normal_(parameter)
    emissions = torch.randn(3, 6, 5, dtype=dtype, requires_grad=True)
    return crf, emissions, torch.randint(5, (3, 6)), torch.arange(6) < torch.tensor([[6], [1], [4]])


def with_gradients(values, layer, emissions):
    return values, torch.autograd.grad(values.sum(), [emissions, *layer.parameters()])


@BOTH_PATHS
@pytest.mark.parametrize("batch_first", [False, True])
@pytest.mark.parametrize("reduction", ["none", "sum", "mean", "token_mean"])
@pytest.mark.filterwarnings("ignore:.*uint8")
def test_the_same_answers_as_pytorch_crf(dtype, batch_first, reduction):
    crf, emissions, tags, mask = batch(dtype)
    crf.batch_first, peer = batch_first, torchcrf.CRF(5, batch_first).to(dtype)
    peer.load_state_dict(crf.state_dict())
    if not batch_first:
        emissions, tags, mask = emissions.transpose(0, 1), tags.T, mask.T
    weights = torch.tensor([1.0, -2.0, 0.5]) if reduction == "none" else 3.0
    for given in (mask, mask.byte(), None):
        ours, theirs = (
            with_gradients(layer(emissions, tags, given, reduction) * weights, layer, emissions)
            for layer in (crf, peer)
        )
        assert_close(ours, theirs)
        assert crf.decode(emissions, given) == peer.decode(emissions, given)


def test_the_same_parameters_as_pytorch_crf():
    layers = []
    for kind in (torchcrf.CRF, CRF, lambda size: CRF(size, labels=BIO)):
        torch.manual_seed(1)
        layers.append(kind(5))
    for layer in layers[1:]:
        assert repr(layer) == repr(layers[0])
        assert list(layer.state_dict()) == list(layers[0].state_dict())
        assert_close(layer.state_dict(), layers[0].state_dict())


@BOTH_PATHS
def test_holes_left_padding_and_ignored_tags_are_stepped_over(dtype):
    crf, emissions, tags, _ = batch(dtype)
    mask = torch.tensor([[1, 0, 1, 1, 0, 1], [0, 0, 0, 1, 1, 1], [0, 1, 0, 0, 0, 0]])
    kept = mask.bool()
    alone = [(emissions[n, kept[n]][None], tags[n, kept[n]][None]) for n in range(3)]
    expected = with_gradients(torch.stack([crf(*pair) for pair in alone]), crf, emissions)
    dirty = emissions.detach().masked_fill(~kept[:, :, None], torch.nan).requires_grad_()
    for arguments in ((tags.masked_fill(~kept, 99), mask), (tags.masked_fill(~kept, -100), None)):
        assert_close(with_gradients(crf(dirty, *arguments, reduction="none"), crf, dirty), expected)
        assert_close(crf(dirty, *arguments, reduction="token_mean"), expected[0].sum() / 8)
    paths = [crf.decode(scores)[0] for scores, _ in alone]
    assert crf.decode(dirty, mask) == paths
    best = crf.best_tags(dirty, mask)
    assert best[kept].tolist() == [tag for path in paths for tag in path]
    assert (best[~kept] == -100).all()


@BOTH_PATHS
@pytest.mark.parametrize("length", [6, 0])
def test_an_empty_sequence_is_certain_and_has_no_tags(dtype, length):
    crf, emissions, tags, _ = batch(dtype)
    scores, nothing = emissions[:, :length], torch.zeros(3, length, dtype=torch.bool)
    values, gradients = with_gradients(crf(scores, tags[:, :length], nothing, "token_mean"), crf, emissions)
    assert values == 0
    assert not any(gradient.any() for gradient in gradients)
    assert crf.decode(scores, nothing) == [[], [], []]
    assert crf.n_best(scores, 2, nothing) == [[([], 0.0)]] * 3
    assert not crf.marginals(scores, nothing).any()


@BOTH_PATHS
def test_labels_forbid_ill_formed_sequences(dtype):
    crf, emissions, _, _ = batch(dtype, labels=BIO)
    every = torch.cartesian_prod(*[torch.arange(5)] * 3).tolist()
    legal = [p for p in every if all(b not in (2, 4) or a in (b - 1, b) for a, b in zip([0, *p], p, strict=False))]
    scores = emissions[:1, :3] + torch.tensor([0, 0, 9, 0, 9])
    values = crf(scores.expand(len(legal), 3, 5), torch.tensor(legal), reduction="none")
    assert values.exp().sum().item() == pytest.approx(1, abs=1e-5)
    assert all(gradient.isfinite().all() for gradient in with_gradients(values, crf, emissions)[1])
    ranked = [legal[n] for n in values.argsort(descending=True)]
    for layer in (crf, copy.deepcopy(crf), pickle.loads(pickle.dumps(crf))):
        assert layer.decode(scores) == ranked[:1]
    (listed,) = crf.n_best(scores, 1000)
    assert [path for path, _ in listed] == ranked
    assert [value for _, value in listed] == pytest.approx(values.sort(descending=True).values.tolist(), abs=1e-5)
    with pytest.raises(CrfkitError, match="illegal"):
        crf(scores, torch.tensor([[0, 2, 0]]))


def test_constraints_survive_building_on_the_meta_device():
    with torch.device("meta"):
        crf = CRF(4, labels=["[PAD]", "O", "B-X", "I-X"])
    crf.to_empty(device="cpu").reset_parameters()
    assert crf.decode(torch.tensor([[[0.0, 0, 5, 9]], [[0, 0, 0, 9]], [[9, 0, 0, 0]]])) == [[2, 3, 0]]


@BOTH_PATHS
def test_partial_labels_sum_over_the_paths_that_they_allow(dtype):
    crf, emissions, _, _ = batch(dtype)
    allowed = torch.tensor([[[0, 1, 0, 1, 0], [0, 0, 0, 0, 0], [0, 0, 1, 0, 0]]]).bool()
    paths = torch.tensor([[a, b, 2] for a in (1, 3) for b in range(5)])
    expected = crf(emissions[:1, :3].expand(10, 3, 5), paths, reduction="none").logsumexp(0)
    found = crf(emissions[:1, :3], allowed)
    assert_close(with_gradients(found, crf, emissions), with_gradients(expected, crf, emissions))


@BOTH_PATHS
@pytest.mark.parametrize("mode", [torch.enable_grad, torch.no_grad, torch.inference_mode])
def test_marginals_are_the_gold_tags_less_the_gradient(dtype, mode):
    crf, emissions, tags, mask = batch(dtype)
    (gradient,) = torch.autograd.grad(crf(emissions, tags, mask), emissions)
    with mode():
        found = crf.marginals(emissions * 1, mask.clone())
    assert_close(found, torch.nn.functional.one_hot(tags, 5) * mask[:, :, None] - gradient)
    assert found.requires_grad == (mode is torch.enable_grad)


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
@pytest.mark.parametrize("whole_layer", [False, True])
def test_half_precision_is_float32_inside(dtype, whole_layer):
    crf, _, _, _ = batch()
    emissions, tags = (torch.randn(1, 400, 5) * 300).to(dtype).requires_grad_(), torch.randint(5, (1, 400))
    crf = crf.to(dtype) if whole_layer else crf
    with torch.autocast("cpu", dtype):
        value = crf(emissions, tags)
    value.backward()
    assert value < -65504  # past float16's range
    assert_close(value, copy.deepcopy(crf).double()(emissions.double(), tags).float())
    assert emissions.grad.dtype == dtype
    assert crf.decode(emissions) == crf.decode(emissions.float())


def test_second_derivatives_equal_pytorch_crfs():
    crf, emissions, tags, mask = batch()
    peer, results = torchcrf.CRF(5, True), []
    peer.load_state_dict(crf.state_dict())
    for layer in (crf, peer):
        value = layer(emissions * layer.transitions[0], tags, mask)
        first = torch.autograd.grad(value, [emissions, layer.transitions], create_graph=True)
        results.append(with_gradients(sum(gradient.square().sum() for gradient in first), layer, emissions))
    assert_close(*results, atol=1e-4, rtol=1e-4)


def test_per_sample_gradients_by_torch_func():
    crf, emissions, tags, mask = batch()
    each = torch.func.vmap(torch.func.grad(lambda *row: crf(*(tensor[None] for tensor in row))))(emissions, tags, mask)
    assert_close(each, torch.autograd.grad(crf(emissions, tags, mask), emissions)[0])


def test_the_loss_compiles_as_one_graph_for_any_length():
    crf, emissions, _, mask = batch(labels=BIO)
    tags = crf.best_tags(emissions.flip(0), mask)
    compiled = torch.compile(crf, fullgraph=True, dynamic=True, backend="aot_eager")
    for length, stance in ((6, "default"), (4, "fail_on_recompile")):
        arguments = (emissions[:, :length].clone(), tags[:, :length].clone(), mask[:, :length].clone(), "token_mean")
        with torch.compiler.set_stance(stance):
            found = with_gradients(compiled(*arguments), crf, arguments[0])
        assert_close(found, with_gradients(crf(*arguments), crf, arguments[0]))
    assert torch.compile(lambda scores: crf.decode(2 * scores), backend="eager")(emissions) == crf.decode(2 * emissions)


@BOTH_PATHS
@pytest.mark.parametrize(
    ("message", "call"),
    [
        ("invalid number of tags", lambda *_: CRF(0)),
        ("dimension of 3", lambda crf, e, t: crf(e[0], t)),
        ("last dimension of emissions is 5, got 4", lambda crf, e, t: crf.decode(e[:, :, :4])),
        ("emissions and tags must match", lambda crf, e, t: crf(e, t.T)),
        ("emissions and mask must match", lambda crf, e, t: crf.decode(e, t.T > 0)),
        ("unknown reduction", lambda crf, e, t: crf(e, t, reduction="avg")),
        ("must be boolean or integer", lambda crf, e, t: crf(e, t, t.float())),
        ("tags must be integers", lambda crf, e, t: crf(e, t.float())),
        ("but got -1; mask", lambda crf, e, t: crf(e, t * 0 - 1)),
        ("but got 5; mask", lambda crf, e, t: crf(e, t * 0 + 5)),
        ("but got 4294967296", lambda crf, e, t: crf(e, t * 0 + 2**32)),
        ("NaN", lambda crf, e, t: crf(e.index_fill(1, torch.tensor(2), torch.nan), t)),
        ("NaN", lambda crf, e, t: crf.decode(e.index_fill(2, torch.tensor(2), torch.nan))),
        ("no legal path", lambda crf, e, t: crf(e.index_fill(1, torch.tensor(2), -torch.inf), t)),
        ("no legal path", lambda crf, e, t: crf.decode(e.index_fill(1, torch.tensor(2), -torch.inf))),
        ("no legal path", lambda crf, e, t: crf.marginals(e.index_fill(1, torch.tensor(2), -torch.inf))),
        ("expected 5 class weights", lambda crf, e, t: crf(e, t, class_weights=[1, 2])),
        ("not negative", lambda crf, e, t: crf(e, t, class_weights=[1, 2, -1, 1, 1])),
        ("but got partial labels", lambda crf, e, t: crf(e, e > 0, class_weights=[1] * 5)),
        ("expected 4 labels", lambda *_: CRF(4, labels=BIO)),
        ("must be in BIO", lambda *_: CRF(2, labels=["NOUN", "VERB"])),
        ("in the order of the tags", lambda *_: CRF(2, labels={"B-X": 1, "O": 0})),
        ("without B-X", lambda *_: CRF(2, labels=["O", "I-X"])),
    ],
)
def test_bad_arguments_are_value_errors(dtype, message, call):
    with pytest.raises(ValueError, match=message):
        call(*batch(dtype)[:3])
