"""Who rated what, and how."""

import warnings
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from frostlane.cf.baselines import Baselines
from frostlane.cf.checks import DataWarning, check_choice, check_number
from frostlane.cf.ids import Id, Ids
from frostlane.cf.inputs import LARGEST_VALUE, Columns, check_are_rows, columns_of
from frostlane.cf.kernels.rows import Array, Rows
from frostlane.cf.kernels.support import SIZE, Support
from frostlane.cf.repeats import POLICIES, Entries, in_pair_order, repeating, settled
from frostlane.errors import InputError

KINDS = ("ratings", "likes", "counts")


@dataclass(frozen=True)
class Declared:
    """What the caller said about the data. What is left None follows from the data, again after each update."""

    scale: tuple[float, float] | None = None
    kind: str | None = None
    repeats: str | None = None

    def __post_init__(self) -> None:
        if self.kind is not None:
            check_choice("kind", self.kind, KINDS)
        if self.repeats is not None:
            check_choice("repeats", self.repeats, POLICIES)
        if self.scale is not None:
            if np.shape(self.scale) != (2,):
                raise InputError(f"scale must be (low, high), not {self.scale!r}.")
            check_number("The bottom of the scale", self.scale[0])
            check_number("The top of the scale", self.scale[1], self.scale[0])
            object.__setattr__(self, "scale", (float(self.scale[0]), float(self.scale[1])))

    @property
    def policy(self) -> str:
        return self.repeats or ("sum" if self.kind == "counts" else "latest")

    def check(self, values: Array) -> None:
        low, high = self.scale or (-np.inf, np.inf)
        if (outside := (values < low) | (values > high)).any():
            raise InputError(f"The rating {values[outside][0]:g} is outside the scale {low:g} to {high:g}.")
        if self.kind == "counts" and (values < 0).any():
            raise InputError(f"A count cannot be negative, and one is {values[values < 0][0]:g}.")


