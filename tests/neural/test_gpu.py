"""What is particular to the GPU kernels: the self-check, late errors, and never waiting for the device."""

import copy
from collections import deque
from types import SimpleNamespace

import pytest
import torch
from torch.testing import assert_close
from torch.utils.checkpoint import checkpoint

from crfkit import CrfkitError, CrfkitWarning
from crfkit.neural import CRF
from crfkit.neural.chain import gpu_path, plain_path, reporting, selection
from crfkit.neural.chain.selection import _passes as run_self_check

BIO = ["O", "B-X", "I-X"]
ON_CUDA = pytest.mark.parametrize("gpu", ["cuda"], indirect=True)


def batch(device, shape=(2, 3, 3), **options):
    torch.manual_seed(0)
    emissions = torch.randn(shape, device=device, requires_grad=True)
    return CRF(shape[2], True, **options).to(device), emissions, torch.randint(2, shape[:2], device=device)


def with_gradients(value, crf, emissions, **options):
    return value, *torch.autograd.grad(value, [emissions, *crf.parameters()], **options)


def in_float64(crf, emissions, *arguments):
    """By the plain path."""
    wide = copy.deepcopy(crf).double()
    return with_gradients(wide(emissions.double(), *arguments), wide, emissions)


def test_tokens_are_found_across_blocks_of_positions(gpu):
    crf, emissions, tags = batch(gpu, (1, 140, 3))
    mask = torch.zeros_like(tags).index_fill(1, torch.tensor([5, 63, 64, 139], device=gpu), 1)
    found = with_gradients(crf(emissions, tags, mask), crf, emissions)
    assert_close(found, in_float64(crf, emissions, tags, mask), check_dtype=False, atol=1e-5, rtol=1e-5)


def test_bfloat16_emissions_and_narrow_tags(gpu):
    crf, emissions, tags = batch(gpu, (1, 3, 3))
    narrow = emissions.detach().bfloat16().requires_grad_()
    with torch.autocast(gpu, torch.bfloat16):
        found = with_gradients(crf(narrow, tags.byte()), crf, narrow)
    assert (found[0].dtype, found[1].dtype) == (torch.float32, torch.bfloat16)
    assert_close(found, in_float64(crf, narrow, tags), check_dtype=False, atol=4e-3, rtol=1e-5)


def test_second_derivatives(gpu):
    crf, emissions, tags = batch(gpu, (1, 3, 3))
    results = []
    for layer, scores in (crf, emissions), (copy.deepcopy(crf).double(), emissions.double()):
        _, *first = with_gradients(layer(scores, tags), layer, emissions, create_graph=True)
        results.append(with_gradients(sum(gradient.square().sum() for gradient in first), layer, emissions))
    assert_close(*results, check_dtype=False, atol=1e-5, rtol=1e-5)


def test_the_loss_compiles_as_one_graph_that_still_raises(gpu):
    crf, emissions, tags = batch(gpu, (2, 2, 3), labels=BIO)
    torch.compiler.reset()
    compiled = torch.compile(crf, fullgraph=True, dynamic=True, backend="inductor" if gpu == "cuda" else "aot_eager")
    found = with_gradients(compiled(emissions, tags), crf, emissions)
    assert_close(found, in_float64(crf, emissions, tags), check_dtype=False, atol=1e-5, rtol=1e-5)
    assert list(selection._passed.values()) == [True]
    with pytest.raises(CrfkitError, match="tag"):
        compiled(emissions, tags + 7)
        crf.check_faults()
    torch.compiler.reset()


@pytest.fixture
def self_checks(gpu, monkeypatch):
    monkeypatch.setattr(selection, "_passes", run_self_check)
    monkeypatch.setattr(selection, "TRIAL_LENGTH", 4)
    return selection._passed


def test_the_self_check_passes_in_any_mode_and_draws_no_random_numbers(gpu, self_checks):
    crf, emissions, tags = batch(gpu, (1, 2, 3))
    before = torch.get_rng_state()
    with torch.autocast(gpu, torch.bfloat16):
        checkpoint(crf, emissions, tags, use_reentrant=False).backward()
    assert list(self_checks.values()) == [True]
    assert torch.equal(torch.get_rng_state(), before)


def refuse_to_launch(batch):
    raise RuntimeError("Failed to find C compiler")


def reverse_the_tags(batch):
    tags, faults = plain_path.best_tags(batch)
    return tags.flip(1), faults


