"""User kNN and item kNN: how each gets from a person to scores for all items."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from frostlane.cf.algorithm import BLOCK_CELLS, Profiles, Wanted
from frostlane.cf.blocks import sweep_items, sweep_table
from frostlane.cf.kernels.products import Factor
from frostlane.cf.kernels.rows import Array, Rows
from frostlane.cf.kernels.top import Lists
from frostlane.cf.model import Model
from frostlane.cf.neighbourhood import KNN
from frostlane.cf.results import Contribution
from frostlane.cf.shortcut import Shortcut
from frostlane.cf.weighing import products, top_products, weigh_all

# The most similarities that one query holds at a time.
_MOST_CELLS = 16_000_000


def _with_centre(terms: list[Contribution], centre: float) -> list[Contribution]:
    return [Contribution("centre", None, float(centre)), *terms] if terms and centre else terms


@dataclass(eq=False)
class UserKNN(KNN):
    """Recommends what similar users rated well. `KNN` describes the settings."""

    between: ClassVar[str] = "users"

    def _neighbours(self, profiles: Profiles, rank_by: str) -> Rows:
        limit = self._limit(rank_by)
        if (profiles.users < 0).any():
            return self._space.nearest(self._space.visitors(profiles.rows, profiles.users), limit)
        return self._neighbours_of(profiles.users, rank_by)

    def _neighbours_of(self, users: Array, rank_by: str) -> Rows:
        if self.keep is None:
            return self._space.nearest_to(users, self._limit(rank_by))
        return self._table_for(rank_by).take(users)

    def _table_for(self, rank_by: str) -> Rows:
        return self._table if self._limit(rank_by) == self.keep else self._k_nearest

    @cached_property
    def _support_by_item(self) -> Rows:
        return self._support(self.ratings.by_item)

    @cached_property
    def _support_by_user(self) -> Factor:
        return Factor.of(self._support(self.ratings.by_user))

    def _sources(self, rank_by: str) -> Rows:
        return self._centres.residuals if rank_by == "prediction" else self._support_by_item

    def _predict(self, users: Array, items: Array) -> Array:
        return self._centres.restored(self._weighted_means(users, items), users, items)

    def _own_scores(self, profiles: Profiles, rank_by: str) -> Array:
        if self._ranks_by_products(rank_by):
            return products(self._neighbours(profiles, rank_by).in_order(), self._support_by_user)
        sources, tally = self._sources(rank_by), self._tally(rank_by)
        step = max(8, BLOCK_CELLS // sources.width)
        blocks = (profiles.window(first, first + step) for first in range(0, len(profiles.users), step))
        table = np.concatenate([weigh_all(self._neighbours(block, rank_by), sources, tally) for block in blocks])
        if rank_by == "evidence":
            return table
        return self._centres.restored_table(table, profiles.rows, np.arange(sources.height))

    def _own_top(self, profiles: Profiles, wanted: Wanted) -> Lists:
        if not self._ranks_by_products(wanted.rank_by):
            return Model._top(self, profiles, wanted)
        return top_products(self._neighbours(profiles, wanted.rank_by).in_order(), self._support_by_user, wanted)

    def _own_explain(self, profile: Profiles, item: int, rank_by: str) -> list[Contribution]:
        source, raw = (rows.window(item, item + 1) for rows in (self._sources(rank_by), self.ratings.by_item))
        centre, scale = self._centres.of_pair(profile.rows, item) if rank_by == "prediction" else (0.0, 1.0)
        return _with_centre(self._terms(self._neighbours(profile, rank_by), source, raw.values, rank_by, scale), centre)


@dataclass(eq=False)
class ItemKNN(KNN):
    """Recommends items like those that the user rated well. `KNN` describes the settings."""

    between: ClassVar[str] = "items"

    @cached_property
    def _table_turned(self) -> Rows:
        return self._table.transposed()

    @cached_property
    def _k_nearest_turned(self) -> Rows:
        return self._k_nearest.transposed()

    @cached_property
    def _lent(self) -> Factor:
        """For each rated item, the items that it is evidence for."""
        return Factor.of(self._k_nearest if self.lends("evidence") else self._k_nearest_turned)

    def _neighbours_of(self, items: Array, rank_by: str) -> Rows:
        """For each target, the items whose ratings may count towards it."""
        limit, lends = self._limit(rank_by), self.lends(rank_by)
        if limit is None or (not lends and "_table" not in vars(self) and len(items) == 1):
            return self._space.nearest_to(items, limit)
        return self._table_for(rank_by).take(items)

    def _table_for(self, rank_by: str) -> Rows:
        if not self.lends(rank_by):
            return self._k_nearest
        return self._table_turned if self._limit(rank_by) == self._stored else self._k_nearest_turned

    def _open_shortcut(self) -> None:
        if "_shortcut" not in vars(self) and self._ranks_by_products("evidence"):
            self._shortcut = Shortcut(self.ratings, self._answering("evidence")._lent, self._support_rule)

    def _sources(self, histories: Rows, rank_by: str) -> Rows:
        return self._centres.item_residuals(histories) if rank_by == "prediction" else self._support(histories)

    def _predict(self, users: Array, items: Array) -> Array:
        return self._centres.restored(self._weighted_means(items, users), users, items)

    def _scorer(self, histories: Rows, rank_by: str) -> Callable[[Array], Array]:
        """A function from some items to their table by histories."""
        sources, tally = self._sources(histories, rank_by), self._tally(rank_by)
        rated, turned = np.unique(histories.columns), None
        if self._limit(rank_by) is None and len(rated) <= min(histories.width // 2, _MOST_CELLS // histories.width):
            # Similarity is symmetric, so the rows of the few rated items hold all that the other rows would.
            turned = self._space.nearest_to(rated, None).transposed()
            turned = Rows(turned.starts, rated[turned.columns], turned.values, histories.width)
        self._ready(rank_by)
        frame = self._centres.of_histories(histories) if rank_by == "prediction" else None

        def score(items: Array) -> Array:
            neighbours = self._neighbours_of(items, rank_by) if turned is None else turned.take(items)
            table = weigh_all(neighbours, sources, tally)
            return table if frame is None else self._centres.restored_by(table, frame, items[:, None])

        return score

    def _own_scores(self, profiles: Profiles, rank_by: str) -> Array:
        if self._ranks_by_products(rank_by):
            return products(self._support(profiles.rows), self._lent)
        return sweep_table(self._scorer(profiles.rows, rank_by), len(profiles.users), len(self.ratings.items))

    def _own_top(self, profiles: Profiles, wanted: Wanted) -> Lists:
        if self._ranks_by_products(wanted.rank_by):
            return top_products(profiles.rows, self._lent, wanted, self._support_rule)
        return sweep_items(self._scorer(profiles.rows, wanted.rank_by), profiles, wanted, self.ratings.scale)

    def _own_explain(self, profile: Profiles, item: int, rank_by: str) -> list[Contribution]:
        neighbours, source = self._neighbours_of(np.array([item]), rank_by), self._sources(profile.rows, rank_by)
        centre, scale = self._centres.of_pair(profile.rows, item) if rank_by == "prediction" else (0.0, 1.0)
        return _with_centre(self._terms(neighbours, source, profile.rows.values, rank_by, scale), centre)
