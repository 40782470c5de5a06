"""The passes that fit baselines."""

import numpy as np

from frostlane._compiled import kernel
from frostlane.cf.kernels.rows import Array, Rows, entries_of


@kernel
def damped_offsets(rows: Rows, residuals: Array, others: Array, damping: float) -> Array:
    """Each row's damped mean of what its columns' offsets leave of its total residual."""
    offsets = np.empty(len(residuals))
    for row in range(len(offsets)):
        explained = 0.0
        for entry in entries_of(rows, row):
            explained += others[rows.columns[entry]]
        offsets[row] = (residuals[row] - explained) / (damping + rows.starts[row + 1] - rows.starts[row])
    return offsets
