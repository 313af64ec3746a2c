"""The kinds of array that features are computed with."""

import numpy as np
from numpy.typing import NDArray

Int32s = NDArray[np.int32]
Int64s = NDArray[np.int64]
Float32s = NDArray[np.float32]
CodePoints = NDArray[np.uint32]
Fingerprints = NDArray[np.uint64]

ONE_BITS = int(np.float32(1).view(np.int32))  # a value of 1, as it stands in an array of int32
