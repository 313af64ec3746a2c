"""Calls from Python to a kernel."""

import subprocess
import sys
from typing import NamedTuple

import numpy as np
import pytest

from crfkit.kernels.jit.compile import kernel


class Affine(NamedTuple):
    factor: float
    offset: int


@kernel
def affine_sum(values, affine, negate):
    result = float(affine.offset)
    for value in values.flat:
        result += value * affine.factor
    return (-result if negate else result), values.size, negate


@kernel
def check_positive(number):
    if number <= 0:
        raise ValueError("not positive")


def test_each_kind_of_argument_gets_its_own_code():
    numbers = np.arange(6)
    for values in (numbers, numbers.astype(np.float32), numbers[::2], numbers.reshape(2, 3), numbers[:0], numbers):
        assert affine_sum(values, Affine(0.5, 1), True) == (-values.sum() / 2 - 1, values.size, True)
    assert affine_sum(numbers, Affine(np.float64(2), np.int64(-1)), np.False_) == (29, 6, False)
    assert affine_sum(np.frombuffer(numbers.tobytes(), numbers.dtype), Affine(1.0, 0), False)[0] == 15


@pytest.mark.parametrize("values", [[1, 2], None, np.array(["a"]), np.arange(3).astype(np.dtype(int).newbyteorder())])
def test_what_a_kernel_cannot_read_is_refused(values):
    affine_sum(np.arange(3), Affine(1.0, 0), False)
    with pytest.raises(TypeError, match="a kernel takes"):
        affine_sum(values, Affine(1.0, 0), False)


def test_errors_reach_the_caller():
    assert check_positive(1) is None
    with pytest.raises(ValueError, match="not positive"):
        check_positive(0)
    with pytest.raises(OverflowError):
        check_positive(2**70)


def test_an_entry_outlives_the_modules_that_made_it():
    """The interpreter reads an entry's definition when it frees the entry, which may be late in its shutdown."""
    program = """
import gc, sys
import numpy as np
from crfkit.kernels.sparse.optim import dot
ones = np.ones(3, np.float32)
dot(ones, ones)
(entry,) = dot._entries
for name in [name for name in sys.modules if name.startswith("crfkit")]:
    vars(sys.modules.pop(name)).clear()
del dot
gc.collect()
assert entry((ones, ones)) == 3
"""
    subprocess.run([sys.executable, "-X", "dev", "-c", program], check=True)


def test_a_call_leaks_no_reference():
    values = np.arange(3)
    affine_sum(values.astype(np.float32), Affine(1.0, 0), False)
    affine_sum(values, Affine(1.0, 0), False)
    before = sys.getrefcount(values), sys.getrefcount(NotImplemented)
    for _ in range(1000):
        affine_sum(values, Affine(1.0, 0), False)
    assert (sys.getrefcount(values), sys.getrefcount(NotImplemented)) == before
