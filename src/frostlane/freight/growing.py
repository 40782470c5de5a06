"""Arrays that are added to one entry at a time."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def grown(array: NDArray[Any], length: int, axis: int = 0) -> NDArray[Any]:
    """The array if it has room for `length` entries along this axis, or else a copy that has, padded with zeros."""
    have = array.shape[axis]
    if length <= have:
        return array
    shape = list(array.shape)
    shape[axis] = max(length, have * 3 // 2)
    larger = np.zeros(shape, array.dtype)
    larger[tuple(map(slice, array.shape))] = array
    return larger
