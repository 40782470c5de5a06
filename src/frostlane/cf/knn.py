"""User kNN and item kNN: one algorithm, on the matrix or on its transpose."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar, Self

import numpy as np

from frostlane._compiled import in_threads
from frostlane.cf.algorithm import Profiles, Wanted
from frostlane.cf.blocks import cuts, score_pairs, sweep_items, sweep_table
from frostlane.cf.centres import CENTRES, Centres
from frostlane.cf.changes import Change
from frostlane.cf.checks import check_choice, check_count
from frostlane.cf.kernels.products import all_products, best_products, blank_totals
from frostlane.cf.kernels.rows import Array, Rows
from frostlane.cf.kernels.scoring import Pairs, Tally, contributors, weigh_pairs
from frostlane.cf.kernels.select import Picks
from frostlane.cf.kernels.sums import Lines
from frostlane.cf.kernels.support import ONE, SIZE, Support
from frostlane.cf.kernels.top import Lists
from frostlane.cf.lazy import lazy
from frostlane.cf.measures import CENTRED, ON_SETS, Measure, Space, merged
from frostlane.cf.model import Model
from frostlane.cf.modelfile import checked_rows
from frostlane.cf.neighbour_table import updated_table
from frostlane.cf.ratings import Ratings
from frostlane.cf.results import Contribution
from frostlane.cf.shortcut import Shortcut
from frostlane.errors import InputError

_ALL = 2**31
# The most similarities that one query holds at a time.
_MOST_CELLS = 16_000_000


@dataclass(eq=False)
class KNN(Model):
    """Predicts c_a + Σ s·(r_b - c_b) / Σ|s| over the neighbours b of a, and ranks by the evidence Σ s·support(r_b).

    Resnick et al. (1994) between users; Sarwar et al. (2001) and Deshpande & Karypis (2004) between items.
    Similarities are worked out for the rows that a query needs, so memory follows the ratings and the kept neighbours.
    """

    between: ClassVar[str]

    similarity: str = "cosine"
    """One of `MEASURES`. On likes, a measure that needs ratings to differ gives way to the cosine."""
    k: int | None = 40
    """How many neighbours count. None is all of them."""
    _: KW_ONLY
    min_similarity: float | None = None
    """The least similarity of a neighbour. Unless this is negative, only positive similarities count."""
    neighbourhood: str = "auto"
    """With "per-target", the k are picked among those with a rating to give; with "fixed", once for all targets.
    "auto" predicts per target, and takes evidence from the k nearest of the user, or of each item that the user rated.
    """
    center: str = "baseline"
    """The c of the formula: "none", "mean", "baseline", or "zscore", which also scales by the deviation."""
    min_neighbours: int = 1
    """Fewer contributors than this make no estimate."""
    shrinkage: float = 0.0
    """Multiplies a similarity over n shared ratings by n / (n + shrinkage)."""
    min_overlap: int = 1
    """Fewer shared ratings than this make no similarity."""
    weighting: str | None = None
    """Applied before comparing: "none", "log", "binary", "tfidf" or "bm25". By default "log" for counts."""
    keep: int | None = None
    """Store this many neighbours for each row when fitting, and use no others. Unset, results are exact."""

    def __post_init__(self) -> None:
        Measure(self.similarity, self.shrinkage, self.min_overlap, self.min_similarity, self.weighting or "none")
        check_choice("neighbourhood", self.neighbourhood, ("auto", "per-target", "fixed"))
        check_choice("center", self.center, CENTRES)
        check_count("min_neighbours", self.min_neighbours)
        for name, count in (("k", self.k), ("keep", self.keep)):
            if count is not None:
                check_count(name, count)
        if self.k is not None and self.min_neighbours > self.k:
            raise InputError(f"min_neighbours ({self.min_neighbours}) cannot be more than k ({self.k}).")

    def _fit(self) -> None:
        self._space = Space(self.ratings, self.between, self.measure_for(self.ratings.kind))
        if self.keep is not None:
            self._table  # noqa: B018

    def neighbours(self) -> Rows:
        """Each row's `keep` (or else k) nearest, in no order: positions in the ratings' ids, and similarities."""
        return self._fitted()._table

    def with_neighbours(self, ratings: Ratings, table: Rows) -> Self:
        """A fitted model with these settings, from `neighbours` that were found elsewhere."""
        model = self.clone()
        model.ratings = ratings
        model._restore({"neighbours": list(table[:3])})
        return model

    def measure_for(self, kind: str) -> Measure:
        """The measure that these settings come to on ratings, likes or counts."""
        name = "cosine" if kind == "likes" and self.similarity not in ON_SETS else self.similarity
        tamed = kind == "counts" and name not in CENTRED
        weighting = self.weighting or ("log" if tamed else "none")
        return Measure(name, self.shrinkage, self.min_overlap, self.min_similarity, weighting)

    def _update(self, previous: Self, change: Change) -> None:
        self._space = Space(self.ratings, self.between, self.measure_for(self.ratings.kind))
        if "_table" in vars(previous):
            self._table = updated_table(previous._table, self._stored, previous._space, self._space, change)

    def _state(self) -> dict[str, Any]:
        return {"neighbours": list(self._table[:3])} if "_table" in vars(self) else {}

    def _restore(self, state: dict[str, Any]) -> None:
        if "neighbours" in state:
            count = len(self.ratings.users if self.between == "users" else self.ratings.items)
            self._table = checked_rows(state["neighbours"], (count, count), np.float32, ordered=False)
        self._fit()

    @property
    def _stored(self) -> int:
        return int(self.keep or self.k or _ALL)

    @lazy
    def _table(self) -> Rows:
        """Each row's `keep` nearest, or else its k nearest."""
        return self._space.nearest(self._space.queries, self._stored)

    @lazy
    def _k_nearest(self) -> Rows:
        if self.k is None or self._stored <= self.k:
            return self._table
        return merged(self._table, Rows.blank(self._table.height, 0, self._table.width), int(self.k))

    @lazy
    def _centres(self) -> Centres:
        return Centres(self.ratings, self.center, self.between)

    def _per_target(self, rank_by: str) -> bool:
        return self.neighbourhood == "per-target" or (self.neighbourhood == "auto" and rank_by == "prediction")

    def _limit(self, rank_by: str) -> int | None:
        """How many of a row's nearest are looked at, or None for all."""
        limits = (self.keep, None if self._per_target(rank_by) else self.k)
        return min((int(limit) for limit in limits if limit), default=None)

    def _ranks_by_products(self, rank_by: str) -> bool:
        """Whether evidence is a plain product with a few neighbours for each row, which is far quicker to rank by."""
        limit = self._limit(rank_by)
        uncut = not self._per_target(rank_by) or self.k is None
        return rank_by == "evidence" and limit is not None and uncut and self.min_neighbours == 1

    def _tally(self, rank_by: str) -> Tally:
        k = min(int(self.k or _ALL), _ALL) if self._per_target(rank_by) else _ALL
        return Tally(k, int(self.min_neighbours), rank_by == "prediction")

    @property
    def _support_rule(self) -> Support:
        if self.ratings.kind == "counts" and self.weighting in ("none", "binary"):
            return Support(SIZE if self.weighting == "none" else ONE)
        return self.ratings.support

    def _support(self, rows: Rows) -> Rows:
        return rows.with_values(self._support_rule(rows.values))

    def _fallback(self, users: Array, items: Array) -> Array:
        return self._centres.fallback(users, items)

    def _similarities(self, positions: Array, between: str) -> Array:
        if between == self.between:
            return self._space.table(positions)
        return Space.of(self.ratings, between, self._space.measure).table(positions)

    def _terms(self, neighbours: Rows, source: Rows, raw: Array, rank_by: str, scale: float) -> list[Contribution]:
        """The contributions of one source to one target, without the centre."""
        tally, picks, width = self._tally(rank_by), Picks.of_size(source.width), source.width
        count = contributors(neighbours.to_dense()[0], source, 0, tally.k, np.empty(width, np.float32), picks)
        entries, weights = picks.positions[:count], picks.weights[:count].astype(np.float64)
        values = weights * source.values[entries]
        if count < tally.least or not (tally.as_mean or values.sum() > 0):
            return []
        if tally.as_mean:
            values *= scale / np.abs(weights).sum()
        ids = self.ratings.users if self.between == "users" else self.ratings.items
        return [
            Contribution(self.between[:-1], ids[source.columns[entry]], float(value), float(weight), float(raw[entry]))
            for entry, value, weight in zip(entries, values, weights, strict=True)
            if tally.as_mean or value
        ]


