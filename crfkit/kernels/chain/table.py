"""Transition scores in the forms that the kernels read: float32 (3, labels + 2, labels padded to the lanes).

Each plane has a row for every label, then one for the start and one for the end of a sentence.

    0           the scores; the padding is -inf
    POTENTIALS  exp(score - shift), where the transitions, the start and the end each have their maximum as the shift
    TRANSPOSED  the transitions' potentials transposed, for the backward pass; its start row begins with the shifts
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numpy.typing import NDArray

from crfkit.kernels.jit.compile import inner, intrinsic, kernel
from crfkit.kernels.jit.deferred import types, vector_type
from crfkit.kernels.jit.pointers import Floats, at, prefetch
from crfkit.kernels.jit.vector import (
    LANES,
    aligned_zeros,
    emit_constant,
    emit_splat,
    exp,
    largest,
    load,
    load_part,
    maximum,
    padded,
    splat,
    store,
)

POTENTIALS = 1
TRANSPOSED = 2
LOWEST = float(np.finfo(np.float32).min)
_PREFETCH_DISTANCE = 512  # in a large batch, waiting for each row of scores can take half of Viterbi's time


def new_table(label_count: int) -> NDArray[np.float32]:
    """Scores of zero. Write others into plane 0, then call `prepare`."""
    table = aligned_zeros((3, label_count + 2, padded(label_count)))
    table[0, :, label_count:] = -np.inf
    return table


@kernel
def prepare(table: NDArray[np.float32]) -> None:
    """Derive the other planes from the scores."""
    label_count = table.shape[1] - 2
    width = table.shape[2]
    potentials = at(table, POTENTIALS * (label_count + 2) * width)
    transposed = at(table, TRANSPOSED * (label_count + 2) * width)
    shifts = at(transposed, label_count * width)
    for part in range(3):  # the transitions, the start and the end
        first = (label_count + part - 1) * width if part else 0
        shifts[part] = _exponentiate(at(potentials, first), at(table, first), width if part else label_count * width)
    for block in range(0, label_count, LANES):  # a cache line of each row at a time
        for j in range(label_count):
            for i in range(block, min(block + LANES, label_count)):
                transposed[j * width + i] = potentials[i * width + j]


@inner
def _exponentiate(out: Floats, scores: Floats, count: int) -> float:
    """out = exp(scores - shift), padded with zeros to whole vectors. Return the shift, which is the largest score."""
    shift = top_score(scores, count)
    for k in range(0, count, LANES):
        store(out, k, exp(load_part(scores, k, count - k, -np.inf) - splat(shift)))
    return shift


@inner
def top_score(scores: Floats, count: int) -> float:
    """Finite even if all scores are -inf, so that subtracting it makes no NaN."""
    whole = count & -LANES
    prefetch(scores, whole + _PREFETCH_DISTANCE)
    top = maximum(splat(LOWEST), load_part(scores, whole, count - whole, -np.inf))
    for k in range(0, whole, LANES):
        prefetch(scores, k + _PREFETCH_DISTANCE)
        top = maximum(top, load(scores, k))
    return largest(top)


@intrinsic
def forbid_past(_: Any, scores: Any, count: Any) -> Any:
    """The first `count` lanes, and -inf in the rest."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        lanes = ir.VectorType(ir.IntType(32), LANES)(list(range(LANES)))
        kept = builder.icmp_signed("<", lanes, emit_splat(builder, builder.trunc(args[1], ir.IntType(32))))
        return builder.select(kept, args[0], emit_constant(-np.inf))

    return vector_type.vector(vector_type.vector, types.intp), emit
