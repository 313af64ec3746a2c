"""The optimisers' passes over all weights. Unlike BLAS, they add up in an order that no thread count changes.

The vectors outgrow the caches, so a kernel does all that it can with one block of them before it goes to the next.
"""

import numpy as np
from numpy.typing import NDArray

from crfkit.kernels.jit.compile import inner, kernel
from crfkit.kernels.jit.pointers import Floats, at
from crfkit.kernels.jit.vector import LANES, fma, load_part, maximum, splat, store_part, total

Vector = NDArray[np.float32]
ZERO = np.float32(0)
BLOCK = 32 * LANES  # terms that are summed in float32 before they join the float64 total


@inner
def _block_dot(a: Floats, b: Floats, count: int) -> float:
    sums = splat(0)
    for k in range(0, count, LANES):
        sums = fma(load_part(a, k, count - k, 0), load_part(b, k, count - k, 0), sums)
    return total(sums)


@kernel
def dot(a: Vector, b: Vector) -> float:
    result = 0.0
    for start in range(0, len(a), BLOCK):
        result += _block_dot(at(a, start), at(b, start), min(BLOCK, len(a) - start))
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
def add_scaled_and_dot(target: Vector, factor: float, source: Vector, other: Vector) -> float:
    """target += factor * source. Return the new target's dot product with `other`."""
    result = 0.0
    for start in range(0, len(target), BLOCK):
        sums = splat(0)
        for k in range(start, min(start + BLOCK, len(target)), LANES):
            left = len(target) - k
            values = fma(splat(factor), load_part(source, k, left, 0), load_part(target, k, left, 0))
            store_part(target, k, left, values)
            sums = fma(values, load_part(other, k, left, 0), sums)
        result += total(sums)
    return result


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
def scatter(vector: Vector, places: NDArray[np.int32], flat: Vector) -> None:
    target = at(flat, 0)
    for k in range(len(vector)):
        target[places[k]] = vector[k]


@kernel
def gather(flat: Vector, places: NDArray[np.int32], vector: Vector) -> None:
    source = at(flat, 0)
    for k in range(len(vector)):
        vector[k] = source[places[k]]


@kernel
def penalise(point: Vector, gradient: Vector, c1: float, c2: float) -> float:
    """Return both penalties. The gradient gains only that of L2, since L1 has none at zero."""
    l1_norm = squared_norm = 0.0
    for start in range(0, len(point), BLOCK):
        sizes = squares = splat(0)
        for k in range(start, min(start + BLOCK, len(point)), LANES):
            left = len(point) - k
            values = load_part(point, k, left, 0)
            sizes += maximum(values, splat(0) - values)
            squares = fma(values, values, squares)
            store_part(gradient, k, left, fma(splat(2 * c2), values, load_part(gradient, k, left, 0)))
        l1_norm += total(sizes)
        squared_norm += total(squares)
    return c1 * l1_norm + (c2 * squared_norm if c2 else 0.0)


@kernel
def pseudo_gradient(point: Vector, gradient: Vector, c1: float, out: Vector) -> None:
    """The gradient with the L1 penalty. At zero it is the one-sided derivative that leads downhill, if either does."""
    penalty = np.float32(c1)
    for k in range(len(point)):
        right, left = gradient[k] + penalty, gradient[k] - penalty
        at_zero = min(right, ZERO) + max(left, ZERO)
        out[k] = right if point[k] > 0 else left if point[k] < 0 else at_zero


@kernel
def keep_descending(direction: Vector, gradient: Vector, point: Vector) -> None:
    """A weight at zero may leave it only downhill."""
    for k in range(len(direction)):
        direction[k] = ZERO if (point[k] == 0) & (direction[k] * gradient[k] >= 0) else direction[k]


@kernel
def take_step(
    point: Vector, size: float, direction: Vector, stop_at_zero: bool, gradient: Vector, trial: Vector, step: Vector
) -> float:
    """Set trial = point + size * direction, and step = trial - point. Return the change that the gradient predicts."""
    single = np.float32(size)
    result = 0.0
    for start in range(0, len(point), BLOCK):
        count = min(BLOCK, len(point) - start)
        old, along, new, steps = at(point, start), at(direction, start), at(trial, start), at(step, start)
        for k in range(count):
            moved = old[k] + single * along[k]
            moved = ZERO if stop_at_zero & (moved * old[k] < 0) else moved
            steps[k] = moved - old[k]
            new[k] = moved
        result += _block_dot(steps, at(gradient, start), count)
    return result


@kernel
def gradient_change(
    old: Vector, new: Vector, step: Vector, only_moved: bool, scales: Vector, change: Vector
) -> tuple[float, float]:
    """Set change = new - old, and return change . step and sum(scales * change^2).

    `only_moved` keeps the estimate of the curvature to the weights that L1 has left free.
    """
    curvature = square = 0.0
    for start in range(0, len(old), BLOCK):
        count = min(BLOCK, len(old) - start)
        before, after, steps, changes = at(old, start), at(new, start), at(step, start), at(change, start)
        for k in range(count):
            changes[k] = ZERO if only_moved & (steps[k] == 0) else after[k] - before[k]
        curvature += _block_dot(changes, steps, count)
        squares = splat(0)
        for k in range(0, count, LANES):
            values = load_part(changes, k, count - k, 0)
            squares = fma(values * load_part(scales, start + k, count - k, 0), values, squares)
        square += total(squares)
    return curvature, square


@kernel
def trapezoid(point: Vector, gradient: Vector, trial: Vector, trial_gradient: Vector, c1: float) -> float:
    """The change of the objective between two near points, from the gradients at both."""
    result = 0.0
    for k in range(len(point)):
        old, new = np.float64(point[k]), np.float64(trial[k])
        result += (new - old) * (np.float64(gradient[k]) + trial_gradient[k]) / 2 + c1 * (abs(new) - abs(old))
    return result


@kernel
def shrink(weights: Vector, centre: Vector, rates: Vector, squares: Vector, l1: float, l2: float) -> None:
    """The proximal step of both penalties, towards `centre`. That and adagrad's `squares` may be empty."""
    has_centre = len(centre) > 0
    is_adaptive = len(squares) > 0
    threshold = np.float32(l1)
    decay = np.float32(2 * l2)
    for k in range(len(weights)):
        rate = rates[k] / np.sqrt(squares[k]) if is_adaptive else rates[k]
        origin = centre[k] if has_centre else ZERO
        distance = weights[k] - origin
        distance = max(distance - rate * threshold, ZERO) + min(distance + rate * threshold, ZERO)
        weights[k] = origin + distance / (np.float32(1) + rate * decay)