def weigh(neighbours: Rows, pairs: Pairs, sources: Rows, tally: Tally) -> Array:
    scores = np.empty(pairs.count())
    weigh_pairs(neighbours, pairs, sources, tally, Picks.of_size(neighbours.width), scores)
    return scores


def weigh_all(neighbours: Rows, sources: Rows, tally: Tally) -> Array:
    """The table of every target by every source."""
    shape = neighbours.height, sources.height
    return weigh(neighbours, Pairs.every(*shape), sources, tally).reshape(shape)


def top_products(queries: Rows, lines: Lines, wanted: Wanted) -> Lists:
    lists = Lists.empty(queries.height, wanted.n)

    def rank(cut: tuple[int, int]) -> None:
        block = Lists(lists.positions[slice(*cut)], lists.scores[slice(*cut)])
        best_products(
            queries.window(*cut),
            lines,
            wanted.barred.window(*cut),
            wanted.allowed,
            blank_totals(lines.rows.width),
            block,
        )

    in_threads(rank, cuts(100 * queries.lengths() + 1000))
    return lists


def products(queries: Rows, lines: Lines) -> Array:
    table = np.zeros((queries.height, lines.rows.width))
    all_products(queries, lines, table)
    return table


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
        limit = self._limit(rank_by)
        if self.keep is None:
            return self._space.nearest(self._space.some(users), limit)
        return (self._table if limit == self.keep else self._k_nearest).take(users)

    @lazy
    def _support_by_item(self) -> Rows:
        return self._support(self.ratings.by_item)

    @lazy
    def _support_by_user(self) -> Lines:
        return Lines.of(self._support(self.ratings.by_user))

    def _sources(self, rank_by: str) -> Rows:
        return self._centres.residuals if rank_by == "prediction" else self._support_by_item

    def _predict(self, users: Array, items: Array) -> Array:
        sources, tally, space = self._sources("prediction"), self._tally("prediction"), self._space

        def score(targets: Array, pairs: Pairs) -> Array:
            return weigh(self._neighbours_of(targets, "prediction"), pairs, sources, tally)

        space.others  # noqa: B018
        return self._centres.restored(score_pairs(users, items, space.work, score, space.most_rows()), users, items)

    def _scores(self, profiles: Profiles, rank_by: str) -> Array:
        if self._ranks_by_products(rank_by):
            return products(self._neighbours(profiles, rank_by).in_order(), self._support_by_user)
        sources, tally, step = self._sources(rank_by), self._tally(rank_by), self._space.most_rows()
        blocks = (profiles.window(first, first + step) for first in range(0, len(profiles.users), step))
        table = np.concatenate([weigh_all(self._neighbours(block, rank_by), sources, tally) for block in blocks])
        if rank_by == "evidence":
            return table
        return self._centres.restored_table(table, profiles.rows, np.arange(sources.height))

    def _top(self, profiles: Profiles, wanted: Wanted) -> Lists:
        if not self._ranks_by_products(wanted.rank_by):
            return super()._top(profiles, wanted)
        return top_products(self._neighbours(profiles, wanted.rank_by).in_order(), self._support_by_user, wanted)

    def _explain(self, profile: Profiles, item: int, rank_by: str) -> list[Contribution]:
        source, raw = (rows.window(item, item + 1) for rows in (self._sources(rank_by), self.ratings.by_item))
        centre, scale = self._centres.of_pair(profile.rows, item) if rank_by == "prediction" else (0.0, 1.0)
        return _with_centre(self._terms(self._neighbours(profile, rank_by), source, raw.values, rank_by, scale), centre)


