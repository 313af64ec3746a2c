"""Between transition weights, which belong to pairs of parts, and the lattice's table, which has pairs of labels.

With M the (labels, parts) matrix of membership and A the weights, the table is M A M'. The sentence boundary is one
more label with a part of its own. Its row is the table's start row, and its column the table's end row.
"""

import numpy as np

from crfkit.kernels.jit.pointers import Doubles, Floats, at
from crfkit.kernels.jit.routines import routine
from crfkit.kernels.jit.vector import padded
from crfkit.kernels.sparse.lists import ONE
from crfkit.kernels.sparse.rows import Sink, add_row, clear, sink_row
from crfkit.kernels.sparse.scores import Labels, add_to_parts, sum_parts


@routine
def fill_table(labels: Labels, weights: Floats, barriers: Floats, halfway: Floats, table: Floats) -> None:
    """`barriers` is laid out as the table, and holds 0 or -inf. `halfway` is scratch for (parts + 1) table rows."""
    size, width, weight_width = labels.size, padded(labels.size), padded(labels.parts + 1)
    for part in range(labels.parts + 1):
        clear(at(halfway, part * width), width)
        for after in range(size):
            halfway[part * width + after] = sum_parts(labels, after, at(weights, part * weight_width))
    end_row = (size + 1) * width
    for before in range(size + 1):
        row = at(table, before * width)
        for after in range(size):
            row[after] = barriers[before * width + after]
        ending = np.float32(0)
        for k in range(labels.part_bounds[before], labels.part_bounds[before + 1]):
            add_row(row, ONE, halfway, labels.part_ids[k] * width, width)
            ending += weights[labels.part_ids[k] * weight_width + labels.parts]
        if before < size:
            table[end_row + before] = barriers[end_row + before] + ending


@routine
def sink_table(labels: Labels, gradients: Doubles, halfway: Floats, by_part: Floats, start: int, sink: Sink) -> None:
    """The reverse of `fill_table`, for weights that begin at `start`. It leaves the float64 `gradients` zero."""
    size, width, weight_width = labels.size, padded(labels.size), padded(labels.parts + 1)
    endings = at(halfway, (labels.parts + 1) * width)
    clear(halfway, (labels.parts + 1) * width + weight_width)
    for before in range(size + 1):
        for k in range(labels.part_bounds[before], labels.part_bounds[before + 1]):
            source, target = at(gradients, before * width), at(halfway, labels.part_ids[k] * width)
            for after in range(width):
                target[after] += np.float32(source[after])
        if before < size:
            add_to_parts(labels, before, np.float32(gradients[(size + 1) * width + before]), endings)
    for k in range((size + 2) * width):
        gradients[k] = 0.0
    for part in range(labels.parts + 1):
        clear(by_part, weight_width)
        for after in range(size):
            add_to_parts(labels, after, halfway[part * width + after], by_part)
        by_part[labels.parts] = endings[part]
        sink_row(sink, start + part * weight_width, ONE, by_part, weight_width)
