"""Loading records ahead of their use. A search reads hundreds from all over memory, and would wait for each in turn."""

import numpy as np

from frostlane.cf.kernels.vectors import prefetch
from frostlane.freight.kernels.layout import Records, inlined

_CACHE_LINE = 64


@inlined
def fetch(rows: Records, first: int, count: int) -> None:
    """Start to bring `rows[first : first + count]` into the cache. Rows outside the array do no harm."""
    size, memory = rows.strides[0], rows.view(np.uint8)
    for offset in range(0, count * size - 1, _CACHE_LINE):
        prefetch(memory, first * size + offset)
    prefetch(memory, (first + count) * size - 1)
