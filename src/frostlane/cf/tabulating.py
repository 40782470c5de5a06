"""Ranked lists as one long table."""

from collections.abc import Callable

import numpy as np
import polars as pl

from frostlane._compiled import in_threads
from frostlane.cf.kernels.rows import Array
from frostlane.cf.kernels.top import Lists
from frostlane.cf.ratings import Ratings

_WORTH_THREADS = 50_000


def lists_frame(ratings: Ratings, users: Array, lists: Lists, own: Array) -> pl.DataFrame:
    """A row for each entry. `own` says how many of each list are the model's, before the popular items."""
    listed = lists.positions >= 0
    ranks = np.arange(1, listed.shape[1] + 1)
    is_full = listed.all()

    def entries(table: Array) -> Array:
        whole = np.broadcast_to(table, listed.shape)
        return whole.ravel() if is_full else whole[listed]

    def picked(values: pl.Series, places: Array) -> pl.Series:
        # Several times as quick as `gather`, which goes through the query engine.
        return values[entries(places.astype(np.uint32))]

    columns: dict[str, Callable[[], pl.Series | Array]] = {
        "user": lambda: picked(ratings.users.series, users[:, None]),
        "item": lambda: picked(ratings.items.series, lists.positions),
        "score": lambda: entries(lists.scores),
        "rank": lambda: entries(ranks),
        "source": lambda: picked(pl.Series(["model", "popular"]), ranks > own[:, None]),
    }
    each = in_threads if listed.size > _WORTH_THREADS else map
    return pl.DataFrame(dict(zip(columns, each(lambda make: make(), columns.values()), strict=True)))