@dataclass(eq=False)
class ItemKNN(KNN):
    """Recommends items like those that the user rated well. `KNN` describes the settings."""

    between: ClassVar[str] = "items"

    @lazy
    def _table_turned(self) -> Rows:
        return self._table.transposed()

    @lazy
    def _k_nearest_turned(self) -> Rows:
        return self._k_nearest.transposed()

    @lazy
    def _lent(self) -> Lines:
        """For each rated item, the items that it is evidence for."""
        return Lines.of(self._k_nearest_turned if self.neighbourhood == "fixed" else self._k_nearest)

    def _neighbours_of(self, items: Array, rank_by: str) -> Rows:
        """For each target, the items whose ratings may count towards it."""
        limit = self._limit(rank_by)
        if limit is None or (self.neighbourhood == "fixed" and "_table" not in vars(self) and len(items) == 1):
            return self._space.nearest(self._space.some(items), limit)
        if self.neighbourhood == "fixed":
            return self._k_nearest.take(items)
        return (self._table_turned if limit == self._stored else self._k_nearest_turned).take(items)

    def _open_shortcut(self) -> None:
        if "_shortcut" not in vars(self) and self._ranks_by_products("evidence"):
            self._shortcut = Shortcut(self.ratings, self._lent, self._support_rule)

    def _ready(self, rank_by: str) -> None:
        """Work out what is lazy on all threads, before each of them would do so alone."""
        self._neighbours_of(np.arange(0), rank_by)

    def _sources(self, histories: Rows, rank_by: str) -> Rows:
        return self._centres.item_residuals(histories) if rank_by == "prediction" else self._support(histories)

    def _predict(self, users: Array, items: Array) -> Array:
        sources, tally, space = self._centres.residuals, self._tally("prediction"), self._space

        def score(targets: Array, pairs: Pairs) -> Array:
            return weigh(self._neighbours_of(targets, "prediction"), pairs, sources, tally)

        self._ready("prediction")
        return self._centres.restored(score_pairs(items, users, space.work, score, space.most_rows()), users, items)

    def _scorer(self, histories: Rows, rank_by: str) -> Callable[[Array], Array]:
        """A function from some items to their table by histories."""
        sources, tally = self._sources(histories, rank_by), self._tally(rank_by)
        rated, turned = np.unique(histories.columns), None
        if self._limit(rank_by) is None and len(rated) <= min(histories.width // 2, _MOST_CELLS // histories.width):
            # Similarity is symmetric, so the rows of the few rated items hold all that the other rows would.
            turned = self._space.nearest(self._space.some(rated), None).transposed()
            turned = Rows(turned.starts, rated[turned.columns], turned.values, histories.width)
        self._ready(rank_by)
        frame = self._centres.of_histories(histories) if rank_by == "prediction" else None

        def score(items: Array) -> Array:
            neighbours = self._neighbours_of(items, rank_by) if turned is None else turned.take(items)
            table = weigh_all(neighbours, sources, tally)
            return table if frame is None else self._centres.restored_by(table, frame, items[:, None])

        return score

    def _scores(self, profiles: Profiles, rank_by: str) -> Array:
        if self._ranks_by_products(rank_by):
            return products(self._support(profiles.rows), self._lent)
        return sweep_table(self._scorer(profiles.rows, rank_by), len(profiles.users), len(self.ratings.items))

    def _top(self, profiles: Profiles, wanted: Wanted) -> Lists:
        if self._ranks_by_products(wanted.rank_by):
            return top_products(self._support(profiles.rows), self._lent, wanted)
        return sweep_items(self._scorer(profiles.rows, wanted.rank_by), profiles, wanted, self.ratings.scale)

    def _explain(self, profile: Profiles, item: int, rank_by: str) -> list[Contribution]:
        neighbours, source = self._neighbours_of(np.array([item]), rank_by), self._sources(profile.rows, rank_by)
        centre, scale = self._centres.of_pair(profile.rows, item) if rank_by == "prediction" else (0.0, 1.0)
        return _with_centre(self._terms(neighbours, source, profile.rows.values, rank_by, scale), centre)
