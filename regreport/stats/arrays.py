"""Names for the array types, and their way of holding no value."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Mask = NDArray[np.bool_]
Hashes = NDArray[np.uint64]


def or_nan(value: float | None) -> float:
    return np.nan if value is None else float(value)
