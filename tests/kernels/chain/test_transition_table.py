"""The forms of the transition scores that kernels read."""

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

from crfkit.kernels.chain.table import POTENTIALS, TRANSPOSED, new_table, prepare
from crfkit.kernels.jit.vector import aligned_zeros


def test_exp_is_as_exact_as_float32_and_zero_for_minus_infinity():
    scores = np.linspace(-86.9, 0, 300 * 300, dtype=np.float32).reshape(300, 300)
    scores[0, :3] = -np.inf, -3e38, -104
    table = new_table(300)
    table[0, :300, :300] = scores
    prepare(table)
    assert_allclose(table[POTENTIALS, :300, :300], np.exp(scores, dtype=float).astype(np.float32), rtol=2.5e-7)
    assert_array_equal(table[TRANSPOSED, :300, :300], table[POTENTIALS, :300, :300].T)
    assert not table[POTENTIALS, :, 300:].any()


def test_aligned_zeros_start_on_a_cache_line():
    assert {aligned_zeros((size, 3), np.float64).ctypes.data % 64 for size in range(1, 20)} == {0}
