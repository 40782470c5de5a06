"""What `Auto` chose for a task, and the measure of work by which it limits its search."""

from typing import NamedTuple

import numpy as np

from frostlane.cf.describing import describe
from frostlane.cf.kernels.rows import Rows
from frostlane.cf.model import Model


class Choice(NamedTuple):
    task: str
    model: Model
    """Not fitted. It can be used by itself, to have the same model without the search."""
    metric: str
    score: float | None = None
    """On the validation split, or None if there was nothing to tune on."""
    yardstick: float | None = None
    """The same for `Popular` or `Baseline`."""

    def __str__(self) -> str:
        chosen = f"for {self.task}, {describe(self.model)}"
        if self.score is None:
            return f"{chosen}; there was too little to tune on."
        name = "popularity" if self.task == "ranking" else "the baseline"
        return f"{chosen}; validation {self.metric} {self.score:.4f}, against {self.yardstick:.4f} for {name}."


def pairs_within(rows: Rows) -> float:
    """The pairs of entries that share a row. By user, that is the work of item kNN; by item, of user kNN."""
    return float(np.square(rows.lengths(), dtype=np.float64).sum())
