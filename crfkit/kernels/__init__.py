"""All numba code: arrays in, arrays out. Kernels check no bounds, so their callers validate the input."""
