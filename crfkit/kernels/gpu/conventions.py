"""What the kernels and the plain torch path agree on. This module imports no Triton.

Neither path can raise an error, so each gives every sequence a fault code. Neither computes with NaN or infinity: a
GPU's maximum drops a NaN, and the gradient of logsumexp at -inf is NaN. Finite scores stand in for them.
"""

from enum import IntEnum

IMPOSSIBLE = -1e30  # stands for -inf
BROKEN = 1e33  # stands for NaN and +inf, and outweighs any sum of a few IMPOSSIBLE
LARGEST_SCORE = 1e29  # past it, either way, a score holds one of those two
MAX_LABELS = 1024  # a kernel keeps a score for each in registers


class Fault(IntEnum):
    """What is wrong with a sequence. Of several faults, the highest is the cause."""

    NONE = 0
    ILLEGAL_GOLD = 1
    NO_PATH = 2
    NOT_FINITE = 3
    BAD_TAG = 4