@pytest.mark.parametrize("kernel", [refuse_to_launch, reverse_the_tags])
def test_a_kernel_that_fails_its_self_check_is_not_used(gpu, self_checks, monkeypatch, kernel):
    monkeypatch.setattr(gpu_path, "best_tags", kernel)
    crf, emissions, _ = batch(gpu)
    with pytest.warns(CrfkitWarning, match="self-check") as caught:
        found = [crf.best_tags(emissions) for _ in range(2)]
    assert len(caught) == 1
    assert_close(found, [crf.best_tags(emissions.double())] * 2)


@pytest.mark.parametrize("reason", ["switched off", "no Triton"])
def test_without_the_kernels_the_plain_path_runs(gpu, monkeypatch, reason):
    monkeypatch.setattr(gpu_path, "_launch", None)
    if reason == "switched off":
        monkeypatch.setenv("CRFKIT_GPU_KERNELS", "0")
    else:
        monkeypatch.setattr(selection, "find_spec", lambda _: None)
    crf, emissions, tags = batch(gpu)
    assert_close(crf(emissions, tags), in_float64(crf, emissions, tags)[0].float())
    assert crf.decode(emissions) == crf.best_tags(emissions.double()).tolist()


def test_a_fault_is_raised_by_the_first_call_after_it_has_arrived(monkeypatch, capsys):
    stream = SimpleNamespace(is_done=False, waits=0)

    def synchronize():
        stream.waits += not stream.is_done

    event = SimpleNamespace(query=lambda: stream.is_done, synchronize=synchronize)
    monkeypatch.setattr(reporting, "_start_transfer", lambda faults: reporting._Transfer(faults, event))
    monkeypatch.setattr(reporting, "_in_flight", deque())
    crf, emissions, tags = batch("cpu", labels=BIO)
    emissions, illegal = emissions.double(), torch.tensor([[0, 0, 0], [0, 2, 0]])
    assert crf(emissions, illegal).isneginf() and crf(emissions, tags).isfinite() and not stream.waits
    stream.is_done = True
    with pytest.raises(CrfkitError, match="sentence 1 of a batch that the GPU has now finished are illegal"):
        crf(emissions, tags)
    assert crf(emissions, tags).isfinite()

    stream.is_done = False
    crf(emissions, illegal)
    with pytest.raises(CrfkitError, match="illegal"):
        crf.check_faults()
    crf(emissions, illegal)
    reporting._print_pending()
    assert "illegal" in capsys.readouterr().err


@ON_CUDA
@pytest.mark.parametrize("labels", [1, 9, 17, 33, 64, 65, 200, 1024])
@pytest.mark.parametrize("work", selection.Work.__args__)
def test_every_kernel_passes_its_self_check(gpu, labels, work):
    for has_edges in (False, True) if work in ("likelihood", "log Z") and labels in (17, 65) else (False,):
        selection.self_check(selection.Variant(torch.device(gpu), labels, work, has_edges))


@ON_CUDA
@pytest.mark.parametrize("shape", [(600, 130, 17), (300, 70, 64), (280, 12, 200)])
def test_a_full_gpu_gives_right_gradients_and_the_same_bits_each_time(gpu, shape):
    crf, emissions, tags = batch(gpu, shape)
    mask = torch.rand(shape[:2], device=gpu) < 0.8
    first, *others = (with_gradients(crf(emissions, tags, mask, "mean"), crf, emissions) for _ in range(20))
    assert all(torch.equal(*pair) for other in others for pair in zip(first, other, strict=True))
    assert_close(first, in_float64(crf, emissions, tags, mask, "mean"), check_dtype=False, atol=1e-4, rtol=1e-4)


@ON_CUDA
def test_a_step_never_waits_for_the_gpu(gpu):
    crf, emissions, tags = batch(gpu, labels=BIO)

    def step():
        crf(emissions, tags, reduction="token_mean", class_weights=[1, 2, 3]).backward()
        crf(emissions.half(), emissions > 9).backward()
        with torch.no_grad():
            return crf.best_tags(emissions), crf.marginals(emissions)

    step()
    torch.cuda.set_sync_debug_mode("error")
    try:
        assert step()[0].is_cuda
    finally:
        torch.cuda.set_sync_debug_mode("default")


@ON_CUDA
def test_the_loss_replays_in_a_cuda_graph(gpu):
    crf, emissions, tags = batch(gpu, labels=BIO)
    graph = torch.cuda.CUDAGraph()
    with torch.no_grad():
        crf(emissions, tags)
        with torch.cuda.graph(graph):
            value = crf(emissions, tags)
        emissions.normal_()
        graph.replay()
        assert torch.equal(value, crf(emissions, tags))
