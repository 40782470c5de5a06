"""Slope One in two halves, with the sums stored in between. On one machine they are used as soon as they are made."""

from frostlane._compiled import kernel
from frostlane.cf.kernels.rows import Array, Rows
from frostlane.cf.kernels.scoring import slope_of
from frostlane.cf.kernels.sums import add_differences


@kernel
def differences(items: Rows, against: Rows, sums: Array) -> None:
    for item in range(len(sums)):
        add_differences(items, item, against, sums[item])


@kernel
def slopes_from(sums: Array, histories: Rows, weighted: bool, results: Array) -> None:
    """Fill `results[0, item, history]` with the prediction, and `results[1]` with the co-ratings behind it."""
    for item in range(len(sums)):
        for history in range(results.shape[2]):
            results[0, item, history], results[1, item, history] = slope_of(sums[item], histories, history, weighted)
