"""Slope One."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from frostlane._compiled import in_threads
from frostlane.cf.algorithm import Profiles, Wanted
from frostlane.cf.blocks import score_pairs, sweep_items, sweep_table
from frostlane.cf.checks import check_choice
from frostlane.cf.kernels.bands import BAND
from frostlane.cf.kernels.rows import Array, Rows
from frostlane.cf.kernels.scoring import Pairs
from frostlane.cf.kernels.slopes import differences, slopes
from frostlane.cf.kernels.top import Lists
from frostlane.cf.model import Model
from frostlane.cf.results import Contribution
from frostlane.cf.slopes import slope_table

VARIANTS = ("weighted", "plain", "item-means")
# A rating's part in a band's sums and predictions takes about as long as this many co-rated pairs.
_PAIRS_PER_RATING = 5


@dataclass(eq=False)
class SlopeOne(Model):
    """Predicts item i as the mean of r_uj + dev(i, j) over the rated items j (Lemire & Maclachlan 2005).

    The evidence for an item is the support of its prediction times the number of co-ratings behind it, for each item
    that the user rated. No table of deviations is stored: a query works out the rows that it needs.
    """

    variant: str = "weighted"
    """With "plain", dev is the mean difference among those who rated both; "weighted" also weighs by their number;
    with "item-means", dev is the difference of the two items' means."""

    def __post_init__(self) -> None:
        check_choice("variant", self.variant, VARIANTS)

    def _fit(self) -> None:
        pass

    @cached_property
    def _work(self) -> Array:
        return self.ratings.by_item.reach(self.ratings.by_user)

    @cached_property
    def _all_work(self) -> int:
        return int(self._work.sum())

    @cached_property
    def _item_means(self) -> Array:
        return np.where(self.ratings.by_item.lengths() > 0, self.ratings.by_item.means(), np.nan)

    def _lifts(self, histories: Rows) -> Array:
        """How far each history lies above the means of its items."""
        above = histories.with_values(histories.values - self._item_means[histories.columns])
        above = above.where(~np.isnan(above.values))
        return np.where(above.lengths() > 0, above.means(), np.nan)

    def _table(self, items: Array, histories: Rows) -> Array:
        """The predictions and the co-ratings behind them, for some items by histories."""
        targets = self.ratings.by_item.take(items)
        return slope_table(targets, items, self.ratings.by_user, histories, self.variant == "weighted")

    def _predict(self, users: Array, items: Array) -> Array:
        by_user, by_item = self.ratings.by_user, self.ratings.by_item
        if self.variant == "item-means":
            asked, places = np.unique(users, return_inverse=True)
            predictions: Array = self._item_means[items] + self._lifts(by_user.take(asked))[places]
            return predictions
        if self._quicker_in_bands(items):
            return self._predict_in_bands(users, items)

        def score(some: Array, pairs: Pairs) -> Array:
            found: Array = slopes(by_item.take(some), some, by_user, pairs, by_user, self.variant == "weighted")[0]
            return found

        return score_pairs(items, users, self._work, score)

    def _quicker_in_bands(self, items: Array) -> bool:
        """So it is on dense ratings, even though a band predicts for every user."""
        in_bands = _PAIRS_PER_RATING * len(self.ratings) * -(-len(self._work) // BAND)
        return bool(in_bands < self._all_work and in_bands < self._work[np.flatnonzero(np.bincount(items))].sum())

    def _predict_in_bands(self, users: Array, items: Array) -> Array:
        predictions, count = np.empty(len(users)), len(self.ratings.items)

        def predict(first: int) -> None:
            table = self._table(np.arange(first, min(first + BAND, count)), self.ratings.by_user)[0]
            pairs = np.flatnonzero((first <= items) & (items < first + BAND))
            predictions[pairs] = table[items[pairs] - first, users[pairs]]

        in_threads(predict, range(0, count, BAND))
        return predictions

    def _scored(self, predictions: Array, overlaps: Array, lengths: Array, rank_by: str) -> Array:
        if rank_by == "prediction":
            return predictions
        scores = self.ratings.support(predictions.clip(*self.ratings.scale))
        scores *= overlaps
        scores /= np.maximum(lengths, 1)
        return np.where((scores > 0) & ~np.isnan(predictions), scores, np.nan)

    def _scorer(self, histories: Rows, rank_by: str) -> Callable[[Array], Array]:
        """A function from some items to their table by histories."""
        lengths, raters = histories.lengths(), self.ratings.by_item.lengths()
        lifts = self._lifts(histories) if self.variant == "item-means" else None

        def score(items: Array) -> Array:
            if lifts is not None:
                return self._scored(
                    self._item_means[items, None] + lifts, np.outer(raters[items], lengths), lengths, rank_by
                )
            predictions, overlaps = self._table(items, histories)
            return self._scored(predictions, overlaps, lengths, rank_by)

        return score

    def _quicker_by_user(self, profiles: Profiles) -> bool:
        """Going by user takes a pass over all ratings for each profile; going by item, all co-rated pairs once."""
        by_item = self._all_work + len(profiles.rows.values) * len(self._work)
        return self.variant == "weighted" and len(profiles.users) * 1.5 * len(self.ratings) < by_item

    def _scores(self, profiles: Profiles, rank_by: str) -> Array:
        histories, by_item, count = profiles.rows, self.ratings.by_item, len(profiles.users)
        if not self._quicker_by_user(profiles):
            return sweep_table(self._scorer(histories, rank_by), count, histories.width)
        # The weighted variant is a mean of r_uj + r_vi - r_vj over all (v, j), so users and items can change places.
        predictions, overlaps = slope_table(histories, np.full(count, -1), by_item, by_item, True)
        # That way round, an item that was rated is also compared with itself, once for each of its raters.
        seen, raters = (histories.owners(), histories.columns), by_item.lengths()[histories.columns]
        totals = predictions[seen] * overlaps[seen] - raters * histories.values
        overlaps[seen] -= raters
        predictions[seen] = totals / np.where(overlaps[seen] > 0, overlaps[seen], np.nan)
        return self._scored(predictions, overlaps, histories.lengths()[:, None], rank_by)

    def _top(self, profiles: Profiles, wanted: Wanted) -> Lists:
        if self._quicker_by_user(profiles):
            return super()._top(profiles, wanted)
        return sweep_items(self._scorer(profiles.rows, wanted.rank_by), profiles, wanted, self.ratings.scale)

    def _explain(self, profile: Profiles, item: int, rank_by: str) -> list[Contribution]:
        rated, ratings = profile.rows.columns, profile.rows.values
        overlaps, deviations = self._deviations(item, rated)
        used = np.flatnonzero(~np.isnan(deviations))
        weights = overlaps[used] if self.variant == "weighted" else np.ones(len(used))
        values = weights * (ratings + deviations)[used] / (weights.sum() or 1)
        if rank_by == "evidence":
            weights, lengths = overlaps[used], np.array([len(rated)])
            total = overlaps.sum(keepdims=True)
            score = self._scored(values.sum(keepdims=True), total, lengths, rank_by)[0]
            if np.isnan(score):
                return []
            values = score * weights / weights.sum()
        return [
            Contribution("item", self.ratings.items[rated[entry]], float(value), float(weight), float(ratings[entry]))
            for entry, value, weight in zip(used, values, weights, strict=True)
        ]

    def _deviations(self, item: int, rated: Array) -> tuple[Array, Array]:
        """The number of co-ratings and dev(item, j) for each rated j; NaN where there is none."""
        by_item = self.ratings.by_item
        if self.variant == "item-means":
            return np.full(len(rated), float(by_item.lengths()[item])), self._item_means[item] - self._item_means[rated]
        sums = differences(by_item.window(item, item + 1), self.ratings.by_user)[0]
        sums[item] = 0
        overlaps = sums.real[rated]
        return overlaps, sums.imag[rated] / np.where(overlaps > 0, overlaps, np.nan)
