"""Similarity measures: what each does to the ratings before the sums, and the search for neighbours under it."""

import copy
import sys
import weakref
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from frostlane._compiled import in_threads
from frostlane.cf.checks import check_choice, check_count, check_number
from frostlane.cf.ids import Id
from frostlane.cf.kernels import neighbours as kernels
from frostlane.cf.kernels.neighbours import Formula, Others, Queries
from frostlane.cf.kernels.rows import Array, Rows
from frostlane.cf.kernels.sums import Lines, add_moments, add_products, blank_moments
from frostlane.cf.nearest import nearest, nearest_in_blocks
from frostlane.cf.panels import nearest_in_panels, panels_pay
from frostlane.cf.ratings import Ratings
from frostlane.cf.weighting import TERM_WEIGHTINGS, WEIGHTINGS, Collection, term_weights, weighted
from frostlane.errors import InputError

MEASURES = {
    "cosine": kernels.COSINE,
    "pearson": kernels.PEARSON,
    "adjusted-cosine": kernels.COSINE,
    "corated-cosine": kernels.CORATED,
    "baseline-pearson": kernels.BASELINE_PEARSON,
    "msd": kernels.MSD,
    "euclidean": kernels.EUCLIDEAN,
    "jaccard": kernels.JACCARD,
    "log-likelihood": kernels.LOG_LIKELIHOOD,
}
CENTRED = ("adjusted-cosine", "baseline-pearson")
ON_SETS = ("jaccard", "log-likelihood")


@dataclass(frozen=True)
class Measure:
    name: str = "cosine"
    shrinkage: float = 0.0
    min_overlap: int = 1
    min_similarity: float | None = None
    weighting: str = "none"

    def __post_init__(self) -> None:
        check_choice("The similarity", self.name, MEASURES)
        check_choice("weighting", self.weighting, WEIGHTINGS)
        check_number("shrinkage", self.shrinkage, 0)
        check_count("min_overlap", self.min_overlap)
        if self.min_similarity is not None:
            check_number("min_similarity", self.min_similarity, -1, 1)
        if self.weighting != "none" and self.is_centred:
            raise InputError(f"{self.name} compares deviations from a mean, so it takes no weighting.")

    def check_lowest(self, lowest: Callable[[], float]) -> None:
        if self.weighting in ("log", *TERM_WEIGHTINGS) and lowest() < 0:
            raise InputError(f"The weighting {self.weighting} is for counts, and these ratings go below 0.")

    def formula(self, population: int) -> Formula:
        least, overlap = float(self.min_similarity or 0), min(int(self.min_overlap), sys.maxsize)
        return Formula(MEASURES[self.name], float(self.shrinkage), overlap, least, float(population))

    @property
    def is_centred(self) -> bool:
        return self.name in CENTRED

    @property
    def needs_frames(self) -> bool:
        """Whether preparing a rating takes figures of its user or item."""
        return self.is_centred or self.weighting in TERM_WEIGHTINGS

    def prepared(
        self,
        values: Array,
        centres: Array | None = None,
        lengths: Array | None = None,
        frequencies: Array | None = None,
        collection: Collection | None = None,
    ) -> Array:
        """Ratings as the sums take them. A centred measure needs each one's centre; TF-IDF and BM25 need the rest."""
        if self.name in ON_SETS:
            return np.ones(len(values))
        if self.is_centred:
            deviations: Array = values - centres
            # Three ratings of 0.1 have a mean that is not quite 0.1.
            deviations[np.abs(deviations) <= 1e-12 * np.abs(values)] = 0
            return deviations
        if self.weighting not in TERM_WEIGHTINGS:
            return weighted(self.weighting, values)
        assert lengths is not None and frequencies is not None and collection is not None
        return term_weights(self.weighting, values, lengths, frequencies, collection)

    def sizes(self, rows: Rows) -> Array:
        """The one statistic of each prepared row that the formula needs."""
        if MEASURES[self.name] != kernels.COSINE:
            return rows.lengths().astype(np.float64)
        with np.errstate(divide="ignore"):
            sizes: Array = 1 / np.sqrt(rows.squares())
        return sizes


class Frame(NamedTuple):
    """What preparing a matrix needs to know of each of its rows, or of each of its columns."""

    centres: Array
    """To be subtracted from its ratings."""
    extents: Array
    """For TF-IDF and BM25: a document's total, or a term's number of documents."""


