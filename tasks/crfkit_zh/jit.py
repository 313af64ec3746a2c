"""The decorator of this task's compiled loops."""

from numba import njit

kernel = njit(cache=True, nogil=True)
