"""Baselines: a rating explained by the overall mean, how generous the user is and how good the item is."""

from typing import NamedTuple

import numpy as np

from frostlane.cf.kernels.offsets import damped_offsets
from frostlane.cf.kernels.pairs import summed_offsets
from frostlane.cf.kernels.rows import Array, Rows

PASSES = 10
USER_DAMPING = 15.0
ITEM_DAMPING = 10.0


class Baselines(NamedTuple):
    """μ + b_u + b_i (Koren 2010), fitted by alternating passes with the damping that Surprise uses."""

    mean: float
    users: Array
    items: Array
    user_damping: float

    @classmethod
    def fit(
        cls, by_user: Rows, by_item: Rows, *, user_damping: float = USER_DAMPING, item_damping: float = ITEM_DAMPING
    ) -> Baselines:
        mean = float(by_user.values.mean())
        of_users, of_items = _residuals(by_user, mean), _residuals(by_item, mean)
        users = np.zeros(by_user.height)
        for _ in range(PASSES):
            items = damped_offsets(by_item, of_items, users, float(item_damping))
            users = damped_offsets(by_user, of_users, items, float(user_damping))
        return cls(mean, users, items, float(user_damping))

    def of_histories(self, histories: Rows) -> Array:
        """b_u of each history. For a known user's history this is that user's own."""
        return damped_offsets(histories, _residuals(histories, self.mean), self.items, self.user_damping)

    def predict(self, users: Array, items: Array) -> Array:
        """For pairs of positions, where -1 is someone or something unknown."""
        return summed_offsets(self.mean, self.users, self.items, users, items)


def _residuals(rows: Rows, mean: float) -> Array:
    residuals: Array = rows.sums() - mean * rows.lengths()
    return residuals
