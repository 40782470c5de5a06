"""Slope One's sums for a block, to be stored. On one machine they are used as soon as they are made."""

from frostlane._compiled import kernel
from frostlane.cf.kernels.rows import Array, Rows
from frostlane.cf.kernels.slopes import add_differences


@kernel
def differences(items: Rows, against: Rows, sums: Array) -> None:
    for item in range(len(sums)):
        add_differences(items, item, against, sums[item])
