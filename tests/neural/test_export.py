"""A traced layer answers for any input, of any batch size and length.

torch.export is slow, so it runs once, in the BERT tutorial, which checks its program and the ONNX file made from it.
"""

import pytest
import torch
from torch import nn
from torch.testing import assert_close

from crfkit import CrfkitError
from crfkit.neural import CRF

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::FutureWarning")


class Head(nn.Module):
    def __init__(self, batch_first):
        super().__init__()
        torch.manual_seed(0)
        self.crf = CRF(5, batch_first, labels=["O", "B-X", "I-X", "B-Y", "I-Y"])
        for parameter in self.parameters():
            nn.init.normal_(parameter)

    def forward(self, emissions, mask):
        return self.crf.best_tags(emissions, mask), self.crf.marginals(emissions, mask)


def inputs(*shape, scale=3):
    """With holes, and a forbidden tag."""
    emissions = scale * torch.randn(*shape, 5)
    emissions[0, 0, 1] = -torch.inf
    return emissions, (torch.rand(shape) < 0.7).long()


def assert_answers_as(head, run):
    for arguments in inputs(1, 1), inputs(7, 40), inputs(5, 2), inputs(2, 9, scale=200):
        with torch.no_grad():
            assert_close(tuple(map(torch.as_tensor, run(*arguments))), head(*arguments), atol=1e-4, rtol=0)
    emissions, mask = inputs(1, 1)
    tags, marginals = map(torch.as_tensor, run(emissions * torch.nan, mask * 0 + 1))
    assert tags.item() == -100 and marginals.isnan().all()


def test_a_trace_has_a_real_loop(tmp_path):
    head = Head(batch_first=False)
    torch.jit.trace(head, inputs(3, 4)).save(tmp_path / "head.pt")
    assert_answers_as(head, torch.jit.load(tmp_path / "head.pt"))


def test_a_trace_exports_to_onnx(tmp_path):
    onnxruntime = pytest.importorskip("onnxruntime")
    head, names = Head(batch_first=True), ["emissions", "mask"]
    axes = {name: {0: "batch", 1: "length"} for name in names}
    torch.onnx.export(head, inputs(3, 4), tmp_path / "head.onnx", input_names=names, dynamic_axes=axes, dynamo=False)
    session = onnxruntime.InferenceSession(tmp_path / "head.onnx")
    assert_answers_as(head, lambda scores, mask: session.run(None, {"emissions": scores.numpy(), "mask": mask.numpy()}))


def test_a_traced_loss_takes_other_inputs():
    crf = CRF(5)
    traced = torch.jit.trace(crf, (torch.zeros(2, 1, 5), torch.zeros(2, 1, dtype=torch.long)))
    emissions, tags = torch.randn(6, 3, 5), torch.randint(5, (6, 3))
    assert_close(traced(emissions, tags), crf(emissions, tags))


@pytest.mark.parametrize("call", [lambda crf, scores: crf.decode(scores), lambda crf, scores: crf.n_best(scores, 2)])
def test_methods_that_return_lists_refuse_to_be_traced(call):
    with pytest.raises(CrfkitError, match="use best_tags"):
        torch.jit.trace(lambda scores: torch.tensor(call(CRF(5), scores)), torch.zeros(2, 1, 5))
