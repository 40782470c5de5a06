"""The simple models that any other should beat."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from frostlane.cf.algorithm import Profiles, Wanted
from frostlane.cf.baselines import Baselines
from frostlane.cf.checks import check_number
from frostlane.cf.kernels.rows import Array
from frostlane.cf.kernels.top import Lists, fill_up
from frostlane.cf.model import Model
from frostlane.cf.results import Contribution


class OnBaselines(Model):
    """A model whose predicted ratings are baselines. A subclass that only ranks brings its own evidence."""

    @property
    def _baselines(self) -> Baselines:
        return self.ratings.baselines

    def _evidence(self, profiles: Profiles) -> Array:
        raise NotImplementedError

    def _explain_evidence(self, profile: Profiles, item: int) -> list[Contribution]:
        raise NotImplementedError

    def _predict(self, users: Array, items: Array) -> Array:
        return self._baselines.predict(users, items)

    _fallback = _predict

    def _scores(self, profiles: Profiles, rank_by: str) -> Array:
        return self._evidence(profiles) if rank_by == "evidence" else baseline_table(self._baselines, profiles)

    def _explain(self, profile: Profiles, item: int, rank_by: str) -> list[Contribution]:
        if rank_by == "evidence":
            return self._explain_evidence(profile, item)
        baselines = self._baselines
        return [
            Contribution("mean", None, baselines.mean),
            Contribution("user-offset", None, float(baselines.of_histories(profile.rows)[0])),
            Contribution("item-offset", None, float(baselines.items[item])),
        ]


class _SameForAll(OnBaselines):
    """Evidence is a figure for the item plus one for the user, so all lists follow one order.

    Someone with no history has no evidence, and gets the fill-ins that every model gives, labelled as such.
    """

    _merits: Array
    """Of each item, or NaN."""

    def _lifts(self, profiles: Profiles) -> Array:
        return np.where(profiles.rows.lengths() > 0, 0.0, np.nan)

    def _evidence(self, profiles: Profiles) -> Array:
        table: Array = self._lifts(profiles)[:, None] + self._merits
        return table

    @cached_property
    def _order(self) -> Array:
        return np.argsort(-self._merits, kind="stable")[: np.count_nonzero(~np.isnan(self._merits))]

    def _top(self, profiles: Profiles, wanted: Wanted) -> Lists:
        if wanted.rank_by != "evidence":
            return super()._top(profiles, wanted)
        lists = Lists.empty(len(profiles.users), wanted.n)
        lists.positions.fill(-1)
        fill_up(lists, self._order, wanted.barred, wanted.allowed, 0.0)
        scores = self._lifts(profiles)[:, None] + self._merits[lists.positions]
        listed = (lists.positions >= 0) & ~np.isnan(scores)
        return Lists(np.where(listed, lists.positions, -1), np.where(listed, scores, -np.inf))


@dataclass(eq=False)
class Baseline(_SameForAll):
    """μ + b_u + b_i (Koren 2010). It ranks by the same figure, so everyone gets the best-rated items."""

    user_damping: float = 15.0
    """A user's offset is the sum of their residuals divided by their number plus this."""
    item_damping: float = 10.0

    def __post_init__(self) -> None:
        check_number("user_damping", self.user_damping, 0.001)
        check_number("item_damping", self.item_damping, 0.001)

    def _fit(self) -> None:
        by_user, by_item = self.ratings.by_user, self.ratings.by_item
        self._offsets = Baselines.fit(
            by_user, by_item, user_damping=float(self.user_damping), item_damping=float(self.item_damping)
        )
        self._merits = self._offsets.mean + self._offsets.items

    @property
    def _baselines(self) -> Baselines:
        return self._offsets

    def _lifts(self, profiles: Profiles) -> Array:
        lifts: Array = super()._lifts(profiles) + self._offsets.of_histories(profiles.rows)
        return lifts

    def _explain_evidence(self, profile: Profiles, item: int) -> list[Contribution]:
        return self._explain(profile, item, "prediction") if len(profile.rows.values) else []


@dataclass(eq=False)
class Popular(_SameForAll):
    """Ranks items by how many users like them. Its predicted ratings are the baseline's."""

    relevant: float | None = None
    """The least rating that counts. By default, all but dislikes do."""

    def __post_init__(self) -> None:
        if self.relevant is not None:
            check_number("relevant", self.relevant)

    def _fit(self) -> None:
        rows = self.ratings.by_user
        if self.relevant is None:
            counts = self.ratings.popularity
        else:
            counts = np.bincount(rows.columns[rows.values >= self.relevant], minlength=rows.width)
        self._merits = np.where(counts > 0, counts, np.nan)

    def _explain_evidence(self, profile: Profiles, item: int) -> list[Contribution]:
        count = float(self._evidence(profile)[0, item])
        return [Contribution("popularity", None, count)] if count > 0 else []


def baseline_table(baselines: Baselines, profiles: Profiles) -> Array:
    table: Array = baselines.mean + baselines.of_histories(profiles.rows)[:, None] + baselines.items
    return table
