"""Turns the fault codes of sequences into errors, without making the host wait for a device.

On a CPU the error is raised at once. From a GPU the codes are copied back in the background, and the first call of
the layer after they arrive raises it. Until then, the sequence has a result that is not finite and no gradient.
"""

import atexit
import os
import sys
import threading
from collections import deque
from contextlib import suppress
from typing import Any, NamedTuple

import torch
from torch import Tensor

from crfkit.errors import CrfkitError
from crfkit.kernels.gpu.conventions import Fault
from crfkit.neural.chain.arguments import IGNORED
from crfkit.neural.runtime import is_capturing, needs_torch_operations

MESSAGES = {
    Fault.ILLEGAL_GOLD: "the gold labels of {} are illegal: they take a forbidden transition or label",
    Fault.NO_PATH: "{} has no legal path; its candidate labels, or scores of -inf, rule out all",
    Fault.NOT_FINITE: "the scores of {} hold NaN or +inf; if training diverged, lower the learning rate",
    Fault.BAD_TAG: f"{{}} has a tag that is negative or past the last; mask that position or give it {IGNORED}",
}


class _Transfer(NamedTuple):
    faults: Tensor  # on the host, and valid once the event has passed
    event: Any


_in_flight: deque[_Transfer] = deque()
_lock = threading.Lock()


def checked(result: Tensor, faults: Tensor) -> Tensor:
    """Report the faults, and return the result. A traced, exported or transformed call gets no check."""
    if needs_torch_operations():
        return result
    if torch.compiler.is_compiling():
        return result + _report_op(faults)  # the compiler would drop an operator whose result is unused
    _report(faults)
    return result


def raise_pending(wait: bool) -> None:
    """Raise the oldest fault that has come back from a device, or with `wait`, that any call so far has met."""
    with _lock:
        while _in_flight and (wait or _in_flight[0].event.query()):
            faults, event = _in_flight.popleft()
            event.synchronize()
            if error := _error(faults, "a batch that the GPU has now finished"):
                _in_flight.clear()  # later batches have most likely met the same fault
                raise error


def _report(faults: Tensor) -> None:
    if transfer := _start_transfer(faults):
        with _lock:
            _in_flight.append(transfer)
        raise_pending(wait=False)
    elif faults.is_cpu and (error := _error(faults, "the batch")):
        raise error


def _start_transfer(faults: Tensor) -> _Transfer | None:
    if faults.device.type not in ("cuda", "xpu", "mps") or is_capturing(faults.device):
        return None
    on_host = faults.to("cpu", non_blocking=True)
    backend = torch.get_device_module(faults.device)
    event = backend.Event()
    if faults.is_mps:  # it has one stream
        event.record()
    else:
        event.record(backend.current_stream(faults.device))
    return _Transfer(on_host, event)


def _error(faults: Tensor, batch: str) -> CrfkitError | None:
    codes = faults.tolist()
    if not any(codes):
        return None
    worst = max(codes)
    return CrfkitError(MESSAGES[Fault(worst)].format(f"sentence {codes.index(worst)} of {batch}"))


@torch.library.custom_op("crfkit::report_faults", mutates_args=())
def _report_op(faults: Tensor) -> Tensor:
    _report(faults)
    return faults.new_zeros(())


@_report_op.register_fake
def _(faults: Tensor) -> Tensor:
    return faults.new_empty(())


@atexit.register
def _print_pending() -> None:
    """No later call will raise a fault of the last batch."""
    with suppress(RuntimeError):  # the device may have failed, which torch has reported
        try:
            raise_pending(wait=True)
        except CrfkitError as error:
            print(f"crfkit.neural.CRF: {error}", file=sys.stderr)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_in_flight.clear)  # a child cannot use its parent's GPU