class Space:
    """The users or the items of a set of ratings, as one measure sees them."""

    def __init__(self, ratings: Ratings, between: str, measure: Measure) -> None:
        self.ratings, self.measure, self.of_users = ratings, measure, between == "users"
        measure.check_lowest(lambda: ratings.by_user.values.min())

    @classmethod
    def of(cls, ratings: Ratings, between: str, measure: Measure) -> Space:
        """The space last asked of these ratings is remembered, since such questions come in runs."""
        space = _last_asked.get(ratings)
        if space is None or (space.of_users, space.measure) != (between == "users", measure):
            ratings.by_item  # noqa: B018
            # On a copy, or the space would keep its own key alive.
            space = _last_asked[ratings] = cls(copy.copy(ratings), between, measure)
        return space

    @cached_property
    def queries(self) -> Queries:
        rows = self._prepared(self._raw(self.of_users), self.of_users)
        return Queries(rows, self.measure.sizes(rows), np.arange(rows.height))

    @cached_property
    def others(self) -> Others:
        return self.as_others(densify=not self.formula.needs_moments)

    def as_others(self, *, densify: bool) -> Others:
        """All the rows, to be compared with. Dense lines take a pass over the ratings, and pay if many rows ask."""

        def lines() -> Lines:
            return Lines.of(self._prepared(self._raw(not self.of_users), not self.of_users), densify=densify)

        if self.measure.needs_frames:
            self._frames  # noqa: B018
        sides: list[Callable[[], Any]] = [lines, lambda: self.queries.sizes]
        return Others(*in_threads(lambda prepare: prepare(), sides))

    @cached_property
    def formula(self) -> Formula:
        return self.measure.formula(int(np.count_nonzero(self._raw(not self.of_users).lengths())))

    @cached_property
    def work(self) -> Array:
        """How many co-rated pairs each row has."""
        return self._raw(self.of_users).reach(self._raw(not self.of_users))

    @cached_property
    def room(self) -> Array:
        """The most neighbours that each row can have."""
        room: Array = np.minimum(self.work, len(self.work))
        return room

    def some(self, positions: Array) -> Queries:
        return Queries(self.queries.rows.take(positions), self.queries.sizes[positions], positions.astype(np.int64))

    def visitors(self, histories: Rows, selves: Array) -> Queries:
        """Users given by their ratings. A known user's come out as they do in `queries`."""
        centres = self._user_centres(histories)
        rows = self._transformed(histories, Frame(centres, self._extents(histories, True)), self._frames[False], True)
        return Queries(rows, self.measure.sizes(rows), selves)

    def nearest_to(self, positions: Array, k: int | None, others: Others | None = None) -> Rows:
        # The others first, since the queries are then prepared beside them.
        others = others or self.others
        return self.nearest(self.some(positions), k, others)

    def nearest(self, queries: Queries, k: int | None, others: Others | None = None) -> Rows:
        search = nearest if len(queries.selves) == 1 else nearest_in_blocks
        return search(queries, others or self.others, self.formula, k)

    def nearest_of_all(self, k: int) -> Rows:
        if panels_pay(self._raw(not self.of_users), self.formula, k):
            return nearest_in_panels(self.queries, self.formula, k)
        others = self.others
        return self.nearest(self.queries, k, others)

    def table(self, positions: Array) -> Array:
        """Dense similarities of some rows to all, with zero for no neighbour."""
        return self.nearest_to(positions, None).to_dense()

    def between(self, a: int, b: int) -> float:
        """One similarity, in double precision."""
        pair = self.some(np.array([a, b]))
        other, formula = pair.rows.window(1, 2).transposed(), self.formula
        if formula.needs_moments:
            add_moments(pair.rows, 0, other, moments := blank_moments(1))
            return kernels.of_moments(formula, moments, 0, *pair.sizes)
        add_products(pair.rows, 0, Lines.of(other, densify=False), product := np.zeros(1), False)
        return kernels.of_product(formula, product[0], *pair.sizes)

    def _raw(self, by_user: bool) -> Rows:
        return self.ratings.by_user if by_user else self.ratings.by_item

    def _prepared(self, rows: Rows, by_user: bool) -> Rows:
        if not self.measure.needs_frames:
            return rows.with_values(self.measure.prepared(rows.values))
        return self._transformed(rows, self._frames[by_user], self._frames[not by_user], by_user)

    @cached_property
    def _frames(self) -> dict[bool, Frame]:
        """Of the users (True) and of the items."""
        by_user, by_item = self.ratings.by_user, self.ratings.by_item
        with_baselines = self.measure.name == "baseline-pearson"
        item_centres = self.ratings.baselines.items if with_baselines else np.zeros(by_item.height)
        return {
            True: Frame(self._user_centres(by_user), self._extents(by_user, True)),
            False: Frame(item_centres, self._extents(by_item, False)),
        }

    def _user_centres(self, histories: Rows) -> Array:
        if self.measure.name == "baseline-pearson":
            return self.ratings.baselines.mean + self.ratings.baselines.of_histories(histories)
        return histories.means() if self.measure.name == "adjusted-cosine" else np.zeros(histories.height)

    def _extents(self, rows: Rows, by_user: bool) -> Array:
        return rows.sums() if by_user == self.of_users and self.measure.weighting == "bm25" else rows.lengths()

    @cached_property
    def _collection(self) -> Collection:
        documents = int(np.count_nonzero(self._raw(self.of_users).lengths()))
        return Collection(documents, float(self.ratings.by_user.values.sum()) / documents)

    def _transformed(self, rows: Rows, own: Frame, across: Frame, by_user: bool) -> Rows:
        measure = self.measure
        if measure.is_centred:
            centres = np.repeat(own.centres, rows.lengths()) + across.centres.take(rows.columns)
            return rows.with_values(measure.prepared(rows.values, centres))
        if measure.weighting not in TERM_WEIGHTINGS:
            return rows.with_values(measure.prepared(rows.values))
        extents = np.repeat(own.extents, rows.lengths()), across.extents.take(rows.columns)
        lengths, frequencies = extents if by_user == self.of_users else extents[::-1]
        return rows.with_values(measure.prepared(rows.values, None, lengths, frequencies, self._collection))


_last_asked: weakref.WeakKeyDictionary[Ratings, Space] = weakref.WeakKeyDictionary()


def similarity(
    ratings: Any,
    a: Id,
    b: Id,
    measure: str = "cosine",
    between: str = "users",
    *,
    shrinkage: float = 0.0,
    min_overlap: int = 1,
    weighting: str = "none",
) -> float:
    """The similarity of two users or two items, exactly by the measure's formula. NaN where that is undefined."""
    check_choice("between", between, ("users", "items"))
    ratings = Ratings.of(ratings)
    ids = ratings.users if between == "users" else ratings.items
    for id in (a, b):
        if id not in ids:
            raise InputError(f"Unknown {between[:-1]} {id!r}.")
    space = Space.of(ratings, between, Measure(measure, shrinkage, min_overlap, None, weighting))
    return float(np.clip(space.between(ids.position(a), ids.position(b)), -1, 1))