class Ratings:
    """An unchanging set of ratings, likes or counts, with one value for each pair of a user and an item.

    `data` is `(user, item[, rating[, time]])` rows; `{user: {item: rating}}`, `{user: [(item, rating)]}` or
    `{user: [item]}`; a pandas, Polars or Arrow frame; or a SciPy sparse matrix, whose ids are its positions.

    - `scale`: `(low, high)`, to which predictions are clipped. By default the observed range.
    - `kind`: "ratings", "likes" or "counts". By default likes if there are no values or all are equal, and counts if
      the column is so named or holds whole numbers with a long tail past 100.
    - `repeats`: what a repeated pair becomes: "latest" (by time, then by place), "first", "sum", "mean", "max" or
      "error". By default counts add up, and otherwise the latest wins, with a warning.
    - `blanks`: whether a missing rating is an "error" or, as in Mahout's files, means "delete" the pair.
    - `user`, `item`, `rating`, `time`: a frame's columns, where their names do not tell. The last two may be "none".
    """

    users: Ids
    items: Ids
    by_user: Rows
    """The matrix of users by items. Its entries are the ratings, in the order that `times` and `take` refer to."""
    times: Array | None
    tallies: Array | None
    declared: Declared
    repeated: int
    """How many rows of the input repeated an earlier pair."""

    def __init__(
        self,
        data: Any,
        *,
        scale: tuple[float, float] | None = None,
        kind: str | None = None,
        repeats: str | None = None,
        blanks: str = "error",
        user: str | None = None,
        item: str | None = None,
        rating: str | None = None,
        time: str | None = None,
    ) -> None:
        check_choice("blanks", blanks, ("error", "delete"))
        if isinstance(data, Ratings) and scale is None and kind is None:
            scale, kind = data.declared.scale, data.declared.kind
        declared = Declared(scale, kind, repeats)
        source = data.to_frame() if isinstance(data, Ratings) else data
        columns = columns_of(source, {"user": user, "item": item, "rating": rating, "time": time})
        check_are_rows(source, columns)
        if kind is None and scale is None and (columns.counted or _look_like_counts(columns.values)):
            declared = replace(declared, kind="counts")
        self.users, users = _encoded(columns.users, columns.shape and columns.shape[0])
        self.items, items = _encoded(columns.items, columns.shape and columns.shape[1])
        entries = as_entries(columns, users, items, declared)
        if blanks == "error" and (blank := np.isnan(entries.values)).any():
            raise InputError(f"Row {blank.argmax() + 1} has no rating ({blank.sum():,} in all). Drop or fill them.")
        entries = in_pair_order(entries, len(self.users), len(self.items))
        self.repeated = count_repeats(entries, self.users, self.items, declared)
        if self.repeated and repeats is None and declared.kind != "counts":
            share = f"{self.repeated:,} of {len(users):,} rows"
            warnings.warn(f"{share} repeat an earlier pair; the latest is kept.", DataWarning, 2)
        entries = settled(entries, declared.policy)
        if not len(entries.values):
            raise InputError("There are no ratings.")
        if blanks == "delete":
            self.users, self.items, entries = _without_unused_ids(self.users, self.items, entries)
        self.by_user = Rows.from_entries(*entries[:3], (len(self.users), len(self.items)))
        self.times, self.tallies, self.declared = entries.times, entries.tallies, declared

    @classmethod
    def of(cls, data: Any) -> Ratings:
        """`data` itself if it is a `Ratings` already."""
        return data if isinstance(data, Ratings) else cls(data)

    @classmethod
    def read(cls, source: Any, **options: Any) -> Ratings:
        """Read a file or a database table. See `frostlane.cf.reading.read_ratings` for the options."""
        from frostlane.cf.reading import read_ratings

        return read_ratings(source, **options)

    @classmethod
    def assemble(
        cls,
        users: Ids,
        items: Ids,
        by_user: Rows,
        declared: Declared,
        times: Array | None = None,
        tallies: Array | None = None,
    ) -> Ratings:
        """From parts that are known to be sound."""
        if not len(by_user.values):
            raise InputError("There are no ratings left.")
        ratings = cls.__new__(cls)
        ratings.users, ratings.items, ratings.by_user, ratings.declared = users, items, by_user, declared
        ratings.times, ratings.tallies, ratings.repeated = times, tallies, 0
        return ratings

    def __len__(self) -> int:
        return len(self.by_user.values)

    def __repr__(self) -> str:
        repeated = f", {self.repeated:,} repeated" if self.repeated else ""
        return f"<{len(self):,} {self.kind} by {len(self.users):,} users of {len(self.items):,} items{repeated}>"

    @cached_property
    def by_item(self) -> Rows:
        return self.by_user.transposed()

    @cached_property
    def scale(self) -> tuple[float, float]:
        return self.declared.scale or (float(self.by_user.values.min()), float(self.by_user.values.max()))

    @cached_property
    def kind(self) -> str:
        values = self.by_user.values
        return self.declared.kind or ("likes" if (values == values[0]).all() else "ratings")

    @cached_property
    def mean(self) -> float:
        return float(self.by_user.values.mean())

    @cached_property
    def baselines(self) -> Baselines:
        return Baselines.fit(self.by_user, self.by_item)

    @cached_property
    def popularity(self) -> Array:
        """For each item, how many users support it."""
        # A count has the sign of its logarithm, which is slow to take.
        liked = (Support(SIZE) if self.kind == "counts" else self.support)(self.by_item.values)
        return self.by_item.with_values(np.sign(liked, out=liked)).sums().astype(np.int64)

    @cached_property
    def most_popular(self) -> Array:
        """The positions of the items that anyone rated, the most popular first."""
        order = np.argsort(-self.popularity, kind="stable")
        return order[self.by_item.lengths()[order] > 0]

    @cached_property
    def support(self) -> Support:
        """Called on values, says how strongly each speaks for its item: 1 for a like, and 0 for a dislike."""
        return Support.of(self.kind, self.scale)

    @property
    def limits(self) -> tuple[float, float]:
        """The range of the values that a visitor's history may hold."""
        return self.declared.scale or (0.0 if self.kind == "counts" else -LARGEST_VALUE, LARGEST_VALUE)

    def history(self, user: Id) -> dict[Id, float]:
        """A user's ratings, by item."""
        if (position := self.users.position(user)) < 0:
            raise InputError(f"Unknown user {user!r}.")
        row = self.by_user.window(position, position + 1)
        return {self.items[item]: value for item, value in zip(row.columns.tolist(), row.values.tolist(), strict=True)}

    def take(self, which: Array) -> Ratings:
        """Some of the ratings, by mask or by index. Ids, their positions, the kind and the scale stay as they are."""
        kept = np.zeros(len(self), np.bool_)
        kept[which] = True
        times, tallies = (None if column is None else column[kept] for column in (self.times, self.tallies))
        declared = replace(self.declared, kind=self.kind, scale=None if self.kind == "counts" else self.scale)
        return Ratings.assemble(self.users, self.items, self.by_user.where(kept), declared, times, tallies)

    def to_frame(self) -> pl.DataFrame:
        """Columns user, item, rating and, if known, time."""
        columns: dict[str, Any] = {
            "user": self.users.series.gather(self.by_user.owners()),
            "item": self.items.series.gather(self.by_user.columns),
            "rating": self.by_user.values,
        }
        return pl.DataFrame(columns if self.times is None else columns | {"time": self.times})


def as_entries(columns: Columns, users: Array, items: Array, declared: Declared, like: float = 1.0) -> Entries:
    values = np.full(len(users), like) if columns.values is None else columns.values
    if declared.kind == "likes":
        values = np.where(np.isnan(values), np.nan, like)
    else:
        declared.check(values)
    return Entries(users, items, values, columns.times, np.ones(len(values)) if declared.policy == "mean" else None)


def count_repeats(entries: Entries, users: Ids, items: Ids, declared: Declared) -> int:
    repeats = repeating(entries)
    if repeats.any():
        blank = np.isnan(entries.values)
        repeats[1:] &= ~blank[1:] & ~blank[:-1]
    if declared.policy == "error" and repeats.any():
        first = repeats.argmax()
        pair = f"user {users[entries.users[first]]!r} and item {items[entries.items[first]]!r}"
        raise InputError(f"{repeats.sum():,} rows repeat an earlier pair, the first for {pair}.")
    return int(repeats.sum())


def _encoded(column: pl.Series, count: int | None) -> tuple[Ids, Array]:
    if count is None:
        return Ids.encode(column)
    return Ids(pl.int_range(count, eager=True)), column.to_numpy().astype(np.uint32)


def _without_unused_ids(users: Ids, items: Ids, entries: Entries) -> tuple[Ids, Ids, Entries]:
    users, user_places = Ids.encode(users.series.gather(entries.users))
    items, item_places = Ids.encode(items.series.gather(entries.items))
    return users, items, in_pair_order(entries._replace(users=user_places, items=item_places), len(users), len(items))


def _look_like_counts(values: Array | None) -> bool:
    """No rating scale goes past 100, nor has most of its ratings in its lowest tenth."""
    if values is None or not len(values) or not (most := values.max()) > 100:
        return False
    return bool(values.min() >= 0 and (values == values.round()).all() and np.median(values) < most / 10)
