"""Ranking in one task: the best of a block of items for each of a block of users.

Each class is the engine's own model, reading from the two blocks what it would otherwise work out for itself.
"""

from collections.abc import Callable, Iterable
from functools import partial

import numpy as np

from frostlane.cf.algorithm import Profiles, Wanted
from frostlane.cf.blocks import sweep_items
from frostlane.cf.centres import Centres, Levels
from frostlane.cf.ids import Id
from frostlane.cf.kernels.products import Factor
from frostlane.cf.kernels.rows import Array, Rows
from frostlane.cf.kernels.top import Lists
from frostlane.cf.model import Model
from frostlane.cf.neighbourhood import KNN
from frostlane.cf.ratings import Ratings
from frostlane.cf.slope_one import SlopeOne
from frostlane.cf.slopes import in_bands
from frostlane.cf.weighing import top_products, weigh_all
from frostlane.spark.blocks import Block
from frostlane.spark.ratings import SparkRatings
from frostlane.spark.tables import table_of


class BlockCentres(Centres):
    """The centres of all users and items, found a block at a time."""

    def __init__(self, ratings: SparkRatings, center: str, role: str) -> None:
        super().__init__(ratings.outline(), center, f"{role}s")
        if center == "baseline":
            mean, users, items = ratings.baselines[:3]
            self.users, self.items = Levels(mean + users, np.ones(len(users))), Levels(items, np.ones(len(items)))
            return
        mean = ratings.overall.totals.sum() / len(ratings)
        self._overall_deviation = float(np.sqrt(max(ratings.overall.squares / len(ratings) - mean**2, 0))) or 1.0
        parts = (ratings.blocks(name).collect(partial(self._of_block, name == role)) for name in ("user", "item"))
        self.users, self.items = [Levels._make(map(np.concatenate, zip(*levels, strict=True))) for levels in parts]

    def _of_block(self, compared: bool, block: Block) -> Levels:
        return self._levels(block.rows, compared)

    def residuals_of(self, block: Block) -> Rows:
        """Of items for user kNN, and of users for item kNN."""
        own, across = (self.items, self.users) if self._of_users else (self.users, self.items)
        return self._residuals(block.rows, own.take(_positions(block)), across)


class KNNTile(KNN):
    of_users: bool
    centres: BlockCentres

    def best(self, users: Block, items: Block, wanted: Wanted) -> Lists:
        if not self._ranks_by_products(wanted.rank_by):
            return _sweep(self._tile_scorer(users, items, wanted.rank_by), users, wanted, self.ratings)
        if self.of_users:
            return top_products(table_of(users).in_order(), Factor.of(self._support(items.rows).transposed()), wanted)
        return top_products(self._support(users.rows), Factor.of(table_of(items).transposed()), wanted)

    def _tile_scorer(self, users: Block, items: Block, rank_by: str) -> Callable[[Array], Array]:
        rated, tally = items if self.of_users else users, self._tally(rank_by)
        sources = self.centres.residuals_of(rated) if tally.as_mean else self._support(rated.rows)
        levels = self.centres.users.take(_positions(users)) if tally.as_mean else None

        def score(some: Array) -> Array:
            if self.of_users:
                table = np.ascontiguousarray(weigh_all(table_of(users), sources.take(some), tally).T)
            else:
                table = weigh_all(table_of(items).take(some), sources, tally)
            return table if levels is None else self.centres.restored_by(table, levels, items.first + some[:, None])

        return score


class SlopeOneTile(SlopeOne):
    _items: Block

    def best(self, users: Block, items: Block, wanted: Wanted) -> Lists:
        tile = self.clone()
        tile.ratings, tile._items = self.ratings, items
        score = tile._scorer(users.rows, wanted.rank_by)
        return _sweep(lambda some: score(items.first + some), users, wanted, self.ratings)

    def _table(self, items: Array, histories: Rows) -> Array:
        def add_sums(first: int, stop: int, sums: Array) -> None:
            stored = table_of(self._items).take(items[first:stop] - self._items.first)
            sums[stored.columns, :, stored.owners()] = np.column_stack([stored.values.real, stored.values.imag])

        return in_bands(len(items), add_sums, histories, self.variant == "weighted")


class Ranked(Model):
    """A block of users whose lists are made. The engine fills them up and gives them their ids."""

    def __init__(self, ratings: Ratings, lists: Lists, allowed: Array) -> None:
        self.ratings, self._lists, self._every_item = ratings, lists, allowed

    def _top(self, profiles: Profiles, wanted: Wanted) -> Lists:
        return self._lists


def allowed_items(outline: Ratings, candidates: Iterable[Id] | None, exclude: Iterable[Id] | None) -> Array:
    model = Model()
    model.ratings = outline
    return model._allowed(candidates, exclude)


def wanted_within(users: Block, items: Block, n: int, rank_by: str, allowed: Array, include_seen: bool) -> Wanted:
    """The lists to make, with items numbered within their block."""
    span, columns = items.span, users.rows.columns
    seen = users.rows.where((columns >= span.start) & (columns < span.stop) & (not include_seen))
    barred = Rows(seen.starts, seen.columns - np.uint32(span.start), seen.values, items.rows.height)
    return Wanted(n, rank_by, barred, allowed[span].copy())


def best_of_both(left: Lists, right: Lists) -> Lists:
    """Merge lists for the same users over different items. Of equal scores the lower position wins."""
    positions, scores = np.hstack([left.positions, right.positions]), np.hstack([left.scores, right.scores])
    order = np.lexsort((positions, -scores))[:, : left.positions.shape[1]]
    return Lists(np.take_along_axis(positions, order, 1), np.take_along_axis(scores, order, 1))


def _positions(block: Block) -> Array:
    return np.arange(block.span.start, block.span.stop)


def _sweep(score: Callable[[Array], Array], users: Block, wanted: Wanted, ratings: Ratings) -> Lists:
    return sweep_items(score, Profiles(_positions(users), users.rows), wanted, ratings.scale)
