"""The centre that kNN takes from its neighbours' ratings, and gives back to their weighted mean."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from frostlane.cf.kernels.pairs import summed_offsets
from frostlane.cf.kernels.rows import Array, Rows
from frostlane.cf.ratings import Ratings

CENTRES = ("none", "mean", "zscore", "baseline")


class Levels(NamedTuple):
    """Of some users or items. A pair's centre is the sum of its two offsets, and its scale the product of its two."""

    offsets: Array
    scales: Array

    def take(self, positions: Array) -> Levels:
        return Levels(self.offsets[positions], self.scales[positions])


class Centres:
    def __init__(self, ratings: Ratings, center: str, between: str) -> None:
        self._ratings, self._center, self._of_users = ratings, center, between == "users"

    def of_histories(self, histories: Rows) -> Levels:
        if self._center == "baseline":
            baselines = self._ratings.baselines
            return Levels(baselines.mean + baselines.of_histories(histories), np.ones(histories.height))
        return self._levels(histories, self._of_users)

    @cached_property
    def users(self) -> Levels:
        return self.of_histories(self._ratings.by_user)

    @cached_property
    def items(self) -> Levels:
        if self._center == "baseline":
            return Levels(self._ratings.baselines.items, np.ones(len(self._ratings.items)))
        return self._levels(self._ratings.by_item, not self._of_users)

    @cached_property
    def residuals(self) -> Rows:
        """All ratings less their centres: by item for user kNN, and by user for item kNN."""
        if self._of_users:
            return self._residuals(self._ratings.by_item, self.items, self.users)
        return self._residuals(self._ratings.by_user, self.users, self.items)

    def item_residuals(self, histories: Rows) -> Rows:
        return self._residuals(histories, self.of_histories(histories), self.items)

    def restored(self, means: Array, users: Array, items: Array) -> Array:
        if self._center == "zscore":
            return self.restored_by(means, self.users.take(users), items)
        predictions = summed_offsets(0.0, self.users.offsets, self.items.offsets, users, items)
        predictions += means
        return predictions

    def restored_by(self, means: Array, users: Levels, items: Array) -> Array:
        """Predictions from weighted means of residuals. All three broadcast."""
        of_items = self.items.take(items)
        if self._center == "zscore":
            means = means * (users.scales * of_items.scales)
        predictions: Array = means + (users.offsets + of_items.offsets)
        return predictions

    def restored_table(self, means: Array, histories: Rows, items: Array) -> Array:
        return self.restored_by(means.T, self.of_histories(histories), items[:, None]).T

    def of_pair(self, history: Rows, item: int) -> tuple[float, float]:
        user = self.of_histories(history)
        return user.offsets[0] + self.items.offsets[item], user.scales[0] * self.items.scales[item]

    def fallback(self, users: Array, items: Array) -> Array:
        """The centre alone; but the overall mean where there is none, as in Surprise."""
        ratings = self._ratings
        if self._center == "baseline":
            return ratings.baselines.predict(users, items)
        known = (users >= 0) & (items >= 0) & (self._center != "none")
        known &= (ratings.by_user.lengths()[users] > 0) & (ratings.by_item.lengths()[items] > 0)
        return np.where(known, self.restored(np.zeros(len(users)), users, items), ratings.mean)

    def _levels(self, rows: Rows, compared: bool) -> Levels:
        if not compared or self._center == "none":
            return Levels(np.zeros(rows.height), np.ones(rows.height))
        means, lengths = rows.means(), rows.lengths()
        if self._center == "mean":
            return Levels(means, np.ones(rows.height))
        squares = rows.with_values(rows.values - np.repeat(means, lengths)).squares()
        deviations = np.sqrt(squares / np.maximum(lengths, 1))
        return Levels(means, np.where(deviations > 1e-12 * np.abs(means), deviations, self._overall_deviation))

    @cached_property
    def _overall_deviation(self) -> float:
        """Stands in for that of a row whose ratings are all equal."""
        return float(self._ratings.by_user.values.std()) or 1.0

    def _residuals(self, rows: Rows, own: Levels, across: Levels) -> Rows:
        if self._center == "none":
            return rows
        # Only the neighbours, which are the columns here, have a scale.
        residuals = np.repeat(own.offsets, rows.lengths())
        residuals += across.offsets.take(rows.columns)
        np.subtract(rows.values, residuals, out=residuals)
        if self._center == "zscore":
            residuals /= across.scales.take(rows.columns)
        return rows.with_values(residuals)
