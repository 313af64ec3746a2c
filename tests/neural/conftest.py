import os
from collections import deque
from importlib.util import find_spec

import pytest
import torch

from crfkit.neural import runtime
from crfkit.neural.chain import cpu_path, reporting, selection

CAN_INTERPRET = os.environ.get("TRITON_INTERPRET") == "1" and find_spec("triton") is not None


def use_path(name, monkeypatch):
    """Send the layer's calls one way, and return the device for their tensors."""
    if name == "cuda" and not torch.cuda.is_available():
        pytest.skip("no CUDA device")
    if name == "interpreter" and not CAN_INTERPRET:
        pytest.skip("needs Triton and TRITON_INTERPRET=1")
    if name in ("plain", "interpreter"):
        monkeypatch.setattr(cpu_path, "can_use_kernels", lambda *_: False)
    if name == "interpreter":
        monkeypatch.setattr(selection, "is_on_gpu", lambda _: True)
    if name in ("interpreter", "cuda"):  # a self-check would hide a wrong kernel behind the plain path
        monkeypatch.setattr(selection, "_passes", lambda _: True)
        monkeypatch.setattr(selection, "_passed", {})
    monkeypatch.setattr(reporting, "_in_flight", deque())
    return "cuda" if name == "cuda" else "cpu"


@pytest.fixture(params=["kernels", "plain", "interpreter", "cuda"])
def device(request, monkeypatch):
    """Each way in which the CRF layer computes."""
    return use_path(request.param, monkeypatch)


@pytest.fixture(params=["interpreter", "cuda"])
def gpu(request, monkeypatch):
    """The GPU kernels: in Triton's interpreter, and on a GPU if there is one."""
    return use_path(request.param, monkeypatch)


@pytest.fixture
def switch_layer_kernels(monkeypatch):
    """A function that sets CRFKIT_LAYER_KERNELS, which a process otherwise reads once."""

    def switch(value):
        monkeypatch.setenv("CRFKIT_LAYER_KERNELS", value)
        runtime.layer_kernels_are_on.cache_clear()

    yield switch
    runtime.layer_kernels_are_on.cache_clear()
