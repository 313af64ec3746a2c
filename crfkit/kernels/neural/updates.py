"""The passes of a training step that only move memory: dropout, and the update of the weights."""

import numpy as np
from numpy.typing import NDArray

from crfkit.kernels.jit.compile import kernel
from crfkit.kernels.jit.denormals import flush_denormals, restore_denormals
from crfkit.kernels.jit.vector import LANES, fma, load_part, maximum, splat, sqrt, store_part
from crfkit.kernels.neural.matmul import Matrix

Floats = NDArray[np.float32]
Indices = NDArray[np.int64]
ADAM, ADAMAX, SGD = range(3)
BETA1 = 0.9
BETA2 = 0.999
EPSILON = 1e-8


@kernel
def drop(values: Floats, seed: int, rate: float, out: Floats) -> None:
    """The mask is a hash of the seed and the place, so the backward pass makes it again and nothing is kept."""
    threshold = np.uint32(rate * 2**32)
    scale = np.float32(1 / (1 - rate))
    for place in range(len(values)):
        bits = np.uint32(np.uint32(place + seed) * np.uint32(0x9E3779B1))
        bits = np.uint32(np.uint32(bits ^ (bits >> np.uint32(16))) * np.uint32(0x85EBCA6B))
        bits = np.uint32(np.uint32(bits ^ (bits >> np.uint32(13))) * np.uint32(0xC2B2AE35))
        out[place] = values[place] * (scale if bits >= threshold else np.float32(0))


@kernel
def add_up_rows(rows: Indices, values: Matrix, slots: Indices, distinct: Indices, sums: Matrix) -> int:
    """Sum the values of each distinct row, and return their number. `slots` is scratch: -1 for each table row."""
    width = values.shape[1]
    count = 0
    for item in range(len(rows)):
        is_new = slots[rows[item]] < 0
        if is_new:
            slots[rows[item]] = count
            distinct[count] = rows[item]
            count += 1
        for column in range(0, width, LANES):
            place = slots[rows[item]] * width + column
            rest = width - column
            so_far = load_part(sums, place, 0 if is_new else rest, 0.0)
            store_part(sums, place, rest, so_far + load_part(values, item * width + column, rest, 0.0))
    for slot in range(count):
        slots[distinct[slot]] = -1
    return count


@kernel
def update(
    rule: int,
    rows: Indices,
    gradients: Matrix,  # a row for each of `rows`
    weights: Floats,
    means: Floats,  # the first moments
    scales: Floats,  # the second moments, or the infinity norms for Adamax
    clip: float,
    decay: float,
    rate: float,
    bias_correction: float,
) -> None:
    """One pass for the clipping, both moments, the weight decay and the step."""
    mode = flush_denormals()
    width = gradients.shape[1]
    for item in range(len(rows)):
        for column in range(0, width, LANES):
            place = rows[item] * width + column
            count = min(width - column, LANES)
            gradient = load_part(gradients, item * width + column, count, 0.0) * splat(clip)
            step = fma(load_part(means, place, count, 0.0), splat(BETA1), gradient * splat(1 - BETA1))
            store_part(means, place, count, step)
            if rule != SGD:
                scale = load_part(scales, place, count, 0.0) * splat(BETA2)
                if rule == ADAM:
                    scale = fma(gradient * gradient, splat(1 - BETA2), scale)
                    step /= sqrt(scale * splat(bias_correction)) + splat(EPSILON)
                else:
                    scale = maximum(scale, maximum(gradient, splat(0) - gradient) + splat(EPSILON))
                    step /= scale
                store_part(scales, place, count, scale)
            kept = load_part(weights, place, count, 0.0) * splat(decay)
            store_part(weights, place, count, fma(step, splat(-rate), kept))
    restore_denormals(mode)
