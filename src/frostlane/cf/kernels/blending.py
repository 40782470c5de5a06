"""Adding up predictions, and evidence that comes on different scales."""

import numpy as np

from frostlane._compiled import kernel
from frostlane.cf.kernels.rows import Array, Rows


@kernel
def add_predictions(
    totals: Array, estimated: Array, own: Array, stand_ins: Array, share: float, low: float, high: float
) -> None:
    """Add a share of each clipped prediction, or of its stand-in where it is NaN, and mark the others as estimated."""
    for pair in range(len(totals)):
        missing = np.isnan(own[pair])
        totals[pair] += share * min(max(stand_ins[pair] if missing else own[pair], low), high)
        estimated[pair] |= not missing


@kernel
def peaks(table: Array, seen: Rows) -> Array:
    """The largest size of a score in each row among the unseen items, or 1 where there is none."""
    found = np.empty(len(table))
    for row in range(len(table)):
        line, peak = table[row], 0.0
        entry, stop = seen.starts[row], seen.starts[row + 1]
        for position in range(len(line)):
            # The row's own items are in order, and are only looked at when a score would be a new peak.
            if abs(line[position]) > peak:
                while entry < stop and seen.columns[entry] < position:
                    entry += 1
                if entry == stop or seen.columns[entry] != position:
                    peak = abs(line[position])
        found[row] = peak if peak > 0 else 1.0
    return found


@kernel
def add_scaled(totals: Array, table: Array, factors: Array) -> None:
    """Add each row times its factor. NaN is no score, and a total stays NaN until it gets one."""
    for row in range(len(table)):
        sums, line, factor = totals[row], table[row], factors[row]
        for position in range(len(line)):
            term, total = factor * line[position], sums[position]
            sums[position] = total if np.isnan(term) else term if np.isnan(total) else total + term
