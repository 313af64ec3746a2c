"""The optimisers' passes over all weights. Unlike BLAS, they add up in an order that no thread count changes."""

import numpy as np
from numpy.typing import NDArray

from crfkit.kernels.jit.compile import kernel
from crfkit.kernels.jit.pointers import at
from crfkit.kernels.jit.vector import LANES, fma, load, splat, total

Vector = NDArray[np.float32]
ZERO = np.float32(0)
BLOCK = 16 * LANES  # products summed in float32 before they join the float64 total


@kernel
def dot(a: Vector, b: Vector) -> float:
    result, whole = 0.0, len(a) - len(a) % BLOCK
    for start in range(0, whole, BLOCK):
        block = splat(ZERO)
        for k in range(start, start + BLOCK, LANES):
            block = fma(load(a, k), load(b, k), block)
        result += total(block)
    for k in range(whole, len(a)):
        result += np.float64(a[k]) * b[k]
    return result


@kernel
def weighted_square(vector: Vector, scales: Vector) -> float:
    result = 0.0
    for k in range(len(vector)):
        result += np.float64(vector[k]) * vector[k] * scales[k]
    return result


@kernel
def add_scaled(target: Vector, factor: float, source: Vector) -> None:
    single = np.float32(factor)
    for k in range(len(target)):
        target[k] += single * source[k]


@kernel
def rescale(target: Vector, factor: float, scales: Vector) -> None:
    single = np.float32(factor)
    for k in range(len(target)):
        target[k] *= single * scales[k]


@kernel
def drain(target: Vector, source: Vector) -> None:
    """Add the source to the target, and leave it zero."""
    for k in range(len(target)):
        target[k] += source[k]
        source[k] = 0


@kernel
def scatter(vector: Vector, slots: NDArray[np.int32], flat: Vector) -> None:
    places = at(flat, 0)
    for k in range(len(vector)):
        places[slots[k]] = vector[k]


@kernel
def gather(flat: Vector, slots: NDArray[np.int32], vector: Vector) -> None:
    places = at(flat, 0)
    for k in range(len(vector)):
        vector[k] = places[slots[k]]


@kernel
def penalise(point: Vector, gradient: Vector, c1: float, c2: float) -> float:
    """Both penalties. The gradient gains only that of L2, since L1 has none at zero."""
    absolute, square, twice = 0.0, 0.0, np.float32(2 * c2)
    for k in range(len(point)):
        absolute += abs(point[k])
        square += np.float64(point[k]) * point[k]
        gradient[k] += twice * point[k]
    return c1 * absolute + c2 * square


@kernel
def pseudo_gradient(point: Vector, gradient: Vector, c1: float, slope: Vector) -> None:
    """At zero, the one-sided derivative that leads downhill, or zero if neither does."""
    penalty = np.float32(c1)
    for k in range(len(point)):
        right, left = gradient[k] + penalty, gradient[k] - penalty
        at_zero = min(right, ZERO) + max(left, ZERO)
        slope[k] = right if point[k] > 0 else left if point[k] < 0 else at_zero


@kernel
def keep_descending(direction: Vector, slope: Vector, point: Vector) -> None:
    """A weight at zero may leave it only downhill."""
    for k in range(len(direction)):
        direction[k] = ZERO if (point[k] == 0) & (direction[k] * slope[k] >= 0) else direction[k]


@kernel
def forget_unmoved(change: Vector, step: Vector) -> None:
    """Keep the curvature estimate to the weights that L1 has left free."""
    for k in range(len(change)):
        change[k] = ZERO if step[k] == 0 else change[k]


@kernel
def move(point: Vector, step: float, direction: Vector, stop_at_zero: bool, moved: Vector) -> None:
    single = np.float32(step)
    for k in range(len(point)):
        new = point[k] + single * direction[k]
        moved[k] = ZERO if stop_at_zero & (new * point[k] < 0) else new


@kernel
def predicted_change(point: Vector, moved: Vector, slope: Vector) -> float:
    result = 0.0
    for k in range(len(point)):
        result += np.float64(moved[k] - point[k]) * slope[k]
    return result


@kernel
def trapezoid(point: Vector, gradient: Vector, moved: Vector, moved_gradient: Vector, c1: float) -> float:
    """The change of the objective between two near points, from the gradients at both."""
    result = 0.0
    for k in range(len(point)):
        old, new = np.float64(point[k]), np.float64(moved[k])
        result += (new - old) * (np.float64(gradient[k]) + moved_gradient[k]) / 2 + c1 * (abs(new) - abs(old))
    return result


@kernel
def shrink(weights: Vector, centre: Vector, rates: Vector, squares: Vector, l1: float, l2: float) -> None:
    """The proximal step of both penalties, towards `centre`. That and adagrad's `squares` may be empty."""
    centred, adaptive = len(centre) > 0, len(squares) > 0
    absolute, twice = np.float32(l1), np.float32(2 * l2)
    for k in range(len(weights)):
        rate = rates[k] / np.sqrt(squares[k]) if adaptive else rates[k]
        middle = centre[k] if centred else ZERO
        away = weights[k] - middle
        away = max(away - rate * absolute, ZERO) + min(away + rate * absolute, ZERO)
        weights[k] = middle + away / (np.float32(1) + rate * twice)
