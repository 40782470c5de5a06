"""A table of users by items that has four columns or fewer, and so also has the shape of rows of ratings."""

import polars as pl

from frostlane.errors import InputError

_ADVICE = (
    "This looks like a table of users by items, and ratings come as (user, item, rating) rows. "
    "Unpivot it, or for a matrix with 0 for unrated give scipy.sparse.csr_array(data). "
    "If these are rows, name a frame's or a file's columns with user= and item=, or give them as tuples."
)


def refuse_crosstab(users: pl.Series, items: pl.Series, *others: pl.Series, labelled: bool = False) -> None:
    """For columns whose roles were taken from their places. `labelled` says that the rows have names of their own.

    Rows of ratings name a user several times, and their ids outgrow a rating scale. In a toy, they come user by user.
    """
    second = items.cast(pl.Float64, strict=False)
    if second.has_nulls() or len(second) < 2 or ((second.abs() > 100).any() and not labelled):
        return
    first, *rest = (column.cast(pl.Float64, strict=False) for column in (users, *others))
    top = 10 if any((column > 5).any() for column in rest[:1]) else 5
    on_scale = all((column.abs() <= top).all() for column in (second, *rest))
    as_ratings = not first.has_nulls() and (first.abs() <= top).all() and not first.is_sorted()
    if labelled or (second != second.floor()).any() or (on_scale and (as_ratings or users.is_unique().all())):
        raise InputError(_ADVICE)


def has_gaps(*after_ids: pl.Series) -> bool:
    """Lists and files without a header are rows by convention. Only cells that say "unrated" speak against that.

    In the first two columns a 0 says nothing, since ids often start there.
    """
    return any((column.cast(pl.Float64, strict=False) == 0).any() for column in after_ids)
